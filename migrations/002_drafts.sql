-- A plan's unsaved edit. The row outlives the edit, so that a revision number is never used twice.
CREATE TABLE drafts (
    plan     TEXT PRIMARY KEY REFERENCES plans (id),
    revision INTEGER NOT NULL,
    base     INTEGER NOT NULL, -- the version that the edit started from
    content  TEXT,             -- NULL while nothing is edited
    source   TEXT              -- Markdown that was typed and cannot be read yet
) STRICT;

-- Where people moved steps in a plan's graph. It belongs to no version, and no signature covers it.
CREATE TABLE positions (
    plan   TEXT PRIMARY KEY REFERENCES plans (id),
    points TEXT NOT NULL
) STRICT;
