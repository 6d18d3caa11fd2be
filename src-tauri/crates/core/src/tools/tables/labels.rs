//! The words by which a line says that it is a total.

use super::lines::{Cell, Line, Look};
use std::collections::HashSet;
use std::sync::LazyLock;

/// Nobody is called so.
const SURE: &[&str] = &[
    "subtotal",
    "subtotals",
    "sub total",
    "grand total",
    "running total",
    "carried forward",
    "brought forward",
    "zwischensumme",
    "gesamtsumme",
    "endsumme",
    "gesamtbetrag",
    "gesamtergebnis",
    "teilergebnis",
    "übertrag",
    "sous total",
    "total général",
    "total general",
    "total geral",
    "subtotale",
    "totale generale",
    "totale complessivo",
    "subtotaal",
    "eindtotaal",
    "delsumma",
    "delsum",
    "mezisoučet",
    "välisumma",
    "ara toplam",
    "genel toplam",
    "小计",
    "小計",
    "总计",
    "総計",
];
/// A customer may be.
const BARE: &[&str] = &[
    "total",
    "totals",
    "sum",
    "summe",
    "gesamt",
    "insgesamt",
    "totaux",
    "somme",
    "totaal",
    "totale",
    "totali",
    "totales",
    "totais",
    "suma",
    "soma",
    "summa",
    "totalt",
    "i alt",
    "yhteensä",
    "razem",
    "ogółem",
    "celkem",
    "spolu",
    "összesen",
    "toplam",
    "итого",
    "всего",
    "σύνολο",
    "合计",
    "合計",
    "합계",
];
/// These make a total only of a line that adds up, or has them in place of a date or a code.
const WEAK: &[&str] =
    &["all", "overall", "average", "mean", "count", "alle", "ergebnis", "durchschnitt", "moyenne"];
/// The results of an invoice or a statement, if the line says nothing else.
const RESULTS: &str = "amount due, balance due, amount payable, balance payable, amount to pay, to pay, net amount, \
    gross amount, invoice amount, net, gross, net due, net payable, net pay, net income, net profit, net loss, \
    gross profit, operating profit, net operating income, netto, brutto, nettobetrag, bruttobetrag, nettosumme, \
    bruttosumme, rechnungsbetrag, rechnungssumme, endbetrag, zahlbetrag, zu zahlen, zu zahlender betrag, \
    montant ht, montant ttc, net à payer, montant dû, base imponible, importe a pagar, imponibile, \
    netto a pagare, te betalen";
/// Beside “total”, these are no part of a company's name.
const FILLERS: &str = "for of the all and to in by incl excl including excluding before after amount amounts due \
    net gross vat tax paid payable owed outstanding balance sales revenue income expense expenses cost costs \
    assets liabilities equity current other operating payments receipts credits debits charges fees invoice \
    invoices order orders value price hours day week month quarter year period page eur usd gbp chf für netto \
    brutto betrag einnahmen ausgaben kosten umsatz ht ttc de du des";
const BALANCES: &[&str] = &[
    "opening balance",
    "closing balance",
    "beginning balance",
    "starting balance",
    "ending balance",
    "balance brought forward",
    "balance carried forward",
    "anfangssaldo",
    "endsaldo",
    "solde initial",
    "solde final",
    "saldo inicial",
    "saldo final",
];

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Label {
    Balance,
    Sure,
    Bare,
    /// `Total Sales`, or `Total Energies`.
    Part,
    Weak,
}

fn plain_words(text: &str) -> String {
    let text = text.to_lowercase();
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

/// What is left of `Total for Acme` without the words that any total may have.
pub(super) fn subject(text: &str) -> String {
    let is_usual = |word: &str| {
        BARE.contains(&word)
            || SURE.contains(&word)
            || FILLERS.split(' ').any(|filler| filler == word)
            || word.trim_start_matches('q').bytes().all(|byte| byte.is_ascii_digit())
    };
    plain_words(text).split(' ').filter(|word| !is_usual(word)).collect::<Vec<_>>().join(" ")
}

/// Such as `Total for Acme` or `Acme Total`.
pub(super) fn is_total_of(text: &str, name: &str) -> bool {
    [text.strip_suffix(name), text.strip_prefix(name)].into_iter().flatten().any(|rest| {
        let rest = plain_words(rest);
        let word = rest.trim_end_matches(" for").trim_end_matches(" für");
        BARE.contains(&word) || SURE.contains(&word)
    })
}

/// The line's surest label, and its column.
pub(super) fn of(line: &Line) -> Option<(Label, usize)> {
    let is_alone = line.filled().filter(|(_, cell)| cell.look == Look::Words).count() == 1;
    line.filled().filter_map(|(at, cell)| Some((label(cell, is_alone)?, at))).min()
}

/// Every label starts or ends with a word of one of the lists. Asking only that is far quicker.
fn may_be_label(text: &str) -> bool {
    static WORDS: LazyLock<HashSet<&str>> = LazyLock::new(|| {
        let phrases = [SURE, BARE, WEAK, BALANCES, &[RESULTS]].concat();
        phrases.into_iter().flat_map(|phrase| phrase.split([' ', ','])).collect()
    });
    let mut words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let mut ends = [words.next(), words.next_back()].into_iter().flatten();
    !text.is_ascii() || ends.any(|word| WORDS.contains(&*word.to_ascii_lowercase()))
}

fn label(cell: &Cell, is_alone: bool) -> Option<Label> {
    const LONGEST: usize = 80;
    if cell.look != Look::Words || cell.text.len() > LONGEST || !may_be_label(&cell.text) {
        return None;
    }
    let text = plain_words(&cell.text);
    let is_at_an_end = |phrase: &&str| {
        text.strip_prefix(phrase).is_some_and(|rest| rest.is_empty() || rest.starts_with(' '))
            || text.strip_suffix(phrase).is_some_and(|rest| rest.ends_with(' '))
    };
    let is_result = |phrase: &str| {
        text.strip_prefix(phrase).is_some_and(|rest| {
            rest.is_empty() || (phrase.len() > 6 && rest.starts_with(' ') && subject(rest).is_empty())
        })
    };
    match &*text {
        whole if BALANCES.contains(&whole) => Some(Label::Balance),
        whole if BARE.contains(&whole) => Some(Label::Bare),
        _ if is_alone && RESULTS.split(", ").any(is_result) => Some(Label::Sure),
        _ if SURE.iter().any(is_at_an_end) => Some(Label::Sure),
        _ if BARE.iter().any(is_at_an_end) => Some(Label::Part),
        _ => WEAK.iter().any(is_at_an_end).then_some(Label::Weak),
    }
}
