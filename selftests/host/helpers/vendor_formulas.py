#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""Hold our compiler against Python's, on every formula of the kernel's pmu-events.

Usage: vendor_formulas.py PMU_EVENTS_ARCH EVALUATE

Both give names the values that evaluate.c describes. Prints how many formulas agree.
"""
import json
import math
import pathlib
import re
import subprocess
import sys
from collections.abc import Iterator

NAME = r"(?:[\w.:@?]|\\[-,=])+"
TOKEN = re.compile(rf"(?:has_event|source_count|strcmp_cpuid_str)\( *({NAME}) *\)|#({NAME})|"
                   rf"(\d*\.?\d+e-\d+|{NAME})")
KEPT = re.compile(r"if|else|min|max|d_ratio|[\d.]+(e-?\d+)?")


def formulas(root: pathlib.Path) -> Iterator[str]:
    for path in root.glob("**/*.json"):
        for entry in json.loads(path.read_text(encoding="utf-8")):
            if isinstance(entry, dict):
                yield from (entry[key] for key in ("MetricExpr", "MetricThreshold")
                            if entry.get(key))


def translate(found: re.Match[str]) -> str:
    if found[3] and KEPT.fullmatch(found[3]):
        return found[3]
    name = (found[1] or found[2] or found[3]).replace("\\", "").replace("@", "/")
    return str(1 + sum(name.encode()) % 97 if found[3] else sum(name.encode()) % 2)


def in_python(formula: str) -> float:
    # Python's own & and | bind more tightly than a comparison.
    text = TOKEN.sub(translate, formula).replace("&", " and ").replace("|", " or ")
    try:
        return float(eval(text, {"d_ratio": lambda a, b: a / b if b else 0}))
    except ZeroDivisionError:
        return math.nan


def main(root: str, evaluate: str) -> None:
    texts = sorted(set(formulas(pathlib.Path(root))))
    ours = subprocess.run([evaluate], input="\n".join(texts), text=True, check=True,
                          stdout=subprocess.PIPE).stdout.splitlines()
    for text, line in zip(texts, ours, strict=True):
        theirs = in_python(text)
        if line.startswith("column") or not (math.isclose(float(line), theirs, abs_tol=1e-9) or
                                             math.isnan(float(line)) and math.isnan(theirs)):
            sys.exit(f"{text}: {line}, not {theirs}")
    print(len(texts))


if __name__ == "__main__":
    main(*sys.argv[1:])
