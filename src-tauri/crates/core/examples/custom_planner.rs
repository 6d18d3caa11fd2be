//! A Rust program with its own planner: `cargo run -p countersign-core --example custom_planner`.
//!
//! It plans, signs, executes and resumes, with the database in memory.

use countersign_core::api::{Choices, Desk, StepReport};
use countersign_core::planner::{Context, Planner};
use countersign_model::plan::{Args, Plan, Step};
use countersign_model::run::RunStatus;
use countersign_model::signed::Answer;
use serde_json::json;
use std::{error::Error, fs};

/// Plans a copy of each file, and then a person's look at them.
struct Backups;

impl Planner for Backups {
    fn name(&self) -> String {
        "The backup planner".into()
    }

    fn plan(&self, context: &Context) -> countersign_core::Result<Plan> {
        context.progress("Looking for files")?;
        let found = context.call("file.list", &Args::new())?;
        let mut steps = Vec::new();
        for path in found["paths"].as_array().into_iter().flatten().filter_map(|path| path.as_str()) {
            let with =
                Args::from_iter([("from".into(), json!(path)), ("to".into(), json!(format!("{path}.bak")))]);
            // While it plans, the gate lets a planner read and nothing else.
            assert!(context.call("file.copy", &with).is_err_and(|refusal| refusal.code == "planning_mode"));
            let (id, title) = (format!("copy_{}", steps.len() + 1), format!("Copy {path}"));
            steps.push(Step { id, title, tool: Some("file.copy".into()), with, ..Step::default() });
        }
        let needs = steps.iter().map(|step| step.id.clone()).collect();
        steps.push(Step {
            id: "look".into(),
            title: "Open one of the copies".into(),
            needs,
            ..Step::default()
        });
        Ok(Plan { steps, ..Plan::default() })
    }
}

fn work(desk: Desk) -> Result<(), Box<dyn Error>> {
    let (desk, folder) = (desk.with_planner(Backups), tempfile::tempdir()?);
    fs::write(folder.path().join("notes.txt"), "Keep me")?;
    let signer = desk.init("Example Approver", "an example passphrase", folder.path())?;

    let plan = desk.create_plan("Back up my files", "Keep the originals")?;
    assert_eq!(desk.plan(&plan, None)?.content.sections.len(), 10);
    assert!(desk.execute(&plan, |_| {}).is_err(), "nothing runs unsigned");
    assert!(!folder.path().join("notes.txt.bak").exists());

    desk.approve(&signer, &plan, 1, &Choices::default(), None)?;
    let mut done = Vec::new();
    let mut on_step = |report: StepReport| done.push(format!("{} gave {}", report.step, report.output));
    let run = desk.execute(&plan, &mut on_step)?;
    assert_eq!(run.status, RunStatus::Waiting);

    desk.settle(Some(&signer), &run.run, "look", Answer::Done, "It opens")?;
    let run = desk.resume(&run.run)?.finish(&mut on_step)?;
    assert_eq!(run.status, RunStatus::Completed);
    assert_eq!(done, [r#"copy_1 gave {"path":"notes.txt.bak"}"#]);
    assert_eq!(fs::read_to_string(folder.path().join("notes.txt.bak"))?, "Keep me");
    assert!(desk.verify()?.ok);
    println!("{}", done.join("\n"));
    Ok(())
}

fn main() -> Result<(), Box<dyn Error>> {
    work(Desk::in_memory()?)
}

#[test]
fn it_works_in_memory_and_leaves_nothing() -> Result<(), Box<dyn Error>> {
    let (desk, other) = (Desk::in_memory()?, Desk::in_memory()?);
    let home = desk.home().to_owned();
    assert!(!home.join("countersign.db").exists());
    work(desk)?;
    assert!(!home.exists() && other.plans("", false)?.is_empty());
    Ok(())
}

#[test]
fn it_works_on_a_file() -> Result<(), Box<dyn Error>> {
    let home = tempfile::tempdir()?;
    work(Desk::open(home.path())?)?;
    assert_eq!(Desk::open(home.path())?.plans("", false)?[0].title, "Back up my files");
    Ok(())
}
