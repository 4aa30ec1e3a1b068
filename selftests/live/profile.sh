#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Hardware events go to the function that the board has given them to, for each kind of target.
# guest: --icount
# guest: --board zen4 --icount
# guest with --all: --board sapphirerapids --icount
# guest with --all: --kernel 6.12 --board cloud --icount

# shellcheck source=selftests/live/lib/live.sh
. "$(dirname "$0")/lib/live.sh"
# shellcheck source=selftests/lib/owners.sh
. "$(dirname "$0")/../lib/owners.sh"
# shellcheck source=selftests/lib/profile.sh
. "$(dirname "$0")/../lib/profile.sh"

need_board
program=$PWD/helpers/two_functions config=412e misses=cache-misses
[[ $PSTAT_BOARD != zen* ]] || config=4844 misses=dram-fills
must cd "$tmp"
must ln -s "$PSTAT_READ" pstat-read

# The program has three quarters of its time in often(). In seldom() it misses 200 times a
# microsecond, three quarters of that in user mode, and elsewhere never.
board_set rate all $config 0
board_set task_rate two_functions $config 200 "$("$program")"

# judge NAME
judge()
{
	check_near "$1: cycles are where the time goes" "75 25" \
		"$(shares "$(percents cycles symbol often seldom)")" 5
	check_near "$1: misses are in the function that has them" 100 "$(percents $misses symbol seldom)" 15
}

profile --by function --all-user "$program" 400
judge "a command"
check_eq "the board has no precise sampling, which is said" skid "$(values precision | uniq)"
check_near "150 misses of 64 bytes in a microsecond, for 100 ms, are 916 MiB" 916 \
	"$(paste <(values traffic_mib_per_s event=cycles) <(values duration event=cycles) | awk '{ print $1 * $2 }' | sum)" 15%

make_cgroup shop
sh -c "echo 0 >$cgroups/shop/cgroup.procs; exec $program 600000" &
pid=$!
disown $pid
wait_for is_named $pid two_functions
start_tenant outsider spin
profile --by function --all-user -G shop --timeout 600
judge "a cgroup"
check_lacks "which has no one else's samples" tenant "$(values shared_object)"
profile --by function --all-user -a --timeout 600
judge "the machine"
check_match "which has" tenant "$(values shared_object)"
remove_cgroup shop

[ "$PSTAT_BOARD" = haswell ] || finish

# Each of the two has the only counter for half of the time.
board_set counters all 1
profile --by function --all-user -e $misses,branch-misses "$program" 400
board_set counters all 4
check_near "a multiplexed event's period is scaled" 15000000 "$(values period event=$misses | sum)" 20%

# The guest's files come through modules.
profile --by function -e cpu-clock:k -F 10000 -- find /usr/include/linux -size +1000
read -r module symbol < <(paste <(values shared_object) <(values symbol) | grep -v '^.kernel.kallsyms')
check "a module's function has its name" grep -qxF "${symbol:-}	${module:-}" <(cut -d ' ' -f 3 /proc/kallsyms)
echo 2 >/proc/sys/kernel/kptr_restrict
profile --by function -e cpu-clock:k dd if=/dev/zero of=/dev/null bs=1M count=200
echo 0 >/proc/sys/kernel/kptr_restrict
check_match "hidden symbols are unknown" '^\[unknown\] 100\.0+ .*kptr_restrict' "$(first symbol percent variant)"

rate=$(</proc/sys/kernel/perf_event_max_sample_rate)
echo 250 >/proc/sys/kernel/perf_event_max_sample_rate
profile --by function -e cycles -F 5000 "$program" 200
echo "$rate" >/proc/sys/kernel/perf_event_max_sample_rate
check_match "a frequency beyond the kernel's is lowered" '-F is lowered to 250' "$err"
check_match "throttling is marked" '^[1-9][0-9]* true' "$(first throttled doubtful)"
finish
