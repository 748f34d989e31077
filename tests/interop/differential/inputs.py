"""The kinds of input. Each function takes a shape, and gives the source of a tensor that has it."""


def randn(shape):
    return f"torch.randn({', '.join(map(str, shape))})"


def plain(shape, _):
    return randn(shape)


def permuted(shape, rng):
    axes = list(range(len(shape)))
    order = axes
    while order == axes:
        order = rng.sample(axes, len(axes))
    return f"{randn([shape[axis] for axis in order])}.permute({[order.index(axis) for axis in axes]})"


def expanded(shape, rng):
    stored = list(shape)
    stored[rng.choice([axis for axis, size in enumerate(shape) if size != 1])] = 1
    return f"{randn(stored)}.expand({', '.join(map(str, shape))})"


def sliced(shape, rng):
    axis = rng.randrange(len(shape))
    stored, index = list(shape), [":"] * len(shape)
    stored[axis], index[axis] = rng.choice([(f"{shape[axis]} + 2", "1:-1"), (f"2 * {shape[axis]}", "::2")])
    return f"{randn(stored)}[{', '.join(index)}]"


def large_mean(shape, rng):
    return f"{randn(shape)} + {rng.choice([100, -300, 1000])}"


KINDS = [plain, permuted, expanded, sliced, large_mean]


def random_shape(rng, has_one, is_dynamic):
    shape = [rng.choice([2, 2, 3, 4]) for _ in range(rng.choice([1, 2, 2, 3, 3]))] + [rng.choice([4, 6, 8])]
    axes = rng.sample(range(len(shape)), len(shape))
    if has_one:
        shape[axes.pop()] = 1
    if is_dynamic:
        # Most motifs need to know the last size, so that one is the last to become dynamic.
        axes.sort(key=lambda axis: axis == len(shape) - 1 and rng.random() < 0.8)
        for axis, symbol in zip(axes, rng.choice(["n", "n", "nm"])):
            shape[axis] = symbol
    return shape
