-- Times are seconds since 1970.

CREATE TABLE accounts (
    id            INTEGER PRIMARY KEY AUTOINCREMENT,
    login         TEXT NOT NULL UNIQUE, -- in lower case
    name          TEXT NOT NULL,
    sort_name     TEXT NOT NULL, -- in lower-case ASCII, so that every database gives one order
    role          TEXT NOT NULL CONSTRAINT known_role CHECK (role IN ('student', 'teacher')),
    password_hash TEXT -- null until an invitation is taken up
) STRICT;

CREATE TABLE tokens (
    digest     TEXT PRIMARY KEY, -- the secret itself is never stored
    account    INTEGER NOT NULL REFERENCES accounts (id),
    purpose    TEXT NOT NULL CONSTRAINT known_purpose CHECK (purpose IN ('session', 'api', 'invitation')),
    expires_at INTEGER NOT NULL
) STRICT;
CREATE INDEX tokens_by_account ON tokens (account);

CREATE TABLE problems (
    name    TEXT PRIMARY KEY,
    package TEXT NOT NULL, -- the digest of its archive
    seed    INTEGER NOT NULL,
    shown   TEXT NOT NULL CONSTRAINT known_shown CHECK (shown IN ('samples', 'drawn'))
) STRICT;

CREATE TABLE submissions (
    id               INTEGER PRIMARY KEY AUTOINCREMENT,
    account          INTEGER NOT NULL REFERENCES accounts (id),
    problem          TEXT NOT NULL REFERENCES problems (name),
    file_name        TEXT NOT NULL,
    language         TEXT NOT NULL,
    submitted_at     INTEGER NOT NULL,
    status           TEXT NOT NULL DEFAULT 'queued' CONSTRAINT known_status CHECK (status IN ('queued', 'running', 'done')),
    round            INTEGER NOT NULL DEFAULT 0, -- counts the rejudgings
    attempts         INTEGER NOT NULL DEFAULT 0, -- in this round
    priority         INTEGER NOT NULL, -- the lowest is judged first
    verdict          TEXT,
    score            REAL, -- null for a judge error
    previous_verdict TEXT,
    previous_score   REAL
) STRICT;
CREATE INDEX submissions_by_account ON submissions (account, id);
CREATE INDEX submissions_by_problem ON submissions (problem, id);
CREATE INDEX submissions_by_outcome ON submissions (status, verdict, submitted_at);
CREATE INDEX submissions_waiting ON submissions (priority, id) WHERE status = 'queued';

CREATE TABLE submission_files (
    submission INTEGER NOT NULL REFERENCES submissions (id),
    path       TEXT NOT NULL,
    content    BLOB NOT NULL,
    PRIMARY KEY (submission, path)
) STRICT;

-- The cases so far while a submission runs, and then one verdict for each round.
CREATE TABLE results (
    submission INTEGER NOT NULL REFERENCES submissions (id),
    round      INTEGER NOT NULL,
    progress   TEXT,
    judged_at  INTEGER,
    package    TEXT, -- the digest of the archive that it was judged by
    judgement  TEXT, -- the verdict file
    redactions TEXT, -- its failure as students may see it
    PRIMARY KEY (submission, round)
) STRICT;

CREATE TABLE generations (
    id        INTEGER PRIMARY KEY AUTOINCREMENT,
    account   INTEGER NOT NULL REFERENCES accounts (id),
    file_name TEXT NOT NULL,
    source    BLOB NOT NULL,
    document  TEXT NOT NULL
) STRICT;
CREATE INDEX generations_by_account ON generations (account, id);
