#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Cut at any byte, a recording gives every whole interval and a warning; changed, no wrong line.

# shellcheck source=selftests/lib/recording.sh
. "$(dirname "$0")/../lib/recording.sh"

must cd "$tmp"
for total in 9 16; do
	steady 1 4
	steady 2 $total
	echo "E 0 0 0 0"
done | seal "$(runs=2 header cs)" >whole
text=$(<whole)$'\n'
expected=('0.100000000,4' '0.200000000,5' '0.100000000,4' '0.200000000,12')

# intervals: set $got to the time and count of each interval in the file "part".
intervals()
{
	local time count

	status=0 got=()
	"$PSTAT_READ" report -x, part >out 2>err || status=$?
	while IFS=', ' read -r time count _; do
		[ "$time" = summary ] || got+=("$time,$count")
	done <out
}

# Where each interval's line ends, less its line end.
mapfile -t ends < <(awk '{ at += length + 1 } /^I/ { print at - 1 }' whole)
wrong=() whole=0
for ((size = 0; size < ${#text}; size++)); do
	[ "$size" != "${ends[whole]:-}" ] || whole=$((whole + 1))
	printf %s "${text:0:size}" >part
	intervals
	[ "${got[*]}" = "${expected[*]:0:whole}" ] && [ -s err ] && [ $status = $((!whole)) ] ||
		wrong+=("$size")
done
check_eq "every cut of ${#text} bytes" "4 " "$whole ${wrong[*]}"

# If the line before it is left out, an interval is as long as both.
wrong=()
for ((at = 0; at < ${#text}; at++)); do
	byte=7
	[ "${text:at:1}" != 7 ] || byte=8
	printf %s "${text:0:at}$byte${text:at+1}" >part
	intervals
	for line in "${got[@]}"; do
		[[ " ${expected[*]} 0.200000000,9 0.200000000,16 " == *" $line "* ]] || wrong+=("$at")
	done
	[ -s err ] && [ $status -le 1 ] || wrong+=("$at")
done
check_eq "every changed byte is noticed" "" "${wrong[*]}"
finish
