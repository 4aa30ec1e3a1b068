# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Build the two modules for several kernels side by side, under build/.

# Kbuild leaves its objects beside the sources, so each kernel gets a copy of them.
copy_sources()
{
	mkdir -p "$1"
	rsync -rciO --delete --exclude='*.mod.c' --exclude='.*' --include='*/' \
		--include='*.[ch]' --include='*.sh' --include='Kbuild*' --exclude='*' "${@:2}" "$1"
}

# build_module CHANGES KDIR DIR [VARIABLE...]: even an idle Kbuild takes seconds, so spare it.
build_module()
{
	local kdir=$2 dir=$3

	[ -n "$1" ] || [ "$(readlink "$dir/.built-for")" != "$kdir" ] || return 0
	rm -f "$dir/.built-for"
	quietly make -s -j"$(nproc)" -C "$kdir" M="$dir" "${@:4}" modules &&
		ln -s "$kdir" "$dir/.built-for"
}

# build_uncore KDIR DIR [VARIABLE...]
build_uncore()
{
	local changes

	changes=$(copy_sources "$2" "${top:?}"/{Kbuild,module,include}) && build_module "$changes" "$@"
}

# build_board KDIR DIR [VARIABLE...]
build_board()
{
	local changes

	changes=$(copy_sources "$2" "${top:?}/selftests/board/") && build_module "$changes" "$@"
}
