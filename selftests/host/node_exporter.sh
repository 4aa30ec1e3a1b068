#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Debian's node_exporter serves what --prometheus writes, and promtool finds no fault in it.

# shellcheck source=selftests/lib/prometheus.sh
. "$(dirname "$0")/../lib/prometheus.sh"

mkdir "$tmp/share" "$tmp/textfiles"
run "$PSTAT_TOP/scripts/vm" --share "$tmp/share" --timeout 300 "$PWD/helpers/export-guest" "$tmp/share"
[ "$status" = 0 ] || bail_out "the guest failed: $err"

serve_folder "$tmp/textfiles"

# scrape NAME: check one of the guest's files, and set $served.
scrape()
{
	must cp "$tmp/share/$1" "$tmp/textfiles/pstat.prom"
	run "$cache/promtool" check metrics <"$tmp/share/$1"
	check_eq "$1: promtool finds no fault" "0 " "$status $out$err"
	served=$(curl --silent --show-error --noproxy '*' "http://$address/metrics")
	check_match "$1: node_exporter reads the file" '^node_textfile_scrape_error 0$' "$served"
	check_eq "$1: and serves every series" "$(grep -c ^pstat_ "$tmp/share/$1")" \
		"$(grep -c ^pstat_ <<<"$served")"
}

# The value of the series that begins with $1.
value()
{
	grep -F -e "$1" <<<"$served" | awk '{ printf "%.0f\n", $NF }'
}

scrape default
check_eq "bytes read are 64 to a line" $((64 * 3000000001)) \
	"$(value 'pstat_memory_bytes_total{direction="read"}')"
check_eq "bytes written too" $((64 * 1234567)) "$(value 'pstat_memory_bytes_total{direction="write"}')"
check_near "slots are shared out as on the board" "45 7 17 31" "$(value 'pstat_topdown_slots_total{' |
	awk '{ n[NR] = $1; sum += $1 } END { for (i = 1; i <= NR; i++) print 100 * n[i] / sum }')" 1

scrape level2-per-cpu
check_eq "level 2 has eight categories on each CPU" 16 \
	"$(grep -c '^pstat_topdown_level2_slots_total{.*cpu="CPU[01]"' <<<"$served")"

scrape names
check_eq "quotes, <, & and a backslash stay text" 3000000001 \
	"$(value 'pstat_events_total{copy="",event="a\"b<c>&d\\e"}')"
check_eq "an event that is named twice is served twice" 2 \
	"$(grep -c '^pstat_events_total{.*event="context-switches"' <<<"$served")"
finish
