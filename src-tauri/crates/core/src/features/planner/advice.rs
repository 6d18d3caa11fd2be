//! Whether a goal is worth planning, judged by its English words alone.

use super::text::words;
use serde::Serialize;
use specta::Type;
use std::collections::BTreeSet;

#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct Advice {
    pub should_plan: bool,
    pub fit: Fit,
    /// The advice in a sentence.
    pub summary: String,
    pub reasons: Vec<Reason>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Type)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Fit {
    /// Do it, or look it up, without a plan.
    Direct,
    Plan,
    /// Parts that are independent, or that need verifying.
    Workflow,
    /// An objective that outlasts one run.
    Goal,
}

#[derive(Debug, Clone, Serialize, Type)]
#[non_exhaustive]
pub struct Reason {
    pub factor: Factor,
    pub text: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Type)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Factor {
    Strategies,
    Parties,
    HardToUndo,
    Preferences,
    Regulated,
    Expensive,
    UnclearValidation,
    Large,
    SeveralSteps,
    ReadOnly,
    OneStep,
    IndependentParts,
    Verifying,
    Lasting,
    /// It is called important, which decides nothing.
    Importance,
}

/// A factor, how many different signs it takes, what it means, and its signs. `*` is any ending.
const RULES: [(Factor, usize, &str, &str); 11] = [
    (
        Factor::Strategies,
        1,
        "There is more than one way to do it",
        "best way,options,strateg*,approach*,decide,choose,design*,redesign*,migrat*,reorgani*,restructur*,either",
    ),
    (
        Factor::Parties,
        2,
        "Several systems or people are involved",
        "customer*,supplier*,vendor*,employee*,staff,team*,manager*,finance,legal,sales,support,marketing,board,\
      partner*,database*,crm,erp,api,website,bank,spreadsheet*,warehouse,server*,calendar*,billing",
    ),
    (
        Factor::Preferences,
        1,
        "Your preferences matter",
        "prefer*,tone,style,brand*,budget,audience,favourite,favorite,blog,newsletter,speech,logo",
    ),
    (
        Factor::Regulated,
        1,
        "The field is regulated",
        "gdpr,hipaa,sox,pci,kyc,tax,taxes,vat,payroll,medical,patient*,contract,contracts,audit*,complian*,\
      regulat*,personal data,insurance,loan*",
    ),
    (
        Factor::Expensive,
        1,
        "It may use expensive tools",
        "paid api,gpu*,ads,advert*,cloud,sms,expensive,costly,fine tun*,per call,credits",
    ),
    (
        Factor::UnclearValidation,
        1,
        "It is not obvious how to tell that it worked",
        "better,improve*,optimi*,quality,research*,investigat*,clean up,tidy,moderni*",
    ),
    (
        Factor::Large,
        1,
        "It is more than can be kept in view at once",
        "hundreds,thousands,millions,entire,whole,company wide,all our,all of our",
    ),
    (
        Factor::IndependentParts,
        1,
        "It splits into parts that do not depend on each other",
        "for each,each of,in parallel,independent*,separately,one by one",
    ),
    (
        Factor::Verifying,
        1,
        "Its results need verifying",
        "verify,verified,fact check*,double check*,cross check*,second opinion,reconcil*",
    ),
    (
        Factor::Lasting,
        1,
        "It goes on beyond one run",
        "every day,every week,every month,every morning,daily,ongoing,continuous*,maintain,monitor,whenever,\
      from now on,up to date",
    ),
    (Factor::Importance, 1, "Being important does not by itself call for a workflow", IMPORTANT),
];
const IMPORTANT: &str = "important,critical,urgent*,crucial,vital,high stakes";
/// These count only as a clause's first word, so that a question about refunds is no refund.
const HARD_TO_UNDO: &str = "delete,erase,purge,drop,wipe,remove,pay,refund,reimburse,transfer,charge,buy,order,\
    book,send,email,mail,notify,tell,invite,publish,post,announce,deploy,release,grant,revoke,sign,cancel,close,migrate";
const READING: &str = "what,which,who,when,where,why,how,is,are,was,were,do,does,did,has,have,show,list,count,\
    find,look,read,explain,check";
const COURTESIES: &str = "please,can,could,would,you,i,we,want,need,to,also,then,first,finally,now";
const LARGE_NUMBER: u32 = 100;

fn is_among(word: &str, list: &str) -> bool {
    list.split(',').any(|listed| listed == word)
}

/// The first telling word of each clause.
fn openings(goal: &str) -> Vec<String> {
    let goal = goal.to_lowercase().replace(". ", ";").replace(" and ", ";").replace(" then ", ";");
    let first = |clause| words(clause).into_iter().find(|word| !is_among(word, COURTESIES));
    goal.split([';', ':', ',', '?', '!', '\n']).filter_map(first).collect()
}

/// The words of the text that show each of the signs.
fn signs_in(text: &[String], signs: &str) -> BTreeSet<String> {
    let fits = |word: &String, wanted: &&str| match wanted.strip_suffix('*') {
        Some(start) => word.starts_with(start),
        None => word == wanted,
    };
    let found = |sign: &str| {
        let sign: Vec<&str> = sign.split(' ').collect();
        let mut places = text.windows(sign.len());
        places
            .find(|place| place.iter().zip(&sign).all(|(word, wanted)| fits(word, wanted)))
            .map(|it| it.join(" "))
    };
    signs.split(',').filter_map(found).collect()
}

fn reason(factor: Factor, meaning: &str, signs: &BTreeSet<String>) -> Reason {
    let quoted: Vec<String> = signs.iter().take(3).map(|sign| format!("“{sign}”")).collect();
    let shown = if quoted.is_empty() { String::new() } else { format!(" ({})", quoted.join(", ")) };
    Reason { factor, text: format!("{meaning}{shown}.") }
}

fn reasons(goal: &str, constraints: &str, openings: &[String]) -> Vec<Reason> {
    let text = words(&format!("{goal} {constraints}"));
    let mut reasons = Vec::new();
    let effects: BTreeSet<_> = openings.iter().filter(|word| is_among(word, HARD_TO_UNDO)).cloned().collect();
    reasons.extend((!effects.is_empty()).then(|| reason(Factor::HardToUndo, "It is hard to undo", &effects)));
    for (factor, needed, meaning, signs) in RULES {
        let mut found = signs_in(&text, signs);
        if factor == Factor::Large {
            let is_many = |pair: &&[String]| {
                let is_count = |number: u32| number >= LARGE_NUMBER && !(1900..2100).contains(&number);
                pair[0].parse().is_ok_and(is_count) && pair[1].ends_with('s')
            };
            found.extend(text.windows(2).filter(is_many).map(|pair| pair.join(" ")));
        }
        if found.len() >= needed || (factor == Factor::Preferences && !constraints.trim().is_empty()) {
            reasons.push(reason(factor, meaning, &found));
        }
    }
    reasons
}

/// Whether to plan, and what fits the work: a plan, a workflow or a goal.
pub fn advise(goal: &str, constraints: &str) -> Advice {
    let openings = openings(goal);
    let mut reasons = reasons(goal, constraints, &openings);
    let only = |factor, meaning| reason(factor, meaning, &BTreeSet::new());
    let has = |wanted: &[Factor]| reasons.iter().any(|reason| wanted.contains(&reason.factor));
    let is_workflow = has(&[Factor::IndependentParts, Factor::Verifying]);
    let is_question = openings.first().is_some_and(|word| is_among(word, READING))
        && (goal.trim_end().ends_with('?') || openings.iter().all(|word| is_among(word, READING)));
    let (fit, summary) = if has(&[Factor::Lasting]) && !goal.contains('?') {
        (Fit::Goal, "This is a lasting goal. A plan can cover one round of it.")
    } else if is_question && !is_workflow && !has(&[Factor::HardToUndo]) {
        reasons = vec![only(Factor::ReadOnly, "It only reads, and changes nothing")];
        (Fit::Direct, "This needs no plan: look it up.")
    } else if is_workflow {
        (Fit::Workflow, "A workflow fits this: a plan whose parts are done or checked separately.")
    } else if reasons.iter().any(|reason| reason.factor != Factor::Importance) {
        (Fit::Plan, "This is worth a plan.")
    } else if openings.chunks(1).filter(|word| signs_in(word, IMPORTANT).is_empty()).count() > 1 {
        reasons.insert(0, only(Factor::SeveralSteps, "It takes several steps"));
        (Fit::Plan, "A short plan fits this.")
    } else {
        reasons.insert(0, only(Factor::OneStep, "It looks like one obvious step, with nothing hard to undo"));
        (Fit::Direct, "This probably needs no plan.")
    };
    Advice { should_plan: fit != Fit::Direct, fit, summary: summary.into(), reasons }
}

#[cfg(test)]
mod tests {
    use super::{Factor::*, *};

    #[test]
    fn each_factor_is_found_and_decides_what_fits() {
        for (goal, fit, factor) in [
            ("How many refunds did we send to customers and suppliers?", Fit::Direct, ReadOnly),
            ("List the unpaid invoices", Fit::Direct, ReadOnly),
            ("Rename notes.txt to minutes.txt", Fit::Direct, OneStep),
            ("Urgent: rename the 2026 files", Fit::Direct, OneStep),
            ("Copy the report, then rename it", Fit::Plan, SeveralSteps),
            ("Could you refund order 7?", Fit::Plan, HardToUndo),
            ("Find the duplicates and delete them", Fit::Plan, HardToUndo),
            ("Redesign the onboarding", Fit::Plan, Strategies),
            ("Bring the CRM in line with the warehouse", Fit::Plan, Parties),
            ("Write a speech", Fit::Plan, Preferences),
            ("Prepare the VAT return", Fit::Plan, Regulated),
            ("Train it on GPUs", Fit::Plan, Expensive),
            ("Make the FAQ better", Fit::Plan, UnclearValidation),
            ("Tag 4000 photos", Fit::Plan, Large),
            ("This is critical: deploy the fix", Fit::Plan, Importance),
            ("Summarise each of the reports", Fit::Workflow, IndependentParts),
            ("Translate the manual and double-check it", Fit::Workflow, Verifying),
            ("Keep the price list up to date", Fit::Goal, Lasting),
        ] {
            let advice = advise(goal, "");
            assert_eq!((advice.fit, advice.should_plan), (fit, fit != Fit::Direct), "{goal}");
            assert!(advice.reasons.iter().any(|reason| reason.factor == factor), "{goal}: {advice:?}");
        }
    }
}
