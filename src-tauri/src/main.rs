//! The window. It holds no rules: every command is a short adapter around [`countersign_core::api::Desk`].

#![cfg_attr(not(debug_assertions), windows_subsystem = "windows")]

mod bridge;
mod commands;
mod instance;
mod key;
mod login_shell;
mod news;
mod platform;
mod shell;
#[cfg(debug_assertions)]
mod ui_folder;
mod window;

use countersign_core::api::{Desk, host};
use std::{env, error::Error, ffi::OsString, path, process::ExitCode};
use tauri::Manager;

fn main() -> ExitCode {
    let arguments: Vec<_> = env::args_os().skip(1).collect();
    let outcome = match arguments.as_slice() {
        #[cfg(debug_assertions)]
        [flag, file] if flag == "--write-bindings" => bridge::write_bindings(file.as_ref()),
        files if files.iter().all(|file| !file.as_encoded_bytes().starts_with(b"-")) => run(files),
        _ => {
            Err("This program opens the window, and takes only files. The command line is `countersign`."
                .into())
        }
    };
    outcome.map_or_else(
        |error| {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

fn run(files: &[OsString]) -> Result<(), Box<dyn Error>> {
    platform::suit_the_environment();
    // A data folder that cannot be used is explained in the window, where people will see it.
    let desk = host::default_home().and_then(|home| Desk::open(&home));
    let files = files.iter().map(path::absolute).collect::<Result<Vec<_>, _>>()?;
    let mut builder = tauri::Builder::default();
    if let Ok(desk) = &desk {
        host::start_logging(desk);
        let Some(lock) = instance::claim(desk.home(), &files)? else { return Ok(()) };
        builder = builder.manage(lock).plugin(window::remember_place(desk.home()));
    }

    let context = tauri::generate_context!();
    #[cfg(debug_assertions)]
    let context = ui_folder::apply(context);

    builder
        .manage(instance::Opened::new(files))
        .manage(commands::editor::KeptTrials::default())
        .plugin(tauri_plugin_dialog::init())
        .plugin(tauri_plugin_notification::init())
        .invoke_handler(bridge::answer)
        .on_window_event(window::ask_before_closing)
        .setup(move |app| {
            bridge::events().mount_events(app);
            app.manage(shell::Shell::new(app.handle(), desk.clone()));
            window::open(app.handle(), desk.as_ref().ok().map(Desk::home))?;
            Ok(app.state::<shell::Shell>().start_work()?)
        })
        .build(context)?
        .run(platform::take_files_from_the_system);
    Ok(())
}
