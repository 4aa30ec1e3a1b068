#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# With either source, a memory controller that stops or is reset gives no figure that looks sound.

# shellcheck source=selftests/live/lib/live.sh
. "$(dirname "$0")/lib/live.sh"

need_board
uncore_load
must cd "$tmp"

# Lines per second are too noisy here to tell a small jump, so nothing else moves.
imc_stop
for source in module direct; do
	recording=(record -o run --source "$source" -a "-x," -I 100)
	while read -r name outage repair; do
		board_set "${outage%=*}" "${outage#*=}"
		run "$PSTAT_READ" "${recording[@]}" -e data_reads,data_writes sleep 0.2
		board_set "${repair%=*}" "${repair#*=}"
		check_eq "$source, $name: unknown, not zero" "<not counted>" "$(counts data_reads <<<"$err" | sort -u)"
		check_eq "$source, $name: a gate refuses it" 1 "$(gate 'total_mib>5' run)"
	done <<-END
		dead dead=1 dead=0
		removed device=0 device=0x0c00
	END

	reset="echo 0 >$board/data_reads/value"
	board_set data_reads/value 1000
	run "$PSTAT_READ" "${recording[@]}" -e data_reads,data_writes sh -c "$reset"
	check_match "$source: a register that is reset is marked" '^ *[0-9.]+,262143.94,.*,doubtful' "$err"
	check_eq "$source: in the recording too" 1 "$(gate 'read_mib<0' run)"

	# Over this long a run, the controller could have moved as much.
	board_set data_reads/value 0xc0000000
	run "$PSTAT_READ" --source "$source" -a -x, -e data_reads sh -c "sleep 1; $reset"
	check_eq "$source: and in a run without intervals" "65536.00 ?" \
		"$(counts data_reads <<<"$err") $(marks data_reads <<<"$err")"
done

board_load free_running=1
uncore_load
imc_stop
for source in module direct; do
	recording=(record -o run --source "$source" -a "-x," -I 100)
	board_set origin $((1 << 40))
	run "$PSTAT_READ" "${recording[@]}" -e uncore_imc_free_running/data_read/ \
		sh -c "echo 0 >$board/origin; sleep 0.3; echo 16384 >$board/data_reads/step"
	check_eq "$source: a 64-bit counter that is reset adds nothing, and goes on" 1 \
		"$(counts uncore_imc_free_running/data_read/ <<<"$err" | sum)"
	check_eq "$source: and its total is doubtful" 1 "$(gate 'read_mib<0' run)"
done
finish
