#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Zen 4 and 5 get topdown, and earlier ones the reason. No Zen is blamed for what pstat lacks.

# shellcheck source=selftests/lib/sysfs.sh
. "$(dirname "$0")/../lib/sysfs.sh"

ids="mib_per_s ghz ipc retiring bad_speculation frontend_bound backend_bound doubtful"

# zen FAMILY MODEL WIDTH
zen()
{
	machine AuthenticAMD "$1" "$2" 1022:1480 1
	zen_core "$3"
	pmu amd_df
	put "$pmu/cpumask" 0
}

# The models are the ends of the ranges in the kernel's arch/x86/kernel/cpu/amd.c.
for cpu in "0x17 0x31" "0x19 0x01" "0x19 0x21" "0x19 0x30" "0x19 0x3f" "0x19 0x50"; do
	# shellcheck disable=SC2086 # two words
	zen $cpu 6
	check_eq "Zen 2 or 3, $cpu" "absent 2 1.5 absent absent absent absent 0" "$(figures "$ids")"
	check_match "and why" 'topdown .*Zen 3 or older' "$(<"$tmp/notes")"
	check_eq "info" "unsupported ok no_hardware no_hardware" "$(abilities)"
done

for cpu in "0x19 0x10 6" "0x19 0x61 6" "0x19 0xaf 6" "0x1a 0x02 8" "0x1a 0x44 8"; do
	# shellcheck disable=SC2086 # three words
	zen $cpu
	check_eq "Zen 4 or 5, $cpu" "absent 2 1.5 31 7 17 45 0" "$(figures "$ids")"
	check_eq "info" "unsupported ok ok unsupported" "$(abilities)"
done
# The made-up counters have no records, so --by gets as far as opening them.
run "${reader[@]}" --by process -e cs -M traffic_mib_per_s --timeout 10
check_match "Zen 5's estimate of traffic takes the L2's fills from DRAM" 'config=0x100004865 ' "$(<"$counters/opened")"
run "${reader[@]}" info
check_match "bandwidth is what pstat lacks" '^Memory bandwidth +not supported by pstat$' "$out"

run "${reader[@]}" record -o run.data -a --td-level 2 true
check_match "level 2 is explained" 'topdown level 2 \(pstat has only level 1' "$err"
check_match "and then not suggested" '^ ?The main bottleneck is the back end [^;]*$' "$err"
check_match "nor by a replay" '^ ?The main bottleneck is the back end [^;]*$' \
	"$("$PSTAT_READ" report run.data)"

put $cpus/smt/active 1
check_eq "with SMT, shares that add up are sound" "0 0" "$(figures "smt_contention doubtful")"
rate 0x100001ea0 3200000000 4
check_eq "those that miss a quarter of the slots are doubtful" "20 0 1" \
	"$(figures "backend_bound smt_contention doubtful")"
run "${reader[@]}" -a --topdown true
check_match "and get no verdict" 'No verdict: topdown is doubtful' "$err"
rate 0x1000060a0 4000000000 4
check_eq "unless the sibling has it" "25 0" "$(figures "smt_contention doubtful")"
rate 0x1000060a0 8000000000 4
check_eq "more than all of the slots is doubtful too" "50 1" "$(figures "smt_contention doubtful")"
finish
