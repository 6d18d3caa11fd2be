//! Takes the saved values from the formulas that depend on changed cells, so that none is read back stale.

use super::Book;
use super::address::{Area, Spot};
use super::grid::{Grid, cells_of, may_have_formulas};
use super::needs::{Names, Need};
use super::xml::{Element, Splice};
use countersign_model::problem::Problem;
use std::collections::{BTreeMap, BTreeSet};

/// A chain of formulas that turns back more often than this is not followed. All are then taken to depend.
const MOST_SWEEPS: usize = 64;

/// The cells of one sheet that have changed.
#[derive(Default)]
pub(super) struct Changed {
    /// By column.
    lines: BTreeMap<u32, BTreeSet<u32>>,
    areas: Vec<Area>,
}

impl FromIterator<Area> for Changed {
    fn from_iter<T: IntoIterator<Item = Area>>(areas: T) -> Self {
        let mut changed = Self::default();
        areas.into_iter().for_each(|area| changed.add(area));
        changed
    }
}

impl Changed {
    fn add(&mut self, area: Area) {
        match area == Area::of((area.top, area.left)) {
            true => drop(self.lines.entry(area.left).or_default().insert(area.top)),
            false => self.areas.push(area),
        }
    }

    fn meets(&self, area: Area) -> bool {
        let mut columns = self.lines.range(area.left..=area.right);
        columns.any(|(_, lines)| lines.range(area.top..=area.bottom).next().is_some())
            || self.areas.iter().any(|it| it.meets(area))
    }
}

struct Dependent {
    tab: usize,
    spot: Spot,
    fills: Area,
    needs: Vec<Need>,
}

/// Those that depend on the changes, directly or through each other.
fn reached(mut open: Vec<Dependent>, changed: &mut [Changed]) -> Vec<Dependent> {
    let mut reached = Vec::new();
    for _ in 0..MOST_SWEEPS {
        let before = reached.len();
        reached.extend(open.extract_if(.., |formula| {
            let is_changed = |(tab, area): &Need| match tab {
                Some(tab) => changed[*tab].meets(*area),
                None => changed.iter().any(|sheet| sheet.meets(*area)),
            };
            let depends =
                changed[formula.tab].meets(Area::of(formula.spot)) || formula.needs.iter().any(is_changed);
            if depends {
                changed[formula.tab].add(formula.fills);
            }
            depends
        }));
        if reached.len() == before {
            return reached;
        }
        // A chain up the sheet then takes one sweep too.
        open.reverse();
    }
    reached.extend(open);
    reached
}

fn without_value(cell: Element) -> Option<Splice> {
    cell.child("v").or(cell.child("is"))?;
    let formula = cell.child("f").map_or("", Element::whole);
    Some(cell.replace(cell.rebuilt(&[("t", None), ("vm", None)], formula)))
}

fn recalculate_on_opening(main: Element) -> Vec<Splice> {
    /// All that comes before the settings for calculating.
    const EARLIER: &[&str] = &["sheets", "functionGroups", "externalReferences", "definedNames"];
    // That the calculation is incomplete tells a reader that the values which are left are real.
    let splice = match main.child("calcPr") {
        Some(settings) if settings.is_on("fullCalcOnLoad") => None,
        Some(settings) => Some(settings.set(&[("fullCalcOnLoad", Some("1")), ("calcCompleted", Some("0"))])),
        None => main.children().filter(|it| EARLIER.contains(&it.name())).last().map(|last| {
            last.put_after(format!(r#"<{}calcPr fullCalcOnLoad="1" calcCompleted="0"/>"#, main.prefix()))
        }),
    };
    Vec::from_iter(splice)
}

pub(super) fn forget(book: &mut Book, tab: usize, cells: Changed) -> Result<(), Problem> {
    let mut sources = Vec::new();
    for (at, part) in book.worksheets() {
        let source = book.package.text(&part)?;
        sources.extend(may_have_formulas(&source).then_some((at, part, source)));
    }
    let grids: Vec<Grid> = sources.iter().map(|(.., source)| Grid::of(source)).collect::<Result<_, _>>()?;
    let (names, mut formulas) = (Names::of(book)?, Vec::new());
    for ((tab, ..), grid) in sources.iter().zip(&grids) {
        for (spot, formula) in grid.formulas() {
            let needs = names.needs(&formula.text, *tab, spot);
            formulas.push(Dependent { tab: *tab, spot, fills: formula.fills, needs });
        }
    }
    let mut changed: Vec<Changed> = book.tabs.iter().map(|_| Changed::default()).collect();
    changed[tab] = cells;
    let stale = reached(formulas, &mut changed);
    if stale.is_empty() {
        return Ok(());
    }
    for ((tab, part, source), grid) in sources.iter().zip(&grids) {
        let results: Changed = stale.iter().filter(|it| it.tab == *tab).map(|it| it.fills).collect();
        let rows = grid
            .rows
            .iter()
            .filter(|(line, _)| results.meets(Area { top: **line, bottom: **line, ..Area::ALL }));
        let cells = rows
            .flat_map(|(line, row)| cells_of(*row).into_iter().map(move |(at, cell)| ((*line, at), cell)));
        let cells = cells.filter(|(spot, _)| results.meets(Area::of(*spot)));
        book.package.splice(part, source, cells.filter_map(|(_, cell)| without_value(cell)).collect());
    }
    book.package.edit(&book.main, recalculate_on_opening)
}
