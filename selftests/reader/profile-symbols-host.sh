#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Code gets its name wherever that is kept, and a file that is bad or gone costs only its own names.
# shellcheck disable=SC2016 # for the workloads' shell

# shellcheck source=selftests/lib/root.sh
. "$(dirname "$0")/../lib/root.sh"
# shellcheck source=selftests/lib/profile.sh
. "$(dirname "$0")/../lib/profile.sh"

need_command objcopy readelf unshare clang dwz
enter_tmp
build planted
planted="churn $(line_of planted.c 'the planted line')"
inner=$(line_of library.c "the library's line")

# lines ARGUMENT...
lines()
{
	profile --by line --all-user -e cpu-clock "$@"
}

# finds NAME EXPECTED ARGUMENT...: the first row's function and line.
finds()
{
	lines "${@:3}"
	check_eq "$1" "0 $2" "$status $(first symbol line)"
}

# in_libraries NAME FUNCTION...: each has the same share of the last profile.
in_libraries()
{
	check_near "$1" $((100 / ($# - 1))) "$(percents cpu-clock symbol "${@:2}")" 10
}

# split_off PROGRAM DEBUG_FILE
split_off()
{
	must mkdir -p "$(dirname "$2")"
	must objcopy --only-keep-debug --compress-debug-sections "$1" "$2"
	must objcopy --strip-all --add-gnu-debuglink="$2" "$1"
}

build fixed -no-pie -fno-pie -gdwarf-4
finds "a program at a fixed address, with DWARF 4" "$planted" ./fixed spin 150
compiler=clang build by_clang
finds "one from clang, which has no table of address ranges" "$planted" ./by_clang spin 150
must cp planted linked
split_off linked .debug/linked.debug
finds "a debug file that .gnu_debuglink names" "$planted" ./linked spin 150
must objcopy --only-keep-debug fixed .debug/linked.debug
finds "but not another build's" "[unknown] null" ./linked spin 150
check_eq "it says why" " (stripped)" "$(first variant)"
build no_id -Wl,--build-id=none
split_off no_id no_id.debug
finds "without a build id, its checksum tells" "$planted" ./no_id spin 150
echo >>no_id.debug
finds "and a wrong one too" "[unknown] null" ./no_id spin 150
must cp planted shrunk
must cp planted shrunk_too
must dwz -m "$tmp/common.debug" shrunk shrunk_too
finds "names that dwz has moved to another file" "$planted" ./shrunk spin 150
rm common.debug
mkfifo common.debug
finds "a FIFO in its place costs the lines" "heavy null" ./shrunk spin 150

must objcopy --strip-debug --strip-symbol=heavy planted holed
finds "code whose symbol is missing is not its neighbour's" "[unknown] null" ./holed spin 150
lines ./planted clock
check_match "the vDSO" 'clock_gettime|do_coarse' "$(values symbol 'shared_object=[vdso]')"

build_library one.so one
build_library two.so two -Wl,--build-id=none
lines ./planted load ./one.so load ./two.so
in_libraries "two libraries, one after the other at the same address" one two
check_eq "with their lines" "$inner $inner" "$(for name in one two; do values line symbol=$name | head -n 1; done | xargs)"

# The expected names are those of each language's own tools.
while read -r mangled name; do
	build_library named.so "$mangled"
	finds "$mangled" "$name $inner" ./planted load ./named.so
done <<-'EOT'
	_ZN4shop6BasketIiE3addEOi shop::Basket<int>::add
	_ZN4core3fmt5write17h0123456789abcdefE core::fmt::write
	_RNvNtCs1234_7mycrate5inner4work mycrate::inner::work
EOT
# Each pair holds the one before it twice.
bomb=_Z1fI1PIiiE
for n in {1..9} {A..Z}; do bomb+="S0_IS${n}_S${n}_E"; done
build_library named.so "${bomb}Evv"
lines ./planted load ./named.so
check_match "a name that stands for terabytes is cut" '^0 f<P<int, int>, .{4081}$' "$status $(first symbol)"

must cc -O2 -c -fPIC -o first.o -DINNER=twin -Dwork=other "$programs/library.c"
must cp "$programs/library.c" second.c
must cc -O2 -c -fPIC -DINNER=twin -Dwork=another second.c
must cc -O2 -shared -fPIC -o twins.so first.o second.o -x c - <<<'void other(long), another(long);
	void work(long steps) { other(3 * steps); another(steps); }'
profile --by function --all-user -e cpu-clock ./planted load ./twins.so
check_near "two static functions of one name stay apart" "75 25" \
	"$(percents cpu-clock variant ' (library.c)' ' (second.c)')" 6

lines ./planted jit
rm -f "$out"
check_near "generated code gets a name that is written later, and then another" "64 36" \
	"$(shares "$(values samples 'symbol=first one;\u001b[2J,\"<b>')" "$(values samples symbol==second)")" 10
run ./pstat-read record -q --by function -e cpu-clock ./planted jit
rm -f "$out"
replay pstat.data
check_near "in a recording too" 64 "$(shares "$(values samples 'symbol=first one;\u001b[2J,\"<b>')" \
	"$(values samples symbol==second)" | cut -d ' ' -f 1)" 10
check_match "its name is text on a terminal" ' first one;\?\[2J,"<b>$' "$(./pstat-read report)"
check_match "in CSV" ',"first one;\?\[2J,""<b>",.*,'"'=second," "$(./pstat-read report -x, | paste -s)"
check_match "and in folded stacks" '^first one:\?\[2J,"<b> [0-9]+$' "$(./pstat-read report --folded -)"

for as in "" "${nobody[*]}"; do
	[ -z "$as" ] || [ "$(</proc/sys/kernel/perf_event_paranoid)" -le 2 ] || continue
	for flag in -Wl,--build-id{,=none}; do
		build_library old.so old "$flag"
		build_library new.so new "$flag"
		what="${as:+without privilege, }$flag"
		lines sh -c 'cp old.so it.so; ./planted load ./it.so; rm it.so; cp new.so it.so; ./planted load ./it.so; rm it.so'
		in_libraries "$what: a library that is rebuilt and deleted" old new
		lines sh -c 'cp old.so it.so; ./planted load ./it.so; cp new.so it.so; ./planted load ./it.so; rm it.so'
		in_libraries "$what: one that is overwritten in place" old new
	done
	finds "${as:+without privilege, }a program that deletes itself" "$planted" \
		sh -c 'cp planted brief; exec ./brief run "rm brief" spin 150'
done
as=

# Its files are at paths that we have not, and its process has another id than it knows.
build_library inside.so inside
id=$(readelf -n inside.so | sed -n 's/.*Build ID: //p')
split_off inside.so "root/usr/lib/debug/.build-id/${id::2}/${id:2}.debug"
mkdir -p root/{tmp,proc}
mv inside.so root/
must cp planted root/contained
# shellcheck disable=SC2046 # a list of libraries
must cp --parents -L $(ldd planted | grep -o '/[^ ]*') root
lines unshare --mount --pid --fork --root root /contained load /inside.so jit
check_eq "in a container, a library has its debug file" "$inner" "$(values line symbol=inside | head -n 1)"
check_match "and generated code its map" '^[0-9]{3}' "$(values samples symbol==second)"

# patch FILE OFFSET BYTES
patch()
{
	printf %b "$3" | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}

# section_header FILE NAME: its offset.
section_header()
{
	echo $(($(readelf -h "$1" | awk '/Start of section headers/ { print $5 }') +
		64 * $(readelf -SW "$1" | sed -n "s/^ *\[ *\([0-9]*\)\] $2 .*/\1/p")))
}

# costs NAME EXPECTED: bad.so has that first row, and the good library is named beside it.
costs()
{
	lines ./planted load ./bad.so load ./one.so
	check_eq "$1" "0 $2 one" "$status $(json=$(grep bad.so <<<"$json") first symbol line) $(values symbol shared_object=one.so | head -n 1)"
	must cp two.so bad.so
}

must cp two.so bad.so
patch bad.so 40 '\xff\xff\xff\x7f'
costs "a table of sections beyond the file" "[unknown] null"
truncate -s 100G bad.so
patch bad.so $(($(section_header two.so .symtab) + 32)) '\0\0\0\0\x10'
costs "a symbol table of 64 GiB" "[unknown] null"
truncate -s 100G bad.so
patch bad.so $(($(section_header two.so .debug_info) + 32)) '\0\0\0\0\x10'
costs "as much debug information" "two null"
patch bad.so $(($(section_header two.so .debug_line) + 24)) '\x01\0'
costs "lines that are no lines" "two null"
finish
