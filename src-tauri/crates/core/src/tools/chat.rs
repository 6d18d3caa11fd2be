//! A Slack or Teams webhook, through which a person is told what waits for them. No plan can use it.

use super::connections::kind::{Icon, Kind, Setting, Settings, Topic, Trial};
use super::connections::{Connection, Service, Tested, check, secrets};
use super::http::client::post_json;
use super::{ToolError, is_this_computer, parse_url};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use specta::Type;
use std::time::Duration;
use url::Url;

const TIME_TO_POST: Duration = Duration::from_secs(20);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
#[serde(deny_unknown_fields)]
pub struct ChatService {
    pub app: ChatApp,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ChatApp {
    Slack,
    Teams,
}

impl Settings for ChatService {
    fn describe() -> Kind {
        Kind {
            label: "Slack or Teams",
            topic: Topic::Messages,
            icon: Icon::Chat,
            purpose: "Be told what waits for you",
            help: "A Slack or Teams webhook, for being told what waits for you; its address is the secret",
            example_name: "my-chat",
            summary: "{app}",
            fields: vec![
                Setting::choice("app", "App", &[("slack", "Slack"), ("teams", "Microsoft Teams")])
                    .flag("app APP", "Whose webhook it is"),
                Setting::secret("Webhook address"),
            ],
            ..Kind::default()
        }
    }

    fn address(&self) -> String {
        format!("{:?}", self.app)
    }

    fn check(&self, has_secret: bool) -> crate::Result<()> {
        let hint = "Make an incoming webhook in Slack, or a workflow for webhook requests in Teams, and give its address.";
        check::require(has_secret, "The webhook's address is missing.", hint)
    }

    fn test(&self, Trial { pass, .. }: Trial) -> Result<Tested, ToolError> {
        let secret = pass.text();
        webhook(secret).map(|_| "The address is well formed. Nothing was posted.".to_owned().into())
    }
}

fn webhook(secret: Option<&str>) -> Result<Url, ToolError> {
    let is_private = |url: &Url| url.scheme() == "https" || url.host_str().is_some_and(is_this_computer);
    let url = secret.and_then(|it| parse_url(it.trim()).ok()).filter(is_private);
    url.ok_or_else(|| {
        ToolError::not_done("The webhook's address does not start with https://.", "Copy it again.")
    })
}

/// In a form that neither app reads as markup, so a plan's title can mention nobody and link nowhere.
fn message(app: ChatApp, text: &str) -> Value {
    match app {
        ChatApp::Slack => {
            let escaped = text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
            json!({ "text": escaped, "mrkdwn": false, "unfurl_links": false, "unfurl_media": false })
        }
        ChatApp::Teams => {
            let line =
                |text| json!({ "type": "RichTextBlock", "inlines": [{ "type": "TextRun", "text": text }] });
            let body: Vec<Value> = text.lines().filter(|it| !it.is_empty()).map(line).collect();
            let card = json!({ "type": "AdaptiveCard", "version": "1.2", "body": body });
            let attachment =
                json!({ "contentType": "application/vnd.microsoft.card.adaptive", "content": card });
            json!({ "type": "message", "attachments": [attachment] })
        }
    }
}

pub(crate) fn post_to_chat(connection: &Connection, text: &str) -> Result<(), ToolError> {
    let Service::Chat(ChatService { app }) = connection.service else {
        return Err(super::net::no_connection());
    };
    let secret = connection.secret.as_ref().map(secrets::reveal).transpose()?;
    post_json(webhook(secret.as_deref().map(String::as_str))?, &message(app, text), TIME_TO_POST).map_err(
        |mut error| {
            secrets::scrub(&mut error.message);
            error
        },
    )
}
