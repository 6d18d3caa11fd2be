//! `register`: the payments, messages and changes of all runs.

use super::filters::{Format, Period, Writing, named};
use super::lists;
use crate::output::{Reply, table};
use clap::Args;
use countersign_core::Result;
use countersign_core::api::Desk;
use countersign_core::runs::register::{EffectResult, RegisterQuery, RegisterRow};
use countersign_model::id::{PlanId, RunId};
use countersign_model::outcome::Deed;
use serde_json::json;

#[derive(Args)]
pub struct Register {
    #[command(flatten)]
    writing: Writing,
    #[command(flatten)]
    filters: RegisterFilters,
}

#[derive(Args)]
#[command(next_help_heading = "Filters")]
struct RegisterFilters {
    /// Words and "quoted phrases" in what was sent, its item, the run's inputs and the plan's title
    #[arg(long, value_name = "WORDS", allow_hyphen_values = true)]
    search: Option<String>,
    /// Only what this plan's runs did
    #[arg(long)]
    plan: Option<PlanId>,
    /// Only what this run did
    #[arg(long)]
    run: Option<RunId>,
    /// Any of payment, refund, email, request, database_change, deletion, permission, deployment, command,
    /// model_call, file_written, file_copied, file_moved, file_deleted
    #[arg(long, value_name = "KIND,…", value_delimiter = ',', value_parser = named::<Deed>)]
    kind: Vec<Deed>,
    /// Any of done, settled, failed, unknown, undone, under_way, tried_again
    #[arg(long, value_name = "RESULT,…", value_delimiter = ',', value_parser = named::<EffectResult>)]
    result: Vec<EffectResult>,
    /// Only what this person signed for
    #[arg(long, value_name = "NAME")]
    signer: Option<String>,
    #[command(flatten)]
    period: Period,
}

pub fn list(desk: &Desk, Register { writing, filters }: Register) -> Result<Reply> {
    let (RegisterFilters { search, plan, run, kind, result, signer, period }, mut query) =
        (filters, RegisterQuery::default());
    (query.search, query.plan, query.run) = (search.unwrap_or_default(), plan, run);
    (query.kind, query.result, query.signer) = (kind, result, signer);
    (query.since, query.until, query.last_days) = (period.since, period.until, period.last_days);
    Period::check(query.since, query.until)?;
    let (register, limit) = (desk.history().register(), writing.limit.unwrap_or(u32::MAX));
    if writing.output.is_some() || !matches!(writing.format, None | Some(Format::Table)) {
        return lists::list(&register.export(&query, limit)?, &writing, "", cells);
    }
    let (rows, totals) = (register.find(&query, None, limit)?.rows, register.totals(&query)?);
    let text = match totals.rows {
        0 if query == RegisterQuery::default() => "No run has paid, sent or changed anything yet.".into(),
        0 => "Nothing in the register fits.".into(),
        _ => format!("{}\n\n{}", table(rows.iter().map(cells)).join("\n"), totals.sentence)
            .trim_start()
            .to_owned(),
    };
    Reply::new(json!({ "rows": rows, "totals": totals }), text)
}

fn cells(row: &RegisterRow) -> [String; 8] {
    let (kind, undo) = (crate::output::words(row.kind), if row.is_undo { " (undo)" } else { "" });
    [
        row.row.to_string(),
        format!("{:.0}", row.at),
        kind + undo,
        if row.erased { row.sentence.clone() } else { row.to.replace('\n', " ") },
        row.label.replace('\n', " "),
        row.paid().map(|it| it.to_string()).unwrap_or_default(),
        row.result.label().into(),
        row.signers.join(" and "),
    ]
}
