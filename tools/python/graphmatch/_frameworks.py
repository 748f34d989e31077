"""To and from the objects of PyTorch and ONNX. Neither is imported before it is needed."""

from __future__ import annotations

import contextlib
import io
import os
import sys
import weakref
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

from ._native import Error

if TYPE_CHECKING:
    import onnx
    import torch

# The globals of each module of merged operators, by its source. Its operators last only as long as they do.
_operator_modules: dict[str, dict[str, Any]] = {}

# PyTorch drops the file with the bodies of merged operators, so it is kept for each program that a model gave.
_BODIES = "graphmatch_ops.json"
_bodies: weakref.WeakKeyDictionary[Any, str] = weakref.WeakKeyDictionary()


def serialise(source: Any) -> bytes:
    """The file that its framework writes for an ExportedProgram or a ModelProto."""
    # Whoever has such an object has imported its framework.
    export = sys.modules.get("torch.export")
    if export and isinstance(source, export.ExportedProgram):
        archive = io.BytesIO()
        export.save(source, archive, extra_files={_BODIES: _bodies[source]} if source in _bodies else None)
        return archive.getvalue()
    onnx = sys.modules.get("onnx")
    if onnx and isinstance(source, onnx.ModelProto):
        return bytes(source.SerializeToString())
    hint = "; pass torch.export.export(module, inputs)" if hasattr(source, "forward") else ""
    raise TypeError(f"expected a path, bytes, an ExportedProgram or a ModelProto, found {type(source).__name__}{hint}")


def _register_operators(path: str) -> None:
    with open(path, encoding="utf-8") as file:
        source = file.read()
    if source not in _operator_modules:
        module = {"__name__": "graphmatch_ops"}
        exec(compile(source, "<merged operators>", "exec"), module)
        _operator_modules[source] = module


@contextlib.contextmanager
def _saved(save: Callable[[str], None], name: str) -> Iterator[str]:
    """Gives the path of the model in a temporary folder, which also has the files that belong beside it."""
    import tempfile

    with tempfile.TemporaryDirectory() as folder:
        path = os.path.join(folder, name)
        try:
            save(path)
        except Error as error:
            # The caller never chose that path.
            error.args = (str(error).removeprefix(f"{path}: "),)
            raise
        yield path


def to_torch(save: Callable[[str], None]) -> torch.export.ExportedProgram:
    import torch

    with _saved(save, "model.pt2") as archive:
        operators = archive.removesuffix(".pt2") + "_ops.py"
        if os.path.exists(operators):
            _register_operators(operators)
        extra_files = {_BODIES: ""}
        program = torch.export.load(archive, extra_files=extra_files)
    if extra_files[_BODIES]:
        _bodies[program] = extra_files[_BODIES]
    return program


def to_onnx(save: Callable[[str], None]) -> onnx.ModelProto:
    import onnx

    with _saved(save, "model.onnx") as path:
        return onnx.load(path)
