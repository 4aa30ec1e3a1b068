# SPDX-License-Identifier: GPL-2.0
"""What recordings cost: the time and memory of a replay, and the size of a day."""

import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from .counting import EIGHT
from .guest import TOP, Guest, Row


def timed(command: list[str], folder: Path, row: str = " cycles ",
          least: int = 20_000) -> tuple[float, int]:
    """Milliseconds and peak KiB of a command here, which must print so many such rows."""
    with open(folder / "replayed", "w") as output:
        start = time.perf_counter()
        subprocess.run(["/usr/bin/time", "-f", "%M", "-o", folder / "peak", *command],
                       stdout=output, stderr=output, check=True)
        ms = (time.perf_counter() - start) * 1000
    rows = (folder / "replayed").read_text().count(row)
    if rows < least:
        sys.exit(f"bench: {command[0]} printed only {rows} rows")
    return ms, int((folder / "peak").read_text())


def replay(guest: Guest) -> Iterator[Row]:
    """report on 20,000 intervals of 8 events, on this machine"""
    shape = f"-a -I 1 --interval-count 20000 -e {EIGHT}"
    guest.output(["--icount"], [
        f"pstat-read record -q -o /dev/shm/pstat.data {shape}",
        f"perf stat record -o /dev/shm/perf.data {shape} 2>/dev/null",
        f"cp /dev/shm/*.data '{guest.folder}'"])
    commands = ([f"{TOP}/user/pstat-read", "report", f"{guest.folder}/pstat.data"],
                ["perf", "stat", "report", "-i", f"{guest.folder}/perf.data"])
    rounds = [[timed(command, guest.folder) for command in commands] for _ in range(9)]
    ours, perf = (min(results) for results in zip(*rounds))
    yield Row("ms to replay 20,000 intervals", ours[0], perf[0], 1, target=0.25)
    yield Row("peak KiB to replay them", ours[1], perf[1])


def helper(name: str) -> str:
    """The path of a program that makes up recordings for the tests."""
    subprocess.run(["make", "-sC", TOP / "selftests", "TARGETS=reader"], check=True)
    return f"{TOP}/build/selftests/reader/helpers/{name}"


def length(guest: Guest) -> Iterator[Row]:
    """peak memory of report at 1,000,000 intervals, beside its own at 20,000"""
    path, peak = guest.folder / "long.data", guest.folder / "peak"
    peaks = []
    for intervals in (1_000_000, 20_000):
        with open(path, "w") as recording:
            subprocess.run([helper("long_recording"), str(intervals), "1", "true"],
                           stdout=recording, check=True)
        subprocess.run(["setarch", "-R", "/usr/bin/time", "-f", "%M", "-o", peak,
                        TOP / "user/pstat-read", "report", "--summary", path],
                       stdout=subprocess.DEVNULL, check=True)
        peaks.append(int(peak.read_text()))
    yield Row("peak KiB to replay 1,000,000, beside 20,000", peaks[0], peaks[1], target=1.05)


def day(guest: Guest) -> Iterator[Row]:
    """the size of a day on 256 CPUs with --store socket -z, beside the 300 MB that is promised"""
    path = guest.folder / "day.data"
    with open(path, "w") as recording:
        subprocess.run([helper("server_recording"), "864000", "socket", "-z"],
                       stdout=recording, check=True)
    size = path.stat().st_size / 1e6
    yield Row("MB for a day on 256 CPUs, beside the limit", size, 300, target=1)
