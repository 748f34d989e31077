"""gm run must give the numbers of PyTorch and of ONNX Runtime."""

import contextlib
import copy
import unittest
from pathlib import Path

import numpy as np
import torch
from onnx_files import needs_onnx, onnx, unoptimised_session
from torch.utils import _pytree as pytree
from torch_case import FIXTURE_SCRIPT, RELEASE, TorchCase


class RefusedError(Exception):
    pass


class RunCase(TorchCase):
    def evaluated(self, model, inputs):
        given, results = self.folder / "in.npz", self.folder / "out.npz"
        np.savez(given, **inputs)
        done = self.attempt("run", model, "--inputs", given, "-o", results)
        if done.returncode == 2:
            raise RefusedError(done.stderr)
        self.assertEqual(done.returncode, 0, done.stderr)
        with np.load(results) as arrays:
            return list(arrays.values())


def assert_close(actual, expected):
    for ours, theirs in zip(actual, expected, strict=True):
        tolerance = {"float16": 1e-2, "float32": 1e-3, "float64": 1e-4}.get(theirs.dtype.name, 0)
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


class PyTorchTest(RunCase):
    def saved(self, program):
        path = self.new_path(".pt2")
        FIXTURE_SCRIPT["save"](program, path)
        return path

    def assert_runs_like(self, path, program, inputs=None):
        args, kwargs = copy.deepcopy(program.example_inputs)
        results = pytree.tree_leaves(program.module()(*(inputs or args), **kwargs))
        given = {f"arr_{i}": tensor.numpy() for i, tensor in enumerate(inputs or [])}
        tensors = [torch.as_tensor(item).detach() for item in results if item is not None]
        expected = [(tensor.float() if tensor.dtype == torch.bfloat16 else tensor).numpy() for tensor in tensors]
        assert_close(self.evaluated(path, given), expected)

    def test_each_fixture_on_its_example(self):
        for name, export in FIXTURE_SCRIPT["programs"]().items():
            with self.subTest(name=name):
                program = export()
                self.assert_runs_like(self.saved(program), program)

    def test_other_sizes_than_the_example_has(self):
        program = FIXTURE_SCRIPT["programs"]()["dynamic"]()
        self.assert_runs_like(self.saved(program), program, [torch.randn(5, 7, 2)])

    @unittest.skipIf(RELEASE < (2, 13), "earlier releases cannot save all of these")
    def test_control_flow_blocks_and_writes(self):
        for function in (branching, looping, mapping, scanning, in_blocks, writing_through_views):
            program = torch.export.export(Function(function), (torch.randn(3, 4),))
            for form in (program, program.run_decompositions()):
                path = self.saved(form)
                for x in (torch.rand(3, 4), -torch.rand(3, 4)):
                    with self.subTest(function=function.__name__, decomposed=form is not program):
                        self.assert_runs_like(path, program, [x])

    def test_a_merged_operator_runs_its_body(self):
        pattern = self.folder / "pair.txt"
        pattern.write_text("AnyType\nAnyType\n")
        for name in ("classifier", "branching", "in_place"):
            with self.subTest(name=name):
                program = FIXTURE_SCRIPT["programs"]()[name]()
                merged = self.edited("rewrite", self.saved(program), "--pattern", pattern)
                self.assertIn("graphmatch.pair", self.gm("info", merged).stdout)
                self.assert_runs_like(merged, program)


def at_older_opsets(model):
    """A test of one operator, at each earlier opset that changed the operator and can still say the same."""
    (node,) = model.graph.node
    version = model.opset_import[0].version
    while True:
        version = onnx.defs.get_schema(node.op_type, version).since_version - 1
        if not onnx.defs.has(node.op_type, version):
            return
        older = copy.deepcopy(model)
        older.opset_import[0].version = version
        with contextlib.suppress(RuntimeError, onnx.version_converter.ConvertError):
            older = onnx.version_converter.convert_version(model, version)
        older.ir_version = min(older.ir_version, 10)
        yield older


def runtime_results(model, inputs):
    """None if ONNX Runtime does not run the model."""
    try:
        return unoptimised_session(model.SerializeToString()).run(None, inputs)
    except Exception:
        return None


def stored(folder, kind, values):
    paths = [folder / "test_data_set_0" / f"{kind}_{i}.pb" for i in range(len(values))]
    return {
        value.name: onnx.numpy_helper.to_array(onnx.load_tensor(path))
        for value, path in zip(values, paths, strict=True)
    }


def is_close(actual, expected):
    try:
        assert_close(actual, expected)
    except AssertionError:
        return False
    return True


def cases_of(folder):
    """A test of ONNX's suite, and then its older forms with ONNX Runtime's results, unless that fails the test."""
    plain = {1, 2, 3, 4, 5, 6, 7, 9, 10, 11, 12, 13}  # The element types that NumPy has.
    model = onnx.load(folder / "model.onnx")
    graph = model.graph
    if not {value.type.tensor_type.elem_type for value in [*graph.input, *graph.output]} <= plain:
        return
    inputs = stored(folder, "input", graph.input)
    outputs = list(stored(folder, "output", graph.output).values())
    yield model, inputs, outputs
    if len(graph.node) != 1 or graph.node[0].domain:
        return
    own = runtime_results(model, inputs)
    if own is not None and not is_close(own, outputs):
        return
    for older in at_older_opsets(model):
        if (expected := runtime_results(older, inputs)) is not None:
            yield older, inputs, expected


@needs_onnx
class OnnxTest(RunCase):
    def test_the_suite_of_onnx_at_each_opset(self):
        path = self.folder / "case.onnx"
        agreed = refused = 0
        for folder in sorted(Path(onnx.__file__).with_name("backend").glob("test/data/node/*")):
            for model, inputs, expected in cases_of(folder):
                onnx.save(model, path)
                with self.subTest(test=folder.name, opset=model.opset_import[0].version):
                    try:
                        assert_close(self.evaluated(path, inputs), expected)
                        agreed += 1
                    except RefusedError as error:
                        self.assertIn("does not know", str(error))
                        refused += 1
        print(f"{agreed} models agree, and {refused} are refused")
        self.assertGreater(agreed, 2500)
        self.assertLess(refused, agreed / 20)
