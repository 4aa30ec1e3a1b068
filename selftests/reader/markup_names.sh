#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# An event's name with quotes, < and & comes out of text, CSV and JSON as it went in.
# svg_long.sh and host/node_exporter.sh do the same for plots and for Prometheus.

# shellcheck source=selftests/lib/test.sh
. "$(dirname "$0")/../lib/test.sh"

need_command /usr/bin/python3
name=$'a"b\'<c>&d\\e,f'
cat >"$tmp/perf.json" <<'END'
{"counter-value" : "12.000000", "unit" : "", "event" : "a\"b'<c>&d\\e,f", "event-runtime" : 1000, "pcnt-running" : 100.00}
END

parsed()
{
	"$PSTAT_READ" report "$1" "$tmp/perf.json" |
		/usr/bin/python3 -c "import csv, json, sys; print($2)"
}

check "text" grep -qF -e " $name" <<<"$("$PSTAT_READ" report "$tmp/perf.json")"
check_eq "CSV" "$name" "$(parsed -x, 'next(csv.reader(sys.stdin))[2]')"
check_eq "JSON" "$name" "$(parsed -j 'json.loads(input())["event"]')"
finish
