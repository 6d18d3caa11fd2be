//! Where a table starts, and whether its first lines name the columns.

use super::lines::{Doubt, Line, Look};
use countersign_model::format::table::HEADER_WITHIN_ROWS;
use countersign_model::tool::Answer;
use countersign_model::value::number::Written;
use std::collections::HashSet;

pub(super) const CHOICES: [&str; 3] = ["first row", "two rows", "none"];
const UNITS: &[&str] = &[
    "unit", "units", "einheit", "unité", "kg", "g", "t", "lb", "l", "km", "m", "h", "hrs", "hours", "days",
    "min", "pcs", "stk", "qty", "cents", "k", "000", "000s", "'000", "teur", "keur", "kusd", "text",
    "string", "number", "date",
];

/// Above numbers or dates, these are a column's name and no stray word.
const NAMES: &[&str] = &[
    "amount", "value", "price", "cost", "quantity", "qty", "balance", "debit", "credit", "net", "gross",
    "date", "day", "betrag", "preis", "menge", "saldo", "datum", "montant", "prix", "importe", "fecha",
    "importo", "bedrag",
];

pub(super) fn first_row() -> Answer {
    Answer::new("The first row names the columns", "header", CHOICES[0])
}

pub(super) fn none() -> Answer {
    Answer::new("There is no header: every row is data", "header", CHOICES[2])
}

pub(super) fn start_at(line: &Line) -> Answer {
    Answer::new(format!("The table starts at line {}", line.number), "start_line", line.number)
}

/// Such as `Account:;Main` or `# Exported on Monday`.
pub(super) fn is_labelled(line: &Line) -> bool {
    let is_label = |text: &str| text.ends_with(':') || text.contains(": ") || text.starts_with("# ");
    line.filled().next().is_some_and(|(_, cell)| is_label(&cell.text))
}

/// How many of its words stand above a column of numbers or dates.
fn words_over_values(line: &Line, below: &[Line]) -> usize {
    let words = line.filled().filter(|(_, cell)| matches!(cell.look, Look::Words | Look::Code));
    words.filter(|(at, _)| Look::of_column(below, *at).is_value()).count()
}

fn has_usual_name(line: &Line, below: &[Line]) -> bool {
    let is_usual = |text: &str| NAMES.iter().any(|name| name.eq_ignore_ascii_case(text));
    line.filled().any(|(at, cell)| is_usual(&cell.text) && Look::of_column(below, at).is_value())
}

fn year(text: &str) -> Option<i32> {
    text.parse().ok().filter(|year| (1950..=2100).contains(year))
}

/// Whether its numbers count years, months or weeks.
fn counts_periods(line: &Line) -> bool {
    let numbers = line.filled().filter(|(_, cell)| cell.look == Look::Number);
    let Some(mut numbers) = numbers.map(|(_, cell)| cell.text.parse().ok()).collect::<Option<Vec<u16>>>()
    else {
        return false;
    };
    numbers.dedup();
    let is_enough = |first: &u16| numbers.len() > if year(&first.to_string()).is_some() { 1 } else { 5 };
    numbers.first().is_some_and(is_enough) && numbers.windows(2).all(|pair| pair[0].abs_diff(pair[1]) == 1)
}

/// `INV-17` and `INV-208` have one shape.
fn shape(text: &str) -> Vec<char> {
    let class = |c: char| {
        if c.is_ascii_digit() {
            '9'
        } else if c.is_alphabetic() {
            'a'
        } else {
            c
        }
    };
    let mut shape: Vec<char> = text.chars().map(class).collect();
    shape.dedup();
    shape
}

fn is_like_data(line: &Line, below: &[Line]) -> bool {
    let heads_values = words_over_values(line, below) > 0;
    line.filled().any(|(at, cell)| {
        let (column, next) =
            (Look::of_column(below, at), below.iter().take(3).map(|line| &line.cell(at).text));
        match cell.look {
            Look::Number => {
                let is_period = counts_periods(line) || (heads_values && year(&cell.text).is_some());
                !is_period
                    || (!below.is_empty()
                        && next.clone().all(|text| year(text).is_some())
                        && year(&cell.text).is_some())
            }
            // A day can head a column of amounts.
            Look::Date => column != Look::Number,
            Look::Email => true,
            Look::YesNo => column == Look::YesNo,
            Look::Code => column == Look::Code && next.clone().any(|text| shape(text) == shape(&cell.text)),
            Look::Words => {
                let is_again =
                    below.iter().take(HEADER_WITHIN_ROWS).any(|line| line.cell(at).text == cell.text);
                // A bank account or a telephone number, written in groups.
                let is_mostly_digits = cell.text.bytes().filter(u8::is_ascii_digit).count() > 8;
                !heads_values
                    && !counts_periods(line)
                    && (is_again || (is_mostly_digits && column != Look::Number))
            }
            Look::Empty | Look::Gap => false,
        }
    })
}

fn could_be_header(line: &Line, below: &[Line]) -> bool {
    line.count() > 1 && !is_like_data(line, below)
}

fn is_balance(line: &Line) -> bool {
    let text = line.text().to_lowercase();
    line.count() == 2 && ["balance", "saldo", "solde", "kontostand"].iter().any(|word| text.contains(word))
}

/// Whether these lines, above a header of that many names, are a table of their own and not only details.
fn is_a_table(lines: &[Line], names: usize) -> bool {
    let [first, rows @ ..] = lines else { return false };
    let rows: Vec<&Line> = rows.iter().filter(|row| row.count() > 1 && !is_balance(row)).collect();
    let numbers = |at| rows.iter().filter(|row| row.look(at) == Look::Number).count();
    let has_amounts = (0..first.cells.len()).any(|at| numbers(at) * 4 >= rows.len() * 3);
    let is_pairs = lines.iter().all(|line| line.count() <= 2);
    match (lines.iter().all(|line| line.count() == 1 || is_labelled(line)), is_pairs && names > 2) {
        (true, _) => false,
        _ if has_usual_name(first, &lines[1..]) && first.count() >= names.min(3) => true,
        (_, true) => (rows.len() > 1 && has_amounts) || rows.len() > 15,
        _ => rows.len() > 1 || (!rows.is_empty() && has_amounts && first.count() >= names),
    }
}

/// A title above a list is set off by an empty line, and the list's own heading follows.
fn start_of_list(lines: &[Line]) -> usize {
    let is_heading = |at: &usize| {
        let (line, column) = (&lines[*at], Look::of_column(&lines[*at + 1..], lines[*at].cells.len() - 1));
        let are_words =
            lines[..=*at].iter().all(|line| line.filled().all(|(_, cell)| cell.look == Look::Words));
        are_words && line.is_set_off && !matches!(column, Look::Words | Look::Empty)
    };
    (1..lines.len().min(6)).rev().find(is_heading).unwrap_or(0)
}

/// The table's first line. Those above it are titles and details.
pub(super) fn start(lines: &[Line]) -> usize {
    let Some(mut top) = lines.iter().position(|line| line.count() > 1) else { return start_of_list(lines) };
    let is_list = lines[top + 1..].iter().all(|line| line.count() == 1)
        && lines[..top].iter().skip(1).all(|line| !line.is_set_off);
    if top > 2 && is_list && !lines[top].is_set_off {
        return 0;
    }
    let is_detail = |line: &Line| line.count() == 1 || (line.count() == 2 && is_labelled(line));
    top = (top..lines.len())
        .find(|at| !is_detail(&lines[*at]))
        .filter(|at| lines[*at].count() > 2)
        .unwrap_or(top);
    for at in top + 1..lines.len().min(HEADER_WITHIN_ROWS) {
        let (above, line, below) = (&lines[top..at], &lines[at], &lines[at + 1..]);
        let are_details = above.iter().all(|line| line.count() == 1 || is_labelled(line));
        let is_wider = above.iter().all(|other| other.count() < line.count());
        let is_better_named = above.len() <= 3
            && above.iter().all(|other| other.count() <= line.count() && !has_usual_name(other, below))
            && has_usual_name(line, below);
        if !(are_details || is_wider || is_better_named || line.is_set_off)
            || is_labelled(line)
            || !could_be_header(line, below)
        {
            continue;
        }
        let is_worse_named =
            has_usual_name(&lines[top], below) && !are_details && !has_usual_name(line, below);
        if is_worse_named && above.len() == 1 {
            continue;
        }
        if is_a_table(above, line.count()) || line.says_the_same_as(&lines[top]) {
            break;
        }
        let heads_values = words_over_values(line, below) > 0 || counts_periods(line);
        // `Name:,Amount:` is a header too, but then a value follows each label in the same line.
        let are_details = are_details
            && above
                .iter()
                .all(|line| line.count() == 1 || !line.filled().all(|(_, cell)| cell.text.ends_with(':')));
        let signs = [are_details, is_wider, is_better_named, line.is_set_off, heads_values];
        if signs.into_iter().filter(|sign| *sign).count() > 1 {
            top = at;
        }
    }
    // A header such as `,amount` has a single name, where no title would stand.
    let is_lone_name = |above: &Line| {
        above.count() == 1
            && lines[top].filled().next().is_some_and(|(first, _)| above.cells.len() > first + 1)
    };
    let follows_lone_name = top > 0 && !lines[top].is_set_off && is_lone_name(&lines[top - 1]);
    top - usize::from(follows_lone_name && is_like_data(&lines[top], &lines[top + 1..]))
}

fn has_twins(line: &Line) -> bool {
    let mut seen = HashSet::new();
    !line.filled().all(|(_, cell)| seen.insert(&cell.text))
}

/// Whether the line above the header completes it: it tells its equal names apart, or has those that it lacks.
pub(super) fn is_upper_half(upper: &Line, header: &Line) -> bool {
    let fills_a_gap = upper.count() > 1
        && upper.filled().any(|(at, _)| at < header.cells.len() && header.look(at) == Look::Empty);
    !header.is_set_off && !is_labelled(upper) && upper.cells.len() > 1 && (fills_a_gap || has_twins(header))
}

fn is_unit(text: &str) -> bool {
    let text = text.to_lowercase();
    let bare = text.trim_matches(['(', ')', '[', ']']).trim_start_matches("in ").trim_end_matches('.');
    let is_currency = |part: &str| {
        [part.to_uppercase(), part.into()]
            .iter()
            .any(|unit| Written::parse(&format!("1 {unit}")).is_some_and(|one| one.currency.is_some()))
    };
    let is_part = |part: &str| part.is_empty() || part == "%" || UNITS.contains(&part) || is_currency(part);
    bare.contains("yy") || bare.contains("jjjj") || bare.split(['/', ' ']).all(is_part)
}

/// Such as `,$,kg` under the header.
pub(super) fn is_units(line: &Line, below: &[Line]) -> bool {
    let mut cells = line.filled().filter(|(_, cell)| cell.look != Look::Gap);
    let is_bracketed = |text: &str| text.starts_with(['(', '[']) && text.ends_with([')', ']']);
    (words_over_values(line, below) > 0 || cells.clone().next().is_none())
        && cells.all(|(_, cell)| !cell.look.is_value() && (is_unit(&cell.text) || is_bracketed(&cell.text)))
}

/// How many of the lines name the columns. `above` is the line before them, if there is one.
pub(super) fn rows(lines: &[Line], above: Option<&Line>) -> Result<usize, Doubt> {
    let [first, below @ ..] = lines else { return Ok(0) };
    if is_like_data(first, below) {
        let message = format!("{} looks like data, so the table may have no header.", first.quoted());
        let later = (1..lines.len().min(HEADER_WITHIN_ROWS)).find(|at| {
            could_be_header(&lines[*at], &lines[at + 1..])
                && words_over_values(&lines[*at], &lines[at + 1..]) > 0
        });
        let others = above.filter(|_| !first.is_set_off).into_iter().chain(later.map(|at| &lines[at]));
        let answers = [none(), first_row()].into_iter().chain(others.map(start_at));
        return Err(Doubt::new(
            first.number,
            message,
            "Set the step's “Header” to say which it is.",
            answers,
        ));
    }
    let [second, rest @ ..] = below else { return Ok(1) };
    let subheadings = words_over_values(second, rest);
    if subheadings == 0 || is_like_data(second, rest) || is_units(second, rest) {
        return Ok(1);
    }
    let names_a_gap =
        second.filled().any(|(at, _)| first.look(at) == Look::Empty && Look::of_column(rest, at).is_value());
    if subheadings > 1 && (names_a_gap || has_twins(first)) {
        return Ok(2);
    }
    let are_words = second.filled().all(|(_, cell)| cell.look == Look::Words);
    let has_no_name =
        are_words && subheadings == second.count() && second.look(0) == Look::Empty && first.count() > 1;
    if has_no_name || (subheadings > 1 && !has_twins(second)) {
        let message = format!(
            "{} has words where the other rows have numbers or dates. It may be a part of the header.",
            second.quoted()
        );
        let answers = [
            Answer::new("It is a part of the header", "header", CHOICES[1]),
            Answer::new("It is data", "header", CHOICES[0]),
            start_at(second),
        ];
        return Err(Doubt::new(
            second.number,
            message,
            "Set the step's “Header” to say which it is.",
            answers,
        ));
    }
    Ok(1)
}

/// Where a second table begins among the rows, after an empty line and perhaps a title.
pub(super) fn of_another_table(header: &Line, rows: &[Line]) -> Option<usize> {
    (1..rows.len()).find(|at| {
        let (above, line, below) = (&rows[..*at], &rows[*at], &rows[at + 1..]);
        let is_set_off = line.is_set_off || (rows[at - 1].is_set_off && rows[at - 1].count() == 1);
        let is_names = line.count() > 1 && line.filled().all(|(_, cell)| cell.look == Look::Words);
        let is_unlike = || {
            let shares_a_name = line.filled().any(|(at, cell)| header.cell(at).text == cell.text);
            let differs = |at| Look::of_column(above, at).is_value() != Look::of_column(below, at).is_value();
            shares_a_name
                || words_over_values(line, below) > 1
                || line.cells.len() > header.cells.len()
                || (0..line.cells.len()).any(differs)
        };
        is_set_off
            && is_names
            && !line.says_the_same_as(header)
            && words_over_values(line, below) > 0
            && is_unlike()
    })
}
