//! A deciding value that neither the plan nor one's own data gives.

use super::case::{Case, Group, distinct, grouped};
use crate::outcome::{Concern, ConcernKind, OriginKind};
use crate::tool::Decides;
use crate::words;

pub(super) fn chosen_outside(case: &Case) -> Vec<Concern> {
    let findings = case.outcome.rows().flat_map(|(row, effect)| {
        effect.deciding.iter().filter_map(move |value| {
            let origin = case.outcome.origin_of(value)?;
            let what = match value.decides {
                Decides::Amount => "the amount",
                Decides::Recipient => "the recipient",
                Decides::File => "the name",
                Decides::Command | Decides::Other => "the instruction",
            };
            let chooser = (origin.kind, origin.source.as_deref().unwrap_or("a service"));
            matches!(origin.kind, OriginKind::Reply | OriginKind::Model).then_some((
                chooser,
                row,
                (what, [effect.step.as_str(), value.pointer.as_str(), origin.sentence.as_str()]),
            ))
        })
    });
    let concern = |Group { cause: (kind, source), rows, found }: Group<(_, &str), (&str, [&str; 3])>| {
        let who = if kind == OriginKind::Model { "A model".into() } else { format!("A reply from {source}") };
        let what: Vec<String> = distinct(found.iter().map(|it| it.0)).into_iter().map(String::from).collect();
        let sentence = format!("{who} chose {} of {}.", words::list(&what), case.counted(&rows));
        let cause = distinct(found.iter().flat_map(|it| it.1).chain([source]));
        case.concern(ConcernKind::ChosenOutside, rows, sentence, &cause)
    };
    grouped(findings).map(concern).collect()
}

#[cfg(test)]
mod tests {
    use super::super::examples::*;
    use super::*;

    #[test]
    fn a_model_or_a_reply_is_trusted_less_than_a_file() {
        let from = |kind| {
            let mut example = Example::new().paying(|_| {});
            let amounts =
                example.outcome.origins.iter_mut().filter(|it| it.column.as_deref() == Some("Amount"));
            amounts.for_each(|it| (it.kind, it.source) = (kind, Some("portal".into())));
            example
        };
        from(OriginKind::Model).raises("A model chose the amount of 6 payments.");
        from(OriginKind::Reply).raises("A reply from portal chose the amount of 6 payments.");
        from(OriginKind::Reply).after_signing(&from(OriginKind::Reply)).raises_none();
        from(OriginKind::Database).raises_none();
    }
}
