#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# info says which way the module reads counters, and the reader's figures are right either way.

# shellcheck source=selftests/lib/board.sh
. "$(dirname "$0")/../lib/board.sh"

# expect WAY
expect()
{
	run "$PSTAT_READ" info
	check_match "info says $1" "^Readout +$1: " "$out"
	run "$PSTAT_READ" info -j
	check_match "and so does its JSON" "\"readout\" : \"$1\"" "$out"
}

need_board
must insmod "$PSTAT_SKEWED_KO"
at_exit unload pstat_skewed

run "$PSTAT_READ" info -j
check_match "without the module, there is no way" '"readout" : null' "$out"
uncore_load
expect fast

# This event counts its running time, but only for perf_event_read_value().
run "$PSTAT_READ" --source module -C 0 -x, -e skewed/config=2/ -- true
IFS=, read -r count _ _ running _ <<<"$err"
check "something was counted" test "$count" -gt 0
check_eq "the count is perf's" "0 $running" "$status $count"
expect slow
finish
