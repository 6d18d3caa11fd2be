//! The ways to a token: the browser, a code for another device, the client's own secret, and a refresh token.

use super::discovery::{self, Found, IN_BODY, IN_HEADER, TIME_TO_ANSWER};
use super::grant::Grant;
use super::providers::{GOOGLE, joined};
use super::redirect::Doorway;
use super::{Account, SignIn};
use crate::tools::connections::secrets;
use crate::tools::http::client::{FORM, Request};
use crate::tools::net::{self, Deadline};
use crate::tools::toolbox::POLL;
use crate::tools::{ToolError, parse_url};
use countersign_model::words;
use oauth2::basic::{BasicClient, BasicTokenResponse};
use oauth2::{
    AuthType, AuthUrl, AuthorizationCode, ClientId, ClientSecret, CsrfToken, DeviceAuthorizationUrl,
    EndpointNotSet, EndpointSet, ErrorResponse, HttpRequest, HttpResponse, PkceCodeChallenge, RedirectUrl,
    RefreshToken, RequestTokenError, Scope, StandardDeviceAuthorizationResponse, TokenResponse, TokenUrl,
};
use reqwest::{Method, StatusCode};
use serde::Serialize;
use serde_json::json;
use specta::Type;
use std::time::{Duration, Instant};
use std::{io, thread};

const TIME_TO_SIGN_IN: Duration = Duration::from_secs(15 * 60);
/// A token is not used in its last moments, since it could end on the way.
const MARGIN: Duration = Duration::from_secs(60);
const BY_DEVICE: &str = "urn:ietf:params:oauth:grant-type:device_code";

type Client = BasicClient<EndpointNotSet, EndpointNotSet, EndpointNotSet, EndpointNotSet, EndpointSet>;

/// Whoever signs in.
pub struct Person<'a> {
    /// Their browser is on another device.
    pub is_elsewhere: bool,
    pub show: &'a dyn Fn(SignInPage),
    pub is_cancelled: &'a dyn Fn() -> bool,
}

/// Where to sign in.
#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct SignInPage {
    pub address: String,
    /// To type there.
    pub code: Option<String>,
}

/// Why a provider gave no token.
enum Setback {
    /// It said no, in these words.
    Refused(String),
    Other(ToolError),
}

impl<Said: ErrorResponse> From<RequestTokenError<io::Error, Said>> for Setback {
    fn from(error: RequestTokenError<io::Error, Said>) -> Self {
        let mut why = match error {
            RequestTokenError::ServerResponse(said) => {
                let said = json!(said);
                return Self::refused(said["error"].as_str(), said["error_description"].as_str());
            }
            RequestTokenError::Request(cause) => cause.to_string(),
            _ => "Its answer could not be understood.".into(),
        };
        secrets::scrub(&mut why);
        let hint = "Nothing was sent. Try again later, or check the provider's address.";
        Self::Other(ToolError::not_done(format!("The sign-in provider gave no token. {why}"), hint))
    }
}

impl Setback {
    fn refused(code: Option<&str>, description: Option<&str>) -> Self {
        let mut said = [description, code].into_iter().flatten().collect::<Vec<_>>().join(", ");
        secrets::scrub(&mut said);
        Self::Refused(words::excerpt(&said, 300))
    }

    fn at_first(self) -> ToolError {
        match self {
            Self::Refused(said) => ToolError::not_done(
                format!("The sign-in was refused. The provider said: {said}"),
                "Try again. If you did not decline it yourself, check the client id, its secret and the scopes.",
            ),
            Self::Other(error) => error,
        }
    }

    fn later(self, account: Account) -> ToolError {
        match self {
            Self::Refused(said) => {
                let error =
                    account.signed_out(format!("The sign-in to {} has ended.", account.connection.name));
                ToolError { hint: format!("{} The provider said: {said}.", error.hint), ..error }
            }
            Self::Other(error) => error,
        }
    }
}

/// `earlier` are the scopes of the sign-in that this one replaces.
pub(super) fn begin(
    account: Account,
    settings: &SignIn,
    earlier: &str,
    person: &Person,
) -> Result<Grant, ToolError> {
    if settings.as_application {
        return as_application(account, settings);
    }
    let found = discovery::find(&account.connection.service, settings)?;
    let found = Found { scopes: joined([earlier, &found.scopes]), ..found };
    if person.is_elsewhere {
        by_code(account, settings, &found, person)
    } else {
        in_browser(account, settings, &found, person)
    }
}

pub(super) fn as_application(account: Account, settings: &SignIn) -> Result<Grant, ToolError> {
    let grant = blank(settings, &discovery::find(&account.connection.service, settings)?);
    let client = client(account, &grant)?;
    let asking = client.exchange_client_credentials().add_scopes(scopes(&grant));
    let asking = grant.resource.iter().fold(asking, |asking, it| asking.add_extra_param("resource", it));
    let tokens = asking.request(&post).map_err(|error| Setback::from(error).later(account))?;
    Ok(with_tokens(grant, &tokens, account))
}

pub(super) fn refresh(account: Account, grant: Grant) -> Result<Grant, ToolError> {
    let Some(token) = grant.refresh_token.clone().map(RefreshToken::new) else {
        return Err(account.signed_out(format!("The sign-in to {} has ended.", account.connection.name)));
    };
    secrets::learn(token.secret());
    let client = client(account, &grant)?;
    let asking = client.exchange_refresh_token(&token);
    let asking = grant.resource.iter().fold(asking, |asking, it| asking.add_extra_param("resource", it));
    let tokens = asking.request(&post).map_err(|error| Setback::from(error).later(account))?;
    Ok(with_tokens(grant, &tokens, account))
}

fn in_browser(
    account: Account,
    settings: &SignIn,
    found: &Found,
    person: &Person,
) -> Result<Grant, ToolError> {
    let provider = &found.provider;
    if provider.code_challenge_methods_supported.as_ref().is_some_and(|all| all.iter().all(|it| it != "S256"))
    {
        let message = "The provider cannot keep a sign-in safe from other programs: it lacks PKCE.";
        return Err(ToolError::not_done(message, "Give the connection a key instead."));
    }
    let page = AuthUrl::new(provider.authorization_endpoint.clone()).map_err(|_| lacks("in a browser"))?;
    let doorway = Doorway::open(settings.redirect_port)?;
    let back = settings.redirect(doorway.port);
    let grant = registered(settings, found, Some(&back))?;
    let back = RedirectUrl::new(back).map_err(|_| lacks("in a browser"))?;
    let client = client(account, &grant)?.set_auth_uri(page).set_redirect_uri(back);
    let (challenge, verifier) = PkceCodeChallenge::new_random_sha256();
    let asking = client.authorize_url(CsrfToken::new_random).set_pkce_challenge(challenge);
    let extras = [
        ("resource", grant.resource.as_deref()),
        ("access_type", (settings.provider == GOOGLE).then_some("offline")),
        ("prompt", needs_consent(settings, &grant).then_some("consent")),
    ];
    let extras = extras.into_iter().filter_map(|(name, value)| Some((name, value?)));
    let asking =
        extras.fold(asking.add_scopes(scopes(&grant)), |asking, (name, it)| asking.add_extra_param(name, it));
    let (address, state) = asking.url();
    (person.show)(SignInPage { address: address.into(), code: None });

    let values = doorway.wait(state.secret(), Deadline::after(TIME_TO_SIGN_IN), person.is_cancelled)?;
    let values = values.ok_or_else(unfinished)?;
    let value = |name: &str| values.get(name).map(String::as_str);
    if value("iss").is_some_and(|it| !provider.issuer.is_empty() && it != provider.issuer) {
        let message = "Another provider answered than the one that was asked.";
        return Err(ToolError::not_done(message, "Nobody was signed in. Tell whoever runs that service."));
    }
    let code = value("code")
        .ok_or_else(|| Setback::refused(value("error"), value("error_description")).at_first())?;
    let asking = client.exchange_code(AuthorizationCode::new(code.into())).set_pkce_verifier(verifier);
    let asking = grant.resource.iter().fold(asking, |asking, it| asking.add_extra_param("resource", it));
    let tokens = asking.request(&post).map_err(|error| Setback::from(error).at_first())?;
    Ok(with_tokens(grant, &tokens, account))
}

/// Only then do Google and OpenID Connect give a refresh token. Microsoft would ask for an administrator each time.
fn needs_consent(settings: &SignIn, grant: &Grant) -> bool {
    let is_offline = grant.scopes.split(' ').any(|it| it == "offline_access");
    settings.provider == GOOGLE
        || (is_offline && !grant.token_url.starts_with("https://login.microsoftonline."))
}

fn by_code(account: Account, settings: &SignIn, found: &Found, person: &Person) -> Result<Grant, ToolError> {
    let place = found.provider.device_authorization_endpoint.clone();
    let place =
        place.and_then(|it| DeviceAuthorizationUrl::new(it).ok()).ok_or_else(|| lacks("with a code"))?;
    let grant = registered(settings, found, None)?;
    let client = client(account, &grant)?.set_device_authorization_url(place);
    let asking = client.exchange_device_code().add_scopes(scopes(&grant));
    let asking = grant.resource.iter().fold(asking, |asking, it| asking.add_extra_param("resource", it));
    let code: StandardDeviceAuthorizationResponse =
        asking.request(&post).map_err(|error| Setback::from(error).at_first())?;
    (person.show)(SignInPage {
        address: code.verification_uri().to_string(),
        code: Some(code.user_code().secret().clone()),
    });

    let sleep = |time: Duration| {
        let began = Instant::now();
        while began.elapsed() < time && !(person.is_cancelled)() {
            thread::sleep(POLL);
        }
    };
    // The library asks on after any failure but an answer, so cancelling gives it an empty one.
    let poll = |request| if (person.is_cancelled)() { Ok(HttpResponse::default()) } else { post(request) };
    let asking = client.exchange_device_access_token(&code);
    let asking = grant.resource.iter().fold(asking, |asking, it| asking.add_extra_param("resource", it));
    match asking.request(&poll, sleep, None) {
        Ok(tokens) => Ok(with_tokens(grant, &tokens, account)),
        Err(_) if (person.is_cancelled)() => Err(unfinished()),
        Err(error) => Err(Setback::from(error).at_first()),
    }
}

fn blank(settings: &SignIn, Found { provider, scopes, resource }: &Found) -> Grant {
    Grant {
        token_url: provider.token_endpoint.clone(),
        client_id: settings.client_id.clone(),
        sends_secret_in_body: provider.takes(IN_HEADER) == Some(false),
        resource: resource.clone(),
        scopes: scopes.clone(),
        ..Grant::default()
    }
}

/// Without a client id of the organisation's, Countersign asks the provider for one: RFC 7591.
fn registered(settings: &SignIn, found: &Found, redirect: Option<&str>) -> Result<Grant, ToolError> {
    let grant = blank(settings, found);
    if !grant.client_id.is_empty() {
        return Ok(grant);
    }
    let no_client = |said: &str| {
        ToolError::not_done(
            format!("The service does not let Countersign register itself for a sign-in. {said}").trim_end(),
            "Ask whoever runs it for a client id. If it takes a key or is open to all, change how the connection signs in.",
        )
    };
    let place = found.provider.registration_endpoint.as_ref().ok_or_else(|| no_client(""))?;
    let method = ["none", IN_HEADER, IN_BODY].into_iter().find(|it| found.provider.takes(it) != Some(false));
    let mut request = Request::new(Method::POST, parse_url(place).map_err(|why| no_client(&why))?);
    request.json(&json!({
        "client_name": "Countersign",
        "application_type": "native",
        "redirect_uris": redirect.as_slice(),
        "grant_types": [redirect.map_or(BY_DEVICE, |_| "authorization_code"), "refresh_token"],
        "response_types": redirect.map(|_| "code").as_slice(),
        "token_endpoint_auth_method": method.unwrap_or("none"),
    }));
    let reply = net::block_on(request.send(Deadline::after(TIME_TO_ANSWER)))?;
    let client = reply.into_json().map_err(|error| no_client(&error.message))?;
    let text = |name: &str| client[name].as_str().filter(|it| !it.is_empty());
    let method = text("token_endpoint_auth_method").or(method);
    Ok(Grant {
        client_id: text("client_id").ok_or_else(|| no_client(""))?.into(),
        client_secret: text("client_secret").filter(|_| method != Some("none")).map(String::from),
        sends_secret_in_body: method == Some(IN_BODY),
        ..grant
    })
}

fn client(account: Account, grant: &Grant) -> Result<Client, ToolError> {
    let place = TokenUrl::new(grant.token_url.clone()).map_err(|_| lacks("for a token"))?;
    let client = BasicClient::new(ClientId::new(grant.client_id.clone()))
        .set_token_uri(place)
        .set_auth_type(if grant.sends_secret_in_body { AuthType::RequestBody } else { AuthType::BasicAuth });
    Ok(match grant.client_secret.as_deref().or(account.secret) {
        Some(secret) => client.set_client_secret(ClientSecret::new(secret.into())),
        None => client,
    })
}

fn scopes(grant: &Grant) -> impl Iterator<Item = Scope> {
    grant.scopes.split_whitespace().map(|it| Scope::new(it.into()))
}

fn with_tokens(grant: Grant, tokens: &BasicTokenResponse, account: Account) -> Grant {
    let lifetime = tokens.expires_in().map(|it| it - MARGIN.min(it / 2));
    Grant {
        access_token: tokens.access_token().secret().clone(),
        good_until: lifetime.and_then(|it| account.now.checked_add(it).ok()),
        refresh_token: tokens.refresh_token().map(|it| it.secret().clone()).or(grant.refresh_token),
        ..grant
    }
}

/// It is never broken off for a step's sake, since its answer may hold the only refresh token that still works.
fn post(asked: HttpRequest) -> io::Result<HttpResponse> {
    let send = || {
        let place = parse_url(&asked.uri().to_string()).map_err(|why| ToolError::not_done(why, ""))?;
        let mut request = Request::new(Method::POST, place);
        for (name, value) in asked.headers() {
            let value = value.to_str().unwrap_or_default();
            value.strip_prefix("Basic ").into_iter().for_each(secrets::learn);
            request.header(name.as_str(), value)?;
        }
        request.body(FORM, asked.body().clone());
        let reply = net::block_on(request.send(Deadline::after(TIME_TO_ANSWER)))?;
        let is_down = reply.status.is_server_error() || reply.status == StatusCode::TOO_MANY_REQUESTS;
        reply.failure().filter(|_| is_down).map_or(Ok(reply), Err)
    };
    let reply = send().map_err(|error| io::Error::other(error.message))?;
    let mut answer = reply.json();
    // Some providers refuse with a 200, and some write their seconds as text.
    let status = if answer["error"].is_string() { StatusCode::BAD_REQUEST } else { reply.status };
    for name in ["expires_in", "interval"] {
        if let Some(seconds) = answer[name].as_str().and_then(|it| it.parse::<u64>().ok()) {
            answer[name] = seconds.into();
        }
    }
    let mut response = HttpResponse::new(answer.to_string().into_bytes());
    *response.status_mut() = status;
    Ok(response)
}

fn lacks(way: &str) -> ToolError {
    let message = format!("The provider has no address to sign in {way}.");
    ToolError::not_done(message, "Sign in another way, or check the connection's settings.")
}

fn unfinished() -> ToolError {
    ToolError::not_done("The sign-in was not finished.", "Start it again, and finish it within 15 minutes.")
}
