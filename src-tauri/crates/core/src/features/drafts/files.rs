//! Files that a person picks for a plan. A step can use only those in the working folder.

use super::Drafts;
use crate::authority::settings;
use crate::platform::RealPath;
use crate::tools::read_inside;
use crate::{Code, Error, Result};
use countersign_model::format::table::{Workbook, is_workbook};
use countersign_model::id::PlanId;
use serde::Serialize;
use specta::Type;
use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

/// Where a file lies.
#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct Placement {
    /// As a step names it, if it is inside the working folder.
    pub path: Option<String>,
    /// The working folder.
    pub folder: PathBuf,
    /// The folder that holds it.
    pub parent: PathBuf,
    pub name: String,
}

impl Drafts {
    /// Without a plan, the one that new plans get.
    fn working_folder(&self, plan: Option<&PlanId>) -> Result<PathBuf> {
        let folder = self.store.read(|conn| match plan {
            Some(plan) => settings::folder_of(conn, plan),
            None => settings::get(conn, settings::FOLDER),
        })?;
        folder.ok_or_else(|| {
            Error::refused(Code::NoFolder, "There is no working folder yet.", "Choose one in the settings.")
        })
    }

    /// The visible sheets of a workbook. Any other file has none, and the step that reads it says why.
    pub fn sheets_of(&self, plan: &PlanId, path: &str) -> Result<Vec<String>> {
        let folder = self.store.read(|conn| settings::folder_of(conn, plan))?;
        let bytes =
            folder.and_then(|it| read_inside(&it, &self.data_folder, path)).filter(|it| is_workbook(it));
        let tabs = bytes.and_then(|bytes| Workbook::open(&bytes).ok().map(|book| book.tabs()));
        Ok(tabs.into_iter().flatten().filter(|it| it.has_cells && !it.is_hidden).map(|it| it.name).collect())
    }

    /// The file need not exist, but its folder must.
    pub fn place_file(&self, plan: Option<&PlanId>, file: &Path) -> Result<Placement> {
        let real = |path: &Path| path.real().map_err(|cause| Error::file("find", path, &cause));
        let unfit = |why: &str| {
            Error::bad_input(Code::Path, format!("{} {why}.", file.display()), "Choose another file.")
        };
        let file = file.real().unwrap_or_else(|_| file.into());
        let (parent, name) = file.parent().zip(file.file_name()).ok_or_else(|| unfit("is not a file"))?;
        let (parent, folder) = (real(parent)?, real(&self.working_folder(plan)?)?);
        let name = name.to_str().filter(|_| parent.to_str().is_some());
        let name = name.ok_or_else(|| unfit("has a name that is not valid text"))?;
        if parent.starts_with(real(&self.data_folder)?) {
            return Err(unfit("belongs to Countersign's own data"));
        }
        let path = parent.strip_prefix(&folder).ok().map(|inside| {
            inside.iter().filter_map(|part| part.to_str()).chain([name]).collect::<Vec<_>>().join("/")
        });
        Ok(Placement { path, folder, parent, name: name.into() })
    }

    /// Gives the name of the copy. No file is replaced: if the name is taken, the copy gets a number.
    pub fn copy_file_in(&self, plan: Option<&PlanId>, file: &Path) -> Result<String> {
        let Placement { folder, name, .. } = self.place_file(plan, file)?;
        let (stem, ending) = name.split_at(name.rfind('.').filter(|at| *at > 0).unwrap_or(name.len()));
        let copy = || {
            // Opening a pipe or a device could wait for ever.
            if !fs::metadata(file)?.is_file() {
                return Err(io::Error::other("it is not an ordinary file"));
            }
            let (mut original, mut free, mut number) = (File::open(file)?, name.clone(), 1);
            loop {
                let target = folder.join(&free);
                match File::create_new(&target) {
                    Err(cause) if cause.kind() == ErrorKind::AlreadyExists => number += 1,
                    created => {
                        let copied = io::copy(&mut original, &mut created?);
                        return copied.map(|_| free).inspect_err(|_| drop(fs::remove_file(&target)));
                    }
                }
                free = format!("{stem} {number}{ending}");
            }
        };
        copy().map_err(|cause| Error::file("copy", file, &cause))
    }
}
