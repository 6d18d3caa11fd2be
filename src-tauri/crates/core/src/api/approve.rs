//! Reading a request, and answering it.

use super::{ApprovalState, Binding, Desk, OpenRequest, RequestState, Signer, VersionInfo};
use crate::approvals::{self, Held, terms};
use crate::executor::start::{bad_inputs, require_runnable};
use crate::plans::{History, requests};
use crate::runs::ownership;
use crate::workflow::again::{Inheritance, inheritance, run_before};
use crate::{Error, Result, people, settings, store};
use countersign_model::assess::{Assessment, assess};
use countersign_model::digest::of_value;
use countersign_model::plan::{Args, Budget, Input, Outline, Plan, SectionKind, Span, resolve_inputs};
use countersign_model::policy::{PolicyVerdict, Stakes};
use countersign_model::run::{Earlier, RunStatus, Target};
use countersign_model::signed::{Again, Approval, Carry, Grant, Limits, Terms};
use countersign_model::template::References;
use jiff::Timestamp;
use rusqlite::Connection;
use serde::{Deserialize, Serialize};
use serde_json::json;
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
    /// From [`Desk::rerun`]. The approval then covers that one run.
    #[serde(default)]
    pub again: Option<Again>,
    /// From a rehearsal.
    pub binding: Option<Binding>,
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
            note: String::new(),
        }
    }
}

/// All that an approver is shown.
#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct Request {
    pub plan: String,
    pub version: VersionInfo,
    pub latest_version: u32,
    /// The last version before this one that was approved.
    pub approved_before: Option<u32>,
    pub asked: Option<OpenRequest>,
    /// This and the next two are Markdown from the plan.
    pub summary: Option<String>,
    pub expected_outcome: Option<String>,
    pub rollback: Option<String>,
    pub inputs: Vec<Input>,
    pub assessment: Assessment,
    pub budget: Budget,
    pub folder: Option<String>,
    /// The scripts and attachments whose content the signature binds.
    pub files: Vec<String>,
    pub earlier: Option<EarlierRun>,
    /// Why it cannot be signed as it stands, such as an input without a value.
    pub obstacle: Option<Error>,
    /// Pass this to [`Desk::approve`], which then signs nothing if any of the above has changed.
    pub seen: String,
}

/// An unfinished run whose work the next run takes over.
#[derive(Debug, Clone, Serialize, Deserialize, Type)]
#[non_exhaustive]
pub struct EarlierRun {
    pub run: String,
    pub version: u32,
    pub status: RunStatus,
    pub done: Vec<DoneBefore>,
}

#[derive(Debug, Clone, Serialize, Deserialize, Type)]
#[non_exhaustive]
pub struct DoneBefore {
    pub step: String,
    pub sentence: String,
    /// The step is written as it was, so it is skipped. A changed step runs, unless it comes to the very same call.
    pub unchanged: bool,
    /// Nobody knows whether it happened. The run will ask.
    pub unknown: bool,
    /// The run is to be done again from an earlier step, so this will happen a second time.
    pub repeated: bool,
}

#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct ApprovalView {
    pub approval: String,
    pub plan: String,
    /// The version that was signed. A live approval of an earlier one was carried over by cosmetic changes.
    pub version: u32,
    /// The run that it was signed for, if it starts none.
    pub run: Option<String>,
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
    pub runs: Vec<String>,
    #[specta(type = HashMap<String, Unknown>)]
    pub inputs: Args,
    pub scope: Option<Vec<String>>,
    pub note: String,
    /// When it lets a schedule run, and which inputs vary, as sentences. Nothing else can then start its runs.
    pub standing: Option<Vec<String>>,
}

impl ApprovalView {
    pub(crate) fn new(held: &Held, history: &History) -> Self {
        let (approval, terms) = (&held.approval, held.approval.terms.as_ref());
        Self {
            approval: approval.id.clone(),
            plan: approval.plan.clone(),
            version: approval.version,
            run: approval.run.clone(),
            by: held.by.clone(),
            signed_at: held.signed_at,
            expires_at: approval.expires,
            state: held.state(history, store::now()),
            policy: held.verdict.clone(),
            runs_left: held.runs_left(),
            runs: held.runs.clone(),
            inputs: terms.map(|terms| terms.inputs.clone()).unwrap_or_default(),
            scope: terms.and_then(|terms| terms.scope.clone()),
            note: approval.note.clone(),
            standing: terms.and_then(|terms| Some(terms.standing.as_ref()?.in_words())),
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum Objection {
    RequestChanges,
    Reject,
}

impl Desk {
    /// What approving the version with these inputs would allow. It needs no setup.
    pub fn request(
        &self,
        plan: &str,
        version: Option<u32>,
        inputs: &BTreeMap<String, String>,
    ) -> Result<Request> {
        self.request_again(plan, version, inputs, None)
    }

    /// The same, for a run that does another again. See [`Desk::rerun`].
    pub fn request_again(
        &self,
        plan: &str,
        version: Option<u32>,
        inputs: &BTreeMap<String, String>,
        again: Option<&Again>,
    ) -> Result<Request> {
        self.store
            .read(|conn| Ok(self.draft_request(conn, &History::load(conn, plan)?, version, inputs, again)?.0))
    }

    pub(crate) fn draft_request(
        &self,
        conn: &Connection,
        history: &History,
        version: Option<u32>,
        typed: &BTreeMap<String, String>,
        again: Option<&Again>,
    ) -> Result<(Request, Plan, Terms)> {
        let (plan, version) = (&history.plan, history.version(version)?.clone());
        let (content, tools) = (history.content(conn, version.number)?, self.toolbox(conn)?);
        let inputs = resolve_inputs(&content.inputs, typed).map_err(bad_inputs);
        let assessment = assess(&content, inputs.as_ref().unwrap_or(&Args::new()), &tools);
        let folder = settings::folder_of(conn, plan)?.map(|folder| folder.to_string_lossy().into_owned());
        let obstacle =
            find_obstacle(history, version.number, &content, &assessment).and(inputs.clone()).err();
        let mut terms = Terms {
            inputs: inputs.unwrap_or_default(),
            folder: folder.clone().unwrap_or_default(),
            budget: content.budget,
            again: again.cloned(),
            ..Terms::default()
        };
        terms::bind(&mut terms, &assessment.steps, &tools, &self.home);
        let earlier = self.earlier_run(conn, plan, &content, &terms)?;
        let mut before =
            conn.prepare_cached("SELECT max(version) FROM approvals WHERE plan = ?1 AND version < ?2")?;
        let section = |kind| content.section(kind).map(String::from);
        let request = Request {
            seen: of_value(&json!([version.content, history.latest().number, terms, earlier])),
            plan: plan.clone(),
            latest_version: history.latest().number,
            approved_before: before.query_row((plan, version.number), |row| row.get(0))?,
            version,
            asked: requests::find_open(conn, plan)?,
            summary: section(SectionKind::Objective)
                .or(Some(content.intro.clone()).filter(|it| !it.is_empty())),
            expected_outcome: section(SectionKind::DoneCondition)
                .or_else(|| section(SectionKind::Validation)),
            rollback: section(SectionKind::Rollback),
            inputs: content.inputs.clone(),
            assessment,
            budget: content.budget,
            folder,
            files: terms.files.keys().cloned().collect(),
            earlier,
            obstacle,
        };
        Ok((request, content, terms))
    }

    fn earlier_run(
        &self,
        conn: &Connection,
        plan: &str,
        content: &Plan,
        terms: &Terms,
    ) -> Result<Option<EarlierRun>> {
        let again = terms.again.as_ref();
        let Some(log) = run_before(conn, plan, &terms.inputs, &terms.folder, again)? else {
            return Ok(None);
        };
        let outline = Outline::new(content);
        let Inheritance { kept, repeated } = inheritance(conn, &log, again, Carry::Keep)?;
        let kept = kept.into_iter().filter(|work| !work.is_read()).map(|work| (work, false));
        let done =
            kept.chain(repeated.into_iter().map(|work| (work, true))).map(|(work, repeated)| DoneBefore {
                repeated,
                // An item is not done again without asking, however its step was edited.
                unchanged: outline.node(&work.step).is_some_and(|it| {
                    work.item().is_some() || Earlier::definition_of(it.step) == work.definition
                }),
                step: work.step,
                sentence: work.sentence,
                unknown: work.unknown,
            });
        let earlier = EarlierRun {
            status: ownership::true_status(&self.home, &log.id, log.state.status),
            version: log.state.start.version,
            done: done.collect(),
            run: log.id,
        };
        Ok((again.is_some() || !earlier.done.is_empty()).then_some(earlier))
    }

    /// Signs one exact version. `seen` is [`Request::seen`], for the same inputs.
    ///
    /// Where the policy asks for more people, the result is [`ApprovalState::Incomplete`] until they have signed.
    pub fn approve(
        &self,
        signer: &Signer,
        plan: &str,
        version: u32,
        choices: &Choices,
        seen: Option<&str>,
    ) -> Result<ApprovalView> {
        self.store.write(|tx| {
            let (_, approval) = self.draft_approval(tx, plan, version, choices, seen)?;
            let held = approvals::sign(tx, signer, approval)?;
            if held.verdict.is_met() {
                requests::close(tx, plan, RequestState::Approved, &held.by, &choices.note)?;
            }
            Ok(ApprovalView::new(&held, &History::load(tx, plan)?))
        })
    }

    /// What is shown and what would be signed, here or at another computer.
    pub(crate) fn draft_approval(
        &self,
        conn: &Connection,
        plan: &str,
        version: u32,
        choices: &Choices,
        seen: Option<&str>,
    ) -> Result<(Request, Approval)> {
        if choices.runs == 0 {
            return Err(Error::bad_input(
                "runs",
                "An approval for no runs allows nothing.",
                "Allow at least one.",
            ));
        }
        let history = History::load(conn, plan)?;
        let (request, content, mut terms) =
            self.draft_request(conn, &history, Some(version), &choices.inputs, choices.again.as_ref())?;
        terms::require_seen(seen, &request.seen)?;
        request.obstacle.clone().map_or(Ok(()), Err)?;
        request.folder.as_ref().ok_or_else(people::setup_needed)?;
        let binding = choices.binding.clone().unwrap_or_default();
        terms.scope = choices.scope.as_ref().map(|chosen| whole_scope(&content, chosen)).transpose()?;
        (terms.runs, terms.limits, terms.sources) =
            (if choices.again.is_some() { 1 } else { choices.runs }, choices.limits.clone(), binding.sources);
        terms.earlier = request.earlier.as_ref().map(|earlier| (earlier.run.clone(), choices.carry));
        let mut approval = terms::blank(plan, &request.version, choices.expires_in, &choices.note)?;
        approval.request = request.asked.as_ref().map(|asked| asked.id.clone());
        approval.grants = binding
            .calls
            .into_iter()
            .map(|(step, call)| Grant::Values { target: Target::work(&step), call })
            .collect();
        approval.stakes = Stakes::of_run(&request.assessment, Some(&terms));
        approval.terms = Some(terms);
        Ok((request, approval))
    }

    /// Says no to the latest version, and withdraws its approvals. Saying no takes no key.
    pub fn answer_request(&self, plan: &str, version: u32, objection: Objection, note: &str) -> Result<()> {
        self.store.write(|tx| {
            let (history, by) = (History::load(tx, plan)?, people::author(tx)?);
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
    pub fn revoke(&self, approval: &str) -> Result<()> {
        self.store.write(|tx| Held::load(tx, approval)?.withdraw(tx, &people::author(tx)?))
    }

    /// The plan's approvals that start runs, newest first.
    pub fn approvals(&self, plan: &str) -> Result<Vec<ApprovalView>> {
        self.store.read(|conn| {
            let history = History::load(conn, plan)?;
            approvals::of_plan(conn, plan)?.map(|held| Ok(ApprovalView::new(&held?, &history))).collect()
        })
    }

    /// An approval's first statement and signature, as `ssh-keygen -Y verify` takes them, and the signer's public key.
    pub fn signature(&self, approval: &str) -> Result<(countersign_model::signed::Signed, String)> {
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

fn find_obstacle(history: &History, version: u32, content: &Plan, assessment: &Assessment) -> Result<()> {
    if let Some(later) = history.replaced_by(version) {
        let message =
            format!("Version {later} changed the plan, so version {version} can no longer be approved.");
        return Err(Error::refused(
            "version_replaced",
            message,
            format!("Review version {}.", history.latest().number),
        ));
    }
    require_runnable(history, content)?;
    let mut blocked =
        assessment.steps.iter().flat_map(|step| step.calls().map(move |call| (step, &call.obstacle)));
    match blocked.find_map(|(step, obstacle)| Some((step, obstacle.as_ref()?))) {
        Some((step, why)) => {
            let message = format!("Step {} cannot run. {why}", step.number);
            Err(Error::bad_input("step_cannot_run", message, "Put that right, or edit the step."))
        }
        None => Ok(()),
    }
}

/// The chosen steps, with the steps inside them and the phases around them.
fn whole_scope(content: &Plan, chosen: &[String]) -> Result<Vec<String>> {
    let outline = Outline::new(content);
    let unfit = |message: String| Error::bad_input("scope", message, "Choose other steps.");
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
