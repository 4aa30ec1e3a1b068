# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# test.sh, and running the table in host/data/combinations.txt on a board.

# shellcheck source=selftests/lib/test.sh
. "$(dirname "${BASH_SOURCE[0]}")/test.sh"

need_checkout
need_command qemu-system-x86_64
export PYTHONDONTWRITEBYTECODE=1
helpers=$selftests/host/helpers
table=$selftests/host/data/combinations.txt

# run_rows MS NUMBER...: the verdicts on all rows are then in $tmp/verdicts.
run_rows()
{
	must "$PSTAT_TOP/scripts/vm" --kernel "$kernel" --board "$board" --cpus "$cpus" --sockets "$sockets" \
		--share "$tmp" "$helpers/combinations-guest" "$table" "$tmp" "$@"
	must tar -xf "$tmp/results.tar" -C "$tmp"
	must "$helpers/judge_combinations.py" "$table" "$tmp" "$board" "$sockets" >"$tmp/verdicts"
}

# The numbers of the rows with that verdict.
rows_that_are()
{
	grep "^$1" "$tmp/verdicts" | cut -f 2
}

# check_rows KERNEL RANDOM_ROWS
check_rows()
{
	local kernel=$1 verdict number command
	local -a off

	must "$helpers/choose_combinations.py" "$table" "$board${PSTAT_SEED:-}" "$2" >"$tmp/rows"
	# shellcheck disable=SC2046 # a list of numbers
	run_rows 200 $(seq "$(wc -l <"$tmp/rows")")

	# The board counts by the clock, also while the host holds a vCPU up between two counters.
	# That hits few rows, and weighs less in a longer run.
	for _ in 1 2 3; do
		mapfile -t off < <(rows_that_are off)
		[[ ${#off[@]} -gt 0 && ${#off[@]} -le $(($(wc -l <"$tmp/rows") / 20)) ]] || break
		note "once more: $(grep ^off "$tmp/verdicts")"
		run_rows 1000 "${off[@]}"
	done

	while IFS=$'\t' read -r verdict number command; do
		[[ $verdict =~ ^(right|marked|refused) ]]
		verdict $? "$kernel, ${verdict%%:*}: $(sed -n "${number}p" "$tmp/rows")" "$command"$'\n'"$verdict"
	done <"$tmp/verdicts"
	check "$kernel: most runs of a fifth of a second leave no doubt" \
		test "$(rows_that_are right | wc -l)" -ge $((3 * $(rows_that_are marked | wc -l)))
}

# combine BOARD CPUS SOCKETS: $PSTAT_SEED chooses other rows, which cover the same pairs.
combine()
{
	local board=$1 cpus=$2 sockets=$3

	check_rows 6.12 $((${PSTAT_LONG:-0} * 200))
	[ -z "${PSTAT_LONG:-}" ] || check_rows 6.1 0
	finish
}
