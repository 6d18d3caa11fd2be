-- Each time that a planner was set to work. What it did is in the record, under `planning:ID`.
CREATE TABLE plannings (
    id   TEXT PRIMARY KEY,
    plan TEXT REFERENCES plans (id),
    open INTEGER NOT NULL -- it is unfinished, or it failed and nobody has dismissed that
) STRICT;
CREATE INDEX plannings_by_plan ON plannings (plan);
