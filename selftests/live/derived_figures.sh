#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The figures after a '#' are the ones that perf derives on the same board.

# shellcheck source=selftests/live/lib/live.sh
. "$(dirname "$0")/lib/live.sh"

need_board
need_command perf
uncore_load

events=cpu-clock,cycles,instructions,branches,branch-misses,cache-references,cache-misses
events+=,L1-dcache-loads,L1-dcache-load-misses,LLC-loads,LLC-load-misses
must perf stat -a -x, -o "$tmp/perf" -e "$events" sleep 2
must "$PSTAT_READ" -a -x, -o "$tmp/ours" -e "$events,pstat_uncore/data_reads/" sleep 2

for event in ${events//,/ }; do
	check_eq "$event: the unit" "$(field "$event" 4 <"$tmp/perf")" "$(field "$event" 4 <"$tmp/ours")"
	check_near "$event: the figure" "$(field "$event" 3 <"$tmp/perf")" \
		"$(field "$event" 3 <"$tmp/ours")" 10%
done
check_eq "memory events get MiB/s" MiB/s "$(field pstat_uncore/data_reads/ 4 <"$tmp/ours")"
check_near "at the board's rate" 6400 "$(field pstat_uncore/data_reads/ 3 <"$tmp/ours")" 10%
finish
