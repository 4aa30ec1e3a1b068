#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What a user without privilege cannot count is taken from elsewhere, or marked.
# guest: --kernel 6.12

# shellcheck source=selftests/live/lib/live.sh
. "$(dirname "$0")/lib/live.sh"
# shellcheck source=selftests/lib/owners.sh
. "$selftests/lib/owners.sh"

need_board
paranoid=/proc/sys/kernel/perf_event_paranoid
at_exit "echo $(<$paranoid) >$paranoid"
echo 2 >$paranoid
must mount -t tmpfs tmpfs "$tmp"
at_exit "cd /; umount $tmp"
must cd "$tmp"
must cp "$PSTAT_READ" "$tenant" .
must cp "$(command -v sha1sum)" plain
must install -o 1234 -m 4755 plain setuid
head -c 8M /dev/zero >small
head -c 32M /dev/zero >large
nobody=(setpriv --reuid=65534 --regid=65534 --clear-groups ./pstat-read)

run "${nobody[@]}" diff --run -r 2 --warmup 0 -e instructions,task-clock --fail-if 'instructions:u>+5%' \
	'./plain small' './setuid large'
check_match "counting stops at a setuid program, which then passes no gate" '^1 .*setuid' "$status $(xargs -d '\n' <<<"$err")"
run "${nobody[@]}" -x, -e instructions sh -c './setuid large >/dev/null'
check_eq "its count is doubtful" '?' "$(marks instructions:u <<<"$err")"
run "${nobody[@]}" -x, -e instructions sh -c './plain large >/dev/null'
check_eq "and another program's is not" . "$(marks instructions:u <<<"$err")"

run "${nobody[@]}" -x, -e context-switches,cpu-migrations ./tenant ball bounce 2500
check_near "context switches, which happen in the kernel, come from rusage" 5000 \
	"$(counts context-switches:u <<<"$err")" 10%
check_eq "and migrations are unknown" "<not supported>" "$(counts cpu-migrations:u <<<"$err")"
finish
