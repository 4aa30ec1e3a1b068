# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Build the two modules for several kernels side by side, under build/.

# build_module KDIR DIR SOURCE...
# Kbuild leaves its objects beside the sources, so each kernel gets a copy of them.
build_module()
{
	local kdir=$1 dir=$2 changed

	mkdir -p "$dir"
	changed=$(rsync -rciO --delete --exclude='*.mod.c' --exclude='.*' --include='*/' \
		--include='*.[ch]' --include='*.sh' --include='Kbuild*' --exclude='*' "${@:3}" "$dir")
	if [ -n "$changed" ] || [ "$(readlink "$dir/.built-for")" != "$kdir" ]; then
		rm -f "$dir/.built-for"
		quietly make -s -j"$(nproc)" -C "$kdir" M="$dir" modules
		ln -s "$kdir" "$dir/.built-for"
	fi
}

# build_uncore KDIR DIR
build_uncore()
{
	build_module "$1" "$2" "${top:?}"/{Kbuild,module,include}
}

# build_board KDIR DIR
build_board()
{
	build_module "$1" "$2" "${top:?}/selftests/board/"
}
