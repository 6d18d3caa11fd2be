//! The rows that the editor shows, the columns that it misses, and the files that it is given.

use crate::support::{self, plan};
use countersign_core::api::Desk;
use countersign_core::runs::{TableAt, Trial, Trials};
use countersign_model::format::{SheetPurpose, purpose_of};
use countersign_model::id::PlanId;
use countersign_model::plan::Plan;
use serde_json::{Value, json};

const INVOICES: &str = "Invoice,Email,Due date,Amount,Status\n\
    A-1,ana@example.com,2026-11-01,10.50,paid\n\
    A-2,bo@example.com,2026-11-02,20.00,open\n\
    A-3,cy@example.com,2026-11-03,30.25,open\n";
const READ: &str = "id: read\ntool: table.read\nwith: { path: invoices.csv }";
const OPEN: &str = "id: open\ntool: table.filter\nwith: { rows: '{{ steps.read.output.rows }}', column: Status, value: open }";

struct Editor {
    cli: support::Desk,
    desk: Desk,
    plan: PlanId,
    draft: Plan,
    trials: Trials,
}

impl Editor {
    fn of(steps: &[&str]) -> Self {
        let cli = support::Desk::new();
        cli.write("invoices.csv", INVOICES);
        let (plan, desk) = (PlanId::from(cli.import(&plan(steps))), Desk::open(&cli.home()).unwrap());
        Self { draft: desk.drafts().get(&plan).unwrap().content, cli, desk, plan, trials: Trials::default() }
    }

    fn ask<T: serde::Serialize>(&self, ask: impl FnOnce(Trial) -> countersign_core::Result<T>) -> Value {
        json!(ask(self.desk.runs().trial(&self.trials, &self.plan, &self.draft)).unwrap())
    }

    fn step(&self, id: &str) -> Value {
        self.ask(|trial| trial.step(Some(id)))
    }

    /// Each as its step, its field and what the fix would write.
    fn missing(&self) -> Value {
        let brief = |it: &Value| json!([it["problem"]["step"], it["problem"]["field"], it["fix"]["now"]]);
        self.ask(|trial| trial.missing_columns()).as_array().unwrap().iter().map(brief).collect()
    }
}

fn each(list: &Value, pointer: &str) -> Value {
    list.as_array().unwrap().iter().map(|it| it.pointer(pointer).unwrap().clone()).collect()
}

#[test]
fn rows_follow_edits_and_files_whatever_is_wrong_elsewhere() {
    let count = "id: count\ntool: table.group\nwith: { rows: '{{ steps.open.output.rows }}', by: [Email] }";
    let mut editor = Editor::of(&["id: note\ntool: data.value\nwith: { value: 1 }", READ, OPEN, count]);
    editor.draft.steps[0].tool = Some("no.such".into());
    editor.draft.steps[1].check = Some("output.count >".into());
    editor.draft.steps[3].needs.push("count".into());
    let tried = editor.step("open");
    assert_eq!(each(&tried["tables"], "/shape/count"), json!([3, 2]));
    assert_eq!(
        tried["tables"][1]["rows"][0],
        json!(["A-2", "bo@example.com", "2026-11-02", "20.00", "open"])
    );
    assert_eq!(
        each(&tried["arguments"][0]["columns"], "/kind"),
        json!(["text", "text", "date", "number", "text"])
    );
    assert_eq!(each(&tried["earlier"], "/step"), json!(["read"]));
    assert_eq!(editor.step("count")["ending"], Value::Null, "it waits for itself");
    let rows = TableAt::Argument { name: "rows".into() };
    assert_eq!(each(&editor.ask(|it| it.values("open", &rows, "status"))["values"], "/count"), json!([2, 1]));
    assert_eq!(each(&editor.ask(|it| it.rows("open", &rows, 1, 1)), "/0"), json!(["A-2"]));

    editor.draft.steps[3].needs.pop();
    editor.cli.write("invoices.csv", INVOICES.replace("paid", "open"));
    assert_eq!(each(&editor.step("count")["tables"], "/shape/count"), json!([3, 3]));
    editor.draft.steps[2].with["value"] = "void".into();
    let none = &editor.step("count")["arguments"][0];
    assert_eq!((&none["count"], &none["columns"][1]["name"]), (&json!(0), &json!("Email")));

    editor.draft.steps[2].with.remove("column");
    assert_eq!(
        each(&editor.step("open")["tables"], "/shape/count"),
        json!([3]),
        "what goes in is still shown"
    );
    assert!(editor.step("count")["ending"]["reason"].as_str().unwrap().contains("Step 3"));
}

#[test]
fn a_repeated_effect_is_shown_for_the_first_item_that_gets_to_it() {
    let server = support::Server::start(|_, _| unreachable!("a draft called a server"));
    let write = "id: write\nfor_each: steps.read.output.rows\nwhen: item.Status == 'open'\ntool: file.write\n\
        with: { path: '{{ item.Invoice }}.txt', content: 'Pay {{ item.Amount }}' }";
    let mut editor = Editor::of(&[READ, &format!("id: pay\n{}", server.post("/pay")), write]);
    let tried = editor.step("write");
    assert_eq!((&tried["item_number"], &tried["ending"]["kind"]), (&json!(2), &json!("would_do")));
    assert_eq!(tried["values"], json!([["path", "A-2.txt"], ["content", "Pay 20.00"]]));
    assert_eq!(tried["item"]["columns"][4]["samples"], json!(["paid", "open"]));
    assert_eq!(editor.step("pay")["ending"]["kind"], "would_do");
    editor.draft.steps[2].when = Some("item.Status == 'void'".into());
    assert_eq!(editor.step("write")["ending"]["reason"], "The conditions leave out all of the 3 items.");
    assert!(server.calls().is_empty() && editor.cli.read("A-2.txt").is_none());
}

#[test]
fn the_steps_after_a_persons_decisions_are_tried_on_all_the_rows() {
    let decide = "id: decide\nask: { day: date, due: { type: decisions, rows: steps.read.output.rows } }";
    let write = "id: write\nfor_each: steps.decide.output.due.approved\ntool: file.write\n\
        with: { path: '{{ item.Invoice }}.txt', content: '{{ steps.decide.output.day }}' }";
    let tried = Editor::of(&[READ, decide, write]).step("write");
    let columns = json!(["Invoice", "Email", "Due date", "Amount", "Status", "decision", "decision_reason"]);
    assert_eq!(each(&tried["item"]["columns"], "/name"), columns);
    assert_eq!(tried["values"][0], json!(["path", "A-1.txt"]));
}

#[test]
fn a_password_is_hidden_as_soon_as_a_step_signs_in_with_it() {
    let word = "{{ steps.word.output.text }}";
    let mut editor = Editor::of(&[
        "id: word\ntool: file.read\nwith: { path: word.txt }",
        "id: loud\ntool: data.value\nwith: { value: [{ word: '{{ steps.word.output.text | upper }}' }] }",
        "id: send\ntool: http.request\nwith: { method: POST, url: 'http://127.0.0.1:9/', body: { user: ann } }",
    ]);
    editor.cli.write("word.txt", "tiger");
    assert!(editor.step("loud").to_string().contains("TIGER"));
    editor.draft.steps[2].with["body"]["password"] = word.into();
    let loud = TableAt::Result { step: "loud".into(), name: "value".into() };
    for _ in ["read", "kept"] {
        let values = editor.ask(|it| it.values("send", &loud, "word"));
        let shown =
            json!([editor.step("word"), editor.step("loud"), editor.step("send"), values]).to_string();
        assert!(shown.contains("[secret") && shown.contains("ann"), "{shown}");
        assert!(!shown.to_lowercase().contains("tiger"), "{shown}");
    }
}

#[test]
fn a_column_that_is_not_there_is_found_with_the_nearest() {
    let rows = "'{{ steps.read.output.rows }}'";
    let write = "id: write\nfor_each: steps.read.output.rows\nwhen: item['Due date'] is defined\ntool: file.write\n\
        with:\n  path: '{{ item.Emial }}-{{ item.Emial | lower }}{{ item.Note | default(1) }}.txt'\n  \
        content: \"{% for it in steps.read.output.rows | sort(attribute='Amonut') %}{{ it['Due dat'] }}{{ it.Zip }}{% endfor %}\"";
    let editor = Editor::of(&[
        READ,
        "id: rates\ntool: table.read\nwith: { path: rates.csv }",
        "id: some\ntool: table.read\nwith: { path: invoices.csv, columns: [invoice, Amount] }",
        &format!("id: sum\ntool: table.group\nwith: {{ rows: {rows}, by: [due_date, Stauts] }}"),
        &format!(
            "id: both\ntool: table.join\nwith: {{ left: {rows}, right: '{{{{ steps.rates.output.rows }}}}', on: [Invoice] }}"
        ),
        write,
    ]);
    editor.cli.write("rates.csv", "Invoice no,Rate\nA-1,2\n");
    let content = |sorted: &str, due: &str| {
        format!(
            "{{% for it in steps.read.output.rows | sort(attribute={sorted}) %}}{{{{ it[{due}] }}}}{{{{ it.Zip }}}}{{% endfor %}}"
        )
    };
    assert_eq!(
        editor.missing(),
        json!([
            ["sum", "with.by.1", "Status"],
            ["both", "with.on", ["Invoice no"]],
            [
                "write",
                "with.path",
                "{{ item.Email }}-{{ item.Email | lower }}{{ item.Note | default(1) }}.txt"
            ],
            ["write", "with.content", content("\"Amount\"", "'Due dat'")],
            ["write", "with.content", content("'Amonut'", "\"Due date\"")],
            ["write", "with.content", null],
        ])
    );
    editor.cli.write("invoices.csv", INVOICES.replace("Amount", "Amount due"));
    assert_eq!(editor.missing()[0], json!(["some", "with.columns.1", "Amount due"]));
}

#[test]
fn formulas_conditions_and_new_names_are_held_to_the_columns() {
    let step = |id: &str, tool: &str, with: &str| {
        format!("id: {id}\ntool: table.{tool}\nwith: {{ rows: '{{{{ steps.read.output.rows }}}}', {with} }}")
    };
    let editor = Editor::of(&[
        READ,
        &step("late", "compute", r#"columns: { Due: 'row["Due dat"]', Again: row.Due }"#),
        &step(
            "open",
            "filter",
            "conditions: [{ column: Amount, value: 1 }, { column: Stauts, value: open }]",
        ),
        &step("named", "select", "rename: { Emial: To }"),
        &step("note", "update", "path: invoices.csv, key: [Invoice], set: { Statu: paid }"),
    ]);
    assert_eq!(
        editor.missing(),
        json!([
            ["late", "with.columns.Due", "row[\"Due date\"]"],
            ["open", "with.conditions.1.column", "Status"],
            ["named", "with.rename", { "Email": "To" }],
            ["note", "with.set", { "Status": "paid" }],
        ])
    );
}

#[test]
fn a_spreadsheet_of_data_is_told_from_a_list_of_steps() {
    for (csv, purpose) in [
        (INVOICES, SheetPurpose::Data),
        (
            "ID,Description,Amount\n1,Taxi to the airport,42.10\n2,Lunch with a client,18.00\n",
            SheetPurpose::Data,
        ),
        ("Name,Email,Due date\nAna,ana@example.com,2026-11-01\n", SheetPurpose::Data),
        ("No,Task,Owner\n1,Export the ledger,Ana\n2,File it,Bo\n", SheetPurpose::Steps),
        ("Task,Hours\nExport the ledger,1.5\nFile it,2\n", SheetPurpose::Unclear),
        ("Title,Owner\nExport the ledger,Ana\n", SheetPurpose::Unclear),
        ("Export the whole ledger\nCheck all the totals\nSend it to Ana\n", SheetPurpose::Unclear),
    ] {
        assert_eq!(purpose_of(csv.as_bytes()), purpose, "{csv}");
    }
}

#[test]
fn a_file_that_is_copied_in_replaces_none() {
    let Editor { cli, desk, plan, .. } = Editor::of(&[READ]);
    let (drafts, outside) = (desk.drafts(), cli.root().join("invoices.csv"));
    std::fs::write(&outside, "other").unwrap();
    cli.write("may/a.csv", "a");
    let path_of = |file: &std::path::Path| drafts.place_file(Some(&plan), file).map(|it| it.path);
    assert_eq!(path_of(&cli.folder().join("may/a.csv")).unwrap().unwrap(), "may/a.csv");
    assert_eq!(path_of(&outside).unwrap(), None);
    assert_eq!(path_of(&cli.home().join("any")).unwrap_err().code, "path");
    assert_eq!(drafts.copy_file_in(None, &outside).unwrap(), "invoices 2.csv");
    assert_eq!([cli.read("invoices.csv").unwrap(), cli.read("invoices 2.csv").unwrap()], [INVOICES, "other"]);
}
