"""gm merge and gm extract."""

import json
import shutil
import unittest

from harness import GM, ROOT, GmTest

EXAMPLE = ROOT / "docs/examples/detector"
HEAD = ["--start", "head/*/Sigmoid", "--end", "boxes,scores,labels"]
BRANCHES = b"""\
"1 8 1 4206624770 ,"
"x 1 3 8 8 : y 1 3 4 4 : z 1 3 16 16 ,"
" a b c cat out x y z ,"
"out ,"
" 5 ,"
"Convolution Conv0 1 1 x a 1 3 4 1 1 1 1 0 0 ,"
"Deconvolution Deconv0 1 1 y b 1 3 4 2 2 2 2 0 0 ,"
"Pooling MaxPool0 1 1 z c 0 2 2 2 2 0 0 ,"
"Concat Concat0 3 1 a b c cat 1 ,"
"ReLU relu 1 1 cat out ,"
"""


class MergeTest(GmTest):
    def setUp(self):
        super().setUp()
        for name in ("detector.onnx", "decode.json", "conv_relu.json"):
            shutil.copy(EXAMPLE / name, self.folder)
        shutil.copy(GM.parent / "tests/decode_plugin.so", self.folder)
        self.write("branches.tnnproto", BRANCHES)

    def plugin(self, **fields):
        return self.write("plugin.json", json.dumps(fields).encode())

    def merged(self, *words):
        """The SSA text of the detector, merged and read back."""
        self.gm("merge", "detector.onnx", *words, "-o", "merged.onnx")
        return self.gm("convert", "merged.onnx", "--to", "txt").decode()

    def layers(self, *words):
        self.gm(*words, "-o", "out.tnnproto")
        return [line.strip('" ,') for line in self.read("out.tnnproto").decode().splitlines()[5:]]

    def test_a_dry_run_lists_the_region_and_writes_nothing(self):
        before = self.files()
        done = self.run_gm("merge", "detector.onnx", *HEAD, "--dry-run", "-o", "merged.onnx")
        self.assertEqual(self.files(), before)
        self.assertIn(b"30 members:\n  head/p3/Sigmoid: Sigmoid\n", done.stdout)
        self.assertIn(b"inputs:\n  p3: f32[1, 16, 8, 8]\n  p4: f32[1, 16, 4, 4]\n", done.stdout)
        self.assertIn(b'3 outputs:\n  boxes: f32["found", 4]\n', done.stdout)
        self.assertIn(b"nodes: 38 -> 9", done.stderr)

    def test_misspellings_in_a_plugin_are_pointed_out(self):
        nodes = [["c", "Conv"], ["r", "Rleu"]]
        hooks = {"params": {"batch": 1}, "multi_batch_transform": ["bacth"]}
        plugin = self.plugin(op_type="X", pattern_nodes=nodes, pattern_edges=[["c", "r"]], **hooks)
        said = self.run_gm("merge", "detector.onnx", "--plugin", plugin).stderr
        self.assertIn(b"'bacth' is not among its params; did you mean 'batch'?", said)
        self.assertIn(b"no node is 'Rleu'; did you mean 'Relu'?", said)

    def test_the_operator_module_replaces_only_an_earlier_one(self):
        words = ["merge", "model.pt2", "--start", "conv2d", "--end", "conv2d", "--op", "block", "-o", "out.pt2"]
        for _ in range(2):
            self.assertIn(b"wrote out_ops.py; import it", self.run_gm(*words).stderr)
        self.write("out_ops.py", b"# My own operators.\n")
        self.assert_refused([*words, "-q"], "out_ops.py, which holds something else")

    def test_names_modules_and_patterns_merge(self):
        self.write("pair.txt", b"graph(%x):\n    return (Relu(Conv(%x)))\n")
        self.assertEqual(self.merged(*HEAD, "--op", "Decode").count("= graphmatch.Decode("), 1)
        self.assertEqual(self.merged("--module", "head?p?", "--op", "acme.Level").count("= acme."), 2)
        self.assertEqual(self.merged("--pattern", "pair.txt").count("conv_strides="), 3)
        self.assertEqual(self.merged("--plugin", "conv_relu.json").count("by ConvRelu"), 3)

    def test_a_body_is_left_out_where_the_format_allows_it(self):
        self.assertIn("Sigmoid(", self.merged(*HEAD, "--op", "Decode"))
        self.assertNotIn("Sigmoid(", self.merged(*HEAD, "--op", "Decode", "--no-body"))
        program = ROOT / "tests/fixtures/pt2/raw/weights.pt2"
        self.write("any.txt", b"graph(%x):\n    return (AnyType(%x, ...))\n")
        self.assert_refused(["merge", program, "--pattern", "any.txt", "--op", "M", "--no-body", "-o", "m.pt2"],
                            "needs its body")

    def test_a_json_plugin_adapts_its_params(self):
        self.assertIn("channel_axis=1, batch=1", self.merged("--plugin", "decode.json"))
        text = self.merged("--plugin", "decode.json", "--layout", "nhwc", "--batch", "4")
        self.assertIn("channel_axis=3, batch=4", text)
        self.assertIn("graphmatch.Decode(%p3_nhwc, %p4_nhwc, ", text)

    def test_a_plugin_library_is_loaded_and_its_hooks_are_called(self):
        text = self.merged("--plugin", "decode_plugin.so", "--layout", "nhwc", "--batch", "4")
        self.assertRegex(text, r"centred=1, iou=0\.4\d+, channel_axis=3, batch=4, anchors_p3=")

    def test_windows_text_is_a_plugin_too(self):
        self.write("wide.json", self.read("decode.json").decode().replace("\n", "\r\n").encode("utf-16"))
        self.assertEqual(self.merged("--plugin", "wide.json"), self.merged("--plugin", "decode.json"))

    def test_errors_are_one_line_and_change_no_file(self):
        self.write("cut.so", self.read("decode_plugin.so")[:40])
        for words, message in [
            (["--start", "boxes", "--end", "p3", "--op", "M"], "are start and end swapped?"),
            (["--start", "p3", "--end", "bxes", "--op", "M"], "detector.onnx: no node or tensor is called 'bxes'; did"),
            (["--module", "backbne", "--op", "M"], "did you mean 'backbone'?"),
            ([*HEAD, "--op", "M", "--batch", "2"], "needs --plugin"),
            (["--plugin", "conv_relu.json", "--batch", "2"], "plugin 'ConvRelu': multiBatchTransform: not implemented"),
            (["--plugin", self.plugin(op_type="Absent")], "nothing matches 'Absent'"),
            (["--plugin", "missing.json"], "missing.json"),
            (["--plugin", "cut.so"], "cut.so: cannot load the library"),
        ]:
            with self.subTest(message):
                self.assert_refused(["merge", "detector.onnx", *words, "-o", "detector.onnx"], message)

    def test_extract_keeps_only_what_the_region_needs(self):
        self.gm("extract", "detector.onnx", "--start", "backbone/c4/Conv", "--end", "p4", "-o", "part.onnx")
        self.assertIn(b"neck/p4.weight", self.read("part.onnx"))
        self.assertNotIn(b"neck/p3.weight", self.read("part.onnx"))
        listing = self.gm("extract", "part.onnx", "--end", "p4", "--dry-run").decode()
        self.assertIn("1 input:\n  backbone/c3/Relu_out: f32[1, 8, 8, 8]\n1 output:\n  p4: f32[1, 16, 4, 4]\n", listing)

    def test_a_tnnproto_merges_by_name_and_by_pattern(self):
        nodes = [["n0", "Convolution"], ["n1", "Deconvolution"], ["n2", "Pooling"], ["n3", "Concat"]]
        edges = [[f"n{port}", "n3", {"dst_in_port": port}] for port in range(3)]
        by_name = {"start_nodes": ["Conv0", "Deconv0", "MaxPool0"], "end_nodes": ["Concat0"]}
        for region in (by_name, {"pattern_nodes": nodes, "pattern_edges": edges}):
            plugin = self.plugin(op_type="Mine", params={"axis": 1}, **region)
            layers = self.layers("merge", "branches.tnnproto", "--plugin", plugin)
            self.assertEqual(layers, ["Mine Mine 3 1 x y z cat 1", "ReLU relu 1 1 cat out"])

    def test_a_tnnproto_gets_permute_layers(self):
        words = ["--start", "Conv0", "--end", "Conv0", "--op", "Mine", "--layout", "nhwc"]
        layers = self.layers("merge", "branches.tnnproto", *words)
        self.assertRegex(layers[0], r"^Permute \S+ 1 1 x x_nhwc 4 0 2 3 1$")
        self.assertRegex(layers[2], r"^Permute \S+ 1 1 a_nhwc a 4 0 3 1 2$")

    def test_a_single_layer_keeps_the_name_that_keys_its_weights(self):
        layers = self.layers("merge", "branches.tnnproto", "--plugin", self.plugin(op_type="Pool", alias="Pooling"))
        self.assertEqual(layers[2], "Pool MaxPool0 1 1 z c 0 2 2 2 2 0 0")

    def test_a_layer_that_is_named_like_its_group_is_in_it(self):
        self.write("block.tnnproto", BRANCHES.replace(b"Conv0", b"mix_conv").replace(b"Concat0", b"mix"))
        layers = self.layers("merge", "block.tnnproto", "--module", "mix", "--op", "Mine")
        self.assertEqual(layers[2:], ["Mine Mine 3 1 x b c cat", "ReLU relu 1 1 cat out"])

    def test_a_tnnproto_is_cut(self):
        layers = self.layers("extract", "branches.tnnproto", "--end", "MaxPool0")
        self.assertEqual(layers, ["Pooling MaxPool0 1 1 z c 0 2 2 2 2 0 0"])
        self.assertIn(b'"z 1 3 16 16 ,"', self.read("out.tnnproto"))


if __name__ == "__main__":
    unittest.main()
