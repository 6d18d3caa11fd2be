//! A Tauri window with one word in it, or the HTML in the file `PAGE`. The benchmark compares Countersign's with it.

use std::{borrow::Cow, env, fs, iter};
use tauri::utils::assets::{AssetKey, AssetsIter, CspHash};
use tauri::{Assets, WebviewUrl, WebviewWindowBuilder, Wry};

/// It marks its first frame as the inbox does.
const MARK: &str = "<script>requestAnimationFrame(() => performance.mark('usable'))</script>";

struct Page;

impl Assets<Wry> for Page {
    fn get(&self, _: &AssetKey) -> Option<Cow<'_, [u8]>> {
        let html = env::var_os("PAGE").map_or(Ok("<p>Empty</p>".into()), fs::read_to_string).ok()?;
        Some((html + MARK).into_bytes().into())
    }

    fn iter(&self) -> Box<AssetsIter<'_>> {
        Box::new(iter::empty())
    }

    fn csp_hashes(&self, _: &AssetKey) -> Box<dyn Iterator<Item = CspHash<'_>> + '_> {
        Box::new(iter::empty())
    }
}

fn main() -> tauri::Result<()> {
    let mut context = tauri::generate_context!(assets = Page);
    context.config_mut().app.security.csp = None;
    tauri::Builder::default()
        .setup(|app| {
            WebviewWindowBuilder::new(app, "empty", WebviewUrl::default())
                .inner_size(1280.0, 800.0)
                .build()?;
            Ok(())
        })
        .run(context)
}
