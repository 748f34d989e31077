"""The base class of plugins."""

from collections import OrderedDict
from collections.abc import Mapping, Sequence
from typing import Any


class ParserOpNotImplement(NotImplementedError):
    """What a hook raises if the plugin does not have it."""


class ParserOp:
    """Describes regions that `Model.merge(plugin=...)` makes one operator each. One object is made for each region.

    A subclass sets `start_nodes` and `end_nodes`, or `pattern_nodes` and `pattern_edges`. With neither, each node whose
    operator is `op_type` or an `alias` is a region.
    """

    op_type: str | None = None
    layout: str | None = None
    alias: str | Sequence[str] | None = None
    start_nodes: Sequence[str] | None = None
    end_nodes: Sequence[str] | None = None
    pattern_nodes: Sequence[tuple[str, str]] | None = None
    pattern_edges: Sequence[tuple[str, str] | tuple[str, str, Mapping[str, int]]] | None = None
    priority: int = 0

    def __init__(self, framework: str, op_infos: Mapping[str | int, Any]) -> None:
        """`op_infos` has the attributes and the constants of each member, by its name, nickname or index.

        For a single operator it is that operator's own attributes and constants.
        """
        self.params: OrderedDict[str, Any] = OrderedDict()
        self.constants: OrderedDict[str, Any] = OrderedDict()

    def infer_shape(self, input_tensors: Sequence[Any], *args: Any) -> Any:
        """Returns an array, a shape or a `Type` for each output. Without it, the region's own types stay."""
        raise ParserOpNotImplement(f"{self.op_type} does not implement infer_shape")

    def nchw_to_nhwc(self) -> None:
        """Adapts `params` and `constants` to channels last."""
        raise ParserOpNotImplement(f"{self.op_type} does not implement nchw_to_nhwc")

    def multi_batch_transform(self, origin_batch_size: int, new_batch_size: int) -> None:
        """Adapts them to another batch size."""
        raise ParserOpNotImplement(f"{self.op_type} does not implement multi_batch_transform")
