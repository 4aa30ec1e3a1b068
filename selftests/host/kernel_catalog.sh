#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What the kernel's own catalogue gives on CPUs that the board does not model, and what it leaves
# as it is.

# shellcheck source=selftests/lib/catalog.sh
. "$(dirname "$0")/../lib/catalog.sh"

need_checkout
PSTAT_CATALOG=$KSRC/tools/perf/pmu-events/arch
level1=(retiring bad_speculation frontend_bound backend_bound)

# neoverse MIDR EXTRA: of 10 billion slots a second, 1.5 are lost in the front end and 4.5 in the
# back end. Three operations in four retire. EXTRA is added to the counts of empty slots.
neoverse()
{
	arm_machine "$1"
	rate 0x3e $((1500000000 + $2))
	rate 0x3d 4500000000
	rate 0x3f $((6000000000 + $2))
	rate 0x3a 3000000000
	rate 0x3b 4000000000
	rate 0x10 20000000
}

# A mispredicted branch in 100 cycles moves 1 point from the front end and 3 from the back end.
# Before r0p3, the N2 counts one slot too many in each cycle.
for part in "V2 0x410fd4f0 0" "N2-r0p3 0x410fd493 0" "N2-r0p0 0x410fd490 2000000000"; do
	read -r name midr extra <<<"$part"
	neoverse "$midr" "$extra"
	count -j --metric-only --topdown
	check_eq "Neoverse $name" "30 14 14 42 false" "$(values "${level1[@]}" doubtful)"
done
run "${reader[@]}" info
check_match "info finds that topdown" '^Topdown level 1 +yes' "$out"

machine GenuineIntel 6 0x97 8086:4660 1
slots_core 2 cpu_core 0-1
all_formats
small_core cpu_atom 2-5 1000 "0xc2 0x0" "0x71 0x0" "0x74 0x0"
all_formats
printf '4 %s 22\n' 0x400 0x8{0..7}00 >"$counters/absent"
count --td-level 3
check_match "Alder Lake without slots says why its big cores have no tree" 'topdown of cpu_core \(the kernel refused' "$err"
check_lacks "and lists no rates of the tree's events" '[A-Z_]+\.[A-Z_]+.*/s' "$out"
rm "$counters/absent"

sapphire_rapids()
{
	machine GenuineIntel 6 0x8f 8086:09a2 2
	slots_core 2
	all_formats
}

sapphire_rapids
count -q -M TopdownL1,TopdownL2,TopdownL3
check_eq "Sapphire Rapids opens each event once" 1 \
	"$(opened 2-4 | tr , '\n' | grep . | sort | uniq -c | awk '{ print $1 }' | sort -u)"
check "and at most 57 for level 3" test "$(opened 1 | tr , '\n' | wc -l)" -le 57

# in_each_scope ID FIGURE: it is the same for the machine, a socket and the CPUs that count it.
in_each_scope()
{
	local scope

	for scope in -a --per-socket -A '-C 0-1'; do
		# shellcheck disable=SC2086 # a flag and its value
		count -x, --metric-only -M "$1" $scope
		check_eq "$1 with $scope" "$2" "$(pick_columns "$1" <<<"$out" | tr -s '; ' '\n' | grep -vx -- - | sort -u)"
	done
}

# Each CPU is busy for a quarter of the time, and each socket sleeps for a tenth. Its two CHAs run
# at 2 GHz, and hold a load for 200 of their cycles.
sapphire_rapids
rate 0x300 600000000
reference_cycles cpu
pmu cstate_pkg
put "$pmu/cpumask" 0,3
event c6-residency 3 0 240000000
for n in 0 1; do
	device "uncore_cha_$n" 0,3 umask=config:8-15,32-63
	rate 0x1 2000000000
	rate 0xc817fe00000135 1000000
	rate 0xc817fe00000136 200000000
done
in_each_scope cpu_utilization 25
in_each_scope tma_info_system_cpu_utilization 0.25
in_each_scope c6_pkg_residency 10
in_each_scope uncore_frequency 2
in_each_scope uncore_freq 2
in_each_scope llc_demand_data_read_miss_latency 100

# same_without NAME FLAG...: the figures and the events are those of a run without a catalogue.
same_without()
{
	local without

	PSTAT_CATALOG=/none count -x, "${@:2}"
	without="$out $(opened 2-)"
	count -x, "${@:2}"
	check_eq "$1 is as without the catalogue" "$without" "$out $(opened 2-)"
}

same_without "the default run"
same_without "level 2" --td-level 2
same_without "level 0" --td-level 0

machine GenuineIntel 6 0x7e 8086:8a12 1
slots_core 1
all_formats
rate 0xc5 30000000
rate 0x10401c3 5000000
count -j --metric-only --td-level 2
check_eq "Ice Lake gains level 2 below the level 1 that it had" "31 7 17 45 6 1" \
	"$(values "${level1[@]}" branch_mispredict machine_clears)"

machine AuthenticAMD 25 0x11 1022:14a4 1
zen_core 6
put $cpus/smt/active 1
count -x, --metric-only --td-level 2
check_match "Zen 4's new columns come after the old" ',backend_bound,smt_contention,heavy_operations,' "$out"
machine AuthenticAMD 25 0x30 1022:14a4 1
zen_core 6
count -e ls_any_fills_from_sys.ext_cache_local
check_eq "model 0x30 has Zen 3's events, whatever the mapfile says" "0 0x444" "$status $(opened 3)"
finish
