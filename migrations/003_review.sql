-- The versions that the person at this computer has looked through.
CREATE TABLE reviewed (
    plan    TEXT NOT NULL,
    version INTEGER NOT NULL,
    PRIMARY KEY (plan, version),
    FOREIGN KEY (plan, version) REFERENCES versions (plan, number)
) STRICT;

-- A conversation about one place in one version.
CREATE TABLE threads (
    id          INTEGER PRIMARY KEY,
    plan        TEXT NOT NULL,
    version     INTEGER NOT NULL,
    place       TEXT NOT NULL, -- JSON
    quote       TEXT,
    resolved_by TEXT,
    FOREIGN KEY (plan, version) REFERENCES versions (plan, number)
) STRICT;
CREATE INDEX threads_by_plan ON threads (plan);

CREATE TABLE comments (
    id         INTEGER PRIMARY KEY,
    thread     INTEGER NOT NULL REFERENCES threads (id),
    author     TEXT NOT NULL,
    text       TEXT NOT NULL,
    written_at INTEGER NOT NULL
) STRICT;
CREATE INDEX comments_by_thread ON comments (thread);

-- What is being typed, kept until it is sent or discarded.
CREATE TABLE unsent_comments (
    plan   TEXT NOT NULL REFERENCES plans (id),
    target TEXT NOT NULL, -- JSON
    text   TEXT NOT NULL,
    PRIMARY KEY (plan, target)
) STRICT;
