#!/bin/sh
set -e
for role in checker interactor validator; do
    if [ -f $role.cpp ]; then g++ -O2 -std=gnu++20 -o $role $role.cpp; fi
    if [ -f $role.py ]; then
        printf '#!/bin/sh\nexec python3 "%s" "%s"\n' "\$0.py" "\$@" >$role
        chmod +x $role
    fi
done
