#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Only the user who made a recording, or who ran sudo to make it, can read it.

# shellcheck source=selftests/lib/root.sh
. "$(dirname "$0")/../lib/root.sh"

must cd "$tmp"
umask 022
record=("$PSTAT_READ" record -q -a -e cs -o run.data true)

must "${record[@]}"
check_eq "a new one" "600 0" "$(stat -c '%a %u' run.data)"
chmod 644 run.data
must env SUDO_UID=1234 "${record[@]}"
check_eq "one that takes another's place, under sudo" "600 1234" "$(stat -c '%a %u' run.data)"
: >run.data
chmod 644 run.data
must "${record[@]}"
check_eq "one that fills an empty file" 600 "$(stat -c %a run.data)"
must env SUDO_UID=1234 "$PSTAT_READ" diff --run -r 1 -e cs --keep kept true true >/dev/null
check_eq "those of diff --run" "600 1234 600 1234" "$(stat -c '%a %u' kept/* | xargs)"
finish
