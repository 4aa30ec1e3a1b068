#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A live run opens and prints what the released reader did, but for the listed corrections.

# shellcheck source=selftests/lib/sysfs.sh
. "$(dirname "$0")/../lib/sysfs.sh"
# shellcheck source=selftests/lib/released.sh
. "$selftests/lib/released.sh"

# count FLAG...: the figures less the workload's CPU time, and the events opened on CPU 0 and 5.
count()
{
	: >"$counters/opened"
	"${reader[@]}" -a --log-fd 1 "$@" true | grep -Ev 'seconds (user|sys)$'
	echo "ended with ${PIPESTATUS[0]}"
	awk '$3 ~ /=[05]$/ { print $3, $1, $2 }' "$counters/opened" | sort | paste -s -d ';'
}

runs()
{
	local flags

	for flags in '' '-x,' --topdown '--td-level 2 --no-metric-only' '--td-level 0 -j --metric-only' \
		'--per-socket --topdown -x, --metric-only' '-C 3-5 --topdown' \
		'-e cs,instructions --td-level 2 -x,' '-e {cycles,instructions}:u,r1c2,data_reads -j' \
		'-e topdown-retiring -x,' '-e cpu/event=0xc0,name=x/k,LLC-loads -x,' '-e cyles' \
		'-e cycles:p' '-e cpu/cycles'; do
		# shellcheck disable=SC2086 # a list of words
		transcribe "$flags" count $flags
	done
	transcribe 'list raw' "${reader[@]}" list raw
}

prepare_expected
for cpu in 2a:sandybridge 3e:ivybridge 3f:haswell 4f:broadwell 55:skylake; do
	machine GenuineIntel 6 "0x${cpu%:*}" 8086:2f00 2
	four_wide_core 0x3
	controllers uncore_imc 2 0,3 cas 0x04 0x03 0x0c
	check_transcript "live-${cpu#*:}" runs
done

machine GenuineIntel 6 0x8f 8086:09a2 2
slots_core 2
controllers uncore_imc 2 0,3 cas 0x05 0xcf 0xf0
check_transcript live-sapphirerapids runs
check_transcript live-list transcribe list "${reader[@]}" list

machine GenuineIntel 6 0x97 8086:4660 1
slots_core 2 cpu_core 0-1
small_core cpu_atom 2-5 1000 "0xc2 0x0" "0x71 0x0" "0x74 0x0"
controllers uncore_imc_free_running 2 0 free_running
check_transcript live-alderlake runs

machine AuthenticAMD 25 0x11 1022:14a4 2
zen_core 6
put $cpus/smt/active 1
check_transcript live-zen4 runs
finish
