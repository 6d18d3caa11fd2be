-- Finds the tasks that are exchanged with other agents. What was said is in the record, under `task:ID`.
CREATE TABLE tasks (
    id         TEXT PRIMARY KEY,
    client     TEXT, -- whose token sent it; NULL for a task that was given to another agent
    context    TEXT NOT NULL,
    state      TEXT NOT NULL,
    open       INTEGER NOT NULL,
    run        TEXT, -- the run whose steps another agent is doing
    updated_at INTEGER NOT NULL
) STRICT;
CREATE INDEX tasks_by_client ON tasks (client, updated_at);
CREATE INDEX open_tasks ON tasks (open) WHERE open;

-- The messages that each client has sent, so that a repeated one does nothing twice.
CREATE TABLE task_messages (
    client  TEXT NOT NULL,
    message TEXT NOT NULL,
    task    TEXT NOT NULL REFERENCES tasks (id),
    PRIMARY KEY (client, message)
) STRICT;
CREATE INDEX messages_by_task ON task_messages (task);
