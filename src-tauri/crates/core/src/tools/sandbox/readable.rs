//! What a command may read beside its own folders: the system, and the installations that its programs belong to.

use super::group::is_executable;
use crate::platform::RealPath;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Component, Path, PathBuf};

const SYSTEM: &[&str] = &[
    "/usr",
    "/bin",
    "/sbin",
    "/lib",
    "/lib32",
    "/lib64",
    "/libx32",
    "/nix/store",
    "/gnu/store",
    "/snap",
    "/sys/devices/system/cpu",
    "/sys/fs/cgroup",
    "/sys/kernel/mm",
    "/var/cache/fontconfig",
    "/var/lib/texmf",
    "/var/lib/ghostscript",
    "/var/lib/ca-certificates",
    "/var/lib/gems",
];
/// What programs need of `/etc`, where services also keep their passwords. A `*` stands for a version.
const SETTINGS: &str = "alternatives ld.so.* ld-musl* passwd group nsswitch.conf hosts host.conf resolv.conf \
    gai.conf services protocols localtime timezone locale.* os-release debian_version mime.types magic* papersize \
    terminfo fonts xml ssl/certs ssl/cert.pem ssl/openssl.cnf pki/tls/certs pki/tls/cert.pem pki/tls/openssl.cnf \
    pki/ca-trust ca-certificates crypto-policies gnutls profile profile.d bash.bashrc gitconfig gitattributes \
    python* perl php* java* R texmf groff ghostscript ImageMagick* libreoffice postgresql-common";
/// What lies beside an installation's `bin` or `shims`. Its credentials and history are not among them.
const INSTALLED: &str = "bin lib lib64 libexec include pyvenv.cfg shims versions version installs plugins \
    pyenv.d rbenv.d conf release ssl/cacert.pem ssl/cert.pem ssl/openssl.cnf";
const MOST_LINKS: usize = 40;

/// A path followed to its end.
pub(super) struct Trail {
    pub(super) real: PathBuf,
    /// Each symbolic link on the way, and what it says.
    pub(super) links: Vec<(PathBuf, PathBuf)>,
}

impl Trail {
    /// `None` if the path, which is absolute, leads nowhere.
    pub(super) fn of(path: &Path) -> Option<Self> {
        let mut trail = Self { real: PathBuf::new(), links: Vec::new() };
        trail.follow(path).map(|()| trail)
    }

    fn follow(&mut self, path: &Path) -> Option<()> {
        for part in path.components() {
            match part {
                Component::CurDir => {}
                Component::ParentDir => drop(self.real.pop()),
                Component::Prefix(_) | Component::RootDir => self.real.push(part),
                Component::Normal(name) => {
                    let next = self.real.join(name);
                    if !next.symlink_metadata().ok()?.is_symlink() {
                        self.real = next;
                        continue;
                    }
                    let target = fs::read_link(&next).ok().filter(|_| self.links.len() < MOST_LINKS)?;
                    self.links.push((next, target.clone()));
                    self.follow(&target)?;
                }
            }
        }
        Some(())
    }
}

/// Whether the real path is among the system's own programs and libraries.
pub(in crate::tools) fn is_system(path: &Path) -> bool {
    SYSTEM.iter().any(|folder| path.starts_with(folder))
}

fn is_in_opt(folder: &Path) -> bool {
    folder.parent().is_some_and(|above| above.starts_with("/opt"))
}

/// Whether the folder holds all that a person has, or all that programs leave lying about.
pub(super) fn is_too_wide(folder: &Path) -> bool {
    let wide = [dirs::home_dir(), dirs::data_dir(), Some(std::env::temp_dir())];
    wide.iter().flatten().any(|wide| wide.real().as_ref().unwrap_or(wide).starts_with(folder))
}

#[derive(Default)]
pub(super) struct Readable {
    real: BTreeSet<PathBuf>,
    links: BTreeMap<PathBuf, PathBuf>,
    /// The folders of programs that have been looked through.
    searched: BTreeSet<PathBuf>,
    /// Steps can make links here, so nothing in it counts as an installation.
    working: PathBuf,
}

#[cfg_attr(not(target_os = "linux"), expect(dead_code, reason = "only Linux has a sandbox"))]
impl Readable {
    pub(super) fn of_system(working: &Path, search_path: &[PathBuf]) -> Self {
        let mut readable = Self { working: working.into(), ..Self::default() };
        SYSTEM.iter().for_each(|folder| readable.add(Path::new(folder)));
        let settings =
            SETTINGS.split_whitespace().filter_map(|name| glob::glob(&format!("/etc/{name}")).ok());
        settings.flatten().flatten().for_each(|path| readable.add(&path));
        search_path.iter().for_each(|folder| readable.add_programs_in(folder));
        readable
    }

    pub(super) fn add(&mut self, path: &Path) {
        if let Some(Trail { real, links }) = Trail::of(path) {
            self.real.insert(real);
            self.links.extend(links);
        }
    }

    /// The program, and the installation of every `bin` folder on the way to it.
    pub(super) fn add_program(&mut self, path: &Path) {
        let Some(Trail { real, links }) = Trail::of(path).filter(|it| is_executable(&it.real)) else {
            return;
        };
        let stops = links.iter().map(|(link, _)| link).chain([&real]).filter(|stop| !is_system(stop));
        for folder in stops.filter(|stop| stop.is_file()).filter_map(|stop| stop.parent()) {
            if folder.ends_with("bin") || is_in_opt(folder) {
                self.add_programs_in(folder);
            }
        }
        self.real.insert(real);
        self.links.extend(links);
    }

    fn add_programs_in(&mut self, folder: &Path) {
        let Some(Trail { real: folder, links }) = Trail::of(folder) else { return };
        self.links.extend(links);
        if folder.starts_with(&self.working) || !self.searched.insert(folder.clone()) {
            return;
        }
        let is_installed = folder.ends_with("bin") || folder.ends_with("shims");
        if let Some(root) = folder.parent().filter(|_| is_installed && !is_system(&folder)) {
            // In the home folder and in `~/.local`, `share` is where a person's data is.
            let shared = (!is_too_wide(root)).then_some("share");
            INSTALLED.split_whitespace().chain(shared).for_each(|part| self.add(&root.join(part)));
        }
        // Any other folder on the search path, such as Downloads, gives only its programs.
        let is_whole = is_installed || is_system(&folder) || is_in_opt(&folder);
        if is_whole {
            self.add(&folder);
        }
        for entry in fs::read_dir(&folder).into_iter().flatten().flatten() {
            if !is_whole || entry.file_type().is_ok_and(|kind| kind.is_symlink()) {
                self.add_program(&entry.path());
            }
        }
    }

    /// The files and folders, without those that lie in another.
    pub(super) fn outermost(&self) -> Vec<&Path> {
        let mut paths: Vec<&Path> = self.real.iter().map(PathBuf::as_path).collect();
        paths.dedup_by(|inner, outer| inner.starts_with(outer));
        paths
    }

    pub(super) fn holds(&self, path: &Path) -> bool {
        path.ancestors().any(|above| self.real.contains(above))
    }

    /// The links that lead to what is readable, and are not readable themselves.
    pub(super) fn links(&self) -> impl Iterator<Item = (&PathBuf, &PathBuf)> {
        self.links.iter().filter(|(link, _)| !self.holds(link))
    }
}
