import re
import sys

VALID = 42
INVALID = 43
COORDINATE = r"-?(0|[1-9][0-9]*)\.[0-9]{2}"


def is_valid(text: str) -> bool:
    if not re.fullmatch(f"[1-9][0-9]*\n({COORDINATE} {COORDINATE}\n)*", text):
        return False
    count, *coordinates = map(float, text.split())
    return 2 <= count <= 1000 and len(coordinates) == 2 * count and max(map(abs, coordinates)) <= 1000


sys.exit(VALID if is_valid(sys.stdin.buffer.read().decode()) else INVALID)
