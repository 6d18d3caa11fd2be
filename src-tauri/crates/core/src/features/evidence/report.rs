//! The pack's readable part: one page that needs no other program and runs no script.

use super::excerpt::{Excerpt, PROVES};
use super::pack::{Line, signature_file, version_file};
use crate::authority::approvals::Held;
use crate::authority::keys;
use crate::authority::people::Roster;
use crate::features::team::TeamView;
use crate::plans::VersionInfo;
use crate::record;
use crate::runs::register::RegisterRow;
use crate::runs::{self, FilledForm, RunView};
use countersign_model::changes::{PAGE_STYLE, html_text as text};
use countersign_model::id::ApprovalId;
use jiff::Timestamp;
use serde_json::Value;
use std::collections::HashMap;

pub(super) struct Told {
    pub view: RunView,
    pub version: VersionInfo,
    pub held: Vec<Held>,
    /// None in a pack of chosen rows, since they speak of every item.
    pub forms: Vec<FilledForm>,
}

pub(super) struct Shown<'a> {
    pub told: &'a [Told],
    /// What the signers of each approval saw.
    pub seen: &'a HashMap<ApprovalId, Excerpt>,
    /// Empty unless the pack is for chosen rows.
    pub rows: &'a [RegisterRow],
    pub lines: &'a [Line],
}

fn moment(at: Timestamp) -> String {
    at.strftime("%Y-%m-%d %H:%M:%S UTC").to_string()
}

fn table(
    heading: &str,
    columns: impl IntoIterator<Item = impl AsRef<str>>,
    rows: impl Iterator<Item = impl AsRef<[String]>>,
) -> String {
    let cells =
        |row: &[String]| row.iter().map(|cell| format!("<td>{}</td>", text(cell))).collect::<String>();
    let rows: String = rows.map(|row| format!("<tr>{}</tr>\n", cells(row.as_ref()))).collect();
    let head: String =
        columns.into_iter().map(|column| format!("<th>{}</th>", text(column.as_ref()))).collect();
    if rows.is_empty() { rows } else { format!("<h3>{heading}</h3><table><tr>{head}</tr>\n{rows}</table>\n") }
}

fn list(heading: &str, items: &[String]) -> String {
    let items: String = items.iter().map(|item| format!("<li>{}</li>", text(item))).collect();
    if items.is_empty() { items } else { format!("<h3>{heading}</h3><ul>{items}</ul>\n") }
}

fn event(line: &Line) -> [String; 3] {
    let what = line.body.as_deref().and_then(|body| serde_json::from_str::<Value>(body).ok()).map(|body| {
        let parts = ["/step", "/call/sentence", "/failure/message", "/status", "/approval", "/by"];
        let parts: Vec<&str> = parts.iter().filter_map(|part| body.pointer(part)?.as_str()).collect();
        format!("{}: {}", body["event"].as_str().unwrap_or_default().replace('_', " "), parts.join(" · "))
    });
    let what = what.as_deref().map_or("Its contents were erased.", |what| what.trim_end_matches(": "));
    [line.seq.to_string(), moment(record::time(line.at)), what.into()]
}

fn outcome(held: &Held, seen: &Excerpt) -> String {
    let effects = seen.effects.iter().map(|it| {
        let signed = if it.is_ticked { "Signed" } else { "Left out" };
        [it.label.clone(), signed.into(), it.effect.sentence.clone()]
    });
    let others = (seen.other_concerns > 0)
        .then(|| format!("Not shown, as they are about other rows: {}", seen.other_concerns));
    format!(
        "<h3>The outcome that {} signed</h3><p>{}</p>\n{}{}",
        text(&held.by),
        text(&seen.headline),
        list(
            "Concerns that were acknowledged",
            &seen.concerns.iter().cloned().chain(others).collect::<Vec<_>>()
        ),
        table("Its effects", ["Item", "Ticked", "Effect"], effects),
    )
}

fn filled(form: &FilledForm) -> String {
    let heading = format!("What {} entered at step {}, on {}", text(&form.by), form.number, moment(form.at));
    let pairs =
        |pairs: &[(String, String)]| pairs.iter().cloned().map(<[String; 2]>::from).collect::<Vec<_>>();
    let tables = form.tables.iter().map(|(title, it)| {
        let heading = if title.is_empty() { heading.clone() } else { format!("{heading}: {}", text(title)) };
        table(&heading, &it.columns, it.rows.iter().map(|row| &row.cells))
    });
    let values = table(&heading, ["Question", "Answer"], pairs(&form.values).into_iter());
    let files = table(
        &format!("The files given at step {}", form.number),
        ["File", "SHA-256"],
        pairs(&form.files).into_iter(),
    );
    [values, tables.collect(), files].concat()
}

fn row(row: &RegisterRow) -> [String; 6] {
    let (paid, result) = (row.paid().map(|it| it.to_string()).unwrap_or_default(), row.result.label().into());
    [row.row.to_string(), moment(row.at), paid, result, row.signers.join(" and "), row.sentence.clone()]
}

fn run(Told { view, version, held, forms }: &Told, shown: &Shown, lines: &[&Line]) -> String {
    let signatures = held.iter().flat_map(|one| {
        one.signatures.iter().enumerate().map(|(position, it)| {
            let file = signature_file(&one.approval.id, position);
            [it.name.clone(), keys::code(&it.key), moment(it.signed_at), moment(it.expires), file]
        })
    });
    let it = &view.audit;
    let audit = [
        list("Approved", &it.approved),
        list("Done", &it.done),
        list("Checked", &it.checked),
        list("What differed", &it.differed),
    ];
    let as_signed = view.as_signed.iter().map(|it| {
        format!("<p><strong>{}</strong></p>\n{}", text(&it.line), list("The differences", &it.differences))
    });
    // The summary speaks of every item.
    let summary = match shown.rows {
        [] => as_signed.chain(audit).collect(),
        rows => {
            let columns = ["Row", "When", "Amount", "Result", "Signed by", "What"];
            table("The chosen rows", columns, rows.iter().filter(|it| it.run == view.run).map(row))
        }
    };
    let outcomes = held.iter().filter_map(|one| Some(outcome(one, shown.seen.get(&one.approval.id)?)));
    format!(
        "<section><h2>{}</h2><dl class=\"facts\"><dt>Run</dt><dd>{}</dd><dt>Outcome</dt><dd>{}</dd>\
         <dt>Started</dt><dd>{}, by {}</dd><dt>Risk</dt><dd>{}</dd>\
         <dt>Plan</dt><dd><a href=\"{}\">Version {}</a>, saved by {} on {}</dd></dl>\n{}{}{}</section>\n",
        text(&view.title),
        text(&view.run),
        view.status.label(),
        moment(view.started_at),
        text(&view.started_by),
        view.risk.label(),
        version_file(&version.content, "html"),
        version.number,
        text(&version.author),
        moment(version.saved_at),
        summary + &forms.iter().map(filled).collect::<String>() + &outcomes.collect::<String>(),
        table("Signatures", ["Who", "Key", "Signed", "Until", "File"], signatures),
        table("Events", ["No.", "When", "What"], lines.iter().map(|line| event(line))),
    )
}

pub(super) fn page(roster: &Roster, shown: &Shown, now: Timestamp) -> String {
    let (told, is_whole) = (shown.told, shown.rows.is_empty());
    let lines = shown.lines.iter().filter(|line| is_whole || line.body.is_some());
    let proves = if is_whole { String::new() } else { PROVES.map(|it| format!("<p>{it}</p>\n")).concat() };
    let team = TeamView::new(roster, now);
    let people = team.members.iter().flat_map(|member| {
        let role = if member.removed { "Removed".into() } else { format!("{:?}", member.role) };
        member.keys.iter().map(move |key| {
            [
                member.name.clone(),
                role.clone(),
                member.groups.join(", "),
                key.code.clone(),
                format!("{:?}", key.state),
            ]
        })
    });
    let mut by_run: HashMap<&str, Vec<&Line>> = HashMap::new();
    for (run, line) in lines.filter_map(|line| Some((line.stream.strip_prefix(runs::PREFIX)?, line))) {
        by_run.entry(run).or_default().push(line);
    }
    let runs: String =
        told.iter().map(|it| run(it, shown, by_run.get(&*it.view.run).map_or(&[], Vec::as_slice))).collect();
    let rules: Vec<String> = team.rules.iter().map(|rule| rule.sentence.clone()).collect();
    format!(
        "<!doctype html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\
         <meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">\
         <title>Evidence</title><style>{PAGE_STYLE} main {{ max-width: 60rem; }} table {{ width: 100%; font-size: .85rem; }} \
         td:not(:last-child) {{ white-space: nowrap; }}</style></head>\n\
         <body><main><h1>Evidence</h1><dl class=\"facts\"><dt>Runs</dt><dd>{}</dd><dt>Made</dt><dd>{}, by {}</dd>\
         <dt>Team</dt><dd>{}<br>{}</dd></dl>\
         <p>This page proves nothing by itself. Get the team's fingerprint from someone you trust, not from here, and run \
         <code>countersign verify FOLDER --fingerprint FINGERPRINT</code>, which checks every file of this folder.</p>\n\
         {proves}{runs}<section><h2>People and policy</h2>{}{}{}</section></main></body></html>\n",
        told.len(),
        moment(now),
        text(&roster.person.name),
        team.code,
        team.fingerprint,
        table("People and their keys", ["Who", "Role", "Groups", "Key", "State"], people),
        list("The policy when the pack was made", &rules),
        table(
            "Changes",
            ["When", "What"],
            team.log.iter().rev().map(|it| [moment(it.at), it.sentence.clone()])
        ),
    )
}
