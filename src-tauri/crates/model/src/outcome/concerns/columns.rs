//! What the name of a column or a field says that it holds.

const OWED: &str = "amount due,due,total due,balance due,to pay,amount to pay,payable,amount payable,outstanding,\
    amount outstanding,owed,amount owed,net pay,refund,refund amount,payout,zahlbetrag";
const AMOUNT: &str = "amount,total,total amount,sum amount,betrag,montant,importe";
const MONEY: &str =
    "amount,total,sum,net,gross,price,cost,balance,salary,wage,pay,fee,bonus,value,cents,betrag";
const NO_MONEY: &str = "limit,max,maximum,budget,id,number,no,date,count,rate,percent,ytd,annual,yearly";
const CURRENCIES: &str =
    "EUR,USD,GBP,CHF,JPY,CAD,AUD,NZD,SEK,NOK,DKK,PLN,CZK,HUF,INR,CNY,SGD,HKD,ZAR,BRL,MXN,€,£,$";
const CONFIDENTIAL: &str = "password,passwd,passphrase,secret,token,pin,ssn,social security,national insurance,\
    passport,cvv,cvc,card number,api key,internal,private,confidential,diagnosis";

/// How surely a column holds the amount that is to be paid. The surest comes first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Sureness {
    Owed,
    Amount,
    Money,
    Not,
}

pub(super) struct Column {
    /// "amount due" for `AmountDue` and `amount_due`. The number that a join adds is left out.
    pub words: String,
    pub as_amount: Sureness,
    pub is_confidential: bool,
}

impl Column {
    pub fn named(name: &str) -> Self {
        let words = words_in(name);
        let as_amount = match () {
            _ if is_among(&words, OWED) => Sureness::Owed,
            _ if is_among(&words, AMOUNT) => Sureness::Amount,
            _ if has_any(&words, MONEY) && !has_any(&words, NO_MONEY) => Sureness::Money,
            _ => Sureness::Not,
        };
        let is_confidential = has_any(&words, CONFIDENTIAL) && !has_any(&words, "id,reference,ref");
        Self { words, as_amount, is_confidential }
    }

    pub fn is_currency(&self) -> bool {
        is_among(&self.words, "currency,currency code,ccy,währung,devise,moneda")
    }
}

/// `USD` for "Amount (USD)".
pub(super) fn currency_in(name: &str) -> Option<&'static str> {
    let has =
        |code: &&str| name.split([' ', '_', '(', ')', '[', ']', ',']).any(|it| it.eq_ignore_ascii_case(code));
    CURRENCIES.split(',').find(has)
}

pub(super) fn words_in(name: &str) -> String {
    let (mut spaced, mut after_lower) = (String::new(), false);
    for letter in name.chars() {
        spaced.extend((letter.is_uppercase() && after_lower).then_some(' '));
        spaced.extend(if letter.is_alphabetic() { letter } else { ' ' }.to_lowercase());
        after_lower = letter.is_lowercase();
    }
    crate::words::one_line(&spaced)
}

/// `list` has commas between its entries.
pub(super) fn is_among(text: &str, list: &str) -> bool {
    list.split(',').any(|it| it.eq_ignore_ascii_case(text))
}

/// Whether an entry of the list stands in the words.
pub(super) fn has_any(words: &str, list: &str) -> bool {
    let words = format!(" {words} ");
    list.split(',').any(|it| words.contains(&format!(" {it} ")))
}
