//! The connection to a web service.

use super::client::Request;
use super::{authorise, refusal};
use crate::tools::connections::kind::{Icon, Input, Kind, Setting, Settings, Trial};
use crate::tools::connections::{Tested, check};
use crate::tools::{ToolError, net};
use countersign_model::risk::Effect;
use reqwest::Method;
use serde::{Deserialize, Serialize};
use specta::Type;

const WAYS_TO_SEND_A_KEY: [(&str, &str); 3] =
    [("bearer", "A bearer token"), ("header", "A header of its own"), ("basic", "A user's password")];

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
#[serde(deny_unknown_fields)]
pub struct HttpService {
    /// Every request stays under this address.
    pub url: String,
    pub auth: HttpAuth,
    /// The class of every call that is not a read.
    pub effect: Effect,
    /// A person's word that GET and HEAD change nothing here, and that the service may see what they carry.
    pub get_is_read: bool,
    pub honours_idempotency_key: bool,
}

/// How a request carries the connection's secret, if it has one.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
#[serde(tag = "as", rename_all = "snake_case", deny_unknown_fields)]
#[non_exhaustive]
pub enum HttpAuth {
    Bearer,
    Header { name: String },
    Basic { user: String },
}

impl HttpAuth {
    /// The settings that every web service has: how the key is sent, and whether it knows a request again.
    pub(in crate::tools) fn settings() -> [Setting; 5] {
        let honours =
            "The service ignores a repeated request with the same Idempotency-Key, so retrying is safe";
        [
            Setting::new(
                "honours_idempotency_key",
                "It ignores a request that it has had before",
                Input::Tick,
            )
            .hint("Only if its manual says that it honours “Idempotency-Key”. Retrying is then safe.")
            .switch("honours-idempotency-key", true, honours),
            Setting::choice("auth.as", "Send the key as", &WAYS_TO_SEND_A_KEY).rare(),
            Setting::new("auth.name", "Header", Input::Word)
                .example("X-Api-Key")
                .rare()
                .only_if("auth.as", "header")
                .flag("header NAME", "Send the secret in this header, instead of as a bearer token"),
            Setting::new("auth.user", "User name", Input::Word)
                .rare()
                .only_if("auth.as", "basic")
                .flag("user USER", "Send the secret as this user's password, instead of as a bearer token"),
            Setting::key_lifetime().only_if("honours_idempotency_key", true),
        ]
    }
}

impl Settings for HttpService {
    fn describe() -> Kind {
        Kind {
            label: "Web service",
            icon: Icon::Globe,
            purpose: "Call any other service by its addresses",
            help: "A web service, for http.request",
            example_name: "payments",
            summary: "{url}",
            signs_in: true,
            fields: [
                Setting::new("url", "Address", Input::Word)
                    .wide()
                    .example("https://api.example.com/v1")
                    .required_flag("url URL", "Every request stays under this address"),
                Setting::secret("Key"),
                Setting::class("The class of its calls").default(Effect::Send),
                Setting::new("get_is_read", "Let plans fetch from it without approval", Input::Tick)
                    .hint("Only if fetching changes nothing there, and it may see your data.")
                    .switch("get-is-read", true, "GET and HEAD only read, so they run without approval"),
            ]
            .into_iter()
            .chain(HttpAuth::settings())
            .collect(),
            ..Kind::default()
        }
    }

    fn address(&self) -> String {
        self.url.clone()
    }

    fn check(&self, _: bool) -> crate::Result<()> {
        if let HttpAuth::Header { name } = &self.auth {
            check::header(name)?;
        }
        check::address(&self.url)
    }

    fn test(&self, Trial { pass, deadline, .. }: Trial) -> Result<Tested, ToolError> {
        let mut request = Request::to(Method::GET, &self.url, [])?;
        authorise(&mut request, &self.auth, pass)?;
        let reply = net::block_on(request.send(deadline))?;
        let message = match reply.failure().or_else(|| reply.refusal(refusal::Purpose::Look)) {
            None => "The service answered.",
            // Most services have nothing at their own address, which still shows that they answer.
            Some(_) if matches!(reply.status.as_u16(), 400 | 404 | 405) => {
                "The service answered. It has no page at this exact address, so the key may be unchecked."
            }
            Some(error) => {
                return Err(ToolError {
                    hint: "Check the address, and the key or the sign-in.".into(),
                    ..error
                });
            }
        };
        Ok(message.to_owned().into())
    }

    fn effect(&self) -> Option<Effect> {
        Some(self.effect)
    }
}
