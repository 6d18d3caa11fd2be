//! A payments server that moves no money. Like a real one, it honours idempotency keys, refunds a charge once,
//! and lists its refunds in pages. Its bank makes payouts, which it counts in cents.

use super::shop;
use axum::extract::{Path, State};
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::routing::{get, post};
use axum::{Json, Router};
use rusqlite::{Connection, params};
use serde::Deserialize;
use serde_json::{Value, json};
use std::io;
use std::sync::{Arc, Mutex, PoisonError};

const PAGE: usize = 10;

#[derive(Clone)]
pub(super) struct Ledger(Arc<Mutex<Connection>>);

#[derive(Deserialize)]
struct Refund {
    charge: String,
    amount: String,
    currency: String,
}

#[derive(Deserialize)]
struct Payout {
    reference: String,
    payee: String,
    amount: u32,
    currency: String,
}

type Reply = Result<Json<Value>, (StatusCode, String)>;

pub(super) fn open(folder: &std::path::Path) -> crate::Result<Ledger> {
    let ledger = Connection::open(folder.join("payments.db"))?;
    ledger.execute_batch(
        "CREATE TABLE IF NOT EXISTS refunds (charge TEXT PRIMARY KEY, amount REAL NOT NULL, currency TEXT NOT NULL, key TEXT);
         CREATE TABLE IF NOT EXISTS payouts (key TEXT PRIMARY KEY, reference TEXT, payee TEXT, cents INTEGER, currency TEXT)",
    )?;
    for refund in shop::refunded_before() {
        ledger.execute("INSERT OR IGNORE INTO refunds VALUES (?1, ?2, 'EUR', NULL)", refund)?;
    }
    Ok(Ledger(Arc::new(Mutex::new(ledger))))
}

pub(super) async fn serve(listener: std::net::TcpListener, ledger: Ledger) -> io::Result<()> {
    let routes = Router::new()
        .route("/", get(async || "Practice payments"))
        .route("/refunds", get(list).post(refund))
        .route("/refunds/{charge}", get(one))
        .route("/bank", get(async || "Practice bank"))
        .route("/bank/payouts", post(pay_out));
    axum::serve(tokio::net::TcpListener::from_std(listener)?, routes.with_state(ledger)).await
}

impl Ledger {
    fn with<T>(
        &self,
        work: impl FnOnce(&Connection) -> rusqlite::Result<T>,
    ) -> Result<T, (StatusCode, String)> {
        work(&self.0.lock().unwrap_or_else(PoisonError::into_inner))
            .map_err(|cause| (StatusCode::INTERNAL_SERVER_ERROR, cause.to_string()))
    }

    fn refunds(&self, charge: Option<&str>, key: Option<&str>) -> Result<Vec<Value>, (StatusCode, String)> {
        self.with(|ledger| {
            let mut query = ledger.prepare(
                "SELECT rowid, charge, amount, currency FROM refunds
                 WHERE charge = coalesce(?1, charge) AND (?2 IS NULL OR key = ?2) ORDER BY rowid",
            )?;
            let rows = query.query_map(params![charge, key], |row| {
                let (number, charge, amount, currency): (i64, String, f64, String) = row.try_into()?;
                Ok(json!({ "id": format!("re-{number:04}"), "charge": charge, "amount": amount, "currency": currency }))
            })?;
            rows.collect()
        })
    }
}

async fn list(State(ledger): State<Ledger>, address: Uri) -> Reply {
    let (all, after) =
        (ledger.refunds(None, None)?, address.query().and_then(|it| it.strip_prefix("starting_after=")));
    let start = after.and_then(|id| all.iter().position(|refund| refund["id"] == id)).map_or(0, |at| at + 1);
    let end = all.len().min(start + PAGE);
    Ok(Json(json!({ "refunds": all[start..end], "has_more": end < all.len() })))
}

async fn one(State(ledger): State<Ledger>, Path(charge): Path<String>) -> Reply {
    let found = ledger.refunds(Some(&charge), None)?.pop();
    found.map(Json).ok_or((StatusCode::NOT_FOUND, "That charge has no refund.".into()))
}

fn key_in(headers: &HeaderMap) -> Option<&str> {
    headers.get("idempotency-key")?.to_str().ok()
}

async fn pay_out(State(ledger): State<Ledger>, headers: HeaderMap, Json(asked): Json<Payout>) -> Reply {
    let key = key_in(&headers).ok_or((StatusCode::BAD_REQUEST, "A payout takes a key.".into()))?;
    let number: i64 = ledger.with(|ledger| {
        let values = params![key, asked.reference, asked.payee, asked.amount, asked.currency];
        ledger.execute("INSERT OR IGNORE INTO payouts VALUES (?1, ?2, ?3, ?4, ?5)", values)?;
        ledger.query_row("SELECT rowid FROM payouts WHERE key = ?1", [key], |row| row.get(0))
    })?;
    Ok(Json(json!({ "id": format!("po-{number:04}") })))
}

async fn refund(State(ledger): State<Ledger>, headers: HeaderMap, Json(asked): Json<Refund>) -> Reply {
    let key = key_in(&headers);
    let amount = asked.amount.parse::<f64>().ok().filter(|amount| *amount > 0.0);
    let (key, amount) =
        key.zip(amount).ok_or((StatusCode::BAD_REQUEST, "A refund takes a key and an amount.".into()))?;
    let values = params![asked.charge, amount, asked.currency, key];
    ledger.with(|ledger| ledger.execute("INSERT OR IGNORE INTO refunds VALUES (?1, ?2, ?3, ?4)", values))?;
    let made = ledger.refunds(Some(&asked.charge), Some(key))?.pop();
    made.map(Json).ok_or((StatusCode::CONFLICT, "That charge has been refunded already.".into()))
}
