#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The forms of older and newer perf, of other vendors, and of spreadsheets.

# shellcheck source=selftests/lib/import.sh
. "$(dirname "$0")/../lib/import.sh"

check_eq "IPC takes the cycles of its group" "4 1.5 1 absent" \
	"$(figures "ghz ipc cpus_utilized printed" "$forms/repeated-cycles.txt")"
cat >"$tmp/groups" <<EOT
9000,,instructions,400,40.00,,
2000,,cycles,600,60.00,,
3000,,instructions,600,60.00,,
EOT
check_eq "and the instructions of its group" 1.5 "$(figures ipc "$tmp/groups")"
printf '%s,,%s,%s,50.00,,\n' 1000 cycles 501 2000 cycles 500 3000 instructions 500 \
	1500 instructions 501 >"$tmp/groups"
check_eq "two groups are not crossed" 1.5 "$(figures ipc "$tmp/groups")"

check_eq "scaled from" "0.5 2 1" "$(figures "cpus_utilized ghz doubtful" "$forms/scaled-from.txt")"
run "$PSTAT_READ" report -x '|' "$forms/scaled-from.txt"
check_eq "its share of the time" $'task-clock 100.00\ncycles 10.00\ninstructions 10.00' "$(columns 3,5)"
for format in "" "-x," "-j"; do
	check_match "a thin rate in '$format'" "branches.*doubtful" \
		"$("$PSTAT_READ" report ${format:+"$format"} "$forms/rate-not-doubtful.txt")"
done

run "$PSTAT_READ" report "$forms/null-run.txt"
check_match "a null run" " 2.500000000 \+- 0.050000000 seconds time elapsed" "$out"
run "$PSTAT_READ" diff --fail-if 'elapsed>2.4' "$forms/null-run.txt" "$forms/null-run.txt"
check_eq "a gate on its time" 3 "$status"

traffic="read_mib write_mib"
check_eq "Xeon" "1000 250 625" "$(figures "$traffic mib_per_s" "$forms/xeon-cas-count.txt")"
check_match "its rows" "UNC_M_CAS_COUNT.RD +# +500.0 MiB/s" \
	"$("$PSTAT_READ" report "$forms/xeon-cas-count.txt")"
check_eq "Xeon 6" "2048 1024" "$(figures "$traffic" "$forms/xeon6-schedulers.txt")"
check_eq "AMD" "500 100" "$(figures "$traffic" "$forms/amd-umc.txt")"
counts "$tmp/file" 16384 amd_umc_0/umc_cas_cmd.rd/ 32768 "umc_cas_cmd.rd [amd_umc_1]"
check_eq "each of AMD's controllers" 3 "$(figures read_mib "$tmp/file")"
counts "$tmp/file" 16384 UNC_M_CAS_COUNT_SCH0.RD 32768 unc_m_cas_count_sch1.rd
check_eq "both schedulers" "3 0" "$(figures "read_mib doubtful" "$tmp/file")"
counts "$tmp/file" 16384 UNC_M_CAS_COUNT_SCH0.RD
check_eq "one scheduler is not the traffic" 1 "$(figures doubtful "$tmp/file")"
counts "$tmp/file" 16384 UNC_M_CAS_COUNT.RD 1.00 "MiB  uncore_imc/cas_count_read/"
check_eq "two names of the same traffic" 1 "$(figures read_mib "$tmp/file")"

check_eq "Zen" "30 5 15 50" "$(figures "$level1" "$forms/zen-named-events.txt")"
sed 's/#.*//' "$forms/zen-named-events.txt" >"$tmp/zen"
check_eq "Zen 4 from its counts" "30 5 15 50 absent" "$(figures "$level1 printed" "$tmp/zen")"
sed 's/ 0 / 2,000,000,000 /' "$tmp/zen" >"$tmp/file"
check_eq "Zen 5 has eight slots" "22.5 3.75 11.25 37.5 25" \
	"$(figures "$level1 smt_contention" "$tmp/file")"
sed -i /smt_contention/d "$tmp/zen"
check_eq "no width is guessed" absent "$(figures retiring "$tmp/zen" 2>"$tmp/notes")"
check_match "which is said" "count de_no_dispatch_per_slot.smt_contention too" "$(<"$tmp/notes")"
check_eq "Atom" "cpu_atom 20 10 30 40" "$(figures "pmu $level1" "$forms/atom-named-events.txt")"
for end in ALL ALL_P; do
	counts "$tmp/file" 2 TOPDOWN_RETIRING.$end 1 TOPDOWN_BAD_SPECULATION.$end \
		3 TOPDOWN_FE_BOUND.$end 4 TOPDOWN_BE_BOUND.$end
	check_eq "Atom from its counts, .$end" "20 10 30 40" "$(figures "$level1" "$tmp/file")"
done

check_eq "Arm" "2 1.5" "$(figures "ghz ipc" "$forms/other-core-pmu.txt")"
check_eq "low-power cores" "1 0.8" "$(figures "ghz ipc" "$forms/lowpower-pmu.txt")"
counts "$tmp/file" 200 armv9_neoverse_n2/cpu_cycles/ 300 INST_RETIRED 50 arm_cmn_0/cycles/
check_eq "Arm's names, on its only core PMU" 1.5 "$(figures ipc "$tmp/file")"
counts "$tmp/file" 200 apple_firestorm_pmu/cycles/ 600 apple_firestorm_pmu/instructions/ \
	100 apple_icestorm_pmu/cycles/ 50 apple_icestorm_pmu/instructions/
check_eq "big and little cores" $'apple_firestorm_pmu 3\napple_icestorm_pmu 0.5' \
	"$(figures "pmu ipc" "$tmp/file")"

for file in whole.csv whole.json intervals.txt interval.perf-script.txt; do
	check_match "${file}: the title" "stats for an unstated target:" \
		"$("$PSTAT_READ" report --summary "$samples/$file")"
done
must "$PSTAT_READ" report --svg "$tmp/plot" "$samples/intervals.csv"
check_lacks "the plot's title" "System-wide" "$(<"$tmp/plot")"

echo '64000.00,msec,cpu-clock,64000000000,100.00,64.0,CPUs  CPUs_utilized' >"$tmp/file"
check_eq "the new name gives the elapsed time" 1 "$(figures duration "$tmp/file")"
sed -i 's/64.0,/1.0,/' "$tmp/file"
check_eq "but not from two digits" - "$(figures duration "$tmp/file" 2>/dev/null)"

cat >"$tmp/file" <<EOT
1.0005E+03,msec,task-clock,1.0005E+09,100,1.000,CPUs utilized
3.0015E+09,,cycles,1.0005E+09,100,3,GHz
EOT
run "$PSTAT_READ" report -x '|' "$tmp/file"
check_eq "exponent form" $'1000.50 1.000\n3001500000 3.000' "$(columns 1,6)"
check_match "its rounding is named" "file:1: a spreadsheet .* 1.0005E\+03" "$err"
sed -i 's/3.0015E/3E/' "$tmp/file"
check_eq "one digit is too few" 1 "$(figures doubtful "$tmp/file" 2>/dev/null)"
finish
