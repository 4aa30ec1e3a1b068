# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# board.sh, the board's known figures, and picking figures out of what was printed.

# shellcheck source=selftests/lib/board.sh
. "$(dirname "${BASH_SOURCE[0]}")/../../lib/board.sh"

# From selftests/board/models.c.
level1_ids="retiring bad_speculation frontend_bound backend_bound"
level1_shares="31 7 17 45"
level2_ids="heavy_operations light_operations branch_mispredict machine_clears
	fetch_latency fetch_bandwidth memory_bound core_bound"
level2_shares="6.2 24.8 6 1 11 6 30 15"

has_smt()
{
	[ "$(</sys/devices/system/cpu/smt/active)" = 1 ]
}

# columns IDS: from "-x, --metric-only" on stdin, a line of those columns for each record.
columns()
{
	awk -F, -v ids="$1" '
		BEGIN { n = split(ids, id, " ") }
		NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i; next }
		{
			for (i = 1; i <= n; i++) {
				value = !(id[i] in at) ? "absent" : $at[id[i]] == "" ? "empty" : $at[id[i]]
				printf "%s%s", value, i < n ? " " : "\n"
			}
		}'
}

# field EVENT OFFSET: from perf's CSV rows on stdin, the field that far from the event's name.
field()
{
	awk -F, -v event="$1" -v offset="$2" '
		{ for (i = 3; i <= NF; i++) if ($i == event) { print $(i + offset); next } }'
}

# counts EVENT
counts()
{
	field "$1" -2
}

# quotients NUMBERS NUMBERS: pair by pair.
quotients()
{
	paste <(echo "$1") <(echo "$2") | awk '{ print $2 + 0 ? $1 / $2 : "none" }'
}

# The lines of a text table on stdin that hold figures.
table_rows()
{
	grep -E '^ *[0-9]+\.[0-9]'
}

# marks EVENT: from perf's CSV rows on stdin, "?" for each that is doubtful and "." for the others.
marks()
{
	awk -F, -v event="$1" 'index($0, "," event ",") { printf "%s", /,doubtful/ ? "?" : "." }'
}

# stepped SOURCE SCOPE IDS: those columns, when each socket reads 1,000 MiB and writes 250.
stepped()
{
	"$PSTAT_READ" --source "$1" -a "$2" -x, --metric-only -e data_reads,data_writes \
		sh -c "echo 16384000 >$board/data_reads/step; echo 4096000 >$board/data_writes/step" 2>&1 |
		pick_columns "$3"
}

# gate GATE RECORDING: the status of holding the recording against itself.
gate()
{
	"$PSTAT_READ" diff --fail-if "$1" "$2" "$2" >/dev/null 2>&1
	echo $?
}

# has_lines N FILE
has_lines()
{
	[ -e "$2" ] && [ "$(wc -l <"$2")" -ge "$1" ]
}

# in_background ARGUMENT...: start the reader, as $reader, with signals as a terminal leaves them.
in_background()
{
	env --default-signal "$PSTAT_READ" "$@" &
	reader=$!
}

# stop_reader SIGNAL: set $status.
stop_reader()
{
	kill "-$1" "$reader"
	wait "$reader"
	status=$?
}
