//! Before the draft: looking things up, asking the person, and comparing approaches.

use super::Work;
use super::schema::{self, choice, items, line, list, object, texts, words};
use crate::Result;
use crate::features::planner::context::GENERATE;
use crate::features::planner::text::{bullets, keywords};
use crate::features::questions::{self, Question, QuestionKind};
use countersign_model::plan::Args;
use countersign_model::words::shortened;
use serde_json::{Value, json};

const NOTHING: &str = "nothing";
const LONGEST_FINDING: usize = 3_000;
const MOST_FILES_NAMED: usize = 40;
const KINDS: [(&str, QuestionKind); 5] = [
    ("single_choice", QuestionKind::SingleChoice),
    ("multiple_choice", QuestionKind::MultipleChoice),
    ("free_text", QuestionKind::FreeText),
    ("yes_no", QuestionKind::YesNo),
    ("numeric_range", QuestionKind::NumericRange),
];

impl Work<'_> {
    pub(super) fn explore(&mut self) -> Result<()> {
        let (options, forms) = (self.context.options(), self.context.forms());
        let answers = forms.iter().flat_map(|form| {
            form.questions.iter().filter_map(|it| Some(format!("{} {}", it.text, form.answers.get(&it.id)?)))
        });
        self.learn("The person's answers", &bullets(answers));
        self.context.progress("Looking at what there is")?;
        let listing = Args::from_iter([("recursive".into(), true.into())]);
        if let Ok(found) = self.context.look("file.list", &listing)? {
            self.learn("Files in the working folder", &self.likeliest(texts(&found["paths"])));
        }
        self.look_up(if options.thorough { 8 } else { 2 })?;
        if options.may_ask && forms.is_empty() {
            self.question()?;
        }
        if options.thorough { self.compare() } else { Ok(()) }
    }

    fn likeliest(&self, mut paths: Vec<String>) -> String {
        let goal = keywords(self.context.goal());
        paths.sort_by_cached_key(|path| keywords(path).is_disjoint(&goal));
        let more = paths.len().checked_sub(MOST_FILES_NAMED).filter(|more| *more > 0);
        bullets(paths.into_iter().take(MOST_FILES_NAMED).chain(more.map(|more| format!("and {more} more"))))
    }

    /// Every tool is on offer. It is the gate that lets only reads pass, not this list or the prompt.
    fn look_up(&mut self, most: usize) -> Result<()> {
        let mut made = Vec::new();
        while made.len() < most {
            let offered =
                [NOTHING].into_iter().chain(self.tool_names().filter(|name| !name.starts_with("llm.")));
            let task = format!("Must you read something before you can plan? Name the tool, or “{NOTHING}”.");
            let answer = self.ask(&task, object([("look_up_with", choice(offered))]), 200)?;
            let Some(spec) = self.tool(&line(&answer["look_up_with"])).filter(|it| it.name != GENERATE)
            else {
                break;
            };
            let Some(with) = self.ask_arguments("You look something up.", spec, &[], None)? else { break };
            if made.contains(&(spec.name.as_str(), with.clone())) {
                break;
            }
            let found = match self.context.look(&spec.name, &with)? {
                Ok(output) => output.get("text").unwrap_or(&output).to_string(),
                Err(why) => why,
            };
            self.learn(&format!("{} {} gave", spec.name, json!(with)), &shortened(&found, LONGEST_FINDING));
            made.push((&spec.name, with));
        }
        Ok(())
    }

    fn question(&self) -> Result<()> {
        let task = "Can you plan this with what you know? Say no only if the steps depend on something that \
                    only the person can tell you.";
        let answer = self.ask(task, object([("can_plan", choice(["yes", "no"]))]), 200)?;
        if answer["can_plan"] != "no" {
            return Ok(());
        }
        let number = json!({ "type": ["number", "null"] });
        let question = object([
            ("text", words(160)),
            ("type", choice(KINDS.map(|(name, _)| name))),
            ("options", list(schema::text(60), 0, 6)),
            ("min", number.clone()),
            ("max", number),
            ("plan_after_one_answer", words(120)),
            ("plan_after_another", words(120)),
        ]);
        let task =
            "Ask the person. Make each question specific, and say how its answers lead to different plans.";
        let answer = self.ask(task, object([("questions", list(question, 1, 3))]), 1_200)?;
        let questions: Vec<_> = (1..).zip(items(&answer["questions"])).filter_map(worth_asking).collect();
        if questions.is_empty() { Ok(()) } else { self.context.ask(questions).map(drop) }
    }

    fn compare(&mut self) -> Result<()> {
        self.context.progress("Comparing approaches")?;
        let approach = object([("approach", words(160)), ("for", words(120)), ("against", words(120))]);
        let shape = object([("approaches", list(approach, 2, 3)), ("best", choice(["1", "2", "3"]))]);
        let answer =
            self.ask("Compare two or three ways to do this, and give the number of the best.", shape, 1_000)?;
        let approaches = items(&answer["approaches"]);
        let best = line(&answer["best"]).parse().ok().and_then(|number: usize| approaches.get(number - 1));
        let Some(best) = best.or(approaches.first()).map(|best| line(&best["approach"])) else {
            return Ok(());
        };
        let weighed = approaches.iter().map(|it| {
            format!("{} (For: {} Against: {})", line(&it["approach"]), line(&it["for"]), line(&it["against"]))
        });
        self.context.explain(&format!("Chose an approach: {best}"), &bullets(weighed))?;
        self.learn("The approach to take", &best);
        Ok(())
    }
}

/// The question, if a person can answer it and the answer changes the plan.
fn worth_asking((number, asked): (u32, &Value)) -> Option<Question> {
    let (_, kind) = KINDS.into_iter().find(|(name, _)| asked["type"] == *name)?;
    let [one, another] = ["plan_after_one_answer", "plan_after_another"].map(|key| line(&asked[key]));
    if keywords(&one) == keywords(&another) {
        return None;
    }
    let mut question = Question::new(format!("q{number}"), line(&asked["text"]), kind);
    question.why = format!("Either: {}. Or: {}.", one.trim_end_matches('.'), another.trim_end_matches('.'));
    match kind {
        QuestionKind::SingleChoice | QuestionKind::MultipleChoice => {
            question.options = texts(&asked["options"])
        }
        QuestionKind::NumericRange => {
            (question.min, question.max) = (asked["min"].as_f64(), asked["max"].as_f64())
        }
        _ => {}
    }
    questions::answerable(vec![question]).ok()?.pop()
}
