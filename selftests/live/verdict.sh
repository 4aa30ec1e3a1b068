#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A run's summary ends by naming the bottleneck, unless the machine was idle.

# shellcheck source=selftests/live/lib/live.sh
. "$(dirname "$0")/lib/live.sh"

need_board
uncore_load

last_line()
{
	"$PSTAT_READ" -a "$@" sleep 1 2>&1 | grep . | tail -n 1
}

line=$(last_line --topdown)
check_match "level 1 names the backend" 'Backend Bound' "$line"
check_match "and suggests level 2" 'td-level 2' "$line"

line=$("$PSTAT_READ" -a --td-level 2 sleep 1 2>&1 | grep "bottleneck is")
check_match "level 2 names memory" 'Memory Bound' "$line"
check_match "with the bandwidth beside it" 'MiB/s' "$line"

run "$PSTAT_READ" --task --topdown -- sh -c 'timeout 0.5 sha1sum /dev/zero; sleep 2'
check_match "a task that mostly sleeps is said to wait" \
	'^ It mostly waits: it was on a CPU for [1-4][0-9]\.[0-9]% of the time\. While it runs, ' "$err"

board_set rate all 19c 2200
check_match "a starved frontend is named" 'Frontend Bound' "$(last_line --topdown)"

board_set speed all 1
check_match "an idle machine gets no verdict" '^ No verdict: the CPUs were nearly idle\.$' "$(last_line --topdown)"
finish
