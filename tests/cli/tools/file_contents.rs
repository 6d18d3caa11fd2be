//! Encodings and permissions: what a file tool must keep besides the words.

use super::helpers::{Tools, assert_says, step};
use crate::support::Desk;
use serde_json::json;
use std::fs;
use std::os::unix::fs::PermissionsExt;

#[test]
fn short_files_from_windows_give_the_right_text() {
    let desk = Desk::new();
    let samples: [(&[u8], &str); 12] = [
        (b"\xa35", "£5"),
        (b"5 \x80", "5 €"),
        (b"\xfc", "ü"),
        (b"M\xfcller", "Müller"),
        (b"Gr\xf6\xdfe", "Größe"),
        (b"a,b\n\xa31,200.50,\xa380\n\xa33,\xa34\n", "a,b\n£1,200.50,£80\n£3,£4\n"),
        (b"cr\xe9\xe9e \xe0 S\xe3o Jo\xe3o", "créée à São João"),
        (b"\x93It\x92s due\x94 \x96 1\xa0200\xa0\x80", "“It’s due” – 1\u{a0}200\u{a0}€"),
        (b"\xc5sa;\xd8rsted;V\xe4xj\xf6", "Åsa;Ørsted;Växjö"),
        (b"p\xe4\xe4t\xf6s;K\xc4\xc4NN\xd6S;A\xc7\xc3O", "päätös;KÄÄNNÖS;AÇÃO"),
        (b"\xff\xfeZ\0o\0\xeb\0", "Zoë"),
        (b"\xfe\xff\0Z\0o\0\xeb", "Zoë"),
    ];
    let read = |(at, (bytes, _)): (usize, &(&[u8], &str))| {
        desk.write(&format!("{at}.txt"), bytes);
        step("file.read", json!({ "path": format!("{at}.txt") }))
    };
    let steps = desk.perform(&samples.iter().enumerate().map(read).collect::<Vec<_>>(), 0);
    let texts: Vec<_> = steps.iter().map(|step| step["output"]["text"].as_str().unwrap()).collect();
    assert_eq!(texts, samples.map(|(_, text)| text));
}

#[test]
fn text_is_added_in_the_encoding_of_the_file() {
    let desk = Desk::new();
    let bytes = |path: &str| fs::read(desk.folder().join(path)).unwrap();
    let add = |path: &str, content: &str| json!({ "path": path, "content": content });
    let files: [(&str, &[u8], &[u8]); 3] = [
        ("little.txt", b"\xff\xfea\0\n\0", b"\xfc\0\xac\x20"),
        ("big.txt", b"\xfe\xff\0a\0\n", b"\0\xfc\x20\xac"),
        ("western.txt", b"Caf\xe9\n", b"\xfc\x80"),
    ];
    for (path, before, added) in files {
        desk.write(path, before);
        desk.output("file.append", add(path, "ü€"));
        assert_eq!(bytes(path), [before, added].concat());
        desk.ok(&["rollback", &desk.latest_run()]);
        assert_eq!(bytes(path), before);
    }
    assert_says(&desk.refusal("file.append", add("western.txt", "Łódź")), "lacks some of the characters");
    desk.write("book.xlsx", b"PK\x03\x04\0\0");
    assert_says(&desk.refusal("file.append", add("book.xlsx", "a,b\n")), "not a text file");
    assert_eq!((bytes("western.txt").len(), bytes("book.xlsx").len()), (5, 6));
}

#[test]
fn a_copy_keeps_a_private_file_private() {
    let desk = Desk::new();
    let mode = |path: &str| fs::metadata(desk.folder().join(path)).unwrap().permissions().mode() & 0o777;
    for (path, mode) in [("pay.csv", 0o600), ("open.csv", 0o644), ("form.csv", 0o444), ("team.csv", 0o640)] {
        desk.write(path, path);
        fs::set_permissions(desk.folder().join(path), fs::Permissions::from_mode(mode)).unwrap();
    }
    let copies = [("pay.csv", "new.csv"), ("pay.csv", "open.csv"), ("form.csv", "team.csv")];
    let copy = |(from, to)| step("file.copy", json!({ "from": from, "to": to, "overwrite": true }));
    desk.perform(&copies.map(copy), 0);
    assert_eq!(copies.map(|(_, to)| mode(to)), [0o600, 0o600, 0o640]);
    desk.ok(&["rollback", &desk.latest_run()]);
    assert_eq!(mode("open.csv"), 0o644);
}
