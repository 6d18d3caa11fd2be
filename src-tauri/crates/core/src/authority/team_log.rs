//! A team's changes on their way between computers.

use super::people::PeopleEvent;
use super::team::Team;
use crate::record::Tx;
use crate::{Code, Result};
use countersign_model::policy::Identity;
use countersign_model::signed::Signed;
use serde::{Deserialize, Serialize};
use std::collections::HashSet;

/// A team as it travels. Every file carries it, so that changes reach everyone.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct TeamLog {
    pub origin: Identity,
    changes: Vec<Signed>,
}

impl TeamLog {
    pub(crate) fn of(team: &Team) -> Self {
        Self { origin: team.origin.clone(), changes: team.log.iter().map(|it| it.signed.clone()).collect() }
    }

    pub(crate) fn is_of(&self, team: &Team) -> bool {
        self.origin == team.origin
    }

    /// Applies what `team` lacks and may take, and gives that.
    pub(crate) fn extend(&self, team: &mut Team) -> Result<Vec<Signed>> {
        let known: HashSet<String> = team.log.iter().map(|it| it.signed.statement.clone()).collect();
        let (mut taken, mut tried) = (Vec::new(), known);
        for signed in self.changes.iter().filter(|signed| tried.insert(signed.statement.clone())) {
            match team.apply(signed, 0) {
                Ok(()) => taken.push(signed.clone()),
                // Passing over a change that cannot be read could pass over a stricter rule.
                Err(error) if error.is(Code::UnknownTerms) => return Err(error),
                Err(_) => {}
            }
        }
        Ok(taken)
    }

    /// Records what is new, and gives how many changes that is.
    pub(crate) fn take_in(&self, tx: &Tx, mut team: Team) -> Result<u32> {
        let taken = self.extend(&mut team)?;
        taken.iter().try_for_each(|signed| PeopleEvent::Changed(signed.clone()).record(tx).map(drop))?;
        Ok(taken.len() as u32)
    }
}
