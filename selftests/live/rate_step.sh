#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# After a rate steps, the next whole interval shows the new rate, not an average.
# guest: --icount

# shellcheck source=selftests/live/lib/live.sh
. "$(dirname "$0")/lib/live.sh"

need_board
uncore_load

for source in module direct; do
	imc_rate data_reads 6400
	board_set speed all 100
	in_background --source "$source" -I 500 --interval-count 4 -x, --metric-only -o "$tmp/$source"
	wait_for has_lines 3 "$tmp/$source"
	imc_rate data_reads 1000
	board_set speed all 250
	wait "$reader"
	# Rates, since this script can hold the direct source up and so move an interval's end.
	check_near "$source: the second and fourth intervals" "6400 1 1000 2.5" \
		"$(columns "read_mib duration ghz" <"$tmp/$source" |
			awk 'NR == 2 || NR == 4 { print $1 / $2, $3 }')" 0.5%
done
finish
