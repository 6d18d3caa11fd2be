//! The start of each run's text, from which a search shows where its words stand. It is the largest part of the
//! index unless it is packed.

use crate::Result;
use crate::record::search::Search;
use flate2::Compression;
use flate2::read::{DeflateDecoder, DeflateEncoder};
use rusqlite::Connection;
use std::io::Read;

const MOST_BYTES: usize = 200_000;

pub(super) fn store(index: &Connection, key: i64, text: &str) -> Result<()> {
    let (start, mut packed) = (&text[..text.floor_char_boundary(MOST_BYTES)], Vec::new());
    DeflateEncoder::new(start.as_bytes(), Compression::default())
        .read_to_end(&mut packed)
        .map_err(|cause| rusqlite::Error::ToSqlConversionFailure(cause.into()))?;
    Ok(index.prepare_cached("INSERT INTO texts VALUES (?1, ?2)")?.execute((key, packed)).map(drop)?)
}

pub(super) fn find(index: &Connection, key: i64, search: &Search) -> Result<Option<String>> {
    let mut query = index.prepare_cached("SELECT packed FROM texts WHERE key = ?1")?;
    let packed: Vec<u8> = query.query_row([key], |row| row.get(0))?;
    Ok(std::io::read_to_string(DeflateDecoder::new(&packed[..])).ok().and_then(|text| search.excerpt(&text)))
}
