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
    agent   TEXT NOT NULL,
    session TEXT NOT NULL,
    plan    TEXT NOT NULL REFERENCES plans (id),
    PRIMARY KEY (agent, session)
) STRICT;
