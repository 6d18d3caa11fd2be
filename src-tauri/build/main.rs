//! Builds the UI, so that a plain `cargo run` or `cargo install` gives the whole app.

mod ui;

use std::{env, error::Error, path::PathBuf};

type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;

fn main() -> Result {
    let package = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?);
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let dist = ui::build(&package.join("../ui"), &out.join("ui"))?;

    let mut config: serde_json::Value =
        serde_json::from_str(&env::var("TAURI_CONFIG").unwrap_or("{}".into()))?;
    config["build"]["frontendDist"] = dist.to_string_lossy().into();
    println!("cargo:rustc-env=TAURI_CONFIG={config}");
    Ok(tauri_build::try_build(Default::default())?)
}
