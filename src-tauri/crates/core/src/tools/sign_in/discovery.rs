//! Finding who signs people in for a service, and what to ask for: RFC 9728, RFC 8414 and OpenID Connect.

use super::SignIn;
use super::providers::{is_encrypted, joined};
use crate::tools::connections::Service;
use crate::tools::http::client::Request;
use crate::tools::net::{self, Deadline};
use crate::tools::{ToolError, is_this_computer, parse_url};
use reqwest::Method;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::json;
use std::time::Duration;
use url::Url;

pub(super) const TIME_TO_ANSWER: Duration = Duration::from_secs(30);
pub(super) const IN_HEADER: &str = "client_secret_basic";
pub(super) const IN_BODY: &str = "client_secret_post";
const OFFLINE: &str = "offline_access";

/// What a provider publishes about itself. What it lacks is empty.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Provider {
    pub issuer: String,
    pub authorization_endpoint: String,
    pub token_endpoint: String,
    pub device_authorization_endpoint: Option<String>,
    pub registration_endpoint: Option<String>,
    pub scopes_supported: Option<Vec<String>>,
    pub token_endpoint_auth_methods_supported: Option<Vec<String>>,
    pub code_challenge_methods_supported: Option<Vec<String>>,
}

/// What a hosted server publishes about itself.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Resource {
    resource: String,
    authorization_servers: Vec<String>,
    scopes_supported: Option<Vec<String>>,
}

pub(super) struct Found {
    pub provider: Provider,
    pub scopes: String,
    /// The server that a token is to be good for, and no other.
    pub resource: Option<String>,
}

impl Provider {
    pub(super) fn taking_secret_in_body() -> Self {
        Self { token_endpoint_auth_methods_supported: Some(vec![IN_BODY.into()]), ..Self::default() }
    }

    /// `None` if it does not say how clients may prove who they are.
    pub(super) fn takes(&self, method: &str) -> Option<bool> {
        Some(self.token_endpoint_auth_methods_supported.as_ref()?.iter().any(|it| it == method))
    }

    fn endpoints(&self) -> impl Iterator<Item = &String> {
        let always = [&self.authorization_endpoint, &self.token_endpoint].into_iter();
        always.chain(&self.device_authorization_endpoint).chain(&self.registration_endpoint)
    }
}

/// The provider that a hosted server names.
pub(crate) fn issuer_of(service: &Service, settings: &SignIn) -> Result<String, ToolError> {
    Ok(find(service, settings)?.provider.issuer)
}

pub(super) fn find(service: &Service, settings: &SignIn) -> Result<Found, ToolError> {
    if let Some((provider, scopes)) = settings.preset(service) {
        return Ok(Found { provider, scopes, resource: None });
    }
    let server = matches!(service, Service::HostedMcp(_)).then(|| address(&service.address())).transpose()?;
    let resource = server.as_ref().map(resource_at).transpose()?;
    let named = resource.as_ref().and_then(|it| it.authorization_servers.first());
    let provider = match (settings.provider.as_str(), named, &server) {
        _ if !settings.token_url.is_empty() => Provider {
            authorization_endpoint: settings.authorize_url.clone(),
            token_endpoint: settings.token_url.clone(),
            ..Provider::default()
        },
        ("", Some(named), Some(server)) => {
            provider_at(&told_by(server, named)?)?.ok_or_else(|| silent(named))?
        }
        ("", _, Some(server)) => on_server_itself(server)?,
        (own, ..) => provider_at(&address(own)?)?.ok_or_else(|| silent(own))?,
    };
    let mut scopes = match resource.as_ref().and_then(|it| it.scopes_supported.as_ref()) {
        Some(wanted) if settings.scopes.trim().is_empty() => wanted.join(" "),
        _ => settings.scopes.clone(),
    };
    // Without it the sign-in would last only as long as its first token.
    if !settings.as_application && provider.scopes_supported.iter().flatten().any(|it| it == OFFLINE) {
        scopes = joined([&scopes, OFFLINE]);
    }
    Ok(Found { provider, scopes, resource: resource.map(|it| it.resource) })
}

/// One parameter of a `WWW-Authenticate` header.
pub(in crate::tools) fn challenged(header: &str, name: &str) -> Option<String> {
    let key = format!("{name}=");
    let is_whole = |(at, _): &(usize, &str)| *at == 0 || header[..*at].ends_with([' ', ',']);
    let value = &header[header.match_indices(&key).find(is_whole)?.0 + key.len()..];
    Some(
        value
            .strip_prefix('"')
            .map_or_else(|| value.split([',', ' ']).next(), |it| it.split('"').next())?
            .into(),
    )
}

/// The scopes in the result are those that the server's refusal asks for, if it names any.
fn resource_at(server: &Url) -> Result<Resource, ToolError> {
    let mut knock = Request::new(Method::POST, server.clone());
    knock.header("accept", "application/json, text/event-stream")?;
    knock.json(&json!({ "jsonrpc": "2.0", "id": 0, "method": "ping" }));
    let reply = net::block_on(knock.send(Deadline::after(TIME_TO_ANSWER)))?;
    let challenge = |name| challenged(reply.headers.get("www-authenticate")?, name);
    let named = challenge("resource_metadata").map(|it| told_by(server, &it)).transpose()?;
    let path = server.path().trim_end_matches('/');
    let usual =
        [path, ""].map(|path| at_path(server, &format!("/.well-known/oauth-protected-resource{path}")));
    let mut resource: Resource = first_of(named.into_iter().chain(usual), "resource")?.unwrap_or_default();
    if resource.resource.is_empty() {
        resource.resource = server.as_str().trim_end_matches('/').into();
    }
    if !Url::parse(&resource.resource).is_ok_and(|claimed| crate::tools::http::is_under(&claimed, server)) {
        let message = format!("The server asks for a sign-in to another service, {}.", resource.resource);
        return Err(ToolError::not_done(message, "Nobody was signed in. Check its address."));
    }
    resource.scopes_supported = challenge("scope").map(|it| vec![it]).or(resource.scopes_supported);
    Ok(resource)
}

/// Servers that follow MCP of March 2025 sign people in themselves.
fn on_server_itself(server: &Url) -> Result<Provider, ToolError> {
    let at = |path| String::from(at_path(server, path));
    Ok(provider_at(&at_path(server, "/"))?.unwrap_or_else(|| Provider {
        issuer: server.origin().ascii_serialization(),
        authorization_endpoint: at("/authorize"),
        token_endpoint: at("/token"),
        registration_endpoint: Some(at("/register")),
        ..Provider::default()
    }))
}

fn provider_at(issuer: &Url) -> Result<Option<Provider>, ToolError> {
    let path = issuer.path().trim_end_matches('/');
    let places = [
        format!("/.well-known/oauth-authorization-server{path}"),
        format!("/.well-known/openid-configuration{path}"),
        format!("{path}/.well-known/openid-configuration"),
    ];
    let Some(provider) = first_of::<Provider>(places.map(|it| at_path(issuer, &it)), "token_endpoint")?
    else {
        return Ok(None);
    };
    if !Url::parse(&provider.issuer).is_ok_and(|own| own.origin() == issuer.origin()) {
        let message = format!("The provider at {issuer} says that it is another, “{}”.", provider.issuer);
        return Err(ToolError::not_done(message, "Nobody was signed in. Check the provider's address."));
    }
    provider.endpoints().filter(|it| !it.is_empty()).try_for_each(|it| told_by(issuer, it).map(drop))?;
    Ok(Some(provider))
}

/// The first of the documents that exists and has this field.
fn first_of<T: DeserializeOwned>(
    places: impl IntoIterator<Item = Url>,
    field: &str,
) -> Result<Option<T>, ToolError> {
    for place in places {
        let reply = net::block_on(Request::new(Method::GET, place).send(Deadline::after(TIME_TO_ANSWER)))?;
        if reply.status.is_success() && reply.json()[field].is_string() {
            return Ok(serde_json::from_value(reply.json()).ok());
        }
    }
    Ok(None)
}

/// An address that a server gave. One far away must not send us to this computer, nor any to an open line.
fn told_by(teller: &Url, told: &str) -> Result<Url, ToolError> {
    let is_local = |url: &Url| url.host_str().is_some_and(is_this_computer);
    address(told).ok().filter(|url| is_encrypted(told) && (is_local(teller) || !is_local(url))).ok_or_else(
        || {
            let message = format!("{teller} wants the sign-in to go to “{told}”, which is not safe.");
            ToolError::not_done(message, "Nobody was signed in. Tell whoever runs that service.")
        },
    )
}

fn address(text: &str) -> Result<Url, ToolError> {
    parse_url(text).map_err(|why| ToolError::not_done(why, "Correct the connection."))
}

fn at_path(base: &Url, path: &str) -> Url {
    let mut url = base.clone();
    url.set_path(path);
    url.set_query(None);
    url
}

fn silent(provider: &str) -> ToolError {
    ToolError::not_done(
        format!("{provider} does not publish how to sign in."),
        "Check that address, or give the addresses for signing in and for tokens from the service's manual.",
    )
}
