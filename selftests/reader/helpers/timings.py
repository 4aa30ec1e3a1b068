#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""Usage: timings.py SEED RUNS NOISE <LINES

Write a recording of a command for each line, from Documentation/recording.rst alone. A line is
"FILE MS [JSON]". MS is the time of a run, or a list of each one's with commas between, and gets a
normal noise of NOISE percent. The JSON has further members of the header, or these:

  cpu        the ms of CPU time, which then has a tenth of the noise
  functions  the ms of some functions. 200 others share the rest, and all are sampled at 3 kHz
  status     of each run
  load       the fields of the last line
"""
import json
import random
import sys
from collections import Counter
from typing import Any

HZ = 3000
SAMPLED = {"name": "cpu-clock", "meaning": "cpu-clock", "unit": "msec", "scale": 1e-6, "head": 0,
           "twin": -1, "supported": True, "precision": "timer"}
SAMPLING = {"by": "function", "frequency": HZ, "events": [SAMPLED]}


def fnv(text: str, value: int = 0x811c9dc5) -> int:
    for byte in text.encode():
        value = (value ^ byte) * 0x01000193 & 0xffffffff
    return value


def event(index: int, name: str, unit: str, scale: float) -> dict[str, Any]:
    return {"name": name, "meaning": name, "unit": unit, "scale": scale, "head": index, "twin": -1,
            "supported": True}


def weights_of(functions: dict[str, float], ms: float) -> dict[str, float]:
    rest = ms - sum(functions.values())
    scale = sum(1 / rank for rank in range(1, 201))
    return functions | {f"other{rank}": rest / rank / scale for rank in range(1, 201)}


def symbol_lines(names: list[str]) -> list[str]:
    frames = (f"{3 + i} 0 1 2 {10 * (i + 1)} 0" for i in range(len(names)))
    return ["y 1 " + json.dumps(["shop", "/src/shop.c", *names]), "f 1 " + " ".join(frames),
            "k 1 " + " ".join(f"0 {i + 1}" for i in range(len(names)))]


def sample_line(rng: random.Random, weights: list[float], ns: int) -> str:
    counts = Counter(rng.choices(range(1, len(weights) + 1), weights, k=round(ns * HZ / 1e9)))
    stacks = sorted(counts)
    return f"s 0 {10 ** 9 // HZ} " + " ".join(
        f"{stack - before} {counts[stack]}" for before, stack in zip([0, *stacks], stacks))


def write(path: str, times: list[float], extra: dict[str, Any], rng: random.Random,
          noise: float) -> None:
    cpu, functions = extra.pop("cpu", None), extra.pop("functions", None)
    status, load = extra.pop("status", 0), extra.pop("load", "")
    weights = weights_of(functions, times[0]) if functions else {}
    header = json.dumps({
        "format": "pstat-recording", "version": 2, "writer": "2.0.0", "request": "events",
        "command": "./bench", "cpu_vendor": "GenuineIntel", "cpu_name": "Model", "cpu_family": 6,
        "cpu_model": 60, "smt": False, "interval_ms": 100, "whole_run": True, "runs": len(times),
        "store": "machine", "scaled": False, "per_task": True,
        "targets": [{"kind": "task", "counters": [[0, 1, 0], [1, 1, 0]]}],
        "events": [event(0, "task-clock", "msec", 1e-6), event(1, "page-faults", "", 1.0)],
        **({"sampling": SAMPLING} if weights else {}),
        **extra}, separators=(",", ":"))
    lines = []
    for run, ms in enumerate(times, 1):
        ns = round(1e6 * ms * rng.gauss(1, noise))
        used = round(1e6 * cpu * rng.gauss(1, noise / 10)) if cpu else ns
        own = ["B 0", *(symbol_lines(list(weights)) if weights and run == 1 else [])]
        own += [sample_line(rng, list(weights.values()), used)] if weights else []
        own += [f"I 1 {ns} 0 0 0 {used} {used} 0 0 0 {rng.randint(99, 101)} {used} 0 0 0",
                f"E {status} 1 {used} 0"]
        lines += [(run, line) for line in own]
    lines.append((len(times), f"F {load}"))
    seed = fnv(header)
    with open(path, "w", encoding="utf-8") as file:
        print(header, file=file)
        for number, (run, line) in enumerate(lines, 1):
            body = f"{line[0]} {number} {run}{line[1:]}".rstrip()
            print(f"{body} {fnv(body, seed):08x}", file=file)


def main() -> None:
    rng, runs, noise = random.Random(sys.argv[1]), int(sys.argv[2]), float(sys.argv[3]) / 100
    for line in sys.stdin:
        path, ms, *rest = line.split(maxsplit=2)
        times = [float(one) for one in ms.split(",")]
        write(path, times if "," in ms else times * runs, json.loads(rest[0]) if rest else {}, rng,
              noise)


main()
