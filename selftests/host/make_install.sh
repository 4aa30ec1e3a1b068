#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A fresh clone and "make install" run the main job, and "make uninstall" undoes it.

# shellcheck source=selftests/lib/test.sh
. "$(dirname "$0")/../lib/test.sh"

need_checkout
unset MAKEFLAGS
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

stage="$tmp/a stage"
make_in_clone install DESTDIR="$stage" PREFIX=/usr KDIR=/nonexistent
check_eq "DESTDIR and PREFIX place every file, with no kernel headers" \
"755 usr/bin/pstat-read
644 usr/include/linux/pstat.h
644 usr/lib/systemd/system/pstat-prometheus.service
644 usr/share/bash-completion/completions/pstat-read
644 usr/share/man/man1/pstat-read.1" "$(files_in "$stage")"
check_match "the unit names the reader without DESTDIR" '^ExecStart=/usr/bin/pstat-read ' \
	"$(<"$stage/usr/lib/systemd/system/pstat-prometheus.service")"
check "the header compiles by itself" \
	cc -Wall -Wextra -Werror -fsyntax-only -I"$stage/usr/include" -include linux/pstat.h -xc /dev/null
make_in_clone uninstall DESTDIR="$stage" PREFIX=/usr
check_eq "uninstall leaves no file" "" "$(files_in "$stage")"

make_in_clone install PREFIX="$tmp/prefix" KDIR="$kernel/build"
check_eq "building leaves the clone clean" "" "$(git -C "$tmp/clone" status --porcelain)"
run "$PSTAT_TOP/scripts/vm" --timeout 300 \
	"insmod $tmp/clone/pstat_uncore.ko; $tmp/prefix/bin/pstat-read -I 500 --interval-count 2"
verdict "$status" "the main job runs" "$err"
check_near "and gives two lines at the board's rate" "8000 8000" \
	"$(awk '!/^#/ { print $4 }' <<<"$out")" 10%
finish
