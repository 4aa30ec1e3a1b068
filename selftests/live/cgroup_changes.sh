#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Cgroups that are made again, tasks that move between them, and a CPU that comes under --by.
# guest: --kernel 6.12

# shellcheck source=selftests/live/lib/live.sh
. "$(dirname "$0")/lib/live.sh"
# shellcheck source=selftests/lib/owners.sh
. "$selftests/lib/owners.sh"

need_board
make_cgroup pod
must cd "$tmp"

# A service takes 3,000 page faults, and then 5,000 in a cgroup of the same name.
cat >restart <<EOT
	serve() { sh -c 'echo 0 >$cgroups/pod/web/cgroup.procs; exec "\$@"' - '$tenant' web touch \$1; }
	serve 3000
	until rmdir $cgroups/pod/web 2>/dev/null; do sleep 0.05; done
	rmdir $cgroups/pod
	mkdir $cgroups/pod
	mkdir $cgroups/pod/web
	serve 5000
EOT
make_cgroup pod/web
for flags in "" "-I 100 --summary" "--by cgroup --no-metric-only"; do
	# shellcheck disable=SC2086 # a list of flags
	run "$PSTAT_READ" -G pod/web -j -e page-faults $flags sh restart
	check_near "-G $flags counts a cgroup that is made again" 8150 \
		"$(grep -v interval <<<"$err" | count_of page-faults '')" 150
done

# Here it is made again while the reader cannot see to it.
in_background -G pod/web -x, -e page-faults -I 100 --summary -o rows
wait_for has_lines 2 rows
kill -STOP "$reader"
sh restart
kill -CONT "$reader"
stop_reader INT
check_match "what went uncounted meanwhile is marked" '^ *summary,.*,doubtful' "$(<rows)"

make_cgroup one
make_cgroup two
start_tenant hog spin
echo "$pid" >"$cgroups/one/cgroup.procs"
usage() { awk '/^usage_usec/ { print $2 / 1000 }' "$cgroups/$1/cpu.stat"; }
# Nothing takes its CPU from it, so that no switch tells where it was.
chrt -f -p 1 "$pid"
# It also spins while the reader starts, so the workload tells what it had used by then.
run taskset -c 0 "$PSTAT_READ" --by cgroup -j --no-metric-only -e cpu-clock -- \
	sh -c "read -r _ used <$cgroups/one/cpu.stat; echo \$((used / 1000)); sleep 0.4; echo $pid >$cgroups/two/cgroup.procs; sleep 0.4"
before=$out
kill -KILL "$pid"
for name in one two; do
	line=$(grep -F "\"$name\"" <<<"$err")
	truth=$(awk -v now="$(usage $name)" -v before="$before" 'BEGIN { print now - before }')
	before=0
	[[ $line != *'"doubtful" : true'* ]] || truth=$(count_of cpu-clock '' <<<"$line")
	check_near "a task that is moved as it runs: $name is right, or marked" "$truth" \
		"$(count_of cpu-clock '' <<<"$line")" 50%
done

set_online 1 0
at_exit "set_online 1 1"
run "$PSTAT_READ" --by process -e cs -I 100 -- sh -c "echo 1 >/sys/devices/system/cpu/cpu1/online; sleep 0.3"
check_match "a CPU that comes online under --by is named as the cause" 'a CPU has come online' "$err"
check_lacks "and no other" 'were lost' "$err"
finish
