//! The events that join the UI to the backend, and the TypeScript types of those and of the commands.

use crate::{instance, news, window};
use tauri_specta::{Builder, collect_events};

pub(crate) fn events() -> Builder<tauri::Wry> {
    Builder::new().events(collect_events![
        crate::commands::connections::SignInOpened,
        instance::FilesOpened,
        news::Changed,
        news::WorkBrokeOff,
        window::CloseAsked
    ])
}

/// Describing every type takes megabytes of code, which a release does without.
#[cfg(debug_assertions)]
pub(crate) fn write_bindings(file: &std::path::Path) -> Result<(), Box<dyn std::error::Error>> {
    let bridge = events()
        .commands(crate::commands::with_types())
        .typ::<countersign_core::Error>()
        .constant("DEFAULT_CHOICES", countersign_core::api::Choices::default())
        .constant("DEFAULT_BUDGET", countersign_model::plan::Budget::default())
        .disable_serde_phases()
        .error_handling(tauri_specta::ErrorHandlingMode::Throw);
    Ok(bridge.export(specta_typescript::Typescript::default(), file)?)
}
