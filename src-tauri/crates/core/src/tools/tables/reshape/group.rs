//! `table.group`.

use super::{Keys, in_row, keys_field, matching, matching_in_words, rows_field, value_at};
use crate::tools::args::Arguments;
use crate::tools::reader::Reader;
use crate::tools::spec::Field;
use crate::tools::tables::recall::{Read, currencies, currencies_in};
use crate::tools::tables::units::two_currencies;
use crate::tools::tables::{
    Row, TABLES, Table, cell, distinct, failed, output, output_fields, rows_in_words, tables_named,
};
use crate::tools::{Call, ToolError};
use countersign_model::risk::Effect;
use countersign_model::tool::Action;
use countersign_model::value::{Kind, Matching, Misfit, Rank, Value, average, number, ranks, sum};
use countersign_model::words;
use serde_json::Value as Json;
use std::collections::HashMap;

const SUMMARIES: [(&str, &str); 4] =
    [("sum", "Add up"), ("average", "Average"), ("min", "Lowest of"), ("max", "Highest of")];

pub(in crate::tools::tables) fn group() -> Reader {
    let by = Field::texts(
        "by",
        "Group by",
        "One row for each value in these columns. Leave it out for one row in all.",
    );
    let summaries = SUMMARIES.map(|(name, title)| {
        Field::texts(
            name,
            title,
            &format!("Columns of numbers. For “amount”, the result is “{name}_amount”."),
        )
        .optional()
    });
    Reader {
        spec: TABLES.tool(
            [
                "table.group",
                "Group and total rows",
                "Counts the rows that share a value, and totals their numbers.",
            ],
            [rows_field(), by.optional()].into_iter().chain(summaries).chain([keys_field()]),
            output_fields(),
        ),
        action: |with| {
            let part = |key, lead| {
                with.get(key)
                    .map(|_| format!(" {lead} {}", words::list(&with.texts(key))))
                    .unwrap_or_default()
            };
            let parts = [
                ("by", "by"),
                ("sum", "and add up"),
                ("average", "and average"),
                ("min", "and find the lowest"),
                ("max", "and find the highest"),
            ];
            let figures = parts.map(|(key, lead)| part(key, lead)).concat();
            let sentence =
                format!("Count {}{figures}{}", rows_in_words(with, "rows"), matching_in_words(with));
            Action::new(Effect::Read, sentence)
                .quoting(tables_named(with, &["rows"]).chain(parts.map(|(key, _)| key)))
                .implying(["keys"])
        },
        read: group_rows,
    }
}

fn group_rows(call: &Call) -> Result<Json, ToolError> {
    let table = Table::of(call, "rows");
    let by = table.named(&call.with.texts("by"))?;
    let (mut names, mut summaries) = ([call.with.texts("by"), vec!["count".into()]].concat(), Vec::new());
    for (summary, _) in SUMMARIES {
        for wanted in call.with.texts(summary) {
            names.push(format!("{summary}_{wanted}"));
            summaries.push((summary, table.column(&wanted)?));
        }
    }
    let (groups, names) = (groups(&Keys::new(&table.rows, &by), matching(call.with))?, distinct(names));
    let reads = Read::all(call, "rows", |_| false);
    if two_currencies(currencies_in(&reads)).is_some() {
        for (_, column) in &summaries {
            check_currencies(column, &currencies(column, &table, &reads), &groups)?;
        }
    }
    let summarised = groups.iter().map(|group| {
        let labels = by.iter().map(|column| Ok(cell(table.rows[group[0]], column).clone()));
        let figures =
            summaries.iter().map(|(summary, column)| summarise(summary, column, &table.rows, group));
        let values = labels.chain([Ok(group.len().into())]).chain(figures);
        names.iter().zip(values).map(|(name, value)| Ok((name.clone(), value?))).collect()
    });
    Ok(output(&names, summarised.collect::<Result<_, ToolError>>()?))
}

fn check_currencies(column: &str, by_row: &[Vec<&str>], groups: &[Vec<usize>]) -> Result<(), ToolError> {
    let mixed = |group: &Vec<usize>| two_currencies(group.iter().flat_map(|at| &by_row[*at]).copied());
    groups.iter().filter(|group| group.len() > 1).find_map(mixed).map_or(Ok(()), |(one, other)| {
        Err(failed(
            format!("The column “{column}” has amounts in {one} and in {other}, which do not add up."),
            "Total each currency by itself, or convert the amounts first.",
        ))
    })
}

/// The places of each group's rows, in the order of their first.
fn groups(keys: &Keys, matching: Option<Matching>) -> Result<Vec<Vec<usize>>, ToolError> {
    if keys.columns.is_empty() {
        return Ok(vec![(0..keys.rows.len()).collect()]);
    }
    let (mut places, mut groups) = (HashMap::new(), Vec::<Vec<usize>>::new());
    for at in 0..keys.rows.len() {
        let (exact, loose) = keys.of(at);
        let key = if matching == Some(Matching::Exact) { exact.clone() } else { loose };
        let (place, first) = places.entry(key).or_insert_with(|| (groups.len(), exact.clone()));
        match groups.get_mut(*place) {
            Some(group) if matching.is_none() && *first != exact => {
                return Err(keys.nearly(group[0], keys, at));
            }
            Some(group) => group.push(at),
            None => groups.push(vec![at]),
        }
    }
    Ok(groups)
}

fn summarise(summary: &str, column: &str, rows: &[&Row], group: &[usize]) -> Result<Json, ToolError> {
    let values: Vec<Value> = group.iter().map(|at| value_at(rows, *at, column)).collect();
    let are_dates = values.iter().any(|value| value.kind() == Kind::Date);
    let figure = match summary {
        "sum" => sum(&values).map(|sum| Some(number::to_json(sum))),
        "average" => average(&values).map(|average| average.map(number::to_json)),
        _ if are_dates => extreme(&values, summary == "max"),
        _ => sum(&values).and_then(|_| extreme(&values, summary == "max")),
    };
    figure.map(|figure| figure.unwrap_or("".into())).map_err(|misfit| {
        let is_cause = |at: &usize| sum(&values[*at..=*at]).is_err_and(|own| own == misfit);
        let message = (0..values.len()).find(is_cause).map(|at| in_row(&misfit, rows[group[at]]));
        failed(
            message.unwrap_or(format!("{misfit}.")),
            "Correct it in the source, or filter out such rows first.",
        )
    })
}

fn extreme(values: &[Value], is_highest: bool) -> Result<Option<Json>, Misfit> {
    let ranked = ranks(values, false)?.into_iter().zip(values).filter(|(rank, _)| *rank != Rank::Gap);
    let by_rank = |one: &(Rank, _), other: &(Rank, _)| one.0.cmp(&other.0);
    let found = if is_highest { ranked.max_by(by_rank) } else { ranked.min_by(by_rank) };
    Ok(found.map(|(_, value)| value.number().map_or_else(|_| value.to_json(), number::to_json)))
}
