//! All that the concerns know from outside the outcome.

use super::case::{each_text_as_read, is_fixed, is_host};
use super::mentions::{Mentioned, mentions};
use crate::id::{PlanId, RunId};
use crate::outcome::{Amount, DecidingValue, Outcome, Total};
use crate::plan::Period;
use jiff::{Timestamp, tz::TimeZone};
use std::collections::{HashMap, HashSet};

/// The default is a plan with no past. It is enough to fill in what bears on the outcome at hand.
#[derive(Debug, Clone)]
pub struct Past {
    pub now: Timestamp,
    pub zone: TimeZone,
    /// [`crate::plan::Plan::recurring`] of the version.
    pub recurring: Option<Period>,
    /// By [`crate::outcome::identity`], the last time that a run of any plan made the effect, or may have. What
    /// failed for certain, or was undone, is not here.
    pub made: HashMap<String, Made>,
    /// By [`crate::outcome::OutcomeEffect::key`], the payments that runs of any plan made for that item, whatever
    /// their other details. The latest few are enough, in any order.
    pub paid: HashMap<String, Vec<Paid>>,
    /// The latest payments of other runs of any plan, whatever their items, newest first.
    pub recent: Vec<Paid>,
    /// The totals of each of this plan's last runs that finished. Ten are enough, in any order.
    pub totals: Vec<Vec<Total>>,
    /// The [`places`] of the outcomes that were signed for this plan, in any version.
    pub approved: HashSet<String>,
    /// The keys of the concerns that were acknowledged in those signatures. Give them all: the rules know which
    /// can be accepted for good.
    pub accepted: HashSet<String>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Made {
    pub at: Timestamp,
    pub plan: PlanId,
    pub run: RunId,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Paid {
    pub made: Made,
    pub amount: Amount,
    /// The values of [`crate::outcome::OutcomeEffect::recipients`].
    pub recipients: Vec<String>,
    /// As [`crate::outcome::OutcomeItem::label`].
    pub label: String,
    /// A text that holds the values of its item and of its call.
    pub words: String,
}

impl Default for Past {
    fn default() -> Self {
        Self {
            now: Timestamp::default(),
            zone: TimeZone::UTC,
            recurring: None,
            made: HashMap::new(),
            paid: HashMap::new(),
            recent: Vec::new(),
            totals: Vec::new(),
            approved: HashSet::new(),
            accepted: HashSet::new(),
        }
    }
}

impl Past {
    /// Whether to do it again would be to do it twice. A recurring plan starts afresh in each period.
    pub(super) fn counts(&self, made: &Made) -> bool {
        let number = |period: Period, at: Timestamp| period.number(self.zone.to_datetime(at));
        self.recurring.is_none_or(|period| number(period, made.at) >= number(period, self.now))
    }
}

/// The hosts and the fixed recipients that a signature on the outcome makes known, for [`Past::approved`]. They are
/// digests, so they can be kept when the outcome is erased.
pub fn places(outcome: &Outcome) -> HashSet<String> {
    let mut names = HashSet::new();
    for effect in &outcome.effects {
        let is_fixed = |it: &&DecidingValue| is_host(it) || outcome.origin_of(it).is_some_and(is_fixed);
        names.extend(effect.recipients().filter(is_fixed).map(|it| it.value.clone()));
        each_text_as_read(effect, &mut |_, text| {
            let hosts = mentions(text).into_iter().filter(|it| it.kind == Mentioned::Host);
            names.extend(hosts.map(|it| it.name));
        });
    }
    names.iter().map(|name| place(name)).collect()
}

pub(super) fn place(name: &str) -> String {
    crate::digest::sha256(&[name.to_lowercase().as_bytes()])[..32].to_owned()
}
