//! `form` and `fill`: the questions of a step that asks a person, and their answers.

use crate::args::{Watch, key_and_value};
use crate::output::{Reply, section};
use crate::{passphrase, run};
use countersign_core::Result;
use countersign_core::api::Desk;
use countersign_core::runs::{StepForm, refuse_faults};
use countersign_model::id::RunId;
use countersign_model::plan::Question;
use countersign_model::run::form::FormTable;

#[derive(clap::Args)]
pub struct Step {
    /// The run's id
    run: RunId,
    /// The step's id or number
    step: String,
}

#[derive(clap::Args)]
pub struct Fill {
    #[command(flatten)]
    at: Step,
    /// An answer; repeat it for more. NAME#3 is row 3, NAME#3.reason its reason, and NAME every other row
    #[arg(long, value_name = "NAME=VALUE", value_parser = key_and_value)]
    value: Vec<(String, String)>,
    #[command(flatten)]
    watch: Watch,
}

fn rows(table: &FormTable) -> impl Iterator<Item = String> {
    table.rows.iter().map(|row| {
        let cells = table.columns.iter().zip(&row.cells).map(|(column, cell)| format!("{column}: {cell}"));
        format!("#{}  {}", row.number, cells.collect::<Vec<_>>().join(", "))
    })
}

pub fn show(desk: &Desk, Step { run, step }: &Step) -> Result<Reply> {
    let form = desk.runs().form(run, step)?;
    Reply::new(&form, describe(&form, &format!("fill {run} {step}")).trim_start())
}

/// `command` answers it.
pub fn describe(form: &StepForm, command: &str) -> String {
    let line = |it: &Question| format!("{}  {} ({})", it.name, it.label(), it.wanted(&|_| "its rows".into()));
    let mut text = section("Questions", form.questions.iter().map(line));
    text.extend(form.tables.iter().map(|(name, table)| section(&format!("Rows of {name}"), rows(table))));
    text.extend(form.items.iter().map(|table| section("Asked for each of", rows(table))));
    let of_rows = match (form.tables.keys().next(), &form.items) {
        (Some(name), _) => format!(" --value '{name}#1=approved' --value '{name}#1.reason=…'"),
        (None, Some(_)) => " --value 'NAME#ROW=…'".into(),
        (None, None) => String::new(),
    };
    text + &format!("\nNext: countersign {command} --value NAME=…{of_rows}")
}

pub fn fill(desk: &Desk, Fill { at: Step { run, step }, value, watch }: &Fill, json: bool) -> Result<Reply> {
    let typed = value.iter().cloned().collect();
    // Nobody is asked for a passphrase only to be told of a slip.
    refuse_faults(&desk.runs().form_faults(run, step, &typed)?)?;
    run::drive(
        desk,
        desk.runs().fill_in(&passphrase::unlock(desk)?, run, step, &typed)?,
        watch.mode(json),
        None,
    )
}
