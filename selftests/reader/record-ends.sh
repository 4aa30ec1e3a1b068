#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A recording is complete only if it holds all that was asked for.
# shellcheck disable=SC2016 # for the workloads' shells

# shellcheck source=selftests/lib/counters.sh
. "$(dirname "$0")/../lib/counters.sh"

record=("${reader[@]}" record -a -e cs)

elapsed()
{
	"$PSTAT_READ" diff -x, "$1" "$1" | awk -F, '$1 == "elapsed" { print $3 }'
}

"${record[@]}" -o h -I 20 -- sleep 1.5 2>&1 | head -n 1 >/dev/null
check_eq "when its figures are no longer read, it goes on" "0 0" "${PIPESTATUS[0]} $(gate_status h)"
check "to the workload's end" awk "BEGIN { exit $(elapsed h) < 1.5 }"
"${record[@]}" -o h -I 20 --interval-count 40 | head -n 1 >/dev/null
check_eq "or to the last interval" "0 40" "$(gate_status h) $(grep -c '^I ' h)"
"${record[@]}" -o h -I 20 | head -n 1 >/dev/null
check_eq "one with no end stops there, and is cut short" "0 1" "${PIPESTATUS[0]} $(gate_status h)"

# interrupt FLAG...: print the exit status and that of a gate.
interrupt()
{
	rm -f i ready
	"${record[@]}" -q -I 20 -o i "$@" &
	wait_for has_intervals 2 i
	[[ $* != *ready* ]] || wait_for test -e ready
	kill -TERM $!
	wait $!
	echo "$? $(gate_status i)"
}

graceful=(sh -c 'trap "exit 0" TERM; : >ready; while :; do sleep 0.05; done')
check_eq "a signal is the proper end of a run that has no other" "0 0" "$(interrupt)"
check_eq "but not before --timeout" "0 1" "$(interrupt --timeout 600000)"
check_eq "nor before --interval-count" "0 1" "$(interrupt --interval-count 100000)"
check_eq "nor for a workload, though it exits with 0" "0 1" "$(interrupt "${graceful[@]}")"
check_eq "nor in the first of three runs" "0 1" "$(interrupt -r 3 "${graceful[@]}")"

run "${record[@]}" -o t -D 70 --timeout 50 -r 3 -- sleep 600
check_eq "--timeout is no failed run" "143 3 0" "$status $(grep -c '^E ' t) $(gate_status t)"
check_match "so the mean is of all three" '\(3 runs\)' "$err"
run "${record[@]}" -o t --timeout 60000 -r 3 -- sh -c 'kill -TERM $$'
check_eq "another's SIGTERM is" "143 1 1" "$status $(grep -c '^E ' t) $(gate_status t)"

# usage COMMAND...: how many of the lines for elapsed, user and system time there are.
usage()
{
	"$@" 2>&1 | grep -cE 'seconds (time elapsed|user|sys)$'
}

check_eq "a whole run has its CPU time" 3 "$(usage "${record[@]}" -o u sleep 0.45)"
check_eq "also in a replay" 3 "$(usage "$PSTAT_READ" report u)"
check_eq "a window of it has none" 1 "$(usage "$PSTAT_READ" report --time ,0.3 u)"
check_eq "nor have its first intervals" 1 "$(usage "$PSTAT_READ" report --interval-count 1 --summary u)"
check_eq "nor a count that began late" 1 "$(usage "${record[@]}" -o u -D 50 sleep 1)"
check_eq "or ended early" 1 "$(usage "${record[@]}" -o u -I 20 --interval-count 1 --summary sleep 1)"
finish
