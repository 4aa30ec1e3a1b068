#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# --power gives watts and joules, and busy time is told from the clock as turbostat tells it.

# shellcheck source=selftests/lib/sysfs.sh
. "$(dirname "$0")/../lib/sysfs.sh"

power="package_watts dram_watts package_joules dram_joules"
busy=(-M 'busy_percent,busy_ghz,ghz')

# xeon PACKAGE_WATTS
xeon()
{
	machine GenuineIntel 6 0x8f 8086:09a2 2
	slots_core 2
	controllers uncore_imc 2 0,3 cas 0x05 0xcf 0xf0
	rapl 0,3 "$1" 12
	reference_cycles cpu
	rate 0 1000000000 1
}

xeon 65
check_eq "without the flag there is no power" "absent absent absent absent" "$(figures "$power")"
check_eq "with it, each socket is counted once" "130 24 130 24" "$(figures "$power" --power)"
check_eq "and has its own" "S0 65 12; S1 65 12" "$(figures "socket package_watts dram_watts" --power --per-socket)"
run "${reader[@]}" -a --topdown -x, --metric-only true
old=$(sed '1!d; s/,doubtful,gap$//' <<<"$err")
run "${reader[@]}" -a --topdown -x, --metric-only --power true
check_match "its columns come after the old ones" "^$old,${power// /,},doubtful,gap$" "$err"
run "${reader[@]}" -a --power -x, -e cycles true
check_match "rows have the watts beside the joules" '^130.00,Joules,power/energy-pkg/,.*,130.00,package_watts$' "$err"

run "${reader[@]}" record -o old.data -a --topdown --power true
check_match "totals have the joules" '^# +130.00 Joules in the package$' "$err"
check_eq "and replay so" "$(grep -v 'seconds [us]' <<<"$err" | grep .)" \
	"$("$PSTAT_READ" report old.data | grep -v 'seconds [us]' | grep .)"
xeon 70
"${reader[@]}" record -q -o new.data -a --power true
run "$PSTAT_READ" diff --fail-if 'package_joules>+7%' old.data new.data
check_eq "7.7% more energy trips a gate at 7%" 3 "$status"
run "$PSTAT_READ" diff --fail-if 'package_joules>+8%' --fail-if 'dram_watts>24.5' old.data new.data
check_eq "and passes one at 8%" 0 "$status"
"${reader[@]}" record -q -o plain.data -a true
run "$PSTAT_READ" report --power plain.data
check_match "a file without energy says so" '^0 .*left out: power .*record with --power' "$status $err"

check_eq "a quarter busy at 8 GHz is a mean of 2" "25 8 2" "$(figures "busy_percent busy_ghz ghz" "${busy[@]}")"
check_eq "neither is in a pipe unasked" "absent absent" "$(figures "busy_percent busy_ghz")"
run "${reader[@]}" -a -x, --metric-only -e cycles,ref-cycles,msr/tsc/ true
check_match "and ref-cycles keeps its rate there" '^time,duration,ref_cycles_per_s,[^,]*,ghz,doubtful' "$err"
rate 9 2412000000 0
check_eq "a CPU that is read a moment late is 100% busy" "100 0" "$(figures "busy_percent doubtful" "${busy[@]}")"
rate 9 3600000000 0
check_eq "but a count that cannot be is doubtful" "150 1" "$(figures "busy_percent doubtful" "${busy[@]}")"

machine GenuineIntel 6 0x97 8086:4660 1
slots_core 2 cpu_core 0-1
small_core cpu_atom 2-5 1000 "0xc2 0x0" "0x71 0x0" "0x74 0x0"
reference_cycles cpu_core cpu_atom
event aperf 1 0 1
event mperf 2 0 1
check_eq "each kind of core has its own" "cpu_core 25 8; cpu_atom 25 4" \
	"$(figures "pmu busy_percent busy_ghz" "${busy[@]}")"

machine AuthenticAMD 0x19 0x11 1022:14a4 1
zen_core 6
run "${reader[@]}" -a --topdown --power true
check_match "without RAPL, the fix is named" "^left out: .*power .*modprobe rapl" "${err#*: }"
rapl 0 200
check_eq "AMD has only the package" "200 absent" "$(figures "package_watts dram_watts" --power)"
pmu msr
event tsc 0 0 3000000000
event aperf 1 0 2000000000
event mperf 2 0 1500000000
check_eq "and is busy by its MPERF" "50 4" "$(figures "busy_percent busy_ghz" "${busy[@]}")"

for flags in '--task --power' '-n --power' '--per-channel --power' '--task --peak 1000' \
	'--per-channel --topdown' '--per-channel --per-socket' '--peak 0' '--peak -5' '--peak 25GB' \
	'--peak nan' '--peak 1e10' '--no-save'; do
	# shellcheck disable=SC2086 # a list of words
	run "${reader[@]}" $flags true
	check_match "$flags is a usage error" "^2 pstat-read: .*${flags%% *}" "$status ${err/follow a task/--task}"
done
finish
