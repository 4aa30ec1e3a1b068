#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""Check one family against the kernel tree's pmu-events JSON.

Usage: pmu_events.py PMU_EVENTS_X86 FOLDER FAMILY_EVENTS PSTAT_READ

Each encoding gets random counts. Python evaluates the JSON's own formulas on
them. pstat-read replays a recording in which each of its events has the counts
of its encoding, so a wrong encoding fails as a wrong formula does.
"""
import csv
import json
import pathlib
import random
import re
import subprocess
import sys
from typing import Any

ROUNDS = 60
CYCLES, INSTRUCTIONS, ANY_THREAD = 0x3C, 0xC0, 1 << 21
LEVEL1 = ["retiring", "bad_speculation", "frontend_bound", "backend_bound"]
LEVEL2 = ["heavy_operations", "light_operations", "branch_mispredict", "machine_clears",
          "fetch_latency", "fetch_bandwidth", "memory_bound", "core_bound"]
# The JSON gives the fixed counters pseudo-encodings.
FIXED = {"cpu_clk_unhalted.thread": CYCLES, "inst_retired.any": INSTRUCTIONS,
         "cpu_clk_unhalted.thread_any": CYCLES | ANY_THREAD}
# What general counters give for the metrics register's events, by Intel's descriptions of them.
WITHOUT_REGISTER = {
    "TOPDOWN.SLOTS": "TOPDOWN.SLOTS_P",
    "topdown_retiring": "UOPS_RETIRED.SLOTS",
    "topdown_fe_bound": "IDQ_UOPS_NOT_DELIVERED.CORE",
    "topdown_be_bound": "TOPDOWN.BACKEND_BOUND_SLOTS",
    "topdown_bad_spec": "TOPDOWN.SLOTS - topdown_retiring - topdown_fe_bound - topdown_be_bound",
    "topdown_heavy_ops": "UOPS_RETIRED.HEAVY",
    "topdown_br_mispredict": "TOPDOWN.BR_MISPREDICT_SLOTS",
    "topdown_fetch_lat": "6 * IDQ_BUBBLES.CYCLES_0_UOPS_DELIV.CORE",
    "topdown_mem_bound": "TOPDOWN.MEMORY_BOUND_SLOTS"}

Cpu = tuple[str, int, int]
Event = tuple[str, int, float]  # name, encoding, scale


class Family:
    """One folder of JSON."""

    def __init__(self, folder: pathlib.Path) -> None:
        self.metrics: dict[str, str] = {}
        self.encodings: dict[str, int] = {}
        for path in folder.glob("*.json"):
            for entry in json.loads(path.read_text(encoding="utf-8")):
                if "MetricName" in entry:
                    self.metrics[entry["MetricName"]] = entry["MetricExpr"]
                elif "EventName" in entry and "Unit" not in entry:
                    self.encodings[entry["EventName"].lower()] = encode(entry)
        self.encodings.update(FIXED)
        if folder.name == "graniterapids" and "tma_retiring" not in self.metrics:
            self.metrics = Family(folder.with_name("sapphirerapids")).metrics
        self.guest = "topdown.slots_p" in self.encodings
        if self.guest:
            self.do_without_register()
        self.intel = "tma_retiring" in self.metrics
        if folder.name.startswith("haswell"):
            self.mend_haswell()

    def do_without_register(self) -> None:
        """A remainder of level 2 is not held at 0: pstat-read marks one that is below it."""
        self.metrics = {name: formula.replace("\\-", "_").replace("max(0, ", "(")
                        for name, formula in self.metrics.items()} | WITHOUT_REGISTER

    def mend_haswell(self) -> None:
        """Move the parenthesis that leaves the case without SMT a bare denominator."""
        found = re.fullmatch(r"\((\(min.*?\.SB\) / )(\(.*) \* tma_backend_bound",
                             self.metrics["tma_memory_bound"])
        assert found, "Haswell's tma_memory_bound has changed"
        self.metrics["tma_memory_bound"] = f"{found[1]}({found[2]} * tma_backend_bound"

    def evaluate(self, name: str, counts: dict[int, int], smt: bool) -> float:
        def value(word: str, cmask: int = 0) -> float:
            if word in self.metrics:
                return self.evaluate(word, counts, smt)
            return counts[self.encodings[word.lower()] | cmask << 24]

        def translate(found: re.Match[str]) -> str:
            if found[1]:
                return f"value('{found[1]}', {found[2]})"
            known = {"#SMT_on": str(smt), "#core_wide": "1", "if": "if", "else": "else",
                     "min": "min", "max": "max", "d_ratio": "d_ratio"}
            return known.get(found[0], f"value('{found[0]}')")

        python = re.sub(r"cpu@([\w.]+)\\,cmask\\=(\d)@|#?[A-Za-z_][\w.]*", translate,
                        self.metrics[name])
        return float(eval(python, {"value": value, "d_ratio": lambda a, b: a / b}))

    def shares(self, counts: dict[int, int], smt: bool) -> dict[str, float]:
        if not self.intel:
            return {name: self.evaluate(name, counts, smt) for name in LEVEL1 + ["smt_contention"]}
        return {name: self.evaluate("tma_" + name.replace("mispredict", "mispredicts"), counts, smt)
                for name in LEVEL1 + LEVEL2}

    def common_events(self, smt: bool) -> list[Event]:
        """The events that pstat-read takes from the kernel, with the scales in sysfs."""
        if self.guest:
            return []
        if not self.intel:
            return [("cycles", self.encodings["ls_not_halted_cyc"], 1)]
        suffix, scale = ("_any", 2) if smt else ("", 4)
        return [(name, self.encodings[event], factor) for name, event, factor in [
            ("cycles", "cpu_clk_unhalted.thread", 1),
            ("instructions", "inst_retired.any", 1),
            ("topdown-total-slots", "cpu_clk_unhalted.thread" + suffix, scale),
            ("topdown-slots-issued", "uops_issued.any", 1),
            ("topdown-slots-retired", "uops_retired.retire_slots", 1),
            ("topdown-fetch-bubbles", "idq_uops_not_delivered.core", 1),
            ("topdown-recovery-bubbles", "int_misc.recovery_cycles" + suffix, scale)]]


def encode(entry: dict[str, str]) -> int:
    def field(key: str) -> int:
        return int(entry.get(key, "0").split(",")[0], 0)

    code = field("EventCode")
    return (code & 0xFF | field("UMask") << 8 | field("EdgeDetect") << 18 |
            field("AnyThread") << 21 | field("Invert") << 23 | field("CounterMask") << 24 |
            code >> 8 << 32)


class Counts(dict[int, int]):
    """Each encoding's count, drawn when first asked for.

    They range widely enough to take both sides of every min() and if.
    """

    def __missing__(self, encoding: int) -> int:
        self[encoding] = int(10 ** random.uniform(7.5, 9))
        return self[encoding]


def zen4_models(tree: pathlib.Path) -> set[int]:
    """The models that the kernel itself takes for Zen 4."""
    source = (tree / "arch/x86/kernel/cpu/amd.c").read_text(encoding="utf-8")
    cases = source.split("cap(X86_FEATURE_ZEN4)")[0].rsplit("break;", 1)[1]
    return {model for first, last in re.findall(r"case (\w+) \.\.\. (\w+):", cases)
            for model in range(int(first, 0), int(last, 0) + 1)}


def models_of(root: pathlib.Path, folder: str) -> list[Cpu]:
    """As in perf, the first line of the map that matches a CPU decides.

    Its last line for AMD's family 0x19 also takes in models that are not Zen 4.
    """
    with open(root / "mapfile.csv", encoding="utf-8") as file:
        rows = [(re.compile(row[0].replace("[:xdigit:]", "0-9A-F")), row[2])
                for row in list(csv.reader(file))[1:]]

    zen4 = zen4_models(root.parents[4])

    def matches(cpu: Cpu, stepping: int) -> bool:
        name = f"{cpu[0]}-{cpu[1]}-{cpu[2]:X}"
        return folder == next((target for pattern, target in rows if pattern.fullmatch(name) or
                               pattern.fullmatch(f"{name}-{stepping:X}")), None)

    return [cpu for vendor, family in [("GenuineIntel", 6), ("AuthenticAMD", 25),
                                       ("AuthenticAMD", 26)]
            for cpu in ((vendor, family, model) for model in range(256))
            if (matches(cpu, 0) or matches(cpu, 7)) and (family != 25 or cpu[2] in zen4)]


def fnv(total: int, text: str) -> int:
    for byte in text.encode():
        total = (total ^ byte) * 0x01000193 & 0xFFFFFFFF
    return total


def recording(cpu: Cpu, smt: bool, guest: bool, events: list[Event], rounds: list[Counts]) -> str:
    header = json.dumps({
        "format": "pstat-recording", "version": 1, "request": "topdown", "cpu_vendor": cpu[0],
        "cpu_name": "", "cpu_family": cpu[1], "cpu_model": cpu[2], "smt": smt, "interval_ms": 1,
        "no_perf_metrics": guest, "whole_run": False, "runs": 1,
        "places": [{"cpu": 0, "socket": 0, "die": 0, "core": 0}],
        "events": [{"name": name, "meaning": name, "unit": "", "scale": float(scale), "head": i,
                    "twin": -1, "supported": True, "places": [0]}
                   for i, (name, _, scale) in enumerate(events)]}, separators=(",", ":"))
    lines = ["B 1 1 0"]
    for n in range(1, len(rounds) + 1):
        totals = [sum(counts[encoding] for counts in rounds[:n]) for _, encoding, _ in events]
        lines.append(f"I {n + 1} 1 {n} {n} 0 " + " ".join(f"{t} {n} {n} 0" for t in totals))
    lines += [f"E {len(lines) + 1} 1 0 0 0 0", f"F {len(lines) + 2} 1"]
    seed = fnv(0x811C9DC5, header)
    return header + "\n" + "".join(f"{line} {fnv(seed, line):08x}\n" for line in lines)


def output(command: list[str], text: str) -> list[str]:
    return subprocess.run(command, input=text, text=True, check=True,
                          stdout=subprocess.PIPE).stdout.splitlines()


def check(family: Family, cpu: Cpu, smt: bool, raw: list[Event], reader: str) -> None:
    rounds = [Counts() for _ in range(ROUNDS)]
    lines = output([reader, "report", "-j", "--metric-only", "-"],
                   recording(cpu, smt, family.guest, family.common_events(smt) + raw, rounds))
    for counts, line in zip(rounds, lines, strict=True):
        ours: dict[str, Any] = json.loads(line)
        for name, share in family.shares(counts, smt).items():
            # Within 0.05 points of its range, a share is in it.
            if -0.0005 <= share <= 1.0005:
                share = min(max(share, 0), 1)
            if abs(ours[name] - 100 * share) > 1e-6 * max(1, abs(share)):
                sys.exit(f"{cpu}, SMT {smt}: {name} is {ours[name]}, not {100 * share}")


def main(root: str, folder: str, family_events: str, reader: str) -> None:
    random.seed(folder)
    family = Family(pathlib.Path(root, folder))
    cpus = models_of(pathlib.Path(root), folder)
    assert cpus, "no model maps to " + folder
    tables = output([family_events], "".join("%s %d %d\n" % cpu for cpu in cpus))
    assert len(set(tables)) == 1 and tables[0], "some model has no events, or others"
    raw: list[Event] = [(name, int(config), 1)
                        for name, config in (word.split("=") for word in tables[0].split())]
    for name, encoding, _ in raw:
        assert family.encodings.get(name, encoding) == encoding, name + " is another event"
    for cpu in cpus[:5] + cpus[-1:]:
        for smt in (False, True):
            check(family, cpu, smt, raw, reader)


if __name__ == "__main__":
    main(*sys.argv[1:])
