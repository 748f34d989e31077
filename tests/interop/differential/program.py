"""A PyTorch program as source text, so that a failure can show it and a reader can run it."""

import dataclasses
import textwrap

import torch

TEMPLATE = """\
from random import Random

import random_moves
import torch
from differential.program import randomised
from torch import nn
from torch.nn import functional as F


def inputs(n, m):
{inputs}
    return ({arguments},)


class Net(nn.Module):
    def __init__(self):
        super().__init__()
{members}

    def forward(self, {arguments}):
{body}
        return ({outputs})
"""

# The values of n and m. A program is exported at the first pair, and one with dynamic sizes is run at all of them.
SIZES = [(3, 5), (7, 2), (1, 1)]


def randomised(layer):
    """The layer at inference, with norms that do more than nothing."""
    for name, tensor in layer.state_dict().items():
        if name.endswith("running_var"):
            tensor.uniform_(0.2, 2)
        elif tensor.is_floating_point():
            tensor.normal_(0, 0.6)
    return layer.eval()


def indented(statements, depth):
    return textwrap.indent("\n".join(statements), "    " * depth)


@dataclasses.dataclass
class Program:
    seed: int
    shape: list  # Of each input. A size is a number, "n" or "m".
    inputs: dict  # The expression for each name.
    members: list = dataclasses.field(default_factory=list)
    body: list = dataclasses.field(default_factory=list)
    outputs: list = dataclasses.field(default_factory=list)
    traits: set = dataclasses.field(default_factory=set)  # The kinds of its inputs, and its motifs.
    unfit_sizes: list = dataclasses.field(default_factory=list)

    def source(self):
        return TEMPLATE.format(
            inputs=indented([f"{name} = {expression}" for name, expression in self.inputs.items()], 1),
            arguments=", ".join(self.inputs),
            members=indented(self.members, 2),
            body=indented(self.body, 2),
            outputs=" ".join(f"{name}," for name in self.outputs),
        )

    def definitions(self):
        """The globals of the source, among them `inputs` and `Net`."""
        scope = {"__name__": "random_program"}
        exec(self.source(), scope)
        return scope

    def net(self):
        torch.manual_seed(self.seed)
        return self.definitions()["Net"]().eval()

    def dynamic_axes(self):
        return {axis: size for axis, size in enumerate(self.shape) if isinstance(size, str)}

    def sizes(self):
        return [pair for pair in SIZES if pair not in self.unfit_sizes] if self.dynamic_axes() else SIZES[:1]
