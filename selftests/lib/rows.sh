# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154,SC2034 # the variables are those of test.sh and of the tests
# After profile.sh: running the rows of a table of combinations on this machine's own kernel.

need_command script /usr/bin/python3
[ "$(</proc/sys/kernel/perf_event_paranoid)" = 2 ] || not_applicable "kernel.perf_event_paranoid is not 2"
export PYTHONDONTWRITEBYTECODE=1
last=$(($(nproc) - 1))
declare -A flags row of

# reasons TABLE AXIS=VALUE...: what the table has as the reason for refusing that row.
reasons()
{
	local kind one other reason

	while read -r kind one other reason; do
		[[ $kind == refused && " ${*:2} " =~ \ ${one%=*}=(${one#*=})\  && " ${*:2} " =~ \ ${other%=*}=(${other#*=})\  ]] && echo "$reason"
	done <"$1" | paste -s -d '|'
}

# judge_row WANTED LINE AXIS=VALUE...: run the LINE, and end $hog. Unless it is refused, it prints WANTED.
judge_row()
{
	rm -f pstat.data*
	if [ "${row[output]}" = terminal ]; then
		hog=$hog last=$last TERM=xterm run script -qec "stty cols 80; $2" /dev/null
		err=$out
		# A line of progress is erased before the next is drawn.
		[ -z "$(tr -d '\r' <<<"$out" | sed 's/\x1b\[K/\n/g' | grep -v pstat-read: | awk 'length > 80')" ] || status="too wide"
	else
		hog=$hog last=$last run bash -c "$2"
	fi
	[ -z "$hog" ] || { kill "$hog"; wait "$hog"; } 2>/dev/null
	if [ -n "$refusal" ]; then
		[[ $status == [12] && $err =~ $refusal ]]
	else
		[[ $status == 0 && $out =~ $1 && ! $out =~ [^a-z](nan|inf)[^a-z] ]]
	fi
	verdict $? "${*:3}" "$2"$'\n'"status $status: $err"$'\n'"$(head -n 20 <<<"$out")"
}

# each_row TABLE: call "try AXIS=VALUE...", with the values in $row, their flags in $of, what comes before
# the reader in $as, and any reason for refusing it in $refusal.
each_row()
{
	local axis value words word

	while read -r axis value words; do
		[[ $axis != [a-z]* ]] || flags[$axis=$value]=$words
	done <"$1"
	while read -ra words; do
		for word in "${words[@]}"; do
			row[${word%=*}]=${word#*=}
			of[${word%=*}]=${flags[$word]}
		done
		[ "${row[privilege]}" = root ] && as='' || as=${nobody[*]}
		refusal=$(reasons "$1" "${words[@]}")
		try "${words[@]}" </dev/null
	done < <("$selftests/host/helpers/choose_combinations.py" "$1" "${PSTAT_SEED:-1}" $((${PSTAT_LONG:-0} * 100)))
}
