//! Answering a request: signing it, saying no, and withdrawing.

use super::outcome::Job;
use crate::authority::approvals::{self, ApprovalState, Held, terms};
use crate::authority::people::{self, Signer};
use crate::plans::PlanHistory;
use crate::plans::requests::{self, RequestState};
use crate::record::{Db, Tx};
use crate::runs::{Approvals, Binding, Request, RunLog, outcome};
use crate::{Code, Error, Result};
use countersign_model::id::{ApprovalId, PlanId, RunId};
use countersign_model::outcome::{OutcomeBounds, SignedOutcome};
use countersign_model::plan::{Args, Money, Outline, Plan, Span};
use countersign_model::policy::{PolicyVerdict, Stakes};
use countersign_model::run::{RunEvent, Target, WaitReason};
use countersign_model::signed::{Again, Approval, Carry, Grant, Limits};
use countersign_model::template::References;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use specta::Type;
use specta_typescript::Unknown;
use std::collections::{BTreeMap, HashMap, HashSet};

/// What the approver decides. The default is the whole plan, for one run, for 24 hours.
#[derive(Debug, Clone, Serialize, Deserialize, Type)]
#[non_exhaustive]
pub struct Choices {
    /// As typed. Those left out take their defaults.
    pub inputs: BTreeMap<String, String>,
    /// The ids of the steps that may run, or all of them. A phase stands for all its steps.
    pub scope: Option<Vec<String>>,
    pub runs: u32,
    pub expires_in: Span,
    pub limits: Limits,
    pub carry: Carry,
    /// From [`Runs::rerun`]. The approval then covers that one run.
    #[serde(default)]
    pub again: Option<Again>,
    /// From a rehearsal.
    pub binding: Option<Binding>,
    /// The run may then make these effects without asking, and no others.
    #[serde(default)]
    #[specta(optional)]
    pub outcome: Option<SignedOutcome>,
    /// Each run may then make the effects of its own outcome, if that keeps within these.
    #[serde(default)]
    #[specta(optional)]
    pub bounds: Option<OutcomeBounds>,
    pub note: String,
}

impl Default for Choices {
    fn default() -> Self {
        Self {
            inputs: BTreeMap::new(),
            scope: None,
            runs: 1,
            expires_in: Span::from_secs(24 * 3600),
            limits: Limits::default(),
            carry: Carry::Keep,
            again: None,
            binding: None,
            outcome: None,
            bounds: None,
            note: String::new(),
        }
    }
}

#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct ApprovalView {
    pub approval: ApprovalId,
    pub plan: PlanId,
    /// The version that was signed. A live approval of an earlier one was carried over by cosmetic changes.
    pub version: u32,
    /// The run that it was signed for, if it starts none.
    pub run: Option<RunId>,
    pub by: String,
    #[specta(type = String)]
    pub signed_at: Timestamp,
    #[specta(type = String)]
    pub expires_at: Timestamp,
    pub state: ApprovalState,
    /// The rules that apply, and who has yet to sign.
    pub policy: PolicyVerdict,
    pub runs_left: u32,
    /// The runs that it started.
    pub runs: Vec<RunId>,
    #[specta(type = HashMap<String, Unknown>)]
    pub inputs: Args,
    pub scope: Option<Vec<String>>,
    pub note: String,
    /// When it lets a schedule run, and which inputs vary, as sentences. Nothing else can then start its runs.
    pub standing: Option<Vec<String>>,
    /// The outcome that it signs, with what was unticked and acknowledged.
    pub outcome: Option<SignedOutcome>,
}

impl ApprovalView {
    pub(crate) fn new(held: &Held, history: &PlanHistory, now: Timestamp) -> Self {
        let (approval, terms) = (&held.approval, held.approval.terms.as_ref());
        Self {
            approval: approval.id.clone(),
            plan: approval.plan.clone(),
            version: approval.version,
            run: approval.run.clone(),
            by: held.by.clone(),
            signed_at: held.signed_at,
            expires_at: approval.expires,
            state: held.state(history, now),
            policy: held.verdict.clone(),
            runs_left: held.runs_left(),
            runs: held.runs.clone(),
            inputs: terms.map(|terms| terms.inputs.clone()).unwrap_or_default(),
            scope: terms.and_then(|terms| terms.scope.clone()),
            note: approval.note.clone(),
            standing: terms.and_then(|terms| terms.standing.as_ref()).map(|standing| {
                let bounds = approval.bounds().map(|it| format!("It covers: {}.", it.in_words()));
                standing.in_words().into_iter().chain(bounds).collect()
            }),
            outcome: approval.outcome().cloned(),
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum Objection {
    RequestChanges,
    Reject,
}

impl Approvals {
    /// Signs one exact version. `seen` is [`Request::seen`], for the same inputs.
    ///
    /// Where the policy asks for more people, the result is [`ApprovalState::Incomplete`] until they have signed.
    pub fn approve(
        &self,
        signer: &Signer,
        plan: &PlanId,
        version: u32,
        choices: &Choices,
        seen: Option<&str>,
    ) -> Result<ApprovalView> {
        self.store.write(|tx| {
            let (_, approval) = self.draft_approval(tx, plan, version, choices, seen)?;
            let held = approvals::sign(tx, signer, approval)?;
            if held.verdict.is_met() {
                requests::close(tx, plan, RequestState::Approved, &held.by, &choices.note)?;
                wake_runs(tx, &held)?;
            }
            Ok(ApprovalView::new(&held, &PlanHistory::load(tx, plan)?, tx.now()))
        })
    }

    /// What is shown and what would be signed, here or at another computer.
    pub(crate) fn draft_approval(
        &self,
        conn: &Db,
        plan: &PlanId,
        version: u32,
        choices: &Choices,
        seen: Option<&str>,
    ) -> Result<(Request, Approval)> {
        if choices.runs == 0 {
            return Err(Error::bad_input(
                Code::Runs,
                "An approval for no runs allows nothing.",
                "Allow at least one.",
            ));
        }
        let history = PlanHistory::load(conn, plan)?;
        let (request, content, mut terms) =
            self.draft_request(conn, &history, Some(version), &choices.inputs, choices.again.as_ref())?;
        terms::require_seen(seen, &request.seen)?;
        request.obstacle.clone().map_or(Ok(()), Err)?;
        request.folder.as_ref().ok_or_else(people::setup_needed)?;
        let binding = choices.binding.clone().unwrap_or_default();
        terms.scope = choices.scope.as_ref().map(|chosen| whole_scope(&content, chosen)).transpose()?;
        (terms.runs, terms.limits, terms.sources) =
            (if choices.again.is_some() { 1 } else { choices.runs }, choices.limits.clone(), binding.sources);
        terms.now = binding.now;
        terms.limits.in_whole_units = terms.limits.max_amount.is_some();
        terms.earlier = request.earlier.as_ref().map(|earlier| {
            (earlier.run.clone(), if earlier.is_closed { Carry::StartOver } else { choices.carry })
        });
        let mut approval =
            terms::blank(conn.now(), plan, &request.version, choices.expires_in, &choices.note)?;
        approval.request = request.asked.as_ref().map(|asked| asked.id.clone());
        approval.grants = binding
            .calls
            .into_iter()
            .map(|(step, call)| Grant::Values { target: Target::work(&step), call })
            .collect();
        approval.stakes = Stakes::of_run(&request.assessment, Some(&terms));
        if let Some(chosen) = &choices.outcome {
            let job = Job { plan, version: request.version.number, inputs: &terms.inputs, run: None };
            terms.now = terms.now.or(outcome::time_of(conn, plan, &chosen.outcome)?);
            job.add_outcome(conn, chosen, Money::default(), &mut approval.grants, &mut approval.stakes)?;
        } else if let Some(bounds) = &choices.bounds {
            approval.stakes = bounds.raise(approval.stakes);
            approval.grants.push(Grant::Bounds(bounds.clone()));
        }
        approval.terms = Some(terms);
        Ok((request, approval))
    }

    /// Says no to the latest version, and withdraws its approvals. Saying no takes no key.
    pub fn answer_request(
        &self,
        plan: &PlanId,
        version: u32,
        objection: Objection,
        note: &str,
    ) -> Result<()> {
        self.store.write(|tx| {
            let (history, by) = (PlanHistory::load(tx, plan)?, people::author(tx)?);
            if version != history.latest().number {
                return Err(terms::stale());
            }
            if requests::find_open(tx, plan)?.is_none() {
                requests::open(tx, plan, version, &by, &BTreeMap::new())?;
            }
            let state = match objection {
                Objection::RequestChanges => RequestState::ChangesRequested,
                Objection::Reject => RequestState::Rejected,
            };
            requests::close(tx, plan, state, &by, note)?;
            approvals::live(tx, &history)?.iter().try_for_each(|held| held.withdraw(tx, &by))
        })
    }

    /// Withdraws an approval. A run under it stops before its next effect.
    pub fn revoke(&self, approval: &ApprovalId) -> Result<()> {
        self.store.write(|tx| Held::load(tx, approval)?.withdraw(tx, &people::author(tx)?))
    }

    /// The plan's approvals that start runs, newest first.
    pub fn of_plan(&self, plan: &PlanId) -> Result<Vec<ApprovalView>> {
        self.store.read(|conn| {
            let history = PlanHistory::load(conn, plan)?;
            approvals::of_plan(conn, plan)?
                .map(|held| Ok(ApprovalView::new(&held?, &history, conn.now())))
                .collect()
        })
    }

    /// An approval's first statement and signature, as `ssh-keygen -Y verify` takes them, and the signer's public key.
    pub fn signature(&self, approval: &ApprovalId) -> Result<(countersign_model::signed::Signed, String)> {
        self.store.read(|conn| {
            let (first, roster) =
                (Held::load(conn, approval)?.signatures.swap_remove(0), people::Roster::load(conn)?);
            Ok((
                first.signed,
                roster.key(&first.key).map(|(_, key)| key.public_key.clone()).unwrap_or_default(),
            ))
        })
    }
}

/// The chosen steps, with the steps inside them and the phases around them.
pub(crate) fn whole_scope(content: &Plan, chosen: &[String]) -> Result<Vec<String>> {
    let outline = Outline::new(content);
    let unfit = |message: String| Error::bad_input(Code::Scope, message, "Choose other steps.");
    let index = |id: &String| outline.index(id).ok_or_else(|| unfit(format!("The plan has no step “{id}”.")));
    let chosen: HashSet<usize> = chosen.iter().map(index).collect::<Result<_>>()?;
    let inside =
        (0..outline.nodes.len()).filter(|index| outline.with_phases(*index).any(|it| chosen.contains(&it)));
    let scope: HashSet<usize> = inside.flat_map(|index| outline.with_phases(index)).collect();
    let nodes =
        || (0..outline.nodes.len()).filter(|index| scope.contains(index)).map(|index| &outline.nodes[index]);
    for node in nodes() {
        let uses = References::in_all_of(node.step).steps;
        if let Some(used) = uses.iter().filter_map(|id| outline.index(id)).find(|used| !scope.contains(used))
        {
            let used = &outline.nodes[used].number;
            return Err(unfit(format!(
                "Step {} uses the result of step {used}, which is left out.",
                node.number
            )));
        }
    }
    if scope.is_empty() {
        return Err(unfit("No step is chosen.".into()));
    }
    Ok(nodes().map(|node| node.step.id.clone()).collect())
}

/// Lets the runs go on whose large payments waited for this approval's last signature.
pub(crate) fn wake_runs(tx: &Tx, held: &Held) -> Result<()> {
    for run in held.runs.iter().chain(&held.approval.run).filter(|_| held.verdict.is_whole()) {
        let mut log = RunLog::load(tx, run)?;
        if log.state.waits.iter().any(|wait| wait.reason == WaitReason::LargePayment) {
            log.append(tx, RunEvent::RunApproved { approval: held.approval.id.clone(), renews: false })?;
        }
    }
    Ok(())
}
