#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# On any machine, info -j is one JSON object with the documented keys; bad usage is refused.

# shellcheck source=selftests/lib/test.sh
. "$(dirname "$0")/../lib/test.sh"

need_command /usr/bin/python3

field()
{
	/usr/bin/python3 -c "import json, sys; info = json.load(sys.stdin); print($1)" <<<"$out"
}

run "$PSTAT_READ" info -j
check_eq "it succeeds quietly" "0 " "$status $err"
check_eq "the keys" "reader module kernel cpu bridge pmus permissions measurements memory readout" "$(field '*info')"
check_eq "the measurements" "bandwidth ghz_ipc topdown_level1 topdown_level2 software_events power" \
	"$(field '*info["measurements"]')"
check_eq "each has a source, or else a reason" True "$(field 'all(
	(m["status"] == "ok") == bool(m["source"]) != bool(m["reason"])
	for m in info["measurements"].values())')"
check_eq "the kernel and the CPUs are this machine's" "$(uname -r) $(getconf _NPROCESSORS_ONLN)" \
	"$(field 'info["kernel"], info["cpu"]["online"]')"

for words in "info extra" "info --bogus" "verify extra" "verify --size" "verify --size 1G" \
	"verify --only" "verify --only count" "verify --only counts," "verify --only="; do
	# shellcheck disable=SC2086 # several words
	run "$PSTAT_READ" $words
	check_match "$words is a usage error" '^2 pstat-read: ' "$status $out$err"
done
finish
