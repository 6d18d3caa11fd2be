//! Numbers that are typed in the window.

use countersign_core::{Code, Error, Result};
use countersign_model::value::number;

/// Reads a number as a person types it, and gives it in plain digits, such as `1200.50`.
#[tauri::command]
#[specta::specta]
pub(crate) fn read_number(text: String) -> Result<String> {
    let number = number::typed(&text).map_err(|why| Error::bad_input(Code::Number, why, "Type it again."))?;
    Ok(number.to_string())
}
