//! `team`, `key` and `policy`.

use crate::output::{Reply, section, table, words};
use crate::passphrase::{choose, unlock};
use clap::{Args, Subcommand};
use countersign_core::api::Desk;
use countersign_core::features::team::{Admission, Deputizing, TeamView};
use countersign_core::{Code, Error, Result};
use countersign_model::policy::Role;
use serde_json::json;
use std::path::PathBuf;

#[derive(Args)]
pub struct Out {
    /// The file to write [default: a new one in the shared folder]
    #[arg(long, value_name = "FILE")]
    pub out: Option<PathBuf>,
}

#[derive(Subcommand)]
pub enum PeopleCommand {
    /// List the people, their keys, and every change
    Show,
    /// Write your card, for an administrator of the team that you want to join
    Card(Out),
    /// Add the person or the new key on a card (administrators)
    Add {
        /// The card's file
        card: PathBuf,
        /// The code that its owner read out to you
        #[arg(long)]
        code: String,
        /// reviewer, approver or administrator
        #[arg(long, default_value = "approver", value_parser = role)]
        role: Role,
        /// A group that rules can name, such as Finance; repeat it for more
        #[arg(long)]
        group: Vec<String>,
        /// Add it as a further key of this person
        #[arg(long, value_name = "NAME", conflicts_with_all = ["role", "group"])]
        person: Option<String>,
    },
    /// Write the team's file, with which people join and learn of changes
    Export(Out),
    /// Join the team that has added your card
    Join {
        /// The team's file
        file: PathBuf,
        /// The team's code, as an administrator read it out to you
        #[arg(long)]
        code: String,
    },
    /// Change a person's role or groups (administrators)
    Set {
        /// Their name
        name: String,
        /// reviewer, approver or administrator
        #[arg(long, value_parser = role, required_unless_present = "group")]
        role: Option<Role>,
        /// Replaces their groups; repeat it for more, or give "" for none
        #[arg(long)]
        group: Option<Vec<String>>,
    },
    /// Name someone who may sign in your place, for a time and up to an amount (signed)
    Deputy {
        /// Their name
        #[arg(required_unless_present = "end", requires_all = ["until", "up_to"])]
        name: Option<String>,
        /// Their first day, such as 2026-08-01 [default: now]
        #[arg(long, value_name = "DATE")]
        from: Option<String>,
        /// Their last day
        #[arg(long, value_name = "DATE")]
        until: Option<String>,
        /// The most that one signature of theirs may let be paid, such as "£10,000"
        #[arg(long, value_name = "AMOUNT")]
        up_to: Option<String>,
        /// End your deputy's time now
        #[arg(long, conflicts_with = "name")]
        end: bool,
    },
    /// Remove a person and revoke their keys (administrators)
    Remove {
        /// Their name
        name: String,
    },
}

#[derive(Subcommand)]
pub enum KeyCommand {
    /// Make a new key with a new passphrase
    New {
        /// You have forgotten the old passphrase, or the old key was revoked
        #[arg(long)]
        forgot: bool,
        #[command(flatten)]
        card: Out,
    },
    /// Revoke a key that was lost or stolen (administrators)
    Revoke {
        /// Its code, as `team show` lists it
        key: String,
    },
}

#[derive(Subcommand)]
pub enum PolicyCommand {
    /// List the rules
    Show,
    /// Add a rule (administrators)
    Add {
        /// Such as "Payments over 1,000 need two people from Finance" or "Never deploy"
        sentence: String,
    },
    /// Remove a rule (administrators)
    Remove {
        /// As `policy show` lists it
        sentence: String,
    },
}

fn role(text: &str) -> Result<Role, &'static str> {
    serde_json::from_value(json!(text.to_lowercase()))
        .map_err(|_| "write reviewer, approver or administrator")
}

fn view(desk: &Desk) -> Result<TeamView> {
    let not_yet =
        || Error::refused(Code::SetupNeeded, "Countersign is not set up yet.", "Run `countersign init`.");
    desk.people().team()?.ok_or_else(not_yet)
}

fn show(desk: &Desk, news: &str) -> Result<Reply> {
    let team = view(desk)?;
    let rows = team.members.iter().flat_map(|member| {
        let role = if member.removed { "removed".into() } else { words(member.role) };
        member.keys.iter().map(move |key| {
            [member.name.clone(), role.clone(), member.groups.join(", "), key.code.clone(), words(key.state)]
        })
    });
    let deputies = team.members.iter().filter_map(|member| {
        member.deputy.as_ref().map(|it| format!("{} for {}, {}", it.name, member.name, it.terms))
    });
    let log = team.log.iter().map(|line| format!("{}  {}", line.at.strftime("%F %R UTC"), line.sentence));
    let text = format!("Team code: {}\nFingerprint: {}\n", team.code, team.fingerprint)
        + &section("People", table(rows))
        + &section("Deputies", deputies)
        + &section("Changes", log.filter(|_| news.is_empty()));
    Reply::new(&team, format!("{text}\n{news}"))
}

pub fn team(desk: &Desk, command: PeopleCommand) -> Result<Reply> {
    const PASS_ON: &str = "Others learn of it through the shared folder, or from the file that `countersign team export` writes.";
    match command {
        PeopleCommand::Show => show(desk, ""),
        PeopleCommand::Card(Out { out }) => {
            let (file, code) =
                (desk.people().write_card(&unlock(desk)?, out.as_deref())?, view(desk)?.own_code);
            let text = format!(
                "Give {} to an administrator, and read this code out to them: {code}",
                file.display()
            );
            Reply::new(json!({"file": file, "code": code}), text)
        }
        PeopleCommand::Add { card, code, role, group, person } => {
            let name = desk.people().admit(
                &unlock(desk)?,
                &card,
                &Admission { code, role, groups: group, person },
            )?;
            show(
                desk,
                &format!("{name}'s key is added. They now need the team's file and its code. {PASS_ON}"),
            )
        }
        PeopleCommand::Export(Out { out }) => {
            let (file, code) = (desk.people().export_team(&unlock(desk)?, out.as_deref())?, view(desk)?.code);
            let text =
                format!("Wrote {}. Read this code out to anyone who joins with it: {code}", file.display());
            Reply::new(json!({"file": file, "code": code}), text)
        }
        PeopleCommand::Join { file, code } => {
            desk.people().join(&unlock(desk)?, &file, &code)?;
            show(desk, "You have joined. The team's policy now holds for your plans too.")
        }
        PeopleCommand::Set { name, role, group } => {
            desk.people().assign(&unlock(desk)?, &name, role, group.as_deref())?;
            show(desk, &format!("Changed. {PASS_ON}"))
        }
        PeopleCommand::Deputy { name, from, until, up_to, .. } => {
            let asked = name.zip(until).zip(up_to);
            let asked = asked.map(|((person, last_day), up_to)| Deputizing {
                person,
                first_day: from,
                last_day,
                up_to,
            });
            desk.people().set_deputy(&unlock(desk)?, asked.as_ref())?;
            show(desk, &format!("Signed. {PASS_ON}"))
        }
        PeopleCommand::Remove { name } => {
            desk.people().remove_person(&unlock(desk)?, &name)?;
            show(desk, &format!("Removed. {PASS_ON}"))
        }
    }
}

pub fn key(desk: &Desk, command: KeyCommand) -> Result<Reply> {
    match command {
        KeyCommand::New { forgot, card } => {
            let old = (!forgot).then(|| unlock(desk)).transpose()?;
            let new = desk.people().new_key(old.as_ref(), &choose()?, card.out.as_deref())?;
            let text = match &new.card {
                None => format!("Your new key is in use: {}", new.code),
                Some(file) => format!(
                    "Give {} to an administrator, and read this code out to them: {}\nThe key works once you have opened the team's next file.",
                    file.display(),
                    new.code
                ),
            };
            Reply::new(new, text)
        }
        KeyCommand::Revoke { key } => {
            desk.people().revoke_key(&unlock(desk)?, &key)?;
            show(desk, "The key is revoked. Approvals that need its signature allow nothing more.")
        }
    }
}

pub fn policy(desk: &Desk, command: PolicyCommand) -> Result<Reply> {
    match &command {
        PolicyCommand::Show => {}
        PolicyCommand::Add { sentence } => {
            desk.people().change_policy(&unlock(desk)?, None, Some(sentence))?
        }
        PolicyCommand::Remove { sentence } => {
            desk.people().change_policy(&unlock(desk)?, Some(sentence), None)?
        }
    }
    let rules = view(desk)?.rules;
    let lines = rules
        .iter()
        .map(|it| it.warning.iter().fold(it.sentence.clone(), |line, warning| format!("{line}\n{warning}")));
    let text = match rules.is_empty() {
        true => "There are no rules, so one approver's signature allows anything.".into(),
        false => section("Rules", lines),
    };
    Reply::new(json!({ "rules": rules }), text.trim_start())
}
