#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# record keeps what was there, and what it wrote opens after any end.

# shellcheck source=selftests/lib/test.sh
. "$(dirname "$0")/../lib/test.sh"

need_root
must cd "$tmp"

has_intervals()
{
	[ "$(grep -cs '^I ' "$1")" -ge "$2" ] 2>/dev/null
}

# A line that is cut inside a number can end in 8 digits too, but has fewer fields.
whole_intervals()
{
	awk '/^I / { if (!fields) fields = NF; whole += NF == fields && length($NF) == 8 }
		END { print whole }' "$1"
}

# replays NAME FILE: every whole interval, with a warning.
replays()
{
	run "$PSTAT_READ" report -x, -e cs "$2"
	check_eq "$1: every whole interval opens" "0 $(whole_intervals "$2")" "$status $(wc -l <<<"$out")"
	check_match "$1: with a warning" 'cut short' "$err"
}

echo precious >pstat.data
run "$PSTAT_READ" record -e no-such-event true
check_eq "a misspelt event moves nothing" "2 precious pstat.data" "$status $(<pstat.data) $(echo pstat.*)"
run "$PSTAT_READ" record -e software/config=999/ true
check_eq "nor does one that cannot be opened" "1 precious pstat.data" "$status $(<pstat.data) $(echo pstat.*)"
run "$PSTAT_READ" record -q -e cs sh -c 'sleep 0.5; exit 3'
check_eq "-q prints nothing; the old file is kept" "3  precious" "$status $out$err $(<pstat.data.old)"
check_match "without -I there is a timeline" '"interval_ms":100,"whole_run":true' "$(<pstat.data)"
check_near "with the start time" "$EPOCHSECONDS" \
	"$(awk '/^B 1 1 / { printf "%.0f", $4 / 1e9 }' pstat.data)" 60
check_match "and the status" '^E [0-9]+ 1 3 1 ' "$(<pstat.data)"
run "$PSTAT_READ" report -x, -I 100
check_eq "which report -I shows" "$(grep -c '^I ' pstat.data)" "$(wc -l <<<"$out")"

run "$PSTAT_READ" record -a -r 3 -e cs,cpu-clock true
check_eq "each run of -r replays" "$err" "$("$PSTAT_READ" report)"
check_eq "through a pipe" 3 \
	"$("$PSTAT_READ" record -q -o - -I 200 --interval-count 3 -e cs | "$PSTAT_READ" report -x, - | wc -l)"

"$PSTAT_READ" record -q -o killed -I 20 -e cs &
wait_for has_intervals killed 5
kill -KILL $!
wait $! 2>/dev/null
replays "after SIGKILL" killed

(ulimit -f 4; exec "$PSTAT_READ" record -q -o full -I 10 -e cs) 2>&1 | cat >errors
check_match "no more room is a failure" '^1 .*cannot write to full' "${PIPESTATUS[0]} $(tail -n 1 errors)"
replays "after that" full
finish
