-- A row is a query's place among all queries, in lexicographic order.
CREATE TABLE answers (
    row    INTEGER PRIMARY KEY,
    answer TEXT NOT NULL
) STRICT;

-- The rows whose answer differs from the one before, numbered from 1.
CREATE TABLE changes (
    number INTEGER PRIMARY KEY,
    row    INTEGER NOT NULL
) STRICT;
