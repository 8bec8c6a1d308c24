CREATE TABLE judgements (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    judged_at  TEXT NOT NULL, -- RFC 3339, in UTC
    problem    TEXT NOT NULL,
    submission TEXT NOT NULL,
    language   TEXT NOT NULL,
    verdict    TEXT NOT NULL,
    score      REAL NOT NULL,
    document   TEXT NOT NULL -- the verdict file
) STRICT;

CREATE TABLE source_files (
    judgement INTEGER NOT NULL REFERENCES judgements (id) ON DELETE CASCADE,
    path      TEXT NOT NULL,
    content   BLOB NOT NULL,
    PRIMARY KEY (judgement, path)
) STRICT;
