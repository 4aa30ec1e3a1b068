#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Every pair of features of diff, on this machine's own kernel: live, from kept recordings, and from labelled ones.

# shellcheck source=selftests/lib/root.sh
. "$(dirname "$0")/../lib/root.sh"
# shellcheck source=selftests/lib/profile.sh
. "$(dirname "$0")/../lib/profile.sh"
# shellcheck source=selftests/lib/rows.sh
. "$(dirname "$0")/../lib/rows.sh"

enter_tmp
must cc -O2 -g -DROUNDS=8 -o old "$programs/builds.c"
must cc -O2 -g -DROUNDS=8 -DSLOWER -o new "$programs/builds.c"

try()
{
	local hog='' line='' reader="$as ./pstat-read" shown="${of[gate]} ${of[output]}" wanted=elapsed
	local files='kept/*.data' command nr=0

	[ "${row[view]} ${row[operands]}" != "kept two" ] || files='kept/old.data kept/new.data'
	rm -rf kept
	mkdir -m 777 kept
	[ "${row[counted]}" != functions ] || wanted='hash|\([12] runs?\)' shown+=" --by function"
	case ${row[view]} in
	live) line="$reader diff --run ${of[runs]} ${of[counted]} $shown ${of[operands]}" ;;
	kept) line="$reader diff --run ${of[runs]} ${of[counted]} ${of[view]} ${of[operands]} >/dev/null" ;;
	history)
		for command in ${of[operands]}; do
			line+="${line:+ && }$reader record -q -r 4 ${of[counted]} ${of[view]} v$((++nr)) -o kept/$nr.data -- $command"
		done
		;;
	esac
	[ "${row[view]}" = live ] || line+=" && $reader diff $shown $files"
	# On a busy machine, few runs decide little.
	judge_row "$wanted" "$line || [ \$? = 4 ] || exit 1" "$@"
}

each_row "$selftests/host/data/combinations-diff.txt"
finish
