#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# On this machine's own kernel, a profile has the split that was planted, and that perf sees.
# shellcheck disable=SC2016 # for the workloads' shell

# shellcheck source=selftests/lib/root.sh
. "$(dirname "$0")/../lib/root.sh"
# shellcheck source=selftests/lib/profile.sh
. "$(dirname "$0")/../lib/profile.sh"

need_command perf g++
enter_tmp
build in_c
compiler=g++ build in_cxx -x c++
build with_fp -fno-omit-frame-pointer
software=(-e 'cpu-clock,page-faults')
planted=$(line_of planted.c 'the planted line')

# perfs EVENT FUNCTION...: their percentages in perf.data.
perfs()
{
	local name rows

	rows=$(perf report --stdio --comms "$program" --percentage relative --sort comm,sym 2>/dev/null |
		sed -n "/of event '$1/,/^\$/p")
	for name in "${@:2}"; do
		awk -v name="$name" '$NF == name { print $1 + 0 }' <<<"$rows"
	done | xargs
}

for program in in_c in_cxx; do
	[ $program = in_c ] && space='' || space=shop::
	timed=("$space"{heavy,middling,light}) faulting=("$space"fault_{often,seldom})
	# What the kernel does for the program is in no function of its own.
	as="perf record -q -N -e cpu-clock:u,page-faults/period=3/u --" \
		profile --all-user --by function "${software[@]}" ./$program split 40
	# shellcheck disable=SC2086 # three numbers
	check_near "$program: the time is split as it was" "$(shares $out)" "$(percents cpu-clock symbol "${timed[@]}")" 2
	check_near "$program: and as perf has it" "$(perfs cpu-clock "${timed[@]}")" \
		"$(percents cpu-clock symbol "${timed[@]}")" 2
	check_near "$program: so are the faults" "75 25" "$(percents page-faults symbol "${faulting[@]}")" 2
	check_near "$program: as perf has them" "$(perfs page-faults "${faulting[@]}")" \
		"$(percents page-faults symbol "${faulting[@]}")" 2
	check_near "$program: their periods add up to the faults" "12000 4000" \
		"$(for name in "${faulting[@]}"; do values period event=page-faults "symbol=$name"; done)" 300
	profile --by line "${software[@]}" ./$program split 6
	check_eq "$program: the planted line is first, in the function that was inlined" \
		"planted.c $planted churn $program $programs/planted.c" "$(first file line symbol shared_object path)"
done

profile --by function ./in_c spin 300
if [ ! -e /sys/bus/event_source/devices/cpu ] && [ "$(uname -m)" = x86_64 ]; then
	check_eq "without counters, the default is CPU time and page faults" "cpu-clock timer page-faults exact" \
		"$(paste <(values event) <(values precision) | uniq | xargs)"
fi
check_eq "the default's first row is sound" "heavy false 0" "$(first symbol doubtful lost)"
profile --by function -e cpu-clock -F 20 ./in_c spin 300
check_near "-F sets how many samples there are" 6 "$(values samples | sum)" 2
check_eq "and so few are doubtful" "heavy true" "$(first symbol doubtful)"

if [ "$(</proc/sys/kernel/perf_event_paranoid)" = 2 ]; then
	as=${nobody[*]} profile --call-graph dwarf ./in_c spin 300
	check_eq "without privilege it works" "0 heavy" "$status $(first symbol)"
	check_match "in user mode, which it says" 'only user mode is sampled' "$err"
	as="prlimit --memlock=0 ${nobody[*]}" profile --call-graph dwarf -e cpu-clock ./in_c spin 300
	check_eq "and with no memory to lock beyond perf's own" "0 heavy" "$status $(first symbol)"
	as=${nobody[*]} profile --by function -a true
	check_match "but not for the machine" '^1 .*no permission .*CAP_PERFMON' "$status $err"
fi

profile --by data ./in_c data
data=(table '[anon heap 8 MiB]' '[anon heap 2 MiB]' "$tmp/mapped.bin" '[stack]' '[thread stack]')
check_near "data: a variable, two allocations, a file and two stacks have their pages" "1024 2048 512 256 128 64" \
	"$(for name in "${data[@]}"; do values period "data=$name"; done)" $((6 + $(nproc)))
check_eq "data: a variable has its object, and the line that touches it" \
	"in_c touch $(line_of planted.c __atomic_store_n)" \
	"$(for key in shared_object symbol line; do values $key data=table; done | xargs)"

# "calls" spends 300 and 100 ms under two callers, and 200 each in a recursion and in a handler.
for how in "fp with_fp" "dwarf in_c"; do
	read -r how program <<<"$how"
	run ./pstat-read record -q --all-user -e cpu-clock --call-graph "$how" "./$program" calls
	replay pstat.data
	check_near "$how: inclusive figures" "100 37.5 12.5 25 25" \
		"$(for name in main first_caller second_caller recur on_signal; do values children_percent symbol=$name; done)" 4
	check_near "$how: which leave a function's own as they were" "50 25 25" \
		"$(percents cpu-clock symbol heavy middling light)" 4
	check_eq "$how: a recursion has the caller from outside" calls "$(values caller symbol=recur)"
	all=$(values samples | sum)
	run ./pstat-read report --folded -
	check_match "$how: a leaf has its own caller, and what it has inlined" \
		"^$program;.*;main;calls;first_caller;spin;heavy;churn [0-9]+\$" "$out"
	check_match "$how: the recursion is whole" ';main;calls(;recur){41};spin;middling [0-9]+$' "$out"
	check_eq "$how: the folded stacks have every sample" "$all" "$(awk '{ print $NF }' <<<"$out" | sum)"
done
check_match "dwarf: it goes through a signal's frame" ';main;calls;.*raise;.*;on_signal;spin;light ' "$out"
check "dwarf: the file has no room for copies of the stack" test "$(stat -c %s pstat.data)" -lt $((all * 64))
run ./pstat-read record -q --all-user -e cpu-clock --call-graph dwarf,128 ./in_c calls
check_match "dwarf: a stack that is longer than its copy says so" '^in_c;\[truncated\](;recur)+;spin;middling ' \
	"$(./pstat-read report --folded -)"
profile -g --all-user -e cpu-clock ./in_c calls
check_eq "fp without frame pointers: no caller is made up" "spin" "$(values caller symbol=heavy)"

run ./pstat-read record -g -o live.data --log-fd 1 -I 100 --summary -- ./with_fp split 5 run 'dd if=/dev/zero of=/dev/null bs=1M count=2000 2>&-'
live=$(grep -vE '^[0-9 ]+$' <<<"$out")
rm with_fp
check_eq "a replay prints what the live run did, without the binary" "$live" \
	"$(./pstat-read report --summary live.data | grep -vE '^[0-9 ]+$')"
replay live.data
check_match "the kernel's functions have names" '^[a-z_]+' "$(values symbol 'shared_object=[kernel.kallsyms]')"
check_no_match "but the file has none of its addresses" '1844674[0-9]{13}|ffff[0-9a-f]{12}' "$(<live.data)"

profile --by function -e cpu-clock --all-user -- sh -c '"$0" --mark one; ./in_c spin 200; "$0" --mark two; ./in_c clock' ./pstat-read
check_near "a phase has only its own samples" 100 "$(values percent phase=one symbol=heavy)" 15
check_eq "and the next has none of those" "" "$(values percent phase=two symbol=heavy)"
profile --by line -e cpu-clock --all-user -- sh -c './in_c spin 20; "$0" --mark one; "$0" --mark two' ./pstat-read
check_eq "a mark has its own, however soon it comes" "" "$(values percent phase=one symbol=churn; values percent phase=two symbol=churn)"
check_match "and the run all of them" '^[1-9]' "$(values samples symbol=churn)"
mkfifo ctl ack
profile --by function -e cpu-clock -F 1000 -D -1 --control fifo:ctl,ack -- bash -c 'exec 4<>ctl 5<>ack
	./in_c spin 300; echo enable >&4; read -r <&5; ./in_c spin 200; echo disable >&4; read -r <&5; ./in_c spin 300'
check_near "--control leaves out what was not enabled" 200 "$(values samples symbol=heavy)" 40
profile --by function -e cpu-clock -F 1000 -r 3 ./in_c spin 100
check_near "-r adds the runs' samples up" 300 "$(values samples symbol=heavy)" 45
profile --by function -e cpu-clock -i sh -c './in_c spin 100; true'
check_eq "-i leaves children out" "0 " "$status $(values samples symbol=heavy)"

# With the reader stopped, the rings overflow.
profile --call-graph dwarf -e cpu-clock -F 3000 -- sh -c 'kill -STOP $PPID; ./in_c spin 500; kill -CONT $PPID'
check_match "lost records are marked" '^heavy true [1-9]' "$(first symbol doubtful lost)"

./in_c spin 60000 &
pid=$!
at_exit "kill $pid"
wait_for test "/proc/$pid/exe" -ef in_c
rm in_c
profile --by line -e cpu-clock -p $pid --timeout 300
check_eq "-p names a process that was there before, whose file has gone" "$planted in_c" "$(first line shared_object)"
profile --by function -e cpu-clock -a --timeout 300
check_match "so does the machine's profile" '^[0-9]{2}' "$(values samples symbol=heavy shared_object=in_c)"
check_lacks "which leaves the idle task out" 'idle|safe_halt' "$(values symbol doubtful=false)"
finish
