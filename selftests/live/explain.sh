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
			sh -c "echo >>runs; exec ./$program 900" </dev/null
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
[ "$PSTAT_BOARD" = sapphirerapids ] || finish

run ./pstat-read report --no-metric-only -x, tma_dram_bound.data
check_match "nothing is counted below another node" '^<not counted>,,ICACHE_DATA.STALLS,' "$out"
check_match "and level 1 all the time" ',topdown-be-bound,[0-9]+,100\.00,' "$out"
run ./pstat-read report tma_dram_bound.data
check_match "the traffic is held against the peak" 'only 20% of the given peak, so the stalls come from latency' "$out"
PSTAT_CATALOG=/nonexistent profile --explain ./planted1 400
check_eq "without a catalogue it ends at level 2" memory_bound "$(first finding)"
make_cgroup shop
sh -c "echo 0 >$cgroups/shop/cgroup.procs; exec ./planted2 600000" &
pid=$!
disown $pid
wait_for is_named $pid planted2
for target in "-p $pid" "-G shop" -a; do
	# shellcheck disable=SC2086 # a flag and its value
	profile --explain $target --timeout 700
	check_eq "${target% *} has the node, the function and whose that is" "branch_mispredict seldom planted2" \
		"$(first finding symbol comm)"
done
check_eq "the machine's also has the pid" $pid "$(first pid)"
finish
