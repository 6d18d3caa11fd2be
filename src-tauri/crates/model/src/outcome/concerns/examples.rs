//! The outcome of a small plan over six bills, which each rule's tests bend in one way.

use super::{Made, Paid, Past, concerns, places};
use crate::outcome::*;
use crate::plan::Money;
use crate::risk::Effect;
use crate::tool::Decides;
use rust_decimal::Decimal;
use serde_json::{Value, json};

const COLUMNS: [&str; 7] = ["Invoice", "Name", "Email", "IBAN", "Amount", "Currency", "Limit"];
pub const ROWS: [[&str; 7]; 6] = [
    ["NW-71", "Ana Alder", "ana@a.example", "DE01 1000 0000 0000 0000 01", "120.50", "EUR", "5000"],
    ["NW-72", "Bo Birch", "bo@b.example", "DE02 1000 0000 0000 0000 02", "61.00", "EUR", "5000"],
    ["NW-73", "Cy Cedar", "cy@c.example", "DE03 1000 0000 0000 0000 03", "310.25", "EUR", "5000"],
    ["NW-74", "Di Dogwood", "di@d.example", "DE04 1000 0000 0000 0000 04", "84.20", "EUR", "5000"],
    ["NW-75", "Ed Elm", "ed@e.example", "DE05 1000 0000 0000 0000 05", "210.00", "EUR", "5000"],
    ["NW-76", "Flo Fir", "flo@f.example", "DE06 1000 0000 0000 0000 06", "195.55", "EUR", "5000"],
];

#[derive(Clone)]
pub struct Example {
    pub outcome: Outcome,
    pub past: Past,
}

pub struct Pay {
    pub invoice: String,
    pub iban: String,
    pub currency: &'static str,
    row: Vec<(String, String)>,
    column: &'static str,
    worked_out: Option<(String, Decimal)>,
}

impl Pay {
    pub fn copy(&mut self, column: &'static str) {
        self.column = column;
    }

    pub fn work_out(&mut self, formula: &str, amount: impl Fn(Decimal) -> Decimal) {
        let own = number(&self.row, self.column);
        self.worked_out = Some((formula.into(), amount(own))).filter(|(_, sent)| *sent != own);
    }
}

pub struct Mail {
    pub to: String,
    pub cc: Option<&'static str>,
    pub bcc: Option<&'static str>,
    pub attachment: Option<&'static str>,
    pub body: String,
    pub amount: Decimal,
}

fn cell(row: &[(String, String)], column: &str) -> String {
    row.iter().find(|(name, _)| name == column).unwrap().1.clone()
}

fn number(row: &[(String, String)], column: &str) -> Decimal {
    cell(row, column).parse().unwrap()
}

impl Example {
    pub fn new() -> Self {
        Self::of(ROWS.iter().map(|row| row.map(String::from).into()).collect())
    }

    pub fn of(rows: Vec<Vec<String>>) -> Self {
        let columns: Vec<String> = COLUMNS.map(String::from).into();
        let item = |(number, row): (u32, &Vec<String>)| OutcomeItem {
            number,
            label: row[0].clone(),
            row: columns.iter().cloned().zip(row.clone()).collect(),
            ..OutcomeItem::default()
        };
        let items = (1..).zip(&rows).map(item).collect();
        let (step, source, table) = ("bills".into(), "bills.csv".into(), DataTable { columns, rows });
        let data = vec![DataRead { step, kind: OriginKind::File, source, table, ..DataRead::default() }];
        let past = Past { now: "2026-12-31T10:00Z".parse().unwrap(), ..Past::default() };
        Self { outcome: Outcome { items, data, ..Outcome::default() }, past }.reading("bills", "table.read")
    }

    /// Only the first bill, with these cells changed.
    pub fn one(changes: &[(&str, &str)]) -> Self {
        let cell = |(column, own): (&&str, &str)| {
            changes.iter().find(|it| it.0 == *column).map_or(own, |it| it.1).to_owned()
        };
        Self::of(vec![COLUMNS.iter().zip(ROWS[0]).map(cell).collect()])
    }

    pub fn with_column(mut self, name: &str, text: impl Fn(usize) -> &'static str) -> Self {
        self.outcome
            .items
            .iter_mut()
            .enumerate()
            .for_each(|(at, it)| it.row.push((name.into(), text(at).into())));
        self
    }

    pub fn with_cell(mut self, row: usize, column: &str, text: &str) -> Self {
        let column = COLUMNS.iter().position(|it| *it == column).unwrap();
        self.outcome.items[row].row[column].1 = text.into();
        self.outcome.data[0].table.rows[row][column] = text.into();
        self
    }

    fn step(&mut self, tool: &str, connection: Option<&str>) -> &mut OutcomeStep {
        let number = (self.outcome.steps.len() + 1).to_string();
        self.outcome.steps.push(OutcomeStep {
            id: format!("step-{number}"),
            number,
            tool: Some(tool.into()),
            connection: connection.map(String::from),
            repeated_by: connection.map(|_| "each".into()),
            ..OutcomeStep::default()
        });
        self.outcome.steps.last_mut().unwrap()
    }

    pub fn reading(mut self, id: &str, tool: &str) -> Self {
        let step = self.step(tool, None);
        (step.id, step.is_read, step.is_used) = (id.into(), true, true);
        self
    }

    /// `from` is the item's column, what it holds, and the formula.
    fn deciding(
        &mut self,
        (pointer, decides): (&str, Decides),
        value: &str,
        from: Option<(&str, String, Option<String>)>,
    ) -> DecidingValue {
        let origin = from.clone().map_or_else(ValueOrigin::default, |(column, _, formula)| ValueOrigin {
            kind: OriginKind::File,
            sentence: format!("{column} {formula:?}"),
            step: Some("bills".into()),
            source: Some("bills.csv".into()),
            column: Some(column.into()),
            formula,
            decided_at: None,
        });
        let origins = &mut self.outcome.origins;
        let at = origins.iter().position(|it| *it == origin).unwrap_or(origins.len());
        origins.extend((at == origins.len()).then_some(origin));
        DecidingValue {
            pointer: pointer.into(),
            decides,
            value: value.into(),
            origin: at as u32,
            own: from.map(|it| it.1),
        }
    }

    fn recipient(&mut self, pointer: &str, value: &str, own: Option<(&str, String)>) -> DecidingValue {
        let from = own.filter(|(_, own)| own == value).map(|(column, own)| (column, own, None));
        self.deciding((pointer, Decides::Recipient), value, from)
    }

    /// Of the last step.
    fn effect(
        &mut self,
        item: Option<usize>,
        effect: Effect,
        with: Value,
        deciding: Vec<DecidingValue>,
    ) -> &mut OutcomeEffect {
        let (step, with) = (self.outcome.steps.last().unwrap(), with.as_object().unwrap().clone());
        let tool = step.tool.clone().unwrap();
        self.outcome.effects.push(OutcomeEffect {
            step: step.id.clone(),
            item: item.map(|it| it as u32),
            key: item.map(|it| format!("key-{}", self.outcome.items[it].label)),
            effect,
            deed: Deed::of(&tool, &with, effect),
            risk: effect.risk(false),
            sentence: format!("Call {tool}"),
            amount: None,
            deciding,
            preview: None,
            blanks: Vec::new(),
            digest: String::new(),
            identity: identity(&tool, &with),
            has_key: false,
            may_repeat: false,
            can_undo: false,
            done_before: None,
            warnings: Vec::new(),
            tool,
            with,
        });
        self.outcome.effects.last_mut().unwrap()
    }

    pub fn paying(mut self, bend: impl Fn(&mut Pay)) -> Self {
        self.step("http.request", Some("bank"));
        for (at, OutcomeItem { row, label, .. }) in self.outcome.items.clone().into_iter().enumerate() {
            let iban = cell(&row, "IBAN");
            let mut pay = Pay {
                invoice: label,
                iban: iban.clone(),
                currency: "EUR",
                row,
                column: "Amount",
                worked_out: None,
            };
            bend(&mut pay);
            let (own, (formula, sent)) = (number(&pay.row, pay.column), pay.worked_out.unzip());
            let amount = sent.unwrap_or(own);
            let from = Some((pay.column, own.to_string(), formula));
            let deciding = vec![
                self.recipient("/url", "bank.example", None),
                self.recipient("/body/iban", &pay.iban, Some(("IBAN", iban))),
                self.deciding(("/body/amount", Decides::Amount), &amount.to_string(), from),
            ];
            let body = json!({ "invoice": pay.invoice, "iban": pay.iban, "amount": amount.to_string(), "currency": pay.currency });
            let with = json!({ "connection": "bank", "url": "/payments", "body": body });
            self.effect(Some(at), Effect::Payment, with, deciding).amount =
                Some(Amount { amount: Money(amount), currency: pay.currency.into() });
        }
        self
    }

    pub fn mailing(mut self, bend: impl Fn(&mut Mail)) -> Self {
        self.step("email.send", Some("mail")).sender = Some("bills@ours.example".into());
        for (at, OutcomeItem { row, label, .. }) in self.outcome.items.clone().into_iter().enumerate() {
            let (to, amount) = (cell(&row, "Email"), number(&row, "Amount"));
            let body = format!("Dear {},\n\n{label} comes to {amount} EUR. ", cell(&row, "Name"));
            let mut mail = Mail { to: to.clone(), cc: None, bcc: None, attachment: None, body, amount };
            bend(&mut mail);
            let mut with =
                json!({ "connection": "mail", "to": [mail.to], "subject": "Your bill", "body": mail.body });
            let mut deciding = vec![self.recipient("/to", &mail.to, Some(("Email", to)))];
            for (name, decides, value) in [
                ("cc", Decides::Recipient, mail.cc),
                ("bcc", Decides::Recipient, mail.bcc),
                ("attachments", Decides::File, mail.attachment),
            ] {
                let Some(value) = value else { continue };
                with[name] = json!([value]);
                deciding.push(self.deciding((&format!("/{name}"), decides), value, None));
            }
            self.effect(Some(at), Effect::Send, with, deciding);
        }
        self
    }

    pub fn posting(mut self, host: &str, body: String) -> Self {
        self.step("http.request", None);
        let deciding = vec![self.recipient("/url", host, None)];
        self.effect(
            None,
            Effect::Send,
            json!({ "url": format!("https://{host}/in"), "body": body }),
            deciding,
        );
        self
    }

    pub fn doing(mut self, tool: &str, effect: Effect, with: Value) -> Self {
        self.step(tool, None);
        self.effect(None, effect, with, Vec::new());
        self
    }

    pub fn after_signing(mut self, earlier: &Self) -> Self {
        self.past.accepted.extend(concerns(&earlier.outcome, &earlier.past).into_iter().map(|it| it.key));
        self.past.approved.extend(places(&earlier.outcome));
        self
    }

    pub fn after_running(mut self, earlier: &Self, at: &str) -> Self {
        let made = Made { at: at.parse().unwrap(), run: "earlier".into(), ..Made::default() };
        for effect in &earlier.outcome.effects {
            self.past.made.insert(effect.identity.clone(), made.clone());
            let Some((key, amount)) = effect.key.clone().zip(effect.amount.clone()) else { continue };
            let recipients = effect.recipients().map(|it| it.value.clone()).collect();
            let OutcomeItem { label, row, .. } = earlier.outcome.item_of(effect).unwrap().clone();
            let words = row.into_iter().map(|(_, text)| text + " ").collect();
            let paid = Paid { made: made.clone(), amount, recipients, label, words };
            self.past.recent.insert(0, paid.clone());
            self.past.paid.entry(key).or_default().push(paid);
        }
        self
    }

    pub fn sentences(&self) -> Vec<String> {
        concerns(&self.outcome, &self.past).into_iter().map(|it| it.sentence).collect()
    }

    #[track_caller]
    pub fn raises(&self, sentence: &str) {
        assert_eq!(self.sentences(), [sentence]);
    }

    #[track_caller]
    pub fn raises_none(&self) {
        assert_eq!(self.sentences(), [""; 0]);
    }
}
