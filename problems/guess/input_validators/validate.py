import re
import sys

VALID = 42
INVALID = 43

sys.exit(VALID if re.fullmatch(rb"([1-9][0-9]{0,2}|1000)\n", sys.stdin.buffer.read()) else INVALID)
