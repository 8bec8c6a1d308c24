#!/bin/sh
# Gives a checker of testlib's, and its interactor if it has one, the calling convention of an ICPC package.
here=$(dirname "$0")
output=/dev/stdin
message=$3/judgemessage.txt
: >"$message"

end_unless_accepted() {
    # A score by `_pc` and a crash of Python's may have the status of a verdict, and are none.
    grep -q '^partially correct' "$message" && exit 1
    [ "$1" = 1 ] && grep -q '^Traceback (most recent call last):' "$message" && exit 1
    case $1 in
    0) ;;
    1 | 2 | 4 | 8) exit 43 ;;
    *) exit 1 ;;
    esac
}

if [ -f "$here/interactor" ]; then
    output=$3/interactor.out
    # A submission that has ended must not end the interactor too.
    trap '' PIPE
    "$here/interactor" "$1" "$output" "$2" 2>>"$message"
    status=$?
    # Python's interactor ends so where the submission has ended too early.
    [ $status != 0 ] && grep -Eq '^(BrokenPipeError|EOFError)' "$message" && exit 43
    end_unless_accepted $status
fi
"$here/checker" "$1" "$output" "$2" 2>>"$message"
end_unless_accepted $?
exit 42
