use super::*;
use crate::format::arbitrary::config;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::json;

fn reference() -> impl Strategy<Value = Reference> {
    let key = || select(&["text", "row-count", "0", "Preis in €", "and"][..]).prop_map(String::from);
    prop_oneof![
        key().prop_map(|name| Reference::Input { name }),
        (key(), vec(key(), 0..4)).prop_map(|(id, path)| Reference::Step { id, path }),
        vec(key(), 0..4).prop_map(|path| Reference::ThisStep { path }),
    ]
}

fn condition() -> impl Strategy<Value = Condition> {
    let value = prop_oneof![
        crate::format::arbitrary::text().prop_map(Operand::Text),
        Just(Operand::Text("a\" and $s {{".into())),
        // With zero, two of the forms are those of "is empty" and "is not empty".
        any::<i32>().prop_map(|number| Operand::Number((number | 1).into())),
        reference().prop_map(Operand::Reference),
    ];
    (reference(), select(&FORMS[..]), value).prop_map(|(subject, (test, form), value)| Condition {
        subject,
        test,
        value: if form.contains("$v") { value } else { Operand::Text(String::new()) },
    })
}

proptest! {
    #![proptest_config(config(500))]

    #[test]
    fn a_check_built_in_words_reads_back_as_the_same_words(conditions in vec(condition(), 1..4)) {
        let from_window: Vec<Condition> = serde_json::from_str(&json!(conditions).to_string()).unwrap();
        prop_assert_eq!(Formula::of_conditions(&from_window).conditions, Some(conditions));
    }
}

#[test]
fn checks_as_agents_write_them_are_put_in_words_and_no_other_is_passed_off_as_simpler() {
    let subject = json!({ "from": "this_step", "path": ["text"] });
    assert_eq!(
        json!(conditions("{{ output.text|length>0 }}")),
        json!([{ "subject": subject, "test": "filled", "value": "" }])
    );
    let read: Condition =
        serde_json::from_value(json!({ "subject": subject, "test": "above", "value": -2.5 })).unwrap();
    assert_eq!(conditions("output.text > -2.5"), Some(vec![read]));
    for formula in [
        "output.a > 1 or true",
        "not output.a == 1",
        "output.a > 1 + 1",
        "output.a | int > 1",
        "other == 1",
        "output.a > 1 ?",
        "output.a > 1.50",
        "output['0'] > 1",
        "",
    ] {
        assert_eq!(conditions(formula), None, "{formula}");
    }
}

#[test]
fn the_placeholders_of_a_template_are_found_among_statements_and_before_a_slip() {
    let formula = Formula::read("{% if x %}é {{ item.to }}{% endif %} {{ '}}' }} {{ ?".into());
    let item = Reference::Item { path: vec!["to".into()] };
    let found: Vec<_> =
        formula.placeholders.iter().map(|(text, it)| (&**text, it.reference.as_ref())).collect();
    assert_eq!(found, [("{{ '}}' }}", None), ("{{ item.to }}", Some(&item))]);
    assert_eq!(Formula::of_reference(&item).text, "{{ item.to }}");
}
