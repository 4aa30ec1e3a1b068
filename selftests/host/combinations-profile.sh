#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Every pair of a profile's features, on this machine's own kernel: each finds the function that has the faults.

# shellcheck source=selftests/lib/root.sh
. "$(dirname "$0")/../lib/root.sh"
# shellcheck source=selftests/lib/profile.sh
. "$(dirname "$0")/../lib/profile.sh"
# shellcheck source=selftests/lib/rows.sh
. "$(dirname "$0")/../lib/rows.sh"

enter_tmp
build planted -fno-omit-frame-pointer

try()
{
	local hog='' job="taskset -c $last ./planted storm 150" wanted line

	# The name of a function, or of its data; without stacks, a line goes by what is inlined there.
	wanted=$([ "${row[by]}" = data ] && echo 'anon heap 2 MiB' || echo 'fault_often|touch')
	if [[ ${of[target]} == *hog ]]; then
		$as ./planted storm 60000 &
		hog=$! job='sleep 0.15'
		wait_for test "/proc/$hog/exe" -ef planted
	fi
	[ "${row[time]}" != phases ] || job="sh -c './pstat-read --mark one; $job'"
	# Where there are counters, the default has no faults.
	[[ ${row[events]} == named || ! -e /sys/bus/event_source/devices/cpu ]] || of[events]+=" -e page-faults"
	[ "${row[output]}${row[order]}" != foldednone ] || of[order]=${flags[order=sort]}
	line="${of[target]} ${of[by]} ${of[stacks]} ${of[events]} ${of[time]}"
	if [ "${row[view]}" = live ]; then
		line="$as ./pstat-read $line ${of[order]} ${of[output]} --log-fd 1 -- $job"
	else
		line="$as ./pstat-read record -q ${of[view]} $line -- $job && $as ./pstat-read report ${of[order]} ${of[output]}"
	fi
	judge_row "$wanted" "$line" "$@"
}

each_row "$selftests/host/data/combinations-profile.txt"
finish
