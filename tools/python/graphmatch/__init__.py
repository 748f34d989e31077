"""grep and sed for ML graphs: load a model, look at it, rewrite it, and hand it back to its framework."""

from ._graph import Enum, Graph, Match, Node, Value
from ._loading import load
from ._model import Model
from ._native import Error, MissedError, StaleError, Type
from ._native import version as __version__
from ._parser_op import ParserOp, ParserOpNotImplement
from ._warnings import ModelWarning

__all__ = [
    "Enum",
    "Error",
    "Graph",
    "Match",
    "MissedError",
    "Model",
    "ModelWarning",
    "Node",
    "ParserOp",
    "ParserOpNotImplement",
    "StaleError",
    "Type",
    "Value",
    "__version__",
    "load",
]

# Tracebacks and help() then show the names that users know.
for _class in (Enum, Error, Graph, Match, MissedError, Model, ModelWarning, Node, ParserOp, StaleError, Type, Value):
    _class.__module__ = __name__
