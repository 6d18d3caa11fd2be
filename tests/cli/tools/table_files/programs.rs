//! openpyxl and LibreOffice, which make workbooks and judge what became of them.

use crate::support::Desk;
use crate::tools::servers::real_part;
use serde_json::Value;
use std::process::Command;

fn openpyxl(desk: &Desk, task: &str, files: &[&str]) -> Vec<Value> {
    let mut command = Command::new(real_part("a2a_python/bin/python"));
    command.args(["-c", include_str!("workbooks.py"), task]).args(files);
    let ended = command.env("PYTHONPATH", real_part("openpyxl")).current_dir(desk.folder()).output().unwrap();
    assert!(ended.status.success(), "{}", String::from_utf8_lossy(&ended.stderr));
    serde_json::from_slice(&ended.stdout).unwrap()
}

/// Puts the workbooks of `workbooks.py` into the working folder, and tells what these of them hold.
pub fn make(desk: &Desk, files: &[&str]) -> Vec<Value> {
    openpyxl(desk, "make", files)
}

/// For each file, its `sheets` as openpyxl reads them, and the bytes of its `parts`.
pub fn tell(desk: &Desk, files: &[&str]) -> Vec<Value> {
    openpyxl(desk, "tell", files)
}

/// Opens the files in LibreOffice, and saves them in that format in the folder `saved`.
pub fn save_as(desk: &Desk, format: &str, files: &[&str]) {
    let mut command = Command::new("soffice");
    command.arg(format!("-env:UserInstallation=file://{}", desk.root().join("office").display()));
    command.args(["--headless", "--convert-to", format, "--outdir", "saved"]).args(files);
    let ended =
        command.current_dir(desk.folder()).output().expect("soffice is missing: run scripts/real-parts");
    assert!(ended.status.success(), "{ended:?}");
}
