//! The one gate. Every tool call passes [`admit`], which denies by default and says why.
//!
//! A tool takes a [`Call`], a `Call` takes a [`Proof`], and only this module can make one.

mod authority;
mod bounds;
mod goal;
mod limits;
mod policy;
pub(crate) mod program;
mod sample;
pub(crate) mod sources;
pub(crate) mod start;
mod unconfined;

pub(crate) use authority::{Authority, Place};
pub(crate) use bounds::Bounds;
pub(crate) use program::{Program, Spot};
pub(crate) use unconfined::require_commands_allowed;

use crate::authority::people::{Roster, Signer};
use crate::record::values;
use crate::tools::hiding::Concealed;
use crate::tools::{Call, Host, Output, Preview, Source, ToolError, Toolbox};
use countersign_model::digest::of_value;
use countersign_model::id::OutcomeId;
use countersign_model::plan::{Args, Money};
use countersign_model::policy::amount_of;
use countersign_model::risk::Effect;
use countersign_model::run::{LimitUse, Target, Wait, WaitReason};
use countersign_model::signed::Grant;
use countersign_model::table::Table;
use countersign_model::template::{COMPUTE, Scope};
use countersign_model::tool::{Action, Catalog};
use countersign_model::validate::ArgumentChecker;
use serde_json::{Value, json};
use std::borrow::Cow;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// What only the gate can make.
pub(crate) struct Proof(());

/// A call with its real values, which has not been let through yet.
#[derive(Debug, Clone)]
pub(crate) struct Proposal {
    pub tool: String,
    /// As they are shown, with stand-ins for secrets. Only the tool gets the real ones.
    pub with: Args,
    pub concealed: Concealed,
    pub action: Action,
    pub digest: String,
    /// For a tool's own undo of this call: its note, and whether it may overwrite a later change.
    pub reversing: Option<(Value, bool)>,
    pub most_cost: Money,
    /// In a fan-out, the key of the item that it is for.
    pub item: Option<String>,
    /// The key of an item that an earlier run did, and that may be this one in another form.
    pub may_be_item: Option<String>,
    /// For an effect in a fan-out, a digest of all the item's values.
    pub row: Option<String>,
    /// An earlier run made this very call, for an item whose values have changed since.
    pub has_item_changed: bool,
    /// Where its rows come from, the nearest first.
    pub sources: Arc<[Source]>,
    /// What its tool looks at besides the arguments.
    pub scope: Option<Scope>,
    /// The large tables that the references in its arguments stand for, by JSON pointer.
    pub tables: Vec<(String, Table)>,
}

impl Proposal {
    /// Checks the arguments against the tool's schema, and asks the tool what the call would do.
    pub(crate) fn checked(
        tool: &str,
        with: Args,
        tools: &Toolbox,
        checker: &mut ArgumentChecker,
    ) -> Result<Self, String> {
        Self::concealing(tool, with, None, Concealed::default(), Vec::new(), tools, checker)
    }

    /// The same, where `blanked` is what the templates give without the secrets that they use.
    pub(crate) fn concealing(
        tool: &str,
        real: Args,
        blanked: Option<&Args>,
        mut concealed: Concealed,
        tables: Vec<(String, Table)>,
        tools: &Toolbox,
        checker: &mut ArgumentChecker,
    ) -> Result<Self, String> {
        let blanked = blanked.filter(|blanked| **blanked != real).map(|blanked| (real.clone(), blanked));
        let checked = Self::in_full(tool, real, tables, tools, checker);
        let mut call = checked.map_err(|why| {
            blanked.iter().for_each(|(real, blanked)| drop(concealed.hide(real.clone(), Some(blanked))));
            concealed.finder().text(&why)
        })?;
        // The check may have put values in another form, which is no sign of a secret.
        let blanked = blanked.map(|(real, blanked)| Concealed::refit(&real, blanked, &call.with));
        if let Some(blanked) = &blanked {
            call.digest = Self::digest_of(tool, &Concealed::identity(&call.with, blanked));
        }
        call.with = concealed.hide(std::mem::take(&mut call.with), blanked.as_ref());
        if concealed.real.is_some() {
            let (finder, action) = (concealed.finder(), &mut call.action);
            if let Ok(shown) = tools.action(tool, &call.with) {
                (action.sentence, action.how_to_check) = (shown.sentence, shown.how_to_check);
            }
            let texts = action.warnings.iter_mut().chain([&mut action.sentence, &mut action.how_to_check]);
            texts.for_each(|text| *text = finder.text(text));
        }
        Ok(Self { concealed, ..call })
    }

    fn in_full(
        tool: &str,
        with: Args,
        tables: Vec<(String, Table)>,
        tools: &Toolbox,
        checker: &mut ArgumentChecker,
    ) -> Result<Self, String> {
        let spec = tools.spec(tool).ok_or_else(|| format!("There is no tool called “{tool}”."))?;
        let with = checker.fit(spec, with).map_err(|problem| problem.message)?;
        if !with.values().all(values::is_storable) {
            return Err("A value is nested more than 100 deep.".into());
        }
        // Only now, since the check refuses a text in place of rows. So no data has the digest of a table.
        let with = program::tables::put_in(with, &tables, |table| table.reference().into());
        let action = tools.action(tool, &with)?;
        Ok(Self { most_cost: tools.most_cost(tool, &with), tables, ..Self::new(tool, with, action) })
    }

    /// The same call, with the part of the scope that its tool looks at.
    pub(crate) fn seeing(mut self, scope: &Scope) -> Self {
        self.scope = scope.for_tool(&self.tool, &self.with);
        if let Some(scope) = &self.scope {
            self.digest = of_value(&json!([self.digest, scope.digest()]));
        }
        // What a formula made of a secret could not be found again, to be hidden.
        self.concealed.real.take_if(|_| self.tool == COMPUTE);
        self
    }

    /// The arguments with their secrets. Nothing that is stored or shown may come from these.
    pub(crate) fn real(&self) -> &Args {
        self.concealed.real.as_ref().unwrap_or(&self.with)
    }

    fn digest_of(tool: &str, with: &Args) -> String {
        of_value(&json!([tool, with]))
    }

    pub(crate) fn new(tool: &str, with: Args, action: Action) -> Self {
        Self {
            tool: tool.into(),
            digest: Self::digest_of(tool, &with),
            with,
            concealed: Concealed::default(),
            action,
            reversing: None,
            most_cost: Money::default(),
            item: None,
            may_be_item: None,
            row: None,
            has_item_changed: false,
            sources: Arc::default(),
            scope: None,
            tables: Vec::new(),
        }
    }
}

/// A reason for denial, and what would lift it.
#[derive(Debug, Clone)]
pub(crate) struct Need {
    pub wait: Wait,
    pub remedy: Remedy,
}

impl Need {
    /// Whether it is about one packet's call, and so a row of a batch.
    pub(crate) fn is_about_item(&self) -> bool {
        let Wait { target, reason, .. } = &self.wait;
        use WaitReason::{HigherRisk, LargePayment, Repeat, RunTimeValues};
        matches!(reason, RunTimeValues | Repeat | HigherRisk | LargePayment)
            && target.packet > 0
            && !target.undo
    }
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Remedy {
    Grant(Grant),
    /// The run's terms, signed again as things are now.
    Renewal,
    /// Nothing helps this run. Approving the new version starts a linked one.
    NewRun,
    Settlement,
    /// A signature on this outcome, which the run found in place of the one that was signed.
    Outcome(OutcomeId),
}

impl Remedy {
    pub(crate) fn grant(&self) -> Option<&Grant> {
        if let Self::Grant(grant) = self { Some(grant) } else { None }
    }
}

pub(crate) enum Mode<'a> {
    /// Nothing is approved, so only reads work.
    Planning,
    Run(&'a Authority, Place<'a>),
    /// A person's own act, which takes their unlocked key.
    Sample(&'a Roster, &'a Signer),
}

/// What it would take to lift a denial. In planning mode it is empty: nothing short of an approval does.
pub(crate) type Denial = Vec<Need>;

/// Leave to make one call, once.
pub(crate) struct Permit<'a> {
    proposal: Cow<'a, Proposal>,
    /// What the call takes of the signed limits, and what it pays.
    pub within_limits: Option<LimitUse>,
}

pub(crate) fn admit<'a>(mode: Mode, proposal: &'a Proposal) -> Result<Permit<'a>, Denial> {
    let within_limits = match mode {
        Mode::Planning if proposal.action.is_read() && proposal.reversing.is_none() => None,
        Mode::Planning => return Err(Denial::new()),
        Mode::Run(authority, place) => authority.judge(&place, proposal)?,
        Mode::Sample(roster, signer) => match sample::refusal(roster, signer, proposal) {
            None => None,
            Some(message) => {
                let wait = Wait {
                    target: Target::work(""),
                    reason: WaitReason::ApprovalMissing,
                    message,
                    connection: None,
                };
                return Err(vec![Need { wait, remedy: Remedy::NewRun }]);
            }
        },
    };
    Ok(Permit { proposal: Cow::Borrowed(proposal), within_limits })
}

/// Where and for how long a call runs.
pub(crate) struct Site<'a> {
    pub tools: &'a Toolbox,
    pub folder: &'a Path,
    pub data_folder: &'a Path,
    pub idempotency_key: &'a str,
    pub timeout: Duration,
    /// Whether the caller takes a large table as it is. Otherwise it gets the list of its rows.
    pub holds_tables: bool,
    pub host: &'a dyn Host,
}

impl<'a> Site<'a> {
    fn call(&self, proposal: &'a Proposal) -> Call<'a> {
        let now = Instant::now();
        Call {
            with: proposal.real(),
            connection: self.tools.connection(&proposal.tool, proposal.real()),
            folder: self.folder,
            idempotency_key: self.idempotency_key,
            deadline: now.checked_add(self.timeout).unwrap_or(now),
            pays: proposal.action.effect == Effect::Payment && amount_of(&proposal.action).is_some(),
            sources: &proposal.sources,
            scope: proposal.scope.as_ref(),
            tables: &proposal.tables,
            data_folder: self.data_folder,
            host: self.host,
            _proof: &Proof(()),
        }
    }

    /// A preview has no effect, so planning mode allows it for every call.
    pub(crate) fn preview(&self, proposal: &'a Proposal) -> Result<Option<Preview>, ToolError> {
        let (call, concealed) = (self.call(proposal), &proposal.concealed);
        let preview = self.tools.preview(&proposal.tool, &call).map_err(|it| concealed.finder().error(it))?;
        Ok(preview.map(|preview| concealed.hide_preview(preview)))
    }

    pub(crate) fn changes(&self, proposal: &'a Proposal) -> Option<Preview> {
        Some(proposal.concealed.hide_preview(self.tools.changes(&proposal.tool, &self.call(proposal))?))
    }
}

impl Permit<'_> {
    /// The same leave, for another thread to use.
    pub(crate) fn into_owned(self) -> Permit<'static> {
        Permit { proposal: Cow::Owned(self.proposal.into_owned()), within_limits: self.within_limits }
    }

    pub(crate) fn prepare_undo(&self, site: &Site) -> Result<Option<Value>, ToolError> {
        let note = site.tools.prepare_undo(&self.proposal.tool, &site.call(&self.proposal));
        note.map_err(|error| self.proposal.concealed.finder().error(error))
    }

    pub(crate) fn perform(self, site: &Site) -> Result<Output, ToolError> {
        let (tool, call) = (&self.proposal.tool, site.call(&self.proposal));
        let result = match &self.proposal.reversing {
            Some((note, force)) => site.tools.undo(tool, &call, note, *force).map(|()| Output::default()),
            None => site.tools.run(tool, &call, site.holds_tables),
        };
        self.proposal.concealed.hide_result(tool, call.connection, result)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use countersign_model::risk::Effect::*;

    #[test]
    fn planning_mode_admits_reads_and_nothing_else() {
        for effect in [Read, Write, Send, Delete, Payment, Permission, Deploy, Commitment] {
            let proposal = Proposal::new("any.tool", Args::new(), Action::new(effect, "Do it"));
            assert_eq!(admit(Mode::Planning, &proposal).is_ok(), effect == Read, "{effect:?}");
        }
    }
}
