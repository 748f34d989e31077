"""The base of the test cases that apply built-in rules."""

import copy

import torch
from torch_case import InferenceCase


class TypeAuditor(torch.fx.Interpreter):
    """PyTorch loads a wrong recorded type without complaint."""

    def run_node(self, node):
        real, recorded = super().run_node(node), node.meta.get("val")
        if isinstance(real, torch.Tensor) and isinstance(recorded, torch.Tensor):
            sizes = [size if isinstance(size, int) else actual for size, actual in zip(recorded.shape, real.shape)]
            assert (recorded.dtype, recorded.dim(), sizes) == (real.dtype, real.dim(), list(real.shape)), node.name
        return real


def run_with_audit(program, x):
    """Runs a program of one input, and checks the recorded type of each value. It changes neither `x` nor a weight."""
    weights = copy.deepcopy({**program.constants, **program.state_dict})
    inputs = [weights.get(spec.target, x.clone()) for spec in program.graph_signature.input_specs]
    return TypeAuditor(program.graph_module).run(*inputs, enable_io_processing=False)


class RuleCase(InferenceCase):
    def rewritten(self, source, rules, *flags):
        return self.edited("rewrite", source, "--rules", rules, "--verify", *flags)
