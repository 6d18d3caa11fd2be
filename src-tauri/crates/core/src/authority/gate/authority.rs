//! What has been signed for one run, and what that allows.

mod changes;
mod code;
mod meanwhile;
mod outcome;
mod repeats;
mod unseen;

use super::{Bounds, Need, Program, Proposal, Remedy, Spot, start};
use crate::authority::approvals::Held;
use crate::authority::gate::sources;
use crate::authority::people::Roster;
use crate::plans::PlanHistory;
use crate::record::{self, Clock, Db, values};
use crate::tools::Toolbox;
use crate::{Error, Result};
use countersign_model::assess::StepAssessment;
use countersign_model::id::RunId;
use countersign_model::plan::{Budget, CheckKind, Money};
use countersign_model::policy::{Policy, amount_of};
use countersign_model::run::{LimitUse, Progress, RunState, Target, Usage, Wait, WaitReason};
use countersign_model::signed::{Grant, Terms};
use jiff::Timestamp;
use meanwhile::PaidMeanwhile;
use outcome::Outcomes;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

/// A snapshot. Its owner loads it again whenever the record changes in a way that could matter.
pub(crate) struct Authority {
    pub tools: Arc<Toolbox>,
    /// The run's approvals, oldest first.
    pub held: Vec<Held>,
    /// The position of the approval whose terms hold.
    pub(super) current: Option<usize>,
    pub(super) policy: Policy,
    /// Those of the goal that the plan was made for.
    pub(super) goal: Option<Bounds>,
    /// Until when each grant holds.
    grants: HashMap<Grant, Timestamp>,
    outcomes: Outcomes,
    scope: Option<HashSet<String>>,
    replaced_by: Option<u32>,
    pub budget: Budget,
    pub paid_meanwhile: PaidMeanwhile,
    /// The bound reads that have finished, and the digest of each that gave something else.
    sources: BTreeMap<String, Option<String>>,
    data_folder: Arc<Path>,
    pub(super) clock: Clock,
}

/// The point of a run that the gate is asked about.
#[derive(Clone, Copy)]
pub(crate) struct Place<'a> {
    pub program: &'a Program<'a>,
    pub state: &'a RunState,
    pub spot: Spot,
    /// What the calls that are under way may yet take of the budget.
    pub reserved: Usage,
}

impl<'a> Place<'a> {
    fn step(&self) -> &'a StepAssessment {
        &self.program.assessment.steps[self.spot.index]
    }

    pub(crate) fn target(&self) -> Target {
        self.program.target(self.spot)
    }

    pub(crate) fn need(&self, reason: WaitReason, remedy: Remedy, message: impl Into<String>) -> Need {
        Need {
            wait: Wait { target: self.target(), reason, message: message.into(), connection: None },
            remedy,
        }
    }
}

impl Authority {
    pub(crate) fn load(
        conn: &Db,
        run: &RunId,
        state: &RunState,
        tools: Toolbox,
        goal: Option<Bounds>,
        data_folder: Arc<Path>,
    ) -> Result<Self> {
        let start = &state.start;
        let history = PlanHistory::load(conn, &start.plan)?;
        let held: Vec<Held> = state.approvals.iter().map(|id| Held::load(conn, id)).collect::<Result<_>>()?;
        let mut grants = HashMap::new();
        for one in &held {
            let approval = &one.approval;
            let is_for_this_run =
                approval.run.as_ref().map_or(one.runs.iter().any(|it| it == run), |it| it == run);
            let is_same_job = approval
                .terms
                .as_ref()
                .is_none_or(|it| it.allows(&start.inputs, start.slot.as_ref()) && it.folder == start.folder);
            if !(is_for_this_run && is_same_job && start::covers(conn, &history, approval, start.version)?) {
                return Err(Error::altered(format!("The approval {} of the run {run}", approval.id)));
            }
            for grant in approval.grants.iter().filter(|_| !one.withdrawn && one.verdict.is_met()) {
                let until = grants.entry(grant.clone()).or_insert(approval.expires);
                *until = approval.expires.max(*until);
            }
        }
        let current = state.terms.and_then(|at| held.get(at)).map(|one| &one.approval);
        let terms = current.and_then(|approval| approval.terms.as_ref());
        let replaced_by = history.replaced_by(start.version);
        // Later cosmetic versions can only have lowered the budget, and the lowest holds.
        let lowest =
            history.content(conn, replaced_by.map_or(history.latest().number, |next| next - 1))?.budget;
        let budget = match terms {
            Some(terms) if current.is_some_and(|approval| approval.run.is_some()) => terms.budget,
            Some(terms) => terms.budget.tightest(lowest),
            None => lowest,
        };
        let budget = goal.as_ref().map_or(budget, |goal| budget.tightest(goal.budget()));
        Ok(Self {
            tools: Arc::new(tools),
            goal,
            current: state.terms.filter(|_| terms.is_some()),
            scope: terms.and_then(|terms| terms.scope.as_ref()).map(|ids| ids.iter().cloned().collect()),
            policy: Roster::load(conn)?.policy(),
            outcomes: Outcomes::load(conn, run, state, &held)?,
            held,
            grants,
            replaced_by,
            budget,
            paid_meanwhile: PaidMeanwhile::default(),
            sources: BTreeMap::new(),
            data_folder,
            clock: conn.clock.clone(),
        })
    }

    /// That of a run which nobody has signed, so that it allows no effect.
    pub(crate) fn unsigned(
        conn: &Db,
        tools: Toolbox,
        scope: Option<Vec<String>>,
        budget: Budget,
        data_folder: Arc<Path>,
    ) -> Self {
        Self {
            tools: Arc::new(tools),
            held: Vec::new(),
            current: None,
            policy: Policy::default(),
            goal: None,
            grants: HashMap::new(),
            outcomes: Outcomes::default(),
            scope: scope.map(HashSet::from_iter),
            replaced_by: None,
            budget,
            paid_meanwhile: PaidMeanwhile::default(),
            sources: BTreeMap::new(),
            data_folder,
            clock: conn.clock.clone(),
        }
    }

    /// Each once: one that got a further signature during the run is on its record twice.
    pub(crate) fn approvals(&self) -> impl Iterator<Item = &Held> {
        let mut seen = HashSet::new();
        self.held.iter().filter(move |it| seen.insert(&it.approval.id))
    }

    pub(crate) fn terms(&self) -> Option<&Terms> {
        self.held[self.current?].approval.terms.as_ref()
    }

    pub(crate) fn is_void(&self) -> bool {
        self.replaced_by.is_some()
    }

    pub(crate) fn is_in_scope(&self, step: &str) -> bool {
        self.scope.as_ref().is_none_or(|scope| scope.contains(step))
    }

    /// Saying no does not expire.
    pub(crate) fn leaves_out(&self, step: &str, packet: u32) -> bool {
        !self.grants.is_empty() && self.grants.contains_key(&Grant::LeftOut { step: step.into(), packet })
    }

    pub(crate) fn has(&self, grant: &Grant) -> bool {
        self.grants.get(grant).is_some_and(|until| self.clock.now() < *until)
    }

    pub(super) fn unless_granted(
        &self,
        place: &Place,
        reason: WaitReason,
        grant: Grant,
        message: String,
    ) -> Option<Need> {
        (!self.has(&grant)).then(|| place.need(reason, Remedy::Grant(grant), message))
    }

    /// Compares the reads that have finished since the last look with what the approver bound.
    pub(crate) fn compare_sources(&mut self, store: &record::Store, state: &RunState) -> Result<()> {
        let Some(bound) = self.current.and_then(|at| self.held[at].approval.terms.as_ref()) else {
            return Ok(());
        };
        for (step, expected) in &bound.sources {
            if let (false, Some(output)) = (self.sources.contains_key(step), &state.work(step).output)
                && state.work(step).progress == Progress::Done
            {
                let digest = sources::digest(&values::get_outline(store, output)?);
                self.sources.insert(step.clone(), (digest != *expected).then_some(digest));
            }
        }
        Ok(())
    }

    /// Everything that keeps the call from being made. With nothing, its share of the signed limits.
    pub(super) fn judge(&self, place: &Place, proposal: &Proposal) -> Result<Option<LimitUse>, Vec<Need>> {
        if let Some(refusal) =
            self.against_goal(place, proposal).or_else(|| self.against_unconfined(place, proposal))
        {
            return Err(vec![refusal]);
        }
        let mut needs = Vec::from_iter(self.goal_approval(place, proposal));
        let mut share = None;
        if !place.spot.undo {
            needs.extend(self.checkpoints(place));
            needs.extend(self.over_budget(place, proposal));
        }
        if !proposal.action.is_read() || proposal.reversing.is_some() {
            needs.extend(self.lack_of_approval(place));
            if let Some(terms) = self.terms() {
                needs.extend(self.setup_changes(place, proposal, terms));
            }
            if proposal.reversing.is_none() {
                needs.extend(self.repeat(place, proposal));
                match self.values(place, proposal, true) {
                    Ok(within) => share = within,
                    Err(need) => needs.push(*need),
                }
            }
            if needs.is_empty() {
                needs.extend(self.against_policy(place, proposal));
            }
            // It is asked by itself, so that no signature for something else gives a person's change away.
            if needs.is_empty() && !place.spot.undo {
                needs.extend(self.changed_files(place, proposal));
            }
            if let Some(paid) = amount_of(&proposal.action).filter(|paid| *paid > Money::default()) {
                share.get_or_insert_default().paid = paid;
            }
        }
        if needs.is_empty() { Ok(share) } else { Err(needs) }
    }

    /// Whether an approval covers the run at this moment.
    pub(crate) fn lack_of_approval(&self, place: &Place) -> Option<Need> {
        use WaitReason::*;
        if let Some(version) = self.replaced_by {
            let message = format!("Version {version} changed the plan, which voided the approval.");
            if !place.spot.undo {
                let advice = "Approve it and run it: finished steps are kept.";
                return Some(place.need(ApprovalVoided, Remedy::NewRun, format!("{message} {advice}")));
            } else if !self.has(&Grant::Rollback) {
                return Some(place.need(ApprovalVoided, Remedy::Grant(Grant::Rollback), message));
            }
        }
        let renew = |reason, message: &str| Some(place.need(reason, Remedy::Renewal, message));
        match self.current.filter(|_| self.is_in_scope(&place.step().id)) {
            None => renew(ApprovalMissing, "No approval covers this step."),
            Some(at) if self.held[at..].iter().any(|one| one.withdrawn) => {
                renew(ApprovalWithdrawn, "The approval was withdrawn.")
            }
            Some(at) if self.clock.now() >= self.held[at].approval.expires => {
                renew(ApprovalExpired, "The approval has expired.")
            }
            Some(at) => renew(ApprovalMissing, &self.held[at].verdict.shortfall()?),
        }
    }

    /// What stops the run here whatever the step does: approval points, changed sources, failed assumptions.
    pub(crate) fn checkpoints(&self, place: &Place) -> Vec<Need> {
        let program = place.program;
        let mut needs = self.approval_points(place);
        needs.extend(Self::misfit(place));
        // An outcome that was worked out during the run shows what its changed data comes to.
        let is_shown = place.state.outcome_check.as_ref().is_some_and(|check| check.misfit.is_some())
            || self.coverings().any(|it| it.outcome.run.is_some());
        let changed = self.sources.iter().filter_map(|(step, now)| Some((step, now.as_ref()?)));
        for (step, output) in changed.filter(|_| !is_shown) {
            let message = format!("{} read other data than when it was signed.", program.name(step));
            let grant = Grant::Source { step: step.clone(), output: output.clone() };
            needs.extend(self.unless_granted(place, WaitReason::SourceChanged, grant, message));
        }
        needs.extend(self.failed_assumptions(place));
        needs
    }

    pub(crate) fn failed_assumptions(&self, place: &Place) -> Vec<Need> {
        let failed = (0..).zip(&place.program.plan.checks).filter(|(position, check)| {
            check.kind == CheckKind::Assumption && place.state.checks.get(position) == Some(&false)
        });
        let needs = failed.filter_map(|(check, assumption)| {
            let message = format!("An assumption does not hold: {}", assumption.text);
            self.unless_granted(place, WaitReason::AssumptionFailed, Grant::Assumption { check }, message)
        });
        needs.collect()
    }

    /// The first unsigned point among the step and its phases. Each point takes a signature of its own.
    pub(crate) fn approval_points(&self, place: &Place) -> Vec<Need> {
        let (outline, steps) = (&place.program.outline, &place.program.assessment.steps);
        let points = outline.with_phases(place.spot.index).filter(|index| steps[*index].approval_point);
        let unsigned = points.filter_map(|index| {
            let message = format!("{} is an approval point.", place.program.name(&steps[index].id));
            let grant = Grant::ApprovalPoint { step: steps[index].id.clone() };
            self.unless_granted(
                &Place { spot: Spot::work(index), ..*place },
                WaitReason::ApprovalPoint,
                grant,
                message,
            )
        });
        unsigned.last().into_iter().collect()
    }

    fn over_budget(&self, place: &Place, proposal: &Proposal) -> Option<Need> {
        let (used, Budget { max_steps, max_cost, max_wall_time }) = (place.state.used, self.budget);
        let is_new = place.state.track(&place.target()).attempts == 0;
        let steps = max_steps.filter(|most| is_new && used.steps + place.reserved.steps >= *most);
        let steps = steps.map(|most| format!("steps ({most})"));
        let cost = max_cost.filter(|most| used.cost >= *most && used.cost > Money::default());
        let time =
            max_wall_time.filter(|most| used.time >= *most).map(|most| format!("time ({})", most.in_words()));
        let message = match steps.or(cost.map(|most| format!("cost ({most})"))).or(time) {
            Some(which) => format!("The budget for {which} is used up."),
            None => {
                // There must be room for the most that this call and those under way can cost.
                let most =
                    max_cost.filter(|most| used.cost + place.reserved.cost + proposal.most_cost > *most)?;
                let (name, at_worst) = (place.program.name(&place.step().id), proposal.most_cost);
                format!(
                    "{name} could cost up to {at_worst}, and the budget for cost ({most}) has no room for that."
                )
            }
        };
        Some(place.need(WaitReason::BudgetReached, Remedy::Renewal, message))
    }
}
