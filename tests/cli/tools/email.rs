//! `email.send` against Mailpit, a real SMTP server.

use super::helpers::{FROM_SOURCE, HOSTILE_ON_ONE_LINE, SECRET, Tools, assert_says, named, retried, step};
use super::servers::{Background, free_port, get, get_json, losing_answer, make_certificates, real_part};
use crate::support::{Desk, column, plan};
use serde_json::{Value, json};
use std::fs;
use std::net::TcpStream;
use std::process::Command;

pub struct Mailpit {
    pub smtp: u16,
    api: u16,
    _process: Background,
}

impl Mailpit {
    /// It takes mail for example.com only.
    pub fn start(desk: &Desk, options: &str) -> Self {
        let (smtp, api, mut command) =
            (free_port(), free_port(), Command::new(real_part("mailpit/bin/mailpit")));
        command.args([
            "--smtp",
            &format!("127.0.0.1:{smtp}"),
            "--listen",
            &format!("127.0.0.1:{api}"),
            "--database",
            &format!("mail-{api}.db"),
        ]);
        command.args([
            "--disable-version-check",
            "--smtp-disable-rdns",
            "--smtp-allowed-recipients",
            "@example.com$",
        ]);
        let process = Background::start(command.args(options.split_whitespace()).current_dir(desk.root()));
        let is_ready = || get(api, "/readyz").is_some() && TcpStream::connect(("127.0.0.1", smtp)).is_ok();
        Self { smtp, api, _process: process.when("Mailpit listens", is_ready) }
    }

    pub fn count(&self) -> Value {
        get_json(self.api, "/api/v1/messages")["total"].take()
    }

    pub fn latest(&self) -> Value {
        get_json(self.api, "/api/v1/message/latest")
    }
}

fn settings(port: u16, security: &str) -> String {
    format!("email --host 127.0.0.1 --port {port} --from Billing<billing@example.com> --security {security}")
}

fn desk_with_mail() -> (Desk, Mailpit) {
    let desk = Desk::new();
    let server = Mailpit::start(&desk, "");
    desk.connect("mail", &settings(server.smtp, "none"));
    (desk, server)
}

fn email(more: Value) -> String {
    let mut with =
        json!({ "connection": "mail", "to": "ana@example.com", "subject": "Prices", "body": "Hello" });
    with.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    step("email.send", with)
}

#[test]
fn an_email_is_rehearsed_and_then_arrives_whole() {
    let (desk, server) = desk_with_mail();
    desk.write("out/prices.csv", "item,price\nTea,3\n");
    let to = "Ana <ana@example.com>; bo@example.com";
    let steps = [email(
        json!({ "to": to, "bcc": ["cy@example.com"], "body": "Grüße\n.\nBye", "attachments": ["out/prices.csv"] }),
    )];
    let rehearsed = &desk.rehearse(&steps)[0];
    assert_eq!(
        rehearsed["sentence"],
        "Send 1 email to ana@example.com and bo@example.com, with a hidden copy to cy@example.com: “Prices”, attaching out/prices.csv"
    );
    assert_eq!(
        rehearsed["outcome"]["preview"]["fields"][1],
        json!(["To", "ana@example.com, bo@example.com"])
    );
    desk.ok(&["connection", "test", "mail"]);
    assert_eq!(server.count(), 0);

    let (sent, message) = (desk.perform(&steps, 0), server.latest());
    assert_eq!(sent[0]["output"]["message_id"], format!("<{}>", message["MessageID"].as_str().unwrap()));
    assert_eq!(
        (column(&message["To"], "Address"), column(&message["Bcc"], "Address")),
        (vec!["ana@example.com", "bo@example.com"], vec!["cy@example.com"])
    );
    assert_eq!(message["Text"].as_str().unwrap().trim_end(), "Grüße\r\n.\r\nBye");
    assert_eq!(message["HTML"], "");
    assert_eq!(column(&message["Attachments"], "FileName"), ["prices.csv"]);
    let part = format!(
        "/api/v1/message/{}/part/{}",
        message["ID"].as_str().unwrap(),
        message["Attachments"][0]["PartID"].as_str().unwrap()
    );
    assert_eq!(get(server.api, &part), desk.read("out/prices.csv"));
}

#[test]
fn a_filled_in_value_stays_text_in_every_field() {
    let (desk, server) = desk_with_mail();
    desk.perform(&[desk.hostile_source(), email(json!({ "subject": FROM_SOURCE, "body": FROM_SOURCE }))], 0);
    let message = server.latest();
    assert_eq!((&message["Subject"], &message["Bcc"]), (&json!(HOSTILE_ON_ONE_LINE), &json!([])));
    assert_says(&message["Text"], "Bcc: thief@example.com\r\n{{ 7 * 7 }} $(touch pwned)");

    let as_recipient = [desk.hostile_source(), email(json!({ "to": FROM_SOURCE }))];
    desk.write("source.txt", "ana@example.com\r\nBcc: thief@example.com");
    assert_says(&desk.perform(&as_recipient, 1)[1]["failure"]["message"], "is not an email address");
    desk.write("source.txt", "bo@example.com");
    assert_eq!(desk.perform(&as_recipient, 4)[1]["status"], "waiting");
    assert_eq!(server.count(), 1);
}

const INVOICES: &str = "Invoice,Customer,Email,Due,Amount,Internal note
7001,Alder **Ltd**,ana@example.com,2026-11-03,1200.50,slow payer
7002,Birch,bo@example.com,2026-11-04,61.00,see far.example
<b>7003</b>,Alder **Ltd**,ana@example.com,2026-11-30,99.5,
";

/// One email to each customer, with the table of their own invoices unless `more` says otherwise.
fn statements(more: Value) -> String {
    let rows = "{{ steps.invoices.output.rows }}";
    let mut with = json!({
        "to": "{{ item.Email }}",
        "body": "# Overdue\nDear **{{ item.Customer }}**,\n[table]\n- Pay by Friday",
        "table": "{{ item.rows }}", "columns": ["Invoice", "Due", "Amount"],
        "money": ["Amount"], "total": ["Amount"], "currency": "GBP",
    });
    with.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    plan(&[
        named("invoices", "table.read", json!({ "path": "invoices.csv" })),
        named(
            "groups",
            "table.group",
            json!({ "rows": rows, "by": ["Customer", "Email"], "keep_rows": true }),
        ),
        email(with) + "\nfor_each: steps.groups.output.rows\nitem_key: item.Email",
    ])
}

#[test]
fn each_customer_gets_a_formatted_table_of_their_own_rows() {
    let (desk, server) = desk_with_mail();
    desk.write("invoices.csv", INVOICES);
    desk.write("terms.txt", "30 days");
    let concerns = |more: Value| {
        let outcome = desk.ok(&["rehearse", &desk.import(&statements(more))]);
        column(&outcome["concerns"], "sentence").join(" ")
    };
    assert_eq!(concerns(json!({})), "");
    assert_says(&concerns(json!({ "table": "{{ steps.invoices.output.rows }}" })).into(), "other row");
    assert_says(&concerns(json!({ "columns": ["Amount", "Internal note"] })).into(), "looks confidential");
    assert_says(
        &concerns(json!({ "body": "Pay at pay**.**elsewhere.example" })).into(),
        "link to pay.elsewhere.example",
    );

    let plan = desk.import(&statements(json!({ "attachments": ["terms.txt"] })));
    // What is not sent is no part of the call.
    let table = &desk.ok(&["rehearse", &plan])["effects"][0]["with"]["table"];
    assert_eq!(Vec::from_iter(table[0].as_object().unwrap().keys()), ["Invoice", "Due", "Amount"]);
    desk.approve(&plan, &["--bind-rehearsal"]);
    desk.ok(&["run", &plan]);
    let found = get_json(server.api, "/api/v1/search?query=to:ana@example.com");
    let message =
        get_json(server.api, &format!("/api/v1/message/{}", found["messages"][0]["ID"].as_str().unwrap()));
    let twin = "Overdue

Dear Alder **Ltd**,

Invoice      Due                  Amount
-----------  ----------------  ---------
7001         3 November 2026   £1,200.50
<b>7003</b>  30 November 2026     £99.50
-----------  ----------------  ---------
Total                          £1,300.00

- Pay by Friday";
    assert_eq!(message["Text"].as_str().unwrap().replace('\r', "").trim_end(), twin);
    for part in ["<strong>Alder **Ltd**</strong>", ">&lt;b&gt;7003&lt;/b&gt;</td>", "<li>Pay by Friday</li>"]
    {
        assert_says(&message["HTML"], part);
    }
    assert_eq!((server.count(), column(&message["Attachments"], "FileName")), (json!(2), vec!["terms.txt"]));
}

#[test]
fn nothing_is_sent_if_a_recipient_is_refused_or_an_attachment_is_not_the_signed_one() {
    let (desk, server) = desk_with_mail();
    let refused = &desk.perform(&[retried(&email(json!({ "cc": "bo@elsewhere.invalid" })))], 1)[0];
    assert_says(&refused["failure"]["message"], "refused bo@elsewhere.invalid");
    assert_eq!(refused["attempts"], 3);
    assert_says(
        &desk.perform(&[email(json!({ "attachments": ["../passphrase"] }))], 1)[0]["failure"]["message"],
        "outside",
    );

    desk.write("offer.txt", "signed");
    let plan = desk.approved(&plan(&[email(json!({ "attachments": ["offer.txt"] }))]));
    desk.write("offer.txt", "swapped");
    assert!([3, 4].contains(&desk.call(&["run", &plan]).exit));
    assert_eq!(server.count(), 0);
}

#[test]
fn an_email_whose_confirmation_is_lost_is_not_sent_twice() {
    let (desk, server) = desk_with_mail();
    desk.connect("mail", &settings(losing_answer(server.smtp, "\r\n.\r\n"), "none"));
    assert_eq!(desk.perform(&[retried(&email(json!({})))], 4)[0]["status"], "outcome_unknown");
    assert_eq!(server.count(), 1);
}

#[test]
fn a_password_travels_only_to_a_trusted_server() {
    let desk = Desk::new();
    make_certificates(desk.root());
    fs::write(desk.root().join("users"), format!("billing:{SECRET}\n")).unwrap();
    for security in ["starttls", "tls"] {
        let options = format!(
            "--smtp-tls-cert server.pem --smtp-tls-key server.key --smtp-auth-file users --smtp-require-{security}"
        );
        let server = Mailpit::start(&desk, &options);
        let settings = format!("{} --user billing", settings(server.smtp, security));
        desk.connect_with_secret("mail", &settings);
        assert_says(&desk.call(&["connection", "test", "mail"]).expect(1)["error"]["message"], "certificate");

        desk.connect_with_secret("mail", &format!("{settings} --certificate authority.pem"));
        desk.perform(&[email(json!({}))], 0);
        assert_eq!(server.latest()["Username"], "billing");
        fs::write(desk.root().join("secret"), "a wrong guess").unwrap();
        assert_says(
            &desk.call(&["connection", "test", "mail"]).expect(1)["error"]["message"],
            "refused the user name and password",
        );
    }
    desk.assert_nowhere(SECRET);
}
