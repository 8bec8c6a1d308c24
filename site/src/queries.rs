//! Macros that let one text of a query serve both databases.
//!
//! Each of the last five takes a pool or a transaction, a query and its parameters, and waits for the result. A
//! transaction must start with a write: SQLite refuses one that has read, if another has written meanwhile.

/// Runs the same code on either kind of pool. sqlx's `Any` knows too few types.
macro_rules! on {
    ($database:expr, $pool:ident => $body:expr) => {
        match &$database.pool {
            $crate::database::Pool::Sqlite($pool) => $body,
            $crate::database::Pool::Postgres($pool) => $body,
        }
    };
}

/// Lets a type be read from a column that holds its JSON, by `#[sqlx(try_from = "String")]`.
macro_rules! stored_as_json {
    ($name:ty) => {
        impl TryFrom<String> for $name {
            type Error = serde_json::Error;

            fn try_from(stored: String) -> Result<Self, Self::Error> {
                serde_json::from_str(&stored)
            }
        }
    };
}

/// Gives the number of rows that were changed.
macro_rules! change {
    ($executor:expr, $text:expr $(, $parameter:expr)* $(,)?) => {
        sqlx::query($text)$(.bind($parameter))*.execute($executor).await.map(|done| done.rows_affected())
    };
}

macro_rules! rows {
    ($executor:expr, $text:expr $(, $parameter:expr)* $(,)?) => {
        sqlx::query_as($text)$(.bind($parameter))*.fetch_all($executor).await
    };
}

/// Gives the one row, if there is one. All are read, since SQLite commits only when a statement has run to its end.
macro_rules! row {
    ($($argument:tt)*) => {
        rows!($($argument)*).map(|mut rows| rows.pop())
    };
}

/// Gives the first column.
macro_rules! values {
    ($executor:expr, $text:expr $(, $parameter:expr)* $(,)?) => {
        sqlx::query_scalar($text)$(.bind($parameter))*.fetch_all($executor).await
    };
}

macro_rules! value {
    ($($argument:tt)*) => {
        values!($($argument)*).map(|mut values| values.pop())
    };
}
