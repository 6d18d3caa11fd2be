CREATE TABLE watched_folders (
    path TEXT PRIMARY KEY
) STRICT;

-- Each file seen in a watched folder. A row outlives its file, so that a rename can be recognised.
CREATE TABLE watched_files (
    path     TEXT PRIMARY KEY,
    plan     TEXT UNIQUE REFERENCES plans (id), -- NULL until the file can be read as a plan
    version  INTEGER NOT NULL,                  -- the last version that the file held, or 0
    is_guess INTEGER NOT NULL,
    state    TEXT NOT NULL,                     -- what became of the content below
    hash     TEXT NOT NULL,
    stamp    TEXT NOT NULL,                     -- size and times, which save reading it again
    identity TEXT,                              -- what the file system knows it by under any name
    problem  TEXT,                              -- JSON, while it is unreadable
    seen_at  INTEGER NOT NULL,
    draft    BLOB                               -- the content, while it could still be accepted
) STRICT;
