//! Schedules as text.

use crate::output::{Reply, section, table, words};
use countersign_core::Result;
use countersign_core::features::schedules::{
    Attention, AttentionKind, Fate, JobQuestion, ScheduleState, ScheduleView, TimingPreview,
};
use countersign_model::id::ScheduleId;

pub fn list(views: &[ScheduleView]) -> Result<Reply> {
    let rows = views.iter().map(|view| {
        let news = view.attention.as_ref().map(|it| it.message.clone()).unwrap_or_default();
        [view.schedule.to_string(), view.plan.to_string(), words(view.state), view.words.clone(), news]
    });
    let none = "There are no schedules. Add one with `countersign schedule add`.";
    Reply::new(views, if views.is_empty() { none.into() } else { table(rows).join("\n") })
}

pub fn times(preview: &TimingPreview) -> Result<Reply> {
    Reply::new(preview, section(&preview.words, preview.next.iter().map(|next| &next.local)).trim_start())
}

pub fn already_done(question: &JobQuestion) -> String {
    let more = question.done_count as usize - question.done.len();
    let lines = question.done.iter().cloned().chain((more > 0).then(|| format!("and {more} more")));
    section(&format!("Already done by {}", question.run), lines)
}

pub fn one(view: &ScheduleView) -> Result<Reply> {
    let ScheduleView { schedule, title, recurrence, .. } = view;
    let mut text =
        format!("{schedule}: {title}\n{} ({}): {}\n", view.words, recurrence.timing.zone, words(view.state));
    let approval = view.approval.iter().map(|it| {
        let until = recurrence.timing.show(it.expires_at);
        format!(
            "Version {}, by {}: {}. Runs left: {}, until {until}.",
            it.version,
            it.by,
            words(it.state),
            it.runs_left
        )
    });
    text += &section("Standing approval", approval);
    let next = view.next.iter().filter(|_| view.state != ScheduleState::Removed);
    text += &section("Next times", next.map(|next| &next.local));
    let past = view.past.iter().map(|time| match (&time.passed.fate, time.status) {
        (Fate::Started { run }, Some(status)) => [time.local.clone(), format!("{run}: {}", status.label())],
        _ => [time.local.clone(), time.message.clone()],
    });
    text += &section("Earlier times", table(past));
    if let Some(question) = &view.question {
        text += &already_done(question);
        text += match question.continues {
            Some(true) => "\nThe next run is the same job, and skips that.\n",
            Some(false) => "\nThe next run is a new job, and does everything.\n",
            None => "",
        };
    }
    if let Some(attention) = &view.attention {
        text += &format!("\n{}\nNext: {}", attention.message, next_command(schedule, attention));
    }
    Reply::new(view, text)
}

pub fn next_command(schedule: &ScheduleId, attention: &Attention) -> String {
    let next = match (attention.kind, &attention.run) {
        (AttentionKind::WhichJob, _) => format!("schedule answer {schedule} --as continue|new-job"),
        (_, Some(run)) => format!("show {run}"),
        (AttentionKind::Proposed, _) => format!("schedule accept|decline {schedule}"),
        (AttentionKind::Missed, _) => format!("schedule answer {schedule} --as run|skip"),
        _ => format!("schedule sign {schedule} --version N --until DATE"),
    };
    format!("countersign {next}")
}
