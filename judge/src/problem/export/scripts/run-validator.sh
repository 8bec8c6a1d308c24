#!/bin/sh
# Gives a validator of testlib's the exit statuses of an ICPC package.
"$(dirname "$0")/validator" "$@" && exit 42
exit 43
