#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The direct source's ways of sparing interrupts outlast a competitor, hotplug and a real-time task.
# guest: --cpus 4 --threads 2

# shellcheck source=selftests/live/lib/live.sh
. "$(dirname "$0")/lib/live.sh"

need_board
need_command perf chrt taskset
at_exit "set_online 3 1"
board_set rate all 7778 1000 whole
fitting=cpu-clock,r7777,r7778

# begin EVENTS
begin()
{
	: >"$tmp/rows"
	in_background --source direct -a -A -x, -I 200 -o "$tmp/rows" -e "$1"
	pass_intervals 1
}

# rows EVENT: those of CPU 3.
rows()
{
	grep ",CPU3,.*,$1," "$tmp/rows"
}

has_intervals()
{
	[ "$(rows r7777 | wc -l)" -ge "$1" ]
}

pass_intervals()
{
	wait_for has_intervals $(($(rows r7777 | wc -l) + $1))
}

# A step in an interval that is scaled would be scaled too, so it keeps away from those.
step()
{
	pass_intervals 3
	board_set step all 7777 1000
	pass_intervals 2
}

# end NAME STEPS
end()
{
	stop_reader INT
	check_eq "$1: each step is counted once on each CPU" "0 $(($2 * 4000))" \
		"$status $(counts r7777 <"$tmp/rows" | sum)"
}

# It pins three of the four counters, which two events can share only if they are apart.
begin "$fitting"
board_set step all 7777 1000
pass_intervals 2
perf stat -a -o /dev/null -e r1:D,r2:D,r3:D -- sh -c "touch $tmp/came; until [ -e $tmp/go ]; do sleep 0.1; done" &
competitor=$!
wait_for test -e "$tmp/came"
pass_intervals 4
shared=$(rows r7778 | tail -n 1) clock=$(rows cpu-clock | tail -n 1)
touch "$tmp/go"
wait "$competitor"
step
end "a competitor" 2
check_match "beside it, the events take turns" '^[1-8][0-9]\.' "$(field r7778 2 <<<"$shared")"
check_near "and are scaled to their rate" 1 \
	"$(awk -F, '{ print $3 * $7 / 100 / $6 }' <<<"$shared")" 0.1%
check_eq "while a software event counts all the time" 100.00 "$(field cpu-clock 2 <<<"$clock")"

begin "$fitting"
set_online 3 0
pass_intervals 1
set_online 3 1
step
end "hotplug" 1

# Five events do not fit, so each CPU is read by a thread. Nothing else gets to run on CPU 3.
limit=/proc/sys/kernel/sched_rt_runtime_us
at_exit "echo $(<$limit) >$limit"
echo -1 >$limit
taskset -c -p 0-2 $$ >/dev/null
: >"$tmp/rows"
taskset -c 0-3 env --default-signal "$PSTAT_READ" --source direct -a -A -x, -I 200 -o "$tmp/rows" \
	-e "$fitting,r1,r2,r3" &
reader=$!
pass_intervals 1
check_eq "there is a thread on each CPU" "0 0-3 1 2 3" \
	"$(awk '/^Cpus_allowed_list/ { print $2 }' /proc/$reader/task/*/status | sort | xargs)"
taskset -c 3 chrt -f 50 sh -c "touch $tmp/held; while :; do :; done" &
at_exit "kill $!"
wait_for test -e "$tmp/held"
pass_intervals 3
check_near "a CPU that a real-time task holds is still read" 1 \
	"$(rows r7778 | tail -n 1 | awk -F, '{ print $3 * $7 / 100 / $6 }')" 0.1%
stop_reader INT
check_eq "and the run ends" 0 "$status"
finish
