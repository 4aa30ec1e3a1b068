#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A vendor's name opens the event that its entry describes, on the PMUs that have it.

# shellcheck source=selftests/lib/catalog.sh
. "$(dirname "$0")/../lib/catalog.sh"

# opens NAME "TYPE CONFIG CONFIG1 MODES"
opens()
{
	count -x, -e "$1"
	check_eq "$1" "0 $2" "$status $(opened 2-4,7)"
}

otter
opens loads.miss "4 0x20d1 0x0 uk"
check_match "its count" '^6000,,loads.miss,' "$out"
opens Loads.MISS:u "4 0x20d1 0x0 u"
opens cpu/LOADS.MISS/k "4 0x20d1 0x0 k"
opens cpu/loads.miss,cmask=2,inv/ "4 0x28020d1 0x0 uk"
opens cpu/umask=0x1,loads.miss/ "4 0x1d1 0x0 uk"
opens loads.miss/cmask=3/u "4 0x30020d1 0x0 u"
opens flushes.count "4 0xc8401c3 0x0 uk"
opens offcore.reads "4 0x1b7 0x3fbfc00001 uk"
opens fetch.late "4 0x1c6 0x11 uk"
opens cpu_clk_unhalted.thread "4 0x3c 0x0 uk"
opens UNC_M_LINES.READ "10 0xcf05 0x0 uk,11 0xcf05 0x0 uk"
check_match "two controllers on two sockets, in its unit" \
	"^$((4 * 100 << 20)),Bytes,UNC_M_LINES.READ," "$out"
opens imc_1/unc_m_lines.read/ "11 0xcf05 0x0 uk"

count -e loads.mis
check_match "the nearest names" "^2 .*did you mean 'loads.miss' or 'loads.hit'\?" "$status $err"
count -e offcore
check_match "and those that hold the text" "^2 .*did you mean 'offcore.reads'\?" "$status $err"
count -e unc_cha_ticks
check_match "a PMU that is not there" '^1 .*does not show the PMU uncore_cha' "$status $err"
rm $pmus/cpu/format/frontend
count -e fetch.late
check_match "a term that the kernel lacks" "^2 .*cpu has no event or term 'frontend'" "$status $err"

run "${reader[@]}" list 'no cache'
check_eq "list searches descriptions" "NAME loads.miss" "$(cut -d ' ' -f 1 <<<"$out" | xargs)"
run "${reader[@]}" list UNC_
check_eq "and has only what is there" "NAME unc_m_lines.read" "$(cut -d ' ' -f 1 <<<"$out" | xargs)"
run "${reader[@]}" list -j caches
check_eq "a group and its metrics" \
	"tma_sampled metric miss_ratio metric misses_per_%_kernel metric Caches group" "$(values name kind)"
run "${reader[@]}" list -j flushes.
check_match "-j has the encoding" '"pmu" : "cpu", "encoding" : "event=0xc3,umask=0x1,cmask=0xc,edge=0x1,inv=0x1"' "$out"

# The first row of the mapfile that matches wins, and a stepping is a part of the id.
for stepping in 3:0x111 4:0x20d1; do
	machine GenuineIntel 6 0xe0 8086:09a2 1
	big_core
	sed "s/^flags/stepping\t: ${stepping%:*}\n&/" "$tmp/cpuinfo" >"$tmp/stepped"
	cat "$tmp/stepped" >"$tmp/cpuinfo"
	opens loads.miss "4 ${stepping#*:} 0x0 uk"
done

machine GenuineIntel 6 0xe2 8086:4660 1
big_core cpu_core 0-1
rate 0x20d1 300000000
core cpu_atom 2-5 1000000000 800000000
rate 0x8d1 100000000
count -x, -e loads.miss,loads.split
check_eq "each kind of core has its own" \
	"600000000,cpu_core/loads.miss/ 400000000,cpu_atom/loads.miss/ 0,cpu_core/loads.split/" \
	"$(cut -d , -f 1,3 <<<"$out" | xargs)"
count -j --metric-only -M miss_rate
check_eq "and its own formula" "cpu_core 0.1 cpu_atom 0.25" "$(values pmu miss_rate)"
pmu msr
event tsc 0x0 0x0 1000
count -j --metric-only -M small,all --metric 'small=msr@tsc\,cpu=cpu_atom@' --metric all=TSC
check_eq "cpu= narrows an event to some CPUs" "4000 6000" "$(values small all)"

machine GenuineIntel 6 0xef 8086:09a2 1
big_core
count -e loads.miss
check_match "a newer CPU" '^2 .*no events or metrics for the CPU GenuineIntel-6-EF-0: name a newer' "$status $err"

otter
mv "$PSTAT_CATALOG" "$tmp/else [where]"
for flags in '-e loads.miss' '-M miss_ratio' '--metric x=loads.miss'; do
	# shellcheck disable=SC2086 # a flag and its value
	count $flags
	check_match "$flags without a catalogue" "^2 .*need the catalogue.*'make catalog'.*--catalog" "$status $err"
done
count -x, -e cycles
check_eq "other events need none" "0 12000000000" "$status ${out%%,*}$err"
count -x, --catalog "$tmp/else [where]" -e loads.miss
check_eq "--catalog comes before the environment" "0 6000" "$status ${out%%,*}"
finish
