-- Finds forms of questions quickly. The questions and their answers are in the record.
CREATE TABLE forms (
    id   TEXT PRIMARY KEY,
    plan TEXT REFERENCES plans (id),
    open INTEGER NOT NULL
) STRICT;
CREATE INDEX forms_by_plan ON forms (plan);
CREATE INDEX open_forms ON forms (open) WHERE open;

-- The plan that a conversation with an agent is working on.
CREATE TABLE agent_sessions (
    session  TEXT PRIMARY KEY,
    plan     TEXT REFERENCES plans (id),
    version  INTEGER, -- the last one that the conversation submitted
    expected TEXT,    -- the hash of a text that it is about to submit by another way
    briefed  TEXT     -- the last approval whose edits and conditions it was told
) STRICT;
