//! The team, as the window and the command line show it.

use super::People;
use crate::Result;
use crate::authority::keys;
use crate::authority::people::Roster;
use crate::authority::team::{Member, Team};
use crate::features::letters;
use countersign_model::policy::{Deputy, OwnChange, Role, Rule, TeamChange};
use jiff::Timestamp;
use serde::Serialize;
use specta::Type;
use std::path::PathBuf;

#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct TeamView {
    /// The founder's first key. An auditor checks evidence against it.
    pub fingerprint: String,
    /// The same, short enough to read aloud.
    pub code: String,
    /// The code of this computer's newest key.
    pub own_code: String,
    /// That key waits for an administrator.
    pub key_waits: bool,
    /// `None` if this computer has no key that counts.
    pub role: Option<Role>,
    /// An administrator has taken this computer's person out of the team.
    pub is_removed: bool,
    /// Someone else is in it, or a second computer of the same person.
    pub has_other_computers: bool,
    pub members: Vec<MemberView>,
    pub rules: Vec<RuleView>,
    /// Newest first.
    pub log: Vec<TeamLogLine>,
    pub shared_folder: Option<PathBuf>,
}

#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct MemberView {
    pub id: String,
    pub name: String,
    pub role: Role,
    pub groups: Vec<String>,
    pub is_me: bool,
    pub removed: bool,
    pub keys: Vec<KeyView>,
    pub email: Option<String>,
    /// Unless their time has run out.
    pub deputy: Option<DeputyView>,
}

#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct DeputyView {
    pub name: String,
    /// "from 1 August 2026 to 14 August 2026, up to £10,000"
    pub terms: String,
}

impl DeputyView {
    fn new(team: &Team, Deputy { person, from, until, up_to }: &Deputy) -> Self {
        let day = |at: Timestamp| {
            at.to_zoned_datetime(jiff::tz::TimeZone::system()).strftime("%-d %B %Y").to_string()
        };
        let last = until.checked_sub(jiff::SignedDuration::from_secs(1)).unwrap_or(*until);
        Self {
            name: team.key(person).map_or("someone".into(), |(member, _)| member.name.clone()),
            terms: format!("from {} to {}, up to {up_to}", day(*from), day(last)),
        }
    }
}

#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct KeyView {
    pub fingerprint: String,
    pub code: String,
    pub state: KeyState,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum KeyState {
    Active,
    Replaced,
    Revoked,
}

#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct RuleView {
    pub sentence: String,

    /// Why the team as it is cannot satisfy it.
    pub warning: Option<String>,
}

#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct TeamLogLine {
    pub sentence: String,
    #[specta(type = String)]
    pub at: Timestamp,
}

impl TeamView {
    pub(crate) fn new(roster: &Roster, now: Timestamp) -> Self {
        let team = &roster.team;
        Self {
            fingerprint: team.fingerprint.clone(),
            code: keys::code(&team.fingerprint),
            own_code: keys::code(&roster.waiting_key().unwrap_or(&roster.person).fingerprint),
            key_waits: roster.waiting_key().is_some(),
            role: team.holder(&roster.person.fingerprint).map(|member| member.role),
            is_removed: roster.is_removed(),
            has_other_computers: team.reaches_beyond(&roster.installation),
            members: team.members.iter().map(|member| member_view(member, roster, now)).collect(),
            rules: team.rules.iter().map(|sentence| rule_view(roster, sentence)).collect(),
            log: log(team),
            shared_folder: None,
        }
    }
}

fn member_view(member: &Member, roster: &Roster, now: Timestamp) -> MemberView {
    let keys = member.keys.iter().map(|key| KeyView {
        fingerprint: key.fingerprint.clone(),
        code: keys::code(&key.fingerprint),
        state: match (key.revoked, key.ended) {
            (true, _) => KeyState::Revoked,
            (_, Some(_)) => KeyState::Replaced,
            _ => KeyState::Active,
        },
    });
    let Member { id, name, role, groups, removed, email, .. } = member.clone();
    MemberView {
        id,
        name,
        role,
        groups,
        removed,
        is_me: member.has_key_on(&roster.installation),
        email,
        deputy: member.deputy().filter(|it| now < it.until).map(|it| DeputyView::new(&roster.team, it)),
        keys: keys.collect(),
    }
}

fn rule_view(roster: &Roster, sentence: &str) -> RuleView {
    let (rule, policy) = (sentence.parse().ok(), roster.policy());
    let warning = match &rule {
        None => Some("This Countersign cannot read it, so it allows nothing. Update Countersign.".into()),
        Some(Rule::NotOwnVersion) if policy.eligible().is_empty() => {
            Some("Nobody else can approve, so no plan on this computer can be approved.".into())
        }
        Some(Rule::Signatures { by, .. }) => {
            let (people, able) = (by.count(), policy.eligible().iter().filter(|it| it.is_among(by)).count());
            (able < people as usize)
                .then(|| format!("It needs {people}, and {able} can sign for this computer's plans."))
        }
        Some(Rule::WithoutSandbox) => {
            Some("On Windows and macOS, a signed command can read and change whatever its user can.".into())
        }
        Some(_) => None,
    };
    RuleView {
        sentence: sentence.into(),
        warning: policy.unclear_unit(sentence).map(String::from).or(warning),
    }
}

fn log(team: &Team) -> Vec<TeamLogLine> {
    let name = |key: &str| team.key(key).map_or("someone", |(member, _)| &member.name);
    let standing = |role: &Role, groups: &[String]| {
        let role = format!("{role:?}").to_lowercase();
        if groups.is_empty() { role } else { format!("{role} in {}", groups.join(", ")) }
    };
    let (mut lines, mut before): (Vec<_>, &[String]) = (Vec::new(), &[]);
    for entry in &team.log {
        let deed = match &entry.change {
            TeamChange::Own(OwnChange::Courier { .. } | OwnChange::Email { .. }) => continue,
            TeamChange::Own(OwnChange::Deputy(None)) => "ended their deputy's time".into(),
            TeamChange::Own(OwnChange::Deputy(Some(deputy))) => {
                let DeputyView { name, terms } = DeputyView::new(team, deputy);
                format!("named {name} as their deputy {terms}")
            }
            TeamChange::Add { who, role, groups } => {
                format!("added {} as {}", who.name, standing(role, groups))
            }
            TeamChange::Assign { person, role, groups } => {
                format!("made {} {}", name(person), standing(role, groups))
            }
            TeamChange::Remove { person } => format!("removed {}", name(person)),
            TeamChange::AddKey { person, replaces: Some(_), .. } => {
                format!("replaced {}'s key", name(person))
            }
            TeamChange::AddKey { person, .. } => format!("added a key for {}", name(person)),
            TeamChange::Revoke { key } => format!("revoked {}'s key {}", name(key), keys::code(key)),
            TeamChange::Policy { rules, .. } => {
                let removed =
                    before.iter().filter(|it| !rules.contains(it)).map(|it| format!("removed “{it}”"));
                let added = rules.iter().filter(|it| !before.contains(it)).map(|it| format!("added “{it}”"));
                let deeds: Vec<String> = removed.chain(added).collect();
                before = rules;
                if deeds.is_empty() { "signed the policy again".into() } else { deeds.join(" and ") }
            }
        };
        lines.push(TeamLogLine { sentence: format!("{} {deed}", entry.by), at: entry.at });
    }
    lines.reverse();
    lines
}

impl People {
    /// `None` until [`Installation::init`].
    pub fn team(&self) -> Result<Option<TeamView>> {
        let shared_folder = self.store.read(letters::shared_folder)?;
        Ok(self
            .store
            .read(Roster::find)?
            .map(|roster| TeamView { shared_folder, ..TeamView::new(&roster, self.now()) }))
    }
}
