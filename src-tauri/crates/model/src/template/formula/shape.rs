//! An expression as MiniJinja parses it, in a form that can be compared.

use super::{Expression, Reference};
use crate::template::limits;
use crate::template::scan::{self, Key};
use minijinja::machinery::ast::{CallArg, Expr, UnaryOpKind};
use minijinja::machinery::parse_expr;
use minijinja::value::ValueKind;

/// Two texts have the same shape only if they mean the same.
#[derive(Clone, PartialEq)]
pub(super) enum Shape {
    Value(Expression),
    Name(String),
    /// An operator, a filter, a test or a call, with what it works on.
    Branch(String, Vec<Shape>),
}

/// In a form, what stands for a part: this, and the part's place.
pub(super) const PART: &str = "part_";
const NEGATIVE: &str = "negative";

pub(super) fn is_number(written: &str) -> bool {
    let mut halves = written.strip_prefix('-').unwrap_or(written).splitn(2, '.');
    halves.all(|half| !half.is_empty() && half.bytes().all(|it| it.is_ascii_digit()))
}

impl Shape {
    pub(super) fn read(source: &str) -> Option<Self> {
        limits::check(source, true).ok()?;
        Self::of(&parse_expr(source).ok()?, source)
    }

    fn of(expr: &Expr, source: &str) -> Option<Self> {
        let branch = |head: String, parts: Vec<&Expr>| {
            Some(Self::Branch(head, parts.into_iter().map(|it| Self::of(it, source)).collect::<Option<_>>()?))
        };
        let call = |mut head: String, subject: Option<&Expr>, arguments: &[CallArg]| {
            let mut parts = subject.into_iter().map(|it| Self::of(it, source)).collect::<Option<Vec<_>>>()?;
            for argument in arguments {
                let (name, value) = match argument {
                    CallArg::Pos(value) => ("", value),
                    CallArg::Kwarg(name, value) => (*name, value),
                    _ => return None,
                };
                head += &format!(",{name}");
                parts.push(Self::of(value, source)?);
            }
            Some(Self::Branch(head, parts))
        };
        match expr {
            Expr::Var(name) => Some(reference(expr).unwrap_or_else(|| Self::Name(name.id.into()))),
            Expr::GetAttr(_) | Expr::GetItem(_) => reference(expr),
            Expr::Const(constant) => Some(Self::Value(match constant.value.kind() {
                ValueKind::String => Expression::Text { text: constant.value.as_str()?.into() },
                ValueKind::Bool => Expression::YesNo { yes: constant.value.is_true() },
                ValueKind::Number => {
                    let written = source.get(scan::range(constant.span())).filter(|it| is_number(it))?;
                    Expression::Number { digits: written.into() }
                }
                _ => return None,
            })),
            Expr::UnaryOp(op) => branch(
                if matches!(op.op, UnaryOpKind::Neg) { NEGATIVE } else { "not" }.into(),
                vec![&op.expr],
            ),
            Expr::BinOp(op) => branch(format!("operator {}", op.op as u8), vec![&op.left, &op.right]),
            Expr::IfExpr(it) => {
                branch("if".into(), vec![&it.test_expr, &it.true_expr, it.false_expr.as_ref()?])
            }
            Expr::List(list) => branch("list".into(), list.items.iter().collect()),
            Expr::Filter(filter) => {
                call(format!("filter {}", filter.name), filter.expr.as_ref(), &filter.args)
            }
            Expr::Test(test) => call(format!("test {}", test.name), Some(&test.expr), &test.args),
            Expr::Call(it) => call("call".into(), Some(&it.expr), &it.args),
            _ => None,
        }
    }

    /// Whether it has the shape of the form. If so, `parts` gains what stands in each of the form's places.
    pub(super) fn fits<'a>(&'a self, form: &Self, parts: &mut Vec<(usize, &'a Self)>) -> bool {
        match (form, self) {
            (Self::Name(name), _) if name.starts_with(PART) => {
                parts.extend(name[PART.len()..].parse().ok().map(|place| (place, self)));
                true
            }
            (Self::Branch(wanted, inner), Self::Branch(head, own)) => {
                wanted == head
                    && inner.len() == own.len()
                    && own.iter().zip(inner).all(|(own, form)| own.fits(form, parts))
            }
            _ => form == self,
        }
    }

    /// The value that it is, if it does nothing with one.
    pub(super) fn value(&self) -> Option<Expression> {
        match self {
            Self::Value(value) => Some(value.clone()),
            Self::Branch(head, parts) if head == NEGATIVE => match &parts[..] {
                [Self::Value(Expression::Number { digits })] => {
                    Some(Expression::Number { digits: format!("-{digits}") })
                }
                _ => None,
            },
            _ => None,
        }
    }
}

fn reference(mut expr: &Expr) -> Option<Shape> {
    let mut keys = Vec::new();
    let root = loop {
        expr = match expr {
            Expr::Var(root) => break root.id,
            Expr::GetAttr(field) => {
                keys.push(Key::Name(field.name));
                &field.expr
            }
            Expr::GetItem(item) => {
                let Expr::Const(key) = &item.subscript_expr else { return None };
                let place = u64::try_from(key.value.clone()).ok().filter(|_| key.value.is_integer());
                keys.push(key.value.as_str().map(Key::Name).or(place.map(Key::Place))?);
                &item.expr
            }
            _ => return None,
        };
    };
    keys.reverse();
    Some(Shape::Value(Expression::Reference { reference: Reference::of(root, &keys)? }))
}
