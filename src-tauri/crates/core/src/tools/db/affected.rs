//! The query that shows a rehearsal which rows a change is about.

use sqlparser::ast::{
    Assignment, AssignmentTarget, Expr, FromTable, SetExpr, Statement, TableWithJoins, UpdateTableFromKind,
    With,
};

/// What becomes of those rows.
pub(super) enum Fate {
    Added,
    Removed,
    /// Each column that is set, and the SQL of its new value.
    Updated(Vec<(String, String)>),
}

/// Nothing where the rows after the change cannot be told from one query.
pub(super) fn fate(statement: &Statement) -> Option<Fate> {
    let set = |Assignment { target, value }: &Assignment| match target {
        AssignmentTarget::ColumnName(name) => {
            Some((name.0.last()?.as_ident()?.value.clone(), value.to_string()))
        }
        AssignmentTarget::Tuple(_) => None,
    };
    match statement {
        Statement::Insert(insert) if insert.on.is_none() && insert.or.is_none() && !insert.replace_into => {
            Some(Fate::Added)
        }
        Statement::Delete(_) => Some(Fate::Removed),
        Statement::Update(update) if update.from.is_none() => {
            update.assignments.iter().map(set).collect::<Option<_>>().map(Fate::Updated)
        }
        _ => None,
    }
}

pub(super) fn rows(statement: &Statement) -> Option<String> {
    let Statement::Query(query) = statement else { return rows_after(None, statement) };
    match &*query.body {
        SetExpr::Insert(change) | SetExpr::Update(change) | SetExpr::Delete(change) => {
            rows_after(query.with.as_ref(), change)
        }
        _ => None,
    }
}

fn rows_after(with: Option<&With>, change: &Statement) -> Option<String> {
    let query = match change {
        Statement::Insert(insert) => {
            let start = with.map_or("WITH".into(), |with| format!("{with},"));
            let columns = if insert.columns.is_empty() {
                String::new()
            } else {
                format!("({})", listed(&insert.columns))
            };
            return Some(format!(
                "{start} added {columns} AS ({}) SELECT * FROM added",
                insert.source.as_ref()?
            ));
        }
        Statement::Update(update) if update.limit.is_none() => {
            let others = update.from.as_ref().map(|from| match from {
                UpdateTableFromKind::BeforeSet(tables) | UpdateTableFromKind::AfterSet(tables) => {
                    tables.as_slice()
                }
            });
            matching(&update.table, others, update.selection.as_ref())
        }
        Statement::Delete(delete) if delete.limit.is_none() => {
            let (FromTable::WithFromKeyword(tables) | FromTable::WithoutKeyword(tables)) = &delete.from;
            matching(tables.first()?, delete.using.as_deref(), delete.selection.as_ref())
        }
        _ => return None,
    };
    Some(format!("{} {query}", with.map(With::to_string).unwrap_or_default()))
}

fn matching(table: &TableWithJoins, others: Option<&[TableWithJoins]>, condition: Option<&Expr>) -> String {
    let condition = condition.map(|condition| format!(" WHERE {condition}")).unwrap_or_default();
    match others {
        Some(others) => {
            format!("SELECT * FROM {table} WHERE EXISTS (SELECT 1 FROM {}{condition})", listed(others))
        }
        None => format!("SELECT * FROM {table}{condition}"),
    }
}

fn listed(items: &[impl ToString]) -> String {
    items.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ")
}
