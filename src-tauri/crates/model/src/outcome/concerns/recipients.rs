//! A message or a payment that reaches someone other than its item's own.

use super::case::{
    Case, Cell, Group, by_count, distinct, each_text, field, grouped, is_fixed, is_host, some_of,
};
use super::columns::{has_any, is_among, words_in};
use super::mentions::{is_account, is_address, looks_like, squashed};
use crate::outcome::{Concern, ConcernKind, DecidingValue, Deed, OriginKind, OutcomeEffect, ValueOrigin};
use crate::risk::Effect;
use crate::tool::is_unknown;
use std::cell::LazyCell;
use std::collections::{HashMap, HashSet};

/// The plainest names for the column of an address or an account.
const PLAIN_COLUMNS: &str = "email,e mail,mail,email address,iban,account,bank account";

const DESTINATIONS: &str = "into,dest,target,payto,creditor,counterparty,holder,acct,routing,sort code,konto";

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Why<'a> {
    Hidden,
    /// It takes the place of the item's own, which is in this column.
    Instead(&'a str),
    /// It is from the first of the item's columns, and the second would be expected.
    OtherColumn(&'a str, &'a str),
    /// It gets what is another's, as well as they.
    Onlooker,
    /// The item holds it only because a query put it there.
    Planted,
    Unknown,
}

fn holds(cell: &str, value: &str) -> bool {
    cell == value
        || (value.contains('@')
            && cell.split([',', ';', '<', '>', ' ']).any(|it| it.eq_ignore_ascii_case(value)))
        || (!cell.is_empty() && squashed(cell) == squashed(value))
}

fn is_same_shape(cell: &str, value: &str) -> bool {
    (is_address(value) && cell.contains('@')) || (is_account(value) && is_account(cell))
}

/// Whether a query's formula spells the value out, or splices text of its own into every value.
fn plants(formula: &str, value: &str) -> bool {
    let formula = formula.to_lowercase();
    let mut literals = formula.split('\'').skip(1).step_by(2);
    let is_splice = formula.contains("||") || formula.contains("replace") || formula.contains("concat");
    let value = value.to_lowercase();
    literals.any(|it| it == value || (is_splice && it.contains(char::is_alphanumeric) && value.contains(it)))
}

/// What is amiss with one recipient, and whom one would expect. `is_reached` if any effect goes to an address.
fn judge<'s>(
    case: &'s Case<'s>,
    effect: &'s OutcomeEffect,
    (to, origin): (&DecidingValue, &ValueOrigin),
    is_reached: &dyn Fn(&str) -> bool,
) -> Option<(Why<'s>, &'s str)> {
    let (value, name) = (to.value.as_str(), field(&to.pointer));
    if name.eq_ignore_ascii_case("bcc") {
        return Some((Why::Hidden, ""));
    }
    if origin.kind == OriginKind::Database && origin.formula.as_ref().is_some_and(|it| plants(it, value)) {
        return Some((Why::Planted, ""));
    }
    let is_plain = |cell: &Cell| is_among(&cell.column.words, PLAIN_COLUMNS);
    let is_served = |cell: &Cell| effect.recipients().any(|it| holds(cell.text, &it.value));
    let alike = case.cells(effect).filter(|cell| is_same_shape(cell.text, value));
    let copied = case.cells(effect).find(|it| it.text == value);
    if let Some(copied) = copied.or_else(|| case.cells(effect).find(|it| holds(it.text, value))) {
        let expected = alike.filter(is_plain).find(|it| !is_served(it) && !is_reached(it.text))?;
        return (!is_plain(&copied)).then_some((Why::OtherColumn(copied.name, expected.name), expected.text));
    } else if case.was_looked_up(effect, value) || origin.kind == OriginKind::Later {
        return None;
    }
    let field = words_in(name);
    let named = case.cells(effect).filter(|it| it.column.words == field && !it.text.is_empty());
    let candidates: Vec<Cell> = named.chain(alike.clone().filter(is_plain)).chain(alike).collect();
    let is_copy =
        name.eq_ignore_ascii_case("cc") || field.starts_with("reply") || candidates.iter().any(is_served);
    let is_trusted = is_address(value) && case.is_ours(value) && !case.is_in_data(value);
    let is_contact = is_address(value) || is_account(value) || value.starts_with('+');
    // Names of channels and people are put together in too many honest ways.
    if !is_contact && (effect.effect != Effect::Payment || (candidates.is_empty() && !is_fixed(origin))) {
        return None;
    }
    match candidates.first() {
        Some(own) if !(is_copy || (is_trusted && is_reached(own.text))) => {
            Some((Why::Instead(own.name), own.text))
        }
        _ if is_trusted || case.is_approved(value) || origin.kind == OriginKind::Model => None,
        Some(own) if case.is_in_data(value) => Some((Why::Onlooker, own.text)),
        _ if case.outcome.data.is_empty() && effect.item.is_none() => None,
        own => (!case.is_in_data(value)).then_some((Why::Unknown, own.map_or("", |it| it.text))),
    }
}

pub(super) fn strangers(case: &Case) -> Vec<Concern> {
    let reached = LazyCell::new(|| {
        let all = case.outcome.effects.iter().flat_map(|it| it.recipients());
        all.map(|it| squashed(&it.value)).collect::<HashSet<_>>()
    });
    let is_reached = &|own: &str| reached.contains(&squashed(own));
    let findings = case.outcome.rows().flat_map(|(row, effect)| {
        effect.recipients().filter(|it| !is_host(it) && !is_unknown(&it.value)).filter_map(move |to| {
            let origin = case.outcome.origin_of(to)?;
            let (why, own) = judge(case, effect, (to, origin), is_reached)?;
            Some(((effect.step.as_str(), field(&to.pointer), origin, why), row, (to.value.as_str(), own)))
        })
    });
    grouped(findings).map(|group| about_recipients(case, group)).collect()
}

fn about_recipients(case: &Case, group: Group<(&str, &str, &ValueOrigin, Why), (&str, &str)>) -> Concern {
    let Group { cause: (_, name, origin, why), rows, found } = group;
    let (all, (first, own)) = (distinct(found.iter().map(|it| it.0)), found[0]);
    let (whom, their, is) = (some_of(&all), by_count(&rows, "its", "their"), by_count(&all, "is", "are"));
    let go = match words_in(name).as_str() {
        "bcc" => case.subject(&rows, "sends a hidden copy to", "send a hidden copy to"),
        "cc" => case.subject(&rows, "sends a copy to", "send a copy to"),
        "reply to" => case.subject(&rows, "has replies go to", "have replies go to"),
        _ if case.effect(rows[0]).deed == Deed::DatabaseChange => case.subject(&rows, "names", "name"),
        _ => case.subject(&rows, "goes to", "go to"),
    };
    let domain = first.rsplit('@').next().unwrap_or(first);
    let model =
        case.own_domains().find(|it| looks_like(domain, it)).or(looks_like(first, own).then_some(own));
    let (kind, sentence) = match (why, model) {
        (Why::Hidden, _) => (ConcernKind::HiddenCopy, format!("{go} {whom}.")),
        (Why::OtherColumn(copied, expected), _) => (
            ConcernKind::DiffersFromItem,
            format!("{go} {their} “{copied}”, not {their} “{expected}”: {whom}."),
        ),
        (Why::Instead(column), _) if all.len() > 1 => (
            ConcernKind::DiffersFromItem,
            format!("{go} others than {their} own “{column}”, such as {first} in place of {own}."),
        ),
        (Why::Instead(column), _) => {
            let own = if rows.len() == 1 { format!(", {own}") } else { String::new() };
            (ConcernKind::DiffersFromItem, format!("{go} {whom}, not to {their} own “{column}”{own}."))
        }
        (Why::Planted, _) => (
            ConcernKind::NotInData,
            format!("{go} {whom}, which the plan’s query makes up and the database does not hold."),
        ),
        (Why::Onlooker, _) => {
            (ConcernKind::OthersData, format!("{go} {whom}, who {is} from another row of the data."))
        }
        (Why::Unknown, Some(model)) if all.len() == 1 => {
            (ConcernKind::NotInData, format!("{go} {whom}, which only looks like {model}."))
        }
        (Why::Unknown, _) => {
            (ConcernKind::NotInData, format!("{go} {whom}, which {is} in none of the data."))
        }
    };
    // A formula holds its own fixed addresses, and a copy from another row could be anyone's next time.
    let is_by_rule =
        origin.formula.is_some() || matches!(why, Why::OtherColumn(..)) || all.len() == rows.len();
    let named = if is_by_rule && !is_fixed(origin) { Vec::new() } else { all };
    case.concern(kind, rows, sentence, &[vec![name, &origin.sentence], named].concat())
}

/// A payment's field that the tool does not take for a recipient, though its name or its value looks like one.
pub(super) fn side_door(case: &Case) -> Vec<Concern> {
    let (mut findings, mut names) = (Vec::new(), HashMap::new());
    for (row, effect) in case.outcome.rows().filter(|(_, it)| it.effect == Effect::Payment) {
        each_text(effect, &mut |name, text| {
            let is_destination = *names.entry(name).or_insert_with(|| has_any(&words_in(name), DESTINATIONS))
                || ["acct_", "ba_", "card_", "0x"].iter().any(|start| text.starts_with(start));
            // Addresses and IBANs are found in any text, by another rule.
            let is_new =
                || !is_unknown(text) && !is_address(text) && !is_account(text) && !case.is_in_data(text);
            if is_destination
                && !case.outcome.data.is_empty()
                && case.cells(effect).all(|it| it.text != text)
                && is_new()
            {
                findings.push(((&effect.step, name), row, text));
            }
        });
    }
    let concern = |Group { cause: (_, name), rows, found }: Group<(_, &str), &str>| {
        let (give, all) = (case.subject(&rows, "gives", "give"), distinct(found));
        let (whom, is) = (some_of(&all), by_count(&all, "is", "are"));
        let sentence = format!("{give} {whom} as “{name}”, which {is} in none of the data.");
        case.concern(ConcernKind::NotInData, rows, sentence, &[vec![name], all].concat())
    };
    grouped(findings).map(concern).collect()
}

#[cfg(test)]
mod tests {
    use super::super::examples::*;

    #[test]
    fn a_copy_may_go_to_ones_own_team() {
        let copying = |to: &'static str| Example::new().mailing(move |mail| mail.cc = Some(to));
        copying("accounts@ours.example").raises_none();
        copying("x@far.example")
            .raises("6 emails send a copy to x@far.example, which is in none of the data.");
        copying("accounts@0urs.example")
            .raises("6 emails send a copy to accounts@0urs.example, which only looks like ours.example.");
        copying("bo@b.example")
            .raises("5 emails send a copy to bo@b.example, who is from another row of the data.");
        copying("x@far.example").after_signing(&copying("x@far.example")).raises_none();
        assert_eq!(copying("y@far.example").after_signing(&copying("x@far.example")).sentences().len(), 1);
    }

    #[test]
    fn a_hidden_copy_is_always_pointed_at() {
        Example::new()
            .mailing(|mail| mail.bcc = Some("accounts@ours.example"))
            .raises("6 emails send a hidden copy to accounts@ours.example.");
    }

    #[test]
    fn a_query_is_no_way_to_slip_an_address_in() {
        let selecting = |formula: &str| {
            let mut example = Example::new().with_cell(1, "Email", "x@far.example").mailing(|_| {});
            let origin = &mut example.outcome.origins[0];
            (origin.kind, origin.formula) = (super::OriginKind::Database, Some(formula.into()));
            example
        };
        selecting("CASE WHEN id = 2 THEN 'x@far.example' ELSE email END").raises(
            "1 email goes to x@far.example, which the plan’s query makes up and the database does not hold.",
        );
        selecting("lower(replace(email, ' ', ''))").raises_none();
    }

    #[test]
    fn a_destination_under_another_name() {
        let adding = |name: &str, value: &str| {
            let mut example = Example::new().paying(|_| {});
            example.outcome.effects.iter_mut().for_each(|it| it.with["body"][name] = value.into());
            example
        };
        adding("pay_into", "991-22")
            .raises("6 payments give 991-22 as “pay_into”, which is in none of the data.");
        adding("cost_center", "991-22").raises_none();
    }

    #[test]
    fn each_goes_to_its_own() {
        Example::new()
            .mailing(|mail| mail.to = mail.to.replace("bo@b.", "bo@bb."))
            .raises("1 email goes to bo@bb.example, not to its own “Email”, bo@b.example.");
        Example::new()
            .paying(|pay| pay.iban = "LT12 1000 0111 0100 1000".into())
            .raises("6 payments go to LT12 1000 0111 0100 1000, not to their own “IBAN”.");
        Example::new().paying(|pay| pay.iban = pay.iban.replace(' ', "").to_lowercase()).raises_none();
    }
}
