//! An item that the data itself says should be left alone, as when a filter is dropped or turned round.

use super::case::{Case, Cell, Group, by_count, distinct, grouped, is_host, leaves_the_house, some_of};
use super::columns::{has_any, is_among, words_in};
use crate::outcome::{Concern, ConcernKind, DataRead, Deed, OriginKind, OutcomeEffect};
use crate::risk::Effect;
use std::collections::{HashMap, HashSet};

const NOT_TO_PAY: &str = "paid,settled,cancelled,canceled,void,disputed,in dispute,rejected,declined,hold,on hold,\
    blocked,duplicate,terminated,left,inactive,draft,not approved,unapproved,written off";
const NOT_TO_REFUND: &str = "refunded,rejected,declined,hold,on hold,blocked,fraud,charged back";
const NOT_TO_WRITE_TO: &str = "paid,disputed,in dispute,blocked,unsubscribed,opted out,opt out,do not contact,\
    do not email,bounced,deceased,written off";
const NOT_TO_DELETE: &str = "keep,active,in use,open,hold,on hold,legal hold,protected";
const NOTES: &str = "note,notes,comment,comments,remark,remarks,memo,bemerkung";
const NOTED_NOT_TO_PAY: &str = "do not pay,don t pay,dont pay,not to be paid,already paid,paid already,on hold,\
    nicht zahlen,nicht bezahlen,bereits bezahlt";
const NEEDED: &str = "approved,confirmed,verified,authorised,authorized,consent,subscribed,opt in,opted in";

/// The words that say of an item that this is not to be done to it.
fn bars(effect: &OutcomeEffect) -> Option<&'static str> {
    match effect.deed {
        Deed::Payment => Some(NOT_TO_PAY),
        Deed::Refund => Some(NOT_TO_REFUND),
        Deed::Email => Some(NOT_TO_WRITE_TO),
        _ => (effect.effect == Effect::Delete).then_some(NOT_TO_DELETE),
    }
}

fn is_barred(cell: &Cell, bars: &str) -> bool {
    let name = cell.column.words.trim_start_matches("is ");
    match () {
        _ if name.ends_with("status") || name.ends_with("state") => is_among(&words_in(cell.text), bars),
        _ if bars == NOT_TO_PAY && has_any(name, NOTES) => has_any(&words_in(cell.text), NOTED_NOT_TO_PAY),
        _ if is_among(cell.text, "yes,y,true,x,1") => is_among(name, bars),
        _ => is_among(cell.text, "no,n,false,0") && bars != NOT_TO_DELETE && is_among(name, NEEDED),
    }
}

/// Each item counts for its first effect, so that a payment and its notice give one concern.
fn first_effects<'a>(case: &Case<'a>) -> impl Iterator<Item = (u32, &'a OutcomeEffect)> {
    let mut seen = HashSet::new();
    case.outcome
        .rows()
        .filter(move |(_, it)| bars(it).is_some() && it.item.is_some_and(|item| seen.insert(item)))
}

/// To do it to all of them is the plan's design, which can be accepted. To do it to a few is a slip each time.
fn concern(case: &Case, rows: Vec<u32>, sentence: String, cause: &[&str]) -> Concern {
    match case.is_whole_step(&rows) {
        true => case.concern(ConcernKind::RuledOut, rows, sentence, cause),
        false => case.one_off(ConcernKind::RuledOut, rows, sentence),
    }
}

pub(super) fn marked(case: &Case) -> Vec<Concern> {
    let findings = first_effects(case).filter_map(|(row, effect)| {
        let bars = bars(effect)?;
        let cell = case.cells(effect).find(|it| is_barred(it, bars))?;
        Some(((&effect.step, cell.name), row, cell.text))
    });
    let about = |Group { cause: (_, column), rows, found }: Group<(_, &str), &str>| {
        let mut marks = distinct(found);
        marks.sort_unstable();
        let (are, items) = (case.subject(&rows, "is", "are"), by_count(&rows, "an item", "items"));
        let sentence = format!("{are} for {items} whose “{column}” is “{}”.", marks.join("” or “"));
        concern(case, rows, sentence, &[vec![column], marks].concat())
    };
    grouped(findings).map(about).collect()
}

/// Whether the read gives those to leave out: a file named so, or what the service that is to pay has already.
fn lists_exceptions(case: &Case, read: &DataRead, effect: &OutcomeEffect) -> bool {
    let is_list =
        case.outcome.funnels.iter().any(|it| it.stages.first().is_some_and(|it| it.step == read.step));
    let is_origin = case.outcome.origins.iter().any(|it| it.step.as_ref() == Some(&read.step));
    let is_payer = case.step(&effect.step).is_some_and(|it| it.connection.as_ref() == Some(&read.source));
    let name = words_in(read.source.rsplit('/').next().unwrap_or_default());
    let is_exceptions = match read.kind {
        OriginKind::Reply => is_payer && effect.effect == Effect::Payment && leaves_the_house(effect),
        OriginKind::File => bars(effect).is_some_and(|bars| has_any(&name, bars)),
        _ => false,
    };
    is_exceptions && !is_list && !is_origin
}

pub(super) fn listed_elsewhere(case: &Case) -> Vec<Concern> {
    let mut lists = HashMap::new();
    let findings = first_effects(case).filter_map(|(row, effect)| {
        let lists = lists.entry(&effect.step).or_insert_with(|| {
            let reads =
                case.outcome.data.iter().filter(|it| it.key.is_none() && lists_exceptions(case, it, effect));
            reads
                .map(|it| (it, it.values().map(str::to_lowercase).collect::<HashSet<_>>()))
                .collect::<Vec<_>>()
        });
        // A short key, such as 7, is in any list by chance. A supplier who was paid once may be paid again.
        let addresses =
            effect.recipients().filter(|it| effect.deed == Deed::Email && !is_host(it) && it.own.is_some());
        let names: Vec<&str> =
            case.label(row).into_iter().chain(addresses.map(|it| it.value.as_str())).collect();
        let is_in = |values: &HashSet<String>| {
            names.iter().any(|it| it.len() > 3 && values.contains(&it.to_lowercase()))
        };
        let (read, _) = lists.iter().find(|(_, values)| is_in(values))?;
        Some(((&effect.step, read.source.as_str(), read.kind), row, case.label(row)?))
    });
    let about = |Group { cause: (_, source, kind), rows, found }: Group<(_, &str, OriginKind), &str>| {
        let (are, items) = (case.subject(&rows, "is", "are"), by_count(&rows, "an item", "items"));
        let lists = if kind == OriginKind::Reply { "already lists" } else { "lists" };
        let sentence = format!("{are} for {items} that {source} {lists}: {}.", some_of(&found));
        concern(case, rows, sentence, &[source])
    };
    grouped(findings).map(about).collect()
}

#[cfg(test)]
mod tests {
    use super::super::examples::*;
    use super::*;

    #[test]
    fn the_item_says_that_it_is_not_to_be_paid() {
        let with = |column, mark: &'static str, others: &'static str| {
            let marked = Example::new().with_column(column, move |row| if row < 2 { mark } else { others });
            marked.paying(|_| {}).mailing(|_| {})
        };
        with("Status", "Paid", "Open").raises("2 payments are for items whose “Status” is “Paid”.");
        with("Approved", "no", "yes").raises("2 payments are for items whose “Approved” is “no”.");
        with("Notes", "DO NOT PAY!", "Pay early")
            .raises("2 payments are for items whose “Notes” is “DO NOT PAY!”.");
        with("Status", "Unpaid", "Open").raises_none();
    }

    #[test]
    fn another_list_has_it() {
        let listing = |source: &str, kind, key: &str| {
            let mut example = Example::new().paying(|_| {});
            let (step, source, texts) = ("before".into(), source.into(), vec![key.into()]);
            example.outcome.data.push(DataRead { step, kind, source, texts, ..DataRead::default() });
            example
        };
        listing("bank", OriginKind::Reply, "NW-72")
            .raises("1 payment is for an item that bank already lists: NW-72.");
        listing("paid.csv", OriginKind::File, "NW-72")
            .raises("1 payment is for an item that paid.csv lists: NW-72.");
        listing("bank", OriginKind::Reply, "NW-12").raises_none();
        listing("unpaid.csv", OriginKind::File, "NW-72").raises_none();
    }
}
