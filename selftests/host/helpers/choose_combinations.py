#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0
"""Usage: choose_combinations.py TABLE SEED EXTRA

Print rows that cover each pair of values, and then EXTRA more at random. A row is a line of
AXIS=VALUE words. A pair counts as covered only by a row that is not refused, unless no such row
can have it. Then it gets a row of its own.
"""
import fnmatch
import itertools
import random
import sys
from typing import Iterable, NamedTuple

Choice = tuple[str, str]
Pair = frozenset[Choice]
Row = dict[str, str]


class Table(NamedTuple):
    flags: dict[str, dict[str, str]]
    refused: dict[Pair, str]
    limited: dict[Pair, str]


def matching(flags: dict[str, dict[str, str]], pattern: str) -> list[Choice]:
    axis, values = pattern.split("=")
    return [(axis, value) for value in flags[axis]
            if any(fnmatch.fnmatch(value, each) for each in values.split("|"))]


def read_table(path: str) -> Table:
    table = Table({}, {}, {})
    with open(path, encoding="utf-8") as lines:
        for line in lines:
            if line.startswith(("refused", "limited")):
                kind, one, other, reason = line.strip().split(None, 3)
                for pair in itertools.product(matching(table.flags, one),
                                              matching(table.flags, other)):
                    getattr(table, kind)[frozenset(pair)] = reason
            elif line.strip() and not line.startswith("#"):
                axis, value, *flags = line.strip().split(None, 2)
                table.flags.setdefault(axis, {})[value] = "".join(flags)
    return table


def pairs_of(choices: Iterable[Choice]) -> set[Pair]:
    return {frozenset(pair) for pair in itertools.combinations(choices, 2)}


def counts_machine(row: Row) -> bool:
    """Whether a flag that is about CPUs has a COMMAND stand for -a."""
    return row.get("scope", "whole") not in ("whole", "thread") or row.get("source") == "module"


def reasons(table: Table, row: Row) -> list[str]:
    """What a refusal of the row may say; nothing if it has to work."""
    found = [table.refused[pair] for pair in pairs_of(row.items()) if pair in table.refused]
    if row.get("target") == "followed" and counts_machine(row):
        found += reasons(table, {**row, "target": "machine"})
    # Unless -p names the threads, --per-thread is --by thread.
    if row.get("scope") == "thread" and (row.get("target", "pid") != "pid" or
                                         row.get("source") == "module"):
        found += reasons(table, {**row, "scope": "whole", "target": "by-thread"})
    return found


def complete(table: Table, start: Row, wanted: set[Pair], rng: random.Random) -> Row:
    """Each further value is the one with the fewest refusals, and then the most pairs."""
    row = dict(start)
    for axis in rng.sample(list(table.flags), len(table.flags)):
        if axis not in row:
            values = rng.sample(list(table.flags[axis]), len(table.flags[axis]))
            row[axis] = min(values, key=lambda value: (
                len(reasons(table, {**row, axis: value})),
                -sum(frozenset([(axis, value), other]) in wanted for other in row.items())))
    return row


def cover(table: Table, rng: random.Random) -> list[Row]:
    choices = [(axis, value) for axis in table.flags for value in table.flags[axis]]
    pairs = [pair for pair in itertools.combinations(choices, 2) if pair[0][0] != pair[1][0]]
    wanted = {frozenset(pair) for pair in pairs}
    rows = []
    for pair in pairs:
        if frozenset(pair) in wanted:
            tries = [complete(table, dict(pair), wanted, rng) for _ in range(12)]
            row = min(tries, key=lambda row: (len(reasons(table, row)),
                                              -len(pairs_of(row.items()) & wanted)))
            wanted -= pairs_of(pair if reasons(table, row) else row.items())
            rows.append(row)
    return rows


def main() -> None:
    table = read_table(sys.argv[1])
    rng = random.Random(sys.argv[2])
    rows = cover(table, rng)
    rows += [complete(table, {}, set(), rng) for _ in range(int(sys.argv[3]))]
    for row in rows:
        print(*(f"{axis}={row[axis]}" for axis in table.flags))


if __name__ == "__main__":
    main()
