#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# On busy CPUs readings come late. A short run's figures are then right, or they are marked.
# guest: --cpus 4 --sockets 2 --dies 2 --counters 8

# shellcheck source=selftests/live/lib/live.sh
. "$(dirname "$0")/lib/live.sh"

need_board
board_load cas=1
uncore_load
for cpu in 0 1 2 3; do
	taskset -c $cpu sh -c 'while :; do :; done' &
	at_exit "kill $!"
done

# Each socket sees the whole traffic, and Linux 6.1 takes each of QEMU's dies for one.
sockets=$(sort -u /sys/devices/system/cpu/cpu[0-9]*/topology/core_siblings_list | wc -l)

# wrong ID=VALUE...: of the flat records on stdin, the unmarked figures that are over 3% off.
wrong()
{
	columns "doubtful ${*%=*}" | awk -v expected="${*#*=}" '
		BEGIN { n = split(expected, want, " ") }
		!$1 { for (i = 1; i <= n; i++) if (($(i + 1) / want[i] - 1) ^ 2 > 0.03 ^ 2) print $(i + 1) }
		END { if (!NR) print "no record" }'
}

for source in module direct; do
	for round in $(seq $((${PSTAT_LONG:-0} ? 8 : 2))); do
		# These controllers, unlike the registers, are never behind the clock.
		run "$PSTAT_READ" --source "$source" --timeout 200 --topdown -x, --metric-only \
			-e cpu-clock,cycles,instructions,uncore_imc/cas_count_read/,uncore_imc/cas_count_write/
		note "$(tail -n 1 <<<"$out")"
		check_eq "$source, round $round" "" \
			"$(wrong mib_per_s=$((8000 * sockets)) cpus_utilized=4 ghz=1 ipc=1.1 backend_bound=45 <<<"$out")"
	done
done
finish
