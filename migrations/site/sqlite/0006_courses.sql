-- Courses, with their people, assignments, marks and log; versions of problems; and LTI.
-- All that a site holds goes into the course `main`, which gets the id 1.

CREATE TABLE courses (
    id          INTEGER PRIMARY KEY AUTOINCREMENT,
    slug        TEXT NOT NULL UNIQUE,
    name        TEXT NOT NULL,
    zone        TEXT NOT NULL, -- such as Europe/Berlin
    grace_days  INTEGER NOT NULL DEFAULT 0, -- for each student, in all
    join_secret TEXT UNIQUE, -- null while nobody can join by a link
    link_secret TEXT UNIQUE -- proves to a learning platform's teacher that the course is theirs
) STRICT;
INSERT INTO courses (slug, name, zone) VALUES ('main', 'Main course', 'UTC');

CREATE TABLE memberships (
    course     INTEGER NOT NULL REFERENCES courses (id),
    account    INTEGER NOT NULL REFERENCES accounts (id),
    role       TEXT NOT NULL CONSTRAINT known_course_role CHECK (role IN ('student', 'assistant', 'teacher')),
    name       TEXT NOT NULL, -- as this course calls them
    former_name TEXT, -- before a teacher first changed it, and so as a roster may still have it
    sort_name  TEXT NOT NULL,
    ids        TEXT NOT NULL DEFAULT '{}', -- JSON: the roster's ids, by heading
    is_removed INTEGER NOT NULL DEFAULT FALSE, -- their work stays
    PRIMARY KEY (course, account)
) STRICT;
CREATE INDEX memberships_by_account ON memberships (account);
CREATE INDEX memberships_by_name ON memberships (course, sort_name, account);
INSERT INTO memberships (course, account, role, name, sort_name) SELECT 1, id, role, name, sort_name FROM accounts;

ALTER TABLE accounts DROP COLUMN role;
ALTER TABLE accounts ADD COLUMN home INTEGER NOT NULL DEFAULT 1; -- the course through which it was made
ALTER TABLE accounts ADD COLUMN is_self_made INTEGER NOT NULL DEFAULT FALSE; -- by a join link

-- A problem's key is its name in the course 1, and elsewhere such as 7/sum.
ALTER TABLE problems RENAME COLUMN name TO key;
ALTER TABLE problems ADD COLUMN course INTEGER NOT NULL DEFAULT 1;
ALTER TABLE problems ADD COLUMN name TEXT NOT NULL DEFAULT '';
ALTER TABLE problems ADD COLUMN version INTEGER NOT NULL DEFAULT 1; -- the number of the current one
ALTER TABLE problems ADD COLUMN is_open INTEGER NOT NULL DEFAULT TRUE; -- to students, outside any assignment
ALTER TABLE problems ADD COLUMN is_withdrawn INTEGER NOT NULL DEFAULT FALSE;
ALTER TABLE problems ADD COLUMN disk_package TEXT; -- as its folder was last read, so that only a change replaces an upload
UPDATE problems SET name = key, disk_package = package;
CREATE UNIQUE INDEX problems_by_name ON problems (course, name);

CREATE TABLE package_parts (
    package TEXT NOT NULL,
    number  INTEGER NOT NULL,
    content BLOB NOT NULL,
    PRIMARY KEY (package, number)
) STRICT;

-- An archive is here once all its parts are.
CREATE TABLE blobs (digest TEXT PRIMARY KEY) STRICT;
INSERT INTO blobs SELECT DISTINCT package FROM package_parts;

CREATE TABLE problem_versions (
    problem       TEXT NOT NULL REFERENCES problems (key),
    number        INTEGER NOT NULL,
    package       TEXT NOT NULL, -- one from before they were kept may have no blob
    origin        TEXT NOT NULL,
    author        TEXT, -- a login
    made_at       INTEGER,
    facts         TEXT, -- JSON: what lists show of it
    fixed_seconds REAL, -- the time limit on every worker, once one has found it
    state         TEXT NOT NULL DEFAULT 'unchecked',
    fault         TEXT,
    PRIMARY KEY (problem, number)
) STRICT;
INSERT INTO problem_versions (problem, number, package, origin)
SELECT problem, row_number() OVER (PARTITION BY problem ORDER BY min(judged_at), results.package), results.package, 'disk'
FROM results JOIN submissions ON id = submission JOIN problems ON key = problem
WHERE results.package <> problems.package GROUP BY problem, results.package;
UPDATE problems SET version = 1 + (SELECT count(*) FROM problem_versions WHERE problem = key);
INSERT INTO problem_versions (problem, number, package, origin) SELECT key, version, package, 'disk' FROM problems;

ALTER TABLE submissions ADD COLUMN course INTEGER NOT NULL DEFAULT 1;
ALTER TABLE submissions ADD COLUMN out_of REAL; -- the greatest score of the version that judged it, if recorded
ALTER TABLE submissions ADD COLUMN is_practice INTEGER NOT NULL DEFAULT FALSE; -- it came after its author's close
UPDATE submissions SET out_of = (
    SELECT json_extract(judgement, '$.max_score') FROM results WHERE submission = id AND results.round = submissions.round
);
CREATE INDEX submissions_by_course ON submissions (course, id);

CREATE TABLE activities (
    id          INTEGER PRIMARY KEY AUTOINCREMENT,
    course      INTEGER NOT NULL REFERENCES courses (id),
    kind        TEXT NOT NULL DEFAULT 'assignment',
    name        TEXT NOT NULL,
    rules       TEXT NOT NULL, -- JSON
    opens_at    INTEGER, -- these two repeat the rules, for queries
    results_at  INTEGER,
    is_released INTEGER NOT NULL DEFAULT FALSE, -- its marks by hand
    UNIQUE (course, name)
) STRICT;

CREATE TABLE tasks (
    problem  TEXT PRIMARY KEY REFERENCES problems (key),
    activity INTEGER NOT NULL REFERENCES activities (id),
    place    INTEGER NOT NULL,
    points   REAL NOT NULL
) STRICT;
CREATE INDEX tasks_by_activity ON tasks (activity, place);

CREATE TABLE extensions (
    activity       INTEGER NOT NULL REFERENCES activities (id),
    account        INTEGER NOT NULL REFERENCES accounts (id),
    due_at         INTEGER,
    closes_at      INTEGER,
    extra_attempts INTEGER NOT NULL,
    own_results_at INTEGER, -- follows from these and the rules, for queries
    PRIMARY KEY (activity, account)
) STRICT;

CREATE TABLE marks (
    activity        INTEGER NOT NULL REFERENCES activities (id),
    account         INTEGER NOT NULL REFERENCES accounts (id),
    rubric          TEXT NOT NULL DEFAULT '{}', -- JSON: points by criterion
    comment         TEXT NOT NULL DEFAULT '',
    override_points REAL,
    override_reason TEXT NOT NULL DEFAULT '',
    PRIMARY KEY (activity, account)
) STRICT;

CREATE TABLE comments (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    submission INTEGER NOT NULL REFERENCES submissions (id),
    path       TEXT NOT NULL,
    line       INTEGER NOT NULL,
    text       TEXT NOT NULL,
    author     TEXT NOT NULL, -- a name
    form       TEXT NOT NULL UNIQUE
) STRICT;
CREATE INDEX comments_by_submission ON comments (submission);

-- Rows are only ever added. They outlast the accounts and the assignments that they name.
CREATE TABLE events (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    course     INTEGER NOT NULL REFERENCES courses (id),
    at         INTEGER NOT NULL,
    kind       TEXT NOT NULL,
    actor      TEXT, -- a login; null for the site itself
    student    INTEGER, -- null where it concerns everyone
    assignment TEXT,
    text       TEXT NOT NULL
) STRICT;
CREATE INDEX events_by_course ON events (course, id);

-- A rejudging that is a preview keeps its verdicts apart, until it is applied.
ALTER TABLE rejudgings ADD COLUMN previewed_version INTEGER; -- null once it is applied
CREATE TABLE previews (
    rejudging  INTEGER NOT NULL REFERENCES rejudgings (id),
    submission INTEGER NOT NULL REFERENCES submissions (id),
    round      INTEGER NOT NULL, -- the submission's at the start
    verdict    TEXT, -- this and the rest are null until it is judged
    score      REAL,
    out_of     REAL,
    judgement  TEXT,
    redactions TEXT,
    PRIMARY KEY (rejudging, submission)
) STRICT;

-- A program on inputs of its author's own. A row lasts only while a request waits for it.
CREATE TABLE runs (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    started_at INTEGER NOT NULL,
    errand     TEXT NOT NULL, -- JSON
    outcome    TEXT -- JSON
) STRICT;

-- Each problem's last search for the inputs that its tests miss.
CREATE TABLE surveys (
    problem TEXT PRIMARY KEY REFERENCES problems (key),
    version INTEGER NOT NULL,
    against TEXT NOT NULL,
    outcome TEXT -- JSON, once it has ended
) STRICT;

CREATE TABLE signing_keys (
    id          INTEGER PRIMARY KEY,
    private_key BLOB NOT NULL -- RSA, in PKCS #1
) STRICT;

CREATE TABLE platforms (
    id           INTEGER PRIMARY KEY AUTOINCREMENT,
    issuer       TEXT NOT NULL,
    client_id    TEXT NOT NULL,
    registration TEXT NOT NULL, -- JSON
    UNIQUE (issuer, client_id)
) STRICT;

-- A launch under way: first a login that waits for its token, and then a ticket with what the token said.
CREATE TABLE launches (
    digest     TEXT PRIMARY KEY, -- of the state, or of the ticket
    platform   INTEGER NOT NULL REFERENCES platforms (id),
    nonce      TEXT NOT NULL,
    browser    TEXT NOT NULL, -- the digest of a cookie
    message    TEXT, -- JSON
    expires_at INTEGER NOT NULL
) STRICT;
CREATE INDEX launches_by_expiry ON launches (expires_at);

CREATE TABLE identities (
    platform INTEGER NOT NULL REFERENCES platforms (id),
    subject  TEXT NOT NULL,
    account  INTEGER NOT NULL REFERENCES accounts (id),
    PRIMARY KEY (platform, subject),
    UNIQUE (account, platform)
) STRICT;

-- The platform's course that one of ours is linked to.
CREATE TABLE contexts (
    course     INTEGER PRIMARY KEY REFERENCES courses (id),
    platform   INTEGER NOT NULL REFERENCES platforms (id),
    deployment TEXT NOT NULL,
    context    TEXT NOT NULL,
    title      TEXT NOT NULL,
    roster_url TEXT,
    sends_at   INTEGER, -- when grades are next sent; null while none can have changed
    failures   INTEGER NOT NULL DEFAULT 0, -- in a row
    trouble    TEXT,
    UNIQUE (platform, deployment, context)
) STRICT;

-- An assignment's column in the platform's gradebook.
CREATE TABLE line_items (
    activity INTEGER PRIMARY KEY REFERENCES activities (id),
    url      TEXT NOT NULL
) STRICT;

CREATE TABLE deliveries (
    activity INTEGER NOT NULL REFERENCES activities (id),
    account  INTEGER NOT NULL REFERENCES accounts (id),
    sent     TEXT, -- what the platform last took, and where
    trouble  TEXT, -- why it did not take the last try
    PRIMARY KEY (activity, account)
) STRICT;
