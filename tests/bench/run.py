"""Runs gm beside its peers and prints the table of docs/benchmarks.md. tools/bench.sh sets it up.

Usage: run.py BUILD PYTHON MODELS, where PYTHON has torch and transformers, and the folder MODELS keeps the two Llamas.
"""

import json
import os
import platform
import statistics
import subprocess
import sys
import tempfile
import time
import zipfile
from dataclasses import astuple, dataclass
from pathlib import Path

BUILD, PYTHON, MODELS = Path(sys.argv[1]), sys.argv[2], Path(sys.argv[3])
GM = BUILD / "gm"
WITH_TORCH = [PYTHON, Path(__file__).with_name("with_torch.py")]


@dataclass
class Cost:
    cpu: float
    wall: float
    megabytes: float


def run_once(command):
    with tempfile.NamedTemporaryFile("r") as peak:
        # A child of this process would report this process's memory as its own peak; one of GNU time does not.
        start = time.perf_counter()
        child = subprocess.Popen(["time", "-f", "%M", "-o", peak.name, *command], stdout=subprocess.DEVNULL)
        _, child.returncode, usage = os.wait4(child.pid, 0)
        wall = time.perf_counter() - start
        if child.returncode != 0:
            sys.exit(f"failed: {command}")
        return Cost(usage.ru_utime + usage.ru_stime, wall, int(peak.read()) * 1024 / 1e6)


def cost(command, runs, output=None):
    """The medians over whole processes. Each starts without its output file."""
    costs = []
    for _ in range(runs):
        costs.append(astuple(run_once([*command, output] if output else command)))
        if output:
            output.unlink()
    return Cost(*map(statistics.median, zip(*costs, strict=True)))


def reported(command, runs):
    """The median run of a program that times itself."""
    lines = [json.loads(subprocess.check_output(command)) for _ in range(runs)]
    return sorted(lines, key=lambda line: line["cpu_s"])[runs // 2]


def llama(kind):
    path = MODELS / f"llama_{kind}.pt2"
    if not path.exists():
        print(f"Writing {path}", file=sys.stderr)
        MODELS.mkdir(parents=True, exist_ok=True)
        subprocess.run([*WITH_TORCH, "export", kind, path], check=True)
    return path


def row(*cells):
    print(f"| {' | '.join(cells)} |", flush=True)


def ms(seconds):
    return f"{seconds * 1000:,.{1 if seconds < 0.1 else 0}f} ms"


def many_nodes(scratch):
    model = llama("deep")
    with zipfile.ZipFile(model) as archive:
        graph = next(name for name in archive.namelist() if name.endswith("models/model.json"))
        (scratch / "bare.json").write_bytes(archive.read(graph))
    load = cost([*WITH_TORCH, "load", model], 3).cpu
    parse = reported([BUILD / "tests/parse_bench", scratch / "bare.json"], 21)["cpu_s"]
    convert = cost([GM, "convert", model, "-o"], 21, scratch / "graph.json").cpu
    rewrite = cost([GM, "rewrite", "-q", model, "--rules", "all", "-o"], 11, scratch / "fused.pt2").cpu
    row("`gm convert`, deep, CPU", ms(convert), f"`torch.export.load`: {ms(load)}", f"{load / convert:.0f} times less")
    row("The same", ms(convert), f"simdjson's bare parse: {ms(parse)}", f"{convert / parse:.1f} times more")
    row(
        "`gm rewrite --rules all`, deep, CPU",
        ms(rewrite),
        f"`torch.export.load`: {ms(load)}",
        f"{load / rewrite:.0f} times less",
    )


def heavy_weights(scratch):
    model = llama("heavy")
    load = cost([*WITH_TORCH, "load", model], 1).megabytes
    view = cost([GM, "convert", model, "-o"], 5, scratch / "graph.json").megabytes
    copy = cost(["cp", model], 5, scratch / "copy.pt2")
    write = cost([GM, "rewrite", "-q", model, "--rules", "all", "-o"], 5, scratch / "fused.pt2")
    peer = f"`torch.export.load`: {load:,.0f} MB"
    row("`gm convert`, heavy, peak memory", f"{view:.0f} MB", peer, f"{load / view:.0f} times less")
    row(
        "`gm rewrite --rules all`, heavy, peak memory",
        f"{write.megabytes:.0f} MB",
        peer,
        f"{load / write.megabytes:.0f} times less",
    )
    row(
        "The same, elapsed time",
        ms(write.wall),
        f"`cp`: {ms(copy.wall)}",
        f"{write.wall / copy.wall:.1f} times as long",
    )


def rewriting():
    small, medium, large = (
        reported([BUILD / "tests/rewrite_bench", str(nodes)], 9) for nodes in (10_000, 40_000, 1_000_000)
    )
    peer = reported([*WITH_TORCH, "torchscript", "40000"], 3)["cpu_s"]
    each_small, each_large = (run["cpu_s"] / run["nodes"] * 1e9 for run in (small, large))
    row(
        "Fuse 40,000 nodes, CPU",
        ms(medium["cpu_s"]),
        f"TorchScript: {ms(peer)}",
        f"{peer / medium['cpu_s']:.1f} times less",
    )
    row(
        "Fuse 1,000,000 nodes, CPU a node",
        f"{each_large:.0f} ns",
        f"Itself at 10,000: {each_small:.0f} ns",
        f"{each_large / each_small:.1f} times as much",
    )
    row("The same, peak memory a node", f"{large['peak_bytes_per_node']} bytes", "", "")


def main():
    row("Job", "graphmatch", "Beside it", "Ratio")
    print("|---|---|---|---|")
    MODELS.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=MODELS) as scratch:
        many_nodes(Path(scratch))
        heavy_weights(Path(scratch))
    rewriting()
    version = subprocess.check_output([PYTHON, "-c", "import torch; print(torch.__version__)"], text=True).strip()
    print(f"\nPyTorch {version}; {os.cpu_count()} cores, {platform.machine()}.")


if __name__ == "__main__":
    main()
