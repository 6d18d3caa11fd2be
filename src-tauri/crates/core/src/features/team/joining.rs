//! Joining: a card goes to an administrator, the team's file comes back, and each side compares a code.

use super::People;
use super::changes::tidy;
use crate::authority::keys;
use crate::authority::people::{PeopleEvent, Roster, Signer};
use crate::authority::team::Team;
use crate::authority::team_log::TeamLog;
use crate::features::letters::{Envelope, Letter, post, unknown_key};
use crate::{Code, Error, Result};
use countersign_model::policy::{Identity, Role, TeamChange};
use countersign_model::signed::Subject;
use serde::{Deserialize, Serialize};
use specta::Type;
use std::path::{Path, PathBuf};

/// Someone asks for a key to be added.
#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct Card {
    pub file: PathBuf,
    pub name: String,
    pub code: String,
    /// The member on whose computer it was made. It then replaces their key.
    pub owner: Option<String>,
}

/// A team that has added this computer's key.
#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct Invitation {
    pub file: PathBuf,
    pub from: String,
    pub code: String,
    pub people: Vec<String>,
    pub rules: Vec<String>,
}

#[derive(Debug, Clone, Deserialize, Type)]
pub struct Admission {
    /// As its owner read it out.
    pub code: String,
    pub role: Role,
    pub groups: Vec<String>,
    /// Makes it a further key of this member, whose role and groups stay.
    pub person: Option<String>,
}

impl TeamLog {
    pub(crate) fn invitation(&self, roster: &Roster, sender: &str, file: &Path) -> Result<Invitation> {
        let mut team = Team::founded(self.origin.clone())?;
        self.extend(&mut team)?;
        let from = team.holder(sender).ok_or_else(unknown_key)?.name.clone();
        if team.holder(&roster.person.fingerprint).is_none() {
            let message = format!("The file is for {from}'s team, and your key is not in it.");
            return Err(Error::refused(
                Code::OtherInstallation,
                message,
                "To join, send them your card first.",
            ));
        }
        if roster.team.present().count() > 1 || !roster.former.is_empty() {
            let hint = "Use a data folder of its own for each team.";
            return Err(Error::refused(Code::OtherTeam, "This computer is in another team already.", hint));
        }
        let people = team.present().map(|member| member.name.clone()).collect();
        Ok(Invitation {
            file: file.into(),
            from,
            code: keys::code(&team.fingerprint),
            people,
            rules: team.rules,
        })
    }
}

impl Card {
    pub(crate) fn new(team: &Team, who: &Identity, signer: &str, file: &Path) -> Result<Self> {
        let name = &who.name;
        let is_plain = *name == countersign_model::visible::reveal(name) && !name.contains(char::is_control);
        if keys::fingerprint(&who.public_key)? != signer
            || !is_plain
            || name.trim().is_empty()
            || name.len() > 200
        {
            return Err(Error::refused(
                Code::FileAltered,
                "The card has no usable name or key.",
                "Ask for a new one.",
            ));
        }
        team.require_unknown(signer)?;
        let owner = team.present().find(|it| it.has_key_on(&who.installation)).map(|it| it.name.clone());
        Ok(Self { file: file.into(), name: name.clone(), code: keys::code(signer), owner })
    }
}

fn require_code(fingerprint: &str, typed: &str) -> Result<()> {
    let hint = "Compare it again, in person or by phone. If it still differs, the file is not theirs.";
    let differs = || Error::refused(Code::WrongCode, "That is not the code of this file.", hint);
    keys::is_named(fingerprint, typed).then_some(()).ok_or_else(differs)
}

fn not_a(what: &str) -> Error {
    Error::bad_input(Code::WrongFile, format!("That file is not {what}."), "Open it to see what it is.")
}

impl People {
    /// Writes this person's name and public key for an administrator: to `file`, or else into the shared folder.
    pub fn write_card(&self, signer: &Signer, file: Option<&Path>) -> Result<PathBuf> {
        let card = self.card(signer)?;
        self.store.read(|conn| post(conn, &card, "card", file))
    }

    /// Adds the key on a card to the team, and gives its owner's name.
    pub fn admit(&self, signer: &Signer, card: &Path, admission: &Admission) -> Result<String> {
        let Some(Envelope { letter: Letter::Card(who), signer: key, .. }) = Envelope::read_clear(card)?
        else {
            return Err(not_a("a person's card"));
        };
        require_code(&key, &admission.code)?;
        let mut name = who.name.clone();
        self.change_team(signer, |team| {
            let card = Card::new(team, &who, &key, card)?;
            if let Some(owner) = card.owner.as_ref().or(admission.person.as_ref()) {
                let member = team.find(owner)?;
                let old =
                    member.keys.iter().find(|it| it.installation == who.installation && it.ended.is_none());
                name.clone_from(&member.name);
                let replaces = old.map(|old| old.fingerprint.clone());
                return Ok(TeamChange::AddKey { person: member.id.clone(), key: who, replaces });
            }
            if team.find(&who.name).is_ok() {
                let hint =
                    "If it is the same person, add it as a further key of theirs, so that they count once.";
                return Err(Error::refused(
                    Code::SameName,
                    format!("{} is in the team already.", who.name),
                    hint,
                ));
            }
            Ok(TeamChange::Add { who, role: admission.role, groups: tidy(&admission.groups) })
        })?;
        Ok(name)
    }

    /// Joins the team in the file. From then on its roster and policy hold for this computer's plans too.
    pub fn join(&self, signer: &Signer, file: &Path, code: &str) -> Result<()> {
        let Some(Envelope { letter: Letter::Team(log), signer: sender, .. }) = Envelope::read_clear(file)?
        else {
            return Err(not_a("a team's file"));
        };
        let team = Team::founded(log.origin.clone())?;
        require_code(&team.fingerprint, code)?;
        self.store.write(|tx| {
            log.invitation(&Roster::load(tx)?, &sender, file)?;
            PeopleEvent::Joined(signer.sign(Subject::Membership(log.origin.clone()))?).record(tx)?;
            log.take_in(tx, team).map(drop)
        })?;
        self.introduce_this_computer(signer)
    }
}
