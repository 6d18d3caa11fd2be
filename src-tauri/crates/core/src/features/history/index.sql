-- The index of runs. All of it is derived from the record, and is rebuilt when it is missing or out of date.

-- The last event that has been looked at.
CREATE TABLE progress (seq INTEGER NOT NULL, hash TEXT NOT NULL) STRICT;
INSERT INTO progress VALUES (0, '');

-- Runs that have events which the index lacks.
CREATE TABLE pending (run TEXT PRIMARY KEY, seq INTEGER NOT NULL) STRICT;
CREATE INDEX pending_in_order ON pending (seq);

-- What filters and charts read, kept narrow. A key is the start in microseconds, made unique, so every
-- index below and the search give their matches in the order of time.
CREATE TABLE facts (
    key           INTEGER PRIMARY KEY,
    status        TEXT NOT NULL,
    duration      INTEGER,
    cost          TEXT,
    approval_time INTEGER,
    failed_steps  TEXT, -- JSON
    plan          TEXT NOT NULL,
    version       INTEGER NOT NULL,
    risk          TEXT NOT NULL,
    tags          TEXT NOT NULL -- those below again, for a row that is at hand
) STRICT;
CREATE INDEX facts_by_plan ON facts (plan);
CREATE INDEX facts_by_status ON facts (status);
CREATE INDEX facts_by_risk ON facts (risk);

CREATE TABLE details (key INTEGER PRIMARY KEY, run TEXT NOT NULL UNIQUE, row TEXT NOT NULL) STRICT;

-- What a run can have several of: tools, approvers, failed steps.
CREATE TABLE tags (
    kind  TEXT NOT NULL,
    value TEXT NOT NULL,
    key   INTEGER NOT NULL,
    PRIMARY KEY (kind, value, key)
) STRICT, WITHOUT ROWID;
CREATE INDEX tags_by_run ON tags (key);

CREATE TABLE tries (
    key     INTEGER NOT NULL,
    seq     INTEGER NOT NULL,
    step    TEXT NOT NULL,
    undo    INTEGER NOT NULL,
    tool    TEXT NOT NULL,
    effect  TEXT NOT NULL,
    outcome TEXT NOT NULL,
    began   INTEGER NOT NULL,
    took    INTEGER NOT NULL,
    cost    TEXT NOT NULL,
    error   TEXT,
    PRIMARY KEY (key, seq)
) STRICT, WITHOUT ROWID;

CREATE TABLE exceptions (
    seq     INTEGER PRIMARY KEY,
    key     INTEGER, -- NULL for a refusal that belongs to no run
    at      INTEGER NOT NULL,
    kind    TEXT NOT NULL,
    plan    TEXT,
    version INTEGER,
    row     TEXT NOT NULL
) STRICT;
CREATE INDEX exceptions_by_run ON exceptions (key);

CREATE TABLE texts (key INTEGER PRIMARY KEY, packed BLOB NOT NULL) STRICT;
CREATE VIRTUAL TABLE search USING fts5 (
    words, content = '', contentless_delete = 1, tokenize = 'unicode61 remove_diacritics 2'
);
CREATE VIRTUAL TABLE vocabulary USING fts5vocab (search, instance);

-- The views are promised to other programs, and docs/history.md describes them. The tables are not.

CREATE VIEW report_runs AS
SELECT d.run, f.plan AS plan_id, json_extract(d.row, '$.title') AS title, f.version, f.status, f.risk,
       json_extract(d.row, '$.goal') AS goal, json_extract(d.row, '$.started_by') AS started_by,
       json_extract(d.row, '$.started_at') AS started_at, json_extract(d.row, '$.ended_at') AS ended_at,
       f.duration AS duration_ms, f.approval_time AS approval_time_ms, json_extract(d.row, '$.steps') AS steps,
       coalesce(f.cost, '0') AS cost, json_extract(d.row, '$.failure') AS failure,
       json_extract(d.row, '$.erased') AS erased
FROM facts f JOIN details d USING (key);

CREATE VIEW report_approvers AS
SELECT d.run, t.value AS approver FROM tags t JOIN details d USING (key) WHERE t.kind = 'approver';

CREATE VIEW report_tries AS
SELECT d.run, t.step, t.undo, t.tool, t.effect, t.outcome,
       strftime('%Y-%m-%dT%H:%M:%fZ', t.began / 1000.0, 'unixepoch') AS started_at,
       t.took AS duration_ms, t.cost, t.error
FROM tries t JOIN details d USING (key);

CREATE VIEW report_exceptions AS
SELECT json_extract(row, '$.at') AS happened_at, kind, plan AS plan_id, version, json_extract(row, '$.run') AS run,
       json_extract(row, '$.step') AS step, json_extract(row, '$.message') AS message,
       json_extract(row, '$.answer') AS answer
FROM exceptions;
