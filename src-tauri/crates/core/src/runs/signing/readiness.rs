//! Checks a workflow before it is approved: what it may do, whether its sources answer, and whether it fits its budget.

use crate::Result;
use crate::authority::connections;
use crate::authority::people::Roster;
use crate::runs::executor::foresight::{Depth, Foreseeing, Foreseen, Spend};
use crate::runs::outcome::note_reads;
use crate::runs::{Approvals, Rehearsal, Rehearsed, Request, Runs};
use crate::tools::connections::secrets;
use crate::tools::probe::probe;
use countersign_model::id::PlanId;
use countersign_model::outcome::view::NewRun;
use countersign_model::plan::Money;
use countersign_model::policy::Stakes;
use countersign_model::signed::Carry;
use countersign_model::words;
use serde::Serialize;
use specta::Type;
use std::collections::{BTreeMap, BTreeSet};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Type)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ReadinessTopic {
    Permissions,
    Policy,
    Sources,
    Budget,
}

#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct Readiness {
    pub topic: ReadinessTopic,
    pub ok: bool,
    pub message: String,
}

/// One line for each problem, or else one that says that all is well.
fn findings(topic: ReadinessTopic, problems: Vec<String>, well: String) -> Vec<Readiness> {
    let well = problems.is_empty().then_some(Readiness { topic, ok: true, message: well });
    problems.into_iter().map(|message| Readiness { topic, ok: false, message }).chain(well).collect()
}

impl Approvals {
    /// It tries each connection, and makes the reads that come before any effect, except those that cost money.
    pub fn readiness(
        &self,
        plan: &PlanId,
        version: Option<u32>,
        inputs: &BTreeMap<String, String>,
    ) -> Result<Vec<Readiness>> {
        let request = self.request(plan, version, inputs)?;
        let new = NewRun {
            plan: plan.clone(),
            version,
            inputs: inputs.clone(),
            carry: Carry::StartOver,
            ..NewRun::default()
        };
        let Foreseen { outcome, rehearsal } =
            Runs::of(self).foresee_new(&new, &Foreseeing::new(Depth::Sources, Spend::Nothing))?;
        self.store.write(|tx| note_reads(tx, &outcome, Some(&rehearsal), None))?;
        Ok([
            permissions(&request),
            self.policy_findings(&request)?,
            self.sources(&request, &rehearsal)?,
            budget(&request, &rehearsal),
        ]
        .concat())
    }

    fn policy_findings(&self, request: &Request) -> Result<Vec<Readiness>> {
        let policy = self.store.read(Roster::load)?.policy();
        let verdict = policy.judge(&Stakes::of_run(&request.assessment, None), &[]);
        let well = format!(
            "Its risk is {}, and it takes {}.",
            request.assessment.risk.label(),
            words::count(verdict.missing, "signature")
        );
        Ok(findings(ReadinessTopic::Policy, verdict.denial.into_iter().collect(), well))
    }

    fn sources(&self, request: &Request, rehearsal: &Rehearsal) -> Result<Vec<Readiness>> {
        let tools = self.store.read(|conn| self.toolbox(conn))?;
        let calls = request.assessment.steps.iter().flat_map(|step| step.calls());
        let names: BTreeSet<&str> =
            calls.filter_map(|call| Some(tools.connection(&call.tool, &call.with)?.name.as_str())).collect();
        let (connections, mut problems) = (self.store.read(connections::load)?, Vec::new());
        for name in &names {
            let tested = connections.iter().filter(|it| it.name == *name).try_for_each(|saved| {
                let secret = saved.secret.as_ref().map(secrets::reveal).transpose()?;
                probe(self.account(saved, secret.as_deref().map(String::as_str))).map(drop)
            });
            problems.extend(
                tested
                    .err()
                    .map(|error| format!("The connection “{name}” does not answer. {}", error.message)),
            );
        }
        let mut read = 0u32;
        for step in &rehearsal.steps {
            match &step.outcome {
                Rehearsed::WouldFail { failure } => {
                    problems.push(format!("Step {} would fail. {}", step.number, failure.message))
                }
                Rehearsed::Read { .. } => read += 1,
                _ => {}
            }
        }
        let untrue = rehearsal.assumptions.iter().filter(|(_, holds)| !holds);
        problems.extend(untrue.map(|(text, _)| format!("An assumption does not hold: {text}")));
        let answered = (!names.is_empty())
            .then(|| format!(", and {} answered", words::count(names.len() as u64, "connection")));
        let well = format!("{} worked{}.", words::count(read, "read"), answered.unwrap_or_default());
        Ok(findings(ReadinessTopic::Sources, problems, well))
    }
}

fn permissions(request: &Request) -> Vec<Readiness> {
    let calls = request.assessment.steps.iter().flat_map(|step| step.calls().map(move |call| (step, call)));
    let problems = calls.filter_map(|(step, call)| {
        Some(format!("Step {} cannot run. {}", step.number, call.obstacle.as_ref()?))
    });
    findings(
        ReadinessTopic::Permissions,
        problems.collect(),
        "Every step has the tool and the connection that it needs.".into(),
    )
}

fn budget(request: &Request, rehearsal: &Rehearsal) -> Vec<Readiness> {
    let (mut steps, mut cost, mut is_known) = (0u64, Money::default(), true);
    for planned in &request.assessment.steps {
        let rehearsed = rehearsal.steps.iter().find(|step| step.id == planned.id);
        let times = if planned.repeated { rehearsal.items.get(&planned.id).copied() } else { Some(1) };
        is_known &= times.is_some();
        let times = times.unwrap_or(1);
        steps += u64::from(times) * planned.call.iter().chain(planned.verify.as_deref()).count() as u64;
        cost = cost
            + Money(rehearsed.map(|step| step.most_cost).unwrap_or_default().0.saturating_mul(times.into()));
    }
    let (budget, cost) = (request.budget, Money(cost.0.round_dp(4).normalize()));
    let takes =
        format!("It takes {} {}", if is_known { "up to" } else { "at least" }, words::count(steps, "step"));
    let problems = [
        budget.max_steps.filter(|most| steps > u64::from(*most)).map(|most| format!("{takes}, and the budget allows {most}. The run will stop there and ask.")),
        budget.max_cost.filter(|most| cost > *most).map(|most| format!("Its model calls can cost up to {cost}, and the budget allows {most}. The run will stop there and ask.")),
    ];
    let allowed =
        budget.max_steps.map(|most| format!(", of the {most} that the budget allows")).unwrap_or_default();
    let unknown = if is_known { "" } else { " The length of a list will be known only in the run." };
    findings(
        ReadinessTopic::Budget,
        problems.into_iter().flatten().collect(),
        format!("{takes}{allowed}.{unknown}"),
    )
}
