//! `plan …`: checking, importing, listing and exporting.

use crate::output::{BAD_INPUT, Reply, list_problems, section, table, words};
use crate::{diff, open_desk};
use clap::Subcommand;
use countersign_core::api::{Desk, host};
use countersign_core::features::intake::check_plan;
use countersign_core::{Error, Result};
use countersign_model::assess::{Assessment, PlannedCall};
use countersign_model::details::Detail;
use countersign_model::format::to_markdown;
use countersign_model::id::PlanId;
use countersign_model::material::plain;
use countersign_model::plan::{SectionKind, Step};
use countersign_model::problem::Problem;
use countersign_model::validate::is_about_secret;
use serde_json::{Value, json};
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

/// Enough to be past the importer's limit, so that it can say so, and little enough to read at once.
const READ_AT_MOST: u64 = 32 << 20;

#[derive(Subcommand)]
pub enum PlanCommand {
    #[command(flatten)]
    Planner(crate::planner::PlannerCommand),
    /// Read a plan file and report its steps, risk and problems; it stores nothing
    Check {
        /// Markdown, JSON, YAML, CSV, xlsx or docx; - is standard input
        file: PathBuf,
    },
    /// Store a plan file as a new plan, or as the next version of one
    Import {
        /// Markdown, JSON, YAML, CSV, xlsx or docx; - is standard input
        file: PathBuf,
        /// The plan to add a version to
        #[arg(long)]
        plan: Option<PlanId>,
        /// Move the keys in its requests' headers into new connections (signed)
        #[arg(long)]
        move_secrets: bool,
        /// Keep each moved key in a file in this folder, in place of the keychain
        #[arg(long, value_name = "DIR", requires = "move_secrets")]
        secret_folder: Option<PathBuf>,
    },
    /// Print a plan as Markdown
    Export {
        /// The plan's id
        plan: PlanId,
        /// The version [default: the latest]
        #[arg(long, value_name = "N")]
        version: Option<u32>,
        /// Print one HTML page with the graph, to share or print
        #[arg(long)]
        html: bool,
    },
    /// Show what changed between two versions, and whether it needs a new approval
    Diff {
        /// The plan's id
        plan: PlanId,
        /// The version to compare from
        a: u32,
        /// The version to compare to
        b: u32,
        /// Print one HTML page with the graph, to share or print
        #[arg(long)]
        html: bool,
    },
    /// Print what reviewers asked for: their answer to the latest version, and the open comments
    Feedback {
        /// The plan's id
        plan: PlanId,
    },
    /// List the plans
    List {
        /// The archived ones instead
        #[arg(long)]
        archived: bool,
    },
    /// Show a plan's actions, versions and approvals
    Show {
        /// The plan's id
        plan: PlanId,
    },
}

pub fn dispatch(command: PlanCommand, json: bool) -> Result<Reply> {
    match command {
        PlanCommand::Planner(command) => crate::planner::dispatch(command, json),
        PlanCommand::Check { file } => check(&file),
        PlanCommand::Import { file, plan, move_secrets, secret_folder } => {
            import(&open_desk()?, &file, plan.as_ref(), move_secrets, secret_folder.as_deref())
        }
        PlanCommand::Export { plan, version, html: true } => diff::page(&open_desk()?, &plan, version),
        PlanCommand::Export { plan, version, html: false } => export(&open_desk()?, &plan, version),
        PlanCommand::Diff { plan, a, b, html } => diff::diff(&open_desk()?, &plan, a, b, html),
        PlanCommand::Feedback { plan } => diff::feedback(&open_desk()?, &plan),
        PlanCommand::List { archived } => list(&open_desk()?, archived),
        PlanCommand::Show { plan } => show(&open_desk()?, &plan),
    }
}

pub fn read(file: &Path) -> Result<(String, Vec<u8>)> {
    let mut bytes = Vec::new();
    let read = match file == Path::new("-") {
        true => io::stdin().take(READ_AT_MOST).read_to_end(&mut bytes),
        false => File::open(file).and_then(|file| file.take(READ_AT_MOST).read_to_end(&mut bytes)),
    };
    read.map_err(|cause| Error::file("read", file, &cause))?;
    Ok((file.file_name().unwrap_or_default().to_string_lossy().into(), bytes))
}

fn check(file: &Path) -> Result<Reply> {
    let (name, bytes) = read(file)?;
    let desk = host::default_home().ok().map(|home| host::open_existing(&home)).transpose()?.flatten();
    let (imported, assessment) = check_plan(desk.map(|desk| desk.intake()).as_ref(), &name, &bytes)?;
    let (plan, problems) = (&imported.plan, &imported.problems);
    let title = plain(&plan.title);
    // The steps would repeat the secret.
    let steps = if problems.iter().any(is_about_secret) { String::new() } else { describe(&assessment) };
    let text = format!("{title}\n{steps}\n{}", list_problems(problems));
    let mut json = json!({
        "title": title,
        "risk": assessment.risk,
        "rollback": plan.section(SectionKind::Rollback),
        "problems": problems,
        "steps": outline(&plan.steps),
    });
    let Some(first) = problems.iter().find(|problem| Problem::is_error(problem)) else {
        return Reply::new(json, text);
    };
    json["error"] = json!({"code": "invalid_plan", "message": first.to_string(), "hint": first.hint});
    Ok(Reply::new(json, text)?.exit(BAD_INPUT))
}

fn outline(steps: &[Step]) -> Value {
    let step = |step: &Step| {
        json!({
            "id": step.id, "title": plain(&step.title), "needs": step.needs, "tool": step.tool,
            "ticked": step.ticked, "children": outline(&step.children),
        })
    };
    steps.iter().map(step).collect()
}

/// The risk, and under each step's title all that the step does.
pub fn describe(assessment: &Assessment) -> String {
    let steps = assessment.steps.iter().map(|step| {
        let heading = if step.call.is_some() { &step.title } else { &step.sentence };
        let mut lines = vec![format!("{}. {heading} [{}]", step.number, step.risk.label())];
        lines.extend(step.for_each.iter().chain(&step.condition).cloned());
        lines.extend(step.call.iter().map(|call| describe_call("", call)));
        lines.extend(step.verify.iter().map(|call| describe_call("To verify: ", call)));
        lines.extend(step.details.iter().map(describe_detail));
        if step.approval_point {
            lines.push("The run stops here for a signature.".into());
        }
        if assessment.first_irreversible.as_ref() == Some(&step.id) {
            lines.push("This is the first step that cannot be undone.".into());
        }
        lines.extend(step.undo.iter().map(|call| describe_call("To undo: ", call)));
        lines.extend(step.calls().flat_map(|call| &call.action.warnings).cloned());
        lines.join("\n")
    });
    let whole_run = section("For the whole run", assessment.details.iter().map(describe_detail));
    format!(
        "Risk: {}. {}\n{}{whole_run}",
        assessment.risk.label(),
        assessment.reason,
        section("Steps", steps)
    )
}

fn describe_call(lead: &str, call: &PlannedCall) -> String {
    let details = call.details.iter().map(|it| format!("\n  {}", describe_detail(it).replace('\n', "\n  ")));
    format!("{lead}{}{}", call.action.sentence, details.collect::<String>())
}

/// The bar keeps a line of the plan's own text from passing for one of ours.
pub fn describe_detail(Detail { label, text }: &Detail) -> String {
    format!("{label}: {}", text.replace('\n', "\n  | "))
}

fn import(
    desk: &Desk,
    file: &Path,
    plan: Option<&PlanId>,
    moves: bool,
    folder: Option<&Path>,
) -> Result<Reply> {
    let (name, bytes) = read(file)?;
    let saved = match moves {
        true => desk.intake().import_without_keys(
            &crate::passphrase::unlock(desk)?,
            plan,
            (&name, &bytes),
            folder,
        )?,
        // Any program or agent can run this, and no passphrase says who did.
        false => desk
            .intake()
            .import_plan_as(countersign_core::plans::COMMAND_LINE, plan, &name, &bytes)
            .map_err(|mut error| {
                if error.problems.iter().any(is_about_secret) {
                    error.hint += " For a key in a request's header, repeat this with --move-secrets.";
                }
                error
            })?,
    };
    let outcome = match (saved.added, saved.version, saved.material) {
        (false, ..) => "Nothing changed, so no version was added.",
        (true, 1, _) => "It is a new plan.",
        (true, _, true) => "The change is material: earlier approvals no longer count.",
        (true, _, false) => "The change is cosmetic: approvals carry over.",
    };
    let text =
        format!("{}, version {}. {outcome}\n{}", saved.plan, saved.version, list_problems(&saved.warnings));
    Reply::new(saved, text)
}

fn export(desk: &Desk, plan: &PlanId, version: Option<u32>) -> Result<Reply> {
    let view = desk.plan(plan, version)?;
    let markdown = to_markdown(&view.content);
    Reply::document(json!({"plan": plan, "version": view.version.number, "markdown": markdown}), markdown)
}

fn list(desk: &Desk, archived: bool) -> Result<Reply> {
    let plans = desk.plans("", archived)?;
    let rows = plans.iter().map(|it| {
        [it.plan.to_string(), format!("version {}", it.version), it.risk.label().into(), it.title.clone()]
    });
    let text = if plans.is_empty() {
        "There are no plans. Add one with `countersign plan import FILE`.".into()
    } else {
        table(rows).join("\n")
    };
    Reply::new(plans, text)
}

fn show(desk: &Desk, plan: &PlanId) -> Result<Reply> {
    let (view, approvals) = (desk.plan(plan, None)?, desk.approvals().of_plan(plan)?);
    let versions = view.versions.iter().map(|it| {
        [
            it.number.to_string(),
            if it.material { "material" } else { "cosmetic" }.into(),
            it.author.clone(),
            it.note.clone(),
        ]
    });
    let signed = approvals.iter().map(|it| {
        [it.approval.to_string(), format!("version {}", it.version), words(it.state), it.by.clone()]
    });
    let answers = view
        .decisions
        .iter()
        .map(|it| format!("Version {}, {}, by {}: {}", it.version, words(it.state), it.by, it.note));
    let text = [
        format!("{}\n{}", view.version.title, describe(&view.assessment)),
        section("Versions", table(versions)),
        section("Approvals", table(signed)),
        section("Answers", answers),
        section(
            "Agents' own calls",
            table(
                view.agent_calls
                    .iter()
                    .map(|it| [it.tool.clone(), countersign_model::words::one_line(&it.detail)]),
            ),
        ),
    ];
    let json = json!({
        "plan": plan, "title": view.version.title, "version": view.version.number, "risk": view.assessment.risk,
        "versions": view.versions, "approvals": approvals, "decisions": view.decisions,
        "assessment": view.assessment, "agent_calls": view.agent_calls,
    });
    Reply::new(json, text.concat())
}
