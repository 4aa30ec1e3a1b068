#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A run that fails to start leaves every file as it was.

# shellcheck source=selftests/lib/counters.sh
. "$(dirname "$0")/../lib/counters.sh"

contents()
{
	grep -r '' . | sort | xargs
}

echo last >g
echo earlier >g.old
echo figures >out
echo 'other 1' >keep.prom
before=$(contents)

# untouched STATUS ARGUMENT...
untouched()
{
	run "${reader[@]}" "${@:2}"
	check_eq "${*:2}" "$1 $before; g g.old keep.prom out" "$status $(contents); $(echo *)"
}

untouched 127 record -e cs -o g -- nosuch
untouched 127 record -e cs -o g -D 10 -r 3 -- nosuch
untouched 126 record -e cs -o g -- ./out
untouched 127 record -e cs -o new -- nosuch
untouched 1 record -e cs -o g --prometheus absent/x.prom -- true
untouched 127 -e cs -o out -- nosuch
untouched 1 -e cs -o out --prometheus absent/x.prom -- true
untouched 127 -e cs --prometheus keep.prom -- nosuch

(ulimit -f 0; exec "${reader[@]}" record -q -e cs -o g -- true) 2>&1 | cat >"$tmp/errors"
check_eq "no room for the header" "1 $before" "${PIPESTATUS[0]} $(contents)"

must "${reader[@]}" record -q -e cs -o "$tmp/run.data" -- true
untouched 1 report --time 100, -o out "$tmp/run.data"

run "${reader[@]}" record -q -e cs -o g -- false
check_eq "a workload that fails did start" "1 last 1" "$status $(<g.old) $(grep -c '^F ' g)"
run "${reader[@]}" -a -x, -e cs -o out -- true
check_match "and so the figures replace the old ones" '^0 [0-9]+,,cs,[^ ]*$' "$status $(xargs <out)"
check_eq "no draft is left" "g g.old keep.prom out" "$(echo *)"
finish
