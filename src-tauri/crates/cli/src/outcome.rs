//! `rehearse`, and showing an outcome before it is signed.

use crate::args::{Job, OutcomeChoice};
use crate::output::{Reply, section};
use countersign_core::api::{Choices, Desk};
use countersign_core::runs::{OpenOutcome, OutcomeWork, Rehearsal, Rehearsed, Spend, unacknowledged};
use countersign_core::{Code, Error, Result};
use countersign_model::id::PlanId;
use countersign_model::outcome::view::{EffectQuery, EffectRow, EffectTable, NewRun, OutcomeOf};
use countersign_model::outcome::{Concern, OutcomeReport, Preview, SignedOutcome};

/// `--json` gives all of them.
const MOST_SHOWN: u32 = 200;

#[derive(serde::Serialize)]
struct Told<'a> {
    #[serde(flatten)]
    outcome: OutcomeReport<'a>,
    #[serde(flatten)]
    rehearsal: Rehearsal,
}

pub fn work_out(desk: &Desk, of: &OutcomeOf) -> Result<(OpenOutcome, Rehearsal)> {
    desk.runs().work_out(of, Spend::WithinBudget, &OutcomeWork::default())
}

pub fn of_choices(plan: &PlanId, version: u32, choices: &Choices) -> OutcomeOf {
    let Choices { inputs, scope, carry, again, .. } = choices.clone();
    OutcomeOf::Plan(NewRun { plan: plan.clone(), version: Some(version), inputs, scope, carry, again })
}

pub fn rehearse(desk: &Desk, job: &Job, json: bool) -> Result<Reply> {
    let inputs = job.inputs.checked(desk, &job.plan, job.version)?;
    let new = NewRun { plan: job.plan.clone(), version: job.version, inputs, ..NewRun::default() };
    let (open, rehearsal) = work_out(desk, &OutcomeOf::Plan(new))?;
    if json {
        return Reply::large(&Told { outcome: open.report(usize::MAX), rehearsal });
    }
    Reply::new(
        (),
        format!("{}{}\nNothing was changed.", describe(&open), describe_rehearsal(&rehearsal)).trim_start(),
    )
}

impl OutcomeChoice {
    /// Where there is no batch, only an outcome has items.
    pub fn require_outcome(&self) -> Result<()> {
        if self.bind_rehearsal || (self.leave_out.is_empty() && self.include.is_empty()) {
            return Ok(());
        }
        Err(Error::bad_input(
            Code::Usage,
            "Only a batch or an outcome has items to choose from.",
            "Add --bind-rehearsal.",
        ))
    }

    /// Applies the choice to the outcome's ticks, and gives what is to be signed.
    pub fn apply(&self, open: &mut OpenOutcome) -> SignedOutcome {
        let to_sign = &mut open.to_sign;
        to_sign.left_out.retain(|item| !self.include.contains(item));
        to_sign.left_out.extend(&self.leave_out);
        let accepted = to_sign.concerns_of(&open.outcome).into_iter().filter(|_| self.accept_concerns);
        to_sign.concerns = accepted.map(|it| it.key).collect();
        to_sign.clone()
    }
}

/// Makes the choices cover any outcome that is like today's, and gives that in words.
pub fn bound(
    desk: &Desk,
    plan: &PlanId,
    version: u32,
    choices: &mut Choices,
    accept_concerns: bool,
) -> Result<String> {
    let (open, _) = work_out(desk, &of_choices(plan, version, choices))?;
    let unfit =
        |message: &str| Error::bad_input(Code::Binding, message, "Sign the schedule with limits instead.");
    let mut bounds =
        open.outcome.bounds().ok_or_else(|| unfit("Part of today's outcome cannot be known."))?;
    if let Some(concern) = open.outcome.concerns.first().filter(|_| !accept_concerns) {
        return Err(unacknowledged(&concern.sentence));
    }
    match (choices.limits.max_amount.take(), bounds.totals.as_mut_slice()) {
        (Some(most), [total]) => total.amount = most,
        (Some(_), _) => {
            return Err(unfit("Today's outcome does not pay in just one currency, so the amount has none."));
        }
        (None, _) => {}
    }
    let text = describe(&open) + &section("Each run may have", [bounds.in_words()]);
    choices.bounds = Some(bounds);
    Ok(text)
}

pub fn describe_concerns(concerns: &[Concern]) -> String {
    section("Concerns", concerns.iter().map(|concern| &concern.sentence))
}

pub fn describe(open: &OpenOutcome) -> String {
    let summary = open.summary();
    let funnels = summary.funnels.iter().filter(|it| it.stages.len() > 1).map(|funnel| {
        funnel.stages.iter().map(|it| format!("{} ({})", it.count, it.title)).collect::<Vec<_>>().join(" → ")
    });
    let tables: String = summary.tables.iter().map(|table| describe_table(open, table)).collect();
    [
        section("What is different", summary.difference.iter().flat_map(|it| &it.sentences)),
        format!("\n{}\n{}", summary.headline, summary.undoing).trim_end().to_owned() + "\n",
        describe_concerns(&summary.concerns),
        section("Not known yet", summary.unknowns.iter().map(|it| &it.why)),
        section("Approval points that this answers", &summary.points),
        section("How the list came to be", funnels),
        tables,
    ]
    .concat()
}

fn describe_table(open: &OpenOutcome, table: &EffectTable) -> String {
    let page =
        open.page(&EffectQuery { step: table.step.clone(), limit: MOST_SHOWN, ..EffectQuery::default() });
    let line = |row: &EffectRow| {
        let item = row.item.map(|number| format!("{number}. {}: ", row.label)).unwrap_or_default();
        let fate = match (&row.failure, row.ticked) {
            (_, false) => "LEFT OUT. ",
            (Some(_), _) => "WILL FAIL. ",
            (None, _) => "",
        };
        row.notes.iter().fold(format!("{item}{fate}{}", row.sentence), |text, note| format!("{text}\n{note}"))
    };
    let origins = table
        .columns
        .iter()
        .flat_map(|column| column.origins.iter().map(|it| format!("{}: {}", column.name, it.sentence)));
    let more = (page.total > MOST_SHOWN).then(|| format!("and {} more", page.total - MOST_SHOWN));
    let heading = format!("Step {} ({}): {} of {}", table.number, table.title, table.ticked, page.total);
    section(&heading, origins.chain(page.rows.iter().map(line)).chain(more))
}

pub fn describe_rehearsal(rehearsal: &Rehearsal) -> String {
    let steps = rehearsal.steps.iter().map(|step| {
        let detail = match &step.outcome {
            Rehearsed::Read { .. } => "This was read.".into(),
            Rehearsed::WouldDo { preview: Some(preview) } => describe_preview(preview),
            Rehearsed::Skipped => "This would be skipped.".into(),
            Rehearsed::Unknown { reason } => format!("Not known yet. {reason}"),
            Rehearsed::WouldFail { failure } => format!("This would fail. {}", failure.message),
            _ => String::new(),
        };
        let among = rehearsal
            .items
            .get(&step.id)
            .map(|count| format!(" (the first of {count} items)"))
            .unwrap_or_default();
        format!("{}. {}{among}\n{detail}", step.number, step.sentence).trim_end().to_string()
    });
    let verdict = |(text, holds): &(String, bool)| {
        format!("{}: {text}", if *holds { "Holds" } else { "Does not hold" })
    };
    section("Rehearsal", steps) + &section("Assumptions", rehearsal.assumptions.iter().map(verdict))
}

fn describe_preview(preview: &Preview) -> String {
    match preview {
        Preview::Diff { diff: text, .. } | Preview::Changes { text, .. } | Preview::Text { text } => {
            text.clone()
        }
        Preview::Message { fields, body } => {
            fields.iter().map(|(label, value)| format!("{label}: {value}\n")).collect::<String>() + body
        }
        Preview::Rows { columns, rows, total } => {
            let lines: String = [columns].into_iter().chain(rows).map(|row| row.join(" | ") + "\n").collect();
            format!("{lines}Rows: {total}")
        }
        _ => String::new(),
    }
}
