//! A table whose rows are steps: in a spreadsheet, or in Markdown.

use super::label::Label;
use super::limits::{self, MAX_DEPTH};
use super::reading::{Needs, Reading};
use super::table::{HEADER_WITHIN_ROWS, Row, Sheet};
use super::text::{append, one_line};
use super::yaml::{Content, Entry, Node};
use super::{Candidate, keys, names, needs};
use crate::plan::SectionKind;
use crate::problem::Problem;
use std::collections::HashMap;

#[derive(Debug, Clone, Copy, PartialEq)]
enum Column {
    Title,
    Description,
    Number,
    Phase,
    Needs,
    Status,
    /// One of a step's own keys.
    Key(&'static str),
    Other,
}

const HEADERS: [(Column, &str); 17] = [
    (
        Column::Title,
        "title|step|steps|task|tasks|action|actions|activity|what|what to do|to do|todo|work item|item|step name|task name|\
         step title|task title|action item|instruction|instructions|procedure|milestone|change|name|summary|titel|schritt|\
         aufgabe|aktion|tätigkeit|maßnahme|titre|étape|tâche|título|paso|tarea|acción|actividad|passo|tarefa|ação|atividade|\
         attività|azione|stap|taak|actie|krok|zadanie|шаг|задача|действие|步骤|任务|操作|标题|手順|作業|タスク|作業内容|작업|단계",
    ),
    (
        Column::Description,
        "description|details|detail|step description|task description|how|beschreibung|descripción|descrição|descrizione|\
         omschrijving|opis|описание|描述|说明|内容|説明|詳細|설명",
    ),
    (
        Column::Number,
        "|no|nr|num|number|n|nº|step no|step number|task no|seq|sequence|order|ref|wbs|序号|编号|番号|번호",
    ),
    (Column::Phase, "phase|stage|section|group|parent|abschnitt|fase|etapa|этап|阶段|フェーズ"),
    (
        Column::Needs,
        "needs|depends|depends on|dependency|dependencies|deps|after|predecessor|predecessors|blocked by|requires|\
         prerequisite|prerequisites|abhängig von|vorgänger|dépend de|depende de|dependencias|dependências|依赖|依存",
    ),
    (
        Column::Status,
        "status|done|state|complete|completed|erledigt|statut|fait|estado|stato|статус|状态|状態|完了|상태",
    ),
    (Column::Key("id"), "id|step id|task id|key"),
    (
        Column::Key("owner"),
        "owner|who|assignee|assigned to|responsible|performed by|verantwortlich|zuständig|wer|responsable|qui|responsável|\
         responsabile|eigenaar|ответственный|负责人|担当|担当者|담당자",
    ),
    (
        Column::Key("due"),
        "due|due date|due by|deadline|by when|fällig|termin|frist|échéance|fecha límite|plazo|prazo|scadenza|срок|截止日期|期限|기한",
    ),
    (
        Column::Key("expect"),
        "expect|expected|expected result|expected outcome|expected output|erwartetes ergebnis|résultat attendu|resultado esperado|预期结果",
    ),
    (Column::Key("approval"), "approval|approval point|needs approval|approval required|freigabe"),
    (Column::Key("tool"), "tool"),
    (Column::Key("with"), "with|arguments|args"),
    (Column::Key("check"), "check"),
    (Column::Key("undo"), "undo"),
    (Column::Key("on_failure"), "on failure"),
    (Column::Key("timeout"), "timeout|time out"),
];
const DONE: &str = "done|complete|completed|finished|yes|true|x|✅|✓|✔|☑|[x]|ja|erledigt|oui|fait|sí|hecho|sim|concluído|完成|已完成|完了|済";

pub(super) struct Columns {
    headers: Vec<(String, Column)>,
    title: usize,
    /// The header itself says that the rows are steps, and not files or people.
    pub names_steps: bool,
}

fn is_numbering(text: &str) -> bool {
    text.is_empty() || Label::read(&format!("{text}.")).is_some_and(|label| label.length >= text.len())
}

impl Columns {
    /// `sample` is some of the rows under the header.
    pub fn of(header: &Row, sample: &[Row]) -> Option<Self> {
        let mut headers: Vec<(String, Column)> = Vec::new();
        let mut titles = Vec::new();
        for index in 0..header.cells.len() {
            let written = one_line(&header.text(index));
            let name = names::normalised(&written);
            let known = HEADERS.iter().find_map(|(column, names)| {
                Some((*column, names.split('|').position(|known| known == name)?))
            });
            let cells = || sample.iter().map(|row| row.text(index)).filter(|cell| !cell.is_empty());
            let is_numbers = || cells().filter(|cell| is_numbering(cell)).count() * 2 > cells().count();
            let column = match known {
                Some((Column::Title | Column::Number | Column::Key("id"), _)) if is_numbers() => {
                    Column::Number
                }
                Some((Column::Number, _)) => Column::Other,
                Some((Column::Title, rank)) => {
                    titles.push((rank, index));
                    Column::Other
                }
                Some((column, _)) => column,
                None => keys::NOT_BUILT[1..2]
                    .iter()
                    .find(|key| key.replace('_', " ") == name)
                    .map_or(Column::Other, |key| Column::Key(key)),
            };
            let is_repeat = headers.iter().any(|(_, earlier)| *earlier == column);
            headers.push((written, if is_repeat { Column::Other } else { column }));
        }
        let find = |wanted: Column| headers.iter().position(|(_, column)| *column == wanted);
        let title = titles
            .into_iter()
            .min()
            .map(|(_, index)| index)
            .or(find(Column::Description))
            .or(find(Column::Phase))?;
        let is_vague = |index: usize| {
            ["name", "summary", "title", "item", "change", "what", "action"]
                .contains(&names::normalised(&headers[index].0).as_str())
        };
        let is_work =
            [Column::Number, Column::Needs, Column::Key("owner"), Column::Key("due"), Column::Phase]
                .into_iter()
                .any(|column| find(column).is_some());
        let is_about_files = headers[0].0.to_lowercase().contains("file");
        let is_described = find(Column::Description).is_some_and(|index| index != title)
            && headers[title].0.eq_ignore_ascii_case("title");
        let names_steps = is_work
            || is_described
            || find(Column::Key("with")).is_some()
            || headers[title].1 == Column::Other
                && (!is_vague(title)
                    || title == 0 && !is_about_files && headers[0].0.eq_ignore_ascii_case("action"));
        headers[title].1 = Column::Title;
        Some(Self { headers, title, names_steps })
    }

    pub fn names(&self) -> Vec<&str> {
        self.headers.iter().map(|(name, _)| name.as_str()).filter(|name| !name.is_empty()).collect()
    }

    pub fn title(&self, row: &Row) -> String {
        one_line(row.text(self.title).lines().next().unwrap_or(""))
    }

    fn find(&self, wanted: Column) -> Option<usize> {
        self.headers.iter().position(|(_, column)| *column == wanted)
    }

    fn cell(&self, row: &Row, column: Column) -> String {
        self.find(column).map(|index| row.text(index)).unwrap_or_default()
    }

    /// Rows of a Markdown table, where only a `yaml step` block can make a step run.
    pub fn add_text_rows(
        &self,
        rows: impl Iterator<Item = Row>,
        parent: Option<usize>,
        reading: &mut Reading,
    ) -> Result<(), Problem> {
        Filling::new(self, parent, false).add_all(rows, reading)
    }
}

/// How far a table has been turned into steps.
struct Filling<'a> {
    columns: &'a Columns,
    parent: Option<usize>,
    /// Whether rows may name tools.
    runs: bool,
    /// Keeps every cell's words in the description, also those that were understood.
    is_markdown: bool,
    phase: Option<(String, usize)>,
    /// The last step and those that hold it, by their numbers.
    numbered: Vec<(String, usize)>,
    positions: HashMap<Option<usize>, usize>,
}

impl<'a> Filling<'a> {
    fn new(columns: &'a Columns, parent: Option<usize>, is_sheet: bool) -> Self {
        // In many runbooks "Tool" is the program that a person opens.
        let runs = is_sheet && columns.find(Column::Key("with")).is_some();
        Self {
            columns,
            parent,
            runs,
            is_markdown: !is_sheet,
            phase: None,
            numbered: Vec::new(),
            positions: HashMap::new(),
        }
    }

    fn add_all(mut self, rows: impl Iterator<Item = Row>, reading: &mut Reading) -> Result<(), Problem> {
        rows.into_iter().try_for_each(|row| self.add(&row, reading))
    }

    fn start_phase(&mut self, title: String, line: u32, reading: &mut Reading) -> Result<(), Problem> {
        if self.phase.as_ref().is_none_or(|(current, _)| *current != title) {
            self.phase = Some((title.clone(), reading.add_step(title, self.parent, line)?));
            self.numbered.clear();
        }
        Ok(())
    }

    fn add(&mut self, row: &Row, reading: &mut Reading) -> Result<(), Problem> {
        let columns = self.columns;
        let cells: Vec<String> = (0..row.cells.len()).map(|index| row.text(index)).collect();
        let filled: Vec<&String> = cells.iter().filter(|cell| !cell.is_empty()).collect();
        let is_header_again = cells.len() > 1
            && cells
                .iter()
                .map(|cell| one_line(cell))
                .eq(columns.headers.iter().map(|(name, _)| name.clone()));
        let (title, phase) = (columns.title(row), one_line(&columns.cell(row, Column::Phase)));
        match filled[..] {
            [] => return Ok(()),
            _ if is_header_again => return Ok(()),
            [only] if is_numbering(only) && title.is_empty() && phase.is_empty() => return Ok(()),
            [only]
                if cells.len() < columns.headers.len().max(2)
                    && Label::read(only).is_some_and(|label| label.is_phase())
                    && columns.headers.len() > 1 =>
            {
                return self.start_phase(one_line(only), row.line, reading);
            }
            _ => {}
        }
        if !phase.is_empty() {
            self.start_phase(phase, row.line, reading)?;
        }
        let number = columns.cell(row, Column::Number).trim_end_matches(['.', ')']).to_string();
        let is_work = !number.is_empty() || !columns.cell(row, Column::Key("tool")).is_empty();
        if title.is_empty() && !is_work {
            // A row without a step goes on from the one above, or is a note under the table.
            let words = filled
                .iter()
                .enumerate()
                .filter(|_| filled.len() > 1 || columns.cell(row, Column::Phase).is_empty());
            let words = words.map(|(_, cell)| cell.as_str()).collect::<Vec<_>>().join(", ");
            append(
                reading.steps.last_mut().map_or(&mut reading.plan.intro, |last| &mut last.step.description),
                &words,
            );
            return Ok(());
        }
        while self.numbered.pop_if(|(outer, _)| !number.starts_with(&format!("{outer}."))).is_some() {}
        let parent = self.numbered.last().or(self.phase.as_ref()).map(|(_, index)| *index).or(self.parent);
        let index = reading.add_step(title, parent, row.line)?;
        let position = self.positions.entry(parent).or_default();
        *position += 1;
        let is_position = number.is_empty() || number.rsplit('.').next() == Some(&position.to_string());
        reading.steps[index].number =
            if number.is_empty() { reading.steps.len().to_string() } else { number.clone() };
        if let Some(code) = Label::read(&number).and_then(|label| label.code()).filter(|_| !self.is_markdown)
        {
            reading.steps[index].step.id = code;
        }
        self.numbered.push((number, index));
        self.fill(index, &cells, row.line, is_position, reading)
    }

    fn fill(
        &self,
        index: usize,
        cells: &[String],
        line: u32,
        is_position: bool,
        reading: &mut Reading,
    ) -> Result<(), Problem> {
        let (mut description, mut details, mut entries) = (String::new(), Vec::new(), Vec::new());
        for (position, cell) in cells.iter().enumerate().filter(|(_, cell)| !cell.is_empty()) {
            let (name, column) = self
                .columns
                .headers
                .get(position)
                .map_or(("", Column::Other), |(name, column)| (name, *column));
            let cell = super::text::with_unix_line_ends(cell).into_owned();
            let is_dash = ["-", "–", "—", "n/a", "N/A"].contains(&cell.as_str());
            let found = &mut reading.steps[index];
            let is_kept = match column {
                Column::Title => {
                    append(&mut description, cell.split_once('\n').map_or("", |(_, more)| more.trim()));
                    false
                }
                Column::Description => {
                    append(&mut description, &cell);
                    false
                }
                Column::Phase => false,
                Column::Number => self.is_markdown && !is_position,
                Column::Needs => {
                    let names = cell
                        .split([',', ';', '\n', '、'])
                        .map(|name| name.trim_matches([' ', '[', ']']).to_string());
                    let is_none = is_dash || needs::says_none(&cell);
                    found.needs = Needs::Named(names.filter(|name| !is_none && !name.is_empty()).collect());
                    self.is_markdown
                }
                Column::Status => {
                    found.step.ticked = Some(DONE.split('|').any(|done| cell.to_lowercase() == done));
                    true
                }
                Column::Key(key) => {
                    match self.value(key, &cell, line, index, reading)?.filter(|_| !is_dash) {
                        Some(value) => {
                            entries.push(Entry { key: key.into(), line, value });
                            self.is_markdown && key == "approval"
                        }
                        None => !is_dash || self.is_markdown,
                    }
                }
                Column::Other => true,
            };
            if is_kept {
                let label = if name.is_empty() { String::new() } else { format!("**{name}:** ") };
                details.push(format!("- {label}{}", super::text::indent(&cell, 2).trim_start()));
            }
        }
        reading.set_keys(index, &Node { line, content: Content::Map(entries) });
        append(&mut description, &details.join("\n"));
        reading.steps[index].step.description = description;
        Ok(())
    }

    /// A cell as the value of a key, unless it is only words.
    fn value(
        &self,
        key: &str,
        cell: &str,
        line: u32,
        step: usize,
        reading: &mut Reading,
    ) -> Result<Option<Node>, Problem> {
        let text = |text: String| Node { line, content: Content::Scalar { text, plain: false } };
        let is_tool = || reading.tools.is_some_and(|tools| tools.spec(cell).is_some());
        let is_flag = || crate::plan::InputType::Boolean.read(cell).is_ok();
        Ok(match key {
            "owner" | "due" | "expect" => Some(text(one_line(cell))),
            "id" if !self.is_markdown
                && cell.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c)) =>
            {
                Some(text(cell.into()))
            }
            "approval" if is_flag() => Some(text(cell.into())),
            // Whatever else stands here names who approves, and an approval point must not be lost.
            "approval"
                if !self.is_markdown
                    && !needs::says_none(cell)
                    && !["nein", "non", "-"].contains(&cell.to_lowercase().as_str()) =>
            {
                reading.steps[step].step.approval = cell.contains(char::is_alphanumeric)
                    && !["n", "n/a", "0"].contains(&cell.to_lowercase().as_str());
                None
            }
            "tool" if self.runs || !self.is_markdown && is_tool() => Some(text(cell.into())),
            "id" | "approval" | "tool" => None,
            _ if !self.runs => None,
            "with" | "undo" | "on_failure" => match reading.yaml.parse(cell, line, MAX_DEPTH) {
                Ok(parsed) => Some(parsed.root),
                Err(problem) if limits::is_limit(&problem) => return Err(problem),
                Err(problem) => {
                    reading.report_in(step, problem.in_field(key).on_line(line));
                    None
                }
            },
            _ => Some(text(cell.into())),
        })
    }
}

/// The header of a sheet that holds steps: the row with the most names that we know.
fn header(sheet: &Sheet) -> Option<(usize, Columns)> {
    let rows = &sheet.rows;
    let columns = |at: usize| Some((at, Columns::of(&rows[at], &rows[at + 1..rows.len().min(at + 21)])?));
    let known = |(_, columns): &(usize, Columns)| {
        (columns.headers.iter().filter(|(_, column)| *column != Column::Other).count(), columns.headers.len())
    };
    (0..rows.len().saturating_sub(1).min(HEADER_WITHIN_ROWS)).rev().filter_map(columns).max_by_key(known)
}

/// Whether pasted text is rows copied from a spreadsheet.
pub(super) fn looks_like_steps(sheet: &Sheet) -> bool {
    header(sheet).is_some_and(|(at, columns)| at < 4 && columns.names_steps && columns.headers.len() > 1)
}

/// Without a header that we know, the column with the most words is taken for the steps.
fn guessed_header(sheet: &Sheet) -> (usize, Columns) {
    let top = sheet.header();
    let width = sheet.rows.get(top).map_or(0, |row| row.cells.len());
    let words = |index: &usize| {
        sheet.rows.iter().skip(top).take(20).map(|row| row.text(*index).split(' ').count()).sum::<usize>()
    };
    let title = (0..width).rev().max_by_key(words).unwrap_or(0);
    let is_numbers = |index| sheet.rows.iter().skip(top).take(20).all(|row| is_numbering(&row.text(index)));
    let column = |index| {
        if index == title {
            Column::Title
        } else if is_numbers(index) {
            Column::Number
        } else {
            Column::Other
        }
    };
    (
        top,
        Columns {
            headers: (0..width).map(|index| (String::new(), column(index))).collect(),
            title,
            names_steps: false,
        },
    )
}

fn as_markdown(rows: &[Row]) -> String {
    let line = |row: &Row| {
        let cells =
            (0..row.cells.len()).map(|index| one_line(&row.text(index))).filter(|cell| !cell.is_empty());
        format!("{}{}", if rows.len() > 1 { "- " } else { "" }, cells.collect::<Vec<_>>().join(", "))
    };
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}

pub(super) fn read(sheets: &[Sheet], reading: &mut Reading) -> Result<(), Problem> {
    let mut found: Vec<(usize, usize, Columns)> = Vec::new();
    for (index, sheet) in sheets.iter().enumerate().filter(|(_, sheet)| !sheet.rows.is_empty()) {
        let (first, columns) =
            header(sheet).map_or_else(|| guessed_header(sheet), |(header, columns)| (header + 1, columns));
        found.push((index, first, columns));
    }
    let rank = |(sheet, _, columns): &(usize, usize, Columns)| {
        (
            names::kind(&sheets[*sheet].name) != SectionKind::Other
                || names::is_not_steps(&sheets[*sheet].name),
            !columns.names_steps,
        )
    };
    found.sort_by_key(rank);
    for (sheet, first, columns) in &found {
        let titles = sheets[*sheet].rows[*first..]
            .iter()
            .map(|row| columns.title(row))
            .filter(|title| !title.is_empty());
        reading.candidates.push(Candidate::new(&sheets[*sheet].name, titles.collect()));
    }
    let has_header = |columns: &Columns| !columns.names().is_empty();
    let is_guess = found
        .first()
        .is_some_and(|best| !best.2.names_steps || found.get(1).is_some_and(|next| rank(next) == rank(best)));
    let chosen = reading.choose((!found.is_empty()).then_some(0), is_guess).map(|chosen| &found[chosen]);
    reading.plan.title = reading.title_from_file_name();
    for (index, sheet) in sheets.iter().enumerate() {
        let Some((_, first, columns)) = chosen.filter(|(chosen, ..)| *chosen == index) else {
            reading.add_section(names::kind(&sheet.name), &sheet.name, as_markdown(&sheet.rows));
            continue;
        };
        let mut above = &sheet.rows[..first - usize::from(has_header(columns))];
        if let Some((title, rest)) = above
            .split_first()
            .filter(|(first, _)| first.cells.iter().filter(|cell| *cell != "").count() == 1)
        {
            let title = as_markdown(std::slice::from_ref(title));
            reading.plan.title = title.strip_prefix("Plan:").unwrap_or(&title).trim().into();
            above = rest;
        }
        reading.plan.intro = as_markdown(above);
        reading.add_section(SectionKind::Steps, "Steps", String::new());
        Filling::new(columns, None, true).add_all(sheet.rows[*first..].iter().cloned(), reading)?;
    }
    Ok(())
}
