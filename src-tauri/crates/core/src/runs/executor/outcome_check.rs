//! Before its first effect, a run works its outcome out again, and goes on only if that is what was signed.

use super::foresight::{Depth, Foreseeing, Spend};
use super::host::StopWatcher;
use super::{LOOK_EVERY, Session};
use crate::authority::gate::Need;
use crate::runs::{outcome, register};
use crate::{Code, Result};
use countersign_model::outcome::{Indexed, Outcome, repeated_since};
use countersign_model::run::{OutcomeCheck, RunEvent};
use std::cell::Cell;
use std::time::Duration;

impl Session<'_> {
    /// Says whether there was anything to do, in which case the run decides anew.
    pub(super) fn check_outcome(&mut self) -> Result<bool> {
        let (state, authority) = (&self.log.state, &self.authority);
        let is_due = !state.has_acted && !state.rolling_back && state.outcome_check.is_none();
        if !is_due || (authority.coverings().next().is_none() && authority.bounds().is_none()) {
            return Ok(false);
        } else if !self.under_way.is_empty() {
            return self.sleep(LOOK_EVERY).map(|()| true);
        }
        let signed_out = Cell::new(None);
        match self.compare_outcome(&|need| signed_out.set(Some(need))) {
            Err(error) if error.is(Code::SignedOut) => {
                self.signed_out = Some(signed_out.take().ok_or(error)?)
            }
            Err(error) if error.is(Code::Cancelled) => self.sleep(Duration::ZERO)?,
            check => self.record_unless_changed(RunEvent::OutcomeChecked(check?), None)?,
        }
        self.authority = self.home.store.read(|conn| self.log.authority(self.home, conn))?;
        self.sweeps.clear();
        Ok(true)
    }

    fn compare_outcome(&self, signed_out: &dyn Fn(Need)) -> Result<OutcomeCheck> {
        let (signed, watcher) =
            (self.authority.coverings().next(), StopWatcher::new(self.home, &self.log.id, self.seen));
        let spend = if signed.is_some() { Spend::Nothing } else { Spend::WithinBudget };
        let how = Foreseeing {
            is_cancelled: &|| watcher.look(),
            signed_out,
            ..Foreseeing::new(Depth::Whole, spend)
        };
        let now = Indexed::from(self.foresee(&how)?.outcome);
        let unmoved = signed.filter(|it| it.outcome.still_holds(&it.left_out, &now));
        let repeat = unmoved.map(|it| self.repeated_since(&it.outcome, &now)).transpose()?.flatten();
        if let Some(signed) = unmoved.filter(|_| repeat.is_none()) {
            return Ok(OutcomeCheck { outcome: Some(signed.id.clone()), is_signed: true, misfit: None });
        }
        let before = signed.map(|it| it.outcome.without(&it.left_out));
        let (id, now) = outcome::keep(self.home, now.into(), before.as_ref(), None)?;
        let misfit = match self.authority.bounds().filter(|_| signed.is_none()) {
            Some(bounds) => {
                now.misfit(bounds).map(|why| format!("The standing approval does not cover this run. {why}"))
            }
            None if repeat.is_some() => {
                repeat.map(|it| format!("Another run has done some of this since it was signed. {it}"))
            }
            None => {
                let told =
                    now.difference.as_ref().map(|it| it.sentences.join(" ")).filter(|it| !it.is_empty());
                let told = told.unwrap_or_else(|| format!("Now: {}", now.headline));
                Some(format!("What the run would do has changed since it was signed. {told}"))
            }
        };
        Ok(OutcomeCheck { outcome: Some(id), is_signed: false, misfit })
    }

    fn repeated_since(&self, signed: &Outcome, now: &Outcome) -> Result<Option<String>> {
        let past = self.home.store.read(|conn| register::earlier_effects(conn, now))?;
        let own: Vec<_> = self.authority.held.iter().flat_map(|it| &it.runs).chain([&self.log.id]).collect();
        Ok(repeated_since(signed, now, &past, &own))
    }
}
