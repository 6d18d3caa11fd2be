//! Rules as sentences. What is written here is signed, so it must always be read back the same.

use super::{Matter, Rule};
use crate::plan::{Money, Span};
use crate::risk::{Effect, Risk};
use std::{fmt, str::FromStr};

const NUMBERS: [&str; 9] = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine"];
const NOT_OWN: &str = "Nobody approves a version that they wrote";
const LONGEST_SENTENCE: usize = 200;
const EXAMPLES: &str = "Write it like “Payments over 1,000 need two people from Finance”, “Nobody approves a version \
    that they wrote”, “Critical approvals last at most an hour” or “Never deploy”.";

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

fn phrase(matter: Matter, form: Form) -> String {
    let effect =
        |effect| EFFECTS.iter().find(|it| it.0 == effect).map_or(("reads", "read"), |it| (it.1, it.2));
    let class = |risk| RISKS.iter().find(|it| it.0 == risk).map_or("low-risk", |it| it.1);
    match (matter, form) {
        (Matter::Everything, Form::Subject) => "all plans".into(),
        (Matter::Everything, Form::Approvals) => "all approvals".into(),
        (Matter::Everything, Form::Verb) => "change anything".into(),
        (Matter::Risk { risk }, Form::Subject) => format!("{} plans", class(risk)),
        (Matter::Risk { risk }, Form::Approvals) => format!("{} approvals", class(risk)),
        (Matter::Risk { risk }, Form::Verb) => format!("run {} plans", class(risk)),
        (_, Form::Approvals) => format!("approvals of {}", phrase(matter, Form::Subject)),
        (Matter::Effect { effect: it }, Form::Subject) => effect(it).0.into(),
        (Matter::Effect { effect: it }, Form::Verb) => effect(it).1.into(),
        (Matter::PaymentsOver { amount }, Form::Subject) => format!("payments over {}", grouped(amount)),
        (Matter::PaymentsOver { amount }, Form::Verb) => format!("pay over {}", grouped(amount)),
    }
}

fn grouped(amount: Money) -> String {
    let mut text = amount.to_string();
    let mut end = text.find('.').unwrap_or(text.len());
    while end > 3 {
        end -= 3;
        text.insert(end, ',');
    }
    text
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sentence = match self {
            Self::NotOwnVersion => NOT_OWN.into(),
            Self::Never { about } => format!("never {}", phrase(*about, Form::Verb)),
            Self::Lasts { about, at_most } => {
                let time = at_most.in_words();
                let time = if time == "1 hour" { "an hour" } else { &time };
                format!("{} last at most {time}", phrase(*about, Form::Approvals))
            }
            Self::Signatures { about, people, group } => {
                let word = NUMBERS.get((*people as usize).wrapping_sub(1));
                let count = word.map_or(people.to_string(), |word| (*word).into());
                let noun = if *people == 1 { "person" } else { "people" };
                let from = group.as_ref().map(|group| format!(" from {group}")).unwrap_or_default();
                format!("{} need {count} {noun}{from}", phrase(*about, Form::Subject))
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
        } else if let Some(deed) = text.strip_prefix("never ") {
            Ok(Self::Never { about: matter(deed, Form::Verb)? })
        } else if let Some((about, who)) = text.split_once(" need ") {
            let (count, group) = who.split_once(" from ").map_or((who, None), |(count, group)| {
                (count, Some(typed[typed.len() - group.len()..].to_owned()))
            });
            Ok(Self::Signatures { about: matter(about, Form::Subject)?, people: people(count)?, group })
        } else if let Some((about, time)) = text.split_once(" last at most ") {
            Ok(Self::Lasts { about: matter(about, Form::Approvals)?, at_most: span(time)? })
        } else {
            Err(EXAMPLES.into())
        }
    }
}

fn matter(text: &str, form: Form) -> Result<Matter, String> {
    let (words, amount) = match text.split_once(" over ").or_else(|| text.split_once(" more than ")) {
        Some((words, amount)) => (words, Some(money(amount)?)),
        None => (text, None),
    };
    let known = (RISKS.iter().map(|it| Matter::Risk { risk: it.0 }))
        .chain(EFFECTS.iter().map(|it| Matter::Effect { effect: it.0 }))
        .chain([Matter::Everything]);
    let bare = |words: &str| words.trim_start_matches("all ").replace('-', " ");
    match (known.clone().find(|matter| bare(&phrase(*matter, form)) == bare(words)), amount) {
        (Some(matter), None) => Ok(matter),
        (Some(Matter::Effect { effect: Effect::Payment }), Some(amount)) => {
            Ok(Matter::PaymentsOver { amount })
        }
        (Some(_), Some(_)) => Err("Only payments have an amount.".into()),
        (None, _) => {
            let known: Vec<String> = known.map(|matter| phrase(matter, form)).collect();
            Err(format!("In place of “{words}”, write one of: {}.", known.join(", ")))
        }
    }
}

/// "1.000" and "1,50" mean different amounts in different countries, so neither is guessed at.
fn money(text: &str) -> Result<Money, String> {
    let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
    let is_grouped_well = crate::value::number::Written::parse(whole).and_then(|it| it.read('.')).is_some();
    let is_clear = fraction.len() <= 2 && (is_grouped_well || !text.contains([',', ' ']));
    let amount = text.replace([',', ' '], "").parse().ok().filter(|_| is_clear);
    amount.ok_or_else(|| format!("Write the amount “{text}” like 1,000 or 1000.50, without a currency."))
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
