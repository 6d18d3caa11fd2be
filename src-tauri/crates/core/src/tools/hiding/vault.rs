//! What a run's stand-ins stand for. It is a sealed file beside the database, kept while the run can use it.

use super::{covered, has_stand_in, markers, unnumbered};
use crate::record::{self, files, sealed};
use crate::tools::connections::secrets;
use crate::{Error, Result};
use countersign_model::credentials::HIDDEN;
use countersign_model::template::Secrets;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::collections::{HashMap, HashSet};
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

const FOLDER: &str = "vaults";
pub(crate) const LOST: &str =
    "it needs a password or key from an earlier step, which this computer no longer keeps";

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Entry {
    StandIn(String, Value),
    /// To be hidden wherever it turns up again.
    Issued(String),
    NumbersFrom(usize),
}

/// Until it is given a run, it lives in memory alone.
#[derive(Default)]
pub(crate) struct Vault(Mutex<Contents>);

#[derive(Default)]
struct Contents {
    real: HashMap<String, Value>,
    /// By the real value's JSON.
    stand_ins: HashMap<String, String>,
    issued: HashSet<String>,
    unsaved: Vec<Entry>,
    /// The data folder, and the run.
    place: Option<(PathBuf, String)>,
    /// The run whose file is taken over.
    taken_over: Option<String>,
    /// Numbers start here when the record may hold stand-ins that are lost, so that none gets a new meaning.
    numbers_from: Option<usize>,
}

fn file_of(home: &Path, run: &str) -> PathBuf {
    home.join(FOLDER).join(run)
}

/// A line that a crash cut short belongs to no recorded event.
fn read(home: &Path, run: &str) -> Vec<Entry> {
    let text = fs::read_to_string(file_of(home, run)).unwrap_or_default();
    let entries = |line: &str| {
        serde_json::from_slice::<Vec<Entry>>(&sealed::open(home, &hex::decode(line).ok()?)?).ok()
    };
    text.lines().filter_map(entries).flatten().collect()
}

impl Contents {
    fn take_in(&mut self, entry: &Entry) {
        match entry {
            Entry::StandIn(shown, real) => {
                self.stand_ins.insert(real.to_string(), shown.clone());
                self.real.insert(shown.clone(), real.clone());
            }
            Entry::Issued(secret) => {
                secrets::learn(secret);
                self.issued.insert(secret.clone());
            }
            Entry::NumbersFrom(number) => self.numbers_from = Some(*number),
        }
    }

    fn add(&mut self, entry: Entry) {
        self.take_in(&entry);
        self.unsaved.push(entry);
    }

    fn read_again(&mut self) {
        let entries = self.place.iter().flat_map(|(home, run)| read(home, run)).collect::<Vec<_>>();
        entries.iter().for_each(|entry| self.take_in(entry));
    }

    fn write(&mut self) -> Result<()> {
        let is_due = !(self.unsaved.is_empty() || self.real.is_empty());
        let Some((home, run)) = self.place.as_ref().filter(|_| is_due) else { return Ok(()) };
        let (line, path) =
            (hex::encode(sealed::seal(home, &serde_json::to_vec(&self.unsaved)?)?), file_of(home, run));
        let append = || {
            files::private_folder(&home.join(FOLDER))?;
            let mut file = File::options().create(true).append(true).open(&path)?;
            file.write_all(format!("\n{line}").as_bytes())?;
            file.sync_all()
        };
        append().map_err(|cause| Error::file("write", &path, &cause))?;
        self.taken_over.take().iter().try_for_each(|before| Vault::discard(home, before))?;
        self.unsaved.clear();
        Ok(())
    }
}

impl Vault {
    fn contents(&self) -> MutexGuard<'_, Contents> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Reads the run's file, or else that of the run whose work it takes over. `has_past` says that
    /// results are on record already.
    pub(crate) fn open_for(
        &self,
        home: &Path,
        run: &str,
        follows: Option<&str>,
        has_past: bool,
    ) -> Result<()> {
        let mut contents = self.contents();
        contents.place = Some((home.into(), run.into()));
        contents.read_again();
        if let Some(before) = follows.filter(|_| contents.real.is_empty()) {
            read(home, before).into_iter().for_each(|entry| contents.add(entry));
            contents.taken_over = Some(before.into());
        }
        if has_past && contents.real.is_empty() {
            contents
                .add(Entry::NumbersFrom(100_000 + u32::from_le_bytes(record::random()?) as usize % 900_000));
        }
        Ok(())
    }

    /// Call it before the event that holds the new stand-ins is committed. The result of an effect must be
    /// recorded whatever happens here, so a failure only loses the secrets to other processes.
    pub(crate) fn save(&self) {
        if let Err(error) = self.contents().write() {
            tracing::warn!(code = error.code, "a run's secrets are kept in memory only");
        }
    }

    pub(crate) fn discard(home: &Path, run: &str) -> Result<()> {
        let path = file_of(home, run);
        match fs::remove_file(&path) {
            Err(cause) if path.exists() => Err(Error::file("remove", &path, &cause)),
            _ => Ok(()),
        }
    }

    /// The runs that have a file.
    pub(crate) fn runs(home: &Path) -> Vec<String> {
        let entries = fs::read_dir(home.join(FOLDER)).into_iter().flatten().flatten();
        entries.map(|entry| entry.file_name().to_string_lossy().into_owned()).collect()
    }

    pub(crate) fn is_in_use(&self) -> bool {
        !self.contents().real.is_empty()
    }

    pub(super) fn learn_issued(&self, secret: &str) {
        let mut contents = self.contents();
        if !contents.issued.contains(secret) {
            contents.add(Entry::Issued(secret.into()));
        }
    }

    /// The text to record for `real`: `shown`, with a number if that stands for something else already.
    pub(super) fn stand_in(&self, shown: &str, real: &Value) -> String {
        let mut contents = self.contents();
        let known = contents.stand_ins.get(&real.to_string());
        if let Some(known) = known.filter(|known| unnumbered(known) == unnumbered(shown)) {
            return known.clone();
        }
        let (mut text, first) = (shown.to_owned(), markers(shown).next().unwrap_or(0..0));
        let mut number = contents.numbers_from.unwrap_or(0) + contents.real.len();
        while contents.real.contains_key(&text) || (contents.numbers_from.is_some() && text == shown) {
            number += 1;
            text = format!("{}[secret {number}]{}", &shown[..first.start], &shown[first.end..]);
        }
        contents.add(Entry::StandIn(text.clone(), real.clone()));
        text
    }

    /// How a text that was recorded with secrets inside it is shown, and those secrets.
    pub(super) fn parts_of(&self, real: &str) -> Option<(String, Vec<String>)> {
        let shown = unnumbered(self.contents().stand_ins.get(&Value::from(real).to_string())?);
        let secrets = covered(&shown, real)?.into_iter().map(String::from).collect();
        Some((shown, secrets))
    }

    /// Turns back every stand-in that is not lost.
    pub(crate) fn restore(&self, value: &mut Value) {
        match value {
            Value::String(text) => {
                if let Some(Ok(real)) = self.reveal(text) {
                    *value = real;
                }
            }
            Value::Array(items) => items.iter_mut().for_each(|item| self.restore(item)),
            Value::Object(fields) => fields.values_mut().for_each(|field| self.restore(field)),
            _ => {}
        }
    }
}

impl Secrets for Vault {
    fn reveal(&self, text: &str) -> Option<Result<Value, String>> {
        if !has_stand_in(text) {
            return None;
        }
        let mut contents = self.contents();
        if !contents.real.contains_key(text) {
            contents.read_again();
        }
        match contents.real.get(text) {
            // Data can say “[secret]” too.
            Some(real) if real == text => None,
            Some(real) => Some(Ok(real.clone())),
            None => Some(Err(LOST.into())),
        }
    }

    fn conceal(&self, value: Value, is_secret: bool) -> Value {
        let shown = match value.as_str() {
            Some(text) if is_secret => self.parts_of(text).map_or(HIDDEN.into(), |(shown, _)| shown),
            None if is_secret => HIDDEN.into(),
            Some(text) if has_stand_in(text) => text.to_owned(),
            _ => return value,
        };
        self.stand_in(&shown, &value).into()
    }
}
