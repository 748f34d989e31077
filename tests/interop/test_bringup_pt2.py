"""Partitioned and edited .pt2 files must load in PyTorch, and give the expected numbers."""

import json

import numpy as np
import torch
from parts import run_parts
from torch import nn
from torch_case import TorchCase, load_program


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        torch.manual_seed(0)
        self.conv, self.norm = nn.Conv2d(3, 8, 3, padding=1), nn.BatchNorm2d(8)
        self.first, self.second = nn.Linear(8, 64), nn.Linear(8, 64)
        self.second.weight = self.first.weight
        self.norm.running_mean.normal_()
        self.eval()

    def forward(self, x):
        features = self.norm(self.conv(x)).relu_()
        pooled = (features.tanh() + features).mean((2, 3))
        return self.first(pooled).erf() * self.second(pooled).view(pooled.shape[0], 8, 8).flatten(1)


def loaded(path):
    return load_program(path).module()


class SmallNetwork(TorchCase):
    def setUp(self):
        super().setUp()
        self.net, self.x, self.source = Net(), torch.randn(3, 3, 4, 4), self.folder / "net.pt2"
        dynamic = ({0: torch.export.Dim("batch")},)
        torch.export.save(
            torch.export.export(self.net, (torch.randn(2, 3, 4, 4),), dynamic_shapes=dynamic), self.source
        )

    def test_regions_and_parts(self):
        def run(path, *inputs):
            results = loaded(path)(*(each.clone() for each in inputs))
            return results if isinstance(results, tuple) else (results,)

        chip = self.text_file("conv2d, relu, add, mean, linear, mul, view, flatten")
        regions = self.edited("partition", self.source, "--supported", chip, "--parts", self.folder / "parts")
        torch.testing.assert_close(loaded(regions)(self.x), self.net(self.x))
        torch.testing.assert_close(run_parts(self.folder / "parts", run, self.x)[0], self.net(self.x))

    def test_edits(self):
        weight = torch.randn(64, 8)
        np.save(self.folder / "w.npy", weight.numpy())
        flags = ["--set", "conv2d:stride=[2,2]", "--bypass", "batch_norm", "--add-output", "conv2d"]
        flags += ["--weight", f"second.weight={self.folder / 'w.npy'}", "--rename", "x=pixels"]
        results = loaded(self.edited("edit", self.source, *flags))(self.x)
        self.net.conv.stride = (2, 2)
        self.net.norm = nn.Identity()
        self.net.first.weight.data = weight
        torch.testing.assert_close(results, (self.net(self.x), self.net.conv(self.x)))

    def test_stripped_weights_and_a_kept_body(self):
        stripped = self.edited("edit", self.source, "--strip-weights")
        weights = torch.export.load(stripped).state_dict
        self.assertEqual([weights[f"{name}.weight"].untyped_storage().nbytes() for name in ("first", "second")], [4, 4])
        rule = self.text_file(
            "graph(%x, %w, %b): return (erf(linear(%x, %w, %b)))\nreplace: return (npu.dense(x=%x, w=%w))"
        )
        fused = self.edited("rewrite", stripped, "--pattern", rule, "--keep-body")
        self.assertEqual(sum(op.startswith("npu.dense") for op in self.operators_of(fused)), 1)
        self.net.first.weight.data.zero_()
        torch.testing.assert_close(loaded(fused)(self.x), self.net(self.x))

    def test_a_branch_becomes_a_model(self):
        class Branching(Net):
            def forward(self, x):
                return torch.cond(x.sum() > 0, lambda x: self.conv(x).tanh().neg(), lambda x: self.conv(x), (x,))

        net, source = Branching(), self.folder / "branching.pt2"
        torch.export.save(torch.export.export(net, (self.x,)), source)
        torch.testing.assert_close(
            loaded(self.edited("extract", source, "--end", "tanh"))(self.x), net.conv(self.x).tanh()
        )


class Function(nn.Module):
    def __init__(self, function, **buffers):
        super().__init__()
        self.function = function
        for name, buffer in buffers.items():
            self.register_buffer(name, buffer)

    def forward(self, x):
        return self.function(self, x)


class StateAndStrides(TorchCase):
    x = torch.arange(16.0).view(4, 4)

    def exported(self, function, functional=False, **buffers):
        program = torch.export.export(Function(function, **buffers), (self.x.clone(),))
        path = self.new_path(".pt2")
        torch.export.save(program.run_decompositions({}) if functional else program, path)
        return path

    def refusal(self, *arguments):
        return self.gm(*arguments, "-o", self.folder / "refused.pt2", status=2).stderr

    def test_a_buffer_is_updated_in_the_part_that_reads_it(self):
        def remember(self, x):
            result = self.cache.sin()
            self.cache.copy_(x.tanh())
            return result

        source = self.exported(remember, functional=True, cache=torch.zeros(4, 4))
        flags = ["partition", source, "--parts", self.folder / "parts", "--supported"]
        self.assertIn("each run updates 'cache'", self.refusal(*flags, self.text_file("sin")))
        self.gm(*flags, self.text_file("sin, tanh, copy"))
        part = loaded(self.folder / "parts/part_0.pt2")
        part(self.x)
        torch.testing.assert_close(part(self.x), self.x.tanh().sin())

    def test_a_new_output_does_not_show_the_update_of_what_it_views(self):
        def doubled(_, x):
            result = x.t().sin()
            x.mul_(2)
            return result

        def counted(self, x):
            result = self.count.t().sin() * x
            self.count.add_(1)
            return result

        for function, viewed in ((doubled, self.x), (counted, torch.ones(4, 4))):
            source = self.exported(function, functional=True, count=torch.ones(4, 4))
            edited = self.edited("edit", source, "--add-output", "t")
            torch.testing.assert_close(loaded(edited)(self.x.clone())[1], viewed.t())
        reason = "the output 't' shares storage with 'count', which each run of the region updates"
        self.assertIn(reason, self.refusal("extract", source, "--end", "t,add"))
        flags = ["--parts", self.folder / "parts", "--supported", self.text_file("t, add")]
        self.assertIn(reason, self.refusal("partition", source, *flags))

    def test_an_input_that_is_made_contiguous_for_the_caller_stays_so(self):
        for x in (self.x.t(), self.x[:1].expand(4, 4)):
            program = torch.export.export(Function(lambda _, x: x.contiguous()), (x,))
            torch.export.save(program, source := self.folder / "contiguous.pt2")
            self.assertTrue(loaded(self.edited("simplify", source))(x).is_contiguous())

    def test_the_manifest_lists_results_before_updated_inputs(self):
        source = self.exported(lambda _, x: x.add_(1).cos(), functional=True)
        self.gm("partition", source, "--supported", self.text_file("add, cos"), "--parts", self.folder / "parts")
        self.assertEqual(json.loads((self.folder / "parts/manifest.json").read_text())["outputs"], ["cos", "add"])

    def test_a_weight_keeps_strides_that_a_view_needs(self):
        source = self.exported(lambda self, x: self.w.t().view(16) + x.view(16), w=self.x.clone().t())
        same = self.edited("convert", source, suffix=".npz")
        reloaded = self.edited("edit", source, "--weights", same)
        torch.testing.assert_close(loaded(reloaded)(self.x), loaded(source)(self.x))
        np.savez(other := self.folder / "other.npz", w=np.ones([4, 4], "f"))
        self.assertIn("would have other strides", self.refusal("edit", source, "--weights", other))

    def test_a_buffer_that_is_written_in_place_is_not_stripped(self):
        source = self.exported(
            lambda self, x: self.b.add_(1).sum() + self.c.sum() + x, b=torch.ones(512), c=torch.ones(512)
        )
        torch.testing.assert_close(loaded(self.edited("edit", source, "--strip-weights"))(self.x), self.x + 1024)

    def test_assertions_and_views_follow_an_argument(self):
        source = self.exported(lambda _, x: x.to(torch.float16).sin().to(torch.float32).permute(0, 1).view(16))
        edited = self.edited("edit", source, "--set", "to:dtype=bf16")
        torch.testing.assert_close(loaded(edited)(self.x), self.x.bfloat16().sin().float().view(16))
        self.assertIn("may not allow a view", self.refusal("edit", source, "--set", "permute:dims=[1,0]"))

    def test_every_match_keeps_its_body(self):
        source = self.exported(lambda _, x: x.sin().cos().sin().cos())
        rule = self.text_file("graph(%x): return (cos(sin(%x)))\nreplace: return (npu.wave(%x))")
        fused = self.edited("rewrite", source, "--pattern", rule, "--keep-body")
        self.assertFalse(any("sin" in op for op in self.operators_of(fused)))
        torch.testing.assert_close(loaded(fused)(self.x), self.x.sin().cos().sin().cos())

    def test_diff_sees_the_keys_of_outputs(self):
        first = self.exported(lambda _, x: {"a": x.sin(), "b": x.cos()})
        second = self.exported(lambda _, x: {"b": x.sin(), "a": x.cos()})
        self.assertIn("the nesting of the outputs", self.gm("diff", first, second, status=1).stdout)
