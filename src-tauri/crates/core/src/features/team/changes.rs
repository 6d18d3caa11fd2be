//! What an administrator does, and making a new key.

use super::People;
use crate::authority::keys;
use crate::authority::people::{PeopleEvent, Roster, Signer};
use crate::authority::team::{Member, Team, not_in_team};
use crate::authority::team_log::TeamLog;
use crate::features::letters::{Letter, post, shared_folder};
use crate::record::Tx;
use crate::{Code, Error, Result};
use countersign_model::policy::{Role, Rule, Signers, TeamChange};
use countersign_model::signed::Subject;
use serde::Serialize;
use specta::Type;
use std::path::{Path, PathBuf};

const MOST_RULES: usize = 100;

#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct NewKey {
    pub code: String,
    /// The file for an administrator. Without one, the key is in use already.
    pub card: Option<PathBuf>,
}

impl Team {
    fn administrators(&self) -> impl Iterator<Item = &Member> {
        let can_sign = |it: &&Member| it.keys.iter().any(|key| key.ended.is_none());
        self.present().filter(|it| it.role == Role::Administrator).filter(can_sign)
    }
}

pub(super) fn record(tx: &Tx, signer: &Signer, mut team: Team, change: TeamChange) -> Result<()> {
    let number = team.next_number(&signer.person().fingerprint, &change);
    let signed = signer.sign_for(&team.origin.installation, Subject::Team { number, change })?;
    team.apply(&signed, 0)?;
    if team.administrators().next().is_none() {
        let message = "That would leave the team without an administrator.";
        return Err(Error::refused(Code::LastAdministrator, message, "Make someone else one first."));
    }
    PeopleEvent::Changed(signed).record(tx).map(drop)
}

/// Without repeats, empty names or stray spaces.
pub(super) fn tidy(groups: &[String]) -> Vec<String> {
    let mut tidy: Vec<String> = Vec::new();
    for group in groups.iter().map(|group| group.split_whitespace().collect::<Vec<_>>().join(" ")) {
        if !group.is_empty() && tidy.iter().all(|known| known.to_lowercase() != group.to_lowercase()) {
            tidy.push(group);
        }
    }
    tidy
}

fn written(sentence: &str) -> Result<String> {
    let unclear = |hint| Error::bad_input(Code::Rule, "That is not a rule that Countersign can check.", hint);
    Ok(sentence.parse::<Rule>().map_err(unclear)?.to_string())
}

/// A slip in a name would make a rule that nobody can satisfy.
fn require_signers_known(team: &Team, sentence: &str) -> Result<()> {
    match sentence.parse() {
        Ok(Rule::Signatures { by: by @ Signers::Named(_), .. })
            if !team.policy("").voters.iter().any(|it| it.is_among(&by)) =>
        {
            let hint = "Write an approver's whole name, or first put one in a group of that name.";
            Err(Error::bad_input(Code::Rule, format!("No approver or group is called “{by}”."), hint))
        }
        _ => Ok(()),
    }
}

impl People {
    pub(super) fn change_team(
        &self,
        signer: &Signer,
        change: impl FnOnce(&Team) -> Result<TeamChange>,
    ) -> Result<()> {
        self.store.write(|tx| {
            let team = Roster::load(tx)?.team;
            let change = change(&team)?;
            record(tx, signer, team, change)?;
            self.add_courier(tx, signer).map(drop)
        })?;
        self.tell_the_team(signer);
        Ok(())
    }

    /// Where the shared folder cannot be written, the next request or decision carries the change.
    pub(crate) fn tell_the_team(&self, signer: &Signer) {
        if let Some(Err(error)) =
            self.store.read(shared_folder).ok().flatten().map(|_| self.export_team(signer, None))
        {
            tracing::warn!(code = error.code, "the team's file was not written");
        }
    }

    /// Writes the roster and the policy as one file: to `file`, or else into the shared folder.
    pub fn export_team(&self, signer: &Signer, file: Option<&Path>) -> Result<PathBuf> {
        self.store.read(|conn| {
            let team = Roster::load(conn)?.team;
            post(conn, &Letter::Team(TeamLog::of(&team)).signed_by(signer, None)?, "team", file)
        })
    }

    /// Changes a person's role, their groups, or both.
    pub fn assign(
        &self,
        signer: &Signer,
        who: &str,
        role: Option<Role>,
        groups: Option<&[String]>,
    ) -> Result<()> {
        self.change_team(signer, |team| {
            let member = team.find(who)?;
            let (role, groups) = (role.unwrap_or(member.role), tidy(groups.unwrap_or(&member.groups)));
            Ok(TeamChange::Assign { person: member.id.clone(), role, groups })
        })
    }

    /// Revokes all of a person's keys. What they signed stays valid for its time.
    pub fn remove_person(&self, signer: &Signer, who: &str) -> Result<()> {
        self.change_team(signer, |team| Ok(TeamChange::Remove { person: team.find(who)?.id.clone() }))
    }

    /// Revokes a key, by its code or fingerprint. Approvals that need its signature allow no further effect.
    pub fn revoke_key(&self, signer: &Signer, key: &str) -> Result<()> {
        self.change_team(signer, |team| {
            let mut all = team.members.iter().flat_map(|member| &member.keys);
            let key =
                all.find(|it| keys::is_named(&it.fingerprint, key)).ok_or_else(|| not_in_team("key"))?;
            Ok(TeamChange::Revoke { key: key.fingerprint.clone() })
        })
    }

    /// Removes one rule, adds one, or puts one in the place of another.
    pub fn change_policy(&self, signer: &Signer, remove: Option<&str>, add: Option<&str>) -> Result<()> {
        let add = add.map(written).transpose()?;
        self.change_team(signer, |team| {
            let mut rules = team.rules.clone();
            let mut place = rules.len();
            if let Some(old) = remove.map(|old| written(old).unwrap_or_else(|_| old.into())) {
                let unknown = || {
                    Error::bad_input(Code::UnknownRule, "The policy has no such rule.", "Look at it again.")
                };
                place = rules.iter().position(|rule| *rule == old).ok_or_else(unknown)?;
                rules.remove(place);
            }
            let mut in_whole_units = team.in_whole_units.clone();
            in_whole_units.retain(|it| rules.contains(it) && Some(it) != add.as_ref());
            in_whole_units.extend(add.clone().filter(|it| Rule::has_amount(it)));
            if let Some(new) = add.filter(|new| !rules.contains(new)) {
                require_signers_known(team, &new)?;
                rules.insert(place, new);
            }
            if rules.len() > MOST_RULES {
                return Err(Error::bad_input(
                    Code::Rule,
                    "A policy has at most 100 rules.",
                    "Remove one first.",
                ));
            }
            Ok(TeamChange::Policy { rules, in_whole_units })
        })
    }

    /// Makes a new key. With an administrator's `old` key it takes that one's place at once. Otherwise it
    /// counts for nothing until an administrator adds its card, so a forgotten passphrase forges nothing.
    pub fn new_key(&self, old: Option<&Signer>, passphrase: &str, card: Option<&Path>) -> Result<NewKey> {
        let roster = self.store.read(Roster::load)?;
        if roster.is_removed() {
            return Err(roster.key_ended());
        }
        let vouches = old.and_then(|old| {
            let member = roster.team.holder(&old.person().fingerprint)?;
            (member.role == Role::Administrator).then(|| (old, member.id.clone()))
        });
        let is_elsewhere = |it: &Member| {
            it.keys.iter().any(|key| key.ended.is_none() && key.installation != roster.installation)
        };
        if vouches.is_none() && !roster.team.administrators().any(is_elsewhere) {
            return Err(Error::refused(
                Code::NoAdministrator,
                "No administrator at another computer can vouch for a new key.",
                "Export your plans and set Countersign up in a new data folder. This one stays readable and verifiable.",
            ));
        }
        let new = Signer::create(&self.store, Some(&roster.installation), &roster.person.name, passphrase)?;
        let card = self.store.write(|tx| {
            PeopleEvent::KeyMade { public_key: new.person().public_key.clone() }.record(tx)?;
            let Some((old, person)) = vouches else {
                return post(tx, &self.card(&new)?, "card", card).map(Some);
            };
            let replaces = Some(old.person().fingerprint.clone());
            let change = TeamChange::AddKey { person, key: new.identity(), replaces };
            record(tx, old, Roster::load(tx)?.team, change).map(|()| None)
        })?;
        if card.is_none() {
            self.store.write(|tx| self.add_courier(tx, &new))?;
            self.tell_the_team(&new);
        }
        Ok(NewKey { code: keys::code(&new.person().fingerprint), card })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use countersign_model::policy::Stakes;
    use serde_json::json;

    #[test]
    fn an_amount_of_format_9_lets_no_payment_in_cents_pass_until_it_is_saved_again() {
        let (desk, folder) = (crate::api::Desk::in_memory().unwrap(), tempfile::tempdir().unwrap());
        let (signer, people) = (desk.init("Ann", "a long passphrase", folder.path()).unwrap(), desk.people());
        let old = "Never pay over 100,000";
        let as_released =
            serde_json::from_value(json!({ "policy": { "rules": [old, "Never deploy"] } })).unwrap();
        people.change_team(&signer, |_| Ok(as_released)).unwrap();
        let denial = |in_minor_units| {
            let stakes = Stakes { paid: "2000".parse().ok(), in_minor_units, ..Stakes::default() };
            people.store.read(Roster::load).unwrap().policy().judge(&stakes, &[]).denial
        };
        let warned =
            || people.team().unwrap().unwrap().rules.iter().filter(|it| it.warning.is_some()).count();
        assert_eq!((denial(false), warned()), (None, 1));

        people.change_policy(&signer, None, Some("Never pay over 500,000")).unwrap();
        let why = denial(true).unwrap();
        assert!(why.contains(old) && why.contains("replaces it with one in whole units"), "{why}");

        people.change_policy(&signer, Some(old), Some(old)).unwrap();
        people.change_policy(&signer, Some("Never deploy"), None).unwrap();
        assert_eq!((denial(true), warned()), (None, 0));
    }
}
