//! Bundles the UI in a copy of its sources, so that a build never writes to the checkout.

use crate::Result;
use std::path::{Path, PathBuf};
use std::{env, fs, process::Command};

const SOURCES: [&str; 6] =
    ["package.json", "package-lock.json", "tsconfig.json", "vite.config.ts", "index.html", "src"];

/// Returns the folder that holds the bundle.
pub(crate) fn build(ui: &Path, work: &Path) -> Result<PathBuf> {
    let dist = work.join("dist");
    fs::create_dir_all(&dist)?;
    // Clippy makes no program, so it needs no bundle.
    if env::var("RUSTC_WORKSPACE_WRAPPER").is_ok_and(|wrapper| wrapper.contains("clippy")) {
        return Ok(dist);
    }

    if work.join("src").exists() {
        fs::remove_dir_all(work.join("src"))?;
    }
    for name in SOURCES {
        println!("cargo:rerun-if-changed={}", ui.join(name).display());
        copy(&ui.join(name), &work.join(name))?;
    }

    let lockfile = fs::read(work.join("package-lock.json"))?;
    let installed = work.join("node_modules/.installed-lock.json");
    if fs::read(&installed).ok().as_ref() != Some(&lockfile) {
        npm(work, &["ci", "--include=dev", "--prefer-offline", "--ignore-scripts"])?;
        fs::write(installed, lockfile)?;
    }
    npm(work, &["run", "build"])?;
    Ok(dist)
}

fn copy(from: &Path, to: &Path) -> Result {
    if from.is_file() {
        fs::copy(from, to)?;
        return Ok(());
    }
    fs::create_dir_all(to)?;
    for entry in fs::read_dir(from)? {
        let name = entry?.file_name();
        copy(&from.join(&name), &to.join(&name))?;
    }
    Ok(())
}

fn npm(folder: &Path, arguments: &[&str]) -> Result {
    let program = if cfg!(windows) { "npm.cmd" } else { "npm" };
    let output = Command::new(program)
        .args(arguments)
        .current_dir(folder)
        .output()
        .map_err(|cause| format!("Cannot run npm ({cause}). Install Node.js 20.19 or later."))?;
    if output.status.success() {
        return Ok(());
    }
    eprintln!("{}{}", String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
    Err(format!("`npm {}` failed.", arguments.join(" ")).into())
}
