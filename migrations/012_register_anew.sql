-- Calls are read differently since format 11, so the register is worked out anew from the record.
INSERT OR IGNORE INTO stale_runs SELECT id FROM runs;
