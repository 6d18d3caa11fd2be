//! An email turned into a sample of itself.

use super::{body, is_formatted, push_as_text};
use crate::outcome::cell_text;
use crate::plan::Args;
use crate::words;
use serde_json::Value;

/// The same message to this address alone, which says that it is a sample and whom it is for.
/// An attachment that an earlier step has yet to make is named instead.
pub fn as_sample(mut with: Args, to: &str, is_there: impl Fn(&str) -> bool) -> Args {
    let text = |with: &Args, key: &str| with.get(key).map(cell_text).unwrap_or_default();
    let mut note = match words::one_line(&text(&with, "to")) {
        real if real.is_empty() => "This is a sample, sent only to you.".into(),
        real => format!("This is a sample, sent only to you. The real email goes to {real}."),
    };
    if let Some(Value::Array(paths)) = with.get_mut("attachments") {
        let missing: Vec<String> = paths.iter().map(cell_text).filter(|path| !is_there(path)).collect();
        paths.retain(|path| !missing.contains(&cell_text(path)));
        if !missing.is_empty() {
            note += &format!(" Not there yet, and so not attached: {}.", words::list(&missing));
        }
    }
    let mut marked = String::new();
    match is_formatted(&with) {
        true => push_as_text(&mut marked, &note),
        false => marked = note,
    }
    let (subject, body) =
        (format!("[Sample] {}", text(&with, "subject")), format!("{marked}\n\n{}", body(&with)));
    with.retain(|name, _| name != "cc" && name != "bcc");
    with.extend(
        [("to", to.into()), ("subject", subject), ("body", body)]
            .map(|(key, text)| (key.into(), text.into())),
    );
    with
}
