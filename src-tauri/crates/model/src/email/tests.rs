use super::*;
use crate::template::Scope;
use proptest::prelude::*;
use serde_json::json;

fn filled(with: Value, item: Value) -> Args {
    Scope::default().with("item", &item).fill(SEND_EMAIL, with.as_object().unwrap()).unwrap()
}

fn letter(with: Value) -> Result<Letter, String> {
    Letter::of(&filled(with, Value::Null))
}

fn invoices() -> Value {
    json!([
        { "Invoice": "A-1", "Due": "2026-11-03", "Amount": 1200.5, "Note": "slow" },
        { "Invoice": "<b>", "Due": "2026-11-30 14:30", "Amount": "0.005", "Note": null },
    ])
}

#[test]
fn marks_become_html_and_leave_the_twin() {
    let body =
        "# Hello\nPay **now**,\n  or 2 * 3 ** later\n\n- one\n- two\n\n3. three\n4. four\n\\- C:\\data";
    let letter = letter(json!({ "body": body, "formatted": true })).unwrap();
    assert_eq!(
        letter.text(),
        "Hello\n\nPay now,\n  or 2 * 3 ** later\n\n- one\n- two\n\n3. three\n4. four\n\n- C:\\data"
    );
    let html = letter.html();
    for part in
        [">Hello</h1>", "Pay <strong>now</strong>,<br>", "<li>two</li>", "<ol start=\"3\"", ">- C:\\data</p>"]
    {
        assert!(html.contains(part), "{part} in {html}");
    }
}

#[test]
fn a_plain_email_has_no_marks() {
    let with = filled(json!({ "body": "**{{ item }}**\n\n\n[table]" }), json!("a*b\\"));
    assert_eq!(Letter::of(&with).unwrap().text(), "**a*b\\**\n\n\n[table]");
}

#[test]
fn a_table_stands_in_the_text_with_its_total() {
    let with = json!({
        "body": "Owed:\n[table]\nThanks", "table": invoices(), "columns": ["Invoice", "Due", "Amount"],
        "money": ["Amount"], "total": ["Amount"], "currency": "GBP",
    });
    assert!(!Value::from(filled(with.clone(), Value::Null)).to_string().contains("slow"));
    let letter = letter(with).unwrap();
    let expected = "Owed:

Invoice  Due                        Amount
-------  ----------------------  ---------
A-1      3 November 2026         £1,200.50
<b>      30 November 2026 14:30      £0.01
-------  ----------------------  ---------
Total                            £1,200.51

Thanks";
    assert_eq!(letter.text(), expected);
    assert!(letter.html().contains(">&lt;b&gt;</td>"));
}

#[test]
fn a_table_that_cannot_be_right_is_refused() {
    let mixed = json!([{ "Amount": 1, "Currency": "EUR" }, { "Amount": 2, "Currency": "USD" }]);
    for (mut with, said) in [
        (json!({ "table": invoices(), "columns": ["Amont"] }), "no column “Amont”. Did you mean “Amount”?"),
        (json!({ "table": invoices(), "columns": ["Due"], "total": ["Amount"] }), "not among the columns"),
        (json!({ "table": invoices(), "money": ["Note"] }), "“slow” (Note in row 1) is text"),
        (json!({ "table": invoices(), "total": ["Note"] }), "“slow” (Note in row 1) is text"),
        (json!({ "table": mixed, "columns": ["Amount"], "total": ["Amount"] }), "add up EUR and USD"),
        (json!({ "table": mixed, "columns": ["Amount"], "currency": "EUR" }), "its rows are in EUR and USD"),
        (json!({ "table": [] }), "no rows"),
        (json!({ "formatted": true }), "the step has no table"),
    ] {
        with["body"] = "[table]".into();
        let refusal = letter(with).unwrap_err();
        assert!(refusal.contains(said), "{refusal}");
    }
}

#[test]
fn a_sample_goes_to_one_address_and_says_so() {
    let real = json!({
        "to": ["a*b@example.com"], "cc": "c@example.com", "bcc": "d@example.com", "subject": "Due",
        "body": "# Hello", "formatted": true, "attachments": ["terms.pdf", "later.csv"],
    });
    let sample = as_sample(filled(real, Value::Null), "me@example.com", |path| path == "terms.pdf");
    assert_eq!(
        Letter::of(&sample).unwrap().text(),
        "This is a sample, sent only to you. The real email goes to a*b@example.com. \
         Not there yet, and so not attached: later.csv.\n\nHello"
    );
    let addressing = ["to", "cc", "bcc", "subject", "attachments"].map(|key| sample.get(key));
    assert_eq!(json!(addressing), json!(["me@example.com", null, null, "[Sample] Due", ["terms.pdf"]]));
}

proptest! {
    #[test]
    fn a_value_stays_text_wherever_it_stands(
        pieces in prop::collection::vec(
            prop::sample::select(&["**", "*", "\\", "# ", "- ", "1", ". ", "[table]", "\n", "\r", " ", "a", "\u{1f}"][..]),
            0..8,
        ),
        before in prop::sample::select(&["", "x ", "x\n", "x\\", "x\n  "][..]),
    ) {
        let value = pieces.concat();
        let with = filled(json!({ "body": format!("{before}{{{{ item }}}}x"), "formatted": true }), json!(value));
        let letter = Letter::of(&with).unwrap();
        let is_text = matches!(&letter.blocks[..], [EmailBlock::Paragraph { text }] if text.iter().all(|it| !it.bold));
        prop_assert!(is_text, "{:?}", letter);
        prop_assert_eq!(letter.text(), format!("{before}{}x", marks::with_plain_line_ends(&value)));
    }
}
