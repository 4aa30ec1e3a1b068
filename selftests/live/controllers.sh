#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# AMD's controllers, HBM and RAPL on two sockets, through the kernel's perf core and both sources.
# The debug kernel has no cgroup events, which --top needs.
# guest: --kernel 6.12 --board sapphirerapids --cpus 4 --sockets 2
# guest with --all: --kernel 6.1 --board sapphirerapids --cpus 4 --sockets 2

# shellcheck source=selftests/live/lib/live.sh
. "$(dirname "$0")/lib/live.sh"
# shellcheck source=selftests/lib/screen.sh
. "$selftests/lib/screen.sh"

need_board
cp /proc/cpuinfo "$tmp/cpuinfo"
must mount --bind "$tmp/cpuinfo" /proc/cpuinfo
at_exit 'umount /proc/cpuinfo'

# 1,000 MiB read and 250 written, on each socket.
traffic="echo 16384000 >$board/data_reads/step; echo 4096000 >$board/data_writes/step"

# machine VENDOR FAMILY MODEL MEMORY
machine()
{
	printf 'vendor_id\t: %s\ncpu family\t: %d\nmodel\t\t: %d\n' "${@:1:3}" >"$tmp/cpuinfo"
	board_load memory="$4"
	uncore_load
}

# stepped SOURCE SCOPE IDS
stepped()
{
	"$PSTAT_READ" --source "$1" -a "$2" -x, --metric-only -e data_reads,data_writes sh -c "$traffic" 2>&1 |
		pick_columns "$3"
}

machine GenuineIntel 6 0x8f cas,hbm
imc_stop
for source in module direct; do
	check_eq "$source: DDR and twice as much HBM" "S0 3000 750; S1 3000 750" \
		"$(stepped $source --per-socket "socket read_mib write_mib")"
	run "$PSTAT_READ" --source $source -a --power -x, --metric-only -e cs sleep 0.2
	check_match "$source: power has its columns" 'package_watts,dram_watts,package_joules,dram_joules' "$err"
	run "$PSTAT_READ" --source $source -a --power -j -e cs sleep 0.2
	check_near "$source: the joules are the board's watts over the time that they ran" "65 12" \
		"$(sed -n 's/.*"counter-value" : "\([^"]*\)".*power\/.*"event-runtime" : \([0-9]*\).*/\1 \2/p' <<<"$err" |
			awk '{ print $1 / $2 * 1e9 }')" 0.01%
done

# 16,000 MiB/s in all, and 130 W.
machine GenuineIntel 6 0x8f cas
keys "$PSTAT_READ --top --peak 32000" Enter
expect "--top has the share of the peak" '^DRAM .* (4[5-9]|5[0-5])%\?? of peak '
expect "and the watts below it" '^CPUs .* 1[23][0-9]\?? W, RAM 2[0-9]'
keys q
keys "clear; $PSTAT_READ --by process --td-level 2 --limit 2 -I 500 --interval-count 1" Enter
expect "--by keeps the traffic on its first line" '~[0-9.k]+\?? +\(unattributed\)'
check_match "and has level 2 on a second" '^# +Heavy% .* Core%$' "$screen"

machine AuthenticAMD 0x19 0x11 umc,df4
imc_stop
for source in module direct; do
	check_eq "$source: each UMC" "S0-umc_0 750 187.5; S0-umc_1 250 62.5; S1-umc_2 750 187.5; S1-umc_3 250 62.5" \
		"$(stepped $source --per-channel "channel read_mib write_mib")"
done

# The fabric's events take turns and would miss a step, so these are rates over the time counted.
machine AuthenticAMD 0x19 0x11 df4
run "$PSTAT_READ" -a --per-socket -x, --metric-only -e data_reads,data_writes sleep 2
check_near "Zen 4's fabric, with 48 events on 16 counters" "6400 1600 6400 1600" \
	"$(columns "read_mib write_mib duration" <<<"$err" | awk '{ print $1 / $3, $2 / $3 }')" 10%
machine AuthenticAMD 0x17 0x31 df1
run "$PSTAT_READ" -a --per-socket -x, --metric-only -e data_traffic sleep 2
check_near "Zen 2's, with 8 on 4" "8000 8000" "$(columns mib_per_s <<<"$err")" 10%

# Each step is a fifth of what the busier controller's counter takes before it stops for good.
machine AuthenticAMD 0x19 0x11 umc
imc_stop
for source in module direct; do
	rm -f "$tmp/rows"
	in_background --source $source -C 0 -I 50 -x, -e amd_umc/event=0x0a,rdwrmask=1/ -o "$tmp/rows"
	for _ in {1..8}; do
		wait_for has_lines 1 "$tmp/rows"
		imc_step data_reads $((2 ** 46))
		wait_for has_lines $(($(wc -l <"$tmp/rows") + 5)) "$tmp/rows"
	done
	stop_reader INT
	check_eq "$source: amd_umc counts on past 2^48" $((2 ** 49)) "$(cut -d , -f 2 "$tmp/rows" | sum)"
done
finish
