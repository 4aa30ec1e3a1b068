#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A reader that serves Prometheus picks up a driver that is loaded after it has started.

# shellcheck source=selftests/live/lib/live.sh
. "$(dirname "$0")/lib/live.sh"

need_board
file=$tmp/pstat.prom

in_background --prometheus "$file" -q -I 200 2>"$tmp/notes"
at_exit "kill $reader 2>/dev/null"
wait_for grep -qs '^pstat_topdown' "$file"
check_lacks "at first there is no bandwidth" '^pstat_memory' "$(<"$file")"
must modprobe intel-uncore
wait_for grep -q '^pstat_memory_bytes_total.* [1-9]' "$file"
check_match "the fresh start is noted" 'starts afresh' "$(<"$tmp/notes")"
stop_reader TERM
check_eq "it ends as usual" "0 notes" "$status $(ls "$tmp")"
finish
