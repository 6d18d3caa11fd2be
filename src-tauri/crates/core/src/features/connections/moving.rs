//! Takes the keys that a plan writes into its requests' headers, and makes connections of them.

use super::Connections;
use crate::authority::people::Signer;
use crate::platform::RealPath;
use crate::record::{Db, files};
use crate::tools::connections::{Connection, HttpAuth, SecretSource, Service};
use crate::tools::parse_url;
use crate::{Error, Result};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use countersign_model::credentials;
use countersign_model::plan::{Args, Plan, Step};
use serde::Serialize;
use serde_json::{Value, json};
use specta::Type;
use std::io::Write;
use std::path::Path;
use url::Url;
use zeroize::Zeroizing;

/// A connection that a key in a plan can be moved into.
#[derive(Debug, Clone, PartialEq, Serialize, Type)]
#[non_exhaustive]
pub struct KeyMove {
    pub connection: String,
    pub address: String,
}

struct Key {
    to: KeyMove,
    auth: HttpAuth,
    secret: Zeroizing<String>,
}

/// A plan whose steps name connections in place of keys, and those keys.
pub(crate) struct Moving {
    pub plan: Plan,
    keys: Vec<Key>,
    taken: Vec<String>,
}

impl Moving {
    pub(crate) fn of(conn: &Db, plan: &Plan) -> Result<Self> {
        let taken = super::load(conn)?.into_iter().map(|it| it.name).collect();
        let (mut plan, mut moving) = (plan.clone(), Self { plan: Plan::default(), keys: Vec::new(), taken });
        plan.steps.iter_mut().for_each(|step| moving.take_from_step(step));
        Ok(Self { plan, ..moving })
    }

    pub(crate) fn moves(&self) -> Vec<KeyMove> {
        self.keys.iter().map(|key| key.to.clone()).collect()
    }

    fn take_from_step(&mut self, step: &mut Step) {
        self.take_from_call(step.tool.as_deref().unwrap_or_default(), &mut step.with);
        if let Some(undo) = &mut step.undo {
            self.take_from_call(&undo.tool, &mut undo.with);
        }
        step.children.iter_mut().for_each(|step| self.take_from_step(step));
    }

    fn take_from_call(&mut self, tool: &str, with: &mut Args) -> Option<()> {
        if tool != "http.request" || with.contains_key("connection") {
            return None;
        }
        let url = fixed_start(with.get("url")?.as_str()?)?;
        let headers = with.get_mut("headers")?.as_object_mut()?;
        let (name, (auth, secret)) = headers.iter().find_map(|(name, value)| {
            let value =
                value.as_str().filter(|it| credentials::is_in_header(name, it) && !it.contains("{{"))?;
            Some((name.clone(), carried(name, value)))
        })?;
        headers.retain(|other, _| *other != name);
        if headers.is_empty() {
            with.retain(|key, _| key != "headers");
        }
        let address = url.origin().ascii_serialization();
        let same =
            self.keys.iter().find(|it| it.to.address == address && it.auth == auth && *it.secret == secret);
        let connection = match same {
            Some(same) => same.to.connection.clone(),
            None => {
                let to = KeyMove { connection: self.free_name(&url), address };
                self.keys.push(Key { to: to.clone(), auth, secret: secret.into() });
                to.connection
            }
        };
        with.insert("connection".into(), Value::from(connection));
        Some(())
    }

    /// `stripe` for `api.stripe.com`.
    fn free_name(&mut self, url: &Url) -> String {
        let labels = url.domain().unwrap_or_default().split('.');
        let own = labels.into_iter().find(|it| !["", "api", "www"].contains(it)).unwrap_or("service");
        let stem: String =
            own.chars().filter(|it| it.is_ascii_alphanumeric() || *it == '-').take(30).collect();
        let (mut name, mut count) = (stem.clone(), 1);
        while self.taken.contains(&name) {
            count += 1;
            name = format!("{stem}-{count}");
        }
        self.taken.push(name.clone());
        name
    }
}

/// The address up to its first template, if that says for sure which host it is.
fn fixed_start(written: &str) -> Option<Url> {
    let fixed = written.split('{').next()?;
    let has_host = fixed.len() == written.len() || fixed.split_once("://")?.1.contains(['/', '?']);
    parse_url(fixed).ok().filter(|_| has_host)
}

/// How a connection sends the same header, and its secret.
fn carried(name: &str, value: &str) -> (HttpAuth, String) {
    let basic = |pair: &str| {
        let pair = String::from_utf8(STANDARD.decode(pair).ok()?).ok()?;
        let (user, password) =
            pair.split_once(':').filter(|(user, it)| !user.is_empty() && !it.is_empty())?;
        Some((HttpAuth::Basic { user: user.into() }, password.to_owned()))
    };
    let known = match value.trim().split_once(' ').filter(|_| name.eq_ignore_ascii_case("authorization")) {
        Some(("Bearer", token)) => Some((HttpAuth::Bearer, token.trim().to_owned())),
        Some(("Basic", pair)) => basic(pair.trim()),
        _ => None,
    };
    known.unwrap_or_else(|| (HttpAuth::Header { name: name.into() }, value.to_owned()))
}

impl Connections {
    /// Saves the connections, with their secrets in the keychain, or else each in a new file in `folder`.
    pub(crate) fn move_keys(&self, signer: &Signer, moving: &Moving, folder: Option<&Path>) -> Result<()> {
        for Key { to, auth, secret } in &moving.keys {
            let source = match folder {
                Some(folder) => keep_in_file(folder, &to.connection, secret)?,
                None => SecretSource::Keychain { entry: String::new() },
            };
            // The class of a request that names no connection.
            let service: Service = serde_json::from_value(json!({
                "kind": "http", "url": to.address, "auth": auth, "effect": "send",
                "get_is_read": false, "honours_idempotency_key": false,
            }))?;
            let name = to.connection.clone();
            let connection = Connection { secret: Some(source), ..Connection::new(name, service) };
            self.save(signer, connection, Some(secret))?;
        }
        Ok(())
    }
}

fn keep_in_file(folder: &Path, name: &str, secret: &str) -> Result<SecretSource> {
    let write = || {
        files::private_folder(folder)?;
        let path = folder.real()?.join(name);
        // A temporary file can be read by its owner alone.
        let mut new = tempfile::NamedTempFile::new_in(folder)?;
        new.write_all(secret.as_bytes())?;
        new.as_file().sync_all()?;
        new.persist_noclobber(&path)?;
        Ok::<_, std::io::Error>(SecretSource::File { path })
    };
    write().map_err(|cause| Error::file("write", &folder.join(name), &cause))
}
