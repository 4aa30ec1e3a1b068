#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Where a container shows only some CPUs as online, both sources count just those.
# guest: --cpus 4 --threads 2

# shellcheck source=selftests/live/lib/live.sh
. "$(dirname "$0")/lib/live.sh"

need_board
uncore_load
online=/sys/devices/system/cpu/online
echo 0-1 >"$tmp/online"
must mount --bind "$tmp/online" $online
at_exit "umount $online"

for source in module direct; do
	run "$PSTAT_READ" --source "$source" -a -x, -e r7777 -- sh -c "echo all 7777 1000 >$board/step"
	check_eq "$source" 2000 "$(counts r7777 <<<"$err")"
done
finish
