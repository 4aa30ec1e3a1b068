#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# --by, -G and -p inside each kind of namespace that a container has, beside a busy neighbour.
# The board counts by the clock, so without --icount a stall of the emulator skews a ratio.
# guest: --kernel 6.12 --icount

# shellcheck source=selftests/live/lib/live.sh
. "$(dirname "$0")/lib/live.sh"
# shellcheck source=selftests/lib/owners.sh
. "$selftests/lib/owners.sh"

need_board
set_characters
house hog batch
make_cgroup box
make_cgroup box/init
make_cgroup box/web
must cd "$tmp"

# The container's first process. It starts "shop" in the cgroup $1, and leaves a file for each run.
cat >init <<EOT
	taskset -c 0 '$tenant' shop spin &
	echo \$! >'$cgroups'/\$1/cgroup.procs
	echo \$! >pid
	count() { name=\$1; shift; '$PSTAT_READ' -j --metric-only -e cycles,instructions --timeout 200 "\$@" >\$name 2>&1; }
	count process --by process
	count cgroup --by cgroup
	count named -G \$1
	count within --by thread -G \$1
	count threads -p \$! --per-thread
	'$PSTAT_READ' -j --no-metric-only -e page-faults --by cgroup -o made -- sh -c \
		'mkdir \$0; echo 0 >\$0/cgroup.procs; exec "\$1" late touch 3000' '$cgroups'/\$1/new '$tenant'
	rmdir '$cgroups'/\$1/new
	kill \$!
EOT

# The IPC of the line in FILE that has PATTERN.
ipc()
{
	pick ipc "$2" <"$1"
}

# container NAME CGROUP PROCESS_OUTSIDE CGROUP_OUTSIDE FLAG...: the last two are what the hog goes by.
container()
{
	local setup=true

	rm -f pid process cgroup named within threads made
	[[ $* != *--cgroup* ]] ||
		setup="echo 0 >$cgroups/box/init/cgroup.procs; umount $cgroups; mount -t cgroup2 none $cgroups"
	sh -c 'echo 0 >"$0"; exec "$@"' "$cgroups/box/cgroup.procs" unshare --fork "${@:5}" \
		sh -c "$setup; exec sh init $2" 2>errors
	[ ! -s errors ] || note "$(<errors)"
	check_near "$1: --by process" "1.6 0.4" \
		"$(ipc process "\"pid\" : $(<pid), \"comm\" : \"shop\"") $(ipc process "\"$3\"")" 0.02
	check_near "$1: --by cgroup" "1.6 0.4" "$(ipc cgroup "\"$2\"") $(ipc cgroup "\"$4\"")" 0.02
	check_near "$1: -G, also with --by" "1.6 1.6" "$(ipc named '') $(ipc within '')" 0.02
	check_near "$1: -p" 1.6 "$(ipc threads "\"tid\" : $(<pid), \"comm\" : \"shop\"")" 0.02
	check_near "$1: a cgroup that is made meanwhile" 3100 "$(count_of page-faults "\"$2/new\"" <made)" 150
}

container "network, IPC, UTS and mounts" box/web hog batch --net --ipc --uts --mount
container "PIDs" box/web "(outside)" batch --pid --mount-proc
container "PIDs, with the host's /proc" box/web "(outside)" batch --pid
container "time" box/web hog batch --time --monotonic -10 --boottime 100000
container "all that Docker has" web "(outside)" "(outside)" --pid --mount-proc --cgroup --net --ipc --uts

# Its root has no privilege outside it, and so counts only what the setting opens to anyone.
paranoid=/proc/sys/kernel/perf_event_paranoid
at_exit "echo $(<$paranoid) >$paranoid"
echo -1 >$paranoid
container "users" box/web hog batch --map-root-user
echo 2 >$paranoid
for target in "--by process" "-G box"; do
	# shellcheck disable=SC2086 # a list of flags
	run unshare --map-root-user "$PSTAT_READ" $target --timeout 100
	check_match "users: without that, $target is refused" '^1 .*no permission.*container' "$status $err"
done
finish
