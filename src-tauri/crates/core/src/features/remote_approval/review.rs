//! What an approver at another computer is shown. All of it is worked out from the signed request.

use super::received::{Received, ReceivedEvent};
use super::{ReceivedRequest, RemoteApproval};
use crate::authority::checkpoints::Checkpoint;
use crate::authority::outcomes;
use crate::authority::people::Roster;
use crate::features::letters::{Judgements, RemoteComment, RequestLetter};
use crate::features::team::Signing;
use crate::runs::{EarlierRun, OpenOutcome, Rehearsal, RunRequest, Runs};
use crate::tools::Toolbox;
use crate::{Code, Error, Result};
use countersign_model::assess::{Assessment, assess};
use countersign_model::changes::{Comparison, Place, compare};
use countersign_model::digest::{canonical, sha256};
use countersign_model::id::RequestId;
use countersign_model::material::material_digest;
use countersign_model::outcome::Amount;
use countersign_model::outcome::view::{OutcomeRef, OutcomeSummary};
use countersign_model::plan::{Args, Money, Outline, Plan};
use countersign_model::policy::Stakes;
use countersign_model::signed::{Carry, Grant};
use countersign_model::tool::{Action, Catalog, ToolSpec};
use serde::Serialize;
use specta::Type;
use std::cell::RefCell;

#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct RemoteReview {
    pub about: ReceivedRequest,
    /// From the person who asks.
    pub note: String,
    pub content: Plan,
    pub assessment: Assessment,
    /// The ids of the steps that may run, or all of them.
    pub scope: Option<Vec<String>>,
    /// How far the signature goes, as labelled lines.
    pub terms: Vec<(String, String)>,
    pub rehearsal: Option<Rehearsal>,
    /// Present when the signature is on an outcome.
    pub outcome: Option<OutcomeSummary>,
    pub earlier: Option<EarlierRun>,
    /// Present when it is about a run that waits.
    pub run: Option<RunRequest>,
    /// The version that this person last looked at, and what has changed since.
    pub changes: Option<(u32, Comparison)>,
    pub signing: Signing,
    /// The sender's record is shorter than an earlier request showed.
    pub record_cut_short: bool,
}

/// Asks the real tools and notes their answers, or, without tools, gives only noted ones.
struct Noted<'a> {
    tools: Option<&'a Toolbox>,
    judgements: RefCell<Judgements>,
}

impl Catalog for Noted<'_> {
    fn specs(&self) -> Vec<&ToolSpec> {
        Vec::new()
    }

    fn spec(&self, _: &str) -> Option<&ToolSpec> {
        None
    }

    fn action(&self, tool: &str, with: &Args) -> Result<Action, String> {
        let call = sha256(&[canonical(&(tool, with)).map_err(|cause| cause.to_string())?.as_bytes()]);
        let ask = || {
            self.tools
                .map_or(Err("The request does not say what this does.".into()), |it| it.action(tool, with))
        };
        self.judgements.borrow_mut().entry(call).or_insert_with(ask).clone()
    }
}

fn replaying(judgements: Judgements) -> Noted<'static> {
    Noted { tools: None, judgements: judgements.into() }
}

/// All that assessing and comparing the plan will ask of the tools.
pub(super) fn judgements(plan: &Plan, inputs: &Args, tools: &Toolbox) -> Judgements {
    let noted = Noted { tools: Some(tools), judgements: RefCell::default() };
    assess(plan, inputs, &noted);
    compare(plan, plan, &noted);
    noted.judgements.into_inner()
}

pub(super) fn plan_of(letter: &RequestLetter) -> Result<Plan> {
    serde_json::from_str(&letter.content).map_err(|_| crate::authority::keys::unknown_terms("The request"))
}

/// The outcome that the letter asks a signature for, if it holds just that and leaves no concern out.
fn outcome_of(letter: &RequestLetter) -> Result<Option<OpenOutcome>> {
    let approval = &letter.approval;
    let Some((json, signed)) = letter.outcome.as_ref().zip(approval.outcome()) else { return Ok(None) };
    let outcome = outcomes::received(json, &signed.outcome)?.filter(|it| {
        (&it.plan, it.version, &it.run) == (&approval.plan, approval.version, &approval.run)
            && outcomes::require_acknowledged(it, signed).is_ok()
    });
    let reference = OutcomeRef::Received { request: letter.id.clone() };
    Ok(outcome.map(|outcome| OpenOutcome { reference, outcome, to_sign: signed.clone() }))
}

/// The plan and its actions, if they are what the approval would bind.
pub(super) fn checked(letter: &RequestLetter) -> Result<(Plan, Assessment)> {
    let (plan, approval) = (plan_of(letter)?, &letter.approval);
    let assessment = assess(&plan, &letter.inputs, &replaying(letter.judgements.clone()));
    let (shown, outcome) = (Stakes::of_run(&assessment, approval.terms.as_ref()), outcome_of(letter)?);
    let shown = match (&outcome, approval.bounds()) {
        (Some(it), _) => it.outcome.raise(shown, &it.left_out(), Money::default()),
        (None, Some(bounds)) => bounds.raise(shown),
        (None, None) => shown,
    };
    // The gate tests each payment in any case, so a request need not list them.
    let shown = if approval.stakes.payments.is_empty() {
        Stakes { payments: Vec::new(), in_minor_units: false, ..shown }
    } else {
        shown
    };
    let outcomes_signed = approval.grants.iter().filter(|it| matches!(it, Grant::Outcome(_))).count();
    let is_whole = approval.run.is_some() || (approval.terms.is_some() && shown == approval.stakes);
    let is_bound = sha256(&[letter.content.as_bytes()]) == approval.content
        && material_digest(&plan) == approval.digest
        && approval.terms.as_ref().is_none_or(|terms| terms.inputs == letter.inputs)
        && outcomes_signed == usize::from(outcome.is_some())
        && approval.run.is_some() == letter.run.is_some();
    if !(is_whole && is_bound) {
        let message = "What the request shows is not what it asks you to sign.";
        return Err(Error::refused(
            Code::FileInconsistent,
            message,
            "Check that you both have the same Countersign, and ask for it again.",
        ));
    }
    Ok((plan, assessment))
}

pub(super) fn require_places(letter: &RequestLetter, comments: &[RemoteComment]) -> Result<()> {
    let plan = plan_of(letter)?;
    let outline = Outline::new(&plan);
    let exists = |comment: &RemoteComment| match &comment.place {
        Place::Plan => true,
        Place::Section { heading } => plan.sections.iter().any(|section| section.heading == *heading),
        Place::Step { id } => outline.index(id).is_some(),
    };
    let unknown = || {
        Error::bad_input(
            Code::UnknownPlace,
            "A comment is about something that the plan does not have.",
            "Check the step.",
        )
    };
    comments.iter().all(exists).then_some(()).ok_or_else(unknown)
}

fn terms(letter: &RequestLetter) -> Vec<(String, String)> {
    let approval = &letter.approval;
    let mut lines = vec![("Lasts", format!("{} from your signature", letter.lasts.in_words()))];
    let currency = match approval.stakes.payments.as_slice() {
        [] => "",
        [only] => &only.currency,
        _ => "in several currencies",
    };
    let reach =
        if approval.run.is_some() { "in the whole run, with what it has paid so far" } else { "in a run" };
    let paid = approval.stakes.paid.filter(|paid| !paid.0.is_zero());
    lines.extend(paid.map(|paid| ("Pays", format!("{} {reach}", Amount::new(paid, currency)))));
    let inputs = letter
        .inputs
        .iter()
        .map(|(name, value)| format!("{name}: {}", value.as_str().map_or(value.to_string(), String::from)));
    lines.push(("Inputs", inputs.collect::<Vec<_>>().join(", ")));
    if let Some(terms) = &approval.terms {
        let (budget, limits) = (terms.budget, &terms.limits);
        let some = |parts: Vec<Option<String>>| parts.into_iter().flatten().collect::<Vec<_>>().join("; ");
        lines.extend([
            (
                "Runs",
                if approval.run.is_some() { "The rest of this run".into() } else { terms.runs.to_string() },
            ),
            (
                "Scope",
                terms
                    .scope
                    .as_ref()
                    .map_or("The whole plan".into(), |ids| format!("Only {} of its steps", ids.len())),
            ),
            (
                "Budget",
                some(vec![
                    budget.max_steps.map(|most| format!("{most} steps")),
                    budget.max_cost.map(|most| format!("a cost of {most}")),
                    budget.max_wall_time.map(|most| most.in_words()),
                ]),
            ),
            ("Without asking", limits.in_words()),
            ("Folder", terms.folder.clone()),
            ("Unchanged files", terms.files.keys().cloned().collect::<Vec<_>>().join(", ")),
        ]);
        if let Some(bounds) = approval.bounds() {
            lines.push(("Each run", bounds.in_words()));
        } else if approval.run.is_none() && !(terms.sources.is_empty() && approval.grants.is_empty()) {
            lines.push(("Data", "Exactly as rehearsed".into()));
        }
        lines.extend(terms.standing.as_ref().map(|standing| ("Schedule", standing.in_words().join(" "))));
        lines.extend(terms.standing.as_ref().map(|it| ("Runs by itself", it.in_words().join(" "))));
        lines.extend(terms.again.as_ref().map(|again| ("Does again", format!("Part of {}", again.run))));
        lines.extend(terms.earlier.as_ref().map(|(_, carry)| match carry {
            Carry::StartOver => ("Earlier work", "Is all done again".into()),
            Carry::Keep | Carry::ReadAgain => ("Earlier work", "Is skipped".into()),
        }));
    }
    lines.into_iter().filter(|(_, text)| !text.is_empty()).map(|(label, text)| (label.into(), text)).collect()
}

impl RemoteApproval {
    /// Any outcome: a draft, a signed one, or one that came with a request.
    pub fn open_outcome(&self, reference: &OutcomeRef) -> Result<Option<OpenOutcome>> {
        match reference {
            OutcomeRef::Received { request } => {
                self.store.read(|conn| outcome_of(&Received::load(conn, request)?.letter))
            }
            _ => Runs::of(self).open_outcome(reference),
        }
    }

    /// A request that has arrived, in full. It notes that this person has looked at it.
    pub fn review(&self, request: &RequestId) -> Result<RemoteReview> {
        self.store.write(|tx| {
            let (roster, received) = (Roster::load(tx)?, Received::load(tx, request)?);
            let was_seen =
                |it: &Received| it.later.iter().any(|event| matches!(event, ReceivedEvent::Looked));
            if !was_seen(&received) {
                received.record(tx, &ReceivedEvent::Looked)?;
            }
            let (letter, earlier) = (&received.letter, received.earlier(tx)?);
            let (content, assessment) = checked(letter)?;
            let last_seen =
                earlier.iter().find(|it| was_seen(it)).filter(|it| it.letter.content != letter.content);
            let changes = last_seen.map(|Received { letter: old, .. }| -> Result<_> {
                let both = old.judgements.clone().into_iter().chain(letter.judgements.clone()).collect();
                Ok((old.approval.version, compare(&plan_of(old)?, &content, &replaying(both))))
            });
            let length = |it: &Received| Checkpoint::open(&it.letter.checkpoint).map(|it| it.seq).ok();
            Ok(RemoteReview {
                about: received.view(tx, &roster)?,
                note: letter.approval.note.clone(),
                changes: changes.transpose()?,
                content,
                assessment,
                scope: letter.approval.terms.as_ref().and_then(|terms| terms.scope.clone()),
                terms: terms(letter),
                rehearsal: letter.rehearsal.clone(),
                outcome: outcome_of(letter)?.map(|it| it.summary()),
                earlier: letter.earlier.clone(),
                run: letter.run.clone(),
                signing: received.signing(&roster, self.now()),
                record_cut_short: earlier.iter().any(|old| length(old) >= length(&received)),
            })
        })
    }
}
