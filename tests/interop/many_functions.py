"""A module that holds many small test programs."""

import torch
from torch import nn


class Many(nn.Module):
    """Runs each function on its own copy of the input, so that one export covers them all.

    A function takes this module, whose weights and `parts` it may use, and that copy.
    """

    def __init__(self, functions, dtype=torch.float32, **modules):
        super().__init__()
        torch.manual_seed(0)
        self.functions = functions
        self.w = nn.Parameter(torch.randn(8))
        self.b = nn.Parameter(torch.randn(8))
        self.register_buffer("mask", torch.randn(8, 8))
        self.register_buffer("future", torch.ones(8, 8).triu(1).bool())
        self.parts = nn.ModuleDict(modules)
        for part in self.modules():
            if isinstance(part, nn.modules.batchnorm._BatchNorm) and part.track_running_stats:
                for tensor in [part.running_mean, part.running_var, *part.parameters()]:
                    nn.init.uniform_(tensor, 0.5, 1.5)
        self.eval().to(dtype)

    def forward(self, x):
        return tuple(function(self, x + 0.125 * (index + 1)) for index, function in enumerate(self.functions))
