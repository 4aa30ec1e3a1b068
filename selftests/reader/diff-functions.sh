#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# On seeded samples of 200 functions, diff names the one that has changed, and no other.

# shellcheck disable=SC2016 # Markdown's backticks
# shellcheck source=selftests/lib/recording.sh
. "$(dirname "$0")/../lib/recording.sh"

timings=$(realpath "$selftests/reader/helpers/timings.py")
must cd "$tmp"

# builds MS FUNCTIONS MS FUNCTIONS: the old one's, and the new one's.
builds()
{
	printf '%s %s {"experiment":"1","functions":{%s}}\n' old "$1" "$2" new "$3" "$4" |
		"$timings" "${seed:-1}" "${runs:-60}" 2
}

sentence()
{
	"$PSTAT_READ" diff "$@" old new | tail -n 1
}

trials=${PSTAT_LONG:+200} named=0 false=0
for ((seed = 1; seed <= ${trials:=20}; seed++)); do
	builds 50 '"parse":10' 52.5 '"parse":12.5'
	[[ ! $(sentence) =~ \.\ [^.]*'of that is in parse(), shop.c:10' ]] || named=$((named + 1))
	builds 50 '"parse":10' 50 '"parse":10'
	"$PSTAT_READ" diff -x, old new | grep -q ',0,function,.*,true$' && false=$((false + 1))
done
unset seed
echo "# of $trials: $named named, and $false with a change that is none"
check "5% in one function is named first, nine times in ten" test $((10 * named)) -ge $((9 * trials))
check "the same build has a changed one once in twenty at most" test $((20 * false)) -le "$trials"

runs=200
builds 50 '"parse":10,"emit":10,"system":5' 60 '"parse":17,"emit":13,"system":5'
check_match "several are named, by their parts" ' (6[5-9]|7[0-5])% of that is in parse\(\), shop\.c:10; (2[5-9]|3[0-5])% in emit\(\), shop\.c:20\.$' "$(sentence)"
run "$PSTAT_READ" diff --markdown old new
check_match "Markdown has their rows after the time" '`elapsed`[^;]*;\| `parse\(\)`[^;]*;\| `emit\(\)`.*of that is in parse\(\)' "$(said)"
run "$PSTAT_READ" diff -x, old new
check_eq "CSV's further fields" kind,unit,old_mean,new_mean,change,change_low,change_high,significant "$(head -n 1 <<<"$out" | cut -d, -f10-)"
check_near "and their values" "0.010 0.017 0.007" "$(grep -E '^old,|,parse,' <<<"$out" | pick_columns "old_mean new_mean change")" 0.0005
check_eq "one whose percentage has only fallen is unchanged" false "$(grep -E '^old,|,system,' <<<"$out" | pick_columns significant)"
check_match "JSON's finding has the function" '"kind" : "finding".*"symbol" : "parse", "shared_object" : "shop", "file" : "shop.c", "line" : 10' "$(sentence -j)"
while read -r expected gate message; do
	run "$PSTAT_READ" diff --significant --fail-if "$gate" old new
	check_match "$gate" "^$expected .*$message" "$status $(said)"
done <<'EOT'
3 parse()>+20% tripped
3 parse>+0.005 tripped on parse\(\)
0 parse()>+100% passed
0 system()>+20% passed: [45]\.... ms
1 system>+20% the baseline is zero
1 prase()>+5% did you mean parse\(\)
4 other100()>+5% undecided
EOT

builds 50 '"parse":10,"emit":10' 50 '"parse":15,"emit":5'
check_match "a function is named even if the time is the same" 'within the noise .*The largest rise is in parse\(\), shop\.c:10, from (9|10)\.[0-9]+ ms to 1[45]\.' "$(sentence)"
builds 50 '"parse.isra.0":8,"parse.cold":2,"emit":10' 55 '"parse.constprop.0":10,"emit":15'
check_match "clones are one function" '(Nearly all|[0-9]+%) of that is in emit\(\), shop\.c:20\.$' "$(sentence)"
builds 50 '"parse":20,"emit":5' 55 '"lex":20,"emit":10'
check_match "one that is renamed has not changed" '(Nearly all|[0-9]+%) of that is in emit\(\), shop\.c:20\.$' "$(sentence)"
run "$PSTAT_READ" diff --fail-if 'parse()>+5%' old new
check_match "and passes no gate under its old name" '^1 .*it has no samples in new' "$status $(said)"
builds 50 '"quick_sort":10' 60 '"bubble_sort":20'
check_match "one that is replaced has" 'of that is in bubble_sort\(\) and quick_sort\(\) together\.$' "$(sentence)"
printf '%s %s {"cpu":50,"functions":{"parse":%s}}\n' old 50 10 new 100 12.5 | "$timings" 1 200 2
check_lacks "no function is blamed for a wait" '(Nearly all|[1-9][0-9]%) of that' "$(sentence)"
finish
