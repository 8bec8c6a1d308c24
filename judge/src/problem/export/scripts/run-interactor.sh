#!/bin/sh
# Gives an interactor of testlib's, and its checker, the calling convention of an ICPC package.
here=$(dirname "$0")
# A submission that has ended must not end the interactor too.
trap '' PIPE
"$here/interactor" "$1" "$3/interactor.out" "$2" 2>"$3/judgemessage.txt" &&
    "$here/checker" "$1" "$3/interactor.out" "$2" 2>>"$3/judgemessage.txt"
case $? in
0) exit 42 ;;
1 | 2 | 4 | 8) exit 43 ;;
*) exit 1 ;;
esac
