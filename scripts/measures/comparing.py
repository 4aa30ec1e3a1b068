# SPDX-License-Identifier: GPL-2.0
"""The elapsed times that diff --run finds on this machine, beside hyperfine's."""

import json
import math
import random
import shlex
import statistics
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from .guest import TOP, Guest, Row

ROUNDS = 6
RUNS = 10


class Times(NamedTuple):
    """Of one command's runs, in seconds."""
    mean: float
    deviation: float


class Pair(NamedTuple):
    names: tuple[str, str]
    commands: tuple[str, str]
    needs_shell: bool = False


def ours(pair: Pair) -> list[Times]:
    text = subprocess.run([TOP / "user/pstat-read", "diff", "--run", "-j", "-r", str(RUNS),
                           *pair.commands], capture_output=True, text=True, check=True).stdout
    row = next(row for row in map(json.loads, text.splitlines()) if row.get("name") == "elapsed")
    return [Times(row[side], row[f"{side}_spread"]) for side in ("old", "new")]


def hyperfine(pair: Pair, export: Path) -> list[Times]:
    shell = [] if pair.needs_shell else ["--shell=none"]
    subprocess.run(["hyperfine", *shell, "--warmup", "1", "--runs", str(RUNS),
                    "--export-json", export, *pair.commands], capture_output=True, check=True)
    return [Times(result["mean"], result["stddev"])
            for result in json.loads(export.read_text())["results"]]


def pooled(rounds: list[Times]) -> Times:
    """Those of all the runs together."""
    mean = statistics.fmean(times.mean for times in rounds)
    squares = sum((RUNS - 1) * times.deviation ** 2 + RUNS * (times.mean - mean) ** 2
                  for times in rounds)
    return Times(mean, math.sqrt(squares / (RUNS * len(rounds) - 1)))


def compare(pair: Pair, export: Path) -> Iterator[Row]:
    our_rounds, their_rounds = [], []
    for step in range(2 * ROUNDS):
        if (step + step // 2) % 2:
            their_rounds.append(hyperfine(pair, export))
        else:
            our_rounds.append(ours(pair))
    for side, name in enumerate(pair.names):
        our = pooled([times[side] for times in our_rounds])
        their = pooled([times[side] for times in their_rounds])
        spread = math.sqrt((our.deviation ** 2 + their.deviation ** 2) / 2)
        yield Row(f"ms for {name}, beside hyperfine", 1e3 * our.mean, 1e3 * their.mean, digits=2)
        yield Row("  their gap, beside their spread", 1e3 * abs(our.mean - their.mean),
                  1e3 * spread, digits=2, target=1)


def elapsed(guest: Guest) -> Iterator[Row]:
    """the elapsed times of diff --run, beside hyperfine's, on this machine"""
    subprocess.run(["make", "-sC", TOP, "user"], check=True)
    words = guest.folder / "words"
    words.write_text(random.Random(1).randbytes(1 << 20).hex(" "))
    file = shlex.quote(str(words))
    piped = (f"gzip -1 -c {file} | cksum", f"cat {file} | cksum")
    for pair in (Pair(("gzip -1", "sleep 0.1"), (f"gzip -1 -c {file}", "sleep 0.1")),
                 Pair(("gzip -1 | cksum", "cat | cksum"), piped, needs_shell=True),
                 Pair(("the first in sh -c", "the second in sh -c"),
                      (shlex.join(["sh", "-c", piped[0]]), shlex.join(["sh", "-c", piped[1]])))):
        yield from compare(pair, guest.folder / "hyperfine.json")
