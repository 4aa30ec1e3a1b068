# SPDX-License-Identifier: GPL-2.0
"""A measure's results, and the guest in which it runs commands and counts instructions."""

import json
import socket
import subprocess
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

TOP = Path(__file__).resolve().parents[2]
OUTPUT = "/dev/shm/output"
BOARD = "/sys/kernel/debug/pstat_board"

# The board's own timer is counted along with everything else, so keep it rare.
PROLOGUE = f"""set -e
insmod pstat_uncore.ko
echo 1000000 >{BOARD}/tick_us
mark() {{ printf '\\1' | dd of=/dev/port bs=1 seek=$((0x505)) status=none; }}
"""


class Row(NamedTuple):
    what: str
    ours: float
    perf: float
    digits: int = 0
    target: float | None = None
    at_least: bool = False  # the ratio is to reach its target, not to stay below it


class Guest:
    """Runs shell commands in fresh guests that share one folder with us."""

    def __init__(self, kernel: str, folder: Path) -> None:
        self.folder = folder
        self.vm = [str(TOP / "scripts/vm"), "--kernel", kernel, "--share", str(folder)]

    def output(self, options: list[str], commands: list[str]) -> list[str]:
        script = PROLOGUE + "\n".join(commands)
        return subprocess.check_output([*self.vm, *options, script], text=True).splitlines()

    def instructions(self, commands: list[str], first: Iterable[str],
                     board: str = "haswell", settle: int = 120) -> list[int]:
        """The whole guest's instructions during each command, less those of marking it.

        The commands in `first` are not measured. They should run each program once,
        to bring its files into the guest's memory.
        """
        path = self.folder / "qmp"
        path.unlink(missing_ok=True)
        # Let the work that follows a boot die down; idle time costs nothing under icount.
        lines = [*first, f"sleep {settle}; mark; mark"]
        lines += [f"rm -f {OUTPUT}; mark; {command}; mark" for command in [":", *commands]]
        script = PROLOGUE + "\n".join(lines)
        options = ["--board", board, "--icount", "--qmp", str(path)]
        with subprocess.Popen([*self.vm, *options, script]) as vm:
            marks: list[int] = []
            # A boot that hangs is tried again, by a new QEMU.
            while vm.poll() is None and not marks:
                marks = list(read_marks(path))
                time.sleep(0.1)
        if vm.returncode:
            raise subprocess.CalledProcessError(vm.returncode, vm.args)
        _, idle, *spans = (after - before for before, after in zip(marks[::2], marks[1::2]))
        return [span - idle for span in spans]


def read_marks(path: Path) -> Iterator[int]:
    """Yield the instruction count each time that the guest pauses itself, until QEMU ends."""
    with socket.socket(socket.AF_UNIX) as qmp:
        def send(command: str) -> None:
            qmp.sendall(json.dumps({"execute": command}).encode())

        try:
            qmp.connect(str(path))
            send("qmp_capabilities")
            for message in map(json.loads, qmp.makefile()):
                if message.get("event") == "STOP":
                    send("query-replay")
                elif "icount" in message.get("return", {}):
                    yield message["return"]["icount"]
                    send("cont")
        except (FileNotFoundError, ConnectionError):
            return
