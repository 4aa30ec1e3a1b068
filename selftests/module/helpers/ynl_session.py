#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""Usage: ynl_session.py YNL_DIR SPEC STEP_FILE LINES

Count one step of data_reads in a session with an interval, using only the
library behind the kernel's cli.py. Prints the count and the notification.
"""
import importlib
import pathlib
import select
import sys


def main() -> None:
    ynl_dir, spec, step_file, lines = sys.argv[1:]
    sys.path.insert(0, ynl_dir)
    ynl = importlib.import_module("lib").YnlFamily(spec, "")

    event = {"type": ynl.do("describe", {})["pmu-type"], "config": 1, "cpus": "01"}
    ynl.do("open", {"event": [event], "scope": "socket", "interval": 500_000_000})
    ynl.do("start", {})
    pathlib.Path(step_file).write_text(lines)

    select.select([ynl.sock], [], [])
    # This library cannot take a notification in the middle of a request. No
    # second one comes until the queue has been emptied, and READ ends the ticks.
    ynl.check_ntf()
    reply = ynl.do("read", {})
    samples = reply["sample"]
    while "more" in reply:
        reply = ynl.do("pull", {})
        samples += reply["sample"]
    ynl.do("close", {})
    print(samples[-1]["values"][0], ynl.async_msg_queue[0]["name"])


main()
