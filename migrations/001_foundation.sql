-- The record. Each hash covers the one before it. A body enters as a salted hash, so that it can be erased.
CREATE TABLE events (
    seq       INTEGER PRIMARY KEY,
    stream    TEXT NOT NULL,
    at        INTEGER NOT NULL, -- milliseconds since 1970
    body      TEXT,
    salt      TEXT,
    body_hash TEXT NOT NULL,
    hash      TEXT NOT NULL
) STRICT;
CREATE INDEX events_by_stream ON events (stream);

-- What changed outside the record, for open windows.
CREATE TABLE changes (
    topic TEXT PRIMARY KEY,
    seq   INTEGER NOT NULL
) STRICT;

-- Content that the record names by its SHA-256: large inputs and outputs, replaced files, imported files.
CREATE TABLE artifacts (
    hash  TEXT PRIMARY KEY,
    bytes BLOB NOT NULL
) STRICT;

-- The parsed form of each version. The record holds its hash, author and note.
CREATE TABLE versions (
    plan    TEXT NOT NULL REFERENCES plans (id),
    number  INTEGER NOT NULL,
    content TEXT NOT NULL,
    PRIMARY KEY (plan, number)
) STRICT;

-- The tables below repeat the record in a form that is quick to list. Verifying compares them with it.

CREATE TABLE plans (
    id           TEXT PRIMARY KEY,
    title        TEXT NOT NULL,
    latest       INTEGER NOT NULL,
    content_hash TEXT NOT NULL,
    risk         TEXT NOT NULL,
    archived     INTEGER NOT NULL,
    updated_at   INTEGER NOT NULL
) STRICT;
CREATE INDEX plans_by_content ON plans (content_hash);

CREATE TABLE requests (
    id         TEXT PRIMARY KEY,
    plan       TEXT NOT NULL REFERENCES plans (id),
    version    INTEGER NOT NULL,
    asked_by   TEXT NOT NULL,
    inputs     TEXT NOT NULL,
    asked_at   INTEGER NOT NULL,
    expires_at INTEGER NOT NULL,
    state      TEXT NOT NULL
) STRICT;
CREATE INDEX requests_by_plan ON requests (plan);
CREATE UNIQUE INDEX one_open_request ON requests (plan) WHERE state = 'open';

CREATE TABLE approvals (
    id         TEXT PRIMARY KEY,
    plan       TEXT NOT NULL,
    version    INTEGER NOT NULL,
    run        TEXT REFERENCES runs (id),
    statement  TEXT NOT NULL, -- canonical JSON
    signature  TEXT NOT NULL, -- SSHSIG
    expires_at INTEGER NOT NULL,
    uses       INTEGER NOT NULL,
    withdrawn  INTEGER NOT NULL,
    FOREIGN KEY (plan, version) REFERENCES versions (plan, number)
) STRICT;
CREATE INDEX approvals_by_plan ON approvals (plan);

CREATE TABLE runs (
    id         TEXT PRIMARY KEY,
    plan       TEXT NOT NULL,
    version    INTEGER NOT NULL,
    title      TEXT NOT NULL,
    inputs     TEXT NOT NULL,
    folder     TEXT NOT NULL,
    status     TEXT NOT NULL,
    started_at INTEGER NOT NULL,
    ended_at   INTEGER,
    open       INTEGER NOT NULL, -- it is unfinished, or an unknown outcome is not settled
    FOREIGN KEY (plan, version) REFERENCES versions (plan, number)
) STRICT;
CREATE INDEX runs_by_plan ON runs (plan);
CREATE INDEX open_runs ON runs (open) WHERE open;
