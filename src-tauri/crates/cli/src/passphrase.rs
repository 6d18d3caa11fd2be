//! Gets the passphrase from a file or the terminal, never from an argument.

use countersign_core::api::{Desk, Signer};
use countersign_core::{Code, Error, Result};
use countersign_model::format::text::decode;
use std::path::Path;
use std::{env, fs};
use zeroize::Zeroizing;

const FILE_VARIABLE: &str = "COUNTERSIGN_PASSPHRASE_FILE";

pub fn unlock(desk: &Desk) -> Result<Signer> {
    if desk.installation().setup()?.person.is_none() {
        // Gives the reason, without asking for a passphrase that does not exist.
        return desk.unlock("");
    }
    desk.unlock(&read()?)
}

pub fn read() -> Result<Zeroizing<String>> {
    from_file()?.map_or_else(|| ask("Passphrase: "), Ok)
}

pub fn choose() -> Result<Zeroizing<String>> {
    if let Some(passphrase) = from_file()? {
        return Ok(passphrase);
    }
    let passphrase = ask("Choose a passphrase: ")?;
    if passphrase != ask("Type it again: ")? {
        return Err(Error::bad_input(Code::Passphrase, "The two passphrases differ.", "Try again."));
    }
    Ok(passphrase)
}

fn from_file() -> Result<Option<Zeroizing<String>>> {
    let Some(path) = env::var_os(FILE_VARIABLE).filter(|path| !path.is_empty()) else { return Ok(None) };
    let bytes =
        fs::read(&path).map_err(|cause| Error::file("read the passphrase file", Path::new(&path), &cause))?;
    let bytes = Zeroizing::new(bytes);
    let text = decode(&bytes)
        .map_err(|problem| Error::bad_input(Code::Passphrase, problem.message, problem.hint))?;
    Ok(Some(Zeroizing::new(text.trim_end_matches(['\r', '\n']).into())))
}

fn ask(prompt: &str) -> Result<Zeroizing<String>> {
    rpassword::prompt_password(prompt).map(Zeroizing::new).map_err(|_| {
        let hint = format!("Run it in a terminal, or set {FILE_VARIABLE} to a file that holds it.");
        Error::refused(
            Code::PassphraseNeeded,
            "This takes your passphrase, and there is no terminal to ask on.",
            hint,
        )
    })
}
