//! Sources that are ready to run. A repeated step works the same few out for every item.

use super::engine::ENGINE;
use super::rewrite::{Form, rewrite};
use minijinja::{Environment, Error, Expression, Value as Jinja};
use std::collections::HashMap;
use std::sync::{Arc, LazyLock, PoisonError, RwLock};

/// With [`LONGEST_KEPT`], it bounds the memory that is held.
const MOST_KEPT: usize = 256;
const LONGEST_KEPT: usize = 20_000;
const NAME: &str = "<string>";

pub(super) enum Compiled {
    Expression(Expression<'static, 'static>),
    /// Only an environment can own a template.
    Template(Box<Environment<'static>>),
}

type Kept = HashMap<Form, HashMap<String, Arc<Compiled>>>;

static KEPT: LazyLock<RwLock<Kept>> = LazyLock::new(RwLock::default);

impl Compiled {
    pub(super) fn of(source: &str, form: Form) -> Result<Arc<Self>, Error> {
        let find = |kept: &Kept| kept.get(&form)?.get(source).cloned();
        if let Some(known) = KEPT.read().ok().and_then(|kept| find(&kept)) {
            return Ok(known);
        }
        let compiled = Arc::new(Self::new(source, form)?);
        if source.len() <= LONGEST_KEPT {
            let mut kept = KEPT.write().unwrap_or_else(PoisonError::into_inner);
            let kept = kept.entry(form).or_default();
            if kept.len() == MOST_KEPT {
                kept.clear();
            }
            kept.insert(source.into(), compiled.clone());
        }
        Ok(compiled)
    }

    fn new(source: &str, form: Form) -> Result<Self, Error> {
        let rewritten = rewrite(source, form, ENGINE.syntax())?;
        Ok(match form {
            Form::Expression | Form::Condition => {
                Self::Expression(ENGINE.compile_expression_owned(rewritten)?)
            }
            Form::Text | Form::Encoded(_) => {
                let mut owner = ENGINE.clone();
                owner.add_template_owned(NAME, rewritten)?;
                Self::Template(Box::new(owner))
            }
        })
    }

    pub(super) fn value(&self, context: Jinja) -> Result<Jinja, Error> {
        match self {
            Self::Expression(expression) => expression.eval(context),
            Self::Template(_) => self.text(context).map(Jinja::from),
        }
    }

    pub(super) fn text(&self, context: Jinja) -> Result<String, Error> {
        match self {
            Self::Expression(_) => Ok(self.value(context)?.to_string()),
            Self::Template(owner) => owner.get_template(NAME)?.render(context),
        }
    }
}
