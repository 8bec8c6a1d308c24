-- Contests. Each is a course of its own, whose students are its teams and whose staff is its jury.

ALTER TABLE courses ADD COLUMN is_contest INTEGER NOT NULL DEFAULT FALSE;
ALTER TABLE courses ADD COLUMN is_final INTEGER NOT NULL DEFAULT FALSE; -- repeats the feed, for the policy
ALTER TABLE courses ADD COLUMN folder_reading TEXT; -- JSON: what a contest's folder last said, so that only a change undoes the jury's

CREATE TABLE teams (
    course  INTEGER NOT NULL REFERENCES courses (id),
    id      TEXT NOT NULL, -- as the feed has it
    account INTEGER NOT NULL REFERENCES accounts (id),
    slip    TEXT, -- the digest of the secret that its password was last made from
    PRIMARY KEY (course, id),
    UNIQUE (account, course)
) STRICT;

-- A contest's events. Rows are only ever added, and their numbers have no gap.
CREATE TABLE feed (
    course INTEGER NOT NULL REFERENCES courses (id),
    number INTEGER NOT NULL,
    entry  TEXT NOT NULL, -- JSON
    form   TEXT, -- the same again adds nothing
    PRIMARY KEY (course, number)
) STRICT;
CREATE UNIQUE INDEX feed_by_form ON feed (course, form) WHERE form IS NOT NULL;

ALTER TABLE submissions ADD COLUMN entry_point TEXT;
-- These two are null unless it counts in a contest.
ALTER TABLE submissions ADD COLUMN submitted_ms INTEGER;
ALTER TABLE submissions ADD COLUMN told_round INTEGER; -- the last whose verdict is in the feed; -1 with none, and -2 before the feed has it
CREATE INDEX submissions_untold ON submissions (course, id) WHERE told_round < round;
