# SPDX-License-Identifier: GPL-2.0
"""How much --explain slows a workload on this machine."""

import random
import statistics
import subprocess
from collections.abc import Iterator
from pathlib import Path

from .guest import TOP, Guest, Row
from .profiles import PROGRAMS, READER, output, perf

ROUNDS = 75
SWITCHES_PER_SECOND = 100_000
EXPLAIN = [READER, "--explain", "--"]
TIMER = 'start=${EPOCHREALTIME/[.,]}; "$@"; echo $((${EPOCHREALTIME/[.,]} - start))'


def own_time(command: list[str], folder: Path) -> float:
    """The milliseconds that a workload says it took."""
    return int(output(command, folder)[1]) / 1000


def slowed(workload: list[str], tools: list[list[str]], folder: Path) -> list[float]:
    """Its time alone, and under each tool. Those are held against its time alone in their round."""
    tools = [[], *tools]
    rounds = [{nth: own_time([*tools[nth], *workload], folder)
               for nth in random.sample(range(len(tools)), len(tools))} for _ in range(ROUNDS)]
    alone = statistics.median(times[0] for times in rounds)
    return [alone * statistics.median(times[nth] / times[0] for times in rounds)
            for nth in range(len(tools))]


def switching(folder: Path) -> list[str]:
    """A workload that takes half a second for 50,000 switches."""
    steps = 5000
    for _ in range(6):
        command = ["./ping_pong", str(SWITCHES_PER_SECOND // 4), str(steps)]
        steps = round(steps * 500 / own_time(command, folder))
    return command


def explain(guest: Guest) -> Iterator[Row]:
    """the time of a workload under --explain, beside its time alone, on this machine"""
    source = TOP / "selftests/lib/programs/ping_pong.c"
    subprocess.run(["cc", "-O2", "-g", "-D_GNU_SOURCE", "-o", "ping_pong", source],
                   cwd=guest.folder, check=True)
    workloads = {"a loop": ["./ping_pong", "1", "250000000"],
                 "CPython": ["bash", "-c", TIMER, "-", *PROGRAMS["python3.11"][:-1], "15"]}
    for name, workload in workloads.items():
        alone, ours = slowed(workload, [EXPLAIN], guest.folder)
        yield Row(f"ms of {name} under --explain, beside alone", ours, alone, 1, 1.03)
    pin = ["taskset", "-c", "0"]
    alone, ours = slowed([*pin, *workloads["a loop"]], [[*pin, *EXPLAIN]], guest.folder)
    yield Row("  of the loop, with one CPU for both", ours, alone, 1, 1.03)
    peer = [*perf(guest.folder), "record", "-q", "-N", "-F", "499", "-e", "cpu-clock",
            "--switch-events", "--call-graph", "dwarf", "-o", "profile", "--"]
    alone, ours, theirs = slowed(switching(guest.folder), [EXPLAIN, peer], guest.folder)
    yield Row("ms at 100,000 switches a second, beside alone", ours, alone, 1)
    yield Row("  beside perf record --switch-events", ours, theirs, 1, 1)
