"""To and from the objects of PyTorch and ONNX. Neither is imported before it is needed."""

from __future__ import annotations

import io
import os
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import onnx
    import torch

# The globals of each module of merged operators, by its source. Its operators last only as long as they do.
_operator_modules: dict[str, dict[str, Any]] = {}


def serialise(source: Any) -> bytes:
    # Whoever has such an object has imported its framework.
    export = sys.modules.get("torch.export")
    if export and isinstance(source, export.ExportedProgram):
        archive = io.BytesIO()
        export.save(source, archive)
        return archive.getvalue()
    onnx = sys.modules.get("onnx")
    if onnx and isinstance(source, onnx.ModelProto):
        return bytes(source.SerializeToString())
    raise TypeError(f"expected a path, bytes, an ExportedProgram or a ModelProto, found {type(source).__name__}")


def _register_operators(path: str) -> None:
    with open(path, encoding="utf-8") as file:
        source = file.read()
    if source not in _operator_modules:
        module = {"__name__": "graphmatch_ops"}
        exec(compile(source, "<merged operators>", "exec"), module)
        _operator_modules[source] = module


def to_torch(save: Callable[[str], None]) -> torch.export.ExportedProgram:
    import tempfile

    import torch

    with tempfile.TemporaryDirectory() as folder:
        archive = os.path.join(folder, "model.pt2")
        save(archive)
        operators = os.path.join(folder, "model_ops.py")
        if os.path.exists(operators):
            _register_operators(operators)
        return torch.export.load(archive)


def to_onnx(save: Callable[[str], None]) -> onnx.ModelProto:
    """It goes through a folder, so that external data comes along."""
    import tempfile

    import onnx

    with tempfile.TemporaryDirectory() as folder:
        path = os.path.join(folder, "model.onnx")
        save(path)
        return onnx.load(path)
