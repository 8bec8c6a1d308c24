# Runs as: interact.py INPUT ANSWER FEEDBACK_FOLDER. It reads what the submission prints, and prints what that reads.
import os
import re
import sys
from contextlib import suppress
from pathlib import Path

ACCEPTED = 42
REJECTED = 43
TRIES = 10


def say(line: str) -> None:
    # Unbuffered, so that the submission need not wait. It may have ended already.
    with suppress(BrokenPipeError):
        os.write(sys.stdout.fileno(), f"{line}\n".encode())


def fault(secret: int) -> str:
    for _ in range(TRIES):
        line = sys.stdin.buffer.readline(100).strip()
        if not re.fullmatch(rb"[0-9]{1,4}", line):
            return "A guess is one integer on a line."
        if int(line) == secret:
            say("correct")
            return "Print nothing after the right guess." if sys.stdin.buffer.read(100).strip() else ""
        say("higher" if int(line) < secret else "lower")
    return f"The number is not found in {TRIES} tries."


input_file, _, feedback = map(Path, sys.argv[1:4])
why = fault(int(input_file.read_text()))
# The student reads teammessage.txt. What only you may read goes to judgemessage.txt.
(feedback / "teammessage.txt").write_text(why)
sys.exit(REJECTED if why else ACCEPTED)
