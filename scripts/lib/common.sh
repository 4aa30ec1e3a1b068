# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# What every script in scripts/ starts from: the checkout, the cache, and how to fail.

set -euo pipefail

# shellcheck disable=SC2034 # for the scripts
top=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd -P)
export PSTAT_CACHE=${PSTAT_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/pstat}
# Debian keeps depmod and modprobe out of an ordinary user's PATH.
PATH=$PATH:/usr/sbin:/sbin

say()
{
	echo "${0##*/}: $*" >&2
}

die()
{
	say "$@"
	exit "${failure_status:-1}"
}

# A script's opening comment is its help text.
usage()
{
	sed -n '3,/^$/s/^# \?//p' "$0"
}

usage_error()
{
	say "$@"
	usage >&2
	exit 2
}

# quietly COMMAND...: show what it printed only if it fails.
quietly()
{
	local output

	output=$("$@" 2>&1) || {
		echo "$output" >&2
		return 1
	}
}
