//! A reply's bytes as text. The HTTP library has unpacked deflate and Brotli.

use countersign_model::format::text;
use encoding_rs::Encoding;
use std::collections::BTreeMap;
use std::io::Read;

/// Why a reply has no text.
pub(super) enum Unreadable {
    /// It is a picture or the like, and does not claim to be text.
    NoText,
    /// The end of a sentence that starts with "The reply".
    Garbled(String),
}

/// Every member of a gzip stream, as far as one byte past `most`. The HTTP library would drop all but the first.
pub(super) fn gunzip(packed: &[u8], most: usize) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    flate2::read::MultiGzDecoder::new(packed).take(most as u64 + 1).read_to_end(&mut bytes).ok()?;
    Some(bytes)
}

pub(super) fn text_of(headers: &BTreeMap<String, String>, bytes: &[u8]) -> Result<String, Unreadable> {
    let header = |name: &str| headers.get(name).map(|value| value.to_lowercase()).unwrap_or_default();
    let (packing, kind) = (header("content-encoding"), header("content-type"));
    // Some servers put a character set here.
    let is_plain = ["", "identity", "none"].contains(&packing.trim()) || label(&packing).is_some();
    if !is_plain && !bytes.is_empty() {
        return Err(Unreadable::Garbled(format!("is packed in a way that cannot be unpacked ({packing})")));
    }
    let charset = kind.split(';').find_map(|part| label(part.trim().strip_prefix("charset=")?));
    let marked = Encoding::for_bom(bytes).map(|(encoding, mark)| (encoding, &bytes[mark..]));
    if let Some((encoding, bytes)) = marked.or(charset.map(|encoding| (encoding, bytes))) {
        let decoded = encoding.decode_without_bom_handling_and_without_replacement(bytes);
        let why = || Unreadable::Garbled(format!("says that it is {} text, and is not", encoding.name()));
        return decoded.map(String::from).ok_or_else(why);
    }
    let is_text =
        kind.is_empty() || ["text/", "json", "+xml", "/xml", "csv"].iter().any(|it| kind.contains(it));
    match std::str::from_utf8(bytes) {
        Ok(text) => Ok(text.into()),
        Err(_) if !is_text => Err(Unreadable::NoText),
        Err(_) => text::decode(bytes).map(String::from).map_err(|_| match kind.is_empty() {
            true => Unreadable::NoText,
            false => Unreadable::Garbled("is not text in any known character set".into()),
        }),
    }
}

fn label(name: &str) -> Option<&'static Encoding> {
    Encoding::for_label(name.trim_matches(['"', '\'', ' ']).as_bytes())
}
