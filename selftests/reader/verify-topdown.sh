#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# verify holds each method of topdown to the known bottlenecks, and the sources to each other.

# shellcheck source=selftests/lib/verify.sh
. "$(dirname "$0")/../lib/verify.sh"

ids=(retiring bad_speculation frontend_bound backend_bound)

# judges NAME RESULTS LOOP SHARE... [VARIABLE=VALUE...]
judges()
{
	count_truly
	shares "${@:3:5}"
	verify topdown "${@:8}"
	check_eq "$1" "$2" "$(results)"
}

# bubbles LOOP CYCLES ISSUED RETIRED EMPTY RECOVERY
bubbles()
{
	counts "$1" topdown-total-slots "$2" core
	counts "$1" topdown-slots-issued "$3"
	counts "$1" topdown-slots-retired "$4"
	counts "$1" topdown-fetch-bubbles "$5"
	counts "$1" topdown-recovery-bubbles "$6" core
}

# zen LOOP RETIRED DISPATCHED FRONTEND BACKEND SIBLING: of 600 slots.
zen()
{
	counts "$1" cycles 100
	counts "$1" ex_ret_ops "$2"
	counts "$1" de_src_op_disp.all "$3"
	counts "$1" de_no_dispatch_per_slot.no_ops_from_frontend "$4"
	counts "$1" de_no_dispatch_per_slot.backend_stalls "$5"
	counts "$1" de_no_dispatch_per_slot.smt_contention "$6"
}

ice_lake
verify topdown
check_eq "right shares pass" "0: 2 1 1 96; 18 52 26 4" "$(rows "${ids[@]}")"
judges "a chase that is Frontend Bound fails" "1: wrong ok" chase 2 1 96 1
judges "so does one that is only half Backend Bound" "1: wrong ok" chase 20 10 15 55
judges "random branches may be more Frontend Bound" "0: ok ok" random 15 35 48 2
judges "but not with the two swapped" "1: ok wrong" random 18 26 52 4
judges "nor Backend Bound" "1: ok wrong" random 18 30 17 35
judges "nor Retiring" "1: ok wrong" random 40 30 26 4
judges "nor a little of each" "1: ok wrong" random 23 24 30 23
judges "no slots at all fail" "1: wrong ok" chase 0 0 0 0
judges "others on the CPU excuse wrong shares" "4: too_busy ok" chase 40 10 20 30 OTHERS=100000
judges "and do not spoil right ones" "0: ok ok" chase 2 1 1 96 OTHERS=100000
judges "counters that are rarely free excuse them too" "4: too_busy ok" chase 40 10 20 30 RUNNING=50
judges "half of the time is enough to fail" "1: wrong ok" chase 40 10 20 30 RUNNING=500
smt_on
judges "a busy sibling excuses them" "4: too_busy ok" chase 40 10 20 30 ALLOWED=4 BUSY=5
judges "another core does not" "1: wrong ok" chase 40 10 20 30 ALLOWED=4 BUSY=3
count_truly
verify topdown DENIED=cpus
check_eq "without privilege it follows the thread" "0: thread ok; thread ok" "$(rows target result)"
verify topdown LACKS=topdown-bad-spec
check_eq "a refused event is named" "4: the kernel does not count topdown-bad-spec here" "$(rows reason)"

verify sources MODULE=none
check_eq "sources that agree pass" "0: ok ok ok ok ok ok ok" "$(results)"
verify sources MODULE=cycles MODULE_PERCENT=102
check_eq "2% more cycles from the module fail" "1: ok ok differs ok ok ok ok" "$(results)"
verify sources MODULE=instructions MODULE_PERCENT=98 OTHERS=100000
check_eq "so do 2% fewer instructions, whoever else runs" "1: differs ok ok ok ok ok ok" "$(results)"
verify sources MODULE=topdown-be-bound MODULE_PERCENT=300
check_eq "and a share that is 7 points off" "1: ok ok ok ok ok ok differs" "$(results)"
verify sources
check_match "without the module nothing is compared" '^4: the module is not loaded;' "$(rows reason)"
: >"$ROUNDS"
verify sources MODULE=none
check_match "two counts of zero are no agreement" ' ok ok( not_checked){5}$' "$(results)"

# Each thread counts the core's cycles, and sysfs then has two slots for each.
machine GenuineIntel 6 94 8086:0000 1
four_wide_core 0x1
smt_on
put "$pmu/events/topdown-total-slots.scale" 2
put "$pmu/events/topdown-recovery-bubbles.scale" 2
bubbles chase 100 8 12 4 0
bubbles random 100 240 80 100 10
verify topdown
check_eq "Skylake is counted on the whole core, and a share may be just below 0" \
	"0: 3 -1 1 97; 20 50 25 5" "$(rows "${ids[@]}")"
bubbles random 100 400 80 100 10
verify topdown
check_eq "but not far below" "1: ok wrong" "$(results)"
verify topdown DENIED=cpus
check_eq "one thread of it is not checked" "4: no permission" "$(rows reason)"

machine AuthenticAMD 25 17 1022:0000 1
zen_core 6
smt_on
zen chase 6 12 6 492 90
zen random 90 360 180 30 30
verify topdown
check_eq "Zen 4's shares add up with those of the sibling" "0: 1 1 1 82; 15 45 30 5" "$(rows "${ids[@]}")"
zen chase 6 12 6 984 0
verify topdown
check_eq "and fail if they add up to more" "1: wrong ok" "$(results)"

machine AuthenticAMD 25 1 1022:0000 1
big_core
count_truly
verify counts,topdown
check_match "Zen 3 has none, and passes on its counts" '^0: (None; ){8}this CPU is Zen 3 or older' "$(rows reason)"

machine GenuineIntel 6 0x97 8086:0000 1
slots_core 2 cpu_core 0-1
small_core cpu_atom 2-5 1000 "0xc2 0x0" "0x71 0x0" "0x74 0x0"
shares random 60 10 20 10 cpu_atom
verify topdown
check_eq "each kind of core has its own shares" \
	"1: cpu_core 1 ok; cpu_core 52 ok; cpu_atom 1 ok; cpu_atom 10 wrong" "$(rows pmu bad_speculation result)"
finish
