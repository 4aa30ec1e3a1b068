#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# On a hybrid part a count is the sum of the PMUs, unless one is named.

# shellcheck source=selftests/lib/import.sh
. "$(dirname "$0")/../lib/import.sh"

must cd "$tmp"

# gate NAME STATUS REGEX GATE
gate()
{
	run "$PSTAT_READ" diff -v --fail-if "$4" old new
	check_match "$1" "^$2 .*$3" "$status $(grep -F "$4" <<<"$out" | xargs)"
}

cp "$forms/hybrid-pinned.csv" old
sed s/5000000000/5100000000/ old >new
gate "pinned to the big cores, a gate is judged" 0 '5000000000 5100000000 5250000000 passed$' 'instructions>+5%'
gate "and can trip" 3 'tripped$' 'instructions:u>+1%'
gate "a PMU that is named stands alone" 1 'not counted' 'cpu_atom/instructions/u>+5%'

# both FILE BIG_CYCLES BIG_INSTRUCTIONS SMALL_CYCLES SMALL_INSTRUCTIONS: in millions, for the machine.
both()
{
	workload='system wide' repeats "$1" "${seconds:-1.0}" "${2}000000" cpu_core/cycles/ \
		"${3}000000" cpu_core/instructions/ "${4}000000" cpu_atom/cycles/ "${5}000000" cpu_atom/instructions/
}

both old 900 1800 100 200
both new 100 200 900 1800
gate "work that moves to other cores is no more work" 0 '2000000000 2000000000 2100000000 passed$' 'instructions>+5%'
gate "unless those are named" 3 'tripped$' 'cpu_atom/instructions/>+5%'
seconds=1.5 both new 900 1800 600 1200
run "$PSTAT_READ" diff -v --significant old new
check_match "the sentence takes all cores" 'because it executes 50.0% more instructions' "$out"

# perf has scaled each up from the part of the task's time that it ran for.
counts old 1000 'cpu_core/instructions/ (75.00%)' 600 'cpu_atom/instructions/ (25.00%)'
counts new 900 cpu_core/instructions/ '<not counted>' 'cpu_atom/instructions/ (0.00%)'
gate "what perf scaled up is not added twice" 0 '900 900 909 passed$' 'instructions>+1%'

for file in old new; do
	counts $file 1000 cpu_core/cycles/ 2000 cpu_core/instructions/ \
		'<not counted>' 'cpu_atom/cycles/ (0.00%)' '<not counted>' 'cpu_atom/instructions/ (0.00%)'
done
gate "a ratio is judged on the cores that ran" 0 'passed$' 'ipc<-5%'
finish
