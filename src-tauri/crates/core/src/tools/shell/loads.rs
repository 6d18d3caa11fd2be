//! What a program in another language than the shell's may load, beyond files that are plainly code.

use super::scripts::{Found, Reach, STARTING_FLAGS, has_script_ending, is_interpreter};

/// Calls that run any text, or any file, as code.
const EVALUATORS: &[&str] = &[
    "exec(",
    "eval(",
    "execfile(",
    "eval $",
    "eval `",
    "eval <",
    "eval File",
    "new Function(",
    "dofile(",
    "loadfile(",
    "loadstring(",
];
/// The same, where they are methods of a module.
const EVALUATING_METHODS: &[&str] = &[
    "run_path(",
    "SourceFileLoader",
    "spec_from_file_location",
    "load_source(",
    "runInThisContext",
    "runInNewContext",
    "runInContext",
    "vm.Script",
    "instance_eval",
    "class_eval",
    "Invoke-Expression",
];
/// What loads the file that is named next, whatever its ending.
const LOADERS: &[&str] = &[
    "require",
    "require_once",
    "require_relative",
    "import",
    "from",
    "include",
    "include_once",
    "source(",
    "load ",
    "do ",
];

/// The names and paths in a text.
pub(super) fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && !"_-./*".contains(c)).filter(|word| !word.is_empty())
}

/// What follows each place where the name stands by itself, and not as a method or the end of a longer name.
fn after<'a>(line: &'a str, name: &'a str) -> impl Iterator<Item = &'a str> {
    let is_joined = |c: char| c.is_alphanumeric() || "._$".contains(c);
    let alone = line.match_indices(name).filter(move |(at, _)| !line[..*at].ends_with(is_joined));
    alone.map(move |(at, _)| &line[at + name.len()..])
}

impl Found {
    pub(super) fn program_text(&mut self, text: &str) {
        self.may_reach(Reach::Code);
        for line in
            text.lines().filter(|line| !["#", "//"].iter().any(|it| line.trim_start().starts_with(it)))
        {
            if EVALUATORS.iter().any(|call| after(line, call).next().is_some())
                || EVALUATING_METHODS.iter().any(|call| line.contains(call))
                || words(line)
                    .any(|word| STARTING_FLAGS.contains(&word) || ["xargs", "run-parts"].contains(&word))
            {
                self.may_reach(Reach::Everything);
            }
            for loader in LOADERS {
                after(line, loader).for_each(|rest| self.loaded(loader, rest));
            }
            let operands: Vec<&str> = words(line).filter(|word| !word.starts_with('-')).collect();
            for pair in operands.windows(2) {
                if is_interpreter(pair[0]) || ["sys.executable", "process.execPath"].contains(&pair[0]) {
                    self.add(pair[1]);
                }
            }
            let archives = operands.iter().filter(|word| word.ends_with(".zip") && line.contains("sys.path"));
            archives.for_each(|archive| self.add(archive));
        }
    }

    fn loaded(&mut self, loader: &str, rest: &str) {
        let is_data = |name: &str| [".json", ".csv", ".tsv", ".parquet"].iter().any(|it| name.ends_with(it));
        match rest.trim_start_matches([' ', '(']).strip_prefix(['"', '\'']) {
            Some(quoted) => {
                let name = quoted.split(['"', '\'']).next().filter(|name| !is_data(name));
                name.into_iter().for_each(|name| self.add(name));
            }
            None if ["require", "import"].contains(&loader)
                && rest.starts_with('(')
                && !words(rest).any(|word| is_data(word) || has_script_ending(word)) =>
            {
                self.may_reach(Reach::Everything);
            }
            None => {}
        }
    }
}
