//! Asking and answering in words, for a client that knows nothing of Plan Mode.

use crate::features::a2a::prompt::texts;
use crate::features::a2a::{Ask, Asked, Item, Prompt, Reply, Turn};
use crate::features::questions::{Answers, Question, QuestionKind};
use crate::{Code, Error, Result};
use serde_json::Value;

const YES: [&str; 11] =
    ["yes", "y", "ok", "okay", "sure", "approve", "approved", "confirm", "accept", "proceed", "go"];
const AFTER_YES: [&str; 8] = ["ahead", "please", "thanks", "it", "do", "run", "looks", "good"];
const NO: [&str; 7] = ["no", "n", "reject", "decline", "cancel", "stop", "once"];
const MOST_PROBLEMS: usize = 10;

/// The whole question as text, with how to answer it.
pub(super) fn asking(lead: &str, ask: &Ask) -> String {
    let numbered =
        |lines: Vec<String>| (1..).zip(lines).map(|(n, line)| format!("{n}. {line}\n")).collect::<String>();
    let question = match ask {
        Ask::Words => String::new(),
        Ask::Questions { questions } => {
            let line = |Asked { question, .. }: &Asked| {
                let suggested = texts(&question.suggested).join(", ");
                let suggested =
                    if suggested.is_empty() { suggested } else { format!(" Suggested: {suggested}") };
                let takes = if question.kind == QuestionKind::FreeText {
                    question.why.clone()
                } else {
                    question.takes()
                };
                format!("{} ({}) {takes}{suggested}", question.text, question.id).trim().to_owned()
            };
            let how = "Answer one a line, as `name: answer`, or say `defaults` to take the suggestions.";
            format!("Please answer:\n\n{}\n{how}", numbered(questions.iter().map(line).collect()))
        }
        Ask::Selection { items, .. } => {
            let line = |item: &Item| {
                format!("{}: {}", item.name, item.description).trim_end_matches([':', ' ']).into()
            };
            let list = numbered(items.iter().map(line).collect());
            format!(
                "Which steps should be done?\n\n{list}\n{} Give their numbers, or say `all`.",
                ask.takes()
            )
        }
        Ask::Preview { preview } => {
            let steps = numbered(preview.steps.iter().map(|step| step.description.clone()).collect());
            let duration = (!preview.duration.is_empty()).then(|| format!("It takes {}.", preview.duration));
            let notes: String =
                preview.warnings.iter().chain(&duration).map(|it| format!("- {it}\n")).collect();
            let how = "Say `yes` or `no`, send a changed plan, or write `change:` and what to change.";
            format!("{}\n\n{steps}\n{notes}\n{how}", preview.title)
        }
        Ask::Schedule { wording, .. } => format!(
            "Should it also run on a schedule? {wording}.\n\nSay `yes`, `no` to run it only once, or other times, \
             such as `every Monday at 8:30`."
        ),
    };
    format!("{lead}\n\n{question}").trim().into()
}

/// Why a reply was not taken.
pub(super) fn explain(error: &Error) -> String {
    let problems = error.problems.iter().filter(|problem| problem.is_error()).take(MOST_PROBLEMS);
    match problems.map(|problem| format!("- {problem} {}\n", problem.hint)).collect::<String>() {
        list if list.is_empty() => format!("{} {}", error.message, error.hint).trim().into(),
        list => format!("The plan has problems:\n\n{list}\nSend the corrected plan."),
    }
}

/// What the message answers, from its data or else from its words.
pub(super) fn reply_in(said: &Turn, prompt: &Prompt) -> Result<Reply> {
    if said.replies_to.as_ref().is_some_and(|id| *id != prompt.id) {
        return Err(unclear("That answers something else than what is asked now."));
    }
    let text = said.text.trim();
    let reply = match (&said.reply, &prompt.ask) {
        (Some(reply), _) => reply.clone(),
        (None, _) if text.is_empty() => return Err(unclear("The message holds no answer.")),
        (None, Ask::Words) => Reply::Words { text: text.into() },
        (None, Ask::Questions { questions }) => Reply::Answers { answers: answers_in(text, questions)? },
        (None, Ask::Selection { items, .. }) => Reply::Selected { ids: choice_in(text, items) },
        (None, Ask::Preview { .. }) => match after_word(text, "change") {
            Some(feedback) => Reply::Changes { feedback: feedback.into(), plan: None },
            None if text.lines().any(|line| line.starts_with('#')) => {
                Reply::Changes { feedback: String::new(), plan: Some(text.into()) }
            }
            None => yes_or_no(text)?,
        },
        (None, Ask::Schedule { timing, .. }) => match super::times::instead_of(timing.as_ref(), text) {
            Some(timing) => Reply::Rescheduled { timing },
            None => yes_or_no(text)?,
        },
    };
    prompt.ask.accept(reply)
}

fn unclear(message: &str) -> Error {
    Error::bad_input(Code::BadAnswer, message, "")
}

fn lower_words(text: &str) -> Vec<String> {
    text.split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .map(str::to_lowercase)
        .collect()
}

/// What follows `word:` or `word=`.
fn after_word<'a>(line: &'a str, word: &str) -> Option<&'a str> {
    let (before, after) = line.split_once([':', '='])?;
    (before.trim().to_lowercase() == word.to_lowercase()).then(|| after.trim())
}

/// "Yes, but only…" is no yes.
fn yes_or_no(text: &str) -> Result<Reply> {
    let words = lower_words(text);
    let is_in = |list: &[&str], word: &String| list.contains(&word.as_str());
    if words.first().is_some_and(|first| is_in(&NO, first)) {
        Ok(Reply::No { reason: String::new() })
    } else if words.iter().any(|it| is_in(&YES, it))
        && words.iter().all(|it| is_in(&YES, it) || is_in(&AFTER_YES, it))
    {
        Ok(Reply::Yes)
    } else {
        Err(unclear("That is neither a plain yes nor a no."))
    }
}

fn answers_in(text: &str, asked: &[Asked]) -> Result<Answers> {
    if matches!(lower_words(text).as_slice(), [word] if word == "defaults" || word == "default") {
        return Ok(Answers::new());
    }
    let questions = || asked.iter().map(|it| &it.question);
    let named = |line: &str| {
        (1..).zip(questions()).find_map(|(number, question)| {
            let by_number =
                || [". ", ") ", ": "].iter().find_map(|mark| line.strip_prefix(&format!("{number}{mark}")));
            let answer = after_word(line, &question.id).or_else(by_number)?;
            Some((question.id.clone(), typed(question, answer)))
        })
    };
    let lines: Vec<&str> =
        text.lines().map(|line| line.trim().trim_start_matches("- ")).filter(|it| !it.is_empty()).collect();
    let parts = lines.iter().flat_map(|line| line.split([',', ';'])).map(|part| named(part.trim()));
    if let Some(answers) =
        parts.collect::<Option<_>>().or_else(|| lines.iter().map(|line| named(line)).collect())
    {
        return Ok(answers);
    }
    let in_order = if asked.len() == 1 { vec![text] } else { lines };
    if in_order.len() != asked.len() {
        return Err(unclear("It is not clear which answer is for which question."));
    }
    Ok(questions()
        .zip(in_order)
        .map(|(question, answer)| (question.id.clone(), typed(question, answer)))
        .collect())
}

/// An option may be given by its number, and several with commas between them.
fn typed(question: &Question, answer: &str) -> Value {
    let bare = answer.trim().trim_end_matches(['.', '!']).trim_matches(['"', '“', '”', '`']);
    let named = |name: &str| question.options.iter().find(|option| option.eq_ignore_ascii_case(name.trim()));
    let option = |name: &str| {
        let by_number = || question.options.get(name.trim().parse::<usize>().ok()?.checked_sub(1)?);
        Value::from(named(name).or_else(by_number).map_or(name.trim(), String::as_str))
    };
    match question.kind {
        QuestionKind::FreeText => answer.into(),
        _ if named(answer).is_some() => answer.into(),
        QuestionKind::SingleChoice => option(bare),
        QuestionKind::MultipleChoice => bare.replace(" and ", ",").split(',').map(option).collect(),
        _ => bare.into(),
    }
}

/// Numbers, ranges such as `2-4`, ids or names. What is none of these stays, and is refused by name.
fn choice_in(text: &str, items: &[Item]) -> Vec<String> {
    let all = || items.iter().map(|item| item.id.clone()).collect();
    match lower_words(text).join(" ").as_str() {
        "all" | "all of them" | "all steps" | "everything" => return all(),
        "none" | "nothing" => return Vec::new(),
        _ => {}
    }
    let meant = |part: &str| {
        let (first, last) = part.split_once(['-', '–']).unwrap_or((part, part));
        let by_number =
            || items.get(first.trim().parse::<usize>().ok()?.checked_sub(1)?..last.trim().parse().ok()?);
        let by_name = || items.iter().find(|it| it.id == part || it.name.eq_ignore_ascii_case(part));
        let found = by_number().or_else(|| by_name().map(std::slice::from_ref))?;
        Some(found.iter().map(|item| item.id.clone()).collect::<Vec<_>>())
    };
    let ids = |part: &str| {
        let spaced =
            || part.split_whitespace().filter(|word| *word != "and").map(meant).collect::<Option<Vec<_>>>();
        meant(part).or_else(|| Some(spaced()?.concat())).unwrap_or_else(|| vec![part.into()])
    };
    text.trim_end_matches('.').split([',', ';', '\n']).map(str::trim).flat_map(ids).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn reads_answers_as_people_write_them() {
        let mut regions = Question::new("regions", "Where?", QuestionKind::MultipleChoice);
        regions.options = vec!["North".into(), "South".into()];
        let asked = [regions.into(), Question::new("note", "Why?", QuestionKind::FreeText).into()];
        let wanted = json!({"regions": ["North", "South"], "note": "Late: again, sadly"});
        for text in [
            "regions: North, South\nnote: Late: again, sadly",
            "- Note = Late: again, sadly\r\n\r\n- REGIONS: 1 and 2.",
            "1. north,south\n2) Late: again, sadly",
            "North and South\nLate: again, sadly",
        ] {
            assert_eq!(json!(answers_in(text, &asked).unwrap()), wanted, "{text}");
        }
        assert!(answers_in("North", &asked).is_err());
    }

    #[test]
    fn reads_choices_and_takes_only_a_plain_yes() {
        let item = |id: &str| Item {
            id: id.into(),
            name: format!("Do {id}"),
            description: String::new(),
            details: Default::default(),
        };
        let items = ["a", "b", "c"].map(item);
        for (text, ids) in
            [("All.", "abc"), ("1 and 3", "ac"), ("2-3", "bc"), ("do B; c", "bc"), ("4", "4"), ("3-1", "3-1")]
        {
            assert_eq!(choice_in(text, &items).concat(), ids, "{text}");
        }
        assert_eq!(yes_or_no("Yes, go ahead!").unwrap(), Reply::Yes);
        assert!(matches!(yes_or_no("No thanks").unwrap(), Reply::No { .. }));
        assert!(yes_or_no("yes, but not the refund").is_err() && yes_or_no("please").is_err());
    }
}
