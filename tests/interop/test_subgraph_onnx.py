"""Merged and extracted ONNX models must give the original's numbers in ONNX Runtime."""

import itertools
import os
import re
import runpy
import subprocess
import unittest

import numpy as np
from branch_plugins import branch_plugins
from gm_case import BUILD, ROOT
from onnx_case import OnnxCase, TensorProto, helper, numpy_helper, onnx, onnxruntime
from onnx_files import op_types

EXAMPLE = ROOT / "docs" / "examples" / "detector"


class SubgraphTest(OnnxCase):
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
        source = self.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8))
        inputs = self.random(3, 1, 2, 3, 4)
        plugins = branch_plugins([node.op_type for node in nodes], ["Conv0", "Deconv0", "MaxPool0"], "Concat0")
        for plugin, layout in itertools.product(plugins, ("nchw", "nhwc")):
            merged = self.edited("merge", source, "--plugin", self.text_file(plugin, ".json"), "--layout", layout)
            self.assertEqual(
                op_types(merged), ["Mine"] if layout == "nchw" else ["Transpose"] * 3 + ["Mine", "Transpose"]
            )
            self.assert_same(self.run_model(merged, *inputs), self.run_model(source, *inputs))

    def test_regions_merge_in_and_around_nested_graphs_and_functions(self):
        merged = source = ROOT / "tests" / "fixtures" / "onnx" / "nested.onnx"
        for count, (start, end) in enumerate([("next", "next"), ("l", "r"), ("n", "z")], start=2):
            merged = self.edited("merge", merged, "--start", start, "--end", end, "--op", f"Part{count}")
            self.assertEqual(len(onnx.load(merged).functions), count)
            for flag in (True, False):
                inputs = self.random(3, 4), np.array(flag), np.array(3)
                self.assert_same(self.run_model(merged, *inputs), self.run_model(source, *inputs))

    def test_the_detector_is_what_its_script_writes(self):
        """But for the numbers of its weights, since NumPy's random streams may change between releases."""
        built = runpy.run_path(str(EXAMPLE / "make.py"))["detector"]()
        stored = onnx.load(EXAMPLE / "detector.onnx")
        for weight in [*built.graph.initializer, *stored.graph.initializer]:
            if weight.name.endswith(".weight"):
                weight.ClearField("raw_data")
        self.assertEqual(built.graph, stored.graph)

    def test_the_detector_merges_every_way(self):
        source, image = EXAMPLE / "detector.onnx", self.random(1, 3, 64, 64)
        single = self.text_file('{"op_type": "NonMaxSuppression"}', ".json")
        for words in [
            ["--start", "head/*/Sigmoid", "--end", "boxes,scores,labels", "--op", "Decode"],
            ["--module", "backbone", "--op", "Backbone", "--layout", "nhwc"],
            ["--plugin", EXAMPLE / "decode.json", "--plugin", EXAMPLE / "conv_relu.json", "--layout", "nhwc"],
            ["--plugin", BUILD / "tests/decode_plugin.so", "--layout", "nhwc", "--batch", "2"],
            ["--plugin", single],
        ]:
            with self.subTest(str(words)):
                merged = self.edited("merge", source, *words)
                self.assertTrue(onnx.load(merged).functions)
                self.assert_same(self.run_model(merged, image), self.run_model(source, image))
        twice = self.edited("merge", merged, "--start", "image", "--end", "boxes,scores,labels", "--op", "All")
        self.assertEqual(op_types(twice), ["All"])
        self.assert_same(self.run_model(twice, image), self.run_model(source, image))

    def test_the_manual_builds_a_plugin_library(self):
        (script,) = re.findall(r"^```sh\n(c\+\+ .*?)^```", (ROOT / "docs/plugins.md").read_text(), re.M | re.S)
        for name in ("docs", "include"):
            (self.folder / name).symlink_to(ROOT / name)
        environment = {**os.environ, "PATH": f"{BUILD}{os.pathsep}{os.environ['PATH']}"}
        subprocess.run(["bash", "-ec", script], cwd=self.folder, env=environment, check=True)
        merged, image = self.folder / "batched.onnx", self.random(1, 3, 64, 64)
        self.assertIn("Decode", op_types(merged))
        self.assert_same(self.run_model(merged, image), self.run_model(EXAMPLE / "detector.onnx", image))

    def test_the_detector_splits_into_network_and_head(self):
        source, image = EXAMPLE / "detector.onnx", self.random(1, 3, 64, 64)
        network = self.edited("extract", source, "--end", "p3,p4")
        head = self.edited("extract", source, "--start", "head/*/Sigmoid", "--end", "boxes,scores,labels")
        self.assert_same(self.run_model(head, *self.run_model(network, image).values()), self.run_model(source, image))
        kept = [tensor.name for path in (network, head) for tensor in onnx.load(path).graph.initializer]
        self.assertCountEqual(kept, [tensor.name for tensor in onnx.load(source).graph.initializer])


if __name__ == "__main__":
    unittest.main()
