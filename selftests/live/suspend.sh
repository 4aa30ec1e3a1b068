#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# After a suspend every CPU counts again, and no total passes for whole.

# shellcheck source=selftests/live/lib/live.sh
. "$(dirname "$0")/lib/live.sh"

need_board
uncore_load
must cd "$tmp"
prepare_suspend

for source in module direct; do
	run "$PSTAT_READ" record -o run --source "$source" -a -x, -e r7777,data_reads -- \
		sh -c "echo mem >/sys/power/state && sleep 0.5 && echo all 7777 1000 >$board/step"
	check_eq "$source: both CPUs count again" "0 2000" "$status $(counts r7777 <<<"$err")"
	check_eq "$source: the totals are doubtful" "? ?" "$(marks r7777 <<<"$err") $(marks data_reads <<<"$err")"
	check_eq "$source: and gates refuse them" "1 1" "$(gate 'r7777<0' run) $(gate 'read_mib<0' run)"
done

run "$PSTAT_READ" record -o run -a --by process --no-metric-only -x, -e r7777 -- \
	sh -c "echo mem >/sys/power/state && sleep 0.5 && echo all 7777 1000 >$board/step"
check_eq "--by: both CPUs count again" "0 2000" "$status $(counts r7777 <<<"$err" | sum)"
check_match "--by: every owner is doubtful" '^\?+$' "$(marks r7777 <<<"$(grep -v 'not counted' <<<"$err")")"
finish
