#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A failure of our output is no reason to end the user's job.

# shellcheck source=selftests/lib/counters.sh
. "$(dirname "$0")/../lib/counters.sh"

# The job goes on for a while after the reader has said that it failed.
job=(sh -c 'until [ -s errors ]; do sleep 0.05; done; sleep 0.2; echo ended >fate')

# outlives NAME CAUSE COMMAND...
outlives()
{
	rm -f errors fate
	"${@:3}" -- "${job[@]}" 2>errors
	check_match "$1" "^1 ended .*$2" "$? $(cat fate errors | xargs -d '\n')"
}

outlives "a full device" "No space left" "${reader[@]}" -a -e cs -I 10 -o /dev/full
outlives "a recording that has no more room" "File too large" \
	prlimit --fsize=3000 "${reader[@]}" record -q -a -e cs -I 1 -o run.data
check "which keeps what it had" has_intervals 2 run.data
finish
