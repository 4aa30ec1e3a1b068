#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A fresh clone and "make install" run the main job, and "make uninstall" undoes it.
# The vendor catalogue comes along, from whichever kernel source there is.

# shellcheck source=selftests/lib/test.sh
. "$(dirname "$0")/../lib/test.sh"

need_checkout
events=tools/perf/pmu-events/arch
debian=$(KSRC='' "$PSTAT_TOP/scripts/kernel" source)
unset MAKEFLAGS KSRC
kernel=$("$PSTAT_TOP/scripts/kernel" 6.1)

# What a commit of the working tree would hold.
export GIT_CONFIG_GLOBAL=/dev/null
must git init --quiet --bare "$tmp/origin"
origin=(git --git-dir "$tmp/origin" --work-tree "$PSTAT_TOP")
must "${origin[@]}" add --all
must "${origin[@]}" -c user.name=pstat -c user.email=pstat@example.org commit --quiet -m Snapshot
must git clone --quiet "file://$tmp/origin" "$tmp/clone"

make_in_clone()
{
	run make -s -j"$(nproc)" -C "$tmp/clone" "$@"
	verdict "$status" "make $1 succeeds" "$out"$'\n'"$err"
}

files_in()
{
	find "$1" ! -type d -printf '%m %P\n' | sort -k 2
}

# check_catalog NAME TREE FOLDER: it has the two folders of that kernel, and nothing else.
check_catalog()
{
	check_eq "$1" "arm64 x86" "$({
		ls -A "$3/"
		diff -r "$2/$events/arm64" "$3/arm64"
		diff -r "$2/$events/x86" "$3/x86"
	} 2>&1 | head | xargs -d '\n')"
}

catalog=$tmp/clone/share/pstat/catalog
stage="$tmp/a stage"
# With this as its database, dpkg knows of no package.
mkdir "$tmp/nothing"
no_source=DPKG_ADMINDIR=$tmp/nothing

run make -s -C "$tmp/clone" catalog "$no_source"
check_match "without a kernel source, make catalog says how to get one" \
	'^2 .*install linux-source-6.12.*KSRC=' "$status $err"
make_in_clone install DESTDIR="$stage" PREFIX=/usr KDIR=/nonexistent "$no_source"
check_match "and says in one line what it left out" '^1 .*catalogue is left out: install linux-source' \
	"$(wc -l <"$tmp/err") $err"
check_eq "DESTDIR and PREFIX place every file, with no kernel headers" \
"755 usr/bin/pstat-read
644 usr/include/linux/pstat.h
644 usr/include/pstat_mark.h
644 usr/lib/systemd/system/pstat-prometheus.service
644 usr/share/bash-completion/completions/pstat-read
644 usr/share/man/man1/pstat-read.1
644 usr/share/pstat/alerts.yml
644 usr/share/pstat/dashboard.json" "$(files_in "$stage" | grep -v ' usr/share/doc/pstat-read/Documentation/')"
check_eq "and the guides" "$(files_in "$tmp/clone/Documentation" | sed 's/^[0-7]*/644/')" \
	"$(files_in "$stage/usr/share/doc/pstat-read/Documentation")"
check_match "the unit names the reader without DESTDIR" '^ExecStart=/usr/bin/pstat-read ' \
	"$(<"$stage/usr/lib/systemd/system/pstat-prometheus.service")"
check "the header compiles by itself" \
	cc -Wall -Wextra -Werror -fsyntax-only -I"$stage/usr/include" -include linux/pstat.h -xc /dev/null

make_in_clone catalog PSTAT_CACHE="$tmp/nothing"
check_catalog "with nothing in the cache, the catalogue comes from the tarball" "$debian" "$catalog"
before=$(stat -L -c '%i %z' "$catalog")
make_in_clone catalog
check_eq "one that is up to date is left alone" "$before" "$(stat -L -c '%i %z' "$catalog")"

tree="$tmp/a tree"
mkdir -p "$tree/$events"/{x86,arm64,s390}
echo 1 | tee "$tree/$events"/{x86,arm64,s390}/mapfile.csv >"$tree/$events/x86/old.json"
make_in_clone install DESTDIR="$stage" PREFIX=/usr KDIR=/nonexistent KSRC="$tree"
check_catalog "KSRC names another source" "$tree" "$stage/usr/share/pstat/catalog"
echo 2 >"$tree/$events/arm64/mapfile.csv"
make_in_clone catalog KSRC="$tree"
check_catalog "an edit there is noticed" "$tree" "$catalog"

run make -s -C "$tmp/clone" install DESTDIR="$stage" KDIR=/nonexistent KSRC="$tmp/nothing"
check_match "a KSRC that is no kernel is an error" '^2 .*not a kernel source tree' "$status $err"
# A limit on the size of files stands for a disk that fills up.
run prlimit --fsize=4096 --core=0 make -s -C "$tmp/clone" catalog
check_eq "so is a copy that fails halfway" 2 "$status"
check_catalog "and both leave the catalogue as it was" "$tree" "$catalog"
check_eq "with no other beside it" 1 "$(find "${catalog%/*}" -name x86 | wc -l)"

make_in_clone catalog
umask 077
make_in_clone install DESTDIR="$stage" PREFIX=/usr KDIR=/nonexistent "$no_source"
umask 022
check_catalog "the checkout's catalogue replaces the installed one, even with its source gone" \
	"$debian" "$stage/usr/share/pstat/catalog"
check_eq "all may read it, whatever the umask" "d755 f644" \
	"$(find "$stage/usr/share/pstat" -printf '%y%m\n' | sort -u | xargs)"
make_in_clone uninstall DESTDIR="$stage" PREFIX=/usr
check_eq "uninstall leaves no file" "" "$(files_in "$stage")"
check "nor the catalogue's folder" test ! -e "$stage/usr/share/pstat"
check "nor that of the guides" test ! -e "$stage/usr/share/doc/pstat-read"

# This personality makes uname name a machine for which there is no module.
run setarch i686 make -s -C "$tmp/clone" all install DESTDIR="$stage" KDIR="$kernel/build"
check_eq "on another architecture, make and make install do without the module" "0 pstat-read" \
	"$status $(find "$tmp/clone" "$stage" -name '*.ko' -o -path '*/bin/pstat-read' | sed 's,.*/,,')"

make_in_clone install PREFIX="$tmp/prefix" KDIR="$kernel/build"
check_catalog "the catalogue is ../share/pstat/catalog from the reader" "$debian" \
	"$tmp/prefix/bin/../share/pstat/catalog"
check_eq "building leaves the clone clean" "" "$(git -C "$tmp/clone" status --porcelain)"
run "$PSTAT_TOP/scripts/vm" --timeout 300 \
	"insmod $tmp/clone/pstat_uncore.ko; $tmp/prefix/bin/pstat-read -I 500 --interval-count 2"
verdict "$status" "the main job runs" "$err"
check_near "and gives two lines at the board's rate" "8000 8000" \
	"$(awk '!/^#/ { print $4 }' <<<"$out")" 10%
finish
