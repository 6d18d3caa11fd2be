//! Generates a large history, and times the Runs page's and the register's questions on it. `scripts/benchmark` runs it.
//!
//! Each plan is approved and run once for real. All further runs are copies of that one, with other times,
//! values and failures, so the generated record verifies like any other.

use countersign_core::api::{Choices, Desk, StartOptions};
use countersign_core::features::history::RunQuery;
use countersign_core::runs::register::{EffectResult, RegisterQuery};
use countersign_model::digest::sha256;
use countersign_model::id::{ApprovalId, RunId};
use countersign_model::outcome::Deed;
use countersign_model::run::RunStatus;
use rusqlite::{Connection, Transaction, params};
use serde_json::{Value, json};
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::path::Path;
use std::process::ExitCode;
use std::time::{Duration, Instant};
use std::{env, fs, thread};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const PASSPHRASE: &str = "correct horse battery";
const JOBS: [&str; 5] =
    ["Refund orders", "Send reminders", "Publish prices", "Archive invoices", "Check expenses"];
const REGIONS: [&str; 4] = ["North", "South", "East", "West"];
const STEPS: [&str; 4] =
    ["Look up the account", "Work out the amount", "Note it in the ledger", "Check the total"];
/// Where a copy gets a customer of its own.
const CUSTOMER: &str = "CUSTOMER";
const YEAR_MS: i64 = 365 * 86_400_000;
/// About how many runs one approval is for.
const RUNS_PER_APPROVAL: u64 = 50;
const PAYMENTS_PER_RUN: u64 = 100;
const TARGET_MS: f64 = 100.0;

fn main() -> Result<ExitCode> {
    match env::args().skip(1).collect::<Vec<_>>().as_slice() {
        [task, home, runs] if task == "generate" => {
            generate(home.as_ref(), runs.parse()?, false).map(|()| ExitCode::SUCCESS)
        }
        [task, home, runs] if task == "generate-payments" => {
            generate(home.as_ref(), runs.parse()?, true).map(|()| ExitCode::SUCCESS)
        }
        [task, home] if task == "measure-register" => measure_register(home.as_ref()),
        [task, tenth, full] if task == "measure" => measure(tenth.as_ref(), full.as_ref()),
        _ => Err("usage: history_speed generate[-payments] DATA_FOLDER RUNS | measure TENTH FULL | measure-register DATA_FOLDER".into()),
    }
}

/// The same numbers every time.
fn number(seed: u64, of: &str) -> u64 {
    u64::from_str_radix(&sha256(&[&seed.to_le_bytes(), of.as_bytes()])[..15], 16).unwrap_or(0)
}

fn markdown(title: &str, writes: &str) -> String {
    let step = |at: usize| {
        let call = match at % 4 {
            2 => format!("tool: {writes}\n   with: {{ path: ledger.txt, content: \"Paid {CUSTOMER}\" }}"),
            _ => format!("tool: data.value\n   with: {{ value: \"Invoice of {CUSTOMER}, batch {at}\" }}"),
        };
        format!("1. {} ({})\n   ```yaml step\n   {call}\n   ```\n", STEPS[at % 4], at / 4 + 1)
    };
    format!("# Plan: {title}\n\n## Steps\n{}", (0..15).map(step).collect::<String>())
}

fn paying_markdown(title: &str, currency: &str) -> String {
    let item = |at| format!("'{CUSTOMER}-{at}@example.com'");
    let payees = (0..PAYMENTS_PER_RUN).map(item).collect::<Vec<_>>().join(", ");
    let body = json!({"payee": "{{ item }}", "amount": "84.20", "currency": currency});
    let with = json!({"connection": "bank", "method": "POST", "url": "/invoice", "body": body});
    let step = json!({"for_each": format!("[{payees}]"), "tool": "http.request", "with": with});
    format!("# Plan: {title}\n\n## Steps\n1. Pay\n   ```yaml step\n   {step}\n   ```\n")
}

/// Accepts every payment, on loopback.
fn open_bank() -> Result<Value> {
    let listener = TcpListener::bind("127.0.0.1:0")?;
    let url = format!("http://{}", listener.local_addr()?);
    thread::spawn(move || {
        for mut stream in listener.incoming().flatten().map(BufReader::new) {
            let head = stream.by_ref().lines().map_while(|line| line.ok().filter(|line| !line.is_empty()));
            let length = head
                .filter_map(|line| line.to_lowercase().strip_prefix("content-length: ")?.parse().ok())
                .last();
            let answer = b"HTTP/1.1 200 OK\r\ncontent-length: 2\r\nconnection: close\r\n\r\n{}";
            // The run reports a request that went wrong.
            drop(
                stream
                    .read_exact(&mut vec![0; length.unwrap_or(0)])
                    .and_then(|()| stream.get_mut().write_all(answer)),
            );
        }
    });
    let service = json!({
        "kind": "http", "url": url, "auth": {"as": "bearer"}, "effect": "payment", "get_is_read": false,
        "honours_idempotency_key": false,
    });
    Ok(json!({"name": "bank", "service": service}))
}

fn generate(home: &Path, runs: u64, pays: bool) -> Result<()> {
    let desk = Desk::open(home)?;
    let signer = desk.init("Test Approver", PASSPHRASE, &home.with_extension("work"))?;
    let mut database = Connection::open(home.join("countersign.db"))?;
    let titles = JOBS.iter().flat_map(|job| REGIONS.map(|region| format!("{job}, {region}")));
    let mut originals = Vec::new();
    if pays {
        desk.connections().save(&signer, serde_json::from_value(open_bank()?)?, None)?;
    }
    for (at, title) in titles.enumerate() {
        let writes = if at % 4 == 0 { "file.append" } else { "file.write" };
        let text =
            if pays { paying_markdown(&title, ["EUR", "GBP"][at % 2]) } else { markdown(&title, writes) };
        let plan = desk.import_plan(None, "plan.md", text.as_bytes())?.plan;
        let mut choices = Choices::default();
        choices.runs = u32::MAX;
        choices.limits.recipients.extend(pays.then(|| "@example.com".into()));
        let approve = || Ok(desk.approve(&signer, &plan, 1, &choices, None)?.approval);
        let mut approvals = vec![approve()?];
        let run = desk.start(&plan, &StartOptions::default())?;
        let id = run.id().to_owned();
        run.drive(|_| {})?;
        if desk.runs().get_in_brief(&id)?.status != RunStatus::Completed {
            return Err(format!("the run of “{title}” did not complete").into());
        }
        let more = (0..runs / RUNS_PER_APPROVAL / 20).map(|_| approve());
        approvals.extend(more.collect::<Result<Vec<_>>>()?);
        let mut query =
            database.prepare("SELECT body FROM events WHERE stream = 'run:' || ?1 ORDER BY seq")?;
        let events = query.query_map([&id], |row| row.get(0))?.collect::<rusqlite::Result<_>>()?;
        originals.push(Original { id, approvals, events });
    }
    let tx = database.transaction()?;
    let (seq, hash) = tx.query_row("SELECT max(seq), hash FROM events", [], |row| row.try_into())?;
    let (mut chain, now) = (Chain { tx: &tx, seq, hash }, jiff::Timestamp::now().as_millisecond());
    for copy in originals.len() as u64..runs {
        let started = now - YEAR_MS + (YEAR_MS - 3_600_000) / runs as i64 * copy as i64;
        originals[(number(copy, "plan") % originals.len() as u64) as usize]
            .copy(&mut chain, copy, started)?;
    }
    let events = chain.seq;
    // Opening the data folder then gives the copies their rows in the register.
    tx.execute("INSERT INTO stale_runs SELECT id FROM runs", [])?;
    tx.commit()?;
    let began = Instant::now();
    Desk::open(home)?;
    println!("Filling the register took {:.1?}", began.elapsed());
    let began = Instant::now();
    desk.history().prepare_history(Duration::MAX)?;
    println!("{runs} runs and {events} events; indexing them took {:.1?}", began.elapsed());
    Ok(())
}

/// Appends to the record as the store does, but with no commit for each event.
struct Chain<'a> {
    tx: &'a Transaction<'a>,
    seq: i64,
    hash: String,
}

impl Chain<'_> {
    fn append(&mut self, stream: &str, at: i64, body: &Value) -> Result<()> {
        self.seq += 1;
        let (body, salt) = (body.to_string(), self.hash[..32].to_owned());
        let body_hash = sha256(&[format!("{salt}\n{body}").as_bytes()]);
        self.hash = sha256(&[format!("{}\n{}\n{at}\n{body_hash}\n{stream}", self.hash, self.seq).as_bytes()]);
        let mut insert = self.tx.prepare_cached("INSERT INTO events VALUES (?, ?, ?, ?, ?, ?, ?)")?;
        Ok(insert.execute(params![self.seq, stream, at, body, salt, body_hash, self.hash]).map(drop)?)
    }
}

struct Original {
    id: RunId,
    approvals: Vec<ApprovalId>,
    events: Vec<String>,
}

impl Original {
    fn copy(&self, chain: &mut Chain, copy: u64, started: i64) -> Result<()> {
        let (id, approval) =
            (format!("run-{copy:010}"), &self.approvals[copy as usize % self.approvals.len()]);
        let (stream, customer) =
            (format!("run:{id}"), format!("customer{}", number(copy, "customer") % 20_000));
        let fails_after = number(copy, "fails").is_multiple_of(12).then(|| number(copy, "step") % 17);
        let (mut at, mut status, pace) = (started, "completed", 4_u64.pow((number(copy, "pace") % 7) as u32));
        for (position, body) in (0..).zip(&self.events) {
            let mut event: Value =
                serde_json::from_str(&body.replace(&*self.id, &id).replace(CUSTOMER, &customer))?;
            if position == 0 {
                event["approval"] = json!(approval);
            }
            if event["event"] == "step_finished" {
                let took = 1 + number(copy, &position.to_string()) % (5 * pace);
                (event["took"], at) = (json!(took), at + took as i64);
                if position == 1 && copy.is_multiple_of(3) {
                    event["cost"] = json!(format!("{}.{:02}", number(copy, "cost") % 3, copy % 100));
                }
                if fails_after.is_some_and(|after| position > after) {
                    let failure =
                        json!({"message": format!("The account of {customer} is locked."), "hint": ""});
                    (event["event"], event["failure"]) = (json!("step_failed"), failure.clone());
                    (event["next"], event["in_doubt"], event["output"]) =
                        (json!("give_up"), json!(false), json!(null));
                    chain.append(&stream, at, &event)?;
                    chain.append(
                        &stream,
                        at,
                        &json!({"event": "run_ended", "status": "failed", "failure": failure}),
                    )?;
                    status = "failed";
                    break;
                }
            }
            chain.append(&stream, at, &event)?;
        }
        chain.append(&format!("approval:{approval}"), started, &json!({"event": "used", "run": id}))?;
        chain.tx.prepare_cached("UPDATE approvals SET uses = uses + 1 WHERE id = ?1")?.execute([approval])?;
        let row =
            "INSERT INTO runs (id, plan, version, title, inputs, folder, status, started_at, ended_at, open)
                   SELECT ?1, plan, version, title, inputs, folder, ?2, ?3, ?4, 0 FROM runs WHERE id = ?5";
        Ok(chain.tx.prepare_cached(row)?.execute(params![id, status, started, at, self.id]).map(drop)?)
    }
}

/// The median of 21, in milliseconds.
fn time<T>(work: impl Fn() -> countersign_core::Result<T>) -> Result<f64> {
    let once = |_| {
        let began = Instant::now();
        work().map(|_| began.elapsed())
    };
    let mut times = (0..21).map(once).collect::<countersign_core::Result<Vec<_>>>()?;
    times.sort();
    Ok(times[10].as_secs_f64() * 1000.0)
}

fn query(change: impl FnOnce(&mut RunQuery)) -> RunQuery {
    let mut query = RunQuery::default();
    change(&mut query);
    query
}

fn measure(tenth: &Path, full: &Path) -> Result<ExitCode> {
    let (tenth, full) = (Desk::open(tenth)?, Desk::open(full)?);
    let search = |words: &str| query(|it| it.search = words.into());
    let failed = query(|it| it.status = vec![RunStatus::Failed]);
    let of_plan =
        query(|it| (it.plan, it.status) = (Some("refund-orders-north".into()), vec![RunStatus::Completed]));
    let by_tool =
        |tool: &str| query(|it| (it.tool, it.approver) = (Some(tool.into()), Some("Test Approver".into())));
    let old = query(|it| it.until = jiff::Timestamp::now().checked_sub(Duration::from_hours(300 * 24)).ok());
    let mut is_met = true;
    let mut report = |what: String, small: f64, large: f64, most_ratio: f64| {
        let holds = large < TARGET_MS && large <= most_ratio * small;
        let verdict = if holds { "met" } else { "MISSED" };
        println!("{what:50} {small:8.1} {large:8.1} {:6.2}  {verdict}", large / small);
        is_met &= holds;
    };
    println!("Targets: under {TARGET_MS} ms, and a page at most twice its time with a tenth of the runs.");
    println!("{:50} {:>8} {:>8} {:>6}", "Median of 21, ms", "a tenth", "all", "ratio");
    for (name, query, most_ratio) in [
        ("no filter", RunQuery::default(), 2.0),
        ("failed runs", failed, 2.0),
        ("plan and status", of_plan, 2.0),
        ("tool and approver", by_tool("file.append"), 2.0),
        ("a tool and an approver of every run", by_tool("data.value"), 2.0),
        ("ten months back", old, 2.0),
        ("search for a word of every run", search("invoice"), 2.0),
        ("search for a phrase in errors", search("\"is locked\""), 2.0),
        // It fills no page, and ten times the runs give ten times the rows.
        ("search for a rare word", search("\"customer1234\""), f64::INFINITY),
    ] {
        let page = |desk: &Desk| time(|| desk.history().find_runs(&query, None, 100));
        report(format!("Page of 100: {name}"), page(&tenth)?, page(&full)?, most_ratio);
        let charts = |desk: &Desk| time(|| desk.history().charts(&query));
        report(format!("Charts: {name}"), charts(&tenth)?, charts(&full)?, f64::INFINITY);
    }
    let megabytes = |name| fs::metadata(full.home().join(name)).map(|file| file.len() / 1_000_000);
    println!(
        "The record takes {} MB, and its index {} MB.",
        megabytes("countersign.db")?,
        megabytes("history.db")?
    );
    Ok(if is_met { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn measure_register(home: &Path) -> Result<ExitCode> {
    let register = Desk::open(home)?.history().register();
    let query = |change: &dyn Fn(&mut RegisterQuery)| {
        let mut query = RegisterQuery::default();
        change(&mut query);
        query
    };
    let long_ago = jiff::Timestamp::now().checked_sub(Duration::from_hours(300 * 24)).ok();
    let signer = || Some("Test Approver".to_owned());
    println!("{} Target: a page under {TARGET_MS} ms.", register.totals(&query(&|_| {}))?.sentence);
    println!("{:50} {:>8} {:>8}", "Median of 21, ms", "a page", "totals");
    let mut is_met = true;
    for (name, query) in [
        ("no filter", query(&|_| {})),
        ("ten months back", query(&|it| it.until = long_ago)),
        (
            "plan and signer",
            query(&|it| (it.plan, it.signer) = (Some("refund-orders-north".into()), signer())),
        ),
        (
            "failed payments",
            query(&|it| (it.kind, it.result) = (vec![Deed::Payment], vec![EffectResult::Failed])),
        ),
        ("a kind that no row has", query(&|it| it.kind = vec![Deed::Email])),
        (
            "a word and the signer of every row",
            query(&|it| (it.search, it.signer) = ("invoice".into(), signer())),
        ),
        (
            "one supplier's last month",
            query(&|it| (it.search, it.last_days) = ("customer1234".into(), Some(30))),
        ),
        ("an address, as it is typed", query(&|it| it.search = "customer1234-7@example.com".into())),
    ] {
        let (page, totals) = (time(|| register.find(&query, None, 100))?, time(|| register.totals(&query))?);
        println!("{name:50} {page:8.1} {totals:8.1}  {}", if page < TARGET_MS { "met" } else { "MISSED" });
        is_met &= page < TARGET_MS;
    }
    Ok(if is_met { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
