#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# --explain finds a planted bottleneck's node and function in one run, and counts only below that node.
# guest: --icount
# guest: --board sapphirerapids --icount
# guest: --board zen4 --icount
# guest: --board alderlake --cpus 4

# shellcheck source=selftests/live/lib/tree.sh
. "$(dirname "$0")/lib/tree.sh"
# shellcheck source=selftests/lib/owners.sh
. "$(dirname "$0")/../lib/owners.sh"
# shellcheck source=selftests/lib/profile.sh
. "$(dirname "$0")/../lib/profile.sh"

need_board
need_vendor_events
helper=$PWD/helpers/two_functions table=$PWD/data/bottlenecks.txt
must cd "$tmp"
must ln -s "$PSTAT_READ" pstat-read
nr_planted=0

# plant EVENT...: for a program of its own, which is then $program.
plant()
{
	local event

	program=planted$((++nr_planted))
	must ln -s "$helper" $program
	board_set task_rate $program "${1%=*}" 0
	board_set task_rate $program "${1%=*}" "${1#*=}" "$("$helper")"
	for event in "${@:2}"; do
		board_set task_rate $program "${event%=*}" "${event#*=}"
	done
}

# try CORE CPU [PMU]
try()
{
	local core node percent sampled events

	while read -r core node percent sampled events; do
		[ "$core" = "$1" ] || continue
		# shellcheck disable=SC2086 # a list of words
		plant $events
		run taskset -c "$2" ./pstat-read record --explain -j --peak 40000 -o "$node.data" \
			sh -c "echo >>runs; exec ./$program ${PSTAT_MS:-900}" </dev/null
		json=$err
		check_eq "$core: $node is first, in its function" "$node seldom${3:+ $3}" "$(first finding symbol pmu)"
		check_near "$core: with its value" "$percent" "$(first percent)" 3
		check_match "$core: by samples of $sampled" "(^|/)$sampled" "$(first event)"
		check_eq "$core: the time itself goes elsewhere" often "$(values symbol kind=finding finding=cpu)"
		run "$PSTAT_READ" report -j "$node.data"
		check_eq "$core: the recording gives the same" "$(first text percent)" "$(json=$out first text percent)"
	done <"$table"
}

case $PSTAT_BOARD in
alderlake) try gracemont 3 cpu_atom; try goldencove 0 cpu_core ;;
sapphirerapids) try goldencove 0 ;;
*) try "$PSTAT_BOARD" 0 ;;
esac
check_eq "each command was run once" $nr_planted "$(wc -l <runs)"
finish
