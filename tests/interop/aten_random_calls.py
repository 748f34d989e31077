"""Random calls of ATen operators, on tensors with all kinds of strides. Many of them are not valid."""

import random

import torch
from probing import overload_named

FLOATS = [torch.float32] * 4 + [torch.float64, torch.float16, torch.bfloat16]
ALL_DTYPES = [*FLOATS, torch.int64, torch.int32, torch.uint8, torch.int8, torch.bool, torch.complex64]
FORMATS = [None, torch.preserve_format, torch.contiguous_format, torch.channels_last, torch.channels_last_3d]


class Maker:
    """Makes the arguments of one call. `x` is its first tensor."""

    def __init__(self, seed, ranks=(0, 1, 2, 2, 3, 3, 4, 4, 4, 5), dtypes=ALL_DTYPES):
        self.rng = random.Random(seed)
        self.dtype = self.rng.choice(dtypes)
        self.shape = [self.pick(1, 2, 2, 3, 4, 6) for _ in range(self.rng.choice(ranks))]
        self.rank = len(self.shape)
        self.x = self.tensor(self.shape)

    def pick(self, *choices):
        return self.rng.choice(choices)

    def tensor(self, shape, dtype=None):
        """Ones that are row-major, channels last or permuted, and may be sliced or expanded as well."""
        rank = len(shape)
        order = self.pick(list(range(rank)), list(range(rank)), self.rng.sample(range(rank), rank),
                          [0, *range(2, rank), 1] if rank > 1 else list(range(rank)))
        spread = [self.pick(1, 1, 2) if self.rng.random() < 0.25 else 1 for _ in shape]
        stored = [size * step + (step > 1) for size, step in zip(shape, spread, strict=True)]
        tensor = torch.ones([stored[axis] for axis in order], dtype=dtype or self.dtype)
        tensor = tensor.permute([order.index(axis) for axis in range(rank)])
        tensor = tensor[tuple(slice(int(step > 1), None, step) for step in spread)]
        if rank and self.rng.random() < 0.15:
            tensor = tensor.narrow(self.axis(rank), 0, 1).expand(shape)
        return tensor

    def axis(self, rank=None):
        rank = max(self.rank if rank is None else rank, 1)
        return self.rng.randrange(-rank, rank)

    def axes(self):
        chosen = self.rng.sample(range(self.rank), self.rng.randint(0, self.rank))
        return [axis - self.pick(0, self.rank) for axis in chosen]

    def index(self):
        return self.rng.randint(-4, 7)

    def other(self):
        """A tensor that broadcasts with `x`."""
        shape = self.pick(self.shape, self.shape, [self.pick(size, 1) for size in self.shape[self.pick(0, 1, 9):]])
        return self.tensor(shape, self.pick(self.dtype, self.dtype, self.pick(*ALL_DTYPES)))

    def regrouped(self):
        """Other sizes for the elements of `x`."""
        sizes = []
        for size in self.shape:
            if sizes and self.rng.random() < 0.4:
                sizes[-1] *= size
            else:
                sizes += self.pick([size], [size], [1, size], [2, size // 2] if size % 2 == 0 else [size])
        if sizes and self.rng.random() < 0.4:
            sizes[self.rng.randrange(len(sizes))] = -1
        return sizes

    def expanded(self):
        return [*self.pick([], [1], [2]), *(self.pick(3 if size == 1 else size, -1) for size in self.shape)]

    def parts(self):
        axis = self.axis()
        size = self.shape[axis] if self.shape else 1
        first = self.rng.randint(0, size)
        return [first, size - first], axis

    def pads(self, axes):
        return [self.pick(0, 0, 1, 1, -1) for _ in range(2 * axes)]

    def factor(self):
        return self.tensor([*self.pick([], [], self.shape[:-2]), *self.shape[-1:], 3])

    def convolution(self, transposed=False):
        channels = self.shape[1] if self.rank > 1 else 1
        groups = self.pick(1, 1, channels)
        sizes = [channels, 2] if transposed else [2 * groups, channels // groups]
        weight = self.tensor(sizes + [self.pick(1, 2)] * (self.rank - 2))
        spatial = self.rank - 2
        return weight, None, [self.pick(1, 2)] * spatial, [self.pick(0, 1)] * spatial, groups

    def statistics(self):
        return [torch.ones(self.shape[1:2], dtype=self.dtype) for _ in range(4)]


def convolve(m):
    *common, groups = m.convolution()
    return m.x, *common, [1] * (m.rank - 2), groups


def convolve_transposed(m):
    *common, groups = m.convolution(transposed=True)
    return m.x, *common, [0] * (m.rank - 2), groups


def convolve_either(m):
    transposed = m.pick(False, False, True)
    *common, groups = m.convolution(transposed)
    return m.x, *common, [1] * (m.rank - 2), transposed, [0] * (m.rank - 2), groups


# For some operators, a function that makes their arguments. A dict at the end holds those that go by name.
VIEWS = {
    "alias detach t t_ t_copy mT mH adjoint numpy_T ravel conj real imag squeeze squeeze_ view_as_real view_as_complex "
    "alias_copy view_as_real_copy positive _neg_view": lambda m: [m.x],
    "transpose.int transpose_ transpose_copy.int swapaxes swapdims movedim.int moveaxis.int":
        lambda m: [m.x, m.axis(), m.axis()],
    "movedim.intlist": lambda m: [m.x, [m.axis(), m.axis()], [m.axis(), m.axis()]],
    "permute permute_copy": lambda m: [m.x, m.rng.sample(range(m.rank), m.rank)],
    "slice.Tensor slice_copy.Tensor":
        lambda m: [m.x, m.axis(), m.pick(None, m.index()), m.pick(None, m.index(), 2**63 - 1), m.pick(1, 1, 2, 3)],
    "narrow narrow_copy": lambda m: [m.x, m.axis(), m.pick(0, 1, -1, -2), m.pick(1, 2)],
    "select.int select_copy.int": lambda m: [m.x, m.axis(), m.pick(0, 1, -1, 3)],
    "diagonal diagonal_copy": lambda m: [m.x, m.pick(0, 1, -1, 2, -5), m.axis(), m.axis()],
    "linalg_diagonal": lambda m: [m.x],
    "unfold unfold_copy": lambda m: [m.x, m.axis(), m.pick(1, 2, 3), m.pick(1, 2)],
    "as_strided": lambda m: [m.x, [2, 1], [1, 3], m.pick(None, 0, 1)],
    "split.Tensor split_copy.Tensor unsafe_split.Tensor chunk unsafe_chunk tensor_split.sections":
        lambda m: [m.x, m.pick(1, 2, 3, 4), m.axis()],
    "split_with_sizes split.sizes split_with_sizes_copy unsafe_split_with_sizes": lambda m: [m.x, *m.parts()],
    "tensor_split.indices": lambda m: [m.x, [m.index(), m.index()], m.axis()],
    "hsplit.int vsplit.int dsplit.int": lambda m: [m.x, m.pick(1, 2)],
    "hsplit.array vsplit.array dsplit.array": lambda m: [m.x, [m.index()]],
    "unbind.int unbind_copy.int squeeze.dim squeeze_copy.dim": lambda m: [m.x, m.axis()],
    "squeeze.dims": lambda m: [m.x, m.axes()],
    "unsqueeze unsqueeze_ unsqueeze_copy": lambda m: [m.x, m.axis(m.rank + 1)],
    "expand expand_copy broadcast_to": lambda m: [m.x, m.expanded()],
    "expand_as": lambda m: [m.x, m.x.expand(m.expanded()).clone()],
    "view reshape _unsafe_view view_copy": lambda m: [m.x, m.regrouped()],
    "view_as reshape_as": lambda m: [m.x, m.x.reshape(m.regrouped()).clone()],
    "view.dtype": lambda m: [m.x, m.pick(*ALL_DTYPES)],
    "flatten.using_ints": lambda m: [m.x, m.axis(), m.axis()],
    "unflatten.int": lambda m: [m.x, m.axis(), m.pick([2, -1], [1, -1], [-1, 3])],
    "stack": lambda m: [[m.x, m.tensor(m.shape)], m.axis(m.rank + 1)],
    "cat concat concatenate": lambda m: [[m.x, m.tensor(m.shape, m.pick(m.dtype, m.dtype, torch.float32))], m.axis()],
    "constant_pad_nd": lambda m: [m.x, m.pads(m.rng.randint(0, m.rank))],
    "repeat": lambda m: [m.x, [m.pick(1, 2) for _ in range(m.rank + m.pick(0, 1))]],
    "clone contiguous zeros_like ones_like": lambda m: [m.x, {"memory_format": m.pick(*FORMATS)}],
    "_to_copy": lambda m: [m.x, {"dtype": m.pick(None, torch.float64), "memory_format": m.pick(*FORMATS)}],
    "to.dtype": lambda m: [m.x, m.pick(m.dtype, torch.float64), False, m.pick(False, True), m.pick(*FORMATS)],
    "type_as to.other": lambda m: [m.x, m.other()],
}

OTHERS = {
    "pad": lambda m: [m.x, m.pads(m.pick(1, 2, 2, 3)), m.pick("constant", "reflect", "replicate", "circular")],
    "reflection_pad1d replication_pad1d": lambda m: [m.x, m.pads(1)],
    "reflection_pad2d replication_pad2d": lambda m: [m.x, m.pads(2)],
    "reflection_pad3d replication_pad3d": lambda m: [m.x, m.pads(3)],
    "full_like": lambda m: [m.x, 2],
    "hardswish tril triu sum mean max min prod any all argmax argmin var_mean": lambda m: [m.x],
    "softmax.int log_softmax.int cumsum glu max.dim min.dim prod.dim_int any.dim": lambda m: [m.x, m.axis()],
    "_softmax _log_softmax": lambda m: [m.x, m.axis(), False],
    "flip tile": lambda m: [m.x, m.axes()],
    "roll": lambda m: [m.x, [1], [m.axis()]],
    "amax amin mean.dim sum.dim_IntList logsumexp": lambda m: [m.x, m.axes(), m.pick(False, True)],
    "any.dims all.dims": lambda m: [m.x, m.pick(None, m.axes()), m.pick(False, True)],
    "argmin max.dim all.dim prod.dim_int": lambda m: [m.x, m.pick(None, m.axis(), m.axis()), True],
    "floor_divide": lambda m: [m.x, m.other()],
    "var.dim std.dim": lambda m: [m.x, m.axes(), False, m.pick(False, True)],
    "linalg_vector_norm": lambda m: [m.x, 2, m.axes(), m.pick(False, True)],
    "topk": lambda m: [m.x, 1, m.axis()],
    "layer_norm rms_norm": lambda m: [m.x, m.shape[-1:]],
    "native_layer_norm": lambda m: [m.x, m.shape[-1:], None, None, 1e-5],
    "group_norm": lambda m: [m.x, 1],
    "batch_norm instance_norm": lambda m: [m.x, *m.statistics(), False, 0.1, 1e-5, False],
    "native_batch_norm": lambda m: [m.x, *m.statistics(), False, 0.1, 1e-5],
    "_native_batch_norm_legit_no_training": lambda m: [m.x, *m.statistics(), 0.1, 1e-5],
    "prelu": lambda m: [m.x, m.tensor([1])],
    "dropout": lambda m: [m.x, 0.5, m.pick(False, True)],
    "matmul mm bmm": lambda m: [m.x, m.factor()],
    "addmm baddbmm": lambda m: [m.tensor([3]), m.x, m.factor()],
    "linear": lambda m: [m.x, m.tensor([3, *m.shape[-1:]]), m.pick(None, m.tensor([3]))],
    "scaled_dot_product_attention": lambda m: [m.x, m.tensor(m.shape), m.tensor(m.shape)],
    "conv1d conv2d conv3d": convolve,
    "conv_transpose1d conv_transpose2d.input conv_transpose3d.input": convolve_transposed,
    "convolution": convolve_either,
    "embedding": lambda m: [m.tensor([3, 2]), m.tensor(m.shape, torch.int64)],
    "gather": lambda m: [m.x, m.axis(), m.tensor(m.shape, torch.int64) * 0],
    "index_select": lambda m: [m.x, m.axis(), torch.zeros(2, dtype=torch.int64)],
    "new_zeros new_ones": lambda m: [m.x, [2, 3]],
    "max_pool1d avg_pool1d adaptive_avg_pool1d": lambda m: [m.x, [m.pick(1, 2)]],
    "max_pool2d max_pool2d_with_indices avg_pool2d adaptive_avg_pool2d _adaptive_avg_pool2d upsample_nearest2d":
        lambda m: [m.x, [m.pick(1, 2)] * 2],
    "max_pool2d avg_pool2d": lambda m: [m.x, [2, m.pick(1, 2, 3)], m.pick([], [1, 2], [3]), [m.pick(0, 1), 0],
                                        {"ceil_mode": m.pick(False, True)}],
    "max_pool3d avg_pool3d": lambda m: [m.x, [m.pick(1, 2)] * 3],
    "upsample_bilinear2d": lambda m: [m.x, [3, 3], False],
    "pixel_shuffle pixel_unshuffle": lambda m: [m.x, m.pick(1, 2)],
}


def pointwise_arguments(op, m):
    numbers = {"number": m.pick(1, 2, 0.5), "int": 1, "float": 0.5, "bool": False, "str": m.pick("floor", "trunc")}
    values = []
    for parameter in op._schema.arguments:
        kind = str(parameter.type).removeprefix("Optional[").removesuffix("]")
        if kind == "Tensor":
            tensor = m.other() if values else m.x
            is_mask = parameter.name in ("mask", "condition")
            values.append(m.tensor(list(tensor.shape), torch.bool) if is_mask else tensor)
        else:
            is_needed = not parameter.has_default_value() or parameter.name in ("min", "max")
            values.append(numbers.get(kind) if is_needed else parameter.default_value)
    return values


def calls(table, trials, **settings):
    """Yields each operator with its arguments by name, which need not be valid."""
    for names, make in table.items():
        for name in names.split():
            op = overload_named(name)
            if op is None:
                continue
            for trial in range(trials):
                try:
                    values = list(make(Maker(f"{name}{trial}", **settings)))
                except (RuntimeError, IndexError):
                    continue
                keywords = values.pop() if isinstance(values[-1], dict) else {}
                given = dict(zip((item.name for item in op._schema.arguments), values, strict=False))
                yield op, given | {key: value for key, value in keywords.items() if value is not None}
