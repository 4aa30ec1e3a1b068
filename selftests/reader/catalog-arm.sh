#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# On Arm the MIDR chooses the folder, whose entries take their fields from the standard ones.

# shellcheck source=selftests/lib/catalog.sh
. "$(dirname "$0")/../lib/catalog.sh"

marten()
{
	arm_machine "$1"
	rate 0x3e 4000000000
	rate 0x3d 4500000000
	rate 0x3a 1000000000
}

marten 0x00000000411fee00
count -x, -e stall_back,CPU_CYCLES
check_eq "a standard event, and one of sysfs" "10 0x3d,10 0x11" "$(opened 2,3)"
count -j --metric-only --topdown
check_eq "level 1" "10 5 40 45 1.5" "$(values retiring bad_speculation frontend_bound backend_bound ipc)"
check_eq "cycles are opened once" "0x0,0x1,0x3d,0x3a,0x3e" "$(opened 3)"
count --topdown
check_match "our thresholds give a verdict" 'bottleneck is the back end \(Backend Bound, 45.0% of slots\)\.$' "$out"
count -j --metric-only
check_eq "the default run gains topdown and loses nothing" "45 0" "$(values backend_bound page_faults_per_s)"

marten 0x00000000410fee02
count -j --metric-only -M frontend_bound
check_eq "a formula asks for the revision" 20 "$(values frontend_bound)"
must "${reader[@]}" record -q -a --topdown -o early.data true
run env PSTAT_CATALOG=/none "$PSTAT_READ" report -j --metric-only early.data
check_eq "which a recording keeps" 20 "$(values frontend_bound)"

put "$pmu/caps/slots" 0
count --topdown
check_match "a kernel that does not tell the width" 'formulas need #slots' "$err"
marten 0x00000000410fee00
count -e stall_back
check_match "a revision before the row's" '^2 .*no events or metrics for the CPU 0x00000000410fee00' "$status $err"

# A board's devices are found by their identifier, on any CPU.
for mesh in 0:43401 1:500 2:5000; do
	pmu "arm_mesh_${mesh%:*}"
	put "$pmu/cpumask" 0
	put "$pmu/identifier" "${mesh#*:}"
done
count -e mesh_reads
check_eq "each version of a device has its own code" "11 0x5,12 0x7" "$(opened 2,3)"
finish
