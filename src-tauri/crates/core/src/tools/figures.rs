//! What the numbers of a payment are whose names do not say “amount”.

use super::fields::words_of;
use countersign_model::tool::Decisive;
use countersign_model::value::number;
use rust_decimal::Decimal;

const MONEY: &str = "principal interest tax vat tip gratuity shipping freight surcharge premium payout net gross \
    commission bonus deposit";
const QUANTITIES: &str =
    "quantity qty unit hour day night week month seat share piece license licence mile km";
const BESIDE_QUANTITIES: &str = "number num no of count item total billed billable worked ordered";
/// A name that ends in one of these tells which, when or how, and not how much.
const NO_MONEY: &str = "id uuid number num no nr ref reference code key token nonce pin version index sequence seq \
    line row position page type kind status state category class method mode level priority flag attempt retry count \
    date time timestamp at on year quarter period term due expiry expires timeout ttl second minute \
    percent percentage pct exponent decimal precision scale \
    invoice order bill receipt ticket contract po batch job project department center centre entity company store \
    branch bank routing aba bsb bic swift iban account card last cvc cvv mcc check cheque sku product item \
    to from recipient payee payer beneficiary destination source customer client user member employee vendor \
    supplier merchant phone mobile zip postcode street address name label title note memo description comment \
    message text reason subject currency";
const RATES: &str = "tax vat exchange fx interest discount conversion";
/// Whole numbers from here on are times and identifiers.
const TOO_LONG_FOR_MONEY: u64 = 1_000_000_000;

fn is_among(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|it| it == word || word.strip_suffix('s') == Some(it))
}

fn own_words(field: &Decisive) -> Vec<String> {
    words_of(field.field().rsplit('.').next().unwrap_or_default())
}

fn number_in(field: &Decisive) -> Option<Decimal> {
    number::plain(field.values.first()?)
}

/// `principal: 5000`. Outside a payment such a name can mean anything.
pub(super) fn is_money(field: &Decisive) -> bool {
    number_in(field).is_some() && own_words(field).last().is_some_and(|word| is_among(MONEY, word))
}

/// `hours` and `number_of_units`, but not `due_days`.
pub(crate) fn is_quantity(field: &Decisive) -> bool {
    let words = own_words(field);
    let is_known = |word: &String| is_among(QUANTITIES, word) || is_among(BESIDE_QUANTITIES, word);
    words.last().is_some_and(|word| word == "quantity" || word == "qty")
        || words == ["count"]
        || (words.iter().any(|word| is_among(QUANTITIES, word)) && words.iter().all(is_known))
}

/// Whether it is a number that could add to what is paid, or multiply it.
pub(super) fn could_be_money(field: &Decisive) -> bool {
    let words = words_of(&field.field());
    let is_other = match words.as_slice() {
        [.., of, last] if last == "rate" => is_among(RATES, of),
        [.., last] => is_among(NO_MONEY, last) || is_among(QUANTITIES, last),
        [] => false,
    };
    let is_figure = |text: &String| match number::plain(text) {
        Some(figure) => {
            let is_long = figure.scale() == 0 && figure >= Decimal::from(TOO_LONG_FOR_MONEY);
            !(figure.is_zero() || figure == Decimal::ONE || is_long)
        }
        None => text.contains([',', '$', '€', '£']) && number::Written::parse(text).is_some(),
    };
    !is_other && field.values.iter().any(is_figure)
}
