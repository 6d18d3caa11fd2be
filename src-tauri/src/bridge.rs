//! The commands and events that join the UI to the backend, and their TypeScript types.

use crate::{commands, instance, refresh, runner, window};
use std::{error::Error, path::Path};
use tauri_specta::{Builder, ErrorHandlingMode, collect_events};

pub(crate) fn builder() -> Builder<tauri::Wry> {
    Builder::new()
        .commands(commands::all())
        .events(collect_events![
            instance::FilesOpened,
            refresh::Changed,
            runner::RunBrokeOff,
            window::CloseAsked
        ])
        .typ::<countersign_core::Error>()
        .disable_serde_phases()
        .error_handling(ErrorHandlingMode::Throw)
}

pub(crate) fn write_bindings(file: &Path) -> Result<(), Box<dyn Error>> {
    Ok(builder().export(specta_typescript::Typescript::default(), file)?)
}
