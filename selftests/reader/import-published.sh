#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The figures that were published with perf's own changes come out of report.

# shellcheck source=selftests/lib/import.sh
. "$(dirname "$0")/../lib/import.sh"

dump=$samples/interval.perf-script.txt

run "$PSTAT_READ" report -x '|' "$dump"
check_eq "an interval is a difference, not a running average" \
	$'75216287 1.000240796\n107823524 2.000512791' "$(columns 2,1 | tr -s ' ')"
run "$PSTAT_READ" report -x '|' --interval-count 1 "$dump"
check_eq "--interval-count 1" 75216287 "$(columns 2)"
run "$PSTAT_READ" report -x '|' -A "$dump"
check_match "-A" '^73158533 CPU0$' "$(columns 3,2)"

remarks()
{
	grep -o '#[^#]*' | sed 's/^# *//; s/ *$//; s/  */ /g'
}

sed 's/ *#.*//' "$samples/topdown.perf-stat.txt" >"$tmp/bare"
run "$PSTAT_READ" report "$tmp/bare"
check_eq "every figure is computed from the counts" \
	"$(remarks <"$samples/topdown.perf-stat.txt")" "$(remarks <<<"$out")"
finish
