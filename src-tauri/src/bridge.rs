//! How commands and events pass between the UI and the backend, and their TypeScript types.

use crate::{commands, instance, news, window};
use countersign_core::{Code, Error};
use std::panic::{AssertUnwindSafe, catch_unwind};
use tauri::ipc::Invoke;
use tauri_specta::{Builder, collect_events};

/// Gives a command a thread that may block. As `async` functions, each would bring its own copy of a task's code.
pub(crate) fn answer(invoke: Invoke) -> bool {
    if commands::AT_ONCE.contains(&invoke.message.command()) {
        return commands::carry_out(invoke);
    }
    tauri::async_runtime::spawn_blocking(move || {
        let (name, resolver) = (invoke.message.command().to_owned(), invoke.resolver.clone());
        if !catch_unwind(AssertUnwindSafe(|| commands::carry_out(invoke))).unwrap_or(false) {
            tracing::error!("the command {name} stopped, or there is none");
            let hint = "Try again. If it keeps happening, report it with the log from the data folder.";
            resolver.reject(Error::failed(Code::Internal, "Countersign ran into a fault of its own.", hint));
        }
    });
    true
}

pub(crate) fn events() -> Builder<tauri::Wry> {
    Builder::new().events(collect_events![
        commands::connections::SignInOpened,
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
        .commands(commands::with_types())
        .typ::<Error>()
        .constant("DEFAULT_CHOICES", countersign_core::api::Choices::default())
        .constant("DEFAULT_BUDGET", countersign_model::plan::Budget::default())
        .disable_serde_phases()
        .error_handling(tauri_specta::ErrorHandlingMode::Throw);
    Ok(bridge.export(specta_typescript::Typescript::default(), file)?)
}
