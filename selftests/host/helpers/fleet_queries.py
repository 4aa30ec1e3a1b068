#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0
"""Print the queries of the alert rules and of the dashboard, as lines of NAME<tab>QUERY."""

import json
import sys
from pathlib import Path

import yaml  # type: ignore

path = Path(sys.argv[1])
if path.suffix == ".yml":
    for group in yaml.safe_load(path.read_text())["groups"]:
        for rule in group["rules"]:
            print(rule["alert"], rule["expr"], sep="\t")
else:
    for panel in json.loads(path.read_text())["panels"]:
        for target in panel["targets"]:
            query = target["expr"].replace("$instance", ".*").replace("$__rate_interval", "5m")
            print(panel["title"], query, sep="\t")
