//! Rewrites a template so that each operator is a filter of ours, which asks [`crate::value`].
//!
//! MiniJinja's own operators compute in binary and order any two values, and cannot be replaced. It still
//! runs the loops, the macros and the filters for text.

use super::encoding::Encoding;
use super::held::refuse;
use super::limits;
use minijinja::Error;
use minijinja::machinery::ast::{BinOpKind, CallArg, CompareOpKind, Expr, Macro, Stmt, UnaryOpKind};
use minijinja::machinery::{parse, parse_expr};
use minijinja::syntax::SyntaxConfig;
use minijinja::value::ValueKind;

/// What a source is.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Form {
    Text,
    /// Text whose filled-in values are set apart, for [`super::encoding`] to encode.
    Encoded(Encoding),
    Expression,
    /// An expression that must give yes or no.
    Condition,
}

pub(super) fn rewrite(source: &str, form: Form, syntax: &SyntaxConfig) -> Result<String, Error> {
    limits::check(source, matches!(form, Form::Expression | Form::Condition)).map_err(refuse)?;
    let writer = Writer { source, form };
    Ok(match form {
        Form::Text | Form::Encoded(_) => writer.statement(&parse(source, "template", syntax.clone())?)?,
        Form::Expression => writer.value(&parse_expr(source)?),
        Form::Condition => writer.condition(&parse_expr(source)?, &|_| "_yes"),
    })
}

#[derive(Clone, Copy)]
struct Writer<'a> {
    source: &'a str,
    form: Form,
}

fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

fn joined<T>(items: &[T], write: impl Fn(&T) -> String) -> String {
    items.iter().map(write).collect::<Vec<_>>().join(", ")
}

fn target(expr: &Expr) -> String {
    match expr {
        Expr::Var(var) => var.id.into(),
        Expr::GetAttr(field) => format!("{}.{}", target(&field.expr), field.name),
        Expr::List(list) => format!("({},)", joined(&list.items, target)),
        Expr::Tuple(tuple) => format!("({},)", joined(&tuple.items, target)),
        _ => String::new(),
    }
}

fn is_typed_text(expr: &Expr) -> bool {
    match expr {
        Expr::Const(constant) => constant.value.kind() == ValueKind::String,
        Expr::BinOp(op) => {
            matches!(op.op, BinOpKind::Add) && (is_typed_text(&op.left) || is_typed_text(&op.right))
        }
        _ => false,
    }
}

impl Writer<'_> {
    fn body(&self, statements: &[Stmt]) -> Result<String, Error> {
        statements.iter().map(|statement| self.statement(statement)).collect()
    }

    fn statement(&self, statement: &Stmt) -> Result<String, Error> {
        let block = |head: String, body: &[Stmt]| -> Result<String, Error> {
            let end = head.split([' ', '(']).next().unwrap_or_default();
            Ok(format!("{{% {head} %}}{}{{% end{end} %}}", self.body(body)?))
        };
        match statement {
            Stmt::Template(template) => self.body(&template.children),
            Stmt::EmitRaw(text) if text.raw.contains('{') => {
                Ok(format!("{{{{ {} | _raw }}}}", quoted(text.raw)))
            }
            Stmt::EmitRaw(text) => Ok(text.raw.into()),
            Stmt::EmitExpr(emit) if self.form != Form::Text => {
                Ok(format!("{{{{ {} }}}}", self.apart(&emit.expr)))
            }
            Stmt::EmitExpr(emit) => Ok(format!("{{{{ {} }}}}", self.value(&emit.expr))),
            Stmt::IfCond(_) => self.branches(statement),
            Stmt::ForLoop(each) => {
                let (body, otherwise) = (self.body(&each.body)?, self.body(&each.else_body)?);
                let only =
                    each.filter_expr.as_ref().map(|only| format!(" if {}", self.test_for(only, &body)));
                let (names, list) = (target(&each.target), self.value(&each.iter));
                let (only, recursive) =
                    (only.unwrap_or_default(), if each.recursive { " recursive" } else { "" });
                Ok(format!(
                    "{{% for {names} in {list} | _items{only}{recursive} %}}{body}{{% else %}}{otherwise}{{% endfor %}}"
                ))
            }
            Stmt::Set(set) => {
                Ok(format!("{{% set {} = {} | _kept %}}", target(&set.target), self.value(&set.expr)))
            }
            Stmt::Do(call) => Ok(format!("{{% do {} %}}", self.call(&call.call.expr, &call.call.args))),
            Stmt::SetBlock(set) => {
                let filter = set.filter.as_ref().map(|filter| format!(" | {}", self.value(filter)));
                block(format!("set {}{}", target(&set.target), filter.unwrap_or_default()), &set.body)
            }
            Stmt::WithBlock(with) => {
                let assign =
                    |(name, value): &(Expr, Expr)| format!("{} = {}", target(name), self.value(value));
                block(format!("with {}", joined(&with.assignments, assign)), &with.body)
            }
            Stmt::AutoEscape(escape) => {
                block(format!("autoescape {}", self.native(&escape.enabled)), &escape.body)
            }
            Stmt::FilterBlock(filter) => {
                block(format!("filter {}", self.value(&filter.filter)), &filter.body)
            }
            Stmt::Block(named) => block(format!("block {}", named.name), &named.body),
            Stmt::Macro(named) => {
                block(format!("macro {}({})", named.name, self.parameters(named)), &named.body)
            }
            Stmt::CallBlock(call) => {
                let (caller, called) = (&call.macro_decl, self.call(&call.call.expr, &call.call.args));
                block(format!("call({}) {called}", self.parameters(caller)), &caller.body)
            }
            _ => Err(refuse("a template cannot use another")),
        }
    }

    fn branches(&self, mut statement: &Stmt) -> Result<String, Error> {
        let (mut written, mut word) = (String::new(), "if");
        while let Stmt::IfCond(branch) = statement {
            let body = self.body(&branch.true_body)?;
            written += &format!("{{% {word} {} %}}{body}", self.test_for(&branch.expr, &body));
            if let [next @ Stmt::IfCond(_)] = &branch.false_body[..] {
                (statement, word) = (next, "elif");
            } else {
                written += &format!("{{% else %}}{}", self.body(&branch.false_body)?);
                break;
            }
        }
        Ok(written + "{% endif %}")
    }

    fn parameters(&self, named: &Macro) -> String {
        let (bare, with_default) = named.args.split_at(named.args.len().saturating_sub(named.defaults.len()));
        let with_default = with_default.iter().zip(&named.defaults);
        let with_default =
            with_default.map(|(name, default)| format!("{}={}", target(name), self.value(default)));
        bare.iter().map(target).chain(with_default).collect::<Vec<_>>().join(", ")
    }

    /// An `if` around the very text that it tests asks whether there is any.
    fn test_for(&self, test: &Expr, body: &str) -> String {
        let goes_on = |rest: &str| rest.starts_with(|c: char| c.is_alphanumeric() || c == '_');
        let is_shown =
            |tested: &str| body.match_indices(tested).any(|(at, _)| !goes_on(&body[at + tested.len()..]));
        self.condition(test, &|tested| if is_shown(tested) { "_there" } else { "_yes_or_any" })
    }

    /// `judge` names the filter that turns a value into yes or no.
    fn condition(&self, expr: &Expr, judge: &dyn Fn(&str) -> &'static str) -> String {
        match expr {
            Expr::UnaryOp(op) if matches!(op.op, UnaryOpKind::Not) => {
                format!("{} | _not", self.condition(&op.expr, judge))
            }
            Expr::BinOp(op) if matches!(op.op, BinOpKind::ScAnd | BinOpKind::ScOr) => {
                format!("({})", self.either(expr, &|side| self.condition(side, judge)))
            }
            _ => {
                let value = self.value(expr);
                format!("{value} | {}", judge(&value))
            }
        }
    }

    /// A run of `and`, or of `or`, with no brackets of its own.
    fn either(&self, mut expr: &Expr, side: &dyn Fn(&Expr) -> String) -> String {
        let is_and = matches!(expr, Expr::BinOp(op) if matches!(op.op, BinOpKind::ScAnd));
        let mut sides = Vec::new();
        while let Expr::BinOp(op) = expr
            && matches!((&op.op, is_and), (BinOpKind::ScAnd, true) | (BinOpKind::ScOr, false))
        {
            sides.push(side(&op.right));
            expr = &op.left;
        }
        sides.push(side(expr));
        sides.reverse();
        sides.join(if is_and { " and " } else { " | _unless_unknown or " })
    }

    /// A run of `a if x else b if y else c`.
    fn choice(&self, mut expr: &Expr, branch: &dyn Fn(&Expr) -> String) -> String {
        let mut written = String::from("(");
        while let Expr::IfExpr(choice) = expr {
            let chosen = branch(&choice.true_expr);
            written += &format!("{chosen} if {} else ", self.test_for(&choice.test_expr, &chosen));
            let Some(otherwise) = &choice.false_expr else { return written + "\"\")" };
            expr = otherwise;
        }
        written + &branch(expr) + ")"
    }

    /// The plan's own text stays as it is, and each value in it is set apart.
    fn apart(&self, expr: &Expr) -> String {
        let check = if self.form == Form::Encoded(Encoding::Address) { " | _single" } else { "" };
        let one_value = || format!("{}{check} | _apart", self.value(expr));
        match expr {
            Expr::Const(_) => self.value(expr),
            Expr::IfExpr(_) => self.choice(expr, &|branch| self.apart(branch)),
            Expr::BinOp(op) if matches!(op.op, BinOpKind::Concat) || is_typed_text(expr) => {
                format!("{} | _join({})", self.apart(&op.left), self.apart(&op.right))
            }
            Expr::Filter(filter) => match (filter.name, &filter.expr) {
                ("safe", _) => self.value(expr),
                ("e" | "escape", _) if self.form == Form::Encoded(Encoding::Xml) => self.value(expr),
                ("urlencode", Some(subject))
                    if matches!(self.form, Form::Encoded(Encoding::Address | Encoding::Form)) =>
                {
                    format!("{} | _encoded", self.value(subject))
                }
                ("format", Some(form @ Expr::Const(_))) => {
                    format!("{} | _format_apart({})", self.value(form), self.arguments(&filter.args))
                }
                ("join", Some(Expr::List(list))) => {
                    let parts = joined(&list.items, |part| self.apart(part));
                    format!("[{parts}] | join({})", self.arguments(&filter.args))
                }
                ("join", Some(list)) => {
                    format!("{} | map('_apart') | join({})", self.value(list), self.arguments(&filter.args))
                }
                _ => one_value(),
            },
            _ => one_value(),
        }
    }

    /// Written so that a filter can follow.
    fn value(&self, expr: &Expr) -> String {
        match expr {
            Expr::Var(var) => var.id.into(),
            Expr::Const(constant) => match constant.value.kind() {
                ValueKind::String => quoted(constant.value.as_str().unwrap_or_default()),
                ValueKind::Number if !constant.value.is_integer() => {
                    let typed = self.source.get(super::scan::range(constant.span()));
                    format!("{} | _number", quoted(typed.unwrap_or_default()))
                }
                _ => constant.value.to_string().to_lowercase(),
            },
            Expr::UnaryOp(op) => match op.op {
                UnaryOpKind::Not => self.condition(expr, &|_| "_yes_or_any"),
                UnaryOpKind::Neg => format!("{} | _compute('*', -1)", self.value(&op.expr)),
            },
            Expr::BinOp(op) => self.operation(expr, &op.left, &op.op, &op.right),
            Expr::Compare(chain) => {
                let links =
                    joined(&chain.ops, |link| format!("'{}', {}", sign(&link.op), self.value(&link.expr)));
                format!("{} | _compare({links})", self.value(&chain.expr))
            }
            Expr::IfExpr(_) => self.choice(expr, &|branch| self.value(branch)),
            Expr::Filter(filter) => {
                let subject = filter.expr.as_ref().map(|subject| self.value(subject) + " | ");
                format!("{}{}({})", subject.unwrap_or_default(), filter.name, self.arguments(&filter.args))
            }
            Expr::Test(test) => {
                format!("{} is {}({})", self.value(&test.expr), test.name, self.arguments(&test.args))
            }
            Expr::GetAttr(field) => format!("{}.{}", self.subject(&field.expr), field.name),
            Expr::GetItem(item) => {
                format!("{}[{}]", self.subject(&item.expr), self.native(&item.subscript_expr))
            }
            Expr::Slice(slice) => {
                let bound = |bound: &&Option<Expr>| bound.as_ref().map_or("none".into(), |it| self.value(it));
                format!(
                    "{} | _slice({})",
                    self.value(&slice.expr),
                    joined(&[&slice.start, &slice.stop, &slice.step], bound)
                )
            }
            Expr::Call(call) => self.call(&call.expr, &call.args),
            Expr::List(list) => format!("[{}]", joined(&list.items, |item| self.value(item))),
            Expr::Tuple(tuple) => format!("[{}]", joined(&tuple.items, |item| self.value(item))),
            Expr::Map(map) => {
                let fields: Vec<_> = map.keys.iter().zip(&map.values).collect();
                format!(
                    "{{ {} }}",
                    joined(&fields, |(key, value)| format!("{}: {}", self.native(key), self.value(value)))
                )
            }
        }
    }

    fn operation(&self, whole: &Expr, left: &Expr, op: &BinOpKind, right: &Expr) -> String {
        let call = match op {
            BinOpKind::ScAnd | BinOpKind::ScOr => {
                return format!("({})", self.either(whole, &|side| self.value(side)));
            }
            BinOpKind::Concat => "_join(",
            BinOpKind::Eq => "_compare('==', ",
            BinOpKind::Ne => "_compare('!=', ",
            BinOpKind::Lt => "_compare('<', ",
            BinOpKind::Lte => "_compare('<=', ",
            BinOpKind::Gt => "_compare('>', ",
            BinOpKind::Gte => "_compare('>=', ",
            BinOpKind::In => "_compare('in', ",
            BinOpKind::Add => "_compute('+', ",
            BinOpKind::Sub => "_compute('-', ",
            BinOpKind::Mul => "_compute('*', ",
            BinOpKind::Div => "_compute('/', ",
            BinOpKind::FloorDiv => "_compute('//', ",
            BinOpKind::Rem => "_compute('%', ",
            BinOpKind::Pow => "_compute('**', ",
        };
        format!("{} | {call}{})", self.value(left), self.value(right))
    }

    /// Written so that a dot or a bracket can follow.
    fn subject(&self, expr: &Expr) -> String {
        match expr {
            Expr::Var(_) | Expr::GetAttr(_) | Expr::GetItem(_) | Expr::Call(_) => self.value(expr),
            _ => format!("({})", self.value(expr)),
        }
    }

    fn native(&self, expr: &Expr) -> String {
        format!("{} | _native", self.value(expr))
    }

    fn call(&self, called: &Expr, arguments: &[CallArg]) -> String {
        format!("{}({})", self.subject(called), self.arguments(arguments))
    }

    fn arguments(&self, arguments: &[CallArg]) -> String {
        joined(arguments, |argument| match argument {
            CallArg::Pos(value) => self.value(value),
            CallArg::Kwarg(name, value) => format!("{name}={}", self.value(value)),
            CallArg::PosSplat(values) => format!("*{}", self.value(values)),
            CallArg::KwargSplat(values) => format!("**{}", self.value(values)),
        })
    }
}

fn sign(op: &CompareOpKind) -> &'static str {
    match op {
        CompareOpKind::Eq => "==",
        CompareOpKind::Ne => "!=",
        CompareOpKind::Lt => "<",
        CompareOpKind::Lte => "<=",
        CompareOpKind::Gt => ">",
        CompareOpKind::Gte => ">=",
        CompareOpKind::In => "in",
        CompareOpKind::NotIn => "not in",
    }
}
