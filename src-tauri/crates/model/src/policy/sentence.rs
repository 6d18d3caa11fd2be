//! Rules as sentences. What is written here is signed, so it must always be read back the same.

use super::{Matter, Rule, Signers};
use crate::plan::Span;
use crate::risk::{Effect, Risk};
use std::{fmt, str::FromStr};

const NUMBERS: [&str; 9] = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine"];
const NOT_OWN: &str = "Nobody approves a version that they wrote";
const WITHOUT_SANDBOX: &str = "Commands may run without a sandbox";
const LONGEST_SENTENCE: usize = 200;
const EXAMPLES: &str = "Write it like “Each payment over £5,000 needs the CFO”, “Payments over 1,000 need two people \
    from Finance”, “Nobody approves a version that they wrote”, “Critical approvals last at most an hour” or \
    “Never deploy”.";
/// How people begin a rule about single payments.
const EACH_PAYMENT: [&str; 7] = [
    "each payment",
    "every payment",
    "any payment",
    "a payment",
    "a single payment",
    "any single payment",
    "single payments",
];

/// The plural noun, and what follows "Never".
const EFFECTS: [(Effect, &str, &str); 7] = [
    (Effect::Write, "changes to data", "change data"),
    (Effect::Send, "messages", "send"),
    (Effect::Delete, "deletions", "delete"),
    (Effect::Payment, "payments", "pay"),
    (Effect::Permission, "permission changes", "change permissions"),
    (Effect::Deploy, "deployments", "deploy"),
    (Effect::Commitment, "commitments", "make commitments"),
];
const RISKS: [(Risk, &str); 3] =
    [(Risk::Medium, "medium-risk"), (Risk::High, "high-risk"), (Risk::Critical, "critical")];

/// Where in a sentence a matter stands.
#[derive(Clone, Copy)]
enum Form {
    /// "Payments need…"
    Subject,
    /// "Approvals of payments last…"
    Approvals,
    /// "Never pay"
    Verb,
}

fn phrase(matter: &Matter, form: Form) -> String {
    let effect =
        |effect| EFFECTS.iter().find(|it| it.0 == effect).map_or(("reads", "read"), |it| (it.1, it.2));
    let class = |risk| RISKS.iter().find(|it| it.0 == risk).map_or("low-risk", |it| it.1);
    match (matter, form) {
        (Matter::Everything, Form::Subject) => "all plans".into(),
        (Matter::Everything, Form::Approvals) => "all approvals".into(),
        (Matter::Everything, Form::Verb) => "change anything".into(),
        (Matter::Risk(risk), Form::Subject) => format!("{} plans", class(*risk)),
        (Matter::Risk(risk), Form::Approvals) => format!("{} approvals", class(*risk)),
        (Matter::Risk(risk), Form::Verb) => format!("run {} plans", class(*risk)),
        (_, Form::Approvals) => format!("approvals of {}", phrase(matter, Form::Subject)),
        (Matter::Effect(it), Form::Subject) => effect(*it).0.into(),
        (Matter::Effect(it), Form::Verb) => effect(*it).1.into(),
        (Matter::PaymentsOver(over), Form::Subject) => format!("payments over {over}"),
        (Matter::PaymentsOver(over), Form::Verb) => format!("pay over {over}"),
        (Matter::EachPaymentOver(over), Form::Subject) => format!("each payment over {over}"),
        (Matter::EachPaymentOver(over), Form::Verb) => format!("make a payment over {over}"),
    }
}

impl fmt::Display for Signers {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Named(who) => f.write_str(who),
            Self::Some { people, group } => {
                let word = NUMBERS.get((*people as usize).wrapping_sub(1));
                let count = word.map_or(people.to_string(), |word| (*word).into());
                let noun = if *people == 1 { "person" } else { "people" };
                let from = group.as_ref().map(|group| format!(" from {group}")).unwrap_or_default();
                write!(f, "{count} {noun}{from}")
            }
        }
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sentence = match self {
            Self::NotOwnVersion => NOT_OWN.into(),
            Self::WithoutSandbox => WITHOUT_SANDBOX.into(),
            Self::Never { about } => format!("never {}", phrase(about, Form::Verb)),
            Self::Lasts { about, at_most } => {
                let time = at_most.in_words();
                let time = if time == "1 hour" { "an hour" } else { &time };
                format!("{} last at most {time}", phrase(about, Form::Approvals))
            }
            Self::Signatures { about, by } => {
                let verb = if self.is_for_single_payments() { "needs" } else { "need" };
                format!("{} {verb} {by}", phrase(about, Form::Subject))
            }
        };
        write!(f, "{}{}", sentence[..1].to_uppercase(), &sentence[1..])
    }
}

impl FromStr for Rule {
    type Err = String;

    fn from_str(typed: &str) -> Result<Self, String> {
        if typed.chars().nth(LONGEST_SENTENCE).is_some() {
            return Err(format!("A rule has at most {LONGEST_SENTENCE} characters."));
        }
        let typed = typed.split_whitespace().collect::<Vec<_>>().join(" ");
        let typed = typed.trim_matches(['"', '“', '”']).trim_end_matches('.');
        // ASCII only, so that positions stay those of the typed text.
        let text = typed.to_ascii_lowercase();
        if text.replace(" that ", " ") == NOT_OWN.to_ascii_lowercase().replace(" that ", " ") {
            Ok(Self::NotOwnVersion)
        } else if text.eq_ignore_ascii_case(WITHOUT_SANDBOX) {
            Ok(Self::WithoutSandbox)
        } else if let Some(deed) = text.strip_prefix("never ") {
            Ok(Self::Never { about: matter(deed, Form::Verb)? })
        } else if let Some((about, who)) = text.split_once(" need ").or_else(|| text.split_once(" needs ")) {
            let by = signers(who, &typed[typed.len() - who.len()..])?;
            Ok(Self::Signatures { about: matter(about, Form::Subject)?, by })
        } else if let Some((about, time)) = text.split_once(" last at most ") {
            Ok(Self::Lasts { about: matter(about, Form::Approvals)?, at_most: span(time)? })
        } else {
            Err(EXAMPLES.into())
        }
    }
}

fn matter(text: &str, form: Form) -> Result<Matter, String> {
    let parts =
        [" over ", " above ", " of more than ", " more than "].iter().find_map(|it| text.split_once(it));
    let (words, amount) = match parts {
        Some((words, amount)) => (words, Some(amount.parse()?)),
        None => (text, None),
    };
    let lead = match form {
        Form::Subject => "",
        Form::Approvals => "approvals of ",
        Form::Verb => "make ",
    };
    let is_each = words.strip_prefix(lead).is_some_and(|rest| EACH_PAYMENT.contains(&rest));
    let known = (RISKS.iter().map(|it| Matter::Risk(it.0)))
        .chain(EFFECTS.iter().map(|it| Matter::Effect(it.0)))
        .chain([Matter::Everything]);
    let bare = |words: &str| words.trim_start_matches("all ").replace('-', " ");
    match (known.clone().find(|matter| bare(&phrase(matter, form)) == bare(words)), amount) {
        (None, Some(over)) if is_each => Ok(Matter::EachPaymentOver(over)),
        (None, None) if is_each => Ok(Matter::Effect(Effect::Payment)),
        (Some(matter), None) => Ok(matter),
        (Some(Matter::Effect(Effect::Payment)), Some(over)) => Ok(Matter::PaymentsOver(over)),
        (Some(_), Some(_)) => Err("Only payments have an amount.".into()),
        (None, _) => {
            let known: Vec<String> = known.map(|matter| phrase(&matter, form)).collect();
            Err(format!("In place of “{words}”, write one of: {}.", known.join(", ")))
        }
    }
}

/// `text` is `typed` in small letters.
fn signers(text: &str, typed: &str) -> Result<Signers, String> {
    let (count, group) = text
        .split_once(" from ")
        .map_or((text, None), |(count, group)| (count, Some(typed[typed.len() - group.len()..].to_owned())));
    let is_counted = count.split(' ').any(|word| {
        NUMBERS.contains(&word) || word.starts_with(char::is_numeric) || ["people", "person"].contains(&word)
    });
    if is_counted || group.is_some() {
        Ok(Signers::Some { people: people(count)?, group })
    } else if text.contains(" and ") || text.contains(" or ") {
        Err("Write a rule for each who must sign. Where either will do, put them in a group.".into())
    } else {
        Ok(Signers::Named(typed.into()))
    }
}

fn people(text: &str) -> Result<u32, String> {
    let (count, noun) = text.split_once(' ').unwrap_or_default();
    let count = (1..).zip(NUMBERS).find(|(number, word)| *word == count || number.to_string() == count);
    let is_noun = ["person", "people", "approver", "signature"].contains(&noun.trim_end_matches('s'));
    let count = count.filter(|_| is_noun).map(|(number, _)| number);
    count.ok_or_else(|| format!("In place of “{text}”, write from “one person” to “nine people”."))
}

fn span(text: &str) -> Result<Span, String> {
    let (first, rest) = text.split_once(' ').unwrap_or((text, ""));
    let count = (1..).zip(NUMBERS).find(|(_, word)| *word == first).map(|(count, _)| count);
    let text = match count.or(["a", "an"].contains(&first).then_some(1)) {
        Some(count) if rest.trim_end_matches('s') == "week" => format!("{} days", count * 7),
        Some(count) => format!("{count} {rest}"),
        None => text.into(),
    };
    let span = text.parse().ok().filter(|span: &Span| span.millis() >= 1000);
    span.ok_or_else(|| {
        format!("In place of “{text}”, write a time such as “an hour”, “30 minutes” or “7 days”.")
    })
}
