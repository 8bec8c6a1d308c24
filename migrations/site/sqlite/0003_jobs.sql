-- Background work of every kind. A row goes when its job ends.
CREATE TABLE jobs (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    key        TEXT NOT NULL UNIQUE, -- such as judge/12/0
    payload    TEXT NOT NULL, -- JSON, with the job's kind
    queue      TEXT NOT NULL,
    priority   INTEGER NOT NULL, -- the lowest goes first
    student    INTEGER REFERENCES accounts (id), -- whose share of the seats it counts against
    attempts   INTEGER NOT NULL DEFAULT 0,
    is_running INTEGER NOT NULL DEFAULT FALSE
) STRICT;
CREATE INDEX jobs_waiting ON jobs (queue, priority, id) WHERE NOT is_running;
CREATE INDEX jobs_running ON jobs (student) WHERE is_running;

INSERT INTO jobs (key, payload, queue, priority, student, attempts)
SELECT 'judge/' || submissions.id || '/' || round,
    '{"kind":"judge","submission":' || submissions.id || ',"round":' || round || '}',
    'judging', priority, CASE WHEN role = 'student' THEN account END, attempts
FROM submissions JOIN accounts ON accounts.id = account WHERE status <> 'done' ORDER BY submissions.id;

DROP INDEX submissions_waiting;
ALTER TABLE submissions DROP COLUMN attempts;
ALTER TABLE submissions DROP COLUMN priority;

-- How many runs were started, and while one is under way, who started it, when, and how far it has come.
ALTER TABLE generations ADD COLUMN run INTEGER NOT NULL DEFAULT 0;
ALTER TABLE generations ADD COLUMN starter INTEGER REFERENCES accounts (id);
ALTER TABLE generations ADD COLUMN queued_at INTEGER;
ALTER TABLE generations ADD COLUMN step TEXT;
CREATE UNIQUE INDEX one_run_for_each_starter ON generations (starter);
