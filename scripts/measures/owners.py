# SPDX-License-Identifier: GPL-2.0
"""What --by costs, as cgroups and processes grow in number."""

import subprocess
from collections.abc import Iterator

from .guest import OUTPUT, TOP, Guest, Row
from .recordings import timed

TENANT = TOP / "build/selftests/lib/helpers/tenant"
CROWD = "/sys/fs/cgroup/crowd"
# What --by counts on the Haswell board, less the memory controller's events.
EVENTS = ("cpu-clock,cycles,instructions,cache-misses,topdown-slots-issued,topdown-slots-retired,"
          "topdown-fetch-bubbles,topdown-recovery-bubbles")
SWITCHES, MORE_SWITCHES = 1000, 5000
SHORT, LONG = 2, 12


def build_tenant() -> None:
    subprocess.run(["make", "-s", "-C", TOP / "selftests", TENANT], check=True)


def per_second(guest: Guest, cgroups: int, switches: int, tools: list[str]) -> list[float]:
    """The instructions that each tool adds to a second of the crowd's work."""
    first = ["echo +pids >/sys/fs/cgroup/cgroup.subtree_control", f"mkdir {CROWD}",
             f"{TENANT} tick crowd {CROWD} {cgroups} {switches // 2} &", "sleep 1",
             *(f"{tool} -- true" for tool in tools)]
    counts = guest.instructions([f"{tool} sleep {seconds}" for tool in ["", *tools]
                                 for seconds in (SHORT, LONG)], first, settle=10)
    alone, *watched = ((long - short) / (LONG - SHORT)
                       for short, long in zip(counts[::2], counts[1::2]))
    return [count - alone for count in watched]


def cgroups(guest: Guest) -> Iterator[Row]:
    """instructions per second with 10 and 200 cgroups, and per context switch"""
    ours = f"pstat-read --by cgroup -I 1000 -x, -o {OUTPUT}"
    tools = [ours, f"{ours} --limit 10",
             f"perf stat -a --for-each-cgroup 'crowd/.*' -I 1000 -x, -o {OUTPUT} -e {EVENTS}"]
    build_tenant()
    _, few, perf_few = per_second(guest, 10, SWITCHES, tools)
    every, many, perf_many = per_second(guest, 200, SWITCHES, tools)
    busy, perf_busy = per_second(guest, 10, MORE_SWITCHES, tools[1:])
    yield Row(f"instructions per second, {SWITCHES:,} switches, 10 cgroups", few, perf_few)
    yield Row("  200 cgroups, all printed", every, perf_many, target=0.2)
    yield Row("  200 cgroups, 10 printed, beside our own at 10", many, few, target=1.5)
    more = MORE_SWITCHES - SWITCHES
    yield Row("instructions per context switch", (busy - few) / more, (perf_busy - perf_few) / more)


def lives(guest: Guest) -> Iterator[Row]:
    """peak resident memory through 20,000 and 100,000 brief processes, on this machine"""
    build_tenant()
    tools = ([f"{TOP}/user/pstat-read", "-a", "--by", "process", "--summary"],
             ["perf", "stat", "-a"])
    flags = ["-I", "1000", "-j", "-e", "page-faults", "--", str(TENANT), "parent", "spawn"]
    peaks = {n: [timed([*tool, *flags, str(n), "1"], guest.folder, "faults", 2)[1]
                 for tool in tools] for n in (20_000, 100_000)}
    for n, (ours, perf) in peaks.items():
        yield Row(f"peak KiB, {n:,} processes", ours, perf)
    yield Row("  beside our own at 20,000", peaks[100_000][0], peaks[20_000][0], target=1.1)
