//! An effect that happens twice: in this outcome, after an earlier run, or through a second try.

use super::case::{Case, Group, by_count, distinct, grouped, leaves_the_house, some_of};
use super::invoices::Invoices;
use super::mentions::squashed;
use super::past::{Made, Paid, Past};
use super::payees;
use crate::id::RunId;
use crate::outcome::{Amount, Concern, ConcernKind, Deed, Outcome, OutcomeEffect, OutcomeStep};
use crate::risk::Effect;
use jiff::Timestamp;
use std::collections::{HashMap, HashSet};

/// Of the same amount to the same account. More would make the time grow with the square of the list.
pub(super) const MOST_COMPARED: usize = 24;

/// To write a file again, or to ask a model again, leaves things as they were.
fn adds_up(effect: &OutcomeEffect) -> bool {
    use Deed::*;
    ["file.append", "table.append"].contains(&effect.tool.as_str())
        || !matches!(effect.deed, ModelCall | FileDeleted | FileMoved | FileCopied | FileWritten)
}

/// "29 December", with the year if it is another.
pub(super) fn day(case: &Case, at: Timestamp) -> String {
    let (then, now) = (case.past.zone.to_datetime(at), case.past.zone.to_datetime(case.past.now));
    then.strftime(if then.year() == now.year() { "%-d %B" } else { "%-d %B %Y" }).to_string()
}

/// Where two steps pay for each item, what one paid says nothing about the other.
fn pays_alone(case: &Case, effect: &OutcomeEffect) -> bool {
    let connection = case.step(&effect.step).map(|it| &it.connection);
    let is_rival = |it: &&OutcomeStep| !it.is_read && Some(&it.connection) == connection;
    case.outcome.steps.iter().filter(is_rival).count() == 1
}

/// The last payment for the same item, though its wording or even its amount was another.
fn paid_before<'a>(case: &Case<'a>, invoices: &Invoices, effect: &OutcomeEffect) -> Option<&'a Made> {
    let all = case.past.paid.get(effect.key.as_ref().filter(|_| effect.effect == Effect::Payment)?)?;
    let pays_alone = pays_alone(case, effect);
    let same = all.iter().filter(|paid| {
        let is_same_sum = effect.amount.as_ref() == Some(&paid.amount);
        match paid.made.plan == case.outcome.plan {
            true => is_same_sum || (pays_alone && !payees::is_anothers(case, effect, paid)),
            false if is_same_sum => effect.recipients().any(|it| paid.recipients.contains(&it.value)),
            false => {
                payees::is_keyed_by_invoice(case, effect)
                    && payees::account(effect).is_some_and(|it| payees::went_to(paid, it))
            }
        }
    });
    let same =
        same.filter(|paid| payees::is_keyed_by_invoice(case, effect) || !invoices.are_others(effect, paid));
    same.map(|it| &it.made).filter(|it| case.outcome.run.as_ref() != Some(&it.run)).max_by_key(|it| it.at)
}

/// What an earlier run did that a row would do again.
struct Repeat<'a> {
    made: Made,
    /// What was paid, as people know it. Empty for anything but a payment.
    paid: Vec<&'a str>,
}

fn repeats<'a>(case: &'a Case) -> Vec<((), u32, Repeat<'a>)> {
    let mut recent = HashMap::<(&Amount, String), Vec<&Paid>>::new();
    for paid in case.past.recent.iter().filter(|it| case.past.counts(&it.made)) {
        paid.recipients
            .iter()
            .for_each(|to| recent.entry((&paid.amount, squashed(to))).or_default().push(paid));
    }
    let paid_alike = |effect: &OutcomeEffect| {
        let amount = effect.amount.as_ref().filter(|_| effect.effect == Effect::Payment)?;
        let same = recent.get(&(amount, squashed(payees::account(effect)?)))?;
        let alike =
            same.iter().take(MOST_COMPARED).position(|it| payees::is_for_the_same(case, effect, it))?;
        Some(same[alike].made.clone())
    };
    let invoices = Invoices::of(case);
    let repeat = |row: u32, effect: &'a OutcomeEffect| {
        let earlier =
            case.past.made.get(&effect.identity).into_iter().chain(paid_before(case, &invoices, effect));
        let last = earlier.max_by_key(|it| it.at).filter(|it| case.past.counts(it));
        let label = case.label(row).filter(|_| effect.effect == Effect::Payment);
        let whole = last.cloned().or_else(|| paid_alike(effect)).map(|made| (made, Vec::from_iter(label)));
        let in_part = || {
            invoices.paid_before(effect).filter(|_| effect.deed != Deed::Refund && pays_alone(case, effect))
        };
        whole.or_else(in_part).map(|(made, paid)| ((), row, Repeat { made, paid }))
    };
    case.outcome.rows().filter(|(_, it)| adds_up(it)).filter_map(|(row, it)| repeat(row, it)).collect()
}

fn told(case: &Case, Group { rows, found, .. }: Group<(), Repeat>) -> Concern {
    let times = || found.iter().map(|it| it.made.at);
    let [first, last] = [times().min(), times().max()].map(|at| day(case, at.unwrap_or_default()));
    let when = if first == last { format!("on {last}") } else { format!("between {first} and {last}") };
    let labels = distinct(found.iter().flat_map(|it| it.paid.iter().copied()));
    let is_paid = |(row, repeat): (&u32, &Repeat)| {
        !repeat.paid.is_empty() || case.label(*row).is_some_and(|it| labels.contains(&it))
    };
    let sentence = match case.effect(rows[0]).deed {
        deed if (labels.len() <= 3 || rows.len() == 1) && rows.iter().zip(&found).all(is_paid) => {
            let done = if deed == Deed::Refund { "refunded" } else { "paid" };
            format!("{} {} {done} {when}.", some_of(&labels), by_count(&labels, "was", "were"))
        }
        _ => format!("{} what was already done {when}.", case.subject(&rows, "repeats", "repeat")),
    };
    // With the runs in it, a standing approval that knows this key does not cover the next repeat.
    let runs = distinct(found.iter().map(|it| &*it.made.run));
    let effects: String = rows.iter().map(|row| case.effect(*row).identity.as_str()).collect();
    case.concern(ConcernKind::MadeBefore, rows, sentence, &[vec![effects.as_str()], runs].concat())
}

pub(super) fn made_before(case: &Case) -> Vec<Concern> {
    grouped(repeats(case)).map(|group| told(case, group)).collect()
}

/// What another run has done since `signed` was worked out, and `now` would do again. The `own` runs are those
/// of the same signature, which repeat each other on purpose.
pub fn repeated_since(signed: &Outcome, now: &Outcome, past: &Past, own: &[&RunId]) -> Option<String> {
    let case = Case::new(now, past);
    let shown = signed.concerns.iter().find(|it| it.kind == ConcernKind::MadeBefore);
    let place = |effect: &OutcomeEffect| (effect.step.clone(), effect.key.clone());
    let rows = shown.into_iter().flat_map(|it| &it.rows).filter_map(|row| signed.effects.get(*row as usize));
    let known: HashSet<_> = rows.map(place).collect();
    let is_news = |(_, row, repeat): &((), u32, Repeat)| {
        !own.contains(&&repeat.made.run) && !known.contains(&place(case.effect(*row)))
    };
    grouped(repeats(&case).into_iter().filter(is_news)).next().map(|group| told(&case, group).sentence)
}

/// A payment that repeats another.
pub struct PaidAlready {
    pub step: String,
    pub key: Option<String>,
    pub sentence: String,
    /// When an earlier run made it. Absent if this outcome has it twice.
    pub at: Option<Timestamp>,
}

pub fn paid_already(outcome: &Outcome, past: &Past) -> Vec<PaidAlready> {
    let case = Case::new(outcome, past);
    let earlier = repeats(&case).into_iter().map(|(cause, row, repeat)| {
        (
            row,
            Some(repeat.made.at),
            told(&case, Group { cause, rows: vec![row], found: vec![repeat] }).sentence,
        )
    });
    let doubled = twice(&case).into_iter().flat_map(|it| it.rows);
    let all = earlier.chain(doubled.map(|row| (row, None, "It is in this run twice.".into())));
    let payment = |(row, at, sentence)| {
        let effect = Some(case.effect(row)).filter(|it| it.effect == Effect::Payment)?;
        Some(PaidAlready { step: effect.step.clone(), key: effect.key.clone(), sentence, at })
    };
    all.filter_map(payment).collect()
}

/// Its rows are the later ones, since their items start unticked.
pub(super) fn twice(case: &Case) -> Vec<Concern> {
    let (mut calls, mut payments, mut alike) = (HashSet::new(), HashMap::new(), HashMap::new());
    let invoices = Invoices::of(case);
    let findings = case.outcome.rows().filter(|(_, it)| adds_up(it)).filter(|(row, effect)| {
        // Blanks that read alike are filled in differently for different items.
        let is_repeat = !calls.insert((&effect.identity, effect.item.filter(|_| !effect.blanks.is_empty())));
        let paid = effect.amount.as_ref().filter(|_| effect.effect == Effect::Payment).zip(case.label(*row));
        let is_paid_again = paid.is_some_and(|(amount, label)| {
            let first = *payments.entry((amount, squashed(label))).or_insert(*row);
            let to_one_account = payees::account(effect).map(|account| {
                *alike.entry((amount, squashed(account), payees::key_parts(label))).or_insert(*row)
            });
            let first = first.min(to_one_account.unwrap_or(first));
            // One label for two items means that it is not their key.
            first != *row && (case.effect(first).item == effect.item || case.label(first) != Some(label))
        });
        is_repeat || is_paid_again || (effect.effect == Effect::Payment && invoices.lists_twice(effect))
    });
    let concern = |Group { rows, .. }: Group<(), ()>| {
        let labels = distinct(rows.iter().filter_map(|row| case.label(*row)));
        let which = if labels.is_empty() { String::new() } else { format!(": {}", some_of(&labels)) };
        let is_inside = rows.iter().all(|row| invoices.lists_twice(case.effect(*row)));
        let sentence = match is_inside {
            true => format!("{} an invoice twice{which}.", case.subject(&rows, "includes", "include")),
            false => format!("{} in this run twice{which}.", case.subject(&rows, "is", "are")),
        };
        case.one_off(ConcernKind::Duplicate, rows, sentence)
    };
    grouped(findings.map(|(row, _)| ((), row, ()))).map(concern).collect()
}

pub(super) fn may_repeat(case: &Case) -> Vec<Concern> {
    let is_risky = |it: &OutcomeEffect| {
        let is_felt = matches!(it.effect, Effect::Payment | Effect::Send | Effect::Commitment);
        it.may_repeat && !it.has_key && is_felt && (leaves_the_house(it) || it.effect == Effect::Payment)
    };
    let findings = case.outcome.rows().filter(|(_, it)| is_risky(it)).map(|(row, it)| (&it.step, row, ()));
    let concern = |Group { rows, .. }: Group<_, ()>| {
        let sentence = format!(
            "{} may go out twice, since the plan tries again when it gets no answer.",
            case.counted(&rows)
        );
        case.concern(ConcernKind::MayRepeat, rows, sentence, &[])
    };
    grouped(findings).map(concern).collect()
}

#[cfg(test)]
mod tests {
    use super::super::examples::*;
    use crate::plan::Period;

    fn paying() -> Example {
        Example::new().paying(|_| {})
    }

    #[test]
    fn a_payment_is_known_again_whatever_its_wording() {
        let mut earlier = Example::new().paying(|pay| pay.invoice += " (December)");
        earlier.outcome.effects.truncate(1);
        let again = paying().after_running(&earlier, "2026-12-29T10:00Z");
        again.raises("NW-71 was paid on 29 December.");
        let acknowledged = paying().after_running(&earlier, "2026-12-29T10:00Z").after_signing(&again);
        acknowledged.raises("NW-71 was paid on 29 December.");
    }

    #[test]
    fn a_recurring_plan_starts_afresh_in_each_period() {
        let after = |at, period| {
            let both = || paying().mailing(|_| {});
            let mut example = both().after_running(&both(), at);
            example.past.recurring = period;
            example
        };
        after("2026-11-30T10:00Z", Some(Period::Monthly)).raises_none();
        after("2026-12-27T10:00Z", Some(Period::Weekly)).raises_none();
        after("2026-12-01T10:00Z", Some(Period::Monthly))
            .raises("6 payments and 6 emails repeat what was already done on 1 December.");
        after("2025-11-30T10:00Z", None)
            .raises("6 payments and 6 emails repeat what was already done on 30 November 2025.");
    }

    #[test]
    fn a_second_step_pays_again() {
        paying()
            .paying(|pay| pay.invoice += " again")
            .raises("6 payments are in this run twice: NW-71, NW-72 and 4 more.");
    }

    #[test]
    fn a_reminder_of_an_invoice_is_that_invoice() {
        let bills = |key: &str| {
            let mut rows: Vec<Vec<String>> = vec![ROWS[0].map(String::from).into(); 2];
            [rows[0][0], rows[1][0]] = ["Z-101", key].map(String::from);
            Example::of(rows).paying(|_| {})
        };
        for key in ["Z-0101 (reminder)", "Z-1O1"] {
            bills(key).raises(&format!("1 payment is in this run twice: {key}."));
        }
        bills("Z-102").raises_none();
    }

    #[test]
    fn a_second_try_is_safe_only_with_a_key() {
        let trying = |has_key| {
            let mut example = paying();
            example.outcome.effects.iter_mut().for_each(|it| (it.may_repeat, it.has_key) = (true, has_key));
            example
        };
        trying(false)
            .raises("6 payments may go out twice, since the plan tries again when it gets no answer.");
        trying(true).raises_none();
    }

    fn after_the_first_bill(example: Example) -> Example {
        example.after_running(&Example::one(&[]).paying(|_| {}), "2026-12-29T10:00Z")
    }

    #[test]
    fn a_payment_is_known_again_however_its_key_is_spelt() {
        let paying = |key| after_the_first_bill(Example::one(&[("Invoice", key)]).paying(|_| {}));
        for key in ["NW71", "nw-071", "71", "NW-71 (reminder)", "Inv. No. 71", "Rechnung 71", "71/NW"] {
            paying(key).raises(&format!("{key} was paid on 29 December."));
        }
        for key in ["NW-72", "NW-710", "SE-71"] {
            paying(key).raises_none();
        }
        after_the_first_bill(Example::one(&[("Invoice", "NW71"), ("Amount", "99.00")]).paying(|_| {}))
            .raises_none();
    }

    #[test]
    fn without_a_key_a_payment_is_known_by_its_reference() {
        let paying = |invoice| {
            let mut example = Example::one(&[("Invoice", invoice)]);
            example.outcome.items[0].label = "W52, Ana Alder".into();
            after_the_first_bill(example.paying(|_| {}))
        };
        paying("NW-71 December").raises("W52, Ana Alder was paid on 29 December.");
        paying("NW-72").raises_none();
    }

    #[test]
    fn another_supplier_may_use_the_same_number() {
        let paying = |name| {
            let bill = Example::one(&[("Name", name), ("IBAN", ROWS[1][3]), ("Amount", "170.00")]);
            after_the_first_bill(bill.paying(|_| {}))
        };
        paying("Bo Birch").raises_none();
        assert_eq!(paying("Ana Alder").sentences()[0], "NW-71 was paid on 29 December.");
    }
}
