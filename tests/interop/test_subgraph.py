"""Merged and extracted models must give the original's numbers in PyTorch and in ONNX Runtime."""

import importlib.util
import itertools
import json
import os
import re
import runpy
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import numpy as np
import torch
from torch import nn

try:
    import onnx
    import onnxruntime
    from onnx import TensorProto, helper, numpy_helper
except ImportError:
    onnxruntime = None

BUILD = Path(os.environ["GM_BUILD"])
EXAMPLE = Path(__file__).resolve().parents[2] / "docs/examples/detector"
FOLDER = tempfile.TemporaryDirectory()
NUMBERS = itertools.count()
MODULES = []  # Operators stay registered only while their module lives.


def tearDownModule():
    FOLDER.cleanup()


def fresh_path(suffix):
    return Path(FOLDER.name) / f"subgraph{next(NUMBERS)}{suffix}"


def written(text, suffix):
    (path := fresh_path(suffix)).write_text(text)
    return path


def gm(command, source, *words):
    subprocess.run([BUILD / "gm", command, source, *words, "-q", "-o", path := fresh_path(source.suffix)], check=True)
    return path


def branch_plugins(types, starts, end):
    """The example of three branches and a concatenation, by name and by pattern."""
    nodes = [[f"n{i}", name] for i, name in enumerate(types)]
    edges = [[f"n{port}", "n3", {"src_out_port": 0, "dst_in_port": port}] for port in range(3)]
    for region in ({"start_nodes": starts, "end_nodes": [end]}, {"pattern_nodes": nodes, "pattern_edges": edges}):
        yield written(
            json.dumps({"op_type": "Mine", "params": {"axis": 1}, "nchw_to_nhwc": {"axis": 3}, **region}), ".json"
        )


class Branches(nn.Module):
    def __init__(self):
        super().__init__()
        self.conv, self.deconv = nn.Conv2d(2, 3, 1), nn.ConvTranspose2d(2, 3, 2, 2)

    def forward(self, x, y, z):
        return torch.cat([self.conv(x), self.deconv(y), nn.functional.max_pool2d(z, 2)], 1).view(1, -1)


class Block(nn.Module):
    def __init__(self):
        super().__init__()
        self.conv, self.norm, self.relu = nn.Conv2d(3, 3, 1), nn.BatchNorm2d(3), nn.ReLU(inplace=True)

    def forward(self, x):
        y = self.norm(self.relu(self.conv(x)))
        y += x
        return self.relu(y)


class TwoBlocks(nn.Module):
    def __init__(self):
        super().__init__()
        self.front, self.back = Block(), Block()

    def forward(self, x):
        return self.back(self.front(x))


class Decoder(nn.Module):
    """Writes through views, casts, and keeps a number of rows that depends on the data."""

    def forward(self, x):
        y = x.sigmoid()
        y[..., :2] *= 8
        y = y.double().tanh().float()
        return y[y[..., 2] > 0.4], y.sum()


class Heads(nn.Module):
    def __init__(self):
        super().__init__()
        self.first, self.second = nn.Linear(4, 6), nn.Linear(6, 2)

    def forward(self, x):
        y = self.first(x).sin().reshape(x.shape[0] * x.shape[1], 6)
        return self.second(y.tanh().cos()).reshape(x.shape[0], x.shape[1], 2) + torch.arange(2)


class Choice(nn.Module):
    def forward(self, x):
        return torch.cond(x.sum() > 0, lambda v: v.sin().exp() + 1, lambda v: v.sin().exp() * 2, (x,))


class BySize(nn.Module):
    def forward(self, x):
        y = x.sin()
        return torch.cond(x.shape[0] > 4, lambda v: v + 1, lambda v: v * 2, (y.cos(),)).exp() + y


class Transposed(nn.Module):
    def forward(self, x):
        return x.permute(1, 0).relu().permute(1, 0).view(-1)


class Pooled(nn.Module):
    def forward(self, x):
        return nn.functional.avg_pool2d(x, 2).relu() * x.shape[2]


class Suppression(nn.Module):
    def forward(self, x):
        boxes, scores = x[:, :4].abs().cumsum(1), x[:, 4].sigmoid()
        kept = torch.ops.torchvision.nms(boxes, scores, 0.3)
        return boxes[kept], x.exp()


class PyTorchTest(unittest.TestCase):
    def setUp(self):
        torch.manual_seed(0)

    def export(self, module, *inputs, **options):
        torch.export.save(torch.export.export(module.eval(), inputs, **options), path := fresh_path(".pt2"))
        return path

    def load(self, path):
        if (module := path.with_name(f"{path.stem}_ops.py")).exists():
            MODULES.append(runpy.run_path(str(module)))
        return torch.export.load(str(path))

    def targets(self, program):
        return [str(node.target) for node in program.graph.nodes if node.op == "call_function"]

    def names(self, path, part):
        return [
            node.name for node in self.load(path).graph.nodes if part in str(node.target) and node.op == "call_function"
        ]

    def assert_merged(self, path, count, module, *inputs):
        program = self.load(path)
        self.assertEqual(sum(target.startswith("graphmatch.") for target in self.targets(program)), count)
        torch.testing.assert_close(program.module()(*inputs), module(*inputs))
        return program

    def test_three_branches_merge_in_both_modes_and_both_layouts(self):
        module, inputs = Branches(), [torch.randn(1, 2, size, size) for size in (4, 2, 8)]
        source = self.export(module, *inputs)
        nodes = [node for node in self.load(source).graph.nodes if node.op == "call_function"]
        calls = [node for node in nodes if "getitem" not in str(node.target)]
        types, names = [str(node.target) for node in calls[:4]], [node.name for node in calls[:4]]
        if "with_indices" in types[2]:  # The file names only its results.
            names[2] = next(iter(calls[2].users)).name
        for plugin, layout in itertools.product(branch_plugins(types, names[:3], names[3]), ("nchw", "nhwc")):
            program = self.assert_merged(
                gm("merge", source, "--plugin", plugin, "--layout", layout), 1, module, *inputs
            )
            self.assertEqual(self.targets(program).count("aten.permute.default"), 4 if layout == "nhwc" else 0)

    def test_each_call_of_a_module_merges_and_merges_again(self):
        module, x = TwoBlocks(), torch.randn(2, 3, 4, 4)
        source = self.export(module, x)
        self.assert_merged(gm("merge", source, "--module", "Block", "--op", "block"), 2, module, x)
        self.assert_merged(gm("merge", source, "--module", "Block", "--op", "block", "--layout", "nhwc"), 2, module, x)
        self.assert_merged(once := gm("merge", source, "--module", "*.relu", "--op", "act"), 4, module, x)
        self.assert_merged(gm("merge", once, "--module", "back", "--op", "block"), 3, module, x)

    def test_rewrite_merges_a_bare_pattern(self):
        module, x = Heads(), torch.randn(2, 3, 4)
        pattern = written("graph(%x):\n    return (aten.cos(aten.tanh(%x)))\n", ".txt")
        source = self.export(module, x)
        self.assert_merged(gm("rewrite", source, "--pattern", pattern, "--op", "tail"), 1, module, x)
        self.assert_merged(gm("merge", source, "--pattern", pattern, "--op", "tail"), 1, module, x)

    def test_a_rule_does_not_call_an_overload_that_a_merged_operator_lacks(self):
        module, x = Heads(), torch.randn(2, 3, 4)
        merge = "rule merge\ngraph(%x):\n    return (aten.cos(%x))\n"
        call = "rule call\ngraph(%x):\n    return (aten.sin(%x))\nreplace:\n    return (graphmatch.wave(operand0=%x))\n"
        source = self.export(module, x)
        saved = gm("rewrite", source, "--pattern", written(merge, ".txt"), "--op", "wave")
        for model, rules, flags in [(source, merge + call, ["--op", "wave"]), (saved, call, [])]:
            output = fresh_path(".pt2")
            words = ["rewrite", model, "--pattern", written(rules, ".txt"), *flags, "--explain", "-o", output]
            done = subprocess.run([BUILD / "gm", *words], capture_output=True, text=True, check=True)
            self.assertIn("graphmatch.wave cannot be called without its body", done.stdout + done.stderr)
            self.assert_merged(output, 1, module, x)

    def test_writes_and_assertions_stay_inside(self):
        module, x = Decoder(), torch.randn(5, 4)
        source = self.export(module, x)
        end = self.names(source, "aten.index.")[0]
        program = self.assert_merged(
            gm("merge", source, "--start", "sigmoid", "--end", f"{end},sum_1", "--op", "decode"), 1, module, x
        )
        self.assertFalse([target for target in self.targets(program) if "mul" in target or "metadata" in target])
        rows = self.load(gm("extract", source, "--end", end)).module()(x)
        torch.testing.assert_close(rows, module(x)[0])

    def test_a_region_in_both_branches_merges_in_each(self):
        module, x = Choice(), torch.rand(3)
        merged = gm("merge", self.export(module, x), "--start", "sin", "--end", "exp", "--op", "wave")
        program = self.assert_merged(merged, 0, module, x)
        torch.testing.assert_close(program.module()(-x), module(-x))
        self.assertEqual(str(program).count("graphmatch.wave"), 2)

    def test_two_halves_make_the_whole_and_share_no_weight(self):
        module, x = TwoBlocks(), torch.randn(2, 3, 4, 4)
        source = self.export(module, x)
        relus, convolutions = self.names(source, "relu"), self.names(source, "conv")
        front = self.load(gm("extract", source, "--end", relus[1]))
        back = self.load(gm("extract", source, "--start", convolutions[1], "--end", relus[3]))
        torch.testing.assert_close(back.module()(front.module()(x)), module(x))
        self.assertEqual(
            [{key.split(".")[0] for key in half.state_dict} for half in (front, back)], [{"front"}, {"back"}]
        )

    def test_a_new_input_keeps_its_strides_and_says_so(self):
        words = ["extract", self.export(Transposed(), torch.randn(2, 3)), "--start", "relu", "--end", "view"]
        part = self.load(gm(*words))
        self.assertEqual(part.example_inputs[0][0].stride(), (1, 3))
        self.assertEqual(part.module()(*part.example_inputs[0]).shape, (6,))
        said = subprocess.run([BUILD / "gm", *words], capture_output=True, check=True).stderr
        self.assertIn(b"must be passed with the strides [1, 3], on which 'view' depends", said)

    @unittest.skipUnless(hasattr(torch.export.Dim, "AUTO"), "needs Dim.AUTO")
    def test_a_size_that_no_input_tells_is_passed(self):
        module, x = Pooled(), torch.randn(1, 2, 12, 8)
        source = self.export(module, torch.randn(1, 2, 8, 8), dynamic_shapes=({2: torch.export.Dim.AUTO},))
        part = self.load(gm("extract", source, "--start", "relu", "--end", self.names(source, "aten.mul.")[-1]))
        torch.testing.assert_close(part.module()(nn.functional.avg_pool2d(x, 2), 12), module(x))

    @unittest.skipUnless(torch.__version__ >= "2.9", "needs archives with several programs")
    def test_the_module_has_the_operators_of_every_program(self):
        package = importlib.import_module("torch.export.pt2_archive._package")
        x, path = torch.randn(2, 3), fresh_path(".pt2")
        programs = {name: torch.export.export(Transposed(), (x,)) for name in ("model", "other")}
        package.package_pt2(str(path), exported_programs=programs)
        for name in programs:
            path = gm("merge", path, "--model", name, "--start", "relu", "--end", "relu", "--op", f"in_{name}")
        self.assert_merged(path, 1, Transposed(), x)

    def test_dynamic_sizes_survive(self):
        module, x, other = Heads(), torch.randn(2, 3, 4), torch.randn(5, 7, 4)
        source = self.export(module, x, dynamic_shapes=({0: torch.export.Dim("n"), 1: torch.export.Dim("m")},))
        bounds = ["--start", "sin", "--end", self.names(source, "aten.add.")[-1]]
        self.assert_merged(gm("merge", source, *bounds, "--op", "tail"), 1, module, other)
        torch.testing.assert_close(
            self.load(gm("extract", source, *bounds)).module()(module.first(other)), module(other)
        )

    @unittest.skipUnless(importlib.util.find_spec("torchvision"), "needs torchvision")
    def test_non_maximum_suppression_writes_nothing_and_needs_no_import(self):
        importlib.import_module("torchvision")
        module, x = Suppression(), torch.randn(20, 5)
        source = self.export(module, x)
        merged = gm("merge", source, "--start", "cumsum,sigmoid", "--end", "index", "--op", "post")
        self.assert_merged(merged, 1, module, x)
        subprocess.run([sys.executable, merged.with_name(f"{merged.stem}_ops.py")], check=True)
        part = self.load(gm("extract", source, "--start", "x", "--end", "exp"))
        self.assertEqual(self.targets(part), ["aten.exp.default"])

    def test_a_condition_on_sizes_is_computed_and_is_no_input_or_output(self):
        module, sizes = BySize(), ({0: torch.export.Dim("n")},)
        source = self.export(module, torch.randn(3, 2), dynamic_shapes=sizes)
        part = self.load(gm("extract", source, "--start", "sin", "--end", "exp")).module()
        for x in (torch.randn(3, 2), torch.randn(6, 2)):
            end, skipped = part(x)
            torch.testing.assert_close(end + skipped, module(x))
        done = subprocess.run([BUILD / "gm", "extract", source, "--end", "gt"], capture_output=True, check=False)
        self.assertIn(b"cannot load the bool 'gt' as an output", done.stderr)


@unittest.skipUnless(onnxruntime, "needs onnx and onnxruntime")
class OnnxRuntimeTest(unittest.TestCase):
    def run_model(self, path, *inputs):
        onnx.checker.check_model(path, full_check=True)
        session = onnxruntime.InferenceSession(path, providers=["CPUExecutionProvider"])
        feed = {spec.name: value for spec, value in zip(session.get_inputs(), inputs, strict=True)}
        return {spec.name: value for spec, value in zip(session.get_outputs(), session.run(None, feed), strict=True)}

    def assert_same(self, found, expected):
        self.assertEqual(list(found), list(expected))
        for name, value in expected.items():
            self.assertTrue(value.size)
            np.testing.assert_allclose(found[name], value, rtol=1e-5, atol=1e-6)

    def operators(self, path):
        return [node.op_type for node in onnx.load(path).graph.node]

    def random(self, *shape):
        return np.random.default_rng(0).normal(size=shape).astype(np.float32)

    def test_three_branches_merge_in_both_modes_and_both_layouts(self):
        nodes = [
            helper.make_node("Conv", ["x", "w"], ["a"], "Conv0"),
            helper.make_node("ConvTranspose", ["y", "w"], ["b"], "Deconv0"),
            helper.make_node("MaxPool", ["z"], ["c"], "MaxPool0", kernel_shape=[1, 1]),
            helper.make_node("Concat", ["a", "b", "c"], ["out"], "Concat0", axis=1),
        ]
        specs = [helper.make_tensor_value_info(name, TensorProto.FLOAT, [1, 2, 3, 4]) for name in "xyz"]
        result = helper.make_tensor_value_info("out", TensorProto.FLOAT, [1, 6, 3, 4])
        graph = helper.make_graph(
            nodes, "branches", specs, [result], [numpy_helper.from_array(self.random(2, 2, 1, 1), "w")]
        )
        onnx.save(
            helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8),
            source := fresh_path(".onnx"),
        )
        inputs = self.random(3, 1, 2, 3, 4)
        plugins = branch_plugins([node.op_type for node in nodes], ["Conv0", "Deconv0", "MaxPool0"], "Concat0")
        for plugin, layout in itertools.product(plugins, ("nchw", "nhwc")):
            merged = gm("merge", source, "--plugin", plugin, "--layout", layout)
            self.assertEqual(
                self.operators(merged), ["Mine"] if layout == "nchw" else ["Transpose"] * 3 + ["Mine", "Transpose"]
            )
            self.assert_same(self.run_model(merged, *inputs), self.run_model(source, *inputs))

    def test_regions_merge_in_and_around_nested_graphs_and_functions(self):
        merged = source = Path(__file__).resolve().parents[1] / "fixtures/onnx/nested.onnx"
        for count, (start, end) in enumerate([("next", "next"), ("l", "r"), ("n", "z")], start=2):
            merged = gm("merge", merged, "--start", start, "--end", end, "--op", f"Part{count}")
            self.assertEqual(len(onnx.load(merged).functions), count)
            for flag in (True, False):
                inputs = self.random(3, 4), np.array(flag), np.array(3)
                self.assert_same(self.run_model(merged, *inputs), self.run_model(source, *inputs))

    def test_the_detector_is_what_its_script_writes(self):
        self.assertEqual(
            runpy.run_path(str(EXAMPLE / "make.py"))["detector"]().graph.node,
            onnx.load(EXAMPLE / "detector.onnx").graph.node,
        )

    def test_the_detector_merges_every_way(self):
        source, image = EXAMPLE / "detector.onnx", self.random(1, 3, 64, 64)
        single = written('{"op_type": "NonMaxSuppression"}', ".json")
        for words in [
            ["--start", "head/*/Sigmoid", "--end", "boxes,scores,labels", "--op", "Decode"],
            ["--module", "backbone", "--op", "Backbone", "--layout", "nhwc"],
            ["--plugin", EXAMPLE / "decode.json", "--plugin", EXAMPLE / "conv_relu.json", "--layout", "nhwc"],
            ["--plugin", BUILD / "tests/decode_plugin.so", "--layout", "nhwc", "--batch", "2"],
            ["--plugin", single],
        ]:
            with self.subTest(str(words)):
                self.assertTrue(onnx.load(merged := gm("merge", source, *words)).functions)
                self.assert_same(self.run_model(merged, image), self.run_model(source, image))
        twice = gm("merge", merged, "--start", "image", "--end", "boxes,scores,labels", "--op", "All")
        self.assertEqual(self.operators(twice), ["All"])
        self.assert_same(self.run_model(twice, image), self.run_model(source, image))

    def test_the_manual_builds_a_plugin_library(self):
        root, image = EXAMPLE.parents[2], self.random(1, 3, 64, 64)
        (script,) = re.findall(r"^```sh\n(c\+\+ .*?)^```", (root / "docs/plugins.md").read_text(), re.M | re.S)
        (folder := fresh_path("")).mkdir()
        for name in ("docs", "include"):
            (folder / name).symlink_to(root / name)
        environment = {**os.environ, "PATH": f"{BUILD.resolve()}{os.pathsep}{os.environ['PATH']}"}
        subprocess.run(["bash", "-ec", script], cwd=folder, env=environment, check=True)
        self.assertIn("Decode", self.operators(merged := folder / "batched.onnx"))
        self.assert_same(self.run_model(merged, image), self.run_model(EXAMPLE / "detector.onnx", image))

    def test_the_detector_splits_into_network_and_head(self):
        source, image = EXAMPLE / "detector.onnx", self.random(1, 3, 64, 64)
        network = gm("extract", source, "--end", "p3,p4")
        head = gm("extract", source, "--start", "head/*/Sigmoid", "--end", "boxes,scores,labels")
        self.assert_same(self.run_model(head, *self.run_model(network, image).values()), self.run_model(source, image))
        kept = [tensor.name for path in (network, head) for tensor in onnx.load(path).graph.initializer]
        self.assertCountEqual(kept, [tensor.name for tensor in onnx.load(source).graph.initializer])


if __name__ == "__main__":
    unittest.main()
