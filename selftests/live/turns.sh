#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The groups fit the counters that are really free, whatever the catalogue and the watchdog say.

# shellcheck source=selftests/live/lib/live.sh
. "$(dirname "$0")/lib/live.sh"

need_board
uncore_load
at_exit "echo all 4 >$board/counters; echo all 0 >$board/watchdog"

# Level 1 and Fetch Latency have five events on Haswell that need a general counter.
# in_sets NAME SETS
in_sets()
{
	run "$PSTAT_READ" --source "$source" -a -v -x, --metric-only --log-fd 1 \
		-M TopdownL1,tma_fetch_latency sleep 0.5
	check_match "$1: $2 sets" "in $2 sets" "$err"
	check_near "$1: the shares" "31 7 17 45 11 0" "$(columns "$level1_ids fetch_latency doubtful" <<<"$out")" 0.5
}

[ -e /sys/kernel/tracing/events ] || [ -e /sys/kernel/debug/tracing/events ] ||
	must mount -t tracefs none /sys/kernel/tracing
forks='/bin/true; /bin/true; /bin/true; :'

for source in module direct; do
	in_sets "$source, four counters" 2
	echo all 1 >"$board/watchdog"
	echo all 3 >"$board/counters"
	in_sets "$source, a counter less, and one that something holds unannounced" 3
	echo all 0 >"$board/watchdog"
	echo all 4 >"$board/counters"

	# Each run adds the same to six events, of which it counts four at the most.
	steps="for n in 1 2 3 4 5 6; do echo 0 \${n}f1 \${n}000 >$board/step; done"
	run "$PSTAT_READ" --source $source -a -x, --no-multiplex -e r1f1,r2f1,r3f1,r4f1,r5f1,r6f1 -- sh -c "$steps"
	check_eq "$source: --no-multiplex counts exactly" "1000 2000 3000 4000 5000 6000" "$(cut -d , -f 1 <<<"$err" | xargs)"

	run "$PSTAT_READ" --source $source -a -x, -e r1f1:D,r2f1,r3f1,r4f1,r5f1,r6f1 sleep 0.2
	check_eq "$source: a pinned event takes no turns" "100.00" "$(field r1f1:D 2 <<<"$err")"
	check_match "where the others do" '^[0-9]{2}\.' "$(field r2f1 2 <<<"$err")"

	run "$PSTAT_READ" --source $source -a -x, -e sched:sched_process_exec -- /bin/sh -c "$forks"
	check_eq "$source: a tracepoint counts the shell and its three commands" 4 "$(counts sched:sched_process_exec <<<"$err")"
done
finish
