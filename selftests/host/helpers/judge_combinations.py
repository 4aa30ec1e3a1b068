#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""Usage: judge_combinations.py TABLE FOLDER BOARD SOCKETS

Hold what combinations-guest has left in FOLDER against the board's figures. Print a line for each
row, with its number and command. It begins with

    right    each figure is the board's or is marked, and those that it asks for are there
    marked   the same, but one of those is there only as doubtful
    refused  with a reason that the table has for it
    off      a figure is not the board's
    wrong    anything else
"""
import re
import sys
from pathlib import Path
from typing import Iterator

from choose_combinations import Row, pairs_of, read_table, reasons
from printed_figures import Record, read_records

# From selftests/board/models.c, and the divider from combinations-guest.
BIG = {"ipc": 1.1, "retiring": 31, "bad_speculation": 7, "frontend_bound": 17, "backend_bound": 45,
       "fetch_latency": 11, "memory_bound": 30, "tma_divider": 2}
SMALL = {"ipc": 0.8, "retiring": 20, "bad_speculation": 10, "frontend_bound": 30,
         "backend_bound": 40}
LEVEL1 = {"retiring", "bad_speculation", "frontend_bound", "backend_bound"}
LEVEL2 = LEVEL1 | {"fetch_latency", "memory_bound"}
DUE = {"default": LEVEL1 | {"ipc"}, "events": {"ipc"}, "filter": {"ipc"}, "detailed": {"ipc"},
       "metrics": {"frontend_bound", "ipc"}, "level1": LEVEL1, "level2": LEVEL2,
       "level3": LEVEL2 | {"tma_divider"}}
# An interval or a phase has none of these.
SIZES = {"max_rss_mib", "io_read_mib", "io_write_mib"}
OF_SOCKET = re.compile("(read|write|total)_mib|mib_per_s|.*data_(read|write).*|.*cas_count.*")


def lists_owners(row: Row) -> bool:
    return "by" in row["target"] or row["scope"] == "thread"


def is_near(name: str, value: float, expected: float) -> bool:
    """A figure is unmarked while its counts' times are within 2% of each other.

    Bad Speculation and Backend Bound can be what the other shares leave of 100%.
    """
    whole = 100 if name in ("bad_speculation", "backend_bound") else expected
    return abs(value - expected) <= 0.02 * whole + (0.01 if name == "ipc" else 0.1)


def wrong_figures(record: Record, hybrid: bool) -> Iterator[str]:
    cores = [SMALL] if record.pmu == "cpu_atom" else [BIG]
    if hybrid and not record.pmu:
        cores.append(SMALL)
    for name, value in record.cells.items():
        known = [core[name] for core in cores if name in core]
        if value is not None and known and len(known) == len(cores) and name not in record.marked \
                and not any(is_near(name, value, each) for each in known):
            yield f"{name} is {value} in: {record.line}"


def blank_cells(record: Record, records: list[Record], hybrid: bool) -> Iterator[str]:
    """A cell may be blank if it is marked, or if its figure belongs in another record.

    That is so for a socket's, for that of another kind of core, and for that of no kind.
    """
    for name, value in record.cells.items():
        homes = {other.pmu for other in records if other.cells.get(name) is not None}
        of_others = hybrid and record.pmu not in homes
        if value is None and name not in record.marked | SIZES and not of_others and not (
                homes and (OF_SOCKET.fullmatch(name) or (hybrid and name.endswith("_per_s")))):
            yield f"{name} is blank in: {record.line}"


def wrong_traffic(row: Row, records: list[Record], sockets: int) -> Iterator[str]:
    """Each phase moves 1,000 MiB, which its intervals, its totals and the run's all show."""
    # The table of text has only the rates.
    in_table = row["output"] in ("text", "terminal") and not any(
        "read_mib" in record.cells for record in records)
    if row["target"] not in ("machine", "cpus", "followed") or lists_owners(row) or in_table or \
            row["privilege"] == "user" or \
            (row["counted"] in ("events", "filter", "metrics") and row["scope"] != "channel"):
        return
    shown = {"intervals": 2, "phases": 4, "timed-phases": 6, "forever": 2}.get(row["time"], 1)
    total = sum(record.cells.get("read_mib") or 0 for record in records)
    if abs(total - 1000 * sockets * shown) > 0.1:
        yield f"{total} MiB were read, not {1000 * sockets * shown}"


def judge(row: Row, number: int, text: str, board: str, sockets: int) -> str:
    hybrid = board == "alderlake"
    records = read_records(text, row["output"])
    if lists_owners(row):
        owner = "batch" if row["target"] == "by-cgroup" else "job"
        records = [record for record in records if re.search(owner, record.owner)]
    due = set() if row["scope"] == "channel" else DUE[row["counted"]]
    # Every other row runs on a small core, whose tree is not the board's to say.
    if hybrid and number % 2:
        due = due & set(SMALL)
    faults = list(wrong_traffic(row, records, sockets))
    faults += re.findall(r"(?im)^.*\b(?:nan|inf)\b.*$", text)
    for record in records:
        # A task need not have run on each kind of core, nor a cgroup in each scope.
        if not (record.is_empty() and (hybrid or record.cells.get("cpus_utilized") == 0 or
                                       (row["target"] == "cgroup" and row["scope"] != "whole"))):
            faults += blank_cells(record, records, hybrid)
    off = [fault for record in records for fault in wrong_figures(record, hybrid)]
    off += [f"{name} is nowhere right" for name in due if not any(
        is_near(name, record.cells.get(name) or -9, core.get(name, -99))
        for record in records for core in (BIG, SMALL))]
    if faults or off:
        return f"wrong: {faults[0]}" if faults else f"off: {off[0]}"
    sound = {name for record in records for name, value in record.cells.items()
             if value is not None and name not in record.marked}
    return "right" if due <= sound else f"marked: {' '.join(sorted(due - sound))}"


def main() -> None:
    table, folder = read_table(sys.argv[1]), Path(sys.argv[2])
    for number, line in enumerate((folder / "rows").read_text().splitlines(), 1):
        row = dict(word.split("=") for word in line.split())
        status, out, err, command = ((folder / f"{number}.{part}").read_text().strip("\n")
                                     for part in ("status", "out", "err", "command"))
        accepted = reasons(table, row)
        limits = [table.limited[pair] for pair in pairs_of(row.items()) if pair in table.limited]
        if status in ("1", "2") and any(re.search(reason, err) for reason in accepted + limits):
            verdict = "refused"
        elif accepted or status != ("9" if row["time"] == "forever" else "0"):
            verdict = f"wrong: status {status}, {err!r}"
        else:
            verdict = judge(row, number, out, sys.argv[3], int(sys.argv[4]))
        print(verdict, number, " ".join(re.sub(r"setpriv.*?\./", "./", command).split()), sep="\t")


if __name__ == "__main__":
    main()
