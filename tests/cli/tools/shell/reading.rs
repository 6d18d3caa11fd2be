//! What a command can read.

use super::*;
use std::path::Path;

fn put(path: &Path, text: &str) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
    if text.starts_with("#!") {
        fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
    }
}

fn reading(folders: Value, script: &str) -> String {
    step("shell.run", json!({ "argv": ["sh", "-c", script], "read_folders": folders }))
}

#[test]
fn another_folder_is_read_only_if_the_step_lists_it() {
    let desk = Desk::new();
    put(&desk.root().join("rates/eur.txt"), "1.08");
    put(&desk.root().join("payroll/may.txt"), "private");
    symlink("../payroll", desk.folder().join("link")).unwrap();
    symlink("../payroll", desk.root().join("rates/link")).unwrap();
    let (rates, root) = (json!([desk.root().join("rates")]), json!([desk.root()]));
    let allowed = [
        reading(rates.clone(), "cat ../rates/eur.txt"),
        reading(json!(["../rates"]), "cat ../rates/eur.txt"),
        reading(root.clone(), "cp ../rates/eur.txt here.txt && cat here.txt"),
    ];
    let denied = [
        sh("cat ../rates/eur.txt"),
        sh("cat link/may.txt"),
        sh("ls ../payroll"),
        reading(rates.clone(), "cat ../payroll/may.txt"),
        reading(rates.clone(), "cat ../rates/link/may.txt"),
        reading(rates, "echo 2 > ../rates/eur.txt"),
        reading(root.clone(), "cat ../home/countersign.db"),
        reading(root, "grep . ../passphrase"),
    ];
    for sandbox in BOTH {
        let outputs = outputs(&desk, sandbox, &[&allowed[..], &denied].concat());
        for (step, output) in allowed.iter().zip(&outputs) {
            assert_eq!(output["stdout"], "1.08", "{sandbox:?} {step}: {output}");
        }
        for (step, output) in denied.iter().zip(&outputs[allowed.len()..]) {
            assert!(output["code"] != 0 && output["stdout"] == "", "{sandbox:?} {step}: {output}");
        }
    }
    let shown = &desk.perform(&allowed[1..2], 0)[0];
    assert_says(&shown["sentence"], "letting it read all that is in ../rates");
    assert_says(&desk.perform(&denied[..1], 1)[0]["failure"]["hint"], "Other folders to read");
    for (folder, why) in [("link", "behind a link"), ("../home", "own data"), ("../gone", "is not there")] {
        assert_says(&desk.refusal("shell.run", json!({ "argv": ["true"], "read_folders": [folder] })), why);
    }
}

#[test]
fn ordinary_programs_work() {
    let desk = Desk::new();
    let steps = [
        sh("echo b a | tr ' ' '\\n' | sort | awk 'NR == 2 { print \"ok\" }'"),
        step("shell.run", json!({ "argv": ["python3", "-c", "import csv, sqlite3, ssl; print('ok')"] })),
        step("shell.run", json!({ "argv": ["node", "-e", "require('crypto'); console.log('ok')"] })),
        sh("git init -q && git config user.name A && git config user.email a@example.com && echo ok"),
        sh("git commit -q --allow-empty -m ok && git log -1 --format=%s"),
    ];
    for sandbox in BOTH {
        for (step, output) in steps.iter().zip(outputs(&desk, sandbox, &steps)) {
            assert_eq!(output["stdout"], "ok\n", "{sandbox:?} {step}: {output}");
        }
    }
}

#[test]
fn a_program_installed_in_the_home_folder_opens_nothing_else_there() {
    let desk = Desk::new();
    let home = desk.root().join("ana");
    let tool = home.join(".tools/greet-1");
    put(&tool.join("bin/greet"), &format!("#!/bin/sh\ncat {}/lib/word", tool.display()));
    put(&tool.join("lib/word"), "hello");
    let private = ["letter.txt", ".local/share/notes.txt", ".tools/greet-1/credentials", "Downloads/tax.txt"];
    private.iter().for_each(|path| put(&home.join(path), "private"));
    put(&home.join("bin/other"), "#!/bin/sh");
    fs::create_dir(home.join(".local/bin")).unwrap();
    symlink(tool.join("bin/greet"), home.join(".local/bin/greet")).unwrap();
    let search = [".local/bin", "bin", "Downloads"].map(|folder| home.join(folder).display().to_string());
    let script = format!("greet; cd {} && cat {}; true", home.display(), private.join(" "));
    for sandbox in BOTH {
        let mut command = runner(&desk, sandbox, &[sh(&script)], &search);
        let run = id(&finish(command.env("HOME", &home).spawn().unwrap()).expect(0), "run");
        assert_eq!(desk.show(&run)["steps"][0]["output"]["stdout"], "hello", "{sandbox:?}");
    }
}
