//! Every series in a document that could be its steps, ranked by how much it looks the part.

use super::document::{Document, Kind};
use super::items::Style;
use super::series::{self, Form, Series};
use super::{foreign, steps, tables};
use crate::format::names::{self, Name, Role};
use crate::plan::{Plan, SectionKind};
use std::collections::HashSet;
use std::ops::Range;

/// Below this, a series is offered to the reviewer but not taken.
const PLAUSIBLE: i32 = 0;
/// Below this, or closer than [`CLEAR_LEAD`] to another, the choice is a guess.
const CONVINCING: i32 = 60;
const CLEAR_LEAD: i32 = 12;
/// Keeps a series below [`PLAUSIBLE`], whatever else speaks for it.
const NEVER_TAKEN: i32 = -200;
const MOST_OFFERED: usize = 8;

pub(super) struct Ranked {
    pub series: Series,
    /// The heading that it stands under.
    pub heading: Option<usize>,
    score: i32,
    /// A heading that we know says that these are the steps, or their blocks do, or a reviewer did.
    is_vouched_for: bool,
    /// It stands in a section that is called the steps.
    is_called_steps: bool,
}

/// What the headings above a series say about it.
#[derive(Clone, Copy, Default)]
struct Place {
    heading: Option<usize>,
    name: Option<Name>,
    /// What the headings further out add.
    inherited: i32,
    depth: usize,
    is_called_steps: bool,
}

struct Search<'a> {
    document: &'a Document<'a>,
    title: Option<usize>,
    is_foreign: bool,
    /// A heading is just “Steps”, so one such as “Steps (quarter end only)” is not the main list.
    has_plain_steps: bool,
    /// Paragraphs that nothing calls steps. They are offered only where there is nothing better.
    prose: Vec<(Series, Place)>,
    found: Vec<Ranked>,
}

/// The best first.
pub(super) fn find(document: &Document, previous: Option<&Plan>) -> Vec<Ranked> {
    let title = document.lines.iter().position(|line| line.kind == Kind::Title);
    let has_plain_steps = (0..document.lines.len()).any(|at| {
        matches!(document.lines[at].kind, Kind::Heading(_))
            && document.words(at).eq_ignore_ascii_case("steps")
    });
    let is_foreign = foreign::has_foreign_headings(document);
    let mut search =
        Search { document, title, is_foreign, has_plain_steps, prose: Vec::new(), found: Vec::new() };
    let start = title.map_or(0, |title| title + 1);
    search.under(start..document.lines.len(), Place::default());
    if start > 1 {
        search.under(0..start - 1, Place { inherited: -40, ..Place::default() });
    }
    if !search.found.iter().any(Ranked::is_plausible) {
        std::mem::take(&mut search.prose)
            .into_iter()
            .for_each(|(prose, place)| search.add(prose, place, NEVER_TAKEN));
    }
    let mut found = search.found;
    found.sort_by_key(|ranked| (-ranked.score, ranked.series.lines().start));
    // What says that it is steps is offered, however many others look more like them.
    let others = found.split_off(found.len().min(MOST_OFFERED));
    let called: Vec<Ranked> =
        others.into_iter().filter(|it| is_left_out(document, &found[0], it)).take(1).collect();
    found.extend(called);
    // A reviewer's choice holds for the next version of the file too.
    if let Some(previous) = previous.filter(|_| document.step_blocks.is_empty()) {
        let known: HashSet<&str> = previous.steps.iter().map(|step| step.title.as_str()).collect();
        let is_known = |ranked: &Ranked| {
            let shared = titles(document, &ranked.series).filter(|title| known.contains(title.as_str()));
            shared.count() * 2 > ranked.series.count().max(known.len())
        };
        if let Some(position) = found.iter().position(is_known) {
            found[position].score = found[0].score.max(CONVINCING) + CLEAR_LEAD;
            found[position].is_vouched_for = true;
            found[..=position].rotate_right(1);
        }
    }
    found
}

pub(super) fn titles(document: &Document, series: &Series) -> impl Iterator<Item = String> {
    let of_step = |lines: &Range<usize>| match series.form {
        Form::Table => tables::titles(document, lines.start),
        form => vec![steps::head(document, lines.clone(), form).title],
    };
    series.steps.iter().flat_map(of_step)
}

impl Ranked {
    pub fn is_plausible(&self) -> bool {
        self.score >= PLAUSIBLE
    }
}

/// Whether taking `chosen` drops what the file calls steps.
pub(super) fn is_left_out(document: &Document, chosen: &Ranked, other: &Ranked) -> bool {
    let (taken, lines) = (chosen.series.lines(), other.series.lines());
    let is_listed = !matches!(other.series.form, Form::Bullets | Form::Paragraphs | Form::PlainHeadings);
    // Bullets and prose beside the steps are remarks, but in a section of their own they are more steps.
    let has_own_section = other.heading.is_some_and(|at| {
        !document.inside(at).contains(&taken.start)
            && names::of(document.words(at)).is_some_and(|name| name.role == Role::Steps && name.is_exact)
    });
    let is_apart = lines.end <= taken.start || taken.end <= lines.start;
    other.is_called_steps && is_apart && (is_listed || has_own_section)
}

pub(super) fn is_guess(document: &Document, found: &[Ranked]) -> bool {
    let Some((best, others)) = found.split_first() else { return false };
    let lines = best.series.lines();
    let is_rival = |other: &Ranked| {
        !lines.contains(&other.series.lines().start) && other.score + CLEAR_LEAD > best.score
    };
    best.score < CONVINCING
        || others.iter().any(|other| is_rival(other) || is_left_out(document, best, other))
        || foreign::has_foreign_headings(document)
            && (joins_lists(document, &best.series)
                || !best.is_vouched_for && hangs_on_a_name(document, best, others))
}

/// Whether the count starts again after a line such as "Rollback:", which we could not read.
fn joins_lists(document: &Document, series: &Series) -> bool {
    let style = |lines: &Range<usize>| document.item(lines.start).map(|item| item.style);
    series.steps.windows(2).any(|pair| {
        matches!(style(&pair[0]), Some(Style::Numbered(2..)))
            && style(&pair[1]) == Some(Style::Numbered(1))
            && document.blocks(document.lines[pair[0].start].end..pair[1].start).next().is_some()
    })
}

/// Whether the choice could have been another, had we understood the headings.
fn hangs_on_a_name(document: &Document, best: &Ranked, others: &[Ranked]) -> bool {
    let is_unknown =
        |at: usize| names::of(document.words(at)).is_none_or(|name| name.is_steps() && !name.is_exact);
    let mut rivals =
        others.iter().filter(|it| it.heading != best.heading && it.heading.is_some_and(is_unknown));
    let starts: Vec<usize> = best.series.steps.iter().map(|lines| lines.start).collect();
    let name = best.heading.and_then(|at| names::of(document.words(at)));
    // "Step 1" and "Steps to …" may be those of a rollback.
    if name.is_some_and(|name| name.role == Role::Steps)
        || series::label(document, starts[0]).is_some_and(|label| !label.is_bare())
    {
        let lines = best.series.lines();
        return rivals.any(|it| it.series.form != Form::Bullets && !lines.contains(&it.series.lines().start));
    }
    let are_headings = matches!(document.lines[starts[0]].kind, Kind::Heading(_));
    rivals.next().is_some()
        || best.heading.is_some_and(is_unknown)
        || are_headings && best.heading.is_none() && foreign::are_names(document, &starts)
        || best.series.form != Form::Table && document.lines.iter().any(|line| line.kind == Kind::Table)
}

fn name_score(name: Option<Name>) -> i32 {
    match name.map(|name| (name.role, name.is_exact)) {
        Some((Role::Steps, true)) => 50,
        Some((Role::Steps, false)) => 40,
        Some((Role::MaybeSteps, true)) => 30,
        Some((Role::MaybeSteps, false)) => 22,
        Some((Role::Beside, _)) => 5,
        Some((_, true)) => -65,
        Some((_, false)) => -45,
        None => 0,
    }
}

impl Search<'_> {
    /// Looks at what a heading holds, and returns whether there is a list of work in it.
    fn under(&mut self, range: Range<usize>, place: Place) -> bool {
        let document = self.document;
        let (own, headings) = (document.before_headings(range.clone()), document.headings(range));
        let list = series::list(document, own.clone(), true);
        let mut has_work = list.as_ref().is_some_and(|list| list.form != Form::Bullets);
        let numbered = series::numbered_headings(document, &headings);
        let mut prose = series::paragraphs(document, own.clone());
        let unnamed = prose.take_if(|_| !place.name.is_some_and(|name| name.is_steps()));
        self.prose.extend(unnamed.map(|series| (series, place)));
        let table = series::table(document, own);
        has_work |= table.is_some() || !numbered.is_empty();
        let numbered_lines: Vec<_> =
            numbered.iter().filter(|series| !self.is_outline(series, place)).map(Series::lines).collect();

        let mut working = Vec::new();
        for &heading in headings.iter().filter(|at| document.blocks(document.inside(**at)).next().is_some()) {
            let name = self.name(heading);
            // What stands inside one step of a series is only a part of the work.
            let is_part = numbered_lines.iter().any(|lines| lines.contains(&heading));
            let from_name = name_score(place.name);
            let inherited = place.inherited + if from_name < 0 { from_name * 2 / 3 } else { from_name / 3 }
                - if is_part { 45 } else { 0 };
            let is_called_steps = inherited >= 0
                && name_score(name) >= 0
                && (place.is_called_steps || name.is_some_and(|name| name.role == Role::Steps));
            let inner =
                Place { heading: Some(heading), name, inherited, depth: place.depth + 1, is_called_steps };
            if self.under(document.inside(heading), inner) && name_score(name) >= 0 {
                working.push(heading);
            }
        }
        for series in list.into_iter().chain(table).chain(prose).chain(numbered) {
            let is_part =
                |outer: &Range<usize>| outer.start < series.lines().start && series.lines().end <= outer.end;
            let penalty = if self.is_outline(&series, place) {
                -70
            } else if numbered_lines.iter().any(is_part) {
                -45
            } else {
                0
            };
            self.add(series, place, penalty);
        }
        self.add_continued(&headings, place);
        if numbered_lines.is_empty() {
            self.add_groups(&headings, &working, place);
        }
        has_work || !working.is_empty()
    }

    /// In a plan for rolling back, the section on rolling back is the work.
    fn name(&self, heading: usize) -> Option<Name> {
        let name = names::of(self.document.words(heading))?;
        let is_rollback = |name: Name| name.role == Role::Standard(SectionKind::Rollback);
        let is_topic = is_rollback(name)
            && self.title.and_then(|title| names::of(self.document.words(title))).is_some_and(is_rollback);
        Some(if is_topic { Name { role: Role::MaybeSteps, is_exact: false } } else { name })
    }

    /// One count that runs on under several headings: tasks 1 to 3 under "Backend", then 4 and 5 under "Frontend".
    fn add_continued(&mut self, headings: &[usize], place: Place) {
        let document = self.document;
        let part = |at: &usize| {
            let series = series::numbered_headings(document, &document.headings(document.inside(*at)))
                .into_iter()
                .next()?;
            let (first, last) = (
                series::label(document, series.steps[0].start)?,
                series::label(document, series.steps.last()?.start)?,
            );
            (series.form == Form::LabelledHeadings && series::label(document, *at).is_none())
                .then_some((*at, series, first, last))
        };
        let parts: Vec<_> = headings.iter().filter_map(part).collect();
        let runs = parts.chunk_by(|(.., last), (_, _, first, _)| {
            last.family() == first.family() && last.parts() < first.parts()
        });
        for run in runs.filter(|run| run.len() > 1) {
            let (groups, last) = (run.iter().map(|(at, ..)| *at), &run[run.len() - 1]);
            let series = match groups.clone().any(|at| names::is_not_steps(document.words(at))) {
                true => {
                    let starts: Vec<usize> =
                        run.iter().flat_map(|(_, series, ..)| &series.steps).map(|step| step.start).collect();
                    Series::new(Form::LabelledHeadings, &starts, last.1.lines().end)
                }
                false => Series::new(
                    Form::LabelledHeadings,
                    &groups.collect::<Vec<_>>(),
                    document.lines[last.0].end,
                ),
            };
            series.into_iter().for_each(|series| self.add(series, place, 25));
        }
    }

    /// Whether numbered headings are a document's sections, as in "1. Purpose", "2. Scope", "3. Procedure".
    fn is_outline(&self, series: &Series, place: Place) -> bool {
        let names = || series.steps.iter().filter_map(|step| names::of(self.document.words(step.start)));
        series.form == Form::NumberedHeadings
            && series.steps.len() < 100
            && (names().filter(|name| name.is_exact).count() * 2 >= series.steps.len().max(3)
                || names().any(|name| {
                    name.role == Role::Steps && (name.is_exact || names().any(|other| other.is_exact))
                })
                || self.are_foreign_sections(
                    &series.steps.iter().map(|step| step.start).collect::<Vec<_>>(),
                    place,
                ))
    }

    fn are_foreign_sections(&self, headings: &[usize], place: Place) -> bool {
        self.is_foreign && place.heading.is_none() && foreign::are_sections(self.document, headings)
    }

    /// Headings without numbers: each a step, or each a phase with a list in it.
    fn add_groups(&mut self, headings: &[usize], working: &[usize], place: Place) {
        let document = self.document;
        let is_named = place.name.is_some_and(Name::is_steps);
        let starts_with_box = |at: &usize| {
            series::list(document, document.before_headings(document.inside(*at)), false)
                .is_some_and(|list| matches!(list.form, Form::Boxes | Form::LabelledItems))
        };
        let is_checklist = !working.is_empty() && headings.iter().all(starts_with_box);
        let all = series::plain_headings(document, headings, is_named || is_checklist);
        let Some(all) = all.filter(|series| series.steps.len() > 1) else { return };
        let is_steps = |at: &usize| {
            names::of(document.words(*at)).is_some_and(|name| name.role == Role::Steps && name.is_exact)
        };
        // A section called "Steps" is not itself one of them.
        if headings.iter().any(is_steps) {
            return self.add(all, place, -40);
        } else if is_checklist {
            return self.add(all, place, 40);
        } else if self.are_foreign_sections(headings, place) {
            return self.add(all, place, -20);
        }
        if working.len() > 1 && (!is_named || working.len() * 2 < all.steps.len()) {
            let groups = series::plain_headings(document, working, false);
            groups.into_iter().for_each(|groups| self.add(groups, place, 12));
        }
        if working.len() != all.steps.len() || is_named {
            // Two headings over plain prose are an essay.
            let is_essay = all.steps.len() < 3
                && all.lines().all(|at| !matches!(document.lines[at].kind, Kind::Item(_) | Kind::Fence(_)));
            self.add(
                all,
                place,
                if is_named {
                    12
                } else if is_essay {
                    -40
                } else {
                    0
                },
            );
        }
    }

    fn add(&mut self, series: Series, place: Place, bonus: i32) {
        let document = self.document;
        let lines = series.lines();
        let count = series.count();
        let form = match series.form {
            Form::LabelledHeadings => 70,
            Form::LabelledItems => 40,
            Form::NumberedHeadings => 38,
            Form::NumberedItems | Form::Boxes => 25,
            Form::Table | Form::OrdinalParagraphs => 20,
            Form::Paragraphs => -28,
            Form::PlainHeadings => 5,
            Form::Bullets => -12,
        };
        let name = match place.heading {
            None if matches!(series.form, Form::PlainHeadings | Form::Bullets) => 0,
            None => 20,
            // "### Task 1" often follows "## Files" with no heading of its own between them.
            Some(at)
                if series.form == Form::LabelledHeadings
                    && names::kind(document.words(at)) != SectionKind::Rollback =>
            {
                name_score(place.name).max(-20)
            }
            // A timeline is mostly estimates, but one with a table of who does what is a cutover's steps.
            Some(at)
                if series.form == Form::Table
                    && names::normalised(document.words(at)).ends_with("timeline") =>
            {
                0
            }
            Some(_) => name_score(place.name),
        };
        let body = document.lines.len() - self.title.unwrap_or(0);
        let share =
            |part: usize, whole: usize, most: usize| i32::try_from(part * most / whole.max(1)).unwrap_or(0);
        let size = if count == 1 { -22 } else { share(count.min(8), 8, 8) } + share(lines.len(), body, 24);
        // Blocks show where the steps are, but a block under "Rollback" does not make that section the steps.
        let may_hold_blocks =
            name >= -20 && series.form != Form::Paragraphs && place.inherited > -40 && bonus >= 0;
        let blocks = if may_hold_blocks { document.count_step_blocks(&lines) } else { 0 };
        let blocks = share(blocks, document.step_blocks.len(), 1000);
        // A numbered list under "Steps" is the plan format itself.
        let is_steps = |heading| {
            let words = document.words(heading);
            names::normalised(words) == "steps" && !(self.has_plain_steps && words.contains(['(', '（']))
        };
        let is_native =
            place.depth == 1 && series.form == Form::NumberedItems && place.heading.is_some_and(is_steps);
        let native = if document.step_blocks.is_empty() { 40 } else { 2000 };
        let score =
            form + name + place.inherited + size + blocks + bonus + if is_native { native } else { 0 };
        let is_named = place.name.is_some_and(|name| name.role == Role::Steps && name.is_exact);
        let is_vouched_for = is_named || blocks > 0 && self.holds_no_sections(&series);
        self.found.push(Ranked {
            series,
            heading: place.heading,
            score,
            is_vouched_for,
            is_called_steps: place.is_called_steps,
        });
    }

    /// Headings that each hold a list may be a plan's phases, or its steps and its rollback.
    fn holds_no_sections(&self, series: &Series) -> bool {
        let document = self.document;
        !matches!(series.form, Form::PlainHeadings | Form::NumberedHeadings)
            || series.steps.iter().all(|lines| document.count_step_blocks(lines) > 0)
            || series.lines().all(|at| document.item(at).is_none_or(|item| !item.is_ordered()))
    }
}
