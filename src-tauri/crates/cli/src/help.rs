//! Lists the commands by job, which clap does not do by itself.

use clap::Command;

const JOBS: &[(&str, &str)] = &[
    ("Read, sign and run a plan", "init plan inbox rehearse approve run show"),
    ("Before signing", "ready questions answer batch revoke"),
    ("Steer a run", "resume settle form fill supply pause cancel stop-all retry rerun rollback dismiss"),
    (
        "Look back and prove",
        "runs register history report packets replay verify evidence checkpoint signature",
    ),
    ("Work that goes on by itself", "schedule goal worker"),
    (
        "Sign with a team",
        "team key policy approvals send unsend open review decide step notify shared-folder collect",
    ),
    ("Agents", "agent mcp hook remote task serve client"),
    ("This computer", "folder connection tools practice backup erase care doctor completions"),
];

/// A command that no job names is listed last, so none is ever left out.
pub fn grouped(program: Command) -> Command {
    let listing = |heading: &str, commands: Vec<&Command>| {
        if commands.is_empty() {
            return String::new();
        }
        let lines = commands.into_iter().enumerate().map(|(place, it)| it.clone().display_order(place));
        let mut list =
            Command::new("").subcommands(lines).disable_help_subcommand(true).help_template("{subcommands}");
        format!("{heading}:\n{}\n", list.render_help())
    };
    let mut jobs = String::new();
    for (heading, names) in JOBS {
        jobs +=
            &listing(heading, names.split(' ').filter_map(|name| program.find_subcommand(name)).collect());
    }
    let is_listed = |name: &str| JOBS.iter().any(|(_, names)| names.split(' ').any(|it| it == name));
    jobs += &listing("More", program.get_subcommands().filter(|it| !is_listed(it.get_name())).collect());
    let template = format!(
        "{{about-with-newline}}\n{{usage-heading}} {{usage}}\n\n{jobs}Options:\n{{options}}{{after-help}}"
    );
    program.help_template(template)
}
