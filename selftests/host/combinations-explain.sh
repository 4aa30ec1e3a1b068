#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Every pair of features beside --explain, on this machine's own kernel: each finds the function that sleeps.

# shellcheck source=selftests/lib/root.sh
. "$(dirname "$0")/../lib/root.sh"
# shellcheck source=selftests/lib/profile.sh
. "$(dirname "$0")/../lib/profile.sh"
# shellcheck source=selftests/lib/rows.sh
. "$(dirname "$0")/../lib/rows.sh"

enter_tmp
build_flawed flawed -O2

# A machine has other tasks too, and is idle or not as they are.
try()
{
	local hog='' job='./flawed nap flawed 250' line wanted=nap

	if [[ ${of[target]} == *hog ]]; then
		# shellcheck disable=SC2086 # lists of words
		$favoured $as ./flawed nap flawed 60000 &
		hog=$! job='./flawed await_silence flawed 250'
		wait_for test "/proc/$hog/exe" -ef flawed
	fi
	[ "${row[time]}" != timeout ] || job+="0 || [ \$? = 143 ]"
	[ "${row[target]}" != machine ] || wanted='the machine'
	line="--explain ${of[target]} ${of[counted]} ${of[time]}"
	if [ "${row[view]}" = live ]; then
		line="$favoured $as ./pstat-read $line ${of[output]} --log-fd 1 -- $job"
		[ "${row[time]} ${row[output]}" != "intervals csv" ] || refusal+="${refusal:+|}CSV has one table"
	else
		line="$favoured $as ./pstat-read record -q ${of[view]} $line -- $job; [ -e pstat.data ] && $as ./pstat-read report ${of[output]}"
	fi
	judge_row "$wanted" "$line" "$@"
}

each_row "$selftests/host/data/combinations-explain.txt"
finish
