//! What a whole program needs around its desk: the usual data folder, a supervisor, and a log.

use super::Desk;
use crate::features::maintenance::{self, Restored};
use crate::supervisor::{Host, News, Supervisor};
use crate::{Code, Error, Result, record};
use std::path::{Path, PathBuf};
use std::{env, fs};

/// `COUNTERSIGN_HOME`, or else the system's place for a program's data.
pub fn default_home() -> Result<PathBuf> {
    let chosen = env::var_os("COUNTERSIGN_HOME").filter(|home| !home.is_empty()).map(PathBuf::from);
    chosen.or_else(|| Some(dirs::data_local_dir()?.join("countersign"))).ok_or_else(|| {
        Error::bad_input(Code::NoHome, "There is no folder to keep data in.", "Set COUNTERSIGN_HOME to one.")
    })
}

/// Opens the data folder only if it has been used before.
pub fn open_existing(home: &Path) -> Result<Option<Desk>> {
    home.join(record::FILE_NAME).exists().then(|| Desk::open(home)).transpose()
}

/// It does nothing by itself until it is started. The listener is called from its threads.
pub fn supervisor(desk: &Desk, host: Host, listener: impl Fn(News) + Send + Sync + 'static) -> Supervisor {
    Supervisor::new(&desk.0, host, listener)
}

/// Sends `tracing` output to a daily file in the data folder's `logs`, and keeps a week of them.
pub fn start_logging(desk: &Desk) {
    use tracing_appender::rolling::{Builder, Rotation};
    let folder = desk.home().join("logs");
    let files = Builder::new().rotation(Rotation::DAILY).filename_suffix("log").max_log_files(7);
    // A program that cannot log can still work.
    if let Some(file) = fs::create_dir_all(&folder).ok().and_then(|()| files.build(folder).ok()) {
        use tracing_subscriber::{filter::Targets, fmt, prelude::*};
        // Only our own lines: a library's could hold a secret.
        let ours = Targets::new().with_target("countersign", tracing::Level::INFO);
        let lines = fmt::layer().with_writer(file).log_internal_errors(false);
        let _ = tracing_subscriber::registry().with(lines).with(ours).try_init();
    }
}

/// Restores the backup in `from` to the data folder, whatever state that is in. It takes the passphrase,
/// since it turns back connections and settings too.
pub fn restore(data_folder: &Path, from: &Path, passphrase: &str) -> Result<Restored> {
    maintenance::restore(data_folder, from, passphrase, &|folder| Ok(Desk::open(folder)?.0))
}
