import re
import sys

VALID = 42
INVALID = 43
NUMBER = "(?:0|-?[1-9][0-9]*)"

text = sys.stdin.buffer.read().decode()
if not re.fullmatch(f"{NUMBER}\n{NUMBER}(?: {NUMBER})*\n", text):
    sys.exit(INVALID)
count, *values = map(int, text.split())
sys.exit(VALID if count == len(values) <= 10**5 and max(map(abs, values)) <= 10**9 else INVALID)
