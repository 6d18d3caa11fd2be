//! Works out what each step waits for, from what the plan says.

use super::label::{self, Label};
use super::reading::{Found, Needs, Reading};
use crate::problem::Problem;
use petgraph::graph::DiGraph;
use regex::Regex;
use std::collections::{BTreeSet, HashMap};
use std::sync::LazyLock;

/// Ranges such as "T001-T900" in every step would otherwise grow with the square of the plan.
const MOST_INFERRED: usize = 200_000;
const LONGEST_STATEMENT: usize = 600;

/// Matches in lower-case text. The words of the second group are too common to count unless a step follows at once.
static PHRASES: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(
        "(?-u:\\b)(?:(depends?[ _-]?on|depends|dependent on|dependenc(?:y|ies)|deps|blocked[ _-]?by|prerequisites?\
         |abhängig von|abhängigkeiten|depende de|dependencias|dependências|dépend de|dépendances)\
         |(after|requires|needs|nach|après|después de|após)|((?:un)?blocks))(?-u:\\b)|(依赖|依賴|依存|зависит от)",
    )
    .ok()
});

/// What the plan says about one step, as indexes of steps.
#[derive(Clone, Default)]
struct Said {
    /// In place of the step before.
    instead: Option<BTreeSet<usize>>,
    also: BTreeSet<usize>,
    is_parallel: bool,
}

pub(super) fn resolve(reading: &mut Reading) {
    let mut finder = Finder::new(&reading.steps);
    let mut said = vec![Said::default(); reading.steps.len()];
    let mut unknown = Vec::new();
    for (index, found) in reading.steps.iter().enumerate() {
        if let Needs::Named(names) = &found.needs {
            let needs = said[index].instead.insert(BTreeSet::new());
            for name in names {
                let steps = finder.named(name, index);
                unknown.extend(steps.is_empty().then(|| (index, name.clone())));
                needs.extend(steps);
            }
        }
    }
    // Where tools do the work, words are only description, and changing them must not change the order.
    if reading.heeds_prose && reading.steps.iter().all(|found| found.step.tool.is_none()) {
        for (index, found) in
            reading.steps.iter().enumerate().filter(|(_, found)| found.needs == Needs::Unsaid)
        {
            finder.read_step(index, found, &mut said[index]);
        }
        reading.plan.sections.iter().for_each(|section| finder.read_statements(&section.body, &mut said));
    }

    let steps = &reading.steps;
    let is_all_default = said.iter().all(|said| said.instead.is_none() && said.also.is_empty());
    let mut needs = spelled_out(steps, &said, true);
    let mut is_circular = !is_all_default && has_cycle(steps, &needs);
    if is_circular {
        // Steps that are not listed in the order of work do not wait for the one above them.
        needs = spelled_out(steps, &said, false);
        is_circular =
            has_cycle(steps, &needs) && !steps.iter().any(|found| matches!(found.needs, Needs::Named(_)));
    }
    if is_circular {
        needs = spelled_out(steps, &vec![Said::default(); steps.len()], true);
        reading.report(Problem::warning(
            "What the plan says about its dependencies goes in a circle, so the steps are taken in the order written.",
            "Check the order of the steps.",
        ));
    }
    for (index, needs) in needs.into_iter().enumerate() {
        if reading.steps[index].needs != Needs::Written {
            reading.steps[index].step.needs =
                needs.iter().map(|need| reading.steps[*need].step.id.clone()).collect();
        }
    }
    for (index, name) in unknown {
        let message = format!("It depends on “{name}”, which is not a step of this plan.");
        let problem = Problem::warning(message, "Name a step by its number, id or title.");
        super::text::append(&mut reading.steps[index].step.description, &format!("Depends on: {name}"));
        reading.report_in(index, problem.in_field("needs").on_line(reading.steps[index].line));
    }
}

fn phases_of(steps: &[Found], index: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(steps[index].parent, |phase| steps[*phase].parent)
}

/// How far a list of siblings has got.
#[derive(Default)]
struct Row {
    /// The siblings that no later one waits for yet.
    open: BTreeSet<usize>,
    /// What the parallel steps under way wait for.
    fork: Option<BTreeSet<usize>>,
}

fn spelled_out(steps: &[Found], said: &[Said], in_order: bool) -> Vec<BTreeSet<usize>> {
    let mut rows: HashMap<Option<usize>, Row> = HashMap::new();
    let mut all = Vec::with_capacity(steps.len());
    for (index, (found, said)) in steps.iter().zip(said).enumerate() {
        let row = rows.entry(found.parent).or_default();
        match said.is_parallel {
            true => _ = row.fork.get_or_insert_with(|| row.open.iter().rev().take(32).copied().collect()),
            false => row.fork = None,
        }
        let mut needs = match &said.instead {
            _ if found.needs == Needs::Written => {
                row.open.clear();
                BTreeSet::new()
            }
            Some(needs) => needs.clone(),
            None if in_order => row.fork.clone().unwrap_or_else(|| row.open.clone()),
            None => BTreeSet::new(),
        };
        needs.extend(&said.also);
        // A step cannot wait for itself, its phase or its children, and waiting for a phase covers what is in it.
        let listed = needs.clone();
        needs.retain(|need| {
            *need != index
                && phases_of(steps, index).all(|phase| phase != *need)
                && phases_of(steps, *need).all(|phase| {
                    phase != index
                        && (!listed.contains(&phase) || phases_of(steps, index).any(|own| own == phase))
                })
        });
        needs.iter().for_each(|need| _ = row.open.remove(need));
        row.open.insert(index);
        all.push(needs);
    }
    all
}

/// Each step is two nodes, its start and its end, so that a phase's needs hold for its children.
fn has_cycle(steps: &[Found], needs: &[BTreeSet<usize>]) -> bool {
    let (start, end) = (|step: usize| 2 * step, |step: usize| 2 * step + 1);
    let edges = steps.iter().zip(needs).enumerate().flat_map(|(step, (found, needs))| {
        let in_phase = found
            .parent
            .into_iter()
            .flat_map(move |phase| [(start(phase), start(step)), (end(step), end(phase))]);
        needs
            .iter()
            .map(move |need| (end(*need), start(step)))
            .chain(in_phase)
            .chain([(start(step), end(step))])
    });
    petgraph::algo::toposort(&DiGraph::<(), (), usize>::from_edges(edges), None).is_err()
}

/// Finds the steps that a text refers to.
struct Finder<'a> {
    steps: &'a [Found],
    /// By word and number, among the children of one phase and, with `None`, in the whole plan.
    by_label: HashMap<(Option<Option<usize>>, String), usize>,
    by_name: HashMap<String, usize>,
    inferred: usize,
}

fn key(word: &str, number: &str) -> String {
    format!("{word} {}", number.trim_start_matches('0').to_lowercase())
}

impl<'a> Finder<'a> {
    fn new(steps: &'a [Found]) -> Self {
        let (mut by_label, mut by_name) = (HashMap::new(), HashMap::new());
        // Shallow steps first, so that a plain "step 2" is one of the top level. A plain "2" means
        // "Phase 2" only if no other step has that number.
        let is_phase = |index: usize| Label::read(&steps[index].step.title).is_some_and(|it| it.is_phase());
        let mut order: Vec<usize> = (0..steps.len()).collect();
        order.sort_by_cached_key(|index| (is_phase(*index), phases_of(steps, *index).count()));
        for index in order {
            let Found { step, parent, number, .. } = &steps[index];
            let label = Label::read(&step.title).filter(|label| !label.is_bare());
            let labels =
                label.iter().flat_map(|label| [key(&label.word, &label.number), key("", &label.number)]);
            for key in labels.chain((!number.is_empty() && label.is_none()).then(|| key("", number))) {
                by_label.entry((Some(*parent), key.clone())).or_insert(index);
                by_label.entry((None, key)).or_insert(index);
            }
            by_name.entry(step.title.to_lowercase()).or_insert(index);
        }
        by_name.extend(steps.iter().enumerate().map(|(index, found)| (found.step.id.to_lowercase(), index)));
        Self { steps, by_label, by_name, inferred: 0 }
    }

    fn find(&self, word: &str, number: &str, from: Option<usize>) -> Option<usize> {
        let scopes = [from.map(|from| self.steps[from].parent), None];
        let look =
            |word| scopes.iter().find_map(|scope| self.by_label.get(&(*scope, key(word, number)))).copied();
        // "Task 2" may be written as a plain "2.", but "Phase 2" is never "Task 2".
        let unlabelled =
            |index: &usize| Label::read(&self.steps[*index].step.title).is_none_or(|label| label.is_bare());
        look(word).or_else(|| look("").filter(unlabelled))
    }

    fn named(&mut self, name: &str, from: usize) -> Vec<usize> {
        match self.by_name.get(&name.to_lowercase()) {
            Some(index) => vec![*index],
            None => self.references(name, Some(from), true),
        }
    }

    /// The steps that a text names. With `takes_numbers`, a number alone at its start names one too.
    fn references(&mut self, text: &str, from: Option<usize>, takes_numbers: bool) -> Vec<usize> {
        let (mut found, mut rest) = (Vec::<usize>::new(), text);
        // The word that a following bare number shares, as in "tasks 1, 2 and 5".
        let mut word = takes_numbers.then(String::new);
        let mut is_range = false;
        while let Some(start) = rest.find(char::is_alphanumeric).filter(|_| self.inferred < MOST_INFERRED) {
            is_range |= ["-", "–", "—", "..", "…", "~"].contains(&rest[..start].trim());
            rest = &rest[start..];
            let labelled = Label::reference(rest).map(|(label, after)| (label.word, label.number, after));
            let bare = || {
                label::number(rest).and_then(|(number, after)| Some((word.clone()?, number.into(), after)))
            };
            let Some((label, number, after)) = labelled.or_else(bare) else {
                let length = rest.find(|c: char| !c.is_alphanumeric()).unwrap_or(rest.len());
                let joiner = rest[..length].to_lowercase();
                is_range = ["to", "through", "bis"].contains(&joiner.as_str()) && word.is_some();
                word = word.filter(|_| is_range || ["and", "und", "et", "y", "e"].contains(&joiner.as_str()));
                rest = &rest[length..];
                continue;
            };
            if let Some(step) = self.find(&label, &number, from) {
                let first =
                    found.last().filter(|first| is_range && **first < step).map_or(step, |first| first + 1);
                let depth = |index| phases_of(self.steps, index).count();
                let is_between = |index: &usize| {
                    let label =
                        |index: usize| Label::read(&self.steps[index].step.title).map(|label| label.word);
                    label(*index) == label(step) && (label(step).is_some() || depth(*index) == depth(step))
                };
                found.extend((first..step).filter(is_between).chain([step]));
                self.inferred += 1 + step - first;
            }
            (word, rest, is_range) = (Some(label), after, false);
        }
        found
    }

    fn read_step(&mut self, index: usize, found: &Found, said: &mut Said) {
        let title = found.step.title.to_lowercase();
        said.is_parallel = title.contains("[p]") || title.contains("(p)");
        let text = format!("{title}\n{}", found.step.description.to_lowercase());
        let lines: Vec<&str> = prose_lines(&text).collect();
        for (number, line) in lines.iter().enumerate() {
            let Some(statement) = Statement::find(line) else { continue };
            let is_field = statement.object.trim_start_matches(['*', '_', ' ']).starts_with([':', '：']);
            let mut object =
                statement.object.trim_start_matches(|c: char| !c.is_alphanumeric() && c != '[').to_string();
            if object.is_empty() && is_field {
                let indent =
                    super::text::indentation(line) + usize::from(line.trim_start().starts_with("- "));
                let is_item = |next: &&&str| {
                    super::text::indentation(next) >= indent && next.trim_start().starts_with("- ")
                };
                let items = lines[number + 1..].iter().take(50).take_while(is_item);
                object = items.map(|item| item.trim_start_matches([' ', '-'])).collect::<Vec<_>>().join(", ");
            }
            // With a step before the phrase, as in "T5 depends on T4", it is about that step.
            let subjects =
                if number == 0 { Vec::new() } else { self.references(statement.subject, Some(index), false) };
            if statement.blocks || statement.is_negated() || subjects.iter().any(|subject| *subject != index)
            {
                continue;
            }
            let needs = self.references(&object, Some(index), is_field && statement.is_sure);
            if statement.is_sure && (!needs.is_empty() || is_field && says_none(&object)) {
                said.instead.get_or_insert_default().extend(needs);
            } else if Label::reference(&object).is_some() {
                said.also.extend(needs.into_iter().filter(|need| *need < index));
            }
        }
    }

    /// Reads lines such as "Phase 3 depends on Phase 1" and "T2 blocks T9".
    fn read_statements(&mut self, text: &str, said: &mut [Said]) {
        for clause in prose_lines(&text.to_lowercase()).flat_map(|line| line.split("; ")) {
            let Some(statement) = Statement::find(clause).filter(|statement| !statement.is_negated()) else {
                continue;
            };
            if !statement.is_sure && !statement.blocks {
                continue;
            }
            let mut subjects = self.references(statement.subject, None, false);
            let objects = self.references(statement.object, None, false);
            subjects.retain(|subject| !objects.contains(subject));
            self.inferred += subjects.len() * objects.len();
            if self.inferred >= MOST_INFERRED {
                return;
            }
            for (subject, object) in subjects.iter().flat_map(|a| objects.iter().map(move |b| (*a, *b))) {
                match statement.blocks {
                    true => said[object].also.insert(subject),
                    false => said[subject].instead.get_or_insert_default().insert(object),
                };
            }
        }
    }
}

pub(super) fn says_none(text: &str) -> bool {
    let first = text.split(|c: char| !c.is_alphanumeric()).find(|word| !word.is_empty()).unwrap_or("");
    let words = "none nothing keine aucune ninguna nenhuma nessuna geen нет 无 無 なし 없음";
    text.starts_with("[]") || words.split(' ').any(|word| first.to_lowercase() == word)
}

fn prose_lines(text: &str) -> impl Iterator<Item = &str> {
    let mut in_code = false;
    text.lines().filter(move |line| {
        let is_fence = line.trim_start().starts_with("```");
        in_code ^= is_fence;
        !in_code && !is_fence && !line.is_empty()
    })
}

struct Statement<'a> {
    subject: &'a str,
    object: &'a str,
    /// The phrase means a dependency and nothing else.
    is_sure: bool,
    /// The object waits for the subject.
    blocks: bool,
}

impl<'a> Statement<'a> {
    fn find(line: &'a str) -> Option<Self> {
        let phrases = PHRASES.as_ref()?;
        let all: Vec<_> = phrases.captures_iter(line).take(8).collect();
        let is_sure = |phrase: &regex::Captures| phrase.get(1).or(phrase.get(4)).is_some();
        let phrase = all.iter().find(|phrase| is_sure(phrase)).or(all.first())?;
        let place = phrase.get(0)?.range();
        let subject =
            &line[line.ceil_char_boundary(place.start.saturating_sub(LONGEST_STATEMENT))..place.start];
        let object = &line[place.end..line.floor_char_boundary(place.end + LONGEST_STATEMENT)];
        let ends = [". ", ";", " but ", " blocks", " unblocks", "parallel", " not "];
        let end = ends.iter().filter_map(|end| object.find(end)).min().unwrap_or(object.len());
        let subject = subject.rsplit(". ").next().unwrap_or(subject);
        Some(Self {
            subject,
            object: &object[..end],
            is_sure: is_sure(phrase),
            blocks: phrase.get(3).is_some(),
        })
    }

    fn is_negated(&self) -> bool {
        let last = self.subject.rsplit(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
        last.take(2).any(|word| ["no", "not", "t", "without", "never", "nicht"].contains(&word))
    }
}
