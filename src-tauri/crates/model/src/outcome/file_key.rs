//! When two paths in a plan name one file.

/// The same for all ways of writing one path on this system.
pub fn file_key(path: &str) -> String {
    let parts = path.split(['/', '\\']).filter(|it| !["", "."].contains(it));
    let kept = parts.fold(Vec::new(), |mut kept, part| {
        if part != ".." || kept.pop().is_none() {
            kept.push(part);
        }
        kept
    });
    if cfg!(any(windows, target_os = "macos")) { kept.join("/").to_lowercase() } else { kept.join("/") }
}
