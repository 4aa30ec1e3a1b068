# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# test.sh, and Debian's Prometheus programs on ports of their own choice.

# shellcheck source=selftests/lib/test.sh
. "$(dirname "${BASH_SOURCE[0]}")/test.sh"

need_checkout
need_command curl
cache=$(dirname "$("$PSTAT_TOP/scripts/kernel" 6.1)")

# fetch PACKAGE PROGRAM: unpacked, because installing it would start a server.
fetch()
{
	[ ! -x "$cache/$2" ] || return 0
	must env -C "$tmp" apt-get -qq -o APT::Sandbox::User="$(id -un)" download "$1"
	must dpkg-deb --extract "$tmp/$1"_*.deb "$tmp/$1"
	must cp "$tmp/$1/usr/bin/$2" "$cache/$2.$$"
	must mv "$cache/$2.$$" "$cache/$2"
}

# serve PROGRAM FLAG...: until the test ends. Set $address.
# shellcheck disable=SC2034 # for the tests
serve()
{
	local log

	log=$(mktemp -p "$tmp")
	"$cache/$1" --web.listen-address=127.0.0.1:0 "${@:2}" 2>"$log" &
	at_exit "kill $!; wait $!"
	wait_for grep -q 'Listening on' "$log"
	address=$(sed -n 's/.*"Listening on" address=//p' "$log")
}

# serve_folder FOLDER: a node_exporter with only its textfile collector.
serve_folder()
{
	serve prometheus-node-exporter --web.disable-exporter-metrics --collector.disable-defaults \
		--collector.textfile --collector.textfile.directory="$1"
}

fetch prometheus promtool
fetch prometheus-node-exporter prometheus-node-exporter
