# SPDX-License-Identifier: GPL-2.0
# Prometheus's alerts on what "pstat-read --prometheus FILE --by cgroup --peak auto" exports.
# The limits are starting points: set them from what is usual on your machines.
groups:
  - name: pstat
    rules:
      - alert: PstatStale
        expr: time() - pstat_last_update_timestamp_seconds > 120
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: The counters of {{ $labels.instance }} are no longer read.
          description: See "journalctl -u pstat-prometheus" on that machine.

      - alert: PstatDoubtful
        expr: rate(pstat_doubtful_seconds_total{metric="pstat_memory_bytes_total"}[5m]) > 0.5
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: The memory traffic of {{ $labels.instance }} cannot be relied on.
          description: Run "pstat-read info" and "pstat-read verify" on that machine.

      - alert: PstatMemorySaturated
        expr: >-
          sum by (instance, socket) (rate(pstat_memory_bytes_total[5m]))
          / sum by (instance, socket) (pstat_memory_peak_bytes_per_second)
          > 0.8
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: >-
            The memory of {{ $labels.instance }} {{ $labels.socket }} runs at
            {{ $value | humanizePercentage }} of its peak.
          description: Run "pstat-read --top" on that machine to see who causes the traffic.

      - alert: PstatCgroupDominatesMemory
        expr: >-
          sum by (instance, cgroup) (rate(pstat_cgroup_traffic_bytes_total{cgroup!~"[(].*"}[5m]))
          / on (instance) group_left ()
          (sum by (instance) (rate(pstat_memory_bytes_total[5m])) > 2^30)
          > 0.5
        for: 15m
        labels:
          severity: info
        annotations:
          summary: >-
            {{ $labels.cgroup }} causes {{ $value | humanizePercentage }}
            of the memory traffic of {{ $labels.instance }}.
          description: Its neighbours may be slowed. Without --resctrl, this is an estimate.

      - alert: PstatCgroupBackendBound
        expr: >-
          sum by (instance, cgroup) (rate(pstat_cgroup_topdown_slots_total{category="backend_bound"}[5m]))
          / sum by (instance, cgroup) (rate(pstat_cgroup_topdown_slots_total[5m]))
          > 0.8
          and on (instance, cgroup) rate(pstat_cgroup_cpu_seconds_total[5m]) > 0.25
        for: 30m
        labels:
          severity: info
        annotations:
          summary: >-
            {{ $labels.cgroup }} on {{ $labels.instance }} loses
            {{ $value | humanizePercentage }} of its pipeline slots in the back end.
          description: Run "pstat-read -G CGROUP --td-level 2" on that machine to learn why.

      - alert: PstatTooManyCgroups
        expr: >-
          sum by (instance) (rate(pstat_cgroup_cpu_seconds_total{cgroup="(other)"}[5m]))
          / sum by (instance) (rate(pstat_cgroup_cpu_seconds_total[5m]))
          > 0.2
        for: 1h
        labels:
          severity: info
        annotations:
          summary: Much of the work of {{ $labels.instance }} is in cgroups that have no series.
          description: Raise --limit.
