//! What a service answered, and what that says about whether the request was carried out.

use super::decode::Unreadable;
use super::refusal::{self, Purpose};
use crate::tools::connections::secrets;
use crate::tools::{Cause, ToolError, Verdict, sign_in};
use countersign_model::words;
use reqwest::StatusCode;
use serde::de::IgnoredAny;
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::time::Duration;
use url::Url;

pub(in crate::tools) struct Reply {
    pub(in crate::tools) status: StatusCode,
    /// Where it came from, after any redirects.
    pub(super) url: Url,
    pub(in crate::tools) headers: BTreeMap<String, String>,
    pub(in crate::tools) text: String,
    pub(super) unreadable: Option<Unreadable>,
    pub(super) truncated: bool,
    pub(super) host: String,
    /// The request's method changes nothing.
    pub(super) was_safe: bool,
    pub(super) had_idempotency_key: bool,
}

impl Reply {
    /// Null if the reply is not JSON.
    pub(in crate::tools) fn json(&self) -> Value {
        serde_json::from_str(&self.text).unwrap_or_default()
    }

    pub(in crate::tools) fn failure(&self) -> Option<ToolError> {
        let unsure = "It may have been carried out all the same. Check in that service.";
        let (verdict, what, hint) = match self.status.as_u16() {
            200..300 => return self.garbled(),
            303 | 304 => return None,
            429 => (Verdict::NotDone, "is getting too many requests", "Nothing was done. Try again later."),
            401 | 403 => (
                Verdict::Failed,
                "did not allow the request",
                "Check the connection's key, and what it may do.",
            ),
            404 | 410 => (Verdict::Failed, "has nothing at that address", "Check the address."),
            // An earlier attempt under the same key may still be under way.
            409 if self.had_idempotency_key => (Verdict::Unknown, "reported a conflict", unsure),
            400..500 => (Verdict::Failed, "refused the request", "Read its reply, and correct the step."),
            300..400 => (Verdict::Unknown, "pointed to another address", unsure),
            _ => (Verdict::Unknown, "had a problem of its own", unsure),
        };
        let message = format!("{} {what} ({}).{}", self.host, self.status, self.explanation());
        let cause =
            cause_of(self.status.as_u16(), self.headers.get("www-authenticate").map_or("", String::as_str));
        Some(ToolError { retry_after: self.retry_after(), cause, ..ToolError::new(verdict, message, hint) })
    }

    /// The reply's values, or why there are none.
    pub(in crate::tools) fn into_json(self) -> Result<Value, ToolError> {
        self.failure().map_or_else(|| Ok(self.json()), Err)
    }

    /// The failure that a reply reports in its content, or shows by breaking off.
    pub(super) fn refusal(&self, purpose: Purpose) -> Option<ToolError> {
        let may_change = !matches!(purpose, Purpose::Look);
        if self.is_broken_json() {
            return Some(self.unusable("is cut off or damaged", may_change));
        }
        if let Some(why) = self.meant_for_a_browser(purpose) {
            return Some(self.unusable(why, true));
        }
        let (json, has_several) = (self.json(), may_change && self.status == StatusCode::MULTI_STATUS);
        let refusal = refusal::in_json(&json, purpose)
            .or_else(|| refusal::in_xml(&self.text))
            .or_else(|| has_several.then(|| refusal::among_statuses(&json))?)?;
        let (verdict, hint) = match may_change && refusal.is_partial {
            true => (Verdict::Unknown, "Part or all of it may have been carried out. Check in that service."),
            false => (Verdict::Failed, "Read its reply, and correct the step or the key."),
        };
        Some(ToolError::new(verdict, self.reported(refusal.reason), hint))
    }

    /// A proxy or an ended session answers so, with a status that says that all is well.
    fn meant_for_a_browser(&self, purpose: Purpose) -> Option<&'static str> {
        let header = |name: &str| self.headers.get(name).map(|it| it.to_lowercase()).unwrap_or_default();
        let is_page = header("content-type").contains("html") && self.text.trim_start().starts_with('<');
        let is_pointer = self.status == StatusCode::SEE_OTHER;
        let has_any = |text: String, signs: &[&str]| signs.iter().any(|it| text.contains(it));
        let asks_to_sign_in = (is_pointer
            && has_any(header("location"), &["login", "signin", "sign-in", "sign_in"]))
            || (is_page && self.text.to_lowercase().replace(['"', '\''], "").contains("type=password"));
        match purpose {
            Purpose::Look => None,
            _ if asks_to_sign_in => Some("asks for a sign-in"),
            Purpose::Payment(_) if is_page || is_pointer => {
                Some("is a web page, or points to one, and no receipt")
            }
            _ => None,
        }
    }

    pub(super) fn reported(&self, reason: String) -> String {
        format!("{} reported a failure.{}", self.host, quoted(reason))
    }

    /// Services call a bare “OK” JSON too, and several values in a row.
    fn is_broken_json(&self) -> bool {
        let is_json = self.headers.get("content-type").is_some_and(|it| it.to_lowercase().contains("json"));
        let mut values = serde_json::Deserializer::from_str(&self.text).into_iter::<IgnoredAny>();
        is_json
            && !self.truncated
            && self.text.trim_start().starts_with(['{', '['])
            && values.any(|value| value.is_err())
    }

    fn garbled(&self) -> Option<ToolError> {
        let Some(Unreadable::Garbled(why)) = &self.unreadable else { return None };
        Some(self.unusable(why, !self.was_safe))
    }

    fn unusable(&self, why: &str, may_change: bool) -> ToolError {
        let (verdict, hint) = match may_change {
            true => (Verdict::Unknown, "Check in that service whether it was carried out."),
            false => (Verdict::Failed, "Tell whoever runs that service."),
        };
        ToolError::new(verdict, format!("The reply of {} {why}.", self.host), hint)
    }

    /// As a step gives it. What is not text has no `text`, so that nothing can take garbage for it.
    pub(super) fn output(&self) -> Value {
        let mut output = json!({ "status": self.status.as_u16(), "headers": self.headers });
        if self.unreadable.is_none() {
            output["text"] = self.text.as_str().into();
        }
        output["json"] = self.json();
        if self.truncated {
            output["truncated"] = true.into();
        }
        output
    }

    pub(super) fn attached_to(&self, error: ToolError) -> ToolError {
        ToolError { output: Some(Box::new(self.output().into())), ..error }
    }

    fn explanation(&self) -> String {
        let is_page = self.text.trim_start().starts_with('<');
        quoted(refusal::message(&self.json()).unwrap_or(if is_page { "" } else { &self.text }).into())
    }

    pub(in crate::tools) fn retry_after(&self) -> Option<Duration> {
        let seconds = |name: &str, unit: f64| {
            Duration::try_from_secs_f64(self.headers.get(name)?.trim().parse::<f64>().ok()? * unit).ok()
        };
        seconds("retry-after-ms", 0.001).or(seconds("retry-after", 1.0)).or_else(|| {
            let date = jiff::fmt::rfc2822::parse(self.headers.get("retry-after")?).ok()?;
            Some(date.timestamp().duration_since(jiff::Timestamp::now()).try_into().unwrap_or_default())
        })
    }
}

/// What a refusal says about the key or the token.
pub(in crate::tools) fn cause_of(status: u16, challenge: &str) -> Option<Cause> {
    let lacks_scopes = sign_in::challenged(challenge, "error").is_some_and(|it| it == "insufficient_scope");
    match (status, sign_in::challenged(challenge, "scope")) {
        (401 | 403, Some(scopes)) if lacks_scopes => Some(Cause::LacksScopes(scopes.into())),
        (401, _) => Some(Cause::KeyRefused),
        _ => None,
    }
}

fn quoted(mut said: String) -> String {
    // Before it is shortened, which could leave half of a secret.
    secrets::scrub(&mut said);
    if said.trim().is_empty() { String::new() } else { format!(" It said: {}", words::excerpt(&said, 300)) }
}
