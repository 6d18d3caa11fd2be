//! Writing a tool's description and schemas briefly.

use countersign_model::plan::Span;
use countersign_model::tool::ToolSpec;
use serde_json::{Map, Value, json};

/// The most that a built-in tool gives, as JSON.
pub(super) const MAX_OUTPUT_BYTES: u32 = 32_000_000;

/// One property of a schema.
pub(super) struct Field {
    key: &'static str,
    schema: Value,
    required: bool,
}

impl Field {
    /// `schema` is an object, which gains the title and the description.
    pub(super) fn new(key: &'static str, title: &str, description: &str, mut schema: Value) -> Self {
        schema["title"] = title.into();
        schema["description"] = description.into();
        Self { key, schema, required: true }
    }

    pub(super) fn any(key: &'static str, title: &str, description: &str) -> Self {
        Self::new(key, title, description, json!({}))
    }

    pub(super) fn text(key: &'static str, title: &str, description: &str) -> Self {
        Self::new(key, title, description, json!({ "type": "string" }))
    }

    pub(super) fn long_text(key: &'static str, title: &str, description: &str) -> Self {
        Self::text(key, title, description).with("x-multiline", true)
    }

    pub(super) fn texts(key: &'static str, title: &str, description: &str) -> Self {
        Self::new(key, title, description, json!({ "type": "array", "items": { "type": "string" } }))
    }

    pub(super) fn named_texts(key: &'static str, title: &str, description: &str) -> Self {
        let schema = json!({ "type": "object", "additionalProperties": { "type": "string" } });
        Self::new(key, title, description, schema)
    }

    pub(super) fn whole_number(key: &'static str, title: &str, description: &str) -> Self {
        Self::new(key, title, description, json!({ "type": "integer", "minimum": 0 }))
    }

    pub(super) fn switch(key: &'static str, title: &str, description: &str) -> Self {
        Self::new(key, title, description, json!({ "type": "boolean" }))
    }

    pub(super) fn choice(key: &'static str, title: &str, description: &str, choices: &[&str]) -> Self {
        Self::text(key, title, description).with("enum", choices)
    }

    pub(super) fn rows(key: &'static str, title: &str, description: &str) -> Self {
        Self::new(key, title, description, json!({ "type": "array", "items": { "type": "object" } }))
            .with("x-table", true)
    }

    pub(super) fn path(key: &'static str, title: &str) -> Self {
        Self::text(key, title, "Its name inside the working folder, such as reports/may.csv.")
            .with("minLength", 1)
            .with("x-file", "file")
    }

    pub(super) fn connection(kind: &str, description: &str) -> Self {
        Self::text("connection", "Connection", description).with("x-connection", kind)
    }

    pub(super) fn with(mut self, keyword: &str, value: impl Into<Value>) -> Self {
        self.schema[keyword] = value.into();
        self
    }

    pub(super) fn optional(self) -> Self {
        Self { required: false, ..self }
    }

    /// Optional, and yet on show in the form: from the start with `true`, or once the named argument is set.
    pub(super) fn usual(self, when: impl Into<Value>) -> Self {
        self.with("x-usual", when).optional()
    }
}

/// The schema of an object that has these fields and no others.
pub(super) fn object(fields: impl IntoIterator<Item = Field>) -> Value {
    let (mut properties, mut required) = (Map::new(), Vec::new());
    for field in fields {
        required.extend(field.required.then_some(field.key));
        properties.insert(field.key.into(), field.schema);
    }
    json!({ "type": "object", "properties": properties, "required": required, "additionalProperties": false })
}

/// What a family of tools shares.
pub(super) struct Group {
    pub(super) name: &'static str,
    pub(super) timeout_seconds: u64,
    pub(super) calls_per_minute: u32,
}

impl Group {
    pub(super) fn tool(
        &self,
        [name, title, description]: [&str; 3],
        arguments: impl IntoIterator<Item = Field>,
        output: impl IntoIterator<Item = Field>,
    ) -> ToolSpec {
        ToolSpec {
            name: name.into(),
            title: title.into(),
            group: self.name.into(),
            description: description.into(),
            arguments: object(arguments),
            output: object(output),
            timeout: Span::from_secs(self.timeout_seconds),
            max_calls_per_minute: Some(self.calls_per_minute),
            max_output_bytes: MAX_OUTPUT_BYTES,
        }
    }
}
