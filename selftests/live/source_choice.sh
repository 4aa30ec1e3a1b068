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

run "$PSTAT_READ" "${once[@]}" -e cycles,cpu/event=0xb7,umask=1,offcore_rsp=0x10001/
check_eq "an event that needs config1 is counted" 0 "$status"
check_match "by the direct source" 'direct.*config1' "$err"
finish
