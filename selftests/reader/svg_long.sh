#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A million intervals make a small picture in which one odd interval still shows.

# shellcheck source=selftests/lib/test.sh
. "$(dirname "$0")/../lib/test.sh"

need_command /usr/bin/python3
svg=$tmp/plot.svg

plot()
{
	helpers/read_plot.py "$svg" "$@"
}

draw()
{
	helpers/long_recording "$@" | must "$PSTAT_READ" report --svg "$svg" -
}

# 10,000 s, on an axis in minutes. A column is 0.2 of one.
draw 1000000 1 long
check "the file is under 160 KiB" test "$(stat -c %s "$svg")" -lt $((160 * 1024))
read -r when peak < <(plot peak read_mib_range)
check_near "the peak is drawn at its height" 5000 "$peak" 10
check_near "and at its time" 50 "$when" 0.5
check_match "and is in the legend" '^Read, peak 5000.0 MiB/s$' "$(plot text)"
check_near "the line is the mean" 500 "$(plot at read_mib 10 90 160)" 50
check_near "the missed deadline shows in both panels" "100 100 100 100" "$(plot spans gap)" 1
check_near "so does the late interval" "133.3 133.3 133.3 133.3" "$(plot spans doubtful)" 1

draw 100 3 $'a<b>&"c\' ]]> caf\xc3\xa9 \xff\x01\xef\xbf\xbf'
check_near "runs lie end to end" "1 1 2 2" "$(plot spans 0/run)" 0.01
check_match "a command with markup and stray bytes stays text" "^a<b>&\"c' ]]> café " "$(plot text)"
finish
