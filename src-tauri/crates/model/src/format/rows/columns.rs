//! What each column of a table of steps means, by its header.

use crate::format::label::Label;
use crate::format::names;
use crate::format::table::Row;
use crate::words::one_line;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Column {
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

pub(in crate::format) struct Columns {
    pub(super) headers: Vec<(String, Column)>,
    pub(super) title: usize,
    /// The header itself says that the rows are steps, and not files or people.
    pub names_steps: bool,
    /// It does so in a word such as “Task”, and not only by having owners or due dates.
    pub(super) is_explicit: bool,
}

pub(super) fn is_numbering(text: &str) -> bool {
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
                None if name == "for each" => Column::Key("for_each"),
                None => Column::Other,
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
        let is_explicit = headers[title].1 == Column::Other && !is_vague(title);
        headers[title].1 = Column::Title;
        Some(Self { headers, title, names_steps, is_explicit })
    }

    pub fn names(&self) -> Vec<&str> {
        self.headers.iter().map(|(name, _)| name.as_str()).filter(|name| !name.is_empty()).collect()
    }

    pub fn title(&self, row: &Row) -> String {
        one_line(row.text(self.title).lines().next().unwrap_or(""))
    }

    pub(super) fn find(&self, wanted: Column) -> Option<usize> {
        self.headers.iter().position(|(_, column)| *column == wanted)
    }

    pub(super) fn cell(&self, row: &Row, column: Column) -> String {
        self.find(column).map(|index| row.text(index)).unwrap_or_default()
    }
}
