#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The manual page has every subcommand and flag, metrics.rst has every metric, and all links resolve.

# shellcheck source=selftests/lib/test.sh
. "$(dirname "$0")/../lib/test.sh"

need_checkout
need_command rst2man
docs=$PSTAT_TOP/Documentation
commands=$("$PSTAT_READ" --help | sed -n '/^Subcommands/,/^$/s/^  \([a-z]*\) .*/\1/p')

# missing PAGE WORDS
missing()
{
	local text word

	text=$(rst2man --halt=warning "$docs/$1" | sed 's/\\-/-/g; s/\\f[BIP]/ /g')
	[ -n "$2" ] || echo "(no word to look for)"
	for word in $2; do
		grep -qE -e " $word( |$)" <<<"$text" || echo "$word"
	done
}

# The files that the README and the pages link to.
links()
{
	grep -oP '\]\(\K[^):#]+(?=[)#])' "$PSTAT_TOP/README.md" | sed "s|^|$PSTAT_TOP/|"
	grep -ohP '<\K[^<>:#]+(?=(#[^>]*)?>`_)' "$docs"/*.rst | sed "s|^|$docs/|"
}

check_eq "subcommands" "" "$(missing pstat-read.rst "$commands")"
for command in $commands; do
	check_eq "the flags of $command" "" "$(missing pstat-read.rst "$("$PSTAT_READ" "$command" --help=all |
		grep -oE '^ +(-[a-zA-Z], )?--[a-z-]+' | tr -d ,)")"
done
check_eq "metrics" "" \
	"$(missing metrics.rst "$("$PSTAT_READ" list --catalog /none | awk '$2 == "metric" { print $1 }')")"
check_eq "each page stands alone" "" "$(grep -l '^\.\. include::' "$docs"/*.rst)"
check_eq "each link leads to a file" "" "$(links | xargs -d '\n' ls -d 2>&1 >/dev/null)"
check_eq "the README names each page" "" "$(for page in "$docs"/*.rst; do
	grep -qF "(Documentation/${page##*/})" "$PSTAT_TOP/README.md" || echo "$page"
done)"
finish
