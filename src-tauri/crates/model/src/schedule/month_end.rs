//! Days that some months lack. Cron leaves such a month out, where a person means its last day.

pub(super) const IN_WORDS: &str = ", or on the last day of a shorter month";

/// The entries of the day field that start after the 28th, each with its first day. A step such as `*/2` names no day.
fn late_entries(cron: &str) -> impl Iterator<Item = (i8, &str)> {
    let entries = cron.split_whitespace().nth(2).unwrap_or("").split(',');
    let first_day = |entry: &str| entry.split(['-', 'W', 'w']).next()?.parse().ok();
    entries.filter_map(move |entry| Some((first_day(entry)?, entry))).filter(|(day, _)| *day > 28)
}

/// The latest day that the line names, if a month can lack it.
pub(super) fn late_day(cron: &str) -> Option<i8> {
    late_entries(cron).map(|(day, _)| day).max()
}

/// The line with every month's last day added, or its last weekday for `31W`, if it names such a day.
pub(super) fn widened(cron: &str) -> String {
    let mut fields: Vec<String> = cron.split_whitespace().map(String::from).collect();
    if let Some((_, entry)) = late_entries(cron).max() {
        fields[2] += if entry.ends_with(['W', 'w']) { ",LW" } else { ",L" };
    }
    fields.join(" ")
}
