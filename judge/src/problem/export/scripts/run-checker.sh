#!/bin/sh
# Gives a checker of testlib's the calling convention of an ICPC package.
"$(dirname "$0")/checker" "$1" /dev/stdin "$2" 2>"$3/judgemessage.txt"
case $? in
0) exit 42 ;;
1 | 2 | 4 | 8) exit 43 ;;
*) exit 1 ;;
esac
