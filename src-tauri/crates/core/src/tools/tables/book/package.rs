//! The zip archive of a workbook. A part that is not changed is copied without being unpacked.

use super::xml::{Element, Splice, spliced};
use countersign_model::problem::Problem;
use std::collections::BTreeMap;
use std::io::{Cursor, Read, Write};
use std::rc::Rc;
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

const TYPES: &str = "[Content_Types].xml";
pub(super) const LINKS: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";

pub(super) struct Package<'a> {
    archive: ZipArchive<Cursor<&'a [u8]>>,
    /// In the archive's order, each as [`key`] spells it.
    names: Vec<String>,
    /// By key: the name and the new text. A part without text is taken out.
    changed: BTreeMap<String, (String, Option<Rc<str>>)>,
}

/// One part's mention of another.
pub(super) struct Link {
    pub(super) id: String,
    /// Such as `worksheet`.
    pub(super) kind: String,
    pub(super) part: String,
}

pub(super) fn damaged(cause: impl std::fmt::Display) -> Problem {
    Problem::error(
        format!("The workbook is not built as expected ({cause})."),
        "Open it in a spreadsheet program, and save it again as .xlsx.",
    )
}

pub(super) fn root(text: &str) -> Result<Element<'_>, Problem> {
    Element::root(text).ok_or_else(|| damaged("a part of it is not XML"))
}

/// Writers differ in capitals and slashes.
fn key(name: &str) -> String {
    name.replace('\\', "/").trim_start_matches('/').to_lowercase()
}

fn folder_and_file(part: &str) -> (&str, &str) {
    part.split_at(part.rfind('/').map_or(0, |at| at + 1))
}

fn links_part(part: &str) -> String {
    let (folder, file) = folder_and_file(part);
    format!("{folder}_rels/{file}.rels")
}

impl Link {
    fn of(element: Element, from: &str) -> Option<Self> {
        let target = element.get("Target")?;
        let path = format!("{}{target}", if target.starts_with('/') { "" } else { folder_and_file(from).0 });
        let mut steps = Vec::new();
        for step in path.split('/') {
            match step {
                "" | "." => {}
                ".." => drop(steps.pop()),
                _ => steps.push(step),
            }
        }
        let kind = folder_and_file(&element.get("Type")?).1.into();
        Some(Self { id: element.get("Id")?, kind, part: steps.join("/") })
    }
}

impl<'a> Package<'a> {
    pub(super) fn open(bytes: &'a [u8]) -> Result<Self, Problem> {
        let archive = ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
        let names = archive.file_names().map(|name| name.map(|name| key(&name)));
        let names = names.collect::<Result<_, _>>().map_err(damaged)?;
        Ok(Self { archive, names, changed: BTreeMap::new() })
    }

    pub(super) fn has(&self, part: &str) -> bool {
        self.changed
            .get(&key(part))
            .map_or_else(|| self.names.contains(&key(part)), |(_, text)| text.is_some())
    }

    /// The parts of XML whose names have this in them.
    pub(super) fn parts_like(&self, piece: &str) -> Vec<String> {
        self.names.iter().filter(|name| name.contains(piece) && name.ends_with(".xml")).cloned().collect()
    }

    pub(super) fn text(&mut self, part: &str) -> Result<Rc<str>, Problem> {
        let (wanted, missing) = (key(part), || damaged(format!("{part} is missing")));
        if let Some((_, text)) = self.changed.get(&wanted) {
            return text.clone().ok_or_else(missing);
        }
        let index = self.names.iter().position(|name| *name == wanted).ok_or_else(missing)?;
        let mut text = String::new();
        self.archive.by_index(index).map_err(damaged)?.read_to_string(&mut text).map_err(damaged)?;
        Ok(text.into())
    }

    pub(super) fn set(&mut self, part: &str, text: String) {
        self.changed.insert(key(part), (part.into(), Some(text.into())));
    }

    /// `source` is the part's text, in which the splices were found.
    pub(super) fn splice(&mut self, part: &str, source: &str, splices: Vec<Splice>) {
        if !splices.is_empty() {
            self.set(part, spliced(source, splices));
        }
    }

    /// Changes a part by the splices that `find` gives for its outermost element.
    pub(super) fn edit(
        &mut self,
        part: &str,
        find: impl FnOnce(Element) -> Vec<Splice>,
    ) -> Result<(), Problem> {
        let source = self.text(part)?;
        self.splice(part, &source, find(root(&source)?));
        Ok(())
    }

    /// Those of the package itself, if `from` is empty.
    pub(super) fn links(&mut self, from: &str) -> Result<Vec<Link>, Problem> {
        if !self.has(&links_part(from)) {
            return Ok(Vec::new());
        }
        let source = self.text(&links_part(from))?;
        Ok(root(&source)?.children().filter_map(|link| Link::of(link, from)).collect())
    }

    pub(super) fn linked(&mut self, from: &str, kind: &str) -> Result<Vec<String>, Problem> {
        Ok(self.links(from)?.into_iter().filter(|link| link.kind == kind).map(|link| link.part).collect())
    }

    /// Adds a part in the folder of `from` or below it, and gives the id of the link to it.
    pub(super) fn add(
        &mut self,
        from: &str,
        kind: &str,
        stem: &str,
        text: String,
    ) -> Result<String, Problem> {
        let (folder, taken) = (folder_and_file(from).0, self.links(from)?);
        // Some programs look for the styles only under their usual name.
        let usual = (kind == "styles").then(|| format!("{stem}.xml"));
        let mut names = usual.into_iter().chain((1..u32::MAX).map(|number| format!("{stem}{number}.xml")));
        let name = names.find(|name| !self.has(&format!("{folder}{name}"))).unwrap_or_default();
        let mut ids = (1..u32::MAX).map(|number| format!("rId{number}"));
        let id = ids.find(|id| taken.iter().all(|link| link.id != *id)).unwrap_or_default();
        self.set(&format!("{folder}{name}"), text);
        self.edit(&links_part(from), |links| {
            let prefix = links.prefix();
            vec![
                links.push(format!(
                    r#"<{prefix}Relationship Id="{id}" Type="{LINKS}/{kind}" Target="{name}"/>"#
                )),
            ]
        })?;
        self.edit(TYPES, |types| {
            let content = format!("application/vnd.openxmlformats-officedocument.spreadsheetml.{kind}+xml");
            let prefix = types.prefix();
            vec![
                types.push(format!(
                    r#"<{prefix}Override PartName="/{folder}{name}" ContentType="{content}"/>"#
                )),
            ]
        })?;
        Ok(id)
    }

    /// Takes out the links of these kinds, and the parts that they lead to.
    pub(super) fn remove(&mut self, from: &str, kinds: &[&str]) -> Result<(), Problem> {
        let mut gone = self.links(from)?;
        gone.retain(|link| kinds.contains(&link.kind.as_str()));
        if gone.is_empty() {
            return Ok(());
        }
        self.edit(&links_part(from), |links| {
            let is_gone = |link: &Element| gone.iter().any(|it| link.get("Id").as_ref() == Some(&it.id));
            links.children().filter(is_gone).map(|link| link.replace("")).collect()
        })?;
        let parts: Vec<String> = gone.iter().map(|link| key(&link.part)).collect();
        self.changed.extend(parts.iter().map(|part| (part.clone(), (part.clone(), None))));
        self.edit(TYPES, |types| {
            let is_gone = |it: &Element| it.get("PartName").is_some_and(|name| parts.contains(&key(&name)));
            types.children().filter(is_gone).map(|it| it.replace("")).collect()
        })
    }

    /// The same changes give the same bytes, by which an undo knows the file.
    pub(super) fn save(mut self) -> Result<Vec<u8>, Problem> {
        let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
        let write = |writer: &mut ZipWriter<Cursor<Vec<u8>>>, name: &str, text: Option<Rc<str>>| {
            let Some(text) = text else { return Ok(()) };
            writer.start_file(name, SimpleFileOptions::DEFAULT).map_err(damaged)?;
            writer.write_all(text.as_bytes()).map_err(damaged)
        };
        for (index, name) in self.names.iter().enumerate() {
            let part = self.archive.by_index_raw(index).map_err(damaged)?;
            match self.changed.remove(name) {
                Some((_, text)) => write(&mut writer, &part.name().map_err(damaged)?, text)?,
                None => writer.raw_copy_file(part).map_err(damaged)?,
            }
        }
        for (name, text) in self.changed.into_values() {
            write(&mut writer, &name, text)?;
        }
        Ok(writer.finish().map_err(damaged)?.into_inner())
    }
}
