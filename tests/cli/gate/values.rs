//! Values that are filled in at run time, signed limits, and rehearsals.

use crate::support::*;
use serde_json::json;

/// Reads names from a file, and writes one file for each of the first three.
fn fan_out() -> String {
    let write = |line: usize| {
        format!(
            "tool: file.write\nwith: {{ path: \"{{{{ (steps.names.output.text | lines)[{line}] }}}}\", content: hello }}"
        )
    };
    plan(&["id: names\ntool: file.read\nwith: { path: names.txt }".into(), write(0), write(1), write(2)])
}

fn refunds(server: &Server, amounts: &str) -> String {
    let refund = |at: usize| {
        let body = format!("{{ amount: \"{{{{ steps.due.output.value[{at}] }}}}\" }}");
        format!(
            "tool: http.request\nwith: {{ method: POST, url: \"{}/refund/{at}\", body: {body} }}",
            server.url
        )
    };
    plan(&[
        format!("id: due\ntool: data.value\nwith: {{ value: {amounts} }}"),
        refund(0),
        refund(1),
        refund(2),
    ])
}

#[test]
fn the_run_asks_with_the_real_values_once_for_the_whole_batch() {
    let desk = Desk::new();
    desk.write("names.txt", "a.txt\nb.txt\nc.txt\n");
    let run = desk.run(&desk.approved(&fan_out()), 4);
    let waiting = &desk.show(&run)["waiting"];
    assert_eq!(column(waiting, "reason"), ["run_time_values"; 3]);
    assert!(column(waiting, "message")[2].contains("c.txt"), "{waiting:#}");
    assert_eq!(desk.read("a.txt"), None);
    desk.sign_and_resume(&run, 0);
    assert_eq!(desk.read("c.txt").unwrap(), "hello");
}

#[test]
fn signed_inputs_and_mere_content_ask_nothing() {
    let desk = Desk::new();
    let steps = plan(&[
        "id: v\ntool: data.value\nwith: { value: 42 }",
        "tool: file.write\nwith: { path: \"{{ inputs.name }}.txt\", content: \"{{ steps.v.output.value }}\" }",
    ]);
    desk.run(
        &desk.approved(&format!("---\ninputs:\n  name: {{ type: text, default: out }}\n---\n{steps}")),
        0,
    );
    assert_eq!(desk.read("out.txt").unwrap(), "42");
}

#[test]
fn paths_within_a_signed_folder_and_count_need_no_asking() {
    for (names, count, written) in [
        ("out/a\nout/b\nout/c", "3", 3),
        ("out/a\nout/b\nout/c", "2", 2),
        ("out/a\nout/../b\nout/c", "3", 1),
        ("outside/a\nout/b\nout/c", "3", 0),
    ] {
        let desk = Desk::new();
        desk.write("names.txt", names);
        let plan = desk.import(&fan_out());
        desk.approve(&plan, &["--allow-folder", "out", "--max-count", count]);
        desk.run(&plan, if written == 3 { 0 } else { 4 });
        assert_eq!(names.lines().filter(|name| desk.read(name).is_some()).count(), written, "{names}");
    }
}

#[test]
fn amounts_count_together_against_the_signed_total() {
    for (amounts, paid) in
        [("[10, 20.5, 19.5]", 3), ("[10, 20.5, 19.51]", 2), ("[-100, 60, 60]", 0), ("[lots, 1, 1]", 0)]
    {
        let (desk, server) = (Desk::new(), Server::start(|_, _| 200.into()));
        let plan = desk.import(&refunds(&server, amounts));
        desk.approve(&plan, &["--max-amount", "50"]);
        desk.run(&plan, if paid == 3 { 0 } else { 4 });
        assert_eq!(server.calls().len(), paid, "{amounts}");
    }
}

#[test]
fn a_recipient_is_let_through_only_if_it_is_listed() {
    for (allowed, calls) in [("127.0.0.1", 1), ("example.com", 0)] {
        let (desk, server) = (Desk::new(), Server::start(|_, _| 200.into()));
        let plan = desk.import(&plan(&[
            &format!("id: to\ntool: data.value\nwith: {{ value: \"{}/hook\" }}", server.url),
            "tool: http.request\nwith: { method: POST, url: \"{{ steps.to.output.value }}\" }",
        ]));
        desk.approve(&plan, &["--allow-recipient", allowed]);
        desk.run(&plan, if calls == 1 { 0 } else { 4 });
        assert_eq!(server.calls().len(), calls);
    }
}

#[test]
fn no_limit_covers_a_command() {
    let desk = Desk::new();
    let plan = desk.import(&plan(&[
        "id: c\ntool: data.value\nwith: { value: log.txt }",
        "tool: shell.run\nwith: { argv: [touch, \"{{ steps.c.output.value }}\"] }",
    ]));
    desk.approve(&plan, &["--allow-folder", ".", "--max-count", "9", "--max-amount", "9"]);
    assert_eq!(desk.waits(&desk.run(&plan, 4)), "run_time_values");
    assert_eq!(desk.read("log.txt"), None);
}

#[test]
fn not_even_a_signed_input_is_joined_into_a_shell_line() {
    let desk = Desk::new();
    let step = plan(&["tool: shell.run\nwith: { argv: [sh, -c, \"echo {{ inputs.name }}\"] }"]);
    let plan = desk.import(&format!("---\ninputs:\n  name: {{ type: text, default: x }}\n---\n{step}"));
    desk.fails(&["approve", &plan, "--version", "1"], 2, "step_cannot_run");
}

#[test]
fn a_rehearsal_reads_for_real_and_changes_nothing() {
    let (desk, server) = (Desk::new(), Server::start(|_, _| 200.into()));
    desk.write("draft.txt", "new price\n");
    desk.write("prices.txt", "old price\n");
    let plan = desk.import(&plan(&[
        "id: draft\ntool: file.read\nwith: { path: draft.txt }",
        "id: put\ntool: file.write\nwith: { path: prices.txt, content: \"{{ steps.draft.output.text }}\" }",
        &server.post("/notify"),
        "tool: shell.run\nwith: { argv: [touch, log.txt] }",
        &log("{{ steps.put.output.bytes }}"),
    ]));
    let steps = &desk.ok(&["rehearse", &plan])["steps"];
    let kinds: Vec<_> =
        steps.as_array().unwrap().iter().map(|step| step["outcome"]["kind"].clone()).collect();
    assert_eq!(json!(kinds), json!(["read", "would_do", "would_do", "would_do", "unknown"]));
    let diff = id(&steps[1]["outcome"]["preview"], "diff");
    assert!(diff.contains("-old price") && diff.contains("+new price"), "{diff}");
    assert_eq!((desk.read("prices.txt").unwrap().as_str(), desk.read("log.txt")), ("old price\n", None));
    assert_eq!((server.calls().len(), desk.ok(&["runs"])), (0, json!([])));
}

#[test]
fn a_signature_bound_to_a_rehearsal_covers_its_values_and_pauses_on_other_data() {
    let desk = Desk::new();
    desk.write("names.txt", "a.txt\nb.txt\nc.txt\n");
    let plan = desk.import(&fan_out());
    desk.approve(&plan, &["--bind-rehearsal", "--runs", "2"]);
    desk.run(&plan, 0);

    std::fs::remove_file(desk.folder().join("a.txt")).unwrap();
    desk.write("names.txt", "a.txt\nb.txt\nc.txt\nand more\n");
    let run = desk.run(&plan, 4);
    assert_eq!((desk.waits(&run).as_str(), desk.read("a.txt")), ("source_changed", None));
    desk.sign_and_resume(&run, 0);
}
