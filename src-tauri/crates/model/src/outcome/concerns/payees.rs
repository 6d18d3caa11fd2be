//! Knows an earlier payment again by whom it went to and what it was for, where the item's key does not tell.

use super::case::{Case, is_host};
use super::columns::{has_any, is_among, words_in};
use super::mentions::{is_account, squashed};
use super::past::Paid;
use crate::outcome::OutcomeEffect;

const NAMES: &str = "supplier,supplier name,vendor,vendor name,payee,payee name,beneficiary,beneficiary name,\
    creditor,creditor name,company,company name,employee,employee name,full name,name,lieferant";
const KEY_FILLERS: &str =
    "invoice,inv,bill,no,nr,number,ref,rechnung,facture,factura,reminder,copy,duplicate,mahnung";
const LEGAL_FORMS: &str = "ltd,limited,plc,llp,llc,inc,corp,co,gmbh,ag,kg,sa,sarl,bv,srl";

/// The runs of letters and of digits, without case and leading zeros: `inv` and `101` for "INV-0101".
pub(super) fn parts(text: &str) -> Vec<String> {
    let letters: Vec<char> = text.to_lowercase().chars().collect();
    let runs =
        letters.chunk_by(|a, b| (a.is_alphabetic(), a.is_numeric()) == (b.is_alphabetic(), b.is_numeric()));
    let runs = runs.filter(|run| run[0].is_alphanumeric());
    runs.map(|run| run.iter().skip_while(|it| **it == '0').collect()).collect()
}

/// What tells one invoice from another, in any order: `101` for "Inv. No. 1O1 (reminder)".
pub(super) fn key_parts(key: &str) -> Vec<String> {
    let mut letters: Vec<char> = key.chars().collect();
    for at in 1..letters.len().saturating_sub(1) {
        if letters[at].eq_ignore_ascii_case(&'o')
            && letters[at - 1].is_numeric()
            && letters[at + 1].is_numeric()
        {
            letters[at] = '0';
        }
    }
    let mut all = parts(&String::from_iter(letters));
    all.retain(|it| !is_among(it, KEY_FILLERS));
    all.sort_unstable();
    all
}

/// A name without what may be left off it: `acme` for "ACME Ltd.".
pub(super) fn name_parts(name: &str) -> Vec<String> {
    let mut all = parts(name);
    while all.len() > 1 && all.pop_if(|it| is_among(it, LEGAL_FORMS)).is_some() {}
    all
}

fn has_all(whole: &[String], part: &[String]) -> bool {
    let mut rest = whole.iter();
    part.iter().any(|it| is_number(it)) && part.iter().all(|it| rest.any(|other| other == it))
}

/// Whether the item's key is the number of an invoice, which is paid once, and not that of a person.
pub(super) fn is_keyed_by_invoice(case: &Case, effect: &OutcomeEffect) -> bool {
    let label = case.outcome.item_of(effect).map(|it| it.label.as_str());
    case.cells(effect).any(|it| Some(it.text) == label && has_any(&it.column.words, "invoice,bill,rechnung"))
}

pub(super) fn is_number(part: &str) -> bool {
    part.chars().all(char::is_numeric)
}

pub(super) fn holds(whole: &[String], part: &[String]) -> bool {
    !part.is_empty() && whole.windows(part.len()).any(|it| it == part)
}

/// Whether the recipient at this pointer is neither the service nor the account that pays.
pub fn is_of_payee(pointer: &str) -> bool {
    pointer != "/url" && !has_any(&words_in(pointer), "debtor,payer,sender,from,source,origin,originator")
}

/// Where the money goes, apart from the service.
pub(super) fn account(effect: &OutcomeEffect) -> Option<&str> {
    let named = effect.recipients().filter(|it| !is_host(it) && !it.value.trim().is_empty());
    named.min_by_key(|it| (!is_of_payee(&it.pointer), !is_account(&it.value))).map(|it| it.value.as_str())
}

pub(super) fn went_to(paid: &Paid, account: &str) -> bool {
    let account = squashed(account);
    paid.recipients.iter().any(|it| squashed(it) == account)
}

/// Whom the item says that it is for.
pub(super) fn name<'s>(case: &'s Case, effect: &OutcomeEffect) -> Option<&'s str> {
    let named = case.cells(effect).filter(|it| is_among(&it.column.words, NAMES));
    let named = named.filter(|it| it.text.contains(char::is_alphabetic));
    named.min_by_key(|it| it.column.words == "name").map(|it| it.text)
}

/// Two suppliers can give their invoices the same number.
pub(super) fn is_anothers(case: &Case, effect: &OutcomeEffect, paid: &Paid) -> bool {
    effect.amount.as_ref() != Some(&paid.amount)
        && account(effect).is_some_and(|it| !went_to(paid, it))
        && name(case, effect).is_some_and(|it| !holds(&parts(&paid.words), &name_parts(it)))
}

/// Whether the earlier payment's item has this one's key or reference, give or take its spelling and a word.
pub(super) fn is_for_the_same(case: &Case, effect: &OutcomeEffect, paid: &Paid) -> bool {
    let Some(item) = case.outcome.item_of(effect) else { return false };
    let is_in = |whole: &[String], part: &[String]| holds(whole, part) && part.iter().any(|it| is_number(it));
    let has_key = !item.label.contains(", ") || case.cells(effect).any(|it| it.text == item.label);
    let references = case.cells(effect).filter(|it| {
        has_any(&it.column.words, "invoice,bill,reference,ref")
            && !has_any(&it.column.words, "date,due,amount,total,batch")
            && it.text.contains(char::is_numeric)
    });
    let earlier = parts(&paid.label);
    match references.min_by_key(|it| !has_any(&it.column.words, "invoice")).filter(|_| !has_key) {
        Some(reference) => {
            let mut own = parts(reference.text);
            own.truncate(own.iter().rposition(|it| is_number(it)).map_or(0, |last| last + 1));
            // A short number is among the other values by chance.
            is_in(&earlier, &own) || (own.concat().len() > 4 && is_in(&parts(&paid.words), &own))
        }
        None => {
            let (own, earlier) = (key_parts(&item.label), key_parts(&paid.label));
            has_all(&earlier, &own) || has_all(&own, &earlier)
        }
    }
}
