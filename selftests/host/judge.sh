#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# No kind of bad test looks green, once it has been through the runner and the judge.

# shellcheck source=selftests/lib/test.sh
. "$(dirname "$0")/../lib/test.sh"

mkdir "$tmp/sample"
cp -r "$kselftest" "$kselftest/../run_kselftest.sh" "$tmp"
echo sample:test >"$tmp/kselftest-list.txt"

# judged NAME "STATUS: LAST LINE" SCRIPT [LIMIT]
judged()
{
	printf '#!/bin/bash\n. %q\n%s\n' "$selftests/lib/test.sh" "$3" >"$tmp/sample/test"
	chmod +x "$tmp/sample/test"
	"$tmp/run_kselftest.sh" -o "${4:-60}" | cat >"$tmp/tap"
	run awk -f "$selftests/lib/judge.awk" "$tmp/tap"
	check_eq "$1" "$2" "$status: ${out##*$'\n'}"
}

judged "passes" "0: 2 passed, 0 failed, 0 skipped" 'check a true; check_near b 100 "99 101" 1%; finish'
judged "each check can fail" "1: 0 passed, 10 failed, 0 skipped" 'check a false; check_eq b "*" 2
	check_match c x y; check_no_match d x x; check_near e 1 "1 1.2" 0.1; check_near f 0 "" 1
	check_near g 0 nan 1; check_near h "1 1" 1 0; check_lacks i x x; check_lacks j x ""
	finish'
judged "a failure behind exit 0" "1: 1 passed, 1 failed, 0 skipped" 'check a true; check b false; echo 1..2'
judged "no plan" "1: 1 passed, 1 failed, 0 skipped" 'check a true'
judged "short of its plan" "1: 1 passed, 1 failed, 0 skipped" 'echo 1..2; check a true'
judged "no checks" "1: 0 passed, 1 failed, 0 skipped" finish
judged "a crash" "1: 1 passed, 1 failed, 0 skipped" 'echo 1..1; check a true; exit 139'
judged "a hang" "1: 0 passed, 1 failed, 0 skipped" 'sleep 60' 1
judged "only a skip" "1: 0 passed, 0 failed, 1 skipped" 'skip_all because'

judged "one that is not applicable" "1: 0 passed, 0 failed, 0 skipped" 'not_applicable because'
check_match "is named" '^NOT APPLICABLE sample: test: because$' "$out"
# shellcheck disable=SC2016 # for the sample
judged "a command that crashed has not kept quiet" "1: 1 passed, 1 failed, 0 skipped" \
	'run sh -c "kill -SEGV \$\$"; check_no_match a word "$out"; finish'
judged "a whole run" "0: 1 passed, 0 failed, 0 skipped" 'check a true; finish'
run awk -f "$selftests/lib/judge.awk" <(sed '$d' "$tmp/tap")
check_eq "and the same, cut short" 1 "$status"
run awk -v status=125 -f "$selftests/lib/judge.awk" "$tmp/tap"
check_eq "or from a guest that failed" 1 "$status"
finish
