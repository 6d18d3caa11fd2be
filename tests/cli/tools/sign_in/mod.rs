//! Signing in with OAuth 2, against oidc-provider.

mod hosted;
mod mail;

use super::helpers::{SECRET, Tools, assert_says, named, step};
use super::keychain;
use super::servers::{Background, Recorder, free_port, get, get_json, real_part, reply};
use crate::support::{Desk, Ended, column, finish, id, plan, wait_until};
use serde_json::{Value, json};
use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

const HERE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../../tests/cli/tools/sign_in");

struct Provider {
    issuer: String,
    service: u16,
    _process: Background,
}

impl Provider {
    fn start() -> Self {
        let (own, service, mut node) = (free_port(), free_port(), Command::new(real_part("node/bin/node")));
        node.arg(format!("{HERE}/provider.mjs"))
            .arg(real_part("services"))
            .args([own, service].map(|it| it.to_string()));
        let process = Background::start(&mut node)
            .when("the provider listens", || get(service, "/test/seen").is_some());
        Self { issuer: format!("http://127.0.0.1:{own}"), service, _process: process }
    }

    fn tell(&self, what: &str) -> Value {
        get_json(self.service, &format!("/test/{what}"))
    }

    /// The settings of its web service, for a person.
    fn web_service(&self) -> String {
        format!("http --url http://127.0.0.1:{}/api --get-is-read {}", self.service, self.client())
    }

    fn client(&self) -> String {
        format!("--provider {} --client-id countersign --scopes pay", self.issuer)
    }

    /// Runs the command, and signs in where it says to.
    fn attend(&self, command: &mut Command) -> Ended {
        let mut child = command.arg("--json").stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        for line in BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap) {
            let address =
                line.split(' ').find(|word| word.starts_with("http://")).unwrap_or_else(|| panic!("{line}"));
            let escaped: String = address.bytes().map(|byte| format!("%{byte:02X}")).collect();
            let code = line.split_once(" enter ").map_or("", |(_, code)| code);
            self.tell(&format!("browse?address={escaped}&code={code}"));
        }
        finish(child)
    }

    fn call(&self, desk: &Desk, line: &str) -> Ended {
        self.attend(&mut desk.command(&line.split(' ').collect::<Vec<_>>()))
    }

    #[track_caller]
    fn connect(&self, desk: &Desk, name: &str, settings: &str) {
        self.call(desk, &format!("connection add {name} {settings} --no-keychain")).expect(0);
    }

    #[track_caller]
    fn assert_no_token_in(&self, desk: &Desk) {
        let tokens = self.tell("seen")["tokens"].take();
        assert_ne!(tokens, json!([]));
        tokens.as_array().unwrap().iter().for_each(|token| desk.assert_nowhere(token.as_str().unwrap()));
    }
}

fn fetch() -> String {
    step("http.request", json!({ "connection": "books", "url": "/me" }))
}

#[test]
fn a_sign_in_with_the_browser_lives_in_the_keychain_and_goes_with_its_connection() {
    let (desk, provider) = (Desk::new(), Provider::start());
    let call = |line: &str| {
        provider.attend(keychain::isolated(&desk, &mut desk.command(&line.split(' ').collect::<Vec<_>>())))
    };
    let add = format!("connection add books {}", provider.web_service());
    assert_says(&call(&add).expect(1)["error"]["hint"], "keep its sign-in in the data folder");

    let _keychain = keychain::start_keychain(&desk);
    provider.tell("set?declines=true");
    assert_says(&call(&add).expect(1)["error"]["message"], "access_denied");
    assert_eq!((desk.ok(&["connection", "list"]), keychain::entries(&desk)), (json!([]), Some(0)));
    provider.tell("set?declines=false");
    call(&add).expect(0);
    assert_eq!(keychain::entries(&desk), Some(1));

    provider.tell("spoil");
    let run = id(&call(&format!("run {}", desk.import(&plan(&[fetch()])))).expect(0), "run");
    let reply = &desk.show(&run)["steps"][0]["output"]["json"];
    assert_eq!(reply, &json!({ "by": "billing@example.com", "echo": "Bearer [secret]" }));
    provider.assert_no_token_in(&desk);
    call("connection remove books").expect(0);
    assert_eq!(keychain::entries(&desk), Some(0));
}

#[test]
fn processes_that_race_renew_the_token_once() {
    let (desk, provider) = (Desk::new(), Provider::start());
    provider.connect(&desk, "books", &provider.web_service());
    for round in 1..=2 {
        provider.tell("spoil");
        let racing: Vec<_> = (0..6).map(|_| desk.spawn(&["connection", "test", "books"])).collect();
        racing.into_iter().for_each(|test| drop(finish(test).expect(0)));
        assert_eq!(provider.tell("seen")["refreshes"], round);
    }
    provider.assert_no_token_in(&desk);
}

#[test]
fn a_token_that_has_run_out_is_renewed() {
    let (desk, provider) = (Desk::new(), Provider::start());
    provider.tell("set?lifetime=1");
    provider.connect(&desk, "books", &provider.web_service());
    provider.tell("set?lifetime=3600");
    wait_until("the token is renewed", || {
        desk.ok(&["connection", "test", "books"]);
        provider.tell("seen")["refreshes"] == 1
    });
}

#[test]
fn a_run_waits_for_an_ended_sign_in_and_then_does_each_item_once() {
    let (desk, provider) = (Desk::new(), Provider::start());
    provider.connect(&desk, "books", &provider.web_service());
    let post = json!({ "connection": "books", "method": "POST", "url": "/pay", "body": "{{ item }}" });
    let each = format!(
        "for_each: \"['first', 'last', 'late']\"\non_failure: {{ then: skip }}\n{}",
        step("http.request", post)
    );
    let plan = desk.import(&plan(&[each]));
    desk.approve(&plan, &["--bind-rehearsal", "--accept-concerns"]);
    let run = desk.run(&plan, 4);
    let item = &desk.ok(&["inbox"])[0];
    assert_eq!((&item["kind"], &item["reason"]), (&json!("waiting"), &json!("sign_in")));
    assert_says(&item["message"], "The sign-in to books has ended");
    assert!(desk.text(&["show", &run]).contains("Next: countersign connection sign-in books"));
    desk.call(&["resume", &run]).expect(4);
    assert_eq!(provider.tell("seen")["effects"], json!(["first", "last"]));

    let _worker = Background::start(&mut desk.command(&["worker"]));
    provider.call(&desk, "connection sign-in books --device").expect(0);
    wait_until("the worker has finished the run", || desk.show(&run)["status"] == "completed");
    assert_eq!(provider.tell("seen")["effects"], json!(["first", "last", "late"]));
    assert_eq!(desk.ok(&["inbox"]), json!([]));
    desk.ok(&["verify"]);
}

#[test]
fn an_ended_sign_in_is_never_taken_for_what_the_plan_would_do() {
    let (desk, provider) = (Desk::new(), Provider::start());
    provider.connect(&desk, "books", &provider.web_service());
    let write = |name: &str, content: &str| step("file.write", json!({ "path": name, "content": content }));
    let me = named("me", "http.request", json!({ "connection": "books", "url": "/me" }));
    let plan =
        desk.import(&plan(&[write("a.txt", "a"), me, write("b.txt", "{{ steps.me.output.json.by }}")]));
    desk.approve(&plan, &["--bind-rehearsal", "--accept-concerns"]);
    provider.tell("end");
    desk.fails(&["rehearse", &plan], 1, "signed_out");
    let run = desk.run(&plan, 4);
    assert_eq!((desk.waits(&run).as_str(), desk.read("a.txt")), ("sign_in", None));

    assert_eq!(provider.call(&desk, "connection sign-in books").expect(0)["runs"], json!([run]));
    desk.ok(&["resume", &run]);
    assert_eq!(desk.read("b.txt").unwrap(), "billing@example.com");
}

#[test]
fn an_application_signs_in_by_itself_and_waits_when_its_secret_is_refused() {
    let (desk, provider) = (Desk::new(), Provider::start());
    let settings = provider.web_service().replace("countersign", "worker");
    desk.connect_with_secret("books", &format!("{settings} --sign-in client-credentials"));
    assert_eq!(desk.perform(&[fetch()], 0)[0]["output"]["json"]["by"], "worker");

    fs::write(desk.root().join("secret"), "an-expired-secret").unwrap();
    let run = desk.run(&desk.import(&plan(&[fetch()])), 4);
    assert_eq!(column(&desk.show(&run)["waiting"], "connection"), ["books"]);
    fs::write(desk.root().join("secret"), SECRET).unwrap();
    desk.ok(&["resume", &run]);
    provider.assert_no_token_in(&desk);
    desk.assert_nowhere(SECRET);
}

#[test]
fn a_provider_may_write_seconds_as_text_and_repeat_what_it_was_sent() {
    let desk = Desk::new();
    let server = Recorder::start(|request, _| match request.target.as_str() {
        "POST /token" => reply(
            "200 OK",
            json!({ "access_token": "t0ken-12345", "token_type": "Bearer", "expires_in": "3599" }),
        ),
        "POST /echo" => reply(
            "401 No",
            json!({ "error": "invalid_client", "error_description": request.headers["authorization"] }),
        ),
        _ => reply("200 OK", "{}"),
    });
    fs::write(desk.root().join("secret"), "Cl1ent+Sec/ret=9921").unwrap();
    let add = |path: &str| {
        let line = format!(
            "connection add books --secret-file secret http --url {0} --sign-in client-credentials --client-id a --token-url {0}/{path} --no-keychain",
            server.url
        );
        desk.call(&Vec::from_iter(line.split(' ')))
    };
    assert_says(&add("echo").expect(1)["error"].to_string().into(), "Basic [secret]");
    add("token").expect(0);
    desk.perform(&[fetch()], 0);
    assert_eq!(server.received().pop().unwrap().headers["authorization"], "Bearer t0ken-12345");
}

#[test]
fn settings_that_cannot_work_are_refused_before_any_browser_opens() {
    let desk = Desk::new();
    for (settings, cause) in [
        (
            "http --url http://books.invalid --provider microsoft --client-id a",
            "not an encrypted web address",
        ),
        ("http --url http://127.0.0.1:9 --client-id a", "who signs people in"),
        ("email --from a@example.com --provider microsoft", "client id is missing"),
        (
            "email --from a@example.com --provider microsoft --client-id a --sign-in client-credentials",
            "client secret",
        ),
        ("http --url http://127.0.0.1:9 --provider google --client-id a", "what Countersign may use"),
        ("sqlite --path a.db --sign-in browser", "cannot sign in"),
    ] {
        let line = format!("connection add it {settings}");
        assert_says(&desk.call(&line.split(' ').collect::<Vec<_>>()).expect(2)["error"]["message"], cause);
    }
}

#[test]
fn the_presets_need_only_a_sender_and_a_client_id() {
    let desk = Desk::new();
    for (provider, wanted) in [
        (
            "google",
            ["https://accounts.google.com/o/oauth2/v2/auth?", "mail.google.com", "access_type=offline"],
        ),
        (
            "microsoft",
            ["https://login.microsoftonline.com/example.com/", "SMTP.Send+offline_access", "localhost"],
        ),
    ] {
        let line = format!(
            "connection add post email --from a@example.com --provider {provider} --client-id ours --no-keychain"
        );
        let mut command = desk.command(&line.split(' ').collect::<Vec<_>>());
        let mut waiting = Background(command.stderr(Stdio::piped()).spawn().unwrap());
        let page = BufReader::new(waiting.0.stderr.take().unwrap()).lines().next().unwrap().unwrap();
        assert!(
            wanted
                .iter()
                .chain(&["client_id=ours", "code_challenge_method=S256"])
                .all(|it| page.contains(it)),
            "{page}"
        );

        // Only the provider knows the state, so nobody else can finish the sign-in.
        let port = page
            .split("redirect_uri=")
            .nth(1)
            .unwrap()
            .split("%3A")
            .nth(2)
            .unwrap()
            .split('&')
            .next()
            .unwrap();
        assert_eq!(get(port.parse().unwrap(), "/?code=theirs&state=guessed"), None);
        assert_eq!(waiting.0.try_wait().unwrap(), None);
    }
}
