//! A request whose body is GraphQL.

use countersign_model::plan::Args;
use serde_json::Value;

pub(super) struct GraphQl(Value);

impl GraphQl {
    pub(super) fn of(with: &Args) -> Option<Self> {
        let body = match with.get("body")? {
            Value::String(text) => serde_json::from_str(text).ok()?,
            values => values.clone(),
        };
        let has_room = body["variables"].is_null() || body["variables"].is_object();
        (has_room && body["query"].as_str()?.contains('{')).then_some(Self(body))
    }

    fn document(&self) -> &str {
        self.0["query"].as_str().unwrap_or_default()
    }

    /// A document without that word only asks, so sending it again repeats no effect.
    pub(super) fn may_change(&self) -> bool {
        self.document().split(|letter| !is_in_name(letter)).any(|word| word == "mutation")
    }

    /// `cursor`, if `after: $cursor` is the one place where the query takes a position.
    fn cursor_variable(&self) -> Option<&str> {
        let document = self.document();
        let mut variables = document.match_indices("after").filter_map(|(at, word)| {
            let rest = document[at + word.len()..].trim_start().strip_prefix(':')?;
            let is_own_word = !document[..at].ends_with(is_in_name);
            rest.trim_start().strip_prefix('$').filter(|_| is_own_word)?.split(|it| !is_in_name(it)).next()
        });
        variables.next().filter(|_| variables.next().is_none())
    }

    pub(super) fn names_position(&self) -> bool {
        self.cursor_variable().is_some_and(|name| !self.0["variables"][name].is_null())
    }

    /// The body that asks for the page after this cursor.
    pub(super) fn after(&self, cursor: &str) -> Option<Value> {
        let mut body = self.0.clone();
        body["variables"][self.cursor_variable()?] = cursor.into();
        Some(body)
    }
}

fn is_in_name(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}
