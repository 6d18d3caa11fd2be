//! Which files are code, by what they are called or how they begin.

use super::scripts::has_script_ending;
use crate::tools::sandbox::is_executable;
use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

/// Libraries, compiled code, and formats that can hold code.
const ENDINGS: &str = "so dylib dll exe node wasm class war pyc pyo pyd pyz pth pyx egg whl pkl pickle ipynb pm \
    rmd qmd mk cmake gradle groovy jq sed sql xsl xslt c h cc cpp hpp go rs java kt cs swift phar psm1 vbs";
/// Files from which a program takes commands without being told to. The working folder is a command's home.
const NAMES: &str = "makefile gnumakefile justfile rakefile gemfile cmakelists.txt package.json deno.json \
    tsconfig.json bunfig.toml pyproject.toml setup.cfg tox.ini pytest.ini pyvenv.cfg cargo.toml pom.xml php.ini \
    .profile .bash_profile .bash_login .zshenv .zprofile .rprofile .renviron .python-version .yarnrc.yml";
/// What `git init`, `git clone` and naming an author write. Other settings can name a command.
const PLAIN_GIT_SETTINGS: &str = "repositoryformatversion filemode bare logallrefupdates ignorecase symlinks \
    precomposeunicode autocrlf name email url fetch remote merge rebase defaultbranch directory objectformat";

fn is_among(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|listed| listed == word)
}

pub(super) fn is_code(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let ending = name.rsplit_once('.').map(|(_, ending)| ending);
    if name == ".gitconfig" || path.ends_with(".git/config") || path.ends_with("git/config") {
        return !has_only_plain_git_settings(path);
    }
    has_script_ending(&name)
        || ending.is_some_and(|ending| is_among(ENDINGS, ending))
        || is_among(NAMES, &name)
        || name.contains(".so.")
        || (name.starts_with('.') && name.ends_with("rc"))
        // On a shared drive every file may be marked as a program.
        || (ending != Some("sample") && is_executable(path) && (ending.is_none() || begins_as_program(path)))
}

fn begins_as_program(path: &Path) -> bool {
    let mut start = [0; 4];
    let is_read = File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok();
    is_read && [&b"#!"[..], b"\x7fELF", b"MZ"].iter().any(|mark| start.starts_with(mark))
}

fn has_only_plain_git_settings(path: &Path) -> bool {
    let is_plain = |line: &str| match line.split_once('=') {
        Some((key, _)) => is_among(PLAIN_GIT_SETTINGS, &key.trim().to_lowercase()),
        None => true,
    };
    path.is_file() && fs::read_to_string(path).is_ok_and(|text| text.lines().all(is_plain))
}
