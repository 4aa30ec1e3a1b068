#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# On this machine's own kernel, the elapsed time of each kind of target is split as it was spent, and
# the answer says no more than it knows.
# shellcheck disable=SC2016 # for the workloads' shell

# shellcheck source=selftests/lib/root.sh
. "$(dirname "$0")/../lib/root.sh"
# shellcheck source=selftests/lib/profile.sh
. "$(dirname "$0")/../lib/profile.sh"

need_command strip
enter_disk
build_flawed flawed -O2
as=$favoured
states=(on_cpu_percent runnable_percent io_wait_percent sleep_percent)
last=$(($(nproc) - 1))

# start COMMAND...: as $pid, until the test ends or it is stopped.
start()
{
	$favoured "$@" &
	pid=$!
	disown $pid
	at_exit "kill -KILL $pid 2>/dev/null"
	wait_for test "/proc/$pid/exe" -ef flawed
}

# It sleeps for five sixths of its time, and computes for the rest.
profile --explain ./flawed nap flawed 1000
check_near "the time is split as it was spent" "16.7 0 0 83.3" "$(first "${states[@]}")" 5
check_near "and adds up" 100 "$(first "${states[@]}" | tr ' ' '\n' | sum)" 0.001
check_eq "a sleep has its call, its caller and its line" "sleep usleep nap flawed.c $(line_of flawed.c 'usleep(')" \
	"$(first finding call symbol file line)"
check_lacks "idle threads are no finding" 'idle|pthread_cond' "$json"
profile -M on_cpu_percent,sleep_percent --metric-only ./flawed nap flawed 1000
check_near "-M has the split without --explain" "16.7 83.3" "$(first on_cpu_percent sleep_percent)" 5
profile --explain ./flawed share_a_cpu flawed 1000
check_near "four threads on one CPU wait for it for three quarters of their time" "37.5 62.5" \
	"$(first on_cpu_percent runnable_percent)" 6
loop='i=0; while [ $((i += 1)) -lt 300 ]; do /bin/true; done'
profile --explain sh -c "$loop"
read -r on_cpu cpus <<<"$(first on_cpu_percent cpus_utilized)"
check "children that are too brief to be seen have still run" awk "BEGIN { exit !($on_cpu > 0.8 * 100 * $cpus && $cpus > 0) }"
check_match "and are named, in place of their page faults" 'Its time: .*in brief processes' \
	"$($as ./pstat-read --explain --log-fd 1 sh -c "$loop")"

start taskset -c $last ./flawed hot_loop flawed 600000
profile --explain taskset -c $last sh -c 'exec nice -n 5 ./flawed bad_stride flawed 500'
check_eq "a neighbour starves it" "runnable bad_stride" "$(first finding symbol)"
profile --explain -p $pid --timeout 400
check_eq "a process that runs already" hot_loop "$(values symbol kind=finding finding=cpu)"
profile --explain -a --timeout 400
check_match "the machine's has who causes it" "^hot_loop flawed$" \
	"$(paste -d ' ' <(values symbol kind=location finding=cpu) <(values comm kind=location finding=cpu))"
kill $pid
start ./flawed long_hold flawed 600000
profile --explain -p $pid --timeout 600
check_eq "and its lock, with the line" "lock long_hold $(line_of flawed.c 'the lock')" "$(first finding symbol line)"
kill $pid

build_flawed unoptimised -O0
profile --explain ./unoptimised sync_each flawed
check_eq "a wait is followed through frame pointers" "sync_each fsync $(line_of flawed.c 'the sync')" \
	"$(for key in symbol call line; do values $key kind=finding finding=io; done | xargs)"
build_flawed static -O2 -static
profile --explain ./static long_hold flawed
check_eq "a static program's lock is its caller's" "lock long_hold" "$(first finding symbol)"
must strip -o stripped flawed
profile --explain ./stripped nap flawed
check_eq "stripped code goes by its call" "sleep usleep" "$(first finding symbol)"

run $as ./pstat-read --explain sh -c 'echo >>runs; ./flawed bad_stride flawed; exit 7'
check_eq "the command is run once, and keeps its status" "1 7" "$(wc -l <runs) $status"
check "the answer fits a screen" test "$(wc -l <<<"$err")" -le 24
if [ ! -e /sys/bus/event_source/devices/cpu ]; then
	check_lacks "without counters it does not guess at caches" '[Cc]ache|DRAM|[Mm]emory' "$err"
fi
profile --explain true
check_match "a brief run says that it is" '^null .*too short to tell.* -r ' "$(first finding text advice)"
profile --explain -r 8 ./flawed nap flawed 20
check_eq "and -r adds runs up" "sleep nap" "$(first finding symbol)"
profile --explain sh -c './flawed hot_loop flawed 250; sleep 0.3'
check_eq "of two halves, neither dominates" "false" "$(values dominates kind=finding | uniq)"

run $as ./pstat-read record --explain sh -c './flawed nap flawed; ./pstat-read --mark hot; ./flawed hot_loop flawed 200'
live=$err
run ./pstat-read report
check_eq "a recording gives the same answer" "$live" "$out"
replay --explain --phase hot
check_eq "or that of a phase" hot_loop "$(values symbol kind=finding finding=cpu)"
run ./pstat-read report --folded - -e sleep_time
check_match "and the stacks of its waits" '^flawed;.*;nap;.*usleep' "$out"

profile --metric-only dd if=/dev/zero of=file bs=48M count=1 conv=fsync
check_near "a command's totals have its peak memory and its I/O" "50 48" "$(first max_rss_mib io_write_mib)" 4
profile --metric-only dd if=file of=/dev/null bs=1M iflag=direct
check_near "and what it reads" 48 "$(first io_read_mib)" 1
run ./pstat-read diff --run -r 2 --fail-if 'max_rss_mib>+50%' \
	'dd if=/dev/zero of=/dev/null bs=100M count=1' 'dd if=/dev/zero of=/dev/null bs=200M count=1'
check_eq "a gate can use them" 3 "$status"

start taskset -c $last ./flawed share_a_cpu flawed 600000
profile --metric-only -a --timeout 500
check_near "the machine's table has its steal time" 50 "$(first steal_percent)" 50
if [ -e /proc/pressure/cpu ]; then
	check_near "and its pressure" 65 "$(first cpu_pressure_percent)" 35
fi
finish
