//! The class that an operation's method and words suggest.

use crate::tools::fields::words_of;
use countersign_model::risk::Effect;

/// The gravest first.
const SIGNS: [(Effect, &str); 6] = [
    (Effect::Payment, "pay payment payout refund transfer charge capture disbursement withdrawal topup"),
    (Effect::Permission, "permission role acl grant revoke invite invitation collaborator membership"),
    (Effect::Deploy, "deploy deployment"),
    (Effect::Delete, "delete remove purge erase destroy"),
    (Effect::Commitment, "order subscription booking contract sign accept"),
    (Effect::Send, "send email mail message sms notify notification publish"),
];
/// A GET whose name starts with one of these does more than fetch.
const DEEDS: &str = "create add update set delete remove send cancel pay trigger start run stop reset revoke \
    approve confirm execute submit logout unsubscribe purge deploy publish";

pub(super) fn suggested(method: &str, path: &str, name: &str, title: &str) -> Effect {
    let is_among =
        |known: &str, word: &str| known.split(' ').any(|it| it == word || Some(it) == word.strip_suffix('s'));
    let ending = path.rsplit('/').find(|part| !part.starts_with('{')).unwrap_or_default();
    let texts = [title, name, ending].map(words_of);
    let names_deed =
        texts.iter().filter_map(|it| it.first()).any(|first| DEEDS.split(' ').any(|it| it == first));
    if matches!(method, "GET" | "HEAD") && !names_deed {
        return Effect::Read;
    }
    let is_said = |(effect, signs): &(Effect, &str)| match method {
        "DELETE" => {
            matches!(effect, Effect::Delete)
                || (*effect == Effect::Permission && texts.concat().iter().any(|it| is_among(signs, it)))
        }
        _ => texts.iter().flatten().any(|word| is_among(signs, word)),
    };
    SIGNS.into_iter().find(is_said).map_or(Effect::Write, |(effect, _)| effect)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_and_methods_suggest_a_class() {
        for (method, path, title, effect) in [
            ("GET", "/refunds", "List all refunds", Effect::Read),
            ("GET", "/settings", "Settings", Effect::Read),
            ("GET", "/invoices/{id}/send", "Invoice by email", Effect::Send),
            ("POST", "/refunds", "Create a refund", Effect::Payment),
            ("POST", "/customers/{id}", "Update a customer", Effect::Write),
            ("DELETE", "/payments/{id}", "Discard a draft", Effect::Delete),
            ("DELETE", "/users/{id}/roles/{role}", "Take away", Effect::Permission),
            ("POST", "/orders", "Place one", Effect::Commitment),
        ] {
            assert_eq!(suggested(method, path, "", title), effect, "{method} {path}");
        }
    }
}
