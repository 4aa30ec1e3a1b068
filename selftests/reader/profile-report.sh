#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# report and diff give what arithmetic on a recording's samples does.

# shellcheck source=selftests/lib/recording.sh
. "$(dirname "$0")/../lib/recording.sh"
# shellcheck source=selftests/lib/profile.sh
. "$(dirname "$0")/../lib/profile.sh"

stored=$selftests/reader/data/version-2-samples.data
must cd "$tmp"

# sampled NAME INDEX MEMBERS
sampled()
{
	printf '{"name":"%s","meaning":"%s","unit":"","scale":1.0,"head":%d,"twin":-1,"supported":true,%s}' "$1" "$@"
}

# profile_header KEY
profile_header()
{
	local events

	events="$(sampled cycles 0 '"precision":"pp"'),$(sampled cache-misses 1 '"precision":"skid","last_level":true')"
	whole_run=true version2 '{"kind":"cpus","counters":[[0,1,1]]}' cpu-clock |
		sed 's/}$/,"sampling":{"by":"'"$1"'","call_graph":"fp","frequency":1000,"events":['"$events"']}}/'
}

# deadline SEQ
deadline()
{
	echo "I $1 ${1}00000000 0 0 0 ${1}00000000 ${1}00000000 0 0 0"
}

# main calls parse, which has inlined next, and emit. parse calls itself too. The stacks are:
#   1 main   2 main;parse   3 main;parse;next   4 main;emit   5 main;parse;parse   6 main;[unknown]   7 4 and a variable
symbols='y 1 ["main","parse","next","emit","shop","/src/main.c","/src/parse.c","libz.so"," (stripped)","cache"]
f 1 1 0 5 6 10 0 2 0 5 7 20 0 3 0 5 7 5 1 4 0 5 6 30 0 2 0 5 7 21 0 0 9 8 0 0 0 10 0 5 0 0 2
k 1 0 1 1 2 1 3 3 4 3 5 5 6 3 7'

# Cycles: 100 samples in each of two intervals, of 1000 each. Misses: 16,384 in emit and 49,152 in next.
recording()
{
	seal "$(profile_header "${made_by:-function}")" <<-EOT
		$symbols
		s 0 1000 2 20 1 60 3 20
		$(deadline 1)
		m 100000000 {"name":"late"}
		s 0 1000 ${1:-4 50 1 45 1 5}
		s 1 0 3 30 49152 4 20 16384
		${2:-l 0}
		$(deadline 2)
	EOT
}

recording >old.data
replay old.data
json=$(grep -v '"phase"' <<<"$json")
check_eq "a function has all that it has inlined" "parse emit [unknown] main next" "$(values symbol event=cycles | xargs)"
check_near "its own percentages" "62.5 25 12.5 0 0" "$(values percent event=cycles)" 0
check_near "and its samples" "125 50 25 0 0" "$(values samples event=cycles)" 0
check_near "a recursion is in a stack once" "62.5 25 12.5 100 30" "$(values children_percent event=cycles)" 0
check_eq "each has its caller" "main main main null parse" "$(values caller event=cycles | xargs)"
check_near "samples count by their periods" "75 25" "$(percents cache-misses symbol parse emit)" 0
check_near "traffic is 64 bytes for a miss, over 0.2 s" "15 5" \
	"$(for name in parse emit; do values traffic_mib_per_s event=cycles symbol=$name; done)" 0
check_eq "the precision is told" "pp skid" "$(values precision | uniq | xargs)"
replay old.data --by line --phase late -e cycles
check_eq "--by line, --phase and -e" "main.c:30=50 parse.c:21=45 null:null=5 main.c:10=0 parse.c:20=0" \
	"$(paste -d := <(values file) <(values line) <(values samples) | xargs)"
check_eq "a row of few samples is doubtful" "false false true false false" "$(values doubtful | xargs)"
replay old.data -I 100 -e cycles --limit 1
check_eq "-I and --limit" "parse=80 (other)=20 emit=50 (other)=50" "$(paste -d = <(values symbol) <(values samples) | xargs)"
replay old.data --time 0,0.1 --sort children
check_eq "--time and --sort children" "main 100.000000" "$(first symbol children_percent)"
replay old.data --sort cache-misses
check_eq "--sort by an event puts its records first" "cache-misses parse" "$(first event symbol)"
report old.data
check_match "text has a column for each event" '^62.50% 125 62.50% 75.00% 30 ~15 shop parse$' "$out"
check_match "what has no symbol says why" '^12.50% 25 12.50% libz.so \[unknown\] \(stripped\)$' "$out"
check_match "it says how it sampled" '^cycles: 200 samples at 1000 Hz, precise \(:pp\)\.$' "$out"
report old.data -x,
check_eq "the fields of CSV" "time,duration,event,percent,samples,period,symbol,shared_object,file,line,path,data,variant,\
inlined,children_percent,children_samples,caller,caller_percent,traffic_mib_per_s,traffic_basis,precision,lost,throttled,\
doubtful,gap,phase,phase_count" "${out%%$'\n'*}"
report old.data -a -x,
check_match "-a shows what was counted" '^200000000,,cpu-clock' "$out"
report old.data --folded -
check_eq "folded stacks" "main;[libz.so] 25|main;emit 50|main;parse 20|main;parse;next 60|main;parse;parse 45" \
	"$(sort <<<"$out" | paste -s -d '|')"
report old.data --folded - --sort cache-misses --by line
check_match "by line, and weighed by their periods" '^main main.c:10;parse parse.c:20;next parse.c:5 38$' "$out"

made_by=data recording >data.data
replay data.data -e cache-misses --phase late
check_eq "data, with the line that touches it" "[unknown] next 5 cache emit 30" \
	"$(paste <(values data) <(values symbol) <(values line) | xargs)"
replay data.data --by function -e cache-misses --phase late
check_near "a recording of data has the functions too" "75 25" "$(percents cache-misses symbol parse emit)" 0

recording '' 'l 7' >lost.data
replay lost.data -I 100 -e cycles
check_eq "a loss makes its own interval doubtful" "false=0 true=7" "$(paste -d = <(values doubtful) <(values lost) | uniq | xargs)"
check_match "and text says so" 'doubtful, as at least 7 records were lost' "$("$PSTAT_READ" report lost.data)"
recording '' 'l 0 0 3' >throttled.data
replay throttled.data --phase late
check_eq "throttling does so for its own event" "false=0 true=3" \
	"$(paste -d = <(values doubtful symbol=emit) <(values throttled symbol=emit) | xargs)"

sed '/^k /s/ 7 / 8 /' old.data >damaged.data
replay damaged.data --time 0,0.1
check_eq "a damaged line's stacks are unknown, and not others'" "1 [unknown] 100 true" "$status $(first symbol samples doubtful)"
for line in 's 2 1 1 1' 's 0 0 1 1' 'k 3 0 1' 'k 99999999999 0 1' 'f 1 1 2' 'y 20 {}'; do
	recording '' "$line" >bad.data
	replay bad.data
	check_match "'$line' is refused" '^1 .*damaged' "$status $err"
done

# refuses STATUS MESSAGE ARGUMENT...
refuses()
{
	run "$PSTAT_READ" "${@:3}"
	check_match "${*:3}" "^$1 pstat-read: .*$2" "$status $out$err"
}

counts=$selftests/reader/data/version-2.data
refuses 1 "no samples with data: .*record --by data" report --by data old.data
refuses 1 "no samples: .*record --by line" report --by line "$counts"
refuses 1 "no event 'branches'; it has cycles, cache-misses" report -e branches old.data
refuses 2 "no column 'ipc'; it has cycles, cache-misses, children, traffic_mib_per_s" report --sort ipc old.data
refuses 1 "old.data" report --folded old.data old.data
refuses 1 "is a profile and .* holds counts" diff old.data "$counts"
refuses 2 "--by function takes samples.*--topdown" --by function --topdown true
refuses 2 "-g is for samples" -g --by process true
refuses 2 "duration_time does not happen at any instruction" --by line -e duration_time true
refuses 2 "cpu-clock has no address" --by data -e cpu-clock true
refuses 2 "takes fp, dwarf" --call-graph lbr true

# In NEW, emit has 150 of 250 samples, parse 80 and the library 20.
recording '4 150' >new.data
diffs()
{
	"$PSTAT_READ" diff -x, "$@" | awk -F, '/,cycles,/ { print $5 "=" ($3 == "" ? "none" : $3 + 0) }' | xargs
}

check_eq "diff: deltas" "parse=-30.5 emit=35 [unknown]=-4.5" "$(diffs old.data new.data)"
check_eq "sorted" "emit=35 parse=-30.5 [unknown]=-4.5" "$(diffs -c +delta old.data new.data)"
check_eq "ratios are of the periods" "emit=3 [unknown]=0.8 parse=0.64" "$(diffs -c +ratio old.data new.data)"
check_eq "by line, one that OLD lacks comes last" "emit=-35 next=6 parse=2 [unknown]=4.5 parse=none" \
	"$(diffs --by line new.data old.data)"
check_eq "-b leaves it out" "emit=-35 next=6 parse=2 [unknown]=4.5" "$(diffs -b --by line new.data old.data)"
check_eq "--phase" "emit=50 parse=none [unknown]=none" "$(diffs --phase late old.data new.data)"
printf '%s\n' "# Samples: 1K of event 'cycles'" '# Overhead  Shared Object  Symbol' '# ........  .............  ......' \
	'    60.00%  shop           [.] parse' '    40.00%  shop           [.] emit' >perf.txt
check_eq "perf's text can be the baseline" "parse=2.5 emit=-15" "$("$PSTAT_READ" diff -b -x, perf.txt old.data |
	awk -F, 'NR > 1 { print $5 "=" $3 + 0 }' | xargs)"
run "$PSTAT_READ" diff --fail-if 'elapsed>+5%' old.data new.data
check_match "a gate is held against the counts" '^0 .*elapsed' "$status ${out//$'\n'/ }"

# This is of "planted split 4".
replay "$stored" -e cpu-clock
check_near "a stored recording has all of its samples" \
	"$(awk '$1 == "s" && $4 == 0 { for (i = 7; i < NF; i += $5 ? 2 : 3) all += $i } END { print all }' "$stored")" \
	"$(values samples | sum)" 0
check_eq "and its names" "heavy planted spin" "$(first symbol shared_object caller)"
finish
