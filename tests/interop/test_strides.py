"""Rewrites of models whose strides, lazy views and gradients matter must leave what real PyTorch computes."""

import torch
from torch import nn
from torch_case import TorchCase


class Model(nn.Module):
    def __init__(self, function, **parts):
        super().__init__()
        self.function = function
        self.parts = nn.ModuleDict(parts)
        self.eval()

    def forward(self, x):
        return self.function(x, *self.parts.values())


def negation_as(*lines):
    return "graph(%x):\n return (neg(%x))\nreplace:\n " + "\n ".join(lines) + "\n"


def dense(x):
    return x.clone(memory_format=torch.contiguous_format)


class StridesTest(TorchCase):
    def rewritten(self, model, x, *steps, dynamic=None, **export_options):
        """Runs gm once for each step, compares the numbers, and returns the last model with the names of its calls.

        A step is the name of a built-in set, or the text of a rule.
        """
        path = self.new_path(".pt2")
        exported = torch.export.export(model, (x,), dynamic_shapes=(dynamic,) if dynamic else None, **export_options)
        torch.export.save(exported, path)
        for step in steps:
            flags = ["--pattern", self.text_file(step)] if "\n" in step else ["--rules", step]
            path = self.edited("rewrite", path, *flags)
        program = torch.export.load(str(path))
        torch.testing.assert_close(program.module()(x), model(x), rtol=1e-4, atol=1e-4)
        return program, [str(node.target).split(".")[1] for node in program.graph.nodes if "aten." in str(node.target)]

    def test_a_fold_keeps_the_copy_behind_a_channels_last_convolution(self):
        for channels, dynamic in [(3, {1: torch.export.Dim("h", min=4, max=64)}), (1, None)]:
            model = Model(lambda x, conv, norm: dense(norm(conv(x.permute(0, 3, 1, 2)))).view(2, -1),
                          conv=nn.Conv2d(channels, 8, 3, padding=1), norm=nn.BatchNorm2d(8))
            _, calls = self.rewritten(model, torch.randn(2, 8, 6, channels), "all", "all", dynamic=dynamic)
            self.assertEqual([call for call in calls if "batch_norm" in call], [])

    def test_new_strides_reach_the_next_run(self):
        model = Model(lambda x: dense(x.neg().relu()).view(-1))
        rule = negation_as("return (t(contiguous(t(mul(%x, -1)))))")
        _, calls = self.rewritten(model, torch.randn(4, 6), rule, "cleanup")
        self.assertNotIn("neg", calls)

    def test_unknown_strides_reach_the_next_run(self):
        model = Model(lambda x: dense(x.neg().relu()).view(-1))
        rule = negation_as("%t = t(contiguous(t(%x)))", "return (subtract(mul(%t, 0), %t))")
        _, calls = self.rewritten(model, torch.randn(4, 6), rule, "cleanup", "cleanup")
        self.assertIn("subtract", calls)

    def test_views_of_symbolic_sizes_need_no_annotation(self):
        rule = negation_as("%both = stack([%x, mul(%x, -1)], 1)", "%tail = slice(pad(%both, [0, 0, 0, 0, 1, 0]), 0, 1)",
                           "%plus, %minus = split(flatten(%tail, 1), 6, 1)",
                           "return (add(%minus, mul(sum(slice(slice(%plus, 0, 0, 3), 0, 0, none, 2)), 0)))")
        program, calls = self.rewritten(Model(lambda x: x.neg()), torch.randn(4, 6), rule,
                                        dynamic={0: torch.export.Dim("n", min=2, max=64)})
        self.assertIn("stack", calls)
        x = torch.randn(9, 6)
        torch.testing.assert_close(program.module()(x), -x)

    def test_strides_that_the_export_only_predicts_are_not_trusted(self):
        for function in [lambda x: x.roll(1, 2), lambda x: torch.fft.fftshift(x, (2, 3)),
                         lambda x: torch.channel_shuffle(x, 2)]:
            model = Model(lambda x, function=function: dense(function(x.permute(0, 3, 1, 2))).view(2, -1))
            self.rewritten(model, torch.randn(2, 4, 4, 4), "all")
        _, calls = self.rewritten(Model(lambda x: dense(x.roll(1, 2)).view(2, -1)), torch.randn(2, 4, 4, 4), "all")
        self.assertNotIn("clone", calls)

    def test_a_copy_stays_where_an_offset_or_an_axis_of_one_shows(self):
        self.rewritten(Model(lambda x: dense(x.t()).view(torch.int16) + 0), torch.randn(1, 4), "all")
        scattered = Model(lambda x: x[1:].clone().slice_scatter(x[:1] * 2, 0, 0, 1).as_strided((2,), (1,), 4) * 1)
        self.rewritten(scattered, torch.randn(3, 4), "all")

    def test_a_result_does_not_take_a_type_that_its_call_cannot_give(self):
        integers, image = torch.arange(6) * 2, torch.randn(2, 4, 4, 4)
        for x, function, pattern, replacement in [
            (integers, lambda x: x // 2, "floor_divide(%x, 2)", "div(%x, 2)"),
            (integers, lambda x: x // 2, "floor_divide(%x, 2)", "mul(%x, 0.5)"),
            (integers, torch.abs, "aten.abs(%x)", "aten.sqrt(mul(%x, %x))"),
            (integers.int(), lambda x: x.sum(0, dtype=torch.int32), "sum(%x, [0], dtype=_)", "sum(%x, [0])"),
            (image, lambda x: x.logsumexp(-1, True), "logsumexp(%x, [-1], true)", "logsumexp(%x, [-1])"),
            (image, lambda x: nn.functional.avg_pool2d(x, 4).flatten(1), "flatten(avg_pool2d(%x, ...), 1)",
             "adaptive_avg_pool2d(%x, [1, 1])"),
        ]:
            with self.subTest(replacement):
                rule = f"graph(%x):\n return ({pattern})\nreplace:\n return ({replacement})\n"
                _, calls_before = self.rewritten(Model(function), x)
                _, calls = self.rewritten(Model(function), x, rule)
                self.assertIn("0 applied, 1 refused", self.stderr)
                self.assertEqual(calls, calls_before)

    def test_autocast_decides_the_dtype_of_a_product(self):
        def cast(function):
            def forward(x):
                with torch.autocast("cpu", dtype=torch.bfloat16):
                    return function(x)
            return Model(forward)

        def applied(program):
            return any("matmul" in str(node.target) for module in program.graph_module.modules()
                       for node in module.graph.nodes)

        x = torch.randn(4, 4)
        rule = "graph(%x, %w):\n return (sum(mul(%x, %w), [-1]))\nreplace:\n return (matmul(%x, %w))\n"
        self.assertFalse(applied(self.rewritten(cast(lambda x: (x * x[0]).sum(-1)), x, rule, strict=False)[0]))
        rule = "graph(%x, %w):\n return (linear(%x, %w))\nreplace:\n return (matmul(%x, t(%w)))\n"
        self.assertTrue(applied(self.rewritten(cast(lambda x: nn.functional.linear(x, x)), x, rule, strict=False)[0]))

    def test_a_strict_export_keeps_the_cast_behind_autocast(self):
        x = torch.randn(4, 4)
        for product, cache in [(nn.functional.linear, None), (nn.functional.linear, True), (torch.inner, None)]:
            def forward(x, product=product, cache=cache):
                with torch.autocast("cpu", dtype=torch.bfloat16, cache_enabled=cache):
                    y = product(x, x)
                return y.type_as(x) * 2

            with self.subTest(product=product.__name__, cache=cache):
                self.rewritten(Model(forward), x, "cleanup", strict=True)

    def test_autocast_that_casts_nothing_blocks_no_edit(self):
        for device, enabled in [("cpu", False), ("cuda", True)]:
            def forward(x, device=device, enabled=enabled):
                with torch.autocast(device, enabled=enabled):
                    y = x @ x
                return y.clone() * 2

            with self.subTest(device):
                self.assertNotIn("clone", self.rewritten(Model(forward), torch.randn(4, 4), "cleanup", strict=True)[1])

    def test_the_copy_of_a_lazy_view_stays(self):
        for lazy in [lambda x: torch.fft.fft(x).conj(), lambda x: torch.fft.fft(x).mH.mT, torch.fft.ihfft]:
            model = Model(lambda x, lazy=lazy: torch.view_as_real(lazy(x).clone()) * 2)
            _, calls = self.rewritten(model, torch.randn(3, 4), "all")
            self.assertIn("clone", calls)

    def test_a_gradient_stops_where_it_did(self):
        model = Model(lambda x, layer: layer(x).detach() * 2, layer=nn.Linear(6, 6))
        program, _ = self.rewritten(model, torch.randn(4, 6), "all")
        self.assertFalse(program.module()(torch.randn(4, 6)).requires_grad)
