# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# sysfs.sh, and verify on the made-up cores of reader/helpers/modelled_core.c.

# shellcheck source=selftests/lib/sysfs.sh
. "$(dirname "${BASH_SOURCE[0]}")/sysfs.sh"

need_command /usr/bin/python3
model=$selftests/reader/helpers/modelled_core
export ROUNDS=$tmp/rounds
touch "$tmp/stat"
must mount --bind "$tmp/stat" /proc/stat

# counts LOOP EVENT PER_ROUND [WHERE]
counts()
{
	echo "$*" >>"$ROUNDS"
}

# shares LOOP RETIRING BAD_SPECULATION FRONTEND BACKEND [PMU]: on a core that counts them as such.
shares()
{
	counts "$1" slots 100 "${6:-}"
	counts "$1" topdown-retiring "$2" "${6:-}"
	counts "$1" topdown-bad-spec "$3" "${6:-}"
	counts "$1" topdown-fe-bound "$4" "${6:-}"
	counts "$1" topdown-be-bound "$5" "${6:-}"
}

# Counters that are right. known_loops.c has single-stepped the first four figures.
count_truly()
{
	: >"$ROUNDS"
	counts straight instructions 16
	counts straight branches 1
	counts branchy instructions 8
	counts branchy branches 4
	counts branchy cycles 3
	shares chase 2 1 1 96
	shares random 18 52 26 4
}

ice_lake()
{
	machine GenuineIntel 6 0x7e 8086:0000 1
	slots_core 1
	count_truly
}

# Make CPUs 2N and 2N + 1 the threads of a core.
smt_on()
{
	local cpu

	put $cpus/smt/active 1
	for cpu in {0..5}; do
		put "$cpus/cpu$cpu/topology/core_id" $((cpu / 2))
	done
}

# verify CHECKS [VARIABLE=VALUE...]: as "run", with -j.
verify()
{
	run env "${@:2}" "$model" verify -j --only "$1"
}

# rows KEY...: the exit status, and those values of every row.
rows()
{
	echo -n "$status: "
	/usr/bin/python3 -c 'import json, sys
checks = json.load(sys.stdin.buffer)["checks"].values()
print("; ".join(" ".join(str(row[key]) for key in sys.argv[1:]) for c in checks for row in c["rows"]))' \
		"$@" <"$tmp/out"
}

# The exit status, and each row's result.
results()
{
	rows result | tr -d ';'
}
