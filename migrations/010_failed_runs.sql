-- Runs that ended with failures, until a person has dealt with them. It repeats the record, as `runs` does.
CREATE TABLE failed_runs (run TEXT PRIMARY KEY) STRICT;

-- Runs whose rows are to be worked out again from their events. Until now, a run that went on past
-- failures was listed as completed, and a partial rollback as a whole one.
CREATE TABLE stale_runs (run TEXT PRIMARY KEY) STRICT;
INSERT INTO stale_runs
SELECT id FROM runs
WHERE status = 'rolled_back'
   OR (status IN ('completed', 'failed') AND EXISTS (
       SELECT 1 FROM events WHERE stream = 'run:' || runs.id
       AND (body GLOB '*"event":"step_failed"*' OR body GLOB '*"event":"step_kept"*')));
