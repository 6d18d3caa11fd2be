//! `table.group`.

use super::keys::Keys;
use super::{in_row, keys_field, matching, matching_in_words, rows_field, value_at};
use crate::tools::args::Arguments;
use crate::tools::reader::Reader;
use crate::tools::spec::Field;
use crate::tools::tables::recall::{Read, currencies, currencies_in};
use crate::tools::tables::units::two_currencies;
use crate::tools::tables::{
    TABLES, column_in, columns_in, distinct, failed, given, output, output_fields, rows_in_words,
    tables_named,
};
use crate::tools::{Call, Output, ToolError};
use countersign_model::risk::Effect;
use countersign_model::table::{Cell, Cells, Column, Table};
use countersign_model::tool::Action;
use countersign_model::value::{Kind, Misfit, Origin, Rank, Value, average, number, ranks, sum};
use countersign_model::words;
use serde_json::Value as Json;

const SUMMARIES: [(&str, &str); 4] =
    [("sum", "Add up"), ("average", "Average"), ("min", "Lowest of"), ("max", "Highest of")];

pub(in crate::tools::tables) fn group() -> Reader<Output> {
    let by = Field::texts(
        "by",
        "Group by",
        "One row for each value in these columns. Leave it out for one row in all.",
    )
    .with("x-column", "rows");
    let summaries = SUMMARIES.map(|(name, title)| {
        Field::texts(
            name,
            title,
            &format!("Columns of numbers. For “amount”, the result is “{name}_amount”."),
        )
        .with("x-column", "rows")
        .usual(name == "sum")
    });
    let keep_rows = Field::switch(
        "keep_rows",
        "Keep each group's rows",
        "Adds the column “rows”, which an email can show as a table.",
    );
    Reader {
        spec: TABLES.tool(
            [
                "table.group",
                "Group and total rows",
                "Counts the rows that share a value, and totals their numbers.",
            ],
            [rows_field(), by.usual(true)]
                .into_iter()
                .chain(summaries)
                .chain([keep_rows.usual(true), keys_field()]),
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
            let kept = if with.may_be_on("keep_rows") { ", keeping each group's rows" } else { "" };
            let sentence =
                format!("Count {}{figures}{}{kept}", rows_in_words(with, "rows"), matching_in_words(with));
            Action::new(Effect::Read, sentence)
                .quoting(tables_named(with, &["rows"]).chain(parts.map(|(key, _)| key)))
                .implying(["keys", "keep_rows"])
        },
        read: group_rows,
    }
}

fn group_rows(call: &Call) -> Result<Output, ToolError> {
    let table = given(call, "rows");
    let by = columns_in(&table, &call.with.texts("by"))?;
    let (mut names, mut summaries) = ([call.with.texts("by"), vec!["count".into()]].concat(), Vec::new());
    for (summary, _) in SUMMARIES {
        for wanted in call.with.texts(summary) {
            names.push(format!("{summary}_{wanted}"));
            summaries.push((summary, column_in(&table, &wanted)?));
        }
    }
    let groups = Keys::new(&table, &by).groups(matching(call.with))?;
    let reads = Read::all(call, "rows", |_| false);
    if two_currencies(currencies_in(&reads)).is_some() {
        for (_, column) in &summaries {
            check_currencies(column, &currencies(column, &table, &reads), &groups)?;
        }
    }
    let labels = |name: &String| groups.iter().map(|group| table.column(name).get(group[0])).collect();
    let mut columns: Vec<Column> = by.iter().map(labels).collect();
    columns.push(groups.iter().map(|group| Json::from(group.len())).collect());
    let mut figures: Vec<Cells> = summaries.iter().map(|_| Cells::default()).collect();
    for group in &groups {
        for ((summary, column), figures) in summaries.iter().zip(&mut figures) {
            figures.push_json(&summarise(summary, column, &table, group)?);
        }
    }
    columns.extend(figures.into_iter().map(Column::from));
    if call.with.may_be_on("keep_rows") {
        let mut rows = Cells::default();
        groups.iter().for_each(|group| rows.push(Cell::Nested(&table.take(group).to_json().to_string())));
        names.push("rows".into());
        columns.push(rows.into());
    }
    Ok(output(Table::new(groups.len(), distinct(names).into_iter().zip(columns))))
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

fn summarise(summary: &str, column: &str, table: &Table, group: &[usize]) -> Result<Json, ToolError> {
    let (cells, origin) = (table.column(column), Origin::root("rows"));
    let values: Vec<Value> = group.iter().map(|at| Value::from(cells.get(*at)).at(origin.clone())).collect();
    // Only a message needs to know where each value stands.
    figure(summary, &values).or_else(|_| {
        let values: Vec<Value> = group.iter().map(|at| value_at(table, *at, column)).collect();
        figure(summary, &values).map_err(|misfit| {
            let is_cause = |at: &usize| sum(&values[*at..=*at]).is_err_and(|own| own == misfit);
            let message = (0..values.len()).find(is_cause).map(|at| in_row(&misfit, table, group[at]));
            failed(
                message.unwrap_or(format!("{misfit}.")),
                "Correct it in the source, or filter out such rows first.",
            )
        })
    })
}

fn figure(summary: &str, values: &[Value]) -> Result<Json, Misfit> {
    let figure = match summary {
        "sum" => Some(number::to_json(sum(values)?)),
        "average" => average(values)?.map(number::to_json),
        _ if values.iter().any(|value| value.kind() == Kind::Date) => extreme(values, summary == "max")?,
        _ => sum(values).and_then(|_| extreme(values, summary == "max"))?,
    };
    Ok(figure.unwrap_or("".into()))
}

fn extreme(values: &[Value], is_highest: bool) -> Result<Option<Json>, Misfit> {
    let ranked = ranks(values, false)?.into_iter().zip(values).filter(|(rank, _)| *rank != Rank::Gap);
    let by_rank = |one: &(Rank, _), other: &(Rank, _)| one.0.cmp(&other.0);
    let found = if is_highest { ranked.max_by(by_rank) } else { ranked.min_by(by_rank) };
    Ok(found.map(|(_, value)| value.number().map_or_else(|_| value.to_json(), number::to_json)))
}
