#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# With no session and no open event, the module runs no timer, no work and no thread.

# shellcheck source=selftests/lib/board.sh
. "$(dirname "$0")/../lib/board.sh"

need_board
need_command perf
uncore_load

tracing=/sys/kernel/tracing
mountpoint -q $tracing || must mount -t tracefs tracefs $tracing
at_exit "echo >$tracing/set_event"

# Print what the module does while a command runs. Its threads are
# woken as they start and end, whether or not they have anything to read.
activity()
{
	echo >$tracing/trace
	echo workqueue:workqueue_execute_start sched:sched_wakeup timer:hrtimer_expire_entry \
		>$tracing/set_event
	"$@" >/dev/null 2>&1
	echo >$tracing/set_event
	grep -Eo 'function (poll_counters|watchdog_work|hotplug_work)|sampler_timer|comm=pstat/[0-9]+' \
		$tracing/trace | sort -u
}

check_eq "after loading" "" "$(activity sleep 1.5)"
check_match "a perf event has it poll" poll_counters \
	"$(activity perf stat -a -e pstat_uncore/data_reads/ sleep 1.5)"
check_match "a session runs its timers" sampler_timer \
	"$(activity "$PSTAT_READ" --source module -I 100 --interval-count 3)"
check_eq "after both" "" "$(activity sleep 1.5)"
check_lacks "no thread is left" '^pstat/' "$(cat /proc/[0-9]*/comm 2>/dev/null)"

uncore_unload
board_set device 0x4660
uncore_load
check_eq "64-bit registers need no polling" $'comm=pstat/0\nsampler_timer' \
	"$(activity "$PSTAT_READ" --source module -C 0 -e pstat_uncore/data_reads/ -I 400 --interval-count 2)"
finish
