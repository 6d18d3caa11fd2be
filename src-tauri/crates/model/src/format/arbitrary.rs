//! Plans for property tests: whatever the editor can build, with text that is meant to confuse a parser.
//!
//! Ids are unique and needs name earlier steps, but arguments need not fit their tools.

use crate::plan::{
    Args, Budget, CheckKind, FailurePolicy, Holds, Input, InputType, KEYS, Key, Money, Period, Plan,
    PlanCheck, Question, QuestionType, ReasonRule, Section, SectionKind, Span, Step, Then, ToolCall, Verify,
};
use crate::risk::Risk;
use proptest::collection::vec;
use proptest::option;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use serde::Serialize;
use serde_json::{Value, json};

const WORDS: &[&str] =
    &["Pay", "the", "refund", "Check", "list", "prices.csv", "Größe", "发票", "send", "Ana", "42"];
const TRAPS: &[&str] = &[
    "\n",
    "\n",
    "\n\n",
    "\n\n",
    " ",
    "  ",
    "\t",
    "\r",
    "\u{a0}",
    "\u{2028}",
    "\u{202e}",
    "\u{feff}",
    "\u{85}",
    "😀",
    "# ",
    "## ",
    "### ",
    "## Steps",
    "## Risks",
    "1. ",
    "2) ",
    "- ",
    "- [x] ",
    "[ ] ",
    "> ",
    "---",
    "===",
    "```",
    "~~~",
    "````",
    "```yaml step\n",
    "```yaml check\n",
    "```yaml section\n",
    "```bash\n",
    "\n```\n",
    "tool: file.read",
    "<!-- steps -->",
    "<!--",
    "-->",
    "**",
    "_",
    "`",
    "\\",
    "\"",
    "'",
    ": ",
    " #",
    "|",
    "| a | b |\n|---|---|\n",
    "{{ x }}",
    "&amp;",
    "<b>",
    "[a](b)",
    "Phase 1: ",
    "Step 2. ",
    "T001 ",
    "[P] ",
    "depends on step 1",
    "Plan: ",
    "no",
    "007",
    "1.10",
    "null",
    "true",
    "*a",
    "&a",
    "    ",
];

fn words() -> impl Strategy<Value = String> {
    vec(select(WORDS), 1..5).prop_map(|words| words.join(" "))
}

pub(crate) fn text() -> impl Strategy<Value = String> {
    let piece = prop_oneof![2 => select(WORDS), 3 => select(TRAPS)];
    prop_oneof![3 => words(), 2 => vec(piece, 0..9).prop_map(|pieces| pieces.concat())]
}

fn prose() -> impl Strategy<Value = String> {
    prop_oneof![Just(String::new()), text()]
}

fn arguments() -> impl Strategy<Value = Args> {
    let leaf = prop_oneof![
        4 => text().prop_map(Value::from),
        1 => any::<i32>().prop_map(Value::from),
        1 => any::<i16>().prop_map(|cents| (f64::from(cents) / 100.0).into()),
        1 => any::<Option<bool>>().prop_map(Value::from),
    ];
    let value = leaf.prop_recursive(3, 8, 3, |inner| {
        prop_oneof![
            vec(inner.clone(), 0..3).prop_map(Value::from),
            vec((text(), inner), 0..3).prop_map(Value::from_iter)
        ]
    });
    option::of(value).prop_map(|value| value.map(|value| ("value".to_string(), value)).into_iter().collect())
}

fn call() -> impl Strategy<Value = ToolCall> {
    let write = (text(), text()).prop_map(|(path, content)| ToolCall {
        tool: "file.write".into(),
        with: Args::from_iter([("path".into(), path.into()), ("content".into(), content.into())]),
    });
    prop_oneof![write, arguments().prop_map(|with| ToolCall { tool: "data.value".into(), with })]
}

fn span() -> impl Strategy<Value = Span> {
    (1..200_000_000u64).prop_map(Span::from_millis)
}

fn policy() -> impl Strategy<Value = FailurePolicy> {
    (0..3u32, option::of(span()), any::<bool>(), select(&[Then::Stop, Then::Skip, Then::Rollback][..]))
        .prop_map(|(retries, backoff, repeatable, then)| FailurePolicy { retries, backoff, repeatable, then })
}

fn seldom<S: Strategy>(strategy: S) -> impl Strategy<Value = Option<S::Value>> {
    option::weighted(0.15, strategy)
}

fn verify() -> impl Strategy<Value = Verify> {
    prop_oneof![
        text().prop_map(|check| Verify::Expression { check }),
        (call(), option::of(text())).prop_map(|(ToolCall { tool, with }, check)| Verify::Tool {
            tool,
            with,
            check
        }),
        (words(), text()).prop_map(|(connection, question)| Verify::Model { connection, question }),
    ]
}

fn questions() -> impl Strategy<Value = Vec<Question>> {
    use QuestionType::*;
    let kind = proptest::sample::select(vec![Text, Number, Boolean, Date, Choice, File, Decisions]);
    let reason =
        proptest::sample::select(vec![ReasonRule::Required, ReasonRule::IfRejected, ReasonRule::Optional]);
    let one =
        (kind, text(), any::<bool>(), vec(text(), 0..3), option::of(text()), vec(words(), 0..3), reason);
    vec(one, 1..3).prop_map(|all| {
        let question = |(at, (kind, description, required, options, rows, columns, reason))| Question {
            name: format!("answer_{at}"),
            kind,
            description,
            required,
            options,
            rows,
            columns,
            reason,
        };
        all.into_iter().enumerate().map(question).collect()
    })
}

/// A value for the key, as it is stored.
fn stored(key: &Key) -> BoxedStrategy<Value> {
    fn json<T: Serialize + std::fmt::Debug>(of: impl Strategy<Value = T> + 'static) -> BoxedStrategy<Value> {
        of.prop_map(|it| json!(it)).boxed()
    }
    match key.holds {
        Holds::Text(_)
        | Holds::Prose(_)
        | Holds::Expression(_)
        | Holds::Condition(_)
        | Holds::Check(_)
        | Holds::List(_) => json(text()),
        Holds::Flag(_) => json(Just(true)),
        Holds::Count(_) => json(0..99u32),
        Holds::Span(_) => json(span()),
        Holds::Call(_) => json(call()),
        Holds::Verify(_) => json(verify()),
        Holds::Policy(_) => json(policy()),
        Holds::Questions(_) => json(questions()),
        // It comes with its arguments.
        Holds::Tool(_) => Just(Value::Null).boxed(),
    }
}

fn step() -> impl Strategy<Value = Step> {
    let keys: Vec<_> = KEYS.iter().map(|key| seldom((Just(key.name), stored(key)))).collect();
    let leaf = (text(), prose(), option::of(call()), keys, seldom(any::<bool>())).prop_map(
        |(title, description, call, keys, ticked)| {
            let mut step = json!(Step { title, description, ticked, ..Step::default() });
            keys.into_iter().flatten().for_each(|(name, value)| step[name] = value);
            let step: Step = serde_json::from_value(step).unwrap();
            match call {
                Some(ToolCall { tool, with }) => Step { tool: Some(tool), with, owner: None, ..step },
                None => step,
            }
        },
    );
    leaf.boxed().prop_recursive(2, 6, 3, |inner| {
        (inner.clone(), vec(inner, 1..4)).prop_map(|(phase, children)| Step {
            tool: None,
            with: Args::new(),
            children,
            ..phase
        })
    })
}

/// Names the steps, and lets each wait for the one before or, where `choices` say so, for another or none.
fn link(steps: &mut [Step], prefix: &str, choices: &mut impl Iterator<Item = Option<Index>>) {
    for (position, step) in steps.iter_mut().enumerate() {
        let id = |position: usize| format!("{prefix}_{position}");
        let needed = choices.next().flatten().map_or(position, |choice| choice.index(position + 1));
        step.needs = needed.checked_sub(1).map(id).into_iter().collect();
        step.id = id(position);
        link(&mut step.children, &id(position), choices);
    }
}

fn section() -> impl Strategy<Value = Section> {
    let standard = select(&SectionKind::STANDARD[..]);
    let named = prop_oneof![
        4 => standard.clone().prop_map(|(kind, heading)| (kind, heading.to_string())),
        1 => (standard, text()).prop_map(|((kind, _), heading)| (kind, heading)),
        2 => text().prop_map(|heading| (SectionKind::Other, heading)),
    ];
    (named, prose()).prop_map(|((kind, heading), body)| Section { kind, heading, body })
}

fn inputs() -> impl Strategy<Value = Vec<Input>> {
    let typed = prop_oneof![
        text().prop_map(|text| (InputType::Text, Value::from(text))),
        any::<i32>().prop_map(|number| (InputType::Number, number.into())),
        any::<bool>().prop_map(|value| (InputType::Boolean, value.into())),
        Just((InputType::Date, "2026-11-30".into())),
    ];
    vec((typed, any::<bool>(), prose()), 0..3).prop_map(|inputs| {
        let input = |(name, ((kind, default), has_default, description)): (&str, ((_, Value), bool, _))| {
            Input { name: name.into(), kind, default: has_default.then_some(default), description }
        };
        ["month", "Account no"].into_iter().zip(inputs).map(input).collect()
    })
}

pub(crate) fn plan() -> impl Strategy<Value = Plan> {
    let cost =
        (0..100_000i64, 0..4u32).prop_map(|(units, scale)| Money(rust_decimal::Decimal::new(units, scale)));
    let budget = (seldom(1..500u32), seldom(cost), seldom(span()))
        .prop_map(|(max_steps, max_cost, max_wall_time)| Budget { max_steps, max_cost, max_wall_time });
    let check = (select(&[CheckKind::Assumption, CheckKind::Validation][..]), text(), text())
        .prop_map(|(kind, text, check)| PlanCheck { kind, text, check });
    let head = (
        text(),
        budget,
        inputs(),
        seldom(policy()),
        seldom(select(&[Risk::Low, Risk::High, Risk::Critical][..])),
        seldom(select(&Period::ALL[..])),
    );
    let front_matter = select(&["", "", "author: Ana\ntags:\n  - money"][..]);
    let steps = (vec(step(), 0..5), vec(seldom(any::<Index>()), 12));
    (
        head,
        front_matter,
        prose(),
        vec(section(), 0..4),
        prop::bool::weighted(0.8),
        steps,
        seldom(vec(check, 1..3)),
    )
        .prop_map(
            |(
                (title, budget, inputs, on_failure, risk, recurring),
                front_matter,
                intro,
                mut sections,
                has_section,
                (mut steps, choices),
                checks,
            )| {
                link(&mut steps, "s", &mut choices.into_iter());
                if has_section {
                    let section =
                        Section { kind: SectionKind::Steps, heading: "Steps".into(), body: String::new() };
                    sections.insert(sections.len() / 2, section);
                }
                let (front_matter, checks) = (front_matter.into(), checks.unwrap_or_default());
                Plan {
                    title,
                    budget,
                    inputs,
                    on_failure,
                    risk,
                    recurring,
                    front_matter,
                    intro,
                    sections,
                    steps,
                    checks,
                }
            },
        )
}

/// The same cases on every run. `PROPTEST_CASES` asks for more of them.
pub(crate) fn config(cases: u32) -> ProptestConfig {
    let cases = std::env::var("PROPTEST_CASES").ok().and_then(|cases| cases.parse().ok()).unwrap_or(cases);
    let rng_seed = proptest::test_runner::RngSeed::Fixed(2026);
    ProptestConfig { cases, rng_seed, failure_persistence: None, ..ProptestConfig::default() }
}
