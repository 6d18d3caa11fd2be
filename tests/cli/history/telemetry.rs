//! Traces and metrics, as OpenTelemetry's own decoder reads them.

use crate::support::*;
use crate::tools::{helpers::Tools, servers::real_part};
use serde_json::{Value, json};
use std::fs::{self, File};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};

struct Collector {
    process: Child,
    log: PathBuf,
}

impl Collector {
    fn start(desk: &Desk) -> (Self, String) {
        let log = desk.root().join("collected");
        let mut command = Command::new(real_part("a2a_python/bin/python"));
        command.args(["-c", include_str!("collector.py"), "down"]).env("PYTHONPATH", real_part("otlp"));
        command.current_dir(desk.root()).stdout(File::create(&log).unwrap()).stderr(Stdio::null());
        let collector = Self { process: command.spawn().unwrap(), log };
        wait_until("the collector listens", || fs::read_to_string(&collector.log).unwrap().contains('\n'));
        let url = format!("http://127.0.0.1:{}", collector.lines()[0]);
        (collector, url)
    }

    fn lines(&self) -> Vec<Value> {
        fs::read_to_string(&self.log).unwrap().lines().map(|line| line.parse().unwrap()).collect()
    }
}

impl Drop for Collector {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

fn attribute<'a>(of: &'a Value, key: &str) -> &'a str {
    let found = of["attributes"].as_array().unwrap().iter().find(|attribute| attribute["key"] == key);
    found.map_or("", |it| it["value"]["stringValue"].as_str().or(it["value"]["intValue"].as_str()).unwrap())
}

#[test]
fn a_real_decoder_reads_traces_and_metrics_which_hold_contents_only_when_asked() {
    let answer = json!({"model": "m-1", "choices": [{"message": {"content": "okapi"}}], "usage": {"prompt_tokens": 12, "completion_tokens": 3}});
    let (desk, model) =
        (Desk::new(), Server::start(move |_, _| Answer { body: answer.to_string(), ..200.into() }));
    let (collector, url) = Collector::start(&desk);
    desk.connect("writer", &format!("model --url {} --model m", model.url));
    let ask = "tool: llm.generate\nwith: { connection: writer, prompt: quagga }";
    let plan = desk.import(&plan(&[log("tapir"), ask.into(), FAILING.into()]));
    let run = || {
        desk.approve(&plan, &["--start-over"]);
        desk.run(&plan, 1)
    };
    let care = || {
        let mut command = desk.command(&["care", "--json"]);
        Ended::of(command.env("OTEL_EXPORTER_OTLP_HEADERS", "x-key=a%20b").output().unwrap())
    };
    run();
    assert_eq!(care().expect(0)["traces"], 0);
    desk.fails(&["care", "set", "--collector", "localhost"], 2, "collector");
    desk.ok(&["care", "set", "--collector", &format!("{url}/v1/traces/")]);

    // What the collector misses is sent when it is back, and once only.
    fs::write(desk.root().join("down"), "").unwrap();
    let traced = run();
    assert_eq!(care().expect(1)["problems"][0]["code"], "collector_away");
    fs::remove_file(desk.root().join("down")).unwrap();
    assert_eq!((&care().expect(0)["traces"], &care().expect(0)["traces"]), (&json!(1), &json!(0)));

    let [_, traces, metrics] = &collector.lines()[..] else { panic!("{:#?}", collector.lines()) };
    let resource = &traces["resourceSpans"][0];
    assert_eq!(
        (attribute(&resource["resource"], "service.name"), &traces["key"]),
        ("countersign", &json!("a b"))
    );
    let spans = &resource["scopeSpans"][0]["spans"];
    let names = ["execute_tool file.append", "chat m", "execute_tool file.read", "invoke_workflow Test plan"];
    assert_eq!(column(spans, "name"), names);
    let (chat, failed, root) = (&spans[1], &spans[2], &spans[3]);
    assert_eq!(column(spans, "traceId"), [id(root, "traceId").as_str(); 4]);
    assert_eq!((&chat["parentSpanId"], &chat["kind"]), (&root["spanId"], &json!("SPAN_KIND_CLIENT")));
    assert!(id(root, "startTimeUnixNano") <= id(chat, "startTimeUnixNano"));
    assert_eq!(attribute(root, "countersign.run.id"), traced);
    let facts = ["gen_ai.provider.name", "gen_ai.response.model", "gen_ai.usage.input_tokens"];
    assert_eq!(facts.map(|key| attribute(chat, key)), ["openai", "m-1", "12"]);
    assert_eq!(
        (attribute(failed, "error.type"), &failed["status"]),
        ("failed", &json!({"code": "STATUS_CODE_ERROR"}))
    );
    let metrics = &metrics["resourceMetrics"][0]["scopeMetrics"][0]["metrics"];
    let names =
        ["countersign.step.duration", "gen_ai.client.operation.duration", "gen_ai.client.token.usage"];
    assert_eq!(column(metrics, "name"), names);
    assert_eq!(metrics[2]["histogram"]["dataPoints"][1]["sum"], 3.0);

    let contents = ["quagga", "okapi", "tapir", "missing.txt"];
    let has_seen = |word| fs::read_to_string(&collector.log).unwrap().contains(word);
    assert_eq!(contents.map(has_seen), [false; 4]);
    desk.ok(&["care", "set", "--send-contents", "true"]);
    run();
    care().expect(0);
    assert_eq!(contents.map(has_seen), [true; 4]);
}

#[test]
fn a_run_ends_while_a_collector_hangs() {
    let (desk, holdup) = (Desk::new(), std::net::TcpListener::bind("127.0.0.1:0").unwrap());
    desk.ok(&["care", "set", "--collector", &format!("http://{}", holdup.local_addr().unwrap())]);
    let plan = desk.import(&plan(&["tool: data.value\nwith: { value: 1 }"]));
    desk.run(&plan, 0);
    let caring = desk.spawn(&["care"]);
    let unanswered = holdup.accept().unwrap();
    desk.run(&plan, 0);
    // The runs themselves never called it.
    holdup.set_nonblocking(true).unwrap();
    assert!(holdup.accept().is_err());
    drop(unanswered);
    finish(caring).expect(1);
}
