#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Without permission the reader says what to do; CAP_PERFMON is enough for the module.

# shellcheck source=selftests/live/lib/live.sh
. "$(dirname "$0")/lib/live.sh"

need_board
uncore_load

paranoid=/proc/sys/kernel/perf_event_paranoid
at_exit "echo $(<"$paranoid") >$paranoid"
echo 3 >"$paranoid"

nobody=(setpriv --reuid=65534 --regid=65534 --clear-groups)
perfmon=("${nobody[@]}" --inh-caps=+perfmon --ambient-caps=+perfmon)
once=(-I 100 --interval-count 1)

for source in auto module direct; do
	run "${nobody[@]}" "$PSTAT_READ" --source "$source" "${once[@]}"
	check_eq "$source: exit status" 1 "$status"
	check_match "$source: the fix" 'sudo|root|CAP_' "$err"
	check_eq "$source: no table" "" "$out"
done

run "${perfmon[@]}" "$PSTAT_READ" "${once[@]}"
check_match "CAP_PERFMON gets the whole table" 'Read MiB.*Backend Bound' "$out"

run "${perfmon[@]}" "$PSTAT_READ" "${once[@]}" -e '{cycles,instructions}'
check_match "a run that the module cannot serve needs the setting" '^1 .*perf_event_paranoid=2' "$status $err"
check_no_match "and the module is not offered" module "$err"
run setpriv --bounding-set -perfmon,-sys_admin "$PSTAT_READ" "${once[@]}"
check_match "root in a container is not told to be root" '^1 .*container' "$status $err"
echo 2 >"$paranoid"
run "${perfmon[@]}" "$PSTAT_READ" --source direct "${once[@]}"
check_match "and, at perf_event_paranoid 2, the direct source" 'Read MiB.*Backend Bound' "$out"
finish
