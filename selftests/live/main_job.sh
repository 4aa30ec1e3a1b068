#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# insmod, then pstat-read -I 500: a line per interval, over netlink.
# guest: --kernel 5.10
# guest: --kernel 6.1
# guest: --kernel 6.12
# guest: --kernel newest
# guest: --kernel debug

# shellcheck source=selftests/live/lib/live.sh
. "$(dirname "$0")/lib/live.sh"

need_board
need_command strace
uncore_load

run "$PSTAT_READ" -I 500 --interval-count 4
rows=$(table_rows <<<"$out")
check_eq "exit status" 0 "$status"
check_eq "nothing is missing, so stderr is empty" "" "$err"
check_eq "the header" "# time Read MiB/s Write MiB/s MiB/s Busy Busy GHz IPC Retiring \
Bad Speculation Frontend Bound Backend Bound" "$(head -n 1 <<<"$out" | tr -s ' ')"
check_eq "four lines" 4 "$(wc -l <<<"$rows")"
# This guest's clock is noisy; exact_rates.sh holds each line to the printed digit.
check_near "MiB/s read and written" "6400 1600" \
	"$(awk '{ r += $2; w += $3 } END { print r / NR, w / NR }' <<<"$rows")" 10%
check_near "IPC" 1.10 "$(awk '{ print $7 }' <<<"$rows")" 0.1

must strace -f -o "$tmp/calls" -e trace=socket,perf_event_open \
	"$PSTAT_READ" -I 100 --interval-count 2 -o "$tmp/table"
check_match "it speaks generic netlink" 'socket\(AF_NETLINK.*NETLINK_GENERIC' "$(<"$tmp/calls")"
check_lacks "it opens no counter itself" perf_event_open "$(<"$tmp/calls")"
finish
