use super::*;

const CHARGES: &str = "id,amount,paid,day,who\nc1,1200.50,TRUE,30.11.2026,Ana\nc2,19.99,FALSE,01.12.2026,Bo\n\
                       c3,8.29,TRUE,15.01.2026,Ana\nc4,,FALSE,,Cy\n";

#[test]
fn arithmetic_is_decimal_and_an_amount_keeps_its_places() {
    let reply = json!({ "noise": 3.3000000000000003, "text": "12.50", "other": "7.50", "year": "2026", "month": "11" });
    assert_filled(
        CHARGES,
        reply,
        &[
            (
                "{{ ROWS[0].amount }} {{ ROWS[0].amount * 2 }} {{ ROWS[0].amount - 0.5 }}",
                Ok("1200.50 2401.00 1200.00"),
            ),
            (
                "{{ (ROWS[1].amount * 100) | int }} {{ ROWS[2].amount * 100 }} {{ 1990 / 100 }}",
                Ok("1999 829 19.90"),
            ),
            ("{{ 1.1 + 2.2 }} {{ IT.noise }} {{ 0.1 + 0.2 == 0.3 }}", Ok("3.3 3.3 true")),
            (
                "{{ (100 / 3 * 3) | int }} {{ 10 / 4 }} {{ 7 // 2 }} {{ -7 % 3 }} {{ 1.1 ** 2 }}",
                Ok("100 2.5 3 2 1.21"),
            ),
            (
                "{{ 2.5 | round }} {{ -2.5 | round }} {{ 2.675 | round(2) }} {{ 1250 | round(-2) }}",
                Ok("3 -3 2.68 1300"),
            ),
            ("{{ 1.01 | round(1, 'ceil') }} {{ 3.3 | round(2) }} {{ -4.20 | abs }}", Ok("1.1 3.30 4.20")),
            (
                "{{ '%.2f|%7.1f|%03d|%s|%%' | format(1.005, IT.text, 7, ROWS[0].amount) }}",
                Ok("1.01|   12.5|007|1200.50|%"),
            ),
            (
                "{{ ROWS | sum(attribute='amount') }} {{ ROWS | map(attribute='amount') | max }}",
                Ok("1228.78 1200.50"),
            ),
            (
                "{{ ROWS[:2] | map(attribute='amount') | join(' ') }} {{ 'EUR ' ~ ROWS[0].amount }}",
                Ok("1200.50 19.99 EUR 1200.50"),
            ),
            (
                "{{ IT.text + IT.other }} {{ IT.text * 2 }} {{ 'INV-' + IT.year }} {{ '-' * 3 }}",
                Ok("20.00 25.00 INV-2026 ---"),
            ),
            ("{{ IT.year + IT.month }}", Err("could add or join them")),
            ("{{ ROWS[3].amount * 100 }}", Err("amount in row 4 is blank, not a number")),
            ("{{ ROWS[3].amount | int }}", Err("is blank")),
            ("{{ ROWS[3].amount | float(0) }}", Ok("0")),
            ("{{ ROWS | sum(attribute='who') }}", Err("“Ana” (who in row 1) is text, not a number")),
            ("{{ ROWS[0].day - 14 }}", Err("is a date, not a number")),
            ("{{ '%d' | format(ROWS[1].amount) }}", Err("not a whole number")),
            ("{{ ROWS[0].amount / 0 }}", Err("divides by 0")),
        ],
    );
}

#[test]
fn lists_are_picked_sorted_and_grouped_by_what_their_values_mean() {
    let reply = json!({ "amounts": ["900", "1000", "95.5"], "days": ["01.12.2026", "30.11.2026"], "ids": ["aB", "Ab"], "mixed": [5, "pending", 7] });
    assert_filled(
        CHARGES,
        reply,
        &[
            ("{{ ROWS | selectattr('paid') | map(attribute='id') | join }}", Ok("c1c3")),
            ("{{ ROWS | selectattr('amount', 'lt', 100) | map(attribute='id') | join }}", Ok("c2c3")),
            (
                "{% for r in ROWS | sort(attribute='amount', reverse=true) %}{{ r.id }}{% endfor %}",
                Ok("c1c2c3c4"),
            ),
            ("{{ IT.amounts | sort | join(' ') }} {{ IT.days | min }}", Ok("95.5 900 1000 30.11.2026")),
            (
                "{% for who, own in ROWS | groupby('who') %}{{ who }} {{ own | sum('amount') }};{% endfor %}",
                Ok("Ana 1208.79;Bo 19.99;Cy 0;"),
            ),
            (
                "{% for r in ROWS %}{% if r.paid %}+{% elif r.amount %}-{% else %}?{% endif %}{% endfor %}",
                Ok("+-+?"),
            ),
            (
                "{% if ROWS[0].who %}to {{ ROWS[0].who }}{% endif %} {{ ROWS[3].day or 'never' }}",
                Ok("to Ana never"),
            ),
            (
                "{% if IT.mixed[1] %}approved{% endif %}",
                Err("“pending” (item 2 of the list) is text, not a yes or no"),
            ),
            ("{{ IT.mixed | max }}", Err("cannot be compared")),
            ("{{ IT.ids | unique | list }}", Err("differ only in capitals or spaces")),
            ("{{ IT.ids | unique(case_sensitive=true) | join }}", Ok("aBAb")),
        ],
    );
}

#[test]
fn the_rest_of_the_template_language_works_on_data() {
    assert_filled(
        CHARGES,
        json!({ "n": 2, "column": "who", "words": " a,b " }),
        &[
            (
                "{% set ns = namespace(t=0) %}{% for r in ROWS[:IT.n] %}{% set ns.t = ns.t + r.amount %}{% endfor %}{{ ns.t }}",
                Ok("1220.49"),
            ),
            (
                "{% macro twice(a, b=2) %}<{{ a * b }}>{% endmacro %}{{ twice(ROWS[1].amount) }}",
                Ok("<39.98>"),
            ),
            (
                "{% macro box() %}[{{ caller() }}]{% endmacro %}{% call box() %}{{ IT.n }}{% endcall %}",
                Ok("[2]"),
            ),
            (
                "{% filter upper %}{{ ROWS[-1][IT.column] }}{% endfilter %}{% set x %}!{% endset %}{{ x }}",
                Ok("CY!"),
            ),
            ("{% for i in range(IT.n) %}{{ loop.index }}{{ ',' if not loop.last }}{% endfor %}", Ok("1,2")),
            (
                "{% with a = IT.words | trim | split(',') %}{{ a | reverse | join }}{{ a[0][0] }}{% endwith %}",
                Ok("baa"),
            ),
            (
                "{% for k, v in IT | items if k == 'n' %}{{ k }}={{ v }}{% endfor %}{{ IT.no | default('!') }}",
                Ok("n=2!"),
            ),
            (
                "{% raw %}{{ x }}{% endraw %} {{ {'a': [1.10, none]} }} {{ ROWS[1].amount | tojson }}",
                Ok("{{ x }} {\"a\":[1.10,null]} 19.99"),
            ),
            (
                "{{ ROWS | batch(3) | map('length') | list }} {{ ROWS[0].who is startingwith 'A' }}",
                Ok("[3,1] true"),
            ),
        ],
    );
}

#[test]
fn a_template_that_is_too_long_or_too_deep_is_refused_at_import() {
    let desk = Desk::bare();
    let check =
        |template: String| desk.check(&[step("data.value", json!({ "value": template }))]).to_string();
    for (template, words) in [
        (format!("{{{{ 1{} }}}}", "+1".repeat(8_000)), "more than 200 operations"),
        (format!("{{{{ inputs{} }}}}", ".a".repeat(8_000)), "more than 200 operations"),
        (format!("{{{{ 'a'{} }}}}", "|trim".repeat(8_000)), "more than 200 operations"),
        (
            format!("{{{{ {}1{} }}}}", "(".repeat(20), format!("{})", "+1".repeat(100)).repeat(20)),
            "more than 200 operations",
        ),
        (
            format!("{{% if false %}}{}{{% endif %}}", "{% elif false %}".repeat(8_000)),
            "more than 200 operations",
        ),
        (format!("{{{{ {}{} }}}}", "[".repeat(100), "]".repeat(100)), "nested more than 24 deep"),
        (format!("{{{{ 1 }}}}{}", "long ".repeat(500_000)), "longer than 2 MB"),
    ] {
        assert!(check(template).contains(words), "{words}");
    }
    let growing = |by: &str| {
        format!(
            "{{% set ns = namespace(x='ab') %}}{{% for i in range(99999) %}}{{% set ns.x = {by} %}}{{% endfor %}}"
        )
    };
    assert_filled(
        CHARGES,
        json!(1),
        &[
            (&format!("{{{{ 1{} }}}}", "+1".repeat(199)), Ok("200")),
            (&growing("[ns.x]"), Err("too large or too deep")),
            (&growing("ns"), Err("too large or too deep")),
            (&growing("ns.x ~ ns.x"), Err("too large or too deep")),
        ],
    );
}

#[test]
fn a_sum_stops_at_amounts_in_different_currencies() {
    let rows = json!([{ "Amount": 5, "Currency": "EUR", "Pounds": 4 }, { "Amount": 6, "Currency": "usd", "Pounds": 4 }]);
    assert_filled(
        "id,amount\na,£10.00\nb,£2.50\n",
        rows,
        &[
            ("{{ ROWS | sum(attribute='amount') }} {{ IT | sum(attribute='Pounds') }}", Ok("12.50 8")),
            (
                "{{ IT | sum(attribute='Amount') }}",
                Err("5 (Amount in row 1) is in EUR and 6 (Amount in row 2) in USD"),
            ),
            ("{{ [ROWS[0].amount, IT[0].Amount] | sum }}", Err("is in £ and 5 (Amount in row 1) in EUR")),
        ],
    );
}
