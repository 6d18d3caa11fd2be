//! Keeps a look-up on PostgreSQL from calling a function with effects.
//!
//! A read-only transaction stops changes to rows, but not `pg_terminate_backend`, `lo_export` or `dblink_exec`.
//! So the server is asked what each name in the query stands for, and so on through views and function bodies.

use super::postgres::failure;
use super::sql::{self, Dialect, Piece};
use crate::tools::ToolError;
use sqlparser::tokenizer::Token;
use std::collections::HashSet;
use tokio_postgres::Client;
use tokio_postgres::types::Type;

/// PostgreSQL marks these as volatile, like those with effects. The transaction itself refuses `nextval`.
const HARMLESS: &str = "clock_timestamp timeofday random random_normal array_shuffle array_sample gen_random_uuid \
    gen_random_bytes gen_salt uuid_generate_v1 uuid_generate_v4 uuidv4 uuidv7 nextval currval lastval \
    current_query pg_sleep pg_sleep_for pg_is_in_recovery pg_last_xact_replay_timestamp pg_blocking_pids \
    pg_database_size pg_indexes_size pg_relation_size pg_table_size pg_tablespace_size pg_total_relation_size \
    pg_partition_tree lo_get";
/// What in a function's body can reach past the transaction, or hide a name.
const ESCAPES: &[&str] = &["execute", "do", "copy", "load", "checkpoint"];

/// For each name, the SQL that using it would run, or NULL if it may have effects. `$1` are names that are called,
/// `$2` those after a dot, which can call a function of one argument, and `$3` all of them.
const DEFINITIONS: &str = "
    SELECT proname::text, true, CASE
        WHEN proname ~ '_to_xml|^crosstab|^connectby$' THEN NULL
        WHEN prokind = 'a' THEN (SELECT concat(aggtransfn, '() ', aggfinalfn, '()') FROM pg_aggregate WHERE aggfnoid = p.oid)
        WHEN lanname IN ('sql', 'plpgsql') AND p.oid >= 16384 THEN concat(
            pg_get_function_arguments(p.oid), ' ', coalesce(nullif(prosrc, ''), pg_get_functiondef(p.oid)))
        WHEN provolatile <> 'v' OR proname = ANY($4) THEN '' END
    FROM pg_proc p JOIN pg_language l ON l.oid = prolang
    WHERE proname = ANY($3) AND NOT 'internal'::regtype = ANY(proargtypes) AND prorettype <> 'trigger'::regtype
        AND (proname = ANY($1) OR (proname = ANY($2) AND pronargs >= 1 AND pronargs - pronargdefaults <= 1))
        AND (prokind <> 'a' OR p.oid >= 16384)
    UNION ALL SELECT relname::text, false, pg_get_viewdef(oid) FROM pg_class
        WHERE relname = ANY($3) AND relkind = 'v' AND oid >= 16384
    UNION ALL SELECT relname::text, false, pg_get_expr(polqual, polrelid) FROM pg_policy JOIN pg_class c ON c.oid = polrelid
        WHERE relname = ANY($3) AND polqual IS NOT NULL
    UNION ALL SELECT oprname::text, false, concat(oprcode, '()') FROM pg_operator WHERE oprname = ANY($3) AND oid >= 16384
    UNION ALL SELECT typname::text, false, pg_get_constraintdef(c.oid) FROM pg_constraint c JOIN pg_type t ON t.oid = contypid
        WHERE typname = ANY($3)
    UNION ALL SELECT typname::text, false, concat(castfunc::regproc, '()') FROM pg_cast c JOIN pg_type t ON t.oid = casttarget
        WHERE typname = ANY($3) AND c.oid >= 16384";

/// The names in some SQL.
#[derive(Default)]
struct Names {
    called: Vec<String>,
    dotted: Vec<String>,
    all: Vec<String>,
}

impl Names {
    fn add(&mut self, pieces: &[Piece]) {
        for (at, piece) in pieces.iter().enumerate() {
            let name = match &piece.token {
                Token::Word(word) if word.quote_style.is_some() => word.value.clone(),
                Token::Word(word) => word.value.to_ascii_lowercase(),
                _ if piece.text.chars().all(|sign| sign.is_ascii_punctuation()) => piece.text.clone(),
                _ => continue,
            };
            if pieces.get(at + 1).is_some_and(|next| next.token == Token::LParen) {
                self.called.push(name.clone());
            } else if at > 0 && pieces[at - 1].token == Token::Period {
                self.dotted.push(name.clone());
            }
            self.all.push(name);
        }
    }
}

fn refusal(function: &str) -> ToolError {
    ToolError::not_done(
        format!("A look-up can only read, and this one uses the function {function}, which can do more."),
        "Nothing was run. Leave it out, or make this a step that changes the database, which a person signs.",
    )
}

pub(super) async fn require_no_effects(client: &Client, query: &[Piece]) -> Result<(), ToolError> {
    let harmless: Vec<&str> = HARMLESS.split(' ').collect();
    let (mut names, mut seen) = (Names::default(), HashSet::new());
    names.add(query);
    let definitions = client.prepare_typed(DEFINITIONS, &vec![Type::NAME_ARRAY; 4]).await.map_err(failure)?;
    while !names.all.is_empty() {
        let Names { called, dotted, all } = std::mem::take(&mut names);
        for row in client.query(&definitions, &[&called, &dotted, &all, &harmless]).await.map_err(failure)? {
            let name: String = row.try_get(0).map_err(failure)?;
            let is_function: bool = row.try_get(1).map_err(failure)?;
            let definition: Option<String> = row.try_get(2).map_err(failure)?;
            let definition = definition.ok_or_else(|| refusal(&name))?;
            let pieces = sql::pieces(&definition, Dialect::Postgres).map_err(|_| refusal(&name))?;
            if is_function && pieces.iter().any(|piece| piece.is(ESCAPES)) {
                return Err(refusal(&name));
            }
            if seen.insert(definition) {
                names.add(&pieces);
            }
        }
    }
    Ok(())
}
