#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# SIGHUP reopens -o, and no interval is lost between the two files.

# shellcheck source=selftests/live/lib/live.sh
. "$(dirname "$0")/lib/live.sh"

need_module

for source in module direct; do
	log=$tmp/$source
	in_background --source "$source" -I 100 -x, --metric-only -e cpu-clock -o "$log"
	wait_for has_lines 3 "$log"
	mv "$log" "$log.1"
	kill -HUP "$reader"
	wait_for has_lines 3 "$log"
	stop_reader TERM
	check_eq "$source: exit status" 0 "$status"
	check_eq "$source: the new file has the header" "$(head -n 1 "$log.1")" "$(head -n 1 "$log")"
	check_near "$source: it starts where the old one ends" "$(columns time <"$log.1" | tail -n 1)" \
		"$(columns "time duration" <"$log" | awk 'NR == 1 { print $1 - $2 }')" 0.002
done
finish
