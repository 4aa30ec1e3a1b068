# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154,SC2034 # the variables are those of test.sh and of the tests
# After test.sh: tenants with known work, their cgroups, and picking their figures out of JSON.

tenant=$selftests/lib/helpers/tenant
cgroups=/sys/fs/cgroup

# pick KEY PATTERN: from JSON lines on stdin, the key's value in each that has the fixed PATTERN.
pick()
{
	grep -F -e "$2" | sed -nE "s/.*\"$1\" : \"?([^,\"}]*).*/\\1/p"
}

# count_of EVENT PATTERN: the same for an event's count in rows.
count_of()
{
	grep -F "\"event\" : \"$1\"" | pick counter-value "$2" | sed 's/\.000000$//'
}

is_named()
{
	[ "$(<"/proc/$1/comm")" = "$2" ]
}

# start_tenant NAME MODE...: on CPU 1 where there is one, as $pid, until the test ends.
start_tenant()
{
	taskset -c $(($(nproc) > 1)) "$tenant" "$@" &
	pid=$!
	disown "$pid"
	at_exit "kill -KILL $pid 2>/dev/null"
	wait_for is_named "$pid" "$1"
}

# make_cgroup NAME: in a guest. A cgroup's events count only once some controller is on.
make_cgroup()
{
	echo +pids >"$cgroups/cgroup.subtree_control"
	must mkdir -p "$cgroups/$1"
	at_exit "remove_cgroup ${1@Q}"
}

remove_cgroup()
{
	[ -d "$cgroups/$1" ] || return 0
	echo 1 >"$cgroups/$1/cgroup.kill"
	wait_for rmdir "$cgroups/$1" 2>/dev/null
}

# house NAME CGROUP: start a tenant that spins in a new cgroup.
house()
{
	make_cgroup "$2"
	start_tenant "$1" spin
	echo "$pid" >"$cgroups/$2/cgroup.procs"
}

# On the Haswell board, "hog" waits for memory and "shop" for its instructions. Per microsecond:
#
#		instructions	misses	Retiring  Bad Speculation  Frontend  Backend
#	hog	 400		50	10%	  2%		    3%	     85%
#	shop	1600		 2	35%	  5%		   50%	     10%
set_characters()
{
	local name instructions misses retired issued bubbles

	while read -r name instructions misses retired issued bubbles; do
		board_set task_rate "$name" c0 "$instructions"
		board_set task_rate "$name" 412e "$misses"
		board_set task_rate "$name" 2c2 "$retired"
		board_set task_rate "$name" 10e "$issued"
		board_set task_rate "$name" 19c "$bubbles"
		board_set task_rate "$name" 100030d 0
	done <<-EOT
		hog 400 50 400 480 120
		shop 1600 2 1400 1600 2000
	EOT
}
