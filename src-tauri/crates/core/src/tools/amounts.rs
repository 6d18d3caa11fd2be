//! Puts the amounts of any tool's call into whole units, so that all that is shown, added up or limited agrees.

use super::connections::Connection;
use super::fields::words_of;
use super::{breakdown, figures};
use countersign_model::risk::Effect;
use countersign_model::tool::{Action, Decides, Decisive, is_unknown};
use countersign_model::value::money::{self, AmountUnit, MIXED};
use countersign_model::value::number;
use rust_decimal::Decimal;
use std::collections::BTreeSet;

const HUNDREDTHS: &[&str] = &["cent", "cents", "pence", "pennies", "paise"];
const MINOR: &[&str] = &["minor", "subunit", "subunits"];
const WHOLE: &[&str] = &["major", "whole", "dollars", "euros", "pounds"];
const MILLIONTHS: &str = "micros";
/// A name that ends in one of these can mean nothing but an amount. `price` can be the name of a price.
const CERTAIN: &[&str] = &["amount", "amt", "total", "subtotal", "sum", "betrag", "montant", "importe"];

/// Whether the word in a field's name only says its unit.
pub(crate) fn is_unit_word(word: &str) -> bool {
    [HUNDREDTHS, MINOR, WHOLE, &[MILLIONTHS, "units", "in"]].iter().any(|words| words.contains(&word))
}

/// The error says why a payment cannot be made with one of them.
pub(super) fn settle(mut action: Action, connection: Option<&Connection>) -> Result<Action, String> {
    let is_payment = action.effect == Effect::Payment;
    for field in action.decisive.iter_mut().filter(|it| is_payment && it.decides != Decides::Command) {
        // `total_hours` is no money, whatever its first word.
        if field.decides == Decides::Amount && figures::is_quantity(field) && !field.field().contains('.') {
            field.decides = Decides::Other;
        } else if figures::is_money(field) {
            field.decides = Decides::Amount;
        }
    }
    let (sent, mut currencies, mut multiplied) = (action.decisive.clone(), Vec::new(), Vec::new());
    for (at, field) in sent.iter().enumerate().filter(|(_, it)| it.decides == Decides::Amount) {
        let [text] = field.values.as_slice() else { continue };
        let amount = Amount { field, words: words_of(&field.field()), sent: &sent, connection };
        let Some(written) = number::plain(text) else {
            match amount.is_meant(text, is_payment) {
                _ if is_unknown(text) => {}
                true if is_payment => return Err(unreadable(field)),
                true => {}
                false => action.decisive[at].decides = Decides::Other,
            }
            continue;
        };
        let currency = amount.currency();
        let places = amount.places(&currency);
        if places.is_some() && is_unknown(&currency) {
            action.decisive[at].values = vec![format!("{text} {currency}")];
            continue;
        } else if is_payment && places.is_some() && !written.is_integer() {
            return Err(format!(
                "“{}” is counted in the currency's smallest unit, such as cents, and {text} is not a whole number.",
                field.field()
            ));
        }
        let currency = if is_unknown(&currency) { String::new() } else { currency };
        let whole =
            money::in_currency(places.map_or(written, |it| money::from_minor(written, it)), &currency);
        let quantities = amount.quantities();
        let counts = quantities.iter().filter_map(|it| number::plain(it.values.first()?));
        let count = counts.filter(|count| *count > Decimal::ONE).reduce(Decimal::saturating_mul);
        let further = count.map(|count| whole.saturating_mul(count - Decimal::ONE));
        multiplied.extend(quantities.iter().map(|it| it.pointer.clone()));
        action.decisive[at].values = [whole].into_iter().chain(further).map(|it| it.to_string()).collect();
        action.in_minor_units |= places.is_some_and(|places| places > 0);
        let doubt = amount.doubt(written, &currency).filter(|it| is_payment && !action.warnings.contains(it));
        action.warnings.extend(doubt);
        currencies.push(currency);
    }
    currencies.dedup();
    action.currency = if currencies.len() > 1 { MIXED.into() } else { currencies.concat() };
    if action.currency != MIXED {
        action.restated = breakdown::restated(&action);
    }
    if is_payment {
        action.uncounted = uncounted(&action, &multiplied);
        action
            .warnings
            .extend(money::why_unknown(&action).map(|why| format!("{why}. No total includes it.")));
    }
    let total = money::total(money::amounts(&action));
    if let Some(total) = total.filter(|_| action.in_minor_units) {
        action.sentence += &format!(" (that is {})", format!("{total} {}", action.currency).trim_end());
    }
    Ok(action)
}

/// The fields whose numbers could be money, or could multiply it, and are in no amount.
fn uncounted(action: &Action, multiplied: &[String]) -> Vec<String> {
    let amounts = || action.decisive.iter().filter(|it| it.decides == Decides::Amount);
    // Beside an amount or a total, a quantity only says what is paid for.
    let is_paid_for = |quantity: &Decisive| {
        let is_total = |it: &Decisive| it.field().split('.').any(|name| breakdown::rank(name).is_some());
        multiplied.contains(&quantity.pointer)
            || amounts().any(is_total)
            || quantity.values.iter().all(|text| number::plain(text).is_none_or(|it| it <= Decimal::ONE))
    };
    let is_uncounted = |field: &&Decisive| match field.decides {
        Decides::Other if figures::is_quantity(field) => !is_paid_for(field),
        Decides::Other | Decides::Recipient => field.pointer != "/url" && figures::could_be_money(field),
        _ => false,
    };
    let names: BTreeSet<String> = action.decisive.iter().filter(is_uncounted).map(Decisive::field).collect();
    names.into_iter().collect()
}

/// Why the call's amounts cannot be added up, if they cannot.
pub(crate) fn unreadable_amount(action: &Action) -> Option<String> {
    let mut amounts = action.decisive.iter().filter(|it| it.decides == Decides::Amount);
    amounts.find(|it| it.values.iter().any(|text| number::plain(text).is_none())).map(unreadable)
}

fn unreadable(field: &Decisive) -> String {
    match field.values.concat().trim() {
        "" => format!("The amount in “{}” is blank.", field.field()),
        text => format!(
            "The amount “{text}” in “{}” cannot be read. It must be a plain number, such as 1200.50.",
            field.field()
        ),
    }
}

/// A value whose name says that it is an amount.
struct Amount<'a> {
    field: &'a Decisive,
    /// Those of its name and of the names above it.
    words: Vec<String>,
    sent: &'a [Decisive],
    connection: Option<&'a Connection>,
}

impl Amount<'_> {
    fn says(&self, words: &[&str]) -> bool {
        self.words.iter().any(|word| words.contains(&word.as_str()))
    }

    /// Whether text that is no plain number stands where an amount must.
    fn is_meant(&self, text: &str, is_payment: bool) -> bool {
        let last = self.words.iter().rfind(|word| !is_unit_word(word) && *word != "value");
        let is_certain = last.is_some_and(|word| CERTAIN.contains(&word.as_str()))
            || self.words.last().is_some_and(|word| HUNDREDTHS.contains(&word.as_str()));
        let has_digits = text.contains(|letter: char| letter.is_ascii_digit());
        let is_switch = text.parse::<bool>().is_ok() && !is_certain;
        !is_switch && (number::Written::parse(text).is_some() || (is_certain && (is_payment || has_digits)))
    }

    /// The nearest that the call names, or else the connection's.
    fn currency(&self) -> String {
        let is_currency = |it: &&Decisive| {
            let words = words_of(&it.field());
            words.iter().rfind(|word| *word != "code").is_some_and(|word| word == "currency" || word == "ccy")
        };
        let nearness = |it: &&Decisive| {
            let shared =
                it.pointer.bytes().zip(self.field.pointer.bytes()).take_while(|(a, b)| a == b).count();
            let encloses = self.field.pointer.starts_with(parent(it));
            (encloses, shared)
        };
        let named = self.sent.iter().filter(is_currency).max_by_key(nearness).map(|it| it.values.concat());
        let named = named.filter(|code| !code.trim().is_empty());
        named.or_else(|| self.connection?.currency.clone()).unwrap_or_default().trim().to_uppercase()
    }

    fn unit(&self) -> Option<AmountUnit> {
        match () {
            () if self.says(HUNDREDTHS) || self.says(MINOR) || self.says(&[MILLIONTHS]) => {
                Some(AmountUnit::Minor)
            }
            () if self.says(WHOLE) => Some(AmountUnit::Whole),
            () => self.connection?.amounts,
        }
    }

    /// How far the point moves, if it is written in minor units.
    fn places(&self, currency: &str) -> Option<u32> {
        let places = if self.says(&[MILLIONTHS]) { 6 } else { money::places(currency) };
        (self.unit() == Some(AmountUnit::Minor)).then_some(places)
    }

    /// The nearest fields that say how many it is the price of.
    fn quantities(&self) -> Vec<&Decisive> {
        let is_for_one =
            self.says(&["price", "unit", "cost", "per", "each", "hourly", "daily"]) && !self.says(&["total"]);
        let around = self.sent.iter().filter(|it| {
            is_for_one
                && it.pointer != self.field.pointer
                && self.field.pointer.starts_with(parent(it))
                && figures::is_quantity(it)
        });
        let nearest = around.clone().map(|it| parent(it).len()).max();
        around.filter(|it| Some(parent(it).len()) == nearest).collect()
    }

    /// What a person must know if the amount could be a hundred times more or less than it is counted as.
    fn doubt(&self, written: Decimal, currency: &str) -> Option<String> {
        let name = self.connection.map_or("its connection", |connection| &connection.name);
        match self.unit() {
            None if written.scale() == 0 && !written.is_zero() && money::places(currency) > 0 => {
                Some(format!(
                    "Nobody has said whether {name} takes whole amounts or cents. They are counted as whole, \
                 which may be 100 times too much. Say which in the connection's settings."
                ))
            }
            Some(AmountUnit::Minor)
                if currency.is_empty() && !self.says(HUNDREDTHS) && !self.says(&[MILLIONTHS]) =>
            {
                Some(format!(
                    "No currency is named, so amounts are counted as hundredths, which is wrong for yen and the like. \
                     Give the currency in the settings of {name}."
                ))
            }
            Some(AmountUnit::Minor) if money::is_disputed(currency) => Some(format!(
                "Some services count {currency} in hundredths. It is counted as whole, which may be 100 times too much."
            )),
            _ => None,
        }
    }
}

/// The pointer to what holds the value, with its closing slash.
fn parent(field: &Decisive) -> &str {
    field.pointer.rfind('/').map_or("", |end| &field.pointer[..=end])
}
