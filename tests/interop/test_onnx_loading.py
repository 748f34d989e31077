"""What gm writes must load in ONNX Runtime and keep its types, or gm must have said that it may not."""

import itertools
import json
import subprocess
import sys
import unittest

import numpy as np
from onnx_case import SHIPPED, OnnxCase, numpy_helper, onnx, onnxruntime
from onnx_files import op_types, unoptimised_session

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


class Case(OnnxCase):
    def model(self, text, opset=17, edit=lambda _: None, **weights):
        imports = f'["" : {opset}, "com.microsoft" : 1, "local" : 1]'
        model = onnx.parser.parse_model(f"<ir_version: 10, opset_import: {imports}>\n{text}")
        model.graph.initializer.extend(numpy_helper.from_array(array, name) for name, array in weights.items())
        edit(model)
        path = self.new_path(".onnx")
        onnx.save(model, path)
        return path

    def merge(self, source, start="a", end="y", *words):
        return self.edited("merge", source, "--start", start, "--end", end, "--op", "Block", *words)

    def assert_same(self, before, after, **feeds):
        for got, wanted in zip(run(after, **feeds), run(before, **feeds), strict=True):
            np.testing.assert_allclose(got, wanted, rtol=2e-3, atol=2e-3, strict=True)

    def replace(self, source, old, new, inputs="%x"):
        rule = self.text_file(f"graph({inputs}):\n return ({old})\nreplace:\n return ({new})\n")
        return self.edited("rewrite", source, "--pattern", rule, "--explain")


def function(text, opset=17):
    return f'\n<domain: "local", opset_import: ["" : {opset}, "local" : 1]>\n{text}'


class Types(Case):
    def test_an_operator_outside_the_opset_has_no_guessed_dtype(self):
        for op, stated in itertools.product(["LayerNormalization", "SimplifiedLayerNormalization"], [True, False]):
            with self.subTest(op, stated=stated):
                text = f"""g (float16[2, 4] x) => (float16[2, 4] y) {"<float[2, 4] n>" if stated else ""} {{
                  n = {op}(x, w)  h = Cast <to = 10> (n)  y = Mul(h, x) }}"""
                source = self.model(text, 14, w=ROW)
                self.assert_same(source, self.edited("rewrite", source, "--rules", "all"), x=ROWS.astype(np.float16))

    def test_a_type_outlives_the_operator_that_told_it(self):
        text = """g (float[N, 4] x) => (float[N, 2, 2] y) {
          n = Shape <end = 1> (x)  s = Concat <axis = 0> (n, twos)  r = Reshape(x, s)  y = Neg(r) }"""
        rule = self.text_file(
            "graph(%a, %b):\n return (Concat(%a, %b, axis=0))\nreplace:\n return (npu.Join(%a, %b))\n"
        )
        custom = self.edited("rewrite", self.model(text, twos=np.array([2, 2])), "--pattern", rule)
        onnx.checker.check_model(custom, full_check=True)
        self.assertIn('%r: f32["N", 2, 2]', self.edited("convert", custom, suffix=".txt").read_text())

    def test_a_stated_type_outlives_a_merge(self):
        text = "g (float[4] x) => (float[4] y) <float[4] a> { a = npu.Negate(x)  b = Relu(a)  y = Abs(b) }"
        merged = self.merge(self.model(text), "a", "b")
        self.assertIn("%b: f32[4]", self.edited("convert", merged, suffix=".txt").read_text())

    def test_an_operator_without_a_body_keeps_its_types(self):
        text = "g (float[N, 4] x) => (float[N, 4] y) { a = Neg(x)  b = Relu(a)  y = Abs(b) }"
        bare = self.merge(self.model(text), "a", "b", "--no-body")
        onnx.checker.check_model(bare, full_check=True)
        self.assertEqual((op_types(bare), list(onnx.load(bare).functions)), (["Block", "Abs"], []))
        self.assertIn('%b: f32["N", 4] = graphmatch.Block(%x)', self.edited("convert", bare, suffix=".txt").read_text())

    def test_a_cut_declares_its_border_once(self):
        text = (
            "g (float[N, 4] x) => (float[N, 4] y) <float[1, 4] a, float[1, 4] b> { a = Abs(x) b = Neg(a) y = Relu(b) }"
        )
        part = self.edited("extract", self.model(text), "--start", "b", "--end", "b")
        self.assertEqual(list(onnx.load(part).graph.value_info), [])
        np.testing.assert_array_equal(run(part, a=ROWS)[0], -ROWS)


class Names(Case):
    def test_the_graphs_of_a_search_keep_their_interface(self):
        source = self.model(SEARCH)
        feeds = {"input_ids": np.array([[0]], np.int32), "longest": np.array([5], np.int32)}
        cleaned = self.edited("rewrite", source, "--rules", "all")
        self.assert_same(source, cleaned, **feeds)
        self.assertEqual(op_types(cleaned), ["GreedySearch"])
        self.assert_same(source, self.merge(source, "a", "a"), **feeds)

    def test_the_default_domain_may_be_spelt_out(self):
        def in_nodes(model):
            for node in model.graph.node:
                node.domain = "ai.onnx"

        def in_the_import_too(model):
            in_nodes(model)
            model.opset_import[0].domain = "ai.onnx"

        for spell_out in (in_nodes, in_the_import_too):
            source = self.model("g (float[4] x) => (float[4] y) { a = Abs(x)  y = Neg(a) }", edit=spell_out)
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
                pattern = self.text_file(f"graph():\n return ({op}(...))\n")
                plugin = self.text_file(json.dumps({"op_type": "Block", "alias": [op]}), ".json")
                for command, *words in [
                    ["merge", "--start", "y", "--end", "y", "--op", "Block"],
                    ["merge", "--plugin", plugin],
                    ["merge", "--pattern", pattern],
                    ["rewrite", "--pattern", pattern],
                ]:
                    merged = self.edited(command, source, *words)
                    self.assertIn(UNFIT, self.stderr)
                if loads(merged):
                    self.skipTest(f"ONNX Runtime {onnxruntime.__version__} takes it in a function")

    def test_a_name_that_the_runtime_claims_is_warned_of(self):
        source = self.model("g (float[4] x) => (float[4] y) { y = Neg(x) }")
        merged = self.edited("merge", source, "--start", "y", "--end", "y", "--op", "com.microsoft.Gelu")
        self.assertIn("may run its own com.microsoft.Gelu", self.stderr)
        self.assertFalse(np.allclose(run(merged, x=ROW)[0], -ROW))
        merged = self.edited("merge", source, "--start", "y", "--end", "y", "--op", "ai.onnx.ml.Negate")
        self.assertIn("choose another domain", self.stderr)
        self.assertFalse(loads(merged))
        merged = self.edited("merge", source, "--start", "y", "--end", "y", "--op", "com.microsoft.Negate")
        self.assertNotIn("warning", self.stderr)
        self.assert_same(source, merged, x=ROW)

    def test_the_names_that_the_runtime_does_not_list_are_warned_of(self):
        source = self.model("g (float[4] x) => (float[4] y) { y = Neg(x) }")
        for op in ["Constant", "acme.Constant", "com.microsoft.nchwc.Conv", "com.ms.internal.nhwc.Conv"]:
            with self.subTest(op):
                merged = self.edited("merge", source, "--start", "y", "--end", "y", "--op", op)
                self.assertIn("choose another", self.stderr)
                self.assertFalse(loads(merged))

    def test_a_rule_closes_no_cycle_of_functions(self):
        text = "g (float[4] x) => (float[4] y) { a = local.F(x)  y = Neg(a) }"
        functions = function("G (p) => (q) { q = Neg(p) }") + function("F (p) => (q) { q = local.G(p) }")
        source = self.model(text + functions)
        for callee in ("local.G", "local.F"):
            rewritten = self.replace(source, "Neg(%x)", f"{callee}(%x)")
            self.assertIn("1 applied, 1 refused", self.stderr)
            self.assertIn("would call itself", self.stderr)
            self.assert_same(source, rewritten, x=ROW)

    def test_a_function_that_imports_another_opset_gets_the_models(self):
        text = "g (float[4] x) => (float[4] y) { y = local.F(x) }"
        source = self.model(text + function("F (p) => (q) { a = Neg(p)  b = Neg(a)  q = Abs(b) }", 13))
        for new in ("CastLike(%x, %x)", "Identity(%x)"):
            rewritten = self.replace(source, "Neg(Neg(%x))", new)
            self.assertIn("1 applied", self.stderr)
            self.assertNotIn("warning", self.stderr)
            onnx.checker.check_model(rewritten, full_check=True)
            self.assert_same(source, rewritten, x=ROW)

    def test_a_function_whose_opset_means_something_else_is_warned_of(self):
        text = "g (float[1, 2, 3, 4] x) => (float[1, 2, 3, 4] y) { y = local.F(x) }"
        source = self.model(text + function("F (p) => (q) { a = Identity(p)  q = Softmax <axis = 1> (a) }", 11))
        self.assert_same(source, self.edited("rewrite", source, "--rules", "cleanup"), x=IMAGE)
        self.assertIn("'local.F' imports opset 11, where Softmax", self.stderr)

    def test_an_omitted_input_stays_optional(self):
        clip = function("F (p, lo) => (q) { q = Clip(p, lo) }")
        for operands, outcome in [("x", "Max needs 'lo'"), ("x, c", "1 applied")]:
            text = f"g (float[4] x) => (float[4] y) {{ y = local.F({operands}) }}"
            source = self.model(text + clip, c=np.array(0.5, np.float32))
            rewritten = self.replace(source, "Clip(%x, %lo)", "Max(%x, %lo)", "%x, %lo")
            self.assertIn(outcome, self.stderr)
            self.assert_same(source, rewritten, x=ROW)

    def test_a_merged_operator_is_not_named_as_one_that_it_calls(self):
        rules = """rule call\ngraph(%x):\n return (Neg(%x))\nreplace:\n return (acme.Op(%x))
rule merge\ngraph(%x):\n return (Abs(acme.Op(%x)))\n"""
        source = self.model("g (float[4] x) => (float[4] y) { a = Neg(x)  y = Abs(a) }")
        (merged,) = onnx.load(
            self.edited("rewrite", source, "--pattern", self.text_file(rules), "--op", "acme.Op")
        ).functions
        self.assertEqual((merged.domain, merged.node[0].domain), ("acme.v2", "acme"))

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
                if UNFIT not in self.stderr:
                    onnxruntime.InferenceSession(merged)
        self.assertGreater(len(tried), 100)


class NewCalls(Case):
    SHAPES = (("x", [2, 3, 4]), ("m", [4, 3]), ("v", [4]), ("b", [3, 4, 5]), ("k", [5, 3, 1]), ("s", []))
    CALLS = (
        ("Add", ["x", "v"], {}),
        ("Add", ["x", "m"], {}),
        ("Sum", ["s", "v", "m"], {}),
        ("Expand", ["v", [3, 1]], {}),
        ("Expand", ["v", [3]], {}),
        ("MatMul", ["x", "m"], {}),
        ("MatMul", ["v", "b"], {}),
        ("MatMul", ["x", "x"], {}),
        ("MatMul", ["x", "b"], {}),
        ("MatMul", ["m", "v"], {}),
        ("MatMul", ["s", "v"], {}),
        ("Gemm", ["m", "m", "v"], {"transB": 1}),
        ("Gemm", ["m", "m", "v"], {"transA": 1}),
        ("Gemm", ["m", "m"], {}),
        ("Gemm", ["x", "m"], {}),
        ("Conv", ["x", "k"], {}),
        ("Conv", ["b", "k"], {}),
        ("Concat", ["x", "x"], {"axis": -3}),
        ("Concat", ["x"], {"axis": 3}),
        ("Concat", ["x", "b"], {"axis": 0}),
        ("Concat", ["x", "m"], {"axis": 0}),
        ("Reshape", ["x", [0, -1]], {}),
        ("Reshape", ["x", [5, 5]], {}),
        ("Reshape", ["x", [5, -1]], {}),
        ("Squeeze", ["k", [-1]], {}),
        ("Squeeze", ["k", [0]], {}),
        ("Unsqueeze", ["v", [-3, 2]], {}),
        ("Unsqueeze", ["v", [2]], {}),
        ("Transpose", ["x"], {"perm": [0, 1, 1]}),
        ("Transpose", ["m"], {"perm": [0, 2, 1]}),
        ("Flatten", ["x"], {"axis": 3}),
        ("Flatten", ["x"], {"axis": 4}),
        ("Softmax", ["x"], {"axis": 3}),
        ("ReduceSum", ["x", [-4]], {}),
        ("ReduceSum", ["s", [0]], {}),
        ("ReduceMean", ["x"], {"axes": [0, 3]}),
        ("QuantizeLinear", ["v", "s"], {"axis": 1}),
        ("QuantizeLinear", ["v", "v"], {"axis": 1}),
        ("Cast", ["x"], {"to": 7}),
        ("Cast", ["x"], {"to": 0}),
        ("Cast", ["x"], {"to": 99}),
        ("EyeLike", ["m"], {"dtype": 99}),
    )

    def size_of(self, op, operands, attributes):
        """A model that runs the call, and gives the size of its result."""
        inputs = ", ".join(f"float{shape or ''} {name}" for name, shape in self.SHAPES)
        weights = {"c": np.array(operands[-1])} if isinstance(operands[-1], list) else {}
        names = ", ".join("c" if isinstance(operand, list) else operand for operand in operands)
        listed = ", ".join(f"{name} = {value}" for name, value in attributes.items())
        call = f"{op} {f'<{listed}>' if listed else ''} ({names})"
        return self.model(f"g ({inputs}) => (int64 y) {{ r = {call}  y = Size(r) }}", **weights)

    def test_a_call_is_refused_if_and_only_if_it_does_not_run(self):
        feeds = {name: np.ones(shape, np.float32) for name, shape in self.SHAPES}
        source = self.size_of("local.All", list(feeds), {})
        variables = ", ".join(f"%{name}" for name in feeds)
        for op, operands, attributes in self.CALLS:
            arguments = [f"%{operand}" if isinstance(operand, str) else str(operand) for operand in operands]
            call = f"{op}({', '.join(arguments + [f'{name}={value}' for name, value in attributes.items()])})"
            with self.subTest(call):
                reference = self.size_of(op, operands, attributes)
                rewritten = self.replace(source, f"Size(local.All({variables}))", f"Size({call})", variables)
                try:  # The optimiser would fold Size, and drop the call.
                    wanted = unoptimised_session(reference).run(None, feeds)
                except Exception:  # It has an exception class for each status code.
                    self.assertIn(f"cannot call {op}", self.stderr)
                else:
                    self.assertIn("1 applied", self.stderr)
                    self.assertEqual(run(rewritten, **feeds), wanted)

    def test_axes_that_match_can_be_written(self):
        for opset, result, node, call in [
            (17, "[1, 2, 4, 3]", "Transpose <perm = [0, 1, 3, 2]>", "Transpose(%x, perm=[0, 1, -1, -2])"),
            (10, "[1, 2, 3, 4, 1]", "Unsqueeze <axes = [4]>", "Unsqueeze(%x, [-1])"),
            (10, "[2, 3, 4]", "Squeeze <axes = [0]>", "Squeeze(%x, [-4])"),
            (10, "[6, 4]", "Flatten <axis = 3>", "Flatten(%x, axis=-1)"),
        ]:
            with self.subTest(call):
                source = self.model(f"g (float[1, 2, 3, 4] x) => (float{result} y) {{ y = {node} (x) }}", opset)
                rewritten = self.replace(source, call, call)
                self.assertIn("1 applied", self.stderr)
                onnx.checker.check_model(rewritten, full_check=True)
                self.assert_same(source, rewritten, x=IMAGE)


class FaultyFiles(Case):
    def assert_viewable(self, source, fault):
        self.assertFalse(loads(source))
        for suffix in (".json", ".dot", ".txt"):
            self.assertIn("Neg", self.edited("convert", source, suffix=suffix).read_text())
            self.assertIn(fault, self.stderr)
        self.assertEqual(self.edited("convert", source).read_bytes(), source.read_bytes())

    def test_without_an_ir_version(self):
        text = "g (float[4] x) => (float[4] y) { a = Identity(x)  y = Neg(a) }"
        source = self.model(text, edit=lambda model: model.ClearField("ir_version"))
        self.assert_viewable(source, "has no IR version")
        np.testing.assert_array_equal(run(self.edited("rewrite", source, "--rules", "all"), x=ROW)[0], -ROW)

    def test_with_a_value_defined_twice(self):
        source = self.model("g (float[4] x) => (float[4] y) { a = Identity(x)  a = Neg(a)  y = Abs(a) }")
        self.assert_viewable(source, "'a' is defined twice")
        target = self.new_path(".onnx")
        self.gm("rewrite", source, "--rules", "all", "-o", target, status=2)
        self.assertFalse(target.exists())

    def test_with_a_function_defined_twice(self):
        text = "g (float[4] x) => (float[4] y) { a = local.F(x)  y = Cast <to = 1> (a) }"
        twice = function("F (p) => (q) { q = Neg(p) }") + function("F (p) => (q) { q = Cast <to = 10> (p) }")
        source = self.model(text + twice)
        self.assert_same(source, self.edited("rewrite", source, "--rules", "cleanup"), x=ROW)
        self.assertIn("the function 'local.F' is defined twice", self.stderr)


if __name__ == "__main__":
    unittest.main()
