"""gm run must give the numbers of PyTorch and of ONNX Runtime."""

import contextlib
import copy
import subprocess
import unittest
import warnings
from pathlib import Path

import numpy as np
import torch
from test_pt2 import BUILD, FIXTURES, FOLDER, MODELS, RELEASE, exported, fresh_path
from torch.utils import _pytree as pytree

try:
    import onnx
    import onnxruntime
except ImportError:
    onnx = onnxruntime = None


class RefusedError(Exception):
    pass


def evaluated(model, inputs=None):
    given, results = Path(FOLDER.name, "in.npz"), Path(FOLDER.name, "out.npz")
    np.savez(given, **inputs or {})
    command = [BUILD / "gm", "run", model, "--inputs", given, "-o", results]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode == 2:
        raise RefusedError(done.stderr)
    done.check_returncode()
    return list(np.load(results).values())


def assert_close(actual, expected):
    for ours, theirs in zip(actual, expected, strict=True):
        tolerance = {"float16": 1e-2, "float32": 1e-3, "float64": 1e-6}.get(theirs.dtype.name, 0)
        np.testing.assert_allclose(ours, theirs, rtol=tolerance, atol=tolerance / 10, strict=True)


class Function(torch.nn.Module):
    def __init__(self, function):
        super().__init__()
        self.function = function
        self.layer = torch.nn.Linear(4, 4).requires_grad_(False)

    def forward(self, x):
        return self.function(self.layer, x)


def branching(layer, x):
    return torch.cond(x.sum() > 0, lambda v: layer(v).sin(), lambda v: v.cos(), (x,))


def looping(layer, x):
    from torch._higher_order_ops.while_loop import while_loop

    return while_loop(lambda i, _: i < 3, lambda i, v: (i + 1, layer(v).tanh()), (torch.tensor(0), x))


def mapping(_, x):
    from torch._higher_order_ops.map import map as map_rows

    return map_rows(lambda row, first: row.sin() + first, x, x[0] * 2)


def scanning(_, x):
    from torch._higher_order_ops.scan import scan

    return scan(lambda total, row: (total + row, total * row), torch.zeros(4), x)


def in_blocks(layer, x):
    with torch.no_grad():
        y = x + 1
    with torch.autocast("cpu", dtype=torch.float16):
        z = layer(y)
    return z.float() * 2


def writing_through_views(layer, x):
    y = layer(x)
    y[:, 1:3].mul_(2)
    y.t()[0] = 7
    y[y > 1] = 0
    return y.view(-1)


class PyTorchTest(unittest.TestCase):
    def setUp(self):
        warnings.simplefilter("ignore")

    def assert_runs_like(self, path, program, inputs=None):
        args, kwargs = copy.deepcopy(program.example_inputs)
        results = pytree.tree_leaves(program.module()(*inputs or args, **kwargs))
        given = {f"arr_{i}": tensor.numpy() for i, tensor in enumerate(inputs or [])}
        tensors = [torch.as_tensor(item).detach() for item in results if item is not None]
        expected = [(tensor.float() if tensor.dtype == torch.bfloat16 else tensor).numpy() for tensor in tensors]
        assert_close(evaluated(path, given), expected)

    def test_each_fixture_on_its_example(self):
        for name in MODELS:
            with self.subTest(name=name):
                self.assert_runs_like(exported(name), torch.export.load(str(exported(name))))

    def test_other_sizes_than_the_example_has(self):
        path = exported("dynamic")
        self.assert_runs_like(path, torch.export.load(str(path)), [torch.randn(5, 7, 2)])

    @unittest.skipIf(RELEASE < (2, 13), "earlier releases cannot save all of these")
    def test_control_flow_blocks_and_writes(self):
        torch.manual_seed(0)
        for function in (branching, looping, mapping, scanning, in_blocks, writing_through_views):
            program = torch.export.export(Function(function), (torch.randn(3, 4),))
            for form in (program, program.run_decompositions()):
                FIXTURES["save"](form, path := fresh_path())
                for x in (torch.rand(3, 4), -torch.rand(3, 4)):
                    with self.subTest(function=function.__name__, decomposed=form is not program):
                        self.assert_runs_like(path, program, [x])

    def test_a_merged_operator_runs_its_body(self):
        pattern = Path(FOLDER.name, "pair.txt")
        pattern.write_text("AnyType\nAnyType\n")
        for name in ("classifier", "branching", "in_place"):
            with self.subTest(name=name):
                merge = [BUILD / "gm", "rewrite", "-q", exported(name), "--pattern", pattern, "-o", path := fresh_path()]
                subprocess.run(merge, check=True)
                self.assertIn(b"graphmatch.pair", subprocess.check_output([BUILD / "gm", "info", path]))
                self.assert_runs_like(path, torch.export.load(str(exported(name))))


def at_older_opsets(model):
    """A test of one operator, at each earlier opset that changed the operator and can still say the same."""
    (node,) = model.graph.node
    version = model.opset_import[0].version
    while onnx.defs.has(node.op_type, version := onnx.defs.get_schema(node.op_type, version).since_version - 1):
        older = copy.deepcopy(model)
        older.opset_import[0].version = version
        with contextlib.suppress(RuntimeError, onnx.version_converter.ConvertError):
            older = onnx.version_converter.convert_version(model, version)
        older.ir_version = min(older.ir_version, 10)
        yield older


def runtime_results(model, inputs):
    """None if ONNX Runtime does not run the model, or gives other than plain tensors."""
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    try:
        return onnxruntime.InferenceSession(model.SerializeToString(), options).run(None, inputs)
    except Exception:
        return None


@unittest.skipUnless(onnx, "needs onnx and onnxruntime")
class OnnxRuntimeTest(unittest.TestCase):
    def test_the_suite_of_onnx_at_older_opsets(self):
        """Where ONNX Runtime passes a test at its own opset, it is the reference for the older ones."""
        plain = {1, 2, 3, 4, 5, 6, 7, 9, 10, 11, 12, 13}  # The element types that NumPy has.
        agreed = refused = 0
        for folder in sorted(Path(onnx.__file__).with_name("backend").glob("test/data/node/*")):
            model = onnx.load(folder / "model.onnx")
            graph = model.graph
            is_plain = {value.type.tensor_type.elem_type for value in [*graph.input, *graph.output]} <= plain
            if len(graph.node) != 1 or graph.node[0].domain or not is_plain:
                continue
            inputs = {value.name: stored(folder, f"input_{i}") for i, value in enumerate(graph.input)}
            for older in at_older_opsets(model):
                if (expected := runtime_results(older, inputs)) is None:
                    continue
                onnx.save(older, path := Path(FOLDER.name, "older.onnx"))
                with self.subTest(test=folder.name, opset=older.opset_import[0].version):
                    try:
                        assert_close(evaluated(path, inputs), expected)
                        agreed += 1
                    except RefusedError as error:
                        refused += 1
                        print(folder.name, older.opset_import[0].version, error, end="")
        print(f"{agreed} models agree, and {refused} are refused")
        self.assertGreater(agreed, 1000)
        self.assertLess(refused, agreed / 20)


def stored(folder, name):
    return onnx.numpy_helper.to_array(onnx.load_tensor(folder / "test_data_set_0" / f"{name}.pb"))
