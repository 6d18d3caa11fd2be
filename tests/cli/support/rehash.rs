use super::Desk;
use countersign_model::digest::sha256;
use rusqlite::params;

impl Desk {
    /// Makes the hashes fit the events again, so that a changed record passes for one that was written so.
    pub fn rehash(&self) {
        let mut database = self.database();
        let (tx, mut hash) = (database.transaction().unwrap(), String::new());
        let read = "SELECT seq, at, stream, salt || char(10) || body, body_hash FROM events";
        let rows: Vec<(i64, i64, String, Option<String>, String)> = tx
            .prepare(read)
            .unwrap()
            .query_map([], |row| row.try_into())
            .unwrap()
            .map(Result::unwrap)
            .collect();
        for (seq, at, stream, salted, of_erased) in rows {
            let body_hash = salted.map_or(of_erased, |it| sha256(&[it.as_bytes()]));
            hash = sha256(&[format!("{hash}\n{seq}\n{at}\n{body_hash}\n{stream}").as_bytes()]);
            let write = "UPDATE events SET body_hash = ?2, hash = ?3 WHERE seq = ?1";
            tx.execute(write, params![seq, body_hash, hash]).unwrap();
        }
        tx.commit().unwrap();
    }
}
