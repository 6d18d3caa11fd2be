//! What is far from the other items, or from what this plan did before.

use super::case::{Case, Group, by_count, figure, grouped, is_host, money};
use super::mentions::{is_account, squashed};
use super::past::Paid;
use super::payees;
use super::repeats::day;
use crate::outcome::{Amount, Concern, ConcernKind, OutcomeEffect, Total};
use crate::risk::Effect;
use crate::tool::Decides;
use crate::value::{self, number};
use rust_decimal::Decimal;
use std::collections::{BTreeSet, HashMap, HashSet};

/// Among fewer, nothing is usual.
const FEWEST_ITEMS: usize = 5;
/// Invoices differ widely, so an outlier must be this many times the next largest, and twice that times the median.
const GAP: u32 = 4;
/// Times the most that an earlier run came to.
const GROWTH: u32 = 3;
/// Small counts triple by chance.
const LEAST_MORE: u32 = 10;

fn times(amount: Decimal, factor: u32) -> Decimal {
    amount.saturating_mul(factor.into())
}

fn payments<'a>(case: &Case<'a>) -> impl Iterator<Item = (u32, &'a OutcomeEffect, &'a Amount)> {
    let paying = case.outcome.rows().filter(|(_, it)| it.effect == Effect::Payment);
    paying.filter_map(|(row, it)| Some((row, it, it.amount.as_ref()?)))
}

fn paid_by_this_plan<'a>(case: &Case<'a>, effect: &OutcomeEffect) -> Vec<&'a Paid> {
    let (all, plan) = (effect.key.as_ref().and_then(|key| case.past.paid.get(key)), &case.outcome.plan);
    all.into_iter()
        .flatten()
        .filter(|it| it.made.plan == *plan && !payees::is_anothers(case, effect, it))
        .collect()
}

/// " (NW-77)" for one row.
fn which(case: &Case, rows: &[u32]) -> String {
    case.label(rows[0]).filter(|_| rows.len() == 1).map(|it| format!(" ({it})")).unwrap_or_default()
}

pub(super) fn far_from_the_others(case: &Case) -> Vec<Concern> {
    // What a formula does to one item is another rule's matter, so this one goes by the data.
    let by_step = payments(case).map(|(row, effect, Amount { amount, currency })| {
        let mut amounts = effect.deciding.iter().filter(|it| it.decides == Decides::Amount);
        let own = amounts.next().filter(|_| amounts.next().is_none()).and_then(|it| it.own.as_deref());
        (
            (&effect.step, currency),
            row,
            (own.and_then(number::plain).unwrap_or(amount.0).abs(), amount.0, row),
        )
    });
    let mut all = Vec::new();
    for Group { cause: (_, currency), mut found, .. } in grouped(by_step) {
        let below: Vec<u32> = found.iter().filter(|it| it.1 < Decimal::ZERO).map(|it| it.2).collect();
        if !below.is_empty() && below.len() < found.len() {
            let sentence = format!(
                "{} for less than nothing{}.",
                case.subject(&below, "is", "are"),
                which(case, &below)
            );
            all.push(case.one_off(ConcernKind::Unusual, below, sentence));
        }
        found.sort_unstable_by(|a, b| b.cmp(a));
        let median = found[found.len() / 2].0;
        let is_gap = |count: &usize| {
            found.len() >= FEWEST_ITEMS
                && !median.is_zero()
                && found[count - 1].0 >= times(found[*count].0, GAP).max(times(median, 2 * GAP))
        };
        let Some(count) = (1..=(found.len() / 20).max(1)).rfind(is_gap) else { continue };
        let mut rows: Vec<u32> = found[..count].iter().map(|it| it.2).collect();
        rows.sort_unstable();
        let sentence = format!(
            "{} far above the rest{}: {}{}, where the next is {}.",
            case.subject(&rows, "is", "are"),
            which(case, &rows),
            by_count(&rows, "", "up to "),
            money(found[0].1, currency),
            money(found[count].1, currency),
        );
        all.push(case.one_off(ConcernKind::Unusual, rows, sentence));
    }
    all
}

/// How the total stands out from those of earlier runs, as a clause.
fn standing_out(total: &Total, earlier: &[&Total]) -> Option<String> {
    let most = earlier.iter().map(|it| it.count).max()?;
    if let Some(Amount { amount, currency }) = total.paid() {
        let alike = || earlier.iter().filter(|it| it.currency == total.currency);
        let each = |it: &Total| it.amount?.0.checked_div(it.count.into());
        let sum = money(amount.0, &currency);
        match alike().filter_map(|it| it.amount).max() {
            None if earlier.iter().any(|it| it.currency.is_some()) && !currency.is_empty() => {
                return Some(format!("This plan has never paid in {currency} before"));
            }
            Some(most) if amount.0 > times(most.0, GROWTH) => {
                return Some(format!(
                    "The total is {sum}, and no earlier run paid more than {}",
                    money(most.0, &currency)
                ));
            }
            Some(most)
                if alike()
                    .filter_map(|it| each(it))
                    .all(|it| each(total).is_some_and(|now| times(now, 20) < it)) =>
            {
                return Some(format!(
                    "The total is only {sum}, and an earlier run paid {}",
                    money(most.0, &currency)
                ));
            }
            _ => {}
        }
    }
    (total.count > most.saturating_mul(GROWTH) && total.count >= most + LEAST_MORE).then(|| {
        format!(
            "There are {}, and no earlier run had more than {}",
            total.deed.counted(total.count),
            figure(most as usize)
        )
    })
}

pub(super) fn far_from_earlier_runs(case: &Case) -> Vec<Concern> {
    let totals = match case.past.totals.is_empty() {
        true => Vec::new(),
        false => case.outcome.totals_without(&HashSet::new()),
    };
    // A list that has grown makes every total grow, and the weightiest says it.
    let of_totals = totals.iter().find_map(|total| {
        let earlier: Vec<&Total> =
            case.past.totals.iter().flatten().filter(|it| it.deed == total.deed).collect();
        let sentence = standing_out(total, &earlier)? + ".";
        let is_in = |it: &OutcomeEffect| {
            let currency = it.amount.as_ref().map(|it| &it.currency);
            it.deed == total.deed && total.currency.as_ref().is_none_or(|it| Some(it) == currency)
        };
        let rows: Vec<u32> = case.outcome.rows().filter(|(_, it)| is_in(it)).map(|(row, _)| row).collect();
        (!rows.is_empty()).then(|| case.one_off(ConcernKind::Unusual, rows, sentence))
    });
    if let Some(concern) = of_totals {
        return vec![concern];
    }
    let findings = payments(case).filter_map(|(row, effect, now)| {
        let earlier = paid_by_this_plan(case, effect)
            .into_iter()
            .map(|it| &it.amount)
            .filter(|it| it.currency == now.currency);
        let most = earlier.max_by_key(|it| it.amount)?;
        (now.amount.0 > times(most.amount.0, GROWTH)).then_some((&effect.step, row, (now, most)))
    });
    let concern = |Group { rows, found, .. }: Group<_, (&Amount, &Amount)>| {
        let (are, such, (now, most)) =
            (case.subject(&rows, "is", "are"), by_count(&rows, ":", ", such as"), found[0]);
        let label = case.label(rows[0]).unwrap_or_default();
        let sentence = format!("{are} far more than before{such} {now} for {label}, after at most {most}.");
        case.one_off(ConcernKind::Unusual, rows, sentence)
    };
    grouped(findings).map(concern).collect()
}

/// The data itself names another account than the one that was paid last time.
pub(super) fn changed_account(case: &Case) -> Vec<Concern> {
    let findings = payments(case).filter_map(|(row, effect, _)| {
        let last = paid_by_this_plan(case, effect).into_iter().max_by_key(|it| it.made.at)?;
        let is_in = |value: &str, all: &mut dyn Iterator<Item = &String>| {
            all.map(|it| squashed(it)).any(|it| it == squashed(value))
        };
        let own = effect.recipients().filter(|it| !is_host(it) && it.own.as_ref() == Some(&it.value));
        let new = own.filter(|it| !last.recipients.contains(&it.value));
        let new = new
            .filter(|it| !is_in(&it.value, &mut last.recipients.iter()))
            .max_by_key(|it| is_account(&it.value))?;
        let is_gone = |old: &&String| !is_in(old, &mut effect.recipients().map(|it| &it.value));
        let old = last.recipients.iter().filter(is_gone).max_by_key(|it| is_account(it))?;
        Some((&effect.step, row, (new.value.as_str(), old.as_str(), last)))
    });
    let concern = |Group { rows, found, .. }: Group<_, (&str, &str, &Paid)>| {
        let ((new, old, last), such) = (found[0], by_count(&rows, ":", ", such as"));
        let (go, when) = (case.subject(&rows, "goes", "go"), day(case, last.made.at));
        let sentence = format!(
            "{go} to another account than on {when}{}{such} {new} in place of {old}.",
            which(case, &rows)
        );
        case.one_off(ConcernKind::Unusual, rows, sentence)
    };
    grouped(findings).map(concern).collect()
}

/// The last payment to someone with its account, and all that they were paid at.
type Accounts<'a> = (Option<(&'a Paid, &'a str)>, HashSet<String>);

/// A new item, for someone who has so far been paid only at other bank accounts.
pub(super) fn known_name_new_account(case: &Case) -> Vec<Concern> {
    if case.past.recent.is_empty() {
        return Vec::new();
    }
    let new = payments(case).filter(|(_, it, _)| paid_by_this_plan(case, it).is_empty());
    let new: Vec<_> = new
        .filter_map(|(row, effect, _)| {
            let (account, name) =
                (payees::account(effect).filter(|it| is_account(it))?, payees::name(case, effect)?);
            Some((row, account, name, payees::name_parts(name)))
        })
        .collect();
    let lengths: BTreeSet<usize> = new.iter().map(|it| it.3.len()).filter(|it| *it > 0).collect();
    let mut known: HashMap<Vec<String>, Accounts> =
        new.iter().map(|it| (it.3.clone(), Accounts::default())).collect();
    for paid in case.past.recent.iter().filter(|_| !new.is_empty()) {
        let Some(old) = paid.recipients.iter().find(|it| is_account(it)) else { continue };
        let words = payees::parts(&paid.words);
        for name in lengths.iter().flat_map(|length| words.windows(*length)) {
            let Some((last, accounts)) = known.get_mut(name) else { continue };
            last.get_or_insert((paid, old.as_str()));
            accounts.extend(paid.recipients.iter().map(|it| squashed(it)));
        }
    }
    let findings = new.iter().filter_map(|(row, account, name, parts)| {
        let (last, accounts) = known.get(parts.as_slice())?;
        let (paid, old) = last.filter(|_| !accounts.contains(&squashed(account)))?;
        let change =
            format!("{account} in place of {old}, where {name} was paid on {}", day(case, paid.made.at));
        Some((&case.effect(*row).step, *row, change))
    });
    let concern = |Group { rows, found, .. }: Group<_, String>| {
        let (go, such) = (case.subject(&rows, "goes", "go"), by_count(&rows, ":", ", such as"));
        let sentence = format!("{go} to a new account{}{such} {}.", which(case, &rows), found[0]);
        case.one_off(ConcernKind::Unusual, rows, sentence)
    };
    grouped(findings).map(concern).collect()
}

/// A payment that names no account where the others do, or a fraction that its currency does not have.
pub(super) fn unpayable(case: &Case) -> Vec<Concern> {
    let with_account: HashSet<&String> = payments(case)
        .filter(|(_, it, _)| payees::account(it).is_some())
        .map(|(_, it, _)| &it.step)
        .collect();
    let findings = payments(case).filter_map(|(row, effect, amount)| {
        let is_blank = with_account.contains(&effect.step) && payees::account(effect).is_none();
        let is_too_fine = amount.currency.len() == 3
            && amount.amount.0.normalize().scale() > value::money::places(&amount.currency);
        (is_blank || is_too_fine).then_some(((&effect.step, is_blank), row, amount))
    });
    let concern = |Group { cause: (_, is_blank), rows, found }: Group<(_, bool), &Amount>| {
        let (have, which) = (case.subject(&rows, "has", "have"), which(case, &rows));
        let (its, such) = (by_count(&rows, "its", "their"), by_count(&rows, ":", ", such as"));
        let sentence = match is_blank {
            true => format!("{have} no account to go to{which}."),
            false => format!("{have} more decimals than {its} currency{which}{such} {}.", found[0]),
        };
        case.one_off(ConcernKind::Unusual, rows, sentence)
    };
    grouped(findings).map(concern).collect()
}

#[cfg(test)]
mod tests {
    use super::super::examples::*;
    use crate::plan::Period;

    fn paying(column: &str, text: &str) -> Example {
        Example::new().with_cell(1, column, text).paying(|_| {})
    }

    fn next_month(example: Example) -> Example {
        let mut example = example.after_running(&Example::new().paying(|_| {}), "2026-11-30T10:00Z");
        example.past.recurring = Some(Period::Monthly);
        example
    }

    #[test]
    fn one_item_far_above_the_others() {
        paying("Amount", "6100.00")
            .raises("1 payment is far above the rest (NW-72): 6,100.00 EUR, where the next is 310.25 EUR.");
        paying("Amount", "900.00").raises_none();
    }

    #[test]
    fn far_from_last_month() {
        next_month(paying("Amount", "610.00"))
            .raises("1 payment is far more than before: 610.00 EUR for NW-72, after at most 61.00 EUR.");
        next_month(paying("Amount", "75.00")).raises_none();
        let mut grown = Example::new().paying(|_| {});
        grown.past.totals = vec![paying("Amount", "61.00").outcome.totals_without(&(2..=6).collect())];
        grown.raises("The total is 981.50 EUR, and no earlier run paid more than 120.50 EUR.");
    }

    #[test]
    fn the_data_names_a_new_account() {
        next_month(paying("IBAN", "LT12 1000 0111 0100 1000")).raises(
            "1 payment goes to another account than on 30 November (NW-72): LT12 1000 0111 0100 1000 in place of \
             DE02 1000 0000 0000 0000 02.",
        );
        next_month(paying("IBAN", "DE02100000000000000002")).raises_none();
    }

    #[test]
    fn a_known_supplier_has_a_new_account_on_a_new_invoice() {
        let paying = |name, account| {
            next_month(
                Example::one(&[("Invoice", "NW-91"), ("Name", name), ("IBAN", account)]).paying(|_| {}),
            )
        };
        paying("Ana Alder", "LT12 1000 0111 0100 1000").raises(
            "1 payment goes to a new account (NW-91): LT12 1000 0111 0100 1000 in place of \
             DE01 1000 0000 0000 0000 01, where Ana Alder was paid on 30 November.",
        );
        paying("Ana Alder", "DE01100000000000000001").raises_none();
        assert_eq!(paying("ANA ALDER Ltd.", "LT12 1000 0111 0100 1000").sentences().len(), 1);
        paying("Gil Gum", "LT12 1000 0111 0100 1000").raises_none();
    }

    #[test]
    fn what_no_bank_can_pay() {
        paying("IBAN", "").raises("1 payment has no account to go to (NW-72).");
        paying("Amount", "61.005")
            .raises("1 payment has more decimals than its currency (NW-72): 61.005 EUR.");
        paying("Amount", "61.500").raises_none();
    }
}
