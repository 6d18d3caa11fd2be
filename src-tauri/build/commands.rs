//! Every file in `src/commands/` is a module, and every `#[tauri::command]` in it is registered.

use crate::Result;
use std::{fmt::Write, fs, path::Path};

pub(crate) fn list(folder: &Path, generated: &Path) -> Result {
    println!("cargo:rerun-if-changed={}", folder.display());
    let mut files = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    files.retain(|file| file.extension().is_some_and(|extension| extension == "rs"));
    files.sort();

    let (mut modules, mut commands, mut starts) = (String::new(), String::new(), String::new());
    for file in &files {
        let module = file.file_stem().unwrap_or_default().to_string_lossy();
        let source = fs::read_to_string(file)?;
        writeln!(modules, "#[path = {file:?}] pub(crate) mod {module};")?;
        for name in source.split("\n#[tauri::command").skip(1).filter_map(function_name) {
            write!(commands, "{module}::{name}, ")?;
        }
        if source.contains("\npub(crate) fn start(") {
            write!(starts, "{module}::start, ")?;
        }
    }
    let code = format!(
        "{modules}
        pub(crate) const STARTS: &[fn(&tauri::AppHandle)] = &[{starts}];
        pub(crate) fn handler() -> impl Fn(tauri::ipc::Invoke) -> bool + Send + Sync + 'static {{
            tauri::generate_handler![{commands}]
        }}
        #[cfg(debug_assertions)]
        pub(crate) fn with_types() -> tauri_specta::Commands<tauri::Wry> {{
            tauri_specta::collect_commands![{commands}]
        }}"
    );
    Ok(fs::write(generated, code)?)
}

fn function_name(after_attribute: &str) -> Option<&str> {
    after_attribute.split_once("fn ")?.1.split(['(', '<']).next()
}
