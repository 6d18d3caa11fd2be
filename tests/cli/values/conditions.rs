use super::*;

#[test]
fn values_are_compared_as_what_they_plainly_spell() {
    let reply = json!({
        "balance": "12.50", "grouped": "1,200.50", "unclear": "1,500", "none": null, "gap": "n/a", "word": "pending",
        "flag": "FALSE", "at": "2026-11-30T14:30:00Z", "later": "2026-11-30T15:45:00+01:00", "slashed": "01/02/2026",
        "month": "03", "mail": "Ana@Example.com", "accent": "Zoe\u{308}", "status": "Paid", "rate": "9 pct",
    });
    assert_filled(
        "a,b\nx,1\n",
        reply,
        &[
            (
                "{{ [IT.balance >= 5000, IT.balance == 12.5, IT.grouped > 999, IT.month == 3] }}",
                Ok("[false,true,true,true]"),
            ),
            (
                "{{ [IT.none > 0, IT.none < 0, IT.gap >= 0, IT.gap <= 0, IT.gap == 0] }}",
                Ok("[false,false,false,false,false]"),
            ),
            ("{{ [IT.flag == false, not IT.flag, IT.flag is true] }}", Ok("[true,true,false]")),
            (
                "{{ [IT.at <= '30.11.2026', IT.at == '30 Nov 2026', IT.at > '2026-11-30'] }}",
                Ok("[true,true,false]"),
            ),
            ("{{ [IT.later > IT.at, IT.slashed < '2026-06-30'] }}", Ok("[true,true]")),
            (
                "{{ [IT.mail == 'ana@example.com', IT.accent == 'Zoë', IT.month == '3'] }}",
                Ok("[true,true,false]"),
            ),
            (
                "{{ [IT.status is like 'paid', IT.status is sameas 'paid', IT.status is containing 'AI'] }}",
                Ok("[true,false,true]"),
            ),
            ("{{ [IT.balance in [1, 12.5], IT.word is number, IT.at is date] }}", Ok("[true,false,true]")),
            ("{{ IT.word > 100 }}", Err("“pending” (the result’s word) is text and 100 is a number")),
            ("{{ IT.word != 0 }}", Err("cannot be compared")),
            ("{{ IT.at < 'today - 14' }}", Err("is a date and “today - 14” is text")),
            ("{{ IT.at == 'today' }}", Err("cannot be compared")),
            ("{{ IT.unclear > 100 }}", Err("could mean 1500 or 1.5")),
            ("{{ IT.balance > '1.000' }}", Err("could mean 1 or 1000")),
            ("{{ IT.slashed < '2026-01-15' }}", Err("could mean 2026-02-01 or 2026-01-02")),
            ("{{ IT.status == 'paid' }}", Err("differ only in capitals or spaces")),
            ("{{ IT.rate > '10 pct' }}", Err("neither numbers nor dates")),
            ("{{ IT.balanse > 0 }}", Err("no value: “balanse”. The nearest name is “balance”")),
            ("{{ '' in IT.word }}", Err("is blank")),
        ],
    );
}

#[test]
fn a_row_goes_ahead_only_on_a_yes() {
    let desk = Desk::new();
    let each = |when: &str| {
        let log = log("{{ item.charge }}");
        let each = format!("for_each: steps.read.output.rows\nwhen: {when}\n{log}");
        let run = id(
            &desk
                .call(&[
                    "run",
                    &desk.approved(&plan(&[named("read", "table.read", json!({ "path": "in.csv" })), each])),
                ])
                .json,
            "run",
        );
        (desk.logged(), desk.show(&run).to_string())
    };
    desk.write("in.csv", "charge,approved,amount\nc1,TRUE,40\nc2,FALSE,250\nc3,Y,-15\nc4,N,1\n");
    assert_eq!(each("item.approved").0, ["c1", "c3"]);
    let (logged, shown) = each("item.amount");
    assert_eq!(logged.len(), 2);
    assert!(shown.contains("(the item’s amount) is a number, not a yes or no"), "{shown}");
}

#[test]
fn kinds_that_cannot_fit_are_found_before_a_run() {
    let desk = Desk::bare();
    let problems = |key: &str| {
        let steps =
            plan(&[named("read", "table.read", json!({ "path": "in.csv" })), format!("{key}\n{}", log("x"))]);
        let inputs =
            "---\ninputs:\n  day: { type: date }\n  limit: { type: number }\n  note: { type: text }\n---\n";
        std::fs::write(desk.root().join("plan.md"), inputs.to_owned() + &steps).unwrap();
        let ended = desk.call(&["plan", "check", "plan.md"]);
        (ended.exit != 0).then(|| ended.json.to_string())
    };
    for (key, words) in [
        ("when: inputs.day > 5", "the input day is a date and 5 is a number"),
        ("when: inputs.note == 'a' or inputs.day < 'today'", "“today” is text"),
        ("when: steps.read.output.count", "is a number, not a yes or no"),
        ("when: steps.read.output.rows > inputs.limit", "is a list"),
        ("check: output.bytes + inputs.day > 0", "is a date, not a number"),
    ] {
        assert!(problems(key).is_some_and(|said| said.contains(words)), "{key}: {:?}", problems(key));
    }
    let fitting =
        "when: inputs.note > inputs.limit and inputs.day <= '30.11.2026' and steps.read.output.rows[0].ok";
    assert_eq!(problems(fitting), None);
}

#[test]
fn a_condition_gives_one_answer_as_a_when_as_a_check_and_in_a_filter() {
    let values = json!([
        5,
        12.5,
        -15,
        1500,
        "12.50",
        "5",
        "007",
        "1,500",
        "1.500",
        "1,200.50",
        "$20",
        "",
        null,
        "n/a",
        "pending",
        "Paid",
        "paid",
        "a@b.co",
        "A@B.CO",
        true,
        "FALSE",
        "2026-11-30",
        "30.11.2026",
        "2026-11-30 14:30",
        "01/02/2026",
        "today",
    ]);
    let tests = [
        ("equal to", "=="),
        ("not equal to", "!="),
        ("more than", ">"),
        ("at least", ">="),
        ("less than", "<"),
        ("at most", "<="),
        ("containing", "is containing"),
    ];
    let (values, mut random) = (values.as_array().unwrap(), fastrand::Rng::with_seed(13));
    // Neighbours are of one kind, so that most comparisons have an answer.
    let cases: Vec<_> = (0..120)
        .map(|_| {
            let at = random.usize(..values.len());
            let other =
                if random.u8(..4) == 0 { random.usize(..values.len()) } else { at + random.usize(..4) };
            (at, tests[random.usize(..tests.len())], &values[other % values.len()])
        })
        .collect();
    let steps = cases.iter().flat_map(|(at, (words, sign), value)| {
        let typed = if value.is_null() { "none".into() } else { value.to_string() };
        let condition = json!(in_full(&format!("IT[{at}].cell {sign} {typed}")));
        let (note, rows) =
            (step("data.value", json!({ "value": 1 })), in_full(&format!("{{{{ [IT[{at}]] }}}}")));
        let filter =
            step("table.filter", json!({ "rows": rows, "column": "cell", "is": words, "value": value }));
        [format!("when: {condition}\n{note}"), format!("check: {condition}\n{note}"), filter]
    });
    let steps = tried("a,b\nx,1\n", values.iter().map(|value| json!({ "cell": value })).collect(), steps);

    let mut answers = std::collections::HashSet::new();
    for (case, steps) in cases.iter().zip(steps.chunks(3)) {
        let is_stop =
            |step: &Value| step["failure"]["message"].as_str().is_some_and(|it| it.contains("worked out"));
        let [when, check] =
            [0, 1].map(|at| (!is_stop(&steps[at])).then(|| steps[at]["status"] == "completed"));
        let filter = steps[2]["output"]["count"].as_u64().map(|count| count == 1);
        assert_eq!((when, check), (filter, filter), "{} {case:?}: {steps:?}", values[case.0]);
        answers.insert(filter);
    }
    assert_eq!(answers.len(), 3);
}
