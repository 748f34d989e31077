"""The built-in rules on real exports: each spelling must fuse, each near miss must not, and the numbers must stay."""

import collections
import unittest

import torch
from many_functions import Many
from onnx_files import WITHOUT_ONNX, onnx, op_types, unoptimised_session
from rule_case import RuleCase, run_with_audit
from spellings import (
    ATTENTION,
    ATTENTION_ATEN,
    FUSED_ATTENTION,
    GELU,
    HARDSWISH,
    LAYER_NORM,
    LAYER_NORM_ATEN,
    NOT_ATTENTION,
    NOT_GELU,
    NOT_HARDSWISH,
    NOT_LAYER_NORM,
    NOT_RMS_NORM,
    NOT_SILU,
    RMS_NORM,
    RMS_NORM_ATEN,
    SILU,
    attend,
    attend_grouped,
    rms,
    write_between,
)
from torch import nn
from torch.nn import functional as F
from torch_case import RELEASE, operator_counts

ROWS = (2, 4, 8)
HEADS = (2, 3, 8, 8)


def frozen_norm(layers, x):
    norm = layers[1]
    w, b, var, average = (t.reshape(1, -1, 1, 1) for t in (norm.weight, norm.bias, norm.running_var, norm.running_mean))
    scale = w * (var + 1e-5).rsqrt()
    return layers[0](x) * scale + (b - average * scale)


def written_copy(_, x):
    y = x.clone()
    x.add_(1)
    return x * y


def written_dropout(_, x):
    y = F.dropout(x, training=False)
    y.mul_(2)
    return x + y


class RulesTest(RuleCase):
    def assert_close(self, got, wanted):
        tolerance = 5e-5 if wanted[0].dtype == torch.float32 else 4e-2
        torch.testing.assert_close(tuple(got), tuple(wanted), rtol=tolerance, atol=tolerance)

    def through_pt2(self, model, shape, rules, *, core=False, dynamic=False):
        """Returns the operator counts of the rewritten program."""
        x = torch.randn(shape).to(model.w.dtype)
        sizes = ({0: torch.export.Dim("batch", min=2, max=64)},) if dynamic else None
        program = torch.export.export(model, (x,), dynamic_shapes=sizes)
        torch.export.save(program.run_decompositions() if core else program, self.folder / "model.pt2")
        loaded = torch.export.load(self.rewritten(self.folder / "model.pt2", rules))
        run_with_audit(loaded, x)
        x = torch.cat([x, x]) if dynamic else x
        self.assert_close(loaded.module()(x.clone()), model(x.clone()))
        return operator_counts(loaded)

    def through_onnx(self, model, shape, rules, opset):
        if onnx is None:
            self.skipTest(WITHOUT_ONNX)
        x, path = torch.randn(shape), self.folder / "model.onnx"
        torch.onnx.export(model, (x,), path, dynamo=False, opset_version=min(opset, 20), do_constant_folding=False,
                          input_names=["x"], dynamic_axes={"x": {0: "batch"}})  # fmt: skip
        target = self.rewritten(path, rules, "--opset", str(opset))
        onnx.checker.check_model(target, full_check=True)
        results = unoptimised_session(target).run(None, {"x": x.numpy()})
        self.assert_close(map(torch.from_numpy, results), model(x))
        return collections.Counter(op_types(target))

    def check_aten(self, rules, op, fusing, near_misses, shape=ROWS, core=True):
        variants = [{}, {"dynamic": True}]
        if core:
            variants.append({"core": True})
        for variant in variants:
            with self.subTest(**variant):
                self.assertEqual(self.through_pt2(Many(fusing), shape, rules, **variant)[op], len(fusing))
        self.assertEqual(self.through_pt2(Many(fusing, torch.bfloat16), shape, rules)[op], len(fusing))
        self.assertEqual(self.through_pt2(Many(near_misses), shape, rules)[op], 0)

    def check_onnx(self, rules, op, since, fusing, near_misses, shape=ROWS):
        self.assertEqual(self.through_onnx(Many(fusing), shape, rules, since)[op], len(fusing))
        self.assertEqual(self.through_onnx(Many(fusing), shape, rules, since - 1)[op], 0)
        self.assertEqual(self.through_onnx(Many(near_misses), shape, rules, since)[op], 0)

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
        counts = self.through_pt2(Many(FUSED_ATTENTION), HEADS, "attention", core=True)
        self.assertEqual((counts["scaled_dot_product_attention"], counts["mul"]), (len(FUSED_ATTENTION), 0))
        self.assertEqual(self.through_onnx(Many(FUSED_ATTENTION), HEADS, "attention", 23)["Softmax"], 0)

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
        self.assertEqual(counts, {"add": 1, "sin": 1})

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
