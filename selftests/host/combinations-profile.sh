#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Every pair of a profile's features, on this machine's own kernel: each finds the function that has the faults.

# shellcheck source=selftests/lib/root.sh
. "$(dirname "$0")/../lib/root.sh"
# shellcheck source=selftests/lib/profile.sh
. "$(dirname "$0")/../lib/profile.sh"

need_command script /usr/bin/python3
table=$selftests/host/data/combinations-profile.txt
export PYTHONDONTWRITEBYTECODE=1
enter_tmp
build planted -fno-omit-frame-pointer
last=$(($(nproc) - 1))
declare -A flags
while read -r axis value words; do
	[[ $axis != [a-z]* ]] || flags[$axis=$value]=$words
done <"$table"

# What the table has as the reason for refusing a row of these words.
reasons()
{
	local kind one other reason

	while read -r kind one other reason; do
		[[ $kind == refused && " $* " =~ \ ${one%=*}=(${one#*=})\  && " $* " =~ \ ${other%=*}=(${other#*=})\  ]] && echo "$reason"
	done <"$table" | paste -s -d '|'
}

# try AXIS=VALUE...
try()
{
	local -A row of
	local word hog='' as='' job="taskset -c $last ./planted storm 150" wanted line

	for word; do
		row[${word%=*}]=${word#*=}
		of[${word%=*}]=${flags[$word]}
	done
	[ "${row[privilege]}" = root ] || as=${nobody[*]}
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
	rm -f pstat.data*
	if [ "${row[output]}" = terminal ]; then
		hog=$hog last=$last TERM=xterm run script -qec "stty cols 80; $line" /dev/null
		err=$out
		[ -z "$(tr -d '\r' <<<"$out" | grep -v pstat-read: | awk 'length > 80')" ] || status="too wide"
	else
		hog=$hog last=$last run bash -c "$line"
	fi
	[ -z "$hog" ] || { kill "$hog"; wait "$hog"; } 2>/dev/null
	if [ -n "$(reasons "$@")" ]; then
		[[ $status == [12] && $err =~ $(reasons "$@") ]]
	else
		[[ $status == 0 && $out =~ $wanted && ! $out =~ [^a-z](nan|inf)[^a-z] ]]
	fi
	verdict $? "$*" "$line"$'\n'"status $status: $err"$'\n'"$(head -n 20 <<<"$out")"
}

[ "$(</proc/sys/kernel/perf_event_paranoid)" = 2 ] || not_applicable "kernel.perf_event_paranoid is not 2"
while read -ra words; do
	try "${words[@]}" </dev/null
done < <("$selftests/host/helpers/choose_combinations.py" "$table" "${PSTAT_SEED:-1}" $((${PSTAT_LONG:-0} * 100)))
finish
