#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Without amd_umc, traffic comes from the kernel's amd_df, whose events outnumber its counters:
# 48 on 16 for Zen 4, and 8 on 4 for Zen 2.
# guest: --board zen4 --cpus 4 --sockets 2
# guest: --board zen2 --cpus 4 --sockets 2

# shellcheck source=selftests/live/lib/live.sh
. "$(dirname "$0")/lib/live.sh"

need_board
uncore_load

# Show the PMUs that a kernel before 6.7 has.
devices=/sys/bus/event_source/devices
mkdir "$tmp/devices"
for pmu in "$devices"/*; do
	[[ $pmu == */amd_umc* ]] || ln -s "$(realpath "$pmu")" "$tmp/devices"
done
must mount --bind "$tmp/devices" $devices
at_exit "umount $devices"

# An event would miss a step while it waits for a counter, so these are rates over the time counted.
for source in module direct; do
	run "$PSTAT_READ" --source $source -a --per-socket -x, --metric-only sleep 1.5
	check_near "$source: each socket's MiB/s" "8000 8000" "$(columns mib_per_s <<<"$err")" 10%
	[ "$PSTAT_BOARD" = zen2 ] ||
		check_near "$source: read and written" "6400 1600 6400 1600" \
			"$(columns "read_mib write_mib duration" <<<"$err" | awk '{ print $1 / $3, $2 / $3 }')" 10%
done
finish
