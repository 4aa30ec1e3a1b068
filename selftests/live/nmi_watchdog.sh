#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The NMI watchdog is blamed when its counter would have avoided multiplexing.

# shellcheck source=selftests/live/lib/live.sh
. "$(dirname "$0")/lib/live.sh"

need_board
uncore_load

# The guest's own watchdog found no PMU at boot and cannot be turned on.
setting=/proc/sys/kernel/nmi_watchdog
echo 0 >"$tmp/nmi_watchdog"
must mount --bind "$tmp/nmi_watchdog" "$setting"
at_exit "umount $setting"

# check_unblamed NAME
check_unblamed()
{
	check_eq "$1: the run succeeds" "0 1" "$status $(grep -c 'seconds time elapsed' <<<"$err")"
	check_no_match "$1" watchdog "$err"
}

# Cycles and four general events just fit.
fitting=cycles,r10e,r2c2,r19c,r3079

run "$PSTAT_READ" -a -e "$fitting,r8a2" sleep 0.3
check_unblamed "multiplexing with the watchdog off"

echo 1 >"$tmp/nmi_watchdog"
board_set watchdog all 1
for source in module direct; do
	run "$PSTAT_READ" --source "$source" -a -e "$fitting" sleep 0.3
	check_match "$source: it holds the counter that was needed" 'nmi_watchdog' "$err"
done
run "$PSTAT_READ" -I 200 --interval-count 3
check_eq "the default table says so once" 1 "$(grep -c nmi_watchdog <<<"$err")"

run "$PSTAT_READ" -a -e cycles,r10e sleep 0.3
check_unblamed "there are counters to spare"
run "$PSTAT_READ" -a --td-level 2 sleep 0.3
check_unblamed "one more counter would not have been enough"
finish
