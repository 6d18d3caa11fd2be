//! Which files a command may run, so that a signature can bind them.
//!
//! Data files are left out where that is clear: a plan may well change those between its steps.

use crate::tools::args::{is_only_unknown, is_unknown};
use std::collections::BTreeSet;
use std::path::Path;

const SHELLS: &[&str] = &["sh", "bash", "dash", "zsh", "ksh", "ash", "fish", "pwsh", "powershell", "cmd"];
const INTERPRETERS: &[&str] = &[
    "python",
    "pypy",
    "node",
    "nodejs",
    "deno",
    "bun",
    "tsx",
    "perl",
    "ruby",
    "php",
    "lua",
    "rscript",
    "julia",
    "java",
    "tclsh",
    "osascript",
    "source",
    ".",
];
/// Programs that run a later argument as a command.
const WRAPPERS: &[&str] = &[
    "env", "nice", "nohup", "timeout", "time", "xargs", "exec", "command", "stdbuf", "flock", "setsid",
    "busybox", "uv", "if", "then", "else", "elif", "do", "while", "until", "!", "eval",
];
/// Programs that take their script after `-f`.
const SCRIPT_AFTER_F: &[&str] = &["awk", "gawk", "mawk", "sed", "jq", "make", "psql"];
/// Programs that run a file which the command does not name.
const IMPLIED: &[(&str, &[&str])] = &[
    ("make", &["GNUmakefile", "makefile", "Makefile"]),
    ("npm", &["package.json"]),
    ("pnpm", &["package.json"]),
    ("yarn", &["package.json"]),
    ("just", &["justfile", "Justfile"]),
];
const SCRIPT_ENDINGS: &[&str] = &[
    "sh", "bash", "py", "js", "mjs", "cjs", "ts", "rb", "pl", "php", "lua", "r", "awk", "ps1", "bat", "jar",
];

/// Whether the text that a shell is to run is written partly by the plan and partly at run time.
pub(super) fn joins_value_into_shell_text(argv: &[String]) -> bool {
    let from_shell =
        argv.iter().position(|word| SHELLS.contains(&name_of(word).as_str())).map(|at| &argv[at..]);
    let text = from_shell.and_then(|words| words.windows(2).find(|pair| is_shell_text_flag(&pair[0])));
    text.is_some_and(|pair| is_unknown(&pair[1]) && !is_only_unknown(&pair[1]))
}

fn is_shell_text_flag(flag: &str) -> bool {
    flag.starts_with('-') && !flag.starts_with("--") && flag.contains('c')
}

pub(in crate::tools) fn run_by(argv: &[String], input: &str) -> Vec<String> {
    let mut found = Found::default();
    found.command(argv, 0);
    if argv.first().is_some_and(|program| SHELLS.contains(&name_of(program).as_str())) {
        found.shell_text(input, 1);
    }
    found.files.into_iter().collect()
}

#[derive(Default)]
struct Found {
    files: BTreeSet<String>,
    /// The folders that a `cd` may have entered.
    folders: Vec<String>,
}

/// `python` for `/usr/bin/python3.12`.
fn name_of(program: &str) -> String {
    let name = program.rsplit(['/', '\\']).next().unwrap_or(program).to_lowercase();
    let bare = name.trim_end_matches(".exe").trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    if bare.is_empty() { name } else { bare.into() }
}

fn looks_like_script(word: &str) -> bool {
    let ending = Path::new(word).extension().and_then(|ending| ending.to_str());
    !word.contains(char::is_whitespace)
        && ending.is_some_and(|ending| SCRIPT_ENDINGS.contains(&ending.to_lowercase().as_str()))
}

impl Found {
    fn add(&mut self, path: &str) {
        let path = path.trim_start_matches("./");
        if !path.is_empty() && !is_unknown(path) {
            self.files.extend(self.folders.iter().map(|folder| format!("{folder}/{path}")));
            self.files.insert(path.into());
        }
    }

    fn command(&mut self, words: &[String], depth: usize) {
        let is_setting = |word: &&String| word.split_once('=').is_some_and(|(name, _)| !name.contains('/'));
        let settings = if depth == 0 { 0 } else { words.iter().take_while(is_setting).count() };
        let Some((program, arguments)) = words[settings..].split_first() else { return };
        if program.contains('/') {
            self.add(program);
        }
        let name = name_of(program);
        let name = name.as_str();
        let mut operands = arguments.iter().filter(|word| !word.starts_with('-'));
        let after = |is_flag: fn(&str) -> bool| {
            arguments.windows(2).filter(move |pair| is_flag(&pair[0])).map(|pair| &pair[1])
        };

        if name == "cd" {
            let deeper = operands.next().map(|next| {
                let from_last = self.folders.last().map(|last| format!("{last}/{next}"));
                [next.clone()].into_iter().chain(from_last)
            });
            self.folders.extend(deeper.into_iter().flatten().take(if self.folders.len() < 16 {
                2
            } else {
                0
            }));
        } else if WRAPPERS.contains(&name) && depth < 8 {
            let is_option = |word: &&String| {
                word.starts_with(|c: char| c == '-' || c.is_ascii_digit())
                    || *word == "run"
                    || is_setting(word)
            };
            self.command(&arguments[arguments.iter().take_while(is_option).count()..], depth + 1);
        } else if SHELLS.contains(&name) || INTERPRETERS.contains(&name) {
            let runs_text =
                |flag: &str| flag.starts_with('-') && !flag.starts_with("--") && flag.ends_with(['c', 'e']);
            let is_shell = SHELLS.contains(&name);
            let inline = if is_shell { after(is_shell_text_flag).next() } else { after(runs_text).next() };
            match inline {
                Some(text) if depth < 8 => self.shell_text(text, depth + 1),
                _ => {
                    // An option may take a value, so the script is the first word after none.
                    let mut after_option = false;
                    for word in arguments {
                        let is_option = word.starts_with('-');
                        if !is_option {
                            self.add(word);
                            if !after_option || looks_like_script(word) {
                                break;
                            }
                        }
                        after_option = is_option;
                    }
                }
            }
            for module in after(|flag| flag == "-m") {
                let path = module.replace('.', "/");
                self.add(&format!("{path}.py"));
                self.add(&format!("{path}/__main__.py"));
            }
        }
        if SCRIPT_AFTER_F.contains(&name) {
            after(|flag| flag == "-f" || flag == "--file").for_each(|script| self.add(script));
        }
        let implied = IMPLIED.iter().filter(|(program, _)| *program == name).flat_map(|(_, files)| *files);
        implied.for_each(|file| self.add(file));
        words.iter().filter(|word| looks_like_script(word)).for_each(|word| self.add(word));
    }

    /// Finds the commands in a line of shell. It need not be exact, as long as it finds too much.
    fn shell_text(&mut self, text: &str, depth: usize) {
        let (mut words, mut word, mut quote) = (Vec::new(), String::new(), None);
        let (mut is_output, mut characters) = (false, text.chars().chain(['\n']));
        while let Some(character) = characters.next() {
            match (quote, character) {
                (None, '\'' | '"') => quote = Some(character),
                (Some(open), _) if open == character => quote = None,
                (None, '\\') => word.extend(characters.next().filter(|escaped| *escaped != '\n')),
                (None, ' ' | '\t' | '<' | '>' | ';' | '&' | '|' | '\n' | '(' | ')' | '`') => {
                    if !word.is_empty() {
                        let finished = std::mem::take(&mut word);
                        if finished.contains("$(") && depth < 8 {
                            self.shell_text(&finished, depth + 1);
                        }
                        words
                            .extend((!std::mem::take(&mut is_output) && finished != "{").then_some(finished));
                    }
                    match character {
                        ' ' | '\t' | '<' => {}
                        '>' => is_output = true,
                        _ => self.command(&std::mem::take(&mut words), depth),
                    }
                }
                _ => word.push(character),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(argv: &[&str]) -> Vec<String> {
        run_by(&argv.iter().map(|word| word.to_string()).collect::<Vec<_>>(), "")
    }

    #[test]
    fn finds_the_script_however_it_is_started() {
        for argv in [
            &["./pay"][..],
            &["sh", "pay"],
            &["sh", "-e", "pay"],
            &["/usr/bin/python3.12", "-W", "ignore", "pay", "list.csv"],
            &["env", "A=1", "timeout", "5", "bash", "pay"],
            &["bash", "-ec", "echo start; A=1 ./pay list.csv > out.txt"],
            &["sh", "-c", "if true; then . ./pay; fi"],
            &["sh", "-c", "echo \"$(sh pay)\""],
            &["sh", "-c", "sh < pay"],
            &["awk", "-f", "pay", "list.csv"],
        ] {
            let found = found(argv);
            assert!(found.contains(&"pay".into()), "{argv:?} gave {found:?}");
            assert!(!found.contains(&"out.txt".into()), "{argv:?} gave {found:?}");
        }
        assert!(found(&["sh", "-c", "cd jobs && python3 'pay all.py'"]).contains(&"jobs/pay all.py".into()));
        assert!(found(&["python3", "-m", "jobs.pay"]).contains(&"jobs/pay.py".into()));
        assert!(found(&["make", "pay"]).contains(&"Makefile".into()));
    }

    #[test]
    fn leaves_data_files_free_to_change() {
        assert_eq!(found(&["sh", "-c", "cat list.csv >> log.txt"]), [""; 0]);
        assert_eq!(found(&["python3", "pay.py", "list.csv"]), ["pay.py"]);
    }
}
