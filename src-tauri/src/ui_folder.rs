//! In a debug build, `COUNTERSIGN_UI_DIR` names a bundle to show in place of the built-in one.
//! A change to the UI then needs no Rust build.

use std::{borrow::Cow, env, fs, iter, path::PathBuf};
use tauri::utils::assets::{AssetKey, AssetsIter, CspHash, STYLE_NONCE_TOKEN};
use tauri::{Assets, Context, Wry};

pub(crate) fn apply(mut context: Context<Wry>) -> Context<Wry> {
    if let Some(folder) = env::var_os("COUNTERSIGN_UI_DIR") {
        context.set_assets(Box::new(Folder(folder.into())));
    }
    context
}

struct Folder(PathBuf);

impl Assets<Wry> for Folder {
    fn get(&self, key: &AssetKey) -> Option<Cow<'_, [u8]>> {
        let name = Some(key.as_ref().trim_start_matches('/')).filter(|name| !name.contains(".."))?;
        let bytes = fs::read(self.0.join(name)).ok()?;
        if name != "index.html" {
            return Some(bytes.into());
        }
        // Tauri does this to the built-in page when it compiles.
        let with_nonce = format!("<style nonce=\"{STYLE_NONCE_TOKEN}\">");
        Some(String::from_utf8_lossy(&bytes).replace("<style>", &with_nonce).into_bytes().into())
    }

    fn iter(&self) -> Box<AssetsIter<'_>> {
        Box::new(iter::empty())
    }

    fn csp_hashes(&self, _: &AssetKey) -> Box<dyn Iterator<Item = CspHash<'_>> + '_> {
        Box::new(iter::empty())
    }
}
