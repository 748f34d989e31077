"""Opening a model from a file or from memory."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from . import _frameworks, _native
from ._flags import Path, command_line
from ._model import Model

if TYPE_CHECKING:
    import onnx
    import torch


def load(
    source: Path | bytes | bytearray | memoryview | torch.export.ExportedProgram | onnx.ModelProto,
    *,
    model: str | None = None,
    weights_file: Path | None = None,
) -> Model:
    """Opens a model of any format that gm reads. The content tells the format.

    `model` picks one of several programs, signatures or graphs. `weights_file` is the .caffemodel of a .prototxt.
    """
    # Weights may be read long after this, from another working directory.
    weights_path = None if weights_file is None else os.path.abspath(weights_file)
    words = command_line("info", {"model": model, "weights_file": weights_path})
    if isinstance(source, (str, os.PathLike)):
        path = os.fsdecode(os.path.abspath(source))
        if "\0" in path:
            raise _native.Error(f"no file can be called {path!r}")
        return Model._of(_native.load_file(path, words), path)
    content = bytes(source) if isinstance(source, (bytes, bytearray, memoryview)) else _frameworks.serialise(source)
    return Model._of(_native.load_bytes(content, "<memory>", words), "<memory>")
