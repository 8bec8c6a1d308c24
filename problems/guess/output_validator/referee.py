import re
import sys
from pathlib import Path

ACCEPT = 42
REJECT = 43
GUESSES = 10


def play(secret: int) -> str:
    """Returns what the program did wrong, or nothing."""
    for _ in range(GUESSES):
        line = sys.stdin.buffer.readline(100).strip()
        if not re.fullmatch(rb"[0-9]{1,4}", line) or not 1 <= int(line) <= 1000:
            return "Each guess must be a line with an integer from 1 to 1000."
        if int(line) == secret:
            print("correct", flush=True)
            return "The program went on after `correct`." if sys.stdin.buffer.read(4096).strip() else ""
        print("higher" if secret > int(line) else "lower", flush=True)
    return f"The number was not found in {GUESSES} guesses."


fault = play(int(Path(sys.argv[1]).read_text()))
Path(sys.argv[3], "teammessage.txt").write_text(fault)
sys.exit(REJECT if fault else ACCEPT)
