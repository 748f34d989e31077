"""The base of the test cases that export PyTorch programs, and a way to load what gm makes of them."""

import collections
import runpy
import warnings

import torch
from gm_case import ROOT, GmCase

# The globals of the script that exports the fixtures.
FIXTURE_SCRIPT = runpy.run_path(str(ROOT / "tests" / "fixtures" / "pt2" / "make.py"))
RELEASE = FIXTURE_SCRIPT["RELEASE"]
OPERATOR_MODULES = []  # Merged operators stay registered only while their module lives.


def load_program(path):
    """First registers the merged operators of the module beside it, if there is one."""
    module = path.with_name(f"{path.stem}_ops.py")
    if module.exists():
        OPERATOR_MODULES.append(runpy.run_path(str(module)))
    return torch.export.load(str(path))


def operator_counts(program):
    """The calls in all graphs of a program, by names such as `add` or `add_`."""
    nodes = [node for part in program.graph_module.modules() for node in part.graph.nodes]
    return collections.Counter(node.target.__name__.split(".")[0] for node in nodes if node.op == "call_function")


class TorchCase(GmCase):
    """Seeds PyTorch, and hides the many warnings of its exporters."""

    def setUp(self):
        super().setUp()
        self.enterContext(warnings.catch_warnings())
        warnings.simplefilter("ignore")
        torch.manual_seed(0)


class InferenceCase(TorchCase):
    """Records no gradients."""

    def setUp(self):
        super().setUp()
        self.enterContext(torch.no_grad())
