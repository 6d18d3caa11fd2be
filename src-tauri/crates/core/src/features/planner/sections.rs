//! The ten sections. What follows from the steps is worked out here, not taken from a planner's word.

use super::{Context, text};
use countersign_model::assess::{Assessment, Reversal, StepAssessment, assess};
use countersign_model::plan::{Args, Outline, Plan, Section, SectionKind};
use countersign_model::tool::Catalog;
use countersign_model::words::{one_line, shortened};

const LONGEST_TITLE: usize = 80;
pub(super) const DERIVED: [SectionKind; 3] =
    [SectionKind::ToolsRequired, SectionKind::ApprovalPoints, SectionKind::Rollback];

/// Replaces a standard section's text, or adds the section in its usual place.
pub(super) fn set(plan: &mut Plan, kind: SectionKind, body: &str) {
    let rank = |kind| SectionKind::STANDARD.iter().position(|(standard, _)| *standard == kind);
    if let Some(section) = plan.sections.iter_mut().find(|section| section.kind == kind) {
        section.body = body.trim().into();
    } else if let Some(own) = rank(kind) {
        let later = plan.sections.iter().position(|section| rank(section.kind) > Some(own));
        let section =
            Section { kind, heading: SectionKind::STANDARD[own].1.into(), body: body.trim().into() };
        plan.sections.insert(later.unwrap_or(plan.sections.len()), section);
    }
}

/// Gives a new plan a title, and each section that the planner left out.
pub(super) fn complete(plan: &mut Plan, context: &Context) {
    if context.revision().is_some() {
        return;
    }
    if plan.title.trim().is_empty() {
        plan.title = shortened(&one_line(context.goal()), LONGEST_TITLE);
    }
    for (kind, _) in SectionKind::STANDARD {
        if plan.section(kind).is_none() {
            let body =
                if kind == SectionKind::Objective { objective(context) } else { derive(kind, plan, context) };
            set(plan, kind, &body);
        }
    }
}

pub(super) fn objective(context: &Context) -> String {
    match context.constraints() {
        "" => context.goal().into(),
        constraints => format!("{}\n\nConstraints: {constraints}", context.goal()),
    }
}

/// What can be said in a section from the steps alone.
pub(super) fn derive(kind: SectionKind, plan: &Plan, context: &Context) -> String {
    let assessment = assess(plan, &Args::new(), &context.toolbox);
    let steps = || assessment.steps.iter();
    let (body, otherwise) = match kind {
        SectionKind::Steps => (String::new(), ""),
        SectionKind::Scope => (String::new(), "Only the steps below."),
        SectionKind::Risks => (text::bullets([&assessment.reason]), ""),
        SectionKind::ToolsRequired => {
            let tools = steps().flat_map(StepAssessment::calls).filter_map(|call| {
                let title = &context.toolbox.spec(&call.tool)?.title;
                let connection = call.with.get("connection").and_then(|name| name.as_str());
                Some(connection.map_or_else(|| title.clone(), |name| format!("{title} ({name})")))
            });
            (text::bullets(tools), "None: people do every step.")
        }
        SectionKind::ApprovalPoints => (approval_points(&assessment), "None: the plan only reads."),
        SectionKind::Validation => {
            let expected = Outline::new(plan).nodes.into_iter();
            let lines =
                expected.filter_map(|it| Some(format!("Step {}: {}", it.number, it.step.expect.as_ref()?)));
            (text::bullets(lines), "A person looks at each step's result.")
        }
        SectionKind::Rollback => {
            (text::bullets(steps().filter_map(way_back)), "Nothing is changed, so there is nothing to undo.")
        }
        SectionKind::DoneCondition => (String::new(), "Every step has finished."),
        _ => (String::new(), "None were stated."),
    };
    if body.is_empty() { otherwise.into() } else { body }
}

fn approval_points(assessment: &Assessment) -> String {
    let stops = assessment.steps.iter().filter_map(|step| match step.approval_point {
        true => Some(format!("Step {} waits for a signature of its own.", step.number)),
        false => (step.calls().any(|call| call.asks))
            .then(|| format!("Step {} asks again once its real values are known.", step.number)),
    });
    let first = assessment.needs_approval().then(|| "One approval, before the run starts.".to_owned());
    text::bullets(first.into_iter().chain(stops))
}

fn way_back(step: &StepAssessment) -> Option<String> {
    let way = match step.reversal {
        Reversal::NotNeeded => return None,
        Reversal::BuiltIn => "can be undone by Countersign",
        Reversal::Planned => "has an undo of its own",
        Reversal::ByHand => "is done by a person, and only a person can undo it",
        Reversal::Impossible => "cannot be undone",
    };
    Some(format!("Step {} {way}.", step.number))
}
