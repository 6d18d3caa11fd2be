//! A step that asks a person: what it asks about, and whether the run has to wait there.

use super::fan_out::has_work;
use super::next::give_up;
use super::{Next, Session};
use crate::Result;
use crate::authority::gate::Spot;
use crate::authority::gate::program::EDIT_THE_STEP;
use countersign_model::digest::of_value;
use countersign_model::run::form::{MOST_ROWS_ASKED, RowsToDecide, without_asking};
use countersign_model::run::{Attempt, Earlier, Failure, RunEvent, Stored, WaitReason};
use countersign_model::template::{References, Scope};
use countersign_model::value::blanks_in;
use serde_json::{Value, json};

/// What the questions are about, at one spot.
pub(crate) struct Matter {
    pub spot: Spot,
    /// Null unless the step is repeated.
    pub item: Value,
    pub tables: RowsToDecide,
    /// Of the questions, the item and the tables.
    pub digest: String,
}

impl Session<'_> {
    pub(super) fn ask(&self, spot: Spot, scope: Scope) -> Result<Next> {
        let (step, target) = (self.program.step(spot.index), self.program.target(spot));
        let is_blank = |rows: &str| {
            scope.value(rows).is_ok_and(|it| it.as_str().is_some_and(|it| blanks_in(it).next().is_some()))
        };
        if self.imagined.is_some() && step.tables_to_decide().any(is_blank) {
            return Ok(self.wait_for_person(spot, WaitReason::Questions));
        }
        let matter = match self.matter(spot, &scope)? {
            Ok(matter) => matter,
            Err(why) => {
                return Ok(self.pass_over(spot.index, give_up(target, Failure::new(why, EDIT_THE_STEP))));
            }
        };
        let earlier = self.log.state.earlier.same(&step.id, None, &matter.digest);
        let next = if let Some(output) = without_asking(&step.ask, &matter.tables) {
            match self.program.check(spot.index, scope, &output.clone().into()) {
                Ok(()) => {
                    let output = Some(Stored::Value(output));
                    Next::Record(RunEvent::StepFinished(Attempt { output, ..Attempt::bare(target) }))
                }
                Err(failure) => give_up(target, failure),
            }
        } else if let Some((work, _)) = earlier.filter(|(_, work)| work.output.is_some()) {
            Next::Record(RunEvent::StepKept { target, work, failure: None })
        } else {
            return Ok(self.wait_for_person(spot, WaitReason::Questions));
        };
        Ok(self.pass_over(spot.index, next))
    }

    /// The inner error is a sentence.
    fn matter(&self, spot: Spot, scope: &Scope) -> Result<Result<Matter, String>> {
        let (step, mut tables) = (self.program.step(spot.index), RowsToDecide::new());
        for (question, rows) in step.ask.iter().filter_map(|it| Some((it, it.rows.as_deref()?))) {
            let texts = match scope.items(rows, MOST_ROWS_ASKED) {
                Ok(texts) => texts,
                Err(why) => return Ok(Err(why)),
            };
            let rows = texts.iter().map(|it| serde_json::from_str(it)).collect::<Result<Vec<Value>, _>>()?;
            if let Err(why) = question.require_columns(&rows) {
                return Ok(Err(why));
            }
            tables.insert(question.name.clone(), rows);
        }
        let items = self.program.fan_of(spot.index).map(|fan| self.items(fan)).transpose()?;
        let item = items.map(|items| items.item(spot.packet)).unwrap_or_default();
        let digest = of_value(&json!([Earlier::definition_of(step), item, tables]));
        Ok(Ok(Matter { spot, item, tables, digest }))
    }

    /// All that the step waits to be answered about: one matter, or one for each item that has come as far.
    ///
    /// It does not ask the gate, so an approval that has expired meanwhile costs nobody their answers.
    pub(crate) fn open_matters(&self, index: usize) -> Result<Vec<Matter>> {
        let spots: Vec<Spot> = match self.program.fan_of(index) {
            None => vec![Spot::work(index)],
            Some(fan) => {
                let before = || self.program.members(fan).iter().copied().take_while(|it| *it != index);
                let is_at_step = |spot: &Spot| {
                    let is_behind = |it: usize| {
                        !has_work(self.program.step(it)) || self.is_finished(Spot { index: it, ..*spot })
                    };
                    self.fan(fan).is_some_and(|fan| fan.end_of(spot.packet).is_none())
                        && !self.is_finished(*spot)
                        && before().all(is_behind)
                };
                let all = self.items(fan)?.packets().map(|packet| Spot { packet, ..Spot::work(index) });
                all.filter(is_at_step).take(MOST_ROWS_ASKED).collect()
            }
        };
        let (named, mut matters) = (References::in_step(self.program.step(index)).steps, Vec::new());
        for spot in spots {
            if let Ok(scope) = self.scope_at(spot, &named)? {
                matters.extend(self.matter(spot, &scope)?.ok());
            }
        }
        Ok(matters)
    }
}
