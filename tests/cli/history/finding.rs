//! Filters, search, saved views, charts, exports, and the index behind them.

use crate::support::*;
use countersign_core::features::history::RunQuery;
use serde_json::{Value, json};
use std::fs;
use std::process::Command;

const NONE: [&str; 0] = [];

fn value(text: &str) -> String {
    format!("tool: data.value\nwith: {{ value: {} }}", json!(text))
}

#[test]
fn every_filter_and_the_search_find_exactly_their_runs() {
    let desk = Desk::new();
    desk.write("large.txt", format!("{} Zanzibar", "filler ".repeat(5000)));
    let reading = desk.import(&plan(&[
        value("Refund José Müller at ana@example.com, 客户退款申请"),
        "tool: file.read\nwith: { path: large.txt }".into(),
    ]));
    let read = desk.run(&reading, 0);
    let writing = desk.approved(&plan(&[log("one"), format!("id: fetch\n{FAILING}")]));
    let failed = desk.run(&writing, 1);
    desk.revise(&writing, &plan(&[log("two"), String::new()]));
    desk.approve(&writing, &["--start-over"]);
    let waiting = desk.run(&writing, 4);

    for (filters, expected) in [
        (vec![], vec![&waiting, &failed, &read]),
        (vec!["--limit", "1"], vec![&waiting]),
        (vec!["--plan", &writing], vec![&waiting, &failed]),
        (vec!["--plan", &writing, "--version", "1"], vec![&failed]),
        (vec!["--status", "Failed,completed"], vec![&failed, &read]),
        (vec!["--risk", "low"], vec![&read]),
        (vec!["--tool", "file.read"], vec![&failed, &read]),
        (vec!["--tool", "file.read", "--approver", "Test Approver"], vec![&failed]),
        (vec!["--plan", &writing, "--failed-step", "fetch"], vec![&failed]),
        (vec!["--since", "2020-01-01", "--last-days", "1", "--status", "waiting"], vec![&waiting]),
        (vec!["--until", "2020-01-01"], vec![]),
        (vec!["--min-duration", "1d"], vec![]),
        (vec!["--search", "jose MULLER"], vec![&read]),
        (vec!["--search", "ana@example.com"], vec![&read]),
        (vec!["--search", "退款"], vec![&read]),
        (vec!["--search", "zanzi"], vec![&read]),
        (vec!["--search", "Müll"], vec![&read]),
        (vec!["--search", "jose zanzi"], vec![&read]),
        (vec!["--search", "zanzibars"], vec![]),
        (vec!["--search", "missing zanzi"], vec![]),
        (vec!["--plan", &writing, "--tool", "file.rea"], vec![]),
        (vec!["--search", "missing.txt", "--tool", "file.append"], vec![&failed]),
        (vec!["--search", "\"Müller José\""], vec![]),
        (vec!["--search", &failed], vec![&failed]),
        (vec!["--search", "jose OR missing"], vec![]),
        (vec!["--search", "-(\"words:* NEAR'; DROP TABLE facts"], vec![]),
    ] {
        assert_eq!(desk.found(&filters).iter().collect::<Vec<_>>(), expected, "{filters:?}");
    }
    let excerpt = id(&desk.ok(&["runs", "--search", "zanzibar"])[0], "excerpt");
    assert!(excerpt.starts_with("2. Work item 2: …") && excerpt.ends_with("Zanzibar"), "{excerpt}");
    desk.fails(&["runs", "--search", &"word ".repeat(33)], 2, "search");
    desk.fails(&["runs", "--since", "soon"], 2, "usage");
    desk.fails(&["runs", "--since", "2026-02-01", "--until", "2026-01-01"], 2, "dates");

    desk.ok(&["history", "save-view", "Still open", "--status", "waiting"]);
    assert_eq!(desk.found(&["--view", "still open"]), [waiting.as_str()]);
    desk.ok(&["settle", &waiting, "2", "--as", "done", "--note", "Phoned the warehouse"]);
    assert_eq!(desk.found(&["--view", "Still open"]), NONE);
    assert_eq!(desk.found(&["--search", "warehouse"]), [waiting.as_str()]);
    desk.ok(&["history", "remove-view", "Still open"]);
    desk.fails(&["runs", "--view", "Still open"], 2, "unknown_view");

    // The index is only a copy, so losing it loses nothing.
    fs::write(desk.home().join("history.db"), [b'x'; 8192]).unwrap();
    assert_eq!(desk.found(&["--search", "zanzibar"]), [read]);
}

#[test]
fn pages_join_up_and_each_bar_of_a_chart_selects_what_it_counts() {
    let desk = Desk::new();
    let (good, bad) = (desk.import(&plan(&[value("fine")])), desk.import(&plan(&[FAILING])));
    let mut runs: Vec<String> =
        (0..7).map(|n| if n % 3 == 0 { desk.run(&bad, 1) } else { desk.run(&good, 0) }).collect();
    runs.push(desk.run(&desk.approved(&plan(&[log("signed")])), 0));
    runs.reverse();

    let core = countersign_core::api::Desk::open(&desk.home()).unwrap();
    let (mut paged, mut after) = (Vec::new(), None);
    while paged.is_empty() || after.is_some() {
        let page = core.history().find_runs(&RunQuery::default(), after, 3).unwrap();
        paged.extend(page.rows.into_iter().map(|row| row.run));
        after = page.next;
    }
    assert_eq!(Vec::from_iter(paged.into_iter().map(String::from)), runs);

    let charts = desk.ok(&["history", "charts"]);
    let selected = |bar: &Value| {
        let query = serde_json::from_value(bar["query"].clone()).unwrap();
        core.history().find_runs(&query, None, 100).unwrap().rows.len() as u64
    };
    let sum = |bars: &Value, field| {
        bars.as_array().unwrap().iter().map(|bar| bar[field].as_u64().unwrap()).sum::<u64>()
    };
    assert_eq!((sum(&charts["outcomes"], "completed"), sum(&charts["outcomes"], "failed")), (5, 3));
    assert_eq!(charts["outcomes"].as_array().unwrap().iter().map(selected).sum::<u64>(), 8);
    for (bars, total) in [
        (&charts["duration"]["bars"], 8),
        (&charts["cost"]["bars"], 8),
        (&charts["approval_time"]["bars"], 1),
        (&charts["failing_steps"], 3),
    ] {
        assert_eq!(sum(bars, "runs"), total, "{bars:#}");
        bars.as_array().unwrap().iter().for_each(|bar| assert_eq!(bar["runs"], selected(bar), "{bar:#}"));
    }
}

#[test]
fn exports_keep_formulas_as_text_and_other_programs_can_read_the_views() {
    let desk = Desk::new();
    let title = "=HYPERLINK(\"http://example.com\", \"Zoë\")";
    let run = desk.run(&desk.approved(&plan(&[log("one"), FAILING.into()]).replace("Test plan", title)), 1);
    desk.run(&desk.import(&plan(&[value("left out")])), 0);
    for file in ["runs.csv", "runs.xlsx", "runs.JSONL"] {
        assert_eq!(desk.ok(&["runs", "--status", "failed", "--output", file])["rows"], 1);
    }
    desk.fails(&["runs", "--format", "xlsx"], 2, "usage");
    desk.fails(&["runs", "--output", "runs.pdf"], 2, "usage");

    let read = |name| fs::read_to_string(desk.root().join(name)).unwrap();
    let csv = read("runs.csv");
    assert!(csv.starts_with("\u{feff}run,plan,title,") && csv.contains(",\"'=HYPERLINK("), "{csv}");
    let line: Value = serde_json::from_str(&read("runs.JSONL")).unwrap();
    assert_eq!((&line["title"], &line["approvers"]), (&json!(title), &json!(["Test Approver"])));
    let parts = "import sys, zipfile; book = zipfile.ZipFile('runs.xlsx')
sys.stdout.buffer.write(book.read('xl/worksheets/sheet1.xml') + book.read('xl/sharedStrings.xml'))";
    let xml = Command::new("python3").args(["-c", parts]).current_dir(desk.root()).output().unwrap().stdout;
    let xml = String::from_utf8(xml).unwrap();
    assert!(xml.contains("<t>=HYPERLINK(") && !xml.contains("<f>"), "{xml}");

    let flags = rusqlite::OpenFlags::SQLITE_OPEN_READ_ONLY;
    let index = rusqlite::Connection::open_with_flags(desk.home().join("history.db"), flags).unwrap();
    let report = "SELECT concat_ws(' ', r.status, a.approver, t.tool, t.outcome, date(t.started_at) = date(r.started_at))
                  FROM report_runs r JOIN report_approvers a USING (run) JOIN report_tries t USING (run)
                  WHERE run = ?1 AND t.error LIKE '%missing.txt%' AND NOT EXISTS (SELECT * FROM report_exceptions)";
    let row: String = index.query_row(report, [run], |row| row.get(0)).unwrap();
    assert_eq!(row, "failed Test Approver file.read failed 1");
}

#[test]
fn the_beginning_of_a_word_finds_every_run_however_many_words_begin_so() {
    let desk = Desk::new();
    let run_with = |text: &str| desk.run(&desk.import(&plan(&[value(text)])), 0);
    let many: Vec<String> = (0..40).map(|n| format!("order{n:02}")).collect();
    let runs = ["order", "Ordérs", &many.join(" "), "orderly"].map(run_with);
    run_with("ordinary");
    let newest_first = |some: &[usize]| some.iter().rev().map(|at| runs[*at].clone()).collect::<Vec<_>>();
    assert_eq!(desk.found(&["--search", "order"]), newest_first(&[0, 1, 2, 3]));
    assert_eq!(desk.found(&["--search", "order3"]), newest_first(&[2]));
    assert_eq!(desk.found(&["--search", "orders"]), newest_first(&[1]));
}
