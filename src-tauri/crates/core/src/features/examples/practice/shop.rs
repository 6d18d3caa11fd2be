//! Generates the shop's database and an export of complaints, the same every time.

use crate::{Error, Result};
use rusqlite::{Connection, params};
use std::fs;
use std::path::Path;

pub(super) const DATABASE: &str = "shop.db";
const EXPORT: &str = "reported-duplicates.csv";
const ORDERS: u32 = 300;
/// Every so many orders, one was charged twice.
const EVERY: u32 = 7;

/// What the payments server has refunded already: returned orders, and then, on its second page, the first duplicate.
pub(super) fn refunded_before() -> impl Iterator<Item = (String, String)> {
    let returned = (1..=12).map(|order| (charge(order * 20 + 1, "a"), price(order * 20 + 1)));
    returned.chain([(charge(EVERY, "b"), price(EVERY))])
}

fn charge(order: u32, which: &str) -> String {
    format!("ch-{}{which}", 5000 + order)
}

fn price(order: u32) -> String {
    let cents = 900 + order * 7919 % 14_000;
    format!("{}.{:02}", cents / 100, cents % 100)
}

pub(super) fn make_up(folder: &Path) -> Result<()> {
    let mut database = Connection::open(folder.join(DATABASE))?;
    let tx = database.transaction()?;
    tx.execute_batch(
        "CREATE TABLE IF NOT EXISTS orders (id INTEGER PRIMARY KEY, customer TEXT NOT NULL, email TEXT NOT NULL);
         CREATE TABLE IF NOT EXISTS charges (
             id TEXT PRIMARY KEY, order_id INTEGER NOT NULL, amount REAL NOT NULL, currency TEXT NOT NULL
         );",
    )?;
    let mut export = String::from("charge,amount\n");
    for order in 1..=ORDERS {
        let (customer, email) = (format!("Customer {order}"), format!("customer{order}@example.com"));
        tx.execute("INSERT OR IGNORE INTO orders VALUES (?1, ?2, ?3)", params![order, customer, email])?;
        let is_doubled = order.is_multiple_of(EVERY);
        for which in ["a", "b"].into_iter().take(1 + usize::from(is_doubled)) {
            let values = params![charge(order, which), order, price(order)];
            tx.execute("INSERT OR IGNORE INTO charges VALUES (?1, ?2, ?3, 'EUR')", values)?;
        }
        // Two reports are wrong: one names an order's only charge, and one claims far too much.
        match order {
            100 => export += &format!("{},{}\n", charge(order, "a"), price(order)),
            140 => export += &format!("{},{}0\n", charge(order, "b"), price(order).replace('.', "")),
            _ if is_doubled => export += &format!("{},{}\n", charge(order, "b"), price(order)),
            _ => {}
        }
    }
    tx.commit()?;
    let path = folder.join(EXPORT);
    if !path.exists() {
        fs::write(&path, export).map_err(|cause| Error::file("write", &path, &cause))?;
    }
    Ok(())
}
