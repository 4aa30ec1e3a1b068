#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# With --store and -z, report prints what record printed, from the sums of either source.
# guest: --cpus 4 --threads 2
# guest with --all: --cpus 4 --sockets 2 --dies 2

# shellcheck source=selftests/live/lib/live.sh
. "$(dirname "$0")/lib/live.sh"

need_board
uncore_load
board_set counters 0 2
board_set speed 2-3 30

for source in module direct; do
	# With -C 0-2 one core lacks a thread, which the sums must remember.
	for run in "machine -C0-2" "socket --per-socket" "core --per-core -z" "core -a" "cpu -A -z"; do
		read -r store scope compress <<<"$run"
		flags=(-x ',' --summary --topdown "${scope/-C*/-a}")
		must "$PSTAT_READ" record -o "$tmp/pstat.data" --source "$source" -I 50 --interval-count 3 \
			--store "$store" ${compress:+"$compress"} "$scope" "${flags[@]}" >"$tmp/live" 2>"$tmp/notes"
		must has_lines 20 "$tmp/live"
		run "$PSTAT_READ" report "${flags[@]}" "$tmp/pstat.data"
		check "$source, --store $run" diff "$tmp/live" "$tmp/out"
	done
done

imc_stop
must "$PSTAT_READ" record -aq -o "$tmp/pstat.data" --source module --store machine -z -C 0 -e data_reads \
	-- sh -c "echo 32768 >$board/data_reads/step"
check_eq "an exact step is stored exactly" 2.00 "$("$PSTAT_READ" report -x , "$tmp/pstat.data" | counts data_reads)"
finish
