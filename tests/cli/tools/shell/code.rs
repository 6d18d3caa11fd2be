//! Only code that was signed runs, and data stays free to change.

use super::*;

fn command(argv: &[&str]) -> String {
    step("shell.run", json!({ "argv": argv }))
}

fn write(path: &str, content: &str) -> String {
    step("file.write", json!({ "path": path, "content": content }))
}

const SH: &str = "echo unsigned";
const PY: &str = "print('unsigned')";
const JS: &str = "console.log('unsigned')";

#[test]
fn code_that_arrives_in_mid_run_waits_for_a_signature_however_it_is_loaded() {
    type Case<'a> = (&'a [&'a str], &'a [(&'a str, &'a str)], &'a str, &'a str);
    let cases: &[Case] = &[
        (&["sh", "new.sh"], &[], "new.sh", SH),
        (&["sh", "job"], &[("job", "# it's here\n. ./settings.txt")], "settings.txt", SH),
        (&["sh", "job"], &[("job", "sh inner"), ("inner", "sh deep.csv")], "deep.csv", SH),
        (&["sh", "job"], &[("job", ". \"$(dirname \"$0\")/lib.sh\""), ("lib.sh", "")], "lib.sh", SH),
        (&["sh", "-c", "for f in parts/*; do . \"$f\"; done"], &[], "parts/a.txt", SH),
        (&["sh", "-c", "cat list.txt | sh"], &[("list.txt", "")], "list.txt", SH),
        (&["sh", "-c", "$(cat list.txt)"], &[], "list.txt", SH),
        (&["sh", "-c", "cp list.txt made; sh made"], &[], "list.txt", SH),
        (&["find", "tasks", "-type", "f", "-exec", "sh", "{}", ";"], &[], "tasks/job", SH),
        (&["find", "tasks", "-type", "f", "-execdir", "python3", "{}", "+"], &[], "tasks/job", PY),
        (&["xargs", "-a", "list", "sh"], &[("list", "job")], "job", SH),
        (&["env", "-u", "X", "python3", "job"], &[], "job", PY),
        (&["timeout", "-s", "KILL", "60", "python3", "job"], &[], "job", PY),
        (&["python3", "a.py"], &[("a.py", "import helper"), ("helper.py", "")], "helper.py", PY),
        (&["python3", "a.py"], &[("a.py", "import csv")], "csv.py", PY),
        (&["python3", "-c", "import a.b.c"], &[], "a/b/c.py", PY),
        (&["python3", "a.py"], &[("a.py", "import b"), ("b.py", "exec(open('c.txt').read())")], "c.txt", PY),
        (&["python3", "-c", "import os; os.system('sh c.txt')"], &[], "c.txt", SH),
        (&["node", "a.js"], &[("a.js", "require('./rules')")], "rules", JS),
        (&["node", "a.js"], &[("a.js", "require('pad')")], "node_modules/pad/index.js", JS),
    ];
    for (argv, signed, path, content) in cases {
        let desk = Desk::new();
        signed.iter().for_each(|(path, text)| desk.write(path, text));
        let run = desk.run(&desk.approved(&plan(&[write(path, content), command(argv)])), 4);
        let shown = desk.show(&run);
        assert_eq!((desk.waits(&run), &shown["steps"][1]["attempts"]), ("setup_changed".into(), &json!(0)));
        assert_says(&shown["waiting"][0]["message"], path.split('/').next().unwrap());
        assert_eq!(desk.confirm(&run, 0)["steps"][1]["output"]["stdout"], "unsigned\n", "{argv:?} {path}");
    }
}

#[test]
fn code_outside_the_working_folder_is_signed_too() {
    let desk = Desk::new();
    let tools = desk.root().join("tools");
    fs::create_dir(&tools).unwrap();
    let (job, helper) = (tools.join("job"), tools.join("helper.py"));
    let listed = json!({ "argv": ["python3", "-c", "import sys; sys.path.append('../tools'); import helper"],
        "read_folders": ["../tools"] });
    for (with, changed) in [(json!({ "argv": [job] }), &job), (listed, &helper)] {
        fs::write(changed, "#!/bin/sh\n").unwrap();
        fs::set_permissions(changed, fs::Permissions::from_mode(0o755)).unwrap();
        let plan = desk.import(&plan(&[step("shell.run", with)]));
        desk.approve(&plan, &["--runs", "2"]);
        desk.run(&plan, 0);
        fs::write(changed, "#!/bin/sh\n# changed").unwrap();
        desk.fails(&["run", &plan], 3, "approval_setup_changed");
    }
}

#[test]
fn renewing_an_approval_signs_no_code_that_it_did_not_show() {
    let desk = Desk::new();
    let point = format!("approval: true\n{}", write("new.txt", ""));
    let plan = desk.import(&plan(&[point, command(&["sh", "new.sh"])]));
    let approval = desk.approve(&plan, &[]);
    let run = desk.run(&plan, 4);
    desk.write("new.sh", SH);
    desk.ok(&["revoke", &approval]);
    desk.sign_and_resume(&run, 4);
    assert_says(
        &desk.show(&run)["waiting"][0]["message"],
        "new.sh, which step 2 can run, is not among the files",
    );
}

#[test]
fn data_that_steps_write_is_read_without_asking() {
    let desk = Desk::new();
    desk.write("helper.py", "import json\ndef read(source): return json.load(open(source))");
    desk.write("sum.py", "import helper\nsource = 'n.json'\nprint(sum(helper.read(source)))");
    desk.write("sum.js", "console.log(require('./n.json').length)");
    desk.write(
        "job.sh",
        "set -eu\n# Don't sort\nn=$(wc -c < \"$1\")\necho $(echo $n) $(echo bytes) | tee -a log",
    );
    let plan = desk.import(&plan(&[
        write("n.json", "[1, 2]"),
        command(&["python3", "sum.py"]),
        command(&["node", "sum.js", "n.json"]),
        command(&["sh", "-e", "job.sh", "n.json"]),
        command(&["python3", "-m", "json.tool", "--compact", "n.json"]),
    ]));
    desk.approve(&plan, &["--runs", "2"]);
    for arrived in ["may.csv", "june.xlsx"] {
        desk.write(arrived, "new data");
        let steps = desk.show(&desk.run(&plan, 0))["steps"].take();
        let printed = [1, 2, 3, 4].map(|step| text(&steps[step]["output"]["stdout"]));
        assert_eq!(printed, ["3\n", "2\n", "6 bytes\n", "[1,2]\n"]);
    }
    // A command that loads nothing does not mind other code.
    desk.perform(&[write("other.py", PY), sh("cp other.py copy.py && wc -l copy.py")], 0);
}
