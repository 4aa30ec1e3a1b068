#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A real Prometheus scrapes two node_exporters, and runs each query of the alerts and the dashboard.

# shellcheck source=selftests/lib/prometheus.sh
. "$(dirname "$0")/../lib/prometheus.sh"

fetch prometheus prometheus
shipped=$PSTAT_TOP/scripts/packaging
share=$tmp/share
mkdir "$share" "$tmp/calm" "$tmp/troubled"
run "$PSTAT_TOP/scripts/vm" --share "$share" --timeout 400 "$PWD/helpers/fleet-guest" "$share"
[ "$status" = 0 ] || bail_out "the guest failed: $out$err"

cgroups_in()
{
	sed -n 's/^pstat_cgroup_cpu_seconds_total{cgroup="\(.*\)"}.*/\1/p' "$share/$1" | sort
}

for name in calm.3 troubled.3; do
	run "$cache/promtool" check metrics <"$share/$name"
	check_eq "$name: promtool finds no fault" "0 " "$status $out$err"
done
check_eq "a cgroup's name stays text" $'/\nweb\\"\\\\??' "$(cgroups_in calm.3)"
check_lacks "one that was removed is forgotten" web "$(<"$share/removed")"
check_eq "--limit 2 leaves two cgroups, and the others" 3 "$(cgroups_in troubled.3 | wc -l)"
check_match "traffic has its basis" \
	'^pstat_cgroup_traffic_bytes_total\{basis="estimate",cgroup="batch"\} [1-9]' "$(<"$share/troubled.3")"

printf '%s\n' 'global: { scrape_interval: 1s }' "rule_files: [ '$shipped/alerts.yml' ]" \
	'scrape_configs: [ { job_name: node, static_configs: [' >"$tmp/prometheus.yml"
for machine in calm troubled; do
	must cp "$share/$machine.1" "$tmp/$machine/pstat.prom"
	serve_folder "$tmp/$machine"
	echo "  { targets: [ '$address' ], labels: { instance: $machine } }," >>"$tmp/prometheus.yml"
done
echo '  ] } ]' >>"$tmp/prometheus.yml"
run "$cache/promtool" check config "$tmp/prometheus.yml"
check_match "promtool accepts the rules" 'SUCCESS: [1-9][0-9]* rules found' "$out$err"
serve prometheus --config.file="$tmp/prometheus.yml" --storage.tsdb.path="$tmp/data"

# ask QUERY [FLAG...]
ask()
{
	NO_PROXY='*' "$cache/promtool" query instant "${@:2}" "http://$address" "$1" 2>&1
}

# has_scraped MACHINE FILE
has_scraped()
{
	ask "pstat_last_update_timestamp_seconds{instance=\"$1\"} == $(awk 'END { print $2 }' "$2")" |
		grep -q '=>'
}

for step in 1 2 3; do
	for machine in calm troubled; do
		must cp "$share/$machine.$step" "$tmp/next"
		must mv "$tmp/next" "$tmp/$machine/pstat.prom"
	done
	wait_for has_scraped calm "$share/calm.$step"
	wait_for has_scraped troubled "$share/troubled.$step"
done
now=$(date +%s.%3N)

# rate() spreads the few seconds that there are over its window, so that is cut to fit them.
age=$(ask 'count_over_time(pstat_last_update_timestamp_seconds{instance="troubled"}[5m])' |
	sed 's/.*=> \([0-9]*\).*/\1/')
queries()
{
	helpers/fleet_queries.py "$shipped/$1" | sed "s/\[5m\]/[$((age + 1))s]/g"
}

while IFS=$'\t' read -r name query; do
	run ask "$query" --time "$now"
	check_match "the panel \"$name\" has figures" '=> [0-9]' "$out"
	[[ $name != @(Instructions*|Backend*) ]] ||
		figures+=("$(sed -n 's/{cgroup="batch", instance="troubled"} => \([^ ]*\).*/\1/p' <<<"$out")")
done < <(queries dashboard.json)
check_near "the neighbour's IPC and Backend Bound are the board's" "0.4 0.85" "${figures[*]}" 2%

while IFS=$'\t' read -r name query; do
	if [ "$name" = PstatStale ]; then
		updated=$(awk 'END { printf "%d", $2 }' "$share/troubled.3")
		check_no_match "$name is quiet while the figures are fresh" 'troubled|error' \
			"$(ask "${query/time()/$((updated + 60))}" --time "$now")"
		check_match "and fires once they are old" troubled "$(ask "$query" --time $((${now%.*} + 200)))"
		continue
	fi
	check_eq "$name fires for the troubled machine alone" troubled \
		"$(ask "$query" --time "$now" | sed 's/.*instance="\([a-z]*\)".*/\1/' | sort -u)"
done < <(queries alerts.yml)
finish
