//! The SHA-256 of files that the gate looks at before every call, worked out once for each state of a file.

use crate::tools::sandbox::changed_at;
use sha2::{Digest, Sha256};
use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, SystemTime};

/// File systems keep coarse times, so a file this young could change again without showing it.
const SETTLED: Duration = Duration::from_secs(3);
const MOST_REMEMBERED: usize = 200_000;

static KNOWN: Mutex<BTreeMap<PathBuf, (SystemTime, u64, String)>> = Mutex::new(BTreeMap::new());

/// `None` for anything but an ordinary file that can be read. The path has no links.
pub(in crate::tools) fn digest_of(path: &Path) -> Option<String> {
    let file = path.metadata().ok().filter(|file| file.is_file())?;
    let changed = changed_at(&file).filter(|at| at.elapsed().is_ok_and(|age| age > SETTLED));
    let known = || KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
    let remembered = known().get(path).cloned();
    if let Some((.., digest)) = remembered.filter(|(at, size, _)| Some(*at) == changed && *size == file.len())
    {
        return Some(digest);
    }
    let digest = File::open(path).and_then(sha256_of).ok()?;
    if let Some(changed) = changed {
        let mut known = known();
        if known.len() >= MOST_REMEMBERED {
            known.clear();
        }
        known.insert(path.into(), (changed, file.len(), digest.clone()));
    }
    Some(digest)
}

pub(super) fn sha256_of(mut file: impl Read) -> io::Result<String> {
    let (mut hasher, mut buffer) = (Sha256::new(), vec![0; 1 << 16]);
    loop {
        match file.read(&mut buffer)? {
            0 => return Ok(hex::encode(hasher.finalize())),
            length => hasher.update(&buffer[..length]),
        }
    }
}
