#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# On this machine's own kernel, with root and without, --explain puts each planted flaw first, with its
# function, and does not find it in the mended twin. With --all, that must hold in 19 runs of 20.

# shellcheck source=selftests/lib/root.sh
. "$(dirname "$0")/../lib/root.sh"
# shellcheck source=selftests/lib/profile.sh
. "$(dirname "$0")/../lib/profile.sh"

[ "$(</proc/sys/kernel/perf_event_paranoid)" = 2 ] || not_applicable "kernel.perf_event_paranoid is not 2"
[ "$(nproc)" -ge 2 ] || not_applicable "threads need two CPUs to contend"
enter_disk
build_flawed flawed -O2

# With counters, a node of topdown may come before the finding of the CPU time.
is_found()
{
	profile --explain ./flawed "$2" flawed 300
	seen=$(first finding symbol)
	[[ $seen == "$1 $2" || ($1 == cpu && $(values symbol kind=finding finding=cpu) == "$2" && $seen == *_*" $2") ]]
}

# What is left is the honest work.
is_gone()
{
	profile --explain ./flawed "$2" mended 500
	seen=$(first finding symbol)
	[[ $status == 0 && $seen == *" honest_work" && ($1 == cpu || $seen != "$1 "*) ]]
}

# mostly NAME COMMAND...: it holds in 19 runs of 20; or in the short test at once, or in the next two.
mostly()
{
	local runs=$((${PSTAT_LONG:-0} ? 20 : 1)) right=0 nr wrong=''

	for ((nr = 0; nr < runs; nr++)); do
		if "${@:2}" </dev/null; then
			right=$((right + 1))
		else
			wrong+="$seen"$'\n' runs=$((runs > 3 ? runs : 3))
		fi
	done
	[ $((runs - right)) -le $((runs > 1)) ]
	verdict $? "$1" "$wrong$json"
	[ $runs -lt 20 ] || note "$right of $runs"
}

while read -r finding function; do
	for who in root nobody; do
		[ $who = root ] && as=$favoured || as="$favoured ${nobody[*]}"
		mostly "$who: $function is $finding" is_found "$finding" "$function"
		mostly "$who: its twin is not" is_gone "$finding" "$function"
	done
done <<-EOT
	cpu		hot_loop
	cpu		bad_stride
	cpu		measure_again
	page_faults	fresh_memory
	kernel		tiny_writes
	io		sync_each
	lock		long_hold
	lock		brief_holds
	lock		one_writer
	lock		lock_folder
	sleep		nap
	sleep		await_silence
	runnable	share_a_cpu
EOT
finish
