#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A comparison ends with how much slower or faster the new runs are, and blames only what the counts show.

# shellcheck source=selftests/lib/recording.sh
. "$(dirname "$0")/../lib/recording.sh"

must cd "$tmp"

# says NAME SENTENCE [OLD NEW]: intervals are left out, as diff-significant.sh checks those.
says()
{
	run "$PSTAT_READ" diff --significant "${3:-old}" "${4:-new}"
	check_eq "$1" "$2" "$(tail -n 1 <<<"$out" | sed -E 's/ \((time )?[-+][0-9.]+% to [-+][0-9.]+%\)//')"
}

# tree FILE MS INSTRUCTIONS RETIRING BAD FRONT MEMORY CORE [COUNT EVENT]...: all counts are in
# millions. The CPU is busy throughout, at 1 GHz and four slots a cycle.
tree()
{
	local m=000000

	repeats "$1" "${2:0:1}.${2:1}" "$2.00" "msec task-clock" "$2$m" cycles "$3$m" instructions \
		"$((4 * $2))$m" slots "$4$m" topdown-retiring "$5$m" topdown-bad-spec "$6$m" topdown-fe-bound \
		"$(($7 + $8))$m" topdown-be-bound "$(($4 / 10))$m" topdown-heavy-ops \
		"$(($5 / 2))$m" topdown-br-mispredict "$(($6 - 200))$m" topdown-fetch-lat \
		"$7$m" topdown-mem-bound "${@:9}"
}

# traffic READ_MIB
traffic()
{
	traffic=("$1.00" "MiB uncore_imc/data_reads/" 200.00 "MiB uncore_imc/data_writes/")
}

traffic 800
tree old 1000 1000 1200 400 800 1000 600 "${traffic[@]}"
traffic 1300
tree new 1250 1000 1200 400 800 2000 600 "${traffic[@]}"
says "memory" "New is 25.0% slower, mostly because of a rise in Memory Bound (25.0% to 40.0%), with 50.0% more memory traffic."
says "the other way" "New is 20.0% faster, mostly because of a fall in Memory Bound (40.0% to 25.0%), with 33.3% less memory traffic." new old
tree new 1000 1000 1200 400 800 1000 600 "${traffic[@]}"
says "only the traffic" "The change of time, 0.0%, is within the noise, but new has 50.0% more memory traffic."
tree new 1250 1000 1200 400 1800 1000 600
says "not the largest share, but the one that grew" \
	"New is 25.0% slower, mostly because of a rise in Fetch Latency (15.0% to 32.0%)."
tree new 1250 1000 1200 1400 800 1000 600
says "where no part has most of it, the parent" \
	"New is 25.0% slower, mostly because of a rise in Bad Speculation (10.0% to 28.0%)."
tree new 1250 1250 1500 500 1000 1250 750
says "more of the same" "New is 25.0% slower, because it executes 25.0% more instructions, not because of stalls."
tree new 1250 1150 1380 460 920 1550 690
says "more, and some stalls" "New is 25.0% slower, mostly because it executes 15.0% more instructions."
sed -i /instructions/d old new
says "without instructions" "New is 25.0% slower, mostly because it retires 15.0% more operations."

# basic FILE SECONDS CPU_MS CYCLES INSTRUCTIONS
basic()
{
	repeats "$1" "$2" "$3.00" "msec task-clock" "${4}000000" cycles "${5}000000" instructions
}

basic old 1.0 1000 3000 3000
basic new 1.5 1500 4500 3000
says "no topdown" "New is 50.0% slower, mostly because an instruction takes more cycles (IPC 1.00 to 0.67)."
basic new 1.5 1500 3000 3000
says "the clock" "New is 50.0% slower, mostly because the CPU's clock is lower (3.00 to 2.00 GHz)."
basic new 1.5 1100 3300 3300
says "waiting" "New is 50.0% slower, mostly because it spends more time waiting, off the CPU."
repeats busy-old 1.0 400.00 "msec task-clock"
repeats busy-new 1.103 440.40 "msec task-clock"
says "on a busy machine the waiting grows with the work" \
	"New is 10.3% slower, as it takes 10.1% more CPU time." busy-old busy-new
repeats busy-old 1.0 10.00 "msec task-clock"
repeats busy-new 2.0 20.00 "msec task-clock"
says "but not if there is hardly any work" \
	"New is 100% slower, mostly because it spends more time waiting, off the CPU." busy-old busy-new
basic new 0.5 1000 3000 3000
says "threads" "New is 50.0% faster, mostly because it keeps more CPUs busy (1.00 to 2.00)."
error=5.00 basic new 1.05 1050 3150 3150
says "noise" "The change of time, +5.0%, is within the noise."
repeats new 1.5 7 page-faults
says "nothing to go by" "New is 50.0% slower, and the counts do not show why."
elapsed=1.500000000 counts new 7 page-faults
says "one run" "New is 50.0% slower, and the counts do not show why; it takes 3 runs of each (-r) to tell that from noise."

# timed FILE TENTHS USER_MS SYSTEM_MS [STATUS]: three equal runs, with no hardware counter.
timed()
{
	for _ in 1 2 3; do
		steady "$2" 7
		echo "E ${5:-0} 1 ${3}000000 ${4}000000"
	done | seal "$(whole_run=true runs=3 header page-faults | sed "${edit:-}")" >"$1"
}

timed old 10 900 100
timed new 12 910 290
says "the kernel" "New is 20.0% slower, mostly because it spends more time in the kernel (100.0 ms to 290.0 ms)."
timed new 8 700 100
says "user mode" "New is 20.0% faster, mostly because it spends less time in user mode (900.0 ms to 700.0 ms)."
timed new 8 700 100 9
says "a workload that failed" "No verdict: the workload in new failed, with status 9."
edit='s/"..bench"/null/' timed new 8 700 100
says "no command" "These are not two commands from start to end, so neither is called faster."
finish
