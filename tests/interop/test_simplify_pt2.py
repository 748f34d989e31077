"""gm simplify on exported programs, judged by PyTorch. GM_SEEDS sets the number of random programs."""

import os
import unittest

import torch
from many_functions import Many
from random_moves import Chains
from torch_case import RELEASE, InferenceCase, operator_counts

SEEDS = int(os.environ.get("GM_SEEDS", "30"))


def input_shape(program):
    return next(node for node in program.graph.nodes if node.name == "x").meta["val"].shape


def overwritten(m, x):
    first = m.w * 2
    second = m.w * 2
    first.add_(x[0])
    return first + second


def read_around_a_write(_, x):
    before = x.sin()
    x.mul_(2)
    return before + x.sin()


def with_an_unused_draw(_, x):
    torch.rand(8)  # It moves the generator on.
    return x + torch.rand(8) - torch.rand(8)


def checked(_, x):
    torch._assert_async((x.abs() < 100).all(), "too large")
    return x


class SimplifyTest(InferenceCase):
    def edit(self, command, source, target, *flags, status=0):
        """Takes the names of two files in the folder, and returns gm's messages."""
        return self.gm(command, self.folder / source, *flags, "-o", self.folder / target, status=status).stderr

    def export(self, model, x, sizes=None, core=False):
        program = torch.export.export(model, (x,), dynamic_shapes=(sizes,) if sizes else None, strict=False)
        torch.export.save(program.run_decompositions() if core else program, self.folder / "in.pt2")

    def check(self, model, inputs, *flags):
        """Returns the simplified program, which a second run must not change."""
        self.edit("simplify", "in.pt2", "out.pt2", *flags)
        program = torch.export.load(self.folder / "out.pt2")
        for x in inputs:
            torch.manual_seed(1)
            wanted = model(x.clone())
            torch.manual_seed(1)
            torch.testing.assert_close(tuple(program.module()(x.clone())), wanted, rtol=1e-4, atol=1e-4)
        (self.folder / "again").mkdir(exist_ok=True)
        self.edit("simplify", "out.pt2", "again/out.pt2")
        self.assertTrue((self.folder / "out.pt2").read_bytes() == (self.folder / "again/out.pt2").read_bytes())
        return program

    def operators_left(self, *functions):
        model, x = Many(functions), torch.randn(2, 8)
        self.export(model, x)
        return operator_counts(self.check(model, [x, x]))

    def test_random_programs_keep_their_numbers(self):
        x = torch.randn(2, 4, 5, 6)
        for first in range(0, SEEDS, 15):
            model = Chains(range(first, first + 15))
            with self.subTest(first=first):
                self.export(model, x, core=first % 2 == 1)
                self.check(model, [x], "--verify")

    def test_constants_fold_and_equal_calls_are_shared(self):
        left = self.operators_left(lambda m, x: x.sin() @ (m.mask.t() * 2).exp() + x.sin() * torch.arange(8).cos())
        self.assertEqual(left, {"add": 2, "sin": 1, "matmul": 1, "mul": 1})

    def test_writes_draws_and_assertions_stay(self):
        self.assertEqual(self.operators_left(read_around_a_write)["sin"], 2)
        self.operators_left(overwritten)
        self.operators_left(with_an_unused_draw)
        self.assertEqual(self.operators_left(checked)["_assert_async"], 1)

    def test_the_caller_cannot_write_to_a_folded_weight(self):
        model, x = Many([lambda m, x: torch.ones(3) * 2]), torch.randn(2, 8)
        self.export(model, x)
        module = self.check(model, [x]).module()
        module(x)[0].zero_()
        self.assertEqual(module(x)[0].tolist(), [2, 2, 2])

    def test_fixed_sizes(self):
        model = Many([lambda m, x: torch.cat([x, x], 1).view(x.shape[0] * 2, -1) + torch.arange(x.shape[1])])
        batch, half = torch.export.Dim("batch", min=2, max=64), torch.export.Dim("half", min=2, max=64)
        self.export(model, torch.randn(3, 8), {0: batch, 1: 2 * half})
        program = self.check(model, [torch.randn(5, 6)], "--shape", "x=5,6")
        self.assertEqual(operator_counts(program), {"add": 2, "cat": 1, "view": 1})
        (result,) = list(program.graph.nodes)[-1].args[0]
        self.assertEqual(result.meta["val"].shape, (10, 6))

    def test_one_size_is_fixed_and_another_stays(self):
        model = Many([lambda m, x: x.reshape(x.shape[0] * x.shape[1]) * x.shape[0]])
        sizes = {0: torch.export.Dim("batch", min=2, max=64), 1: torch.export.Dim("length", min=2, max=64)}
        self.export(model, torch.randn(3, 8), sizes)
        symbol = input_shape(torch.export.load(self.folder / "in.pt2"))[0]
        program = self.check(model, [torch.randn(4, 8), torch.randn(4, 5)], "--dim", f"{symbol}=4")
        self.assertEqual(str(input_shape(program)[0]), "4")

    @unittest.skipIf(RELEASE < (2, 6), "torch.cond cannot read parameters")
    def test_a_branch_on_a_fixed_size_is_taken(self):
        model = Many([lambda m, x: torch.cond(x.shape[0] > 4, lambda y: y.sin() * m.w, lambda y: y.cos(), (x,))])
        self.export(model, torch.randn(3, 8), {0: torch.export.Dim("batch", min=2, max=64)})
        self.assertEqual(operator_counts(self.check(model, [torch.randn(3, 8), torch.randn(6, 8)]))["cond"], 1)
        left = operator_counts(self.check(model, [torch.randn(6, 8)], "--shape", "x=6,8"))
        self.assertEqual(left, {"add": 1, "sin": 1, "mul": 1})

    @unittest.skipIf(RELEASE < (2, 6), "there is no Dim.AUTO")
    def test_the_size_of_a_sliced_input_is_fixed(self):
        model = Many([lambda m, x: x.sin()])
        self.export(model, torch.randn(3, 10)[:, ::2], dict.fromkeys((0, 1), torch.export.Dim.AUTO))
        program = self.check(model, [torch.randn(7, 4)[:, ::2]], "--shape", "x=7,2")
        self.assertEqual([str(size) for size in input_shape(program)], ["7", "2"])
        self.export(model, torch.randn(3, 2, 6, 8)[:, :, ::2], {2: torch.export.Dim.AUTO})
        self.edit("simplify", "in.pt2", "out.pt2", "--shape", "x=3,2,7,8")
        x = torch.randn(3, 2, 14, 8)[:, :, ::2]
        torch.testing.assert_close(tuple(torch.export.load(self.folder / "out.pt2").module()(x)), model(x))

    def test_a_squeeze_of_a_symbolic_size_stays(self):
        model = Many([lambda m, x: x.squeeze().sin()])
        self.export(model, torch.randn(3, 8), {0: torch.export.Dim("batch", max=64)})
        self.check(model, [torch.randn(1, 8)])
        message = self.edit("simplify", "in.pt2", "out.pt2", "--shape", "x=1,8", status=2)
        self.assertIn("gives f32[8], and not f32[1, 8] as the export assumes", message)

    @unittest.skipIf(RELEASE < (2, 9), "an archive has no guards")
    def test_fixing_a_size_keeps_the_guards(self):
        model = Many([lambda m, x: x.sin() if x.shape[0] % 2 == 0 else x.cos()])
        self.export(model, torch.randn(4, 8), {0: torch.export.Dim.AUTO})
        self.check(model, [torch.randn(6, 8)], "--shape", "x=6,8")
        self.assertIn("% 2) == 0", self.edit("simplify", "in.pt2", "out.pt2", "--shape", "x=7,8"))
        with self.assertRaisesRegex(AssertionError, "Guard failed"):
            torch.export.load(self.folder / "out.pt2").module()(torch.randn(7, 8))

    def test_merged_operators_are_inlined(self):
        model, x = Many([lambda m, x: (x * m.w).sin().cos()]), torch.randn(2, 8)
        self.export(model, x)
        (self.folder / "pair.txt").write_text("mul\nsin\n")
        self.edit("rewrite", "in.pt2", "in.pt2", "--pattern", self.folder / "pair.txt")
        self.assertIn("graphmatch.pair", self.gm("info", self.folder / "in.pt2").stdout)
        self.assertEqual(operator_counts(self.check(model, [x], "--inline")), {"add": 1, "mul": 1, "sin": 1, "cos": 1})


if __name__ == "__main__":
    unittest.main()
