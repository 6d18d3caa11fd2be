//! The person at this computer, their team, and checking what any of them signed.

use super::keys;
use super::team::{Member, MemberKey, Team};
use crate::record::events::{self, Recorded};
use crate::record::{self, Db, Store, Tx};
use crate::{Code, Error, Result};
use countersign_model::policy::{Identity, Policy};
use countersign_model::signed::{Signed, Statement, Subject};
use serde::{Deserialize, Serialize};
use specta::Type;
use ssh_key::PrivateKey;
use std::path::PathBuf;
use std::sync::Arc;

pub(crate) const STREAM: &str = "people";

#[derive(Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "snake_case", deny_unknown_fields)]
pub(crate) enum PeopleEvent {
    Founded {
        installation: String,
        name: String,
        public_key: String,
    },
    /// A further key on this computer. It counts for nothing until an administrator adds it.
    KeyMade {
        public_key: String,
    },
    Joined(Signed),
    Changed(Signed),
}

impl PeopleEvent {
    pub(crate) fn record(&self, tx: &Tx) -> Result<i64> {
        events::append(tx, STREAM, self)
    }
}

#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct Person {
    pub name: String,
    /// As `ssh-keygen -l` prints it.
    pub fingerprint: String,
    /// One OpenSSH line.
    pub public_key: String,
}

impl Person {
    fn new(name: &str, public_key: &str) -> Result<Self> {
        Ok(Self {
            name: name.into(),
            fingerprint: keys::fingerprint(public_key)?,
            public_key: public_key.into(),
        })
    }
}

/// Whose signatures count in this installation.
pub(crate) struct Roster {
    pub installation: String,
    /// The person at this computer, with the key that they sign with.
    pub person: Person,
    /// Every key that was made here, oldest first.
    pub own: Vec<Person>,
    /// One person alone is a team of one.
    pub team: Team,
    /// The teams from before joining, whose keys explain old signatures.
    pub former: Vec<Team>,
}

impl Roster {
    pub(crate) fn find(conn: &Db) -> Result<Option<Self>> {
        Self::replay(events::read(conn, STREAM, 0)?)
    }

    pub(crate) fn load(conn: &Db) -> Result<Self> {
        Self::find(conn)?.ok_or_else(setup_needed)
    }

    pub(crate) fn replay(recorded: impl IntoIterator<Item = Recorded<PeopleEvent>>) -> Result<Option<Self>> {
        let mut recorded = recorded.into_iter();
        let Some(first) = recorded.next() else { return Ok(None) };
        let PeopleEvent::Founded { installation, name, public_key } = first.event else {
            return Err(Error::altered("The list of people"));
        };
        let person = Person::new(&name, &public_key)?;
        let team =
            Team::founded(Identity { installation: installation.clone(), name, public_key, courier: None })?;
        let mut roster = Self { installation, own: vec![person.clone()], person, team, former: Vec::new() };
        for Recorded { seq, event, .. } in recorded {
            roster.take_in(seq, event).map_err(|error| match error.is(Code::UnknownTerms) {
                true => error,
                false => Error::altered(format!("Event {seq} ({STREAM})")),
            })?;
        }
        let newest = roster.usable_keys().next();
        roster.person = newest.unwrap_or(roster.person);
        Ok(Some(roster))
    }

    fn take_in(&mut self, seq: i64, event: PeopleEvent) -> Result<()> {
        match event {
            PeopleEvent::KeyMade { public_key } => {
                self.own.push(Person::new(&self.person.name, &public_key)?)
            }
            PeopleEvent::Changed(signed) => self.team.apply(&signed, seq)?,
            PeopleEvent::Joined(signed) => match self.check(&signed, "")?.subject {
                Subject::Membership(origin) => {
                    self.former.push(std::mem::replace(&mut self.team, Team::founded(origin)?));
                }
                _ => return Err(Error::altered("")),
            },
            PeopleEvent::Founded { .. } => return Err(Error::altered("")),
        }
        Ok(())
    }

    /// The keys of this computer that may sign, newest first.
    fn usable_keys(&self) -> impl Iterator<Item = Person> {
        let named = |key: &Person| {
            Some(Person { name: self.team.holder(&key.fingerprint)?.name.clone(), ..key.clone() })
        };
        self.own.iter().rev().filter_map(named)
    }

    /// A key of this team or an earlier one, whatever became of it.
    pub(crate) fn key(&self, fingerprint: &str) -> Option<(&Member, &MemberKey)> {
        [&self.team].into_iter().chain(&self.former).find_map(|team| team.key(fingerprint))
    }

    /// The member at this computer, if their key may sign.
    pub(crate) fn me(&self) -> Option<&Member> {
        self.team.holder(&self.person.fingerprint)
    }

    pub(crate) fn is_removed(&self) -> bool {
        self.me().is_none() && self.team.key(&self.person.fingerprint).is_some_and(|it| it.0.removed)
    }

    /// Why the person at this computer signs nothing more.
    pub(crate) fn key_ended(&self) -> Error {
        let (message, hint) = match self.is_removed() {
            true => {
                ("You were removed from the team, so you sign nothing more here.", "Ask its administrator.")
            }
            false => (
                "Your key was replaced or revoked, so it signs nothing more.",
                "If you have no newer one, make one.",
            ),
        };
        Error::refused(Code::KeyEnded, message, hint)
    }

    /// The policy for this installation's plans.
    pub(crate) fn policy(&self) -> Policy {
        self.team.policy(&self.installation)
    }

    /// The statement, if a known person signed exactly it for this installation. `what` names it in the error.
    ///
    /// Others sign approvals, their own steps, and the files that carry those. All else takes a key of this computer.
    pub(crate) fn check(&self, signed: &Signed, what: &str) -> Result<Statement> {
        let statement = keys::open(signed, what)?;
        use Subject::{Approval, HandOver, Letter, Reply};
        let may_sign = matches!(statement.subject, Approval(_) | Letter(_) | Reply { .. } | HandOver { .. })
            || self.own.iter().any(|own| own.fingerprint == statement.signer);
        if statement.installation != self.installation || !may_sign || self.key(&statement.signer).is_none() {
            return Err(Error::altered(what));
        }
        Ok(statement)
    }

    pub(crate) fn unlock(self, store: &Arc<Store>, passphrase: &str) -> Result<Signer> {
        let mut refusal = None;
        for person in self.usable_keys() {
            let is_first = person.fingerprint == self.own[0].fingerprint;
            let path = key_path(store, &self.installation, (!is_first).then_some(&person));
            match keys::unlock(&path, &person.fingerprint, passphrase) {
                Ok(key) => {
                    let (installation, store) = (self.installation.clone(), store.clone());
                    return Ok(Signer { key, installation, person, store });
                }
                Err(error) => refusal.get_or_insert(error),
            };
        }
        let mut refusal = refusal.unwrap_or_else(|| self.key_ended());
        if self.waiting_key().is_some() {
            refusal.hint +=
                " Your new key works once an administrator has added it and sent you the team's file.";
        }
        Err(refusal)
    }

    /// The newest key of this computer, if no administrator has added it yet.
    pub(crate) fn waiting_key(&self) -> Option<&Person> {
        self.own.last().filter(|own| self.key(&own.fingerprint).is_none())
    }
}

pub(crate) fn setup_needed() -> Error {
    Error::refused(
        Code::SetupNeeded,
        "Countersign is not set up yet.",
        "Choose a name, a passphrase and a working folder.",
    )
}

/// Who to credit with a change that is not signed: the person, or else the system's user name.
pub(crate) fn author(conn: &Db) -> Result<String> {
    let login = || ["USER", "USERNAME"].iter().find_map(|name| std::env::var(name).ok());
    Ok(Roster::find(conn)?
        .map(|roster| roster.person.name)
        .or_else(login)
        .unwrap_or_else(|| "Someone".into()))
}

/// An unlocked key. Only the right passphrase gives one, and all that a person must decide takes one.
pub struct Signer {
    key: PrivateKey,
    installation: String,
    person: Person,
    store: Arc<Store>,
}

impl Signer {
    pub fn person(&self) -> &Person {
        &self.person
    }

    /// Makes the first key, or a further one for `installation`. It is on disk before anything is signed with it.
    pub(crate) fn create(
        store: &Arc<Store>,
        installation: Option<&str>,
        name: &str,
        passphrase: &str,
    ) -> Result<Self> {
        let (key, public_key) = keys::generate()?;
        let person = Person::new(name, &public_key)?;
        let further = installation.map(|_| &person);
        let installation =
            installation.map_or_else(|| record::random::<16>().map(hex::encode), |it| Ok(it.into()))?;
        keys::store(&key, &key_path(store, &installation, further), passphrase)?;
        Ok(Self { key, installation, person, store: store.clone() })
    }

    pub(crate) fn identity(&self) -> Identity {
        let Person { name, public_key, .. } = self.person.clone();
        Identity { installation: self.installation.clone(), name, public_key, courier: None }
    }

    pub(crate) fn found(&self, tx: &Tx) -> Result<()> {
        let Identity { installation, name, public_key, .. } = self.identity();
        PeopleEvent::Founded { installation, name, public_key }.record(tx).map(drop)
    }

    pub(crate) fn sign(&self, subject: Subject) -> Result<Signed> {
        self.sign_for(&self.installation, subject)
    }

    /// Signs something that counts only in that installation or team.
    pub(crate) fn sign_for(&self, installation: &str, subject: Subject) -> Result<Signed> {
        // The key may have been revoked since it was unlocked.
        let has_ended = |roster: &Roster| {
            roster.team.key(&self.person.fingerprint).is_some_and(|it| it.1.ended.is_some())
        };
        if let Some(roster) = self.store.read(Roster::find)?.filter(has_ended) {
            return Err(roster.key_ended());
        }
        keys::state(&self.key, installation, self.store.now(), subject)
    }

    /// For a file that was encrypted before its sender knew this computer's own key.
    pub(crate) fn reading_key(&self) -> Result<age::ssh::Identity> {
        keys::for_reading(&self.key)
    }
}

fn key_path(store: &Store, installation: &str, further: Option<&Person>) -> PathBuf {
    let suffix = further.map(|key| format!("-{}", keys::code(&key.fingerprint))).unwrap_or_default();
    store.data_folder.join("keys").join(format!("{installation}{suffix}.key"))
}
