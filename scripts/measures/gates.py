# SPDX-License-Identifier: GPL-2.0
"""What the CI job of Documentation/comparing.rst makes of changes planted in a real program.

That program is the reader itself, as it imports perf's CSV.
"""

import json
import multiprocessing
import os
import random
import re
import shlex
import shutil
import statistics
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from .guest import TOP, Guest, Row
from .profiles import READER

SECONDS = 0.05
LIMIT = 1.05
MAX_TIME = 120
JOB = ["--by", "function", "--max-time", str(MAX_TIME), "--fail-if", "elapsed>+5%"]
PLANTED, SOURCE = "scopes_add_up", "core/scope.c"
EVENTS = ("cycles", "instructions", "branches", "branch-misses", "data_reads", "data_writes")


class Job(NamedTuple):
    status: int
    seconds: float
    finding: dict[str, Any]
    changed: list[str]  # the functions whose change is beyond the noise


class Program:
    """A copy of the reader's source, and an input that takes it SECONDS."""

    def __init__(self, folder: Path) -> None:
        subprocess.run(["make", "-sC", TOP, "user"], check=True)
        self.folder = folder / "program"
        for part in ("user", "include"):
            shutil.copytree(TOP / part, self.folder / part, dirs_exist_ok=True)
        self.input = self.folder / "perf.csv"
        self.base = self.build("base", 0)
        self.write_input(2000)
        self.write_input(round(2000 * SECONDS / self.time(self.base)))

    def write_input(self, intervals: int) -> None:
        rng = random.Random(1)
        self.input.write_text("".join(
            f"{tick / 100:.9f},{rng.randrange(10 ** 7)},,{event},10000000,100.00,,\n"
            for tick in range(1, intervals + 1) for event in EVENTS))

    def build(self, name: str, steps: int) -> str:
        """Its command. The function gets a loop of so many steps, on a line of its own."""
        loop = f'\n\tfor (long i = 0; i < {steps}; i++) __asm__ volatile("" : "+r" (i));'
        text, found = re.subn(rf"^void {PLANTED}\([^{{]*{{", r"\g<0>" + loop * bool(steps),
                              (TOP / "user" / SOURCE).read_text(), flags=re.MULTILINE)
        assert found == 1, f"{SOURCE} has no {PLANTED}()"
        (self.folder / "user" / SOURCE).write_text(text)
        subprocess.run(["make", "-sC", self.folder / "user"], check=True)
        (self.folder / name).mkdir(exist_ok=True)
        reader = shutil.copy(self.folder / "user/pstat-read", self.folder / name / name)
        return shlex.join([str(reader), "report", "-x,", str(self.input)])

    def times(self, commands: list[str], runs: int) -> list[dict[str, Any]]:
        export = self.folder / "hyperfine.json"
        subprocess.run(["hyperfine", "--shell=none", "--warmup", "1", "--runs", str(runs),
                        "--export-json", export, *commands], capture_output=True, check=True)
        results: list[dict[str, Any]] = json.loads(export.read_text())["results"]
        return results

    def time(self, command: str) -> float:
        return float(self.times([command], 10)[0]["median"])

    def excess(self, command: str) -> float:
        return statistics.median(self.time(command) / self.time(self.base) for _ in range(7)) - 1

    def slower(self, part: float) -> tuple[str, float]:
        """A build that takes about this part longer, and what hyperfine finds that to be."""
        steps = 20000
        for _ in range(8):
            command = self.build("slower", steps)
            excess = self.excess(command)
            if abs(excess / part - 1) < 0.08:
                break
            steps = round(steps * part / max(excess, part / 2))
        return command, excess


def job(old: str, new: str) -> Job:
    start = time.monotonic()
    done = subprocess.run([READER, "diff", "--run", "-j", *JOB, old, new], capture_output=True,
                          text=True, check=False)
    rows = [json.loads(line) for line in done.stdout.splitlines()]
    assert rows, done.stderr
    return Job(done.returncode, time.monotonic() - start, rows[-1],
               [row["symbol"] for row in rows if row["kind"] == "function" and row["significant"]])


def come_and_go(seed: int) -> None:
    rng = random.Random(seed)
    while True:
        end = time.monotonic() + rng.uniform(0.1, 2)
        while time.monotonic() < end:
            pass
        time.sleep(rng.uniform(0.1, 2))


@contextmanager
def load() -> Iterator[None]:
    """A task for each CPU, which spins and sleeps by turns."""
    tasks = [multiprocessing.Process(target=come_and_go, args=(seed,), daemon=True)
             for seed in range(len(os.sched_getaffinity(0)))]
    for task in tasks:
        task.start()
    try:
        yield
    finally:
        for task in tasks:
            task.kill()


def beside_hyperfine(program: Program, new: str, nr: int) -> tuple[list[Job], int]:
    """Our jobs, and how often hyperfine's means are past the limit, given as long each time."""
    jobs, past, seconds = [], 0, SECONDS
    for _ in range(nr):
        jobs.append(job(program.base, new))
        old_mean, new_mean = (result["mean"] for result in program.times(
            [program.base, new], max(round(jobs[-1].seconds / seconds / 2), 2)))
        seconds = (old_mean + new_mean) / 2
        past += new_mean / old_mean > LIMIT
    return jobs, past


def duration(jobs: list[Job]) -> Row:
    return Row("  median s, beside --max-time", statistics.median(one.seconds for one in jobs),
               MAX_TIME, digits=1)


def naming_it(jobs: list[Job]) -> int:
    return sum(one.finding["symbol"] == PLANTED for one in jobs)


def gate(guest: Guest) -> Iterator[Row]:
    """how often the CI job fails beside a load that comes and goes, and hyperfine's means would"""
    program = Program(guest.folder)
    slower, excess = program.slower(0.1)
    same = program.build("same", 0)
    yield Row("% that is planted, beside what was meant", 100 * excess, 10, digits=1)
    with load():
        jobs, theirs = beside_hyperfine(program, slower, 20)
        tripped = sum(one.status == 3 for one in jobs)
        yield Row("10% slower: of 20 jobs trip, beside hyperfine", tripped, theirs)
        yield Row("  beside all 20", tripped, 20, target=0.95, at_least=True)
        yield Row("  pass, beside all 20", sum(not one.status for one in jobs), 20, target=0)
        yield Row("  name the function first", naming_it(jobs), 20)
        yield duration(jobs)
        jobs, theirs = beside_hyperfine(program, same, 40)
        failed = sum(bool(one.status) for one in jobs)
        yield Row("the same: of 40 jobs fail, beside hyperfine", failed, theirs)
        yield Row("  beside all 40", failed, 40, target=0.025)
        yield Row("  have a changed function", sum(bool(one.changed) for one in jobs), 40,
                  target=0.05)
        yield duration(jobs)


def naming(guest: Guest) -> Iterator[Row]:
    """how often the CI job names a function in which 5% is planted, and one in the same build"""
    program = Program(guest.folder)
    slower, excess = program.slower(0.05)
    yield Row("% that is planted, beside what was meant", 100 * excess, 5, digits=1)
    jobs = [job(program.base, slower) for _ in range(20)]
    yield Row("jobs that name its function first, beside all", naming_it(jobs), 20, target=0.9,
              at_least=True)
    yield duration(jobs)
    same = program.build("same", 0)
    jobs = [job(program.base, same) for _ in range(40)]
    yield Row("the same build: jobs with a changed one, beside all",
              sum(bool(one.changed) for one in jobs), 40, target=0.05)
    yield duration(jobs)


def history(guest: Guest) -> Iterator[Row]:
    """the time that diff takes for a thousand recordings of ten runs"""
    subprocess.run(["make", "-sC", TOP, "user"], check=True)
    files = [guest.folder / f"{nr:04}.data" for nr in range(1000)]
    for file in files:
        subprocess.run([READER, "record", "-q", "-r10", "--label", file.stem, "-o", file, "true"],
                       capture_output=True, check=True)
    for flag in ("--markdown", "-j"):
        start = time.monotonic()
        subprocess.run([READER, "diff", flag, "--fail-if", "elapsed>+500%", *files],
                       capture_output=True, check=True)
        yield Row(f"ms for 1,000 files with {flag}, beside 2 s", 1e3 * (time.monotonic() - start),
                  2000, target=1)
