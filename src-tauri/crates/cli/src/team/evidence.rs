//! `evidence`, `checkpoint` and `verify`.

use crate::output::{FAILED, Reply, section};
use crate::passphrase::unlock;
use crate::{open_desk, show};
use clap::Args;
use countersign_core::api::Desk;
use countersign_core::features::evidence::{PackScope, verify_pack};
use countersign_core::{Code, Error, Result};
use countersign_model::id::RunId;
use serde_json::json;
use std::path::{Path, PathBuf};

#[derive(Args)]
pub struct Evidence {
    /// The run's id
    #[arg(required_unless_present_any = ["since", "until", "rows"], conflicts_with_all = ["since", "until", "rows"])]
    run: Option<RunId>,
    /// The period's first day, such as 2026-11-01
    #[arg(long, value_name = "DATE")]
    since: Option<String>,
    /// The period's last day
    #[arg(long, value_name = "DATE")]
    until: Option<String>,
    /// Only these rows of the register, without the data of any other
    #[arg(long, value_name = "ROW,…", value_delimiter = ',', conflicts_with_all = ["since", "until"])]
    rows: Vec<i64>,
    /// The new folder to write
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
}

#[derive(Args)]
pub struct Verify {
    /// An evidence pack's folder, to check in place of this computer's record
    pack: Option<PathBuf>,
    /// The team's fingerprint or code, from someone you trust and not from the pack
    #[arg(long, requires = "pack")]
    fingerprint: Option<String>,
    /// A checkpoint, request, decision or pack that was kept elsewhere; repeat it for more
    #[arg(long, value_name = "FILE")]
    checkpoint: Vec<PathBuf>,
}

pub fn pack(desk: &Desk, Evidence { run, since, until, rows, out }: Evidence) -> Result<Reply> {
    let scope = PackScope { run, rows, ..PackScope::days(since.as_deref(), until.as_deref())? };
    let pack = desk.evidence().write_pack(&unlock(desk)?, &scope, &out)?;
    let text = format!(
        "Wrote {}. Read report.html in it.\nGive the auditor this fingerprint by another way: {}",
        pack.folder.display(),
        pack.fingerprint
    );
    Reply::new(pack, text)
}

pub fn checkpoint(desk: &Desk, file: &Path) -> Result<Reply> {
    let file = desk.evidence().write_checkpoint(&unlock(desk)?, file)?;
    let text = format!("Wrote {}. Keep it away from this computer.", file.display());
    Reply::new(json!({ "file": file }), text)
}

pub fn verify(Verify { pack, fingerprint, checkpoint }: Verify) -> Result<Reply> {
    let Some(pack) = pack else {
        let desk = open_desk()?;
        let mut found = desk.verify()?;
        for file in &checkpoint {
            found.problems.extend(desk.evidence().against_checkpoint(file)?);
        }
        found.ok = found.problems.is_empty();
        return show::verification(found);
    };
    let fingerprint = fingerprint.ok_or_else(|| {
        let hint = "Ask the team for theirs (`countersign team show`), and give it with --fingerprint.";
        Error::bad_input(
            Code::FingerprintNeeded,
            "Anyone can seal a pack, so it is checked against a fingerprint.",
            hint,
        )
    })?;
    let found = verify_pack(&pack, &fingerprint, &checkpoint)?;
    let text = match (&found.sealed_by, found.ok) {
        (Some(by), true) => format!(
            "The pack is intact, and {by} sealed it.\nRuns: {}. Signatures: {}. Signed outcomes: {}. Events: {}.\n",
            found.runs, found.signatures, found.outcomes, found.events
        ),
        _ => section("The pack does not hold.", &found.problems),
    } + &section("It proves", &found.proves)
        + &section("Notes", &found.notes);
    Ok(Reply::new(&found, text.trim_start())?.exit(if found.ok { 0 } else { FAILED }))
}
