#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Stored recordings of each kind give the values that their writer, 1.9.0, printed for them.

# shellcheck source=selftests/lib/recording.sh
. "$(dirname "$0")/../lib/recording.sh"

# values SAMPLE PATTERN FIELDS: the status, any message, and those fields of the matching rows.
values()
{
	report -x , --summary --no-metric-only "$selftests/reader/data/version-$1.data"
	echo "$status $err$(grep -E "$2" <<<"$out" | cut -d , -f "$3" | xargs)"
}

check_eq "version 1 with its own metric" "0 128.042 262.688 198.946 187.291" \
	"$(values 1-metrics per_cs 7)"
check_eq "version 1 with marks, whose header says 2" "0 11538, 7929,load 2177,run" \
	"$(values 1-marks page-faults 1,9)"
check_eq "and whose header says 1" "0 6299, 4636,load 1429,run" \
	"$(values 1-marks-piped page-faults 1,9)"
check_eq "two runs of a command, compressed" "0 730,0.34%, 304,0.82%,load 223,0.22%,run" \
	"$(values 2-command page-faults 1,4,10)"
check_eq "processes that come and go" \
	"0 sleep-364,76, sleep-32765,74, sleep-388,75, sleep-32765,74,load sleep-388,75,load sleep-364,76,run" \
	"$(values 2-tasks '^sleep.*page-faults' 1,2,10)"
finish
