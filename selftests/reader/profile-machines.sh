#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Which events a profile takes on each kind of machine, and how precisely.

# shellcheck source=selftests/lib/server.sh
. "$(dirname "$0")/../lib/server.sh"

# sampled ARGUMENT...: the events of its legend, each with its precision.
sampled()
{
	pstat --by function "$@" -- true
	sed -nE 's/^ ([^ ]+): 0 samples[^,]*, (by a |at the )?(timer|exact|not precise|precise \(:p+\)).*/\1 \3/p' <<<"$err" |
		paste -s -d ,
}

server
check_eq "cycles and last-level misses, as precisely as can be" "cycles precise (:ppp),cache-misses precise (:ppp)" "$(sampled)"
echo 2 >"$counters/precise"
check_eq "the kernel's best is taken" "cycles precise (:pp),cache-misses precise (:pp)" "$(sampled)"
echo 0 >"$counters/precise"
check_eq "or none" "cycles not precise,cache-misses not precise" "$(sampled)"
check_eq "each event of -e" "branches not precise,task-clock timer,cs exact" "$(sampled -e '{branches,task-clock},cs')"
check_eq "data takes page faults" "page-faults exact" "$(sampled --by data)"
pstat --by data -e cycles true
check_match "and no event that has no address" '^1 .*cycles cannot be sampled here with the address' "$status $err"
pstat --by function -e data_reads true
check_match "a memory controller has no instruction" '^2 .*does not happen at any instruction' "$status $err"
pstat --by function -e topdown-retiring true
check_match "nor can topdown be sampled" '^2 .*cannot sample topdown-retiring' "$status $err"

echo "0 0 95" >"$counters/absent"
check_eq "where cycles cannot be sampled, it is CPU time and faults" "cpu-clock timer,page-faults exact" "$(sampled)"
pstat --by function -e cycles,cs true
check_match "one that was named is said to be left out" '^pstat-read: left out: cycles' "$err"
: >"$counters/absent"

machine GenuineIntel 6 0x97 8086:4660 1
big_core cpu_core 0-1
core cpu_atom 2-5 1000000000 800000000
check_eq "a hybrid has one column for both kinds of core" "cycles not precise" "$(sampled -e cycles)"
check_eq "unless they are to stay apart" "cpu_core/cycles/ not precise,cpu_atom/cycles/ not precise" \
	"$(sampled -e cycles --no-merge)"
finish
