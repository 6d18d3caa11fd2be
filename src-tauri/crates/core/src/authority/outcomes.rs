//! Outcomes as they are stored: each once, as an artifact whose name is its id.

use super::approvals::terms;
use crate::record::{Db, Tx, artifacts};
use crate::{Code, Error, Result};
use countersign_model::digest::sha256;
use countersign_model::id::OutcomeId;
use countersign_model::outcome::{Indexed, Outcome, SignedOutcome};
use countersign_model::signed::Approval;
use std::collections::HashSet;
use std::sync::{Arc, Mutex, PoisonError};

/// A table is read a page at a time, and a run asks the gate for each call.
const MOST_AT_HAND: usize = 2;
static AT_HAND: Mutex<Vec<(OutcomeId, Arc<Indexed>)>> = Mutex::new(Vec::new());

fn at_hand(id: &OutcomeId, read: impl FnOnce() -> Result<Indexed>) -> Result<Arc<Indexed>> {
    let held = || AT_HAND.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some((_, outcome)) = held().iter().find(|(known, _)| known == id) {
        return Ok(outcome.clone());
    }
    let (outcome, mut held) = (Arc::new(read()?), held());
    held.insert(0, (id.clone(), outcome.clone()));
    held.truncate(MOST_AT_HAND);
    Ok(outcome)
}

fn parse(json: &[u8]) -> Result<Indexed> {
    Ok(serde_json::from_slice::<Outcome>(json).map_err(|_| super::keys::unknown_terms("The outcome"))?.into())
}

pub(crate) fn put(tx: &Tx, outcome: Indexed) -> Result<(OutcomeId, Arc<Indexed>)> {
    let id = artifacts::put(tx, &serde_json::to_vec(&*outcome)?)?.into();
    at_hand(&id, || Ok(outcome)).map(|outcome| (id, outcome))
}

/// Nothing, if it has been erased.
pub(crate) fn find(conn: &Db, id: &OutcomeId) -> Result<Option<Arc<Indexed>>> {
    artifacts::exists(conn, id)?.then(|| at_hand(id, || parse(&artifacts::get(conn, id)?))).transpose()
}

/// One that came from another computer, if it is the one with this id.
pub(crate) fn received(json: &str, id: &OutcomeId) -> Result<Option<Arc<Indexed>>> {
    (sha256(&[json.as_bytes()]) == **id).then(|| at_hand(id, || parse(json.as_bytes()))).transpose()
}

pub fn unacknowledged(concern: &str) -> Error {
    let message = format!("A concern has not been acknowledged, so nothing was signed. {concern}");
    Error::refused(Code::Concerns, message, "Read the concerns, and accept them or change the plan.")
}

/// Refuses a choice that leaves one of its outcome's concerns out.
pub(crate) fn require_acknowledged(outcome: &Outcome, chosen: &SignedOutcome) -> Result<()> {
    let open =
        chosen.concerns_of(outcome).into_iter().find(|concern| !chosen.concerns.contains(&concern.key));
    open.map_or(Ok(()), |concern| Err(unacknowledged(&concern.sentence)))
}

/// What is signed for the outcome, in the one form that all its signers agree on.
pub(crate) fn to_sign(outcome: &Outcome, chosen: &SignedOutcome) -> Result<SignedOutcome> {
    let numbers: HashSet<u32> = outcome.items.iter().map(|item| item.number).collect();
    if let Some(stray) = chosen.left_out.iter().find(|number| !numbers.contains(number)) {
        let message = format!("Item {stray} is not in the outcome, so nothing was signed.");
        return Err(Error::bad_input(Code::UnknownItem, message, "Use the numbers in its table."));
    }
    let mut left_out = chosen.left_out.clone();
    left_out.sort_unstable();
    left_out.dedup();
    let concerns = chosen
        .concerns_of(outcome)
        .into_iter()
        .map(|it| it.key)
        .filter(|key| chosen.concerns.contains(key))
        .collect();
    Ok(SignedOutcome { outcome: chosen.outcome.clone(), left_out, concerns })
}

/// For an approval that is about to be signed or sent. Its draft, which says who must sign, comes before that.
pub(crate) fn require_all_acknowledged(conn: &Db, approval: &Approval) -> Result<()> {
    let Some(signed) = approval.outcome() else { return Ok(()) };
    require_acknowledged(&*find(conn, &signed.outcome)?.ok_or_else(terms::stale)?, signed)
}
