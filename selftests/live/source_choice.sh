#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# --source auto takes the module when it can serve the whole run, and -v says which.

# shellcheck source=selftests/live/lib/live.sh
. "$(dirname "$0")/lib/live.sh"

need_board

once=(-v -I 100 --interval-count 1)

run "$PSTAT_READ" "${once[@]}" -e cycles
check_match "without the module it is direct" 'direct.*not loaded' "$err"
run "$PSTAT_READ" --source module "${once[@]}" -e cycles
check_eq "and --source module fails" 1 "$status"
check_match "with the fix" 'insmod|modprobe' "$err"

uncore_load
run "$PSTAT_READ" "${once[@]}" -e cycles
check_match "with it, the module" 'module' "$err"
check_no_match "and not direct" 'direct' "$err"

board_set rate all 1b7:10001 30
board_set rate all 1b7:10002 70
run "$PSTAT_READ" -v -a -x, -o "$tmp/rows" -e cpu/event=0xb7,umask=1,offcore_rsp=0x10001,name=one/ \
	-e cpu/event=0xb7,umask=1,offcore_rsp=0x10002,name=two/ sleep 1
check_match "events that need config1 take the module too" 'source: module' "$err"
check_near "and each counts by its own" "0.03 0.07" \
	"$(for event in one two; do quotients "$(counts $event <"$tmp/rows")" "$(field $event 1 <"$tmp/rows")"; done)" 0.1%

mountpoint -q /sys/kernel/tracing || must mount -t tracefs tracefs /sys/kernel/tracing
run "$PSTAT_READ" -v -a -x, -e sched:sched_process_exec,cycles:D,duration_time -- sh -c '/bin/true; :'
check_match "so do a tracepoint, a pinned event and the duration" 'source: module' "$err"
check_eq "the shell and its command" 2 "$(counts sched:sched_process_exec <<<"$err")"
check_match "the duration" '^[1-9][0-9]{5,}$' "$(counts duration_time <<<"$err")"

run "$PSTAT_READ" "${once[@]}" -e cycles,user_time
check_match "a time from /proc does not" 'direct.*own clock' "$err"

# The same module under another release's number.
ours=$(</sys/module/pstat_uncore/version)
other=${ours//[0-9]/0}
LC_ALL=C sed "s/${ours//./\\.}\x00/$other\x00/g" "$PSTAT_KO" >"$tmp/other.ko"
uncore_unload
must insmod "$tmp/other.ko"
mismatch="pstat_uncore is $other, and this reader is $ours: load the module of this release"
run "$PSTAT_READ" -a -x, -r 2 -e cycles true
check_eq "beside another release's module it still counts" 0 "$status"
check_match "the cycles" '^[1-9][0-9]*$' "$(counts cycles <<<"$err")"
check_eq "and names both releases and the fix, once" 1 "$(grep -cF "$mismatch" <<<"$err")"
run "$PSTAT_READ" "${once[@]}" -e cycles
check_match "directly" 'source: direct' "$err"
run "$PSTAT_READ" --source module "${once[@]}" -e cycles
check_eq "--source module fails" 1 "$status"
check_match "with the same words" "$mismatch" "$err"
run "$PSTAT_READ" --source direct "${once[@]}" -e cycles
check_no_match "and --source direct has nothing to say of it" 'release' "$err"
finish
