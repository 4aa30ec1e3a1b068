#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# On a terminal and in Markdown, diff leads with what changed, repeats no row, and trusts no name.

# shellcheck disable=SC2016 # the backticks are Markdown's
# shellcheck source=selftests/lib/import.sh
. "$(dirname "$0")/../lib/import.sh"
# shellcheck source=selftests/lib/screen.sh
. "$selftests/lib/screen.sh"

need_command script
recordings=$selftests/reader/data/recordings
must cd "$tmp"

# The labels of the table in $screen.
labels()
{
	sed -nE '5,$s/^([^ ]+)  .*/\1/p; s/^Within .*/|/p' <<<"$screen" | xargs
}

# side FILE SECONDS CYCLES READ_MIB BACK_END
side()
{
	repeats "$1" "$2" "${3}000000" cycles 1000000000 instructions 5000 page-faults \
		"$4.00" "MiB uncore_imc/data_reads/" 200.00 "MiB uncore_imc/data_writes/" \
		"$((4 * $3))000000" slots 2000000000 topdown-retiring 400000000 topdown-bad-spec \
		600000000 topdown-fe-bound "${5}000000" topdown-be-bound
}

side old 1.0 1000 800 1000
side new 1.25 1250 1400 2000
on_terminal 80 "$PSTAT_READ" diff --fail-if 'elapsed>+24.999%' --fail-if 'page-faults>+1%' old new
check_eq "the time, what changed by its size, and then the rest" \
	"elapsed read_mib total_mib mib_per_s cycles ipc backend_bound retiring frontend_bound bad_speculation | instructions page-faults write_mib" \
	"$(labels)"
check_eq "the files and their runs" "Baseline old (10 runs) New new (10 runs)" "$(head -n 2 <<<"$screen" | xargs)"
# The deviation is 0.1% x sqrt(10). The error of the change is 0.16%, and t is 2.11.
check_match "a row" '^elapsed +1\.000 s \+-0\.3% +1\.250 s \+-0\.3% +\+25\.0% +\+24\.7% to \+25\.3%$' "$screen"
check_match "a share is in points" '^backend_bound +25\.0% .* 40\.0% .* \+15\.0 pt ' "$screen"
check_match "a gate shows enough digits" "^Gate 'elapsed>\+24\.999%' tripped: 1\.25000 s against a limit of 1\.24999 s\.$" "$screen"
check_match "a gate that passes" "^Gate 'page-faults>\+1%' passed: 5000 against a limit of 5050\.$" "$screen"
check_match "the sentence is last" '^New is 25\.0% slower .*Backend Bound.* traffic\.$' \
	"$(tac <<<"$screen" | sed '/^$/Q' | tac | xargs)"
on_terminal 80 "$PSTAT_READ" diff -M ipc -c ratio old new
check_match "-M and -c ratio" '^ipc ipc +1\.00 .* 0\.80 .* 0\.800 +0\.79. to 0\.80.$' "$(labels) $(grep ^ipc <<<"$screen")"
on_terminal 80 "$PSTAT_READ" diff -x, old new
check_match "CSV is the same on a terminal" '^slots,,4000000000,5000000000,' "$screen"

for name in alderlake zen5 skylake-level2 trouble; do
	on_terminal 80 "$PSTAT_READ" diff "$recordings/$name.data"{,}
	check_lacks "$name has no raw or repeated row" 'topdown-|slots|de_no_|ex_ret|_ops|uops|data_read|s_per_s' "$screen"
done
check_match "a doubtful row is marked" '^total_mib\? ' "$screen"
check_match "and listed" '^Doubtful: .*total_mib' "$screen"

long=a_name_that_is_too_long_to_leave_room_for_its_figures
echo "123456789012345678 $long ( +- 45.00% )" >rows
sed -i '1r rows' old new
for columns in 120 80 60; do
	on_terminal $columns "$PSTAT_READ" diff --significant --fail-if 'elapsed>+5%' --fail-if 'nonesuch>1' old new
	check_lacks "it fits $columns columns" "^.{$columns}." "$screen"
	check_match "with the figures of a long name" '123\.5 P .* 123\.5 P ' "$screen"
done

run "$PSTAT_READ" diff --markdown --fail-if 'elapsed>+5%' old new
check_eq "Markdown keeps the gates' status" 3 "$status"
check_eq "its table" '| Name | Baseline | New | Change | 95% interval |
|:--|--:|--:|--:|--:|
| `elapsed` | 1.000 s ± 0.3% | 1.250 s ± 0.3% | +25.0% | +24.7% to +25.3% |' "$(sed -n 5,7p <<<"$out")"
check_eq "which has only what changed" 12 "$(grep -c '^|' <<<"$out")"
check_match "the rest is named" '^Within the noise: .*`page-faults`' "$out"
check_match "its gate" '^\*\*Gate .elapsed>\+5%. tripped: 1\.250 s against a limit of 1\.050 s\.\*\*$' "$out"
check_match "its sentence" '^\*\*New is 25\.0% slower .*\*\*$' "$(tail -n 1 <<<"$out")"

name='a|b`c<img>[d](e)@f*g\h&i'
file=$'@team\n# <b>|\e[2J'
counts old 1 "$name"
counts "$file" 2 "$name"
run "$PSTAT_READ" diff --markdown --fail-if "$name>+5%" --significant old "$file"
check_match "a name is all entities" \
	'^\| <code>a&#124;b&#96;c&#60;img>&#91;d&#93;\(e\)&#64;f&#42;g&#92;h&#38;i</code> \| 1 \| 2 \| \+100% \|$' "$out"
run "$PSTAT_READ" diff --markdown --fail-if "$name>+5%" --significant "$file" old
check_lacks "no markup comes through" $'<[^c/]|[][@\\\e]|^#' "$out"
check_match "a mention outside of code is broken up" '1 in &#64;&#8203;team' "$out"
on_terminal 80 "$PSTAT_READ" diff --fail-if "$name>+5%" --significant "$file" old
check_lacks "nor does a control character on a terminal" $'\e' "$screen"

run "$PSTAT_READ" diff --markdown -j old old
check_match "two formats" '^2 .*choose one' "$status $err"
finish
