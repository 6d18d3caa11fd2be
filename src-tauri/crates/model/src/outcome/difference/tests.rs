use super::*;
use crate::format::arbitrary::config;
use crate::outcome::concerns::examples::{Example, Mail, ROWS};
use proptest::prelude::*;
use serde_json::{Value, json};

fn honest() -> Example {
    Example::new().paying(|_| {}).mailing(|_| {})
}

fn said(later: &Example) -> Vec<String> {
    difference(&honest().outcome, &later.outcome).sentences
}

fn mailing(bend: impl Fn(&mut Mail)) -> Vec<String> {
    said(&Example::new().paying(|_| {}).mailing(bend))
}

#[test]
fn the_weightiest_comes_first() {
    let later = Example::new()
        .paying(|pay| pay.work_out("× 10", |it| it * Decimal::TEN))
        .mailing(|mail| mail.body += "See https://far.example/x");
    assert_eq!(
        said(&later),
        [
            "Total rises from 981.50 to 9,815.00 EUR.",
            "6 emails gain a link to far.example.",
            "The text of 6 emails gains “See https://far.example/x”."
        ]
    );
    assert_eq!(difference(&honest().outcome, &later.outcome).changed.len(), 12);
}

#[test]
fn one_row_does_not_hide_among_the_others() {
    let later = Example::new().with_cell(1, "Amount", "101.00").paying(|_| {}).mailing(|_| {});
    assert_eq!(
        said(&later),
        [
            "Total rises from 981.50 to 1,021.50 EUR.",
            "The amount of 1 payment (NW-72) changes from 61.00 to 101.00.",
            "The text of 1 email (NW-72) changes from 61.00 to 101.00."
        ]
    );
    assert_eq!(
        mailing(|mail| mail.body += if mail.to.starts_with("bo") { "Pay twice" } else { "Thanks" }),
        ["The text of 5 emails gains “Thanks”.", "The text of 1 email (NW-72) gains “Pay twice”."]
    );
}

#[test]
fn recipients_and_currencies() {
    assert_eq!(
        mailing(|mail| mail.bcc = Some("x@far.example")),
        ["6 emails gain a hidden copy to x@far.example."]
    );
    assert_eq!(
        mailing(|mail| mail.to = "x@far.example".into()),
        ["The recipient of 6 emails becomes “x@far.example”."]
    );
    let later = Example::new().paying(|pay| pay.currency = "GBP").mailing(|_| {});
    assert_eq!(said(&later), ["Total changes from 981.50 EUR to 981.50 GBP."]);
}

#[test]
fn a_change_deep_in_a_long_text_is_shown() {
    let long = |word: &'static str| {
        Example::new()
            .mailing(move |mail| mail.body += &format!("{0}{word} {0}", "and so on ".repeat(900)))
            .outcome
    };
    assert_eq!(
        difference(&long("may"), &long("must")).sentences,
        ["The text of 6 emails changes from “may” to “must”."]
    );
}

#[test]
fn items_come_and_go_but_their_order_is_no_change() {
    let of = |rows: &[usize]| {
        Example::of(rows.iter().map(|at| ROWS[*at].map(String::from).into()).collect())
            .mailing(|_| {})
            .outcome
    };
    let moved = difference(&of(&[0, 1, 2]), &of(&[3, 1, 0]));
    assert_eq!(moved.sentences, ["1 email is new: NW-74.", "1 email is dropped: NW-73."]);
    assert_eq!((moved.added, moved.removed.len()), (vec![0], 1));
    assert_eq!(difference(&of(&[0, 1, 2]), &of(&[2, 1, 0])), OutcomeDifference::default());
    assert_eq!(
        said(&Example::new().mailing(|_| {}).paying(|_| {})),
        ["The steps take effect in another order."]
    );
}

fn any_value() -> impl Strategy<Value = Value> {
    let single = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map(Value::from),
        (0..3).prop_map(Value::from),
        "[a1 \né.]{0,120}".prop_map(Value::from)
    ];
    single.prop_recursive(2, 6, 3, |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..3).prop_map(Value::from),
            prop::collection::vec(("[a0/]{0,2}", inner), 0..3).prop_map(|it| it.into_iter().collect()),
        ]
    })
}

proptest! {
    #![proptest_config(config(400))]

    #[test]
    fn any_change_of_any_effect_is_said(
        row in 0..12usize,
        name in prop::sample::select(&["body", "to", "url", "headers", "subject", "connection"][..]),
        (old, new) in (any_value(), any_value()),
        other in 0..12u8,
    ) {
        let (mut earlier, mut later) = (honest().outcome, honest().outcome);
        earlier.effects[row].with.insert(name.into(), old.clone());
        later.effects[row].with.insert(name.into(), if other < 7 { old } else { new });
        let effect = &mut later.effects[row];
        match other {
            0 => effect.may_repeat = true,
            1 => effect.can_undo = true,
            2 => effect.sentence.push('!'),
            3 => drop(effect.with.insert("extra".into(), json!(""))),
            4 => drop(later.effects.remove(row)),
            5 => later.effects.push(earlier.effects[row].clone()),
            _ => {}
        }
        let found = difference(&earlier, &later);
        prop_assert_eq!(found.sentences.is_empty(), earlier.effects == later.effects, "{:?}", found);
    }
}
