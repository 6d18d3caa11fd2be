-- Filters of the Runs page that a person gave a name.
CREATE TABLE saved_views (
    name  TEXT PRIMARY KEY COLLATE NOCASE,
    query TEXT NOT NULL -- JSON
) STRICT;

-- How far each recurring chore has come, and what last kept it from its work.
CREATE TABLE chores (
    name    TEXT PRIMARY KEY,
    reached INTEGER NOT NULL DEFAULT 0,
    problem TEXT
) STRICT;

-- Artifacts that erased events named. Each is removed unless another event names it too.
CREATE TABLE erased_artifacts (
    hash TEXT PRIMARY KEY
) STRICT;
