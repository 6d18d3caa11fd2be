//! The worked examples, which are built into the program.

mod practice;

pub use practice::Practice;

use crate::authority::settings;
use crate::home::handle;
use crate::plans::{self, NewVersion, PlanHistory, Saved};
use crate::record::Db;
use crate::{Code, Error, Result};
use countersign_model::assess::assess;
use countersign_model::format::{ImportOptions, import};
use countersign_model::id::PlanId;
use countersign_model::plan::{Args, Plan, SectionKind};
use countersign_model::risk::Risk;
use countersign_model::tool::Catalog;
use serde::Serialize;
use specta::Type;
use std::io::{self, Write};
use std::path::Path;

handle! {
    /// The worked examples.
    Examples
}

/// `ID/plan.md` or `ID/goal.yaml`, and `ID/files/…`.
const FILES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/examples.rs"));
const SOURCE_PREFIX: &str = "example:";

#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct Example {
    pub id: String,
    pub title: String,
    /// Markdown.
    pub objective: String,
    pub steps: u32,
    pub risk: Risk,
}

/// The text of each example's file of this name, by the example's id.
fn texts(ending: &'static str) -> impl Iterator<Item = (&'static str, &'static str)> {
    FILES
        .iter()
        .filter_map(move |(path, bytes)| Some((path.strip_suffix(ending)?, str::from_utf8(bytes).ok()?)))
}

pub(crate) fn plans() -> impl Iterator<Item = (&'static str, &'static str)> {
    texts("/plan.md")
}

pub(crate) fn goals() -> impl Iterator<Item = (&'static str, &'static str)> {
    texts("/goal.yaml")
}

fn parse(text: &str, tools: &dyn Catalog) -> Result<Plan> {
    Ok(import(text.as_bytes(), ImportOptions::default(), tools)?.plan)
}

impl Examples {
    pub fn list(&self) -> Result<Vec<Example>> {
        let tools = self.store.read(|conn| self.toolbox(conn))?;
        let describe = |(id, text): (&str, &str)| {
            let plan = parse(text, &tools)?;
            Ok(Example {
                id: id.into(),
                objective: plan.section(SectionKind::Objective).unwrap_or_default().into(),
                steps: u32::try_from(plan.steps.len()).unwrap_or(u32::MAX),
                risk: assess(&plan, &Args::new(), &tools).risk,
                title: plan.title,
            })
        };
        plans().map(describe).collect()
    }

    /// Makes the example a plan, or finds the one that it already is. This needs no setup:
    /// its sample data is copied as soon as there is a working folder.
    pub fn open(&self, id: &str) -> Result<Saved> {
        let (_, text) = plans().find(|(known, _)| *known == id).ok_or_else(|| {
            Error::bad_input(
                Code::UnknownExample,
                format!("There is no example “{id}”."),
                "Choose one from the list.",
            )
        })?;
        self.store.write(|tx| {
            let tools = self.toolbox(tx)?;
            let content = parse(text, &tools)?;
            let (existing, name) = (plans::find_same(tx, &content)?, format!("{SOURCE_PREFIX}{id}.md"));
            let new = NewVersion {
                plan: existing.as_ref(),
                content: &content,
                base: None,
                author: "Countersign examples",
                note: "",
                source: Some((&name, text.as_bytes())),
            };
            let saved = plans::save(tx, &tools, new)?;
            copy_samples(tx, &saved.plan)?;
            Ok(saved)
        })
    }
}

/// Gives the plans that began as examples their sample data, after a working folder was chosen.
pub(crate) fn copy_all_samples(conn: &Db) -> Result<()> {
    plans::rows::list(conn, false)?.iter().try_for_each(|it| copy_samples(conn, &it.plan))
}

fn copy_samples(conn: &Db, plan: &PlanId) -> Result<()> {
    let history = PlanHistory::load(conn, plan)?;
    let source = history.versions[0].source.as_ref();
    let example = source.and_then(|source| source.name.strip_prefix(SOURCE_PREFIX)?.strip_suffix(".md"));
    let (Some(example), Some(folder)) = (example, settings::folder_of(conn, plan)?) else { return Ok(()) };
    copy_files(example, &folder)
}

pub(crate) fn copy_files(example: &str, folder: &Path) -> Result<()> {
    let prefix = format!("{example}/files/");
    for (path, bytes) in FILES.iter().filter_map(|(path, bytes)| Some((path.strip_prefix(&prefix)?, bytes))) {
        create_if_missing(folder, Path::new(path), bytes)
            .map_err(|e| Error::file("write", &folder.join(path), &e))?;
    }
    Ok(())
}

fn create_if_missing(folder: &Path, path: &Path, bytes: &[u8]) -> io::Result<()> {
    let folder = cap_std::fs::Dir::open_ambient_dir(folder, cap_std::ambient_authority())?;
    folder.create_dir_all(path.parent().unwrap_or(path))?;
    match folder.open_with(path, cap_std::fs::OpenOptions::new().write(true).create_new(true)) {
        Err(cause) if cause.kind() == io::ErrorKind::AlreadyExists => Ok(()),
        file => file?.write_all(bytes),
    }
}
