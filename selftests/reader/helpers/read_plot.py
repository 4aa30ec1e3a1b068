#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""Read an SVG timeline as a person would: by the numbers on its axes.

read_plot.py FILE text               every piece of text, one to a line
read_plot.py FILE at CLASS TIME...   the height of a line, or of a layer
read_plot.py FILE peak CLASS         the time and the value of the highest point
read_plot.py FILE spans CLASS        where a path is drawn, as FROM TO lines

CLASS may be PANEL/CLASS, with panels numbered from 0.
"""

import re
import sys
from typing import Callable
from xml.etree import ElementTree

SVG = "{http://www.w3.org/2000/svg}"
BASELINE = 4  # pixels from a tick to the baseline of its number

Outline = list[tuple[float, float]]


def axis(parent: ElementTree.Element, name: str, shift: float) -> Callable[[float], float]:
    ticks = [(float(text.attrib[name]) - shift, float(text.text or ""))
             for text in parent.iter(SVG + "text") if text.get("class") == name]
    (pixel0, value0), (pixel1, value1) = ticks[0], ticks[-1]
    return lambda pixel: value0 + (pixel - pixel0) * (value1 - value0) / (pixel1 - pixel0)


def corners(commands: str) -> Outline:
    points = []
    x = y = 0.0
    for command, numbers in re.findall(r"([MLHVv])([-0-9. ]+)", commands):
        if command in "ML":
            x, y = map(float, numbers.split())
        elif command == "H":
            x = float(numbers)
        else:
            y = float(numbers) + (y if command == "v" else 0)
        points.append((x, y))
    return points


def outlines(root: ElementTree.Element, name: str) -> list[Outline]:
    number, _, name = name.rpartition("/")
    panels = root.findall(SVG + "g")
    found = []
    for panel in [panels[int(number)]] if number else panels:
        time, value = axis(root, "x", 0), axis(panel, "y", BASELINE)
        for path in panel.findall(f"{SVG}path[@class='{name}']"):
            found += [[(time(x), value(y)) for x, y in corners(part)]
                      for part in re.findall("M[^M]*", path.attrib["d"])]
    return found


def height(shapes: list[Outline], time: float) -> str:
    levels = [a[1] for shape in shapes for a, b in zip(shape, shape[1:])
              if min(a[0], b[0]) <= time < max(a[0], b[0])]
    if not levels:
        return "none"
    return f"{levels[0] - sum(levels[1:]):.2f}"


def main(file: str, question: str, name: str = "", *times: str) -> None:
    root = ElementTree.parse(file).getroot()
    if question == "text":
        print(*(text.text for text in root.iter(SVG + "text")), sep="\n")
        return
    shapes = outlines(root, name)
    if question == "at":
        print(*(height(shapes, float(time)) for time in times))
    elif question == "peak":
        print(*max((point for shape in shapes for point in shape), key=lambda p: p[1]))
    else:
        for shape in shapes:
            print(f"{min(shape)[0]:.3f} {max(shape)[0]:.3f}")


main(*sys.argv[1:])
