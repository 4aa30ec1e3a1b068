#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# verify passes instructions and branches that are right, fails those that are not, and does not
# blame the counters for the work of others.

# shellcheck source=selftests/lib/verify.sh
. "$(dirname "$0")/../lib/verify.sh"

right="0: ok ok ok ok ok ok ok ok"

ice_lake
verify counts
check_eq "right counts pass" "$right" "$(results)"
four="16000000; 1000000; 16000000; 8000000"
check_eq "in user mode, and less what starting takes" "0: $four; $four" "$(rows counted)"
check_match "first on the CPU, and then on the thread" '^0: (5 cpu direct; ){4}(5 thread direct(; |$)){4}$' \
	"$(rows cpu target source)"
verify counts MODULE=branches MODULE_PERCENT=90
check_eq "the CPU is counted by the module, if that is loaded" "1: ok wrong ok wrong ok ok ok ok" "$(results)"

counts straight instructions 16.15
verify counts
check_eq "0.9% too many instructions pass" "$right" "$(results)"
counts straight instructions 16.18
verify counts
check_eq "1.1% fail" "1: wrong ok ok ok wrong ok ok ok" "$(results)"
count_truly
counts branchy branches 3
verify counts
check_eq "so does leaving out the branches that are not taken" "1: 0; 0; 0; -25; 0; 0; 0; -25" "$(rows error_percent)"
: >"$ROUNDS"
verify counts
check_eq "and counting nothing" "1: wrong wrong wrong wrong wrong wrong wrong wrong" "$(results)"

count_truly
verify counts OTHERS=9
check_eq "a loop that shared its CPU is tried again" "$right" "$(results)"
verify counts OTHERS=1000
check_eq "if it always does, only the thread's counts tell" \
	"4: too_busy too_busy too_busy too_busy ok ok ok ok" "$(results)"
counts straight branches 0.25
verify counts OTHERS=1000
check_eq "others do not excuse too few" "1: too_busy wrong too_busy too_busy ok wrong ok ok" "$(results)"
verify counts RUNNING=500
check_eq "taking turns on the counters does" "4: ok too_busy ok ok ok too_busy ok ok" "$(results)"
verify counts RUNNING=999
check_eq "but not times that differ by a moment" "1: ok wrong ok ok ok wrong ok ok" "$(results)"
count_truly
verify counts RUNNING=0
check_match "counters that others hold are no pass and no failure" '^4:( too_busy){8}$' "$(results)"

verify counts DENIED=cpus
check_eq "without privilege the thread is still checked" "0: not_checked ok ok ok ok" "$(results)"
verify counts DENIED=all
check_eq "with no permission at all, nothing is" "4: no permission; no permission" "$(rows reason)"
verify counts LACKS=branches
check_match "an event that the kernel lacks is left out" '^0:( ok not_checked){4}$' "$(results)"

verify counts BUSY=4-5
check_match "a busy CPU is avoided" '^0: 3; ' "$(rows cpu)"
smt_on
verify counts BUSY=2,4
check_match "and so is its sibling" '^0: 1; ' "$(rows cpu)"
verify counts ALLOWED=2 BUSY=2
check_match "but taskset has the last word" '^0: 2; ' "$(rows cpu)"

machine GenuineIntel 6 0x97 8086:0000 1
slots_core 2 cpu_core 0-1
small_core cpu_atom 2-5 1000 "0xc2 0x0" "0x71 0x0" "0x74 0x0"
verify counts
check_match "a hybrid part is checked on each kind of core" '^0: (1 cpu_core ok; ){8}(5 cpu_atom ok(; |$)){8}$' \
	"$(rows cpu pmu result)"
counts straight instructions 17 cpu_atom
verify counts
check_match "and fails for one" '^1:( ok){8}( wrong ok ok ok){2}$' "$(results)"
verify counts ALLOWED=0
check_match "a kind that is out of reach is named" '^0: (None; ){8}no CPU of cpu_atom ' "$(rows reason)"
finish
