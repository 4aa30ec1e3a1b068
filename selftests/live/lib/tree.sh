# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# live.sh, perf 6.12, and the vendor's tree of topdown: its rates and what the tools make of it.

# shellcheck source=selftests/live/lib/live.sh
. "$(dirname "${BASH_SOURCE[0]}")/live.sh"

# Set $perf, and show the reader the kernel's pmu-events.
need_vendor_events()
{
	need_checkout
	perf=$("$PSTAT_TOP/scripts/perf") || bail_out "perf 6.12 is not cached: run scripts/perf"
	export PSTAT_CATALOG=$KSRC/tools/perf/pmu-events/arch
}

# load_tree SECONDS: give every event of the tree its own rate. The arithmetic for a run of
# that length goes to $tmp/tree.
load_tree()
{
	local kind event rate whole

	must "$selftests/live/helpers/vendor_tree.py" "$PSTAT_CATALOG/x86/${PSTAT_BOARD/zen/amdzen}" \
		--smt "$(</sys/devices/system/cpu/smt/active)" --cpus "$(nproc)" --seconds "$1" 0 \
		--tsc-mhz "$(awk '/^cpu MHz/ { print $NF; exit }' /proc/cpuinfo)" >"$tmp/tree"
	while read -r kind event rate _ whole; do
		[ "$kind" != rate ] || board_set rate all "$event" "$rate" "$whole"
	done <"$tmp/tree"
}

# perf_nodes LEVEL SECONDS: a line of "NAME PERCENT" for each node down to that level.
perf_nodes()
{
	local group=TopdownL

	[[ $PSTAT_BOARD != zen* ]] || group=PipelineL
	"$perf" stat -a -j -o "$tmp/perf.json" -M "$(seq -s , -f "$group%g" "$1")" sleep "$2" >&2
	sed -n 's/.*"metric-value" : "\([^"]*\)", "metric-unit" : "% *\(\w*\)".*/\2 \1/p' \
		"$tmp/perf.json"
}

# The same from the reader's flat JSON record on stdin, under the vendor's names.
reader_nodes()
{
	local ids="$level1_ids $level2_ids" names

	names="$level1_ids retiring_microcode retiring_fastpath bad_speculation_mispredicts
		bad_speculation_pipeline_restarts frontend_bound_latency frontend_bound_bandwidth
		backend_bound_memory backend_bound_cpu"
	[[ $PSTAT_BOARD == zen* ]] || names=$(sed 's/\</tma_/g; s/mispredict/&s/' <<<"$ids")
	grep -o '"[^"]*" *:[^,}]*' | tr -d '"' | tr : ' ' |
		awk -v ids="$ids smt_contention" -v names="$names smt_contention" '
		BEGIN { split(names, name); for (i = split(ids, id); i; i--) vendor[id[i]] = name[i] }
		$1 in vendor { print vendor[$1], $2 }
		/^tma_/ { print $1, $2 }'
}
