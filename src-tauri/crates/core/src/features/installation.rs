//! The person and the working folders.

use crate::authority::people::{Person, Roster, Signer};
use crate::authority::settings;
use crate::features::examples;
use crate::home::handle;
use crate::plans::PlanHistory;
use crate::platform::RealPath;
use crate::{Code, Error, Result};
use countersign_model::id::PlanId;
use serde::Serialize;
use specta::Type;
use std::path::{Path, PathBuf};

handle! {
    /// The person at this computer, their key and their working folders.
    Installation
}

#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct Setup {
    /// `None` until [`Installation::init`].
    pub person: Option<Person>,
    pub folder: Option<PathBuf>,
    /// What to offer a newcomer as the working folder.
    pub suggested_folder: Option<PathBuf>,
    pub data_folder: PathBuf,
}

impl Installation {
    pub fn setup(&self) -> Result<Setup> {
        self.store.read(|conn| {
            Ok(Setup {
                person: Roster::find(conn)?.map(|roster| roster.person),
                folder: settings::get(conn, settings::FOLDER)?,
                suggested_folder: dirs::document_dir()
                    .or_else(dirs::home_dir)
                    .map(|it| it.join("Countersign")),
                data_folder: self.data_folder.to_path_buf(),
            })
        })
    }

    /// Makes the person's key and sets the working folder. It never replaces a key.
    pub fn init(&self, name: &str, passphrase: &str, folder: &Path) -> Result<Signer> {
        let name = name.trim();
        if name.is_empty() || name.contains(char::is_control) {
            return Err(Error::bad_input(
                Code::Name,
                "The name is empty or not one line.",
                "Type your name.",
            ));
        }

        self.store.write(|tx| {
            if let Some(roster) = Roster::find(tx)? {
                let message = format!("Countersign is already set up for {}.", roster.person.name);
                let hint = "The working folder can be changed by itself.";
                return Err(Error::bad_input(Code::AlreadySetUp, message, hint));
            }
            let folder = self.usable_folder(folder)?;
            let signer = Signer::create(&self.store, None, name, passphrase)?;
            signer.found(tx)?;
            settings::put(tx, &signer, settings::FOLDER, Some(&folder))?;
            examples::copy_all_samples(tx)?;
            Ok(signer)
        })
    }

    pub fn unlock(&self, passphrase: &str) -> Result<Signer> {
        self.store.read(Roster::load)?.unlock(&self.store, passphrase)
    }

    /// Changes the working folder of every plan that has none of its own. Approvals for the old one stop counting.
    pub fn set_folder(&self, signer: &Signer, folder: &Path) -> Result<()> {
        let folder = self.usable_folder(folder)?;
        self.store.write(|tx| settings::put(tx, signer, settings::FOLDER, Some(&folder)))
    }

    /// Gives a plan a working folder of its own, or takes it away.
    pub fn set_plan_folder(&self, signer: &Signer, plan: &PlanId, folder: Option<&Path>) -> Result<()> {
        self.store.write(|tx| {
            PlanHistory::load(tx, plan)?;
            let folder = folder.map(|folder| self.usable_folder(folder)).transpose()?;
            settings::put(tx, signer, &settings::plan_folder_key(plan), folder.as_ref())
        })
    }

    pub(crate) fn usable_folder(&self, folder: &Path) -> Result<PathBuf> {
        let folder = crate::record::files::expanded(folder);
        let real = std::fs::create_dir_all(&folder).and_then(|()| folder.real());
        let real = real.map_err(|cause| Error::file("use the folder", &folder, &cause))?;
        let unfit = |why: &str| {
            Error::bad_input(Code::Folder, format!("{} {why}.", real.display()), "Choose another folder.")
        };
        match real.to_str() {
            None => Err(unfit("has a name that is not valid text")),
            Some(_) if real.starts_with(&self.data_folder) => {
                Err(unfit("is where Countersign keeps its own data"))
            }
            Some(_) => Ok(real.clone()),
        }
    }
}
