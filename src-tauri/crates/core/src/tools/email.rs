//! `email.send`, over SMTP. A message goes to all of its recipients or to none.

pub(super) mod connection;
mod server;
mod to_person;

pub(crate) use to_person::{is_address, mail_to_person};

use super::args::Arguments;
use super::connections::{Connection, EmailSecurity, EmailService, Service};
use super::files::Folder;
use super::http::client::header_text;
use super::net;
use super::spec::{Field, Group};
use super::{Call, Output, Preview, Tool, ToolError, limits};
use countersign_model::digest::sha256;
use countersign_model::email::{Letter, SEND_EMAIL, is_formatted};
use countersign_model::plan::Args;
use countersign_model::risk::Effect;
use countersign_model::tool::{Action, Decides, Decisive, ToolSpec, is_unknown};
use countersign_model::value::{date_styles, money_styles};
use countersign_model::words;
use lettre::message::header::ContentType;
use lettre::message::{Attachment, Mailbox, Mailboxes, Message, MultiPart, SinglePart};
use serde_json::json;
use server::{sign_in, transmit};

const EMAIL: Group = Group { name: "Email", timeout_seconds: 120, calls_per_minute: 600 };
const RECIPIENTS: [(&str, &str); 3] = [("to", "To"), ("cc", "Copy to"), ("bcc", "Hidden copy to")];
const MAX_ATTACHED_BYTES: usize = 25_000_000;

pub(super) struct EmailSend(ToolSpec);

impl EmailSend {
    pub(super) fn new() -> Self {
        let [to, cc, bcc] = RECIPIENTS.map(|(key, title)| {
            Field::texts(key, title, "One address, or several with commas between them.")
                .with("type", ["string", "array"])
        });
        let columns = |key, title, description| {
            Field::texts(key, title, description)
                .with("items", json!({ "type": "string", "x-column": "table" }))
                .usual("table")
        };
        Self(EMAIL.tool(
            [
                SEND_EMAIL,
                "Send an email",
                "Sends one email, with a table of rows or files from the working folder if you like.",
            ],
            [
                Field::connection("email", "The mail account to send from."),
                to,
                cc.optional(),
                bcc.optional(),
                Field::text("subject", "Subject", "One line."),
                Field::long_text("body", "Message", "A table stands where a line says [table], or else at the end."),
                Field::switch("formatted", "Formatting", "Write **bold**, and start a line with # for a heading or - for a list. Always on with a table.").optional(),
                Field::rows("table", "Table", "Rows to show in the message, such as this customer's invoices.").usual(true),
                columns("columns", "Columns to show", "In this order. Without any, all are shown."),
                columns("money", "Columns of money", "They are written as amounts."),
                Field::text("currency", "Currency", "Its code, such as GBP or EUR.").with("x-currency", true).usual("money"),
                columns("total", "Columns to add up", "Their totals stand in a last row."),
                Field::text("total_label", "Name of the total", "The usual is “Total”.").optional(),
                Field::choice("money_style", "Amounts look like", "In the table.", &money_styles()).usual("money"),
                Field::choice("date_style", "Dates look like", "In the table.", &date_styles()).optional(),
                Field::texts("attachments", "Attachments", "Files in the working folder.")
                    .with("items", json!({ "type": "string", "x-file": "file" }))
                    .optional(),
            ],
            [
                Field::text("message_id", "Message ID", "What to search for in the mail server's log."),
                Field::texts("recipients", "Recipients", "Everyone that the mail server accepted it for."),
            ],
        ))
    }
}

fn service_of<'a>(call: &Call<'a>) -> Result<&'a EmailService, ToolError> {
    match call.connection.map(|connection| &connection.service) {
        Some(Service::Email(service)) => Ok(service),
        _ => Err(net::no_connection()),
    }
}

fn mailboxes(text: &str) -> Result<Vec<Mailbox>, String> {
    // Outlook separates addresses with semicolons.
    let parsed = text.trim().trim_end_matches([',', ';']).replace(';', ",").parse::<Mailboxes>().ok();
    let parsed = parsed.filter(|_| !text.trim().contains(char::is_control));
    let unfit =
        || format!("“{}” is not an email address, such as ana@example.com.", words::excerpt(text, 100));
    if text.trim().is_empty() { Ok(Vec::new()) } else { Ok(parsed.ok_or_else(unfit)?.into_iter().collect()) }
}

/// The bare addresses, since a name before one could mislead. What is not known yet stays as it is.
fn addresses(with: &Args, key: &str) -> Result<Vec<String>, String> {
    let mut all = Vec::new();
    for text in with.texts(key) {
        match mailboxes(&text) {
            Ok(found) if !is_unknown(&text) => {
                all.extend(found.iter().map(|mailbox| mailbox.email.to_string()))
            }
            Err(why) if !is_unknown(&text) => return Err(why),
            _ => all.push(text),
        }
    }
    Ok(all)
}

impl Tool for EmailSend {
    fn spec(&self) -> &ToolSpec {
        &self.0
    }

    fn action(&self, with: &Args, _: Option<&Connection>) -> Result<Action, String> {
        let mut action = Action::new(Effect::Send, "Send 1 email");
        for ((key, _), lead) in
            RECIPIENTS.into_iter().zip([" to", ", with a copy to", ", with a hidden copy to"])
        {
            let values = addresses(with, key)?;
            if !values.is_empty() {
                action.sentence += &format!("{lead} {}", words::list(&values));
                action.decisive.push(Decisive { values, ..with.decisive(key, Decides::Recipient) });
            } else if key == "to" {
                return Err("The email has nobody to go to.".into());
            }
        }
        Letter::of(with)?;
        let (subject, attached) =
            (words::quoted(&header_text(&with.text("subject"))), with.texts("attachments"));
        action.sentence += &format!(": {subject}");
        if !attached.is_empty() {
            action.sentence += &format!(", attaching {}", words::list(&attached));
            action.decisive.push(with.decisive("attachments", Decides::File));
        }
        action.bound_files = attached.into_iter().filter(|path| !is_unknown(path)).collect();
        action.how_to_check = format!("Ask a recipient, or look for {subject} in the mail server's log.");
        Ok(action.quoting(["to", "cc", "bcc", "subject", "attachments"]))
    }

    fn run(&self, call: &Call) -> Result<Output, ToolError> {
        let (service, deadline) = (service_of(call)?, call.time_limit());
        let (message, message_id) = compose(call, service)?;
        call.with_pass(|pass| transmit(service, pass, &message, &message_id, deadline))?;
        let recipients: Vec<String> = message.envelope().to().iter().map(ToString::to_string).collect();
        Ok(json!({ "message_id": message_id, "recipients": recipients }).into())
    }

    fn preview(&self, call: &Call) -> Result<Option<Preview>, ToolError> {
        let mut fields = vec![("From".to_owned(), service_of(call)?.from.clone())];
        for (key, title) in RECIPIENTS {
            let addresses = addresses(call.with, key).map_err(bad_step)?;
            fields.extend((!addresses.is_empty()).then(|| (title.into(), addresses.join(", "))));
        }
        fields.push(("Subject".into(), header_text(&call.with.text("subject"))));
        let folder = Folder::of(call)?;
        for path in call.with.texts("attachments") {
            // An earlier step may be the one that makes it.
            let size = folder
                .place(&path)?
                .read_if_present()?
                .map_or("not there yet".into(), |bytes| words::size(bytes.len() as u64));
            fields.push(("Attachment".into(), format!("{path} ({size})")));
        }
        Ok(Some(Preview::Message { fields, body: Letter::of(call.with).map_err(bad_step)?.text() }))
    }
}

fn bad_step(why: impl ToString) -> ToolError {
    ToolError::not_done(why.to_string(), "Nothing was sent. Correct the step.")
}

fn compose(call: &Call, service: &EmailService) -> Result<(Message, String), ToolError> {
    let from: Mailbox = service.from.parse().map_err(bad_step)?;
    let id = format!("<{}@{}>", &sha256(&[call.idempotency_key.as_bytes()])[..32], from.email.domain());
    let mut message = Message::builder()
        .from(from)
        .message_id(Some(id.clone()))
        .subject(header_text(&call.with.text("subject")));
    for (key, _) in RECIPIENTS {
        for text in call.with.texts(key) {
            message =
                mailboxes(&text).map_err(bad_step)?.into_iter().fold(message, |message, mailbox| match key {
                    "to" => message.to(mailbox),
                    "cc" => message.cc(mailbox),
                    _ => message.bcc(mailbox),
                });
        }
    }
    let letter = Letter::of(call.with).map_err(bad_step)?;
    let text = SinglePart::plain(letter.text());
    let twins = is_formatted(call.with).then(|| {
        MultiPart::alternative().singlepart(text.clone()).singlepart(SinglePart::html(letter.html()))
    });
    let paths = call.with.texts("attachments");
    if paths.is_empty() {
        let whole = match twins {
            Some(twins) => message.multipart(twins),
            None => message.singlepart(text),
        };
        return Ok((whole.map_err(bad_step)?, id));
    }
    let mut parts = match twins {
        Some(twins) => MultiPart::mixed().multipart(twins),
        None => MultiPart::mixed().singlepart(text),
    };
    let (folder, mut size) = (Folder::of(call)?, 0);
    for path in paths {
        let bytes = folder.place(&path)?.read()?;
        size += bytes.len();
        if size > MAX_ATTACHED_BYTES {
            return Err(limits::too_large("What the email attaches", MAX_ATTACHED_BYTES as u64));
        }
        let name = header_text(path.rsplit(std::path::is_separator).next().unwrap_or(&path));
        let kind = ContentType::parse(mime_guess::from_path(&name).first_or_octet_stream().as_ref())
            .map_err(bad_step)?;
        // Only base64 keeps a text file's line ends as they are.
        let body = lettre::message::Body::new_with_encoding(
            bytes,
            lettre::message::header::ContentTransferEncoding::Base64,
        );
        parts = parts.singlepart(
            Attachment::new(name)
                .body(body.map_err(|_| bad_step(format!("{path} cannot be attached.")))?, kind),
        );
    }
    Ok((message.multipart(parts).map_err(bad_step)?, id))
}
