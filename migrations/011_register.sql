-- One row for each payment, message or change of any run. It repeats the record, as `runs` does.
-- A key is the time in microseconds, made unique, so that the search gives its matches in the order of time.
CREATE TABLE effects (
    key      INTEGER PRIMARY KEY,
    seq      INTEGER NOT NULL, -- the event that began its last try
    at       INTEGER NOT NULL,
    run      TEXT NOT NULL,
    step     TEXT NOT NULL,
    packet   INTEGER NOT NULL,
    part     INTEGER NOT NULL,
    undo     INTEGER NOT NULL,
    effect   TEXT NOT NULL,
    deed     TEXT NOT NULL,
    result   TEXT NOT NULL,
    amount   TEXT, -- in whole units
    currency TEXT,
    item     TEXT,
    identity TEXT
) STRICT;
CREATE UNIQUE INDEX effects_by_run ON effects (run, packet, step, part, undo);
CREATE INDEX effects_by_identity ON effects (identity);
CREATE INDEX payments_by_item ON effects (item) WHERE amount IS NOT NULL;

-- By the same key. Each filter is a word in `tags`, so that one index answers any mix of filters and words.
CREATE VIRTUAL TABLE effect_texts USING fts5 (
    words, tags, details UNINDEXED, columnsize = 0, tokenize = 'unicode61 remove_diacritics 2'
);
CREATE VIRTUAL TABLE effect_vocabulary USING fts5vocab (effect_texts, instance);

INSERT OR IGNORE INTO stale_runs SELECT id FROM runs;
