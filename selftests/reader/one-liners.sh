#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The flags and names of perf stat that people's one-liners use mean what they mean there.

# shellcheck source=selftests/lib/catalog.sh
. "$(dirname "$0")/../lib/catalog.sh"

# The fields FIELDS of the CSV in $out.
fields()
{
	cut -d ';' -f "$1" <<<"$out" | paste -s -d ' '
}

otter
count -x ';' -e cs -d
check_eq "-d" "cs L1-dcache-loads L1-dcache-load-misses LLC-loads LLC-load-misses" "$(fields 3)"
count -x ';' -e cs -dd
check_eq "-dd" "0x3,0x0,0x10000,0x2,0x10002,0x1,0x10001,0x3,0x10003,0x4,0x10004" "$(opened 3)"
count -x ';' -ddd
check_match "-ddd adds to the default events" '^cpu-clock .* iTLB-load-misses L1-dcache-prefetches L1-dcache-prefetch-misses$' "$(fields 3)"

count -x ';' --all-user -e cycles,instructions:k,cs,data_reads
check_eq "--all-user, but not for devices or an event with a mode" "uk,uk,u,k,u" "$(opened 7)"
check_eq "the names stay" "cycles instructions:k cs data_reads" "$(fields 3)"
count -j --metric-only --all-kernel --td-level 3
check_eq "--all-kernel with topdown" "40 1.5 k" \
	"$(values tma_dram_bound ipc) $(awk '$2 < 10 { print $7 }' "$counters/details" | sort -u | xargs)"
count -x ';' -e 'cycles:ppp,loads.miss:Du,{loads.hit,stalls.l1}:D'
check_eq ":p and :D" "0x0 0 uk,0x20d1 1 u,0x4d1 1 uk,0x120 0 uk" "$(opened 3,6,7)"

pmu uncore_imc_free_running_0
put "$pmu/cpumask" 0
for name in imc/cas_count_read/ 'uncore_imc_*/cas_count_read/' '*imc*/cas_count_read/' 'imc_[01]/cas_count_read/'; do
	count -x ';' -e "$name"
	check_eq "$name" "400.00;$name" "$(fields 1,3)"
done
count -x ';' -e imc/event=5/
check_eq "a short name takes in no other kind of PMU" "10,11" "$(opened 2)"
count -x ';' --no-merge -e imc/cas_count_read/,cycles
check_eq "--no-merge" "200.00;imc/cas_count_read/ [uncore_imc_0] 200.00;imc/cas_count_read/ [uncore_imc_1] 12000000000;cycles" \
	"$(fields 1,3)"
count -j --metric-only --no-merge -M total_mib,read_bandwidth,imc_ticks
check_eq "metrics still add the PMUs up" "500 419.4304" "$(values total_mib read_bandwidth)"

count -x ';' --per-node -e cycles
check_eq "--per-node without NUMA" "N0;6;12000000000" "$(fields 1-3)"
put /sys/devices/system/node/online 0,2,3
put /sys/devices/system/node/node0/cpulist 0
put /sys/devices/system/node/node2/cpulist 1-5
put /sys/devices/system/node/node3/cpulist ''
count -x ';' --per-node -e cycles
check_eq "--per-node" "N0;1;2000000000 N2;5;10000000000" "$(fields 1-3)"
echo "$out" >nodes.csv
run "$PSTAT_READ" report -x ';' --per-node nodes.csv
check_eq "which reads back" "N0;1;2000000000 N2;5;10000000000" "$(fields 1-3)"
must "${reader[@]}" record -q -a -e cycles,data_reads -o nodes.data true
run "$PSTAT_READ" report -j --metric-only --per-node nodes.data
check_eq "and from a recording" "N0 200 N2 200" "$(values node read_mib)"
run "$PSTAT_READ" report -x ';' --no-merge -e data_reads nodes.data
check_eq "which --no-merge takes too" "200.00 200.00" "$(fields 1)"

count -e sched:sched_switch
check_match "a tracepoint needs tracefs" '^1 .*mount -t tracefs' "$status $err"
put /sys/kernel/tracing/events/sched/sched_switch/id 300
put /sys/kernel/tracing/events/sched/sched_wakeup/id 301
rate 300 7 2
count -x ';' -e sched:sched_switch,sched:sched_wakeup:k
check_eq "tracepoints" "42;sched:sched_switch 0;sched:sched_wakeup:k 2 0x12c uk,2 0x12d k" "$(fields 1,3) $(opened 2,3,7)"
count -x ';' -e 'sched:*'
check_eq "with a wildcard" "sched:sched_switch sched:sched_wakeup" "$(fields 3)"
count -e sched:sched_swich
check_match "misspelt" "^2 .*did you mean 'sched:sched_switch'" "$status $err"
run "${reader[@]}" list -j sched:
check_eq "listed" "sched:sched_switch sched:sched_wakeup" "$(values name)"

# shellcheck disable=SC2016 # for the workload's shell
run "${reader[@]}" -a --log-fd 1 --no-big-num -e duration_time,user_time,system_time \
	bash -c 'for ((i = 0; i < 30000; i++)); do : >/dev/null; done'
check_match "duration_time" '^ +1000000000 ns +duration_time' "$out"
check_eq "user_time and system_time are the workload's" \
	"$(awk '/seconds (user|sys)/ { printf "%.0f\n", $1 * 1e9 }' <<<"$out")" "$(awk '/ (user|system)_time/ { print $1 }' <<<"$out")"

count -n
check_eq "-n opens nothing, and prints only times" " elapsed user sys" "$(opened 1) $(grep -oP '^ +[0-9].* \K\w+$' <<<"$out" | xargs)"
# Each process that ends takes the reader's clock on by a second.
run "${reader[@]}" -a --log-fd 1 -n -r 2 --table --pre 'echo pre >>log' --post 'echo post >>log' sh -c 'echo run >>log'
check_eq "--pre and --post" "pre run post pre run post" "$(xargs <log)"
check_eq "are not timed, and --table lists the runs" 2 "$(grep -c '^ *1.000000000 (+0.000000000) #$' <<<"$out")"
rm log
run "${reader[@]}" -a -e cs --pre 'exit 3' sh -c 'echo run >>log'
check_match "a --pre that fails" '^3 .*--pre ended with status 3$' "$status $err$(cat log 2>/dev/null)"
count -x ';' -r 3 -e cycles --post 'exit 4'
check_eq "a --post that fails is the end, and the counts are kept" "4 12000000000" "$status $(fields 1)"

for flag in --all-c --no-metric --interval-co=1 --del=0; do
	count -q -I 1000 $flag
	check_eq "$flag is an abbreviation" 0 "$status"
done

rm "$counters/still"
run "${reader[@]}" -e cs -I 10 --interval-count 3 --interval-clear
check_eq "--interval-clear" 3 "$(grep -cF $'\e[H\e[2J#' <<<"$out")"
finish
