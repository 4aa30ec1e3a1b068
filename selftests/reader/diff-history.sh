#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# diff of three files or more marks where a level changes, and gates the last file against the level before.

# shellcheck disable=SC2016 # Markdown's backticks
# shellcheck source=selftests/lib/recording.sh
. "$(dirname "$0")/../lib/recording.sh"

timings=$(realpath "$selftests/reader/helpers/timings.py")
must cd "$tmp"

# history FILES MS [JSON]: h/0001 and so on, labelled v1 and so on. MS and JSON are awk's, of the file's number i.
history()
{
	rm -rf h
	mkdir h
	awk 'BEGIN { for (i = 1; i <= '"$1"'; i++) printf "h/%04d %s {\"label\":\"v%d\"%s}\n", i, '"($2), i, (${3:-\"\"})"' }' |
		"$timings" "${seed:-1}" "${runs:-5}" "${noise:-2}"
}

# marks [NAME]: the labels at which it has changed, or anything has.
marks()
{
	"$PSTAT_READ" diff -x, h/* 2>/dev/null | awk -F, -v name="${1:-}" '$6 == "true" && (!name || $3 == name) { print $1 }' | uniq | xargs
}

# gate STATUS WHAT [FLAG...]
gate()
{
	run "$PSTAT_READ" diff --fail-if 'elapsed>+5%' "${@:3}" h/*
	check_eq "$2" "$1" "$status"
}

# Each file has five runs, and each run a noise of 2%.
trials=${PSTAT_LONG:+200} placed=0 flat=0 alone=0 near=0
for ((seed = 1; seed <= ${trials:=20}; seed++)); do
	step=$((5 + seed * 7 % 41))
	history 50 "i < $step ? 100 : 105"
	[ "$(marks elapsed)" != "v$step" ] || placed=$((placed + 1))
	history 50 100
	[ -n "$(marks)" ] || flat=$((flat + 1))
	[ -n "${PSTAT_LONG:-}" ] || continue
	runs=1 history 50 "i < 25 ? 100 : 105"
	case $(marks elapsed) in v25) alone=$((alone + 1)) ;;& v2[3-7]) near=$((near + 1)) ;; esac
done
unset seed
echo "# of $trials: $placed placed, $flat flat${PSTAT_LONG:+; with one run in a file, $alone placed and $near within two files}"
check "a step of 5% is placed at its file, 19 times in 20" test $((20 * placed)) -ge $((19 * trials))
check "a flat history has no mark on any row, as often" test $((20 * flat)) -ge $((19 * trials))
runs=1 history 50 "i < 20 ? 100 : i < 35 ? 120 : 100"
check_eq "files of one run show the noise between them, through a step up and one down" "v20 v35" "$(marks elapsed)"
history 30 "i == 12 ? 130 : 100"
check_eq "one slow file is no level" "" "$(marks)"
check_match "but an outlier" '^v12 +\(outlier\) 1[23][0-9.]+ ms' "$("$PSTAT_READ" diff h/* | grep outlier)"
history 3 "50 * 2 ^ i"
check_eq "three files go by the noise of their runs" "v2 v3" "$(marks elapsed)"

noise=0 history 10 "i < 7 ? 100 : 110"
run "$PSTAT_READ" diff h/*
check_match "text has a line for each file, and the mark" ';v6 +100\.0 ms [^;]*;v7 +\(\+10\.0%\) 110\.0 ms [^;]*;v8 +110\.0 ms' "$(said)"
check_match "says what changed there" '^At v7: elapsed \+10\.0% \(100\.0 ms to 110\.0 ms\), user \+10\.0%' "$(grep ^At <<<"$out")"
check_eq "and ends with the time" "0 Since v7 it is 10.0% slower (100.0 ms to 110.0 ms)." "$status$err ${out##*$'\n'}"
run "$PSTAT_READ" diff --markdown h/*
check_match "so does Markdown" ';\| `v7` \| \(\+10\.0%\) 110\.0 ms \|.*;At `v7`.*\*\*Since v7' "$(said)"
run "$PSTAT_READ" diff -x, h/*
check_eq "CSV's fields" label,file,name,unit,value,changed,level,delta,percent,outlier,doubtful,kind,pmu,spread,runs "${out%%$'\n'*}"
check_match "and their values" '^v7,h/0007,elapsed,s,0\.110*,true,0\.110*,0\.010*,10\.0*,false,false,metric,,0\.0*,5$' \
	"$(grep '^v7,.*elapsed' <<<"$out")"
run "$PSTAT_READ" diff -j h/*
check_match "JSON" '^\{"label" : "v7", "file" : "h/0007", "name" : "elapsed", .*"changed" : true' "$(grep -m 1 '"changed" : true' <<<"$out")"
check_match "ends with the finding" '"kind" : "finding".*"percent" : 10\.0' "${out##*$'\n'}"
check_eq "-M chooses the rows" cpus_utilized "$("$PSTAT_READ" diff -x, -M cpus_utilized h/* | cut -d, -f3 | sort -u | grep -v name)"
check_match "two files go by their labels too" '^Baseline v1 \(5 runs\) New v7 ' "$("$PSTAT_READ" diff h/0001 h/0007 | head -n 2 | xargs)"
check_eq "and so does report" "# label: v7" "$("$PSTAT_READ" report h/0007 | head -n 1)"

for significant in "" --significant; do
	history 30 "i < 30 ? 100 : 110"
	gate 3 "the last file trips a gate $significant" ${significant:+"$significant"}
	check_match "against the level before it" 'tripped for v30 against the level from v1 to v29' "$out"
	history 30 "i < 15 ? 100 : 120"
	gate 0 "an earlier step does not" ${significant:+"$significant"}
	history 40 "100 * 1.004 ^ i"
	gate 3 "a creep does" ${significant:+"$significant"}
done
run "$PSTAT_READ" diff --fail-if 'elapsed>+5%' h/0039 h/0040
check_eq "which the last two files do not show" 0 "$status"
noise=0.1 history 40 "100 * 1.02 ^ int(i / 8)"
gate 3 "small steps add up"
history 40 "i < 40 ? 100 * 0.99 ^ i : 80"
gate 3 "a gain that came slowly is not given back"
history 30 "i == 29 ? 80 : 100"
gate 0 "one lucky file is no baseline"
runs=1 noise=10 history 30 100
gate 4 "files that are too noisy leave it undecided" --significant

history 12 "i % 3 ? 100 : 150" '",\"cpu_model\":" (i % 3 ? 60 : 61)'
gate 0 "the level is that of the same machine"
check_match "which is said" 'the CPU model differs: .*model 60\) in h/0002, .*model 61\) in h/0003; it changes 7 times' "$err"
history 12 "i < 7 ? 100 : 150" '",\"cpu_model\":" (i < 7 ? 60 : 61)'
run "$PSTAT_READ" diff --markdown h/*
check_match "also beside the step, and in Markdown" 'At `v7`.*on another machine.*Warning: the CPU model differs' "$(said)"

history 12 "i > 4 && i < 8 ? 1 : 100" '",\"status\":" (i > 4 && i < 8)'
check_eq "a workload that failed makes no level" "" "$(marks)"
gate 0 "and no baseline"
history 12 100 '",\"status\":" (i == 12)'
gate 1 "in the last file, it cannot be judged"
run "$PSTAT_READ" diff --fail-if 'elapsde>+5%' h/000?
check_match "nor can a misspelt name" '^1 .*did you mean elapsed' "$status $(said)"

history 3 100
echo 'h/0004 100 {"label":"=a,\"b\"|@c <i>\u001b"}' | "$timings" 1 5 2
check_match "a label stays text in CSV" '^".=a,""b""\|@c <i>\?",' "$("$PSTAT_READ" diff -x, h/* | tail -n 1)"
check_lacks "and in Markdown" '<i>|@c|"\|' "$("$PSTAT_READ" diff --markdown h/*)"
run "$PSTAT_READ" diff h/* nonesuch
check_match "a file that is not there" '^1 .*cannot open nonesuch' "$status$out $err"
run "$PSTAT_READ" diff --by function h/*
check_match "profiles are for two" '^2 .*is for two files' "$status$out $err"
nr=0
for ms in 100 101 99 100 150 151 149 150; do
	nr=$((nr + 1))
	echo "$ms.00,msec,task-clock,${ms}000000,100.00,," >"perf$nr.csv"
done
check_eq "perf's files go by their names" perf5.csv "$("$PSTAT_READ" diff -x, perf?.csv | awk -F, '$6 == "true" { print $1 }')"

runs=1 history 300 "i < 100 ? 100 : 130"
run prlimit --nofile=32 "$PSTAT_READ" diff h/*
check_eq "a long history needs few descriptors, and shows its changes and its end" "0 v1 v99 v100 v281 v300" \
	"$status $(grep -oE '^v(1|50|99|100|280|281|300) ' <<<"$out" | xargs)"
check_eq "-v shows all" 300 "$("$PSTAT_READ" diff -v h/* | grep -c '^v')"
finish
