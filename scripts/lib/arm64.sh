# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154 # $top is from common.sh, and $apt from private_apt
# Debian's arm64 libraries, unpacked into the cache, to build against and to run a guest on.

# shellcheck source=scripts/lib/cache.sh
. "$top/scripts/lib/cache.sh"

arm64_libraries=(libbz2-1.0 libc6 libdw1 libelf1 libgcc-s1 libjson-c5 liblzma5 libncursesw6 libnl-3-200
	libnl-genl-3-200 libtinfo6 libzstd1 zlib1g)
arm64_others=(busybox-static libdw-dev libelf-dev libiberty-dev libjson-c-dev liblzma-dev libncurses-dev
	libnl-3-dev libnl-genl-3-dev libzstd-dev zlib1g-dev)

# dpkg-shlibdeps learns a library's package and versions from the DEBIAN folder above it.
unpack_arm64_root()
{
	local deb file

	say "fetching Debian's arm64 libraries"
	private_apt arm64 bookworm
	quietly apt-get "${apt[@]}" download "${arm64_libraries[@]}"
	mkdir DEBIAN
	for deb in ./*.deb; do
		dpkg-deb --control "$deb" control
		for file in shlibs symbols; do
			[ ! -e "control/$file" ] || cat "control/$file" >>"DEBIAN/$file"
		done
		rm -r control
	done
	unpack_packages "${arm64_libraries[@]}" "${arm64_others[@]}"
	rm -r apt
	# An absolute link would lead the linker out of this folder.
	find . -lname '/*' | while read -r file; do
		ln -sfnr "$PWD$(readlink "$file")" "$file"
	done
}

# Print the folder, after filling it if need be.
arm64_root()
{
	local key

	key=$(sha256sum <<<"${arm64_libraries[*]} ${arm64_others[*]}")
	cached "arm64-root-${key:0:12}" unpack_arm64_root
}
