#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Traffic against the peak: the figure, its doubt, the verdicts and the plot.

# shellcheck source=selftests/lib/recording.sh
. "$(dirname "$0")/../lib/recording.sh"

need_command /usr/bin/python3
must cd "$tmp"
mib=MiB=6.103515625e-5
events=("uncore_imc_0/cas_count_read/=$mib" "uncore_imc_0/cas_count_write/=$mib"
	topdown-{retiring,bad-spec,fe-bound,be-bound,heavy-ops,br-mispredict,fetch-lat,mem-bound})
# Percent of the slots.
on_memory='31 7 17 45 6 6 11 30' on_core='31 7 17 45 6 6 11 5' on_fetch='20 5 65 10 6 3 50 5'

# make_file FILE [PEAK]: stdin has a line for each interval of 100 ms, with
# "MIB_PER_S SHARES..." for each socket. A fifth of the traffic is writes.
make_file()
{
	local seq=0 counts fields field at

	while read -ra fields; do
		at=0
		for field in "${fields[@]}"; do
			if ((at % 10)); then
				counts[at]=$((${counts[at]:-0} + field * 10000000))
			else
				counts[at]=$((${counts[at]:-0} + field * 16384 * 8 / 100))
				at=$((at + 1))
				counts[at]=$((${counts[at]:-0} + field * 16384 * 2 / 100))
			fi
			at=$((at + 1))
		done
		steady $((++seq)) "${counts[@]}"
	done | seal "$(header "${events[@]}" |
		sed "s/\"request\":\"events\"/\"request\":\"topdown\"${2:+,\"peak\":$2}/")" >"$1"
}

# flat IDS FLAG...
flat()
{
	"$PSTAT_READ" report -x, --metric-only "${@:2}" 2>/dev/null | pick_columns "$1"
}

# last_words FLAG...: all after the totals.
last_words()
{
	"$PSTAT_READ" report --summary "$@" 2>/dev/null | sed '1,/seconds time elapsed/d; /^$/d'
}

plot()
{
	"$selftests/reader/helpers/read_plot.py" plot.svg "$@"
}

make_file steps <<<"5000 $on_memory"$'\n'"10500 $on_memory"$'\n'"2500 $on_memory"
check_eq "a file without a peak has no share of it" "absent; absent; absent" "$(flat percent_of_peak steps)"
check_eq "--peak gives it, and the rates" "25 4000 1000 20000 given; 52.5 8400 2100 20000 given; 12.5 2000 500 20000 given" \
	"$(flat "percent_of_peak read_mib_per_s write_mib_per_s peak_mib_per_s peak_basis" --peak 20000 steps)"
check_eq "a little above the peak is sound" "50 0; 105 0; 25 0" "$(flat "percent_of_peak doubtful" --peak 10000 steps)"
check_eq "clearly above it, the peak is doubtful from then on" "100 0; 210 1; 50 1" \
	"$(flat "percent_of_peak doubtful" --peak 5000 steps)"
words=$(last_words --peak 7000 steps)
check_match "also where the mean is below it" 'clearly exceeded the given peak, so that is doubtful' "$words"
check_lacks "which then is no saturation" saturated "$words"
run "$PSTAT_READ" report --peak auto steps
check_match "--peak auto takes only the file's" '^0 .*left out: percent_of_peak \(steps has no peak' "$status $err"
run "$PSTAT_READ" report -M percent_of_peak steps
check_match "and -M says what it lacks" '^1 .*needs a peak.*--peak MIB_PER_S' "$status $err"

make_file steady <<<"9000 $on_memory"
old=' The main bottleneck is memory (Memory Bound, 30.0% of slots), at 9000.0 MiB/s.'
check_eq "without a peak, the verdict says how to get one" \
	"$old"$'\n'" To learn whether that is near its limit, run 'pstat-read --calibrate' first, or give --peak." \
	"$(last_words steady)"
check_eq "with one, it begins the same" "$old" "$(last_words --peak 10000 steady | sed 1q)"
check_match "and then that memory is saturated, and what to try" \
	'^ Memory is saturated: 90% of the given peak\..* Try .*--by process' "$(last_words --peak 10000 steady)"
for peak in 11400:'79% .*room on average.*-I 100' 90000:'only 10% .*latency or the caches.*--td-level 3'; do
	words=$(last_words --peak "${peak%%:*}" steady)
	check_match "at ${peak%%:*} MiB/s it is not" "${peak#*:}" "$words"
	check_lacks "nor is that word there" saturated "$words"
done
check_match "level 1 cannot blame memory" 'bandwidth is not the cause: any stalls on memory' \
	"$(last_words --peak 90000 --td-level 1 steady)"
make_file core <<<"9000 $on_core"
check_eq "nor is latency blamed for the core's stalls" ' Memory traffic is 10% of the given peak.' \
	"$(last_words --peak 90000 core | sed 1d)"

make_file dimms '{"basis":"dimms","mib_per_s":12000.0}' <<<"9000 $on_memory"
check_match "text holds the traffic against a recording's peak" "75% of the DIMMs' peak" "$(last_words dimms)"
check_eq "and a flat record only if asked" absent "$(flat percent_of_peak dimms)"
run "$PSTAT_READ" report --summary --peak auto dimms
check_match "--peak auto says which it is" "dimms has the DIMMs' peak of 12000 MiB/s" "$err"
check_match "no load reaches that one, so 75% saturates" "saturated: 75% of the DIMMs' peak" "$out"
run "$PSTAT_READ" diff -M percent_of_peak --fail-if 'percent_of_peak>70' dimms dimms
check_eq "a gate can be on it" 3 "$status"
for bad in '{"basis":"given"}' '{"basis":"given","mib_per_s":-1.0}' '7' \
	'{"basis":"given","mib_per_s":9.0,"sockets":[1e300]}'; do
	make_file damaged "$bad" <<<"9000 $on_memory"
	run "$PSTAT_READ" report damaged
	check_match "a peak of $bad is damage" '^1 .*header is damaged: "peak"' "$status $err"
done

cpus='0.0 1.0'
make_file alike <<<"9000 $on_memory 9500 $on_memory"
check_eq "sockets share a given peak" "S0 90 10000; S1 95 10000" \
	"$(flat "socket percent_of_peak peak_mib_per_s" --peak 20000 --per-socket alike)"
check_eq "also where they are read on one CPU each" "CPU0 90; CPU1 95" "$(flat "cpu percent_of_peak" --peak 20000 -A alike)"
check_lacks "alike, they share a verdict" 'S[01]:' "$(last_words --peak 20000 alike)"
make_file uneven '{"basis":"calibrated","mib_per_s":15000.0,"sockets":[10000.0,5000.0]}' \
	<<<"9000 $on_memory 1000 $on_memory"
words=$(last_words --peak auto uneven)
check_match "a saturated socket is not hidden in the mean" \
	'^ S0: .* at 9000.0 MiB/s\. Memory is saturated: 90% of the calibrated peak\. Another socket has room' "$words"
check_match "and the other has its own peak" '^ S1: .* only 20% of the calibrated peak' "$words"
check_eq "whichever scope is shown" "$words" "$(last_words --peak auto --per-core uneven)"
make_file unlike <<<"9000 $on_memory 1000 $on_fetch"
words=$(last_words unlike)
check_match "sockets with other bottlenecks have a verdict each" '^ S0: The main bottleneck is memory' "$words"
check_match "after the machine's" '^ The main bottleneck.*\| S0: .*\| S1: .*Fetch Latency, 50.0%' "$(paste -sd '|' <<<"$words")"

"$PSTAT_READ" report --svg plot.svg uneven
check_near "the plot has the machine's traffic, and each socket's" "10000 9000 1000" \
	"$(for panel in 0 3 4; do plot at $panel/total_mib 0.05; done)" 20
check_near "each under its peak" "15000 10000 5000" "$(for panel in 0 3 4; do plot at $panel/peak 0.05; done)" 20
check_near "and level 2" "6 25 6 1 11 6 30 15" "$(for share in {heavy,light}_operations branch_mispredict \
	machine_clears fetch_{latency,bandwidth} {memory,core}_bound; do plot at "2/$share" 0.05; done)" 0.2
check_match "it says which peak" '^The calibrated peak, 5000 MiB/s$' "$(plot text)"
check_match "and how near the traffic came" '^Total, up to 9000 MiB/s \(90% of peak\)$' "$(plot text)"
"$PSTAT_READ" report --svg plot.svg --td-level 1 --peak 5000 uneven
check_lacks "--td-level 1 leaves level 2 out" 'level 2' "$(plot text)"
check_match "an exceeded peak is marked" 'given peak, 5000 MiB/s, is doubtful' "$(plot text)"
"$PSTAT_READ" report --svg plot.svg --per-socket unlike
check_near "--per-socket has each one's topdown" "17 65" \
	"$(plot at 1/frontend_bound 0.05; plot at 4/frontend_bound 0.05)" 0.2
finish
