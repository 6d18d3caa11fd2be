//! Recognises the few shell lines that surely only read. Codex has no other way to look at a file.
//!
//! This is no parser of the shell's language: whatever is not plain words, quotes and pipes is refused.

/// Programs that write nothing and start nothing, whatever their arguments.
const READERS: &[&str] = &[
    "basename", "cat", "cut", "dirname", "du", "echo", "grep", "head", "ls", "nl", "pwd", "stat", "tail",
    "wc",
];
const GIT_READERS: &[&str] = &["blame", "diff", "log", "ls-files", "rev-parse", "show", "status"];
const QUIET_ERRORS: [&str; 2] = [" 2>/dev/null", " 2>&1"];

#[derive(Default)]
struct Command {
    words: Vec<String>,
    /// A pattern becomes file names, which could read as options.
    has_pattern: bool,
}

pub(super) fn only_reads(line: &str) -> bool {
    split(line.trim()).is_some_and(|commands| commands.iter().all(Command::only_reads))
}

impl Command {
    fn only_reads(&self) -> bool {
        let words: Vec<&str> = self.words.iter().map(String::as_str).collect();
        let none_starts_with =
            |starts: &[&str]| !words.iter().any(|word| starts.iter().any(|it| word.starts_with(it)));
        match words.as_slice() {
            [program, ..] if READERS.contains(program) => true,
            _ if self.has_pattern => false,
            ["rg", ..] => none_starts_with(&["--pre", "--hostname-bin"]),
            ["find", ..] => none_starts_with(&["-exec", "-ok", "-delete", "-fprint", "-fls"]),
            ["git", command, ..] => {
                GIT_READERS.contains(command) && none_starts_with(&["--ou", "--ext", "--help"])
            }
            ["sed", "-n", lines, files @ ..] => {
                lines
                    .strip_suffix('p')
                    .is_some_and(|range| range.chars().all(|c| c.is_ascii_digit() || c == ','))
                    && files.iter().all(|file| !file.starts_with('-'))
            }
            _ => false,
        }
    }
}

/// The commands of a line that are joined by `|`, `||`, `&&` or `;`.
fn split(line: &str) -> Option<Vec<Command>> {
    let (mut commands, mut command, mut word) = (Vec::new(), Command::default(), None::<String>);
    let mut rest = line;
    while let Some(next) = rest.chars().next() {
        let ends_word = |after: &&str| after.is_empty() || after.starts_with([' ', '|', ';']);
        if let Some(after) = QUIET_ERRORS.iter().find_map(|it| rest.strip_prefix(it).filter(ends_word)) {
            rest = after;
        } else if let Some(after) = ["&&", "||", "|", ";"].iter().find_map(|it| rest.strip_prefix(it)) {
            command.words.extend(word.take());
            commands.push(std::mem::take(&mut command));
            rest = after;
        } else if next == '\'' || next == '"' {
            let (quoted, after) = rest[1..].split_once(next)?;
            let is_live = next == '"' && (quoted.contains(['$', '`', '!']) || quoted.ends_with('\\'));
            // PowerShell also ends a quote at a curly one.
            if is_live || quoted.contains(|c: char| c.is_control() || ('\u{2018}'..='\u{201e}').contains(&c))
            {
                return None;
            }
            word.get_or_insert_default().push_str(quoted);
            rest = after;
        } else {
            match next {
                ' ' => command.words.extend(word.take()),
                _ if next.is_alphanumeric() || "-_./=:,+%~*?[]".contains(next) => {
                    command.has_pattern |= "*?[".contains(next);
                    word.get_or_insert_default().push(next);
                }
                _ => return None,
            }
            rest = &rest[next.len_utf8()..];
        }
    }
    command.words.extend(word);
    commands.push(command);
    Some(commands)
}

#[cfg(test)]
mod tests {
    use super::only_reads;

    #[test]
    fn plain_reading_passes() {
        for line in [
            "ls -la",
            "cat 'März report.txt' | head -n 20",
            "rg -n \"fn main\\(\" src --glob '*.rs' 2>/dev/null | wc -l",
            "sed -n '1,200p' src/main.rs",
            "git status --short && git log --oneline -5; git diff HEAD~1",
            "grep -r 'a > b; $x' docs/*.md",
            "find . -name '*.csv' -type f",
        ] {
            assert!(only_reads(line), "{line}");
        }
    }

    #[test]
    fn anything_else_does_not() {
        for line in [
            "",
            "rm notes.txt",
            "./cat notes.txt",
            "PAGER=x git log",
            "cat a > b",
            "cat a 2>/dev/null.txt",
            "cat a 2>&1>b",
            "ls; touch b",
            "ls & touch b",
            "ls\ntouch b",
            "echo $(touch b)",
            "echo \"`touch b`\"",
            "echo \"\\\" ' \" ; touch b ; ' \"",
            "cat <(touch b)",
            "cat 'unclosed",
            "cat a | tee b",
            "sed -i 's/a/b/' c",
            "sed -n '1w b' a",
            "sed -n 1p -i a",
            "find . -delete",
            "find . -'exec' touch b ';'",
            "rg --pre=./x a",
            "rg a *",
            "git commit -m x",
            "git -c core.pager=x log",
            "git diff --output=b",
        ] {
            assert!(!only_reads(line), "{line}");
        }
    }
}
