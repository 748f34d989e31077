"""Runs gm beside its peers and prints the table of docs/benchmarks.md. tools/bench.sh sets it up.

Usage: run.py BUILD PYTHON MODELS TENSORFLOW, where the interpreter PYTHON has the peers, MODELS keeps the models, and
the interpreter TENSORFLOW has that.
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
TURNS = 5
WITH_TORCH = [PYTHON, Path(__file__).with_name("with_torch.py")]
WITH_ONNX = [PYTHON, Path(__file__).with_name("with_onnx.py")]
WITH_GRAPHMATCH = [BUILD / "wheel-tools/bin/python", Path(__file__).with_name("with_graphmatch.py")]
WITH_TENSORFLOW = [sys.argv[4], "-B", Path(__file__).with_name("with_tensorflow.py")]


@dataclass
class Cost:
    cpu: float
    wall: float
    megabytes: float


def whole_process(*command, output=None, printed=subprocess.DEVNULL):
    """The cost of one process, which starts without its output file."""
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


def self_timed(*command):
    """The cost that a program reports for the part that matters."""
    line = json.loads(subprocess.check_output(command))
    return Cost(line["cpu_s"], 0, line.get("peak_bytes", 0) / 1e6)


def in_turns(*jobs):
    """The median cost of each (runs in a turn, job). They take turns, so that a busy spell slows them all alike."""
    costs = [[] for _ in jobs]
    for _ in range(TURNS):
        for samples, (runs, job) in zip(costs, jobs, strict=True):
            samples += [astuple(job()) for _ in range(runs)]
    return [Cost(*map(statistics.median, zip(*samples, strict=True))) for samples in costs]


def exported(kind, extension="pt2"):
    path = MODELS / f"{kind}.{extension}"
    if not path.exists():
        print(f"Writing {path}", file=sys.stderr)
        MODELS.mkdir(parents=True, exist_ok=True)
        subprocess.run([*WITH_TORCH, "export" if extension == "pt2" else extension, kind, path], check=True)
    return path


def row(*cells):
    print(f"| {' | '.join(cells)} |", flush=True)


def ms(seconds):
    return f"{seconds * 1000:,.{1 if seconds < 0.1 else 0}f} ms"


def many_nodes(scratch):
    model = exported("deep")
    with zipfile.ZipFile(model) as archive:
        graph = next(name for name in archive.namelist() if name.endswith("models/model.json"))
        (scratch / "bare.json").write_bytes(archive.read(graph))
    costs = in_turns(
        (1, lambda: whole_process(*WITH_TORCH, "load", model)),
        (5, lambda: self_timed(BUILD / "tests/parse_bench", scratch / "bare.json")),
        (5, lambda: whole_process(GM, "convert", model, "-o", output=scratch / "graph.json")),
        (5, lambda: whole_process(GM, "rewrite", "-q", model, "--rules", "all", "-o", output=scratch / "fused.pt2")),
    )
    load, parse, convert, rewrite = (cost.cpu for cost in costs)
    row("`gm convert`, deep, CPU", ms(convert), f"`torch.export.load`: {ms(load)}", f"{load / convert:.0f} times less")
    row("The same", ms(convert), f"simdjson's bare parse: {ms(parse)}", f"{convert / parse:.1f} times more")
    row(
        "`gm rewrite --rules all`, deep, CPU",
        ms(rewrite),
        f"`torch.export.load`: {ms(load)}",
        f"{load / rewrite:.0f} times less",
    )


def from_python(scratch):
    model, fused = exported("deep"), scratch / "fused.pt2"
    ours, command = in_turns(
        (5, lambda: whole_process(*WITH_GRAPHMATCH, model, output=fused)),
        (5, lambda: whole_process(GM, "rewrite", "-q", model, "--rules", "all", "-o", output=fused)),
    )
    ratio = f"{ours.cpu / command.cpu:.1f} times as much"
    row("Walk and rewrite from Python, deep, CPU", ms(ours.cpu), f"`gm rewrite`: {ms(command.cpu)}", ratio)


def heavy_weights(scratch):
    model = exported("heavy")
    load = whole_process(*WITH_TORCH, "load", model).megabytes
    view, copy, write = in_turns(
        (1, lambda: whole_process(GM, "convert", model, "-o", output=scratch / "graph.json")),
        (1, lambda: whole_process("cp", model, output=scratch / "copy.pt2")),
        (1, lambda: whole_process(GM, "rewrite", "-q", model, "--rules", "all", "-o", output=scratch / "fused.pt2")),
    )
    peer = f"`torch.export.load`: {load:,.0f} MB"
    row("`gm convert`, heavy, peak memory", f"{view.megabytes:.0f} MB", peer, f"{load / view.megabytes:.0f} times less")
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


def heavy_tflite(scratch):
    model = MODELS / "heavy.tflite"
    if not model.exists():
        subprocess.run([*WITH_TENSORFLOW, "export", model], check=True)
    load = whole_process(*WITH_TENSORFLOW, "load", model).megabytes
    rewrite = [GM, "rewrite", "-q", model, "--rules", "tflite"]
    costs = in_turns(
        (1, lambda: whole_process(GM, "info", model)),
        (1, lambda: whole_process(GM, "convert", model, "-o", output=scratch / "graph.json")),
        (1, lambda: whole_process(*rewrite, "-o", output=scratch / "fused.tflite")),
    )
    for job, cost in zip(("info", "convert", "rewrite --rules tflite"), costs, strict=True):
        row(f"`gm {job}`, heavy.tflite, peak memory", f"{cost.megabytes:.0f} MB",
            f"TensorFlow's analyzer: {load:,.0f} MB", f"{load / cost.megabytes:.0f} times less")


def evaluating(scratch):
    rewrite = [GM, "rewrite", "-q", "--rules", "all"]
    deep, resnet, dense = exported("deep"), exported("resnet"), exported("dense")
    plain, verified, ours, peer, fold = in_turns(
        (5, lambda: whole_process(*rewrite, deep, "-o", output=scratch / "fused.pt2")),
        (5, lambda: whole_process(*rewrite, deep, "--verify", "-o", output=scratch / "fused.pt2")),
        (1, lambda: whole_process(GM, "run", "-q", resnet)),
        (1, lambda: whole_process(*WITH_TORCH, "run", resnet)),
        (
            1,
            lambda: whole_process(*rewrite, dense, "--expect", "fold_batch_norm=1", "-o", output=scratch / "fused.pt2"),
        ),
    )
    row(
        "`gm rewrite --rules all --verify`, deep, CPU",
        ms(verified.cpu),
        f"Without `--verify`: {ms(plain.cpu)}",
        f"{verified.cpu / plain.cpu:.1f} times as much",
    )
    row(
        "`gm run`, ResNet-50, CPU",
        ms(ours.cpu),
        f"PyTorch's load and call: {ms(peer.cpu)}",
        f"{peer.cpu / ours.cpu:.1f} times less",
    )
    size = dense.stat().st_size / 1e6
    row(
        "Fold into one weight, peak memory",
        f"{fold.megabytes:.0f} MB",
        f"The weight: {size:.0f} MB",
        f"{size / fold.megabytes:.1f} times less",
    )


def simplifying(scratch):
    model, target = exported("llama", "onnx"), scratch / "small.onnx"

    def operators_in(path):
        return int(subprocess.check_output([*WITH_ONNX, "count", path]))

    def ours(source):
        return 1, lambda: whole_process(GM, "simplify", "-q", source, "-o", output=target)

    own, few, many = in_turns(ours(model), ours(exported("tiny32", "onnx")), ours(exported("tiny320", "onnx")))
    subprocess.run([GM, "simplify", "-q", model, "-o", target], check=True)
    left = operators_in(target)
    row("`gm simplify`, llama, operators left", f"{left:,}", f"Exported: {operators_in(model):,}", "")
    for peer in ("onnxslim", "onnxruntime", "onnxscript"):
        with tempfile.TemporaryFile("r") as printed:
            peak = whole_process(*WITH_ONNX, "simplify", peer, model, target, printed=printed).megabytes
            printed.seek(0)
            cpu = json.loads(printed.readlines()[-1])["cpu_s"]
        theirs = operators_in(target)
        row("The same, operators left", f"{left:,}", f"{peer}: {theirs:,}", f"{1 - left / theirs:.0%} fewer")
        row("The same, CPU", ms(own.cpu), f"{peer}: {ms(cpu)}", f"{cpu / own.cpu:.0f} times less")
        row(
            "The same, peak memory",
            f"{own.megabytes:.0f} MB",
            f"{peer}: {peak:,.0f} MB",
            f"{peak / own.megabytes:.0f} times less",
        )
    row(
        "`gm simplify`, 320 tiny layers, CPU",
        ms(many.cpu),
        f"Itself at 32: {ms(few.cpu)}",
        f"{many.cpu / few.cpu:.1f} times as much",
    )


def partitioning(scratch):
    def job(nodes):
        calls = (f"    %v{i + 1} = {'Tanh' if i % 2 else 'Relu'}(%v{i})\n" for i in range(nodes))
        model = scratch / f"chain{nodes}.txt"
        model.write_text(f"dialect onnx(17)\ngraph(%v0: f32[4]):\n{''.join(calls)}    return (%v{nodes})\n")
        command = [GM, "partition", "-q", model, "--supported", scratch / "chip.txt", "-o"]
        return lambda: whole_process(*command, output=scratch / "regions.txt")

    (scratch / "chip.txt").write_text("Relu")
    small, large = in_turns((3, job(10_000)), (1, job(100_000)))
    row(
        "`gm partition`, 100,000 nodes, CPU",
        ms(large.cpu),
        f"Itself at 10,000: {ms(small.cpu)}",
        f"{large.cpu / small.cpu:.1f} times as much",
    )


def rewriting():
    ours = BUILD / "tests/rewrite_bench"
    peer, medium, small, large = in_turns(
        (1, lambda: self_timed(*WITH_TORCH, "torchscript", "40000")),
        (3, lambda: self_timed(ours, "40000")),
        (3, lambda: self_timed(ours, "10000")),
        (1, lambda: self_timed(ours, "1000000")),
    )
    each_small, each_large = small.cpu / 10_000 * 1e9, large.cpu / 1_000_000 * 1e9
    row(
        "Fuse 40,000 nodes, CPU",
        ms(medium.cpu),
        f"TorchScript: {ms(peer.cpu)}",
        f"{peer.cpu / medium.cpu:.1f} times less",
    )
    row(
        "Fuse 1,000,000 nodes, CPU a node",
        f"{each_large:.0f} ns",
        f"Itself at 10,000: {each_small:.0f} ns",
        f"{each_large / each_small:.1f} times as much",
    )
    peak_bytes = large.megabytes * 1e6
    row("The same, peak memory a node", f"{peak_bytes / 1_000_000:.0f} bytes", "", "")


def main():
    row("Job", "graphmatch", "Beside it", "Ratio")
    print("|---|---|---|---|")
    MODELS.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=MODELS) as scratch:
        many_nodes(Path(scratch))
        from_python(Path(scratch))
        heavy_weights(Path(scratch))
        heavy_tflite(Path(scratch))
        evaluating(Path(scratch))
        simplifying(Path(scratch))
        partitioning(Path(scratch))
    rewriting()
    version = subprocess.check_output([PYTHON, "-c", "import torch; print(torch.__version__)"], text=True).strip()
    print(f"\nPyTorch {version}; {os.cpu_count()} cores, {platform.machine()}.")


if __name__ == "__main__":
    main()
