"""Graphs, nodes and values. Each is a handle beside its model, which it keeps alive."""

from __future__ import annotations

import operator
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple, TypeVar

from . import _native
from ._arrays import Array, array_or_none, is_array, tensor_of
from ._native import Error, StaleError, Type

_P = TypeVar("_P", bound="_Part")


class Enum(NamedTuple):
    """An argument that names a `dtype`, `layout`, `memory_format`, `device` or `operator`: `Enum("dtype", "f16")`."""

    kind: str
    name: str


class _Part:
    """A graph, a node or a value. Two are equal if they have the same handle in the same model."""

    __slots__ = ("_handle", "_model")
    _model: _native.Model
    _handle: int

    def __init__(self) -> None:
        raise TypeError(f"a {type(self).__name__} comes from a Graph")

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, type(self)):
            return NotImplemented
        return self._model is other._model and self._handle == other._handle

    def __hash__(self) -> int:
        return hash(self._handle)

    def __repr__(self) -> str:
        try:
            return f"<{type(self).__name__} {self._describe()}>"
        except StaleError:
            return f"<stale {type(self).__name__}>"

    def _describe(self) -> str:
        raise NotImplementedError

    def _handle_of(self, other: object, kind: type[_Part]) -> int:
        """Raises unless `other` is a `kind` of this model."""
        if not isinstance(other, kind):
            raise TypeError(f"expected a {kind.__name__}, found {type(other).__name__}")
        if other._model is not self._model:
            raise Error(f"{other!r} belongs to another model")
        return other._handle

    def _term_of(self, argument: Any) -> Any:
        """An argument in the form that the extension takes."""
        if isinstance(argument, Value):
            return ("value", self._handle_of(argument, Value))
        if isinstance(argument, Enum):
            return ("enum", *argument)
        if isinstance(argument, (list, tuple)):
            return [self._term_of(item) for item in argument]
        if isinstance(argument, dict):
            return ("dict", [self._term_of(item) for pair in argument.items() for item in pair])
        if isinstance(argument, complex):
            return ("complex", [float(argument.real), float(argument.imag)])
        if not is_array(argument):
            return argument
        is_numpy_scalar = not hasattr(argument, "__len__") and hasattr(argument, "item")
        return argument.item() if is_numpy_scalar else tensor_of(argument)

    def _argument_of(self, term: Any) -> Any:
        """The inverse of `_term_of`."""
        match term:
            case _native.Tensor():
                return array_or_none(term)
            case list():
                return [self._argument_of(item) for item in term]
            case ("value", handle):
                return wrap(Value, self._model, handle)
            case ("graph", handle):
                return wrap(Graph, self._model, handle)
            case ("enum", kind, name):
                return Enum(kind, name)
            case ("complex", parts):
                return complex(*parts)
            case ("dict", items):
                return dict(zip(self._argument_of(items[::2]), self._argument_of(items[1::2])))
        return term


def wrap(kind: type[_P], model: _native.Model, handle: int) -> _P:
    """The Graph, Node or Value for a handle that the extension gave."""
    part = object.__new__(kind)
    part._model = model
    part._handle = handle
    return part


def wrap_all(kind: type[_P], model: _native.Model, handles: list[int]) -> tuple[_P, ...]:
    return tuple([wrap(kind, model, handle) for handle in handles])


def _as_type(type: Type | str) -> Type:
    return type if isinstance(type, Type) else Type(type)


class Value(_Part):
    """A result of a node, or an input of a graph. A weight is an input that has an `array`."""

    __slots__ = ()

    def _describe(self) -> str:
        return f"{self.name}: {self.type}"

    @property
    def name(self) -> str:
        return self._model.value_name(self._handle)

    @name.setter
    def name(self, name: str) -> None:
        self._model.set_value_name(self._handle, name)

    @property
    def type(self) -> Type:
        return self._model.value_type(self._handle)

    @type.setter
    def type(self, type: Type | str) -> None:
        self._model.set_type(self._handle, _as_type(type))

    @property
    def role(self) -> str:
        """`result`, `input`, `parameter`, `buffer`, `constant`, `literal`, `token` or `object`."""
        return self._model.value_role(self._handle)

    @property
    def producer(self) -> Node | None:
        """None for an input or a weight."""
        handle = self._model.value_producer(self._handle)
        return None if handle is None else wrap(Node, self._model, handle)

    @property
    def users(self) -> tuple[Node, ...]:
        """The nodes that read it, each once."""
        return wrap_all(Node, self._model, list(dict.fromkeys(self._model.value_users(self._handle))))

    @property
    def array(self) -> Array | None:
        """The numbers of a weight, as a read-only view. None for any other value, and for a weight without them."""
        return array_or_none(self._model.value_tensor(self._handle))

    def replace_uses(self, other: Value) -> None:
        """Makes each reader, and the graph's outputs, take `other` instead; but not the node that gives it."""
        self._model.replace_uses(self._handle, self._handle_of(other, Value))

    def erase(self) -> None:
        """Removes an input or a weight that nothing reads."""
        self._model.erase_input(self._handle)


class Node(_Part):
    """A call of an operator."""

    __slots__ = ()

    def _describe(self) -> str:
        return f"{self.name}: {self.op}"

    @property
    def op(self) -> str:
        """Such as `aten.relu.default` or `Relu`."""
        return self._model.node_op(self._handle)

    @property
    def name(self) -> str:
        """Its own name, or else that of its first result."""
        return self._model.node_name(self._handle)

    @name.setter
    def name(self, name: str) -> None:
        self._model.set_node_name(self._handle, name)

    @property
    def operands(self) -> tuple[Value, ...]:
        """The values among its arguments, in order."""
        return wrap_all(Value, self._model, self._model.node_operands(self._handle))

    @property
    def results(self) -> tuple[Value, ...]:
        return wrap_all(Value, self._model, self._model.node_results(self._handle))

    @property
    def arguments(self) -> dict[str | int, Any]:
        """What the file gave, in order: by name, or by position where there is no name. Defaults are left out."""
        given = self._model.node_arguments(self._handle)
        return {name or index: self._argument_of(term) for index, (name, term) in enumerate(given)}

    @property
    def graph(self) -> Graph:
        return wrap(Graph, self._model, self._model.node_graph(self._handle))

    @property
    def subgraphs(self) -> tuple[Graph, ...]:
        """Its branches, or its body."""
        return wrap_all(Graph, self._model, self._model.node_subgraphs(self._handle))

    @property
    def module(self) -> str:
        """The path of the module that it belongs to, such as `layer1.0.conv`. It may be empty."""
        return self._model.node_module(self._handle)

    @property
    def source(self) -> str:
        """Such as `model.py:12`. It may be empty."""
        return self._model.node_source(self._handle)

    def set_argument(self, key: str | int, argument: Any) -> None:
        """Replaces one of `arguments`, or adds a keyword."""
        self._model.set_argument(self._handle, key, self._term_of(argument))

    def set_operand(self, index: int, value: Value) -> None:
        """Replaces one of `operands`. A negative index counts from the end."""
        positions = range(len(self.operands))
        position = positions[operator.index(index)]
        self._model.set_operand(self._handle, position, self._handle_of(value, Value))

    def move_before(self, other: Node) -> None:
        """Moves it, unless a value would then be read before it is defined."""
        self._model.move_node(self._handle, self._handle_of(other, Node))

    def erase(self) -> None:
        """Removes it, if nothing reads its results."""
        self._model.erase_node(self._handle)


class Graph(_Part):
    """Nodes in the order in which they run, with inputs and outputs. `Graph()` is an empty one that stands alone."""

    __slots__ = ()

    def __init__(self) -> None:
        self._model = _native.empty_model()
        self._handle = self._model.main_graph()

    def _describe(self) -> str:
        return f"of {len(self.nodes)} nodes"

    def __str__(self) -> str:
        return self._model.graph_text(self._handle)

    @property
    def name(self) -> str:
        return self._model.graph_name(self._handle)

    @property
    def nodes(self) -> tuple[Node, ...]:
        """As they are now, so a loop over them may edit the graph. Those of nested graphs are not among them."""
        return wrap_all(Node, self._model, self._model.graph_nodes(self._handle))

    @property
    def inputs(self) -> tuple[Value, ...]:
        """With the weights."""
        return wrap_all(Value, self._model, self._model.graph_inputs(self._handle))

    @property
    def outputs(self) -> tuple[Value, ...]:
        """What a caller gets. Updates of buffers are not among them, and stay when these are assigned."""
        return wrap_all(Value, self._model, self._model.graph_outputs(self._handle))

    @outputs.setter
    def outputs(self, values: Iterable[Value]) -> None:
        self._model.set_outputs(self._handle, [self._handle_of(value, Value) for value in values])

    def add_input(self, name: str, type: Type | str = "?") -> Value:
        return wrap(Value, self._model, self._model.add_input(self._handle, name, _as_type(type)))

    def add_weight(self, name: str, array: Any) -> Value:
        """Copies `array` into a constant. A name that is taken gets a number."""
        return wrap(Value, self._model, self._model.add_weight(self._handle, name, tensor_of(array)))

    def insert(
        self,
        op: str,
        arguments: Iterable[Any] = (),
        keywords: Mapping[str, Any] | None = None,
        *,
        types: Iterable[Type | str] = ("?",),
        name: str = "",
        before: Node | None = None,
    ) -> Node:
        """Adds a call that has a result for each of `types`. It goes last, unless `before` says where."""
        if isinstance(types, (str, Type)):
            types = [types]
        handle = self._model.insert(
            self._handle,
            op,
            name,
            [self._term_of(argument) for argument in arguments],
            {key: self._term_of(argument) for key, argument in (keywords or {}).items()},
            [_as_type(type) for type in types],
            None if before is None else self._handle_of(before, Node),
        )
        return wrap(Node, self._model, handle)

    def call(self, op: str, /, *arguments: Any, **keywords: Any) -> Value:
        """Appends a call with one result of unknown type, and returns that result."""
        return self.insert(op, arguments, keywords).results[0]


class Match(NamedTuple):
    """The place that a generator is asked to replace."""

    nodes: tuple[Node, ...]
    inputs: tuple[Value, ...]  # What the pattern's inputs bound.
    other_inputs: tuple[Value, ...]  # What else the nodes read, such as weights.
    outputs: tuple[Value, ...]  # The pattern's, then any inner value that is used outside.
    labels: dict[str, Node]  # The node of each `@label`.

    def new_graph(self) -> Graph:
        """The start of a replacement: a graph with an input for each of `inputs`."""
        graph = Graph()
        for value in self.inputs:
            graph.add_input(value.name, value.type)
        return graph
