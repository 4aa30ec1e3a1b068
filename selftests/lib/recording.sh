# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Recordings with chosen readings, written from Documentation/recording.rst alone.

# shellcheck source=selftests/lib/import.sh
. "$(dirname "${BASH_SOURCE[0]}")/import.sh"

# fnv SUM TEXT
fnv()
{
	local sum=$1 byte

	for byte in $(printf %s "$2" | od -An -v -tu1); do
		sum=$(((sum ^ byte) * 0x01000193 & 0xffffffff))
	done
	echo "$sum"
}

# header EVENT[=UNIT=SCALE]...: for a Haswell, every 100 ms. $cpus is a list of SOCKET.CORE.
header()
{
	local cpu name unit scale nr=0 places='' indices='' events=''

	for cpu in ${cpus:-0.0}; do
		places+=",{\"cpu\":$nr,\"socket\":${cpu%.*},\"die\":0,\"core\":${cpu#*.}}"
		indices+=,$((nr++))
	done
	nr=0
	for name; do
		IFS='=' read -r name unit scale <<<"$name"
		events+=",{\"name\":\"$name\",\"meaning\":\"$name\",\"unit\":\"$unit\","
		events+="\"scale\":${scale:-1.0},\"head\":$((nr++)),\"twin\":-1,\"supported\":true,"
		events+="\"places\":[${indices#,}]}"
	done
	tr -d '\n\t' <<<'{"format":"pstat-recording","version":1,"writer":"1.0.0",
		"request":"events","command":"./bench","cpu_list":null,"cpu_vendor":"GenuineIntel",
		"cpu_name":"Model","cpu_family":6,"cpu_model":60,"smt":'"${smt:-false}"',
		"interval_ms":100,"whole_run":'"${whole_run:-false}"',"runs":'"${runs:-1}"',
		"places":['"${places#,}"'],"events":['"${events#,}"']}'
}

# version2 TARGETS EVENT...: a header.
version2()
{
	header "${@:2}" | sed 's/"version":1/"version":2/; s/,"places":\[0\]//g
		s/"places":\[{[^]]*\]/"store":"'"${store:-machine}"'","scaled":false,"targets":['"$1"']/'
}

# seal HEADER: make a recording of it and the lines on stdin, "I SEQ TIME WALL READING..."
# and "E STATUS HAS_USAGE USER SYSTEM". A last E may be left out.
seal()
{
	local sum kind rest line number=0 run=0 open='' lines=()

	while read -r kind rest; do
		[ -n "$open" ] || lines+=("B $((++number)) $((++run)) 0")
		lines+=("$kind $((++number)) $run $(tr -s ' \t' ' ' <<<"$rest")")
		open=${kind#E}
	done
	[ -z "$open" ] || lines+=("E $((++number)) $run 0 0 0 0")
	sum=$(fnv 0x811c9dc5 "$1")
	echo "$1"
	for line in "${lines[@]}" "F $((++number)) $run"; do
		printf '%s %08x\n' "$line" "$(fnv "$sum" "$line")"
	done
}

# steady SEQ COUNT...: the line of deadline SEQ, with cumulative counts that were never multiplexed.
steady()
{
	local time=$(($1 * 100000000)) count

	printf 'I %s %s %s' "$1" "$time" $((1700000000000000000 + time))
	for count in "${@:2}"; do
		printf ' %s %s %s 0' "$count" "$time" "$time"
	done
	echo
}

# said: $out on one line, with a semicolon for each line end.
said()
{
	paste -sd ';' <<<"$out"
}

# report ARGUMENT...: as "run", with blanks squeezed in $out.
report()
{
	run "$PSTAT_READ" report "$@"
	out=$(sed 's/  */ /g; s/^ //' <<<"$out")
}
