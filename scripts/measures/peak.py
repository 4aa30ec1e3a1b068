# SPDX-License-Identifier: GPL-2.0
"""What --calibrate finds on this machine's real memory, beside likwid-bench."""

import json
import re
import subprocess
import sys
from collections.abc import Iterator

from .guest import TOP, Guest, Row

ROUNDS = 5
MIB = 1 << 20


def find(pattern: str, text: str) -> re.Match[str]:
    return re.search(pattern, text) or sys.exit(f"bench: nothing like '{pattern}' in:\n{text}")


def calibrate() -> tuple[float, int, int]:
    """The MiB/s that it reads, its threads, and the MiB that they go over together."""
    done = subprocess.run([TOP / "user/pstat-read", "--calibrate", "--no-save", "-j", "-v"],
                          capture_output=True, text=True)
    threads, mib = map(int, find(r"(\d+) threads go over (\d+) MiB each", done.stderr).groups())
    whole = json.loads(find(r'\{"node" : null.*', done.stdout + done.stderr)[0])
    for line in done.stderr.splitlines():
        if "threads go over" not in line:
            print(line, file=sys.stderr)
    return whole["read_mib_per_s"], threads, threads * mib


def likwid(threads: int, mib: int) -> float:
    """Its MiB/s. Its kB and MB are decimal, and -W has each thread place its own part."""
    text = subprocess.run(["likwid-bench", "-t", "load_avx", "-W",
                           f"N:{mib * MIB // 1000}kB:{threads}"],
                          capture_output=True, text=True, check=True).stdout
    return float(find(r"MByte/s:\s+([\d.]+)", text)[1]) * 1e6 / MIB


def peak(guest: Guest) -> Iterator[Row]:
    """the read figure of --calibrate, beside likwid-bench -t load_avx, on this machine"""
    subprocess.run(["make", "-sC", TOP, "user"], check=True)
    ours, theirs = [], []
    for _ in range(ROUNDS):
        rate, threads, mib = calibrate()
        ours.append(rate)
        theirs.append(likwid(threads, mib))
    yield Row(f"MiB/s read by {threads} threads, beside likwid-bench", max(ours), max(theirs),
              target=0.95, at_least=True)
