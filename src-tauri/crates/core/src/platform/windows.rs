use cap_std::fs::{Metadata, OpenOptions, Permissions};
use std::path::{Component, Path, PathBuf, Prefix};
use std::time::Duration;
use std::{fs, io, thread};

const DEVICES: [&str; 6] = ["CON", "PRN", "AUX", "NUL", "CONIN$", "CONOUT$"];
/// "Access is denied", which is what replacing an open file gives, and the two for a file that is in use.
const IN_USE: [i32; 3] = [5, 32, 33];

/// A folder cannot be opened as a file.
pub(crate) const CAN_SYNC_FOLDERS: bool = false;

pub(crate) fn mode_of(_: &Metadata) -> Option<u32> {
    None
}

pub(crate) fn permissions_of(_: u32) -> Option<Permissions> {
    None
}

pub(crate) fn never_block(_: &mut OpenOptions) {}

pub(crate) fn number_and_change(_: &fs::Metadata) -> (u64, i64) {
    (0, 0)
}

/// A folder takes its permissions from the one that holds it.
pub(crate) fn keep_private(_: &mut fs::DirBuilder) {}

pub(crate) fn create_private(file: &Path) -> io::Result<fs::File> {
    fs::File::create_new(file)
}

/// The standard library puts the prefix back where a path is too long to do without.
pub(super) fn as_people_write(path: PathBuf) -> PathBuf {
    let mut parts = path.components();
    let Some(Component::Prefix(prefix)) = parts.next() else { return path };
    let start = match prefix.kind() {
        Prefix::VerbatimDisk(letter) => format!(r"{}:\", char::from(letter)),
        Prefix::VerbatimUNC(server, share) => format!(r"\\{}\{}\", server.display(), share.display()),
        _ => return path,
    };
    let mut written = PathBuf::from(start);
    written.extend(parts.filter(|part| *part != Component::RootDir));
    written
}

/// Why no file can have this relative path. Most such names would silently mean something else: a device,
/// a hidden part of another file, or the name without its last dot.
pub(crate) fn name_fault(path: &str) -> Option<String> {
    path.split(['/', '\\']).filter(|part| !["", ".", ".."].contains(part)).find_map(|part| {
        let stem = part.split('.').next().unwrap_or_default().trim_end().to_uppercase();
        let port = stem.strip_prefix("COM").or(stem.strip_prefix("LPT"));
        if let Some(sign) = part.chars().find(|it| "<>:\"|?*".contains(*it) || it.is_ascii_control()) {
            Some(format!("Windows allows no {sign:?} in a name"))
        } else if part.ends_with(['.', ' ']) {
            Some("Windows allows no dot or space at the end of a name".into())
        } else {
            let is_port = port.is_some_and(|it| it.chars().count() == 1 && "123456789¹²³".contains(it));
            (is_port || DEVICES.contains(&&*stem))
                .then(|| format!("Windows keeps the name {stem} for a device"))
        }
    })
}

/// Virus scanners, the search index and sync programs open each new file for a moment, and until they close it
/// nobody can replace, move or delete it.
pub(crate) fn once_free<T>(mut change: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    for pause in [10, 40, 150, 400, 1_000] {
        match change() {
            Err(cause) if cause.raw_os_error().is_some_and(|code| IN_USE.contains(&code)) => {
                thread::sleep(Duration::from_millis(pause));
            }
            result => return result,
        }
    }
    change()
}
