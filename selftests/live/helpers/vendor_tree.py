#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""Give each event of a CPU's topdown tree its own rate, and work out the nodes by arithmetic.

This shares nothing with the reader or with perf but the kernel's pmu-events. It prints

    rate CONFIG:CONFIG1 FIRST SECOND [whole]    per microsecond, in the two loads of loads.txt
    node LEVEL NAME RIGHT PERF                  in percent: what is right, and what perf 6.12 gives

Documentation/testing.rst explains where the last two differ.
"""
import argparse
import json
import re
import zlib
from pathlib import Path
from typing import NamedTuple

LOADS = Path(__file__).resolve().parent.parent / "data/loads.txt"
TOKEN = re.compile(r"(?<![\w.])#?[A-Za-z](?:[\w.@]|\\[-,=])*")
KEYWORDS = {"if", "else", "min", "max", "d_ratio"}
LITERALS = {"#SMT_on", "#core_wide", "#has_pmem", "TSC", "duration_time"}

# Each term's field in the JSON, and its place in config.
TERMS = {"event": ("EventCode", 0), "umask": ("UMask", 8), "edge": ("EdgeDetect", 18),
         "any": ("AnyThread", 21), "inv": ("Invert", 23), "cmask": ("CounterMask", 24)}
ANY_THREAD = 1 << TERMS["any"][1]
# The shares in the metrics register, in its order. The first four are level 1.
METRICS = [f"topdown-{name}" for name in (
    "retiring bad-spec fe-bound be-bound heavy-ops br-mispredict fetch-lat mem-bound".split())]
# The JSON lacks these, or gives them codes that the kernel does not use.
KERNEL_EVENTS = {
    "inst_retired.any": {"event": 0xc0},
    "cpu_clk_unhalted.thread": {"event": 0x3c},
    "cpu_clk_unhalted.thread_any": {"event": 0x3c, "any": 1},
    **{name: {"umask": 0x80 + i} for i, name in enumerate(METRICS)}}

# Formulas in which "if #SMT_on else" takes in too much, and the edits that mend them.
CORRECTIONS = {
    ("haswell", "tma_memory_bound"): [(r"\) if #SMT_on", " if #SMT_on"), (r"\) \* ", ")) * ")],
    ("haswell", "tma_ports_utilization"): [("^", "("), (r"(?= - RESOURCE_STALLS.SB - )", ")")],
    **{("haswell", f"tma_ports_utilized_{n}"): [(r"( / \w+)\)$", r")\1")] for n in range(3)}}


class Event(NamedTuple):
    config: int
    config1: int

    def hardware(self) -> "Event":
        """What happens on the core, whichever of its threads are counted."""
        return Event(self.config & ~ANY_THREAD, self.config1)


class Rate(NamedTuple):
    loads: tuple[float, float]
    whole: bool


class Tree:
    """One folder of pmu-events."""

    def __init__(self, folder: Path) -> None:
        self.name = folder.name
        entries = [entry for path in sorted(folder.glob("*.json")) if "uncore" not in path.name
                   for entry in json.loads(path.read_bytes()) if isinstance(entry, dict)]
        self.events = {e["EventName"].lower(): e for e in entries if "EventName" in e}
        self.formulas = {e["MetricName"]: e["MetricExpr"] for e in entries if "MetricName" in e}
        self.levels = {e["MetricName"]: int(level[1]) for e in entries if (
            level := re.search(r"\b(?:Topdown|Pipeline)L(\d)", e.get("MetricGroup", "")))}

    def labels(self) -> list[str]:
        """The events in every branch of every node's formula, and instructions."""
        names = list(self.levels)
        for name in names:
            names += set(TOKEN.findall(self.formulas.get(name, ""))).difference(names)
        events = set(names) - set(self.formulas) - KEYWORDS - LITERALS
        return sorted({*map(label_of, events), "inst_retired.any"})

    def encode(self, label: str, merged: bool) -> Event:
        """A term replaces the event's own, but perf merges the bits of the two."""
        name, *extras = label.split(",")
        entry = self.events.get(name, {})
        terms = dict(KERNEL_EVENTS.get(name) or {
            term: int(self.events[name].get(field, "0").split(",")[0], 0)
            for term, (field, _) in TERMS.items()})
        for extra in extras:
            term, _, value = extra.partition("=")
            terms[term] = int(value or "1", 0) | (terms.get(term, 0) if merged else 0)
        # AMD's event codes have four more bits.
        config = terms.get("event", 0) >> 8 << 32
        config |= sum((value & 0xff) << TERMS[term][1] for term, value in terms.items())
        return Event(config, int(entry.get("MSRValue", "0"), 0))

    def corrected(self, name: str) -> str:
        formula: str = self.formulas[name]
        for old, new in CORRECTIONS.get((self.name, name), []):
            formula, edits = re.subn(old, new, formula)
            if edits != 1:
                raise SystemExit(f"{name} is not the formula that was to be corrected")
        return formula


def label_of(token: str) -> str:
    return token.replace("\\", "").removeprefix("cpu@").removesuffix("@").lower()


def choose_rates(tree: Tree) -> dict[Event, Rate]:
    """Those of loads.txt, each moved by up to 2% so that no two are alike."""
    rows = [(re.compile(rf"(?:\w+:)?(?:{line.split()[0]})"), line.split()[1:])
            for line in LOADS.read_text().splitlines() if line and line[0] != "#"]
    rates: dict[Event, Rate] = {}
    taken: set[tuple[int, int]] = set()

    def vary(label: str, load: int, rate: str) -> float:
        per_ms = round(float(rate) * (980 + zlib.crc32(f"{load}{label}".encode()) % 4001 / 100))
        while (load, per_ms) in taken:
            per_ms += 1
        taken.add((load, per_ms))
        return per_ms / 1000

    for merged in (False, True):
        for label in tree.labels():
            event = tree.encode(label, merged).hardware()
            if event not in rates:
                text = f"{tree.name}:{label}{',merged' if merged else ''}"
                first, second, *whole = next(row for match, row in rows if match.fullmatch(text))
                rates[event] = Rate((vary(label, 0, first), vary(label, 1, second)), bool(whole))
    return rates


def evaluate(tree: Tree, rates: dict[Event, Rate], args: argparse.Namespace,
             as_perf: bool) -> dict[str, float]:
    """The value of every node, from the counts of all CPUs."""
    seconds = sum(args.seconds)
    # perf adds up the TSC of all CPUs, where the formulas want its frequency.
    values: dict[str, float] = {
        "#SMT_on": args.smt, "#core_wide": 1, "#has_pmem": 0, "duration_time": seconds,
        "TSC": args.tsc_mhz * 1e6 * seconds * (args.cpus if as_perf else 1)}

    def happened(label: str) -> float:
        event = tree.encode(label, merged=as_perf)
        rate = rates[event.hardware()]
        shared = args.smt and not rate.whole and not event.config & ANY_THREAD
        per_core = sum(per_us * 1e6 * time for per_us, time in zip(rate.loads, args.seconds))
        return float(per_core * args.cpus / (2 if shared else 1))

    def to_byte(labels: list[str]) -> int:
        return int(255 * sum(map(happened, labels)) / sum(map(happened, METRICS[:4])) + 0.5)

    def count(label: str) -> float:
        """The metrics register has 255ths. The board rounds level 1 as a running sum."""
        if label not in METRICS:
            return happened(label)
        i = METRICS.index(label)
        byte = to_byte(METRICS[:i + 1]) - to_byte(METRICS[:i]) if i < 4 else to_byte([label])
        return happened("topdown.slots") * byte / 255

    def compute(formula: str) -> float:
        text = TOKEN.sub(lambda t: t[0] if t[0] in KEYWORDS else f"value({t[0]!r})", formula)
        return float(eval(text, {"value": value, "d_ratio": lambda a, b: a / b if b else 0}))

    def value(name: str) -> float:
        if name not in values:
            values[name] = (count(label_of(name)) if name not in tree.formulas else
                            compute(tree.formulas[name] if as_perf else tree.corrected(name)))
        return values[name]

    return {name: 100 * value(name) for name in tree.levels}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path, help="a CPU's folder in pmu-events")
    parser.add_argument("--smt", type=int, choices=(0, 1), default=0)
    parser.add_argument("--cpus", type=int, default=1)
    parser.add_argument("--tsc-mhz", type=float, default=1000)
    parser.add_argument("--seconds", type=float, nargs=2, default=(1, 0),
                        help="how long each load runs")
    args = parser.parse_args()

    tree = Tree(args.folder)
    rates = choose_rates(tree)
    for event, rate in rates.items():
        print(f"rate {event.config:x}:{event.config1:x} {rate.loads[0]:.3f} {rate.loads[1]:.3f}",
              *["whole"] * rate.whole)
    right, perf = (evaluate(tree, rates, args, as_perf) for as_perf in (False, True))
    for name, level in sorted(tree.levels.items()):
        print(f"node {level} {name} {right[name]:.6f} {perf[name]:.6f}")


if __name__ == "__main__":
    main()
