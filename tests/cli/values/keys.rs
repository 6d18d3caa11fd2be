use super::*;

fn filter(column: &str, test: &str, value: Value) -> String {
    step("table.filter", json!({ "rows": ROWS, "column": column, "is": test, "value": value }))
}

/// The step with that argument.
fn answered(step: &str, answer: &Value) -> String {
    let (tool, with) = step.split_once("with: ").unwrap();
    let mut with: Value = serde_json::from_str(with).unwrap();
    with[answer["key"].as_str().unwrap()] = answer["value"].clone();
    format!("{tool}with: {with}")
}

fn cells(step: &Value, name: &str) -> String {
    let rows = step["output"]["rows"].as_array().unwrap_or_else(|| panic!("{step}"));
    rows.iter().map(|row| row[name].to_string().replace('"', "")).collect::<Vec<_>>().join(" ")
}

#[test]
fn a_filter_compares_dates_as_dates_and_a_day_has_all_its_hours() {
    let table = "order,placed\no1,29.11.2026 09:00\no2,30.11.2026 14:30\no3,01.12.2026 08:00\no4,\n";
    let many: Vec<String> = (3..99).map(|number| format!("o{number}")).collect();
    let steps = tried(
        table,
        json!(1),
        [
            filter("placed", "at most", json!("2026-11-30")),
            filter("placed", "equal to", json!("30 Nov 2026")),
            filter("placed", "more than", json!("30.11.2026")),
            filter("placed", "none of", json!(["11/30/2026", "2026-12-01"])),
            filter("order", "one of", many.iter().rev().cloned().collect()),
            filter("placed", "less than", json!("today - 14")),
            filter("placed", "equal to", json!("today")),
        ],
    );
    let kept: Vec<String> = steps[..5].iter().map(|step| cells(step, "order")).collect();
    assert_eq!(kept, ["o1 o2", "o2", "o3", "o1 o4", "o3 o4"]);
    for step in &steps[5..] {
        assert_says(
            &step["failure"]["message"],
            "starts with “o1”: “2026-11-29 09:00” (placed in row 1) is a date",
        );
    }
}

#[test]
fn a_long_list_leaves_out_the_same_rows_as_a_short_one() {
    let rows = json!([{ "id": "a", "fee": "$50" }, { "id": "b", "fee": 50 }, { "id": "c", "fee": "$500" }]);
    let none_of = |first: u32| {
        let fees: Vec<u32> = (first..=50).collect();
        step("table.filter", json!({ "rows": rows, "column": "fee", "is": "none of", "value": fees }))
    };
    for step in tried("a,b\nx,1\n", json!(1), [none_of(49), none_of(1)]) {
        assert_eq!(cells(&step, "id"), "c");
    }
}

#[test]
fn a_word_among_amounts_stops_a_threshold_or_a_sum_at_its_row() {
    let rows = json!([{ "charge": "c1", "amount": 250 }, { "charge": "c2", "amount": "40.50" }, { "charge": "c3", "amount": "pending" }]);
    let with = |more: Value| {
        let mut with = json!({ "rows": rows });
        with.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        with
    };
    let steps = tried(
        "a,b\nx,1\n",
        json!(1),
        [
            step("table.filter", with(json!({ "column": "amount", "is": "more than", "value": 100 }))),
            step("table.group", with(json!({ "sum": ["amount"] }))),
            named("numbers", "table.filter", with(json!({ "column": "amount", "is": "a number" }))),
            step(
                "table.group",
                json!({ "rows": "{{ steps.numbers.output.rows }}", "sum": ["amount"], "average": ["amount"], "min": ["amount"] }),
            ),
        ],
    );
    for step in &steps[..2] {
        assert_says(&step["failure"]["message"], "starts with “c3”: “pending” (amount in row 3) is text");
    }
    let totals = ["sum_amount", "average_amount", "min_amount"].map(|name| cells(&steps[3], name));
    assert_eq!(totals, ["290.50", "145.25", "40.50"]);
}

#[test]
fn keys_match_exactly_and_email_addresses_in_any_case() {
    let table =
        "id,mail,name,amount\n001XyZaB,Ana@Example.com,Zoe\u{308},12.50\n001XyZAb,bo@example.com,Bo,900\n";
    let join =
        |on: &str, right: Value| step("table.join", json!({ "left": ROWS, "right": right, "on": [on] }));
    let steps = tried(
        table,
        json!(1),
        [
            join(
                "id",
                json!([{ "id": "001XyZAb", "payee": "South" }, { "id": "001XyZaB", "payee": "North" }]),
            ),
            join("mail", json!([{ "mail": "ana@example.COM", "payee": "North" }])),
            join("name", json!([{ "name": "Zoë", "payee": "North" }])),
            join("amount", json!([{ "amount": "12.5", "payee": "North" }])),
            step(
                "table.group",
                json!({ "rows": [{ "v": "1.1" }, { "v": "1.10" }, { "v": "07" }, { "v": "7" }], "by": ["v"] }),
            ),
        ],
    );
    let payees: Vec<String> = steps[..4].iter().map(|step| cells(step, "payee")).collect();
    assert_eq!(payees, ["North South", "North", "North", "North"]);
    assert_eq!(cells(&steps[4], "count"), "1 1 1 1");
}

#[test]
fn a_doubtful_key_stops_the_step_and_each_answer_that_it_offers_lets_it_go_on() {
    let table = "customer,code,amount,supplier\nK1,7,100,A\nk1,8,50,B\n";
    let join =
        |on: &str, right: Value| step("table.join", json!({ "left": ROWS, "right": right, "on": [on] }));
    let doubtful = [
        (filter("supplier", "none of", json!("A, C")), "looks like a list", ["50", "100 50"]),
        (
            join("customer", json!([{ "customer": "K 1", "region": "N" }])),
            "differ only in capitals or spaces",
            ["100 50", ""],
        ),
        (join("code", json!([{ "code": "007", "region": "N" }])), "differ only in zeros", ["100", ""]),
        (
            join("code", json!([{ "code": 7, "region": "N" }, { "code": 7, "region": "S" }])),
            "rows 1 and 2 of the second table",
            ["100", "100 100"],
        ),
        (filter("customer", "equal to", json!("K1")), "“k1” (customer in row 2) and “K1”", ["100 50", "100"]),
        (
            step("table.group", json!({ "rows": ROWS, "by": ["customer"], "sum": ["amount"] })),
            "“K1” (customer in row 1) and “k1”",
            ["150", "100 50"],
        ),
    ];
    let stopped = tried(table, json!(1), doubtful.iter().map(|(step, ..)| step.clone()));
    let mut again = Vec::new();
    for ((step, words, _), stopped) in doubtful.iter().zip(&stopped) {
        assert_says(&stopped["failure"]["message"], words);
        again.extend(
            stopped["failure"]["answers"].as_array().unwrap().iter().map(|answer| answered(step, answer)),
        );
    }
    let amounts = |step: &Value| {
        cells(step, if step["output"]["rows"][0]["count"].is_null() { "amount" } else { "sum_amount" })
    };
    let expected: Vec<&str> = doubtful.iter().flat_map(|(.., amounts)| *amounts).collect();
    assert_eq!(tried(table, json!(1), again).iter().map(amounts).collect::<Vec<_>>(), expected);
}

#[test]
fn an_item_is_not_done_twice_for_one_address_in_two_spellings() {
    let desk = Desk::new();
    let each = format!(
        "for_each: [Ana@example.com, bo@example.com, ana@example.com]\nitem_key: item\n{}",
        log("{{ item }}")
    );
    desk.run(&desk.approved(&plan(&[each])), 0);
    assert_eq!(desk.logged(), ["Ana@example.com", "bo@example.com"]);
}
