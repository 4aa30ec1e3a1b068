#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Each layout fits a terminal of 80 and of 120 columns, with every figure whole.

# shellcheck source=selftests/lib/catalog.sh
. "$(dirname "$0")/../lib/catalog.sh"
# shellcheck source=selftests/lib/screen.sh
. "$selftests/lib/screen.sh"

need_command script
rm "$counters/still"

# live COLUMNS FLAG...
live()
{
	on_terminal "$1" "${reader[@]}" -I 50 --interval-count 1 "${@:2}"
}

# fits NAME FLAG...: intervals, and totals.
fits()
{
	local columns

	for columns in 120 80; do
		live $columns --summary "${@:2}"
		check_eq "$1 ${*:2} fits $columns columns" "1 " \
			"$(grep -c 'time elapsed' <<<"$screen") $(grep -E "^.{$columns}." <<<"$screen")"
	done
}

all_layouts()
{
	local flags

	for flags in '' --per-socket '--per-socket --td-level 2' '-A --td-level 2' --per-core --per-channel \
		'--peak 900 --power --per-socket --td-level 2 --timestamp' --no-metric-only \
		'--no-metric-only --per-core --peak 900 --power'; do
		# shellcheck disable=SC2086 # a list of words
		fits "$1" $flags
	done
}

# shown LINES: those lines of $screen, with blanks squeezed and without the marks of a busy host.
shown()
{
	sed -n "$1{s/?/ /g; s/(doubtful)//; s/  */ /g; s/^ //; s/ $//; p}" <<<"$screen" | paste -sd '|'
}

# table FLAG... FILE: its totals on 80 columns, less the banner.
table()
{
	on_terminal 80 "$PSTAT_READ" report --metric-only "$@"
	screen=$(sed 1,3d <<<"$screen")
}

machine GenuineIntel 6 0x8f 8086:09a2 2
slots_core 2
controllers uncore_imc 2 0,3 cas 0x05 0xcf 0xf0
rapl 0,3 65 12
reference_cycles cpu
all_layouts Xeon
live 200
check_eq "a wide terminal has whole titles, with rates and busy time" \
	"# time Read MiB/s Write MiB/s MiB/s Busy Busy GHz IPC Retiring Bad Speculation Frontend Bound Backend Bound" \
	"$(shown 1)"
live 80
check_eq "a narrow one has short titles" "# time Read/s Write/s MiB/s Busy% BzyGHz IPC Ret% Bad% FE% BE%" "$(shown 1)"

must "${tmux[@]}" resize-window -x 160
keys "${reader[*]@Q} -I 100" Enter
expect "in a wide window" 'Frontend Bound'
must "${tmux[@]}" resize-window -x 80
expect "the table follows a window that shrinks" '^# +time +Read/s .* BE%$'
keys C-c

# From here on the figures are exact, since they are a recording's.
touch "$counters/still"
"${reader[@]}" record -q -o xeon.data -a --td-level 2 --peak 1000 true
table --per-socket xeon.data
check_eq "then larger units, and a second line" "# The given peak is 1000 MiB/s.|\
# time Rd/s Wr/s GiB/s Pk% AvgGHz IPC Ret% Bad% FE% BE%|# Heavy% Light% Mispr% Clear% FLat% FBW% Mem% Core%|\
1.000 S0 0.20 0.05 0.24 50 2.00 1.50 31.0 7.0 17.0 45.0|6.0 25.0 6.0 1.0 11.0 6.0 30.0 15.0" "$(shown 1,5)"
check_eq "each figure ends under its title" "$(sed -n '2,3s/[^ ]\( \|$\)/x\1/gp' <<<"$screen" | cut -c 13- | tr -c 'x\n' ' ')" \
	"$(sed -n '4,5s/[^ ]\( \|$\)/x\1/gp' <<<"$screen" | cut -c 13- | tr -c 'x\n' ' ')"
table -A --td-level 1 xeon.data
check_eq "a socket's traffic has its own row, and CPU0's has none of it" \
	"1.000 S0 read 200 write 50 total 250 MiB/s 50% of peak|1.000 CPU0 2.00 1.50 31.0 7.0 17.0 45.0" \
	"$(shown 3,4)"
check_match "before its own CPUs" '^1.000 CPU2 [^|]*\|1.000 S1 read [^|]*\|1.000 CPU3 ' "$(shown 6,8)"
on_terminal 80 "$PSTAT_READ" report xeon.data
check_match "totals keep the amounts" '^# +400.00 MiB read$' "$screen"
check_eq "a verdict is broken between its words" "$("$PSTAT_READ" report xeon.data | sed -n '/bottleneck/,$p' | xargs)" \
	"$(sed -n '/bottleneck/,$p' <<<"$screen" | xargs)"
"${reader[@]}" record -q -o plain.data -a --td-level 2 true
on_terminal 200 "$PSTAT_READ" report plain.data
check_match "without a peak, little traffic still tells latency" 'little traffic for any machine, so the stalls come from latency' "$screen"

on_terminal 80 "${reader[@]}" record -o typed.data -a --log-fd 1 --td-level 2 true
check_eq "what is recorded from a terminal is the same for scripts" \
	"$("$PSTAT_READ" report -x, --no-metric-only plain.data)" "$("$PSTAT_READ" report -x, --no-metric-only typed.data)"
on_terminal 80 "${reader[@]}" -a --log-fd 1 true
check_match "rows tell the clock while busy" '# +8.000 GHz while busy$' "$screen"
check_match "and the event behind that" ' ref-cycles' "$screen"
check_lacks "and fit" '^.{81}' "$screen"

# 1,600,000 and 400,000 MiB/s, and some 10^15 faults a second.
rate 0xcf05 $((799900 * 16384)) 10
rate 0xf005 $((199975 * 16384)) 10
rate 2 200000000000000 1
"${reader[@]}" record -q -o huge.data -a --topdown -e page-faults,data_reads,data_writes true
table huge.data
check_eq "a figure that outgrows its column is scaled, and never split" "1.000 1.60M 400000 2.00M 1.20P 31.0 7.0 17.0 45.0" "$(shown 2)"

rm "$counters/still"
machine GenuineIntel 6 0x97 8086:4660 1
slots_core 2 cpu_core 0-1
small_core cpu_atom 2-5 1000 "0xc2 0x0" "0x71 0x0" "0x74 0x0"
controllers uncore_imc_free_running 2 0 free_running
rapl 0 15 2
reference_cycles cpu_core cpu_atom
all_layouts "Alder Lake"
live 80
check_match "there the traffic is not cpu_core's" \
	'^# time PMU Busy% [^|]*\|[0-9.]+ socket read [^|]* MiB/s\|[0-9.]+ cpu_core [0-9. ]*\|[0-9.]+ cpu_atom ' "$(shown 1,4)"

machine AuthenticAMD 0x19 0x11 1022:14a4 2
zen_core 6
put $cpus/smt/active 1
umc 0 0 400 100
umc 1 3 200 50
fits "Zen 4" --per-socket --peak 1000
machine AuthenticAMD 0x17 0x31 1022:1480 1
zen_core 6
fits "Zen 2, with software events for topdown,"
otter
fits "A vendor's tree" --td-level 3
check_match "keeps what its bottleneck means" 'DRAM Bound .* <' "$screen"
controllers uncore_imc 2 0,3 cas 0x05 0xcf 0xf0
touch "$counters/still"
on_terminal 200 "${reader[@]}" -a --log-fd 1 --td-level 3 --peak 10000 true
check_match "and below DRAM Bound, little traffic is latency" 'only 5.0% .* from latency, not from bandwidth. Try huge' "$screen"
finish
