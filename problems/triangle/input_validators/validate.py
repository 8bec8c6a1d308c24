import re
import sys

VALID = 42
INVALID = 43
NUMBER = "(0|[1-9][0-9]*)"

sides = re.fullmatch(f"{NUMBER} {NUMBER} {NUMBER}\n", sys.stdin.buffer.read().decode())
sys.exit(VALID if sides and max(map(int, sides.groups())) <= 10**6 else INVALID)
