"""Merged and extracted .pt2 files must give the original's numbers in PyTorch."""

import importlib.util
import itertools
import subprocess
import sys
import unittest

import torch
from branch_plugins import branch_plugins
from torch import nn
from torch_case import RELEASE, TorchCase, load_program


class Branches(nn.Module):
    def __init__(self):
        super().__init__()
        self.conv, self.deconv = nn.Conv2d(2, 3, 1), nn.ConvTranspose2d(2, 3, 2, 2)

    def forward(self, x, y, z):
        return torch.cat([self.conv(x), self.deconv(y), nn.functional.max_pool2d(z, 2)], 1).view(1, -1)


class Block(nn.Module):
    def __init__(self):
        super().__init__()
        self.conv, self.norm, self.relu = nn.Conv2d(3, 3, 1), nn.BatchNorm2d(3), nn.ReLU(inplace=True)

    def forward(self, x):
        y = self.norm(self.relu(self.conv(x)))
        y += x
        return self.relu(y)


class TwoBlocks(nn.Module):
    def __init__(self):
        super().__init__()
        self.front, self.back = Block(), Block()

    def forward(self, x):
        return self.back(self.front(x))


class Decoder(nn.Module):
    """Writes through views, casts, and keeps a number of rows that depends on the data."""

    def forward(self, x):
        y = x.sigmoid()
        y[..., :2] *= 8
        y = y.double().tanh().float()
        return y[y[..., 2] > 0.4], y.sum()


class Heads(nn.Module):
    def __init__(self):
        super().__init__()
        self.first, self.second = nn.Linear(4, 6), nn.Linear(6, 2)

    def forward(self, x):
        y = self.first(x).sin().reshape(x.shape[0] * x.shape[1], 6)
        return self.second(y.tanh().cos()).reshape(x.shape[0], x.shape[1], 2) + torch.arange(2)


class Choice(nn.Module):
    def forward(self, x):
        return torch.cond(x.sum() > 0, lambda v: v.sin().exp() + 1, lambda v: v.sin().exp() * 2, (x,))


class BySize(nn.Module):
    def forward(self, x):
        y = x.sin()
        return torch.cond(x.shape[0] > 4, lambda v: v + 1, lambda v: v * 2, (y.cos(),)).exp() + y


class Transposed(nn.Module):
    def forward(self, x):
        return x.permute(1, 0).relu().permute(1, 0).view(-1)


class Pooled(nn.Module):
    def forward(self, x):
        return nn.functional.avg_pool2d(x, 2).relu() * x.shape[2]


class Suppression(nn.Module):
    def forward(self, x):
        boxes, scores = x[:, :4].abs().cumsum(1), x[:, 4].sigmoid()
        kept = torch.ops.torchvision.nms(boxes, scores, 0.3)
        return boxes[kept], x.exp()


class SubgraphTest(TorchCase):
    def export(self, module, *inputs, **options):
        path = self.new_path(".pt2")
        torch.export.save(torch.export.export(module.eval(), inputs, **options), path)
        return path

    def targets(self, program):
        return [str(node.target) for node in program.graph.nodes if node.op == "call_function"]

    def names(self, path, part):
        return [
            node.name
            for node in load_program(path).graph.nodes
            if part in str(node.target) and node.op == "call_function"
        ]

    def assert_merged(self, path, count, module, *inputs):
        program = load_program(path)
        self.assertEqual(sum(target.startswith("graphmatch.") for target in self.targets(program)), count)
        torch.testing.assert_close(program.module()(*inputs), module(*inputs))
        return program

    def test_three_branches_merge_in_both_modes_and_both_layouts(self):
        module, inputs = Branches(), [torch.randn(1, 2, size, size) for size in (4, 2, 8)]
        source = self.export(module, *inputs)
        nodes = [node for node in load_program(source).graph.nodes if node.op == "call_function"]
        calls = [node for node in nodes if "getitem" not in str(node.target)]
        types, names = [str(node.target) for node in calls[:4]], [node.name for node in calls[:4]]
        if "with_indices" in types[2]:  # The file names only its results.
            names[2] = next(iter(calls[2].users)).name
        for plugin, layout in itertools.product(branch_plugins(types, names[:3], names[3]), ("nchw", "nhwc")):
            merged = self.edited("merge", source, "--plugin", self.text_file(plugin, ".json"), "--layout", layout)
            program = self.assert_merged(merged, 1, module, *inputs)
            self.assertEqual(self.targets(program).count("aten.permute.default"), 4 if layout == "nhwc" else 0)

    def test_each_call_of_a_module_merges_and_merges_again(self):
        module, x = TwoBlocks(), torch.randn(2, 3, 4, 4)
        source = self.export(module, x)
        self.assert_merged(self.edited("merge", source, "--module", "Block", "--op", "block"), 2, module, x)
        channels_last = self.edited("merge", source, "--module", "Block", "--op", "block", "--layout", "nhwc")
        self.assert_merged(channels_last, 2, module, x)
        once = self.edited("merge", source, "--module", "*.relu", "--op", "act")
        self.assert_merged(once, 4, module, x)
        self.assert_merged(self.edited("merge", once, "--module", "back", "--op", "block"), 3, module, x)

    def test_rewrite_merges_a_bare_pattern(self):
        module, x = Heads(), torch.randn(2, 3, 4)
        pattern = self.text_file("graph(%x):\n    return (aten.cos(aten.tanh(%x)))\n")
        source = self.export(module, x)
        self.assert_merged(self.edited("rewrite", source, "--pattern", pattern, "--op", "tail"), 1, module, x)
        self.assert_merged(self.edited("merge", source, "--pattern", pattern, "--op", "tail"), 1, module, x)

    def test_a_rule_does_not_call_an_overload_that_a_merged_operator_lacks(self):
        module, x = Heads(), torch.randn(2, 3, 4)
        merge = "rule merge\ngraph(%x):\n    return (aten.cos(%x))\n"
        call = "rule call\ngraph(%x):\n    return (aten.sin(%x))\nreplace:\n    return (graphmatch.wave(operand0=%x))\n"
        source = self.export(module, x)
        saved = self.edited("rewrite", source, "--pattern", self.text_file(merge), "--op", "wave")
        for model, rules, flags in [(source, merge + call, ["--op", "wave"]), (saved, call, [])]:
            output = self.edited("rewrite", model, "--pattern", self.text_file(rules), *flags, "--explain")
            self.assertIn("graphmatch.wave cannot be called without its body", self.stderr)
            self.assert_merged(output, 1, module, x)

    def test_writes_and_assertions_stay_inside(self):
        module, x = Decoder(), torch.randn(5, 4)
        source = self.export(module, x)
        end = self.names(source, "aten.index.")[0]
        program = self.assert_merged(
            self.edited("merge", source, "--start", "sigmoid", "--end", f"{end},sum_1", "--op", "decode"), 1, module, x
        )
        self.assertFalse([target for target in self.targets(program) if "mul" in target or "metadata" in target])
        rows = load_program(self.edited("extract", source, "--end", end)).module()(x)
        torch.testing.assert_close(rows, module(x)[0])

    def test_a_region_in_both_branches_merges_in_each(self):
        module, x = Choice(), torch.rand(3)
        merged = self.edited("merge", self.export(module, x), "--start", "sin", "--end", "exp", "--op", "wave")
        program = self.assert_merged(merged, 0, module, x)
        torch.testing.assert_close(program.module()(-x), module(-x))
        self.assertEqual(str(program).count("graphmatch.wave"), 2)

    def test_two_halves_make_the_whole_and_share_no_weight(self):
        module, x = TwoBlocks(), torch.randn(2, 3, 4, 4)
        source = self.export(module, x)
        relus, convolutions = self.names(source, "relu"), self.names(source, "conv")
        front = load_program(self.edited("extract", source, "--end", relus[1]))
        back = load_program(self.edited("extract", source, "--start", convolutions[1], "--end", relus[3]))
        torch.testing.assert_close(back.module()(front.module()(x)), module(x))
        self.assertEqual(
            [{key.split(".")[0] for key in half.state_dict} for half in (front, back)], [{"front"}, {"back"}]
        )

    def test_a_new_input_keeps_its_strides_and_says_so(self):
        words = ["extract", self.export(Transposed(), torch.randn(2, 3)), "--start", "relu", "--end", "view"]
        part = load_program(self.edited(*words))
        self.assertEqual(part.example_inputs[0][0].stride(), (1, 3))
        self.assertEqual(part.module()(*part.example_inputs[0]).shape, (6,))
        self.assertIn("must be passed with the strides [1, 3], on which 'view' depends", self.gm(*words).stderr)

    @unittest.skipUnless(hasattr(torch.export.Dim, "AUTO"), "needs Dim.AUTO")
    def test_a_size_that_no_input_tells_is_passed(self):
        module, x = Pooled(), torch.randn(1, 2, 12, 8)
        source = self.export(module, torch.randn(1, 2, 8, 8), dynamic_shapes=({2: torch.export.Dim.AUTO},))
        part = load_program(
            self.edited("extract", source, "--start", "relu", "--end", self.names(source, "aten.mul.")[-1])
        )
        torch.testing.assert_close(part.module()(nn.functional.avg_pool2d(x, 2), 12), module(x))

    @unittest.skipIf(RELEASE < (2, 9), "needs archives with several programs")
    def test_the_module_has_the_operators_of_every_program(self):
        package = importlib.import_module("torch.export.pt2_archive._package")
        x, path = torch.randn(2, 3), self.new_path(".pt2")
        programs = {name: torch.export.export(Transposed(), (x,)) for name in ("model", "other")}
        package.package_pt2(str(path), exported_programs=programs)
        for name in programs:
            path = self.edited("merge", path, "--model", name, "--start", "relu", "--end", "relu", "--op", f"in_{name}")
        self.assert_merged(path, 1, Transposed(), x)

    def test_dynamic_sizes_survive(self):
        module, x, other = Heads(), torch.randn(2, 3, 4), torch.randn(5, 7, 4)
        source = self.export(module, x, dynamic_shapes=({0: torch.export.Dim("n"), 1: torch.export.Dim("m")},))
        bounds = ["--start", "sin", "--end", self.names(source, "aten.add.")[-1]]
        self.assert_merged(self.edited("merge", source, *bounds, "--op", "tail"), 1, module, other)
        torch.testing.assert_close(
            load_program(self.edited("extract", source, *bounds)).module()(module.first(other)), module(other)
        )

    @unittest.skipUnless(importlib.util.find_spec("torchvision"), "needs torchvision")
    def test_non_maximum_suppression_writes_nothing_and_needs_no_import(self):
        importlib.import_module("torchvision")
        module, x = Suppression(), torch.randn(20, 5)
        source = self.export(module, x)
        merged = self.edited("merge", source, "--start", "cumsum,sigmoid", "--end", "index", "--op", "post")
        self.assert_merged(merged, 1, module, x)
        subprocess.run([sys.executable, merged.with_name(f"{merged.stem}_ops.py")], check=True)
        part = load_program(self.edited("extract", source, "--start", "x", "--end", "exp"))
        self.assertEqual(self.targets(part), ["aten.exp.default"])

    def test_a_condition_on_sizes_is_computed_and_is_no_input_or_output(self):
        module, sizes = BySize(), ({0: torch.export.Dim("n")},)
        source = self.export(module, torch.randn(3, 2), dynamic_shapes=sizes)
        part = load_program(self.edited("extract", source, "--start", "sin", "--end", "exp")).module()
        for x in (torch.randn(3, 2), torch.randn(6, 2)):
            end, skipped = part(x)
            torch.testing.assert_close(end + skipped, module(x))
        done = self.gm("extract", source, "--end", "gt", status=2)
        self.assertIn("cannot load the bool 'gt' as an output", done.stderr)


if __name__ == "__main__":
    unittest.main()
