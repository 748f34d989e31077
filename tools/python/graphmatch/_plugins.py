"""A subclass of ParserOp in the form that the extension reads and calls."""

import json
import numbers
import operator
from collections.abc import Callable, Sequence
from typing import Any

from . import _native
from ._arrays import NUMPY_NAMES, array_or_none, is_array, tensor_of
from ._flags import as_list
from ._native import Error, Type
from ._parser_op import ParserOp, ParserOpNotImplement

_PORTS = ("src_out_port", "dst_in_port")
_DTYPES = {numpy_name: name for name, numpy_name in NUMPY_NAMES.items()}


class _Members(dict[str | int, Any]):
    """The attributes and constants of each member of a region, by its name and also by its index."""

    def __missing__(self, key: str | int) -> Any:
        if isinstance(key, int) and key in self:
            return list(self.values())[key]
        raise KeyError(key)

    def __contains__(self, key: object) -> bool:
        return 0 <= key < len(self) if isinstance(key, int) else super().__contains__(key)

    def get(self, key: str | int, default: Any = None, /) -> Any:
        return self[key] if key in self else default


def _list_or_none(setting: Any) -> list[str] | None:
    return None if setting is None else as_list(setting)


def _edge(edge: Sequence[Any]) -> tuple[Any, ...]:
    """The source, the destination and the port of each."""
    ports = edge[2] if len(edge) == 3 else {}
    if len(edge) not in (2, 3) or not isinstance(ports, dict) or ports.keys() - _PORTS:
        raise Error(f"an edge is a source, a destination and a dict with {' or '.join(_PORTS)}; found {edge!r}")
    return (edge[0], edge[1], *(ports.get(port, 0) for port in _PORTS))


def _stand_in(type: Type) -> Any:
    """An array of zeros that takes no memory; or the type itself, if no array can have it."""
    import numpy

    sizes = [size for size in type.shape or () if isinstance(size, int)]
    if type.shape is None or len(sizes) < len(type.shape) or type.dtype not in NUMPY_NAMES:
        return type
    return numpy.broadcast_to(numpy.zeros((), NUMPY_NAMES[type.dtype]), sizes)


def _is_shape(item: Any) -> bool:
    is_sequence = isinstance(item, (list, tuple))
    return is_sequence and all(size is None or isinstance(size, (str, numbers.Integral)) for size in item)


def _size_text(size: Any) -> str:
    if size is None:
        return "?"
    return json.dumps(size) if isinstance(size, str) else str(operator.index(size))


def _type_of(item: Any) -> Type:
    if isinstance(item, Type):
        return item
    if is_array(item):
        dtype = _DTYPES.get(str(item.dtype), "?")
        shape = item.shape
    elif _is_shape(item):
        dtype = "?"
        shape = item
    else:
        raise TypeError(f"infer_shape must give an array, a shape or a Type for each output, not {item!r}")
    return Type(f"{dtype}[{', '.join(map(_size_text, shape))}]")


def _without_arrays(param: Any) -> Any:
    if isinstance(param, (list, tuple)):
        return [_without_arrays(item) for item in param]
    return param.tolist() if is_array(param) else param


def _try_hook(hook: Callable[..., None], *arguments: int) -> bool:
    """Calls it, and returns whether the plugin implements it."""
    try:
        hook(*arguments)
    except ParserOpNotImplement:
        return False
    return True


class Hooks:
    """The hooks of the ParserOp of one region. A hook that the plugin lacks gives None or False."""

    def __init__(self, op: ParserOp) -> None:
        self._op = op

    def infer_shape(self, inputs: list[Type]) -> list[Type] | None:
        try:
            outputs = self._op.infer_shape([_stand_in(type) for type in inputs])
        except ParserOpNotImplement:
            return None
        is_several = isinstance(outputs, (list, tuple)) and not _is_shape(outputs)
        return [_type_of(output) for output in (outputs if is_several else [outputs])]

    def nchw_to_nhwc(self) -> bool:
        return _try_hook(self._op.nchw_to_nhwc)

    def multi_batch_transform(self, origin_batch_size: int, new_batch_size: int) -> bool:
        return _try_hook(self._op.multi_batch_transform, origin_batch_size, new_batch_size)

    def params(self) -> dict[str, Any]:
        return {name: _without_arrays(param) for name, param in self._op.params.items() if param is not None}

    def constants(self) -> dict[str, _native.Tensor]:
        return {name: tensor_of(array) for name, array in self._op.constants.items()}


class Description:
    """The class members of a plugin."""

    def __init__(self, plugin: type[ParserOp]) -> None:
        if not issubclass(plugin, ParserOp):
            raise TypeError(f"the plugin {plugin.__name__} must derive from graphmatch.ParserOp")
        if not isinstance(plugin.op_type, str):
            raise Error(f"the plugin {plugin.__name__} must set op_type to a string")
        if plugin.layout not in (None, "NCHW", "NHWC"):
            raise Error(f"the layout of the plugin {plugin.__name__} must be 'NCHW' or 'NHWC'")
        self._plugin = plugin
        self.op_type = plugin.op_type
        self.is_nhwc = plugin.layout == "NHWC"
        self.priority = operator.index(plugin.priority)
        self.alias = _list_or_none(plugin.alias)
        self.start_nodes = _list_or_none(plugin.start_nodes)
        self.end_nodes = _list_or_none(plugin.end_nodes)
        self.pattern_nodes = plugin.pattern_nodes
        self.pattern_edges = None if plugin.pattern_edges is None else [_edge(edge) for edge in plugin.pattern_edges]

    def create(self, framework: str, members: dict[str, dict[str, Any]]) -> Hooks:
        """Makes the ParserOp of one region, from the attributes and constants of each of its members."""
        for entries in members.values():
            tensors = {name: entry for name, entry in entries.items() if isinstance(entry, _native.Tensor)}
            entries.update({name: array_or_none(tensor) for name, tensor in tensors.items()})
        op_infos = _Members(members.items())
        is_single = self.start_nodes is None and self.pattern_nodes is None
        return Hooks(self._plugin(framework, op_infos[0] if is_single else op_infos))
