#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Bash completes subcommands, each one's own flags, their values, files and the workload.

# shellcheck source=selftests/lib/test.sh
. "$(dirname "$0")/../lib/test.sh"

need_checkout
# The vendor's metrics would differ from one machine to the next.
export PSTAT_CATALOG=$tmp/none
library=/usr/share/bash-completion/bash_completion
[ -e "$library" ] || skip_all "needs bash-completion"
mkdir "$tmp/files"
touch "$tmp/files/old.data"

# completes WANTED WORD...: the last word is the one under the cursor.
completes()
{
	# shellcheck disable=SC2016 # for the inner shell
	check_eq "pstat-read ${*:2}<Tab>" "$1" "$(cd "$tmp/files" && PATH=${PSTAT_READ%/*}:$PATH bash -c '
		. "$1"; . "$2"
		COMP_WORDS=(pstat-read "${@:3}") COMP_CWORD=$(($# - 2))
		COMP_LINE=${COMP_WORDS[*]}
		COMP_LINE=${COMP_LINE/ = /=} COMP_POINT=${#COMP_LINE}
		_pstat_read pstat-read 2>/dev/null
		printf "%s\n" "${COMPREPLY[@]}" | sort -u | xargs
	' - "$library" "$PSTAT_TOP/scripts/packaging/pstat-read.bash" "${@:2}")"
}

completes "record report" re
completes "diff info list record report script stat verify" ""
completes "--per-cache --per-channel --per-cluster --per-core --per-die --per-node --per-socket --per-thread" -I 500 --per
completes "cgroup data function line process thread" --by ""
completes --svg report --sv
completes "" record --sv
completes --fail-if diff --fa
completes --size verify --s
completes memory,topdown verify --only memory,t
completes module --source m
completes direct --source = d
completes "always auto" --color = a
completes page-faults,context-switches -e page-faults,cont
completes ipc,backend_bound -M ipc,backend_b
completes socket record --store s
completes auto --peak ""
completes "+delta +ratio delta ratio" diff -c ""
completes "all events files memory output rules sampling scope targets time" --help = ""
completes "checks" verify --help = c
completes compare diff --help = c
completes pstat-read --color pstat-rea
completes "" -I ""
completes old.data record -o ol
completes old.data diff -b ol
completes --significant diff --sig
completes pstat-read diff --run -r 5 pstat-rea
completes "" diff --run --keep ol
completes pstat-read record -I 500 -- pstat-rea
completes pstat-read -a pstat-rea
finish
