//! Which column each of a statement's values and results goes with.

use super::grammar::each_expression;
use super::sql::place_of;
use sqlparser::ast::{
    Assignment, AssignmentTarget, BinaryOperator, Expr, InTarget, Insert, ObjectName, OnConflict,
    OnConflictAction, OnInsert, Select, SelectItem, SetExpr, Statement, TableObject, Value, Visit, Visitor,
};
use sqlparser::tokenizer::Location;
use std::collections::{BTreeMap, HashSet};
use std::ops::ControlFlow;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Stored,
    Compared,
    /// Part of something larger, as in `total - $1`.
    Operand,
}

#[derive(Clone)]
pub(super) enum Column {
    Named(String),
    /// A table and a position in it, for an `INSERT` that names no columns.
    At(String, usize),
    Unknown,
}

/// One use of a value.
pub(super) struct Use {
    pub(super) place: usize,
    pub(super) column: Column,
    pub(super) role: Role,
}

#[derive(Default)]
pub(super) struct Columns {
    pub(super) uses: Vec<Use>,
    pub(super) tables: Vec<String>,
    /// Each name that `AS` gives, and the column that it stands for if it has that column's unit.
    pub(super) aliases: Vec<(String, Option<String>)>,
}

impl Columns {
    pub(super) fn of(statement: &Statement) -> Self {
        let mut finder = Finder::default();
        let _ = statement.visit(&mut finder);
        Self { uses: finder.uses.into_values().collect(), ..finder.found }
    }

    /// Adds those of the places that no use was found for.
    pub(super) fn add_unnamed(&mut self, places: impl Iterator<Item = usize>) {
        let mut known: HashSet<usize> = self.uses.iter().map(|it| it.place).collect();
        let new = places.filter(|place| known.insert(*place));
        self.uses.extend(new.map(|place| Use { place, column: Column::Unknown, role: Role::Operand }));
    }
}

/// `orders` for `shop."orders"`.
pub(super) fn last_name(name: &ObjectName) -> String {
    name.0.last().and_then(|part| part.as_ident()).map(|name| name.value.clone()).unwrap_or_default()
}

fn column_name(expr: &Expr) -> Option<String> {
    match expr {
        Expr::Identifier(name) => Some(name.value.clone()),
        Expr::CompoundIdentifier(names) => Some(names.last()?.value.clone()),
        _ => None,
    }
}

fn first_column(expr: &Expr) -> Option<String> {
    let mut first = None;
    each_expression(expr, &mut |inner| first = first.take().or_else(|| column_name(inner)));
    first
}

fn placeholder(expr: &Expr) -> Option<(Location, usize)> {
    let Expr::Value(value) = expr else { return None };
    let Value::Placeholder(text) = &value.value else { return None };
    Some((value.span.start, place_of(text)?))
}

/// It goes from the outside in, so the nearest column wins.
#[derive(Default)]
struct Finder {
    uses: BTreeMap<Location, Use>,
    found: Columns,
}

impl Finder {
    fn note(&mut self, value: &Expr, column: &Column, role: Role) {
        let role = if placeholder(value).is_some() { role } else { Role::Operand };
        each_expression(value, &mut |inner| {
            let found = placeholder(inner);
            self.uses.extend(found.map(|(at, place)| (at, Use { place, column: column.clone(), role })));
        });
    }

    fn compared(&mut self, subject: &Expr, value: &Expr) {
        if let Some(name) = first_column(subject) {
            let role = if column_name(subject).is_some() { Role::Compared } else { Role::Operand };
            self.note(value, &Column::Named(name), role);
        }
    }

    fn assigned(&mut self, assignments: &[Assignment]) {
        for assignment in assignments {
            if let AssignmentTarget::ColumnName(name) = &assignment.target {
                self.note(&assignment.value, &Column::Named(last_name(name)), Role::Stored);
            }
        }
    }

    fn inserted(&mut self, insert: &Insert) {
        if let Some(SetExpr::Values(values)) = insert.source.as_ref().map(|source| &*source.body) {
            for (at, value) in values.rows.iter().flat_map(|row| row.content.iter().enumerate()) {
                let column = match (insert.columns.get(at), &insert.table) {
                    (Some(name), _) => Column::Named(last_name(name)),
                    (None, TableObject::TableName(table)) => Column::At(last_name(table), at),
                    (None, _) => Column::Unknown,
                };
                self.note(value, &column, Role::Stored);
            }
        }
        if let Some(OnInsert::OnConflict(OnConflict { action: OnConflictAction::DoUpdate(update), .. })) =
            &insert.on
        {
            self.assigned(&update.assignments);
        }
    }
}

impl Visitor for Finder {
    type Break = ();

    fn pre_visit_statement(&mut self, statement: &Statement) -> ControlFlow<()> {
        match statement {
            Statement::Insert(insert) => self.inserted(insert),
            Statement::Update(update) => self.assigned(&update.assignments),
            _ => {}
        }
        ControlFlow::Continue(())
    }

    fn pre_visit_relation(&mut self, table: &ObjectName) -> ControlFlow<()> {
        self.found.tables.push(last_name(table));
        ControlFlow::Continue(())
    }

    fn pre_visit_select(&mut self, select: &Select) -> ControlFlow<()> {
        for item in &select.projection {
            let SelectItem::ExprWithAlias { expr, alias } = item else { continue };
            let keeps_unit =
                |name: &ObjectName| ["sum", "min", "max"].contains(&last_name(name).to_lowercase().as_str());
            let column = match expr {
                Expr::Function(call) if keeps_unit(&call.name) => first_column(expr),
                other => column_name(other),
            };
            self.found.aliases.push((alias.value.clone(), column));
        }
        ControlFlow::Continue(())
    }

    fn pre_visit_expr(&mut self, expr: &Expr) -> ControlFlow<()> {
        use BinaryOperator::{Eq, Gt, GtEq, Is, IsNot, Lt, LtEq, NotEq};
        match expr {
            Expr::BinaryOp { left, op: Eq | NotEq | Lt | LtEq | Gt | GtEq | Is | IsNot, right }
            | Expr::IsDistinctFrom(left, right)
            | Expr::IsNotDistinctFrom(left, right)
            | Expr::Like { expr: left, pattern: right, .. }
            | Expr::ILike { expr: left, pattern: right, .. }
            | Expr::AnyOp { left, right, .. }
            | Expr::AllOp { left, right, .. } => {
                self.compared(right, left);
                self.compared(left, right);
            }
            Expr::In { expr, target: InTarget::List(values), .. } => {
                values.iter().for_each(|value| self.compared(expr, value));
            }
            Expr::Between { expr, low, high, .. } => {
                self.compared(expr, low);
                self.compared(expr, high);
            }
            other => {
                if let Some((at, place)) = placeholder(other) {
                    self.uses.entry(at).or_insert(Use {
                        place,
                        column: Column::Unknown,
                        role: Role::Operand,
                    });
                }
            }
        }
        ControlFlow::Continue(())
    }
}
