# Runs as: check.py INPUT ANSWER FEEDBACK_FOLDER < OUTPUT
import re
import sys
from pathlib import Path

ACCEPTED = 42
REJECTED = 43


def fault(n: int, answer: str, words: list[str]) -> str:
    # The output may be anything at all, so check its form before its meaning.
    if len(words) != 1 or not re.fullmatch("prime|[1-9][0-9]{0,9}", words[0]):
        return "Print one positive integer, or the word prime."
    if words[0] == "prime":
        return "" if answer == "prime" else "The number is no prime."
    divisor = int(words[0])
    if not 1 < divisor < n or n % divisor != 0:
        return "That is no proper divisor."
    # A crash gives no verdict, which is right where the fault is the problem's.
    assert answer != "prime", "the submission has found a divisor that the answer denies"
    return ""


input_file, answer_file, feedback = map(Path, sys.argv[1:4])
output = sys.stdin.buffer.read().decode(errors="replace")
why = fault(int(input_file.read_text()), answer_file.read_text().strip(), output.split())
# The student reads teammessage.txt. What only you may read goes to judgemessage.txt.
(feedback / "teammessage.txt").write_text(why)
sys.exit(REJECTED if why else ACCEPTED)
