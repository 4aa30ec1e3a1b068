# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# test.sh, and live runs on the made-up counters of reader/preload/counters.c.

# shellcheck source=selftests/lib/test.sh
. "$(dirname "${BASH_SOURCE[0]}")/test.sh"

counters=$tmp/counters
# No catalogue, whether or not the checkout has one, unless the test names its own.
export PSTAT_CATALOG=$tmp/catalog
mkdir "$counters" "$tmp/work"
# cpu-clock and context-switches.
printf '1 0 1000000000\n1 3 1000000\n' >"$counters/rates"
# The reader on those counters. Unlike a function, it has a process ID of its own.
# shellcheck disable=SC2034 # for the tests
reader=(env --default-signal COUNTERS="$counters" LD_PRELOAD="$selftests/reader/preload/counters.so"
	"$PSTAT_READ")
must cd "$tmp/work"

# has_intervals N RECORDING
has_intervals()
{
	[ -e "$2" ] && [ "$(grep -c '^I ' "$2")" -ge "$1" ]
}

# A gate that holds for any recording: print 0 if it can be judged, and 1 if not.
gate_status()
{
	"$PSTAT_READ" diff --fail-if 'elapsed>1000' "$1" "$1" >/dev/null 2>&1
	echo $?
}
