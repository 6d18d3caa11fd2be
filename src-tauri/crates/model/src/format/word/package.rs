//! The parts of a .docx file that hold its text, as trees.

use crate::format::limits::MAX_BYTES;
use crate::problem::Problem;
use quick_xml::escape::unescape;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};
use std::io::{Cursor, Read};
use zip::ZipArchive;
use zip::result::ZipError;

const ZIP_FILE: &[u8] = b"PK\x03\x04";
const OLD_OFFICE_FILE: &[u8] = b"\xd0\xcf\x11\xe0";
/// A document is a zip archive, so a small file can unpack to a huge one. A page takes about 20 kB.
const MAX_UNPACKED_BYTES: u64 = 3 * MAX_BYTES as u64;
/// Elements and attributes. An empty one takes far more memory than file.
const MAX_NODES: usize = 1_500_000;
const MAX_DEPTH: usize = 100;

/// Names have no prefixes.
#[derive(Default)]
pub(super) struct Element {
    pub name: String,
    attributes: Vec<(String, String)>,
    pub children: Vec<Element>,
    pub text: String,
}

impl Element {
    pub fn attribute(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|(own, _)| own == name).map(|(_, value)| value.as_str())
    }

    pub fn all<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a Self> {
        self.children.iter().filter(move |child| child.name == name)
    }

    /// The first that the names, with slashes between them, lead to.
    pub fn at(&self, path: &str) -> Option<&Self> {
        path.split('/').try_fold(self, |parent, name| parent.children.iter().find(|it| it.name == name))
    }

    pub fn value(&self, path: &str) -> Option<&str> {
        self.at(path)?.attribute("val")
    }

    pub fn number(&self, path: &str) -> Option<u32> {
        self.value(path)?.parse().ok()
    }

    /// Nothing if it is not set either way.
    pub fn switch(&self, path: &str) -> Option<bool> {
        Some(!matches!(self.at(path)?.attribute("val"), Some("0" | "false" | "off")))
    }

    /// All the text in it, whatever it looks like.
    pub fn words(&self) -> String {
        let end = if self.name == "p" { " " } else { "" };
        self.children.iter().fold(self.text.clone(), |text, child| text + &child.words()) + end
    }
}

/// A part that the file lacks is empty.
pub(super) struct Package {
    pub document: Element,
    pub styles: Element,
    pub numbering: Element,
    pub links: Element,
    pub footnotes: Element,
    pub endnotes: Element,
    pub comments: Element,
}

fn main_part(archive: &ZipArchive<Cursor<&[u8]>>) -> Option<String> {
    // Word for the web calls it document2.xml.
    let is_main = |name: &&[u8]| name.starts_with(b"word/document") && name.ends_with(b".xml");
    archive.file_names_raw().filter(is_main).min().map(|name| String::from_utf8_lossy(name).into())
}

fn has_stream(bytes: &[u8], name: &str) -> bool {
    /// The entries of an old Office file's directory start with their names.
    const ENTRY_BYTES: usize = 128;
    let name: Vec<u8> = name.bytes().chain([0]).flat_map(|letter| [letter, 0]).collect();
    bytes.starts_with(OLD_OFFICE_FILE) && bytes.chunks(ENTRY_BYTES).any(|entry| entry.starts_with(&name))
}

/// Whether it is Word's, though perhaps not in a form that can be read.
pub(in crate::format) fn is_document(bytes: &[u8], file_name: Option<&str>) -> bool {
    let ending = file_name.and_then(|name| name.rsplit_once('.')).map_or("", |(_, ending)| ending);
    ["docx", "docm", "dotx", "doc"].iter().any(|known| ending.eq_ignore_ascii_case(known))
        || has_stream(bytes, "WordDocument") && !has_stream(bytes, "Workbook")
        || bytes.starts_with(ZIP_FILE)
            && ZipArchive::new(Cursor::new(bytes)).is_ok_and(|archive| main_part(&archive).is_some())
}

impl Package {
    pub fn open(bytes: &[u8]) -> Result<Self, Problem> {
        if has_stream(bytes, "EncryptedPackage") {
            return Err(locked());
        } else if bytes.starts_with(OLD_OFFICE_FILE) || bytes.starts_with(b"{\\rtf") {
            let hint = "Open it in Word, choose Save As › Word Document (.docx), and import that.";
            return Err(Problem::error("The document is in Word's older format (.doc).", hint));
        }
        let archive = ZipArchive::new(Cursor::new(bytes))
            .map_err(|_| unreadable("it is damaged, or of another kind"))?;
        let main = main_part(&archive).ok_or_else(|| unreadable("it is of another kind"))?;
        let mut parts = Parts { archive, bytes_left: MAX_UNPACKED_BYTES, nodes_left: MAX_NODES };
        Ok(Self {
            document: parts.read(&main)?,
            styles: parts.read("word/styles.xml")?,
            numbering: parts.read("word/numbering.xml")?,
            links: parts.read(&format!("{}.rels", main.replacen('/', "/_rels/", 1)))?,
            footnotes: parts.read("word/footnotes.xml")?,
            endnotes: parts.read("word/endnotes.xml")?,
            comments: parts.read("word/comments.xml")?,
        })
    }
}

struct Parts<'a> {
    archive: ZipArchive<Cursor<&'a [u8]>>,
    bytes_left: u64,
    nodes_left: usize,
}

impl Parts<'_> {
    fn read(&mut self, name: &str) -> Result<Element, Problem> {
        let mut bytes = Vec::new();
        match self.archive.by_name(name) {
            Err(ZipError::FileNotFound) => return Ok(Element::default()),
            Err(ZipError::UnsupportedArchive(why)) if why == ZipError::PASSWORD_REQUIRED => {
                return Err(locked());
            }
            Err(cause) => return Err(unreadable(cause)),
            Ok(part) if part.size() > self.bytes_left => return Err(too_large()),
            // The size that an archive claims can be false.
            Ok(part) => part.take(self.bytes_left + 1).read_to_end(&mut bytes).map_err(unreadable)?,
        };
        self.bytes_left = self.bytes_left.checked_sub(bytes.len() as u64).ok_or_else(too_large)?;
        self.tree(&encoding_rs::UTF_8.decode(&bytes).0)
    }

    fn tree(&mut self, xml: &str) -> Result<Element, Problem> {
        let (mut reader, mut open) = (Reader::from_str(xml), Vec::<Element>::new());
        reader.config_mut().expand_empty_elements = true;
        loop {
            let text = match reader.read_event().map_err(unreadable)? {
                Event::Start(_) if open.len() == MAX_DEPTH => {
                    return Err(unreadable("it is nested too deeply"));
                }
                Event::Start(start) => {
                    open.push(self.element(&start)?);
                    continue;
                }
                Event::End(_) => {
                    let closed = open.pop().unwrap_or_default();
                    let Some(parent) = open.last_mut() else { return Ok(closed) };
                    parent.children.push(closed);
                    continue;
                }
                Event::Text(text) => text.into_inner(),
                Event::CData(text) => text.into_inner(),
                Event::GeneralRef(name) => {
                    unescape(&format!("&{};", name.into_inner())).map_err(unreadable)?.into_owned().into()
                }
                Event::Eof => return Err(unreadable("it breaks off")),
                _ => continue,
            };
            if let Some(element) =
                open.last_mut().filter(|it| matches!(&*it.name, "t" | "delText" | "instrText"))
            {
                element.text += &text;
            }
        }
    }

    fn element(&mut self, start: &BytesStart) -> Result<Element, Problem> {
        let mut element = Element { name: start.local_name().into_inner().into(), ..Element::default() };
        // Looking for a repeated attribute takes quadratic time.
        for attribute in start.attributes().with_checks(false) {
            let attribute = attribute.map_err(unreadable)?;
            let value = attribute.normalized_value(XmlVersion::Implicit1_0).map_err(unreadable)?;
            element.attributes.push((attribute.key.local_name().into_inner().into(), value.into_owned()));
            self.count_node()?;
        }
        self.count_node().map(|()| element)
    }

    fn count_node(&mut self) -> Result<(), Problem> {
        self.nodes_left = self.nodes_left.checked_sub(1).ok_or_else(too_large)?;
        Ok(())
    }
}

fn locked() -> Problem {
    Problem::error(
        "The document is locked with a password.",
        "In Word, take the password off under File › Info › Protect Document, save a copy, and import that.",
    )
}

pub(super) fn too_large() -> Problem {
    Problem::error(
        "The document unpacks to more text and formatting than a plan can hold.",
        "Copy the steps into a new document, and import that.",
    )
}

fn unreadable(cause: impl std::fmt::Display) -> Problem {
    Problem::error(
        format!("The file cannot be read as a Word document ({cause})."),
        "Open it in Word, save it again as .docx, and import that.",
    )
}
