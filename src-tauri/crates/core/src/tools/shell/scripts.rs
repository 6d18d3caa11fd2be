//! Which scripts a command or a line of shell names, and how much more it can load.

use countersign_model::tool::{is_only_unknown, is_unknown};
use std::collections::BTreeSet;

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
];
/// The shells that read no file of their own accord.
const PLAIN_SHELLS: &[&str] = &["sh", "bash", "dash", "ash"];
/// Programs and words of the shell that never run a file.
const LOAD_NOTHING: &str = ": [ [[ } basename break case cat chmod cmp comm continue cp cut date diff dirname done \
    echo esac exit export expr false fi for grep head join ln local ls md5sum mkdir mktemp mv paste printf pwd read \
    return rm rmdir seq set sha256sum shift sleep sort stat tail tee test touch tr true truncate uniq wait wc which";
/// Options of an interpreter that take no value, and those that take text to run.
const PLAIN_FLAGS: &[&str] = &["-u", "-B", "-I", "-O", "-s", "-w", "-x", "-jar", "--"];
const TEXT_FLAGS: &[(&str, &str)] = &[("node", "-p"), ("node", "--eval"), ("node", "--print"), ("php", "-r")];
/// Variables through which a program loads code.
const LOADING_SETTINGS: &[&str] =
    &["PATH", "BASH_ENV", "ENV", "LD_PRELOAD", "LD_LIBRARY_PATH", "PYTHONPATH", "NODE_OPTIONS", "CLASSPATH"];
/// Stands among a command's words for the text that the following lines feed it.
const HERE_TEXT: &str = "<<";
const MOST_DEPTH: usize = 8;
/// Programs that run a later argument as a command.
const WRAPPERS: &[&str] = &[
    "env", "nice", "nohup", "timeout", "time", "xargs", "exec", "command", "stdbuf", "flock", "setsid",
    "busybox", "uv", "if", "then", "else", "elif", "do", "while", "until", "!",
];
/// Those of them that are the shell's own words, and load nothing themselves.
const PLAIN_WRAPPERS: &[&str] = &["if", "then", "else", "elif", "do", "while", "until", "!", "exec"];
/// Other programs whose job is to start programs. Which ones cannot be told from the command.
const STARTERS: &str = "bwrap chroot chrt cmake doas entr fakeroot gmake ionice just make ninja npm npx \
    nsenter parallel pnpm prlimit rake run-parts runuser setpriv strace su sudo taskset unshare watch yarn";
/// Options by which `find`, and programs like it, start a command for each file.
pub(super) const STARTING_FLAGS: &[&str] =
    &["-exec", "-execdir", "-ok", "-okdir", "--exec", "--exec-batch", "--to-command"];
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
    "zsh", "ksh", "fish", "cmd", "mts", "cts", "jsx", "tsx", "pyw", "jl", "tcl",
];

/// Whether the text that a shell is to run is written partly by the plan and partly at run time.
pub(super) fn joins_value_into_shell_text(argv: &[String]) -> bool {
    let from_shell =
        argv.iter().position(|word| SHELLS.contains(&name_of(word).as_str())).map(|at| &argv[at..]);
    let Some((shell, words)) = from_shell.and_then(<[String]>::split_first) else { return false };
    if let Some(line) = line_of_a_windows_shell(&name_of(shell), words) {
        return line.iter().any(|word| is_unknown(word)) && !matches!(line, [only] if is_only_unknown(only));
    }
    let text = words.windows(2).find(|pair| is_shell_text_flag(&pair[0]));
    text.is_some_and(|pair| is_unknown(&pair[1]) && !is_only_unknown(&pair[1]))
}

/// These shells join all their later arguments into the line, so none of them stays a value.
fn line_of_a_windows_shell<'a>(shell: &str, words: &'a [String]) -> Option<&'a [String]> {
    let after = |flags: &[&str]| {
        words.iter().position(|word| flags.contains(&&*word.to_lowercase())).map(|at| &words[at + 1..])
    };
    match shell {
        "cmd" => after(&["/c", "/k"]).or(Some(words)),
        "powershell" | "pwsh" if after(&["-file", "-f"]).is_some() => Some(&[]),
        "powershell" => after(&["-command", "-c"]).or(Some(words)),
        "pwsh" => after(&["-command", "-c"]),
        _ => None,
    }
}

fn is_shell_text_flag(flag: &str) -> bool {
    flag.starts_with('-') && !flag.starts_with("--") && flag.contains('c')
}

pub(in crate::tools) fn run_by(argv: &[String], input: &str) -> Vec<String> {
    Found::in_command(argv, input).files.into_iter().collect()
}

/// How much a command can load.
#[derive(Default, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Reach {
    /// Only the scripts that it names.
    #[default]
    Named,
    Code,
    /// It runs text as code, or starts programs of its own choosing, so any file may be.
    Everything,
}

#[derive(Default)]
pub(super) struct Found {
    pub(super) files: BTreeSet<String>,
    pub(super) reach: Reach,
    /// For each script that a line of shell starts, the places where it may be.
    pub(super) started: Vec<Vec<String>>,
    shell_scripts: BTreeSet<String>,
    /// The folders that a `cd` may have entered.
    folders: Vec<String>,
    /// The folder of the script that is being read.
    beside: String,
}

/// Where a command's input comes from.
#[derive(Clone, Copy, PartialEq)]
enum Input<'a> {
    Step(&'a str),
    Pipe,
    Other,
}

/// `python` for `/usr/bin/python3.12`.
fn name_of(program: &str) -> String {
    let name = program.rsplit(['/', '\\']).next().unwrap_or(program).to_lowercase();
    let bare = name.trim_end_matches(".exe").trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    if bare.is_empty() { name } else { bare.into() }
}

pub(super) fn is_interpreter(program: &str) -> bool {
    let name = name_of(program);
    SHELLS.contains(&name.as_str()) || INTERPRETERS.contains(&name.as_str())
}

pub(super) fn has_script_ending(word: &str) -> bool {
    let ending = word.rsplit_once('.').map(|(_, ending)| ending.to_lowercase());
    ending.is_some_and(|ending| SCRIPT_ENDINGS.contains(&ending.as_str()))
}

fn looks_like_script(word: &str) -> bool {
    !word.contains(char::is_whitespace) && has_script_ending(word)
}

pub(super) fn is_shell_script(name: &str, text: &str) -> bool {
    match text.lines().next().and_then(|line| line.strip_prefix("#!")) {
        Some(line) => line.split_whitespace().any(|word| PLAIN_SHELLS.contains(&name_of(word).as_str())),
        None => name.ends_with(".sh") || name.ends_with(".bash"),
    }
}

fn is_computed(word: &str) -> bool {
    word.contains(['$', '`', '*', '?', '{'])
}

impl Found {
    pub(super) fn in_command(argv: &[String], input: &str) -> Self {
        let mut found = Self::default();
        found.command(argv, Input::Step(input), 0);
        found
    }

    pub(super) fn script(&mut self, text: &str, is_shell: bool, beside: String) {
        self.beside = beside;
        if is_shell { self.shell_text(text, 1) } else { self.program_text(text) }
    }

    pub(super) fn is_run_by_shell(&self, name: &str) -> bool {
        self.shell_scripts.contains(name)
    }

    pub(super) fn may_reach(&mut self, reach: Reach) {
        self.reach = self.reach.max(reach);
    }

    fn places_of(&self, path: &str) -> Vec<String> {
        let path = path.trim_start_matches("./");
        if path.is_empty() || is_unknown(path) {
            return Vec::new();
        }
        let folders =
            self.folders.iter().chain([&self.beside]).filter(|it| !it.is_empty() && !path.starts_with('/'));
        folders.map(|folder| format!("{folder}/{path}")).chain([path.into()]).collect()
    }

    pub(super) fn add(&mut self, path: &str) {
        self.files.extend(self.places_of(path));
    }

    fn command(&mut self, words: &[String], input: Input, depth: usize) {
        let is_setting = |word: &&String| word.split_once('=').is_some_and(|(name, _)| !name.contains('/'));
        for (name, value) in words.iter().filter_map(|word| word.split_once('=')) {
            if LOADING_SETTINGS.contains(&name) {
                self.may_reach(Reach::Code);
                value.split([':', ' ', '=']).for_each(|path| self.add(path));
            }
        }
        let settings = if depth == 0 { 0 } else { words.iter().take_while(is_setting).count() };
        let Some((program, arguments)) = words[settings..].split_first() else { return };
        if program.contains(std::path::is_separator) {
            self.add(program);
        }
        let name = name_of(program);
        let name = name.as_str();
        let is_lookup = name == "command" && arguments.first().is_some_and(|flag| flag == "-v");
        if is_lookup || (LOAD_NOTHING.split_whitespace().any(|it| it == name) && !is_computed(program)) {
            return;
        }
        if name == "cd" {
            return arguments.iter().filter(|word| !word.starts_with('-')).for_each(|next| self.enter(next));
        }
        let is_worked_out =
            depth > 0 && program.starts_with('$') && !words.iter().any(|word| has_script_ending(word));
        if name == "eval" || is_worked_out || depth > MOST_DEPTH {
            return self.may_reach(Reach::Everything);
        }
        if WRAPPERS.contains(&name) {
            if !PLAIN_WRAPPERS.contains(&name) && !arguments.is_empty() {
                self.may_reach(Reach::Everything);
            }
            let is_option = |word: &&String| {
                word.starts_with(|c: char| c == '-' || c.is_ascii_digit())
                    || *word == "run"
                    || is_setting(word)
            };
            return self.command(
                &arguments[arguments.iter().take_while(is_option).count()..],
                input,
                depth + 1,
            );
        }
        if is_interpreter(name) || ["source", "."].contains(&name) {
            return self.interpreter(name, arguments, input, depth);
        }
        let starts_others = STARTERS.split_whitespace().any(|it| it == name)
            || arguments.iter().any(|word| {
                is_interpreter(word) || word.split('=').next().is_some_and(|it| STARTING_FLAGS.contains(&it))
            });
        self.may_reach(if starts_others { Reach::Everything } else { Reach::Code });
        // As in `find -exec sh`, or behind a wrapper's option.
        if let Some(at) = arguments.iter().position(|word| SHELLS.contains(&name_of(word).as_str())) {
            self.command(&arguments[at..], input, depth + 1);
        }
        if SCRIPT_AFTER_F.contains(&name) {
            let named = arguments.windows(2).filter(|pair| pair[0] == "-f" || pair[0] == "--file");
            named.for_each(|pair| self.add(&pair[1]));
        }
        let implied = IMPLIED.iter().filter(|(program, _)| *program == name).flat_map(|(_, files)| *files);
        implied.for_each(|file| self.add(file));
        arguments.iter().filter(|word| looks_like_script(word)).for_each(|word| self.add(word));
    }

    fn enter(&mut self, next: &str) {
        if is_computed(next) {
            self.may_reach(Reach::Code);
        } else if self.folders.len() < 16 {
            let from_last = self.folders.last().map(|last| format!("{last}/{next}"));
            self.folders.extend([next.to_owned()].into_iter().chain(from_last));
        }
    }

    fn interpreter(&mut self, name: &str, arguments: &[String], input: Input, depth: usize) {
        let is_shell = PLAIN_SHELLS.contains(&name) || ["source", "."].contains(&name);
        let is_short = |flag: &str| flag.starts_with('-') && !flag.starts_with("--");
        let reads_profile =
            |flag: &String| flag.starts_with("--") || (is_short(flag) && flag.contains(['l', 'i']));
        if !is_shell || arguments.iter().any(reads_profile) {
            self.may_reach(Reach::Code);
        }
        let runs_text = |flag: &str| match SHELLS.contains(&name) {
            true => is_shell_text_flag(flag),
            false => (is_short(flag) && flag.ends_with(['c', 'e'])) || TEXT_FLAGS.contains(&(name, flag)),
        };
        let mut flag = "";
        for word in arguments.iter().map(String::as_str).filter(|word| *word != "run") {
            if word == HERE_TEXT {
                return;
            } else if word == "-" {
                break;
            } else if word.starts_with('-') {
                word.split_once('=').into_iter().for_each(|(_, value)| self.add(value));
                flag = if runs_text(flag) { flag } else { word };
            } else if runs_text(flag) {
                return self.inline(name, word, depth);
            } else if flag == "-m" {
                let path = word.replace('.', "/");
                self.add(&format!("{path}.py"));
                return self.add(&format!("{path}/__main__.py"));
            } else if flag.is_empty()
                || looks_like_script(word)
                || PLAIN_FLAGS.contains(&flag)
                || (is_shell && is_short(flag) && !flag.ends_with(['o', 'O']))
            {
                return self.start(word, is_shell, input);
            } else {
                // An option's value, unless the option takes none.
                self.add(word);
                flag = "";
            }
        }
        match input {
            Input::Step(text) => self.inline(name, text, depth),
            Input::Pipe => self.may_reach(Reach::Everything),
            Input::Other => {}
        }
    }

    /// Text that an interpreter is given to run.
    fn inline(&mut self, interpreter: &str, text: &str, depth: usize) {
        // An outer shell fills this in before it is run.
        if depth > 0 && text.starts_with(['$', '`']) {
            self.may_reach(Reach::Everything);
        }
        if SHELLS.contains(&interpreter) { self.shell_text(text, depth + 1) } else { self.program_text(text) }
    }

    fn start(&mut self, script: &str, is_shell: bool, input: Input) {
        let (places, is_in_line) = (self.places_of(script), !matches!(input, Input::Step(_)));
        if is_unknown(script) || (is_in_line && is_computed(script) && has_script_ending(script)) {
            return self.may_reach(Reach::Code);
        }
        if script.starts_with("/dev/") {
            self.may_reach(Reach::Everything);
        }
        self.shell_scripts.extend(places.iter().filter(|_| is_shell).cloned());
        self.files.extend(places.iter().cloned());
        self.started.extend(is_in_line.then_some(places));
    }

    /// Finds the commands in a line of shell. It need not be exact, as long as it finds too much.
    fn shell_text(&mut self, text: &str, depth: usize) {
        let (mut words, mut word, mut quote) = (Vec::new(), String::new(), None);
        let (mut is_output, mut input) = (false, Input::Other);
        // For each open bracket, whether what it prints takes its place.
        let (mut brackets, mut in_backticks) = (Vec::new(), false);
        let mut characters = text.chars().chain(['\n']).peekable();
        while let Some(character) = characters.next() {
            match (quote, character) {
                (None, '\'' | '"') => quote = Some(character),
                (Some(open), _) if open == character => quote = None,
                (None | Some('"'), '\\') => word.extend(characters.next().filter(|escaped| *escaped != '\n')),
                (None, '#') if word.is_empty() => while characters.next_if(|next| *next != '\n').is_some() {},
                (None, ' ' | '\t' | '<' | '>' | ';' | '&' | '|' | '\n' | '(' | ')' | '`') => {
                    in_backticks ^= character == '`';
                    if (character == '`' && in_backticks)
                        || (character == '<' && characters.peek() == Some(&'('))
                    {
                        word.push('$');
                    }
                    brackets.extend(
                        (character == '(').then(|| {
                            word.ends_with('$') || words.last().is_some_and(|it: &String| it == "$")
                        }),
                    );
                    if !word.is_empty() {
                        let finished = std::mem::take(&mut word);
                        if (finished.contains("$(") || finished.contains('`')) && depth < MOST_DEPTH {
                            self.shell_text(&format!(": {finished}"), depth + 1);
                        }
                        words
                            .extend((!std::mem::take(&mut is_output) && finished != "{").then_some(finished));
                    }
                    match character {
                        '<' if characters.next_if_eq(&'<').is_some()
                            && characters.next_if_eq(&'<').is_none() =>
                        {
                            words.push(HERE_TEXT.into());
                        }
                        ' ' | '\t' | '<' => {}
                        '>' => {
                            characters.next_if_eq(&'&');
                            is_output = true;
                        }
                        _ => {
                            self.command(&words, input, depth);
                            input = if character == '|' && !words.is_empty() {
                                Input::Pipe
                            } else {
                                Input::Other
                            };
                            words.clear();
                            // What follows it is more arguments, and no new command.
                            if (character == ')' && brackets.pop() == Some(true))
                                || (character == '`' && !in_backticks)
                            {
                                words.push(":".into());
                            }
                        }
                    }
                }
                _ => word.push(character),
            }
        }
        // The lines of such a text can be in any language, and their quotes need not pair up.
        if text.contains(HERE_TEXT) || quote.is_some() {
            self.program_text(text);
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
    fn no_value_reaches_the_line_of_a_windows_shell() {
        let joins = |argv: &[&str]| {
            joins_value_into_shell_text(
                &argv.iter().map(|word| word.replace('…', "‹a name›")).collect::<Vec<_>>(),
            )
        };
        assert!(joins(&["cmd.exe", "/C", "echo", "…"]) && joins(&["cmd", "/c", "echo …"]));
        assert!(joins(&["powershell", "echo", "…"]) && joins(&["pwsh", "-Command", "echo", "…"]));
        assert!(!joins(&["powershell", "-File", "pay.ps1", "…"]) && !joins(&["pwsh", "pay.ps1", "…"]));
        assert!(!joins(&["cmd", "/c", "dir"]));
    }

    #[test]
    fn leaves_data_files_free_to_change() {
        assert_eq!(found(&["sh", "-c", "cat list.csv >> log.txt"]), [""; 0]);
        assert_eq!(found(&["python3", "pay.py", "list.csv"]), ["pay.py"]);
    }
}
