#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Where the kernel refuses to count virtual machines, both sources count the host alone.

# shellcheck source=selftests/live/lib/live.sh
. "$(dirname "$0")/lib/live.sh"

need_board
need_command perf
uncore_load

# What each event gave: a count, zero, or a refusal.
kinds()
{
	cut -d, -f1 <<<"$err" | sed 's/^[1-9][0-9]*$/count/; s/<not supported>/refused/' | xargs
}

events=cycles,cycles:H,cycles:G,cycles:GH,pstat_uncore/event=1/
for expected in "0 count count 0 count count" "1 count count refused refused count"; do
	board_set mediated "${expected%% *}"
	for source in module direct; do
		run "$PSTAT_READ" --source "$source" -a -x, -e $events sleep 0.05
		check_eq "mediated ${expected%% *}: $source" "${expected#* }" "$(kinds)"
	done
done
board_set mediated 0
run perf stat -a -x, -e $events sleep 0.05
check_eq "perf" "count count 0 count count" "$(kinds)"
finish
