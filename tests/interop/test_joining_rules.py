"""parallel_linear and rope on real exports, which PyTorch and ONNX Runtime then run."""

import unittest

import torch
from onnx_files import needs_onnx, onnx, unoptimised_session
from torch import nn
from torch_case import InferenceCase


class Siblings(nn.Module):
    """Applies layers of these widths to one input, and gives their results to `use`. A negative width has no bias."""

    def __init__(self, widths, use):
        super().__init__()
        self.layers = nn.ModuleList(nn.Linear(8, abs(width), bias=width > 0) for width in widths)
        self.use = use

    def forward(self, x):
        return self.use(*(layer(x) for layer in self.layers))


class Groups(nn.Module):
    """Runs each function on an input of its own, so that one export covers them all."""

    def __init__(self, *functions):
        super().__init__()
        self.functions = functions
        self.parts = nn.ModuleList(part for part in functions if isinstance(part, nn.Module))
        self.eval()

    def forward(self, x):
        return tuple(function(x + index).sin() for index, function in enumerate(self.functions))


def side_by_side(*parts):
    return torch.cat([part.sin() for part in parts], -1)


def projections():
    return [
        Siblings([8, -4, 4], side_by_side),
        Siblings([-4, -4], lambda gate, up: gate.sigmoid() * up),
        Siblings([2, 6, 4, 2, 8], side_by_side),
    ]


def rotate_half(x):
    half = x.shape[-1] // 2
    return torch.cat([-x[..., half:], x[..., :half]], -1)


def angles(x, width=4):
    return torch.arange(x.shape[2]).float()[:, None] * torch.linspace(0.1, 1, width)


def by_halves(x, table):
    return x * table.cos() + rotate_half(x) * table.sin()


def by_neighbours(x, table):
    return x * table.cos() + torch.stack([-x[..., 1::2], x[..., ::2]], x.dim()).flatten(-2) * table.sin()


def turned(u, v, table):
    cos, sin = table.cos(), table.sin()
    return [u * cos - v * sin, u * sin + v * cos]


def twice(table):
    return torch.cat([table, table], -1)


def partly(x, rotate):
    return torch.cat([rotate(x[..., :4]), x[..., 4:]], -1)


def in_pairs(x):
    return x.reshape(*x.shape[:-1], 4, 2).unbind(-1)


ROTARY = [
    lambda x: by_halves(x, twice(torch.linspace(0, 9, 64).reshape(16, 4))[: x.shape[2]]),
    lambda x: by_halves(x[:1, :, :1], twice(x[:, :1, :, :4])),
    lambda x: by_halves(x, twice(angles(x))[None, None]),
    lambda x: by_halves(x[:, 0], twice(angles(x))),
    lambda x: by_halves(x, twice(x[:, :1, :, :4])),
    lambda x: partly(x, lambda part: by_halves(part, twice(angles(x, width=2)))),
    lambda x: by_neighbours(x, angles(x).repeat_interleave(2, 1)),
    lambda x: partly(
        x.transpose(1, 2), lambda part: by_neighbours(part, angles(x, width=2).repeat_interleave(2, 1)[:, None])
    ),
    lambda x: torch.cat(turned(*x.chunk(2, -1), angles(x)), -1),
    lambda x: partly(x, lambda part: torch.cat(turned(*part.split(2, -1), angles(x, width=2)), -1)),
    lambda x: torch.stack(turned(x[..., ::2], x[..., 1::2], angles(x)), 4).flatten(3),
    lambda x: torch.stack(turned(*in_pairs(x.transpose(1, 2)), angles(x)[:, None]), 4).flatten(3),
]
NOT_ROTARY = [
    lambda x: by_halves(x, angles(x, width=8)),
    lambda x: by_halves(x, angles(x).repeat_interleave(2, 1)),
    lambda x: by_neighbours(x, twice(angles(x))),
    lambda x: by_halves(x, twice(x[..., :4])),
    lambda x: torch.cat(turned(*x.split(4, -1), angles(x))[::-1], -1),
]


class JoiningRulesTest(InferenceCase):
    def assert_close(self, got, wanted):
        torch.testing.assert_close(tuple(got), wanted, rtol=1e-5, atol=1e-5)

    def test_parallel_linear_in_pytorch(self):
        model = Groups(
            *projections(),
            Siblings([4, 4], lambda a, b: a.view(-1) + b.view(-1)),
            Siblings([4, 4], lambda a, b: a.relu_() * b),
            Siblings([4, 4], lambda a, b: a.transpose(0, 1).reshape(-1) * b.sum()),
        )
        sizes = ({0: torch.export.Dim("batch", min=2, max=64)},)
        program = torch.export.export(model, (torch.randn(2, 3, 8),), dynamic_shapes=sizes)
        source, target, x = self.folder / "model.pt2", self.folder / "joined.pt2", torch.randn(5, 3, 8)
        for form in (program, program.run_decompositions()):
            torch.export.save(form, source)
            self.gm("rewrite", source, "--rules", "parallel_linear", "-o", target)
            self.assert_close(torch.export.load(target).module()(x), model(x))
            counts = self.operators_of(target)
            products = sum(counts[f"aten.{op}.default"] for op in ("linear", "mm", "addmm"))
            self.assertEqual((products, counts["aten.split_with_sizes.default"]), (6, 6))

    def export_onnx(self, model, x, opset, axes):
        path = self.folder / "model.onnx"
        torch.onnx.export(
            model, (x,), path, dynamo=False, opset_version=opset, input_names=["x"], dynamic_axes={"x": axes}
        )
        return path

    def run_onnx(self, command, source, x, *flags):
        """Returns the results and the operator counts of the edited model."""
        target = self.edited(command, source, *flags)
        onnx.checker.check_model(target, full_check=True)
        results = unoptimised_session(target).run(None, {"x": x.numpy()})
        return map(torch.from_numpy, results), self.operators_of(target)

    @needs_onnx
    def test_parallel_linear_in_onnx(self):
        model = Groups(*projections())
        for opset, shape in [(11, (2, 3, 8)), (18, (2, 8))]:
            x = torch.randn(shape)
            source = self.export_onnx(model, x, opset, {0: "batch"})
            results, counts = self.run_onnx("rewrite", source, x, "--rules", "parallel_linear")
            self.assert_close(results, model(x))
            self.assertEqual((counts["MatMul"] + counts["Gemm"], counts["Split"]), (3, 3))

    @needs_onnx
    def test_rope(self):
        model, x = Groups(*ROTARY, *NOT_ROTARY), torch.randn(3, 2, 5, 8)
        source = self.export_onnx(model, torch.randn(2, 2, 3, 8), 17, {0: "batch", 2: "length"})
        for command in ("rewrite", "simplify"):
            with self.subTest(command):
                results, counts = self.run_onnx(command, source, x, "--opset", "23", "--rules", "rope")
                self.assert_close(results, model(x))
                self.assertEqual(counts["RotaryEmbedding"], len(ROTARY))


if __name__ == "__main__":
    unittest.main()
