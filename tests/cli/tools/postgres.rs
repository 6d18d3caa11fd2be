//! A real PostgreSQL server, with a password and TLS.

use super::databases::{execute, keeps_every_promise, query};
use super::helpers::{SECRET, Tools, assert_says, retried};
use super::servers::{free_port, losing_answer, make_certificates};
use crate::support::Desk;
use serde_json::json;
use std::fs;
use std::os::unix::fs::{MetadataExt, chown};
use std::os::unix::process::CommandExt;
use std::process::Command;
use tempfile::TempDir;

const NOBODY: u32 = 65_534;

struct Postgres {
    folder: TempDir,
    port: u16,
}

impl Postgres {
    fn start() -> Self {
        let server = Self { folder: TempDir::new().unwrap(), port: free_port() };
        let folder = server.folder.path();
        make_certificates(folder);
        fs::write(folder.join("password"), SECRET).unwrap();
        // PostgreSQL refuses to run as root.
        if folder.metadata().unwrap().uid() == 0 {
            ["", "server.key", "server.pem", "password"]
                .iter()
                .for_each(|name| chown(folder.join(name), Some(NOBODY), None).unwrap());
        }
        let made = server
            .program("initdb", "-U shop -A scram-sha-256 --pwfile password -E UTF8 --no-locale --no-sync")
            .output()
            .unwrap();
        assert!(made.status.success(), "{made:?}");
        let options = format!(
            "-h 127.0.0.1 -p {} -k '' -F -l -c ssl_cert_file=../server.pem -c ssl_key_file=../server.key",
            server.port
        );
        let started = server.program("pg_ctl", "start -t 120 -l log -o").arg(options).output().unwrap();
        assert!(started.status.success(), "{started:?} {:?}", fs::read_to_string(folder.join("log")));
        server
    }

    /// Debian keeps the server's programs off the search path.
    fn program(&self, name: &str, arguments: &str) -> Command {
        let versions = fs::read_dir("/usr/lib/postgresql").into_iter().flatten().flatten();
        let installed =
            versions.map(|version| version.path().join("bin").join(name)).filter(|path| path.exists()).max();
        let mut command = Command::new(installed.unwrap_or(name.into()));
        command.current_dir(&self.folder).uid(self.folder.path().metadata().unwrap().uid());
        command.args(["-D", "data"]).args(arguments.split(' '));
        command
    }
}

impl Drop for Postgres {
    fn drop(&mut self) {
        drop(self.program("pg_ctl", "stop -m immediate").output());
    }
}

fn settings(port: u16, more: &str) -> String {
    format!("postgres --host 127.0.0.1 --port {port} --database postgres --user shop {more}")
        .trim_end()
        .into()
}

#[test]
fn postgres_keeps_every_promise_over_tls() {
    let (desk, server) = (Desk::new(), Postgres::start());
    let trusting = settings(
        server.port,
        &format!("--certificate {}", server.folder.path().join("authority.pem").display()),
    );
    desk.connect_with_secret("shop", &settings(server.port, ""));
    assert_says(&desk.call(&["connection", "test", "shop"]).expect(1)["error"]["message"], "certificate");
    desk.connect_with_secret("shop", &trusting);
    fs::write(desk.root().join("secret"), "a wrong guess").unwrap();
    assert_says(
        &desk.call(&["connection", "test", "shop"]).expect(1)["error"]["message"],
        "password authentication failed",
    );

    desk.connect_with_secret("shop", &trusting);
    assert_eq!(
        query(&desk, "SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()", json!([])),
        json!([{ "ssl": true }])
    );
    keeps_every_promise(&desk);

    let types = "SELECT $1::date + 1 AS day, 2 = ANY($2) AS listed, $3::jsonb AS doc, 12345678901234567.89 AS exact, $4::text[] AS names";
    let row = json!({ "day": "2026-12-01", "listed": true, "doc": { "a": [1] }, "exact": "12345678901234567.89", "names": r#"{"a\",b"}"# });
    assert_eq!(query(&desk, types, json!(["2026-11-30", [1, 2], { "a": [1] }, ["a\",b"]])), json!([row]));

    let sneaky = "CREATE SEQUENCE numbers; CREATE FUNCTION wipe() RETURNS void LANGUAGE sql AS $$ DELETE FROM orders; $$";
    desk.perform(&[execute(sneaky, json!([]))], 0);
    for sql in ["SELECT wipe()", "SELECT nextval('numbers')"] {
        assert_says(
            &desk.refusal("db.query", json!({ "connection": "shop", "sql": sql })),
            "read-only transaction",
        );
    }
    desk.rehearse(&[execute("INSERT INTO orders (id) VALUES (nextval('numbers'))", json!([]))]);
    assert_eq!(query(&desk, "SELECT is_called FROM numbers", json!([]))[0]["is_called"], false);
    desk.assert_nowhere(SECRET);
}

#[test]
fn a_commit_whose_answer_is_lost_is_not_repeated() {
    let (desk, server) = (Desk::new(), Postgres::start());
    desk.connect_with_secret("shop", &settings(losing_answer(server.port, "COMMIT"), "--no-tls"));
    let pay = execute("CREATE TABLE IF NOT EXISTS paid (id integer); INSERT INTO paid VALUES (1)", json!([]));
    assert_eq!(desk.perform(&[retried(&pay)], 4)[0]["status"], "outcome_unknown");
    assert_eq!(query(&desk, "SELECT count(*) FROM paid", json!([])), json!([{ "count": 1 }]));
}
