//! One step of a trial: what it can use, what goes in, and what comes out.

use super::sampled::{Found, Sampled};
use super::seen::{PATH, Seen, TableAt};
use crate::authority::gate::Spot;
use crate::authority::gate::program::EDIT_THE_STEP;
use crate::runs::Rehearsed;
use crate::runs::executor::foresight::MOST_ITEMS_TRIED;
use countersign_model::edit::usable_results;
use countersign_model::run::Failure;
use countersign_model::words;
use serde::Serialize;
use specta::Type;

/// A page of the window's.
const FIRST_ROWS: usize = 200;
const VALUE_CHARACTERS: usize = 5000;

#[derive(Debug, Clone, Default, Serialize, Type)]
#[non_exhaustive]
pub struct StepTrial {
    /// The nearest first. A step that could not be tried is left out.
    pub earlier: Vec<EarlierResults>,
    /// What any item of its list is like, if it is repeated.
    pub item: Option<Sampled>,
    /// Which item it was tried for, from 1, or else 0.
    pub item_number: u32,
    /// That item's values, by name.
    pub item_values: Vec<(String, String)>,
    /// Its arguments that hold a table, or that name the file of one.
    pub arguments: Vec<Sampled>,
    /// Its list, the tables that go in, and those that come out.
    pub tables: Vec<TriedTable>,
    /// The other arguments of an effect, or the other results of a read, by name.
    pub values: Vec<(String, String)>,
    /// Of its call, with the real values.
    pub sentence: Option<String>,
    pub ending: Option<Rehearsed>,
}

#[derive(Debug, Clone, Serialize, Type)]
pub struct EarlierResults {
    pub step: String,
    pub results: Vec<Sampled>,
}

#[derive(Debug, Clone, Serialize, Type)]
pub struct TriedTable {
    pub at: TableAt,
    pub shape: Sampled,
    /// The first page.
    pub rows: Vec<Vec<String>>,
}

impl StepTrial {
    pub(super) fn of(seen: &Seen, index: Option<usize>) -> Self {
        let (program, spot) = (seen.program(), index.map(|it| seen.spot(it)));
        let usable = usable_results(program.plan, index.map(|it| program.step(it).id.as_str()));
        let earlier = usable.into_iter().rev().filter_map(|step| {
            let from = spot.or_else(|| program.outline.index(&step).map(Spot::work))?;
            Some(EarlierResults { results: Seen::sampled_parts(seen.result(&step, from)?), step })
        });
        let mut trial = Self { earlier: earlier.collect(), ..Self::default() };
        if let Some(spot) = spot {
            trial.add_item(seen, spot);
            trial.add_call(seen, spot);
        }
        trial
    }

    fn add_table(&mut self, at: TableAt, name: &str, table: &Found) -> Sampled {
        let shape = table.sampled(name);
        self.tables.push(TriedTable { at, shape: shape.clone(), rows: table.page(0, FIRST_ROWS) });
        shape
    }

    fn add_item(&mut self, seen: &Seen, spot: Spot) {
        let Some(list) = seen.items(spot.index) else { return };
        self.add_table(TableAt::Items, "items", &list);
        (self.item, self.item_number) = (Some(list.sampled_entry("item")), spot.packet);
        self.item_values = seen.item(spot).map(|item| item.fields()).unwrap_or_default();
    }

    fn add_call(&mut self, seen: &Seen, spot: Spot) {
        let (step, result) = (seen.program().step(spot.index), seen.own_result(spot.index));
        let planned = seen.program().assessment.steps[spot.index].call.as_ref();
        let is_effect = planned.is_some_and(|call| !call.action.is_read());
        for (name, written) in &seen.arguments(spot.index) {
            match seen.argument(spot.index, name) {
                // Rows that are typed in the step, such as a filter's conditions, are in its form already.
                Some(table) if table.is_table() && written.is_string() => {
                    let shape = self.add_table(TableAt::Argument { name: name.clone() }, name, &table);
                    self.arguments.push(shape);
                }
                Some(table) if table.is_table() => self.arguments.push(table.sampled(name)),
                Some(value) if is_effect => self.values.push((name.clone(), value.text(VALUE_CHARACTERS))),
                _ => {}
            }
        }
        let file = seen.table(spot.index, &TableAt::Argument { name: PATH.into() });
        self.arguments.extend(file.map(|table| table.sampled(PATH)));
        for (name, part) in result.into_iter().flat_map(Seen::parts) {
            if part.is_table() {
                self.add_table(TableAt::Result { step: step.id.clone(), name: name.clone() }, name, &part);
            } else {
                self.values.push((name.clone(), part.text(VALUE_CHARACTERS)));
            }
        }
        self.sentence = seen.tried.ending_of(spot.index).and_then(|(_, sentence)| sentence.cloned());
        self.ending =
            if result.is_some() { Some(Rehearsed::Read { output: None }) } else { ending(seen, spot) };
    }
}

/// Of a step that gave no result.
fn ending(seen: &Seen, spot: Spot) -> Option<Rehearsed> {
    let program = seen.program();
    let failure_of = |index: usize| match seen.tried.ending_of(index) {
        Some((Rehearsed::WouldFail { failure }, _)) => Some(failure),
        _ => None,
    };
    let own = seen.tried.ending_of(spot.index).map(|(ending, _)| ending);
    let list = program.fan_of(spot.index).and_then(|fan| seen.session().fan(fan)).map(|it| it.counts.total);
    let failed = program.outline.all_sources(spot.index).into_iter().find(|it| failure_of(*it).is_some());
    let reason = match (own, failed, list) {
        (Some(Rehearsed::Unknown { .. }), Some(failed), _) => {
            format!("{} would stop, so nothing comes from it yet.", program.name(&program.step(failed).id))
        }
        (None, _, Some(0)) => "Its list is empty now.".into(),
        (None | Some(Rehearsed::Skipped), _, Some(total)) if program.step(spot.index).tool.is_some() => {
            let first = if total as usize == MOST_ITEMS_TRIED { "first " } else { "" };
            format!("The conditions leave out all of the {first}{}.", words::count(total, "item"))
        }
        // That hint is for a run. Here the step is being edited.
        (Some(Rehearsed::WouldFail { failure }), ..) if failure.hint == EDIT_THE_STEP => {
            return Some(Rehearsed::WouldFail {
                failure: Failure { hint: String::new(), ..failure.clone() },
            });
        }
        _ => return own.cloned(),
    };
    Some(Rehearsed::Unknown { reason })
}
