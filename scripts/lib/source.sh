# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034 # for the scripts
# Where Debian's kernel source is.

source_package=linux-source-6.12
source_tarball=/usr/src/$source_package.tar.xz

# The name of the unpacked tree in the cache. This fails if the package is not installed.
source_name()
{
	local version

	version=$(dpkg-query -W -f '${db:Status-Status} ${Version}' "$source_package" 2>/dev/null) || return
	[[ $version == "installed "* ]] || return
	version=${version#* }
	echo "source-${version//[^0-9a-z.]/-}"
}
