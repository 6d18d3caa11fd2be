//! A Tauri window with one word in it, which the benchmark compares Countersign's with.

use tauri::{WebviewUrl, WebviewWindowBuilder, http};

/// It marks its first frame as the inbox does.
const PAGE: &str = "<p>Empty</p><script>requestAnimationFrame(() => performance.mark('usable'))</script>";

fn main() -> tauri::Result<()> {
    tauri::Builder::default()
        .register_uri_scheme_protocol("empty", |_, _| {
            let mut page = http::Response::new(PAGE.as_bytes());
            page.headers_mut()
                .insert(http::header::CONTENT_TYPE, http::HeaderValue::from_static("text/html"));
            page
        })
        .setup(|app| {
            let page = WebviewUrl::CustomProtocol("empty://localhost".parse()?);
            WebviewWindowBuilder::new(app, "empty", page).inner_size(1280.0, 800.0).build()?;
            Ok(())
        })
        .run(tauri::generate_context!())
}
