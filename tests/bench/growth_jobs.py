"""Inputs on which gm's time must grow as their size does.

Each job takes a size and a scratch folder, writes its inputs there, and returns the arguments for gm.
"""

import json
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "cli"))

from onnx_bytes import FLOAT, field, repeated  # noqa: E402

# A JSON plugin file has at most 256 KB.
PLUGINS_PER_FILE = 2000


def _node(op: str, operands: Sequence[str], results: Sequence[str], name: str = "") -> bytes:
    return repeated(1, operands) + repeated(2, results) + field(3, name) + field(4, op)


def _vector(name: str, length: int) -> bytes:
    """The declaration of a vector of floats."""
    shape = field(1, field(1, length))
    tensor_type = field(1, FLOAT) + field(2, shape)
    return field(1, name) + field(2, field(1, tensor_type))


def _write_onnx(path: Path, nodes: Iterable[bytes], outputs: Iterable[bytes], input_length: int = 1) -> str:
    """Writes a model of opset 12 whose one input is the vector `x`, and returns its path."""
    graph = repeated(1, nodes) + field(2, "main") + field(11, _vector("x", input_length)) + repeated(12, outputs)
    path.write_bytes(field(1, 8) + field(7, graph) + field(8, field(2, 12)))
    return str(path)


def interleaved_modules(size: int, folder: Path) -> list[str]:
    """Merges `size` modules. A chain passes through each of them, and then through each again."""
    nodes = [_node("Relu", [f"v{i - 1}" if i else "x"], [f"v{i}"], f"/m{i % size}/Relu_{i}") for i in range(2 * size)]
    model = _write_onnx(folder / "modules.onnx", nodes, [_vector(f"v{2 * size - 1}", 1)])
    return ["merge", "-q", model, "--module", "m*", "--op", "Block", "-o", str(folder / "merged.onnx")]


def plugins_by_name(size: int, folder: Path) -> list[str]:
    """Applies `size` plugins, each of which names two neighbours in a chain."""
    nodes = [_node("Relu", [f"v{i - 1}" if i else "x"], [f"v{i}"]) for i in range(2 * size)]
    model = _write_onnx(folder / "chain.onnx", nodes, [_vector(f"v{2 * size - 1}", 1)])
    plugins = [{"op_type": f"P{i}", "start_nodes": f"v{2 * i}", "end_nodes": f"v{2 * i + 1}"} for i in range(size)]
    arguments = ["merge", "-q", model, "-o", str(folder / "merged.onnx")]
    for start in range(0, size, PLUGINS_PER_FILE):
        file = folder / f"plugins_{start}.json"
        file.write_text(json.dumps(plugins[start : start + PLUGINS_PER_FILE]), encoding="utf-8")
        arguments += ["--plugin", str(file)]
    return arguments


def many_results(size: int, folder: Path) -> list[str]:
    """Merges a node that has `size` results, each of which has a reader of its own."""
    nodes = [_node("Split", ["x"], [f"part{i}" for i in range(size)], "split")]
    nodes += [_node("Relu", [f"part{i}"], [f"y{i}"]) for i in range(size)]
    model = _write_onnx(folder / "split.onnx", nodes, (_vector(f"y{i}", 1) for i in range(size)), size)
    region = ["--start", "split", "--end", "split", "--op", "Parts"]
    return ["merge", "-q", model, *region, "-o", str(folder / "merged.onnx")]


def alternating_support(size: int, folder: Path) -> list[str]:
    """Partitions a chain of `size` calls, in SSA text, of which every other one is supported."""
    calls = (f"    %v{i + 1} = {'Tanh' if i % 2 else 'Relu'}(%v{i})\n" for i in range(size))
    model, chip = folder / "chain.txt", folder / "chip.txt"
    model.write_text(f"dialect onnx(17)\ngraph(%v0: f32[4]):\n{''.join(calls)}    return (%v{size})\n")
    chip.write_text("Relu")
    return ["partition", "-q", str(model), "--supported", str(chip), "-o", str(folder / "regions.txt")]
