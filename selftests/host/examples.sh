#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Each example of README.md and Documentation/ that calls pstat-read runs, on a made-up server.
#
# An example is a line of a literal block that begins with "$ ", for a user without privilege, or
# with "# ", for root. It must exit with 0, unless its comment says "exits with N", the lines after
# it show a gate that has tripped, or the next one is the message with which it is refused.
# helpers/example_reader.sh stands in for the reader. $PSTAT_PAGES names another tree's pages.

# shellcheck source=selftests/lib/server.sh
. "$(dirname "$0")/../lib/server.sh"

need_checkout
need_command script
: "${PSTAT_PAGES:=$PSTAT_TOP}"
export PSTAT_CATALOG=$KSRC/tools/perf/pmu-events/arch
export COUNTERS=$counters SELFTESTS=$selftests TRACE=$tmp/trace FULL_PATH=$PATH TEST_PID=$$
samples=$selftests/reader/data/perf
bin=$tmp/bin

# Print "PLACE<tab>LINE<tab>WHAT IT SHOWS" for each prompt's line that has the reader's name.
find_examples()
{
	awk '
		function flush() { if (line ~ /pstat-read/) print place "\t" line "\t" shown; line = "" }
		FNR == 1 { flush(); fenced = 0 }
		/^```/ { flush(); fenced = !fenced; next }
		{ literal = fenced || /^[ \t]/ || !NF; gsub(/\t/, " "); sub(/^ +/, "") }
		line ~ /\\$/ { sub(/\\$/, "", line); line = line $0; next }
		!literal { flush() }
		literal && (/^\$ / || /^# .*pstat-read/) {
			flush(); place = FILENAME ":" FNR; line = $0; shown = ""; next
		}
		{ shown = shown $0 "|" }
		END { flush() }
	' README.md Documentation/*.rst
}

# program PATH TEXT
program()
{
	put "$1" "#!$BASH"$'\n'"$2"
	chmod +x "$1"
}

# An example finds no other program than these, so none can change this machine.
# shellcheck disable=SC2016 # for those programs
make_programs()
{
	local name

	mkdir "$bin"
	for name in awk cat column cut grep head jq sed sh sort tail tee tr wc; do
		ln -s "$(command -v $name || echo /bin/cat)" "$bin/$name"
	done
	ln -s "$selftests/host/helpers/example_reader.sh" "$bin/pstat-read"
	program "$bin/sudo" 'while [[ $1 == -* ]]; do shift; done; PROMPT="#" exec "$@"'
	program "$bin/insmod" :
	program "$bin/modprobe" :
	program "$bin/pidof" "echo $$"
	program "$bin/pgrep" "echo $$"
	program "$bin/perf" "cat $samples/whole.txt >&2"
	program "$tmp/workload" ': >"$COUNTERS/ran"'
	cp "$tmp/workload" "$bin/sleep"
	program "$tmp/guest" 'until [[ $1 == *pstat-read* ]]; do shift; done; PROMPT="#" eval "$*"'
}

# record FILE LINE: a recording with all that the example's LINE may ask for.
record()
{
	local flags=(-a -r 5 --td-level 2 --power --peak 2000) phase=steady

	[[ ! $2 =~ --phase[\ =]([^ ]+) ]] || phase=${BASH_REMATCH[1]}
	[[ ! $2 =~ --td-level[\ =]([3-6]) ]] || flags+=(--td-level "${BASH_REMATCH[1]}")
	[[ ! $2 =~ --(limit|sort) ]] || flags=(-a --by process)
	[[ ! $2 =~ --by[\ =]([a-z]+) ]] || flags=(-a --by "${BASH_REMATCH[1]}")
	[[ $2 != *--folded* ]] || { must cp "$selftests/reader/data/version-2-samples.data" "$1"; return; }
	must "${reader[@]}" record -q "${flags[@]}" -o "$1" -- "$PSTAT_READ" --mark "$phase" 2>/dev/null
}

# stand_ins LINE STATUS: make the programs and files that it names, in the current folder.
stand_ins()
{
	local word words last='' reads=''

	read -ra words <<<"${1//[\'\";|]/ }"
	mkdir user scripts
	ln -s "$bin/pstat-read" user/
	[[ ! $1 =~ pstat-read\ +(report|script|diff) ]] || reads=1 words+=(pstat.data)
	for word in "${words[@]}"; do
		case $last:$word in
		*:scripts/vm*) cp "$tmp/guest" "$word" ;;
		*:root/*) mkdir -p "${word%/*}" ;;&
		*.data)
			# Where a gate is to trip, NEW is worse in every way.
			[[ $2$word != 3*new* ]] || worsen
			[ -z "$reads" ] || record "$word" "$1"
			cp "$tmp/rates" "$counters/rates"
			;;
		*.txt | *.csv | *.json) [ -z "$reads" ] || cp "$samples/whole.${word##*.}" "$word" ;;
		*:\<*) touch "${word#<}" ;;
		*:./pstat-read) ln -s "$bin/pstat-read" . ;;
		*:./*) install -D "$tmp/workload" "$word" ;;
		--:*) [ -e "$bin/$word" ] || install -D "$tmp/workload" "bin/$word" ;;
		esac
		last=$word
	done
}

# Twice the traffic, the energy, the cycles and the slots that the back end refuses.
worsen()
{
	awk '{ printf "%s %s %.0f\n", $1, $2, $3 * ($1 >= 10 || $1 $2 == "00" || $2 == 33536 ? 2 : 1) }' \
		"$tmp/rates" >"$counters/rates"
}

# try PLACE LINE SHOWN
try()
{
	local line=${2:2} wanted=0 statuses

	[[ $line != *--fail-if* ]] || wanted='[03]'
	[[ $line != *--fail-if* || $3 != *tripped* ]] || wanted=3
	[[ ! $line =~ \ \#.*exits\ with\ ([0-9]+) ]] || wanted=${BASH_REMATCH[1]}
	line=$(sed -E 's/ +# .*//; s,([ >=])/(etc|home|opt|run|srv|tmp|var)/,\1root/\2/,g' <<<"$line")
	if [[ ! $line =~ (^|[\;\|\&\(]|^sudo( -[^ ]+)*|=[^ ]*|^scripts/vm.*)[\ \']*([a-z.]*/)*pstat-read( |$) ]]; then
		note "$1 names the reader, and does not call it: $line"
		return
	fi
	must cd "$(mktemp -dp "$tmp/work")"
	rm -f "$counters"/{paranoid,statuses}
	touch "$counters/still"
	stand_ins "$line" "$wanted"
	run env PATH="$bin:$PWD/bin" HOME="$PWD" PROMPT="${2::1}" "$BASH" -c "$line"$'\n''wait' </dev/null
	statuses=$(xargs <"$counters/statuses")
	[[ $statuses != 2 || $3 != "$err|"* || -z $err ]] || wanted=2
	[[ $statuses =~ ^($wanted ?)+$ && $err != *"command not found"* ]]
	verdict $? "$1: ${line//#/}" "it exits with '$statuses', and not with $wanted: $err"
	tried=$((tried + 1))
}

server
for format in edge=config:18 inv=config:23 offcore_rsp=config1:0-63 ldlat=config1:0-15 \
	frontend=config1:0-23; do
	put "$pmus/cpu/format/${format%=*}" "${format#*=}"
done
cp "$counters/rates" "$tmp/rates"
make_programs
must cd "$PSTAT_PAGES"
tried=0
while IFS=$'\t' read -r place line shown; do
	try "$place" "$line" "$shown"
done < <(find_examples)
check "there are examples" test "$tried" -ge 10
finish
