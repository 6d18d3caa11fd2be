//! A real PostgreSQL server, with a password and TLS.

use super::databases::{execute, keeps_amounts_exact, keeps_every_promise, query, takes_lists_as_lists};
use super::helpers::{SECRET, Tools, assert_says, retried};
use super::servers::{free_port, losing_answer, make_certificates};
use crate::support::Desk;
use serde_json::json;
use std::fs;
use std::os::unix::fs::{MetadataExt, chown};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;
use tempfile::TempDir;

const NOBODY: u32 = 65_534;

struct Postgres {
    folder: TempDir,
    port: u16,
}

impl Postgres {
    fn start() -> Self {
        Self::with(make_certificates)
    }

    fn with(certificates: impl Fn(&Path)) -> Self {
        let server = Self { folder: TempDir::new().unwrap(), port: free_port() };
        let folder = server.folder.path();
        certificates(folder);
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

#[test]
fn postgres_takes_lists_as_lists_and_keeps_amounts_exact() {
    let (desk, server) = (Desk::new(), Postgres::start());
    desk.connect_with_secret("shop", &settings(server.port, "--no-tls"));
    takes_lists_as_lists(&desk);
    keeps_amounts_exact(&desk);
}

#[test]
fn a_look_up_calls_no_function_with_effects_even_as_a_superuser() {
    let (desk, server) = (Desk::new(), Postgres::start());
    desk.connect_with_secret("shop", &settings(server.port, "--no-tls"));
    let set_up = "CREATE TABLE orders (id integer); INSERT INTO orders VALUES (1);
        CREATE FUNCTION doubled(n integer) RETURNS integer LANGUAGE plpgsql AS $$ BEGIN RETURN n * 2; END $$;
        CREATE FUNCTION innocent() RETURNS pg_lsn STABLE LANGUAGE sql AS $$ SELECT pg_switch_wal() $$;
        CREATE FUNCTION spelt_out() RETURNS void LANGUAGE plpgsql AS $$ BEGIN EXECUTE 'SELECT 1'; END $$;
        CREATE VIEW report AS SELECT innocent()";
    desk.perform(&[execute(set_up, json!([]))], 0);
    for (sql, function) in [
        ("SELECT pg_terminate_backend(pg_backend_pid())", "pg_terminate_backend"),
        ("SELECT (pg_backend_pid()).\"pg_cancel_backend\"", "pg_cancel_backend"),
        ("SELECT * FROM pg_catalog.PG_STAT_RESET()", "pg_stat_reset"),
        ("SELECT query_to_xml('SELECT 1', true, true, '')", "query_to_xml"),
        ("SELECT * FROM report", "pg_switch_wal"),
        ("SELECT spelt_out()", "spelt_out"),
    ] {
        let refusal = desk.refusal("db.query", json!({ "connection": "shop", "sql": sql }));
        assert_says(&refusal, &format!("uses the function {function}"));
    }
    let rehearsed = desk.rehearse(&[execute("DELETE FROM orders WHERE pg_reload_conf()", json!([]))]);
    assert_says(&rehearsed[0]["outcome"]["preview"]["text"], "uses the function pg_reload_conf");
    let honest = "SELECT doubled(id) AS n, count(*) AS rows FROM orders WHERE random() < 2 AND now() IS NOT NULL GROUP BY id";
    assert_eq!(query(&desk, honest, json!([])), json!([{ "n": 2, "rows": 1 }]));
}

#[test]
fn a_self_signed_certificate_is_trusted_once_it_is_named_and_while_it_lasts() {
    // As PostgreSQL's manual makes one: marked as an authority, and with a name that is not the address.
    let self_signed = |name: &'static str, days: &'static str| {
        move |folder: &Path| {
            for line in [
                format!("req -new -nodes -subj /CN=db.example -keyout {name}.key -out {name}.csr"),
                format!(
                    "x509 -req -in {name}.csr -key {name}.key -days {days} -extfile mark -out {name}.pem"
                ),
            ] {
                fs::write(folder.join("mark"), "basicConstraints=critical,CA:TRUE").unwrap();
                let made =
                    Command::new("openssl").args(line.split(' ')).current_dir(folder).output().unwrap();
                assert!(made.status.success(), "{made:?}");
            }
        }
    };
    let desk = Desk::new();
    let test = |server: &Postgres, certificate: &Path, exit| {
        desk.connect_with_secret(
            "shop",
            &settings(server.port, &format!("--certificate {}", certificate.display())),
        );
        desk.call(&["connection", "test", "shop"]).expect(exit)
    };
    let server = Postgres::with(self_signed("server", "2"));
    self_signed("other", "2")(desk.root());
    assert_says(&test(&server, &desk.root().join("other.pem"), 1)["error"]["message"], "signed itself");
    test(&server, &server.folder.path().join("server.pem"), 0);
    let with =
        json!({ "connection": "shop", "sql": "SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()" });
    assert_eq!(desk.output("db.query", with)["rows"], json!([{ "ssl": true }]));

    let expired = Postgres::with(self_signed("server", "-1"));
    assert_says(&test(&expired, &expired.folder.path().join("server.pem"), 1)["error"]["message"], "xpired");
}
