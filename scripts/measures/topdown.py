# SPDX-License-Identifier: GPL-2.0
"""The vendor's events and tree of topdown, beside perf 6.12: start-up, and error in bursts."""

import json
import math
import shlex
import statistics
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from .guest import BOARD, OUTPUT, TOP, Guest, Row

SEEDS = range(1, 9)
# A burst lasts as long as a request or a step of a build: from five turns of the
# multiplexer to fifty. A run then has some 45 of them.
SHORTEST_MS, LONGEST_MS, TOTAL_MS = 20, 200, 5000
IDLE = 0.02


def ask(script: str, *arguments: object) -> str:
    return subprocess.check_output([TOP / script, *map(str, arguments)], text=True).strip()


def pmu_events() -> Path:
    return Path(ask("scripts/kernel", "source")) / "tools/perf/pmu-events/arch"


def install() -> list[str]:
    """Commands that give the guest a catalogue, and perf 6.12 with no wrapper to be counted."""
    usr = shlex.quote(str(Path(ask("scripts/perf")).parent / "usr"))
    return [f"cp -a {usr}/lib/x86_64-linux-gnu/libtraceevent.so* /usr/lib/x86_64-linux-gnu",
            f"PATH={usr}/bin:$PATH", f"export PSTAT_CATALOG={shlex.quote(str(pmu_events()))}"]


def catalog(guest: Guest) -> Iterator[Row]:
    """instructions from start to exit with Sapphire Rapids' catalogue"""
    event = "-e mem_load_retired.l3_miss"
    commands = [f"{tool} true 2>{OUTPUT}" for tool in (
        "pstat-read -a --td-level 3", "perf stat -a -M TopdownL3",
        f"pstat-read -a {event}", f"perf stat -a {event}")]
    # A tool that gave up would be cheap. perf prints a node only if its events had a turn.
    shown = ("dram.bound", "stalls_l3_miss", "[0-9] .*l3_miss", "[0-9] .*l3_miss")
    checks = [f"{command}; grep -qi '{text}' {OUTPUT}" for command, text in zip(commands, shown)]
    counts = guest.instructions(commands, install() + checks, "sapphirerapids")
    yield Row("instructions to run topdown's level 3", counts[0], counts[1], target=0.5)
    yield Row("instructions to count one vendor event", counts[2], counts[3], target=0.5)


def tree(board: str, kind: str, *seconds: float) -> list[list[str]]:
    """The lines of one kind from vendor_tree.py, for its two loads run for those times."""
    lines = ask("selftests/live/helpers/vendor_tree.py", pmu_events() / "x86" / board,
                "--seconds", *seconds).splitlines()
    return [line.split()[1:] for line in lines if line.startswith(kind)]


def run_in_bursts(guest: Guest, board: str, idle: bool) -> None:
    """Leave each tool's output for each seed in the shared folder, with the phases' times."""
    # Outside the bursts nothing happens, so both tools count exactly the same events.
    lines = [*install(), f"cd {shlex.quote(str(guest.folder))}", f"echo all 0 >{BOARD}/speed"]
    for event, first, second, *_ in tree(board, "rate", 1, 0):
        other = f"{float(first) * IDLE:.3f}" if idle else second
        lines.append(f"echo all {event} {first} {other} >{BOARD}/burst_rate")
    for seed in SEEDS:
        load = (f"sh -c 'echo {seed} {SHORTEST_MS} {LONGEST_MS} {TOTAL_MS} >{BOARD}/bursts; "
                f"exec sleep {TOTAL_MS / 1000}'")
        lines += [f"pstat-read -a --td-level 3 -j --metric-only -o ours.{seed} -- {load}",
                  f"perf stat -a -M TopdownL3 -j -o perf.{seed} -- {load}",
                  f"cat {BOARD}/bursts >times.{seed}"]
    guest.output(["--board", board, "--icount"], lines)


def records(path: Path) -> list[dict[str, str]]:
    return [json.loads(line) for line in path.read_text().splitlines() if line.startswith("{")]


def distance(figure: str | None, truth: str) -> float:
    return math.nan if figure is None else abs(float(figure) - float(truth))


def errors(folder: Path, board: str, idle: bool) -> Iterator[tuple[float, float]]:
    """For each seed and each node of level 3, by how many points the reader and perf are off."""
    for seed in SEEDS:
        first, second = (int(ns) / 1e9 for ns in (folder / f"times.{seed}").read_text().split())
        seconds = (first + second * IDLE, 0) if idle else (first, second)
        ours, = records(folder / f"ours.{seed}")
        perf = {record["metric-unit"].split()[-1]: record["metric-value"]
                for record in records(folder / f"perf.{seed}")
                if "tma_" in record.get("metric-unit", "")}
        for level, name, right, as_perf in tree(board, "node", *seconds):
            if level != "3":
                continue
            # perf is held against its own reading of a formula, so only multiplexing counts.
            pair = distance(ours.get(name), right), distance(perf.get(name), as_perf)
            if math.isnan(sum(pair)):
                sys.exit(f"bench: a tool has no {name} on {board} with seed {seed}")
            yield pair


def bursts(guest: Guest) -> Iterator[Row]:
    """the error of topdown's level 3 under multiplexing, when the load comes in bursts"""
    for board in ("sapphirerapids", "skylake"):
        for kind, idle in (("busy and idle", True), ("two mixes", False)):
            run_in_bursts(guest, board, idle)
            ours, perf = zip(*errors(guest.folder, board, idle))
            yield Row(f"mean points off, {board}, {kind}",
                      statistics.mean(ours), statistics.mean(perf), 3, target=1)
            yield Row("  at worst", max(ours), max(perf), 3, target=1)
