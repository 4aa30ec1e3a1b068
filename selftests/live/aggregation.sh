#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Both sources and perf, counting at once, give the same rows for every scope.
# guest: --cpus 4 --sockets 2 --dies 2 --counters 8
# guest with --all: --cpus 4 --threads 2

# shellcheck source=selftests/live/lib/live.sh
. "$(dirname "$0")/lib/live.sh"

need_board
need_command perf
uncore_load

# An event that happens only while the workload runs, so that all three see all of it.
event=r7777
for cpu in 0 1 2 3; do
	board_set speed "$cpu" $((100 >> cpu))
done
burst="echo all 7777 1000 >$board/rate; sleep 0.2; echo all 7777 0 >$board/rate"

# What stands before the count: the scope, and how many CPUs it has.
labels()
{
	sed -n "s/[0-9]*,,$event,.*//p" "$tmp/$1"
}

for scope in -a --per-socket --per-die --per-core -A; do
	counting=(-a "$scope" "-x," -e "$event")
	must perf stat "${counting[@]}" -o "$tmp/perf" -- \
		"$PSTAT_READ" --source direct "${counting[@]}" -o "$tmp/direct" -- \
		"$PSTAT_READ" --source module "${counting[@]}" -o "$tmp/module" -- sh -c "$burst"
	check_match "$scope: perf saw the burst" '^[1-9][0-9]{6}' "$(counts "$event" <"$tmp/perf")"
	for source in module direct; do
		check_eq "$scope: the $source source's scopes" "$(labels perf)" "$(labels "$source")"
		check_near "$scope: its counts" "$(counts "$event" <"$tmp/perf")" \
			"$(counts "$event" <"$tmp/$source")" 0.1%
	done
done
finish
