-- What lets a form be sent twice, and its answer be shown again. `form` is the key that its page was given.
ALTER TABLE submissions ADD COLUMN form TEXT; -- here the digest of that key and of the program
CREATE UNIQUE INDEX submissions_by_form ON submissions (account, form);
ALTER TABLE generations ADD COLUMN form TEXT;
CREATE UNIQUE INDEX generations_by_form ON generations (account, form);
ALTER TABLE tokens ADD COLUMN form TEXT;
ALTER TABLE tokens ADD COLUMN maker TEXT; -- the digest of the session that asked for it
ALTER TABLE tokens ADD COLUMN salt TEXT; -- with that session's secret, which is not stored, it gives this one
ALTER TABLE tokens ADD COLUMN issuer INTEGER; -- the account that asked for it, with whose removal it ends
CREATE INDEX tokens_by_maker ON tokens (maker);
CREATE TABLE token_forms (form TEXT PRIMARY KEY) STRICT; -- those that have acted, whatever became of their tokens

CREATE TABLE rejudgings (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    problem    TEXT NOT NULL REFERENCES problems (name),
    started_at INTEGER, -- null for one from before they were recorded
    form       TEXT UNIQUE
) STRICT;
CREATE INDEX rejudgings_by_problem ON rejudgings (problem, id);

-- What each submission had before a rejudging, and after it.
CREATE TABLE rejudged (
    submission     INTEGER NOT NULL REFERENCES submissions (id),
    round          INTEGER NOT NULL,
    rejudging      INTEGER NOT NULL REFERENCES rejudgings (id),
    verdict_before TEXT,
    score_before   REAL,
    verdict_after  TEXT, -- null until the round has its verdict
    score_after    REAL,
    PRIMARY KEY (submission, round)
) STRICT;
CREATE INDEX rejudged_by_rejudging ON rejudged (rejudging);

INSERT INTO rejudgings (problem) SELECT DISTINCT problem FROM submissions WHERE round > 0;
INSERT INTO rejudged
SELECT submissions.id, round, rejudgings.id, previous_verdict, previous_score, verdict, score
FROM submissions JOIN rejudgings USING (problem) WHERE round > 0;
