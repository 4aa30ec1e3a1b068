#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Every way to name an event reaches the right counter, through both sources.

# shellcheck source=selftests/live/lib/live.sh
. "$(dirname "$0")/lib/live.sh"

need_board
uncore_load

# per_ns EVENT: its count over its enabled time, of which $5 percent are its running time.
per_ns()
{
	awk -F';' -v event="$1" '$3 == event { print $1 / $4 * $5 / 100 }' <<<"$err"
}

# The board's events per nanosecond.
declare -A rate=(
	[cycles]=1 [instructions]=1.1 [ref-cycles]=0.8 [branch-misses]=0.006
	[L1-dcache-loads]=0.3 [LLC-load-misses]=0.01 [r2c2]=1.24
	[cpu/cache-references/]=0.04 ["cpu/event=0x9c,umask=1,cmask=4/"]=0.11
	[branches:u]=0.15 [branches:k]=0.05 [cpu/event=0xc0/u]=0.825
	[cpu/topdown-total-slots/]=4
)

for source in module direct; do
	run "$PSTAT_READ" --source "$source" -a -x';' -e "$(IFS=,; echo "${!rate[*]}")" \
		-e cpu/event=0x0e,umask=0x01,name=issued/ sleep 0.5
	for event in "${!rate[@]}"; do
		check_near "$source: $event" "${rate[$event]}" "$(per_ns "$event")" 5%
	done
	check_near "$source: name=" 1.4 "$(per_ns issued)" 5%
done

run "$PSTAT_READ" -I 100 --interval-count 1 -e data_raeds
check_eq "a misspelt event is a usage error" 2 "$status"
check_match "with the right spelling" data_reads "$err"

run "$PSTAT_READ" list
check_match "list has the module's events" 'pstat_uncore/data_writes/' "$out"
check_match "and the core's" 'topdown-fetch-bubbles' "$out"
finish
