# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154 # $apt is from private_apt
# The x86-64 kernels of other Debian releases. Their headers need the compiler and the C library
# of their own release, so those are unpacked beside them. Nothing is installed, and building
# against such a kernel takes neither root nor a chroot.

# After private_apt: the release of the kernel that SUITE offers today.
suite_release()
{
	apt-cache "${apt[@]}" -t "$1" depends linux-headers-amd64 |
		sed -n 's/.*Depends: linux-headers-//p' | grep .
}

# suite_packages SUITE RELEASE: that kernel, its headers and their tools, as PACKAGE=VERSION.
suite_packages()
{
	local install=(apt-get "${apt[@]}" -t "$1" --simulate --no-install-recommends install)

	{
		"${install[@]}" "linux-image-$2" | grep '^Inst linux-'
		"${install[@]}" "linux-headers-$2" | grep -E '^Inst (linux-|binutils|cpp|gcc|lib|pahole|zlib)'
	} | awk '{ print $2 "=" substr($3, 2) }' | sort -u
}

# Make the programs below this folder use the loader and the libraries that are here.
relocate_programs()
{
	local libraries=$PWD/lib/x86_64-linux-gnu file

	find usr/bin usr/lib/gcc usr/lib/linux-kbuild-* usr/libexec -type f -executable |
		while read -r file; do
			patchelf --print-interpreter "$file" &>/dev/null || continue
			patchelf --set-interpreter "$libraries/ld-linux-x86-64.so.2" "$file"
			# Unlike a RUNPATH, an RPATH also holds for what the libraries need.
			patchelf --force-rpath --set-rpath "$libraries:$PWD/usr/lib/x86_64-linux-gnu" "$file"
		done
}

# relocate_headers RELEASE: make ./build a KDIR that uses the sources and programs here.
relocate_headers()
{
	ln -s "usr/src/linux-headers-$1" build
	sed -i -e "s|/usr/src/|$PWD&|" -e "1i export PATH := $PWD/usr/bin:\$(PATH)" build/Makefile
}

# unpack_suite_kernel SUITE RELEASE: after private_apt, fill this folder.
unpack_suite_kernel()
{
	local packages bzimage=boot/vmlinuz-$2

	say "fetching Linux $2 and its compiler from $1"
	packages=$(suite_packages "$@")
	# shellcheck disable=SC2086 # a list of packages
	unpack_packages $packages
	# Debian 13 has everything below /usr, and Debian 11 has no libexec.
	[ -e lib ] || ln -s usr/lib lib
	mkdir -p usr/libexec
	relocate_programs
	relocate_headers "$2"
	# gcc calls the assembler by this name, which only the package binutils provides.
	ln -sf x86_64-linux-gnu-as usr/bin/as
	# Debian's later kernels keep the image beside the modules.
	[ -e "$bzimage" ] || bzimage=lib/modules/$2/vmlinuz
	extract_elf "$bzimage" >image
	depmod -b . "$2"
}

# update_suite_kernel NAME SUITE...: point the link linux-NAME at the last suite's kernel.
update_suite_kernel()
(
	local suite=${*: -1} lists release dir

	command -v patchelf >/dev/null || die "patchelf is not installed: run scripts/setup vm"
	lists=$(mktemp -d)
	trap 'rm -rf "$lists"' EXIT
	cd "$lists" || exit
	private_apt amd64 "${@:2}"
	release=$(suite_release "$suite") || die "$suite has no kernel for amd64"
	dir=$(cached "linux-$release" unpack_suite_kernel "$suite" "$release")
	ln -sfn "${dir##*/}" "$PSTAT_CACHE/linux-$1"
)

# suite_kernel NAME SUITE...: print the folder. With $update, ask the archive even if there is one.
suite_kernel()
{
	local link=$PSTAT_CACHE/linux-$1

	if [ -n "$update" ] || [ ! -e "$link/.complete" ]; then
		update_suite_kernel "$@"
	fi
	echo "$PSTAT_CACHE/$(readlink "$link")"
}
