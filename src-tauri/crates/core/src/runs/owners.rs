//! Who in the team holds a person's step, and handing it to someone else.

use super::executor::Session;
use super::{Reading, Runs};
use crate::authority::people::{Roster, Signer};
use crate::authority::team::{Member, Team};
use crate::record::Db;
use crate::{Code, Error, Result};
use countersign_model::id::RunId;
use countersign_model::plan::{Outline, Plan, Step};
use countersign_model::policy::Role;
use countersign_model::run::{HandOver, RunEvent, RunState};
use countersign_model::signed::{Signed, Subject};
use countersign_model::words;
use jiff::{Timestamp, civil, tz::TimeZone};
use std::collections::BTreeSet;

/// Whether the owner, as a plan writes it, is this person: "Ana" is Ana Silva.
fn is_called(person: &str, owner: &str) -> bool {
    let (person, owner) = (person.to_lowercase(), owner.to_lowercase());
    owner
        .trim_start_matches('@')
        .split_whitespace()
        .all(|word| person.split_whitespace().any(|own| own == word))
}

/// The member of that name, or else the group, or else those whom it could mean.
fn named<'a>(team: &'a Team, owner: &str) -> Vec<&'a Member> {
    named_among(&Vec::from_iter(team.present()), owner)
}

fn named_among<'a>(members: &[&'a Member], owner: &str) -> Vec<&'a Member> {
    let wanted = owner.trim().trim_start_matches('@').to_lowercase();
    let is_wanted =
        |name: &String| [&*wanted, wanted.trim_start_matches("the ")].contains(&&*name.to_lowercase());
    let tests: [&dyn Fn(&Member) -> bool; 3] =
        [&|it| is_wanted(&it.name), &|it| it.groups.iter().any(is_wanted), &|it| {
            !wanted.is_empty() && is_called(&it.name, owner)
        }];
    let mut found =
        tests.into_iter().map(|test| members.iter().copied().filter(|it| test(it)).collect::<Vec<_>>());
    found.find(|them| !them.is_empty()).unwrap_or_default()
}

/// Those who may do the step. If its owner is nobody in the team, it is left to the person at the run's computer.
pub(crate) fn holders<'a>(team: &'a Team, state: &RunState, step: &Step) -> Vec<&'a Member> {
    let handed = state.hand_overs.iter().rfind(|it| it.step == step.id);
    match handed.and_then(|it| team.present().find(|member| member.id == it.person)) {
        Some(member) => vec![member],
        None => step.owner.as_deref().map(|owner| named(team, owner)).unwrap_or_default(),
    }
}

/// A sentence about the plan's owners who are nobody in the team, as after a typing mistake.
pub(crate) fn unknown(team: &Team, plan: &Plan) -> Option<String> {
    let outline = Outline::new(plan);
    let by_hand = outline.nodes.iter().filter(|node| node.step.tool.is_none());
    let owners = by_hand.filter_map(|node| node.step.owner.as_deref());
    let unknown: BTreeSet<String> =
        owners.filter(|it| named(team, it).is_empty()).map(words::quoted).collect();
    (!unknown.is_empty()).then(|| {
        format!(
            "The team has no {}, so those steps wait at this computer.",
            words::list(&Vec::from_iter(unknown))
        )
    })
}

pub(crate) fn names(members: &[&Member]) -> Vec<String> {
    members.iter().map(|it| it.name.clone()).collect()
}

/// Refuses unless the step is this member's, or nobody's. That of someone who has left must be handed over.
pub(super) fn require_holder(
    team: &Team,
    state: &RunState,
    step: &Step,
    member: Option<&Member>,
) -> Result<()> {
    let holders = holders(team, state, step);
    let all = Vec::from_iter(&team.members);
    let left = step.owner.as_deref().filter(|_| holders.is_empty()).map(|owner| named_among(&all, owner));
    if let Some(left) = left.filter(|it| !it.is_empty()) {
        let message = format!("This step was with {}, who left the team.", words::list(&names(&left)));
        return Err(Error::refused(Code::NotYours, message, "An administrator can hand it over."));
    }
    if holders.is_empty() || member.is_some_and(|member| holders.iter().any(|it| it.id == member.id)) {
        return Ok(());
    }
    let message = format!("This step is with {}, and only they can do it.", words::list(&names(&holders)));
    Err(Error::refused(Code::NotYours, message, "They or an administrator can hand it over."))
}

/// The step's owner, if `by` is neither that person nor in that group.
pub(super) fn in_place_of(conn: &Db, by: &str, owner: Option<&str>) -> Result<Option<String>> {
    let team = Roster::find(conn)?.map(|roster| roster.team);
    let is_named = |owner: &str| team.iter().flat_map(|team| named(team, owner)).any(|it| it.name == by);
    Ok(owner.filter(|owner| !is_called(by, owner) && !is_named(owner)).map(String::from))
}

/// A `due` that is a time or a date. A date lasts until its end.
pub(crate) fn due_time(due: &str) -> Option<Timestamp> {
    let local = match due.contains(':') {
        true => due.parse::<civil::DateTime>().ok(),
        false => due.parse::<civil::Date>().ok().map(|date| date.at(23, 59, 59, 0)),
    };
    due.parse().ok().or_else(|| Some(local?.to_zoned_datetime(TimeZone::system()).ok()?.timestamp()))
}

impl Runs {
    /// Gives a step that waits to another member, by their name or id. Its holder or an administrator may.
    pub fn hand_over(&self, signer: &Signer, run: &RunId, step: &str, to: &str) -> Result<()> {
        let step = Session::reading(self, run, Reading::Lean, |session| {
            Ok(session.program.step(session.step_named(step)?).id.clone())
        })?;
        let to = self.store.read(Roster::load)?.team.find(to)?.id.clone();
        self.take_hand_over(signer.sign(Subject::HandOver { run: run.clone(), step, to })?).map(drop)
    }

    /// One that was signed here or at another computer. It gives the new holder's name.
    pub(crate) fn take_hand_over(&self, signed: Signed) -> Result<String> {
        let roster = self.store.read(Roster::load)?;
        let statement = roster.check(&signed, "The hand-over")?;
        let (Subject::HandOver { run, step, to }, Some(by)) =
            (statement.subject, roster.team.holder(&statement.signer))
        else {
            return Err(Error::altered("The hand-over"));
        };
        let to = roster.team.find(&to)?;
        Session::reading(self, &run, Reading::Lean, |session| {
            self.store.write(|tx| {
                session.refresh(tx)?;
                let (state, planned) = (&session.log.state, session.program.step(session.step_named(&step)?));
                if !state.waits.iter().any(|it| it.target.step == step && it.reason.is_a_persons_step()) {
                    let message = format!("{} is not waiting for a person.", session.program.name(&step));
                    return Err(Error::bad_input(Code::NotWaiting, message, "See what the run waits for."));
                }
                if by.role < Role::Administrator {
                    require_holder(&roster.team, state, planned, Some(by))?;
                }
                let (step, by, person) = (step.clone(), by.name.clone(), to.id.clone());
                let hand_over = HandOver { step, by, to: to.name.clone(), person, signed: signed.clone() };
                session.append(tx, RunEvent::StepHandedOver(hand_over))
            })
        })?;
        Ok(to.name.clone())
    }
}
