"""Inputs on which gm's time must grow as their size does.

Each job takes a size and a scratch folder, writes its inputs there, and returns the arguments for gm.
"""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path

# A JSON plugin file has at most 256 KB.
PLUGINS_PER_FILE = 2000
ONNX_FLOAT = 1


def _varint(number: int) -> bytes:
    encoded = bytearray()
    while number >= 0x80:
        encoded.append(number & 0x7F | 0x80)
        number >>= 7
    encoded.append(number)
    return bytes(encoded)


def _field(number: int, content: int | str | bytes) -> bytes:
    """One field of a Protobuf message."""
    if isinstance(content, int):
        return _varint(number << 3) + _varint(content)
    data = content.encode() if isinstance(content, str) else content
    return _varint(number << 3 | 2) + _varint(len(data)) + data


def _repeated(number: int, items: Iterable[str | bytes]) -> bytes:
    return b"".join(_field(number, item) for item in items)


def _node(op: str, operands: Sequence[str], results: Sequence[str], name: str = "") -> bytes:
    return _repeated(1, operands) + _repeated(2, results) + _field(3, name) + _field(4, op)


def _vector(name: str, length: int) -> bytes:
    """The declaration of a vector of floats."""
    shape = _field(1, _field(1, length))
    tensor_type = _field(1, ONNX_FLOAT) + _field(2, shape)
    return _field(1, name) + _field(2, _field(1, tensor_type))


def _write_onnx(path: Path, nodes: Iterable[bytes], outputs: Iterable[bytes], input_length: int = 1) -> str:
    """Writes a model of opset 12 whose one input is the vector `x`, and returns its path."""
    graph = _repeated(1, nodes) + _field(2, "main") + _field(11, _vector("x", input_length)) + _repeated(12, outputs)
    path.write_bytes(_field(1, 8) + _field(7, graph) + _field(8, _field(2, 12)))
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
