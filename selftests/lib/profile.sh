# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154,SC2034 # the variables are those of test.sh and of the tests
# After test.sh: programs to profile, and picking the figures out of a profile's JSON.

programs=$selftests/lib/programs
nobody=(setpriv --reuid=65534 --regid=65534 --clear-groups)

# In a folder that nobody too may use, with a copy of the reader.
enter_tmp()
{
	need_command cc
	must chmod 777 "$tmp"
	must cp "$PSTAT_READ" "$tmp"
	must cd "$tmp"
}

# build NAME FLAG...: planted, at -O2 and with debug information.
build()
{
	must "${compiler:-cc}" -O2 -g -pthread -o "$1" "${@:2}" "$programs/planted.c"
}

# build_library NAME FUNCTION FLAG...
build_library()
{
	must cc -O2 -g -shared -fPIC -o "$1" -DINNER="$2" "${@:3}" "$programs/library.c"
}

# profile ARGUMENT...: as "run", with the records in $json. $as has what comes before the reader.
profile()
{
	rm -f json
	# shellcheck disable=SC2086 # a list of words
	run ${as:-} ./pstat-read -j -o json "$@"
	json=$(cat json 2>/dev/null)
}

# replay ARGUMENT...
replay()
{
	run "$PSTAT_READ" report -j "$@"
	json=$out
}

# values KEY [KEY=VALUE...]: from each record of $json that has those. An event's name may end in ":u".
values()
{
	local pair records=$json

	for pair in "${@:2}"; do
		records=$(grep -F -e "\"${pair%%=*}\" : \"${pair#*=}\"" -e "\"${pair%%=*}\" : \"${pair#*=}:u\"" \
			-e "\"${pair%%=*}\" : ${pair#*=}," <<<"$records")
	done
	sed -nE "s/.*\"$1\" : (\"(([^\"\\]|\\\\.)*)\"|([^,}]*)).*/\\2\\4/p" <<<"$records"
}

# percents EVENT KEY VALUE...: of the records that have each value for that key.
percents()
{
	local value

	for value in "${@:3}"; do
		values percent "event=$1" "$2=$value" | sum | grep . || echo 0
	done | xargs
}

# first KEY...: those of the first record.
first()
{
	local key

	for key; do
		json=${json%%$'\n'*} values "$key"
	done | paste -s -d ' '
}

# shares NUMBER...: each as a percentage of their sum.
shares()
{
	echo "$@" | awk '{ for (i = 1; i <= NF; i++) all += $i; for (i = 1; i <= NF; i++) print 100 * $i / all }' | xargs
}

# line_of FILE TEXT
line_of()
{
	grep -n -F "$2" "$programs/$1" | cut -d : -f 1
}

# Other tests run meanwhile, and what comes after this is not to wait for them.
favoured='nice -n -20'

# As enter_tmp, but where a sync waits for a device. /tmp may be in memory.
enter_disk()
{
	local folder

	folder=$(mktemp -dp /var/tmp) || bail_out "cannot make a folder in /var/tmp"
	at_exit "rm -rf $folder"
	tmp=$folder enter_tmp
}

# build_flawed NAME FLAG...
build_flawed()
{
	must cc -g -D_GNU_SOURCE -pthread -o "$1" "${@:2}" "$programs/flawed.c"
}
