//! Ids for steps that are written without one: made from the title, or kept from the version before.

use super::label::Label;
use super::reading::Found;
use crate::compare;
use crate::digest;
use crate::plan::{Outline, Plan, Step};
use serde_json::json;
use similar::{DiffableStr, diff_ratio};
use std::collections::{HashMap, HashSet, VecDeque};

const WORDS_IN_AN_ID: usize = 4;
const LONGEST_ID: usize = 40;
/// A word that more steps than this have tells nothing about which step is meant.
const COMMON_WORD: usize = 16;
const MOST_WORDS_COMPARED: usize = 40;

/// Two steps are no more alike for sharing these.
const SMALL_WORDS: [&str; 14] =
    ["a", "an", "the", "to", "of", "for", "from", "in", "on", "at", "by", "with", "and", "it"];
/// The share of letters that two spellings of one title have in common.
const RESPELLED: f32 = 0.8;

/// Hands out ids that nobody has yet.
#[derive(Default)]
pub(super) struct Namer {
    taken: HashSet<String>,
    counters: HashMap<String, usize>,
}

impl Namer {
    pub fn take(&mut self, id: &str) {
        self.taken.insert(id.into());
    }

    /// The id that a step with this title would get next.
    pub fn propose(&mut self, title: &str) -> String {
        let stem = stem(title);
        let counter = self.counters.entry(stem.clone()).or_insert(1);
        loop {
            let id = if *counter == 1 { stem.clone() } else { format!("{stem}_{counter}") };
            if !self.taken.contains(&id) {
                return id;
            }
            *counter += 1;
        }
    }
}

/// The words of a title, without its number, formatting or letter case.
fn words(title: &str) -> Vec<String> {
    const ENOUGH: usize = 1_000;
    let title = &title[..title.floor_char_boundary(ENOUGH)];
    let title = &title[Label::read(title).map_or(0, |label| label.length)..];
    let words = title.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.map(str::to_lowercase).collect()
}

fn stem(title: &str) -> String {
    let label = Label::read(title);
    if let Some(code) = label.as_ref().and_then(Label::code) {
        return code;
    }
    let words = words(title);
    let is_filler = |word: &&String| ["a", "an", "the"].contains(&word.as_str());
    let latin =
        words.iter().filter(|word| !is_filler(word)).filter_map(|word| word.chars().map(ascii).collect());
    let mut stem = latin.take(WORDS_IN_AN_ID).collect::<Vec<String>>().join("_");
    stem.truncate(LONGEST_ID);
    match stem.chars().next() {
        Some(first) if first.is_ascii_alphabetic() => stem,
        Some(_) => format!("step_{stem}"),
        None if words.is_empty() => "step".into(),
        None => format!("step_{}", &digest::sha256(&[words.concat().as_bytes()])[..6]),
    }
}

fn ascii(letter: char) -> Option<char> {
    const ACCENTED: [(&str, char); 11] = [
        ("àáâãäåąæ", 'a'),
        ("çćč", 'c'),
        ("èéêëęě", 'e'),
        ("ìíîïı", 'i'),
        ("ł", 'l'),
        ("ñń", 'n'),
        ("òóôõöøœ", 'o'),
        ("ßśšş", 's'),
        ("ùúûüů", 'u'),
        ("ýÿ", 'y'),
        ("źżž", 'z'),
    ];
    match letter.is_ascii() {
        true => Some(letter),
        false => ACCENTED.iter().find(|(forms, _)| forms.contains(letter)).map(|(_, plain)| *plain),
    }
}

pub(super) fn assign(steps: &mut [Found], previous: Option<&Plan>) {
    let mut namer = Namer::default();
    steps.iter().for_each(|found| namer.take(&found.step.id));
    if let Some(previous) = previous {
        let outline = Outline::new(previous);
        // A removed step's id is not given to a new one, which would inherit its comments and results.
        outline.nodes.iter().for_each(|node| namer.take(&node.step.id));
        Matcher::new(steps, &outline).run();
    }
    for found in steps.iter_mut().filter(|found| found.step.id.is_empty()) {
        found.step.id = namer.propose(&found.step.title);
        namer.take(&found.step.id);
    }
}

/// Pairs new steps with old ones, by the surest sign first.
struct Matcher<'a> {
    new: &'a mut [Found],
    old: &'a Outline<'a>,
    is_free: Vec<bool>,
}

impl<'a> Matcher<'a> {
    fn new(new: &'a mut [Found], old: &'a Outline<'a>) -> Self {
        let mut is_free = vec![true; old.nodes.len()];
        new.iter().filter_map(|found| old.index(&found.step.id)).for_each(|index| is_free[index] = false);
        Self { new, old, is_free }
    }

    fn run(&mut self) {
        let call = |step: &Step| step.tool.as_ref().map(|tool| digest::of_value(&json!([tool, step.with])));
        let title = |step: &Step| words(&step.title).join(" ");
        let whole = |step: &Step| format!("{}\n{:?}\n{}", title(step), call(step), step.description);
        self.pair_equal(|step, phase| {
            Some(format!("{}\n{}", whole(step), phase.map(title).unwrap_or_default()))
        });
        self.pair_equal(|step, _| Some(whole(step)));
        self.pair_equal(|step, _| Some(format!("{}\n{}", title(step), call(step)?)));
        self.pair_equal(|step, _| call(step));
        self.pair_equal(|step, phase| Some(format!("{}\n{}", title(step), title(phase?))));
        self.pair_equal(|step, _| Some(title(step)));
        self.pair_similar();
        self.pair_phases();
        self.pair_in_place();
    }

    fn unpaired(&self) -> Vec<usize> {
        (0..self.new.len()).filter(|new| self.new[*new].step.id.is_empty()).collect()
    }

    fn free(&self) -> impl Iterator<Item = usize> {
        (0..self.is_free.len()).filter(|old| self.is_free[*old])
    }

    fn pair(&mut self, new: usize, old: usize) {
        if self.new[new].step.id.is_empty() && std::mem::take(&mut self.is_free[old]) {
            self.new[new].step.id = self.old.nodes[old].step.id.clone();
        }
    }

    fn pair_equal(&mut self, key: impl Fn(&Step, Option<&Step>) -> Option<String>) {
        let mut by_key: HashMap<String, VecDeque<usize>> = HashMap::new();
        for old in self.free() {
            let node = &self.old.nodes[old];
            if let Some(key) = key(node.step, node.parent.map(|phase| self.old.nodes[phase].step)) {
                by_key.entry(key).or_default().push_back(old);
            }
        }
        for new in self.unpaired() {
            let found = &self.new[new];
            let key = key(&found.step, found.parent.map(|phase| &self.new[phase].step));
            if let Some(old) = key.and_then(|key| by_key.get_mut(&key)?.pop_front()) {
                self.pair(new, old);
            }
        }
    }

    /// Only steps that share a rare word are compared, which keeps this linear.
    fn pair_similar(&mut self) {
        let old_terms: HashMap<usize, _> =
            self.free().map(|old| (old, terms(self.old.nodes[old].step))).collect();
        let mut holders: HashMap<&str, Vec<usize>> = HashMap::new();
        for (old, terms) in &old_terms {
            terms.iter().for_each(|term| holders.entry(term).or_default().push(*old));
        }
        let mut pairs = Vec::new();
        for new in self.unpaired() {
            let terms = terms(&self.new[new].step);
            let rare = terms
                .iter()
                .filter_map(|term| holders.get(term.as_str()))
                .filter(|old| old.len() <= COMMON_WORD);
            for old in rare.flatten().copied().collect::<HashSet<_>>() {
                let shared = terms.intersection(&old_terms[&old]).count();
                let percent = 200 * shared / (terms.len() + old_terms[&old].len());
                if percent > 50 {
                    pairs.push((100 - percent, new.abs_diff(old), new, old));
                }
            }
        }
        pairs.sort_unstable();
        pairs.into_iter().for_each(|(_, _, new, old)| self.pair(new, old));
    }

    /// A renamed phase is known by its children.
    fn pair_phases(&mut self) {
        for child in (0..self.new.len()).rev() {
            let old_phase = self.old.node(&self.new[child].step.id).and_then(|node| node.parent);
            if let (Some(new), Some(old)) = (self.new[child].parent, old_phase) {
                self.pair(new, old);
            }
        }
    }

    /// A step between the same neighbours as before was respelled, if it looks so. Its place alone proves nothing:
    /// another step put there must not inherit its comments and results.
    fn pair_in_place(&mut self) {
        let unpaired = self.unpaired();
        for gap in unpaired.chunk_by(|a, b| a + 1 == *b) {
            let old_index = |new: usize| self.old.index(&self.new[new].step.id);
            let first = gap[0].checked_sub(1).map_or(Some(0), |before| Some(old_index(before)? + 1));
            let after = gap[0] + gap.len();
            let end = if after == self.new.len() { Some(self.is_free.len()) } else { old_index(after) };
            let (Some(first), Some(end)) = (first, end) else { continue };
            if first + gap.len() == end {
                for (new, old) in gap.iter().copied().zip(first..end) {
                    if is_respelled(&self.new[new].step, self.old.nodes[old].step) {
                        self.pair(new, old);
                    }
                }
            }
        }
    }
}

fn is_respelled(new: &Step, old: &Step) -> bool {
    const ENOUGH: usize = 200;
    let letters = |step: &Step| words(&step.title).join(" ").chars().take(ENOUGH).collect::<String>();
    let (one, other) = (letters(new), letters(old));
    let (one, other) = (one.tokenize_chars(), other.tokenize_chars());
    new.tool == old.tool && diff_ratio(&compare::pieces(&one, &other), one.len(), other.len()) >= RESPELLED
}

/// What a step is compared by. Scripts without spaces give pairs of characters.
fn terms(step: &Step) -> HashSet<String> {
    let split = |word: String| match word.chars().any(|c| c >= '\u{2e80}') {
        true => word.chars().zip(word.chars().skip(1)).map(|(a, b)| format!("{a}{b}")).collect(),
        false => vec![word],
    };
    let title = words(&step.title).into_iter().filter(|word| !SMALL_WORDS.contains(&word.as_str()));
    let arguments = step.with.iter().map(|(name, value)| digest::of_value(&json!([name, value])));
    let terms = title.flat_map(split).chain(step.tool.clone()).chain(arguments);
    let description = Some(&step.description).filter(|text| !text.is_empty()).cloned();
    description.into_iter().chain(terms).take(MOST_WORDS_COMPARED).collect()
}
