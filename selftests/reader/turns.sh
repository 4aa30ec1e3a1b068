#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Events that do not all fit are opened once each, in the fewest groups that the counters allow.

# shellcheck source=selftests/lib/catalog.sh
. "$(dirname "$0")/../lib/catalog.sh"

# The sizes of the groups on CPU 0 that are not pinned, largest first.
sizes()
{
	awk '$1 == 0 && $2 == 4 && !$6 { n[$5]++ } END { for (i in n) print n[i] }' "$counters/details" |
		sort -rn | xargs
}

# together CONFIG CONFIG: 1 if the two have one leader, and 0 if not.
together()
{
	awk -v a="$1" -v b="$2" '$1 == 0 { leader[$3] = $5 } END { print (a in leader) && leader[a] == leader[b] }' \
		"$counters/details"
}

# watchdog 1|0
watchdog()
{
	echo "$1" >/proc/sys/kernel/nmi_watchdog
}

must mount -t tmpfs tmpfs /proc/sys/kernel
otter
watchdog 0
count -j --metric-only --td-level 3
check_eq "eight events make two groups" "4 4" "$(sizes)"
check_eq "each is opened once, under whatever names" 1 \
	"$(opened 2-4 | tr , '\n' | grep . | sort | uniq -c | awk '{ print $1 }' | sort -u)"
check_eq "cycles and instructions are pinned" "0x0 1,0x1 1" "$(opened 3,6 | grep -oP '0x[01] 1' | paste -s -d ,)"
check_eq "the events of a ratio stay together" "1 1" "$(together 0x110 0x210) $(together 0x110 0x410)"
check_eq "but not two that need the same counter" 0 "$(together 0x120 0x220)"
count -M fetch_mix
check_eq "nor two values for one register" "1 1" "$(sizes)"
count -M miss_ratio
check_eq "what fits needs no group" "0x20d1 0x20d1 0,0x4d1 0x4d1 0" "$(opened 3,5,6)"
count --td-level 3 --metric-no-group
check_eq "--metric-no-group" "1 1 1 1 1 1 1 1" "$(sizes)"
count -M loose
check_eq "a constraint that does not hold" "4 1" "$(sizes)"

watchdog 1
count --td-level 3
check_eq "the watchdog costs a counter" "3 3 2" "$(sizes)"
count -M loose
check_eq "and now the constraint holds" "1 1 1 1 1" "$(sizes)"
watchdog 0

echo 2 >"$counters/width"
count -v -j --metric-only --td-level 3
check_match "a PMU with fewer counters than the catalogue says" 'in 4 sets' "$err"
check_eq "still counts all" "15 40 2 false" "$(values tma_l1_bound tma_dram_bound tma_divider doubtful)"
rm "$counters/width"

# Haswell's kernel halves both siblings' counters while one of them counts retired loads.
echo 'GenuineIntel-6-3C,v1,otter,core' >>"$PSTAT_CATALOG/x86/mapfile.csv"
sed 's/: 225$/: 60/' "$tmp/cpuinfo" >"$tmp/haswell"
cat "$tmp/haswell" >"$tmp/cpuinfo"
count -M loose,miss_ratio
check_eq "on Haswell without SMT, such events are grouped like others" "4 3" "$(sizes)"
put "$cpus/smt/active" 1
count -M loose,miss_ratio
check_eq "with SMT, each event takes its turns alone" "1 1 1 1 1 1 1" "$(sizes)"
otter

# passes FLAG...: count a workload that keeps a tally of its runs.
passes()
{
	: >tally
	run "${reader[@]}" -a --log-fd 1 --no-multiplex "$@" sh -c "echo run >>tally; ${after:-}"
	runs=$(wc -l <tally)
}

passes -j --metric-only --td-level 3
check_eq "--no-multiplex runs once for each set" "0 2 1 60 15 40 2 false" \
	"$status $runs $(values duration backend_bound tma_l1_bound tma_dram_bound tma_divider doubtful)"
check_no_match "with no progress in a pipe" 'run 1 of' "$err"
passes -x, -r 3 -e cycles,loads.miss,loads.hit,stalls.l1,stalls.l2,stalls.dram,data_reads
check_eq "each count is that of one run" "6 12000000000 6000 24000 7200000000 5400000000 4800000000 400.00" \
	"$runs $(cut -d , -f 1 <<<"$out" | xargs)"
passes -x, -e cycles,loads.miss
check_eq "what fits takes one run" 1 "$runs"
after='exit 7' passes -x, -e stalls.l1,stalls.l2
check_eq "a run that fails is the last" "7 1 7200000000 <not counted>" "$status $runs $(cut -d , -f 1 <<<"$out" | xargs)"
run "${reader[@]}" record -a -o passes.data --log-fd 1 --no-multiplex --td-level 3 true
live=$out
run "$PSTAT_READ" report passes.data
check_eq "it can be recorded" "$live" "$out"
run "$PSTAT_READ" report -A passes.data
check_match "a finer scope than was recorded is doubtful" 'L1 Bound +15.0% +\(doubtful\)' "$out"
run "${reader[@]}" record -A -o cpus.data --log-fd 1 --no-multiplex --td-level 3 true
check_match "and sound if it was asked for then" 'L1 Bound +15.0%$' "$out"

# Only a clock that moves tells phases apart.
must rm "$counters/still"
after="$PSTAT_READ --mark a; sleep 0.2; $PSTAT_READ --mark b; sleep 0.1; $PSTAT_READ --mark a" \
	passes -x, --metric-only --td-level 3
check_eq "each phase is put together from its own part of each run" "2 - - 60 15 40; a 2 60 15 40; b 1 60 15 40" \
	"$runs $(pick_columns "phase phase_count backend_bound tma_l1_bound tma_dram_bound" <<<"$out" |
		awk -v RS='; ' '{ printf "%s%s %s %.0f %.0f %.0f", (NR > 1 ? "; " : ""), $1, $2, $3, $4, $5 }')"

# shellcheck disable=SC2016 # for that shell
after='[ $(wc -l <tally) = 1 ] && sleep 0.1 || sleep 0.6'
run "${reader[@]}" record -q -a -o uneven.data --no-multiplex -e stalls.l1,stalls.l2 sh -c "echo run >>tally; $after" \
	>tally
passes -x, --metric-only -e stalls.l1,stalls.l2
check_near "a rate is over the time of its own run" "7200000000 5400000000" \
	"$(pick_columns "stalls.l1_per_s stalls.l2_per_s" <<<"$out")" 2%
check_near "also in a recording" "7200000000 5400000000" \
	"$("$PSTAT_READ" report -x, --metric-only uneven.data | pick_columns "stalls.l1_per_s stalls.l2_per_s")" 2%
run "$PSTAT_READ" diff --fail-if 'stalls.l1_per_s<7000000000' --fail-if 'stalls.l2_per_s>5600000000' uneven.data uneven.data
check_eq "and in gates" 0 "$status"
after=''

run script -qec "$(printf '%q ' "${reader[@]}" -a -o /dev/null --no-multiplex --td-level 3 true)" /dev/null
check_eq "a terminal shows the progress" "run 1 of 2 run 2 of 2" "$(grep -o 'run . of .' <<<"$out" | xargs)"
finish
