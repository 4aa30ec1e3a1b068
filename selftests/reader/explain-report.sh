#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Findings are what the rules make of a file's evidence, whichever kind of file it is.

# shellcheck source=selftests/lib/recording.sh
. "$(dirname "$0")/../lib/recording.sh"
# shellcheck source=selftests/lib/profile.sh
. "$(dirname "$0")/../lib/profile.sh"

must cd "$tmp"
states=(in_user_time in_kernel_time runnable_time io_wait_time lock_wait_time sleep_time)
task='{"kind":"task","counters":[[0,1,0],[1,1,0]'
second=1000000000

# explained USER KERNEL RUNNABLE IO LOCK SLEEP FAULTS [SAMPLES]: a second of ./bench, with percentages of it.
# Stacks: 1 shop, 2 main, 3 save, 4 fsync, 5 a wait in that, 6 main;hash, 7 main;pthread_mutex_lock,
# 8 the kernel under that.
explained()
{
	local name nr=0 events='' counters='' readings='' percent

	for name in cpu-clock page-faults "${states[@]}"; do
		events+=$(printf ',{"name":"%s","meaning":"%s","unit":"","scale":1.0,"head":%d,"twin":-1,"supported":true,"precision":"timer"}' \
			"$name" "$name" $nr)
		[ $((nr++)) -lt 2 ] || counters+=",[$((nr - 1)),1,1]"
	done
	for percent in "${@:1:6}"; do
		readings+=" $((percent * second / 100)) $second 0 0 0"
	done
	nr=$((($1 + $2) * second / 100))
	seal "$(whole_run=true version2 "$task$counters]}" task-clock=msec=1e-6 page-faults "${states[@]}" |
		sed 's/}$/,"per_task":true,"explains":true,"extras":["states"],"sampling":{"by":"function","call_graph":"dwarf","frequency":1000,"waits":true,"events":['"${events#,}"']}}/')" <<-EOT
		y 1 ["shop","main","save","fsync","libc.so.6","/src/db.c","io_schedule","[kernel.kallsyms]","ha\"sh\u001b","pthread_mutex_lock"]
		f 1 1 0 0 0 0 4 2 0 1 6 5 0 3 0 1 6 42 0 4 0 5 0 0 0 7 0 8 0 0 0 9 0 1 6 77 0 10 0 5 0 0 0
		k 1 0 1 1 2 1 3 1 4 1 5 4 6 5 7 1 5
		${8:-s 0 1000000 6 100}
		s 5 1000000 5 50
		s 6 1000000 7 50
		I 1 $second 0 0 0 $nr $nr 0 0 0 $7 $nr 0 0 0$readings
		E 0 1 $(($1 * second / 100)) $(($2 * second / 100)) $((64 << 20)) $((1 << 20)) $((3 << 20)) 1500
	EOT
}

# finds NAME EXPECTED EXPLAINED...
finds()
{
	explained "${@:3}" >run.data
	replay --explain run.data
	check_eq "$1" "$2" "$(paste -d ' ' <(values finding kind=finding) <(values percent kind=finding | sed 's/\.0*$//') \
		<(values dominates kind=finding) | paste -s -d ,)"
}

finds "the largest cause is first, and a small one is left out" "io 82 true" 10 5 3 82 0 0 0
check_eq "with the program's function and line, and its call" "save db.c 42 fsync high" "$(first symbol file line call confidence)"
check_near "and the evidence" "15 3 82 0 10 5 64 1 3" \
	"$(first on_cpu_percent runnable_percent io_wait_percent sleep_percent user_percent kernel_percent max_rss_mib io_read_mib io_write_mib)" 0
report run.data
check_match "text says so, unasked" '^\./bench took 1\.0 s, and waited for I/O for 82% of that, mostly in fsync\(\) from save\(\)\. It blocked 1500 times' "$out"
check_match "with a row for the function" '^100% save\(\) db\.c:42 in fsync\(\)$' "$out"
report -x, run.data
check_eq "CSV has a header, and then the finding" "finding io 82" "$(head -n 2 <<<"$out" | pick_columns "kind finding percent")"
report --no-metric-only -x, run.data
check_match "its counts are there too" '^820000000,,io_wait_time,' "$out"

finds "two causes alike" "cpu 50 false,sleep 45 false" 50 5 0 0 0 45 0
report run.data
check_match "are said to be" '^Nothing dominates' "$out"
check_lacks "a name cannot control the terminal" $'\033' "$out"
finds "few faults leave the time to the kernel" "kernel 70 true,cpu 30 false" 30 70 0 0 0 0 7000
finds "as do those of tasks that are too brief to be sampled" "kernel 70 true,cpu 30 false" 30 70 0 0 0 0 350000
finds "many do not" "page_faults 70 true,cpu 30 false" 30 70 0 0 0 0 350000 $'s 0 1000000 6 100\ns 1 1000 6 350'
check_eq "which is an estimate" medium "$(first confidence)"
finds "two threads that take turns wait for their lock" "lock 50 true,cpu 50 false" 50 0 0 0 50 0 0
check_near "which is a part of the sleep" "50 50" "$(first sleep_percent lock_wait_percent)" 0
finds "time in the lock's call counts for it" "lock 5 true" 45 0 50 0 5 0 0 's 0 1000000 6 5 1 95'
finds "but not if nobody has waited" "cpu 100 true" 100 0 0 0 0 0 0 's 0 1000000 6 5 1 95'
finds "unless that call enters the kernel" "lock 100 true" 60 40 0 0 0 0 0 's 0 1000000 7 60 1 40'
check_eq "which is less sure" "main pthread_mutex_lock medium" "$(first symbol call confidence)"

# ordinary CPU_MS USER_MS SYSTEM_MS ELAPSED_MS FAULTS
ordinary()
{
	seal "$(whole_run=true version2 "$task]}" task-clock=msec=1e-6 page-faults | sed 's/}$/,"per_task":true}/')" <<-EOT
		I 1 ${4}000000 0 0 0 ${1}000000 ${1}000000 0 0 0 $5 ${1}000000 0 0 0
		E 0 1 ${2}000000 ${3}000000
	EOT
}

ordinary 180 150 30 1000 10 >waits.data
replay --explain waits.data
check_match "an ordinary recording tells only that it waited" '^sleep 82\.0+ medium null .*off the CPU.*--explain' \
	"$(first finding percent confidence symbol text advice)"
check_eq "and an older one has no sizes" "null null" "$(first max_rss_mib io_read_mib)"
replay --explain "$selftests/reader/data/version-2-samples.data"
check_eq "a profile has its function" "cpu heavy" "$(first finding symbol)"
cat >perf.txt <<-EOT
	 Performance counter stats for './bench':

	            990.00 msec task-clock                       #    0.990 CPUs utilized
	               100      page-faults                      #  101.010 /sec

	       1.000000000 seconds time elapsed

	       0.090000000 seconds user
	       0.900000000 seconds sys
EOT
replay --explain perf.txt
check_match "perf's output has its modes" '^kernel 90\.0+$' "$(first finding percent)"
seal "$(header instructions)" <<<"$(steady 1 5)" >bare.data
replay --explain bare.data
check_match "counts that tell nothing say so" '^null .*do not tell' "$(first finding text)"

# cause OLD NEW
cause()
{
	run "$PSTAT_READ" diff -j "$1" "$2"
	json=${out##*$'\n'}
	first kind finding percent
}

ordinary 180 150 30 200 10 >quick.data
ordinary 380 150 230 400 10 >calls.data
ordinary 380 150 230 400 100000 >faults.data
check_match "diff's cause is a finding too" '^finding sleep 400\.0+$' "$(cause quick.data waits.data)"
check_match "by the same rules" '^finding kernel 100\.0+ finding page_faults 100\.0+$' \
	"$(cause quick.data calls.data) $(cause quick.data faults.data)"
check_eq "or none" "finding null null" "$(cause quick.data quick.data)"
explained 10 5 3 82 0 0 0 >old.data
second=2000000000 explained 5 3 2 41 49 0 0 >new.data
check_match "and names the wait where the files do" '^finding lock ' "$(cause old.data new.data)"
run "$PSTAT_READ" diff --fail-if 'io_write_mib>2' old.data new.data
check_eq "a gate can name the I/O" 3 "$status"
finish
