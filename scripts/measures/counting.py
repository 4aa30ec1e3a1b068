# SPDX-License-Identifier: GPL-2.0
"""What a live run costs: instructions, wake-ups, drift and memory."""

from collections.abc import Iterator

from .guest import BOARD, OUTPUT, Guest, Row

MEMORY = "pstat_uncore/data_reads/,pstat_uncore/data_writes/"
CORE = "cycles,instructions,branches,branch-misses,cache-references,cache-misses"
EIGHT = f"{MEMORY},{CORE}"
CAS = "uncore_imc/cas_count_read/,uncore_imc/cas_count_write/"
EIGHT_ON = {"haswell": EIGHT, "sapphirerapids": f"{CAS},{CORE}"}
EIGHTY = ",".join([EIGHT] + [f"r{umask:x}d0" for umask in range(1, 73)])
# What the default table counts on the Haswell board.
TABLE = (f"{MEMORY},cycles,instructions,topdown-slots-issued,topdown-slots-retired,"
         "topdown-fetch-bubbles,topdown-recovery-bubbles")
# And on the Sapphire Rapids board.
SLOTS_TABLE = (f"{CAS},cycles,instructions,"
               "'{slots,topdown-retiring,topdown-bad-spec,topdown-fe-bound,topdown-be-bound}'")

PERF = "perf stat -a"
# Each way in which perf prints every count to a file.
PERF_OUTPUTS = {"CSV": "-x,", "text": "", "text without commas": "--no-big-num", "JSON": "-j"}
MODULE = "pstat-read --source module"
DIRECT = "pstat-read --source direct"
# The kernel's housekeeping adds up to a million instructions to one run and not
# to another, so the long run must dwarf that.
SHORT, LONG = 20, 10_020


def csv(tool: str, events: str = EIGHT, ms: int = 10, output: str = OUTPUT) -> str:
    return f"{tool} -I {ms} -x, -o {output} -e {events}"


def counted(command: str, intervals: int) -> str:
    return f"{command} --interval-count {intervals}"


def instructions(guest: Guest, commands: list[str], board: str = "haswell") -> list[int]:
    programs = dict.fromkeys(c.split(" --interval-count")[0] for c in commands)
    return guest.instructions(commands, [counted(program, 1) for program in programs], board)


def per_interval(guest: Guest, commands: list[str], board: str = "haswell") -> list[float]:
    """Instructions per interval: a long run less a short one, which cancels start-up."""
    counts = instructions(guest, [counted(c, n) for c in commands for n in (SHORT, LONG)], board)
    return [(long - short) / (LONG - SHORT) for short, long in zip(counts[::2], counts[1::2])]


def in_model(guest: Guest, commands: list[str], board: str) -> list[float]:
    """How many of those the board's registers take. Counting them costs, so it has its own runs."""
    more = 500
    spent = [int(line) for line in guest.output(["--board", board, "--icount"], [
        f"echo 1 >{BOARD}/metering",
        *(f"echo 0 >{BOARD}/spent; {counted(command, n)}; cat {BOARD}/spent"
          for command in commands for n in (SHORT, SHORT + more))])]
    return [(long - short) / more for short, long in zip(spent[::2], spent[1::2])]


def cost(guest: Guest) -> Iterator[Row]:
    """instructions per interval: 8 events as CSV, against perf's cheapest output"""
    for board, events in EIGHT_ON.items():
        module = csv(MODULE, events)
        perfs = [f"{PERF} -I 10 {flag} -o {OUTPUT} -e {events}" for flag in PERF_OUTPUTS.values()]
        ours, *theirs = per_interval(guest, [module, *perfs], board)
        least, cheapest = min(zip(theirs, perfs))
        our_model, their_model = in_model(guest, [module, cheapest], board)
        yield Row(f"instructions per interval, 8 events, {board}", ours, least, target=0.20)
        yield Row("  of which the model's", our_model, their_model)
        yield Row("  without those", ours - our_model, least - their_model)
        for name, perf in zip(PERF_OUTPUTS, theirs):
            yield Row(f"  against perf's {name}", ours, perf)


def table(guest: Guest) -> Iterator[Row]:
    """the same for the default table"""
    ours, text, buffered = per_interval(guest, [
        f"{MODULE} -I 10 >{OUTPUT}", f"{PERF} -I 10 -e {TABLE} 2>{OUTPUT}",
        f"{PERF} -I 10 -e {TABLE} -o {OUTPUT}"])
    yield Row("instructions per interval, default table", ours, text, target=0.25)
    yield Row("  with perf's text buffered by -o", ours, buffered)


def scaling(guest: Guest) -> Iterator[Row]:
    """the same for 1 and 80 events, and for the direct source"""
    cases = [("1 event", MODULE, "cycles"), ("80 events", MODULE, EIGHTY),
             ("8 events, direct source", DIRECT, EIGHT)]
    counts = per_interval(guest, [csv(tool, events)
                                  for _, source, events in cases for tool in (source, PERF)])
    for (name, _, _), ours, perf in zip(cases, counts[::2], counts[1::2]):
        yield Row(f"instructions per interval, {name}", ours, perf)


def startup(guest: Guest) -> Iterator[Row]:
    """instructions from start to exit, for one interval"""
    ours, perf = instructions(guest, [counted(csv(tool), 1) for tool in (MODULE, PERF)])
    yield Row("instructions for a run of one interval", ours, perf)


def disturbance(guest: Guest, options: list[str], events: str) -> list[list[float]]:
    """Interrupts and switches per interval, each for the module, the direct source and perf.

    They are taken over seconds 1 to 9 of a run, since starting one varies by a thousand.
    """
    tally = ("awk '/^ *(CAL|RES):/ { for (i = 2; i <= 5; i++) n += $i } /^ctxt/ { print n, $2 }' "
             "/proc/interrupts /proc/stat")
    intervals = f"awk -F, '$1 + 0 > 1 && $1 + 0 <= 9 && !seen[$1]++' {OUTPUT} | wc -l"
    commands = [f"tally() {{ {tally}; }}; export -f tally"]
    for tool in (MODULE, DIRECT, PERF):
        commands += [f"{csv(tool, events)} -a -- bash -c 'tally >/dev/null; sleep 1; tally; "
                     "sleep 8; tally; sleep 1'", intervals]
    lines = [[int(n) for n in line.split()] for line in guest.output(options, commands)]
    return [[(after[column] - before[column]) / count
             for before, after, (count,) in zip(lines[::3], lines[1::3], lines[2::3])]
            for column in (0, 1)]


def wakeups(guest: Guest) -> Iterator[Row]:
    """cross-CPU interrupts and context switches per interval, on 4 vCPUs"""
    server = ["--board", "sapphirerapids", "--sockets", "2"]
    # Multiplexing takes the module's threads, so the eighty events have no target for it.
    cases: list[tuple[str, list[str], str, float | None]] = [
        ("8 events", [], EIGHT, 0.2), ("slots, 2 sockets", server, SLOTS_TABLE, 0.2),
        ("80 events", [], EIGHTY, None)]
    for name, options, events, most_switches in cases:
        interrupts, switches = disturbance(guest, ["--cpus", "4", *options], events)
        module, direct, perf = interrupts
        yield Row(f"cross-CPU interrupts per interval, {name}", module, perf, 2)
        yield Row("  with the direct source", direct, perf, 2, 1.0)
        module, direct, perf = switches
        yield Row(f"context switches per interval, {name}", module, perf, 2, most_switches)
        yield Row("  with the direct source", direct, perf, 2)


def drift(guest: Guest) -> Iterator[Row]:
    """how late the 1,000th line of -I 10 is"""
    # The first run only warms the guest's page cache.
    times = guest.output(["--icount"], [
        f"{counted(csv(tool), 1)}; {counted(csv(tool), 1000)}; tail -n 1 {OUTPUT} | cut -d, -f1"
        for tool in (MODULE, PERF)])
    ours, perf = ((float(seconds) - 10) * 1000 for seconds in times)
    yield Row("ms late at the 1,000th line of -I 10", ours, perf, 3)


def memory(guest: Guest) -> Iterator[Row]:
    """peak resident memory, after 1,000 and 100,000 intervals"""
    lengths = (1000, 100_000)
    peaks = guest.output(["--icount"], [
        f"/usr/bin/time -f %M -o /dev/stdout {counted(csv(tool, ms=1, output='/dev/null'), n)}"
        for n in (1, *lengths) for tool in (MODULE, PERF)])[2:]
    for n, ours, perf in zip(lengths, peaks[::2], peaks[1::2]):
        yield Row(f"peak KiB, {n:,} intervals", int(ours), int(perf))
