-- A scope is one job's share of the cache: a problem being verified, or a class being graded.
CREATE TABLE outcomes (
    scope   TEXT NOT NULL,
    key     TEXT NOT NULL,
    outcome TEXT NOT NULL,
    PRIMARY KEY (scope, key)
) STRICT, WITHOUT ROWID;
