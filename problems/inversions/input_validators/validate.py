import re
import sys

VALID = 42
INVALID = 43
NUMBER = "(0|[1-9][0-9]*)"

most = {"n": 200_000, "m": 10**9} | {name: int(value) for name, value in (word.split("=") for word in sys.argv[1:])}
line = re.fullmatch(f"{NUMBER} {NUMBER} {NUMBER}\n", sys.stdin.buffer.read().decode())
if not line:
    sys.exit(INVALID)
n, s, m = map(int, line.groups())
sys.exit(VALID if 1 <= n <= most["n"] and s < m <= most["m"] else INVALID)
