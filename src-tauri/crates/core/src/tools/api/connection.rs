//! The connection to an API that has a description.

use super::description::{self, Described};
use crate::tools::connections::kind::{Icon, Input, Kind, Setting, Settings, Trial};
use crate::tools::connections::{HttpAuth, HttpService, McpTool, Service, Tested, check};
use crate::tools::http::authorise;
use crate::tools::http::client::Request;
use crate::tools::net::{self, Deadline};
use crate::tools::{ToolError, parse_url};
use countersign_model::digest::sha256;
use countersign_model::risk::Effect;
use countersign_model::{format, words};
use reqwest::{Method, StatusCode};
use serde::{Deserialize, Serialize};
use specta::Type;
use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

const MOST_BYTES: usize = 50_000_000;
const TIME_TO_FETCH: Duration = Duration::from_secs(120);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
#[serde(deny_unknown_fields)]
pub struct ApiService {
    /// A file with its whole path, or a web address.
    pub description: String,
    /// Every request stays under this address.
    pub url: String,
    pub auth: HttpAuth,
    pub honours_idempotency_key: bool,
    /// Its operations, as they were described when a person last saved the connection.
    pub tools: Vec<McpTool>,
}

impl ApiService {
    pub(super) fn as_web_service(&self, effect: Effect) -> Service {
        Service::Http(HttpService {
            url: self.url.clone(),
            auth: self.auth.clone(),
            effect,
            get_is_read: true,
            honours_idempotency_key: self.honours_idempotency_key,
        })
    }

    pub(in crate::tools) fn take_address_from_description(&mut self) -> Result<(), ToolError> {
        check::filled(&self.description, "description")?;
        let described = self.described()?;
        let whole = |server: &str| {
            parse_url(server).ok().or_else(|| parse_url(&self.description).ok()?.join(server).ok())
        };
        let only = if let [only] = described.servers.as_slice() {
            whole(only).filter(|_| !only.contains('{'))
        } else {
            None
        };
        let Some(url) = only else {
            let message = match described.servers.as_slice() {
                [] => "The description does not say where the service is.".into(),
                some => format!("The description gives the service's address as {}.", some.join(" or ")),
            };
            return Err(ToolError::not_done(message, "Give the whole address that you mean."));
        };
        self.url = url.as_str().trim_end_matches('/').into();
        if let (HttpAuth::Bearer, Some(name)) = (&self.auth, &described.key_header) {
            self.auth = HttpAuth::Header { name: name.clone() };
        }
        Ok(())
    }

    fn described(&self) -> Result<Arc<Described>, ToolError> {
        // Adding a connection asks twice, and the work is in the reading.
        static LAST: Mutex<Option<(String, Arc<Described>)>> = Mutex::new(None);
        let bytes = self.fetch()?;
        let (digest, mut last) = (sha256(&[&bytes]), LAST.lock().unwrap_or_else(PoisonError::into_inner));
        if let Some((_, described)) = last.as_ref().filter(|(known, _)| *known == digest) {
            return Ok(described.clone());
        }
        let document = format::document(&bytes).map_err(|problem| {
            let is_page = bytes.trim_ascii_start().starts_with(b"<");
            self.unusable(if is_page { "it is a web page".into() } else { problem.to_string() })
        })?;
        let described = Arc::new(description::read(&document).map_err(|why| self.unusable(why))?);
        *last = Some((digest, described.clone()));
        Ok(described)
    }

    /// No key is sent for it, since it may be anywhere.
    fn fetch(&self) -> Result<Vec<u8>, ToolError> {
        if let Ok(url) = parse_url(&self.description) {
            let mut request = Request::new(Method::GET, url);
            request.most_bytes = MOST_BYTES;
            let reply = net::block_on(request.send(Deadline::after(TIME_TO_FETCH)));
            let reply = reply.and_then(|reply| reply.failure().map_or(Ok(reply), Err));
            return reply.map(|it| it.text.into_bytes()).map_err(|error| self.unusable(error.message));
        }
        let mut bytes = Vec::new();
        let read = File::open(&self.description)
            .and_then(|it| it.take(MOST_BYTES as u64 + 1).read_to_end(&mut bytes));
        match read.map_err(|cause| self.unusable(crate::tools::root_cause(&cause)))? {
            0..=MOST_BYTES => Ok(bytes),
            _ => Err(self.unusable("it is larger than 50 MB, which is the limit".into())),
        }
    }

    fn unusable(&self, why: String) -> ToolError {
        ToolError::not_done(
            format!("The description {} cannot be used: {}.", self.description, why.trim_end_matches('.')),
            "Download the service's OpenAPI file, which ends in .json or .yaml, and choose that.",
        )
    }
}

impl Settings for ApiService {
    fn describe() -> Kind {
        Kind {
            label: "Service with an API description",
            icon: Icon::Globe,
            purpose: "Pick its operations by name, such as “Create a refund”",
            help: "An API with an OpenAPI description, whose operations become tools",
            example_name: "payments",
            summary: "{url}",
            signs_in: true,
            fields: [
                Setting::new("description", "Its description", Input::FileOrAddress)
                    .hint("The OpenAPI or Swagger file from its manual, or that file's address.")
                    .wide()
                    .required_flag("description FILE_OR_URL", "Its OpenAPI description, in JSON or YAML"),
                Setting::new("url", "Address", Input::Word)
                    .wide()
                    .example("As the description says")
                    .flag("url URL", "Every request stays under this address [default: the description's]"),
                Setting::secret("Key"),
            ]
            .into_iter()
            .chain(HttpAuth::settings())
            .chain([Setting::new("tools", "Operations", Input::Tools)])
            .collect(),
            ..Kind::default()
        }
    }

    fn address(&self) -> String {
        self.url.clone()
    }

    fn check(&self, has_secret: bool) -> crate::Result<()> {
        check::filled(&self.description, "description")?;
        if parse_url(&self.description).is_err() {
            check::full_path(Path::new(&self.description), "description")?;
        }
        self.as_web_service(Effect::Send).settings().check(has_secret)
    }

    fn test(&self, Trial { pass, deadline, .. }: Trial) -> Result<Tested, ToolError> {
        let mut request = Request::to(Method::GET, &self.url, [])?;
        authorise(&mut request, &self.auth, pass)?;
        let status = net::block_on(request.send(deadline))?.status;
        let Described { operations, left_out, .. } = &*self.described()?;
        if operations.is_empty() {
            return Err(self.unusable("it has no operation that a step can use".into()));
        }
        let mut message =
            format!("The service answered, and has {}.", words::count(operations.len(), "operation"));
        if *left_out > 0 {
            message += &format!(" {left_out} more cannot be used, such as those that upload a file.");
        }
        // Many services refuse any key at their bare address, so this must not keep the list from a person.
        let is_refused = matches!(status, StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN);
        if is_refused {
            message +=
                &format!(" It did not let Countersign in at its own address ({status}), so check the key.");
        }
        let tested = Tested::offering(message, &self.tools, operations.clone());
        Ok(Tested { is_doubtful: tested.is_doubtful || is_refused, ..tested })
    }

    fn tools(&self) -> &[McpTool] {
        &self.tools
    }

    fn tools_mut(&mut self) -> Option<&mut Vec<McpTool>> {
        Some(&mut self.tools)
    }
}
