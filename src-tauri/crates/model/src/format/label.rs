//! The ways people number steps: "3.", "Phase 2:", "T014", "第一步".

use std::collections::HashMap;
use std::sync::LazyLock;

/// Words for a group of steps.
const PHASE_WORDS: &str = "phase stage sprint milestone part chunk wave batch iteration day week epic track \
    workstream session slice round tier pass checkpoint fase etapa étape partie parte teil stufe meilenstein hito jalon \
    этап фаза часть etap faza 阶段 階段 里程碑 フェーズ 段階 단계";
const STEP_WORDS: &str = "step task action item story change fix commit pr todo unit ticket schritt aufgabe paso tarea \
    passo tarefa tâche stap taak steg krok zadanie adım langkah bước шаг задача крок 步骤 步驟 任务 任務 ステップ タスク \
    手順 作業 작업";
/// Prefixes that make an id of the number after them.
const CODES: [&str; 9] = ["t", "m", "p", "us", "wp", "ws", "task", "step", "pr"];
const CHINESE_DIGITS: &str = "零一二三四五六七八九十";

/// Each word, and whether it is one for a phase.
static WORDS: LazyLock<HashMap<&str, bool>> = LazyLock::new(|| {
    let words = |list: &'static str, is_phase| list.split(' ').map(move |word| (word, is_phase));
    words(STEP_WORDS, false).chain(words(PHASE_WORDS, true)).collect()
});

/// The numbering at the start of a title.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Label {
    /// In lower case and singular. Empty for a bare number.
    pub word: String,
    /// As written: `2.1`, `014`, `B`.
    pub number: String,
    /// The bytes that it takes up, with the marks before and the separator after it.
    pub length: usize,
    is_code: bool,
}

impl Label {
    pub fn read(title: &str) -> Option<Self> {
        let text = title.trim_start_matches(|c: char| !c.is_alphanumeric() || c == 'ℹ');
        if title[..title.len() - text.len()].contains(['`', '$', '€', '£', '-', '"', '<']) {
            return None;
        }
        let (mut label, rest) = Self::reference(text).or_else(|| bare(text))?;
        let after = rest
            .trim_start_matches(|c: char| c.is_whitespace() || ".):：、．-–—\u{fe0f}\u{20e3}".contains(c));
        label.length = title.len() - after.len();
        Some(label)
    }

    /// A word or a code with its number, and the text after them.
    pub fn reference(text: &str) -> Option<(Self, &str)> {
        let label = |word: &str, number: &str, is_code| Self {
            word: word.into(),
            number: number.into(),
            length: 0,
            is_code,
        };
        if let Some((number, rest)) = number(text.strip_prefix('第').unwrap_or(text))
            && let Some(word) = ["步骤", "步", "阶段", "階段", "段階", "部分", "단계"]
                .iter()
                .find(|word| rest.starts_with(**word))
        {
            return Some((label(word, number, false), &rest[word.len()..]));
        }
        let is_letter = |c: &char| c.is_alphabetic() && !CHINESE_DIGITS.contains(*c);
        let end: usize = text.chars().take_while(is_letter).take(12).map(char::len_utf8).sum();
        let (word, rest) = (text[..end].to_lowercase(), &text[end..]);
        if let Some((number, after)) =
            number(rest.strip_prefix('-').unwrap_or(rest)).filter(|(_, after)| ends_word(after))
        {
            let is_lettered = word.len() == 1 && after.starts_with(['.', ':', ')']);
            if CODES.contains(&word.as_str()) || is_lettered {
                return Some((label(&word, number, true), after));
            }
        }
        let rest = rest.trim_start_matches([' ', '\t', '#', '-']);
        let coded = || {
            let digits = rest.strip_prefix(|c: char| c.is_ascii_uppercase())?;
            number(digits).map(|(number, _)| rest.split_at(1 + number.len()))
        };
        let (number, after) =
            number(rest).or_else(coded).or_else(|| letters(rest)).filter(|(_, after)| ends_word(after))?;
        let (word, _) =
            WORDS.get_key_value(word.as_str()).or_else(|| WORDS.get_key_value(word.strip_suffix('s')?))?;
        Some((label(word, number, false), after))
    }

    /// A label with a word that we do not know, such as "Lesson 2:". Choices and findings are not counted work.
    pub fn counted(title: &str) -> Option<Self> {
        const NOT_WORK: &str = "option approach alternative method scenario case example risk pattern problem issue question \
        decision finding test variant strategy rule level figure table version v appendix 方案 方法 问题";
        let text = title.trim_start_matches(|c: char| !c.is_alphanumeric());
        let (words, rest) = text.split_at(text.char_indices().take(30).find(|(_, c)| c.is_ascii_digit())?.0);
        let (word, (number, after)) = (words.trim_end_matches([' ', '#']).to_lowercase(), number(rest)?);
        let is_label = !word.is_empty()
            && word.chars().all(|c| c.is_alphabetic() || c == ' ')
            && word.split(' ').count() <= 2
            && after.trim_start().starts_with([':', '：', '.', '-', '–', '—', ')'])
            && !word.split(' ').any(|word| NOT_WORK.split(' ').any(|other| other == word));
        is_label.then(|| Self {
            word,
            number: number.into(),
            length: title.len() - after.len(),
            is_code: false,
        })
    }

    /// The number's parts, to tell which of two comes later.
    pub fn parts(&self) -> Vec<u32> {
        self.number
            .split('.')
            .map(|part| part.trim_end_matches(char::is_alphabetic).parse().unwrap_or(0))
            .collect()
    }

    /// How many parts the number has: `2.1` has two.
    pub fn depth(&self) -> usize {
        self.number.split('.').count()
    }

    /// Labels of one family number one series.
    pub fn family(&self) -> (&str, usize) {
        let is_lettered = self.is_code && !CODES.contains(&self.word.as_str());
        (if is_lettered { "a" } else { &self.word }, self.depth())
    }

    pub fn is_bare(&self) -> bool {
        self.word.is_empty()
    }

    pub fn is_phase(&self) -> bool {
        WORDS.get(self.word.as_str()) == Some(&true)
    }

    /// The label as a step's id, if it is meant as one.
    pub fn code(&self) -> Option<String> {
        let is_id = self.is_code && self.word.is_ascii() && self.number.is_ascii();
        is_id.then(|| format!("{}{}", self.word.to_uppercase(), self.number.replace('.', "_")))
    }
}

fn ends_word(after: &str) -> bool {
    !after.starts_with(|c: char| c.is_ascii_alphanumeric())
}

/// `3`, `2.1`, `4b` or `三`, and the text after it.
pub(super) fn number(text: &str) -> Option<(&str, &str)> {
    let digits =
        |from: usize| text.as_bytes()[from..].iter().take(7).take_while(|byte| byte.is_ascii_digit()).count();
    let mut end = digits(0);
    if end == 0 {
        end = text.chars().take(3).take_while(|c| CHINESE_DIGITS.contains(*c)).map(char::len_utf8).sum();
        return (end > 0).then(|| text.split_at(end));
    }
    while end < 100 && text[end..].starts_with('.') && digits(end + 1) > 0 {
        end += 1 + digits(end + 1);
    }
    if text[end..].strip_prefix(|c: char| matches!(c, 'a'..='f' | 'A'..='F')).is_some_and(ends_word) {
        end += 1;
    }
    Some(text.split_at(end))
}

/// `B`, `IV` or `one`, when a separator follows.
fn letters(text: &str) -> Option<(&str, &str)> {
    let (number, after) = text.split_at(text.bytes().take(6).take_while(u8::is_ascii_alphabetic).count());
    let is_roman = !number.is_empty() && number.chars().all(|c| "IVXivx".contains(c));
    let is_word = "one two three four five six seven eight nine ten"
        .split(' ')
        .any(|word| number.eq_ignore_ascii_case(word));
    let is_separated = after.trim_start().chars().next().is_none_or(|c| ".):：-–—(*,".contains(c));
    ((number.len() == 1 || is_roman || is_word) && is_separated).then_some((number, after))
}

fn bare(text: &str) -> Option<(Label, &str)> {
    let lettered =
        || letters(text).filter(|(number, after)| number.len() < 3 && after.starts_with(['.', ')']));
    let (number, after) = number(text).or_else(lettered)?;
    let is_punctuated =
        after.trim_start().starts_with(['.', ')', ':', '：', '、', '．', '–', '—', '\u{fe0f}', '\u{20e3}'])
            && !after
                .strip_prefix(['.', ':'])
                .is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_alphanumeric()));
    let is_spaced = after.starts_with([' ', '\t', '*']) && (number.contains('.') || number.len() <= 2);
    let label = Label { word: String::new(), number: number.into(), length: 0, is_code: false };
    (is_punctuated || is_spaced).then_some((label, after))
}

/// A title as a step has it, and the bare number that it had. The number is a position, not a part of the title.
pub(super) fn without_number(title: &str) -> (String, String) {
    let Some(label) = Label::read(title).filter(|label| label.is_bare() && label.length < title.len()) else {
        return (title.into(), String::new());
    };
    let (marks, rest) = (&title[..title.find(&label.number).unwrap_or(0)], &title[label.length..]);
    let title = match rest.strip_prefix(marks) {
        // The marks were around the number alone.
        Some(rest) if !marks.is_empty() => rest.trim_start().into(),
        _ if marks.ends_with(['(', '[', '（', '#']) => rest.trim_start_matches([']', '）', ' ']).into(),
        _ => format!("{marks}{rest}"),
    };
    (title, label.number)
}
