# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154 # test.sh is sourced first
# Holding this reader's output against the released reader's. See Documentation/testing.rst.

released=$selftests/reader/data/released
need_command patch

# transcribe TITLE COMMAND...: print the title, all that the command prints, and its status.
transcribe()
{
	local status=0

	echo "\$ $1"
	"${@:2}" 2>"$tmp/messages" || status=$?
	sed 's/^/stderr: /' "$tmp/messages"
	echo "status $status"
}

# Make $tmp/expected: the released reader's transcripts, with every listed correction applied.
prepare_expected()
{
	local correction

	[ -z "${PSTAT_CAPTURE:-}" ] || return 0
	must cp -r "$released/printed" "$tmp/expected"
	for correction in "$released"/corrections/*.patch; do
		must patch -s -F 0 -d "$tmp/expected" -p 0 -i "$correction"
	done
}

# check_transcript NAME COMMAND...: the command prints transcript NAME.
# With $PSTAT_CAPTURE, the transcript is stored in that folder instead.
check_transcript()
{
	"${@:2}" >"${PSTAT_CAPTURE:-$tmp}/$1.txt"
	[ -z "${PSTAT_CAPTURE:-}" ] || return 0
	diff -U 0 -F '^\$' "$tmp/expected/$1.txt" "$tmp/$1.txt" >"$tmp/changes"
	verdict $? "$1" "$(head -n 40 "$tmp/changes")"
}
