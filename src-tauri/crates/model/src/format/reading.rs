//! A plan while it is being read. Every format fills one of these, and it turns into the result.

use super::keys::{Field, Keys, STEP_KEYS};
use super::limits::{self, MAX_DEPTH};
use super::yaml::{self, Node};
use super::{Candidate, ImportOptions, Imported, ids, needs, text};
use crate::plan::{Plan, Section, SectionKind, Step};
use crate::problem::Problem;
use crate::tool::Catalog;
use crate::validate::{MAX_STEPS, validate};
use crate::words::one_line;
use std::collections::{HashMap, HashSet};

/// Where a step's needs come from.
#[derive(Debug, Clone, Default, PartialEq)]
pub(super) enum Needs {
    /// Nothing is written. The plan's words may say, and otherwise it is the step before.
    #[default]
    Unsaid,
    /// The ids are in the step.
    Written,
    /// Ids, numbers or titles, from a column or a to-do.
    Named(Vec<String>),
}

/// A step without its children. Its id is empty unless one was written.
#[derive(Debug, Default)]
pub(super) struct Found {
    pub step: Step,
    pub parent: Option<usize>,
    pub line: u32,
    /// The number that it was written with, by which others may refer to it.
    pub number: String,
    pub needs: Needs,
    lines: Vec<(String, u32)>,
    problems: Vec<Problem>,
}

pub(super) struct Reading<'a> {
    pub options: ImportOptions<'a>,
    /// Absent when only the form of the text is of interest.
    pub tools: Option<&'a dyn Catalog>,
    pub yaml: yaml::Parser,
    /// All but the steps.
    pub plan: Plan,
    pub keys: Keys,
    /// In reading order.
    pub steps: Vec<Found>,
    /// Whether phrases such as "depends on T003" count.
    pub heeds_prose: bool,
    pub candidates: Vec<Candidate>,
    is_guess: bool,
    borrowed_ids: HashSet<String>,
}

impl<'a> Reading<'a> {
    pub fn new(options: ImportOptions<'a>, tools: Option<&'a dyn Catalog>) -> Self {
        let (yaml, plan, keys) = Default::default();
        let (steps, candidates, borrowed_ids) = Default::default();
        Self {
            options,
            tools,
            yaml,
            plan,
            keys,
            steps,
            heeds_prose: true,
            candidates,
            is_guess: false,
            borrowed_ids,
        }
    }

    pub fn report(&mut self, problem: Problem) {
        self.keys.problems.push(problem);
    }

    pub fn report_in(&mut self, step: usize, problem: Problem) {
        self.steps[step].problems.push(problem);
    }

    pub fn add_section(&mut self, kind: SectionKind, heading: impl Into<String>, body: String) {
        self.plan.sections.push(Section { kind, heading: heading.into(), body });
    }

    /// Adds a step after all others, and gives its index. A limit makes the whole file unreadable.
    pub fn add_step(&mut self, title: String, parent: Option<usize>, line: u32) -> Result<usize, Problem> {
        if self.steps.len() == MAX_STEPS {
            return Err(limits::too_many_steps());
        }
        if std::iter::successors(parent, |phase| self.steps[*phase].parent).count() >= MAX_DEPTH {
            return Err(limits::too_deep(line));
        }
        self.steps.push(Found { step: Step { title, ..Step::default() }, parent, line, ..Found::default() });
        Ok(self.steps.len() - 1)
    }

    /// Gives a step the keys of a mapping, and returns the title and the description among them.
    pub fn set_keys(&mut self, step: usize, node: &Node) -> [Option<String>; 2] {
        let (mut keys, found) = (Keys::default(), &mut self.steps[step]);
        let fields = keys.fields(&Field::root(node), &STEP_KEYS, "tool: file.read");
        keys.step(&fields, found, self.tools);
        let words =
            ["title", "description"].map(|name| keys.text(fields.iter().find(|field| field.name == name)?));
        found.lines.append(&mut keys.lines);
        found.problems.append(&mut keys.problems);
        words
    }

    /// Gives a step another program's id, unless that is taken.
    pub fn name_step(&mut self, step: usize, name: &str) {
        let found = &mut self.steps[step];
        if !name.trim().is_empty() && self.borrowed_ids.insert(name.into()) {
            found.step.id = name.into();
        }
    }

    /// Settles which of the candidates are the steps: the reviewer's choice, or else the likeliest.
    pub fn choose(&mut self, likeliest: Option<usize>, is_guess: bool) -> Option<usize> {
        let picked =
            self.options.steps.map(|index| index as usize).filter(|index| *index < self.candidates.len());
        let chosen = picked.or(likeliest)?;
        let candidate = &mut self.candidates[chosen];
        candidate.is_chosen = true;
        self.is_guess = is_guess && picked.is_none();
        if self.is_guess {
            let place = if candidate.place.is_empty() {
                String::new()
            } else {
                format!(" under “{}”", candidate.place)
            };
            let message = format!(
                "The steps are a guess: the file does not say for sure that the list{place} is its steps."
            );
            let hint = "Check them. To use another list, pick it when you import the file in the window, or head it “Steps”.";
            self.report(Problem::warning(message, hint));
        }
        Some(chosen)
    }

    pub fn title_from_file_name(&self) -> String {
        let name = self.options.file_name.and_then(|path| path.rsplit(['/', '\\']).next()).unwrap_or("");
        let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem).trim_end_matches(".plan");
        let words = one_line(&stem.replace(['_', '-'], " "));
        if words.is_empty() { "Untitled plan".into() } else { text::capitalized(&words) }
    }

    pub fn finish(mut self) -> Imported {
        ids::assign(&mut self.steps, self.options.previous);
        needs::resolve(&mut self);
        let Self { mut plan, keys, mut steps, tools, candidates, is_guess, .. } = self;
        let mut problems = keys.problems;
        let mut places = HashMap::new();
        for found in &mut steps {
            problems.extend(found.problems.drain(..).map(|problem| problem.in_step(&found.step.id)));
            // Of two steps with one id the later is at fault, so it is the one to keep.
            places.insert(found.step.id.clone(), (found.line, by_field(std::mem::take(&mut found.lines))));
        }
        plan.steps = tree(steps);

        let plan_lines = by_field(keys.lines);
        let faulty: HashSet<_> =
            problems.iter().filter(|p| p.is_error()).filter_map(|p| p.step.clone()).collect();
        for mut problem in tools.map(|tools| validate(&plan, tools)).unwrap_or_default() {
            // A key that could not be read is missing too, which is no news.
            if problem.step.as_ref().is_some_and(|id| faulty.contains(id))
                && problem.field.as_deref().is_some_and(|field| field.starts_with("with"))
            {
                continue;
            }
            problem.line = match problem.step.as_ref().and_then(|id| places.get(id)) {
                Some((line, lines)) => line_of(lines, problem.field.as_deref()).or(Some(*line)),
                None => line_of(&plan_lines, problem.field.as_deref()),
            };
            problems.push(problem);
        }
        problems.sort_by_key(|problem| (!problem.is_error(), problem.line.unwrap_or(u32::MAX)));
        Imported { plan, problems, candidates, is_guess, prose: None }
    }
}

fn by_field(lines: Vec<(String, u32)>) -> HashMap<String, u32> {
    lines.into_iter().collect()
}

/// The line of a key, or else of the nearest key that holds it.
fn line_of(lines: &HashMap<String, u32>, field: Option<&str>) -> Option<u32> {
    let mut enclosing = std::iter::successors(field, |field| field.rsplit_once('.').map(|(outer, _)| outer));
    enclosing.find_map(|field| lines.get(field).copied())
}

fn tree(mut steps: Vec<Found>) -> Vec<Step> {
    let mut top = Vec::new();
    while let Some(Found { mut step, parent, .. }) = steps.pop() {
        step.children.reverse();
        parent.map_or(&mut top, |parent| &mut steps[parent].step.children).push(step);
    }
    top.reverse();
    top
}
