"""Partitioned and edited ONNX models must load in ONNX Runtime, and give the expected numbers."""

import numpy as np
from gm_case import GmCase
from onnx_files import needs_onnx, onnx, onnxruntime, op_types
from parts import run_parts


def run_onnx(path, *inputs):
    session = onnxruntime.InferenceSession(path)
    return session.run(None, {port.name: each for port, each in zip(session.get_inputs(), inputs, strict=True)})


@needs_onnx
class Bringup(GmCase):
    x = np.linspace(-2, 2, 128, dtype="f").reshape(2, 64)
    q = np.arange(4096).reshape(64, 64).astype(np.int8)

    def model(self, body, opset=17):
        header = f'<ir_version: 8, opset_import: ["": {opset}]> g (float[n, 64] x) => (float[n, 64] y)'
        model = onnx.parser.parse_model(f"{header} {{ {body} }}")
        if "(q" in body:
            model.graph.initializer.append(onnx.numpy_helper.from_array(self.q, "q"))
        onnx.save(model, path := self.folder / "in.onnx")
        return path

    def test_a_dequantised_weight_is_in_each_region(self):
        source = self.model(
            "s = Constant <value = float {0.01}> ()  w = DequantizeLinear(q, s)  "
            "a = MatMul(x, w)  b = Erf(a)  y = MatMul(b, w)"
        )
        chip = self.text_file("MatMul, DequantizeLinear")
        regions = self.edited("partition", source, "--supported", chip, "--parts", self.folder / "parts")
        self.assertEqual(op_types(regions), ["Region", "Erf", "Region"])
        np.testing.assert_allclose(run_onnx(regions, self.x), run_onnx(source, self.x), atol=0.1)
        np.testing.assert_allclose(
            run_parts(self.folder / "parts", run_onnx, self.x), run_onnx(source, self.x), atol=0.1
        )

    def test_diff_sees_strings_and_defaults(self):
        def saved(name, strings, default):
            model = onnx.parser.parse_model(
                '<ir_version: 9, opset_import: ["": 17, "l": 1]> g (float[2] x) => (float[2] y, string[2] s) '
                f"{{ y = l.F(x)  s = Constant <value = string[2] {{{strings}}}> () }} "
                f'<domain: "l", opset_import: ["": 17]> F <slope: float = {default}> (a) => (b) '
                "{ b = LeakyRelu <alpha: float = @slope> (a) }"
            )
            onnx.save(model, self.folder / name)
            return self.folder / name

        report = self.gm("diff", saved("a.onnx", '"ab", "c"', 0.1), saved("b.onnx", '"a", "bc"', 0.9), status=1).stdout
        self.assertIn("has other strings", report)
        self.assertIn("the default of 'slope' in 'l.F' is 0.9, not 0.1", report)

    def test_a_stripped_model_passes_the_checker(self):
        for opset in (8, 17):
            stripped = self.edited(
                "edit", self.model("w = Cast <to = 1> (q)  y = MatMul(x, w)", opset), "--strip-weights"
            )
            onnx.checker.check_model(stripped, full_check=True)
            self.assertLess(stripped.stat().st_size, 1000)
            np.testing.assert_array_equal(run_onnx(stripped, self.x)[0], np.zeros_like(self.x))

    def test_an_output_is_renamed_after_a_bypass(self):
        result = self.edited("edit", self.model("a = Neg(x)  y = Relu(a)"), "--bypass", "y", "--rename", "y=scores")
        self.assertEqual([port.name for port in onnx.load(result).graph.output], ["scores"])
        np.testing.assert_array_equal(run_onnx(result, self.x)[0], -self.x)

    def test_a_kept_body_states_its_constants(self):
        source = self.model("k = Constant <value = float {3}> ()  a = Mul(x, k)  y = Erf(a)")
        rule = self.text_file("graph(%x): return (Erf(Mul(%x, 3)))\nreplace: return (npu.Gate(%x, gain=3))")
        fused = self.edited("rewrite", source, "--pattern", rule, "--keep-body")
        self.assertEqual([list(node.input) for node in onnx.load(fused).graph.node], [["x"]])
        np.testing.assert_allclose(run_onnx(fused, self.x), run_onnx(source, self.x))

    def test_ends_of_unknown_rank_and_in_a_branch(self):
        branches = (
            "then_branch = t () => (float[] u) { e = Exp(x)  u = Neg(e) }, "
            "else_branch = f () => (float[] v) { v = ReduceSum <keepdims = 0> (x) }"
        )
        source = self.model(
            f"m = ReduceMax <keepdims = 0> (x)  c = Cast <to = 9> (m)  i = If(c) <{branches}>  y = Add(i, x)"
        )
        np.testing.assert_allclose(
            run_onnx(self.edited("extract", source, "--end", "i"), self.x)[0], -np.exp(self.x), 1e-5
        )
        onnx.checker.check_model(self.edited("extract", source, "--end", "i=f32[n, 64]"))
        np.testing.assert_allclose(
            run_onnx(self.edited("extract", source, "--end", "e"), self.x)[0], np.exp(self.x), 1e-5
        )
