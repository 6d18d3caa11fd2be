//! XOAUTH2 against Dovecot's submission service, which asks the provider about each token and relays to Mailpit.

use super::Provider;
use crate::support::{Desk, plan};
use crate::tools::email::Mailpit;
use crate::tools::helpers::{SECRET, assert_says, step};
use crate::tools::servers::{Background, free_port, make_certificates};
use serde_json::json;
use std::fs;
use std::net::TcpStream;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;
use tempfile::TempDir;

struct Dovecot {
    folder: TempDir,
    port: u16,
    process: Background,
}

fn own(which: &str) -> String {
    String::from_utf8(Command::new("id").arg(which).output().unwrap().stdout).unwrap().trim().into()
}

impl Dovecot {
    fn start(provider: &Provider, relay: u16) -> Self {
        let (folder, port) = (TempDir::new().unwrap(), free_port());
        let at = folder.path().display();
        fs::set_permissions(&folder, fs::Permissions::from_mode(0o755)).unwrap();
        make_certificates(folder.path());
        // It refuses to do its work as root.
        let [login, user, group] = match own("-un") {
            root if root == "root" => ["dovenull", "dovecot", "dovecot"].map(String::from),
            me => [me.clone(), me, own("-gn")],
        };
        let settings = format!(
            "base_dir = {at}/run\nstate_dir = {at}/state\nlog_path = {at}/log\nprotocols = submission\nlisten = 127.0.0.1\n\
             default_login_user = {login}\ndefault_internal_user = {user}\ndefault_internal_group = {group}\n\
             first_valid_uid = 1\nmail_location = maildir:/nonexistent\nhostname = mail.example.com\n\
             ssl_cert = <{at}/server.pem\nssl_key = <{at}/server.key\nauth_mechanisms = xoauth2\nauth_failure_delay = 0\n\
             submission_relay_host = 127.0.0.1\nsubmission_relay_port = {relay}\n\
             passdb {{\n driver = oauth2\n args = {at}/oauth2.conf\n}}\n\
             userdb {{\n driver = static\n args = uid={user} gid={group}\n}}\n\
             service anvil {{\n chroot =\n}}\n\
             service submission-login {{\n chroot =\n inet_listener submission {{\n  port = {port}\n }}\n}}\n"
        );
        fs::write(folder.path().join("dovecot.conf"), settings).unwrap();
        let asking = format!(
            "introspection_mode = post\nintrospection_url = {}/token/introspection\nclient_id = mail-server\n\
             client_secret = {SECRET}\nusername_attribute = sub\nactive_attribute = active\nactive_value = true\n",
            provider.issuer
        );
        fs::write(folder.path().join("oauth2.conf"), asking).unwrap();
        let mut dovecot = Command::new("dovecot");
        dovecot.env("PATH", format!("{}:/usr/sbin", std::env::var("PATH").unwrap()));
        let process = Background::start(dovecot.args(["-F", "-c"]).arg(folder.path().join("dovecot.conf")))
            .when("Dovecot listens", || TcpStream::connect(("127.0.0.1", port)).is_ok());
        Self { folder, port, process }
    }
}

impl Drop for Dovecot {
    /// Asked to end, it takes its other processes with it.
    fn drop(&mut self) {
        drop(Command::new("kill").arg(self.process.0.id().to_string()).status());
        drop(self.process.0.wait());
        if std::thread::panicking() {
            eprintln!("{}", fs::read_to_string(self.folder.path().join("log")).unwrap_or_default());
        }
    }
}

#[test]
fn an_email_is_sent_with_a_token_and_waits_when_the_sign_in_has_ended() {
    let (desk, provider) = (Desk::new(), Provider::start());
    let mailbox = Mailpit::start(&desk, "");
    let dovecot = Dovecot::start(&provider, mailbox.smtp);
    let server = format!(
        "email --host 127.0.0.1 --port {} --from Billing<billing@example.com> --certificate {}",
        dovecot.port,
        dovecot.folder.path().join("authority.pem").display()
    );
    provider.connect(&desk, "mail", &format!("{server} {}", provider.client()));
    assert_says(&desk.ok(&["connection", "test", "mail"])["message"], "accepted the sign-in");

    let send = |subject: &str| {
        step(
            "email.send",
            json!({ "connection": "mail", "to": ["ana@example.com"], "subject": subject, "body": "Hello" }),
        )
    };
    desk.run(&desk.approved(&plan(&[send("One")])), 0);
    assert_eq!((mailbox.count(), &mailbox.latest()["Subject"]), (json!(1), &json!("One")));

    provider.tell("end");
    let run = desk.run(&desk.approved(&plan(&[send("Two")])), 4);
    assert_eq!((desk.waits(&run).as_str(), mailbox.count()), ("sign_in", json!(1)));
    provider.call(&desk, "connection sign-in mail").expect(0);
    desk.ok(&["resume", &run]);
    assert_eq!((mailbox.count(), &mailbox.latest()["Subject"]), (json!(2), &json!("Two")));
    provider.assert_no_token_in(&desk);
}
