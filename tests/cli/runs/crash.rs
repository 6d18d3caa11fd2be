//! Kills real runs at random moments, while an outside observer counts their effects.

use crate::support::*;
use crate::tools::helpers::Tools;
use calamine::{Reader, Xlsx};
use serde_json::{Value, json};
use std::io::{BufRead, BufReader};
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::Stdio;
use std::{env, fs, thread, time::Duration};

const EFFECTS: usize = 16;
const BOOK: &str = "ledger.xlsx";

fn setting(name: &str, default: u64) -> u64 {
    env::var(name).map_or(default, |value| value.parse().unwrap())
}

/// Of five effects in turn, two post to the server, so that a result and an intent share a commit. The others add
/// to a file, add to a workbook and change a cell in it. Each run has values of its own.
fn mixed_plan(server: &Server) -> String {
    let effect = |n: usize| {
        let mark = format!("/{n}/{{{{ inputs.round }}}}");
        let row = format!("path: {BOOK}, rows: [{{ Row: r{n}, Mark: \"{mark}\" }}]");
        let call = match n % 5 {
            0 | 1 => server.post(&mark),
            2 => log(&mark),
            3 => format!("tool: table.append\nwith: {{ {row} }}"),
            _ => format!("tool: table.update\nwith: {{ {row}, key: [Row] }}"),
        };
        let read = (!n.is_multiple_of(5)).then(|| format!("tool: data.value\nwith: {{ value: {n} }}"));
        [format!("id: e{n}\n{call}")].into_iter().chain(read)
    };
    let steps: Vec<String> = (0..EFFECTS).flat_map(effect).collect();
    format!("---\ninputs:\n  round: {{ type: text }}\n---\n{}", plan(&steps))
}

struct Observer {
    desk: Desk,
    server: Server,
    blank_book: Vec<u8>,
    /// How many runs have been begun.
    round: usize,
    effects: usize,
}

impl Observer {
    /// How often each effect of this round has happened. A workbook that a kill left damaged does not open.
    fn seen(&self) -> Vec<usize> {
        let mut book: Xlsx<_> = calamine::open_workbook(self.desk.folder().join(BOOK)).unwrap();
        let cells = book.worksheet_range_at(0).unwrap().unwrap().cells().map(|it| it.2.to_string()).collect();
        let all = [self.server.calls(), self.desk.logged(), cells].concat();
        let marks = (0..EFFECTS).map(|n| format!("/{n}/{}", self.input()));
        marks.map(|mark| all.iter().filter(|it| **it == mark).count()).collect()
    }

    fn input(&self) -> String {
        format!("round-{}", self.round)
    }

    /// Every other run is signed on its outcome, and the rest on their steps.
    fn begin_round(&mut self, plan: &str) {
        self.round += 1;
        self.desk.write(BOOK, &self.blank_book);
        self.desk.write("log.txt", "");
        let input = format!("round={}", self.input());
        let outcome: &[&str] =
            if self.round % 2 == 1 { &["--bind-rehearsal", "--accept-concerns"] } else { &[] };
        self.desk.approve(plan, &[&["--input", &input], outcome].concat());
    }

    /// What a careful person would do next, and whether the run before is complete.
    fn next_command(&mut self, plan: &str, checked: &mut Option<String>) -> Vec<String> {
        let latest = "SELECT id, status FROM runs WHERE plan = ?1 ORDER BY rowid DESC LIMIT 1";
        let latest: Option<(String, String)> =
            self.desk.database().query_row(latest, [plan], |row| row.try_into()).ok();
        match latest {
            Some((run, status)) if status != "completed" => {
                match self.desk.show(&run)["waiting"][0]["step"].as_str() {
                    Some(step) => {
                        let n: usize = step[1..].parse().unwrap();
                        let answer = if self.seen()[n] > 0 { "done" } else { "retry" };
                        ["settle", &run, step, "--as", answer].map(String::from).into()
                    }
                    None => vec!["resume".into(), run],
                }
            }
            finished => {
                if let Some((run, _)) = finished.filter(|(run, _)| checked.as_ref() != Some(run)) {
                    self.check_finished(&run);
                    *checked = Some(run);
                    self.begin_round(plan);
                }
                ["run", plan, "--input", &format!("round={}", self.input())].map(String::from).into()
            }
        }
    }

    fn check_finished(&mut self, run: &str) {
        let (seen, database) = (self.seen(), self.desk.database());
        let query = "SELECT count(*) FROM events WHERE stream = 'run:' || ?1 AND body ->> 'step' = ?2 AND body ->> 'answer' = 'retry'";
        let intents = "SELECT count(*) FROM events WHERE stream = 'run:' || ?1 AND body ->> 'step' = ?2 AND body ->> 'event' = 'step_started'";
        for (n, times) in seen.iter().enumerate() {
            let [allowed, tried]: [u32; 2] = [query, intents]
                .map(|query| database.query_row(query, [run, &format!("e{n}")], |row| row.get(0)).unwrap());
            // Otherwise an answer that led to no effect could excuse a later repeat.
            assert_eq!(tried, 1 + allowed, "{run}: effect {n} was tried without an answer");
            if *times > 1 {
                println!("{run}: effect {n} happened {times} times, after {allowed} answers to try again");
            }
            assert!((1..=1 + allowed as usize).contains(times), "{run}: effect {n} happened {times} times");
        }
        self.effects += seen.iter().sum::<usize>();
    }
}

#[test]
fn no_kill_repeats_an_effect_or_loses_an_acknowledged_event() {
    // Such as a release build's, in which many more kills fit.
    let other = env::var_os("COUNTERSIGN_BIN_DIR").map(|folder| Path::new(&folder).join("countersign"));
    let desk = other.map_or_else(Desk::bare, |program| Desk::bare_with(vec![program.into()], Vec::new()));
    kill_runs(desk.set_up("Test Approver"));
}

pub fn kill_runs(desk: Desk) {
    let (seed, wanted) = (setting("CRASH_SEED", 1), setting("CRASH_KILLS", 200));
    println!("CRASH_SEED={seed}");
    let mut random = fastrand::Rng::with_seed(seed);
    let rows: Value =
        (4..EFFECTS).step_by(5).map(|n| json!({ "Row": format!("r{n}"), "Mark": "open" })).collect();
    desk.output("table.write", json!({ "path": BOOK, "rows": rows }));
    let (server, blank_book) =
        (Server::start(|_, _| 200.into()), fs::read(desk.folder().join(BOOK)).unwrap());
    let mut observer = Observer { desk, server, blank_book, round: 0, effects: 0 };
    let plan = observer.desk.import(&mixed_plan(&observer.server));
    observer.begin_round(&plan);

    let (mut kills, mut settled, mut checked, mut acknowledged) = (0, 0, None, Vec::new());
    loop {
        let args = observer.next_command(&plan, &mut checked);
        if kills >= wanted && args[0] == "run" {
            break;
        }
        settled += u32::from(args[0] == "settle");
        let mut command = observer.desk.command(&["--json"]);
        let mut child = command.args(&args).arg("--events").stdout(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
        // Counting events spreads the kills over the whole run, however fast the machine is.
        let events = random.usize(0..12);
        acknowledged.extend(lines.by_ref().take(events));
        if kills < wanted {
            thread::sleep(Duration::from_micros(random.u64(0..if events == 0 { 60_000 } else { 3_000 })));
            child.kill().unwrap();
        }
        acknowledged.extend(lines);
        let status = child.wait().unwrap();
        assert!(
            matches!(status.code(), None | Some(0 | 4)),
            "{args:?} ended with {status}: {:?}",
            acknowledged.last()
        );
        kills += u64::from(status.signal() == Some(9));
    }

    let database = observer.desk.database();
    let events = acknowledged.iter().filter_map(|line| serde_json::from_str::<Value>(line).ok());
    let events: Vec<_> = events.filter(|event| event["seq"].is_number()).collect();
    for event in &events {
        let query = "SELECT stream, body ->> 'event' FROM events WHERE seq = ?1";
        let stored: (String, String) =
            database.query_row(query, [event["seq"].as_i64()], |row| row.try_into()).unwrap();
        assert_eq!(stored, (format!("run:{}", id(event, "run")), id(event, "event")));
    }
    assert!(settled > 0 && !events.is_empty(), "no kill fell between an intent and its result");
    observer.desk.ok(&["verify"]);
    let (runs, effects) = (observer.round - 1, observer.effects);
    println!(
        "{kills} kills, {runs} runs, {effects} effects of {} planned, {settled} answers, {} events",
        runs * EFFECTS,
        events.len()
    );
}
