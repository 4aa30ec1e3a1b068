#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Topdown's colours, doubtful marks and verdict.

# shellcheck source=selftests/lib/recording.sh
. "$(dirname "$0")/../lib/recording.sh"

must cd "$tmp"
level1=(topdown-{retiring,bad-spec,fe-bound,be-bound})
level2=(topdown-{heavy-ops,br-mispredict,fetch-lat,mem-bound})
memory=(data_{reads,writes}'=MiB=6.103515625e-5')

# shares PERCENT...: four or eight, of 10^9 slots in 0.1 s, with 100 MiB read and 50 written.
shares()
{
	local events=("${level1[@]}" "${level2[@]}")

	steady 1 "${@/%/0000000}" 1638400 819200 |
		seal "$(whole_run=true header "${events[@]:0:$#}" "${memory[@]}")" >slots
}

# coloured CODE: the names of the shares in that colour.
coloured()
{
	"$PSTAT_READ" report --color=always slots | grep -oP "\e\[$1m[ 0-9.]+%\e\[0m \K\w+( \w+)?" |
		paste -sd ,
}

last_line()
{
	report "$@"
	tail -n 1 <<<"$out"
}

shares 49 10 20 21 20 6 16 20
check_eq "at a threshold there is no colour, nor in that share's parts" "Backend Bound" "$(coloured 31)"
check_eq "nor in green" "" "$(coloured 32)"
shares 24 12 27 37 1 6 16 21
check_eq "past them all is red" \
	"Bad Speculation,Frontend Bound,Backend Bound,Branch Mispredict,Machine Clears,Fetch Latency,Fetch Bandwidth,Memory Bound,Core Bound" \
	"$(coloured 31)"
check_eq "memory comes with its bandwidth" \
	" The main bottleneck is memory (Memory Bound, 21.0% of slots), at 1500.0 MiB/s." \
	"$("$PSTAT_READ" report --summary slots | grep bottleneck)"
check_match "level 1 suggests level 2" '^The main bottleneck is the back end .*37.0%.*--td-level 2' \
	"$(last_line --td-level 1 slots)"
check_lacks "and does not say memory" '[Mm]emory' "$(last_line --td-level 1 slots)"
check_eq "the verdict is the same in every scope and layout" "$(last_line slots)" \
	"$(last_line -A --metric-only slots)"
check_lacks "no colour in a pipe" $'\e' "$("$PSTAT_READ" report slots)"
check_lacks "none in CSV" $'\e' "$("$PSTAT_READ" report --color=always -x, slots)"
need_command script
on_terminal()
{
	script -qec "$1 ${PSTAT_READ@Q} report ${2:-} slots" /dev/null </dev/null | grep -c $'\e\\[31m'
}
check_eq "colour on a terminal, unless NO_COLOR or --color=never" "9 0 0" \
	"$(on_terminal 'TERM=xterm NO_COLOR=') $(on_terminal 'TERM=xterm NO_COLOR=1') $(on_terminal TERM=xterm --color=never)"

shares 72 8 10 10 11 1 1 1
check_eq "green" "Retiring,Heavy Operations,Light Operations" "$(coloured 32)"
check_match "no bottleneck is invented" '^No kind of stall stands out' "$(last_line slots)"
shares 30 5 15 50 1 1 1 10
check_match "the larger part is named" 'bottleneck is the execution units \(Core Bound, 40.0%' \
	"$(last_line slots)"
shares 30 5 15 50 1 1 1 60
check_eq "a part above its parent gives no verdict" "No verdict: topdown is doubtful." \
	"$(last_line slots)"
steady 1 30 5 15 50 | seal "$(whole_run=true header "${level1[@]}")" >idle
check_eq "nor does an idle machine" "No verdict: the CPUs were nearly idle." "$(last_line idle)"

# marks FLAG...: how many lines of each of the six formats have a doubtful mark.
marks()
{
	local format

	for format in --no-metric-only '-x,' -j --metric-only '-x, --metric-only' '-j --metric-only'; do
		# shellcheck disable=SC2086 # several flags
		"$PSTAT_READ" report $format "$@" |
			grep -cE '\(doubtful\)|,doubtful$|"doubtful" : true|,1,0$'
	done | xargs
}

bubbles=(topdown-{total-slots,slots-issued,slots-retired,fetch-bubbles,recovery-bubbles})
steady 1 1000 350 310 170 30 | seal "$(header "${bubbles[@]}")" >sound
check_eq "sound shares have no mark" "0 0 0 0 0 0" "$(marks sound)"
report -x, --metric-only sound
check_match "and follow the formulas" ',31.000000,7.000000,17.000000,45.000000,0,0$' "$out"
report --td-level 2 sound
check_match "a level that the file lacks is not left out in silence" '^0 .*left out: topdown level 2' "$status $err"
steady 1 1000 350 310 900 30 | seal "$(header "${bubbles[@]}")" >range
check_eq "one share below zero marks all four" "4 4 4 1 1 1" "$(marks range)"
check_lacks "and they have no colour" $'\e' "$("$PSTAT_READ" report --color=always range)"

multiplexed()
{
	seal "$(header "${bubbles[@]}")" \
		<<<"I 1 100000000 0 1000 1 1 0  350 1 1 0  310 1 1 0  170 1 1 0  3 100 $1 0"
}
check_eq "an event that ran 14% of the time" "4 4 4 1 1 1" "$(multiplexed 14 >thin; marks thin)"
check_eq "but not 20%" "0 0 0 0 0 0" "$(multiplexed 20 >thin; marks thin)"

one=(500 175 155 85 15)
steady 1 "${one[@]}" "${one[@]}" | seal "$(smt=true cpus='0.0 0.0' header "${bubbles[@]}")" >smt
check_eq "with SMT a whole core is sound" "0 0 0 0 0 0" "$(marks --per-core smt)"
check_eq "one thread is not" "8 8 8 2 2 2" "$(marks -A smt)"
steady 1 "${one[@]}" "${one[@]}" | seal "$(smt=true cpus='0.0 0.1' header "${bubbles[@]}")" >smt
check_eq "nor are threads without their siblings" "4 4 4 1 1 1" "$(marks smt)"

seal "$(cpus='0.0 0.1' header branches branch-misses)" >starved \
	<<<"I 1 100000000 0 100 9 9 0  5 9 9 0  100 9 9 0  0 9 0 0"
check_eq "an event that never ran on one CPU" "1 1 1 1 1 1" "$(marks starved)"
finish
