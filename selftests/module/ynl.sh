#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The kernel's YNL client, given only the spec, drives a session and gets the reader's counts.

# shellcheck source=selftests/lib/board.sh
. "$(dirname "$0")/../lib/board.sh"

need_board
need_checkout
imc_stop
uncore_load
ynl=$KSRC/tools/net/ynl
spec=$PSTAT_TOP/Documentation/netlink/pstat.yaml

# cli.py sends all its requests at once, so nothing can be stepped between them.
# But the board runs exactly 1.1 instructions a nanosecond, for whoever counts.
run /usr/bin/python3 "$ynl/cli.py" --no-schema --spec "$spec" --output-json --multi describe {} \
	--multi open '{"event": [{"type": 0, "config": 1, "cpus": "02"}], "scope": "cpu"}' \
	--multi start {} --multi read {} --multi close {}
check_eq "cli.py succeeds" "0 " "$status $err"
check_match "describe" '"bridge-state": "ok", .*"bridge-family": "Haswell"' "$out"
check_match "it can attach" '"can-attach": true' "$out"
check_match "open" '"event-errors": \[0\], "bucket-cpus": \[1\]' "$out"
read -r count _ enabled _ < <(sed 's/.*"values": \[//; s/,//g' <<<"$out")
check "something was counted" test "$count" -gt 1000
check_near "the board's instructions" $((enabled * 11 / 10)) "$count" 2

run /usr/bin/python3 "$ynl/cli.py" --no-schema --spec "$spec" --output-json \
	--multi open '{"event": [{"attached": true, "cpus": "02"}]}' \
	--multi attach '{"cpu": 1, "fds": "ffffffff"}' --multi pull {}
check_match "attach" '"vacant-events": "01".*"vacant-cpus": "02"' "$out"

run "$PSTAT_READ" -a -x, -e pstat_uncore/event=1/ -- \
	helpers/ynl_session.py "$ynl" "$spec" "$board/data_reads/step" 123456789
check_eq "a step, through YNL" "123456789 ready" "$out"
check_match "the same step, through the reader" '^123456789,' "$err"
finish
