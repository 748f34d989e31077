"""The built-in rules on real exports: each spelling must fuse, each near miss must not, and the numbers must stay."""

import collections
import copy
import math
import os
import subprocess
import tempfile
import unittest
import warnings
from pathlib import Path

import torch
from torch import nn
from torch.nn import functional as F  # noqa: N812

try:
    import onnx
    import onnxruntime
except ImportError:
    onnx = onnxruntime = None

GM = Path(os.environ["GM_BUILD"]) / "gm"
RELEASE = tuple(int(part) for part in torch.__version__.split(".")[:2])
K = math.sqrt(2 / math.pi)
ROWS = (2, 4, 8)
HEADS = (2, 3, 8, 8)


class Many(nn.Module):
    """Runs each function on its own copy of the input, so that one export covers them all."""

    def __init__(self, functions, dtype=torch.float32, **modules):
        super().__init__()
        torch.manual_seed(0)
        self.functions = functions
        self.w = nn.Parameter(torch.randn(8))
        self.b = nn.Parameter(torch.randn(8))
        self.register_buffer("mask", torch.randn(8, 8))
        self.register_buffer("future", torch.ones(8, 8).triu(1).bool())
        self.parts = nn.ModuleDict(modules)
        for part in self.modules():
            if isinstance(part, nn.modules.batchnorm._BatchNorm) and part.track_running_stats:
                for tensor in [part.running_mean, part.running_var, *part.parameters()]:
                    nn.init.uniform_(tensor, 0.5, 1.5)
        self.eval().to(dtype)

    def forward(self, x):
        return tuple(function(self, x + 0.125 * (index + 1)) for index, function in enumerate(self.functions))


def mean(x):
    return x.mean(-1, keepdim=True)


def rms(x):
    return x * torch.rsqrt(mean(x.pow(2)) + 1e-6)


def standardised(x):
    centred = x - mean(x)
    return centred / torch.sqrt(mean(centred * centred) + 1e-5)


def with_var_mean(m, x):
    var, average = torch.var_mean(x, -1, correction=0, keepdim=True)
    return (x - average) * torch.rsqrt(var + 1e-5) * m.w


def attend(x, adjust, axis=-1):
    return adjust(x.sin() @ x.cos().transpose(-1, -2)).softmax(axis) @ x


def attend_by_einsum(x, first="b h i d, b h j d -> b h i j", second="bnqk,bnkc->bnqc"):
    return torch.einsum(second, (torch.einsum(first, x.sin(), x.cos()) * 0.5).softmax(-1), x)


def attend_by_baddbmm(x, bias, beta):
    return torch.baddbmm(bias, x.sin(), x.cos().mT, beta=beta, alpha=0.3).softmax(-1).bmm(x)


def attend_regrouped(x, adjust):
    flat = x.flatten(0, 1)
    scores = (flat.sin() @ flat.cos().transpose(1, 2)).view(-1, 3, 8, 8)
    return adjust(scores).softmax(-1).view(-1, 8, 8) @ flat


def attend_grouped(x):
    def repeated(heads):
        return heads[:, :, None].expand(-1, 3, 2, 8, 8).reshape(-1, 6, 8, 8)

    return (torch.cat([x, x.tanh()], 1) @ repeated(x.sin()).transpose(2, 3)).softmax(-1) @ repeated(x.cos())


def over(x, axes):
    centred = x - x.mean(axes, keepdim=True)
    return centred / torch.sqrt((centred * centred).mean(axes[::-1], keepdim=True) + 1e-5)


def frozen_norm(layers, x):
    norm = layers[1]
    w, b, var, average = (t.reshape(1, -1, 1, 1) for t in (norm.weight, norm.bias, norm.running_var, norm.running_mean))
    scale = w * (var + 1e-5).rsqrt()
    return layers[0](x) * scale + (b - average * scale)


def write_between(m, x):
    scale = torch.rsqrt(mean(x.pow(2)) + 1e-6)
    x[0].mul_(3)
    return m.w * (x * scale)


def written_copy(_, x):
    y = x.clone()
    x.add_(1)
    return x * y


def written_dropout(_, x):
    y = F.dropout(x, training=False)
    y.mul_(2)
    return x + y


RMS_NORM = [
    lambda m, x: m.w * rms(x),
    lambda m, x: rms(x),
    lambda m, x: x / torch.sqrt(mean(x * x) + 1e-6) * m.w,
    lambda m, x: (1 + m.w) * (x * (1 / (1e-6 + mean(x**2)).sqrt())),
    lambda m, x: x * (x.pow(2).mean(2, keepdim=True) + 1e-6).pow(-0.5),
    lambda m, x: rms(x.float()).type_as(x) * m.w,
    lambda m, x: x * torch.rsqrt(x.pow(2).mean((1, 2), keepdim=True) + 1e-6) * m.mask[:4],
]
RMS_NORM_ATEN = [
    lambda m, x: m.w * x * torch.rsqrt(mean(x.square()) + 1e-6),
    lambda m, x: x * torch.rsqrt((x * x).sum(-1, keepdim=True) / 8 + 1e-6),
    lambda m, x: m.w * (x * torch.rsqrt(mean(x.float().pow(2)) + 1e-6)).to(x.dtype),
    lambda m, x: x * torch.rsqrt(mean(x.float().pow(2)) + 1e-6).to(x.dtype),
    lambda m, x: (rms(x.float()) * (1 + m.w.float())).to(x.dtype),
    lambda m, x: (m.w * rms(x.float())).to(x.dtype),
]
NOT_RMS_NORM = [
    lambda m, x: x * torch.rsqrt(x.pow(2).mean((0, 2), keepdim=True) + 1e-6),
    lambda m, x: x * torch.rsqrt(x.pow(2).mean(1, keepdim=True) + 1e-6),
    lambda m, x: x * torch.rsqrt(mean(x.pow(4)) + 1e-6),
    lambda m, x: x * torch.rsqrt(torch.add(mean(x.pow(2)), 0.5, alpha=2)),
    lambda m, x: x / (mean(x.pow(2)).sqrt() + 0.1),
    lambda m, x: x.sin() * torch.rsqrt(mean(x.pow(2)) + 1e-6),
    lambda m, x: x * torch.rsqrt(mean(x.pow(2)) + m.w.abs()),
    lambda m, x: x * torch.rsqrt((x * x).sum(-1, keepdim=True) / 7 + 1e-6),
]
LAYER_NORM = [
    lambda m, x: standardised(x) * m.w + m.b,
    lambda m, x: standardised(x),
    lambda m, x: m.b + (x - mean(x)) * torch.rsqrt(mean((x - mean(x)) ** 2) + 1e-5),
    lambda m, x: m.w * standardised(x.float()).to(x.dtype),
    lambda m, x: over(x, (1, -1)),
]
LAYER_NORM_ATEN = [
    lambda m, x: m.w * (x - mean(x)) / torch.sqrt(x.var(-1, unbiased=False, keepdim=True) + 1e-5) + m.b,
    with_var_mean,
]
NOT_LAYER_NORM = [
    lambda m, x: over(x, (0, 1)),
    lambda m, x: (x - mean(x)) / torch.sqrt((x - mean(x)).pow(2).mean((1, 2), keepdim=True) + 1e-5),
    lambda m, x: (x - mean(x)) / torch.sqrt(x.var(-1, keepdim=True) + 1e-5),
    lambda m, x: (x - mean(x)) / (x.std(-1, unbiased=False, keepdim=True) + 0.1),
    lambda m, x: (mean(x) - x) / torch.sqrt(x.var(-1, unbiased=False, keepdim=True) + 1e-5),
    lambda m, x: (x - x.mean(1, keepdim=True)) / torch.sqrt(x.var(-1, unbiased=False, keepdim=True) + 1e-5),
]
GELU = [
    lambda m, x: x * 0.5 * (1.0 + torch.erf(x / math.sqrt(2))),
    lambda m, x: x * (0.5 * (torch.erf(x * 0.70710678) + 1)),
    lambda m, x: (1 + torch.erf(x / 1.41421356)) * x / 2,
    lambda m, x: x * 0.5 * (1.0 + torch.erf(x / torch.sqrt(torch.tensor(2.0)))),
    lambda m, x: 0.5 * x * (1 + torch.tanh(K * (x + 0.044715 * torch.pow(x, 3.0)))),
    lambda m, x: 0.5 * x * (1 + torch.tanh(x * 0.7978845608 * (1 + 0.044715 * x * x))),
    lambda m, x: x * (0.5 + 0.5 * torch.tanh((0.044715 * x * x * x + x) * K)),
    lambda m, x: (torch.tanh(K * (x * x * x * 0.044715 + x)) + 1) * x * 0.5,
]
NOT_GELU = [
    lambda m, x: x * 0.5 * (1.0 + torch.erf(x / 1.5)),
    lambda m, x: x * 0.5 * (1.0 - torch.erf(x / math.sqrt(2))),
    lambda m, x: x.sin() * 0.5 * (1.0 + torch.erf(x / math.sqrt(2))),
    lambda m, x: 0.5 * x * (1 + torch.tanh(K * (x + 0.0448 * x**3))),
    lambda m, x: 0.5 * x * (1 + torch.tanh(K * (x + 0.044715 * x**2))),
]
SILU = [lambda m, x: x * torch.sigmoid(x), lambda m, x: x.sigmoid() * x, lambda m, x: x / (1 + torch.exp(-x))]
NOT_SILU = [lambda m, x: x * torch.sigmoid(1.702 * x), lambda m, x: x.sin() * x.sigmoid()]
HARDSWISH = [
    lambda m, x: x * F.relu6(x + 3) / 6,
    lambda m, x: x * (F.relu6(x + 3.0, inplace=True) / 6),
    lambda m, x: F.hardsigmoid(x) * x,
    lambda m, x: x * (x + 3).clamp(0, 6) * (1 / 6),
]
NOT_HARDSWISH = [lambda m, x: x * F.relu6(x + 2) / 6, lambda m, x: x * (x + 3).clamp(0, 5) / 6]
ATTENTION = [
    lambda m, x: attend(x, lambda s: s),
    lambda m, x: attend(x, lambda s: s * 0.25),
    lambda m, x: attend(x, lambda s: s / math.sqrt(8) + m.mask),
    lambda m, x: (x @ x.permute(0, 1, 3, 2) + m.mask).softmax(3) @ x,
    lambda m, x: (x @ x.sin()).softmax(-1) @ x,
    lambda m, x: attend(x, lambda s: s + m.mask + m.mask.t()),
    lambda m, x: attend(x, lambda s: s + m.mask[:1]),
    lambda m, x: attend(x, lambda s: s + x[:, :1, :1]),
    lambda m, x: attend_regrouped(x, lambda s: s + x[:, :1]),
    lambda m, x: attend_regrouped(x, lambda s: s.masked_fill(x[:, :1] > 1, torch.finfo(s.dtype).min)),
    lambda m, x: attend_grouped(x),
    lambda m, x: attend(x, lambda s: (s / 2).masked_fill(m.future, float("-inf"))),
    lambda m, x: attend(x, lambda s: torch.where(~m.future, s, torch.finfo(s.dtype).min)),
    lambda m, x: attend(x, lambda s: (s + m.mask).masked_fill(m.future, float("-inf"))),
    lambda m, x: attend(x, lambda s: (s * 64).masked_fill(~m.future, -1e9) if s.dtype == torch.float32 else s),
    lambda m, x: attend(x[0], lambda s: s * 0.5 + m.mask),
    lambda m, x: attend(x[0], lambda s: s + x[1]),
    lambda m, x: (x.sin() @ x[:, :1].cos().transpose(2, 3)).softmax(-1) @ x[:, :1],
]
ATTENTION_ATEN = [
    lambda m, x: attend(x, lambda s: s * 0.5 / 3),
    lambda m, x: attend(x, lambda s: s.masked_fill(m.future.expand_as(s), float("-inf"))),
    lambda m, x: attend(x, lambda s: s + m.mask.bfloat16()),
    lambda m, x: attend_by_einsum(x),
    lambda m, x: attend_by_baddbmm(x[0], m.mask, beta=1),
    lambda m, x: attend_by_baddbmm(x[0], m.mask, beta=0),
    lambda m, x: (x.float() @ x.float().mT / 4).softmax(-1).to(x.dtype) @ x,
    lambda m, x: attend(x.transpose(1, 2)[:, :3], lambda s: s).view(-1),
    lambda m, x: F.softmax(x.sin() @ x.cos().mT, -1, dtype=torch.float32).to(x.dtype) @ x,
]
# The last row of the first mask hides every key.
DECOMPOSED = [
    lambda m, x: F.scaled_dot_product_attention(x.sin(), x.cos(), x, m.future),
    lambda m, x: F.scaled_dot_product_attention(x.sin(), x.cos(), x, m.mask),
    lambda m, x: F.scaled_dot_product_attention(x.sin(), x.cos(), x, is_causal=True),
]
NOT_ATTENTION = [
    lambda m, x: attend(x, lambda s: s, axis=-2),
    lambda m, x: attend(x, lambda s: s * m.w),
    lambda m, x: attend(x, lambda s: (s + m.mask) * 0.5),
    lambda m, x: attend(x, lambda s: s + m.future),
    lambda m, x: attend(x, lambda s: torch.add(s, m.mask, alpha=2)),
    lambda m, x: attend(x, lambda s: s.masked_fill(m.future, -1.0)),
    lambda m, x: attend(x[:1], lambda s: s + x),
    lambda m, x: attend_by_einsum(x, first="bhid,bhjd->bhji"),
    lambda m, x: attend_by_einsum(x, second="bhji,bhjd->bhid"),
    lambda m, x: attend_by_baddbmm(x[0], m.mask, beta=2),
    lambda m, x: (x[:1, :, :0] @ x.mT).softmax(-1) @ x,
]


def rewrite(source, rules, *flags):
    target = source.with_name(f"rewritten{source.suffix}")
    command = [GM, "rewrite", source, "--rules", rules, "--verify", *flags, "-o", target]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise RuntimeError(done.stderr)
    return target


class TypeAuditor(torch.fx.Interpreter):
    """PyTorch loads a wrong recorded type without complaint."""

    def run_node(self, node):
        real, recorded = super().run_node(node), node.meta.get("val")
        if isinstance(real, torch.Tensor) and isinstance(recorded, torch.Tensor):
            sizes = [size if isinstance(size, int) else actual for size, actual in zip(recorded.shape, real.shape)]
            assert (recorded.dtype, recorded.dim(), sizes) == (real.dtype, real.dim(), list(real.shape)), node.name
        return real


class InferenceCase(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.enterContext(warnings.catch_warnings())
        self.enterContext(torch.no_grad())
        warnings.simplefilter("ignore")


class RulesTest(InferenceCase):
    def assert_close(self, got, wanted):
        tolerance = 5e-5 if wanted[0].dtype == torch.float32 else 4e-2
        torch.testing.assert_close(tuple(got), tuple(wanted), rtol=tolerance, atol=tolerance)

    def through_pt2(self, model, shape, rules, *, core=False, dynamic=False):
        """Returns the operator counts of the rewritten program."""
        x = torch.randn(shape).to(model.w.dtype)
        sizes = ({0: torch.export.Dim("batch", min=2, max=64)},) if dynamic else None
        program = torch.export.export(model, (x,), dynamic_shapes=sizes)
        torch.export.save(program.run_decompositions() if core else program, self.folder / "model.pt2")
        loaded = torch.export.load(rewrite(self.folder / "model.pt2", rules))
        weights = copy.deepcopy({**loaded.constants, **loaded.state_dict})
        inputs = [weights.get(spec.target, x.clone()) for spec in loaded.graph_signature.input_specs]
        TypeAuditor(loaded.graph_module).run(*inputs, enable_io_processing=False)
        x = torch.cat([x, x]) if dynamic else x
        self.assert_close(loaded.module()(x.clone()), model(x.clone()))
        nodes = [node for part in loaded.graph_module.modules() for node in part.graph.nodes]
        return collections.Counter(getattr(node.target, "__name__", "").split(".")[0] for node in nodes)

    def through_onnx(self, model, shape, rules, opset):
        if onnx is None:
            self.skipTest("needs onnx and onnxruntime")
        x, path = torch.randn(shape), self.folder / "model.onnx"
        torch.onnx.export(model, (x,), path, dynamo=False, opset_version=min(opset, 20), do_constant_folding=False,
                          input_names=["x"], dynamic_axes={"x": {0: "batch"}})  # fmt: skip
        target = rewrite(path, rules, "--opset", str(opset))
        onnx.checker.check_model(target, full_check=True)
        options = onnxruntime.SessionOptions()
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        results = onnxruntime.InferenceSession(target, options).run(None, {"x": x.numpy()})
        self.assert_close(map(torch.from_numpy, results), model(x))
        return collections.Counter(node.op_type for node in onnx.load(target).graph.node)

    def check_aten(self, rules, op, fusing, missing, shape=ROWS, core=True):
        variants = [{}, {"dynamic": True}, *([{"core": True}] if core else [])]
        for variant in variants:
            with self.subTest(**variant):
                self.assertEqual(self.through_pt2(Many(fusing), shape, rules, **variant)[op], len(fusing))
        self.assertEqual(self.through_pt2(Many(fusing, torch.bfloat16), shape, rules)[op], len(fusing))
        self.assertEqual(self.through_pt2(Many(missing), shape, rules)[op], 0)

    def check_onnx(self, rules, op, since, fusing, missing, shape=ROWS):
        self.assertEqual(self.through_onnx(Many(fusing), shape, rules, since)[op], len(fusing))
        self.assertEqual(self.through_onnx(Many(fusing), shape, rules, since - 1)[op], 0)
        self.assertEqual(self.through_onnx(Many(missing), shape, rules, since)[op], 0)

    def test_rms_norm(self):
        self.check_aten("rms_norm", "rms_norm", RMS_NORM + RMS_NORM_ATEN, [*NOT_RMS_NORM, write_between])
        counts = self.through_pt2(Many(RMS_NORM[-1:], torch.bfloat16), ROWS, "all")
        self.assertEqual(counts["mul"] + counts["to"], 0 if RELEASE >= (2, 6) else 1)

    def test_layouts_that_a_view_needs_stay(self):
        functions = [
            lambda m, x: rms(x.contiguous(memory_format=torch.channels_last)).contiguous().view(-1),
            lambda m, x: rms(x.transpose(1, 2)).contiguous().view(-1),
        ]
        self.assertEqual(self.through_pt2(Many(functions), HEADS, "all")["rms_norm"], 2)

    @unittest.skipIf(RELEASE < (2, 9), "every storage offset is recorded as 0")
    def test_a_clone_that_aligns_a_slice_stays(self):
        functions = [lambda m, x: torch.view_as_complex(x.flatten()[1:9].clone().view(4, 2)).abs()]
        self.assertEqual(self.through_pt2(Many(functions), ROWS, "cleanup")["clone"], 1)

    def test_rms_norm_onnx(self):
        self.check_onnx("rms_norm", "RMSNormalization", 23, RMS_NORM, NOT_RMS_NORM)

    def test_layer_norm(self):
        self.check_aten("layer_norm", "layer_norm", LAYER_NORM + LAYER_NORM_ATEN, NOT_LAYER_NORM)
        counts = self.through_pt2(Many(LAYER_NORM), ROWS, "all")
        self.assertEqual((counts["mul"], counts["add"], counts["rms_norm"]), (0, len(LAYER_NORM), 0))

    def test_layer_norm_onnx(self):
        self.check_onnx("layer_norm", "LayerNormalization", 17, LAYER_NORM, NOT_LAYER_NORM)

    def test_gelu(self):
        self.check_aten("gelu", "gelu", GELU, NOT_GELU)

    def test_gelu_onnx(self):
        self.check_onnx("gelu", "Gelu", 20, GELU, NOT_GELU)
        counts = self.through_onnx(Many(GELU + NOT_GELU), ROWS, "onnxruntime", 16)
        self.assertEqual((counts["Gelu"], counts["FastGelu"]), (4, 4))

    def test_silu(self):
        self.check_aten("silu", "silu", [*SILU, lambda m, x: x.mul_(x.sigmoid())], NOT_SILU)

    def test_silu_onnx(self):
        self.check_onnx("silu", "Swish", 24, SILU, NOT_SILU)

    def test_hardswish(self):
        self.check_aten("hardswish", "hardswish", HARDSWISH, NOT_HARDSWISH)

    def test_hardswish_onnx(self):
        self.check_onnx("hardswish", "HardSwish", 14, HARDSWISH, NOT_HARDSWISH)

    def test_attention(self):
        fusing = ATTENTION + ATTENTION_ATEN
        self.check_aten("attention", "scaled_dot_product_attention", fusing, NOT_ATTENTION, HEADS, core=False)

    def test_attention_in_core_aten(self):
        for dynamic in (False, True):
            counts = self.through_pt2(Many(ATTENTION), HEADS, "attention", core=True, dynamic=dynamic)
            self.assertEqual((counts["scaled_dot_product_attention"], counts["bmm"]), (len(ATTENTION), 0))

    @unittest.skipIf(RELEASE < (2, 5), "the operator has neither groups nor a value for hidden rows")
    def test_decomposed_attention_comes_back(self):
        counts = self.through_pt2(Many(DECOMPOSED), HEADS, "attention", core=True)
        self.assertEqual((counts["scaled_dot_product_attention"], counts["mul"]), (len(DECOMPOSED), 0))
        self.assertEqual(self.through_onnx(Many(DECOMPOSED), HEADS, "attention", 23)["Softmax"], 0)

    def test_grouped_keys_are_not_repeated(self):
        model = Many([lambda m, x: attend_grouped(x)])
        self.assertEqual(self.through_pt2(model, HEADS, "attention")["expand"], 0 if RELEASE >= (2, 5) else 2)
        self.assertEqual(self.through_onnx(model, HEADS, "attention", 23)["Expand"], 0)

    def test_attention_with_a_mask_of_one_column(self):
        functions = [
            lambda m, x: attend(x, lambda s: s + m.mask[:, :1]),
            lambda m, x: attend(x, lambda s: s.masked_fill(m.future[:, 4:5], -1e30)),
        ]
        counts = self.through_pt2(Many(functions), HEADS, "attention")
        self.assertEqual(counts["scaled_dot_product_attention"], 2 if RELEASE >= (2, 5) else 0)

    def test_attention_onnx(self):
        self.check_onnx("attention", "Attention", 23, ATTENTION, NOT_ATTENTION[:3], HEADS)

    @staticmethod
    def normalised_layers(dtype=torch.float32):
        layers = {
            "conv1": (nn.Conv1d(4, 6, 3, groups=2), nn.BatchNorm1d(6), (4, 64)),
            "conv2": (nn.Conv2d(4, 6, 3, 2, 1, bias=False), nn.BatchNorm2d(6, eps=0.1), (4, 8, 8)),
            "conv3": (nn.Conv3d(4, 2, 3, padding="same"), nn.BatchNorm3d(2, affine=False), (4, 4, 4, 4)),
            "up1": (nn.ConvTranspose1d(4, 4, 2, bias=False), nn.BatchNorm1d(4), (4, 64)),
            "up2": (nn.ConvTranspose2d(4, 6, 3, 2, 1, 1, groups=2), nn.BatchNorm2d(6), (4, 8, 8)),
            "linear": (nn.Linear(256, 5), nn.BatchNorm1d(5), (256,)),
            "product": (nn.Linear(256, 5, bias=False), nn.BatchNorm1d(5), (256,)),
            # These two normalise another axis than the one that the layer makes, or use the batch's statistics.
            "rows": (nn.Linear(16, 16), nn.BatchNorm1d(16), (16, 16)),
            "live": (nn.Conv1d(4, 4, 1), nn.BatchNorm1d(4, track_running_stats=False), (4, 64)),
        }
        functions = [
            lambda m, x, name=name, shape=shape: m.parts[name](x.reshape(-1, *shape)).relu()
            for name, (_, _, shape) in layers.items()
        ]
        return Many(functions, dtype, **{name: nn.Sequential(layer, norm) for name, (layer, norm, _) in layers.items()})

    def test_fold_batch_norm(self):
        for dtype, core in [
            (torch.float32, False),
            (torch.float32, True),
            (torch.float16, False),
            (torch.bfloat16, True),
        ]:
            with self.subTest(dtype=dtype, core=core):
                counts = self.through_pt2(self.normalised_layers(dtype), (3, 256), "fold_batch_norm", core=core)
                self.assertEqual(sum(count for op, count in counts.items() if "batch_norm" in op), 2)

    def test_fold_spelt_out_layers(self):
        functions = [
            lambda m, x: frozen_norm(m.parts["conv"], x),
            lambda m, x: m.parts["norm"](x[0, 0] @ m.mask),
        ]
        model = Many(functions, conv=nn.Sequential(nn.Conv2d(3, 4, 1), nn.BatchNorm2d(4)), norm=nn.BatchNorm1d(8))
        counts = self.through_pt2(model, HEADS, "fold_batch_norm")
        self.assertEqual((counts["rsqrt"], counts["batch_norm"]), (0, 0))

    def test_fold_batch_norm_onnx(self):
        model = self.normalised_layers()
        model.functions.pop()  # The exporter cannot write a layer without statistics.
        counts = self.through_onnx(model, (3, 256), "all,onnxruntime", 16)
        self.assertEqual((counts["BatchNormalization"], counts["FusedConv"]), (1, 3))

    def test_cleanup(self):
        idle = [lambda m, x: F.dropout(x, training=False).clone().to(torch.float32).contiguous().sin()]
        counts = self.through_pt2(Many(idle), ROWS, "cleanup")
        self.assertEqual(+counts - collections.Counter({"": counts[""]}), {"add": 1, "sin": 1})

    def test_cleanup_keeps_only_the_detach_that_may_stop_a_gradient(self):
        counts = self.through_pt2(Many([lambda m, x: x.detach().sin().detach().cos()]), ROWS, "cleanup")
        self.assertEqual(counts["detach"], 1)

    def test_cleanup_keeps_what_is_needed(self):
        needed = [written_copy, lambda m, x: x.mT.contiguous().view(-1), lambda m, x: x.half().float()]
        if RELEASE >= (2, 6):  # Older releases refuse to export a write to the result of a dropout.
            needed.append(written_dropout)
        self.assertGreater(self.through_pt2(Many(needed), ROWS, "cleanup")["clone"], 0)

    @unittest.skipIf(RELEASE < (2, 6), "torch.cond cannot read parameters")
    def test_nested_graphs(self):
        def branches(m, x):
            return torch.cond(x.sum() > 0, lambda y: m.parts["a"](y), lambda y: m.w * rms(y), (x,))

        block = nn.Sequential(nn.Conv1d(4, 4, 1), nn.BatchNorm1d(4))
        counts = self.through_pt2(Many([branches, lambda m, x: branches(m, x - 9)], a=block), ROWS, "all")
        self.assertEqual((counts["batch_norm"], counts["rms_norm"]), (0, 2))


if __name__ == "__main__":
    unittest.main()
