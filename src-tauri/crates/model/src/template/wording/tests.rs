use super::super::rewrite::{Form, rewrite};
use super::super::{Describer, ENGINE};
use super::condition_in_words;
use crate::format::arbitrary::config;
use crate::plan::{Args, Outline, Plan, Step};
use proptest::prelude::*;
use proptest::sample::select;
use std::collections::HashMap;

fn plan() -> Plan {
    let step = |id: &str| Step { id: id.into(), ..Step::default() };
    Plan { steps: vec![step("a"), Step { for_each: Some("[1]".into()), ..step("b") }], ..Plan::default() }
}

fn described(outline: &Outline, tool: &str, argument: &str, template: &str) -> String {
    let with = Args::from_iter([(argument.into(), template.into())]);
    let (shown, _) = Describer::new(&Args::new(), outline).arguments(tool, &with);
    shown[argument].as_str().unwrap().into()
}

#[test]
fn every_part_of_a_template_is_in_its_words() {
    let plan = plan();
    let outline = Outline::new(&plan);
    for (template, words) in [
        ("{{ item.amount }}", "‹the item’s amount›"),
        ("{{ item.amount * 10 }}", "‹the item’s amount × 10›"),
        ("{{ (item.net + 1.50) | round(2) }}", "‹(the item’s net + 1.50), rounded to 2 places›"),
        ("{{ '%.2f' | format(item.net) }}", "‹the item’s net, written with 2 decimals›"),
        ("{{ item.to | default('x@y.org') }}", "‹the item’s to, or “x@y.org” if it has no value›"),
        ("{{ 5 if item.n > 1 else 7 }}", "‹5 if the item’s n is more than 1, otherwise 7›"),
        ("{{ steps.a.output.rows[0]['E mail'] }}", "‹“E mail” of entry 1 of rows from step 1›"),
        ("Sent {{- steps.b.output.done }}{# x #}", "Sent‹the number done in step 2›"),
        ("{{ item.a ~ '›' }} ‹b›", "‹the item’s a followed by “⟨U+203A⟩”› ⟨U+2039⟩b⟨U+203A⟩"),
        (
            "Hi{% for row in steps.a.output %} {{ row.name }}{% endfor %}",
            "‹“Hi” [for each row in the result of step 1: “ ” [the row’s name]]›",
        ),
        ("{% do item.x() %}", "‹the formula “{% do item.x() %}”›"),
    ] {
        assert_eq!(described(&outline, "file.write", "content", template), words);
    }
    assert_eq!(
        condition_in_words("item.n>=5 and 'x' not in steps.a.output.text", &outline),
        "‹the item’s n› is at least 5 and “x” is not in ‹text from step 1›"
    );
}

#[test]
fn words_add_no_parts_to_an_address() {
    let plan = plan();
    let shown = described(&Outline::new(&plan), "http.request", "url", "/a/{{ item.id ~ '/b?c=1' }}");
    assert_eq!(shown, "/a/‹the item’s id followed by “／b？c＝1”›");
}

/// Few names and many shapes, some of which imitate the words for others, so that near misses are common.
fn expressions() -> impl Strategy<Value = String> {
    const NAMES: &[&str] = &[
        "item",
        "item.a",
        "item.b",
        "item['a of the item']",
        "inputs.a",
        "output",
        "evidence.a",
        "row",
        "yes",
        "steps.a.output",
        "steps.a.output.done",
        "steps.b.output.done",
        "steps.c.output",
        "1",
        "2",
        "1.0",
        "'1'",
        "'a'",
        "'a”, “a'",
        "'\"'",
        "'＂'",
        "'\\n'",
        "'↵'",
        "true",
        "none",
    ];
    const OF_ONE: &[&str] = &[
        "(not $)",
        "(-$)",
        "($).a",
        "($).length",
        "($)[0]",
        "($)['0']",
        "($)[1:]",
        "($)[:1]",
        "($ | length)",
        "($ | round)",
        "($ | upper)",
        "($ | sum)",
        "($ | title)",
        "($ is defined)",
        "($ is not defined)",
        "[$]",
        "range($)",
    ];
    const OF_TWO: &[&str] = &[
        "($ + $)",
        "($ - $)",
        "($ * $)",
        "($ / $)",
        "($ // $)",
        "($ % $)",
        "($ ** $)",
        "($ ~ $)",
        "($ and $)",
        "($ or $)",
        "($ == $)",
        "($ != $)",
        "($ < $)",
        "($ <= $)",
        "($ in $)",
        "($ not in $)",
        "($ if $)",
        "($ | default($))",
        "($ | round($))",
        "($ | sum(attribute=$))",
        "($ | sort(reverse=$))",
        "($ is like($))",
        "($)[$]",
        "[$, $]",
        "{ $: $ }",
    ];
    const OF_THREE: &[&str] = &["($ if $ else $)", "($ < $ < $)", "($ | replace($, $))"];
    let shapes = [OF_ONE, OF_TWO, OF_THREE].concat();
    select(NAMES).prop_map(String::from).prop_recursive(3, 6, 2, move |inner| filled(shapes.clone(), inner))
}

fn filled(shapes: Vec<&'static str>, part: BoxedStrategy<String>) -> impl Strategy<Value = String> {
    (select(shapes), [part.clone(), part.clone(), part]).prop_map(|(shape, parts)| {
        parts.iter().fold(shape.into(), |text: String, it| text.replacen('$', it, 1))
    })
}

fn templates() -> impl Strategy<Value = String> {
    let shapes = vec![
        "{{ $ }}",
        "{{ $ }}",
        "a {{ $ }}",
        "a {{- $ }}",
        "{{ $ }}{{ $ }}",
        "‹the item›{{ $ }}",
        "{{ item }}{{ $ }}",
        "{% if $ %}a{% endif %}",
        "{% if $ %}a{% else %}{{ $ }}{% endif %}",
        "{% if $ %}a{% endif %}{{ $ }}",
        "{% for row in $ %}{{ $ }}{% endfor %}",
        "{% for row in $ if $ %}a{% endfor %}",
        "{% set row = $ %}{{ $ }}",
        "{% with row = $ %}{{ $ }}{% endwith %}",
    ];
    filled(shapes, expressions().boxed())
}

/// What runs is the rewritten source, so sources that read alike must be rewritten alike.
fn never_alike(
    sources: Vec<String>,
    form: Form,
    words: impl Fn(&str) -> String,
) -> Result<(), TestCaseError> {
    let mut seen = HashMap::new();
    for source in sources {
        let meaning = rewrite(&source, form, ENGINE.syntax()).unwrap();
        let (other, its_meaning) = seen.entry(words(&source)).or_insert((source.clone(), meaning.clone()));
        prop_assert_eq!(&meaning, its_meaning, "{} and {} read alike", source, other);
    }
    Ok(())
}

proptest! {
    #![proptest_config(ProptestConfig { max_shrink_iters: 0, ..config(1) })]

    #[test]
    fn templates_that_differ_in_meaning_never_read_alike(all in prop::collection::vec(templates(), 2000)) {
        let plan = plan();
        let outline = Outline::new(&plan);
        never_alike(all, Form::Text, |template| super::template_in_words(template, &outline))?;
    }

    #[test]
    fn conditions_that_differ_in_meaning_never_read_alike(all in prop::collection::vec(expressions(), 2000)) {
        let plan = plan();
        let outline = Outline::new(&plan);
        never_alike(all, Form::Expression, |condition| condition_in_words(condition, &outline))?;
    }
}
