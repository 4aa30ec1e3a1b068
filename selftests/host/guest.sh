#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# scripts/vm hands back output, status and shared files, and fails on a kernel warning.

# shellcheck source=selftests/lib/test.sh
. "$(dirname "$0")/../lib/test.sh"

need_checkout
need_command qemu-system-x86_64

mkdir "$tmp/share"
run "$PSTAT_TOP/scripts/vm" --share "$tmp/share" \
	"seq 100000; echo oops >/dev/stderr; touch '$tmp/share/kept' '$tmp/lost'; sleep 600 & exit 7"
check_eq "the command's status" 7 "$status"
check "all of its stdout" cmp "$tmp/out" <(seq 100000)
check_eq "its stderr" oops "$err"
check "a shared file outlives the guest" [ -e "$tmp/share/kept" ]
check "another does not" [ ! -e "$tmp/lost" ]

run "$PSTAT_TOP/scripts/vm" 'echo "<4>WARNING: CPU: 0 PID: 1 at sample.c:1" >/dev/kmsg'
check_eq "a warning fails a command that succeeded" 125 "$status"
check_match "and is shown" 'at sample.c:1' "$err"
finish
