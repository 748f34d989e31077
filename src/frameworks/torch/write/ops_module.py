"""Registers the merged operators of a .pt2 that gm wrote. Import it before calling torch.export.load.

Each operator runs the nodes that it replaced. They are held as data in DEFINITIONS; nothing in them is evaluated as
Python. The kernels are composite, so autograd, fake tensors and run_decompositions work through them.
"""

from __future__ import annotations

import functools
import importlib
import json
import math
import operator
from collections.abc import Callable, Iterator
from typing import Any

import torch

Json = dict[str, Any]

DEFINITIONS: list[str] = []

_MODULES = {"_operator": operator, "math": math, "torch": torch}
_FUNCTIONS = (
    "_operator.",
    "math.",
    "torch.ops.",
    "torch.sym_",
    "torch._sym_",
    "torch._functorch.predispatch.",
    "torch._higher_order_ops.wrap.",
)
# These would lead from data to arbitrary Python objects.
_FORBIDDEN = {"attrgetter", "methodcaller", "call", "load_library", "import_module"}
_libraries: dict[str, Any] = {}  # A library's operators last only as long as it does.


@functools.cache
def _resolve(target: str) -> Any:
    root, *path = target.split(".")
    special = [name for name in path if name.startswith("__")]
    is_operator = target.startswith("torch.ops.")
    too_deep = len(path) > (4 if is_operator else 3 if root == "torch" else 1)
    if not target.startswith(_FUNCTIONS) or too_deep or _FORBIDDEN & set(path) or (special and not is_operator):
        raise ValueError(f"{target!r} is not an operator")
    if target.startswith("torch.ops.torchvision."):
        importlib.import_module("torchvision")
    try:
        found = functools.reduce(getattr, path, _MODULES[root])
    except AttributeError:
        raise ImportError(f"{target!r} is not registered; import the module that defines it before this one") from None
    if is_operator and not isinstance(found, torch._ops.OperatorBase):
        raise ValueError(f"{target!r} is not an operator")
    return found


def _flatten(item: Any) -> Iterator[Any]:
    if isinstance(item, (list, tuple)):
        for inner in item:
            yield from _flatten(inner)
    else:
        yield item


def _decode(term: Any, values: list[Any]) -> Any:
    if not isinstance(term, dict):
        return term
    ((tag, content),) = term.items()
    if tag == "value":
        return values[content]
    if tag in ("list", "dict", "complex"):
        items = [_decode(item, values) for item in content]
        if tag == "dict":
            return {items[i]: items[i + 1] for i in range(0, len(items), 2)}
        return items if tag == "list" else complex(*items)
    if tag == "graph":
        return _callable(content)
    if tag == "enum":
        return getattr(torch, content)
    if tag == "device":
        return torch.device(content)
    return _resolve(content) if tag == "operator" else float(content)


def _call(node: Json, values: list[Any]) -> Any:
    target = _resolve(node["target"])
    args = [_decode(term, values) for name, term in node["arguments"] if not name]
    kwargs = {name: _decode(term, values) for name, term in node["arguments"] if name}
    if isinstance(target, torch._ops.OpOverload):
        for parameter in target._schema.arguments:
            if parameter.kwarg_only or parameter.name not in kwargs:
                break
            args.append(kwargs.pop(parameter.name))
    elif isinstance(target, torch._ops.HigherOrderOperator):
        args = [tuple(arg) if isinstance(arg, list) else arg for arg in args]
    return target(*args, **kwargs)


def _callable(graph: Json) -> Callable[..., Any]:
    def run(*inputs: Any) -> Any:
        values = list(inputs)
        for node in graph["nodes"]:
            values += list(_flatten(_call(node, values)))[: node["results"]]
        outputs = tuple(_decode(term, values) for term in graph["outputs"])
        return outputs[0] if graph["single"] else outputs

    return run


def _values_in(term: Any) -> list[int]:
    if not isinstance(term, dict):
        return []
    return (
        [term["value"]] if "value" in term else [value for item in term.get("list", ()) for value in _values_in(item)]
    )


def _trace_aliases(graph: Json, inputs: list[set[int]], written: set[int]) -> list[set[int]]:
    """Gives the operands that each output may be a view of, and adds those that the graph writes to `written`."""
    views = list(inputs)
    for node in graph["nodes"]:
        target = _resolve(node["target"])
        viewed: set[int] = set()
        if isinstance(target, torch._ops.OpOverload):
            given = dict(node["arguments"])
            for parameter in target._schema.arguments:
                if parameter.alias_info is not None:
                    operands = {root for value in _values_in(given.get(parameter.name)) for root in views[value]}
                    written |= operands if parameter.alias_info.is_write else set()
                    viewed |= operands if any(r.alias_info is not None for r in target._schema.returns) else set()
        passed = [views[value] for _, term in node["arguments"] for value in _values_in(term)]
        for nested in (term["graph"] for _, term in node["arguments"] if isinstance(term, dict) and "graph" in term):
            # A nested graph's inputs are its owner's last operands.
            bound = ([set[int]()] * nested["inputs"] + passed)[len(passed) :]
            viewed = viewed.union(*_trace_aliases(nested, bound, written))
        views += [viewed] * node["results"]
    return [{root for value in _values_in(term) for root in views[value]} for term in graph["outputs"]]


def _schema(definition: Json) -> str:
    operands = definition["operands"]
    written: set[int] = set()
    roots = [{i} if kind == "Tensor" else set() for i, kind in enumerate(operands)]
    # A schema can name one operand for each result.
    aliases = _trace_aliases(definition["body"], roots, written)
    sources = [min(views & written or views, default=None) for views in aliases]

    def annotated(kind: str, operand: int | None) -> str:
        if kind != "Tensor" or operand is None or (operand not in written and operand not in sources):
            return kind
        return f"Tensor(a{operand}{'!' if operand in written else ''})"

    parameters = [f"{annotated(kind, i)} operand{i}" for i, kind in enumerate(operands)]
    parameters += ["*", *(f"{kind} {name}" for name, kind in definition["params"].items())]
    # PyTorch crashes as it exits if two overloads have the same parameters.
    parameters.append(f"bool {definition['overload']}=True")
    results = [annotated(kind, sources[i]) for i, kind in enumerate(definition["results"])]
    return f"({', '.join(parameters)}) -> ({', '.join(results)})"


def _register(definition: Json) -> None:
    namespace, name = definition["name"].split(".")
    if hasattr(getattr(getattr(torch.ops, namespace), name, None), definition["overload"]):
        return  # The module of another model has the same body.
    run = _callable(definition["body"])

    def kernel(*operands: Any, **_params: Any) -> Any:
        outputs = run(*operands)
        return outputs[0] if len(outputs) == 1 else outputs or None

    if namespace not in _libraries:
        _libraries[namespace] = torch.library.Library(namespace, "FRAGMENT")
    overload = f"{name}.{definition['overload']}"
    _libraries[namespace].define(overload + _schema(definition))
    _libraries[namespace].impl(overload, kernel, "CompositeImplicitAutograd")
    # Up to PyTorch 2.4, an operator that was looked up never learns of further overloads.
    vars(getattr(torch.ops, namespace)).pop(name, None)


for _definition in DEFINITIONS:
    _register(json.loads(_definition))
