"""Seeded programs of the calls that `gm simplify` is about. They export to ONNX and to .pt2."""

import random

import torch
from torch import nn
from torch.nn import functional as F


def axis_of(x, rng):
    return rng.randrange(-x.dim(), x.dim())


def permuted(x, rng):
    order = rng.sample(range(x.dim()), x.dim())
    return x.permute(order) if rng.random() < 0.6 else x.transpose(axis_of(x, rng), axis_of(x, rng))


def reshaped(x, rng):
    axis = rng.randrange(x.dim())
    sizes = list(x.shape)
    if axis + 1 < x.dim() and x.dim() > 2:
        sizes[axis : axis + 2] = [rng.choice([-1, sizes[axis] * sizes[axis + 1]])]
    return x.reshape(sizes)


def unsqueezed(x, rng):
    axis = rng.randrange(-x.dim() - 1, x.dim() + 1)
    wider = x.unsqueeze(axis)
    return wider.squeeze(axis) if x.dim() > 4 or rng.random() < 0.3 else wider


def sliced(x, rng):
    index = [slice(None)] * x.dim()
    for _ in range(rng.randint(1, 2)):
        start, end = rng.choice([(0, None), (None, 2), (None, 100), (-1, None), (-3, None), (0, 1), (-100, 4)])
        index[axis_of(x, rng)] = slice(start, end, rng.choice([1, 1, 1, 2]))
    return x[tuple(index)]


def shifted(x, rng):
    """Slices that start later, of an axis that is long enough for that."""
    longer = torch.cat([x, x.sin(), x.cos(), x], -1)
    return longer[..., rng.randint(0, 2) :][..., rng.randint(0, 1) : rng.choice([None, 2, 3])]


def rejoined(x, rng):
    axis = axis_of(x, rng)
    both = torch.cat([x, x.cos()], axis)
    first, second = both.narrow(axis, 0, x.shape[axis]), both.narrow(axis, x.shape[axis], x.shape[axis])
    parts = rng.choice([[first, second], [second, first], [torch.cat([first, second], axis_of(x, rng))]])
    return torch.cat(parts, axis) if rng.random() < 0.5 else first * second


def expanded(x, rng):
    total = x.sum(axis_of(x, rng), keepdim=True)
    return rng.choice([total.expand_as(x), total.expand(x.shape) * x, x.expand(x.shape), x + torch.zeros_like(total)])


def computed(x, rng):
    factor = rng.choice([0.0, 1.0, 1.0, 2.0, -0.5])
    choices = [
        lambda: x * factor,
        lambda: x + factor,
        lambda: (x * factor) * 3,
        lambda: x / 1 - 0,
        lambda: -(-x),  # noqa: B002
        lambda: x.relu().relu(),
        lambda: x * (1 / (x.abs() + 1)),
        lambda: torch.where(~(x > 0), x.sin(), x.cos()),
        lambda: x.sin() + x.sin(),
        lambda: x * x.shape[axis_of(x, rng)],
    ]
    return rng.choice(choices)()


def recast(x, rng):
    dtypes = [torch.float64, torch.float32, torch.int64, torch.int32, torch.bool]
    whole = (x * 0 + 1.5 * (x == x)) if rng.random() < 0.5 else x.double()
    for _ in range(rng.randint(1, 2)):
        whole = whole.to(rng.choice(dtypes if whole.dtype != torch.float64 else dtypes[:2]))
    return x + whole.float()


def padded(x, rng):
    return F.pad(x, [rng.choice([0, 0, 1]), rng.choice([0, 0, 2])], value=rng.choice([0.0, 1.0]))


MOVES = [permuted, permuted, reshaped, reshaped, unsqueezed, unsqueezed, sliced, shifted, rejoined, expanded]
MOVES += [computed, computed, recast, padded]


class Chains(nn.Module):
    """Takes [batch, 4, length, 6], and gives one result for each seed."""

    def __init__(self, seeds):
        super().__init__()
        torch.manual_seed(0)
        self.seeds = seeds
        self.conv = nn.Conv2d(4, 4, 3, padding=(1, 2))
        self.convs = nn.ModuleList(nn.Conv2d(4, 4, 3, padding=1, bias=seed % 2 == 0) for seed in seeds)
        self.linears = nn.ModuleList(nn.Linear(6, 6, bias=seed % 3 != 0) for seed in seeds)
        self.register_buffer("numbers", torch.randn(6))
        self.eval()

    def layer(self, index, x, rng):
        """A layer, with what may or may not go into it."""
        by_channel, by_column = self.numbers[:4].view(4, 1, 1), self.numbers
        if rng.random() < 0.5:
            y = self.linears[index](x)
        else:
            pads = rng.choice([[1, 1, 2, 2], [0, 0, 0, 1], [0, 0, 0, 0]])
            y = rng.choice([self.conv, self.convs[index]])(F.pad(x, pads, value=rng.choice([0.0, 0.0, 1.0])))
        for _ in range(rng.randint(1, 3)):
            number = rng.choice([by_channel, self.numbers[0], by_column if y.shape[-1] == 6 else 0.5])
            y = y * number if rng.random() < 0.5 else y + number
        return y

    def forward(self, x):
        results = []
        for index, seed in enumerate(self.seeds):
            rng = random.Random(seed)
            y = self.layer(index, x, rng) if rng.random() < 0.4 else x + seed % 7
            for _ in range(rng.randint(2, 5)):
                y = rng.choice(MOVES)(y, rng)
            results.append(y.tanh() if rng.random() < 0.5 else y)
        return tuple(results)
