#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A recording that version 1 made of the modelled board opens, whole.

# shellcheck source=selftests/lib/recording.sh
. "$(dirname "$0")/../lib/recording.sh"

file=$selftests/reader/data/version-1.data

# reading FIELD: that field of the last interval's line, where the cumulative readings are.
reading()
{
	awk -v field="$1" '$1 == "I" { last = $field } END { print last }' "$file"
}

report -x '|' --summary "$file"
check_eq "it opens without a word" "0 " "$status $err"
check_eq "every interval is there" "$(grep -c '^I ' "$file")" "$(grep -c '^[0-9].*|cycles|' <<<"$out")"
# Each of the two CPUs has 4 fields a counter from field 7 on. CPU 0 has 8 counters.
check_match "cycles are the sum of the last readings" \
	"^summary\|$(($(reading 7) + $(reading 39)))\|\|cycles\|" "$out"
check_match "MiB read are the lines over 16,384" \
	"^summary\|$(awk "BEGIN { printf \"%.2f\", $(reading 15) / 16384 }")\|MiB\|" "$out"

report --summary "$file"
read -r _ _ _ rate ghz ipc shares < <(grep ^summary <<<"$out" | tr -d %)
check_near "the board's bandwidth" 8000 "$rate" 3%
check_near "the board's GHz and IPC" "1.00 1.10" "$ghz $ipc" 0.01
check_near "the board's shares" "31 7 17 45" "$shares" 0.2
run "$PSTAT_READ" diff --fail-if 'ipc<1' "$file" "$file"
check_match "the workload's status is kept" '^1 .*status 7' "$status ${err//$'\n'/ }"
finish
