#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""Usage: whole_catalog.py KSRC ARCH COUNTERS READER...

Try every event and metric of pmu-events/arch/ARCH on lib/sysfs.sh's machine, and print a line
for each cause of failure: "FOLDER: CAUSE (how many)".

A core's formats are those of its driver. A device's are made up and wide, as they differ from
one model to the next. A term or an alias is there only if the kernel's drivers have its name.
"""

import collections
import importlib
import json
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

PMUS = Path("/sys/bus/event_source/devices")
CPUS = Path("/sys/devices/system/cpu")
BATCH = 900
# Finding one takes several runs, so a reader that fails on everything must not be tried on it all.
MAX_FAULTS = 400

INTEL = {"event": "config:0-7", "umask": "config:8-15", "edge": "config:18", "any": "config:21",
         "inv": "config:23", "cmask": "config:24-31", "offcore_rsp": "config1:0-63",
         "ldlat": "config1:0-15", "frontend": "config1:0-23"}
AMD = {"event": "config:0-7,32-35", "umask": "config:8-15", "edge": "config:18",
       "inv": "config:23", "cmask": "config:24-31"}
ARM = {"event": "config:0-15"}
# From Lunar Lake on, the umask has a second byte.
WIDE_UMASK = {"lunarlake", "arrowlake", "pantherlake", "novalake", "clearwaterforest"}


class Pmu(NamedTuple):
    type: int
    formats: dict[str, str]


def put(path: Path, text: object) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"{text}\n")


def example_of(pattern: str) -> str:
    """A text that one of the mapfile's patterns matches: the last choice of each."""
    text = re.sub(r"\((?:[^()]*\|)?([^()|]*)\)", r"\1", pattern).replace(".*", "")
    text = text.replace("[[:xdigit:]]+", "A0").replace("[[:xdigit:]]", "1")
    return re.sub(r"\[[^]]*(.)\]", r"\1", text)


def encode(terms: str, formats: dict[str, str]) -> tuple[int, int]:
    words = {"config": 0, "config1": 0}
    for name, _, text in (term.partition("=") for term in terms.split(",")):
        if name == "period":
            continue
        # That is what jevents.py makes of an MSRIndex without a value.
        value = 0 if text == "None" else int(text, 0)
        word, ranges = formats.get(name, f"{name}:0-63").split(":")
        for low, _, high in (part.partition("-") for part in ranges.split(",")):
            width = int(high or low) - int(low) + 1
            words[word] = words.get(word, 0) | (value & (1 << width) - 1) << int(low)
            value >>= width
    return words["config"], words["config1"]


class Walk:
    def __init__(self, source: Path, arch: str, counters: Path, reader: list[str]) -> None:
        self.arch = source / "tools/perf/pmu-events/arch" / arch
        self.counters = counters
        self.reader = reader
        self.faults: collections.Counter[str] = collections.Counter()
        self.pmus: dict[str, Pmu] = {}
        self.tried: collections.Counter[str] = collections.Counter()
        sys.dont_write_bytecode = True
        sys.path.insert(0, str(self.arch.parent.parent))
        self.jevents = importlib.import_module("jevents")
        if arch == "arm64":
            self.jevents.preprocess_arch_std_files(str(self.arch))
        drivers = source / ("drivers/perf" if arch == "arm64" else "arch/x86/events")
        self.kernel_words = {word for path in drivers.rglob("*.c")
                             for word in re.findall(r"[\w-]+", path.read_text())}
        self.arm_events = re.findall(r"ARMV8_EVENT_ATTR\((\w+),",
                                     (source / "drivers/perf/arm_pmuv3.c").read_text())

    def add_pmu(self, name: str, formats: dict[str, str], **files: object) -> None:
        kind = 4 if name in ("cpu", "cpu_core") else 10 + len(self.pmus)
        self.pmus[name] = Pmu(kind, formats)
        put(PMUS / name / "type", kind)
        for file, text in files.items():
            put(PMUS / name / file, text)
        for term, bits in formats.items():
            put(PMUS / name / "format" / term, bits)

    def add_cpu(self, cpu: str, folder: str, units: set[str]) -> None:
        shutil.rmtree(PMUS, ignore_errors=True)
        self.pmus = {}
        if cpu.startswith("0x"):
            put(Path("/proc/cpuinfo"), "processor\t: 0")
            put(CPUS / "cpu0/regs/identification/midr_el1", cpu)
            self.add_pmu("armv8_pmuv3_0", ARM, cpus="0-5", **{"caps/slots": 8})
            return
        vendor, family, model, *stepping = cpu.split("-")
        put(Path("/proc/cpuinfo"),
            f"vendor_id\t: {vendor}\ncpu family\t: {family}\nmodel\t\t: {int(model, 16)}\n"
            f"model name\t: Made up @ 2.00GHz\nstepping\t: {int([*stepping, '0'][0], 16)}")
        formats = dict(AMD if "AMD" in vendor else INTEL)
        if folder in WIDE_UMASK:
            formats["umask"] += ",40-47"
        hybrid = sorted(unit for unit in units if unit.startswith("cpu_"))
        for name in hybrid:
            self.add_pmu(name, formats, cpus="0-5")
        if not hybrid:
            self.add_pmu("cpu", formats)

    def add_device(self, unit: str, entries: list[Any], formulas: str) -> None:
        own = [entry for entry in entries if entry.pmu == unit]
        terms = {term.partition("=")[0] for entry in own if entry.name
                 for term in entry.event.split(",")}
        terms |= set(re.findall(r"[,@](\w+)=", formulas)) | {"event", "umask"}
        formats = {"event": "config:0-15", "umask": "config:16-55"}
        for term in sorted(terms & self.kernel_words - {"config", "config1", "period", *formats}):
            formats[term] = "config2:0-63"
        # The terms that are not alone in their word are laid out so that each can be told.
        formats.update({term: f"config1:{12 * n}-{12 * n + 11}" for n, term in enumerate(
            ("ch_mask", "fc_mask", "rdwrmask", "eventid", "type")) if term in formats})
        name = unit.replace(",", "1_") + ("" if unit[-1].isdigit() else
                                          "0" if re.search("ddr|,", unit) else "_0")
        compat = next((entry.compat for entry in own if entry.compat), "")
        self.add_pmu(name, formats, cpumask=0, identifier=example_of(compat))
        self.pmus[unit] = self.pmus[name]

    def add_aliases(self, formulas: str) -> None:
        """The events that formulas expect in sysfs, where a driver has them."""
        cores = [name for name in self.pmus if re.match("cpu|armv8", name)]
        named = set(re.findall(r"(\w+)@([a-z][\w-]*)[@,]", formulas))
        named |= {(core, word) for core in cores
                  for word in re.findall(r"(?<![\w@#.,=-])[a-z][\w-]*", formulas + " slots")
                  if re.match("topdown-|slots|cycles-|(tx|el)-", word) and core != "cpu_atom"}
        if self.arch.name == "arm64":
            named |= {(cores[0], word.lower()) for word in re.findall(r"\w+", formulas)
                      if word.lower() in self.arm_events}
        for pmu, alias in sorted(named | ({("msr", "tsc")} if "TSC" in formulas else set())):
            if alias in self.kernel_words:
                if pmu not in self.pmus:
                    self.add_pmu(pmu, {"event": "config:0-63"})
                put(PMUS / pmu / "events" / alias, "config=0xfff")

    def run(self, *flags: str) -> subprocess.CompletedProcess[str]:
        (self.counters / "details").write_text("")
        return subprocess.run([*self.reader, "-C", "0", "--log-fd", "1", *flags, "true"],
                              capture_output=True, text=True, check=False)

    def try_events(self, folder: str, unit: str, events: list[Any]) -> None:
        core = unit == "default_core"
        pmu = next(iter(self.pmus.values())) if core else self.pmus[unit]
        done = self.run("-q", "-e", ",".join(
            f"{unit}/{event.name}/" if unit.startswith("cpu_") else event.name for event in events))
        if done.returncode and len(events) > 1:
            self.try_events(folder, unit, events[:len(events) // 2])
            self.try_events(folder, unit, events[len(events) // 2:])
        elif done.returncode:
            self.faults[f"{folder}: {done.stderr.strip().removeprefix('pstat-read: ')}"] += 1
        else:
            lines = map(str.split, (self.counters / "details").read_text().splitlines())
            opened = [(int(line[2], 16), int(line[3], 16)) for line in lines
                      if int(line[1]) == pmu.type]
            assert len(opened) == len(events), (folder, unit, len(opened), len(events))
            for event, configs in zip(events, opened):
                if configs != encode(event.event, pmu.formats):
                    self.faults[f"{folder}: {event.name} opens {configs[0]:#x}"] += 1

    def try_metrics(self, folder: str, names: dict[str, str]) -> None:
        faults: dict[str, str] = {}
        for smt in (0, 1) if self.arch.name == "x86" else (0,):
            put(CPUS / "smt/active", smt)
            done = self.run("-j", "--metric-only", "-M", "Everything")
            keys = {key for line in done.stdout.splitlines() for key in json.loads(line)}
            for line in done.stderr.splitlines():
                name, _, cause = line.removeprefix("pstat-read: cannot count the metric ") \
                    .partition(": ")
                faults[name] = re.sub("^[^ ]+R is a sampled", "it needs a sampled", cause)
            for name, groups in names.items():
                # Those of levels 1 and 2 have other keys, and are named above if they fail.
                renamed = re.search("(?i)(Topdown|Pipeline)L[12]", groups) and "retiring" in keys
                if name not in keys and not renamed:
                    faults.setdefault(name, f"{name} is not counted")
        self.faults.update(f"{folder}: {cause}" for cause in faults.values())

    def try_folder(self, cpu: str, folder: str) -> None:
        paths = sorted((self.arch / folder).glob("*.json"))
        entries = [entry for path in paths if not path.name.endswith("metricgroups.json")
                   for entry in self.jevents.read_json_events(str(path), "")]
        formulas = " ".join(entry.get("MetricExpr", "") for path in paths + sorted(
            self.arch.glob("*.json")) for entry in lists_of(path)).replace("\\", "")
        units = {entry.pmu for entry in entries if entry.name or entry.compat}
        self.add_cpu(cpu, folder, units)
        for unit in sorted(units - {"default_core", *self.pmus}):
            # A unit such as uncore_cbox_0 is the first PMU of another.
            if unit not in self.pmus:
                self.add_device(unit, entries, formulas)
        for unit in sorted(units):
            # Of two entries with one name, the first counts.
            events = list({entry.name: entry for entry in reversed(entries)
                           if entry.name and entry.pmu == unit}.values())
            self.tried["events"] += len(events)
            for start in range(0, len(events), BATCH):
                self.try_events(folder, unit, events[start:start + BATCH])
        names = {entry.metric_name.lower(): entry.metric_group or ""
                 for entry in entries if entry.metric_name}
        if names:
            self.add_aliases(formulas)
            with_group(self.arch, paths)
            self.try_metrics(folder, names)
            for path in paths:
                link(self.arch, path)
        self.tried.update(folders=1, metrics=len(names))

    def folders(self) -> Iterator[tuple[str, str]]:
        rows = [line.split(",") for line in (self.arch / "mapfile.csv").read_text().splitlines()
                if line.endswith(",core")]
        yield from ((example_of(cpu), folder) for folder, cpu in
                    {row[2]: row[0] for row in rows}.items())
        # A board's devices are found on any CPU, also on one that has no row.
        for path in sorted(self.arch.glob("*/*/sys")):
            yield "0x00000000ff0f0000", str(path.relative_to(self.arch))


def lists_of(path: Path) -> list[dict[str, str]]:
    entries = json.loads(path.read_text())
    return entries if isinstance(entries, list) else []


def copy_of(arch: Path, path: Path) -> Path:
    copy = Path(os.environ["PSTAT_CATALOG"]) / path.relative_to(arch.parent)
    copy.parent.mkdir(parents=True, exist_ok=True)
    copy.unlink(missing_ok=True)
    return copy


def link(arch: Path, path: Path) -> None:
    copy_of(arch, path).symlink_to(path)


def with_group(arch: Path, paths: list[Path]) -> None:
    """Put the metrics of these files into one more group, so that one run tries them all."""
    standard = {entry["MetricName"]: entry for path in arch.glob("*.json")
                for entry in lists_of(path) if "MetricName" in entry}
    for path in paths:
        entries = lists_of(path)
        metrics = [e for e in entries if "MetricName" in e or e.get("ArchStdEvent") in standard]
        for entry in metrics:
            whole = {**standard.get(entry.get("ArchStdEvent", ""), {}), **entry}
            entry["MetricGroup"] = whole.get("MetricGroup", "") + ";Everything"
        if metrics:
            copy_of(arch, path).write_text(json.dumps(entries))


def main() -> None:
    walk = Walk(Path(sys.argv[1]), sys.argv[2], Path(sys.argv[3]), sys.argv[4:])
    for path in [*walk.arch.rglob("*.json"), walk.arch / "mapfile.csv"]:
        link(walk.arch, path)
    for cpu, folder in walk.folders():
        walk.try_folder(cpu, folder)
        if walk.faults.total() > MAX_FAULTS:
            sys.exit(f"too many faults, such as {walk.faults.most_common(1)}")
    for fault, count in walk.faults.items():
        print(f"{fault} ({count})")
    print(", ".join(f"{walk.tried[what]} {what}" for what in ("folders", "events", "metrics")),
          file=sys.stderr)


if __name__ == "__main__":
    main()
