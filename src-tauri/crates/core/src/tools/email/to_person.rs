//! What Countersign itself emails to a member of the team. It is no step of any plan.

use super::server::transmit;
use super::{Service, bad_step, header_text};
use crate::tools::ToolError;
use crate::tools::connections::secrets;
use crate::tools::net::{self, Deadline};
use crate::tools::sign_in::Account;
use lettre::message::header::{ContentTransferEncoding, ContentType};
use lettre::message::{Attachment, Body, Mailbox, MultiPart, SinglePart};
use lettre::{Address, Message};
use std::time::Duration;

const TIME_TO_SEND: Duration = Duration::from_secs(60);

pub(crate) fn is_address(text: &str) -> bool {
    text.parse::<Address>().is_ok()
}

pub(crate) fn mail_to_person(
    account: Account,
    to: &str,
    subject: &str,
    text: &str,
    attached: Option<(String, Vec<u8>)>,
) -> Result<(), ToolError> {
    let Service::Email(service) = &account.connection.service else { return Err(net::no_connection()) };
    let (from, to): (Mailbox, Address) =
        (service.from.parse().map_err(bad_step)?, to.parse().map_err(bad_step)?);
    let message = Message::builder().from(from).to(to.into()).message_id(None).subject(header_text(subject));
    let text = SinglePart::plain(text.to_owned());
    let message = match attached {
        None => message.singlepart(text),
        Some((name, bytes)) => {
            let body =
                Body::new_with_encoding(bytes, ContentTransferEncoding::Base64).unwrap_or_else(Body::new);
            let file = Attachment::new(name)
                .body(body, ContentType::parse("application/octet-stream").map_err(bad_step)?);
            message.multipart(MultiPart::mixed().singlepart(text).singlepart(file))
        }
    };
    let secret = account.connection.secret.as_ref().map(secrets::reveal).transpose()?;
    let (message, deadline) = (message.map_err(bad_step)?, Deadline::after(TIME_TO_SEND));
    Account { secret: secret.as_deref().map(String::as_str), ..account }
        .with_pass(deadline, |pass| transmit(service, pass, &message, subject, deadline))
}
