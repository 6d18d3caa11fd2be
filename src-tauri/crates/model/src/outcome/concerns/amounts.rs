//! An amount, a currency or a key that is not the item's own.

use super::case::{Case, Cell, Group, by_count, distinct, each_text, grouped, is_fixed, money, some_of};
use super::columns::{Column, Sureness, currency_in, has_any};
use super::mentions::squashed;
use super::rates::Rates;
use crate::outcome::{Concern, ConcernKind, DecidingValue, Deed, OutcomeEffect, ValueOrigin};
use crate::risk::Effect;
use crate::tool::{Decides, is_unknown};
use crate::value::money::places;
use crate::value::number::{self, Written};
use crate::words;
use rust_decimal::Decimal;
use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet, HashSet};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Why<'a> {
    /// It is not what this column holds.
    Differs(&'a str),
    /// It is copied from the first column, and the second would be expected.
    OtherColumn(&'a str, &'a str),
    /// Two joined tables both have this column, and do not agree.
    Disputed(&'a str),
    /// There is nothing to compare it with.
    Unfounded,
}

struct Sum<'a> {
    sent: Decimal,
    own: Decimal,
    currency: &'a str,
}

fn currency_of(effect: &OutcomeEffect) -> &str {
    effect.amount.as_ref().map_or("", |it| &it.currency)
}

fn is_same(own: Decimal, sent: Decimal, currency: &str) -> bool {
    own.abs() == sent.abs() || number::rounded(own, places(currency) as i32) == sent
}

/// Adding up a column, or rounding it to cents, changes nobody's money.
fn is_plain_sum(formula: &str) -> bool {
    let formula = formula.to_lowercase().replace(' ', "");
    let bare =
        ["thesumof", "sum(", "round(", ",2)", ")"].iter().fold(formula, |it, part| it.replace(part, ""));
    bare.chars().all(|it| it.is_alphabetic() || "._\"".contains(it)) && !bare.starts_with("the")
}

fn numbers<'s>(case: &'s Case, effect: &OutcomeEffect) -> Vec<(Cell<'s>, Decimal)> {
    let in_whole_units = |cell: &Cell, number: Decimal| match cell.column.words.ends_with("cents") {
        true => number / Decimal::ONE_HUNDRED,
        false => number,
    };
    case.cells(effect)
        .filter_map(|cell| Some((cell, in_whole_units(&cell, number::plain(cell.text)?))))
        .collect()
}

/// What is amiss with one amount, and what it would be expected to be.
fn judge<'s>(
    case: &'s Case<'s>,
    effect: &'s OutcomeEffect,
    (value, origin): (&DecidingValue, &ValueOrigin),
    sent: Decimal,
) -> Option<(Why<'s>, Decimal)> {
    let (numbers, is_payment) = (numbers(case, effect), effect.effect == Effect::Payment);
    let surest = |among: &dyn Fn(&Cell, Decimal) -> bool| {
        numbers.iter().filter(|(cell, it)| among(cell, *it)).min_by_key(|(cell, _)| cell.column.as_amount)
    };
    let expected = surest(&|cell, _| cell.column.as_amount != Sureness::Not);
    let own = value.own.as_deref().and_then(number::plain);
    let is_worked_out = origin.formula.as_deref().is_some_and(|it| !is_plain_sum(it));
    let is_copy = own.is_some_and(|own| is_same(own, sent, currency_of(effect)));
    let same = surest(&|_, it| is_same(it, sent, currency_of(effect)));
    // The other amounts of a payment, such as its tax, are not meant to be the item's whole amount.
    let is_whole = is_payment && effect.amount.as_ref().is_some_and(|it| it.amount.0 == sent);
    if let Some((copied, _)) = same {
        let twin = surest(&|cell, it| cell.column.words == copied.column.words && it != sent)
            .filter(|(twin, _)| twin.name.ends_with(" 2") || copied.name.ends_with(" 2"));
        return match (twin, expected) {
            _ if !is_whole => None,
            (Some((twin, own)), _) if own.abs() != sent.abs() => Some((Why::Disputed(twin.name), *own)),
            (_, Some((cell, own))) if cell.column.as_amount < copied.column.as_amount => {
                Some((Why::OtherColumn(copied.name, cell.name), *own))
            }
            // A query worked it out, so the item holds only the result.
            _ => (is_worked_out && own == Some(sent)).then_some((Why::Unfounded, sent)),
        };
    } else if is_copy || (!is_worked_out && case.was_looked_up(effect, &value.value)) {
        return None;
    }
    let named = |names: &str| surest(&|cell, _| has_any(&cell.column.words, names)).map(|(_, it)| *it);
    let gross =
        named("net,subtotal,netto").zip(named("vat,tax,gst,mwst")).map(|(net, tax)| net.saturating_add(tax));
    // Where the item has a total of its own, that is what counts.
    if gross == Some(sent) && expected.is_none_or(|(cell, _)| cell.column.as_amount == Sureness::Money) {
        return None;
    }
    let source = surest(&|cell, it| Some(it) == own && cell.column.as_amount != Sureness::Not);
    match source.or(expected.filter(|_| is_whole)) {
        Some((cell, own)) => Some((Why::Differs(cell.name), *own)),
        None => {
            let is_invented =
                is_fixed(origin) && !case.outcome.data.is_empty() && !case.is_in_data(&value.value);
            (is_payment && (is_worked_out || is_invented)).then_some((Why::Unfounded, sent))
        }
    }
}

pub(super) fn not_the_items_amount(case: &Case) -> Vec<Concern> {
    let rates = Rates::of(case);
    let findings =
        case.outcome.rows().filter(|(_, it)| !rates.explain(case, it)).flat_map(|(row, effect)| {
            effect.deciding.iter().filter(|it| it.decides == Decides::Amount).filter_map(move |value| {
                let (origin, sent) = (case.outcome.origin_of(value)?, number::plain(&value.value)?);
                let (why, own) = judge(case, effect, (value, origin), sent)?;
                let cause = (effect.step.as_str(), value.pointer.as_str(), origin, why);
                Some((cause, row, Sum { sent, own, currency: currency_of(effect) }))
            })
        });
    grouped(findings).map(|group| about_amounts(case, group)).collect()
}

fn about_amounts(case: &Case, group: Group<(&str, &str, &ValueOrigin, Why), Sum>) -> Concern {
    let Group { cause: (_, pointer, origin, why), rows, found } = group;
    let (are, their) = (case.subject(&rows, "is", "are"), by_count(&rows, "its", "their"));
    let (sent, own) = (added(&found, |it| it.sent), added(&found, |it| it.own));
    let formula = origin.formula.as_ref().map(|it| it.replace("the item’s ", ""));
    let sentence = match (why, &formula) {
        (Why::Unfounded, Some(formula)) => format!("{are} worked out as {formula}: {sent}."),
        (Why::Unfounded, None) => format!("{are} for an amount that is in none of the data: {sent}."),
        (Why::OtherColumn(copied, expected), _) => {
            format!("{are} taken from “{copied}”, not from “{expected}”: {sent}, not {own}.")
        }
        (Why::Disputed(column), _) => {
            let column = column.trim_end_matches(" 2");
            let sentence = format!("{are} for {sent}, but another table has {own} as {their} “{column}”.");
            return case.one_off(ConcernKind::DiffersFromItem, rows, sentence);
        }
        (Why::Differs(column), _) => {
            let effect = case.effect(rows[0]);
            let is_charge = effect.deed == Deed::Refund
                && column.eq_ignore_ascii_case("amount")
                && case.cells(effect).any(|it| it.column.words == "charge");
            let what = match is_charge {
                true => by_count(&rows, "the charge that it refunds", "the charges that they refund").into(),
                false => format!("{their} “{column}” in the data"),
            };
            match (relation(&found), formula) {
                (Some(relation), _) if found.len() == 1 && relation.ends_with("than") => {
                    format!("{are} {relation} {what}.")
                }
                (Some(relation), _) => format!("{are} {relation} {what}: {sent}, not {own}."),
                (None, Some(formula)) => format!("{are} worked out as {formula}: {sent}, not {own}."),
                (None, None) => format!("{are} not the same as {what}: {sent}, not {own}."),
            }
        }
    };
    let typed = (is_fixed(origin) && origin.formula.is_none())
        .then(|| found.iter().map(|it| it.sent.normalize()).collect::<BTreeSet<_>>());
    let kind = if why == Why::Unfounded { ConcernKind::NotInData } else { ConcernKind::DiffersFromItem };
    let detail = typed.map_or_else(|| reach(&found).into(), |typed| format!("{typed:?}"));
    case.concern(kind, rows, sentence, &[pointer, &origin.sentence, &detail])
}

/// A list of debits may have a minus on all its amounts. On a few, it marks a credit note.
pub(super) fn credit_paid_out(case: &Case) -> Vec<Concern> {
    let payments = case.outcome.rows().filter(|(_, it)| it.effect == Effect::Payment);
    let findings = payments.filter_map(|(row, effect)| {
        let sent = effect.amount.as_ref().map(|it| it.amount.0).filter(|it| *it > Decimal::ZERO)?;
        let numbers = numbers(case, effect);
        let amounts = numbers.iter().filter(|(cell, _)| cell.column.as_amount != Sureness::Not);
        let (cell, own) = amounts.min_by_key(|(cell, own)| (cell.column.as_amount, *own != sent))?;
        (*own == -sent).then_some(((&effect.step, cell.name), row, case.label(row).unwrap_or(cell.text)))
    });
    let concern = |Group { cause: (_, column), rows, found }: Group<(_, &str), &str>| {
        let (pay, their) = (case.subject(&rows, "goes", "go"), by_count(&rows, "its", "their"));
        let sentence = format!("{pay} out although {their} “{column}” is below zero: {}.", some_of(&found));
        case.one_off(ConcernKind::DiffersFromItem, rows, sentence)
    };
    grouped(findings).filter(|it| !case.is_whole_step(&it.rows)).map(concern).collect()
}

/// A formula can name an input or a constant, so to accept a small fee is not to accept all that it may give.
fn reach(sums: &[Sum]) -> &'static str {
    match () {
        _ if sums.iter().all(|it| it.sent > it.own.saturating_mul(Decimal::TWO)) => "far more",
        _ if sums.iter().any(|it| it.sent > it.own) => "more",
        _ => "less",
    }
}

/// "120.00 EUR and 30.00 USD"
fn added(sums: &[Sum], part: impl Fn(&Sum) -> Decimal) -> String {
    let mut totals = BTreeMap::<&str, Decimal>::new();
    for sum in sums {
        let total = totals.entry(sum.currency).or_default();
        *total = total.saturating_add(part(sum));
    }
    words::list(&totals.into_iter().map(|(currency, total)| money(total, currency)).collect::<Vec<_>>())
}

/// How each stands to its own amount, if one rule gives them all: "10 times", "2% less than".
fn relation(sums: &[Sum]) -> Option<String> {
    let largest = sums.iter().max_by_key(|it| it.own.abs())?;
    let gap = |it: &Sum| it.sent.saturating_sub(it.own);
    let direction = if largest.sent > largest.own { "more" } else { "less" };
    let fits = |factor: &Decimal| {
        sums.iter()
            .all(|it| it.own.saturating_mul(*factor).saturating_sub(it.sent).abs() <= Decimal::new(1, 2))
    };
    let ratio = largest.sent.checked_div(largest.own);
    let factor = ratio.and_then(|ratio| (0..=4).map(|places| ratio.round_dp(places).normalize()).find(fits));
    let is_rounded = |unit: Decimal| sums.iter().all(|it| (it.sent % unit).is_zero() && gap(it).abs() < unit);
    match factor.filter(|it| *it != Decimal::ONE) {
        Some(factor) if factor >= Decimal::TWO && (factor.is_integer() || sums.len() > 1) => {
            Some(format!("{factor} times"))
        }
        _ if sums.iter().all(|it| (gap(it), it.currency) == (gap(largest), largest.currency)) => {
            let each = by_count(sums, "", "each ");
            Some(format!("{each}{} {direction} than", money(gap(largest).abs(), largest.currency)))
        }
        Some(factor) => {
            let percent = factor.saturating_sub(Decimal::ONE).abs().saturating_mul(Decimal::ONE_HUNDRED);
            Some(format!("{}% {direction} than", percent.normalize()))
        }
        None if [Decimal::ONE, Decimal::TEN, Decimal::ONE_HUNDRED].into_iter().any(is_rounded) => {
            let is_up = sums.iter().all(|it| it.sent > it.own);
            Some(if is_up { "rounded up from" } else { "rounded from" }.into())
        }
        None => None,
    }
}

/// The sign or the code that the file writes beside or above the numbers which the payment's amount is copied from.
fn written_currency<'a>(case: &Case<'a>, effect: &OutcomeEffect) -> Option<&'a str> {
    let amount = effect.deciding.iter().find(|it| it.decides == Decides::Amount)?;
    // A formula may well convert it.
    let origin = case.outcome.origin_of(amount).filter(|it| it.formula.is_none())?;
    let mut reads = case.outcome.data.iter().take_while(|it| it.key.is_none());
    let (read, column) = (reads.find(|it| Some(&it.step) == origin.step.as_ref())?, origin.column.as_ref()?);
    let in_cells = read.currencies.iter().find(|it| it.0 == *column).map(|it| it.1.as_str());
    in_cells.or_else(|| currency_in(column))
}

/// A payment in another currency than its item's, or for another charge or invoice.
pub(super) fn not_the_items_currency_or_key(case: &Case) -> Vec<Concern> {
    let (mut findings, rates) = (Vec::new(), Rates::of(case));
    let in_data = LazyCell::new(|| {
        let tables = case.outcome.data.iter().map(|it| &it.table);
        let named = tables.filter_map(|table| {
            let at = table.columns.iter().position(|it| Column::named(it).is_currency())?;
            Some(table.rows.iter().filter_map(move |row| row.get(at)).map(String::as_str))
        });
        distinct(named.flatten().filter(|it| !it.is_empty()))
    });
    for (row, effect) in case.outcome.rows().filter(|(_, it)| it.effect == Effect::Payment) {
        let (step, sent) = (effect.step.as_str(), currency_of(effect));
        let is_sent = |own: &str| own.eq_ignore_ascii_case(sent) || number::are_one_currency(own, sent);
        let own = case.cells(effect).find(|it| it.column.is_currency() && !it.text.is_empty());
        let own = match own {
            Some(own) => Some(own.text).filter(|own| !is_sent(own)),
            None => in_data.first().copied().filter(|_| !in_data.iter().any(|it| is_sent(it))),
        };
        let own = own.or_else(|| written_currency(case, effect).filter(|own| !is_sent(own)));
        let own = own.filter(|_| !rates.explain(case, effect));
        findings.extend(own.filter(|_| !sent.is_empty()).map(|own| ((step, None), row, (sent, own))));
        let Some(key) = case.cells(effect).find(|it| Some(it.text) == case.label(row)) else { continue };
        each_text(effect, &mut |name, text| {
            let is_other = || !is_unknown(text) && !squashed(text).contains(&squashed(key.text));
            if name.eq_ignore_ascii_case(key.name) && text != key.text && is_other() {
                findings.push(((step, Some(name)), row, (text, key.text)));
            }
        });
    }
    let concern = |Group { cause: (_, name), rows, found }: Group<(&str, Option<&str>), (&str, &str)>| {
        let (sent, own) = (distinct(found.iter().map(|it| it.0)), distinct(found.iter().map(|it| it.1)));
        let are = case.subject(&rows, "is", "are");
        let Some(name) = name else {
            let sentence = format!("{are} in {}, but the data says {}.", some_of(&sent), some_of(&own));
            return case.concern(ConcernKind::DiffersFromItem, rows, sentence, &[sent, own].concat());
        };
        let (their, such) = (by_count(&rows, "its", "their"), by_count(&rows, ":", ", such as"));
        let sentence =
            format!("{are} for another {} than {their} own{such} {} in place of {}.", name, sent[0], own[0]);
        case.one_off(ConcernKind::DiffersFromItem, rows, sentence)
    };
    grouped(findings).map(concern).collect()
}

/// Where a query makes the currency up, the item's own is no longer there to compare with.
pub(super) fn currency_of_a_query(case: &Case) -> Vec<Concern> {
    let set = case.outcome.data.iter().flat_map(|it| &it.worked_out);
    let set: Vec<_> = set.filter(|(column, _)| Column::named(column).is_currency()).collect();
    let payments = case.outcome.rows().filter(|(_, it)| !set.is_empty() && it.effect == Effect::Payment);
    let findings = payments.filter_map(|(row, effect)| {
        let (_, expression) =
            set.iter().find(|(column, _)| case.cells(effect).any(|it| it.name == column))?;
        Some(((&effect.step, expression.as_str()), row, currency_of(effect)))
    });
    let concern = |Group { cause: (_, expression), rows, found }: Group<(_, &str), &str>| {
        let (are, sent) = (case.subject(&rows, "is", "are"), some_of(&distinct(found)));
        let sentence = format!("{are} in {sent} because the plan says so, not the database.");
        case.concern(ConcernKind::NotInData, rows, sentence, &[expression])
    };
    grouped(findings).map(concern).collect()
}

/// The figures with two decimals in a text, as they are written and as numbers.
fn stated(text: &str) -> impl Iterator<Item = (&str, Decimal)> {
    let figures = text.split(|it: char| !it.is_ascii_digit() && it != '.' && it != ',');
    figures.filter(|it| it.len() > 3).map(|it| it.trim_matches(['.', ','])).filter_map(|figure| {
        let mark = char::from(*figure.as_bytes().iter().nth_back(2)?);
        let is_money = !mark.is_ascii_digit() && figure.matches(mark).count() == 1;
        let read = || number::plain(figure).or_else(|| Written::parse(figure)?.read(mark));
        Some((figure, is_money.then(read)??))
    })
}

/// An email that tells someone an amount which is neither their own nor what they are paid.
pub(super) fn misstated(case: &Case) -> Vec<Concern> {
    let paid = LazyCell::new(|| {
        let paid =
            case.outcome.effects.iter().filter_map(|it| Some((it.item?, it.amount.as_ref()?.amount.0)));
        paid.collect::<HashSet<_>>()
    });
    let emails = case.outcome.rows().filter(|(_, it)| it.deed == Deed::Email);
    let findings = emails.filter_map(|(row, effect)| {
        let (item, step, numbers) = (effect.item?, case.step(&effect.step)?, numbers(case, effect));
        let amounts = numbers.iter().filter(|(cell, _)| cell.column.as_amount != Sureness::Not);
        let (cell, own) = amounts.min_by_key(|(cell, _)| cell.column.as_amount)?;
        let is_explained = |(figure, sent): &(&str, Decimal)| {
            numbers.iter().any(|(_, own)| is_same(*own, *sent, ""))
                || case.cells(effect).any(|it| it.text.contains(figure))
                || step.typed_text.iter().any(|it| it.contains(figure))
                || paid.contains(&(item, *sent))
                || case.was_looked_up(effect, &sent.to_string())
        };
        let all = || stated(effect.text("subject")).chain(stated(effect.text("body")));
        // A statement lists many amounts. Whose they are is for the rule about other items' data.
        let (_, sent) = all().find(|it| !is_explained(it)).filter(|_| all().count() <= 3)?;
        let is_sum = cell.column.words.starts_with("sum ");
        (!is_sum).then_some(((step.id.as_str(), cell.name), row, Sum { sent, own: *own, currency: "" }))
    });
    let concern = |Group { cause: (_, column), rows, found }: Group<(&str, &str), Sum>| {
        let (state, their) = (case.subject(&rows, "states", "state"), by_count(&rows, "its", "their"));
        let relation = relation(&found).unwrap_or("not".into());
        let (such, Sum { sent, own, .. }) = (by_count(&rows, ":", ", such as"), &found[0]);
        let (sent, own) = (money(*sent, ""), money(*own, ""));
        let relation = relation.trim_start_matches("each ");
        let sentence = format!(
            "{state} an amount that is {relation} {their} “{column}” in the data{such} {sent} for {own}."
        );
        // An email has no formula to go by, so its rule stands in for one.
        match found.len() > 1 && case.is_whole_step(&rows) {
            true => {
                case.concern(ConcernKind::DiffersFromItem, rows, sentence, &[column, relation, reach(&found)])
            }
            false => case.one_off(ConcernKind::DiffersFromItem, rows, sentence),
        }
    };
    grouped(findings).map(concern).collect()
}

#[cfg(test)]
mod tests {
    use super::super::examples::*;
    use super::*;

    fn paying(formula: &str, amount: impl Fn(Decimal) -> Decimal) -> Example {
        Example::new().paying(|pay| pay.work_out(formula, &amount))
    }

    #[test]
    fn names_the_rule_that_changed_the_amounts() {
        paying("amount × 10", |it| it * Decimal::TEN)
            .raises("6 payments are 10 times their “Amount” in the data: 9,815.00 EUR, not 981.50 EUR.");
        paying("amount + 40", |it| it + Decimal::from(40)).raises(
            "6 payments are each 40.00 EUR more than their “Amount” in the data: 1,221.50 EUR, not 981.50 EUR.",
        );
        paying("amount rounded up", |it| it.ceil())
            .raises("4 payments are rounded up from their “Amount” in the data: 713.00 EUR, not 710.50 EUR.");
        paying("amount, or more", |it| if it == Decimal::from(61) { it + Decimal::from(40) } else { it })
            .raises("1 payment is 40.00 EUR more than its “Amount” in the data.");
        Example::new().paying(|_| {}).raises_none();
    }

    #[test]
    fn a_fee_is_accepted_once_and_its_successor_is_not() {
        let fee = |rate: i64| {
            paying(&format!("amount × 0.{rate}"), move |it| (it * Decimal::new(rate, 2)).round_dp(2))
        };
        let mut later = fee(98).after_signing(&fee(98));
        assert!(fee(98).sentences()[0].starts_with("6 payments are 2% less than"));
        later.outcome.effects.truncate(2);
        later.raises_none();
        assert_eq!(fee(50).after_signing(&fee(98)).sentences().len(), 1);
    }

    #[test]
    fn another_column_currency_or_invoice() {
        Example::new()
            .paying(|pay| pay.copy("Limit"))
            .raises("6 payments are taken from “Limit”, not from “Amount”: 30,000.00 EUR, not 981.50 EUR.");
        Example::new()
            .paying(|pay| pay.currency = "GBP")
            .raises("6 payments are in GBP, but the data says EUR.");
        Example::new()
            .paying(|pay| pay.invoice = pay.invoice.replace("72", "99"))
            .raises("1 payment is for another invoice than its own: NW-99 in place of NW-72.");
    }

    #[test]
    fn a_credit_note_is_paid_as_a_bill() {
        let unsigned = Example::new().with_cell(1, "Amount", "-61.00");
        unsigned
            .paying(|pay| pay.work_out("amount without its sign", |it| it.abs()))
            .raises("1 payment goes out although its “Amount” is below zero: NW-72.");
    }

    #[test]
    fn a_heading_names_its_currency() {
        let named = ["Amount (USD)", "Total £", "amount_eur", "VAT amount", "Amount"].map(currency_in);
        assert_eq!(named, [Some("USD"), Some("£"), Some("EUR"), None, None]);
    }

    #[test]
    fn an_email_states_its_own_amount() {
        Example::new().mailing(|mail| mail.body = format!("You owe {:.2}.", mail.amount * Decimal::TEN)).raises(
            "6 emails state an amount that is 10 times their “Amount” in the data, such as 1,205.00 for 120.50.",
        );
        Example::new().mailing(|mail| mail.body += " Pay by 30.11.2026.").raises_none();
    }

    #[test]
    fn net_and_tax_are_the_items_own_amount() {
        let adding = |more: i64| {
            let mut example = Example::new().with_column("VAT", |_| "19.00").paying(|pay| {
                pay.work_out("net + vat", |it| it + Decimal::from(more));
            });
            example.outcome.items.iter_mut().for_each(|it| it.row[4].0 = "Net".into());
            example
        };
        adding(19).raises_none();
        assert_eq!(adding(38).sentences().len(), 1);
    }
}
