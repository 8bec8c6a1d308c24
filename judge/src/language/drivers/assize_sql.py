"""Runs a submission in SQL on the database that standard input builds, and prints the rows. See docs/sql.md.

With --parse, it only fails where SQLite cannot parse a statement.
"""

from __future__ import annotations

import json
import re
import sqlite3
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

# Python 3.9 cannot evaluate these.
if TYPE_CHECKING:
    Value = int | float | str | bytes | None
    Row = tuple[Value, ...]
    Result = tuple[str, Row, list[Row]]

SYNTAX_ERRORS = ("syntax error", "incomplete input", "unrecognized token")
# A sum of fractions differs in its last digits by the order in which it is taken.
DIGITS = 12
SORTED = re.compile(r"\A(.*\border\s+by\b.*?)(\blimit\b[^()]*?)?[\s;]*\Z", re.IGNORECASE | re.DOTALL)


def statements(script: str) -> Iterator[tuple[int, str]]:
    """Each with the line on which it starts."""
    line = 1
    start = 0
    end = 0
    while start < len(script):
        end = script.find(";", end) + 1 or len(script)
        statement = script[start:end]
        if end == len(script) or sqlite3.complete_statement(statement):
            blanks = len(statement) - len(statement.lstrip())
            yield line + statement.count("\n", 0, blanks), statement
            line += statement.count("\n")
            start = end


def parse(script: str) -> None:
    database = sqlite3.connect(":memory:")
    # A statement is parsed before it runs, and this stops it at its first step.
    database.set_progress_handler(lambda: 1, 1)
    for line, statement in statements(script):
        try:
            database.execute(statement)
        except sqlite3.Error as error:
            if any(words in str(error) for words in SYNTAX_ERRORS):
                # Text from a slide or a web page has them, and nobody can see them.
                hint = ". It has no-break spaces; type them again" if "\N{NO-BREAK SPACE}" in statement else ""
                sys.exit(f"The statement on line {line}: {error}{hint}")


def last_result(database: sqlite3.Connection, script: str, whose: str) -> Result | None:
    """The last statement that has any columns, with their names and its rows."""
    result = None
    for line, statement in statements(script):
        try:
            cursor = database.execute(statement)
            if cursor.description:
                result = statement, tuple(column[0].lower() for column in cursor.description), cursor.fetchall()
        except sqlite3.Error as error:
            sys.exit(f"{whose} on line {line}: {error}")
    return result


def with_other_ties(database: sqlite3.Connection, result: Result) -> list[Row]:
    """Other rows that its ORDER BY allows, if there are any. Reading backwards does not reach a sorted result."""
    statement, names, rows = result
    database.execute("PRAGMA query_only = ON")
    for direction in ("ASC", "DESC") if SORTED.match(statement) else ():
        keys = "".join(f", {number + 1} {direction}" for number in range(len(names)))
        try:
            others: list[Row] = database.execute(SORTED.sub(rf"\1\n{keys} \2", statement)).fetchall()
        except sqlite3.Error:
            # That ORDER BY is a subquery's, or a window's.
            break
        if others != rows:
            return others
    return rows


def plain(value: Value) -> Value:
    """Equal numbers become one value, whatever their type."""
    if not isinstance(value, float):
        return value
    rounded = value if value.is_integer() else float(f"{value:.{DIGITS}g}")
    return int(rounded) if rounded.is_integer() and abs(rounded) < 2**63 else rounded


def shown(value: Value) -> str:
    if value is None:
        return "NULL"
    if isinstance(value, bytes):
        return f"x'{value.hex()}'"
    text = str(value)
    could_mislead = text in ("", "NULL") or text != text.strip() or text.startswith(('"', "x'"))
    if could_mislead or "|" in text or not text.isprintable():
        return json.dumps(text, ensure_ascii=False)
    return text


def sort_key(row: Row) -> tuple[list[str], list[float], list[str]]:
    """Texts come first, so that a number that is off within a tolerance seldom moves its row."""
    cells = [shown(value) for value in row]
    texts = []
    numbers = []
    for cell in cells:
        # By what is printed, since the text '7' passes for the number 7.
        if cell.lstrip("-")[:1].isdigit():
            try:
                numbers.append(float(cell))
                continue
            except ValueError:
                pass
        texts.append(cell.lower())
    return texts, numbers, cells


def run(script: str, is_backwards: bool) -> None:
    file = Path(__file__).with_name("assize_sql.json")
    settings: dict[str, Any] = json.loads(file.read_bytes()) if file.exists() else {}
    database = sqlite3.connect(":memory:", isolation_level=None)
    database.text_factory = lambda text: text.decode(errors="backslashreplace")
    database.execute("PRAGMA temp_store = MEMORY")
    for whose, setup in ("schema", settings.get("schema", "")), ("data", sys.stdin.read()):
        try:
            database.executescript(setup)
        except sqlite3.Error as error:
            sys.exit(f"The {whose} of this case cannot be loaded: {error}")
    database.execute(f"PRAGMA reverse_unordered_selects = {is_backwards}")
    result = last_result(database, script, "The statement")
    if settings.get("check"):
        result = last_result(database, settings["check"], "The problem's check")
    if result is None:
        return
    _, names, rows = result
    if is_backwards:
        rows = with_other_ties(database, result)
    rows = [tuple(map(plain, row)) for row in rows]
    if not settings.get("ordered"):
        rows.sort(key=sort_key)
    if settings.get("headers"):
        rows.insert(0, names)
    sys.stdout.writelines("|".join(map(shown, row)) + "\n" for row in rows)


if __name__ == "__main__":
    submission = Path(sys.argv[1]).read_text(encoding="utf-8", errors="replace")
    if "--parse" in sys.argv:
        parse(submission)
    else:
        run(submission, "--backwards" in sys.argv)
