#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Version 2, written here from Documentation/recording.rst alone, and a stored sample of it.

# shellcheck source=selftests/lib/recording.sh
. "$(dirname "$0")/../lib/recording.sh"

must cd "$tmp"
s=100000000

# shown ARGUMENT...: the status, any message, and the counts with their marks.
shown()
{
	report -x '|' --summary "$@"
	echo "$status $err$(cut -d '|' -f 2,9 <<<"$out" | xargs)"
}

task='{"kind":"task","tid":7,"name":"a \"b\"","counters":[[0,1,0]]}'
seal "$(version2 '' cs)" >tasks <<EOT
T 0 $task
I 1 $s 0 0 0 10 5 0 0 0
T 9 ${task/task/future}
D 1 $s 0 0 0 1 5 0 0 0 9 200 5 0 0 0
G 0
D 1 $s 0 0 9 3000 10 5 0 0
T 0 $task
D 1 $s 0 0 0 40000 5 0 0 0
EOT
check_eq "targets come and go, and one takes another's index" "0 10 201 6000 40000 46211" "$(shown tasks)"

cpu='{"kind":"cpus","cpu":0,"socket":0,"die":0,"core":0,"counters":[[0,1,1]]}'
seal "$(store=cpu version2 "$cpu" cs)" >detail <<EOT
T 1 {"kind":"cgroup","name":"/shop","detail":true,"counters":[[0,1,0]]}
I 1 $s 0 0 0 10 $s 0 0 0 1 4 5 0 0 0
EOT
check_eq "a detail is not added to the whole that it is a part of" "0 10 10" "$(shown detail)"
report -A -x , detail
check_match "nor does it stand in the way of a scope" '^0 [0-9.]*,CPU0,10,' "$status $out"

seal "$(store=cpu version2 "$cpu" cs)" >added <<EOT
I 1 $s 0 0 0 10 $s 0 0 0
T 1 ${cpu/:0/:1}
D 1 $s 0 0 0 10 $s 0 0 0 1 5 $s 0 0 0
EOT
check_eq "a CPU comes" "0 10 15 25" "$(shown added)"
check_match "which -A cannot show" '^1 .*a cpu comes or goes' "$(shown -A added)"

seal "$(version2 "$cpu" cs)" >marks <<EOT
I 1 $s 0 0 0 10 $s 0 0 0
D 0 $((s / 2)) 0 0 0 3 $((s / 2)) 0 0 4
m $((s * 3 / 2)) {"name":"steady state"}
x whatever a later release has to say
D 1 $((s / 2)) 0 0 0 4 $((s / 2)) 0 0 0
E 0 0 0 0 77
EOT
check_eq "a mark, its readings and a line in lower case end no interval, and its phase follows" \
	"0 10 7|doubtful 17|doubtful 4|" "$(shown marks)"
seal "$(version2 "$cpu" cs)" >joined <<EOT
T 1 ${cpu/:0/:1}
I 0 $((s / 2)) 0 0 0 3 $((s / 2)) 0 0 0 1 20 $((s / 2)) 0 0 0
m $((s / 2)) {"name":"both"}
I 1 $s 0 0 0 7 $s 0 0 0 1 50 $s 0 0 0
EOT
check_eq "a phase has a CPU that came in the interval of its mark" "0 57 57| 34|" \
	"$(shown joined)"
seal "$(version2 "$cpu" cs)" >needed <<<"Q 1"
check_match "an unknown line in upper case is refused" '^1 .*kind Q: use a newer one' "$(shown needed)"
seal "$(header cs)" >lower <<<"$(steady 1 5)"$'\nx 1'
check_match "version 1 has no such lines" '^1 .*damaged' "$(shown lower)"

seal "$(version2 "$cpu" cs)" >paused <<<"I 1 $s 0 $((s * 3 / 4)) 0 10 $((s / 4)) 0 0 0"
report -j --metric-only paused
check_match "a rate leaves out the time that was paused" '"duration" : 0.025.*per_s" : 400\.0' "$out"

seal "$(version2 "$cpu" occupancy | sed 's/"supported"/"gauge":true,&/')" >gauge <<EOT
I 1 $s 0 0 0 500 $s 0 0 0
I 2 $((2 * s)) 0 0 0 300 $((2 * s)) 0 0 0
D 1 $s 0 0 0 100 $s 0 0 0
EOT
check_eq "a gauge is shown as it stands, and is not added up" "0 500 300 400 400" "$(shown gauge)"

seal "$(version2 "$cpu" cs)" <<EOT | sed '4s/ 20 / 21 /' >damaged
I 1 $s 0 0 0 10 $s 0 0 0
D 1 $s 0 0 0 20 $s 0 0 0
D 1 $s 0 0 0 30 $s 0 0 0
I 4 $((4 * s)) 0 0 0 100 $((4 * s)) 0 0 0
D 1 $s 0 0 0 50 $s 0 0 0
EOT
check_match "after damage, differences wait for whole readings, and no count is lost" \
	'^1 .*damaged.*[a-z]10 90 50 150$' "$(shown damaged)"
for line in "I 1 $s 0 0 5 10 $s 0 0 0" "I 1 $s 0 0 0 10 $s 0 0" "I 1" "G 4" "T 65536 $task" 'T 1 {' \
	"T 1 ${task/[[]0/[1}"; do
	seal "$(version2 "$cpu" cs)" >nonsense <<<"$line"$'\n'"I 2 $s 0 0 0 10 $s 0 0 0"
	check_match "$line" '^1 .*this line is damaged.*10 10$' "$(shown nonsense)"
done

# carrying METRICS: a recording of version 1 with these formulas.
carrying()
{
	steady 1 400 600 | seal "$(header cycles instructions | sed 's|}$|,"metrics":['"$1"']}|')" >carried
	report -j "${@:2}" carried
}

carrying '{"id":"ipc","formula":"cycles/instructions/2","unit":"\\"\\u001b"}' --metric-only
check_match "a recording's formula holds, not today's" '"ipc" : 0.333333' "$out"
report -j carried
check_match "its words stay text in JSON" '"metric-unit" : "\\"\\u001b"' "$out"
report carried
check_match "and on a terminal" '# 0 "\?$' "$out"
carrying '{"id":"x","formula":"2*part"},{"id":"part","formula":"instructions/cycles","scale":100.0,"flags":["percent"]}' \
	--metric-only -M x
check_match "a metric has the doubt of a later percentage that it names" '"x" : 3\.0+, "doubtful" : true' "$out"
carrying '{"id":"x","formula":"1+"}'
check_match "a broken formula is named" "^1 .*metric x: column 3" "$status $err"
sed -i '1s/1+/2+/' carried
report carried
check_match "unless it is the header that is damaged" '^1 .*header above it is damaged' "$status $err"
carrying '{"id":"<x>","formula":"1"}'
check_match "so is a broken id" '^1 .*"metrics" is missing or wrong' "$status $err"

# The board's two sockets, recorded with --store socket -z --metric cpi=1/ipc.
report -x , --metric-only --per-socket "$selftests/reader/data/version-2.data"
check_eq "the sample opens, whole and without a word" "0 7 " "$status $(wc -l <<<"$out") $err"
check_near "it has the board's bandwidth" 8000 "$(sed 1d <<<"$out" | cut -d , -f 8)" 3%
check_near "its shares, and its own metric" "31 7 17 45 0.909" \
	"$(tail -n 1 <<<"$out" | cut -d , -f 11-15 | tr , ' ')" 0.2
finish
