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
        key().prop_map(|column| Reference::Row { path: vec![column] }),
    ]
}

fn value() -> impl Strategy<Value = Expression> {
    prop_oneof![
        crate::format::arbitrary::text().prop_map(|text| Expression::Text { text }),
        Just(Expression::Text { text: "a\" and $0 {{ }}".into() }),
        // With zero, a hundred or a sign, some forms are those of others, such as "is empty".
        any::<u32>().prop_map(|number| Expression::Number { digits: format!("{number}.50") }),
        reference().prop_map(|reference| Expression::Reference { reference }),
    ]
}

fn worked(part: impl Strategy<Value = Expression>) -> impl Strategy<Value = Expression> {
    (select(Operation::ALL), vec(part, 3)).prop_map(|(by, mut parts)| {
        parts.truncate(by.form().matches('$').count());
        Expression::Worked { by, parts }
    })
}

fn in_brackets(expression: &Expression) -> String {
    match expression {
        Expression::Worked { by, parts } => {
            format!("({})", filled_in(by.form(), &parts.iter().map(in_brackets).collect::<Vec<_>>()))
        }
        value => format!("({value})"),
    }
}

fn read(text: &str) -> Option<Expression> {
    Term::read(text).expression
}

proptest! {
    #![proptest_config(config(500))]

    #[test]
    fn what_is_chosen_from_a_menu_reads_back_as_the_same_choice(built in worked(value())) {
        prop_assume!(!matches!(&built, Expression::Worked { by: Operation::Negated, parts } if matches!(parts[0], Expression::Number { .. })));
        let from_window: Expression = serde_json::from_str(&json!(built).to_string()).unwrap();
        prop_assert_eq!(Formula::of(&from_window).whole.expression, Some(built.clone()));
        prop_assert_eq!(Formula::in_braces(&from_window).whole.expression, Some(built));
    }

    #[test]
    fn neither_writing_nor_reading_changes_the_order_of_work(built in value().prop_recursive(3, 12, 3, worked)) {
        let meant = Shape::read(&in_brackets(&built));
        let written = Formula::of(&built);
        prop_assert!(meant.is_some() && Shape::read(&written.text) == meant, "{}", written.text);
        prop_assert!(Shape::read(&in_brackets(&written.whole.expression.unwrap())) == meant, "{}", written.text);
    }
}

#[test]
fn every_form_can_be_parsed() {
    assert_eq!(FORMS.len(), Operation::ALL.len());
}

#[test]
fn expressions_as_agents_write_them_are_put_in_words_and_no_other_is_passed_off_as_simpler() {
    let subject = json!({ "is": "reference", "reference": { "from": "this_step", "path": ["text"] } });
    assert_eq!(
        json!(read("{{ output.text|length>0 }}")),
        json!({ "is": "worked", "by": "filled", "parts": [subject] })
    );
    assert_eq!(
        json!(read("output.text > -2.50")),
        json!({ "is": "worked", "by": "above", "parts": [subject, { "is": "number", "digits": "-2.50" }] })
    );
    for formula in [
        "output.a > 1 or true",
        "output.a > 1 + 1",
        "(row.Amount * row[\"Rate in €\"]) | round(2)",
        "row.a - (row.b - row.c)",
        "\"late\" if days_between(row.Due, today) > 14 else \"\"",
    ] {
        assert_eq!(read(formula).map(|it| it.to_string()).as_deref(), Some(formula));
    }
    for formula in [
        "not output.a == 1",
        "output.a | int > 1",
        "output.a | round(2, 'floor')",
        "1 < output.a < 3",
        "1 if output.a",
        "other == 1",
        "part_0",
        "output.a > 1 ?",
        "output.a > 1e3",
        "output['0'] > 1",
        "",
    ] {
        assert_eq!(read(formula), None, "{formula}");
    }
}

#[test]
fn the_placeholders_of_a_template_are_found_among_statements_and_before_a_slip() {
    let formula = Formula::read("{% if x %}é {{ item.to }}{% endif %} {{ '}}' }} {{ ?".into());
    let item = Expression::Reference { reference: Reference::Item { path: vec!["to".into()] } };
    let braces = Expression::Text { text: "}}".into() };
    let found: Vec<_> =
        formula.placeholders.iter().map(|(text, it)| (&**text, it.expression.as_ref())).collect();
    assert_eq!(found, [("{{ '}}' }}", Some(&braces)), ("{{ item.to }}", Some(&item))]);
    assert_eq!(Formula::in_braces(&item).text, "{{ item.to }}");
}
