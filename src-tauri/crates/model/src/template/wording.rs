//! Templates and expressions in words. Nothing is left out, so two that differ in meaning never read alike.

use super::scan::{self, Piece};
use super::{ENGINE, limits};
use crate::tool::{UNKNOWN_CLOSE, UNKNOWN_OPEN};
use minijinja::machinery::ast::{BinOpKind, CallArg, CompareOpKind, Expr, Filter, Stmt, Test, UnaryOpKind};
use minijinja::machinery::{parse, parse_expr};
use minijinja::value::ValueKind;

/// By a filter's name and its arguments, where `_` is one without a name. In the words, each `_` is an argument.
const FILTERS: [(&str, &str); 38] = [
    ("abs()", "without its sign"),
    ("add_days(_)", "plus _ days"),
    ("add_months(_)", "plus _ months"),
    ("add_working_days(_)", "plus _ working days"),
    ("add_working_days(_,_)", "plus _ working days, not counting _"),
    ("as_date()", "written out as a date"),
    ("as_date(_)", "as a date written like _"),
    ("as_money()", "as money"),
    ("as_money(_)", "as money in _"),
    ("as_money(_,_)", "as money in _ written like _"),
    ("capitalize()", "with a capital first"),
    ("default(_)", "or _ if it has no value"),
    ("default(_,_)", "or _ if it has no value (also if it is empty: _)"),
    ("end_of_month()", "at the end of its month"),
    ("first()", "only the first"),
    ("float()", "as a number"),
    ("format(_)", "filled in with _"),
    ("int()", "as a whole number"),
    ("join()", "joined"),
    ("join(_)", "joined with _"),
    ("last()", "only the last"),
    ("list()", "as a list"),
    ("lower()", "in small letters"),
    ("map(attribute)", "taking _ of each"),
    ("max()", "only the largest"),
    ("min()", "only the smallest"),
    ("replace(_,_)", "with _ replaced by _"),
    ("reverse()", "reversed"),
    ("round()", "rounded"),
    ("round(_)", "rounded to _ places"),
    ("sort()", "sorted"),
    ("start_of_month()", "at the start of its month"),
    ("string()", "as text"),
    ("sum()", "added up"),
    ("sum(attribute)", "adding up _"),
    ("trim()", "trimmed"),
    ("unique()", "without repeats"),
    ("upper()", "in capitals"),
];

/// How a plan's steps are spoken of.
pub(crate) trait StepNames {
    /// "step 2", if there is such a step.
    fn name(&self, id: &str) -> Option<String>;

    fn is_repeated(&self, id: &str) -> bool;
}

/// The template with each placeholder in words, between the marks of a value that is not known yet.
pub(crate) fn template_in_words(template: &str, steps: &dyn StepNames) -> String {
    if !scan::is_template(template) {
        return template.into();
    }
    let words = |piece| match piece {
        Piece::Text(text) => Some(without_marks(text)),
        Piece::Placeholder(placeholder) => Some(label(placeholder, steps)),
        Piece::Statement => None,
    };
    let pieces: Option<String> = scan::pieces(template).into_iter().map(words).collect();
    pieces.unwrap_or_else(|| label(template, steps))
}

/// The expression, with or without braces, as one value that is not known yet.
pub(crate) fn expression_in_words(expression: &str, steps: &dyn StepNames) -> String {
    let source = scan::without_braces(expression);
    marked(Wording { source, steps, marks_names: false }.expression().unwrap_or_else(|| as_written(source)))
}

/// The condition as a clause, in which only the names are marked as not known yet.
pub(crate) fn condition_in_words(condition: &str, steps: &dyn StepNames) -> String {
    let source = scan::without_braces(condition);
    Wording { source, steps, marks_names: true }.expression().unwrap_or_else(|| marked(as_written(source)))
}

/// The whole template as one value that is not known yet, since a statement can decide any part of it.
pub(super) fn label(template: &str, steps: &dyn StepNames) -> String {
    if scan::sole_expression(template).is_some() {
        return expression_in_words(template, steps);
    }
    let wording = Wording { source: template, steps, marks_names: false };
    let parsed =
        limits::check(template, false).ok().and_then(|()| parse(template, "", ENGINE.syntax().clone()).ok());
    marked(parsed.and_then(|parsed| wording.statement(&parsed)).unwrap_or_else(|| as_written(template)))
}

fn marked(words: String) -> String {
    format!("{UNKNOWN_OPEN}{words}{UNKNOWN_CLOSE}")
}

fn as_written(source: &str) -> String {
    format!("the formula {}", quoted(source.trim()))
}

fn by_code(character: char) -> String {
    format!("⟨U+{:04X}⟩", u32::from(character))
}

fn replacing(text: &str, other: impl Fn(char) -> Option<String>) -> String {
    text.chars().fold(String::with_capacity(text.len()), |mut written, character| {
        match other(character) {
            Some(other) => written += &other,
            None => written.push(character),
        }
        written
    })
}

/// Typed text cannot pass for a value that is filled in.
pub(super) fn without_marks(text: &str) -> String {
    replacing(text, |it| [UNKNOWN_OPEN, UNKNOWN_CLOSE, '⟨'].contains(&it).then(|| by_code(it)))
}

/// Puts the wide form of each of these ASCII signs in its place. Tools read the text around a value that is not
/// known yet, as JSON or as an address, and must not take the words for a part of it.
pub(super) fn without_signs(words: &str, signs: &str) -> String {
    let wide = |sign: char| char::from_u32(u32::from(sign) + 0xFEE0);
    replacing(words, |it| match signs.contains(it) {
        true => wide(it).map(String::from),
        false => (!it.is_ascii() && signs.chars().any(|sign| wide(sign) == Some(it))).then(|| by_code(it)),
    })
}

fn quoted(text: &str) -> String {
    let shown = replacing(&without_marks(text), |it| match it {
        '\n' => Some("↵".into()),
        _ => (it.is_control() || "“”↵".contains(it)).then(|| by_code(it)),
    });
    format!("“{}”", without_signs(&shown, "\"\\"))
}

fn name(name: &str) -> String {
    if scan::is_name(name) { name.into() } else { quoted(name) }
}

/// How firmly words hold together. A part that is looser than its place asks for goes in brackets.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Hold {
    Loose,
    Logic,
    Comparison,
    Arithmetic,
    Whole,
}

struct Wording<'a> {
    source: &'a str,
    steps: &'a dyn StepNames,
    marks_names: bool,
}

impl Wording<'_> {
    fn expression(&self) -> Option<String> {
        limits::check(self.source, true).ok()?;
        Some(self.part(&parse_expr(self.source).ok()?, Hold::Loose))
    }

    fn body(&self, statements: &[Stmt]) -> Option<String> {
        Some(statements.iter().map(|it| self.statement(it)).collect::<Option<Vec<_>>>()?.join(" "))
    }

    /// Nothing for a statement that has no plain words, such as a macro.
    fn statement(&self, statement: &Stmt) -> Option<String> {
        let otherwise = |words: &str, body: &[Stmt]| match body {
            [] => Some(String::new()),
            _ => Some(format!("; {words}: {}", self.body(body)?)),
        };
        Some(match statement {
            Stmt::Template(template) => self.body(&template.children)?,
            Stmt::EmitRaw(text) => quoted(text.raw),
            Stmt::EmitExpr(emit) => format!("[{}]", self.part(&emit.expr, Hold::Loose)),
            Stmt::IfCond(branch) => {
                let (test, body) = (self.part(&branch.expr, Hold::Logic), self.body(&branch.true_body)?);
                format!("[if {test}: {body}{}]", otherwise("otherwise", &branch.false_body)?)
            }
            Stmt::ForLoop(each) if !each.recursive => {
                let Expr::Var(entry) = &each.target else { return None };
                let only = each.filter_expr.iter().map(|it| format!(" where {}", self.part(it, Hold::Logic)));
                let (list, only) = (self.whole(&each.iter), only.collect::<String>());
                let (body, none) = (self.body(&each.body)?, otherwise("if there is none", &each.else_body)?);
                format!("[for each {} in {list}{only}: {body}{none}]", entry.id)
            }
            Stmt::Set(set) => {
                format!("[let {} be {}]", self.whole(&set.target), self.part(&set.expr, Hold::Loose))
            }
            _ => return None,
        })
    }

    fn whole(&self, expr: &Expr) -> String {
        self.part(expr, Hold::Whole)
    }

    fn part(&self, expr: &Expr, wanted: Hold) -> String {
        match self.words(expr) {
            (words, hold) if hold < wanted => format!("({words})"),
            (words, _) => words,
        }
    }

    fn words(&self, expr: &Expr) -> (String, Hold) {
        let listed = |items: &[Expr]| items.iter().map(|it| self.whole(it)).collect::<Vec<_>>().join(", ");
        let words = match expr {
            Expr::Var(_) | Expr::GetAttr(_) | Expr::GetItem(_) => self.path(expr),
            Expr::Const(constant) => match constant.value.kind() {
                ValueKind::String => quoted(constant.value.as_str().unwrap_or_default()),
                ValueKind::Bool => if constant.value.is_true() { "yes" } else { "no" }.into(),
                ValueKind::Number if constant.value.is_integer() => constant.value.to_string(),
                ValueKind::Number => self.source.get(scan::range(constant.span())).unwrap_or_default().into(),
                _ => "nothing".into(),
            },
            Expr::UnaryOp(op) => return self.unary(&op.op, &op.expr),
            Expr::BinOp(op) => return self.binary(&op.left, &op.op, &op.right),
            Expr::Compare(chain) => {
                let side = |expr| self.part(expr, Hold::Arithmetic);
                let links =
                    chain.ops.iter().map(|link| format!("{} {}", comparison(&link.op), side(&link.expr)));
                let links = links.collect::<Vec<_>>().join(", which ");
                return (format!("{} {links}", side(&chain.expr)), Hold::Comparison);
            }
            Expr::IfExpr(choice) => {
                let side = |expr| self.part(expr, Hold::Logic);
                let other = choice.false_expr.iter().map(|it| format!(", otherwise {}", side(it)));
                let (chosen, test) = (side(&choice.true_expr), side(&choice.test_expr));
                return (format!("{chosen} if {test}{}", other.collect::<String>()), Hold::Loose);
            }
            Expr::Filter(filter) => return self.filter(filter),
            Expr::Test(test) => return self.test(test, "is"),
            Expr::Slice(slice) => {
                let bounds = [("from", &slice.start), ("before", &slice.stop), ("every", &slice.step)];
                let bound = |(word, bound): (_, &Option<Expr>)| {
                    Some(format!("{word} {}", self.whole(bound.as_ref()?)))
                };
                let bounds: Vec<_> = bounds.into_iter().filter_map(bound).collect();
                format!("the part ({}) of {}", bounds.join(", "), self.whole(&slice.expr))
            }
            Expr::Call(call) => match (&call.expr, &call.args[..]) {
                (Expr::Var(function), [CallArg::Pos(from), CallArg::Pos(to)])
                    if function.id == "days_between" =>
                {
                    return (
                        format!("the days from {} to {}", self.whole(from), self.whole(to)),
                        Hold::Arithmetic,
                    );
                }
                (Expr::Var(function), _) => format!("{}({})", function.id, self.arguments(&call.args)),
                (other, _) => format!("({})({})", self.part(other, Hold::Loose), self.arguments(&call.args)),
            },
            Expr::List(list) => format!("the list ({})", listed(&list.items)),
            Expr::Tuple(tuple) => format!("the list ({})", listed(&tuple.items)),
            Expr::Map(map) => {
                let field = |(key, value)| format!("{}: {}", self.whole(key), self.whole(value));
                let fields: Vec<_> = map.keys.iter().zip(&map.values).map(field).collect();
                format!("the record ({})", fields.join(", "))
            }
        };
        (words, Hold::Whole)
    }

    fn unary(&self, op: &UnaryOpKind, of: &Expr) -> (String, Hold) {
        match (op, of) {
            (UnaryOpKind::Neg, Expr::Const(_)) => (format!("−{}", self.whole(of)), Hold::Whole),
            (UnaryOpKind::Neg, _) => (format!("−{}", self.whole(of)), Hold::Arithmetic),
            (UnaryOpKind::Not, Expr::Test(test)) => self.test(test, "is not"),
            (UnaryOpKind::Not, Expr::BinOp(op)) if matches!(op.op, BinOpKind::In) => {
                self.compared(&op.left, &CompareOpKind::NotIn, &op.right)
            }
            (UnaryOpKind::Not, _) => (format!("not {}", self.whole(of)), Hold::Logic),
        }
    }

    fn compared(&self, left: &Expr, op: &CompareOpKind, right: &Expr) -> (String, Hold) {
        let [left, right] = [left, right].map(|side| self.part(side, Hold::Arithmetic));
        (format!("{left} {} {right}", comparison(op)), Hold::Comparison)
    }

    /// Brackets show the order of all but a run of one operation, so that a reader need not know any.
    fn binary(&self, left: &Expr, op: &BinOpKind, right: &Expr) -> (String, Hold) {
        let compared = |op| self.compared(left, &op, right);
        let (sign, hold) = match op {
            BinOpKind::Eq => return compared(CompareOpKind::Eq),
            BinOpKind::Ne => return compared(CompareOpKind::Ne),
            BinOpKind::Lt => return compared(CompareOpKind::Lt),
            BinOpKind::Lte => return compared(CompareOpKind::Lte),
            BinOpKind::Gt => return compared(CompareOpKind::Gt),
            BinOpKind::Gte => return compared(CompareOpKind::Gte),
            BinOpKind::In => return compared(CompareOpKind::In),
            BinOpKind::ScAnd => ("and", Hold::Logic),
            BinOpKind::ScOr => ("or", Hold::Logic),
            BinOpKind::Add => ("+", Hold::Arithmetic),
            BinOpKind::Sub => ("−", Hold::Arithmetic),
            BinOpKind::Mul => ("×", Hold::Arithmetic),
            BinOpKind::Div => ("÷", Hold::Arithmetic),
            BinOpKind::FloorDiv => ("÷ (rounding down)", Hold::Arithmetic),
            BinOpKind::Rem => ("÷ (only the remainder)", Hold::Arithmetic),
            BinOpKind::Pow => ("to the power of", Hold::Arithmetic),
            BinOpKind::Concat => ("followed by", Hold::Arithmetic),
        };
        let side = if hold == Hold::Logic { Hold::Comparison } else { Hold::Whole };
        let is_run =
            matches!(left, Expr::BinOp(it) if std::mem::discriminant(&it.op) == std::mem::discriminant(op));
        let left = self.part(left, if is_run { hold } else { side });
        (format!("{left} {sign} {}", self.part(right, side)), hold)
    }

    fn test(&self, test: &Test, verb: &str) -> (String, Hold) {
        let words = match (test.name, &test.args[..]) {
            ("in_last_days", [CallArg::Pos(days)]) => format!("in the last {} days", self.whole(days)),
            ("in_next_days", [CallArg::Pos(days)]) => format!("in the next {} days", self.whole(days)),
            (name, []) => name.into(),
            (name, [CallArg::Pos(only)]) => format!("{name} {}", self.whole(only)),
            (name, several) => format!("{name}({})", self.arguments(several)),
        };
        (format!("{} {verb} {words}", self.whole(&test.expr)), Hold::Comparison)
    }

    fn filter(&self, filter: &Filter) -> (String, Hold) {
        let (names, values): (Vec<_>, Vec<_>) = filter.args.iter().map(|it| self.argument(it)).unzip();
        let call = format!("{}({})", filter.name, names.join(","));
        let is_length = call == "length()";
        let subject = match &filter.expr {
            Some(earlier @ Expr::Filter(_)) if !is_length => self.part(earlier, Hold::Loose),
            other => other.iter().map(|it| self.whole(it)).collect(),
        };
        if is_length {
            return (format!("the length of {subject}"), Hold::Whole);
        }
        let places =
            subject.strip_prefix("“%.").and_then(|it| it.strip_suffix("f”")).filter(|it| it.len() == 1);
        if let (Some(places), "format(_)", [number]) = (places, call.as_str(), values.as_slice()) {
            return (format!("{number}, written with {places} decimals"), Hold::Loose);
        }
        if let (Some(unit), [CallArg::Pos(Expr::UnaryOp(back))]) =
            (filter.name.strip_prefix("add_"), &filter.args[..])
            && matches!(back.op, UnaryOpKind::Neg)
        {
            return (
                format!("{subject}, less {} {}", self.whole(&back.expr), unit.replace('_', " ")),
                Hold::Loose,
            );
        }
        let words = match FILTERS.iter().find(|(known, _)| *known == call) {
            Some((_, words)) => {
                let values = values.iter().map(String::as_str).chain([""]);
                words.split('_').zip(values).flat_map(|(words, value)| [words, value]).collect()
            }
            None => format!("put through {}({})", filter.name, self.arguments(&filter.args)),
        };
        (format!("{subject}, {words}"), Hold::Loose)
    }

    fn argument<'e>(&self, argument: &CallArg<'e>) -> (&'e str, String) {
        match argument {
            CallArg::Pos(value) => ("_", self.whole(value)),
            CallArg::Kwarg(name, value) => (name, self.whole(value)),
            CallArg::PosSplat(values) => ("each of", self.whole(values)),
            CallArg::KwargSplat(values) => ("each field of", self.whole(values)),
        }
    }

    fn arguments(&self, arguments: &[CallArg]) -> String {
        let one = |argument| match (argument, self.argument(argument)) {
            (&CallArg::Pos(_), (_, value)) => value,
            (_, (name, value)) => format!("{name}: {value}"),
        };
        arguments.iter().map(one).collect::<Vec<_>>().join(", ")
    }

    /// A name with the fields and entries that follow it: "email of entry 1 of rows from step 2".
    fn path(&self, mut expr: &Expr) -> String {
        let mut keys = Vec::new();
        loop {
            let (key, of) = match expr {
                Expr::GetAttr(field) => (PathKey::Field(field.name), &field.expr),
                Expr::GetItem(item) => (PathKey::of(&item.subscript_expr), &item.expr),
                _ => break,
            };
            keys.push(key);
            expr = of;
        }
        keys.reverse();
        let inner = Wording { marks_names: false, ..*self };
        let (root, rest) = match expr {
            Expr::Var(root) => self.root(root.id, &keys),
            other => (inner.whole(other), &keys[..]),
        };
        let words = rest.iter().fold(root, |of, key| match key {
            PathKey::Field(field) => format!("{} of {of}", name(field)),
            PathKey::Entry(place) => format!("entry {} of {of}", u128::from(*place) + 1),
            PathKey::Worked(key) => format!("the entry at ({}) of {of}", inner.part(key, Hold::Loose)),
        });
        if self.marks_names { marked(words) } else { words }
    }

    /// Words for the start of a path, and the keys that they do not cover.
    fn root<'k, 'e>(&self, root: &str, keys: &'k [PathKey<'e>]) -> (String, &'k [PathKey<'e>]) {
        use PathKey::Field;
        match (root, keys) {
            ("item", [Field(field), rest @ ..]) => (format!("the item’s {}", name(field)), rest),
            ("item", _) => ("the item".into(), keys),
            ("row", [Field(column), rest @ ..]) => (format!("the row’s {}", name(column)), rest),
            ("today" | "now", _) => (root.into(), keys),
            ("inputs", [Field(input), rest @ ..]) => (format!("the input {}", name(input)), rest),
            ("output", [Field(field), rest @ ..]) => (format!("{} from this step", name(field)), rest),
            ("output", _) => ("the result of this step".into(), keys),
            ("evidence", [Field(field), rest @ ..]) => (format!("{} from the look-up", name(field)), rest),
            ("evidence", _) => ("the result of the look-up".into(), keys),
            ("steps", [Field(id), Field("output"), rest @ ..]) => {
                let step = self.steps.name(id).unwrap_or_else(|| format!("step {}", quoted(id)));
                match rest {
                    [Field(count @ ("done" | "failed" | "skipped")), rest @ ..]
                        if self.steps.is_repeated(id) =>
                    {
                        (format!("the number {count} in {step}"), rest)
                    }
                    [Field(field), rest @ ..] => (format!("{} from {step}", name(field)), rest),
                    _ => (format!("the result of {step}"), rest),
                }
            }
            _ => (format!("that {root}"), keys),
        }
    }
}

enum PathKey<'e> {
    Field(&'e str),
    /// Counted from 0.
    Entry(u64),
    Worked(&'e Expr<'e>),
}

impl<'e> PathKey<'e> {
    fn of(key: &'e Expr<'e>) -> Self {
        let Expr::Const(constant) = key else { return Self::Worked(key) };
        let place = u64::try_from(constant.value.clone()).ok().filter(|_| constant.value.is_integer());
        constant.value.as_str().map(Self::Field).or(place.map(Self::Entry)).unwrap_or(Self::Worked(key))
    }
}

fn comparison(op: &CompareOpKind) -> &'static str {
    match op {
        CompareOpKind::Eq => "is",
        CompareOpKind::Ne => "is not",
        CompareOpKind::Lt => "is less than",
        CompareOpKind::Lte => "is at most",
        CompareOpKind::Gt => "is more than",
        CompareOpKind::Gte => "is at least",
        CompareOpKind::In => "is in",
        CompareOpKind::NotIn => "is not in",
    }
}

#[cfg(test)]
mod tests;
