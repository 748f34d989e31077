"""Calls PyTorch's operators on made-up arguments, to learn what their schemas do not say."""

import contextlib
import itertools
import math
import multiprocessing
import os
import random
import re
import resource
import warnings

import torch

TRIALS = 120


def tensors():
    """Small tensors of several ranks and dtypes. All numbers are valid indices, sizes and probabilities."""
    for shape in [(), (1,), (2,), (2, 2), (1, 2, 2), (2, 2, 2), (2, 2, 2, 2)]:
        count = math.prod(shape)
        yield torch.linspace(0.2, 0.9, count).reshape(shape)
        yield (torch.arange(count) % 2).reshape(shape)
        if len(shape) in (1, 2):
            yield torch.linspace(0.2, 0.9, count).reshape(shape) * (1 + 1j)
            yield torch.ones(shape, dtype=torch.bool)
    yield torch.tensor([[2.0, 0.5], [0.5, 1.0]])
    yield torch.tensor([[2.0, 0.5j], [-0.5j, 1.0]])


TENSORS = list(tensors())
LITERALS = {
    "int": [0, 1, 2, -1],
    "float": [0.0, 0.5, 1.0],
    "number": [0, 1, 0.5],
    "bool": [False, True],
    "str": ["i->i", "ij->ji", "ij", "none", "constant", "mean", "L"],
    "List[int]": [[], [0], [1], [2], [0, 0], [0, 1], [1, 1], [2, 2], [1, 2, 2], [2, 2, 2]],
    "List[float]": [[1.0], [1.0, 1.0]],
    "List[bool]": [[True] * 2, [True] * 3],
    "Device": [torch.device("cpu")],
}
ENUMS = {"dtype": [torch.float32, torch.int64], "memory_format": [torch.contiguous_format], "layout": [torch.strided]}


def overload_named(name):
    """Of a name such as `add.Tensor` or `relu`. None if this release lacks it."""
    packet, _, variant = name.partition(".")
    return getattr(getattr(torch.ops.aten, packet, None), variant or "default", None)


def overloads():
    """The ATen operators of tensors, less PyTorch's test operators, the optimisers' and those with an `out`."""
    for schema in sorted(torch._C._jit_get_all_schemas(), key=str):
        name = schema.name + ("." + schema.overload_name if schema.overload_name else "")
        takes_tensor = any("Tensor" in str(argument.type) for argument in schema.arguments)
        if name.startswith("aten::") and takes_tensor and torch._C._dispatch_has_kernel(name):
            is_internal = re.search(r"_test_|_foobar|_foreach_|_fused_", name)
            if not is_internal and not any(argument.is_out for argument in schema.arguments):
                yield getattr(getattr(torch.ops.aten, schema.name[6:]), schema.overload_name or "default")


def made_up(argument, rng, like):
    kind = str(argument.type)
    if argument.has_default_value() and rng.random() < 0.6:
        return argument.default_value
    if kind.startswith("Optional["):
        kind = kind.removeprefix("Optional[").removesuffix("]")
        if rng.random() < 0.3 or kind == "Generator":
            return None

    def tensor():
        return (like if rng.random() < 0.6 else rng.choice(TENSORS)).clone()

    if argument.name.endswith("pivots"):
        return torch.ones(like.shape[:-1], dtype=torch.int32)
    if kind == "Tensor":
        return tensor()
    if kind in ("List[Tensor]", "List[Optional[Tensor]]"):
        return [tensor() for _ in range(rng.choice([1, 1, 2]))]
    return rng.choice(ENUMS.get(argument.name) or LITERALS[kind])


def calls_of(op):
    """Yields arguments by name, always the same ones for one operator. Most of them are not valid."""
    rng = random.Random(str(op))
    for like in itertools.islice(itertools.cycle(TENSORS), TRIALS):
        try:
            yield {argument.name: made_up(argument, rng, like) for argument in op._schema.arguments}
        except KeyError:  # LITERALS lacks the type of an argument.
            continue


def call(op, arguments):
    """The tensors that the call gives, or None if PyTorch refuses it."""
    positional = [arguments[item.name] for item in op._schema.arguments if not item.kwarg_only]
    keywords = {item.name: arguments[item.name] for item in op._schema.arguments if item.kwarg_only}
    try:
        return tensors_in(op(*positional, **keywords))
    except Exception:
        return None


def tensors_in(value):
    if isinstance(value, (list, tuple)):
        return [tensor for item in value for tensor in tensors_in(item)]
    return [value] if isinstance(value, torch.Tensor) else []


@contextlib.contextmanager
def silenced():
    """PyTorch's kernels print warnings and complaints straight to the process's own outputs."""
    saved = {descriptor: os.dup(descriptor) for descriptor in (1, 2)}
    with open(os.devnull, "w") as nowhere, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        for descriptor in saved:
            os.dup2(nowhere.fileno(), descriptor)
        try:
            yield
        finally:
            for descriptor, copy in saved.items():
                os.dup2(copy, descriptor)
                os.close(copy)


def work(probe, ops, start, pipe):
    torch.set_num_threads(1)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with silenced():
        for op in ops[start:]:
            pipe.send(probe(op))


def probe_all(probe, ops):
    """Maps each operator to what `probe` returns for it. Some kernels crash or hang on nonsense, and are left out."""
    found = {}
    done = 0
    while done < len(ops):
        ours, theirs = multiprocessing.Pipe(duplex=False)
        child = multiprocessing.get_context("fork").Process(target=work, args=(probe, ops, done, theirs))
        child.start()
        theirs.close()
        try:
            while done < len(ops) and ours.poll(5):
                found[ops[done]] = ours.recv()
                done += 1
        except EOFError:
            pass
        done += 1  # Skips the operator that crashed or hung.
        child.kill()
        child.join()
    return found
