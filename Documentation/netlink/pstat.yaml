# SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note

name: pstat
protocol: genetlink-legacy
version: 1
uapi-header: pstat.h
kernel-policy: per-op

doc: |
  Counters sampled and added up in the kernel. A socket opens one session,
  starts it and pulls its records. include/pstat.h gives the rules and the
  errors of each command. Times are in nanoseconds.

definitions:
  -
    name: bridge-state
    type: enum
    name-prefix: pstat-bridge-
    entries: [ok, absent, unknown, mchbar-disabled, mchbar-invalid, dead, removed]
  -
    name: readout
    type: enum
    name-prefix: pstat-readout-
    entries: [fast, slow]
  -
    name: scope
    type: enum
    name-prefix: pstat-scope-
    entries: [global, socket, die, core, cpu]
  -
    name: exclude
    type: flags
    name-prefix: pstat-exclude-
    entries: [user, kernel, hv, idle, host, guest]
  -
    name: sample-flags
    type: flags
    name-prefix: pstat-sample-
    entries: [late, dead, merged, partial, jumped, rejoined, mark]

attribute-sets:
  -
    name: pstat
    name-prefix: pstat-a-
    attributes:
      -
        name: pad
        type: pad
      -
        name: event
        type: nest
        nested-attributes: event
        multi-attr: true
      -
        name: scope
        type: u32
        enum: scope
      -
        name: interval
        type: u64
        doc: Without it, only read makes records.
      -
        name: latency
        type: u64
        doc: How long ready may be held back for a batch.
      -
        name: event-errors
        type: binary
        sub-type: u32
        doc: For each event, 0 or the errno with which perf rejected it.
      -
        name: bucket-cpus
        type: binary
        sub-type: u32
        doc: For each bucket, its lowest CPU.
      -
        name: queue-depth
        type: u32
      -
        name: sample
        type: nest
        nested-attributes: sample
        multi-attr: true
      -
        name: more
        type: flag
        doc: Pull again without waiting for ready.
      -
        name: protocol
        type: u32
      -
        name: module-version
        type: string
      -
        name: bridge-state
        type: u32
        enum: bridge-state
      -
        name: bridge-vendor
        type: u32
      -
        name: bridge-device
        type: u32
      -
        name: bridge-family
        type: string
      -
        name: bridge-inferred
        type: flag
      -
        name: pmu-type
        type: u32
      -
        name: sessions
        type: u32
      -
        name: limits
        type: nest
        nested-attributes: limit
      -
        name: can-attach
        type: flag
        doc: The module knows attach.
      -
        name: cpu
        type: u32
      -
        name: fds
        type: binary
        sub-type: s32
        doc: For each event, a descriptor from perf_event_open(), or -1.
        checks:
          max-len: 1024
      -
        name: vacant-events
        type: binary
        doc: A bitmap of the events that want a counter on the CPU.
      -
        name: vacant-cpus
        type: binary
        doc: A bitmap of the CPUs that wait for attach.
      -
        name: readout
        type: u32
        enum: readout
        doc: Slow once a session, or with samples this one, reads only through perf.
  -
    name: event
    name-prefix: pstat-a-event-
    attributes:
      -
        name: type
        type: u32
      -
        name: config
        type: u64
      -
        name: exclude
        type: u32
        enum: exclude
      -
        name: cpus
        type: binary
        doc: CPU n is bit n % 8 of byte n / 8. By default, every present CPU.
        checks:
          max-len: 1024
      -
        name: attached
        type: flag
        doc: In place of type, config and exclude. The client attaches the counters.
  -
    name: sample
    name-prefix: pstat-a-sample-
    attributes:
      -
        name: pad
        type: pad
      -
        name: seq
        type: u64
      -
        name: time
        type: u64
      -
        name: bucket
        type: u32
      -
        name: flags
        type: u32
        enum: sample-flags
      -
        name: values
        type: binary
        sub-type: u64
        doc: For each event, its cumulative count, scaled, enabled, running and starved.
  -
    name: limit
    name-prefix: pstat-a-limit-
    attributes:
      -
        name: pad
        type: pad
      -
        name: events
        type: u64
      -
        name: cpus
        type: u64
      -
        name: counters
        type: u64
      -
        name: min-interval
        type: u64
      -
        name: max-interval
        type: u64
      -
        name: queue-depth
        type: u64
      -
        name: queue-bytes
        type: u64
      -
        name: sessions
        type: u64
      -
        name: read-rate
        type: u64

operations:
  name-prefix: pstat-cmd-
  list:
    -
      name: describe
      doc: Versions, the host bridge and the limits.
      attribute-set: pstat
      do:
        reply:
          attributes: [protocol, module-version, bridge-state, bridge-vendor, bridge-device,
                       bridge-family, bridge-inferred, pmu-type, sessions, limits, can-attach,
                       readout]
    -
      name: open
      doc: Make the socket's session and its counters.
      attribute-set: pstat
      do:
        request:
          attributes: [event, scope, interval, latency]
        reply:
          attributes: [event-errors, bucket-cpus, queue-depth]
    -
      name: start
      doc: Set the time and every value to zero, and sample at each interval.
      attribute-set: pstat
      do:
        request:
          attributes: []
    -
      name: pull
      doc: Take the oldest samples from the queue.
      attribute-set: pstat
      do: &samples
        reply:
          attributes: [sample, more, vacant-cpus, readout]
    -
      name: read
      doc: End sampling by interval, queue a record of this moment, and pull.
      attribute-set: pstat
      do: *samples
    -
      name: close
      doc: End the session.
      attribute-set: pstat
      do:
        request:
          attributes: []
    -
      name: ready
      doc: There are records to pull, or vacant CPUs. Unicast to the session's socket.
      attribute-set: pstat
      event:
        attributes: []
    -
      name: mark
      doc: Queue a record of this moment, and pull. Sampling by interval goes on.
      attribute-set: pstat
      do: *samples
    -
      name: attach
      doc: Give attached events their counters on one CPU, and tell which still want one.
      attribute-set: pstat
      do:
        request:
          attributes: [cpu, fds]
        reply:
          attributes: [vacant-events]
