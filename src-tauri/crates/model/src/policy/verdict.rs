//! Judges signatures against the rules. A rule that cannot be read or evaluated denies.

use super::{Matter, Rule, Stakes};
use crate::plan::Span;
use serde::Serialize;
use specta::Type;

/// A person whose role lets them approve.
#[derive(Debug, Clone)]
pub struct Voter {
    pub id: String,
    pub name: String,
    pub groups: Vec<String>,
    /// They wrote the version that is to be approved.
    pub is_author: bool,
}

#[derive(Debug, Clone, Default)]
pub struct Policy {
    /// As they were signed.
    pub rules: Vec<String>,
    pub voters: Vec<Voter>,
}

#[derive(Debug, Clone, Default, Serialize, Type)]
#[non_exhaustive]
pub struct PolicyVerdict {
    /// The rules that apply.
    pub rules: Vec<RuleOutcome>,
    /// The names of those whose signatures count.
    pub signed: Vec<String>,
    /// The names of those whose signatures would bring it closer.
    pub yet_to_sign: Vec<String>,
    /// At least this many more signatures are needed.
    pub missing: u32,
    /// How long a signature may last.
    pub longest: Option<Span>,
    /// Why no number of signatures would do.
    pub denial: Option<String>,
}

#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct RuleOutcome {
    pub sentence: String,
    pub state: RuleState,
    /// Such as "1 of 2 signed."
    pub detail: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum RuleState {
    Met,
    Waiting,
    Denies,
}

impl PolicyVerdict {
    pub fn is_met(&self) -> bool {
        self.denial.is_none() && self.missing == 0
    }

    /// What stands in the way, as sentences.
    pub fn shortfall(&self) -> Option<String> {
        if self.is_met() || self.denial.is_some() {
            return self.denial.clone();
        }
        let waiting = self.rules.iter().find(|rule| rule.state == RuleState::Waiting);
        let why = waiting.map_or("No signature counts yet.".into(), |rule| {
            format!("The policy says: “{}”. {}", rule.sentence, rule.detail)
        });
        Some(match self.yet_to_sign.as_slice() {
            [] => why,
            names => format!("{why} Yet to sign: {}.", names.join(", ")),
        })
    }

    fn note(&mut self, sentence: &str, state: RuleState, detail: String) {
        if state == RuleState::Denies {
            self.denial.get_or_insert(format!("The policy says: “{sentence}”. {detail}"));
        }
        self.rules.push(RuleOutcome { sentence: sentence.into(), state, detail });
    }

    /// Notes who has yet to sign for `needed` of the `pool`, and gives how many of them have.
    fn require(&mut self, needed: u32, pool: &[&Voter], signers: &[&str]) -> u32 {
        let signed = pool.iter().filter(|voter| signers.contains(&voter.id.as_str())).count() as u32;
        self.missing = self.missing.max(needed.saturating_sub(signed));
        for voter in pool.iter().filter(|voter| signed < needed && !signers.contains(&voter.id.as_str())) {
            if !self.yet_to_sign.contains(&voter.name) {
                self.yet_to_sign.push(voter.name.clone());
            }
        }
        signed
    }
}

impl Voter {
    pub fn is_in(&self, group: &str) -> bool {
        self.groups.iter().any(|own| own.to_lowercase() == group.to_lowercase())
    }
}

impl Policy {
    /// Those whose signatures count.
    pub fn eligible(&self) -> Vec<&Voter> {
        let bans_authors = self.rules.iter().any(|rule| rule.parse() == Ok(Rule::NotOwnVersion));
        self.voters.iter().filter(|voter| !(bans_authors && voter.is_author)).collect()
    }

    /// `signers` are the ids of people, so that one person counts once whatever their keys.
    pub fn judge(&self, stakes: &Stakes, signers: &[&str]) -> PolicyVerdict {
        let (mut verdict, eligible) = (PolicyVerdict::default(), self.eligible());
        for sentence in &self.rules {
            if let Some((state, detail)) = self.apply(sentence, stakes, signers, &eligible, &mut verdict) {
                verdict.note(sentence, state, detail);
            }
        }
        // Whatever the rules, it takes one signature.
        if verdict.missing == 0 {
            verdict.require(1, &eligible, signers);
        }
        let signed = eligible.iter().filter(|voter| signers.contains(&voter.id.as_str()));
        verdict.signed = signed.map(|voter| voter.name.clone()).collect();
        verdict
    }

    /// How the rule stands, if it applies.
    fn apply(
        &self,
        sentence: &str,
        stakes: &Stakes,
        signers: &[&str],
        eligible: &[&Voter],
        verdict: &mut PolicyVerdict,
    ) -> Option<(RuleState, String)> {
        use RuleState::*;
        let Ok(rule) = sentence.parse::<Rule>() else {
            return Some((Denies, "This Countersign cannot read that rule, so it allows nothing.".into()));
        };
        let mut doubt = None;
        if let Rule::Signatures { about, .. } | Rule::Lasts { about, .. } | Rule::Never { about } = &rule {
            let Some(concerns) = about.concerns(stakes) else {
                return Some((Denies, "A payment has no amount that can be read, so it is refused.".into()));
            };
            if !concerns {
                doubt = Some(rule.doubt(stakes)?);
            }
        }
        let (state, detail) = match rule {
            Rule::Never { about: Matter::PaymentsOver { .. } } if doubt.is_none() => {
                let paid = stakes.paid.unwrap_or_default();
                (Denies, format!("The payments come to {paid}. No signature can allow this."))
            }
            Rule::Never { .. } => (Denies, "No signature can allow this.".into()),
            Rule::Lasts { at_most, .. } => {
                verdict.longest = verdict.longest.into_iter().chain([at_most]).min();
                (Met, format!("It ends at most {} after the first signature.", at_most.in_words()))
            }
            Rule::NotOwnVersion => match self.voters.iter().find(|voter| voter.is_author) {
                Some(author) => (Met, format!("It was written on {}'s computer.", author.name)),
                None => (Met, String::new()),
            },
            Rule::Signatures { people, group, .. } => {
                let in_group = |voter: &&Voter| group.as_ref().is_none_or(|group| voter.is_in(group));
                let pool: Vec<&Voter> = eligible.iter().copied().filter(in_group).collect();
                match (verdict.require(people, &pool, signers), pool.len() as u32) {
                    (signed, _) if signed >= people => (Met, format!("{people} of {people} signed.")),
                    (_, 0) => (Waiting, "Nobody in the team can sign for it.".into()),
                    (signed, able) if able < people => {
                        (Waiting, format!("{signed} of {people} signed, and only {able} in the team can."))
                    }
                    (signed, _) => (Waiting, format!("{signed} of {people} signed.")),
                }
            }
        };
        let why = doubt.map(|doubt| format!("{}, so the rule covers it. ", doubt.why)).unwrap_or_default();
        Some((state, why + &detail))
    }
}
