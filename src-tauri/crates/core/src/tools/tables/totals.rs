//! Tells totals and subtotals from rows: by their label, by adding up, and by the cells that they leave empty.

use super::labels::{self, Label};
use super::layout::Layout;
use super::lines::{Cell, Doubt, Line, Look};
use super::units::is_percentage;
use countersign_model::format::table::Looks;
use countersign_model::tool::Answer;
use rust_decimal::Decimal;
use std::collections::{HashMap, HashSet};

pub(super) const CHOICES: [&str; 3] = ["leave out", "keep", "keep all"];

#[derive(Clone, Copy, PartialEq)]
enum Finding {
    Row,
    Total,
    /// A total if the sheet has others.
    Likely,
    Unclear,
}

/// One column of numbers, added up as far as the rows have been read.
#[derive(Default)]
struct Tally {
    sum: Decimal,
    /// The sum at the start and at each total since, with how many rows came before.
    stages: HashMap<Decimal, usize>,
}

struct Reckoning<'a> {
    lines: &'a [Line],
    /// Each line's label, and its column.
    labels: &'a [Option<(Label, usize)>],
    /// What the sheet names outside of its labels, and so may have a total of.
    subjects: &'a HashSet<String>,
    number: &'a dyn Fn(usize, &Cell) -> Option<Decimal>,
    /// What each column holds, if most rows fill it.
    usual: &'a [Look],
    tallies: Vec<Tally>,
    rows: usize,
    last_row: Option<&'a Line>,
    /// How many rows came before the latest total.
    rows_at_total: Option<usize>,
}

impl Reckoning<'_> {
    fn numbers(&self, line: &Line) -> Vec<(usize, Decimal)> {
        let numbers = line.filled().filter(|(_, cell)| cell.look == Look::Number);
        numbers.filter_map(|(at, cell)| Some((at, (self.number)(at, cell)?))).collect()
    }

    /// How many rows above add up to the number.
    fn rows_above(&self, at: usize, number: Decimal) -> usize {
        let Tally { sum, stages } = &self.tallies[at];
        let before = sum.checked_sub(number).and_then(|before| stages.get(&before));
        before.filter(|_| !number.is_zero()).map_or(0, |rows| self.rows - rows)
    }

    /// How many rows below add up to it: those before the next label or, for the first line, all.
    fn rows_below(&self, index: usize, at: usize, number: Decimal) -> usize {
        let add = |passes_labels: bool| {
            let below = self.lines.iter().zip(self.labels).skip(index + 1);
            let rows = below
                .take_while(|(_, label)| passes_labels || label.is_none())
                .filter(|(_, label)| label.is_none());
            let numbers: Vec<Decimal> =
                rows.filter_map(|(line, _)| (self.number)(at, line.cell(at))).collect();
            let sum = numbers.iter().fold(Decimal::ZERO, |sum, number| sum.saturating_add(*number));
            if sum == number && !number.is_zero() { numbers.len() } else { 0 }
        };
        add(false).max(if index == 0 { add(true) } else { 0 })
    }

    /// Such as `Percentage of total`, under a column of amounts.
    fn gives_shares(&self, index: usize, looks: &Looks) -> bool {
        let line = &self.lines[index];
        let is_placed = self.labels[index].is_some() || self.rows_at_total == Some(self.rows);
        let is_unlike_rows = |at: usize| {
            self.last_row.is_some_and(|row| row.look(at) == Look::Number && !is_percentage(row, at, looks))
        };
        let mut values = line.filled().filter(|(_, cell)| !matches!(cell.look, Look::Words | Look::Gap));
        is_placed
            && values.clone().any(|(at, _)| is_unlike_rows(at))
            && values.all(|(at, _)| is_percentage(line, at, looks))
    }

    /// Such as `Average`, or the sum of one category, by its formula. Rows that number themselves have one too.
    fn sums_up(&self, index: usize, looks: &Looks) -> bool {
        let line = &self.lines[index];
        let mut own = looks.summaries.range((line.number, 0)..=(line.number, usize::MAX));
        own.any(|(_, at)| self.last_row.is_some_and(|row| !looks.summaries.contains(&(row.number, *at))))
            && !line
                .filled()
                .any(|(at, cell)| cell.look.is_value() && !looks.formulas.contains(&(line.number, at)))
    }

    fn judge(&self, index: usize, looks: &Looks) -> Finding {
        if self.gives_shares(index, looks) || self.sums_up(index, looks) {
            return Finding::Total;
        }
        let (line, labelled) = (&self.lines[index], self.labels[index]);
        let mut numbers = self.numbers(line);
        // The rows 1, 2 and 3 add up too.
        let is_numbered = numbers.len() > 1 && numbers[0].0 == 0 && numbers[0].1.scale() == 0;
        numbers.drain(..usize::from(is_numbered));
        let counts = numbers.iter().filter(|(_, number)| !number.is_zero()).map(|(at, number)| {
            let below = labelled.map_or(0, |_| self.rows_below(index, *at, *number));
            self.rows_above(*at, *number).max(if below > 1 { below } else { 0 })
        });
        let (added, added_in_all) = (counts.clone().max().unwrap_or(0), counts.min().unwrap_or(0));
        if labelled.is_none() && added == 0 {
            return Finding::Row;
        }
        let is_last = self.lines[index + 1..].iter().all(|line| line.count() == 1);
        let lacks = |wanted: fn(Look) -> bool| {
            self.usual.iter().enumerate().any(|(at, usual)| wanted(*usual) && line.look(at) == Look::Empty)
        };
        let words = line.filled().filter(|(_, cell)| cell.look == Look::Words);
        let is_misplaced = words
            .clone()
            .any(|(at, _)| matches!(self.usual[at], Look::Date | Look::Code | Look::Email | Look::Number));
        let is_identified = is_numbered
            || line.filled().any(|(_, cell)| matches!(cell.look, Look::Date | Look::Code | Look::Email));
        let lacks_number = self.usual[0] == Look::Number && line.look(0) == Look::Empty;
        let is_sparse =
            is_misplaced || lacks_number || lacks(|usual| !matches!(usual, Look::Empty | Look::Number));
        let Some((label, label_at)) = labelled else {
            let is_bare = is_sparse && words.clone().next().is_none();
            // Round numbers often add up by chance.
            let is_uneven = numbers.len() > 1 || numbers.iter().any(|(_, number)| !number.fract().is_zero());
            return match (added, added_in_all) {
                _ if is_identified => Finding::Row,
                (rows @ 2.., _) if is_bare && (rows > 2 || is_uneven) => Finding::Total,
                (2.., _) | (_, 1) if is_bare => Finding::Likely,
                (_, 2..) if is_misplaced && is_last => Finding::Total,
                (_, 2..) if is_sparse => Finding::Unclear,
                // A subtotal, what is added to it, and their sum by a name that is not known here.
                (_, rows @ 2..) if rows == self.rows && self.rows_at_total.is_some() => Finding::Unclear,
                (_, rows @ 3..) if rows > 4 || is_uneven => Finding::Unclear,
                _ => Finding::Row,
            };
        };
        // A subtotal may repeat its group's name, or the currency.
        let is_described = words.clone().any(|(at, cell)| {
            at != label_at && self.last_row.is_none_or(|row| row.cell(at).text != cell.text)
        });
        let has_formula = looks.formulas.range((line.number, 0)..=(line.number, usize::MAX)).next().is_some();
        let is_plain = is_sparse || !is_described;
        // Books that balance add up to nothing.
        let is_zero = |(at, number): &(usize, Decimal)| number.is_zero() && self.tallies[*at].sum.is_zero();
        let added = if !numbers.is_empty() && numbers.iter().all(is_zero) { self.rows } else { added };
        let may_be_a_name = || {
            let subject = labels::subject(&line.cell(label_at).text);
            !(is_misplaced || has_formula || subject.is_empty() || self.subjects.contains(&subject))
        };
        match (label, added) {
            (Label::Balance, _) if !is_identified || lacks(|usual| usual == Look::Number) => Finding::Total,
            (Label::Balance, _) => Finding::Unclear,
            (Label::Sure | Label::Bare, 2..) if is_identified && is_sparse => Finding::Total,
            (Label::Sure, 1..) | (Label::Bare, 2..) if is_identified || !is_plain => Finding::Unclear,
            _ if is_identified => Finding::Row,
            (Label::Weak, 2..) if is_plain => Finding::Likely,
            (Label::Weak, _) if is_misplaced => Finding::Unclear,
            (Label::Weak, _) => Finding::Row,
            (Label::Part, 1..) if is_plain && may_be_a_name() => Finding::Likely,
            (_, 1..) if is_sparse => Finding::Total,
            (Label::Sure, 1..) | (Label::Bare, 2..) => Finding::Total,
            (Label::Bare, 1) if is_plain && is_last && self.rows == 1 => Finding::Total,
            (Label::Part, 2..) if is_plain && is_last => Finding::Total,
            (_, 1..) if is_plain => Finding::Likely,
            // It may add up rows that are hidden, or have no saved value.
            (Label::Sure | Label::Bare, _) if has_formula && (is_sparse || (is_plain && is_last)) => {
                Finding::Total
            }
            _ if numbers.is_empty() => Finding::Row,
            _ if is_sparse || label == Label::Sure => Finding::Unclear,
            (Label::Bare, _) if is_plain && is_last => Finding::Unclear,
            _ => Finding::Row,
        }
    }

    fn add(&mut self, index: usize, finding: Finding) {
        if finding == Finding::Row {
            for (at, number) in self.numbers(&self.lines[index]) {
                self.tallies[at].sum = self.tallies[at].sum.saturating_add(number);
            }
            (self.rows, self.last_row) = (self.rows + 1, Some(&self.lines[index]));
        } else {
            self.rows_at_total = Some(self.rows);
            self.begin_stage();
        }
    }

    fn begin_stage(&mut self) {
        for tally in &mut self.tallies {
            tally.stages.insert(tally.sum, self.rows);
        }
    }
}

/// Moves the totals out of the rows. `number` reads a cell of a column, and `told` is one of [`CHOICES`] or empty.
pub(super) fn set_aside(
    layout: &mut Layout,
    looks: &Looks,
    number: &dyn Fn(usize, &Cell) -> Option<Decimal>,
    told: &str,
) -> Result<(), Doubt> {
    if told == "keep all" {
        return Ok(());
    }
    let (lines, width) = (&layout.rows, layout.width());
    let labels: Vec<_> = lines.iter().map(labels::of).collect();
    let unlabelled: Vec<&Line> = lines
        .iter()
        .zip(&labels)
        .filter(|(line, label)| label.is_none() && line.count() > 1)
        .map(|(line, _)| line)
        .collect();
    let usual = |at: usize| {
        let is_filled =
            unlabelled.iter().filter(|line| line.look(at) != Look::Empty).count() * 2 > unlabelled.len();
        if is_filled { Look::of_column(unlabelled.iter().copied(), at) } else { Look::Empty }
    };
    let usual: Vec<Look> = (0..width).map(usual).collect();
    let mut subjects = HashSet::new();
    if labels.iter().flatten().any(|(label, _)| *label == Label::Part) {
        let rows = lines.iter().zip(&labels).filter(|(line, label)| label.is_none() || line.count() == 1);
        let all =
            rows.map(|(line, _)| line).chain(&layout.above).chain(&layout.header).chain(&layout.between);
        let words = all.flat_map(|line| line.filled()).filter(|(_, cell)| !cell.look.is_value());
        let texts: HashSet<&str> = words.map(|(_, cell)| cell.text.as_str()).collect();
        subjects.extend(texts.into_iter().map(labels::subject));
    }
    let reckon = |kept: &[Finding]| {
        let mut reckoning = Reckoning {
            lines,
            labels: &labels,
            subjects: &subjects,
            number,
            usual: &usual,
            tallies: (0..width).map(|_| Tally::default()).collect(),
            rows: 0,
            last_row: None,
            rows_at_total: None,
        };
        reckoning.begin_stage();
        let mut findings = Vec::new();
        for index in 0..lines.len() {
            let finding = reckoning.judge(index, looks);
            let finding = if told == "keep" && kept.contains(&finding) { Finding::Row } else { finding };
            reckoning.add(index, finding);
            findings.push(finding);
        }
        findings
    };
    let mut findings = reckon(&[Finding::Unclear]);
    // Once the doubtful lines count as rows, a total below them may add up.
    if told == "keep" && !findings.contains(&Finding::Total) {
        findings = reckon(&[Finding::Unclear, Finding::Likely]);
    }
    let has_totals = findings.contains(&Finding::Total);
    let is_open =
        |finding: &Finding| *finding == Finding::Unclear || (*finding == Finding::Likely && !has_totals);
    if let Some(line) = findings.iter().position(is_open).filter(|_| told.is_empty()).map(|at| &lines[at]) {
        let message = format!("{} could be a total, or a row like the others.", line.quoted());
        let answers = [
            Answer::new("It is a total: leave it out", "totals", CHOICES[0]),
            Answer::new("It is a row: keep it", "totals", CHOICES[1]),
        ];
        return Err(Doubt::new(
            line.number,
            message,
            "Check that the rows add up, and set the step's “Doubtful totals”.",
            answers,
        ));
    }
    let mut is_total: Vec<bool> = findings.iter().map(|it| *it != Finding::Row).collect();
    // Where groups have totals, a lone name before a group is its heading, and lone words after the last are notes.
    for (at, line) in lines.iter().enumerate().filter(|_| has_totals && width > 1) {
        let is_lone = line.count() == 1 && line.filled().all(|(_, cell)| cell.look == Look::Words);
        let mut totals_below =
            lines.iter().zip(&findings).skip(at + 1).filter(|(_, finding)| **finding != Finding::Row);
        let mut names_a_total =
            || totals_below.next().is_some_and(|(total, _)| total.text().contains(&line.text()));
        let follows_total = at > 0 && is_total[at - 1];
        is_total[at] |= is_lone && (follows_total || names_a_total());
    }
    let mut is_total = is_total.into_iter();
    let totals: Vec<Line> = layout.rows.extract_if(.., |_| is_total.next() == Some(true)).collect();
    layout.between.extend(totals);
    Ok(())
}
