"""Valid calls of ATen operators, most of them from the samples that PyTorch tests its own kernels with."""

import collections
import functools
import random
import re
import sys
import types
import unittest

import torch
from aten_questions import DTYPES
from probing import call, calls_of, tensors_in
from torch.nn import functional
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_map_only

aten = torch.ops.aten
FLOATS = [torch.float32, torch.float64, torch.float16, torch.bfloat16]
OTHERS = [torch.int64, torch.int32, torch.int16, torch.int8, torch.uint8, torch.bool]
LARGEST = 2000  # Elements of one operand.
# In 16 bits PyTorch rounds the mean of a batch, or a coordinate, so coarsely that it is no reference.
ROUNDS_EARLY = re.compile(r"batch_norm|grid_sampler")
# PyTorch's kernels of these read some operands as if they were packed. Their callers see to that.
PACKED_ONLY = re.compile(r"aten\.(_embedding_bag|native_group_norm|native_layer_norm_backward)")


def pytorchs_own_tests():
    # They derive from a class of this package, and their samples need nothing of it.
    sys.modules.setdefault("expecttest", types.SimpleNamespace(TestCase=unittest.TestCase))
    from torch.testing._internal.common_methods_invocations import op_db

    return op_db


def storage_of(tensor):
    return torch.empty(0, dtype=tensor.dtype).set_(tensor.untyped_storage())


def copied(arguments):
    """With the same strides and offsets, in new storages."""

    def copy(tensor):
        return storage_of(tensor).clone().as_strided(tensor.shape, tensor.stride(), tensor.storage_offset())

    return tree_map_only(torch.Tensor, copy, arguments)


def restrided(arguments, rng):
    """The same numbers, with the axes in another order in memory, and perhaps with gaps."""

    def move(tensor):
        order = rng.sample(range(tensor.dim()), tensor.dim())
        room = torch.ones([*(tensor.shape[axis] for axis in order), rng.choice([1, 1, 2])], dtype=tensor.dtype)
        return room[..., -1].permute([order.index(axis) for axis in range(tensor.dim())]).copy_(tensor.detach())

    return tree_map_only(torch.Tensor, move, arguments)


def is_plain(tensor):
    is_dense = tensor.layout == torch.strided and tensor.device.type == "cpu" and not tensor.is_nested
    is_real = tensor.dtype in DTYPES and not tensor.is_complex() and not tensor.is_neg()
    return is_dense and is_real and tensor.numel() <= LARGEST


class Recorder(TorchDispatchMode):
    """Notes the calls of `wanted` operators, also those that a composite operator makes."""

    def __init__(self, wanted):
        super().__init__()
        self.wanted = wanted
        self.calls = []

    def __torch_dispatch__(self, op, _types, args=(), kwargs=None):
        arguments = dict(zip((item.name for item in op._schema.arguments), args, strict=False)) | (kwargs or {})
        if op in self.wanted and all(map(is_plain, tensors_in(list(arguments.values())))):
            self.calls.append((op, copied(arguments)))
        with self:
            result = op.decompose(*args, **kwargs or {})
        return op(*args, **kwargs or {}) if result is NotImplemented else result


def recorded(wanted, function, *args, **kwargs):
    with Recorder(wanted) as recorder:
        try:
            function(*args, **kwargs)
        except Exception:
            return []
    return recorder.calls


def sampled_calls(wanted, rng, count):
    """`count` samples of each function in f32, and fewer in one more float and in two other dtypes."""
    for test in pytorchs_own_tests():
        supported = test.supported_dtypes("cpu")
        dtypes = [FLOATS[0], rng.choice(FLOATS[1:]), *rng.sample(OTHERS, 2)]
        for position, dtype in enumerate(dtype for dtype in dtypes if dtype in supported):
            samples = list(test.sample_inputs("cpu", dtype, set_seed=False))
            for sample in rng.sample(samples, min(len(samples), count // 3 if position else count)):
                with torch.inference_mode():
                    yield from recorded(wanted, test.op, sample.input, *sample.args, **sample.kwargs)


def recurrent_layers(rng):
    options = {"bias": rng.random() < 0.7, "dtype": rng.choice(FLOATS[:2])}
    layered = {
        **options,
        "num_layers": rng.randint(1, 2),
        "batch_first": rng.random() < 0.5,
        "bidirectional": rng.random() < 0.5,
    }
    steps = torch.randn(4, 2, 3, dtype=options["dtype"]).transpose(0, 1)
    for kind, more in [("LSTM", {}), ("GRU", {}), ("RNN", {}), ("RNN", {"nonlinearity": "relu"})]:
        yield getattr(torch.nn, kind)(3, 5, **layered, **more), steps
        yield getattr(torch.nn, kind + "Cell")(3, 5, **options, **more), steps[0]


def gradients(rng):
    """Functions whose backward operators are part of Core ATen."""
    dtype = rng.choice(FLOATS[:2])
    layers = [
        torch.nn.Conv2d(4, 6, 3, rng.randint(1, 2), rng.randint(0, 1), groups=rng.choice([1, 2])),
        torch.nn.ConvTranspose2d(4, 2, 3, 2, 1, rng.randint(0, 1)),
        torch.nn.GroupNorm(2, 4),
        torch.nn.LayerNorm([6, 7][rng.randint(0, 1) :]),
        torch.nn.AdaptiveAvgPool2d([4, 3]),
        torch.nn.AvgPool2d(3, 2, 1, rng.random() < 0.5, rng.random() < 0.5),
        torch.nn.MaxPool2d(3, 2, 1),
    ]
    image = torch.randn(2, 6, 7, 4, dtype=dtype).permute(0, 3, 1, 2).requires_grad_()
    table = torch.nn.Embedding(5, 3, rng.choice([None, 1]), scale_grad_by_freq=rng.random() < 0.5)
    for layer, x in [*((layer, image) for layer in layers), (table, torch.randint(5, [2, 4]))]:
        y = layer.to(dtype)(x)
        yield y.backward, torch.randn_like(y)


def rare_calls(rng):
    """Those that no public function makes, or none that has samples."""
    x = torch.randn(2, 4, 6, dtype=rng.choice(FLOATS)).permute(rng.sample(range(3), 3))[1:]
    yield from (
        (op, x) for op in [aten.sym_numel.default, aten.sym_storage_offset.default, aten.sym_is_contiguous.default]
    )
    yield from ((op, x, rng.randint(-3, 2)) for op in [aten.sym_size.int, aten.sym_stride.int])
    yield aten._assert_tensor_metadata.default, x, list(x.shape), None, x.dtype
    yield aten._assert_scalar.default, True, "holds"
    yield aten._assert_async.msg, torch.tensor(True), "holds"
    yield aten.sym_constrain_range.default, rng.randint(0, 9)
    yield aten.sym_constrain_range_for_size.default, rng.randint(0, 9)
    tenths = torch.full([rng.randint(1, 2)], 0.1, dtype=x.dtype)
    yield functools.partial(torch.div, rounding_mode="trunc"), torch.ones(2, dtype=x.dtype), tenths
    single = x.float()
    scales, zeros = torch.rand(x.shape[1]) + 0.01, torch.randint(-3, 4, [x.shape[1]], dtype=torch.int32)
    yield aten.fake_quantize_per_tensor_affine.default, single, 0.1, 2, -8, 7
    yield aten.fake_quantize_per_tensor_affine.tensor_qparams, single, scales[:1], zeros[:1], -8, 7
    yield aten.fake_quantize_per_channel_affine.default, single, scales, zeros, 1, -8, 7
    yield aten._weight_norm.default, single, scales.reshape(1, -1, 1), 1
    yield aten._weight_norm.default, single, scales[0], -1
    yield aten.native_dropout.default, x, 0.5, False
    yield aten.type_as.default, x, torch.ones(1, dtype=rng.choice(FLOATS + OTHERS[:4]))
    yield aten.copy_.default, x, torch.arange(x.shape[-1])
    yield aten.col2im.default, torch.randn(2, 8, 6, dtype=x.dtype), [4, 5], [2, 2], [2, 1], [0, 1], [1, 2]
    for sizes in ([2, 1, 3, 4], [2, 1, 3, 2, 4]):
        theta = torch.randn(2, len(sizes) - 2, len(sizes) - 1, dtype=rng.choice(FLOATS[:2]))
        yield aten.affine_grid_generator.default, theta, sizes, rng.random() < 0.5
    for rank in (1, 2, 3):
        image = torch.randn([2, 3, 4, 5, 3][: rank + 2], dtype=rng.choice(FLOATS[:2]))
        yield functional.interpolate, image, None, rng.choice([0.6, 1.5, 2]), "nearest-exact"


def further_calls(wanted, rng, count):
    for _ in range(count // 2):
        for function, *args in gradients(rng):
            yield from recorded(wanted, function, *args)
        with torch.inference_mode():
            for function, *args in [*recurrent_layers(rng), *rare_calls(rng)]:
                yield from recorded(wanted, function, *args)


def completed(op, arguments):
    defaults = {item.name: item.default_value for item in op._schema.arguments if item.has_default_value()}
    if defaults.get("memory_format") == 0:
        defaults["memory_format"] = torch.contiguous_format
    return defaults | arguments


def adapted(arguments, source, op):
    """The arguments of a call of `source` for a relative, which may take a number where that takes a tensor."""
    given = completed(source, arguments)
    names = [item.name for item in op._schema.arguments]
    spare = [value for name, value in given.items() if name not in names]
    result = {}
    for item in op._schema.arguments:
        if item.name not in given and item.has_default_value():
            continue
        value = given[item.name] if item.name in given else spare.pop(0) if spare else None
        if isinstance(value, torch.Tensor) and str(item.type) in ("number", "Optional[number]") and value.numel():
            value = value.flatten()[0].item()
        elif isinstance(value, (int, float)) and str(item.type) == "Tensor":
            value = torch.tensor(value)
        result[item.name] = value
    return result


def is_valid(op, arguments):
    if "batch_norm" in str(op) and arguments.get("training") is not True and arguments.get("running_mean") is None:
        return False  # PyTorch crashes.
    if "batch_norm" in str(op) and arguments["input"].dim() < 2:
        return False  # It has no channels, which PyTorch overlooks if it is empty.
    if ROUNDS_EARLY.search(str(op)) and arguments.get("training", True) and arguments["input"].dtype in FLOATS[2:]:
        return False
    is_readable = all(map(is_plain, tensors_in(list(arguments.values()))))
    with torch.inference_mode():
        return is_readable and call(op, completed(op, copied(arguments))) is not None


def calls_by_operator(families, seed, count):
    """Maps each operator to valid arguments by name. One with few samples borrows those of its family."""
    rng = random.Random(seed)
    torch.manual_seed(seed)
    wanted = {op for family in families for op in family}
    found = collections.defaultdict(lambda: collections.defaultdict(list))
    for op, arguments in [*sampled_calls(wanted, rng, count), *further_calls(wanted, rng, count)]:
        dtypes = tuple(tensor.dtype for tensor in tensors_in(list(arguments.values()))[:1])
        found[op][dtypes].append(arguments)
    own = {
        op: [
            arguments
            for group in found[op].values()
            for arguments in rng.sample(group, min(len(group), count))
            if is_valid(op, arguments)
        ]
        for op in sorted(wanted, key=str)
    }
    calls = {}
    for family in families:
        pool = [(source, arguments) for source in family for arguments in own[source]]
        for op in family:
            calls[op] = list(own[op])
            if len(calls[op]) < count:
                borrowed = (adapted(given, source, op) for source, given in rng.sample(pool, min(len(pool), 3 * count)))
                calls[op] += [arguments for arguments in borrowed if is_valid(op, arguments)][:count]
            if not calls[op]:
                calls[op] = [arguments for arguments in calls_of(op) if is_valid(op, arguments)][:count]
            moved = (restrided(arguments, rng) for arguments in calls[op][::2] if not PACKED_ONLY.match(str(op)))
            calls[op] += [arguments for arguments in moved if is_valid(op, arguments)]
    return calls
