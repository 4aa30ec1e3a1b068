#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Each documented flag of each subcommand has its effect, and --help=all has no other flags.
# shellcheck disable=SC2016 # for the workloads' shell

# shellcheck source=selftests/lib/server.sh
. "$(dirname "$0")/../lib/server.sh"

data=$selftests/reader/data
live="stat record"
show="stat record report"
declare -A tested

# observe ARGUMENT...: set $seen to one line of all that a run shows, with "|" for each line end.
observe()
{
	local file

	: >log
	pstat "$@" 3>>log
	# A busy machine may miss a deadline of the real clock.
	[[ $err != "pstat-read: a gap before "*"no count is lost" ]] || err=''
	seen="status $status|$out|$err|"
	[ -z "${after:-}" ] || seen+="after $(eval "$after" 2>&1)|"
	for file in log "$counters"/{calls,details,targets}; do
		mapfile -t <"$file"
		printf -v seen '%s|' "$seen${file##*/}" "${MAPFILE[@]}"
	done
	seen=${seen//$'\n'/|}
}

# shows REGEX: or with a "!" before it, that it does not.
shows()
{
	if [[ $1 == !* ]]; then
		[[ ! $seen =~ ${1#!} ]]
	else
		[[ $seen =~ $1 ]]
	fi
}

# flag SUBCOMMANDS '[-LETTER] --NAME [VALUE]' REGEX ARGUMENT...
# With the flag before the arguments, each subcommand succeeds and shows REGEX. Without it, the first
# does not show that. The first gets the flag's name, and the others its letter. "report" has the
# arguments of $recorded, or else replays what "record" has just stored, without the workload.
# $before has flags that must come first, $after a command whose output is seen too, and $ends_with
# another status than 0.
flag()
{
	local command letter='' name value word words earlier arguments first=${1%% *}

	read -ra earlier <<<"${before:-}"
	read -r name value <<<"$2"
	[[ $name == --* ]] || read -r letter name value <<<"$2"
	for command in $1; do
		tested[$command]+="${letter:+$letter, }${name%%=*}"$'\n'
		arguments=("${@:4}")
		words=("$name" ${value:+"$value"})
		[ "$command" = "$first" ] || words[0]=${letter:-$name}
		if [[ $command == report && $first != report ]]; then
			arguments=()
			for word in "${@:4}"; do
				[ "$word" != -- ] || break
				arguments+=("$word")
			done
			[ -z "${recorded:-}" ] || read -ra arguments <<<"$recorded"
		fi
		if [ "$command" = "$first" ]; then
			observe "$command" "${earlier[@]}" "${arguments[@]}"
			shows "$3" && verdict 1 "$command without $name" "/$3/ holds for: $seen"
		fi
		observe "$command" "${earlier[@]}" "${words[@]}" "${arguments[@]}"
		[ "$status" = "${ends_with:-0}" ] && shows "$3"
		verdict $? "$command ${words[*]}" "/$3/ does not hold for: $seen"
	done
}

# accepted SUBCOMMANDS --NAME TEST ARGUMENT...: its effect takes the machine of another test.
accepted()
{
	local command

	for command in $1; do
		tested[$command]+=$2$'\n'
		observe "$command" "$2" "${@:4}"
		[ "$status" = 0 ] && grep -qe "$2" "$selftests/reader/$3"
		verdict $? "$command $2, whose effect is in $3" "$seen"
	done
}

[ -n "${PSTAT_LONG:-}" ] || export ASAN_OPTIONS=$no_leak_check
server 0xe1
put "$pmus/cpu/format/edge" config:18
rate 0x20d1 1000 4
rate 0x4d1 4000 4
catalog=$data/catalog
flag "$live" "--catalog $catalog" '\|1000,,loads.miss,' -x, -e loads.miss -- true
flag list "--catalog $catalog" '\|loads.miss ' loads
pstat record -q --catalog "$catalog" -e loads.miss,loads.hit true
flag report "--catalog $catalog" '"miss_ratio" : 20\.0' -j --metric-only -M miss_ratio
flag diff "--catalog $catalog" '\|miss_ratio,' -x, -M miss_ratio pstat.data pstat.data
# No event has another as its leader.
flag "$live" --metric-no-group '!\|-1 4 0x[248]10 0x0 0x110 ' \
	--catalog "$catalog" -M loose,tma_l1_bound,tma_divider,tma_ferry_full,miss_ratio -- true
many=r11,r12,r13,r14,r15,r16,r17,r18,r19,r1a,r1b,r1c
flag "$live" --no-multiplex 'log\|ran\|ran\|' -e $many -- sh -c 'echo ran >>log'
flag diff --no-multiplex 'log(\|old){2}' --run -r 1 --warmup 0 -e $many 'echo old >>log' true

machine GenuineIntel 6 0x97 8086:4660 1
big_core cpu_core 0-1
core cpu_atom 2-5 1000000000 800000000
flag "$show" --hybrid-merge '\|8000000000,,cycles,' -a -x, -e cycles -- true

server
# What to count.
flag "$show" --explain 'Its time|too short to tell' -- true
flag "$live" '-e --event cs' '\|\|1000,,cs,' -x, -- true
before='-e sched:sched_switch' flag "$live" '--filter prev_pid==1' 'filter\(prev_pid==1\)' -- true
flag "$show" --topdown '45\.0,Backend Bound' -x, -e cs -- true
flag "$show" '--td-level 2' '30\.0,Memory Bound' -x, -- true
flag "$show" '-M --metrics ipc' '\|time,duration,ipc,doubtful' -x, --metric-only -- true
flag "$show" '--metric cpi=cycles/instructions' '"cpi" : 0\.666667' -j --metric-only -- true
flag "$live" '-d --detailed' ',LLC-load-misses,' -x, -- true
flag "$live" '-n --null' 'seconds time elapsed.*\|details\|targets\|$' -- true
flag "$live" --all-user '\|details\|-1 0 0x0 [^|]* u\|' -e cycles -- true
flag "$live" --all-kernel '\|details\|-1 0 0x0 [^|]* k\|' -e cycles -- true
flag "$live" '--source direct' 'direct.*asked for' -v -a -- true

# For whom.
flag "$live" '-a --all-cpus' '\|6000,,cs,' -x, -e cs -- true
flag "$live" '-C --cpu 0-2,5' '\|4000,,cs,' -x, -e cs -- true
flag "$live" --task '!cas_count_read' -x, -- true
flag "$live" "-p --pid $$" "\\|1 family $$\\|" -e cs -- true
flag "$live" "-t --tid $$" "\\|1 family $$\\|" -e cs -- true
flag "$live" '-i --no-inherit' '\|1 task [0-9]+\|' -e cs -- true
flag "$live" '-G --cgroup shop' '\|6000,,cs,shop,' -x, -e cs -- true
flag "$live" '--for-each-cgroup batch,sh.*' '\|6000,,cs,batch,[^|]*\|6000,,cs,shop,' -x, -e cs -- true
flag report '-G --cgroup shop' '!,batch,' -x,
flag "$live" '--by cgroup' ',500\.0+,[01],0,\(unattributed\),' -x, -- true
flag "$live" --resctrl 'no resctrl' --by cgroup -- true
accepted "$live" --limit owners-host.sh 1 --by cgroup true
accepted "$live" --sort owners-host.sh ipc --by cgroup true
tasks=$data/version-2-tasks.data
flag report '--limit 1' ',\(other\),' -x, "$tasks"
# "work" has used more CPU time than "sleep", and has had fewer faults.
flag report '--sort page_faults_per_s' '!,work,[^|]*,,\|[^|]*,sleep,' -x, "$tasks"
ends_with=1 flag report '--by cgroup' 'no line for each cgroup' "$tasks"
flag report '-a --all-cpus' '!,sleep,' -x, "$tasks"

# Where in the code. The rings here stay empty.
flag "$live" '-F --freq 99' 'cycles: 0 samples at 99 Hz' -- true
flag "$live" '-g --children' 'by function:.* at 2999 Hz' -- true
flag "$live" '--call-graph dwarf' 'by function:.* at 997 Hz' -- true
samples=$data/version-2-samples.data
ends_with=1 flag report '-g --children' 'has no samples' "$tasks"
flag report '--folded -' ';main;split;spin;heavy;churn [0-9]+\|' "$samples"
flag diff '--by line' ' planted\.c:[0-9]+ +churn ' "$samples" "$samples"
flag diff '-F --freq 99' '\|old,new,delta,shared_object,' --run -x, -r 1 --warmup 0 true true

# The limit.
flag "$show" '--peak 2000' '"percent_of_peak" : 25\.0' -j --metric-only -- true
flag "$show" --power '"package_watts" : 100\.0+, "dram_watts" : 20\.0' -j --metric-only -- true

# When.
row='\| +[0-9]+\.[0-9]{9},[0-9]+,,cs,[^|]*'
ticking flag "$live" '-I --interval-print 5' "$row" -x, -e cs --timeout 20
for command in $live; do
	tested[$command]+=$'--interval-count\n'
	ticking observe "$command" --interval-count 2 -x, -e cs -I 2 --timeout 30000
	check_match "$command --interval-count" "^status 0($row){2}\\|\\|" "$seen"
done
flag report '--interval-count 1' "^status 0$row\\|\\|" -x,
ticking flag "$show" --summary '\| +summary,[0-9]+,,cs,' -x, -e cs -I 5 --interval-count 1
ticking flag "$show" --no-csv-summary '\|[0-9]+,,cs,' -x, -e cs -I 5 --interval-count 1 --summary
ticking flag "$show" --interval-clear $'\e\\[2J' -e cs -I 5 --interval-count 1
for command in $live; do
	tested[$command]+=$'--timeout\n'
	ticking observe "$command" --timeout 10 -e cs -- sleep 30
	check_match "$command --timeout" '^status 143.* cs ' "$seen"
done
ticking flag "$live" '-D --delay -1' '<not counted>|\|0,,cycles,' -x, -e cycles -- true
mkfifo ctl ack
for command in $live; do
	tested[$command]+=$'--control\n'
	observe "$command" --control fifo:ctl,ack -e cs -- bash -c \
		'exec 4<>ctl 5<>ack; echo ping >&4; read -rt 30 <&5; echo "$REPLY" >>log'
	check_match "$command --control" '^status 0.*\|log\|ack\|' "$seen"
done
flag "$live" '-r --repeat 3' '\|log\|ran\|ran\|ran\|calls' -e cs -- sh -c 'echo ran >>log'
recorded=pstat.data flag "$show" --table '(1\.0+ \(\+0\.0+\) #\| *){3}' -r 3 -e cs -- true
flag "$live" '--pre echo pre >>log' '\|log\|pre\|ran\|' -e cs -- sh -c 'echo ran >>log'
flag "$live" '--post echo post >>log' '\|log\|ran\|post\|' -e cs -- sh -c 'echo ran >>log'
flag "$live" '-S --sync' '\|sync\(\)\|' -e cs -- true
pstat record -o phases.data -x, -e cs -- sh -c '"$0" --mark load; "$0" --mark steady' "$PSTAT_READ"
tested[stat]+=$'--mark\n'
check_eq "stat --mark" "0 load steady" "$status $(cut -d , -f 9 <<<"$err" | xargs)"
flag report '--phase steady' '!,load,' -x, phases.data
# The workload's second passes in its last phase, and no phase has the time in user mode.
flag diff '--phase steady' '!\|user,s,[0-9]' -x, --significant phases.data phases.data
# This has intervals that end at about 0.1, 0.2 and 0.3 s.
stored=$data/recordings/haswell.data
flag report '-I --interval-print 200' '!\|0\.10' -x, --metric-only "$stored"
flag report '--time 0.1,0.2' '^status 0\|time[^|]*\|0\.20[^|]*\|\|' -x, --metric-only "$stored"
flag diff '--time 0.1,0.2' '\|elapsed,s,0\.10' -x, "$stored" "$stored"
flag report '-e --event cycles' '!,instructions,' -x, "$stored"

# Scope.
scoped=(-x ',' -e cs -- true)
flag "$show" '-A --no-aggr' '\|CPU5,1000,,cs,' "${scoped[@]}"
flag "$show" --per-core '\|S1-D0-C5,1,1000,,cs,' "${scoped[@]}"
flag "$show" --per-cluster '\|S1-D0-CLS1,3,3000,,cs,' "${scoped[@]}"
flag "$show" --per-cache '\|S1-D0-L3-ID3,3,3000,,cs,' "${scoped[@]}"
flag "$show" --per-cache=L2 '\|S1-D0-L2-ID5,1,1000,,cs,' "${scoped[@]}"
flag "$show" --per-die '\|S1-D0,3,3000,,cs,' "${scoped[@]}"
flag "$show" --per-socket '\|S1,3,3000,,cs,' "${scoped[@]}"
flag "$show" --per-node '\|N1,3,3000,,cs,' "${scoped[@]}"
recorded=-x, flag "$show" --per-thread "-$$,1000,,cs," -p $$ "${scoped[@]}"
flag "$show" --per-channel '\|S1-imc_1,100\.00,MiB,' -x, -- true
recorded=-x, flag "$show" --no-merge '\|200\.00,MiB,[^,]* \[uncore_imc_1\],' -a -x, -- true
touch "$counters/half"
flag "$show" --no-scale '\|1000000000,,cycles,500000000,50\.00,' -x, -e cycles -- true
before=--no-scale flag "$show" --scale '\|2000000000,,cycles,500000000,50\.00,' -x, -e cycles -- true
rm "$counters/half"

# Output.
flag "$show" '-x --field-separator ;' '\|1000;;cs;1000000000;100\.00;' -e cs -- true
flag "$show" '-j --json-output' '\|\{"counter-value" : "1000\.0+",' -e cs -- true
flag "$show" --metric-only '\|time,duration,context_switches_per_s,' -x, -e cs -- true
flag "$show" --no-metric-only ' 3000000000 +instructions ' --topdown -- true
flag "$show" --timestamp ',2[0-9]{3}-..-..T..:..:..\....Z\|' -x, -e cs -- true
flag "$show" --color $'\e\\[[0-9;]*31m *45\\.0' --topdown -- true
flag "$show" --color=always $'\e\\[[0-9;]*31m *45\\.0' --topdown -- true
compile_numbers en_US UTF-8 "$tmp/grouped"
# With LOCPATH, glibc itself leaks.
reader=(env -u LC_ALL ASAN_OPTIONS="$no_leak_check" LOCPATH="$tmp" LC_NUMERIC=grouped "${reader[@]}")
flag "$show" --no-big-num ' 2000000000 +cycles' -e cycles -- true
flag "$show" '-B --big-num' ' 1,000\.0' -M context_switches_per_s -- true
reader=("${reader[@]:6}")
flag "$live" '-q --quiet' '!cycles' -- true
flag "$live" '-v --verbose' 'source: direct' -- true
# A replay has no source to name. It takes the flag so that record's flags can be given to it.
tested[report]+=$'-v, --verbose\n'
check_eq "report -v" "$("$PSTAT_READ" report)" "$("$PSTAT_READ" report -v)"
flag stat '-V --version' '^status 0\|pstat-read [0-9]+\.[0-9]+\.[0-9]+\|' -n true

# Files.
after='cat saved' flag stat '-o --output saved' '\|\|\|after 1000,,cs,' -x, -e cs -- true
after='cat saved' flag stat --append 'after (1000,,cs,[^|]*\|){2}' -o saved -x, -e cs -- true
after='head -n 1 other.data' flag record '-o --output other.data' 'after \{"format":"pstat-recording"' \
	-e cs -- true
after='cat replayed' flag report '-o --output replayed' '\|\|\|after 1000,,cs,' -x, other.data
after='cat replayed' flag report --append 'after (1000,,cs,[^|]*\|){2}' -o replayed -x, other.data
flag "$show" '--log-fd 3' '\|log\|1000,,cs,' -x, -e cs -- true
flag "report script" "-i --input $stored" 'cycles|IPC'
after='head -n 1 pstat.data' flag record '--store socket' '"store":"socket"' -a -e cs -- true
after='od -An -N4 -tx1 pstat.data' flag record '-z --compress' 'after  28 b5 2f fd' -e cs -- true
after='head -n 1 pstat.data' flag record '--label v1.2' '"label":"v1\.2"' -e cs -- true
for command in $live; do
	tested[$command]+=$'--prometheus\n'
	ticking observe "$command" --prometheus live.prom -I 5 -- timeout 30 sh -c \
		'until cat live.prom >>log; do sleep 0.01; done'
	check_match "$command --prometheus" '^status 0.*\|log\|.*# TYPE pstat_' "$seen"
done
after='cat plot.svg' flag report '--svg plot.svg' '<svg .*</svg>' "$stored"

# Comparing. NEW has twice the context switches, half the instructions, and no cycles.
pstat record -q -r 3 -o old.data -e cs,instructions,cycles true
rate 3 2000 1
rate 1 1500000000 0
pstat record -q -r 3 -o new.data -e cs,instructions,faults true
server
files=(old.data new.data)
flag diff '-x --field-separator ;' '\|cs;;1000;2000;1000;100\.0+;' "${files[@]}"
flag diff '-j --json-output' '"name" : "cs", "unit" : "", "old" : 1000, "new" : 2000,' "${files[@]}"
flag diff --markdown '\|\| `cs` \|.*\+100(\.0)?%' "${files[@]}"
flag diff '-c --compute ratio' '\|instructions,,3000000000,1500000000,0\.50*,' -x, "${files[@]}"
flag diff '-b --baseline-only' '!\|faults,' -x, "${files[@]}"
flag diff '-M --metrics context_switches_per_s' '!\|instructions,' -x, "${files[@]}"
flag diff '--metric twice=2*cs' '\|twice,,2000\.0+,4000\.0+,' -x, "${files[@]}"
ends_with=3 flag diff '--fail-if cs>+99%' tripped "${files[@]}"
flag diff '-v --verbose' '\|context_switches_per_s ' "${files[@]}"
flag diff --significant '\|user,' -x, "${files[@]}"
commands=('echo old >>log' 'echo new >>log')
once=(--run -x ',' -r 1 --warmup 0)
flag diff --run '\|log\|old\|new(\|old\|new\|new\|old){5}\|calls' "${commands[@]}"
flag diff '-r --repeat 2' '\|log\|old\|new\|new\|old\|calls' --run -n --warmup 0 "${commands[@]}"
ticking flag diff '--max-time 0.000001' '\|log\|old\|new\|calls' --run -n -r 2 --warmup 0 "${commands[@]}"
flag diff '--warmup 2' '\|log(\|old|\|new){6}\|calls' --run -n -r 1 "${commands[@]}"
after='ls saved.d' flag diff '--keep saved.d' 'after new.data\|old.data' "${once[@]}" true true
flag diff --show-output '\|said\|' "${once[@]}" 'echo said' true
flag diff '--pre echo pre >>log' '\|log\|pre\|old\|pre\|new\|' "${once[@]}" "${commands[@]}"
flag diff '--post echo post >>log' '\|log\|old\|post\|new\|post\|' "${once[@]}" "${commands[@]}"
once+=(true true)
flag diff '-e --event cs' '\|cs,,1000,1000,' "${once[@]}"
flag diff '-a --all-cpus' '\|cs,,6000,6000,' -e cs "${once[@]}"
flag diff '-C --cpu 0-1' '\|cs,,2000,2000,' -e cs "${once[@]}"
flag diff --topdown '\|backend_bound,%,45\.0' -e cs "${once[@]}"
flag diff '--td-level 2' '\|memory_bound,%,30\.0' "${once[@]}"
flag diff '-d --detailed' '\|LLC-load-misses,' "${once[@]}"
flag diff '-n --null' '\|elapsed,s,1\.0.*\|details\|targets\|$' "${once[@]}"
flag diff --all-user '\|details\|-1 0 0x0 [^|]* u\|' -e cycles "${once[@]}"
flag diff --all-kernel '\|details\|-1 0 0x0 [^|]* k\|' -e cycles "${once[@]}"
flag diff --power '\|package_joules,[^,]*,100\.0' -a "${once[@]}"

# The rest.
flag list '-j --json-output' '\|\{"name" ?: "cycles",' cycles
flag info '-j --json-output' '"model" ?: 143,'
ends_with=4 flag verify '-j --json-output' '"result" ?: "not_checked"' --only sources
pstat verify -j --only sources
tested[verify]+=$'--only\n--size\n'
check_eq "verify --only" sources "$(grep -oP '"\K\w+(?=" ?: \{ ?"result")' <<<"$out")"
pstat verify --only memory --size 1
check_match "verify --size" 'too much of 1 MiB' "$out"

tested[stat]+=$'--top\n'
ticking run env TERM=xterm script -qec "stty cols 80 rows 24; ${reader[*]@Q} --top -I 20 --interval-count 1" \
	/dev/null </dev/null
check_match "stat --top" '^0 .*q quit.*DRAM.* MiB/s' "$status ${out//$'\n'/ }"

# The reader's own calibration, on made-up memory.
tested[stat]+=$'--calibrate\n--no-save\n'
export TRACE=$tmp/trace
run "$selftests/reader/helpers/modelled_memory" --calibrate --no-save -x,
check_eq "stat --no-save" "0 none" "$status $(ls "$XDG_STATE_HOME" 2>/dev/null || echo none)"
run "$selftests/reader/helpers/modelled_memory" --calibrate -x,
check_match "stat --calibrate" '^0 peak-.*json .* ,6,21000,10500' \
	"$status $(ls "$XDG_STATE_HOME/pstat") ${out//$'\n'/ }"

for command in $(subcommands); do
	pstat "$command" -h
	check_match "$command -h" '^0 Usage: pstat-read' "$status $out"
	tested[$command]+='-h, --help'
	check_eq "these are all the flags of $command" "" "$(diff <(sort -u <<<"${tested[$command]}") \
		<("$PSTAT_READ" "$command" --help=all | grep -oP '^ +\K(-., )?--[\w-]+' | sort))"
done
check_eq "these are all the subcommands" "$(printf '%s\n' "${!tested[@]}" | sort)" "$(subcommands | sort)"
finish
