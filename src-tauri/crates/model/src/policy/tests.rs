use super::*;
use crate::risk::{Effect, Risk};

fn policy(rules: &[&str]) -> Policy {
    let voter = |name: &str, group: &str| Voter {
        id: name.into(),
        name: name.into(),
        groups: vec![group.into()],
        is_author: name == "author",
    };
    let voters = [("author", "Finance"), ("a", "Finance"), ("b", "finance"), ("c", "Legal")];
    let rules: Vec<String> = rules.iter().map(|rule| (*rule).into()).collect();
    Policy {
        in_whole_units: rules.clone(),
        rules,
        voters: voters.map(|(name, group)| voter(name, group)).into(),
    }
}

fn paying(amount: &str) -> Stakes {
    Stakes {
        risk: Risk::Critical,
        effects: vec![Effect::Payment],
        paid: amount.parse().ok(),
        ..Stakes::default()
    }
}

#[test]
fn a_sentence_is_written_as_it_was_read() {
    for sentence in [
        "Payments over 1,000 need two people from Finance",
        "Payments over 1,234,567.50 need one person from Büro from Köln",
        "Nobody approves a version that they wrote",
        "Critical approvals last at most an hour",
        "Approvals of payments over 50 last at most 1 day 30 minutes",
        "All plans need nine people",
        "High-risk plans need two people",
        "Each payment over £5,000 needs the CFO",
        "Each payment over 5,000.50 CHF needs two people from Finance",
        "Payments over $1,000 need Carla Díaz",
        "Never make a payment over €20,000",
        "Never deploy",
        "Never pay over 10,000",
        "Never run critical plans",
    ] {
        assert_eq!(sentence.parse::<Rule>().unwrap().to_string(), sentence);
    }
    let typed = " payments  over 1000 need 2 approvers from Finance. ".parse::<Rule>().unwrap();
    assert_eq!(typed.to_string(), "Payments over 1,000 need two people from Finance");
}

#[test]
fn an_unclear_sentence_is_not_guessed_at() {
    for sentence in [
        "",
        "Be careful",
        "Payments over 1.000 need two people",
        "Payments over 1,50 need two people",
        "Payments over -5 need two people",
        "Deletions over 5 need two people",
        "Payments need zero people",
        "Each payment over €5.000 needs the CFO",
        "Each payment over 5k needs the CFO",
        "Each payment over £5,000 EUR needs the CFO",
        "Each payment over £5,000 needs the CFO and the CEO",
        "Never deploy on Fridays",
        "Critical approvals last at most 0s",
    ] {
        assert!(sentence.parse::<Rule>().is_err(), "{sentence}");
    }
}

#[test]
fn only_the_right_people_count_and_each_once() {
    let policy = policy(&[
        "Payments over 1,000 need two people from Finance",
        "Nobody approves a version that they wrote",
    ]);
    assert!(policy.judge(&paying("1000"), &["c"]).is_met());
    assert!(!policy.judge(&paying("1000"), &["author", "stranger"]).is_met());
    for signers in [["a", "a"], ["a", "c"], ["a", "author"]] {
        let verdict = policy.judge(&paying("1000.01"), &signers);
        assert_eq!((verdict.missing, verdict.yet_to_sign), (1, vec!["b".into()]), "{signers:?}");
    }
    assert!(policy.judge(&paying("1000.01"), &["a", "b"]).is_met());
}

#[test]
fn a_rule_that_cannot_be_evaluated_denies() {
    let everyone = ["a", "b", "c"];
    assert!(policy(&["Payments over 5 need one person"]).judge(&paying("lots"), &everyone).denial.is_some());
    assert!(policy(&["A rule of a later day"]).judge(&Stakes::default(), &everyone).denial.is_some());
    assert!(policy(&["Payments need two people"]).judge(&paying("lots"), &everyone).is_met());
}

fn payments(amounts: &[(&str, &str)]) -> Stakes {
    let mut stakes = paying("0");
    for (amount, currency) in amounts {
        let payment = crate::outcome::Amount::new(amount.parse().unwrap(), currency);
        stakes.include_payment(&payment);
        stakes.paid = stakes.paid.map(|sum| sum + payment.amount);
    }
    stakes
}

#[test]
fn only_the_payments_over_a_single_amount_wait() {
    let rules = ["Each payment over £5,000 needs the Legal", "Every payment above EUR 6,000 needs the Legal"];
    let missing = |amounts: &[(&str, &str)], signers: &[&str]| {
        let verdict = policy(&rules).judge(&payments(amounts), signers);
        (verdict.missing, verdict.missing_for_large)
    };
    assert_eq!(missing(&[("5000", "GBP"), ("4000", "£"), ("6000", "EUR")], &["a"]), (0, 0));
    assert_eq!(missing(&[("5000.01", "gbp"), ("4000", "GBP")], &["a"]), (0, 1));
    assert_eq!(missing(&[("5000.01", "GBP"), ("4000", "GBP")], &["c"]), (0, 0));
    assert_eq!(missing(&[("5000.01", "GBP")], &["a"]), (1, 0));
    // No rate is guessed at.
    assert_eq!(missing(&[("1", "JPY")], &["a"]), (1, 0));
    assert_eq!(missing(&[("1", ""), ("1", "GBP")], &["a"]), (0, 1));
}

#[test]
fn a_limit_holds_for_all_runs_together_and_in_its_currency() {
    let limit: Threshold = "$1,000".parse().unwrap();
    assert!(limit.holds(&payments(&[("500", "USD")]), 2));
    assert!(!limit.holds(&payments(&[("500", "USD")]), 3));
    assert!(!limit.holds(&payments(&[("5", "EUR")]), 1));
    assert!(!limit.holds(&paying("lots"), 1));
}

#[test]
fn a_payment_in_cents_is_judged_only_by_an_amount_in_whole_units() {
    let mut action = crate::tool::Action::new(Effect::Payment, "Pay");
    action.decisive.push(crate::tool::Decisive {
        pointer: "/amount_cents".into(),
        decides: crate::tool::Decides::Amount,
        values: vec!["12.50".into()],
    });
    action.in_minor_units = true;
    let (mut stakes, new) = (Stakes::default(), policy(&["Each payment over 1,000 needs two people"]));
    stakes.include(&action);
    let [_, old] = Policy { in_whole_units: Vec::new(), ..new.clone() }.by_reach();
    assert!(new.judge(&stakes, &["a"]).is_whole());
    assert!(old.judge(&stakes, &["a", "b"]).denial.is_some());
}
