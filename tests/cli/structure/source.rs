//! The core's source, without its comments and its tests.

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use std::fs;
use std::path::{Path, PathBuf};

pub struct SourceFile {
    /// From its crate's `src`, with forward slashes.
    pub name: String,
    /// Words, punctuation, brackets and literals, in order.
    pub tokens: Vec<String>,
}

pub fn crate_source(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(name).join("src")
}

pub fn files_in(root: &Path) -> Vec<SourceFile> {
    let (mut folders, mut files) = (vec![root.to_owned()], Vec::new());
    while let Some(folder) = folders.pop() {
        for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
            match path.file_stem().unwrap().to_str().unwrap() {
                "tests" => {}
                _ if path.is_dir() => folders.push(path),
                _ if path.extension().is_some_and(|it| it == "rs") => {
                    let name = path.strip_prefix(root).unwrap().to_str().unwrap().replace('\\', "/");
                    files.push(SourceFile::new(&name, &fs::read_to_string(path).unwrap()));
                }
                _ => {}
            }
        }
    }
    files
}

fn flatten(stream: TokenStream, tokens: &mut Vec<String>) {
    for tree in stream {
        match tree {
            TokenTree::Group(group) if group.stream().to_string().starts_with("doc =") => {}
            TokenTree::Group(group) => {
                let [open, close] =
                    if group.delimiter() == Delimiter::Brace { ["{", "}"] } else { ["(", ")"] };
                tokens.push(open.into());
                flatten(group.stream(), tokens);
                tokens.push(close.into());
            }
            // `::` comes as two tokens.
            TokenTree::Punct(mark) if mark.as_char() == ':' && tokens.last().is_some_and(|it| it == ":") => {
                tokens.last_mut().unwrap().push(':');
            }
            other => tokens.push(other.to_string()),
        }
    }
}

impl SourceFile {
    pub fn new(name: &str, text: &str) -> Self {
        let mut tokens = Vec::new();
        flatten(text.split("#[cfg(test)]\nmod tests {").next().unwrap().parse().unwrap(), &mut tokens);
        Self { name: name.into(), tokens }
    }

    /// How often these tokens stand in a row. `"` stands for any text in quotes.
    pub fn count(&self, pattern: &str) -> usize {
        let wanted: Vec<&str> = pattern.split(' ').collect();
        let fits = |(token, wanted): (&String, &&str)| {
            token == wanted || (*wanted == "\"" && token.starts_with('"'))
        };
        self.tokens.windows(wanted.len()).filter(|row| row.iter().zip(&wanted).all(fits)).count()
    }

    pub fn module(&self) -> Vec<String> {
        let parts = self.name.trim_end_matches(".rs").split('/');
        parts.filter(|part| !["mod", "lib"].contains(part)).map(String::from).collect()
    }

    /// Every path into the crate that the file names, from the crate's root.
    pub fn paths(&self) -> Vec<Vec<String>> {
        let mut paths = Vec::new();
        for (at, row) in self.tokens.windows(3).enumerate() {
            match (&*row[0], &*row[1], &*row[2]) {
                ("::" | "in", ..) => {}
                (_, "crate" | "super", "::") => drop(self.follow(at + 1, self.module(), &mut paths)),
                _ => {}
            }
        }
        paths
    }

    /// Reads a path or a tree of them, and gives the place after it.
    fn follow(&self, mut at: usize, mut path: Vec<String>, paths: &mut Vec<Vec<String>>) -> usize {
        loop {
            match &*self.tokens[at] {
                "crate" => path.clear(),
                "super" => drop(path.pop()),
                "{" => {
                    while self.tokens[at] != "}" && self.tokens[at + 1] != "}" {
                        at = self.follow(at + 1, path.clone(), paths);
                    }
                    return at + if self.tokens[at] == "}" { 1 } else { 2 };
                }
                name => path.push(name.into()),
            }
            match self.tokens.get(at + 1).map(String::as_str) {
                Some("::") => at += 2,
                next => {
                    paths.push(path);
                    return at + if next == Some("as") { 3 } else { 1 };
                }
            }
        }
    }
}
