//! The connection to a web service.

use super::client::Request;
use super::{authorise, refusal};
use crate::tools::connections::kind::{Icon, Input, Kind, Setting, Settings, Trial};
use crate::tools::connections::{Tested, check};
use crate::tools::{ToolError, net};
use countersign_model::risk::Effect;
use reqwest::Method;
use reqwest::header::HeaderName;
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

impl Settings for HttpService {
    fn describe() -> Kind {
        Kind {
            label: "Web service",
            icon: Icon::Globe,
            purpose: "Call a payment provider, a shop, a help desk or any other API",
            help: "A web service, for http.request",
            example_name: "payments",
            summary: "{url}",
            fields: vec![
Setting::new("url", "Address", Input::Word).wide().example("https://api.example.com/v1").required_flag("url URL", "Every request stays under this address"),
Setting::secret("Key"),
Setting::class("The class of its calls").default(Effect::Send),
Setting::new("get_is_read", "Let plans fetch from it without approval", Input::Tick).hint("Only if fetching changes nothing there, and it may see your data.").switch("get-is-read", true, "GET and HEAD only read, so they run without approval"),
Setting::new("honours_idempotency_key", "It ignores a request that it has had before", Input::Tick).hint("Only if its manual says that it honours “Idempotency-Key”. Retrying is then safe.").switch("honours-idempotency-key", true, "The service ignores a repeated request with the same Idempotency-Key, so retrying is safe"),
Setting::choice("auth.as", "Send the key as", &WAYS_TO_SEND_A_KEY).rare(),
Setting::new("auth.name", "Header", Input::Word).example("X-Api-Key").rare().only_if("auth.as", "header").flag("header NAME", "Send the secret in this header, instead of as a bearer token"),
Setting::new("auth.user", "User name", Input::Word).rare().only_if("auth.as", "basic").flag("user USER", "Send the secret as this user's password, instead of as a bearer token"),
Setting::key_lifetime().only_if("honours_idempotency_key", true),
],
            ..Kind::default()
        }
    }

    fn address(&self) -> String {
        self.url.clone()
    }

    fn check(&self, _: bool) -> crate::Result<()> {
        if let HttpAuth::Header { name } = &self.auth {
            let message = format!("“{name}” is not the name of a header.");
            check::require(HeaderName::try_from(name).is_ok(), &message, "Use one such as X-Api-Key.")?;
        }
        check::address(&self.url)
    }

    fn test(&self, Trial { secret, deadline, .. }: Trial) -> Result<Tested, ToolError> {
        let mut request = Request::to(Method::GET, &self.url, [])?;
        authorise(&mut request, self, secret)?;
        let reply = net::block_on(request.send(deadline))?;
        let message = match reply.failure().or_else(|| reply.refusal(refusal::Purpose::Look)) {
            None => "The service answered.",
            // Most services have nothing at their own address, which still shows that they answer.
            Some(_) if matches!(reply.status.as_u16(), 400 | 404 | 405) => {
                "The service answered. It has no page at this exact address, so the key may be unchecked."
            }
            Some(error) => return Err(ToolError { hint: "Check the address and the key.".into(), ..error }),
        };
        Ok(message.to_owned().into())
    }

    fn effect(&self) -> Option<Effect> {
        Some(self.effect)
    }
}
