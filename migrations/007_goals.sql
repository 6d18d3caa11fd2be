-- What a goal is and what it did are in the record, under `goal:ID`.
CREATE TABLE goals (
    id     TEXT PRIMARY KEY,
    title  TEXT NOT NULL,
    status TEXT NOT NULL
) STRICT;

-- A plan that was made for a goal stays under its rules for good.
CREATE TABLE goal_plans (
    plan TEXT PRIMARY KEY REFERENCES plans (id),
    goal TEXT NOT NULL REFERENCES goals (id)
) STRICT;
