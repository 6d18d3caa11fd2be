//! Workbooks written part by part, so that a test decides what is in them.

/// The number formats that a cell can name by their place here, from 1.
const FORMATS: [&str; 9] = [
    "0.00",
    "00000",
    "dd\\.mm\\.yyyy",
    "#,##0.00\\ &quot;€&quot;",
    "0%",
    "&quot;INV-&quot;0000",
    "[$£-809]#,##0.00",
    "0.00 &quot;Dr&quot;",
    "0.00 &quot;Cr&quot;",
];

#[derive(Default)]
pub struct Book {
    /// The attributes of each sheet's tab, and its XML.
    sheets: Vec<(String, String)>,
    pub settings: &'static str,
}

/// `12` is a number, `12@2` has the second format, `=A1>3` is a formula with its result, and `#DIV/0!` an error.
fn cell(place: &str, text: &str) -> String {
    let (value, format) = text.split_once('@').filter(|(_, it)| it.len() == 1).unwrap_or((text, "0"));
    let (kind, content) = match (value.strip_prefix('=').and_then(|it| it.split_once('>')), value) {
        (_, "") => return String::new(),
        (Some((formula, "\"\"")), _) => ("str", format!("<f>{formula}</f><v></v>")),
        (Some((formula, result)), _) => ("n", format!("<f>{formula}</f><v>{result}</v>")),
        (_, "#DIV/0!") => ("e", format!("<v>{value}</v>")),
        (_, "TRUE") => ("b", "<v>1</v>".into()),
        _ if value.parse::<f64>().is_ok() => ("n", format!("<v>{value}</v>")),
        _ => ("inlineStr", format!("<is><t>{}</t></is>", value.trim_start_matches('\''))),
    };
    format!(r#"<c r="{place}" s="{format}" t="{kind}">{content}</c>"#)
}

impl Book {
    /// One sheet. Rows are parted by `|` and cells by `;`, and a row that starts with `~` is hidden.
    pub fn of(rows: &str) -> Self {
        Self::default().sheet(r#"name="Data""#, rows, "")
    }

    /// `more` lists merged cells such as `A2:A3`, links such as `@A2`, and hidden columns by their number.
    pub fn sheet(mut self, tab: &str, rows: &str, more: &str) -> Self {
        let row = |(line, row): (u32, &str)| {
            let cells = ('A'..).zip(row.trim_start_matches('~').split(';'));
            let cells: String = cells.map(|(letter, text)| cell(&format!("{letter}{line}"), text)).collect();
            format!(r#"<row r="{line}" hidden="{}">{cells}</row>"#, u8::from(row.starts_with('~')))
        };
        let (mut merged, mut hidden, mut links) = (String::new(), String::new(), String::new());
        for item in more.split_whitespace() {
            match item.contains(':') {
                true => merged += &format!(r#"<mergeCell ref="{item}"/>"#),
                false if item.starts_with('@') => {
                    links += &format!(
                        r#"<hyperlinks><hyperlink ref="{}" location="A1"/></hyperlinks>"#,
                        &item[1..]
                    );
                }
                false => hidden += &format!(r#"<cols><col min="{item}" max="{item}" hidden="1"/></cols>"#),
            }
        }
        let rows: String = (1..).zip(rows.split('|')).map(row).collect();
        let xml = format!(
            "<worksheet>{hidden}<sheetData>{rows}</sheetData><mergeCells>{merged}</mergeCells>{links}</worksheet>"
        );
        self.sheets.push((tab.into(), xml));
        self
    }

    pub fn bytes(&self) -> Vec<u8> {
        const KINDS: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
        let link = |id: usize, kind: &str, path: &str| {
            format!(r#"<Relationship Id="r{id}" Type="{KINDS}/{kind}" Target="{path}"/>"#)
        };
        let (mut tabs, mut links, mut parts) = (String::new(), String::new(), Vec::new());
        for (id, (tab, xml)) in (1..).zip(&self.sheets) {
            tabs += &format!(r#"<sheet {tab} sheetId="{id}" r:id="r{id}"/>"#);
            links += &link(id, "worksheet", &format!("worksheets/sheet{id}.xml"));
            parts.push((format!("xl/worksheets/sheet{id}.xml"), xml.clone()));
        }
        let (formats, styles): (String, String) = (164..)
            .zip(FORMATS)
            .map(|(id, code)| {
                (
                    format!(r#"<numFmt numFmtId="{id}" formatCode="{code}"/>"#),
                    format!(r#"<xf numFmtId="{id}"/>"#),
                )
            })
            .unzip();
        let styles = format!(
            r#"<styleSheet><numFmts>{formats}</numFmts><cellXfs><xf numFmtId="0"/>{styles}</cellXfs></styleSheet>"#
        );
        parts.extend([
            (
                "_rels/.rels".into(),
                format!("<Relationships>{}</Relationships>", link(1, "officeDocument", "xl/workbook.xml")),
            ),
            (
                "xl/workbook.xml".into(),
                format!(r#"<workbook xmlns:r="{KINDS}">{}<sheets>{tabs}</sheets></workbook>"#, self.settings),
            ),
            ("xl/_rels/workbook.xml.rels".into(), format!("<Relationships>{links}</Relationships>")),
            ("xl/styles.xml".into(), styles),
        ]);
        zip(&parts)
    }
}

/// An archive without compression.
fn zip(parts: &[(String, String)]) -> Vec<u8> {
    let (short, long) =
        (|count: usize| (count as u16).to_le_bytes(), |count: usize| (count as u32).to_le_bytes());
    let (mut archive, mut directory) = (Vec::new(), Vec::new());
    for (name, content) in parts {
        let shift = |sum: u32, _| (sum >> 1) ^ if sum & 1 == 1 { 0xedb8_8320 } else { 0 };
        let checksum = !content.bytes().fold(!0, |sum, byte| (0..8).fold(sum ^ u32::from(byte), shift));
        let (size, first_day_of_1980) = (long(content.len()), [0, 0, 33, 0]);
        let about = [
            &[20, 0, 0, 0, 0, 0][..],
            &first_day_of_1980,
            &checksum.to_le_bytes(),
            &size,
            &size,
            &short(name.len()),
            &[0, 0],
        ]
        .concat();
        directory.extend(
            [&b"PK\x01\x02\x14\0"[..], &about, &[0; 10], &long(archive.len()), name.as_bytes()].concat(),
        );
        archive.extend([&b"PK\x03\x04"[..], &about, name.as_bytes(), content.as_bytes()].concat());
    }
    let end = [
        &b"PK\x05\x06\0\0\0\0"[..],
        &short(parts.len()),
        &short(parts.len()),
        &long(directory.len()),
        &long(archive.len()),
        &[0, 0],
    ]
    .concat();
    [archive, directory, end].concat()
}
