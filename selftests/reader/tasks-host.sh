#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# On this machine's own kernel, a task's software events agree with perf's, as root and not.

# shellcheck source=selftests/lib/root.sh
. "$(dirname "$0")/../lib/root.sh"
# shellcheck source=selftests/lib/owners.sh
. "$(dirname "$0")/../lib/owners.sh"

need_command perf
must chmod 777 "$tmp"
must cp "$PSTAT_READ" "$tenant" "$tmp"
must cd "$tmp"
work=(sh -c './tenant parent spawn 10 1000; exec ./tenant parent touch 10000')

# faults COMMAND...: the name and the count of the row that it prints.
faults()
{
	"$@" 2>&1 | awk -F, '/page-faults/ { print $3, $1 }'
}

# beside_perf NAME FLAGS OUR_FLAG [PREFIX...]
beside_perf()
{
	local ours theirs

	# shellcheck disable=SC2086 # lists of flags
	ours=$(faults "${@:4}" ./pstat-read -x, -e page-faults $2 $3 -- "${work[@]}")
	# shellcheck disable=SC2086
	theirs=$(faults "${@:4}" perf stat -x, -e page-faults $2 -- "${work[@]}")
	check_eq "$1: the event has perf's name" "${theirs% *}" "${ours% *}"
	check_near "$1: and its count" "${theirs#* }" "${ours#* }" 1%
}

beside_perf "--task" "" --task
beside_perf "-i" -i ""

if [ "$(</proc/sys/kernel/perf_event_paranoid)" = 2 ]; then
	nobody=(setpriv --reuid=65534 --regid=65534 --clear-groups)
	beside_perf "with no privilege" "" "" "${nobody[@]}"
	run "${nobody[@]}" ./pstat-read ./tenant parent touch 10
	check_match "a note says that it is user mode" '^0 .*user mode' "$status $(xargs -d '\n' <<<"$err")"
	run "${nobody[@]}" ./pstat-read -p 1 --timeout 100
	check_match "another user's process is refused" '^1 .*(root|sudo)' "$status $err"
fi

# Two threads that wait for a line, as $pid.
start_threads()
{
	rm -f line
	must mkfifo line
	./tenant main threads 3000 7000 <>line &
	pid=$!
	wait_for grep -qsr --include=comm main.2 "/proc/$pid/task"
}

start_threads
release="echo >line; tail --pid=$pid -s 0.02 -f /dev/null"
run perf stat -j -o perf.json -e page-faults -p "$pid" --per-thread -- \
	./pstat-read record -o threads.data -j -e page-faults -p "$pid" --per-thread -- sh -c "$release"
for worker in main.1 main.2; do
	check_near "-p --per-thread: $worker has perf's count" \
		"$(count_of page-faults "\"$worker-" <perf.json)" \
		"$(count_of page-faults "\"$worker-" <<<"$err")" 0
done
check_near "which is what each has touched" "3000 7000" "$(count_of page-faults '"main.' <<<"$err")" 20
check_eq "its replay is the same" "$err" "$(./pstat-read report -j --per-thread threads.data)"
check_near "or adds them up" 10000 "$(./pstat-read report -j threads.data | count_of page-faults '')" 60

start_threads
tid=$(grep -l main.2 "/proc/$pid"/task/*/comm | cut -d / -f 5)
./pstat-read -j -I 50 --summary -e page-faults -t "$tid" >thread.json &
wait_for test -s thread.json
echo >line
wait $!
check_eq "-t ends with its thread" 0 $?
check_near "and has all of its counts" 7000 "$(grep -v interval thread.json | count_of page-faults '')" 20

start_threads
./pstat-read -j --no-metric-only -e page-faults -p "$pid" --by thread -- \
	sh -c "echo >line; tail --pid=$pid -s 0.02 -f /dev/null" 2>within.json
check_eq "-p --by thread names its threads, though they have ended" "main main.1 main.2" \
	"$(pick comm '' <within.json | sort -u | xargs)"

for flags in "--by thread --no-metric-only" --per-thread; do
	# shellcheck disable=SC2086 # a list of flags
	run ./pstat-read --task $flags -j -e page-faults -- ./tenant main threads 3000 7000 </dev/null
	check_eq "--task $flags: the command's threads, and no others" "main main.1 main.2" \
		"$(pick comm '' <<<"$err" | sort -u | xargs)"
	check_near "each with its own" "3000 7000" "$(sort <<<"$err" | count_of page-faults '"main.')" 20
done

# shellcheck disable=SC2016 # for that shell
run unshare --mount sh -c 'mount -t tracefs tracefs /sys/kernel/tracing 2>/dev/null; exec "$@"' - ./pstat-read --task -x, \
	-e syscalls:sys_enter_write --filter 'count == 7' --filter 'fd == 1' -e syscalls:sys_enter_write -- \
	sh -c 'for size in 7 8; do dd if=/dev/zero of=/dev/null bs=$size count=100 status=none; done'
check_eq "--filter is for the -e before it" "100 200" "$(cut -d , -f 1 <<<"$err" | xargs)"

run ./pstat-read --task -x, -e mem:0x10000000:w,mem:0x10000000/4:w:k -- ./tenant one poke 1234
check_eq "a breakpoint counts the writes to its address" "1234 0" "$(cut -d , -f 1 <<<"$err" | xargs)"

run ./pstat-read -p "$pid"
check_match "a process that is gone is an error" "^1 .*$pid" "$status $err"

run ./pstat-read --task -r 3 -j -e page-faults -- "${work[@]}"
check_near "-r gives the mean of the runs" 20400 "$(count_of page-faults variance <<<"$err")" 5%
must ./pstat-read record -q -o task.data --task -e page-faults -- "${work[@]}"
must ./pstat-read record -q -o twice.data --task -e page-faults -- ./tenant parent spawn 40 1000
must ./pstat-read record -q -o machine.data -a -e page-faults -- "${work[@]}"
run ./pstat-read diff --fail-if 'page-faults>+90%' task.data twice.data
check_eq "a gate holds between two tasks" 3 "$status"
check_no_match "with no warning of that" 'what was counted' "$err"
run ./pstat-read diff task.data machine.data
check_match "diff warns of a task beside a machine" \
	'warning: what was counted differs: a task in task.data, the whole machine in machine.data' "$err"
finish
