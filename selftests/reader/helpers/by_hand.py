#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""Usage: by_hand.py READER RECORDING

Work out the counts and metrics of a recording of format 1 from Documentation/recording.rst and
metrics.rst alone, and print where the reader's replay differs.
"""
import json
import subprocess
import sys
from collections import defaultdict
from typing import Any

Values = dict[str, float]
NODES = ["retiring", "bad_speculation", "frontend_bound", "backend_bound"]
PAIRS = [("heavy_operations", "light_operations"), ("branch_mispredict", "machine_clears"),
         ("fetch_latency", "fetch_bandwidth"), ("memory_bound", "core_bound")]


def read_totals(header: Any, lines: list[list[str]]) -> tuple[Values, float, bool]:
    """Each event's count and the seconds, as the mean of the runs, and whether those are exact."""
    events = header["events"]
    counters = [event for place in range(len(header["places"])) for event in events
                if event["supported"] and place in event["places"]]
    intervals = []
    before: list[int] = []
    for kind, *fields in lines:
        if kind == "B":
            before = [0] * (3 + 4 * len(counters))
        elif kind == "I":
            now = [int(field) for field in fields[2:-1]]
            intervals.append([new - old for new, old in zip(now, before, strict=True)])
            before = now
    totals: Values = defaultdict(float)
    exact = True
    for i, event in enumerate(counters):
        gains = [interval[3 + 4 * i:6 + 4 * i] for interval in intervals]
        ran = [gain for gain in gains if gain[2]]
        if not ran:
            continue
        total = sum(count * enabled / running for count, enabled, running in ran)
        # A total also covers the intervals in which it waited, at a rate that is not stated.
        total *= sum(gain[1] for gain in gains) / sum(gain[1] for gain in ran)
        exact &= ran == gains
        for user in events:
            if user is event or user["twin"] == events.index(event):
                totals[user["name"]] += total * user["scale"] / header["runs"]
    return dict(totals), sum(gain[1] for gain in intervals) / 1e9 / header["runs"], exact


def with_parts(level1: list[float], firsts: list[float]) -> Values:
    shares = dict(zip(NODES, level1))
    for (first, second), parent, part in zip(PAIRS, level1, firsts):
        shares |= {first: part, second: parent - part}
    return {name: 100 * share for name, share in shares.items()}


def four_wide(header: Any, n: Values) -> Values:
    """Sandy Bridge to Comet Lake. Of level 2, this has the nodes that all of them define alike."""
    slots = n["topdown-total-slots"]
    retired = n["topdown-slots-retired"] / slots
    bad = (n["topdown-slots-issued"] + n["topdown-recovery-bubbles"]) / slots - retired
    front = n["topdown-fetch-bubbles"] / slots
    shares = with_parts([retired, bad, front, 1 - retired - bad - front], [])
    if misses := n.get("br_misp_retired.all_branches"):
        empty = n["idq_uops_not_delivered.cycles_0_uops_deliv.core"]
        if header["cpu_model"] in (42, 58, 60):
            empty = min(empty, n["cycles"])
        shares["branch_mispredict"] = 100 * bad * misses / (misses + n["machine_clears.count"])
        shares["fetch_latency"] = 100 * 4 * empty / slots
    return shares


def metrics_of(header: Any, n: Values) -> Values:
    """Of one PMU's events, with one set of modifiers."""
    values = {}
    if "cycles" in n and "instructions" in n:
        values["ipc"] = n["instructions"] / n["cycles"]
    if "topdown-total-slots" in n:
        values |= four_wide(header, n)
    elif "topdown-retiring" in n:
        level1 = [n["topdown-" + name] for name in ("retiring", "bad-spec", "fe-bound", "be-bound")]
        level2 = [n["topdown-" + name]
                  for name in ("heavy-ops", "br-mispredict", "fetch-lat", "mem-bound")
                  if "topdown-" + name in n]
        values |= with_parts([count / sum(level1) for count in level1],
                             [count / sum(level1) for count in level2])
    elif "ex_ret_ops" in n:
        slots = n["cycles"] * (6 if header["cpu_family"] == 25 else 8)
        level1 = [n["ex_ret_ops"], n["de_src_op_disp.all"] - n["ex_ret_ops"],
                  n["de_no_dispatch_per_slot.no_ops_from_frontend"],
                  n["de_no_dispatch_per_slot.backend_stalls"]]
        values |= with_parts([count / slots for count in level1], [])
    return values


def expected_of(header: Any, totals: Values, seconds: float) -> dict[tuple[str, str], float]:
    """By name and, for a metric of a hybrid part, by PMU."""
    expected = {(name, ""): count for name, count in totals.items()} | {("elapsed", ""): seconds}
    groups: dict[tuple[str, str], Values] = defaultdict(dict)
    meanings = {event["name"]: event["meaning"] for event in header["events"]}
    for name, count in totals.items():
        pmu, _, event = name.rstrip("/").rpartition("/")
        event, colon, mode = event.partition(":")
        if "instructions" in meanings[name]:
            event = "instructions"
        groups[pmu if pmu.startswith("cpu_") else "", colon + mode].setdefault(
            event.removeprefix("cpu-"), count)
    for (pmu, mode), counts in groups.items():
        expected |= {(name + mode, pmu): value
                     for name, value in metrics_of(header, counts).items()}
    if traffic := sum(totals.get(name, 0) for name in
                      {event["name"] for event in header["events"] if event["unit"] == "MiB"}):
        expected |= {("total_mib", ""): traffic, ("mib_per_s", ""): traffic / seconds}
    return expected


def main(reader: str, path: str) -> int:
    with open(path, encoding="utf-8") as file:
        header = json.loads(file.readline())
        totals, seconds, exact = read_totals(header, [line.split() for line in file])
    expected = expected_of(header, totals, seconds)
    # Only diff prints the totals of both events and metrics with all their digits.
    printed = subprocess.run([reader, "diff", "-j", path, path], capture_output=True, check=True)
    rows = [json.loads(line) for line in printed.stdout.splitlines()]
    got = {(row["name"], row["pmu"] if row["kind"] == "metric" else ""): row
           for row in rows if row["kind"] in ("event", "metric")}
    wrong = 0
    for key, value in expected.items():
        found = got.get(key, {}).get("old")
        rounding = 2 if isinstance(found, int) else 1e-5
        if found is None or abs(found - value) > abs(value) * (1e-6 if exact else 0.01) + rounding:
            print(*key, "is", found, "and not", value)
            wrong += 1
    print(len(expected) - wrong, "values are right")
    return int(wrong > 0)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
