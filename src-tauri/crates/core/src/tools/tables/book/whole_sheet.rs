//! Puts the sheet of a workbook that was just written into another, in place of one or after the last.

use super::address::{Area, Spot};
use super::content::{self, DAYS_TO_1904};
use super::filling::protected;
use super::grid::{Grid, cells_of};
use super::package::{LINKS, damaged, root};
use super::styles::Styles;
use super::xml::{Element, spliced};
use super::{Book, Tab};
use countersign_model::problem::Problem;
use quick_xml::escape::escape;
use std::collections::HashMap;

/// What belongs to the old cells, and goes with them.
const OF_CELLS: &[&str] = &["comments", "threadedComment", "vmlDrawing", "hyperlink"];

/// A sheet's elements, as the workbook that gets them needs them.
struct Fresh {
    /// Up to and with the cells.
    xml: String,
    area: Area,
    header: Vec<String>,
}

fn fresh(from: &mut Book, into: &mut Book) -> Result<Fresh, Problem> {
    let (_, part) = from.worksheets().pop().ok_or_else(|| damaged("it has no sheet"))?;
    let source = from.package.text(&part)?;
    let texts = from
        .package
        .linked(&from.main, "sharedStrings")?
        .pop()
        .map(|it| from.package.text(&it))
        .transpose()?;
    let texts: Vec<Element> =
        texts.as_deref().map(root).transpose()?.into_iter().flat_map(Element::children).collect();
    let (grid, mut theirs, mut ours) = (Grid::of(&source)?, Styles::of(from)?, Styles::of(into)?);
    let (mut styles, mut rows) = (HashMap::new(), String::new());
    let (mut area, mut header) = (Area::of((1, 0)), Vec::new());
    for (line, row) in &grid.rows {
        rows += &format!(r#"<row r="{line}">"#);
        for (column, cell) in cells_of(*row) {
            let (spot, old): (Spot, usize) = ((*line, column), cell.number("s").unwrap_or(0));
            let (style, is_date) = match styles.get(&old) {
                Some(known) => *known,
                None => {
                    let format = theirs.format(old);
                    let (plain, new) = (
                        if theirs.is_bold(old) { ours.bold()? } else { 0 },
                        ours.format_for(theirs.code(format)),
                    );
                    *styles.entry(old).or_insert((ours.with_format(plain, new)?, theirs.shows_dates(format)))
                }
            };
            let (kind, value) = (cell.get("t"), cell.child("v").map(Element::text).unwrap_or_default());
            let shared = value.parse::<usize>().ok().filter(|_| kind.as_deref() == Some("s"));
            let text = shared.and_then(|at| texts.get(at).copied()).or(cell.child("is"));
            let days =
                value.parse::<f64>().ok().filter(|days| is_date && into.counts_from_1904 && *days >= 1.0);
            rows += &match (text, days) {
                (Some(text), _) => content::inline_text("", spot, style, text.inner()),
                (_, Some(days)) => {
                    content::cell("", spot, style, "", &format!("<v>{}</v>", days - DAYS_TO_1904))
                }
                _ => content::cell(
                    "",
                    spot,
                    style,
                    &kind.map(|it| format!(r#" t="{it}""#)).unwrap_or_default(),
                    cell.inner(),
                ),
            };
            header.extend(text.filter(|_| *line == 1).and_then(|it| it.child("t")).map(Element::text));
            area = area.and(Area::of(spot));
        }
        rows += "</row>";
    }
    ours.save(into)?;
    // Two selected tabs are a group, in which a person's typing goes into both.
    let views = grid.other("sheetViews").and_then(|views| {
        let view = views.child("sheetView")?;
        Some(views.rebuilt(&[], &view.rebuilt(&[("tabSelected", None)], view.inner())))
    });
    let widths = grid.other("cols").map_or("", Element::whole);
    let xml = format!(
        r#"<dimension ref="{area}"/>{}{widths}<sheetData>{rows}</sheetData>"#,
        views.unwrap_or_default()
    );
    Ok(Fresh { xml, area, header })
}

fn worksheet(inner: &str) -> String {
    let space = "http://schemas.openxmlformats.org/spreadsheetml/2006/main";
    format!(
        r#"<?xml version="1.0" encoding="UTF-8" standalone="yes"?><worksheet xmlns="{space}" xmlns:r="{LINKS}">{inner}</worksheet>"#
    )
}

/// The sheet keeps its charts and pictures, the name that macros know it by, and an Excel table of the same columns.
fn replace(book: &mut Book, tab: usize, fresh: &Fresh) -> Result<(), Problem> {
    let (name, part) = (book.tabs[tab].name.clone(), book.tabs[tab].part.clone());
    let source = book.package.text(&part)?;
    let grid = Grid::of(&source)?;
    if grid.is_protected() {
        return Err(protected(&name, "so it cannot be replaced"));
    }
    let (tables, links) = (book.tables(tab)?, book.package.links(&part)?);
    let is_other =
        |it: &super::ExcelTable| it.columns != fresh.header || it.has_totals || !it.area.has((1, 0));
    let has_controls =
        ["controls", "oleObjects"].iter().any(|it| source.contains(&format!("{it}>")) && links.len() > 1);
    let obstacle = match () {
        _ if tables.iter().any(is_other) => Some("an Excel table that is laid out differently"),
        _ if links.iter().any(|link| link.kind == "pivotTable") => Some("a pivot table"),
        _ => has_controls.then_some("buttons or embedded files"),
    };
    if let Some(obstacle) = obstacle {
        return Err(Problem::error(
            format!("The sheet “{name}” has {obstacle}, which writing over it would break."),
            "Write to another sheet, or use a step that changes or adds rows.",
        ));
    }
    // An Excel table has a row even while it is empty.
    let area = fresh.area.and(Area::of((2, 0))).to_string();
    for table in &tables {
        book.package.edit(&table.part, |table| {
            let filter =
                table.child("autoFilter").map(|it| it.replace(it.rebuilt(&[("ref", Some(&area))], "")));
            let order = table.child("sortState").map(|it| it.replace(""));
            [Some(table.set(&[("ref", Some(&area))])), filter, order].into_iter().flatten().collect()
        })?;
    }
    let kept = |kind: &str, element: &str| -> String {
        let links = links.iter().filter(|link| link.kind == kind);
        links.map(|link| format!(r#"<{element} r:id="{}"/>"#, escape(link.id.as_str()))).collect()
    };
    let known_as = grid.other("sheetPr").and_then(|it| it.get("codeName"));
    let known_as = known_as.map(|it| format!(r#"<sheetPr codeName="{}"/>"#, escape(it))).unwrap_or_default();
    let mut inner = format!("{known_as}{}{}", fresh.xml, kept("drawing", "drawing"));
    if !tables.is_empty() {
        inner +=
            &format!(r#"<tableParts count="{}">{}</tableParts>"#, tables.len(), kept("table", "tablePart"));
    }
    book.package.set(&part, worksheet(&inner));
    book.package.remove(&part, OF_CELLS)?;
    match grid.formulas().is_empty() {
        true => Ok(()),
        false => book.forget_order_of_formulas(),
    }
}

fn add(book: &mut Book, name: &str, fresh: &Fresh) -> Result<usize, Problem> {
    let source = book.package.text(&book.main)?;
    let main = root(&source)?;
    if main.child("workbookProtection").is_some_and(|it| it.is_on("lockStructure")) {
        return Err(Problem::error(
            format!("The workbook is protected, so the sheet “{name}” cannot be added."),
            "Take the protection off in the spreadsheet program, or write to another file.",
        ));
    }
    let sheets = main.child("sheets").ok_or_else(|| damaged("it lists no sheets"))?;
    let number =
        sheets.children().filter_map(|it| it.number::<u32>("sheetId")).max().unwrap_or(0).saturating_add(1);
    let id = book.package.add(&book.main, "worksheet", "worksheets/sheet", worksheet(&fresh.xml))?;
    let (prefix, title) = (sheets.prefix(), escape(name));
    let sheet =
        format!(r#"<{prefix}sheet xmlns:r="{LINKS}" name="{title}" sheetId="{number}" r:id="{id}"/>"#);
    book.package.set(&book.main, spliced(&source, vec![sheets.push(sheet)]));
    let part = book.package.links(&book.main)?.into_iter().find(|link| link.id == id).map(|link| link.part);
    book.tabs.push(Tab { name: name.into(), part: part.unwrap_or_default(), has_cells: true });
    Ok(book.tabs.len() - 1)
}

/// Gives the sheet's place among the tabs.
pub(super) fn put(book: &mut Book, name: &str, from: &mut Book) -> Result<usize, Problem> {
    let fresh = fresh(from, book)?;
    match book.tab(name) {
        Some(tab) if book.tabs[tab].has_cells => replace(book, tab, &fresh).map(|()| tab),
        Some(_) => Err(Problem::error(format!("The tab “{name}” holds a chart."), "Write to another sheet.")),
        None => add(book, name, &fresh),
    }
}
