# SPDX-License-Identifier: GPL-2.0
"""What a profile costs on this machine, and whether it agrees with perf 6.12's on real programs."""

import json
import os
import re
import statistics
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from .guest import TOP, Guest, Row

READER = f"{TOP}/user/pstat-read"
ROUNDS = 7
PYTHON = """
import json, re, sys
def fib(n): return n if n < 2 else fib(n - 1) + fib(n - 2)
for _ in range(int(sys.argv[1])):
    table = {str(i): [i, i / 2, "x" * (i % 20)] for i in range(20000)}
    text = json.dumps(table)
    json.loads(text), re.findall(r"\\d+\\.\\d", text), sorted(table, key=len), fib(23)
"""
LUA = """
local function fib(n) return n < 2 and n or fib(n - 1) + fib(n - 2) end
for _ = 1, 100 do
  local words = {}
  for i = 1, 50000 do words[i] = tostring(i * 7919 % 100003) end
  table.sort(words)
  table.concat(words, ","):gsub("%d+", string.len)
  fib(24)
end
"""
PROGRAMS = {
    "python3.11": ["/usr/bin/python3.11", "-c", PYTHON, "200"],
    "lua5.4": ["lua5.4", "-e", LUA],
    "gm": ["gm", "convert", "-limit", "threads", "1", "-size", "2500x2500", "plasma:fractal",
           "-blur", "0x6", "-resize", "70%", "-rotate", "20", "-sharpen", "0x2", "null:"],
}


class Mode(NamedTuple):
    name: str
    ours: list[str]
    record: list[str]
    report: list[str]
    target: float


# Both tools take the same events, at the frequency that is ours by default.
EVENTS = ["-e", "cpu-clock,page-faults"]
MODES = (
    Mode("by function", ["--by", "function"], ["-F", "2999"], ["--sort", "dso,sym"], 0.5),
    Mode("by line", ["--by", "line"], ["-F", "2999"], ["--sort", "srcline"], 0.2),
    Mode("with DWARF stacks", ["--call-graph", "dwarf"], ["-F", "997", "--call-graph", "dwarf"],
         ["--sort", "dso,sym"], 0.2),
    Mode("with frame pointers", ["-g"], ["-F", "2999", "-g"], ["--sort", "dso,sym"], 0.5),
)


class Cost(NamedTuple):
    """Milliseconds, but for the size."""
    added: float
    report: float
    workload: float
    kib: float


def perf(folder: Path) -> list[str]:
    path = subprocess.run([TOP / "scripts/perf"], check=True, stdout=subprocess.PIPE, text=True)
    return [path.stdout.strip(), "--buildid-dir", str(folder / "buildid")]


def output(command: list[str], folder: Path) -> tuple[float, str]:
    """The milliseconds that a command takes, and what it prints."""
    start = time.perf_counter()
    done = subprocess.run(command, cwd=folder, check=True, stdout=subprocess.PIPE, text=True,
                          stderr=subprocess.DEVNULL, env={**os.environ, "DEBUGINFOD_URLS": ""})
    return (time.perf_counter() - start) * 1000, done.stdout


def recorded(record: list[str], size: int, folder: Path) -> tuple[float, float]:
    """The milliseconds that it takes to record CPython, and those that CPython itself takes."""
    timer = 'start=${EPOCHREALTIME/[.,]}; "$@"; echo $((${EPOCHREALTIME/[.,]} - start))'
    workload = ["bash", "-c", timer, "-", *PROGRAMS["python3.11"][:-1], str(size)]
    (folder / "profile").unlink(missing_ok=True)
    recording, own = output([*record, "-q", "-o", "profile", "--", *workload], folder)
    return recording, int(own) / 1000


def cost(record: list[str], report: list[str], folder: Path) -> Cost:
    recording, own = recorded(record, 100, folder)
    reporting, text = output([*report, "-i", "profile"], folder)
    if not re.search("_PyEval_EvalFrameDefault|ceval.c", text):
        raise subprocess.CalledProcessError(1, [f"{report[0]}, which has no symbols,"])
    return Cost(recording + reporting - own, reporting, own,
                (folder / "profile").stat().st_size / 1024)


def profile(guest: Guest) -> Iterator[Row]:
    """the time and the file of a profile of CPython, beside perf 6.12's, on this machine"""
    peer = perf(guest.folder)
    for mode in MODES:
        tools = (([READER, "record", *EVENTS, *mode.ours], [READER, "report"]),
                 ([*peer, "record", *EVENTS, *mode.record],
                  [*peer, "report", "--stdio", *mode.report]))
        rounds = [[cost(*tool, guest.folder) for tool in tools] for _ in range(ROUNDS)]
        ours, theirs = (Cost._make(statistics.median(each) for each in zip(*costs))
                        for costs in zip(*rounds))
        yield Row(f"ms added to a profile {mode.name}", ours.added, theirs.added, 1, mode.target)
        yield Row("  ms of report alone", ours.report, theirs.report, 1, mode.target)
        yield Row("  KiB in the file", ours.kib, theirs.kib, 0,
                  0.05 if "DWARF" in mode.name else None)
        yield Row("  ms that the workload takes", ours.workload, theirs.workload)


def slowing(guest: Guest) -> Iterator[Row]:
    """the time of CPython under a profile, with each tool's own events and frequency"""
    peer = [*perf(guest.folder), "record", "-N"]
    modes: dict[str, list[str]] = {"without stacks": [], "with frame pointers": ["-g"],
                                   "with DWARF stacks": ["--call-graph", "dwarf"]}
    for name, flags in modes.items():
        tools = ([READER, "record", "--by", "function", *flags], [*peer, *flags])
        rounds = [[recorded(tool, 30, guest.folder)[1] for tool in tools] for _ in range(21)]
        ours, theirs = (statistics.median(times) for times in zip(*rounds))
        yield Row(f"ms that the workload takes {name}", ours, theirs, 1, 1)


def agreement(guest: Guest) -> Iterator[Row]:
    """the ten hottest functions of three real programs, as perf 6.12 sees the same run"""
    peer = perf(guest.folder)
    for name, command in PROGRAMS.items():
        output([*peer, "record", "-N", "-e", "cpu-clock", "-o", "profile", "--", READER, "--by",
                "function", "-e", "cpu-clock", "-j", "-o", "ours", "--", *command], guest.folder)
        records = map(json.loads, (guest.folder / "ours").read_text().splitlines())
        ours = {record["symbol"]: record["percent"] for record in reversed(list(records))}
        text = output([*peer, "report", "-i", "profile", "--stdio", "--comms", name,
                       "--percentage", "relative", "--sort", "comm,sym"], guest.folder)[1]
        # perf keeps a symbol's version in its name.
        rows = re.findall(r"^ *([\d.]+)%.* \[[.k]\] (\S+?)(?:@@\S+)?(?: |$)", text, re.MULTILINE)
        theirs = {symbol: float(percent) for percent, symbol in reversed(rows)}
        tops = [set(sorted(one, key=one.__getitem__)[-10:]) for one in (ours, theirs)]
        worst = max(abs(ours.get(symbol, 0) - theirs.get(symbol, 0)) for symbol in set.union(*tops))
        yield Row(f"{name}: functions in both top tens", len(set.intersection(*tops)), 10)
        yield Row("  most points between them, beside the limit", worst, 2, 2, 1)


def stacks(guest: Guest) -> Iterator[Row]:
    """peak memory of a profile with ten times the samples in the same stacks, beside its own"""
    source = TOP / "selftests/lib/programs/planted.c"
    subprocess.run(["cc", "-O2", "-g", "-o", "planted", source], cwd=guest.folder, check=True)
    peaks = []
    for rounds in ("400", "40"):
        recorder = output([READER, "record", "-q", "--call-graph", "dwarf", "-F", "2999", "--",
                           "sh", "-c", f"./planted split {rounds}; grep VmHWM /proc/$PPID/status"],
                          guest.folder)[1]
        output(["/usr/bin/time", "-f", "%M", "-o", "peak", READER, "report"], guest.folder)
        peaks.append((int(recorder.split()[-2]), int((guest.folder / "peak").read_text())))
    yield Row("peak KiB to record 20 s of stacks, beside 2 s", peaks[0][0], peaks[1][0], 0, 1.1)
    yield Row("  to report them", peaks[0][1], peaks[1][1], 0, 1.1)
