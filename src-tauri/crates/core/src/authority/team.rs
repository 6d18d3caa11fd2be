//! A team as its signed changes leave it.
//!
//! Each computer takes changes in the order that they reach it, and only from a key that is an administrator's
//! at that moment, so backdating gains nothing. Where two administrators changed the same thing, the higher
//! number wins everywhere. What members say about themselves takes no administrator.

use super::keys;
use crate::{Code, Error, Result};
use countersign_model::policy::{Deputy, Identity, OwnChange, Policy, Role, TeamChange, Voter};
use countersign_model::signed::{Signed, Subject};
use jiff::Timestamp;
use std::collections::HashMap;

#[derive(Debug, Clone)]
pub(crate) struct Team {
    /// The founder. Their installation's id is the team's, and their fingerprint is what others compare.
    pub origin: Identity,
    pub fingerprint: String,
    pub members: Vec<Member>,
    pub rules: Vec<String>,
    pub in_whole_units: Vec<String>,
    pub log: Vec<Entry>,
    rules_rank: Rank,
}

/// A change's number, then its nonce.
type Rank = (u32, String);

#[derive(Debug, Clone)]
pub(crate) struct Member {
    pub id: String,
    pub name: String,
    pub role: Role,
    pub groups: Vec<String>,
    pub keys: Vec<MemberKey>,
    pub removed: bool,
    pub email: Option<String>,
    /// Their computer emails those whom it asks for something.
    pub tells_others: bool,
    /// Oldest first.
    pub deputies: Vec<Deputyship>,
    rank: Rank,
    /// By what each of their own changes is about.
    own_ranks: HashMap<String, Rank>,
}

#[derive(Debug, Clone)]
pub(crate) struct Deputyship {
    pub terms: Deputy,
    /// The events of this computer's record between which it was their latest word.
    pub named: i64,
    pub ended: Option<i64>,
}

#[derive(Debug, Clone)]
pub(crate) struct MemberKey {
    pub fingerprint: String,
    pub public_key: String,
    pub installation: String,
    /// The event of this computer's record from which it signs nothing more.
    pub ended: Option<i64>,
    pub revoked: bool,
    /// The public line of [its computer's own key](super::courier).
    pub courier: Option<String>,
}

#[derive(Debug, Clone)]
pub(crate) struct Entry {
    pub signed: Signed,
    pub number: u32,
    pub change: TeamChange,
    pub by: String,
    pub at: Timestamp,
}

impl MemberKey {
    fn new(key: &Identity) -> Result<Self> {
        let Identity { public_key, installation, courier, .. } = key.clone();
        Ok(Self {
            fingerprint: keys::fingerprint(&public_key)?,
            public_key,
            installation,
            ended: None,
            revoked: false,
            courier,
        })
    }

    fn end(&mut self, seq: i64, revoked: bool) {
        self.ended.get_or_insert(seq);
        self.revoked |= revoked;
    }
}

impl Member {
    fn new(who: &Identity, role: Role, groups: Vec<String>) -> Result<Self> {
        let key = MemberKey::new(who)?;
        let (id, name) = (key.fingerprint.clone(), who.name.clone());
        let (email, tells_others, deputies, rank, own_ranks) = Default::default();
        let (keys, removed) = (vec![key], false);
        Ok(Self { id, name, role, groups, keys, removed, email, tells_others, deputies, rank, own_ranks })
    }

    pub(crate) fn active_keys(&self) -> impl Iterator<Item = &MemberKey> {
        self.keys.iter().filter(|key| key.ended.is_none())
    }

    /// Their latest word on it, whether or not its time has come.
    pub(crate) fn deputy(&self) -> Option<&Deputy> {
        self.deputies.last().filter(|it| it.ended.is_none()).map(|it| &it.terms)
    }

    fn change_own(&mut self, change: &OwnChange, key: &str, rank: Rank, seq: i64) -> Result<()> {
        let about = match change {
            OwnChange::Courier { public_key } => keys::fingerprint(public_key).map(|_| key)?,
            OwnChange::Deputy(_) => "deputy",
            OwnChange::Email { .. } => "email",
        };
        let known = self.own_ranks.entry(about.into()).or_default();
        if rank <= *known {
            return Ok(());
        }
        *known = rank;
        match change.clone() {
            OwnChange::Courier { public_key } => {
                let keys = self.keys.iter_mut().filter(|it| it.fingerprint == key);
                keys.for_each(|it| it.courier = Some(public_key.clone()));
            }
            OwnChange::Deputy(terms) => {
                self.deputies.iter_mut().for_each(|it| it.ended = it.ended.or(Some(seq)));
                self.deputies.extend(terms.map(|terms| Deputyship { terms, named: seq, ended: None }));
            }
            OwnChange::Email { address, tells_others } => {
                (self.email, self.tells_others) = (address, tells_others)
            }
        }
        Ok(())
    }

    pub(crate) fn has_key_on(&self, installation: &str) -> bool {
        self.keys.iter().any(|key| key.installation == installation)
    }
}

impl Team {
    pub(crate) fn founded(origin: Identity) -> Result<Self> {
        let founder = Member::new(&origin, Role::Administrator, Vec::new())?;
        let (fingerprint, members) = (founder.id.clone(), vec![founder]);
        Ok(Self {
            origin,
            fingerprint,
            members,
            rules: Vec::new(),
            in_whole_units: Vec::new(),
            log: Vec::new(),
            rules_rank: Rank::default(),
        })
    }

    pub(crate) fn key(&self, fingerprint: &str) -> Option<(&Member, &MemberKey)> {
        let all = self.members.iter().flat_map(|member| member.keys.iter().map(move |key| (member, key)));
        all.into_iter().find(|(_, key)| key.fingerprint == fingerprint)
    }

    /// Whose key it is, if it may still sign.
    pub(crate) fn holder(&self, fingerprint: &str) -> Option<&Member> {
        self.key(fingerprint).filter(|(_, key)| key.ended.is_none()).map(|(member, _)| member)
    }

    /// Whose computer has this key of its own, and which computer that is.
    pub(crate) fn courier(&self, fingerprint: &str) -> Option<(&Member, &MemberKey)> {
        let mut all = self.present().flat_map(|member| member.active_keys().map(move |key| (member, key)));
        all.find(|(_, key)| {
            key.courier.iter().any(|it| keys::fingerprint(it).is_ok_and(|it| it == fingerprint))
        })
    }

    /// Whether there is any other computer to exchange files with.
    pub(crate) fn reaches_beyond(&self, installation: &str) -> bool {
        self.present().flat_map(Member::active_keys).any(|key| key.installation != installation)
    }

    /// For a change that this key is about to sign. Nobody can use up the numbers of others' changes.
    pub(crate) fn next_number(&self, key: &str, change: &TeamChange) -> u32 {
        let last = match (change, self.holder(key)) {
            (TeamChange::Own(_), Some(member)) => member.own_ranks.values().map(|rank| rank.0).max(),
            _ => self
                .log
                .iter()
                .filter(|it| !matches!(it.change, TeamChange::Own(_)))
                .map(|it| it.number)
                .max(),
        };
        last.unwrap_or(0).saturating_add(1)
    }

    /// A present member, by their name or id.
    pub(crate) fn find(&self, who: &str) -> Result<&Member> {
        let is_them = |it: &&Member| it.id == who || it.name.to_lowercase() == who.trim().to_lowercase();
        self.present().find(is_them).ok_or_else(|| not_in_team(&format!("person as “{who}”")))
    }

    pub(crate) fn present(&self) -> impl Iterator<Item = &Member> {
        self.members.iter().filter(|member| !member.removed)
    }

    /// The policy for versions that `installation` holds.
    ///
    /// Whoever has a key there wrote them all, also those from an agent or a file. The name that a caller
    /// gives is never asked, since anyone can claim to be an agent.
    pub(crate) fn policy(&self, installation: &str) -> Policy {
        let voters = self.present().filter(|member| member.role >= Role::Approver).map(|member| Voter {
            id: member.id.clone(),
            name: member.name.clone(),
            groups: member.groups.clone(),
            is_author: member.has_key_on(installation),
        });
        Policy {
            rules: self.rules.clone(),
            in_whole_units: self.in_whole_units.clone(),
            voters: voters.collect(),
        }
    }

    /// Takes in a change as the event `seq`. One that is refused leaves the team as it was.
    pub(crate) fn apply(&mut self, signed: &Signed, seq: i64) -> Result<()> {
        const WHAT: &str = "A change to the team";
        let statement = keys::open(signed, WHAT)?;
        let Subject::Team { number, change } = statement.subject else { return Err(Error::altered(WHAT)) };
        if statement.installation != self.origin.installation {
            return Err(Error::altered(WHAT));
        }
        let is_own = matches!(change, TeamChange::Own(_));
        let by = self.holder(&statement.signer).filter(|member| is_own || member.role == Role::Administrator);
        let by = by.map(|member| member.name.clone()).ok_or_else(|| {
            let message = "Only an administrator changes the people and the policy.";
            Error::refused(Code::NotAdministrator, message, "Ask one to do it.")
        })?;
        self.change(&change, &statement.signer, (number, statement.nonce), seq)?;
        self.log.push(Entry { signed: signed.clone(), number, change, by, at: statement.signed_at });
        Ok(())
    }

    fn change(&mut self, change: &TeamChange, signer: &str, rank: Rank, seq: i64) -> Result<()> {
        match change {
            TeamChange::Own(change) => {
                let person = self.holder(signer).ok_or_else(|| not_in_team("key"))?.id.clone();
                self.member(&person)?.change_own(change, signer, rank, seq)?;
            }
            TeamChange::Add { who, role, groups } => {
                self.require_new(who, None)?;
                self.members.push(Member::new(who, *role, groups.clone())?);
            }
            TeamChange::Assign { person, role, groups } => {
                let member = self.member(person)?;
                if rank > member.rank {
                    (member.role, member.groups, member.rank) = (*role, groups.clone(), rank);
                }
            }
            TeamChange::Remove { person } => {
                let member = self.member(person)?;
                member.removed = true;
                member.keys.iter_mut().for_each(|key| key.end(seq, true));
            }
            TeamChange::AddKey { person, key, replaces } => {
                self.require_new(key, Some(person))?;
                let (key, keys) = (MemberKey::new(key)?, &mut self.member(person)?.keys);
                let is_replaced = |old: &&mut MemberKey| Some(&old.fingerprint) == replaces.as_ref();
                keys.iter_mut().filter(is_replaced).for_each(|old| old.end(seq, false));
                keys.push(key);
            }
            TeamChange::Revoke { key } => {
                let mut keys = self.members.iter_mut().flat_map(|member| &mut member.keys);
                keys.find(|it| it.fingerprint == *key).ok_or_else(|| not_in_team("key"))?.end(seq, true);
            }
            TeamChange::Policy { rules, in_whole_units } if rank > self.rules_rank => {
                self.in_whole_units.clone_from(in_whole_units);
                (self.rules, self.rules_rank) = (rules.clone(), rank);
            }
            TeamChange::Policy { .. } => {}
        }
        Ok(())
    }

    fn member(&mut self, id: &str) -> Result<&mut Member> {
        self.members.iter_mut().find(|it| it.id == id && !it.removed).ok_or_else(|| not_in_team("person"))
    }

    pub(crate) fn require_unknown(&self, fingerprint: &str) -> Result<()> {
        self.key(fingerprint).map_or(Ok(()), |(member, _)| {
            let message = format!("The team already knows this key as {}'s.", member.name);
            Err(Error::refused(Code::Replayed, message, "A key is added only once."))
        })
    }

    /// One key and one data folder belong to one person, who could otherwise count twice.
    fn require_new(&self, key: &Identity, owner: Option<&String>) -> Result<()> {
        self.require_unknown(&keys::fingerprint(&key.public_key)?)?;
        match self.present().find(|it| it.has_key_on(&key.installation) && Some(&it.id) != owner) {
            Some(member) => Err(Error::refused(
                Code::SamePerson,
                format!("This key was made on {}'s computer.", member.name),
                "Add it as a key of theirs.",
            )),
            None => Ok(()),
        }
    }
}

pub(crate) fn not_in_team(what: &str) -> Error {
    let hint = "Choose from the list of people.";
    Error::bad_input(Code::NotInTeam, format!("The team has no such {what}."), hint)
}
