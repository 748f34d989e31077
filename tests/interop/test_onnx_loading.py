"""What gm writes must load in ONNX Runtime and keep its types, or gm must have said that it may not."""

import itertools
import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from test_onnx import SHIPPED, np, numpy_helper, onnx, onnxruntime

GM = Path(os.environ["GM_BUILD"]) / "gm"
ROW = np.array([0.5, -1, 2, 3], np.float32)
ROWS = np.stack([ROW, 3 * ROW[::-1]])
IMAGE = np.linspace(-1, 1, 24, dtype=np.float32).reshape(1, 2, 3, 4)
UNFIT = "ONNX Runtime may not load the function"

DECODER = """
  (int32[B, S] input_ids, int32[B, S] position_ids, int32[B, T] attention_mask, float[2, B, 1, P, 4] past_0)
    => (float[B, S, 4] logits, float[2, B, 1, T, 4] present_0) {
    next = Constant <value = float[4, 4] {0, 0, 1, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 1}> ()
    at = Constant <value = int64[2] {0, 2}> ()
    scores = Gather(next, input_ids)  logits = Identity(scores)
    half = Unsqueeze(scores, at)  step = Concat <axis = 0> (half, half)
    present_0 = Concat <axis = 3> (past_0, step) }"""
SEARCH = f"""g (int32[B, S] input_ids, int32[1] longest) => (int32[B, L] y) {{
  a = Identity(longest)
  y = com.microsoft.GreedySearch <eos_token_id = 3, pad_token_id = 3, model_type = 0,
                                  decoder = later {DECODER}, init_decoder = first {DECODER}> (input_ids, a) }}"""
BRANCHING = """g (float[1, 2, 3, 4] x, bool c) => (float[1, 2, 3, 4] y) {
  y = If(c) <then_branch = yes () => (float[1, 2, 3, 4] b) { ["/block/Tanh"] a = Tanh(x)  b = Neg(a) },
             else_branch = no () => (float[1, 2, 3, 4] e) { e = Abs(x) }> }"""


def run(path, **feeds):
    return onnxruntime.InferenceSession(path).run(None, feeds)


def loads(path):
    """In a process of its own, since some files crash ONNX Runtime."""
    code = "import sys, onnxruntime; onnxruntime.InferenceSession(sys.argv[1])"
    return subprocess.run([sys.executable, "-c", code, path], capture_output=True, check=False).returncode == 0


class Case(unittest.TestCase):
    def setUp(self):
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.paths = (folder / f"file{number}" for number in itertools.count())

    def model(self, text, opset=17, edit=lambda _: None, **weights):
        imports = f'["" : {opset}, "com.microsoft" : 1]'
        model = onnx.parser.parse_model(f"<ir_version: 10, opset_import: {imports}>\n{text}")
        model.graph.initializer.extend(numpy_helper.from_array(array, name) for name, array in weights.items())
        edit(model)
        onnx.save(model, path := next(self.paths).with_suffix(".onnx"))
        return path

    def file(self, text, suffix=".txt"):
        (path := next(self.paths).with_suffix(suffix)).write_text(text)
        return path

    def gm(self, command, source, *words, status=0, suffix=".onnx"):
        """Returns the output's path, and keeps what gm said."""
        target = next(self.paths).with_suffix(suffix)
        done = subprocess.run([GM, command, source, *words, "-o", target], capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, status, done.stderr)
        self.said = done.stderr
        return target

    def merge(self, source, start="a", end="y", *words):
        return self.gm("merge", source, "--start", start, "--end", end, "--op", "Block", *words)

    def assert_same(self, before, after, **feeds):
        for got, wanted in zip(run(after, **feeds), run(before, **feeds), strict=True):
            np.testing.assert_allclose(got, wanted, rtol=2e-3, atol=2e-3, strict=True)


def operators(path):
    return [node.op_type for node in onnx.load(path).graph.node]


class Types(Case):
    def test_an_operator_outside_the_opset_has_no_guessed_dtype(self):
        for op, stated in itertools.product(["LayerNormalization", "SimplifiedLayerNormalization"], [True, False]):
            with self.subTest(op, stated=stated):
                text = f"""g (float16[2, 4] x) => (float16[2, 4] y) {"<float[2, 4] n>" if stated else ""} {{
                  n = {op}(x, w)  h = Cast <to = 10> (n)  y = Mul(h, x) }}"""
                source = self.model(text, 14, w=ROW)
                self.assert_same(source, self.gm("rewrite", source, "--rules", "all"), x=ROWS.astype(np.float16))

    def test_a_type_outlives_the_operator_that_told_it(self):
        text = """g (float[N, 4] x) => (float[N, 2, 2] y) {
          n = Shape <end = 1> (x)  s = Concat <axis = 0> (n, twos)  r = Reshape(x, s)  y = Neg(r) }"""
        rule = self.file("graph(%a, %b):\n return (Concat(%a, %b, axis=0))\nreplace:\n return (npu.Join(%a, %b))\n")
        custom = self.gm("rewrite", self.model(text, twos=np.array([2, 2])), "--pattern", rule)
        onnx.checker.check_model(custom, full_check=True)
        self.assertIn('%r: f32["N", 2, 2]', self.gm("convert", custom, suffix=".txt").read_text())

    def test_a_stated_type_outlives_a_merge(self):
        text = "g (float[4] x) => (float[4] y) <float[4] a> { a = npu.Negate(x)  b = Relu(a)  y = Abs(b) }"
        merged = self.merge(self.model(text), "a", "b")
        self.assertIn("%b: f32[4]", self.gm("convert", merged, suffix=".txt").read_text())

    def test_a_cut_declares_its_border_once(self):
        text = (
            "g (float[N, 4] x) => (float[N, 4] y) <float[1, 4] a, float[1, 4] b> { a = Abs(x) b = Neg(a) y = Relu(b) }"
        )
        part = self.gm("extract", self.model(text), "--start", "b", "--end", "b")
        self.assertEqual(list(onnx.load(part).graph.value_info), [])
        np.testing.assert_array_equal(run(part, a=ROWS)[0], -ROWS)


class Names(Case):
    def test_the_graphs_of_a_search_keep_their_interface(self):
        source = self.model(SEARCH)
        feeds = {"input_ids": np.array([[0]], np.int32), "longest": np.array([5], np.int32)}
        self.assert_same(source, cleaned := self.gm("rewrite", source, "--rules", "all"), **feeds)
        self.assertEqual(operators(cleaned), ["GreedySearch"])
        self.assert_same(source, self.merge(source, "a", "a"), **feeds)

    def test_the_default_domain_may_be_spelt_out(self):
        def spell_out(model, imported):
            for item in [*model.graph.node, *model.opset_import[:imported]]:
                item.domain = "ai.onnx"

        for imported in (0, 1):
            text = "g (float[4] x) => (float[4] y) { a = Abs(x)  y = Neg(a) }"
            source = self.model(text, edit=lambda model, imported=imported: spell_out(model, imported))
            self.assert_same(source, self.merge(source), x=ROW)

    def test_merges_of_one_name_nest_in_either_order(self):
        source = self.model(BRANCHING)
        inner, outer = ("a", "a", "--layout", "nhwc"), ("y", "y")
        for first, second in [(inner, outer), (("a", "b", "--layout", "nhwc"), outer)]:
            self.assert_same(source, self.merge(self.merge(source, *first), *second), x=IMAGE, c=np.array(True))
        self.assert_same(source, self.merge(self.merge(source, *outer), "a", "a"), x=IMAGE, c=np.array(True))


class Functions(Case):
    def unfit_models(self):
        """Each has one node of the operator, which ONNX Runtime runs in a graph."""
        rows = "g (float[2, 4] x) => (float[2, 4] y) {{ y = {} }}"
        yield "LayerNormalization", self.model(rows.format("LayerNormalization(x, w)"), 16, w=ROW)
        yield "SimplifiedLayerNormalization", self.model(rows.format("SimplifiedLayerNormalization(x, w)"), w=ROW)
        text = "g (float[1, 2, 3, 4] x) => (float[1, 2, 3, 4] y) { y = MeanVarianceNormalization(x) }"
        yield "MeanVarianceNormalization", self.model(text)
        text = """g (float[1, 1, 4] x, float[1, 2, 3, 2] p)
          => (float[1, 1, 4] y, float[1, 2, 4, 2] k, float[1, 2, 4, 2] v)
          { y, k, v = com.microsoft.MultiHeadAttention <num_heads = 2> (x, x, x, "", "", "", p, p) }"""
        yield "com.microsoft.MultiHeadAttention", self.model(text)
        text = """g (uint8[2] x) => (uint8[2] y) { y = com.microsoft.QLinearConcat <axis = 0> (s, z, x, s, z) }"""
        yield "com.microsoft.QLinearConcat", self.model(text, s=np.array(1, np.float32), z=np.array(0, np.uint8))
        text = "g (float[4] x) => (float[3, 2] y) { y = com.microsoft.UnfoldTensor <size = 2> (x) }"
        yield "com.microsoft.UnfoldTensor", self.model(text)
        yield "com.microsoft.GreedySearch", self.model(SEARCH)

    def test_every_way_of_merging_warns_of_a_function_that_does_not_load(self):
        for op, source in self.unfit_models():
            with self.subTest(op):
                onnxruntime.InferenceSession(source)
                pattern = self.file(f"graph():\n return ({op}(...))\n")
                plugin = self.file(json.dumps({"op_type": "Block", "alias": [op]}), ".json")
                for command, *words in [
                    ["merge", "--start", "y", "--end", "y", "--op", "Block"],
                    ["merge", "--plugin", plugin],
                    ["merge", "--pattern", pattern],
                    ["rewrite", "--pattern", pattern],
                ]:
                    merged = self.gm(command, source, *words)
                    self.assertIn(UNFIT, self.said)
                if loads(merged):
                    self.skipTest(f"ONNX Runtime {onnxruntime.__version__} takes it in a function")

    def test_a_name_that_the_runtime_claims_is_warned_of(self):
        source = self.model("g (float[4] x) => (float[4] y) { y = Neg(x) }")
        merged = self.gm("merge", source, "--start", "y", "--end", "y", "--op", "com.microsoft.Gelu")
        self.assertIn("may run its own com.microsoft.Gelu", self.said)
        self.assertFalse(np.allclose(run(merged, x=ROW)[0], -ROW))
        merged = self.gm("merge", source, "--start", "y", "--end", "y", "--op", "ai.onnx.ml.Negate")
        self.assertIn("choose another domain", self.said)
        self.assertFalse(loads(merged))
        merged = self.gm("merge", source, "--start", "y", "--end", "y", "--op", "com.microsoft.Negate")
        self.assertNotIn("warning", self.said)
        self.assert_same(source, merged, x=ROW)

    def test_the_standard_operators_load_in_a_function_or_are_warned_of(self):
        tried = set()
        for source in sorted(SHIPPED.glob("node/*/model.onnx")):
            nodes = onnx.load(source).graph.node
            if len(nodes) > 1 or nodes[0].op_type in tried:
                continue
            try:
                onnxruntime.InferenceSession(source)
            except Exception:  # It has an exception class for each status code.
                continue
            tried.add(nodes[0].op_type)
            with self.subTest(source.parent.name):
                merged = self.merge(source, "*", "*")
                if UNFIT not in self.said:
                    onnxruntime.InferenceSession(merged)
        self.assertGreater(len(tried), 100)


class FaultyFiles(Case):
    def assert_viewable(self, source, fault):
        self.assertFalse(loads(source))
        for suffix in (".json", ".dot", ".txt"):
            self.assertIn("Neg", self.gm("convert", source, suffix=suffix).read_text())
            self.assertIn(fault, self.said)
        self.assertEqual(self.gm("convert", source).read_bytes(), source.read_bytes())

    def test_without_an_ir_version(self):
        text = "g (float[4] x) => (float[4] y) { a = Identity(x)  y = Neg(a) }"
        source = self.model(text, edit=lambda model: model.ClearField("ir_version"))
        self.assert_viewable(source, "has no IR version")
        np.testing.assert_array_equal(run(self.gm("rewrite", source, "--rules", "all"), x=ROW)[0], -ROW)

    def test_with_a_value_defined_twice(self):
        source = self.model("g (float[4] x) => (float[4] y) { a = Identity(x)  a = Neg(a)  y = Abs(a) }")
        self.assert_viewable(source, "'a' is defined twice")
        self.assertFalse(self.gm("rewrite", source, "--rules", "all", status=2).exists())


if __name__ == "__main__":
    unittest.main()
