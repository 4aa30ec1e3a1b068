#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A cgroup is no part of an event's name, and two are never added up.

# shellcheck source=selftests/lib/import.sh
. "$(dirname "$0")/../lib/import.sh"

one=$forms/cgroup.txt
check_eq "one cgroup" "shop 0.5 3 2" "$(figures "cgroup cpus_utilized ghz ipc" "$one")"
check_match "its row in JSON" '"event" : "cycles", "cgroup" : "shop"' "$("$PSTAT_READ" report -j "$one")"
check_match "its row in CSV" '^3000000000,,cycles,shop,,100.00,3.000,GHz$' \
	"$("$PSTAT_READ" report -x, "$one")"

block "$tmp/two.txt" <<EOT
             1,000      cycles                           shop
             2,000      instructions                     shop             #    2.00  insn per cycle
             4,000      cycles                           batch.slice/a "b"
             1,000      instructions                     batch.slice/a "b" #    0.25  insn per cycle
EOT
cat >"$tmp/two.csv" <<EOT
1000,,cycles,shop,500,100.00,,
2000,,instructions,shop,500,100.00,2.00,insn per cycle
4000,,cycles,batch.slice/a "b",700,100.00,,
1000,,instructions,batch.slice/a "b",700,100.00,0.25,insn per cycle
EOT
printf '{"counter-value" : "%s", "unit" : "", "event" : "%s", "cgroup" : "%s", "pcnt-running" : 100.00}\n' \
	1000 cycles shop 2000 instructions shop \
	4000 cycles 'batch.slice/a \"b\"' 1000 instructions 'batch.slice/a \"b\"' >"$tmp/two.json"
both=$'shop 2\n"batch.slice/a ""b""" 0.25'
for file in "$tmp"/two.*; do
	check_eq "${file##*/}" "$both" "$(figures "cgroup ipc" "$file" 2>&1)"
done
for format in "" "-x," "-j"; do
	must "$PSTAT_READ" report ${format:+"$format"} -o "$tmp/own" "$tmp/two.txt"
	check_eq "our own '$format'" "$both" "$(figures "cgroup ipc" "$tmp/own" 2>&1)"
done
check_match "the table" '^ +1.000 +shop +- +2.00$' "$("$PSTAT_READ" report --metric-only "$tmp/two.txt")"

cat >"$tmp/cpus" <<EOT
1.000000000,CPU0,100,,cycles,a,500,100.00,,
1.000000000,CPU1,200,,cycles,a,500,100.00,,
1.000000000,CPU0,10,,cycles,A,500,100.00,,
1.000000000,CPU1,20,,cycles,A,500,100.00,,
1.000000000,CPU0,7,,cs,,500,100.00,,
EOT
run "$PSTAT_READ" report -a -x '|' "$tmp/cpus"
check_eq "-a adds up the CPUs of each, and an event may have none" $'300 a\n30 A\n7 ' "$(columns 2,5)"

{ tail -n 2 "$tmp/two.csv"; head -n 2 "$tmp/two.csv" | sed 's/^2000/1000/'; } >"$tmp/worse"
run "$PSTAT_READ" diff -v --fail-if 'ipc<-10%' "$tmp/two.csv" "$tmp/worse"
check_match "diff matches them by name" "^3 .*ipc in shop +2.00 +1.00 +1.80 +tripped" \
	"$status $(grep tripped <<<"$out")"
check_match "and judges each" "ipc in batch.* passed" "$out"
sed s/shop/till/ "$one" >"$tmp/renamed"
run "$PSTAT_READ" diff -v --fail-if 'ipc<-10%' "$one" "$tmp/renamed"
check_match "single cgroups meet, with a warning" "^0 .*the cgroup differs: shop in" "$status $err"
run "$PSTAT_READ" report --svg "$tmp/plot" "$tmp/cpus"
check_match "a plot is of one" "^1 .*several cgroups" "$status $err"

# comparisons N: of strings, in a diff of so many cgroups.
comparisons()
{
	seq -f '1000,,cycles,%g.service,500,100.00,,' "$1" >"$tmp/many.csv"
	LD_PRELOAD=$selftests/reader/preload/comparisons.so "$PSTAT_READ" diff -x, --fail-if 'cycles>+1%' \
		"$tmp/many.csv" "$tmp/many.csv" 2>&1 >/dev/null | tail -n 1
}

check_near "diff does four times the work for four times the cgroups" $((4 * $(comparisons 300))) \
	"$(comparisons 1200)" 25%
check_eq "and there may be more of them than of CPUs" 8200 \
	"$(seq -f '1000,,cycles,%g.service,500,100.00,,' 8200 | "$PSTAT_READ" report -x, - | wc -l)"
finish
