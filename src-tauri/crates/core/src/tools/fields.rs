//! The values that a call sends. A name says which limit can cover one, and never whether a person sees it.

use super::args::as_text;
use super::connections::Connection;
use countersign_model::risk::Effect;
use countersign_model::tool::{Decides, Decisive, pointer_to};
use countersign_model::words;
use serde_json::Value;

const AMOUNTS: &[&str] = &[
    "amount", "amt", "total", "subtotal", "price", "cost", "sum", "cent", "pence", "fee", "balance",
    "credit", "debit", "refund", "discount", "salary", "betrag", "montant", "importe",
];
const RECIPIENTS: &[&str] = &[
    "to",
    "cc",
    "bcc",
    "recipient",
    "receiver",
    "payee",
    "beneficiary",
    "destination",
    "email",
    "mail",
    "phone",
    "mobile",
    "iban",
    "account",
    "customer",
    "user",
    "username",
    "member",
    "channel",
    "address",
    "wallet",
    "vendor",
    "supplier",
    "assignee",
];
const FILES: &[&str] = &["path", "file", "filename", "folder", "directory"];
const COMMANDS: &[&str] = &["command", "cmd", "argv", "script", "sql", "query", "statement"];
/// After these, `refund_id` and `credit_note` are no amounts.
const LABELS: &[&str] = &[
    "id",
    "number",
    "reference",
    "ref",
    "reason",
    "note",
    "currency",
    "date",
    "status",
    "type",
    "code",
    "card",
    "center",
    "centre",
    "name",
    "method",
    "description",
    "count",
    "quantity",
    "qty",
    "percent",
    "percentage",
    "rate",
];
const MOST_IN_A_SENTENCE: usize = 8;

/// One value that a call sends.
pub(super) struct Sent {
    pub(super) pointer: String,
    /// The name that it goes by. An item of a list has the list's.
    pub(super) name: String,
    pub(super) value: String,
    /// What its own name, or else a name above it, says that it decides.
    pub(super) decides: Option<Decides>,
}

impl Sent {
    pub(super) fn named(pointer: &str, name: &str, value: &str) -> Self {
        Self { pointer: pointer.into(), name: name.into(), value: value.into(), decides: meaning(name) }
    }
}

/// `customer` and `id` for `customerId`, `customer_ids` and `Customer-ID`.
pub(crate) fn words_of(name: &str) -> Vec<String> {
    let (mut spaced, mut after_lower) = (String::new(), false);
    for letter in name.chars() {
        spaced.extend((letter.is_uppercase() && after_lower).then_some(' '));
        spaced.extend(if letter.is_alphabetic() { letter } else { ' ' }.to_lowercase());
        after_lower = letter.is_lowercase();
    }
    spaced.split_whitespace().map(String::from).collect()
}

fn meaning(name: &str) -> Option<Decides> {
    let words = words_of(name);
    let has = |known: &[&str]| {
        words.iter().any(|word| known.contains(&word.as_str()) || known.contains(&word.trim_end_matches('s')))
    };
    [
        (has(AMOUNTS) && !has(LABELS), Decides::Amount),
        (has(RECIPIENTS), Decides::Recipient),
        (has(FILES), Decides::File),
        (has(COMMANDS), Decides::Command),
    ]
    .into_iter()
    .find_map(|(matches, decides)| matches.then_some(decides))
}

/// Every single value under `pointer`.
pub(super) fn sent(pointer: &str, value: &Value) -> Vec<Sent> {
    fn visit(pointer: String, name: &str, decides: Option<Decides>, value: &Value, all: &mut Vec<Sent>) {
        let is_empty =
            value.as_array().is_some_and(Vec::is_empty) || value.as_object().is_some_and(|it| it.is_empty());
        match value {
            _ if is_empty && !name.is_empty() => {
                all.push(Sent { pointer, name: name.into(), value: value.to_string(), decides: None })
            }
            Value::Object(fields) => fields.iter().for_each(|(key, field)| {
                let is_label = words_of(key).iter().any(|word| LABELS.contains(&word.as_str()));
                let inherited = decides.filter(|decides| *decides != Decides::Amount || !is_label);
                visit(pointer_to(&pointer, key), key, meaning(key).or(inherited), field, all);
            }),
            Value::Array(items) => (items.iter().enumerate())
                .for_each(|(at, item)| visit(format!("{pointer}/{at}"), name, decides, item, all)),
            single => {
                all.push(Sent { pointer, name: name.into(), value: as_text(single).into_owned(), decides })
            }
        }
    }
    let mut all = Vec::new();
    visit(pointer.into(), "", None, value, &mut all);
    all
}

/// Every value of a call that has an effect is decisive, whatever its name.
pub(super) fn decisive(sent: &[Sent], effect: Effect) -> Vec<Decisive> {
    let one = |sent: &Sent| {
        let own = pointer_to("", &sent.name);
        // In an address, a form or a list of parameters, the place does not say the name.
        let is_named = sent.name.is_empty() || format!("{}/", sent.pointer).contains(&format!("{own}/"));
        Decisive {
            pointer: if is_named { sent.pointer.clone() } else { format!("{}{own}", sent.pointer) },
            decides: match sent.decides {
                // These are not files of ours, so a limit to one of our folders must not cover them.
                Some(Decides::File) => Decides::Command,
                named => named.unwrap_or(Decides::Other),
            },
            values: vec![sent.value.clone()],
        }
    };
    if effect == Effect::Read { Vec::new() } else { sent.iter().map(one).collect() }
}

/// The values that a sentence has room for, each as it is shown there. Those that decide most come first.
fn foremost(sent: &[Sent]) -> impl Iterator<Item = (&Sent, String)> {
    let mut ordered: Vec<&Sent> = sent.iter().collect();
    ordered.sort_by_key(|sent| sent.decides.is_none());
    let shown = |sent: &Sent| words::excerpt(&sent.value, if sent.decides.is_some() { 300 } else { 80 });
    ordered.into_iter().take(MOST_IN_A_SENTENCE).map(move |sent| (sent, shown(sent)))
}

/// Whether [`in_words`] leaves none of the values out, and cuts none short.
pub(super) fn are_all_said(sent: &[Sent]) -> bool {
    foremost(sent).filter(|(sent, shown)| sent.value == *shown).count() == sent.len()
}

/// The values that [`in_words`] gives in full and under their own names, for `Action::quoting`.
pub(super) fn said(sent: &[Sent]) -> impl Iterator<Item = &str> {
    let is_named = |sent: &Sent| {
        let is_plain = sent.name.chars().all(|it| it.is_alphanumeric() || "_-".contains(it));
        is_plain && (sent.name.is_empty() || sent.pointer.ends_with(&pointer_to("", &sent.name)))
    };
    let whole = foremost(sent).filter(move |(sent, shown)| sent.value == *shown && is_named(sent));
    whole.filter_map(|(sent, _)| sent.pointer.strip_prefix('/'))
}

/// ", with amount 20 and customer Ana"
pub(super) fn in_words(sent: &[Sent]) -> String {
    let part = |(sent, shown): (&Sent, String)| {
        format!("{} {}", sent.name.replace('_', " "), words::quoted(&shown)).trim_start().to_owned()
    };
    let mut parts: Vec<String> = foremost(sent).map(part).collect();
    if sent.len() > MOST_IN_A_SENTENCE {
        parts.push(words::count(sent.len() - MOST_IN_A_SENTENCE, "more value"));
    }
    if parts.is_empty() { String::new() } else { format!(", with {}", words::list(&parts)) }
}

/// How a sentence starts when a person has classed the call: "Make a payment".
fn deed(effect: Effect) -> &'static str {
    match effect {
        Effect::Read => "Look something up",
        Effect::Write => "Change data",
        Effect::Send => "Send something",
        Effect::Delete => "Delete data",
        Effect::Payment => "Make a payment",
        Effect::Permission => "Change permissions",
        Effect::Deploy => "Deploy",
        Effect::Commitment => "Make a commitment",
    }
}

/// Puts the class that a person chose before the sentence, unless it is what the sentence says anyway.
pub(super) fn classed(
    effect: Effect,
    plain: &[Effect],
    connection: Option<&Connection>,
    sentence: String,
) -> String {
    if plain.contains(&effect) {
        return sentence;
    }
    let through = connection.map(|connection| format!(" through {}", connection.name)).unwrap_or_default();
    let (first, rest) = sentence.split_at(sentence.ceil_char_boundary(1));
    format!("{}{through}: {}{rest}", deed(effect), first.to_lowercase())
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn names_say_what_decides() {
        let body = json!({ "refund_id": 7, "amountCents": 900, "to": ["a", "b"], "price": { "value": 2, "currency": "EUR" } });
        let found = |effect| -> Vec<_> {
            decisive(&sent("/body", &body), effect).into_iter().map(|it| (it.pointer, it.decides)).collect()
        };
        let expected = [
            ("/body/refund_id", Decides::Other),
            ("/body/amountCents", Decides::Amount),
            ("/body/to/0", Decides::Recipient),
            ("/body/to/1", Decides::Recipient),
            ("/body/price/value", Decides::Amount),
            ("/body/price/currency", Decides::Other),
        ];
        assert_eq!(found(Effect::Send), expected.map(|(pointer, decides)| (pointer.to_owned(), decides)));
        assert_eq!(found(Effect::Read), []);
    }
}
