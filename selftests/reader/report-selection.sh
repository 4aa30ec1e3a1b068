#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# report merges, selects and aggregates, and never writes over its input.

# shellcheck source=selftests/lib/recording.sh
. "$(dirname "$0")/../lib/recording.sh"

must cd "$tmp"
# In interval N each CPU has N, 10 N, 100 N or 1000 N cycles, and twice the instructions.
for n in 1 2 3 4 5; do
	sum=$((n * (n + 1) / 2))
	steady $n $((sum)) $((2 * sum)) {$((sum)),$((2 * sum))}0 {$((sum)),$((2 * sum))}00 \
		{$((sum)),$((2 * sum))}000
done | seal "$(cpus='0.0 1.0 0.0 0.1' header cycles instructions)" >pstat.data

cycles()
{
	report -x '|' -e cycles "${@:2}"
	columns "$1" | xargs
}

check_eq "pstat.data by default" "1111 2222 3333 4444 5555" "$(cycles 2)"
check_eq "-i" "1111" "$(cycles 2 -i pstat.data --interval-count 1)"
check_eq "standard input" "1111 2222" "$(cycles 2 --interval-count 2 - < <(cat pstat.data))"
check_eq "-I merges, and keeps the rest" "0.200000000 3333 0.400000000 7777 0.500000000 5555" \
	"$(cycles 1,2 -I 200)"
check_eq "--time" "2222 3333" "$(cycles 2 --time 0.1,0.3)"
check_eq "--time without a start" "1111" "$(cycles 2 --time ,0.1)"
check_eq "the summary is of what was selected" "4444 5555 9999" "$(cycles 2 --time 0.3, --summary)"
check_eq "-A" "CPU0 1 CPU1 10 CPU2 100 CPU3 1000" "$(cycles 2,3 -A --interval-count 1)"
check_eq "--per-core" "S0-D0-C0 2 101 S0-D0-C1 1 1000 S1-D0-C0 1 10" \
	"$(cycles 2,3,4 --per-core --interval-count 1)"
check_eq "--per-die" "S0-D0 3 1101 S1-D0 1 10" "$(cycles 2,3,4 --per-die --interval-count 1)"
check_eq "--per-socket" "S0 3 1101 S1 1 10" "$(cycles 2,3,4 --per-socket --interval-count 1)"
report -x '|' -e instructions --interval-count 1
check_eq "a hidden event still feeds a metric" "2222 2.00" "$(columns 2,7)"
check_eq "-e takes an alias" "$(cycles 2)" "$(report -x '|' -e cpu-cycles; columns 2 | xargs)"

report -I 250
check_match "-I must be a multiple" '^2 .*100 ms' "$status $err"
report -e branches
check_match "an event that is not there" "^1 .*no event 'branches'.*cycles, instructions" "$status $err"
report --time 7,8
check_match "an empty range" '^1 .*--time' "$status $err"

cp pstat.data copy
ln -s pstat.data link
for flags in "-o pstat.data" "-o link" "-o pstat.data --append" "--svg link"; do
	# shellcheck disable=SC2086 # several flags
	report $flags
	check_match "$flags is refused" '^1 .*is the input' "$status $err"
done
"$PSTAT_READ" report >>pstat.data 2>/dev/null
check_eq "so is a redirection" 1 $?
check "the input is untouched" cmp pstat.data copy

run "$PSTAT_READ" script
check_eq "script's header" "CPU THREAD VAL ENA RUN TIME EVENT" "$(head -n 1 <<<"$out" | xargs)"
check_match "script's readings are cumulative" \
	'^ +3 +-1 +15000 +500000000 +500000000 +500000000 cycles$' "$out"
check_eq "and replay as the recording does" "$(cycles 2 -A)" "$(cycles 2 -A - <<<"$out")"

{ steady 1 10; steady 4 40; } | seal "$(header cs)" >gap
report gap
check_match "a gap is shown, with its whole count" '^0.400000000 30 cs # 100.000 /sec \(gap\)$' "$out"
report -j gap
check_eq "in JSON too" 1 "$(grep -c '"gap" : true' <<<"$out")"
finish
