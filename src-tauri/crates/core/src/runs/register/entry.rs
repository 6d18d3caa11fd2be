//! A row of the register as it is stored, and how it is read off a recorded call.

use crate::Result;
use crate::record::search::{Text, spaced};
use crate::record::{values, word};
use crate::tools::hiding::{has_stand_in, unnumbered};
use countersign_model::digest::sha256;
use countersign_model::id::{ApprovalId, OutcomeId, RunId};
use countersign_model::outcome::{self, Amount, Deed};
use countersign_model::plan::{Args, Money};
use countersign_model::policy::amount_of;
use countersign_model::risk::Effect;
use countersign_model::run::{CallRecord, Progress, Target, Track};
use countersign_model::signed::Answer;
use countersign_model::tool::{Action, Decides};
use countersign_model::value::money;
use countersign_model::words;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use specta::Type;
use std::collections::BTreeMap;

/// What is searched of each of a row's sources: its item, its values, its sentence.
const SEARCHED_CHARACTERS: usize = 1_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum EffectResult {
    Done,
    /// Its own result never came, and a person said that it happened.
    Settled,
    /// It is known not to have happened.
    Failed,
    Unknown,
    Undone,
    /// It has begun. If its run was interrupted, nobody knows more.
    UnderWay,
    /// Its outcome was unknown, and a later run sent the same request again. That run's row says how it ended.
    TriedAgain,
}

impl EffectResult {
    pub(super) fn of(track: &Track) -> Self {
        let is_settled = track.settled.as_ref().is_some_and(|it| it.answer == Answer::Done);
        match track.progress {
            Progress::Running => Self::UnderWay,
            _ if track.happened && is_settled => Self::Settled,
            _ if track.happened => Self::Done,
            _ if track.in_doubt => Self::Unknown,
            Progress::Unknown => Self::Unknown,
            _ => Self::Failed,
        }
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::Done => "done",
            Self::Settled => "settled by a person",
            Self::Failed => "failed",
            Self::Unknown => "unknown",
            Self::Undone => "undone",
            Self::UnderWay => "under way",
            Self::TriedAgain => "tried again later",
        }
    }

    pub(super) fn happened(self) -> bool {
        matches!(self, Self::Done | Self::Settled)
    }

    pub(super) fn is_in_doubt(self) -> bool {
        matches!(self, Self::Unknown | Self::UnderWay)
    }

    /// Nearly every effect goes from under way to done, which one tag for both spares a change of the index.
    pub(super) fn tag(self) -> String {
        tag(Tag::Result, if self == Self::UnderWay { Self::Done } else { self }.label())
    }
}

/// What rows can be filtered by.
#[derive(Clone, Copy)]
pub(super) enum Tag {
    Plan = 0,
    Run = 1,
    Kind = 2,
    /// A key's fingerprint.
    Signer = 3,
    Result = 4,
}

/// One word, whatever the value holds.
pub(super) fn tag(kind: Tag, value: &str) -> String {
    format!("q{}{}", kind as u8, &sha256(&[value.as_bytes()])[..16])
}

#[derive(Debug, Clone, PartialEq)]
pub(super) struct Entry {
    /// The event that began its last try.
    pub seq: i64,
    /// In milliseconds.
    pub at: i64,
    pub run: RunId,
    pub target: Target,
    pub effect: Effect,
    pub deed: Deed,
    pub result: EffectResult,
    pub amount: Option<Amount>,
    pub item: Option<String>,
    /// Absent once the run is erased.
    pub identity: Option<String>,
    pub words: String,
    /// All but the result's.
    pub tags: String,
    pub details: Details,
}

/// What no query asks about.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Details {
    pub sentence: String,
    /// The people, accounts or files, or else the service.
    pub to: String,
    /// As an outcome has them, which is with the service's host.
    pub recipients: Vec<String>,
    pub label: String,
    pub authorised: Option<Authorised>,
}

/// The approval that let the call through.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Authorised {
    pub approval: ApprovalId,
    pub outcome: Option<OutcomeId>,
    /// The fingerprints of those who had signed by then. Names are looked up when they are shown.
    pub keys: Vec<String>,
    /// By a deputy's key, the id of the member whom they stood in for.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub deputies: BTreeMap<String, String>,
    pub signed_at: jiff::Timestamp,
}

/// All that is known of a call that is not erased.
pub(super) struct Described<'a> {
    pub call: &'a CallRecord,
    pub with: &'a Args,
    /// Absent for a program's own tool, which the record does not describe.
    pub action: Option<Action>,
    pub label: String,
    /// What else it is found by: the item, the run's inputs and the plan's title.
    pub context: [Value; 3],
}

impl Entry {
    pub(super) fn describe(&mut self, described: Described) -> Result<()> {
        let Described { call, with, action, label, context } = described;
        let decisive = || action.iter().flat_map(|action| &action.decisive);
        let deciding = |what: Decides, with_host: bool| -> Vec<String> {
            let fields = decisive().filter(|it| it.decides == what && (with_host || it.pointer != "/url"));
            fields.flat_map(|it| it.values.clone()).collect()
        };
        let recipients = deciding(Decides::Recipient, true);
        let service = with.get("connection").map(values::in_words).into_iter().collect();
        let to = [
            deciding(Decides::Recipient, false),
            deciding(Decides::File, false),
            service,
            recipients.clone(),
        ];
        self.details.to = to.into_iter().find(|it| !it.is_empty()).unwrap_or_default().join(", ");
        (self.amount, self.item) = (paid(call, action.as_ref()), call.item.clone());
        self.identity = Some(identity(&call.tool, with)?);

        let amount = self.amount.as_ref().map(|it| format!("{} {}", it.amount, it.currency));
        let sent: Vec<&String> = decisive().flat_map(|it| &it.values).collect();
        let own = [
            label.as_str().into(),
            amount.into(),
            call.sentence.as_str().into(),
            serde_json::to_value(sent)?,
            other_spellings(self.amount.as_ref(), &label, &recipients).into(),
            with.get("table").filter(|_| self.deed == Deed::Email).cloned().unwrap_or_default(),
        ];
        for source in own.iter().chain(&context) {
            let mut text = Text::default();
            text.value("", source);
            self.words += &spaced(&words::shortened(text.as_str(), SEARCHED_CHARACTERS));
        }
        (self.details.recipients, self.details.label) = (recipients, label);
        Ok(())
    }

    pub(super) fn tag(&mut self, plan: &str) -> Result<()> {
        let keys = self.details.authorised.iter().flat_map(|it| &it.keys).map(|key| tag(Tag::Signer, key));
        let own = [tag(Tag::Plan, plan), tag(Tag::Run, &self.run), tag(Tag::Kind, &word(self.deed)?)];
        self.tags = own.into_iter().chain(keys).collect::<Vec<_>>().join(" ");
        Ok(())
    }
}

/// As a person may type them into the search: `1,200.50` and `1200.5`, `INV101`, an IBAN with or without its spaces.
fn other_spellings(amount: Option<&Amount>, label: &str, recipients: &[String]) -> Vec<String> {
    let joined = |text: &str| text.chars().filter(char::is_ascii_alphanumeric).collect::<String>();
    let mut all = Vec::new();
    if let Some(amount) = amount {
        let (plain, short) = (amount.amount.0, amount.amount.0.normalize());
        all.extend((plain.abs() >= 1000.into()).then(|| amount.to_string()));
        all.extend((short.scale() == 1).then(|| short.to_string()));
        all.extend((!label.contains(' ')).then(|| joined(label)).filter(|it| it != label));
        for account in recipients.iter().filter(|it| !it.contains(['@', '.']) && it.len() >= 15) {
            let in_fours =
                || Vec::from_iter(account.as_bytes().chunks(4).map(String::from_utf8_lossy)).join(" ");
            all.push(if account.contains(' ') { joined(account) } else { in_fours() });
        }
    }
    all
}

/// The gate's own figure where it recorded one, since that is what limits and policy counted.
fn paid(call: &CallRecord, action: Option<&Action>) -> Option<Amount> {
    let counted = call.within_limits.as_ref();
    // Format 9 counted cents as they were sent.
    let is_whole = action.is_none_or(|it| !it.in_minor_units);
    let amount = counted.map(|it| it.paid).filter(|paid| is_whole && *paid > Money::default());
    let amount = amount.or_else(|| amount_of(action.filter(|it| it.effect == Effect::Payment)?))?;
    let currency =
        action.map(|it| &it.currency).or(counted.map(|it| &it.currency)).cloned().unwrap_or_default();
    // Limits count money that moves back by its size, but the register says which way it went.
    let is_back =
        action.and_then(Amount::of).is_some_and(|it| !amount.0.is_zero() && it.amount.0 == -amount.0);
    let amount = if is_back { -amount.0 } else { amount.0 };
    (call.effect == Effect::Payment)
        .then(|| Amount::new(Money(money::in_currency(amount, &currency)), &currency))
}

/// The record numbers its stand-ins for secrets run by run, and an outcome does not.
pub(super) fn identity(tool: &str, recorded: &Args) -> Result<String> {
    let json = serde_json::to_string(recorded)?;
    Ok(match has_stand_in(&json) {
        true => outcome::identity(tool, &serde_json::from_str(&unnumbered(&json))?),
        false => outcome::identity(tool, recorded),
    })
}
