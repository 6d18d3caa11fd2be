//! From a draft to a version, together with whatever version arrived meanwhile.

use super::{Draft, Drafts, load, stale, write};
use crate::authority::people;
use crate::plans::{self, NewVersion, Saved, VersionInfo};
use crate::{Code, Error, Result};
use countersign_model::edit::{Choice, Collision, Merged, merge};
use countersign_model::id::PlanId;
use countersign_model::plan::{Plan, Step};
use countersign_model::problem::Problem;
use countersign_model::validate::validate;
use serde::{Deserialize, Serialize};
use specta::Type;
use std::collections::BTreeMap;

/// Answers to the collisions with one version. They do not count against a later one.
#[derive(Debug, Clone, Deserialize, Type)]
pub struct Resolution {
    pub version: u32,
    pub choices: BTreeMap<String, Choice>,
}

#[derive(Debug, Clone, Serialize, Type)]
#[serde(tag = "outcome", rename_all = "snake_case")]
#[non_exhaustive]
pub enum SaveOutcome {
    Saved {
        saved: Saved,
        merged_with: Option<u32>,
    },
    /// Nothing was saved, and the draft is as it was.
    Collided {
        with: VersionInfo,
        collisions: Vec<Collision>,
    },
    /// The two edits together have errors that neither had. The draft now holds both, to be put right.
    MergedWithErrors {
        draft: Box<Draft>,
    },
}

impl Drafts {
    /// Saves that revision of the draft as the plan's next version.
    pub fn save_version(
        &self,
        plan: &PlanId,
        revision: u32,
        note: &str,
        resolution: Option<Resolution>,
    ) -> Result<SaveOutcome> {
        self.store.write(|tx| {
            let (history, tools) = (plans::editable(tx, plan)?, self.toolbox(tx)?);
            let (mut draft, latest) = (load(tx, &history)?, history.latest());
            if draft.revision != revision {
                return Err(stale());
            }
            if draft.source.is_some() {
                let hint = "Correct it in the source view, or discard what was typed there.";
                return Err(Error::bad_input(
                    Code::UnreadSource,
                    "The source cannot be read as a plan.",
                    hint,
                ));
            }
            trim_prose(&mut draft.content);
            let merged_with = (draft.base != latest.number).then_some(latest.number);
            if merged_with.is_some() {
                let choices = resolution.filter(|it| it.version == latest.number).map(|it| it.choices);
                let (base, theirs) = (history.content(tx, draft.base)?, history.content(tx, latest.number)?);
                let Merged { plan: content, collisions } =
                    merge(&base, &draft.content, &theirs, &choices.unwrap_or_default())?;
                if !collisions.is_empty() {
                    return Ok(SaveOutcome::Collided { with: latest.clone(), collisions });
                }
                draft = Draft { base: latest.number, content, ..draft };
                if validate(&draft.content, &tools).iter().any(Problem::is_error) {
                    draft.revision = write(tx, &draft, true)?;
                    return Ok(SaveOutcome::MergedWithErrors { draft: Box::new(draft) });
                }
            }
            let new = NewVersion {
                plan: Some(plan),
                content: &draft.content,
                base: Some(draft.base),
                author: &people::author(tx)?,
                note: note.trim(),
                source: None,
            };
            let saved = plans::save(tx, &tools, new)?;
            write(tx, &draft, false)?;
            Ok(SaveOutcome::Saved { saved, merged_with })
        })
    }
}

/// Drops the white space that typing leaves around text, which Markdown has no plain way to write.
fn trim_prose(plan: &mut Plan) {
    fn trim(text: &mut String) {
        // Spaces at the start of the first line can make it code.
        *text = text.trim_end().trim_start_matches('\n').into();
    }
    fn trim_step(step: &mut Step) {
        step.title = step.title.trim().into();
        trim(&mut step.description);
        step.children.iter_mut().for_each(trim_step);
    }
    plan.title = Some(plan.title.trim()).filter(|title| !title.is_empty()).unwrap_or("Untitled plan").into();
    trim(&mut plan.intro);
    plan.sections.iter_mut().for_each(|section| trim(&mut section.body));
    plan.steps.iter_mut().for_each(trim_step);
}
