"""Runs gm beside its peers and prints the tables of docs/benchmarks.md. tools/bench.sh sets it up.

Usage: run.py BUILD PYTHON MODELS TENSORFLOW [GROUP...], where the interpreter PYTHON has the peers, MODELS keeps the
models, and the interpreter TENSORFLOW has that and OpenCV. A GROUP is a function below; by default all run.
"""

import json
import os
import platform
import shutil
import subprocess
import sys
import tempfile
import zipfile
from functools import partial
from pathlib import Path

import growth_jobs
import mlir_job
import rule_library
from measuring import Cost, compare, in_turns, mb, ms, row, self_timed, whole_process

BUILD, PYTHON, MODELS, TENSORFLOW = Path(sys.argv[1]), sys.argv[2], Path(sys.argv[3]), sys.argv[4]
HERE = Path(__file__).parent
GM = BUILD / "gm"
APPLY = BUILD / "tests/apply_bench"
FUSE_ALL = [GM, "rewrite", "-q", "--rules", "all"]
WITH_TORCH = [PYTHON, HERE / "with_torch.py"]
WITH_ONNX = [PYTHON, HERE / "with_onnx.py"]
WITH_GRAPHMATCH = [BUILD / "wheel-tools/bin/python", HERE / "with_graphmatch.py"]
WITH_TFLITE = [TENSORFLOW, "-B", HERE / "with_tflite.py"]
WITH_TENSORFLOW = [TENSORFLOW, "-B", HERE / "with_tensorflow.py"]
WITH_OPENCV = [TENSORFLOW, "-B", HERE / "with_opencv.py"]


def kept_model(name, *writer):
    """The path of a model in MODELS. If it is not there, the command `writer` makes it."""
    path = MODELS / name
    if not path.exists():
        print(f"Writing {path}", file=sys.stderr)
        subprocess.run([*writer, path], check=True, stdout=sys.stderr)
    return path


def pt2(kind):
    return kept_model(f"{kind}.pt2", *WITH_TORCH, "export", kind)


def onnx(kind):
    return kept_model(f"{kind}.onnx", *WITH_TORCH, "onnx", kind)


def many_nodes(scratch):
    model, fused = pt2("deep"), scratch / "fused.pt2"
    with zipfile.ZipFile(model) as archive:
        graph = next(name for name in archive.namelist() if name.endswith("models/model.json"))
        (scratch / "bare.json").write_bytes(archive.read(graph))
    load, parse, convert, rewrite, verified, walked = in_turns(
        (1, lambda: whole_process(*WITH_TORCH, "load", model)),
        (5, lambda: self_timed(BUILD / "tests/parse_bench", scratch / "bare.json")),
        (5, lambda: whole_process(GM, "convert", model, "-o", output=scratch / "graph.json")),
        (5, lambda: whole_process(*FUSE_ALL, model, "-o", output=fused)),
        (5, lambda: whole_process(*FUSE_ALL, model, "--verify", "-o", output=fused)),
        (5, lambda: whole_process(*WITH_GRAPHMATCH, model, output=fused)),
    )
    compare("`gm convert`, deep", convert.cpu, "`torch.export.load`", load.cpu, ms)
    compare("The same", convert.cpu, "simdjson's bare parse", parse.cpu, ms)
    compare("`gm rewrite --rules all`, deep", rewrite.cpu, "`torch.export.load`", load.cpu, ms)
    compare("The same with `--verify`", verified.cpu, "Without", rewrite.cpu, ms)
    compare("Walk and rewrite from Python, deep", walked.cpu, "`gm rewrite`", rewrite.cpu, ms)


def many_rules(scratch):
    model = pt2("deep")
    files = rule_library.write_both(scratch)

    def process(rules):
        return whole_process(GM, "rewrite", "-q", model, "--pattern", rules, "-o", output=scratch / "fused.pt2")

    hundred, ten, hundred_alone, ten_alone = in_turns(
        *((3, partial(process, rules)) for rules in files),
        *((3, partial(self_timed, APPLY, model, rules)) for rules in files),
    )
    compare("`gm rewrite` with 100 rules, deep", hundred.cpu, "Its 10 that fire", ten.cpu, ms)
    compare("The same, rewriting alone", hundred_alone.cpu, "Its 10 that fire", ten_alone.cpu, ms)


def beside_mlir(scratch):
    nodes = 40_000
    ours, theirs, rule = scratch / "chain.txt", scratch / "chain.mlir", scratch / "fma.txt"
    mlir_job.write_for_gm(nodes, ours)
    mlir_job.write_for_mlir(nodes, theirs)
    rule.write_text(mlir_job.RULE)

    def greedy_driver():
        run = subprocess.run([*mlir_job.TIMED_MLIR_OPT, theirs], check=True, capture_output=True, text=True)
        assert run.stdout.count("math.fma") == nodes // 4
        (timing,) = (part for part in json.loads(run.stderr) if part["name"] == "MathUpliftToFMA")
        return Cost(timing["wall"]["duration"], 0, 0)

    fuse, driver, process, mlir_opt = in_turns(
        (3, lambda: self_timed(APPLY, ours, rule, rewrites=nodes // 4)),
        (3, greedy_driver),
        (3, lambda: whole_process(GM, "rewrite", "-q", ours, "--pattern", rule, "-o", output=scratch / "fused.txt")),
        (3, lambda: whole_process(*mlir_job.MLIR_OPT, theirs, "-o", output=scratch / "fused.mlir")),
    )
    compare("Fuse multiply-adds in 40,000 nodes", fuse.cpu, "MLIR's greedy driver", driver.cpu, ms)
    compare("The same as a process, text in and out", process.cpu, "`mlir-opt`", mlir_opt.cpu, ms)
    compare("The same, peak memory", process.megabytes, "`mlir-opt`", mlir_opt.megabytes, mb)


def beside_torchscript(_):
    ours = BUILD / "tests/rewrite_bench"
    peer, medium, small, large = in_turns(
        (1, lambda: self_timed(*WITH_TORCH, "torchscript", "40000")),
        (3, lambda: self_timed(ours, "40000")),
        (3, lambda: self_timed(ours, "10000")),
        (1, lambda: self_timed(ours, "1000000")),
    )
    compare("Fuse Conv and ReLU in 40,000 nodes", medium.cpu, "TorchScript", peer.cpu, ms)
    compare("The same in 1,000,000 nodes", large.cpu, "Itself at 10,000, times 100", 100 * small.cpu, ms)
    row("The same, peak memory", mb(large.megabytes), "", "")


def heavy_weights(scratch):
    model, dense, fused = pt2("heavy"), pt2("dense"), scratch / "fused.pt2"
    load = whole_process(*WITH_TORCH, "load", model)
    view, copy, write, fold = in_turns(
        (1, lambda: whole_process(GM, "convert", model, "-o", output=scratch / "graph.json")),
        (1, lambda: whole_process("cp", model, output=scratch / "copy.pt2")),
        (1, lambda: whole_process(*FUSE_ALL, model, "-o", output=fused)),
        (1, lambda: whole_process(*FUSE_ALL, dense, "--expect", "fold_batch_norm=1", "-o", output=fused)),
    )
    compare("`gm convert`, heavy, peak memory", view.megabytes, "`torch.export.load`", load.megabytes, mb)
    compare("`gm rewrite --rules all`, heavy, peak memory", write.megabytes, "`torch.export.load`", load.megabytes, mb)
    compare("The same, elapsed time", write.wall, "`cp`", copy.wall, ms)
    compare("Fold into one weight, peak memory", fold.megabytes, "The weight", dense.stat().st_size / 1e6, mb)


def streaming(scratch):
    """The kernel caches a file in blocks as large as the writes that made it, and maps a whole block at a time."""
    for model in (onnx("llama"), pt2("heavy")):
        copy, peaks = scratch / model.name, []
        for block_size in (32 << 10, 1 << 20, 16 << 20):
            with model.open("rb") as source, copy.open("wb", buffering=0) as target:
                shutil.copyfileobj(source, target, block_size)
            peaks.append(whole_process(*FUSE_ALL, copy, "-o", output=scratch / f"fused{model.suffix}").megabytes)
            copy.unlink()
        job = f"`gm rewrite --rules all`, {model.name}, highest peak memory"
        compare(job, max(peaks), "The lowest", min(peaks), mb)


def tflite_tensorflow_caffe(scratch):
    for name, script, peer, rules in (
        ("heavy.tflite", WITH_TFLITE, "TensorFlow's analyzer", "tflite"),
        ("heavy.pb", WITH_TENSORFLOW, "`import_graph_def`", "all"),
        ("heavy.prototxt", WITH_OPENCV, "OpenCV's reader", "all"),
    ):
        model = kept_model(name, *script, "export")
        load = self_timed(*script, "load", model)
        rewrite = [GM, "rewrite", "-q", model, "--rules", rules, "-o"]
        view, write = in_turns(
            (1, partial(whole_process, GM, "convert", model, "-o", output=scratch / "graph.json")),
            (1, partial(whole_process, *rewrite, output=scratch / f"fused{model.suffix}")),
        )
        compare(f"`gm convert`, {name}", view.cpu, peer, load.cpu, ms)
        compare("The same, peak memory", view.megabytes, peer, load.megabytes, mb)
        compare(f"`gm rewrite --rules {rules}`, {name}, peak memory", write.megabytes, peer, load.megabytes, mb)


def evaluating(_):
    model = pt2("resnet")
    ours, peer = in_turns(
        (1, lambda: whole_process(GM, "run", "-q", model)),
        (1, lambda: whole_process(*WITH_TORCH, "run", model)),
    )
    compare("`gm run`, ResNet-50", ours.cpu, "PyTorch's load and call", peer.cpu, ms)


def simplifying(scratch):
    model, target = onnx("llama"), scratch / "small.onnx"

    def operators_in(path):
        return int(subprocess.check_output([*WITH_ONNX, "count", path]))

    def ours(source):
        return 1, lambda: whole_process(GM, "simplify", "-q", source, "-o", output=target)

    own, few, many = in_turns(ours(model), ours(onnx("tiny32")), ours(onnx("tiny320")))
    subprocess.run([GM, "simplify", "-q", model, "-o", target], check=True)
    left = operators_in(target)
    row("`gm simplify`, llama, operators left", f"{left:,}", f"Exported: {operators_in(model):,}", "")
    for peer in ("onnxslim", "onnxruntime", "onnxscript"):
        cost = self_timed(*WITH_ONNX, "simplify", peer, model, target)
        theirs = operators_in(target)
        row("The same, operators left", f"{left:,}", f"{peer}: {theirs:,}", f"{1 - left / theirs:.0%} fewer")
        compare("The same, CPU", own.cpu, peer, cost.cpu, ms)
        compare("The same, peak memory", own.megabytes, peer, cost.megabytes, mb)
    compare("`gm simplify`, 320 tiny layers", many.cpu, "Itself at 32", few.cpu, ms)


def growth(scratch):
    def job(write_inputs, size):
        folder = Path(tempfile.mkdtemp(dir=scratch))
        return partial(whole_process, GM, *write_inputs(size, folder))

    for title, write_inputs, size in (
        ("`gm partition`, {:,} nodes", growth_jobs.alternating_support, 10_000),
        ("`gm merge --module`, {:,} interleaved modules", growth_jobs.interleaved_modules, 10_000),
        ("`gm merge`, {:,} plugins by name", growth_jobs.plugins_by_name, 2_500),
        ("`gm merge`, a node with {:,} results", growth_jobs.many_results, 10_000),
    ):
        small, large = in_turns((3, job(write_inputs, size)), (1, job(write_inputs, 10 * size)))
        compare(title.format(10 * size), large.cpu, f"Itself at {size:,}", small.cpu, ms)


GROUPS = (
    many_nodes,
    many_rules,
    beside_mlir,
    beside_torchscript,
    heavy_weights,
    streaming,
    tflite_tensorflow_caffe,
    evaluating,
    simplifying,
    growth,
)


def main():
    by_name = {group.__name__: group for group in GROUPS}
    names = sys.argv[5:] or list(by_name)
    if not by_name.keys() >= set(names):
        sys.exit(f"the groups are {', '.join(by_name)}")
    row("Job", "graphmatch", "Beside it", "Ratio")
    print("|---|---|---|---|")
    MODELS.mkdir(parents=True, exist_ok=True)
    for name in names:
        with tempfile.TemporaryDirectory(dir=MODELS) as scratch:
            by_name[name](Path(scratch))
    version = subprocess.check_output([PYTHON, "-c", "import torch; print(torch.__version__)"], text=True).strip()
    print(f"\nPyTorch {version}; {os.cpu_count()} cores, {platform.machine()}.")


if __name__ == "__main__":
    main()
