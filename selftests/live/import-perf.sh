#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What the installed perf prints of one run, as text, CSV, JSON and a dump, gives the same counts.

# shellcheck source=selftests/lib/import.sh
. "$(dirname "$0")/../lib/import.sh"

need_root
need_command perf localedef
must cd "$tmp"
compile_numbers de_DE ISO-8859-1 "$tmp/de_DE"
check_eq "the locale" 1.234,5 "$(env LOCPATH="$tmp" LC_ALL=de_DE printf "%'.1f" 1234.5)"

workload=(dd if=/dev/zero of=/dev/null bs=16M count=1 status=none)
events=page-faults,context-switches

# printed LOCALE FLAG...: perf's own report of perf.data, in the file "printed".
printed()
{
	env LOCPATH="$tmp" LC_ALL="$1" perf stat "${@:2}" 2>printed
}

# The counts in perf's CSV or ours, and any message. With under half a CPU, as on a busy host,
# perf's "CPUs utilized" has too few digits to give the elapsed time, and that is rightly said.
counts_in()
{
	awk -F '|' '/^pstat-read/ && !/does not state the elapsed time/ { print }
		{ for (i = 3; i <= NF; i++) if ($i ~ /^(page-faults|context-switches)$/) print $i, $(i - 2) }' |
		sort
}

read_back()
{
	"$PSTAT_READ" report -x '|' "$@" 2>&1 | counts_in
}

# same_counts NAME [AGGREGATION]
same_counts()
{
	local expected format locale

	printed C -x '|' report -i perf.data "${@:2}"
	expected=$(counts_in <printed)
	[[ $expected == *"page-faults "[1-9]* ]] || bail_out "perf counted nothing: $(<printed)"
	for format in --big-num '-x,' --json-output; do
		for locale in C de_DE; do
			printed $locale "$format" report -i perf.data "${@:2}"
			check_eq "$1, $format, $locale" "$expected" "$(read_back printed)"
		done
	done
	# A dump has no topology.
	[ "${2:-}" != --per-core ] || return 0
	perf script -i perf.data >printed
	check_eq "$1, perf script" "$expected" "$(read_back "${@:2}" printed)"
}

must perf stat record -o perf.data -e $events,task-clock "${workload[@]}" 2>/dev/null
same_counts "a workload"
must perf stat record -o perf.data -a -I 100 -e $events,cpu-clock sh -c "${workload[*]}; sleep 0.25" 2>/dev/null
same_counts "intervals"
same_counts "intervals per CPU" -A
same_counts "intervals per core" --per-core

for format in --big-num '-x,' --json-output; do
	must perf stat "$format" -r 2 -e $events -o repeats "${workload[@]}"
	check_match "-r, $format" '^[1-9][0-9]{0,5}\|\|page-faults\|[0-9.]+%\|' \
		"$("$PSTAT_READ" report -x '|' repeats 2>&1)"
done

run "$PSTAT_READ" report perf.data
check_match "perf.data gets the command that converts it" "^1 .*perf script -i perf.data" "$status $err"
finish
