#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The manual page has every subcommand, flag and metric.

# shellcheck source=selftests/lib/test.sh
. "$(dirname "$0")/../lib/test.sh"

need_checkout
need_command rst2man
manual=$(rst2man --halt=warning "$PSTAT_TOP/Documentation/pstat-read.rst" | sed 's/\\-/-/g; s/\\f[BIP]/ /g')
commands=$("$PSTAT_READ" --help | sed -n '/^Subcommands/,/^$/s/^  \([a-z]*\) .*/\1/p')

# missing WORDS
missing()
{
	local word

	[ -n "$1" ] || echo "(no word to look for)"
	for word in $1; do
		grep -qE -e " $word( |$)" <<<"$manual" || echo "$word"
	done
}

check_eq "subcommands" "" "$(missing "$commands")"
for command in $commands; do
	check_eq "the flags of $command" "" "$(missing "$("$PSTAT_READ" "$command" --help |
		grep -oE '^ +(-[a-zA-Z], )?--[a-z-]+' | tr -d ,)")"
done
check_eq "metrics" "" "$(missing "$("$PSTAT_READ" list --catalog /none | awk '$2 == "metric" { print $1 }')")"
finish
