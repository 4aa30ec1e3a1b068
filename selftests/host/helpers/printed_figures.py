# SPDX-License-Identifier: GPL-2.0
"""The figures in what pstat-read has printed, in any of its layouts."""
import csv
import json
import re
from dataclasses import dataclass, field
from typing import Any, Iterator, Optional

# What text calls the figures that the tests know.
TITLES = {
    "ipc": "IPC|insn per cycle", "retiring": "Retiring|Ret%", "read_mib": "Read MiB(?!/s)",
    "bad_speculation": "Bad Speculation|Bad%", "frontend_bound": "Frontend Bound|FE%",
    "backend_bound": "Backend Bound|BE%", "fetch_latency": "Fetch Latency|FLat%",
    "cpus_utilized": "CPUs utilized|CPUs(?! util)",
    "memory_bound": "Memory Bound|Mem%", "tma_divider": "Divider|tma_divider",
}
READS = "data_read|cas_count_read"
# The keys of a flat record that are no figures.
LABELS = re.compile("time|duration|pid|tid|comm|thread|cgroup|cpus?|core|cluster|cache|socket|node|"
                    "channel|pmu|doubtful|gap|phase.*|traffic_basis|.*_stddev")
NUMBER = r"-?\d[\d,]*\.?\d*"


@dataclass
class Record:
    line: str
    owner: str
    pmu: str
    cells: dict[str, Optional[float]] = field(default_factory=dict)
    marked: set[str] = field(default_factory=set)

    def is_empty(self) -> bool:
        """As that of a CPU, or a kind of core, on which a task has not run."""
        return self.cells.get("ipc") is None and self.cells.get("retiring") is None


def pmu_in(text: str) -> str:
    found = re.search("(?:cpu_|  )(core|atom)", text)
    return f"cpu_{found[1]}" if found else ""


def flat_record(values: dict[str, Any]) -> Record:
    owner = f"{values.get('comm')} {values.get('cgroup')}"
    record = Record(str(values), owner, values.get("pmu", ""))
    for key, value in values.items():
        if not LABELS.fullmatch(key):
            record.cells[key.removesuffix(":u")] = None if value in (None, "") else float(value)
    record.marked = set(record.cells) if values["doubtful"] in (True, "1") else set()
    return record


def event_row(line: str) -> Record:
    """One of perf's rows, as text, CSV or JSON. A figure stands right before its title."""
    record = Record(line, line, pmu_in(line))
    for name, title in TITLES.items():
        found = re.search(rf'(-?\d+\.\d+)(?:%?\?? +|,|, "metric-unit" : ")(?:{title})', line)
        if found:
            record.cells[name] = float(found[1])
    found = re.search(rf'(\d+\.\d+)\W+(?:unit\W+)?MiB\W.*(?:{READS})', line)
    if found:
        record.cells["read_mib"] = float(found[1])
    record.marked = set(record.cells) if re.search(r"doubtful|\d%?\?", line) else set()
    return record


def add_cell(record: Record, name: str, word: str, line: str) -> None:
    found = re.search(NUMBER, word)
    record.cells[name] = float(found[0].replace(",", "")) if found else None
    if "?" in word or re.search("doubtful|too brief", line):
        record.marked.add(name)


def text_records(text: str) -> Iterator[Record]:
    """A table's figure ends where its title does. A tree has a heading, and titles on the left."""
    ends: dict[str, int] = {}
    tree = Record("", "", "")
    for line in re.sub(r"\x1b\[\d*m|\r", "", text).splitlines():
        record = Record(line, line, pmu_in(line))
        if re.match(r"# +time ", line):
            ends = {name: found.end() for name, title in TITLES.items()
                    if (found := re.search(title, line))}
        elif line.endswith(":"):
            yield tree
            tree = record
        elif " # " in line or "<not" in line:
            yield event_row(line)
        elif re.match(r" *(\d+\.\d{3}|summary) ", line) and " read " not in line:
            for name, end in ends.items():
                word = [each[0] for each in re.finditer(r"\S+", line)
                        if each.start() < end <= each.end() + 1]
                add_cell(record, name, word[0] if word else "", line)
            yield record
        elif not re.search("bottleneck|verdict", line):
            for name, title in TITLES.items():
                if found := re.match(rf"\W*(?:{title}) +(\S+)", line):
                    add_cell(tree, name, found[1], line)
    yield tree


def read_records(text: str, output: str) -> list[Record]:
    lines = text.splitlines()
    if output == "csv-table":
        return [flat_record(values) for values in csv.DictReader(lines, strict=True)]
    if output == "json-table":
        return [flat_record(json.loads(line)) for line in lines]
    if output in ("csv", "json"):
        records = [event_row(line) for line in lines if output == "csv" or json.loads(line)]
    else:
        records = list(text_records(text))
    # As in perf, an event's further figures have rows that do not name it, nor its cgroup.
    for above, record in zip(records, records[1:]):
        if re.search(r'(^|,),,,,,|^[^"]{0,50}? {40,}#', record.line) or (
                output == "json" and "event" not in json.loads(record.line)):
            record.owner, record.pmu = above.owner, record.pmu or above.pmu
    return records
