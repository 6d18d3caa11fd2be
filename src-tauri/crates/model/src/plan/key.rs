//! What a row of [`super::KEYS`] says about a key of a step.

use super::{FailurePolicy, KEYS, Question, Span, Step, ToolCall, Verify};
use serde_json::Value;

pub(crate) struct Key {
    /// In a plan's file, and in [`Step`].
    pub name: &'static str,
    pub holds: Holds,
    pub about: About,
    /// The value as a version stores it.
    pub stored: fn(&Step) -> Value,
}

/// A field of [`Step`].
pub(crate) struct Slot<T> {
    pub get: fn(&Step) -> &T,
    pub get_mut: fn(&mut Step) -> &mut T,
}

/// The kind of value, which decides how the key is read, written, checked and shown.
pub(crate) enum Holds {
    Text(Slot<Option<String>>),
    /// Markdown, whose formatting is not material.
    Prose(Slot<Option<String>>),
    Flag(Slot<bool>),
    Count(Slot<Option<u32>>),
    Span(Slot<Option<Span>>),
    /// An expression that is worked out before the step.
    Expression(Slot<Option<String>>),
    /// An expression that gives yes or no before the step.
    Condition(Slot<Option<String>>),
    /// An expression that gives yes or no after the step, and sees its output.
    Check(Slot<Option<String>>),
    /// The expression that gives the items, or a list that is written out.
    List(Slot<Option<String>>),
    /// The name of the tool that `with` is for.
    Tool(Slot<Option<String>>),
    /// A call that is made after the step, and sees its output.
    Call(Slot<Option<ToolCall>>),
    Verify(Slot<Option<Verify>>),
    Policy(Slot<Option<FailurePolicy>>),
    Questions(Slot<Vec<Question>>),
}

/// What a change to the key changes. Every change is material, and this gives the reason.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Governs {
    WhatRuns,
    Safeguard,
    Who,
    Wording,
}

/// How a comparison of two versions words the key.
pub(crate) struct About {
    pub label: &'static str,
    pub governs: Governs,
    /// How a sentence names it, unless that is "the" and its label.
    pub noun: Option<&'static str>,
    /// How its value reads, with `{}` for the value itself.
    pub shown: &'static str,
}

impl About {
    pub const fn new(label: &'static str, governs: Governs) -> Self {
        Self { label, governs, noun: None, shown: "{}" }
    }

    pub const fn called(self, noun: &'static str) -> Self {
        Self { noun: Some(noun), ..self }
    }

    pub const fn shown(self, shown: &'static str) -> Self {
        Self { shown, ..self }
    }
}

impl Key {
    pub fn named(name: &str) -> Option<&'static Self> {
        KEYS.iter().find(|key| key.name == name)
    }

    /// The stored value, unless the step leaves the key out.
    pub fn value(&self, step: &Step) -> Option<Value> {
        let is_set = |value: &Value| match value {
            Value::Null | Value::Bool(false) => false,
            other => other.as_array().is_none_or(|list| !list.is_empty()),
        };
        Some((self.stored)(step)).filter(is_set)
    }

    /// The key's slot, if it holds an expression.
    pub fn expression(&self) -> Option<&Slot<Option<String>>> {
        match &self.holds {
            Holds::Expression(it) | Holds::Condition(it) | Holds::Check(it) | Holds::List(it) => Some(it),
            _ => None,
        }
    }
}

/// Makes [`KEYS`] from rows of a field's name, its [`Holds`] and its [`About`].
macro_rules! keys {
    ($($name:ident: $holds:ident, $about:expr;)*) => {
        /// The keys of a step, in the order that they are written. Reading, writing, hints for unknown keys, the
        /// material digest, comparing, renaming and the property tests all go by it.
        pub(crate) static KEYS: &[Key] = &[$(Key {
            name: stringify!($name),
            holds: Holds::$holds(Slot { get: |step| &step.$name, get_mut: |step| &mut step.$name }),
            about: $about,
            stored: |step| serde_json::json!(step.$name),
        }),*];

        // A field that has no row does not compile. Those named here are the step's frame, which each use of the
        // table handles by itself.
        const _: fn(&Step) =
            |Step { id: _, title: _, description: _, needs: _, with: _, ticked: _, children: _, $($name: _),* }| {};
    };
}

pub(super) use keys;
