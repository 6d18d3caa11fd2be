//! The manual: its examples run, its plans are valid, its commands exist and its links lead somewhere.

use crate::support::*;
use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};
use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

#[derive(Default)]
struct Page {
    path: PathBuf,
    /// Each fence's info text and content.
    fences: Vec<(String, String)>,
    links: Vec<String>,
    anchors: BTreeSet<String>,
    inline_code: Vec<String>,
}

fn read(path: &Path) -> Page {
    let mut page = Page { path: path.into(), ..Page::default() };
    let (source, mut text) = (fs::read_to_string(path).unwrap(), String::new());
    let mut info = String::new();
    for event in Parser::new_ext(&source, Options::ENABLE_TABLES) {
        match event {
            Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                page.links.push(dest_url.to_string())
            }
            Event::Start(Tag::Heading { .. }) => text.clear(),
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(words))) => {
                (info, text) = (words.to_string(), String::new())
            }
            Event::Text(words) => text += &words,
            Event::Code(words) => {
                text += &words;
                page.inline_code.push(words.to_string());
            }
            Event::End(TagEnd::CodeBlock) => page.fences.push((info.clone(), text.clone())),
            Event::End(TagEnd::Heading(_)) => {
                let kept =
                    text.to_lowercase().replace(|c: char| !c.is_alphanumeric() && !" -_".contains(c), "");
                page.anchors.insert(kept.replace(' ', "-"));
            }
            _ => {}
        }
    }
    page
}

fn pages() -> Vec<Page> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../..");
    let docs = fs::read_dir(root.join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let files = docs.filter(|path| path.extension().is_some_and(|ending| ending == "md"));
    files.chain([root.join("README.md")]).map(|path| read(&path)).collect()
}

fn fences<'a>(page: &'a Page, wanted: &'a str) -> impl Iterator<Item = &'a str> {
    page.fences.iter().filter(move |(info, _)| info == wanted).map(|(_, text)| text.as_str())
}

/// A page that does not begin with `init` starts from a desk with one finished run, `RUN`, under `$APPROVAL`.
#[test]
fn the_examples_marked_to_run_succeed() {
    let programs = Path::new(env!("CARGO_BIN_EXE_countersign")).parent().unwrap();
    let mut ran = 0;
    for page in pages() {
        let mut script: String = fences(&page, "sh run").collect();
        if script.is_empty() {
            continue;
        }
        let (desk, mut shell) = (
            if script.contains("countersign init") { Desk::bare() } else { Desk::new() },
            Command::new("bash"),
        );
        shell.env_clear().env("HOME", desk.root());
        if !script.contains("countersign init") {
            let plan = desk.import(&plan(&[log("x")]));
            shell.env("APPROVAL", desk.approve(&plan, &[]));
            script = script.replace(" RUN", &format!(" {}", desk.run(&plan, 0)));
        }
        shell.envs(desk.command(&[]).get_envs().filter_map(|(name, value)| Some((name, value?))));
        shell.env("PATH", format!("{}:{}", programs.display(), env::var("PATH").unwrap()));
        let output =
            shell.args(["-euxo", "pipefail", "-c", &script]).current_dir(desk.root()).output().unwrap();
        assert!(
            output.status.success(),
            "{}: {}",
            page.path.display(),
            String::from_utf8_lossy(&output.stderr)
        );
        ran += 1;
    }
    assert!(ran > 0);
}

#[test]
fn the_plans_in_the_format_page_run_to_their_manual_step() {
    let page = pages().into_iter().find(|page| page.path.ends_with("plan-format.md")).unwrap();
    let examples =
        [("plan.md", fences(&page, "markdown").next()), ("plan.yaml", fences(&page, "yaml").last())];
    for (name, text) in examples {
        let desk = Desk::new();
        fs::write(desk.root().join(name), text.unwrap()).unwrap();
        let plan = id(&desk.ok(&["plan", "import", name]), "plan");
        desk.approve(&plan, &[]);
        desk.run(&plan, 4);
        assert!(
            fs::read_to_string(desk.folder().join("note.txt")).unwrap().starts_with("The new prices are out")
        );
    }
}

#[test]
fn every_command_and_option_that_is_mentioned_exists() {
    let (desk, mut helps, mut wrong) = (Desk::bare(), HashMap::new(), Vec::new());
    let mut help = |words: &[&str]| -> String {
        let ask = || desk.text(&[words, &["--help"]].concat());
        helps.entry(words.join(" ")).or_insert_with(ask).clone()
    };
    for page in pages() {
        let scripts =
            fences(&page, "sh").chain(fences(&page, "sh run")).map(|text| text.replace("\\\n", " "));
        let lines: Vec<String> =
            scripts.flat_map(|text| text.lines().map(String::from).collect::<Vec<_>>()).collect();
        for line in lines.iter().chain(&page.inline_code) {
            let Some(rest) = line.strip_prefix("countersign ") else { continue };
            let words: Vec<&str> =
                rest.split_whitespace().take_while(|word| !["--", "|", "#", "&&"].contains(word)).collect();
            let is_name = |word: &&&str| word.starts_with(|c: char| c.is_ascii_lowercase());
            let names: Vec<&str> = words.iter().take_while(is_name).copied().collect();
            // The further names may be arguments, so each level is asked for as long as it has commands.
            let (mut known, mut last) = (help(&[]), help(&[]));
            for depth in 1..=names.len() {
                if depth == 1 || (last.contains("\nCommands:") && !last.contains("\nArguments:")) {
                    last = help(&names[..depth]);
                    known += &last;
                }
            }
            // `connection add NAME KIND` has a level after an argument.
            if names.starts_with(&["connection", "add"]) {
                for kind in words.iter().skip(3).filter(|word| last.contains(&format!("\n  {word} "))) {
                    known += &help(&["connection", "add", "name", kind]);
                }
            }
            let options = words.iter().filter_map(|word| word.trim_matches(['[', ']']).split('=').next());
            let mut unknown = options.filter(|word| word.starts_with("--") && !known.contains(*word));
            if last.is_empty() || unknown.next().is_some() {
                wrong.push(format!("{}: {line}", page.path.display()));
            }
        }
    }
    assert_eq!(wrong, [""; 0]);
}

#[test]
fn every_link_leads_to_a_file_and_a_heading_that_exist() {
    let mut broken = Vec::new();
    for page in pages() {
        for link in page.links.iter().filter(|link| !link.contains("://")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.path.clone() } else { page.path.with_file_name(file) };
            if !target.exists() || !anchor.is_empty() && !read(&target).anchors.contains(anchor) {
                broken.push(format!("{}: {link}", page.path.display()));
            }
        }
    }
    assert_eq!(broken, [""; 0]);
}
