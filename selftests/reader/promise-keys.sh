#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The keys of JSON and the order of CSV's fields, with each optional one, are those of the manual.

# shellcheck source=selftests/lib/server.sh
. "$(dirname "$0")/../lib/server.sh"

need_command /usr/bin/python3
data=$selftests/reader/data

# keys PATH: those of that object, where "0" is the first line of $out, and "-1.a.0" is further in.
keys()
{
	/usr/bin/python3 -Ic 'import json, sys
text = sys.stdin.read()
whole = [json.loads(line) for line in ([text] if text.startswith("{\n") else text.splitlines())]
for path in sys.argv[1:]:
    at = whole
    for step in path.split("."):
        at = at[int(step) if isinstance(at, list) else step]
    print(*at)' "$@" <<<"$out"
}

# The same for the flat object on the first line of $out, which is quicker.
first_keys()
{
	grep -oP '(^\{|, )"\K[^"]+(?=" : )' <<<"${out%%$'\n'*}" | xargs
}

# count ARGUMENT...: a live run, or a replay, that prints to $out.
count()
{
	if [ "$1" = report ]; then
		pstat "$@"
	else
		pstat --log-fd 1 "$@"
	fi
}

# formats NAME CSV JSON FLAT ARGUMENT... : the first CSV row matches a regular expression, the first
# JSON row has those keys, and the first flat record has those, in CSV and in JSON. -F is the format.
formats()
{
	local arguments=("${@:5}")

	count "${arguments[@]/#-F/-x,}"
	check_match "$1: CSV" "^0 $2\$" "$status ${out%%$'\n'*}"
	count "${arguments[@]/#-F/-j}"
	check_eq "$1: JSON" "$3" "$(first_keys)"
	flat "$1" "$4" "${@:5}"
}

# flat NAME KEYS ARGUMENT...
flat()
{
	local word csv=() json=()

	for word in "${@:3}"; do
		case $word in
		-F) csv+=('-x,' --metric-only) json+=(-j --metric-only) ;;
		--no-metric-only) ;;
		*) csv+=("$word") json+=("$word") ;;
		esac
	done
	count "${csv[@]}"
	check_eq "$1: flat CSV" "${2// /,}" "${out%%$'\n'*}"
	count "${json[@]}"
	check_eq "$1: flat JSON" "$(sort_words "$2")" "$(sort_words "$(first_keys)")"
}

sort_words()
{
	tr ' ' '\n' <<<"$1" | sort | xargs
}

export ASAN_OPTIONS=$no_leak_check
server
value="counter-value unit event"
times="event-runtime pcnt-running metric-value metric-unit"
id=context_switches_per_s
one='1000,,cs,1000000000,100\.00,1000\.000,/sec'
three='3,3000,,cs,3000000000,100\.00,3\.000,K/sec'
stamp='[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-9]{2}\.[0-9]{3}Z'
sizes="max_rss_mib io_read_mib io_write_mib"

formats "a plain run" "$one" "$value $times" "time duration $id doubtful gap $sizes" -F -e cs true
formats -A "CPU0,$one" "cpu $value $times" "time duration cpu $id doubtful gap" -F -A -e cs true
formats --per-core "S0-D0-C0,1,$one" "core aggregate-number $value $times" \
	"time duration core cpus $id doubtful gap" -F --per-core -e cs true
for scope in cluster:S0-D0-CLS0 cache:S0-D0-L3-ID0 die:S0-D0 socket:S0 node:N0; do
	key=${scope%:*}
	formats "--per-$key" "${scope#*:},$three" "$key aggregate-number $value $times" \
		"time duration $key cpus $id doubtful gap" -F "--per-$key" -e cs true
done
traffic="read_mib write_mib total_mib mib_per_s read_mib_per_s write_mib_per_s"
formats --per-channel 'S0-imc_0,100\.00,MiB,[^,]+,1000000000,100\.00,100\.0,MiB/s' "channel $value $times" \
	"time duration channel $traffic doubtful gap" -F --per-channel true
formats --per-thread "[^,]+-$$,$one" "thread pid tid comm $value $times" \
	"time duration pid tid comm $id doubtful gap" -F --per-thread -p $$ -e cs true
formats -r '1000,,cs,0\.00%,1000000000,100\.00,1000\.000,/sec' "$value variance $times" \
	"time duration $id ${id}_stddev doubtful gap $sizes" -F -r 2 -e cs true
formats --timestamp "$one,,$stamp" "$value $times timestamp" "time duration $id doubtful gap timestamp $sizes" \
	-F --timestamp -e cs true
formats -G '6000,,cs,shop,6000000000,100\.00,6\.000,K/sec' "$value cgroup $times" \
	"time duration $id doubtful gap cgroup" -F -G shop -e cs true
ticking formats "all at once" \
	" +0\.[0-9]{9},S0,3,[0-9]+,,cs,shop,[0-9]+,100\.00,[0-9.]+,K/sec,(doubtful|gap| )*,$stamp" \
	"interval socket aggregate-number $value cgroup $times timestamp" \
	"time duration socket cpus $id doubtful gap timestamp cgroup" \
	-F -I 50 --interval-count 1 --per-socket -G shop --timestamp -e cs
count -x, --per-socket -G shop -r 2 --timestamp -e cs true
check_match "the cgroup comes before the deviation" "^S1,3,3000,,cs,shop,0\.00%,3000000000,.*,,$stamp$" "$out"
flat --peak "time duration $traffic percent_of_peak doubtful gap peak_mib_per_s peak_basis" \
	-F --peak 2000 -e data_reads,data_writes true
check_match "and its values" '"peak_mib_per_s" : 2000\.0+, "peak_basis" : "given"' "$out"
count -x, --metric-only -a --by thread -M cpus_utilized,traffic_mib_per_s true
check_eq "--by thread" time,duration,pid,tid,comm,cpus_utilized,traffic_mib_per_s,doubtful,gap,traffic_basis \
	"${out%%$'\n'*}"
flat "--by cgroup" "time duration cpus_utilized traffic_mib_per_s doubtful gap cgroup traffic_basis" \
	-F --by cgroup -M cpus_utilized,traffic_mib_per_s true
count report -j -M cpus_utilized "$data/version-2-tasks.data"
check_eq "--by process" "time duration pid comm cpus_utilized doubtful gap" "$(first_keys)"
count report -j --metric-only -M ipc "$data/recordings/alderlake.data"
check_eq "a hybrid part" "time duration pmu ipc doubtful gap" "$(first_keys)"

count -x, --topdown -e cs true
check_match "with a share, every row has the mark" "^$one,$" "$out"
count -x, -e cycles,instructions,stalled-cycles-backend true
check_match "a second metric has a row of its own" '^,,,,,0\.00,stalled cycles per insn,$' "$out"
count -j -e branches,branch-misses true
check_match "no metric is an empty unit" '"metric-unit" : ""' "$out"

marked=(-e cs -- "$PSTAT_READ" --mark steady)
count -x, "${marked[@]}"
check_match "phases: CSV" "^$one,,, $one,,steady,1$" "${out//$'\n'/ }"
count -j "${marked[@]}"
check_eq "phases: JSON" "$value $times phase phase_count" "$(keys 1)"
count -x, --metric-only "${marked[@]}"
check_eq "phases: flat CSV" "time,duration,$id,doubtful,gap,phase,phase_count,${sizes// /,}" "${out%%$'\n'*}"

# Its second interval spans two deadlines, and its third was sampled late.
trouble=$data/recordings/trouble.data
count report -x, -e cycles --timestamp "$trouble"
check_eq "marks: CSV" "|gap|doubtful" "$(head -n 3 <<<"$out" | cut -d , -f 9 | paste -s -d '|')"
count report -j -e cycles --summary "$trouble"
check_eq "marks and totals: JSON" \
	"interval $value $times gap|interval $value $times doubtful|$value $times" \
	"$(keys 1 2 -1 | sed '3s/ doubtful//' | paste -s -d '|')"
count report -j --metric-only -M ipc --summary "$trouble"
check_match "flat totals have no time" '^\{"time" : null, "duration" : 0\.70' "$out"

# compares NAME FIELDS ARGUMENT...
compares()
{
	pstat diff -x, "${@:3}"
	check_eq "diff, $1: CSV" "${2// /,}" "${out%%$'\n'*}"
	pstat diff -j "${@:3}"
	check_eq "diff, $1: JSON" "$2" "$(first_keys)"
}

fields="name unit old new delta percent within_noise doubtful kind pmu"
noise="old_spread new_spread old_runs new_runs delta_low delta_high significant"
pstat record -q -o one.data true
pstat record -q -r 3 -o three.data true
pstat record -q --for-each-cgroup batch,shop -o cgroups.data true
compares "single runs" "$fields" one.data one.data
compares ratios "${fields/delta/ratio}" -c ratio one.data one.data
compares "several runs" "$fields $noise" three.data three.data
compares --significant "$fields $noise" --significant one.data one.data
compares --run "$fields $noise" --run -r 1 true true
compares cgroups "$fields cgroup" cgroups.data cgroups.data
compares "as perf printed" "$fields printed" "$data"/forms/topdown-printed-only.txt{,}
compares profiles "old new delta shared_object symbol event" "$data"/perf/profile-{old,new}.*
pstat diff -j --fail-if 'ipc>1' one.data one.data
check_match "diff, a gate" '^\{"gate" : "ipc>1", "name" : "ipc", "old" : 1\.50*, "new" : 1\.50*, "limit" : 1\.0*, "result" : "tripped", .*"kind" : "gate"' "$out"

pstat script one.data
check_eq script "CPU THREAD VAL ENA RUN TIME EVENT" "$(xargs <<<"${out%%$'\n'*}")"

# has NAME PATH KEY...: that object of $out has at least these keys.
has()
{
	check_eq "$1" "" "$(printf '%s\n' "${@:3}" | grep -vxFf <(keys "$2" | tr ' ' '\n'))"
}

pstat info -j
check_eq info "reader module kernel cpu bridge pmus permissions measurements memory readout" "$(keys 0)"
measurements=(bandwidth ghz_ipc topdown_level1 topdown_level2 software_events power)
check_eq "its measurements" "${measurements[*]}" "$(keys 0.measurements)"
check_eq "each of those" "status source reason" "$(keys "${measurements[@]/#/0.measurements.}" | uniq)"
has "its memory" 0.memory driver additional_driver unconverted peak_mib_per_s peak_basis no_peak_reason
has "its CPU" 0.cpu family model midr

# Without privilege the checks take no time, and all but that of memory still have their rows.
touch "$counters/paranoid"
ticking pstat verify -j --size 1
rm "$counters/paranoid"
check_eq verify "machine result checks|reader module kernel cpu|memory counts topdown sources overhead" \
	"$(keys 0 0.machine 0.checks | paste -s -d '|')"
has "its check of memory" 0.checks.memory result reason rows buffer_mib passes cache_mib read_seconds \
	write_seconds
while read -r name own; do
	# shellcheck disable=SC2086 # a list of keys
	has "its rows of $name" "0.checks.$name.rows.0" name workload cpu pmu source target result reason $own
done <<-END
	counts expected counted error_percent
	topdown retiring bad_speculation frontend_bound backend_bound
	sources module direct apart_percent
	overhead start_ms interval_us kernel_threads_us peak_kib
END
ticking pstat verify -j --only memory --size 64
has "its rows of memory" 0.checks.memory.rows.0 name workload cpu pmu source target result reason \
	expected_mib counted_mib background_mib error_percent

run env TRACE="$tmp/trace" "$selftests/reader/helpers/modelled_memory" --calibrate --no-save -j
check_eq --calibrate "node cpus read_mib_per_s write_mib_per_s" "$(keys 0)"

server 0xe1
pstat list -j cpu-migrations
check_eq list "name kind detail" "$(keys 0)"
pstat list -j --catalog "$data/catalog" loads.miss
has "a vendor's event" 0 name kind detail description pmu encoding
pstat list -j --catalog "$data/catalog" miss_ratio
has "a vendor's metric" 0 name kind detail description groups formula
finish
