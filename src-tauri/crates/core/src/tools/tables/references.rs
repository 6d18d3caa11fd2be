//! `26.001`, `USD1001` and `2026/1/15` could be amounts or a date. In a column of references they are not.

use super::failed;
use super::layout::Layout;
use super::lines::{Doubt, Line, Look};
use crate::tools::args::Arguments;
use crate::tools::{ToolError, words_of};
use countersign_model::plan::Args;
use countersign_model::table::{Cell, Column};
use countersign_model::tool::Answer;

const ALONE: &[&str] = &["invoice", "rechnung"];
const AT_THE_END: &[&str] = &["reference", "ref", "id", "code", "no", "nr"];
const NUMBERED: &[&str] = &["invoice", "order", "account", "customer", "document", "reference"];

fn is_of_references(name: &str) -> bool {
    match words_of(name).iter().map(String::as_str).collect::<Vec<_>>().as_slice() {
        [.., what, "number"] => NUMBERED.contains(what),
        [only] if ALONE.contains(only) => true,
        [.., last] => AT_THE_END.contains(last) || last.ends_with("nummer"),
        [] => false,
    }
}

fn is_whole_number(text: &str) -> bool {
    text.trim_start_matches('-').bytes().all(|it| it.is_ascii_digit())
}

/// Under "Invoice" alone may stand what was invoiced.
fn may_hold_amounts(name: &str) -> bool {
    ALONE.contains(&name.trim().to_lowercase().as_str())
}

/// As "Invoice no." and "Ref" do, and "Customer ID" does not.
fn names_the_invoice(name: &str) -> bool {
    let is_it =
        |word: &String| ["invoice", "rechnung", "document", "ref"].iter().any(|it| word.starts_with(it));
    is_of_references(name) && words_of(name).first().is_some_and(is_it)
}

fn is_money(text: &str) -> bool {
    let digits = text.trim_end_matches(|c: char| !c.is_ascii_digit()).as_bytes();
    let has_cents = matches!(digits, [.., b'.' | b',', b'0'..=b'9', b'0'..=b'9']);
    // 2026.10 may be that year's tenth invoice.
    let is_of_a_year = matches!(text.as_bytes(), [b'2', b'0', _, _, b'.', _, _]);
    (has_cents && !is_of_a_year) || !text.is_ascii() || text.contains(['$', ' '])
}

fn could_be_either(text: &str, name: &str) -> String {
    format!("\"{text}\" in the column “{name}” could be an invoice's number or its amount.")
}

/// Whether what a step writes among whole numbers is references, of which 2026.10 is not 2026.1.
pub(super) fn are_written(name: &str, old: &Column, given: &Column) -> Result<bool, ToolError> {
    let mut others = given.iter().filter(|it| !is_whole_number(it.text())).peekable();
    let has_fractions = old.iter().any(|it| it.is_number() && !is_whole_number(it.text()));
    if !is_of_references(name) || others.peek().is_none() || has_fractions {
        return Ok(false);
    }
    if !may_hold_amounts(name) {
        return Ok(true);
    }
    let others: Vec<Cell> = others.collect();
    if others.iter().any(|it| it.is_number() || is_money(it.text())) {
        return Ok(false);
    }
    let hint = "Nothing was changed. List the column under “Keep as text”, or give the amount as a number.";
    let unclear = others.iter().find(|it| it.plain_number().is_some());
    unclear.map_or(Ok(true), |it| Err(failed(could_be_either(it.text(), name), hint)))
}

/// Says whether the cells under "Invoice" alone are amounts, or asks.
fn are_amounts(layout: &Layout, at: usize, names: &[String], with: &Args) -> Result<bool, Doubt> {
    let numbers = || layout.rows.iter().filter(|line| line.look(at) == Look::Number);
    if with.contains_key("decimal_mark")
        || names.iter().filter(|name| names_the_invoice(name)).count() > 1
        || numbers().any(|line| is_money(&line.cell(at).text))
    {
        return Ok(numbers().next().is_some());
    }
    let is_kept = with.texts("text_columns").iter().any(|it| it.eq_ignore_ascii_case(&names[at]));
    let is_grouped = |line: &&Line| line.cell(at).raw().as_str().is_some_and(|it| it.contains(['.', ',']));
    let Some(line) = numbers().find(is_grouped).filter(|_| !is_kept) else { return Ok(false) };
    let (text, name) = (&line.cell(at).text, &names[at]);
    let as_text = [with.texts("text_columns"), vec![name.clone()]].concat();
    let answers = [
        Answer::new(format!("Keep “{name}” as text"), "text_columns", as_text),
        Answer::new("They are amounts, like 1,234.50", "decimal_mark", "point"),
        Answer::new("They are amounts, like 1.234,50", "decimal_mark", "comma"),
    ];
    Err(Doubt::new(
        line.number,
        could_be_either(text, name),
        "List the column under “Keep as text”, or set the step's “Decimal mark”.",
        answers,
    ))
}

/// Marks the cells as codes in each such column where reading them would change any.
pub(super) fn mark(layout: &mut Layout, with: &Args) -> Result<(), Doubt> {
    let names = layout.names(true);
    for (at, name) in names.iter().enumerate().filter(|(_, name)| is_of_references(name)) {
        let cells = layout.rows.iter().map(|line| line.cell(at)).filter(|cell| cell.look.is_value());
        let mut texts = cells.filter(|cell| cell.raw().as_str().is_some()).map(|cell| cell.text.as_str());
        if texts.any(|text| !is_whole_number(text))
            && !(may_hold_amounts(name) && are_amounts(layout, at, &names, with)?)
        {
            let cells = layout.rows.iter_mut().filter_map(|line| line.cells.get_mut(at));
            cells.filter(|cell| cell.look.is_value()).for_each(|cell| cell.look = Look::Code);
        }
    }
    Ok(())
}
