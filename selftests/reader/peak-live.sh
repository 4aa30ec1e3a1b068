#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A live run holds its traffic against the peak, and hands that to recordings and to Prometheus.

# shellcheck source=selftests/lib/calibration.sh
. "$(dirname "$0")/../lib/calibration.sh"

# Each socket moves 250 MiB/s.
machine GenuineIntel 6 0x8f 8086:09a2 2
slots_core 2
controllers uncore_imc 2 0,3 cas 0x05 0xcf 0xf0
ids="percent_of_peak peak_mib_per_s peak_basis"

check_eq "--peak is the whole machine's" "25 2000 given" "$(figures "$ids" --peak 2000)"
check_eq "so -C on one socket takes half" "25 1000 given" "$(figures "$ids" --peak 2000 -C 4)"
check_eq "the traffic is counted for it" "25" "$(figures percent_of_peak --peak 2000 -e page-faults)"
check_eq "a formula can use it" "1500" "$(figures room --peak 2000 --metric 'room=#peak_mib_per_s - mib_per_s')"
run "${reader[@]}" -a --topdown --peak auto true
check_match "with none to be had, the run goes on and says why" \
	'^0 .*left out: percent_of_peak \(.*--calibrate' "$status $err"
run "${reader[@]}" -a -M percent_of_peak true
check_match "unless -M has asked for it" '^1 .*there is no percent_of_peak: .*--calibrate' "$status $err"

for store in cpu socket machine; do
	run "${reader[@]}" record -o run.data --store $store -a --topdown --peak 600 true
	check_match "--store $store: saturated" 'Memory is saturated: 83% of the given peak' "$err"
	check_eq "and so is the replay" "$(tail -n 2 <<<"$err")" "$("$PSTAT_READ" report run.data | tail -n 2)"
done
check_eq "another peak can be tried on it" "50" \
	"$("$PSTAT_READ" report --peak 1000 -x, --metric-only run.data | pick_columns percent_of_peak)"
run "$PSTAT_READ" report --per-channel run.data
check_match "--store has lost the channels" '^1 .*--store machine has added the memory controllers up' "$status $err"
"${reader[@]}" record -q -o run.data -a true
check_eq "which any other recording has" "S0-imc_0 125; S0-imc_1 125; S1-imc_0 125; S1-imc_1 125" \
	"$("$PSTAT_READ" report --per-channel -x, --metric-only run.data | pick_columns "channel mib_per_s")"
check_match "JSON has the key" '^\{"time".*"channel" : "S1-imc_1", "read_mib" : 100.0' \
	"$("$PSTAT_READ" report --per-channel -j --metric-only run.data)"
run "$PSTAT_READ" report -x, --metric-only - < <("$PSTAT_READ" report --per-channel -j run.data)
check_eq "read back, one channel's row does not pass for the machine's" "1 " "$status $out"

# The first socket's CPUs read 6,000 MiB/s, and the second's 15,000.
two_nodes
slots_core 2
controllers uncore_imc 2 0,3 cas 0x05 0xcf 0xf0
calibrate --
check_eq "--peak auto takes the calibration" "21000 calibrated" "$(figures "peak_mib_per_s peak_basis" --peak auto)"
run "${reader[@]}" -a --topdown --peak auto true
check_match "and says so" 'the peak is 21000 MiB/s, as calibrated' "$err"
check_eq "each socket has its nodes' part" "S0 6000; S1 15000" "$(figures "socket peak_mib_per_s" --peak auto --per-socket)"
check_eq "also under -C" 15000 "$(figures peak_mib_per_s --peak auto -C 4)"
check_eq "a pipe gets none of it unasked" absent "$(figures percent_of_peak)"
check_match "info has it" '^Peak +21000 MiB/s, calibrated$' "$("${reader[@]}" info)"
"${reader[@]}" record -q -o run.data --store socket -a true
rm -r "$XDG_STATE_HOME"
check_eq "a recording keeps it even so" "S0 6000; S1 15000" \
	"$("$PSTAT_READ" report --peak auto --per-socket -x, --metric-only run.data 2>/dev/null |
		pick_columns "socket peak_mib_per_s")"

machine GenuineIntel 6 0x97 8086:4660 1
slots_core 2 cpu_core 0-1
small_core cpu_atom 2-5 1000 "0xc2 0x0" "0x71 0x0" "0x74 0x0"
run "${reader[@]}" -a --topdown true
check_eq "kinds of core that agree share a verdict" 1 "$(grep -c bottleneck <<<"$err")"
rate 0x71 4000000000
rate 0x74 3000000000
run "${reader[@]}" -a --topdown true
check_match "and else have one each" 'front end .*40.0% of slots on cpu_atom.*\|.*back end .*45.0% of slots on cpu_core' \
	"$(grep bottleneck <<<"$err" | paste -sd '|')"

# exported FLAG...: the file after one interval, on a clock that runs.
exported()
{
	"${reader[@]}" --prometheus pstat.prom -I 300 -q "$@" -- \
		sh -c 'until cat pstat.prom 2>/dev/null; do sleep 0.05; done' 2>/dev/null
}

rm "$counters/still"
machine AuthenticAMD 0x19 0x11 1022:14a4 2
zen_core 6
umc 0 0 400 100
umc 1 3 200 50
check_lacks "Prometheus gets no peak unasked" peak "$(exported)"
check_match "and else has it in bytes, by socket" \
	'^pstat_memory_peak_bytes_per_second\{basis="given",socket="S1"\} 1048576000\.' \
	"$(exported --peak 2000 --per-socket)"

# An interval that was read late is doubtful, and has no percentage.
has_percent()
{
	percent=$(exported --peak 2000 | sed -n 's/^pstat_memory_percent_of_peak{basis="given"} //p')
	[ -n "$percent" ]
}

wait_for has_percent
check_near "with the share of it" 37.5 "$percent" 2%
finish
