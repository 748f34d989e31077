"""A Python function as the replacement of a rewrite."""

import os
from collections.abc import Callable
from typing import Any, TypeAlias

from . import _native
from ._flags import command_line, is_text
from ._graph import Graph, Match, Node, Value, wrap, wrap_all

Generator: TypeAlias = Callable[[Match], Graph | None]

# The flags of gm rewrite that go with a generator.
_OPTIONS = {"dry_run", "verify", "seed", "dim", "tolerance", "max_memory", "max_steps", "max_iterations"}


def _model_of(graph: Graph) -> _native.Model:
    """The model whose main graph it is."""
    if graph._handle != graph._model.main_graph():
        raise _native.Error("a pattern or a replacement cannot be a nested graph")
    return graph._model


def _pattern_of(pattern: Any) -> _native.Model:
    if isinstance(pattern, Graph):
        return _model_of(pattern)
    if is_text(pattern):
        return _native.load_bytes(pattern.encode(), "pattern.txt", ["info"])
    if isinstance(pattern, (str, os.PathLike)):
        return _native.load_file(os.path.abspath(pattern), ["info"])
    raise TypeError("a generator needs one pattern: a file, a text or a Graph")


def rewrite_with(model: _native.Model, pattern: Any, generator: Generator, options: dict[str, Any]) -> str:
    """Replaces each match of `pattern` by what `generator` returns for it. Returns the report, as JSON."""
    if not callable(generator):
        raise TypeError(f"a generator is a function, found {type(generator).__name__}")
    unsupported = [keyword for keyword, setting in options.items() if setting and keyword not in _OPTIONS]
    if unsupported:
        raise TypeError(f"{unsupported[0]} does not go with a generator")

    def generate(
        nodes: list[int], inputs: list[int], other_inputs: list[int], outputs: list[int], labels: dict[str, int]
    ) -> _native.Model | None:
        match = Match(
            wrap_all(Node, model, nodes),
            wrap_all(Value, model, inputs),
            wrap_all(Value, model, other_inputs),
            wrap_all(Value, model, outputs),
            {label.removeprefix("@"): wrap(Node, model, handle) for label, handle in labels.items()},
        )
        replacement = generator(match)
        if replacement is None:
            return None
        if not isinstance(replacement, Graph):
            raise TypeError(f"a generator returns a Graph or None, found {type(replacement).__name__}")
        return _model_of(replacement)

    # The command line insists on a rule. Its file is never opened.
    words = command_line("rewrite", {**options, "pattern": "generator"})
    return model.rewrite_with(words, _pattern_of(pattern), generate)
