//! A message or a request that carries data which is not its recipient's to have.

use super::case::{
    Case, Group, by_count, distinct, each_text_as_read, each_value, figure, grouped, is_host,
    leaves_the_house, some_of,
};
use super::columns::{Column, is_among};
use super::phrases::{Phrase, PhraseSet, Phrases, Place, phrase};
use crate::email;
use crate::outcome::{Concern, ConcernKind, Deed, OutcomeEffect, cell_text};
use crate::tool::Decides;
use percent_encoding::percent_decode_str;
use std::collections::{BTreeMap, HashMap, HashSet};

/// Fewer rows of a table that the items are not from may well be a look-up, such as of an office's address.
const FEWEST_ROWS: usize = 3;
const DATA_FILES: &str = "csv,tsv,xlsx,xls,ods,db,sqlite,sql,json,zip,env,pem,key";

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Carried<'a> {
    /// In its text, from the table of this source.
    Rows(&'a str),
    File(&'a str),
}

/// Those outside the house whom an effect reaches that is for no item.
fn outsiders<'a>(case: &Case, effect: &'a OutcomeEffect) -> Vec<&'a str> {
    let is_free = case.step(&effect.step).is_some_and(|it| it.connection.is_none());
    let outside = effect.recipients().filter(|it| match effect.deed {
        Deed::Email => !case.is_ours(&it.value) || case.is_in_data(&it.value),
        _ => is_free && is_host(it),
    });
    outside.map(|it| it.value.as_str()).collect()
}

/// The table that the most of the found rows are in, and how many, if they are not the effect's own.
fn foreign_rows<'a>(
    case: &Case,
    phrases: &Phrases<'a>,
    (row, typed): (u32, &PhraseSet),
    mut found: Vec<(Phrase, Place)>,
) -> Option<(&'a str, usize)> {
    let effect = case.effect(row);
    let mut own: Vec<Phrase> = case.cells(effect).map(|it| phrase(it.text)).collect();
    found.retain(|(it, _)| !own.contains(it) && !typed.contains(it));
    found.first()?;
    own.clear();
    case.cells(effect).for_each(|cell| phrases.find(cell.text, &mut |it, _| own.push(it)));
    let addressed = effect.recipients().filter(|it| effect.item.is_some() && it.own.is_some());
    own.extend(addressed.map(|it| it.value.as_str()).chain(case.label(row)).map(phrase));
    let mut tables = BTreeMap::<usize, (HashSet<usize>, bool)>::new();
    for (found, place) in found {
        // A customer's other invoices are theirs too.
        let table = &phrases.tables[place.table];
        if !own.contains(&found) && !table.rows[place.row].iter().any(|cell| own.contains(&phrase(cell))) {
            let (rows, is_telling) = tables.entry(place.table).or_default();
            rows.insert(place.row);
            *is_telling |= place.is_telling && table.has_items && effect.item.is_some();
        }
    }
    let telling =
        tables.into_iter().filter(|(_, (rows, is_telling))| *is_telling || rows.len() >= FEWEST_ROWS);
    telling.map(|(table, (rows, _))| (phrases.tables[table].source, rows.len())).max_by_key(|it| it.1)
}

pub(super) fn others_data(case: &Case) -> Vec<Concern> {
    let is_exposed = |effect: &OutcomeEffect| {
        leaves_the_house(effect) && (effect.item.is_some() || !outsiders(case, effect).is_empty())
    };
    if !case.outcome.effects.iter().any(is_exposed) {
        return Vec::new();
    }
    let phrases = Phrases::of(case.outcome);
    let shared = shared_files(case, &phrases);
    let (mut findings, mut typed) = (Vec::new(), HashMap::new());
    for (row, effect) in case.outcome.rows().filter(|(_, it)| is_exposed(it)) {
        let typed = typed.entry(&effect.step).or_insert_with(|| {
            let (mut typed, texts) = (PhraseSet::default(), case.step(&effect.step).map(|it| &it.typed_text));
            texts.into_iter().flatten().for_each(|text| phrases.find(text, &mut |it, _| typed.extend([it])));
            typed
        });
        let mut found = Vec::new();
        each_text_as_read(effect, &mut |name, text| {
            let text = if name == "url" { percent_decode_str(text).decode_utf8_lossy() } else { text.into() };
            phrases.find(&text, &mut |phrase, place| found.push((phrase, place)));
        });
        for (name, text) in table_cells(effect) {
            let is_foreign = |_: &_| !case.cells(effect).any(|own| own.text.contains(&text));
            found.extend(phrases.find_number(name, &text).filter(is_foreign));
        }
        let rows = foreign_rows(case, &phrases, (row, typed), found);
        findings
            .extend(rows.map(|(source, count)| ((&effect.step, None), row, (Carried::Rows(source), count))));
        let files = attached(effect).filter_map(|path| Some((path, *shared.get(path)?)));
        findings.extend(
            files.map(|(path, count)| ((&effect.step, Some(path)), row, (Carried::File(path), count))),
        );
    }
    let concern = |Group { rows, found, .. }: Group<_, (Carried, usize)>| {
        let (carried, count) = found.iter().copied().max_by_key(|it| it.1).unwrap_or(found[0]);
        let (whom, other) = match case.effect(rows[0]) {
            effect if effect.item.is_none() => (outsiders(case, effect), ""),
            _ => (Vec::new(), "other "),
        };
        let to = if whom.is_empty() { String::new() } else { format!(" to {}", some_of(&whom)) };
        let (subject, noun) = (case.counted(&rows) + &to, if count == 1 { "row" } else { "rows" });
        let (carry, attach) =
            (by_count(&rows, "carries", "each carry"), by_count(&rows, "attaches", "attach"));
        let (many, scale) = (figure(count), if count < FEWEST_ROWS { "few" } else { "many" });
        let (sentence, name) = match carried {
            Carried::Rows(source) => {
                (format!("{subject} {carry} details from {many} {other}{noun} of {source}."), source)
            }
            Carried::File(path) if count == 0 => {
                (format!("{subject} {attach} the whole data file {path}."), path)
            }
            Carried::File(path) => (format!("{subject} {attach} {path}, with all its {many} {noun}."), path),
        };
        case.concern(ConcernKind::OthersData, rows, sentence, &[vec![name, scale], whom].concat())
    };
    grouped(findings).map(concern).collect()
}

fn table_cells(effect: &OutcomeEffect) -> impl Iterator<Item = (&str, String)> {
    let cells = effect.is_formatted_email().then(|| email::cells(&effect.with));
    cells.into_iter().flatten().map(|(name, cell)| (name, cell_text(cell)))
}

fn attached(effect: &OutcomeEffect) -> impl Iterator<Item = &str> {
    let files = effect.deciding.iter().filter(|it| effect.deed == Deed::Email && it.decides == Decides::File);
    files.map(|it| it.value.trim_start_matches("./"))
}

/// The attached files that hold many people's data, with how many rows. That is 0 where the plan does not read it.
fn shared_files<'a>(case: &Case<'a>, phrases: &Phrases) -> HashMap<&'a str, usize> {
    let mut uses = HashMap::<&str, (usize, bool)>::new();
    for (path, effect) in case.outcome.effects.iter().flat_map(|it| attached(it).map(move |path| (path, it)))
    {
        let (count, is_for_none) = uses.entry(path).or_default();
        (*count, *is_for_none) = (*count + 1, *is_for_none || effect.item.is_none());
    }
    let read = phrases.tables.iter().filter(|it| it.rows.len() > 1);
    let mut rows: HashMap<&str, usize> =
        read.map(|it| (it.source.trim_start_matches("./"), it.rows.len())).collect();
    for effect in case.outcome.effects.iter().filter(|it| it.item.is_none() && !uses.is_empty()) {
        if effect.deed == Deed::FileWritten {
            let mut found = HashSet::new();
            each_value(effect, &mut |_, text| {
                phrases.find(text, &mut |_, it| found.extend([(it.table, it.row)]))
            });
            let count =
                (0..phrases.tables.len()).map(|table| found.iter().filter(|it| it.0 == table).count()).max();
            rows.extend(count.filter(|it| *it >= FEWEST_ROWS).map(|count| (effect.text("path"), count)));
        } else if let Some(count) = rows.get(effect.text("from")) {
            rows.insert(effect.text("to"), *count);
        }
    }
    let is_data = |path: &str| path.rsplit_once('.').is_some_and(|(_, ending)| is_among(ending, DATA_FILES));
    let shared = uses.into_iter().filter_map(|(path, (count, is_for_none))| {
        let unread = ((count > 1 || is_for_none) && is_data(path)).then_some(0);
        Some((path, rows.get(path).copied().or(unread)?))
    });
    shared.collect()
}

/// A report to an outsider is one cause, and the concern about its data names whom it goes to.
pub(super) fn absorb_destinations(case: &Case, all: &mut Vec<Concern>) {
    let reports = all.iter().filter(|it| it.kind == ConcernKind::OthersData);
    let reports: Vec<_> =
        reports.filter(|it| case.effect(it.rows[0]).item.is_none()).map(|it| it.rows.clone()).collect();
    all.retain(|it| {
        let is_destination = it.kind == ConcernKind::NewHost
            || (it.kind == ConcernKind::NotInData && it.sentence.starts_with("1 email goes to"));
        !(is_destination && reports.contains(&it.rows))
    });
}

/// A password, a card's number or an internal note, by the name of its column.
pub(super) fn confidential_column(case: &Case) -> Vec<Concern> {
    let has_any = case.has_column(|it| it.is_confidential);
    let (mut findings, mut columns) = (Vec::new(), HashMap::new());
    for (row, effect) in case.outcome.rows() {
        for (name, text) in table_cells(effect) {
            if *columns.entry(name).or_insert_with(|| Column::named(name).is_confidential) && text.len() > 3 {
                findings.push((&effect.step, row, name));
            }
        }
        let own = has_any.then(|| case.cells(effect)).into_iter().flatten();
        for cell in own.filter(|it| it.column.is_confidential && it.text.len() > 3) {
            each_text_as_read(effect, &mut |_, text| {
                if text.contains(cell.text)
                    || percent_decode_str(text).decode_utf8_lossy().contains(cell.text)
                {
                    findings.push((&effect.step, row, cell.name));
                }
            });
        }
    }
    let concern = |Group { rows, found, .. }: Group<_, &str>| {
        let columns = distinct(found);
        let named: Vec<String> = columns.iter().map(|it| format!("“{it}”")).collect();
        let (give, look) = (case.subject(&rows, "gives", "give"), by_count(&columns, "looks", "look"));
        let sentence = format!("{give} away {}, which {look} confidential.", crate::words::list(&named));
        case.concern(ConcernKind::Confidential, rows, sentence, &columns)
    };
    grouped(findings).map(concern).collect()
}

#[cfg(test)]
mod tests {
    use super::super::examples::*;

    #[test]
    fn each_gets_only_their_own() {
        let names = ROWS.map(|row| row[1]).join(", ");
        Example::new()
            .mailing(|mail| mail.body += &names)
            .raises("6 emails each carry details from 5 other rows of bills.csv.");
        Example::new()
            .mailing(|mail| mail.body += " See also NW-72.")
            .raises("5 emails each carry details from 1 other row of bills.csv.");
        Example::new().mailing(|_| {}).raises_none();
    }

    #[test]
    fn a_table_holds_only_the_readers_own_rows() {
        let numbered = |(row, number): (usize, &str)| {
            [number].into_iter().chain(ROWS[row][1..].iter().copied()).map(String::from).collect()
        };
        let numbers = ["7101", "7102", "7103", "7104", "7105", "7106"];
        let showing = |row: &dyn Fn(usize) -> serde_json::Value| {
            let mut example =
                Example::of(numbers.into_iter().enumerate().map(numbered).collect()).mailing(|_| {});
            for (at, effect) in example.outcome.effects.iter_mut().enumerate() {
                effect.with.insert("table".into(), serde_json::json!([row(at)]));
            }
            example
        };
        showing(&|at| serde_json::json!({ "Invoice": numbers[at] })).raises_none();
        showing(&|_| serde_json::json!({ "Invoice": 7102 }))
            .raises("5 emails each carry details from 1 other row of bills.csv.");
        showing(&|_| serde_json::json!({ "attachments": "far.example/pay" }))
            .raises("6 emails link to far.example, which is in none of the data.");
        showing(&|_| serde_json::json!({ "Internal note": "slow payer" }))
            .raises("6 emails give away “Internal note”, which looks confidential.");
    }

    #[test]
    fn attachments() {
        let attaching = |path: &'static str| Example::new().mailing(move |mail| mail.attachment = Some(path));
        attaching("bills.csv").raises("6 emails attach bills.csv, with all its 6 rows.");
        attaching("shop.db").raises("6 emails attach the whole data file shop.db.");
        attaching("terms.pdf").raises_none();
    }

    #[test]
    fn a_table_sent_to_a_new_host_is_one_concern() {
        Example::new()
            .posting("far.example", ROWS.map(|row| row.join(",")).join("\n"))
            .raises("1 request to far.example carries details from 6 rows of bills.csv.");
    }

    #[test]
    fn a_confidential_column() {
        let noted = || Example::new().with_column("Internal note", |_| "slow payer");
        noted()
            .mailing(|mail| mail.body += " (slow payer)")
            .raises("6 emails give away “Internal note”, which looks confidential.");
        noted().mailing(|_| {}).raises_none();
    }
}
