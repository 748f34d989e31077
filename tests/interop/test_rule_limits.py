"""The built-in rules at the limits: numbers that are not finite or out of range, and opsets that a runtime lacks."""

import contextlib
import math
import unittest

import torch
from onnx_files import needs_onnx, onnx, unoptimised_session
from rule_case import RuleCase
from torch import nn

PADDING = torch.arange(6).expand(2, 1, 1, 6) >= 4
FUTURE = torch.ones(6, 6).triu(1).bool()


class Attention(nn.Module):
    def __init__(self, cover):
        super().__init__()
        self.cover = cover

    def forward(self, q, k, v, hidden):
        return self.cover(q @ k.mT, hidden).softmax(-1) @ v


class CannotRun(Exception):
    """ONNX Runtime lacks the opset of the original model, or a kernel for it."""


class FilledMasks(RuleCase):
    def fused(self, model, inputs):
        torch.export.save(torch.export.export(model, inputs), self.folder / "model.pt2")
        program = torch.export.load(self.rewritten(self.folder / "model.pt2", "attention"))
        self.assertIn("scaled_dot_product_attention", str(program.graph))
        return program.module()

    def assert_agree(self, fused, model, inputs):
        tolerance = 5e-5 if inputs[0].dtype == torch.float32 else 4e-2
        torch.testing.assert_close(fused(*inputs), model(*inputs), rtol=tolerance, atol=tolerance, equal_nan=True)

    def test_a_fill_still_covers_what_is_not_finite(self):
        for hidden in (PADDING, FUTURE, PADDING | PADDING.mT):
            for fill in (-math.inf, -1e9, torch.finfo(torch.float32).min):
                model = Attention(lambda scores, hidden, fill=fill: scores.masked_fill(hidden, fill))
                fused = self.fused(model, (*(torch.rand(2, 2, 6, 4) for _ in range(3)), hidden))
                for flawed, row, flaw in [(1, 4, math.nan), (1, 5, math.inf), (1, 0, math.nan), (0, 5, math.nan)]:
                    with self.subTest(mask=hidden.shape, fill=fill, operand="qk"[flawed], row=row, flaw=flaw):
                        inputs = (*torch.rand(3, 2, 2, 6, 4), hidden)
                        inputs[flawed][:, :, row, 1] = flaw
                        self.assert_agree(fused, model, inputs)

    def test_a_key_that_all_queries_hide_may_be_huge(self):
        for hidden in (PADDING, PADDING | FUTURE):
            for fill in (-math.inf, -1e9):
                with self.subTest(mask=hidden.shape, fill=fill):
                    model = Attention(lambda scores, hidden, fill=fill: scores.masked_fill(hidden, fill))
                    inputs = (*(torch.rand(2, 2, 6, 4) for _ in range(3)), hidden)
                    fused = self.fused(model, inputs)
                    inputs[1][:, :, 4:] = 3e38
                    self.assert_agree(fused, model, inputs)

    def test_a_fill_beyond_the_dtype_rounds_as_before(self):
        lowest = torch.finfo(torch.float32).min
        for dtype, fill in [(torch.float16, -1e9), (torch.float16, -65510.0), (torch.bfloat16, lowest)]:
            with self.subTest(dtype=dtype, fill=fill):
                model = Attention(lambda scores, hidden, fill=fill: torch.where(~hidden, scores, fill))
                inputs = (*(torch.rand(2, 2, 6, 4).to(dtype) for _ in range(3)), PADDING | PADDING.mT)
                try:
                    model(*inputs)
                except RuntimeError:
                    self.skipTest("this release refuses the fill too")
                self.assert_agree(self.fused(model, inputs), model, inputs)


@needs_onnx
class InOnnxRuntime(RuleCase):
    def compare(self, body, opset, x, rules="all,onnxruntime", **weights):
        """Returns whether a rule applied."""
        kind = {torch.float32: "float", torch.float16: "float16", torch.float64: "double"}[x.dtype]
        tensor = f"{kind}{list(x.shape)}"
        header = f'<ir_version: 10, opset_import: ["" : {opset}]>'
        model = onnx.parser.parse_model(f"{header} g ({tensor} x) => ({tensor} y) {{ {body} }}")
        for name, weight in weights.items():
            array = torch.as_tensor(weight)
            array = array.to(x.dtype) if array.is_floating_point() else array
            model.graph.initializer.append(onnx.numpy_helper.from_array(array.numpy(), name))
        onnx.save(model, source := self.folder / "model.onnx")

        def run(path):
            return torch.from_numpy(unoptimised_session(path).run(None, {"x": x.numpy()})[0])

        try:
            wanted = run(source)
        except Exception as error:  # It has an exception class for each status code.
            raise CannotRun(error) from error
        target = self.rewritten(source, rules)
        torch.testing.assert_close(run(target), wanted, rtol=2e-2, atol=2e-2, equal_nan=True)
        return target.read_bytes() != source.read_bytes()

    def check_everywhere(self, body, shape=(1, 2, 3, 4), since=13, **weights):
        """Compares at each opset and dtype that ONNX Runtime has. Returns whether a rule applied at any."""
        fused = []
        for opset in range(since, onnx.defs.onnx_opset_version() + 1):
            for dtype in (torch.float32, torch.float16, torch.float64):
                with self.subTest(opset=opset, dtype=dtype), contextlib.suppress(CannotRun):
                    fused.append(self.compare(body, opset, torch.randn(shape).to(dtype), **weights))
        return any(fused)

    def test_activations(self):
        self.assertTrue(self.check_everywhere("s = Sigmoid(x)  y = Mul(x, s)"))
        self.assertTrue(self.check_everywhere("s = HardSigmoid <alpha = 0.16666667> (x)  y = Mul(x, s)"))
        gelu = "a = Div(x, root)  b = Erf(a)  c = Add(b, one)  d = Mul(x, c)  y = Mul(d, half)"
        self.assertTrue(self.check_everywhere(gelu, root=math.sqrt(2), one=1.0, half=0.5))

    def test_normalisations(self):
        scaled = "q = Mul({0}, {0})  v = ReduceMean(q, last)  e = Add(v, eps)  r = Sqrt(e)  y = Div({0}, r)"
        for body in (scaled.format("x"), "m = ReduceMean(x, last)  c = Sub(x, m) " + scaled.format("c")):
            self.assertTrue(self.check_everywhere(body, since=18, last=[-1], eps=0.01))
            self.assertFalse(self.compare(body, 23, torch.ones(2, 0), last=[-1], eps=0.01))

    def test_attention(self):
        body = """t = Transpose <perm = [0, 1, 3, 2]> (x)  q = MatMul(x, t)
                  s = Div(q, by)  p = Softmax(s)  y = MatMul(p, x)"""
        self.assertTrue(self.check_everywhere(body, since=22, by=2.0))
        for by in (math.inf, 1e-30):
            self.compare(body, 23, torch.randn(1, 2, 3, 4), by=by)
        for shape in [(0, 2, 3, 4), (1, 0, 3, 4), (1, 2, 0, 4), (1, 2, 3, 0)]:
            with self.subTest(shape):
                self.compare(body, 23, torch.ones(shape), by=2.0)

    def test_attention_of_rank_three_on_a_width_that_onnx_cannot_infer(self):
        scores = """sizes = Shape(x)  size = Gather(sizes, last)  end = Div(size, two)  v = Slice(x, zero, end, last)
                    t = Transpose <perm = [0, 2, 1]> (x)  s = MatMul(x, t)"""
        weights = {"last": [-1], "two": [2], "zero": [0], "w": torch.randn(2, 4)}
        mask = {"hidden": torch.eye(3, dtype=torch.bool), "low": -1e9}
        for softmax, more in (("p = Softmax(s)", {}), ("f = Where(hidden, low, s)  p = Softmax(f)", mask)):
            body = f"{scores}  {softmax}  a = MatMul(p, v)  y = MatMul(a, w)"
            self.assertTrue(self.compare(body, 23, torch.randn(2, 3, 4), "attention", **weights, **more))

    def test_folding(self):
        body = "g = Gemm <beta = 0.0> (x, w, c)  y = BatchNormalization <epsilon = 0.0> (g, one, one, one, var)"
        weights = {"w": torch.randn(2, 2), "c": [math.nan, math.inf], "one": [1.0, 1.0]}
        self.assertTrue(self.compare(body, 15, torch.randn(3, 2), var=[1.0, 2.0], **weights))
        self.assertFalse(self.compare(body, 15, torch.randn(3, 2), var=[1.0, 0.0], **weights))


if __name__ == "__main__":
    unittest.main()
