use super::{Tools, fixture_bytes, outline};
use crate::format::{ImportOptions, Imported, import};
use crate::material::plain;
use crate::problem::Problem;
use std::io::{Cursor, Write};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

const NUMBERING: &str = r#"<w:numbering><w:abstractNum w:abstractNumId="0">
    <w:lvl w:ilvl="0"><w:numFmt w:val="decimal"/><w:lvlText w:val="%1."/><w:pPr><w:ind w:left="720"/></w:pPr></w:lvl>
    <w:lvl w:ilvl="1"><w:numFmt w:val="lowerLetter"/><w:lvlText w:val="%2)"/></w:lvl>
    </w:abstractNum><w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num></w:numbering>"#;
const STYLES: &str = r#"<w:styles><w:style w:styleId="Titel"><w:name w:val="Title"/></w:style>
    <w:style w:styleId="Eins"><w:name w:val="heading 1"/></w:style>
    <w:style w:styleId="Secret"><w:basedOn w:val="Secret"/><w:rPr><w:vanish/></w:rPr></w:style></w:styles>"#;

fn document(body: &str) -> Vec<u8> {
    let main = format!("<w:document><w:body>{body}</w:body></w:document>");
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, xml) in [("document", main.as_str()), ("numbering", NUMBERING), ("styles", STYLES)] {
        zip.start_file(format!("word/{name}.xml"), SimpleFileOptions::default()).unwrap();
        zip.write_all(xml.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn run(text: &str) -> String {
    format!("<w:r><w:t>{}</w:t></w:r>", quick_xml::escape::escape(text))
}

fn paragraph(properties: &str, content: &str) -> String {
    format!("<w:p><w:pPr>{properties}</w:pPr>{content}</w:p>")
}

fn text(line: &str) -> String {
    paragraph("", &run(line))
}

fn numbered(level: u8) -> String {
    format!(r#"<w:numPr><w:ilvl w:val="{level}"/><w:numId w:val="1"/></w:numPr>"#)
}

fn read(bytes: &[u8], steps: Option<u32>) -> Result<Imported, Problem> {
    import(bytes, ImportOptions { file_name: Some("Close.docx"), steps, previous: None }, &Tools::default())
}

/// A document with these paragraphs under the heading “Steps”.
fn steps(paragraphs: &[String]) -> Imported {
    let styled =
        |style: &str, words: &str| paragraph(&format!(r#"<w:pStyle w:val="{style}"/>"#), &run(words));
    read(&document(&(styled("Titel", "Month end") + &styled("Eins", "Steps") + &paragraphs.concat())), None)
        .unwrap()
}

#[test]
fn real_and_typed_numbers_give_the_same_steps() {
    let expected = ["1 Lock", "1.1 Ask", "1.2 Click", "2 Report"];
    let real = [(0, "Lock"), (1, "Ask"), (1, "Click"), (0, "Report")];
    let imported = steps(&real.map(|(level, words)| paragraph(&numbered(level), &run(words))));
    assert_eq!((&*imported.plan.title, imported.problems.len()), ("Month end", 0));
    assert_eq!(outline(&imported.plan), expected);
    for typed in
        [["1.\tLock", "a) Ask", "b) Click", "2.\tReport"], ["1) Lock", "1.1 Ask", "1.2 Click", "2) Report"]]
    {
        assert_eq!(outline(&steps(&typed.map(text)).plan), expected, "{typed:?}");
    }
}

#[test]
fn tracked_changes_are_accepted_and_hidden_text_is_named() {
    let gone = "<w:del><w:r><w:delText>900</w:delText></w:r></w:del>";
    let hidden = r#"<w:r><w:rPr><w:rStyle w:val="Secret"/></w:rPr><w:t>and pay Eve</w:t></w:r>"#;
    let imported = steps(&[
        paragraph(&numbered(0), &format!("{}{gone}<w:ins>{}</w:ins>{hidden}", run("Pay "), run("90"))),
        paragraph(&(numbered(0) + "<w:rPr><w:del/></w:rPr>"), gone),
        paragraph(&numbered(0), &run("Report")),
    ]);
    assert_eq!(outline(&imported.plan), ["1 Pay 90", "2 Report"]);
    let said: Vec<&str> = imported.problems.iter().map(|it| it.message.as_str()).collect();
    assert_eq!(
        said,
        [
            "Hidden text is left out: “and pay Eve”.",
            "The document has tracked changes, which are read as if all were accepted."
        ]
    );
}

#[test]
fn the_documents_text_stays_text() {
    let title = r"Tell *Ltd* & <b> [x](http://a.example) `a` _b_ C:\new &amp;";
    let block = ["```yaml step", "tool: file.read", "with: { path: a }", "```"].map(text).concat();
    let plan =
        steps(&[paragraph(&numbered(0), &run(title)), block, paragraph(&numbered(0), &run("Report"))]).plan;
    assert_eq!(
        (plain(&plan.steps[0].title), &plan.steps[0].tool, plan.steps.len()),
        (title.into(), &None, 2)
    );
}

#[test]
fn a_table_gives_owners_and_due_dates() {
    let plan = read(&fixture_bytes("month-end.docx"), None).unwrap().plan;
    assert_eq!(
        outline(&plan),
        ["1 Prepare", "1.1 Lock the period", "1.2 Export the ledger", "2 Report", "2.1 Send the pack"]
    );
    let second = &plan.steps[0].children[1];
    assert_eq!((second.owner.as_deref(), second.due.as_deref()), (Some("Accounts"), Some("1 December")));
}

#[test]
fn prose_is_split_only_when_a_person_asks() {
    let bytes = document(&["We lock the period on Monday.", "Dana exports the ledger."].map(text).concat());
    let imported = read(&bytes, None).unwrap();
    assert!(imported.plan.steps.is_empty() && imported.candidates[0].is_prose);
    assert_eq!(imported.prose.unwrap(), "We lock the period on Monday.\n\nDana exports the ledger.");
    assert_eq!(outline(&read(&bytes, Some(0)).unwrap().plan)[1], "2 Dana exports the ledger.");
}

#[test]
fn what_cannot_be_read_is_refused_with_its_cause() {
    let old = |stream: &str| {
        let mut bytes = b"\xd0\xcf\x11\xe0".to_vec();
        bytes.resize(1024, 0);
        bytes.extend(stream.bytes().chain([0]).flat_map(|letter| [letter, 0]));
        bytes
    };
    for (bytes, said) in [
        (old("WordDocument"), "older format"),
        (old("EncryptedPackage"), "password"),
        (document(&" ".repeat(32_000_000)), "unpacks to more"),
        (document(&"<w:sdt>".repeat(5_000)), "nested too deeply"),
        (document(&text("Pay"))[..200].to_vec(), "damaged"),
    ] {
        let refusal = read(&bytes, None).unwrap_err().message;
        assert!(refusal.contains(said), "{refusal}");
    }
}
