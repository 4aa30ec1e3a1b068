#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Counts that cannot be right are marked in intervals and totals, and gates refuse them.

# shellcheck source=selftests/lib/recording.sh
. "$(dirname "$0")/../lib/recording.sh"

must cd "$tmp"
mib=MiB=6.103515625e-5
tenth=100000000

# marks FILE: for each interval and then the totals, the rows that are doubtful, or "-".
marks()
{
	"$PSTAT_READ" report -x, --summary "$@" | awk -F, '
		$1 != time { printf "%s", NR == 1 ? "" : any ? " " : "- "; time = $1; any = 0 }
		$NF == "doubtful" { printf "%s%s", any++ ? "," : "", $4 }
		END { print any ? "" : "-" }'
}

# gate FILE NAME: print the status of a gate that cannot trip.
gate()
{
	"$PSTAT_READ" diff --fail-if "$2<0" "$1" "$1" >/dev/null 2>&1
	echo $?
}

# The header of a live run, whose enabled times are on its clock.
timed()
{
	header "$@" | sed 's/"smt"/"timed":true,&/'
}

# 100 MiB an interval, but the counter is reset in the second and so goes back by 2^40.
free_running=uncore_imc_free_running_0/data_read/
{ steady 1 1638400; steady 2 18446742974201200640; steady 3 18446742974202839040; } |
	seal "$(header "$free_running=$mib")" >reset
check_eq "a 64-bit counter that is reset" "- $free_running - $free_running" "$(marks reset)"
check_eq "fails a gate" 1 "$(gate reset read_mib)"
{ steady 1 500; steady 2 400; } | seal "$(header cycles)" >backwards
check_eq "so does any count that goes backwards" "- cycles cycles 1" \
	"$(marks backwards) $(gate backwards cycles)"
steady 1 $((1 << 47)) | seal "$(header "uncore_imc_0/cas_count_read/=$mib")" >server
check_eq "and a 48-bit one that has gone round" 1 "$(gate server read_mib)"

# The register reads all ones in the second interval, and from then on.
{ steady 1 1638400; steady 2 4294967295; steady 3 4294967295; steady 4 4296605695; } |
	seal "$(header "uncore_imc/data_reads/=$mib" | sed 's,"name":"uncore_imc/data_reads/","name":"r",')" >jump
check_eq "more than a client's controller can move, and the zeros after it" "- r r - r" "$(marks jump)"
steady 1 $((5120 * 16384)) | seal "$(header "data_reads=$mib")" >fast
check_eq "two channels of DDR4-3200 are not too fast" "- - 0" "$(marks fast) $(gate fast read_mib)"
counts perf.txt "261120.00 MiB" uncore_imc/data_reads/
check_eq "the same holds for what perf printed" 1 "$(gate perf.txt read_mib)"

# line SEQ ENABLED[/FLAGS]...: events that count their own enabled time, which is in ms.
line()
{
	local ms

	printf 'I %s %s 0' "$1" $(($1 * tenth))
	for ms in "${@:2}"; do
		printf ' %s' "${ms%/*}000000"{,,} "$([[ $ms == */* ]] && echo "${ms#*/}" || echo 0)"
	done
	echo
}

{ line 1 100; line 2 200/6; line 3 300; } | seal "$(header cs)" >lacking
check_eq "a reading that lacks counts marks the total" "- cs - cs 1" "$(marks lacking) $(gate lacking cs)"
{ line 1 100; line 2 120/1; line 3 220; } | seal "$(header cs)" >first_release
check_eq "also as the first release stored it" "- cs - cs 1" \
	"$(marks first_release) $(gate first_release cs)"

{ line 1 100; line 2 215; line 3 300; line 4 401; } | seal "$(timed cs)" >late
check_eq "a late reading marks both of its intervals, and not the total" "- cs cs - - 0" \
	"$(marks late) $(gate late cs)"
check_eq "but a window that ends with it" "- cs cs" "$(marks late --time ,0.2)"
check_eq "or begins" "cs - cs" "$(marks late --time 0.2,)"
check_eq "and an interval that is merged up to it" "cs cs -" "$(marks late -I 200)"

{ line 1 100 100 100 100; line 2 200 200 100 100; } |
	seal "$(cpus='0.0 0.1' timed cycles instructions)" >offline
check_eq "a CPU that has stopped marks the counts" "- cycles,instructions cycles,instructions 1" \
	"$(marks offline) $(gate offline cycles)"
check_eq "but not a ratio of two that stopped together" 0 "$(gate offline ipc)"
line 1 100 115 | seal "$(timed cycles instructions)" >apart
check_eq "a ratio of two that were read apart is doubtful" "0 1" "$(gate apart ghz) $(gate apart ipc)"
seal "$(timed cycles instructions)" >apart <<<"I 1 $tenth 0 7 98500000 98500000 0 7 101500000 101500000 0"
check_eq "also if each is near enough to the clock" "0 1" "$(gate apart cycles) $(gate apart ipc)"
line 1 115 115 | seal "$(timed "data_reads=$mib" "data_writes=$mib")" >rate
check_eq "as is a rate over another time" 1 "$(gate rate mib_per_s)"

report -x, -o rows.csv lacking
check_eq "CSV rows take the mark to a gate" 1 "$(gate rows.csv cs)"
finish
