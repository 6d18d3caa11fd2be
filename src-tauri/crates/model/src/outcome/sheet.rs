//! One step's effects as a table: the person's own columns beside the values to be sent.

use super::view::{EffectColumn, EffectPage, EffectQuery, EffectRow, EmailView, TextPart};
use super::{Deed, Outcome, OutcomeEffect, OutcomeItem, WillFail};
use crate::email::{self, EmailBlock, Letter};
use crate::plan::Args;
use crate::template::pointer_to;
use crate::tool::Decides;
use crate::value::{Value, number, ranks};
use crate::words;
use serde::de::IgnoredAny;
use serde_json::Value as Json;
use std::collections::{BTreeSet, HashMap, HashSet};

/// They are shown as the things that they are, or are the same in every row.
const NO_COLUMN: [&str; 4] = ["/connection", "/method", "/content", "/rows"];

enum Column {
    Own(String),
    /// By its pointer.
    Sent(String),
    /// Amounts inside a list, an address or a text have no cell of their own.
    AmountInAll,
}

#[derive(Clone, Copy)]
enum Line<'a> {
    Effect(u32, &'a OutcomeEffect),
    Failure(&'a WillFail),
}

pub struct Sheet<'a> {
    outcome: &'a Outcome,
    lines: Vec<Line<'a>>,
    columns: Vec<Column>,
    typed_text: &'a [String],
    sender: &'a str,
}

/// A value as a person reads it. A list of plain values, such as recipients, counts as one.
pub fn cell_text(value: &Json) -> String {
    match value {
        Json::Null => String::new(),
        Json::String(text) => text.clone(),
        Json::Array(items) => items.iter().map(cell_text).collect::<Vec<_>>().join(", "),
        other => other.to_string(),
    }
}

/// A group's own rows are told by their number.
fn own_cell(text: &str) -> String {
    let rows = text.starts_with("{\"").then(|| serde_json::from_str::<Vec<IgnoredAny>>(&format!("[{text}]")));
    rows.and_then(Result::ok).map_or_else(|| text.into(), |rows| words::count(rows.len(), "row"))
}

fn pointers(at: &str, fields: &Args, see: &mut impl FnMut(String)) {
    for (name, value) in fields {
        match value {
            Json::Object(inner) => pointers(&pointer_to(at, name), inner, see),
            _ => see(pointer_to(at, name)),
        }
    }
}

/// The argument at a JSON pointer.
pub fn argument_at<'a>(with: &'a Args, pointer: &str) -> Option<&'a Json> {
    let pointer = pointer.strip_prefix('/')?;
    let (name, rest) = pointer.split_at(pointer.find('/').unwrap_or(pointer.len()));
    with.get(name)?.pointer(rest)
}

fn heading(pointer: &str) -> String {
    match pointer.rsplit('/').next().unwrap_or_default() {
        "url" => "Address".into(),
        "cc" => "Copy to".into(),
        "bcc" => "Hidden copy to".into(),
        name => super::totals::capitalised(&name.replace('_', " ")),
    }
}

/// The text, with what lies between the typed stretches marked.
fn in_parts(text: &str, typed: &[String]) -> Vec<TextPart> {
    let (mut parts, mut rest) = (Vec::new(), text);
    for stretch in typed {
        if let Some((filled, after)) = rest.split_once(stretch.as_str()) {
            parts.extend([(filled, true), (stretch, false)]);
            rest = after;
        }
    }
    let parts = parts.into_iter().chain([(rest, true)]).filter(|(text, _)| !text.is_empty());
    parts.map(|(text, varies)| TextPart { varies, ..TextPart::plain(text) }).collect()
}

impl OutcomeEffect {
    pub(super) fn is_formatted_email(&self) -> bool {
        self.deed == Deed::Email && email::is_formatted(&self.with)
    }
}

impl<'a> Sheet<'a> {
    pub fn new(outcome: &'a Outcome, step: &str) -> Self {
        let failures = outcome.failures.iter().filter(|it| it.step == step).map(Line::Failure);
        let effects = outcome.rows().filter(|(_, it)| it.step == step).map(|(row, it)| Line::Effect(row, it));
        let about = outcome.step(step);
        let mut sheet = Self {
            outcome,
            lines: failures.chain(effects).collect(),
            columns: Vec::new(),
            typed_text: about.map_or(&[], |step| &step.typed_text),
            sender: about.and_then(|step| step.sender.as_deref()).unwrap_or_default(),
        };
        let mut seen = HashSet::new();
        let own = sheet.lines.iter().filter_map(|line| sheet.item(*line)).flat_map(|item| &item.row);
        let mut columns: Vec<_> =
            own.filter(|(name, _)| seen.insert(name)).map(|(name, _)| Column::Own(name.clone())).collect();
        let (mut seen, mut has_hidden_amounts) = (HashSet::new(), false);
        for effect in sheet.effects() {
            pointers("", &effect.with, &mut |pointer| {
                let is_shown = !(NO_COLUMN.contains(&pointer.as_str())
                    || (effect.deed == Deed::Email && email::CONTENT.contains(&&pointer[1..])));
                if is_shown && !seen.contains(&pointer) {
                    seen.insert(pointer.clone());
                    columns.push(Column::Sent(pointer));
                }
            });
            let amounts: Vec<_> = effect.deciding.iter().filter(|it| it.decides == Decides::Amount).collect();
            has_hidden_amounts |= amounts.len() > 1
                || amounts
                    .iter()
                    .any(|it| !seen.contains(&it.pointer) || it.pointer == "/url" || it.pointer == "/body");
        }
        columns.extend(has_hidden_amounts.then_some(Column::AmountInAll));
        sheet.columns = columns;
        sheet
    }

    pub(super) fn effects(&self) -> impl Iterator<Item = &'a OutcomeEffect> {
        self.lines.iter().filter_map(|line| if let Line::Effect(_, it) = line { Some(*it) } else { None })
    }

    fn item(&self, line: Line) -> Option<&'a OutcomeItem> {
        let (Line::Effect(_, OutcomeEffect { item, .. }) | Line::Failure(WillFail { item, .. })) = line;
        self.outcome.items.get((*item)? as usize)
    }

    fn cell(&self, line: Line, column: &Column) -> String {
        match (column, line) {
            (Column::Own(name), _) => {
                let own = self.item(line).and_then(|item| item.row.iter().find(|(it, _)| it == name));
                let shown = |(name, text): &(String, String)| {
                    if name == "rows" { own_cell(text) } else { text.clone() }
                };
                own.map(shown).unwrap_or_default()
            }
            (_, Line::Failure(_)) => String::new(),
            (Column::AmountInAll, Line::Effect(_, it)) => {
                it.amount.as_ref().map(|it| it.amount.to_string()).unwrap_or_default()
            }
            (Column::Sent(pointer), Line::Effect(_, effect)) => {
                let written = argument_at(&effect.with, pointer).map(cell_text).unwrap_or_default();
                // An amount is shown in whole units, whatever the call is in.
                let whole =
                    effect.deciding.iter().find(|it| it.decides == Decides::Amount && it.pointer == *pointer);
                whole.filter(|_| number::plain(&written).is_some()).map_or(written, |it| it.value.clone())
            }
        }
    }

    fn cells(&self, line: Line) -> Vec<String> {
        self.columns.iter().map(|column| self.cell(line, column)).collect()
    }

    pub fn columns(&self) -> Vec<EffectColumn> {
        const LOOKED_AT: usize = 200;
        let described = |column: &Column| {
            let name = match column {
                Column::Own(name) => name.clone(),
                Column::Sent(pointer) => heading(pointer),
                Column::AmountInAll => "Amount in all".into(),
            };
            let deciding = self.effects().flat_map(|it| &it.deciding).filter(|it| match column {
                Column::Own(_) => false,
                Column::Sent(pointer) => it.pointer == *pointer,
                Column::AmountInAll => it.decides == Decides::Amount,
            });
            let origins: BTreeSet<usize> = deciding.map(|it| it.origin as usize).collect();
            let cells = self.lines.iter().take(LOOKED_AT).map(|line| self.cell(*line, column));
            let mut filled = cells.filter(|cell| !cell.is_empty()).peekable();
            let is_address = matches!(column, Column::Sent(pointer) if pointer == "/url");
            let mut addresses = self.effects().map(|it| it.text("url")).filter(|_| is_address);
            let always =
                addresses.next().filter(|first| self.lines.len() > 1 && addresses.all(|it| it == *first));
            EffectColumn {
                name,
                always: always.map(String::from),
                is_sent: !matches!(column, Column::Own(_)),
                is_number: filled.peek().is_some() && filled.all(|cell| number::plain(&cell).is_some()),
                origins: origins.into_iter().filter_map(|at| self.outcome.origins.get(at).cloned()).collect(),
            }
        };
        self.columns.iter().map(described).collect()
    }

    /// What tells an email that is worded or addressed otherwise: its typed stretches, and how many it goes to.
    fn shape(&self, email: &OutcomeEffect) -> (Vec<bool>, usize) {
        let has = |it: &String| ["subject", "body"].iter().any(|part| email.text(part).contains(it.as_str()));
        (self.typed_text.iter().map(has).collect(), email.deciding.len())
    }

    fn odd_emails(&self) -> HashSet<u32> {
        let mut by_shape = HashMap::<_, Vec<u32>>::new();
        for line in &self.lines {
            if let Line::Effect(row, email @ OutcomeEffect { deed: Deed::Email, .. }) = line {
                by_shape.entry(self.shape(email)).or_default().push(*row);
            }
        }
        let most = by_shape.values().map(Vec::len).max().unwrap_or(0);
        by_shape.into_values().filter(|rows| rows.len() < most).flatten().collect()
    }

    fn email(&self, email: &OutcomeEffect, is_odd: bool) -> EmailView {
        let at = |pointer: &str| {
            email.deciding.iter().filter(|it| it.pointer == pointer).map(|it| it.value.clone()).collect()
        };
        // An empty stretch stands between those of the subject and those of the body.
        let mut typed = self.typed_text.split(String::is_empty);
        let [subject, body] =
            ["subject", "body"].map(|part| in_parts(email.text(part), typed.next().unwrap_or_default()));
        let body = Letter::with_body(&email.with, body.clone()).map_or_else(
            |why| [body, vec![TextPart::plain(&why)]].map(|text| EmailBlock::Paragraph { text }).into(),
            |letter| letter.blocks,
        );
        let from = self.sender.into();
        EmailView {
            from,
            to: at("/to"),
            cc: at("/cc"),
            bcc: at("/bcc"),
            subject,
            body,
            attachments: at("/attachments"),
            is_odd,
        }
    }

    pub fn page(&self, query: &EffectQuery, left_out: &HashSet<u32>) -> EffectPage {
        let mut concerns = HashMap::<u32, Vec<String>>::new();
        for concern in &self.outcome.concerns {
            concern.rows.iter().for_each(|row| concerns.entry(*row).or_default().push(concern.key.clone()));
        }
        let (odd, search) = (self.odd_emails(), query.search.to_lowercase());
        let only: Option<HashSet<&u32>> = query.only.as_ref().map(|rows| rows.iter().collect());
        let mut lines = self.lines.clone();
        lines.retain(|line| {
            only.as_ref().is_none_or(|only| matches!(line, Line::Effect(row, _) if only.contains(row)))
        });
        if !search.trim().is_empty() {
            lines.retain(|line| {
                let more = match line {
                    Line::Effect(_, effect) if effect.is_formatted_email() => {
                        Letter::of(&effect.with).map(|letter| letter.text()).unwrap_or_default()
                    }
                    Line::Effect(_, effect) => effect.text("body").into(),
                    Line::Failure(it) => it.failure.message.clone(),
                };
                let text = format!("{} {more}", self.cells(*line).join(" ")).to_lowercase();
                search.split_whitespace().all(|word| text.contains(word))
            });
        }
        match query.sort.and_then(|at| self.columns.get(at as usize)) {
            Some(column) => lines = self.sorted(lines, column, query.descending),
            None => lines.sort_by_key(|line| match line {
                Line::Failure(_) => 0,
                Line::Effect(row, _) if concerns.contains_key(row) => 1,
                Line::Effect(row, _) if odd.contains(row) => 2,
                Line::Effect(..) => 3,
            }),
        }
        let shown = lines.iter().skip(query.offset as usize).take(query.limit as usize).map(|line| {
            let mut shown = self.row(*line, left_out);
            if let Line::Effect(row, effect) = line {
                shown.concerns = concerns.remove(row).unwrap_or_default();
                shown.email = (effect.deed == Deed::Email).then(|| self.email(effect, odd.contains(row)));
            }
            shown
        });
        EffectPage {
            total: lines.len() as u32,
            rows: shown.collect(),
            items: lines.iter().filter_map(|line| Some(self.item(*line)?.number)).collect(),
        }
    }

    fn sorted(&self, lines: Vec<Line<'a>>, column: &Column, descending: bool) -> Vec<Line<'a>> {
        let cells: Vec<String> = lines.iter().map(|line| self.cell(*line, column)).collect();
        let values: Vec<Value> = cells.iter().map(|cell| cell.as_str().into()).collect();
        let mut order: Vec<usize> = (0..lines.len()).collect();
        match ranks(&values, false) {
            Ok(ranks) => order.sort_by_key(|at| &ranks[*at]),
            Err(_) => order.sort_by_key(|at| &cells[*at]),
        }
        if descending {
            order.reverse();
        }
        order.into_iter().map(|at| lines[at]).collect()
    }

    fn row(&self, line: Line, left_out: &HashSet<u32>) -> EffectRow {
        let item = self.item(line);
        let mut shown = EffectRow {
            item: item.map(|it| it.number),
            label: item.map(|it| it.label.clone()).unwrap_or_default(),
            ticked: item.is_none_or(|it| !left_out.contains(&it.number)),
            cells: self.cells(line),
            notes: item.and_then(|it| it.left_out_because.clone()).into_iter().collect(),
            ..EffectRow::default()
        };
        match line {
            Line::Failure(it) => {
                (shown.sentence, shown.failure) = (it.failure.message.clone(), Some(it.failure.clone()))
            }
            Line::Effect(row, it) => {
                (shown.row, shown.sentence) = (Some(row), it.sentence.clone());
                (shown.amount, shown.preview) = (it.amount.clone(), it.preview.clone());
                shown.notes.extend(it.done_before.clone().filter(|_| item.is_none()));
                shown.notes.extend(it.asks().then(|| "The run asks again when it knows all of this.".into()));
                shown.notes.extend(it.warnings.iter().cloned());
            }
        }
        shown
    }

    /// The headings, then every row, with what becomes of it.
    pub fn whole(&self, left_out: &HashSet<u32>) -> (Vec<String>, Vec<Vec<String>>) {
        let named = |it: EffectColumn| if it.is_sent { format!("{} (sent)", it.name) } else { it.name };
        let names = self.columns().into_iter().map(named).chain(["Goes ahead".into()]);
        let rows = self.lines.iter().map(|line| {
            let fate = match line {
                _ if self.item(*line).is_some_and(|it| left_out.contains(&it.number)) => {
                    "No: unticked".into()
                }
                Line::Failure(it) => format!("No: {}", it.failure.message),
                Line::Effect(..) => "Yes".into(),
            };
            self.cells(*line).into_iter().chain([fate]).collect()
        });
        (names.collect(), rows.collect())
    }
}
