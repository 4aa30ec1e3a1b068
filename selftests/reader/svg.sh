#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# report --svg draws the figures where its axes say that they are, and shows what is missing.

# shellcheck source=selftests/lib/test.sh
. "$(dirname "$0")/../lib/test.sh"

need_command /usr/bin/python3
svg=$tmp/plot.svg

plot()
{
	helpers/read_plot.py "$svg" "$@"
}

# From lines of "TIME READ WRITE RETIRED ISSUED FETCH", of 1000 slots, to perf's CSV.
as_perf()
{
	awk 'function row(count, unit, event) {
		if (count == "-")
			printf "%.9f,<not counted>,%s,%s,0,0.00,,\n", $1, unit, event
		else
			printf "%.9f,%s,%s,%s,500000000,100.00,,\n", $1, count, unit, event
	}
	{
		row($2, "MiB", "uncore_imc/data_reads/")
		row($3, "MiB", "uncore_imc/data_writes/")
		row(1000, "", "topdown-total-slots")
		row($4, "", "topdown-slots-retired")
		row($5, "", "topdown-slots-issued")
		row($6, "", "topdown-fetch-bubbles")
		row(0, "", "topdown-recovery-bubbles")
	}'
}

as_perf >"$tmp/run.csv" <<'END'
0.5 3200.00 800.00 310 380 170
1.0 1000.00 250.00 700 750 100
1.5 - - 700 750 100
2.5 4000.00 3000.00 900 600 100
3.0 500.00 0.00 - 200 100
END

run "$PSTAT_READ" report --svg "$svg" "$tmp/run.csv"
check_eq "it succeeds and prints no table" "0 " "$status $out"
[ -s "$svg" ] || bail_out "no picture: $err"
check_near "reads are MiB over measured seconds" "6400 2000 4000 1000" \
	"$(plot at read_mib 0.25 0.75 2 2.75)" 10
check_near "so are writes" "1600 500 3000 0" "$(plot at write_mib 0.25 0.75 2 2.75)" 10
check_near "Retiring's layer" "31 70" "$(plot at retiring 0.25 0.75)" 0.2
check_near "Bad Speculation's" "7 5" "$(plot at bad_speculation 0.25 0.75)" 0.2
check_near "Frontend Bound's" "17 10" "$(plot at frontend_bound 0.25 0.75)" 0.2
check_near "Backend Bound's" "45 15" "$(plot at backend_bound 0.25 0.75)" 0.2
check_near "the stack ends at 100%" 100 "$(plot peak backend_bound | cut -d ' ' -f 2)" 0.1
check_eq "what was not counted is not drawn" "none none" "$(plot at read_mib 1.25) $(plot at frontend_bound 2.75)"
check_near "and is a gap in its own panel" "1 1.5 2.5 3" "$(plot spans 0/gap; plot spans 1/gap)" 0.01
check_near "a negative share is hatched" "1.5 2.5" "$(plot spans doubtful)" 0.01
text=$(plot text)
for label in 'DRAM bandwidth (MiB/s)' 'Pipeline slots (%)' 'Time (s)' 'Read, peak 6400.0 MiB/s' \
	'Write, peak 3000.0 MiB/s' Retiring 'Bad Speculation' 'Frontend Bound' 'Backend Bound' \
	Gap Doubtful; do
	check "it says $label" grep -qxF "$label" <<<"$text"
done
check_lacks "it needs no other file and runs no script" 'href|<script|<image|@import|url\([^#]' \
	"$(<"$svg")"

cp "$svg" "$tmp/first.svg"
"$PSTAT_READ" report --svg "$svg" - <"$tmp/run.csv"
check "standard input gives the same picture" cmp "$svg" "$tmp/first.svg"

"$PSTAT_READ" report --svg "$svg" --time 0.5,1 "$tmp/run.csv"
check_near "--time keeps the recording's clock" "0.5 1" "$(plot spans read_mib)" 0.01

run "$PSTAT_READ" report --svg "$svg" --td-level 2 "$tmp/run.csv"
check_match "level 2 is not left out in silence" '^0 .*left out: topdown level 2' "$status $err"
run "$PSTAT_READ" report --svg "$svg" -j "$tmp/run.csv"
check_match "nor is a format" '^0 .*no effect' "$status $err"

grep -v uncore "$tmp/run.csv" | "$PSTAT_READ" report --svg "$svg" -
check_lacks "with no memory events there is no bandwidth panel" MiB "$(plot text)"
check_near "and topdown is still there" 31 "$(plot at retiring 0.25)" 0.2

run "$PSTAT_READ" report --svg "$svg" - <<<'0.500000000,12,,a<b&c,1000,100.00,,'
check_match "with neither, the rates that there are, whose names stay text" '^0 .*a<b&c/s, up to 24\.00' \
	"$status $(plot text | xargs -d '\n')"

cp "$tmp/first.svg" "$svg"
run "$PSTAT_READ" report --svg "$svg" - <<<'1.000000000,1000000000,ns,duration_time,1000,100.00,,'
check_match "a file with nothing to plot is refused" '^1 .*give no metric; add one with --metric' "$status $err"
run "$PSTAT_READ" report --svg "$svg" - <<<'12.00,MiB,uncore_imc/data_reads/,1000,100.00,,'
check_match "so is one with no intervals" '^1 .*-I' "$status $err"
check "and the old picture is kept" cmp "$svg" "$tmp/first.svg"

cp "$tmp/run.csv" "$tmp/copy.csv"
run "$PSTAT_READ" report --svg "$tmp/copy.csv" "$tmp/copy.csv"
check "the input is never written over" cmp "$tmp/copy.csv" "$tmp/run.csv"
run "$PSTAT_READ" report --svg /dev/full "$tmp/run.csv"
check_match "a write error is a failure" '^1 .*No space' "$status $err"
finish
