import re
import sys

VALID = 42
INVALID = 43
INTEGER = "(0|-?[1-9][0-9]*)"


def is_valid(text: str) -> bool:
    if not re.fullmatch(f"{INTEGER}\n{INTEGER}( {INTEGER})*\n", text):
        return False
    n, *values = map(int, text.split())
    return 1 <= n <= 1000 and len(values) == n and max(map(abs, values)) <= 10**9


sys.exit(VALID if is_valid(sys.stdin.buffer.read().decode()) else INVALID)
