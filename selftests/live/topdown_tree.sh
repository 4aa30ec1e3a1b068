#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# With a different rate for every event, each node of the vendor's tree is within 0.1 point
# of perf 6.12's, or of the arithmetic where perf is wrong.
#
# A stall of the host while a tool starts its groups would move the figures by more than
# that. So these guests follow the instruction clock, or with SMT count for longer.
# guest: --icount
# guest: --board skylake --icount
# guest: --board icelake --icount
# guest: --board sapphirerapids --icount
# guest: --board zen4 --icount
# guest with --all: --kernel 6.12 --cpus 4 --threads 2
# guest with --all: --kernel 6.12 --board skylake --cpus 4 --threads 2
# guest with --all: --kernel 6.12 --board icelake --cpus 4 --threads 2
# guest with --all: --kernel 6.12 --board sapphirerapids --cpus 4 --threads 2

# shellcheck source=selftests/live/lib/tree.sh
. "$(dirname "$0")/lib/tree.sh"

# nodes LEVEL CONDITION: the names of those down to LEVEL whose arithmetic meets an awk condition.
nodes()
{
	awk -v level="$1" '{ right = $4; perf = $5 } $1 == "node" && $2 <= level && ('"$2"') {
		print $3 }' "$tmp/tree" | sort
}

# Those on which perf can be the reference.
perfs_nodes()
{
	nodes "$1" 'right == perf' | grep -vxF -e "${missed:-}"
}

# nodes_off NODES EXPECTED_FILE ACTUAL_FILE TOLERANCE[%]: files have "NAME PERCENT" lines.
nodes_off()
{
	awk -v nodes="$1" -v tolerance="$4" '
		{ value[FILENAME, $1] = $2 }
		END {
			for (i = split(nodes, node); i; i--) {
				want = value[ARGV[1], node[i]]
				got = value[ARGV[2], node[i]]
				limit = tolerance ~ /%$/ ? want * tolerance / 100 : tolerance
				if ((want " " got) !~ /^-?[0-9][^ ]* -?[0-9]/ || (got - want) ^ 2 > limit ^ 2)
					print node[i] " is " got ", not " want
			}
		}' "$2" "$3" 2>&1
}

# check_nodes NAME NODES EXPECTED_FILE ACTUAL_FILE TOLERANCE[%]
check_nodes()
{
	check_eq "$1" "" "$(nodes_off "${@:2}")"
}

need_board
need_vendor_events

levels=(3) seconds=5
[[ $PSTAT_BOARD != sapphirerapids && -z ${PSTAT_LONG:-} ]] || levels+=(6)
[[ $PSTAT_BOARD != zen* ]] || levels=(2)
# On the debug kernel, perf counts a tenth of a second longer than its workload runs.
[ -z "${PSTAT_LONG:-}" ] || seconds=10
! has_smt || seconds=20
deepest=${levels[-1]}

load_tree "$seconds"
awk '$1 == "node" { print $3, $4 }' "$tmp/tree" >"$tmp/right"
awk '$1 == "node" { print $3, $5 }' "$tmp/tree" >"$tmp/as_perf"

perf_nodes "$deepest" "$seconds" >"$tmp/perf"
check_eq "perf has the tree's nodes" "$(nodes "$deepest" 1)" "$(cut -d ' ' -f 1 "$tmp/perf" | sort)"
# Under the kernel's workaround for Haswell's SMT, one of perf's events can miss every turn on a CPU.
if [ "$PSTAT_BOARD" = haswell ] && has_smt; then
	missed=$(nodes_off "$(nodes "$deepest" 'right == perf')" "$tmp/right" "$tmp/perf" 0.1 | cut -d ' ' -f 1)
	check "perf misses few nodes: ${missed//$'\n'/ }" test "$(wc -w <<<"$missed")" -le 5
fi
check_nodes "perf agrees with the arithmetic" "$(perfs_nodes "$deepest")" "$tmp/right" "$tmp/perf" 0.1
wrong=$(nodes "$deepest" 'right != perf')
if [ -n "$wrong" ]; then
	note "perf is wrong on ${wrong//$'\n'/ }"
	# Some of its figures are billions of percent, and grow with the length of the run.
	check_nodes "and is wrong only in the known ways" "$wrong" "$tmp/as_perf" "$tmp/perf" 2%
fi

# The module counts the deepest level, and the direct source the first. With --all, both count both.
runs=("direct ${levels[0]}" "module $deepest")
[[ -z ${PSTAT_LONG:-} || $deepest = "${levels[0]}" ]] || runs+=("direct $deepest" "module ${levels[0]}")
uncore_load
for pair in "${runs[@]}"; do
	read -r source level <<<"$pair"
	# AMD's tree ends at level 2, but it takes level 3 to ask for the vendor's formulas.
	run "$PSTAT_READ" --source "$source" -a --td-level $((level < 3 ? 3 : level)) -j --metric-only \
		sleep "$seconds"
	check_eq "$source, level $level: exit status" 0 "$status"
	[ "$status" = 0 ] || note "$err"
	reader_nodes <<<"$err" >"$tmp/reader"

	check_eq "$source, level $level: the same nodes as perf" "$(nodes "$level" 1)" \
		"$(cut -d ' ' -f 1 "$tmp/reader" | sort)"
	check_nodes "$source, level $level: they agree with perf" "$(perfs_nodes "$level")" \
		"$tmp/perf" "$tmp/reader" 0.1
	check_nodes "$source, level $level: and with the arithmetic, also where perf is wrong" \
		"$(nodes "$level" 1)" "$tmp/right" "$tmp/reader" 0.1
	check "$source, level $level: nine in ten are between 0.5 and 100%" test \
		$((10 * $(awk '$2 > 0.5 && $2 < 100' "$tmp/reader" | wc -l))) -ge \
		$((9 * $(nodes "$level" 1 | wc -l)))
done

# A command's counters are opened twice: on the reader to try them, and then on the command.
spin=(timeout 0.2 "$selftests/lib/helpers/tenant" busy spin)
! has_smt || finish
run "$PSTAT_READ" --task --td-level 3 -j --metric-only "${spin[@]}"
reader_nodes <<<"$err" >"$tmp/reader"
check_nodes "--task has the tree too" "$(nodes 2 1)" "$tmp/right" "$tmp/reader" 0.5
run "$PSTAT_READ" --task --td-level 3 true
check_lacks "and a command that is too brief for it has no figure that is no number" '\bnan\b' "$err"
finish
