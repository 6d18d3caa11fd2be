//! Where a statement compares a value or computes with it, and what the value meets there.

use super::columns::last_name;
use super::grammar::{Parsed, each_expression};
use super::sql::Piece;
use sqlparser::ast::{
    BinaryOperator, Expr, FunctionArg, FunctionArgExpr, FunctionArguments, Ident, SelectItem, SetExpr,
    UnaryOperator, Value,
};
use std::collections::BTreeMap;
use std::ops::RangeInclusive;

const GIVE_NUMBERS: [&str; 8] = ["sum", "total", "avg", "count", "round", "abs", "length", "julianday"];
const GIVE_AN_ARGUMENT: [&str; 5] = ["coalesce", "ifnull", "nullif", "min", "max"];

#[derive(Clone)]
pub(super) enum Other {
    Number,
    Date,
    /// With its pieces, if it is compared as it stands.
    Column(String, Option<RangeInclusive<usize>>),
    Unknown,
}

#[derive(Clone)]
pub(super) enum Need {
    Number,
    /// The argument of a function such as `date`.
    Date,
    Order(Vec<Other>),
    Equality(Other),
}

/// What becomes of a blank.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Blank {
    Stops,
    /// It passes no threshold, or the statement says what to take in its place.
    Null,
    AsGiven,
}

#[derive(Default)]
pub(super) struct Operands {
    /// By the piece that stands for the value.
    pub(super) needs: BTreeMap<usize, Need>,
    blanks: BTreeMap<usize, Blank>,
}

impl Operands {
    pub(super) fn of(parsed: &Parsed) -> Self {
        let mut finder = Finder { parsed, found: Self::default() };
        each_expression(&parsed.tree, &mut |expr| finder.visit(expr));
        finder.found
    }

    /// Without a tree, the words on either side of a value tell.
    pub(super) fn by_neighbours(pieces: &[Piece]) -> Self {
        let mut found = Self::default();
        for at in (1..pieces.len()).filter(|at| pieces[*at].place().is_some()) {
            let is_beside = |signs: &[&str]| pieces[at - 1..].iter().take(3).any(|piece| piece.is(signs));
            let ends_range = at >= 3 && pieces[at - 1].is(&["and"]) && pieces[at - 3].is(&["between"]);
            let (need, blank) = if is_beside(&["+", "-", "*", "/", "%"]) {
                (Need::Number, Blank::Stops)
            } else if is_beside(&["<", "<=", ">", ">=", "between"]) || ends_range {
                (Need::Order(Vec::new()), Blank::Null)
            } else {
                continue;
            };
            found.needs.insert(at, need);
            found.blanks.insert(at, blank);
        }
        found
    }

    pub(super) fn blank(&self, piece: usize) -> Blank {
        self.blanks.get(&piece).copied().unwrap_or(Blank::AsGiven)
    }
}

/// A function's name in lower case, and its arguments.
fn call(expr: &Expr) -> Option<(String, Vec<&Expr>)> {
    let Expr::Function(function) = expr else { return None };
    let FunctionArguments::List(list) = &function.args else { return None };
    let arguments = list.args.iter().filter_map(|argument| match argument {
        FunctionArg::Unnamed(FunctionArgExpr::Expr(inner)) => Some(inner),
        _ => None,
    });
    Some((last_name(&function.name).to_lowercase(), arguments.collect()))
}

/// The expressions of which this one gives one, unchanged.
fn choices(expr: &Expr) -> Vec<&Expr> {
    match expr {
        Expr::Nested(inner) => vec![&**inner],
        Expr::Case { conditions, else_result, .. } => {
            conditions.iter().map(|when| &when.result).chain(else_result.as_deref()).collect()
        }
        Expr::Subquery(query) => match &*query.body {
            SetExpr::Select(select) => match select.projection.first() {
                Some(SelectItem::UnnamedExpr(only) | SelectItem::ExprWithAlias { expr: only, .. }) => {
                    vec![only]
                }
                _ => Vec::new(),
            },
            _ => Vec::new(),
        },
        _ => call(expr)
            .filter(|it| GIVE_AN_ARGUMENT.contains(&it.0.as_str()))
            .map(|it| it.1)
            .unwrap_or_default(),
    }
}

fn is_arithmetic(operator: &BinaryOperator) -> bool {
    use BinaryOperator::{Divide, Minus, Modulo, Multiply, Plus};
    matches!(operator, Plus | Minus | Multiply | Divide | Modulo)
}

fn is_numeric(kind: &str) -> bool {
    ["INT", "REAL", "NUM", "DEC", "FLOA", "DOUB"].iter().any(|part| kind.to_uppercase().contains(part))
}

/// It goes from the outside in, so what is nearest to a value wins.
struct Finder<'a> {
    parsed: &'a Parsed,
    found: Operands,
}

impl Finder<'_> {
    fn piece_of(&self, expr: &Expr) -> Option<usize> {
        match expr {
            Expr::Value(it) if matches!(it.value, Value::Placeholder(_)) => {
                self.parsed.piece_at(it.span.start)
            }
            _ => None,
        }
    }

    fn column(&self, names: &[Ident], is_bare: bool) -> Option<Other> {
        let (first, last) = (names.first()?, names.last()?);
        let pieces = self.parsed.piece_at(first.span.start)?..=self.parsed.piece_at(last.span.start)?;
        Some(Other::Column(last.value.clone(), is_bare.then_some(pieces)))
    }

    fn other(&self, expr: &Expr, is_bare: bool) -> Other {
        let known = match expr {
            Expr::Identifier(name) => self.column(std::slice::from_ref(name), is_bare),
            Expr::CompoundIdentifier(names) => self.column(names, is_bare),
            Expr::Value(it) => matches!(it.value, Value::Number(..)).then_some(Other::Number),
            Expr::BinaryOp { op, .. } => is_arithmetic(op).then_some(Other::Number),
            Expr::UnaryOp { op: UnaryOperator::Minus, .. } => Some(Other::Number),
            Expr::Cast { data_type, .. } => is_numeric(&data_type.to_string()).then_some(Other::Number),
            _ => call(expr).and_then(|(name, _)| match name.as_str() {
                "date" | "datetime" => Some(Other::Date),
                name => GIVE_NUMBERS.contains(&name).then_some(Other::Number),
            }),
        };
        let mut inner = choices(expr).into_iter().map(|choice| self.other(choice, false));
        known.or_else(|| inner.find(|it| !matches!(it, Other::Unknown))).unwrap_or(Other::Unknown)
    }

    fn needs(&mut self, expr: &Expr, need: &Need) {
        if let Some(piece) = self.piece_of(expr) {
            self.found.needs.insert(piece, need.clone());
        }
        choices(expr).into_iter().for_each(|choice| self.needs(choice, need));
    }

    fn blanks(&mut self, expr: &Expr, blank: Blank) {
        each_expression(expr, &mut |inner| {
            if let Some(piece) = self.piece_of(inner) {
                self.found.blanks.insert(piece, blank);
            }
        });
    }

    /// A blank would wipe out the result, unless something around it has said what becomes of one.
    fn computes(&mut self, expr: &Expr, need: &Need) {
        self.needs(expr, need);
        if let Some(piece) = self.piece_of(expr) {
            self.found.blanks.entry(piece).or_insert(Blank::Stops);
        }
        match expr {
            Expr::Nested(inner) | Expr::Cast { expr: inner, .. } => self.computes(inner, need),
            _ => {}
        }
    }

    fn orders(&mut self, subject: &Expr, limits: &[&Expr]) {
        let own = Need::Order(limits.iter().map(|limit| self.other(limit, true)).collect());
        let theirs = Need::Order(vec![self.other(subject, true)]);
        self.needs(subject, &own);
        limits.iter().for_each(|limit| self.needs(limit, &theirs));
    }

    fn visit(&mut self, expr: &Expr) {
        use BinaryOperator::{Eq, Gt, GtEq, Lt, LtEq, NotEq};
        match expr {
            Expr::BinaryOp { left, op: Lt | LtEq | Gt | GtEq, right } => {
                self.blanks(expr, Blank::Null);
                self.orders(left, &[&**right]);
            }
            Expr::Between { expr: subject, low, high, .. } => {
                self.blanks(expr, Blank::Null);
                self.orders(subject, &[&**low, &**high]);
            }
            Expr::BinaryOp { left, op: Eq | NotEq, right } => {
                for (value, other) in [(left, right), (right, left)] {
                    let need = Need::Equality(self.other(other, false));
                    self.needs(value, &need);
                }
            }
            Expr::BinaryOp { left, op, right } if is_arithmetic(op) => {
                self.computes(left, &Need::Number);
                self.computes(right, &Need::Number);
            }
            Expr::UnaryOp { op: UnaryOperator::Minus, expr: inner } => self.computes(inner, &Need::Number),
            Expr::Cast { expr: inner, data_type, .. } if is_numeric(&data_type.to_string()) => {
                self.needs(inner, &Need::Number);
            }
            Expr::Case { .. } => self.blanks(expr, Blank::AsGiven),
            _ => self.visit_call(expr),
        }
    }

    fn visit_call(&mut self, expr: &Expr) {
        let Some((name, arguments)) = call(expr) else { return };
        match (name.as_str(), arguments.as_slice()) {
            ("coalesce" | "ifnull", _) => self.blanks(expr, Blank::Null),
            ("iif", _) => self.blanks(expr, Blank::AsGiven),
            ("abs" | "round", [number, ..]) => self.computes(number, &Need::Number),
            ("date" | "datetime" | "julianday" | "unixepoch", [date, ..]) | ("strftime", [_, date, ..]) => {
                self.needs(date, &Need::Date);
            }
            ("min" | "max", [_, _, ..]) => {
                let need = Need::Order(vec![self.other(expr, false)]);
                arguments.iter().for_each(|argument| self.computes(argument, &need));
            }
            _ => {}
        }
    }
}
