//! What a pack that holds proves, for someone who has never used Countersign.

use super::PackVerification;
use countersign_model::material::plain;
use countersign_model::words;
use jiff::Timestamp;

/// More would bury the rest. The report has them all.
const RUNS_TOLD: usize = 20;

pub(super) struct RunStory {
    title: String,
    began: Timestamp,
    signers: Vec<String>,
    pub effects: u32,
}

fn day(at: Timestamp) -> String {
    at.to_zoned_datetime(jiff::tz::TimeZone::system()).strftime("%-d %B %Y").to_string()
}

impl RunStory {
    pub(super) fn new(title: &str, began: Timestamp) -> Self {
        Self { title: plain(title), began, signers: Vec::new(), effects: 0 }
    }

    pub(super) fn add_signers<'a>(&mut self, names: impl Iterator<Item = &'a String>) {
        for name in names {
            if !self.signers.contains(name) {
                self.signers.push(name.clone());
            }
        }
    }

    fn sentence(&self, is_excerpt: bool) -> String {
        let Self { title, began, signers, effects } = self;
        let signed = match signers.is_empty() {
            true => "needed no approval".into(),
            false => format!("was approved by {}", words::list(signers)),
        };
        let made = match *effects {
            _ if is_excerpt => String::new(),
            0 => " It sent, paid and changed nothing.".into(),
            some => format!(
                " Its record shows {} to send, pay or change something.",
                words::count(some, "attempt")
            ),
        };
        format!("“{title}” ran on {}, and {signed}.{made}", day(*began))
    }
}

pub(super) fn proven(
    found: &PackVerification,
    sealed_at: Timestamp,
    runs: &[RunStory],
    is_excerpt: bool,
) -> Vec<String> {
    let by = found.sealed_by.as_deref().unwrap_or_default();
    let mut all = vec![format!(
        "{by}, of the team with that code, sealed it on {}. Nothing in it has changed since.",
        day(sealed_at)
    )];
    if found.signatures > 0 {
        all.push("Each signature is genuine, is on the plan as the pack shows it, and met the team's rules of its day.".into());
        all.push("Nothing that it shows was sent, paid or changed without an approval in force.".into());
    }
    all.extend(
        (found.outcomes > 0).then(|| "It holds what the signers were shown before they signed.".into()),
    );
    all.extend(runs.iter().take(RUNS_TOLD).map(|run| run.sentence(is_excerpt)));
    let more = runs.len().saturating_sub(RUNS_TOLD);
    all.extend((more > 0).then(|| format!("The report has {} more.", words::count(more, "run"))));
    all
}
