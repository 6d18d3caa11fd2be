//! What a statement does, wherever in it that is said. What is not known here might do anything.

use super::columns::last_name;
use super::sql::{Dialect, Piece, joined};
use countersign_model::risk::Effect::{self, Delete, Permission, Write};
use countersign_model::words;
use sqlparser::ast::{
    AlterTableOperation, Expr, FromTable, MergeAction, ObjectName, ObjectType, OnConflict, OnConflictAction,
    OnInsert, Select, Set as Setting, SqliteOnConflict, Statement, TableFactor, Visit, Visitor,
};
use std::ops::ControlFlow;

/// PostgreSQL's own functions that work out a value and do no more.
const PLAIN_FUNCTIONS: &str = "abs age all any array array_agg array_append array_cat array_length array_position \
    array_prepend array_remove array_replace array_to_json array_to_string ascii avg bit_length bool_and bool_or \
    btrim cardinality cbrt ceil ceiling char_length character_length chr clock_timestamp coalesce concat concat_ws \
    corr count cume_dist current_catalog current_database current_date current_role current_schema current_setting \
    current_time current_timestamp current_user currval date date_bin date_part date_trunc daterange decode \
    dense_rank div encode every exp first_value floor format gcd gen_random_uuid generate_series \
    generate_subscripts greatest grouping initcap int4range int8range isempty isfinite justify_days justify_hours \
    justify_interval lag last_value lastval lcm lead least left length ln localtime localtimestamp log log10 lower \
    lpad ltrim make_date make_interval make_time make_timestamp make_timestamptz max md5 min mod mode nextval \
    normalize now nth_value ntile nullif num_nonnulls num_nulls numrange octet_length percent_rank percentile_cont \
    percentile_disc pg_advisory_xact_lock pg_get_serial_sequence pg_sleep pg_typeof pi plainto_tsquery pow power \
    quote_ident quote_literal random rank regexp_count regexp_like regexp_match regexp_matches regexp_replace \
    regexp_split_to_array regexp_split_to_table regexp_substr repeat replace reverse right round row row_number \
    row_to_json rpad rtrim scale session_user setval setweight sha256 sha512 sign some split_part sqrt starts_with \
    statement_timestamp stddev stddev_pop stddev_samp string_agg string_to_array string_to_table strpos substr sum \
    timezone to_char to_date to_hex to_json to_jsonb to_number to_timestamp to_tsquery to_tsvector \
    transaction_timestamp translate trim_scale trunc tsrange tstzrange unnest upper user uuid_generate_v4 var_pop \
    var_samp variance width_bucket";
/// Each of these comes as `json_…` and as `jsonb_…`.
const JSON_FUNCTIONS: &str = "agg array_elements array_elements_text array_length build_array build_object each \
    each_text extract_path extract_path_text insert object object_agg object_keys path_exists path_query \
    path_query_array path_query_first populate_record populate_recordset pretty set strip_nulls to_record \
    to_recordset typeof";
const PLAIN_SETTINGS: [&str; 4] = ["lock_timeout", "statement_timeout", "timezone", "work_mem"];

#[derive(Clone, PartialEq)]
pub(super) struct Deed {
    /// "delete rows from orders"
    pub(super) words: String,
    pub(super) effect: Effect,
    /// The part of it whose effects cannot be told: "the function wipe".
    pub(super) unknown: Option<String>,
}

impl Deed {
    /// `trouble` is the piece at which the parser gave up.
    pub(super) fn unreadable(statement: &[Piece], trouble: Option<usize>) -> Self {
        let verb = statement.first().map(|first| first.text.to_uppercase()).unwrap_or_default();
        let what = match verb.as_str() {
            "DO" => "a block of code".into(),
            _ => format!("a statement that starts with {verb}"),
        };
        let around = trouble.filter(|_| verb != "DO").and_then(|at| {
            let near = statement.get(at.checked_sub(1)?..statement.len().min(at + 3))?;
            let said = words::excerpt(&joined(near, |_, piece| &piece.text), 60);
            Some(format!("the SQL around “{said}”"))
        });
        Self { words: format!("run {what}"), effect: Write, unknown: Some(around.unwrap_or(what)) }
    }
}

/// For SQLite, where a statement about rows holds no other statement and no function has an effect.
pub(super) fn cannot_delete(statement: &[Piece]) -> bool {
    let deletes = |pair: &[Piece]| pair[0].is(&["delete"]) || pair[0].is(&["replace"]) && !pair[1].is(&["("]);
    statement.first().is_some_and(|first| first.is(&["select", "insert", "update", "with"]))
        && !statement.windows(2).any(deletes)
}

pub(super) fn of(statement: &Statement, pieces: &[Piece], dialect: Dialect) -> Vec<Deed> {
    let mut finder = Finder { pieces, dialect, is_in_trigger: false, deeds: Vec::new() };
    if !matches!(statement, Statement::Explain { analyze: false, options: None, .. }) {
        let _ = statement.visit(&mut finder);
    }
    if finder.deeds.is_empty() {
        finder.does(Write, "look up rows".into());
    }
    finder.deeds
}

struct Finder<'a> {
    pieces: &'a [Piece],
    dialect: Dialect,
    is_in_trigger: bool,
    deeds: Vec<Deed>,
}

fn rows(condition: Option<&Expr>) -> &'static str {
    if condition.is_some() { "rows" } else { "all rows" }
}

fn table_name(table: &TableFactor) -> String {
    match table {
        TableFactor::Table { name, .. } => name.to_string(),
        other => other.to_string(),
    }
}

fn is_plain(function: &ObjectName) -> bool {
    let name = function.to_string().to_ascii_lowercase();
    let name = name.strip_prefix("pg_catalog.").unwrap_or(&name);
    let (known, name) = match name.strip_prefix("json_").or_else(|| name.strip_prefix("jsonb_")) {
        Some(rest) => (JSON_FUNCTIONS, rest),
        None => (PLAIN_FUNCTIONS, name),
    };
    known.split(' ').any(|known| known == name)
}

impl Finder<'_> {
    fn does(&mut self, effect: Effect, words: String) {
        let words = if self.is_in_trigger { format!("have it {words}") } else { words };
        self.deeds.push(Deed { words, effect, unknown: None });
    }

    fn cannot_tell(&mut self, verb: &str, what: String) {
        self.deeds.push(Deed { words: format!("{verb} {what}"), effect: Write, unknown: Some(what) });
    }

    /// SQLite has only its own functions here, and none of them has an effect.
    fn calls(&mut self, function: &ObjectName) {
        if self.dialect == Dialect::Postgres && !is_plain(function) {
            self.cannot_tell("call", format!("the function {function}"));
        }
    }

    fn replaces(&mut self, is_replacing: bool, table: &str) {
        if is_replacing {
            self.does(Delete, format!("delete the rows of {table} that are in the way"));
        }
    }

    fn alters(&mut self, table: &ObjectName, operation: &AlterTableOperation) {
        use AlterTableOperation::*;
        match operation {
            DropColumn { column_names, .. } => {
                column_names
                    .iter()
                    .for_each(|name| self.does(Delete, format!("delete the column {name} of {table}")));
            }
            DetachPartitionOf { partition, .. } => {
                self.does(Delete, format!("take the rows of {partition} out of {table}"))
            }
            OwnerTo { .. } => self.does(Permission, format!("give {table} another owner")),
            EnableRowLevelSecurity
            | DisableRowLevelSecurity
            | ForceRowLevelSecurity
            | NoForceRowLevelSecurity => {
                self.does(Permission, format!("change who may use the rows of {table}"));
            }
            AddColumn { column_def, .. } => {
                self.does(Write, format!("add the column {} to {table}", column_def.name))
            }
            AddConstraint { .. }
            | DropConstraint { .. }
            | ValidateConstraint { .. }
            | RenameConstraint { .. }
            | RenameColumn { .. }
            | RenameTable { .. }
            | AlterColumn { .. }
            | AttachPartitionOf { .. } => self.does(Write, format!("change the structure of {table}")),
            _ => self.cannot_tell("make", format!("a change to how {table} behaves")),
        }
    }

    fn changes_rows(&mut self, statement: &Statement) -> bool {
        match statement {
            Statement::Insert(insert) => {
                let table = insert.table.to_string();
                self.does(Write, format!("add rows to {table}"));
                self.replaces(insert.replace_into || insert.or == Some(SqliteOnConflict::Replace), &table);
                if let Some(OnInsert::OnConflict(OnConflict {
                    action: OnConflictAction::DoUpdate(_), ..
                })) = insert.on
                {
                    self.does(Write, format!("change rows of {table}"));
                }
            }
            Statement::Update(update) => {
                let table = table_name(&update.table.relation);
                self.does(Write, format!("change {} of {table}", rows(update.selection.as_ref())));
                self.replaces(update.or == Some(SqliteOnConflict::Replace), &table);
            }
            Statement::Delete(delete) => {
                let (FromTable::WithFromKeyword(tables) | FromTable::WithoutKeyword(tables)) = &delete.from;
                let rows = rows(delete.selection.as_ref());
                tables.iter().for_each(|it| {
                    self.does(Delete, format!("delete {rows} from {}", table_name(&it.relation)))
                });
            }
            Statement::Truncate(truncate) => {
                truncate
                    .table_names
                    .iter()
                    .for_each(|it| self.does(Delete, format!("delete all rows from {}", it.name)));
                self.cascades();
            }
            Statement::Merge(merge) => {
                let table = table_name(&merge.table);
                for clause in &merge.clauses {
                    match clause.action {
                        MergeAction::Insert(_) => self.does(Write, format!("add rows to {table}")),
                        MergeAction::Update(_) => self.does(Write, format!("change rows of {table}")),
                        MergeAction::Delete { .. } => self.does(Delete, format!("delete rows from {table}")),
                        MergeAction::DoNothing { .. } => {}
                    }
                }
            }
            _ => return false,
        }
        true
    }

    fn cascades(&mut self) {
        if self.says(&["cascade"]) {
            self.does(Delete, "delete what depends on that".into());
        }
    }

    fn says(&self, words: &[&str]) -> bool {
        self.pieces
            .windows(words.len())
            .any(|run| run.iter().zip(words).all(|(piece, word)| piece.is(&[*word])))
    }

    fn changes_structure(&mut self, statement: &Statement) -> bool {
        match statement {
            Statement::CreateTable(table) => self.does(Write, format!("create the table {}", table.name)),
            Statement::CreateView(view) if view.or_replace => {
                self.does(Write, format!("create or replace the view {}", view.name))
            }
            Statement::CreateView(view) => self.does(Write, format!("create the view {}", view.name)),
            Statement::CreateIndex(index) => {
                self.does(Write, format!("create an index of {}", index.table_name))
            }
            Statement::CreateSequence { name, .. } => self.does(Write, format!("create the sequence {name}")),
            Statement::CreateType { name, .. } => self.does(Write, format!("create the type {name}")),
            Statement::CreateSchema { schema_name, .. } if !self.says(&["authorization"]) => {
                self.does(Write, format!("create the schema {schema_name}"));
            }
            Statement::AlterTable(table) => {
                table.operations.iter().for_each(|it| self.alters(&table.name, it))
            }
            Statement::CreateTrigger(trigger) => {
                self.does(Write, format!("create the trigger {}", trigger.name));
                if let Some(body) = &trigger.exec_body {
                    self.cannot_tell("have it call", format!("the function {}", body.func_desc.name));
                }
                self.is_in_trigger = true;
            }
            Statement::Drop { object_type, names, .. } => {
                let kind = object_type.to_string().to_lowercase();
                for name in names {
                    self.does(Delete, format!("delete the {kind} {name}"));
                }
                if matches!(object_type, ObjectType::Role | ObjectType::User | ObjectType::Group) {
                    self.does(Permission, "take away its permissions".into());
                }
                self.cascades();
            }
            Statement::DropTrigger(_) => self.does(Delete, "delete a trigger".into()),
            Statement::DropFunction(_) | Statement::DropProcedure { .. } => {
                self.does(Delete, "delete a function".into());
                self.cascades();
            }
            _ => return false,
        }
        // The parser keeps this of a column's constraint, but not of a table's.
        if self.says(&["on", "conflict", "replace"]) {
            self.does(Delete, "have new rows delete those that are in the way".into());
        }
        true
    }

    fn does_otherwise(&mut self, statement: &Statement) {
        use Statement::{
            AlterDefaultPrivileges, AlterPolicy, AlterRole, AlterUser, Analyze, Call, Comment,
            CreateFunction, CreatePolicy, CreateRole, CreateUser, DropPolicy, Explain, Grant, GrantRole,
            Lock, Query, RefreshMaterializedView, ReleaseSavepoint, Revoke, RevokeRole, Savepoint, Set,
        };
        let is_plain_setting =
            |name: &ObjectName| PLAIN_SETTINGS.contains(&name.to_string().to_lowercase().as_str());
        match statement {
            // What these hold is visited next.
            Query(_) | Explain { .. } => {}
            Grant(_) | GrantRole(_) => self.does(Permission, "grant permissions".into()),
            Revoke(_) | RevokeRole(_) => self.does(Permission, "take away permissions".into()),
            CreateRole(_) | CreateUser(_) => self.does(Permission, "create a role".into()),
            AlterRole { .. } | AlterUser(_) => self.does(Permission, "change a role".into()),
            CreatePolicy(_) | AlterPolicy(_) | DropPolicy(_) | AlterDefaultPrivileges(_) => {
                self.does(Permission, "change who may use what".into());
            }
            RefreshMaterializedView(_) => self.does(Write, "refresh a view".into()),
            Comment { .. } => self.does(Write, "change a description".into()),
            Analyze(_) => self.does(Write, "update statistics".into()),
            Lock(_) => self.does(Write, "lock tables".into()),
            Savepoint { .. } | ReleaseSavepoint { .. } => {
                self.does(Write, "mark a point in the transaction".into())
            }
            Set(Setting::SetTimeZone { .. }) => self.does(Write, "set the time zone".into()),
            Set(Setting::SingleAssignment { variable, .. }) if is_plain_setting(variable) => {
                self.does(Write, format!("set {variable}"));
            }
            Call(procedure) => self.cannot_tell("call", format!("the procedure {}", procedure.name)),
            CreateFunction(function) => self.cannot_tell("create", format!("the function {}", function.name)),
            _ => self.deeds.push(Deed::unreadable(self.pieces, None)),
        }
    }
}

impl Visitor for Finder<'_> {
    type Break = ();

    fn pre_visit_statement(&mut self, statement: &Statement) -> ControlFlow<()> {
        if !self.changes_rows(statement) && !self.changes_structure(statement) {
            self.does_otherwise(statement);
        }
        ControlFlow::Continue(())
    }

    fn pre_visit_select(&mut self, select: &Select) -> ControlFlow<()> {
        for table in select.into.iter().flat_map(|into| &into.targets) {
            self.does(Write, format!("create the table {table}"));
        }
        ControlFlow::Continue(())
    }

    /// Roles and rights are rows of PostgreSQL's own tables, which a superuser can change.
    fn pre_visit_relation(&mut self, table: &ObjectName) -> ControlFlow<()> {
        if self.dialect == Dialect::Postgres && last_name(table).to_lowercase().starts_with("pg_") {
            self.cannot_tell("make", format!("a use of PostgreSQL's own {table}"));
        }
        ControlFlow::Continue(())
    }

    fn pre_visit_table_factor(&mut self, table: &TableFactor) -> ControlFlow<()> {
        if let TableFactor::Table { name, args: Some(_), .. } | TableFactor::Function { name, .. } = table {
            self.calls(name);
        }
        ControlFlow::Continue(())
    }

    fn pre_visit_expr(&mut self, expr: &Expr) -> ControlFlow<()> {
        if let Expr::Function(function) = expr {
            self.calls(&function.name);
        }
        ControlFlow::Continue(())
    }
}
