//! Elements of XML with their places in its text, so that one can be replaced and all else stays as it is.

use quick_xml::Reader;
use quick_xml::escape::{escape, unescape};
use quick_xml::events::Event;
use quick_xml::events::attributes::{Attribute, Attributes};
use std::borrow::Cow;
use std::ops::Range;
use std::str::FromStr;

/// A stretch of the text, and what takes its place.
pub(super) type Splice = (Range<usize>, String);

pub(super) fn spliced(source: &str, mut splices: Vec<Splice>) -> String {
    splices.sort_by_key(|(range, _)| (range.start, range.end));
    let (mut text, mut done) = (String::with_capacity(source.len()), 0);
    for (range, new) in splices {
        text.push_str(&source[done..range.start.max(done)]);
        text.push_str(&new);
        done = range.end.max(done);
    }
    text + &source[done..]
}

#[derive(Clone, Copy)]
pub(super) struct Element<'a> {
    source: &'a str,
    start: usize,
    inner_start: usize,
    inner_end: usize,
    end: usize,
}

fn local(name: &str) -> &str {
    name.rsplit(':').next().unwrap_or(name)
}

fn unescaped(raw: &str) -> String {
    unescape(raw).map_or_else(|_| raw.into(), Cow::into_owned)
}

impl<'a> Element<'a> {
    /// The outermost element. What it holds is not looked at yet.
    pub(super) fn root(source: &'a str) -> Option<Self> {
        let from = source.find('<')?;
        let mut reader = Reader::from_str(&source[from..]);
        let is_empty = loop {
            match reader.read_event().ok()? {
                Event::Start(_) => break false,
                Event::Empty(_) => break true,
                Event::Eof => return None,
                _ => {}
            }
        };
        let inner_start = from + reader.buffer_position() as usize;
        let start = source[..inner_start].rfind('<')?;
        if is_empty {
            return Some(Self { source, start, inner_start, inner_end: inner_start, end: inner_start });
        }
        let inner_end = inner_start + source[inner_start..].rfind("</")?;
        let end = inner_end + source[inner_end..].find('>')? + 1;
        Some(Self { source, start, inner_start, inner_end, end })
    }

    pub(super) fn children(self) -> impl Iterator<Item = Self> {
        let (source, from) = (self.source, self.inner_start);
        let mut reader = Reader::from_str(self.inner());
        std::iter::from_fn(move || {
            loop {
                let event = reader.read_event().ok()?;
                let inner_start = from + reader.buffer_position() as usize;
                let (inner_end, end) = match event {
                    Event::Start(tag) => {
                        reader.read_to_end(tag.name()).ok()?;
                        let end = from + reader.buffer_position() as usize;
                        (source[..end].rfind('<')?, end)
                    }
                    Event::Empty(_) => (inner_start, inner_start),
                    Event::Eof => return None,
                    _ => continue,
                };
                let start = source[..inner_start].rfind('<')?;
                return Some(Self { source, start, inner_start, inner_end, end });
            }
        })
    }

    pub(super) fn child(self, name: &str) -> Option<Self> {
        self.children().find(|child| child.name() == name)
    }

    /// What the child of that name holds.
    pub(super) fn list(self, name: &str) -> Vec<Self> {
        self.child(name).into_iter().flat_map(Self::children).collect()
    }

    /// Itself and all inside it. No part of a workbook is nested deeply, so what is deeper is left out.
    pub(super) fn all(self) -> Vec<Self> {
        const DEEPEST: usize = 32;
        let (mut all, mut done) = (vec![self], 0);
        for _ in 0..DEEPEST {
            let next: Vec<Self> = all[done..].iter().flat_map(|element| element.children()).collect();
            done = all.len();
            all.extend(next);
        }
        all
    }

    /// The start tag without its brackets.
    fn content(self) -> &'a str {
        self.source[self.start + 1..self.inner_start - 1].trim_end_matches('/')
    }

    fn full_name(self) -> &'a str {
        self.content().split(char::is_whitespace).next().unwrap_or_default()
    }

    pub(super) fn name(self) -> &'a str {
        local(self.full_name())
    }

    /// Such as `x:`. A new element beside or inside it needs the same.
    pub(super) fn prefix(self) -> &'a str {
        self.full_name().strip_suffix(self.name()).unwrap_or_default()
    }

    fn attributes(self) -> impl Iterator<Item = Attribute<'a>> {
        let mut attributes = Attributes::new(self.content(), self.full_name().len());
        attributes.with_checks(false);
        attributes.map_while(Result::ok)
    }

    pub(super) fn get(self, name: &str) -> Option<String> {
        self.attributes().find(|it| local(it.key.0) == name).map(|it| unescaped(&it.value))
    }

    pub(super) fn number<T: FromStr>(self, name: &str) -> Option<T> {
        self.get(name)?.parse().ok()
    }

    pub(super) fn switch(self, name: &str) -> Option<bool> {
        self.get(name).map(|value| value == "1" || value == "true")
    }

    pub(super) fn is_on(self, name: &str) -> bool {
        self.switch(name) == Some(true)
    }

    pub(super) fn whole(self) -> &'a str {
        &self.source[self.start..self.end]
    }

    pub(super) fn inner(self) -> &'a str {
        &self.source[self.inner_start..self.inner_end]
    }

    pub(super) fn text(self) -> String {
        let literal = self.inner().strip_prefix("<![CDATA[").and_then(|rest| rest.strip_suffix("]]>"));
        literal.map_or_else(|| unescaped(self.inner()), String::from)
    }

    /// The start tag without its last bracket. An attribute without a value is taken out.
    fn opening(self, changes: &[(&str, Option<&str>)]) -> String {
        let mut tag = format!("<{}", self.full_name());
        let mut left = changes.to_vec();
        let changed = |(name, value): (&str, Option<&str>)| {
            value.map(|value| format!(" {name}=\"{}\"", escape(value))).unwrap_or_default()
        };
        for old in self.attributes() {
            tag += &match left.iter().position(|(name, _)| *name == old.key.0) {
                Some(at) => changed(left.remove(at)),
                None => format!(" {}=\"{}\"", old.key.0, old.value.replace('"', "&quot;")),
            };
        }
        tag.extend(left.into_iter().map(changed));
        tag
    }

    /// The element with these attributes changed, around other content.
    pub(super) fn rebuilt(self, changes: &[(&str, Option<&str>)], inner: &str) -> String {
        match inner {
            "" => format!("{}/>", self.opening(changes)),
            _ => format!("{}>{inner}</{}>", self.opening(changes), self.full_name()),
        }
    }

    /// Changes only the start tag, so other splices can change what it holds.
    pub(super) fn set(self, changes: &[(&str, Option<&str>)]) -> Splice {
        let close = if self.inner_start == self.end { "/>" } else { ">" };
        (self.start..self.inner_start, self.opening(changes) + close)
    }

    pub(super) fn replace(self, new: impl Into<String>) -> Splice {
        (self.start..self.end, new.into())
    }

    pub(super) fn set_text(self, text: &str) -> Splice {
        (self.inner_start..self.inner_end, escape(text).into_owned())
    }

    pub(super) fn put_before(self, new: String) -> Splice {
        (self.start..self.start, new)
    }

    pub(super) fn put_after(self, new: String) -> Splice {
        (self.end..self.end, new)
    }

    /// Adds to the end of what it holds.
    pub(super) fn push(self, new: String) -> Splice {
        match self.inner_start == self.end {
            true => self.replace(self.rebuilt(&[], &new)),
            false => (self.inner_end..self.inner_end, new),
        }
    }
}
