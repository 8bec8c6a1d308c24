#!/bin/sh
# Gives a checker of testlib's the calling convention of an ICPC package.
"$(dirname "$0")/checker" "$1" /dev/stdin "$2" 2>"$3/judgemessage.txt"
status=$?
# A crash of Python's and a score by `_pc` may have the status of a verdict, and are none.
grep -Eq '^(Traceback \(most recent call last\):|partially correct)' "$3/judgemessage.txt" && exit 1
case $status in
0) exit 42 ;;
1 | 2 | 4 | 8) exit 43 ;;
*) exit 1 ;;
esac
