-- Whether the student named the language. Where they did not, a contest package may run Python as PyPy.
ALTER TABLE submissions ADD COLUMN language_is_chosen INTEGER NOT NULL DEFAULT 0;
