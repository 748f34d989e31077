"""How the benchmarks measure a job, and print a row of their table."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import astuple, dataclass

TURNS = 5


@dataclass
class Cost:
    """Seconds of CPU and of elapsed time, and the peak memory. What a job does not measure is 0."""

    cpu: float
    wall: float
    megabytes: float


def whole_process(*command, output=None, printed=subprocess.DEVNULL):
    """The cost of one process. The path `output` is its last argument, and that file is removed afterwards."""
    with tempfile.NamedTemporaryFile("r") as peak:
        # A child of this process would report this process's memory as its own peak; one of GNU time does not.
        words = ["time", "-f", "%M", "-o", peak.name, *command, *([output] if output else [])]
        start = time.perf_counter()
        child = subprocess.Popen(words, stdout=printed)
        _, child.returncode, usage = os.wait4(child.pid, 0)
        wall = time.perf_counter() - start
        if child.returncode != 0:
            sys.exit(f"failed: {command}")
        if output:
            output.unlink()
        return Cost(usage.ru_utime + usage.ru_stime, wall, int(peak.read()) * 1024 / 1e6)


def self_timed(*command, **expected):
    """The CPU time that a program reports, as a last line of JSON, for the part that matters. The memory is that of the
    whole process. The line must have the `expected` members."""
    with tempfile.TemporaryFile("r") as printed:
        cost = whole_process(*command, printed=printed)
        printed.seek(0)
        line = json.loads(printed.readlines()[-1])
    if any(line[key] != value for key, value in expected.items()):
        sys.exit(f"expected {expected}, not {line}, from {command}")
    return Cost(line["cpu_s"], 0, cost.megabytes)


def in_turns(*jobs):
    """The median cost of each (runs in a turn, job). They take turns, so that a busy spell slows them all alike."""
    costs = [[] for _ in jobs]
    for _ in range(TURNS):
        for samples, (runs, job) in zip(costs, jobs, strict=True):
            samples += [astuple(job()) for _ in range(runs)]
    return [Cost(*map(statistics.median, zip(*samples, strict=True))) for samples in costs]


def row(*cells):
    print(f"| {' | '.join(cells)} |", flush=True)


def compare(job, ours, peer, theirs, spell):
    """A row of two amounts, of which less is better."""
    ratio = max(ours, theirs) / min(ours, theirs)
    words = "less" if ours < theirs else "as much"
    row(job, spell(ours), f"{peer}: {spell(theirs)}", f"{ratio:.{0 if ratio >= 20 else 1}f} times {words}")


def ms(seconds):
    return f"{seconds * 1000:,.{1 if seconds < 0.1 else 0}f} ms"


def mb(megabytes):
    return f"{megabytes:,.0f} MB"
