//! Judges signatures against the rules. A rule that cannot be read or evaluated denies.

use super::{Matter, Payments, Rule, Signers, Stakes};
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
    /// Those whose amount is known to be in whole units.
    pub in_whole_units: Vec<String>,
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
    /// And this many for the payments over a rule's amount, which the others do not wait for.
    pub missing_for_large: u32,
    /// How long a signature may last.
    pub longest: Option<Span>,
    /// Why no number of signatures would do.
    pub denial: Option<String>,
    /// Added up over the rules, to tell which of two signatures does more.
    #[serde(skip)]
    pub lacking: u32,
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
    /// Whether a run may go ahead, if perhaps without its large payments.
    pub fn is_met(&self) -> bool {
        self.denial.is_none() && self.missing == 0
    }

    /// Whether nobody else has to sign for anything.
    pub fn is_whole(&self) -> bool {
        self.is_met() && self.missing_for_large == 0
    }

    /// What stands in the way, as sentences.
    pub fn shortfall(&self) -> Option<String> {
        self.lack().filter(|_| !self.is_met())
    }

    /// The same, also where only large payments wait.
    pub fn lack(&self) -> Option<String> {
        if self.is_whole() || self.denial.is_some() {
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
    fn require(&mut self, needed: u32, pool: &[&Voter], signers: &[&str], only_for_large: bool) -> u32 {
        let signed = pool.iter().filter(|voter| signers.contains(&voter.id.as_str())).count() as u32;
        let missing = if only_for_large { &mut self.missing_for_large } else { &mut self.missing };
        *missing = needed.saturating_sub(signed).max(*missing);
        self.lacking += needed.saturating_sub(signed);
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

    pub fn is_among(&self, signers: &Signers) -> bool {
        match signers {
            Signers::Some { group, .. } => group.as_ref().is_none_or(|group| self.is_in(group)),
            Signers::Named(who) => {
                let who = who.to_lowercase();
                [Some(&*who), who.strip_prefix("the ")]
                    .into_iter()
                    .flatten()
                    .any(|who| self.name.to_lowercase() == who || self.is_in(who))
            }
        }
    }
}

impl Policy {
    fn readable(&self) -> impl Iterator<Item = Rule> {
        self.rules.iter().filter_map(|rule| rule.parse().ok())
    }

    pub fn bans_authors(&self) -> bool {
        self.readable().any(|rule| rule == Rule::NotOwnVersion)
    }

    pub fn allows_commands_without_sandbox(&self) -> bool {
        self.readable().any(|rule| rule == Rule::WithoutSandbox)
    }

    /// Why the rule's amount could be meant a hundred times smaller, if it could.
    pub fn unclear_unit(&self, sentence: &str) -> Option<&'static str> {
        (!self.in_whole_units.iter().any(|it| it == sentence) && Rule::has_amount(sentence)).then_some(
            "It was written when an amount could be in cents. Payments that are sent in cents are refused until an \
             administrator replaces it with one in whole units (12.50, not 1250), or signs it again if it already is.",
        )
    }

    /// Those whose signatures count.
    pub fn eligible(&self) -> Vec<&Voter> {
        let bans_authors = self.bans_authors();
        self.voters.iter().filter(|voter| !(bans_authors && voter.is_author)).collect()
    }

    /// The rules that hold a whole run up, and those that hold up only single payments.
    pub fn by_reach(&self) -> [Self; 2] {
        let is_single = |rule: &String| rule.parse().is_ok_and(|rule: Rule| rule.is_for_single_payments());
        let (mut single, whole): (Vec<_>, Vec<_>) = self.rules.iter().cloned().partition(is_single);
        single.extend((!single.is_empty() && self.bans_authors()).then(|| Rule::NotOwnVersion.to_string()));
        [whole, single].map(|rules| Self { rules, ..self.clone() })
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
            verdict.require(1, &eligible, signers, false);
        }
        let signed = eligible.iter().filter(|voter| signers.contains(&voter.id.as_str()));
        verdict.signed = signed.map(|voter| voter.name.clone()).collect();
        verdict
    }

    /// Whether neither the rule nor one like it has an amount in the currency of these payments.
    fn cannot_measure(&self, rule: &Rule, payments: &Payments) -> bool {
        rule.matter().and_then(Matter::threshold).is_some()
            && !self.readable().any(|it| rule.twin(&it).is_some_and(|over| over.measures(&payments.currency)))
    }

    /// Whether some payment is known to be under the rule's amount.
    fn spares_a_payment(&self, rule: &Rule, stakes: &Stakes) -> bool {
        let Some(over) = rule.matter().and_then(Matter::threshold) else { return false };
        let is_spared = |it: &Payments| match over.measures(&it.currency) {
            true => it.smallest <= over.amount,
            false => !self.cannot_measure(rule, it),
        };
        rule.is_for_single_payments() && !stakes.may_pay_unseen() && stakes.payments.iter().any(is_spared)
    }

    /// Why the rule covers what it might not be about.
    fn doubt(&self, rule: &Rule, stakes: &Stakes) -> Option<String> {
        let foreign = stakes.payments.iter().find(|it| self.cannot_measure(rule, it));
        let foreign = foreign.map(|it| match it.currency.as_str() {
            "" => "A payment names no currency".into(),
            currency => format!("The policy has no such amount in {currency}"),
        });
        rule.doubt(stakes).map(|doubt| doubt.why.clone()).or(foreign)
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
        if let Some(why) = stakes.in_minor_units.then(|| self.unclear_unit(sentence)).flatten() {
            return Some((Denies, why.into()));
        }
        let doubt = match rule.matter().map(|about| about.concerns(stakes)) {
            Some(None) => {
                return Some((Denies, "A payment has no amount that can be read, so it is refused.".into()));
            }
            Some(Some(false)) => Some(self.doubt(&rule, stakes)?),
            Some(Some(true)) | None => None,
        };
        let (state, detail) = match &rule {
            Rule::Never { about: Matter::PaymentsOver(_) } if doubt.is_none() => {
                let paid = stakes.paid.unwrap_or_default();
                (Denies, format!("The payments come to {paid}. No signature can allow this."))
            }
            Rule::Never { .. } => (Denies, "No signature can allow this.".into()),
            Rule::Lasts { at_most, .. } => {
                verdict.longest = verdict.longest.into_iter().chain([*at_most]).min();
                (Met, format!("It ends at most {} after the first signature.", at_most.in_words()))
            }
            Rule::WithoutSandbox => return None,
            Rule::NotOwnVersion => match self.voters.iter().find(|voter| voter.is_author) {
                Some(author) => (Met, format!("It was written on {}'s computer.", author.name)),
                None => (Met, String::new()),
            },
            Rule::Signatures { by, .. } => {
                let pool: Vec<&Voter> = eligible.iter().copied().filter(|voter| voter.is_among(by)).collect();
                let (people, spares) = (by.count(), self.spares_a_payment(&rule, stakes));
                let rest = if spares { " The other payments do not wait for it." } else { "" };
                match (verdict.require(people, &pool, signers, spares), pool.len() as u32) {
                    (signed, _) if signed >= people => (Met, format!("{people} of {people} signed.")),
                    (_, 0) => (Waiting, format!("Nobody in the team can sign for it.{rest}")),
                    (signed, able) if able < people => (
                        Waiting,
                        format!("{signed} of {people} signed, and only {able} in the team can.{rest}"),
                    ),
                    (signed, _) => (Waiting, format!("{signed} of {people} signed.{rest}")),
                }
            }
        };
        let why = doubt.map(|why| format!("{why}, so the rule covers it. ")).unwrap_or_default();
        Some((state, why + &detail))
    }
}
