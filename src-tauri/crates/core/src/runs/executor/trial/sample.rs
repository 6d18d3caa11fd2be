//! Sends a draft's email, as its first item would get it, to the person who is editing it.
//!
//! It belongs to no run, so it is not in the register and never counts as sent before.

use super::Trial;
use super::kept::Kept;
use super::seen::Seen;
use crate::authority::gate::{self, Mode, Proposal, Site};
use crate::authority::people::{self, Roster, Signer};
use crate::authority::settings;
use crate::record::{self, events};
use crate::runs::executor::host::HomeHost;
use crate::runs::executor::planning::bad_call;
use crate::runs::{Rehearsed, Runs};
use crate::tools::Verdict;
use crate::{Code, Error, Result};
use countersign_model::email::{SEND_EMAIL, as_sample};
use countersign_model::plan::{Args, Outline};
use countersign_model::template::References;
use countersign_model::tool::Catalog;
use countersign_model::validate::ArgumentChecker;
use serde_json::json;

/// The stream of the samples that people have sent.
pub(crate) const SAMPLES: &str = "sample:";
const ADDRESS: &str = "sample-address";

impl Runs {
    /// Where the last sample went.
    pub fn sample_address(&self) -> Result<Option<String>> {
        self.store.read(|conn| settings::get(conn, ADDRESS))
    }
}

impl Trial<'_> {
    pub fn send_sample(self, signer: &Signer, step: &str, to: &str) -> Result<()> {
        let (runs, plan, to, by) = (self.runs, self.plan, to.trim(), &signer.person().name);
        let is_email =
            |index: &usize| Outline::new(self.draft).nodes[*index].step.tool.as_deref() == Some(SEND_EMAIL);
        let index = Outline::new(self.draft).index(step).filter(is_email);
        let index = index.ok_or_else(|| bad_call("Only a step that sends an email has a sample.".into()))?;
        let (tools, folder) =
            runs.store.read(|conn| Ok((runs.toolbox(conn)?, settings::folder_of(conn, plan)?)))?;
        let folder = folder.ok_or_else(people::setup_needed)?;
        // What the editor keeps has only the local reads, and may be older than the data.
        let trial = Trial { reads_afar: true, ..self };
        let with = trial.play(trial.draft, &mut Kept::default(), Some(index), &|| false, |seen, _| {
            filled_in(&seen, index).map_err(|why| Error::bad_input(Code::BadCall, why, "No sample was sent."))
        })?;
        let with = as_sample(with, to, |path| folder.join(path).exists());
        let proposal = Proposal::checked(SEND_EMAIL, with, &tools, &mut ArgumentChecker::default())
            .map_err(|why| Error::bad_input(Code::BadCall, why, "No sample was sent."))?;

        let (id, sentence) = (record::new_id::<String>("sample")?, &proposal.action.sentence);
        // As in a run, the gate is asked under the write lock, and the intent is committed before the effect.
        let admitted = runs.store.write(|tx| {
            let permit = gate::admit(Mode::Sample(&Roster::load(tx)?, signer), &proposal);
            if permit.is_ok() {
                settings::put(tx, signer, ADDRESS, Some(&to))?;
                let message = format!("{by} asked for a sample of an email of the plan {plan}: {sentence}");
                let event = json!({
                    "event": "sample_begun", "sample": id, "by": by, "key": signer.person().fingerprint,
                    "plan": plan, "step": step, "digest": proposal.digest, "sentence": sentence, "message": message,
                });
                events::append(tx, SAMPLES, &event)?;
            }
            Ok(permit)
        })?;
        let permit = match admitted {
            Ok(permit) => permit,
            Err(needs) => {
                let why: String = needs.into_iter().map(|need| need.wait.message).collect();
                let hint = "No sample was sent.";
                return runs.refuse_call(by, &proposal, Error::refused(Code::PolicyDenies, why, hint));
            }
        };
        let sent = permit.perform(&Site {
            holds_tables: false,
            tools: &tools,
            folder: &folder,
            data_folder: &runs.data_folder,
            idempotency_key: &id,
            timeout: tools.spec(SEND_EMAIL).map(|spec| spec.timeout.duration()).unwrap_or_default(),
            host: &HomeHost { home: runs, is_cancelled: &|| false },
        });
        let event = match &sent {
            Ok(_) => json!({ "event": "sample_sent", "sample": id }),
            Err(error) => json!({ "event": "sample_failed", "sample": id, "message": error.message }),
        };
        runs.store.write(|tx| events::append(tx, SAMPLES, &event))?;
        sent.map(drop).map_err(|error| {
            let code = if error.verdict == Verdict::NotDone { Code::ToolNotDone } else { Code::ToolFailed };
            Error::failed(code, error.message, error.hint)
        })
    }
}

/// The step's arguments for the first item that gets to it, without any secret. The error is a sentence.
fn filled_in(seen: &Seen, index: usize) -> std::result::Result<Args, String> {
    let (program, spot) = (seen.program(), seen.spot(index));
    let failure_of = |source: usize| match seen.tried.ending_of(source)? {
        (Rehearsed::WouldFail { failure }, _) => {
            Some(format!("{} would stop: {}", program.name(&program.step(source).id), failure.message))
        }
        _ => None,
    };
    if let Some(failure) = program.outline.all_sources(index).into_iter().find_map(failure_of) {
        return Err(failure);
    } else if program.fan_of(index).is_some() && spot.packet == 0 {
        return Err("The step's list has no item now, so there is no email to send.".into());
    }
    let with = &program.step(index).with;
    let scope = seen.scope(spot, &References::in_arguments(with));
    scope.ok_or("The email uses a result that is not known yet.")?.fill(SEND_EMAIL, with)
}
