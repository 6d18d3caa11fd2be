//! Kills real runs at random moments, while an outside observer counts their effects.

use crate::support::*;
use serde_json::Value;
use std::io::{BufRead, BufReader};
use std::os::unix::process::ExitStatusExt;
use std::process::Stdio;
use std::{env, thread, time::Duration};

const EFFECTS: usize = 16;

fn setting(name: &str, default: u64) -> u64 {
    env::var(name).map_or(default, |value| value.parse().unwrap())
}

/// Effect `n` posts to the server if `n` is even, and appends to a file if it is odd. Reads stand between.
fn mixed_plan(server: &Server) -> String {
    let effect = |n: usize| {
        format!(
            "id: e{n}\n{}",
            if n.is_multiple_of(2) { server.post(&format!("/{n}")) } else { log(&format!("/{n}")) }
        )
    };
    let steps = (0..EFFECTS).flat_map(|n| [effect(n), format!("tool: data.value\nwith: {{ value: {n} }}")]);
    plan(&steps.collect::<Vec<_>>())
}

struct Observer {
    desk: Desk,
    server: Server,
    /// How often each effect had been seen when the current run began.
    before: Vec<usize>,
}

impl Observer {
    fn seen(&self) -> Vec<usize> {
        let all = [self.server.calls(), self.desk.logged()].concat();
        (0..EFFECTS)
            .map(|n| format!("/{n}"))
            .map(|name| all.iter().filter(|it| **it == name).count())
            .collect()
    }

    /// What a careful person would do next, and whether the run before is complete.
    fn next_command(&mut self, plan: &str, checked: &mut Option<String>) -> Vec<String> {
        let latest = "SELECT id, status FROM runs ORDER BY rowid DESC LIMIT 1";
        let latest: Option<(String, String)> =
            self.desk.database().query_row(latest, [], |row| row.try_into()).ok();
        match latest {
            Some((run, status)) if status != "completed" => {
                match self.desk.show(&run)["waiting"][0]["step"].as_str() {
                    Some(step) => {
                        let n: usize = step[1..].parse().unwrap();
                        let answer = if self.seen()[n] > self.before[n] { "done" } else { "retry" };
                        ["settle", &run, step, "--as", answer].map(String::from).into()
                    }
                    None => vec!["resume".into(), run],
                }
            }
            finished => {
                if let Some((run, _)) = finished.filter(|(run, _)| checked.as_ref() != Some(run)) {
                    self.check_finished(&run);
                    *checked = Some(run);
                }
                vec!["run".into(), plan.into()]
            }
        }
    }

    fn check_finished(&mut self, run: &str) {
        let (seen, database) = (self.seen(), self.desk.database());
        let query = "SELECT count(*) FROM events WHERE stream = 'run:' || ?1 AND body ->> 'step' = ?2 AND body ->> 'answer' = 'retry'";
        for (n, (now, before)) in seen.iter().zip(&self.before).enumerate() {
            let allowed: u32 = database.query_row(query, [run, &format!("e{n}")], |row| row.get(0)).unwrap();
            let times = now - before;
            assert!((1..=1 + allowed as usize).contains(&times), "{run}: effect {n} happened {times} times");
        }
        self.before = seen;
    }
}

#[test]
fn no_kill_repeats_an_effect_or_loses_an_acknowledged_event() {
    let (seed, wanted) = (setting("CRASH_SEED", 1), setting("CRASH_KILLS", 200));
    println!("CRASH_SEED={seed}");
    let mut random = fastrand::Rng::with_seed(seed);
    let mut observer =
        Observer { desk: Desk::new(), server: Server::start(|_, _| 200.into()), before: vec![0; EFFECTS] };
    let plan = observer.desk.import(&mixed_plan(&observer.server));
    observer.desk.approve(&plan, &["--runs", "100000"]);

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
    let (runs, effects) =
        (observer.desk.ok(&["runs"]).as_array().unwrap().len(), observer.before.iter().sum::<usize>());
    println!(
        "{kills} kills, {runs} runs, {effects} effects of {} planned, {settled} answers, {} events",
        runs * EFFECTS,
        events.len()
    );
}
