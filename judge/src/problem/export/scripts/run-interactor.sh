#!/bin/sh
# Gives an interactor of testlib's, and its checker, the calling convention of an ICPC package.
here=$(dirname "$0")
# A submission that has ended must not end the interactor too.
trap '' PIPE
"$here/interactor" "$1" "$3/interactor.out" "$2" 2>"$3/judgemessage.txt" &&
    "$here/checker" "$1" "$3/interactor.out" "$2" 2>>"$3/judgemessage.txt"
status=$?
# Python's interactor ends so where the submission has ended too early.
grep -Eq '^(BrokenPipeError|EOFError)' "$3/judgemessage.txt" && exit 43
# Any other crash, and a score by `_pc`, may have the status of a verdict, and are none.
grep -Eq '^(Traceback \(most recent call last\):|partially correct)' "$3/judgemessage.txt" && exit 1
case $status in
0) exit 42 ;;
1 | 2 | 4 | 8) exit 43 ;;
*) exit 1 ;;
esac
