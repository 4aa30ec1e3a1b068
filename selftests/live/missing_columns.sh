#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Columns that the machine cannot fill are left out, with the reason.

# shellcheck source=selftests/live/lib/live.sh
. "$(dirname "$0")/lib/live.sh"

need_board

once=(-I 100 --interval-count 1)

run "$PSTAT_READ" "${once[@]}"
check_eq "without the module: exit status" 0 "$status"
check_lacks "no bandwidth column" MiB "$out"
check_match "the core's columns stay" 'IPC.*Retiring' "$out"
check_match "the fix is to load it" 'insmod|modprobe' "$err"

board_set device 0x1234
uncore_load
run "$PSTAT_READ" --source module "${once[@]}"
check_eq "on an unknown bridge: exit status" 0 "$status"
check_lacks "no bandwidth column" MiB "$out"
check_match "the module serves the core's columns" 'IPC.*Retiring' "$out"
check_match "the reason" 'bridge' "$err"
check_no_match "no advice to load what is loaded" 'insmod|modprobe' "$err"
check_eq "in one line" 1 "$(grep -vc 'a gap' <<<"$err")"
finish
