#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# --resctrl, on the kernel's own resctrl with seven RMIDs to give out.
# guest: --kernel 6.12 --resctrl
# guest with --all: --kernel 6.1 --resctrl

# shellcheck source=selftests/live/lib/live.sh
. "$(dirname "$0")/lib/live.sh"
# shellcheck source=selftests/lib/owners.sh
. "$(dirname "$0")/../lib/owners.sh"

model=/sys/kernel/debug/pstat_rdt
groups=/sys/fs/resctrl/mon_groups
[ -d "$model" ] || skip_all "needs scripts/vm --resctrl"
need_board
uncore_load
set_characters
echo hog 5000 >"$model/traffic"
echo shop 300 >"$model/traffic"
house hog batch
hog=$pid
house shop web
shop=$pid

# measure KIND [FLAG...]: set $out to the second interval, of $ms.
measure()
{
	run "$PSTAT_READ" --by "$@" --resctrl -e cycles -j -I "${ms:-1200}" --interval-count 2
	out=$(grep -F "{\"time\" : $(tail -n 1 <<<"$out" | pick time '')," <<<"$out")
}

# The traffic of each owner that is named, per CPU that it used.
per_cpu()
{
	local name

	for name; do
		quotients "$(pick traffic_mib_per_s "$name\"" <<<"$out")" "$(pick cpus_utilized "$name\"" <<<"$out")"
	done
}

bases()
{
	local name

	for name; do
		pick traffic_basis "$name\"" <<<"$out"
	done | xargs
}

ours()
{
	find "$groups" -maxdepth 1 -name 'pstat-read-*' | wc -l
}

has_groups()
{
	[ "$(ours)" -gt 0 ]
}

# The kernel holds a freed RMID back for up to a second, and mkdir fails while no other is free.
make_groups()
{
	local name

	for name; do
		wait_for mkdir "$groups/$name" 2>/dev/null
	done
}

measure process
check_match "unmounted, a note has the command" 'mount -t resctrl' "$err"
check_eq "and traffic is an estimate" "estimate estimate" "$(bases hog shop)"
must mount -t resctrl resctrl /sys/fs/resctrl
at_exit "umount /sys/fs/resctrl"

# resctrl is read after the counters, and a busy host can hold the guest up in between.
ms=3000 measure process
check_eq "two processes on one CPU are measured" "measured measured" "$(bases hog shop)"
check_near "each with its own traffic" "5000 300" "$(per_cpu hog shop)" 5%
check_near "the rest is unattributed" 8000 "$(pick traffic_mib_per_s '' <<<"$out" | sum)" 5%
check_eq "no group is left" 0 "$(ours)"
ms=3000 measure cgroup
check_eq "so are their cgroups" "measured measured" "$(bases batch web)"
check_near "with the same traffic" "5000 300" "$(per_cpu batch web)" 5%

echo 1 >"$model/unavailable"
measure process
check_eq "where every cache is \"Unavailable\", the estimate stands in" estimate "$(bases hog)"
check_near "at 64 bytes a miss" 3052 "$(per_cpu hog)" 2%
echo 0 >"$model/unavailable"

# second_cache TEXT: measure on a machine with another L3, whose file holds that.
second_cache()
{
	echo "$1" >"$tmp/cache"
	SECOND_CACHE=$tmp/cache LD_PRELOAD=$selftests/live/preload/second_cache.so ms=$2 measure process
}

second_cache Unavailable 3000
check_eq "one that is so throughout is idle" measured "$(bases hog)"
check_near "and the other has the traffic" 5000 "$(per_cpu hog)" 5%
second_cache Unassigned 600
check_match "a group without a counter is as one without an RMID" '^estimate 0 .*out of RMIDs' \
	"$(bases hog) $(ours) $(xargs -d '\n' <<<"$err")"

make_groups theirs
echo "$shop" >"$groups/theirs/tasks"
measure process
check_eq "another monitor keeps its thread" "$shop" "$(<"$groups/theirs/tasks")"
check_eq "which is estimated" "measured estimate" "$(bases hog shop)"
check_match "and a note says so" "another monitor's resctrl group" "$err"

make_groups theirs{2..7}
measure process
check_match "it says when the RMIDs run out" 'out of RMIDs' "$err"
check_eq "and estimates" estimate "$(bases hog)"
must rmdir "$groups"/theirs*

# All the RMIDs are held back now, so this reader has to try again.
in_background --by process --resctrl -q -e cs
wait_for grep -q pstat-read "/proc/$hog/cpu_resctrl_groups"
held=$(sed -n 's/^mon://p' "/proc/$hog/cpu_resctrl_groups")
must "$PSTAT_READ" --by process --resctrl -q -e cs --timeout 100 2>/dev/null
check "a second reader leaves the first one's groups alone" test -d "$groups/$held"
stop_reader KILL 2>/dev/null
check "kill -9 leaves groups behind" has_groups
must "$PSTAT_READ" --by process --resctrl -q -e cs --timeout 100
check_eq "which the next start removes" 0 "$(ours)"
finish
