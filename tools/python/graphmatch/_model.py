"""A model, with the commands of gm as its methods."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

from . import _frameworks, _native
from ._arrays import Array, array_of, is_array, tensor_of
from ._flags import Path, as_list, check_options, command_line, texts_in_files
from ._generators import Generator, rewrite_with
from ._graph import Graph, Node, wrap, wrap_all
from ._native import Error
from ._parser_op import ParserOp
from ._plugins import Description
from ._symbols import share_symbols
from ._warnings import warn

if TYPE_CHECKING:
    import onnx
    import torch

Report: TypeAlias = dict[str, Any]
Names: TypeAlias = str | Sequence[str]
Plugin: TypeAlias = type[ParserOp] | Path


def _report(text: str) -> Report:
    report: Report = json.loads(text)
    return report


def _plugins_of(plugins: list[Any]) -> tuple[list[str], dict[str, Description]]:
    """What to pass as --plugin for each, and the classes among them by the names that they get there."""
    names = []
    descriptions = {}
    for index, plugin in enumerate(plugins):
        if isinstance(plugin, ParserOp):
            raise TypeError(f"a plugin is a class; pass {type(plugin).__name__} itself")
        if isinstance(plugin, type):
            name = f"<plugin {index}>"
            descriptions[name] = Description(plugin)
        else:
            name = os.fspath(plugin)
            if not name.endswith(".json"):
                share_symbols()
        names.append(name)
    return names, descriptions


class Model:
    """What `load` gives.

    A method that is named after a command takes its flags as keywords: `dry_run=True` is `--dry-run`. One that edits
    does so in place and returns its report. If it raises, the model is as it was.
    """

    __slots__ = ("__weakref__", "_model", "_path")
    _model: _native.Model
    _path: str

    def __init__(self) -> None:
        raise TypeError("a Model comes from graphmatch.load")

    @classmethod
    def _of(cls, native: _native.Model, path: str) -> Model:
        model = object.__new__(cls)
        model._model = native
        model._path = path
        return model

    def _command(self, command: str, options: dict[str, Any], plugins: dict[str, Description] | None = None) -> str:
        """Runs a command of gm on the model, and returns what it prints, without the paths of temporary folders."""
        check_options(options)
        with texts_in_files(options) as (with_files, folder):
            try:
                printed = self._model.command(command_line(command, with_files), self._path, plugins or {})
            except Error as error:
                error.args = (str(error).replace(folder, ""),)
                raise
            return printed.replace(folder, "")

    # Looking.

    def __repr__(self) -> str:
        return f"<Model {os.path.basename(self._path)}: {self.format}, {self._model.node_count()} nodes>"

    def __str__(self) -> str:
        return self._command("info", {})

    def _repr_mimebundle_(self, **_filters: Any) -> dict[str, str]:
        """For a notebook: the picture, or else the summary with the reason why there is none."""
        try:
            return {"text/plain": repr(self), "image/svg+xml": self.to_bytes("svg").decode()}
        except Error as error:
            return {"text/plain": f"{self}\nThere is no picture: {error}"}

    @property
    def format(self) -> str:
        """Such as `pt2`, `onnx` or `tflite`."""
        return self._model.format()

    @property
    def graph(self) -> Graph:
        """The main graph."""
        return wrap(Graph, self._model, self._model.main_graph())

    @property
    def graphs(self) -> tuple[Graph, ...]:
        """The main graph and the functions, each followed by the graphs that are nested in it."""
        return wrap_all(Graph, self._model, self._model.graphs())

    def node(self, name: str) -> Node:
        """The node that has this name, or gives the value that has it."""
        return wrap(Node, self._model, self._model.find_node(name))

    def weights(self, glob: str = "*") -> dict[str, Array]:
        """Read-only views of the weights whose names fit. It is an error if there is none."""
        return {name: array_of(tensor) for name, tensor in self._model.weights(glob) if tensor.dtype != "string"}

    def info(self) -> Report:
        """Versions, inputs, outputs, weights and operator counts."""
        return _report(self._command("info", {"json": True}))

    def match(self, pattern: Path | Graph, **options: Any) -> Report:
        """Lists where a pattern matches. It is a file, or a text with a line break."""
        return _report(self._command("match", {"pattern": pattern, **options, "json": True}))

    def check(self, supported: Path, **options: Any) -> Report:
        """Lists the calls that a back end lacks."""
        return _report(self._command("check", {"supported": supported, **options, "json": True}))

    def run(self, *inputs: Any, **options: Any) -> dict[str, Array]:
        """Computes the outputs from arrays in the order of the inputs, or from one dict of them by name."""
        for keyword, setting in options.items():
            if is_array(setting):
                raise TypeError(f"keywords are flags; pass an input by name as run({{{keyword!r}: ...}})")
        is_named = len(inputs) == 1 and isinstance(inputs[0], Mapping)
        arrays = inputs[0] if is_named else {f"arr_{index}": array for index, array in enumerate(inputs)}
        tensors = {name: tensor_of(array) for name, array in arrays.items()}
        outputs, random_inputs = self._model.evaluate(command_line("run", options), tensors)
        if random_inputs:
            warn(f"{', '.join(random_inputs)}: not given, so random values are used")
        return {name: array_of(tensor).copy() for name, tensor in outputs}

    # Editing.

    def rewrite(
        self,
        rules: Names | None = None,
        *,
        pattern: Path | Sequence[Path] | Graph | None = None,
        generator: Generator | None = None,
        **options: Any,
    ) -> Report:
        """Applies the rules of `pattern`, then the built-in sets of `rules`; or `generator` at each match."""
        if generator is not None:
            return _report(rewrite_with(self._model, pattern, generator, {"rules": rules, **options}))
        return _report(self._command("rewrite", {"pattern": pattern, "rules": rules, **options}))

    def simplify(self, **options: Any) -> Report:
        """Folds constants and sizes, and drops what does nothing."""
        return _report(self._command("simplify", options))

    def partition(self, supported: Path, **options: Any) -> Report:
        """Merges each region that a back end supports into one operator."""
        return _report(self._command("partition", {"supported": supported, **options, "json": True}))

    def merge(self, *, plugin: Plugin | Sequence[Plugin] | None = None, **options: Any) -> Report:
        """Makes one operator of each region that `start` with `end`, `module`, `pattern` or `plugin` gives."""
        names, descriptions = _plugins_of(as_list(plugin))
        if isinstance(options.get("layout"), str):
            options["layout"] = options["layout"].lower()
        return _report(self._command("merge", {"plugin": names, **options}, descriptions))

    def extract(self, **options: Any) -> Report:
        """Cuts the model down to a region. With `as_pattern` it stays whole, and the report has the `pattern`."""
        if not options.get("as_pattern"):
            return _report(self._command("extract", options))
        if options.get("output"):
            raise TypeError("as_pattern returns the pattern, and takes no output")
        return {"pattern": self._command("extract", {**options, "dry_run": True})}

    def edit(self, **options: Any) -> None:
        """Makes point edits by name, in the order given. The types follow."""
        self._command("edit", options)

    def set_weights(self, arrays: Mapping[str, Any]) -> None:
        """Copies each array into the weight of its name, which keeps its shape and its dtype."""
        self._model.set_weights({name: tensor_of(array) for name, array in arrays.items()})

    def clone(self) -> Model:
        """A copy that can be edited on its own. The two share their weights, so it is cheap."""
        return Model._of(self._model.clone(), self._path)

    __copy__ = clone

    def __deepcopy__(self, memo: object) -> Model:
        return self.clone()

    # Writing.

    def save(self, path: Path, **options: Any) -> None:
        """Writes the model, a view of it or its weights, as the extension says. It takes the flags of `gm convert`."""
        self._command("convert", {**options, "output": os.path.abspath(path)})

    def to_bytes(self, to: str | None = None, **options: Any) -> bytes:
        """The file that `save` would write, in the model's own format or as `txt`, `json`, `dot` or `svg`."""
        return self._model.serialise(command_line("convert", {"to": to, **options}))

    def to_torch(self) -> torch.export.ExportedProgram:
        """Hands a .pt2 to PyTorch, and registers its merged operators there."""
        self._require_format("pt2")
        return _frameworks.to_torch(self.save)

    def to_onnx(self) -> onnx.ModelProto:
        """Hands an ONNX model to the onnx package, with its external data."""
        self._require_format("onnx")
        return _frameworks.to_onnx(self.save)

    def _require_format(self, wanted: str) -> None:
        if self.format != wanted:
            raise Error(f"the model is {self.format}, not {wanted}; operators are never translated between frameworks")
