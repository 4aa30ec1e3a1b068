#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Stored recordings of format 1, one for each kind of CPU, give what arithmetic on their readings does.

# shellcheck source=selftests/lib/test.sh
. "$(dirname "$0")/../lib/test.sh"

need_command /usr/bin/python3
for file in "$selftests"/reader/data/recordings/*.data; do
	run "$selftests/reader/helpers/by_hand.py" "$PSTAT_READ" "$file"
	check_match "${file##*/}" '^0 [1-9][0-9]* values are right$' "$status $err${out//$'\n'/; }"
done
finish
