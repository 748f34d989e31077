"""Random programs go through every command that edits. PyTorch and ONNX Runtime must then give the same numbers.

By default each program meets the main commands and a few of the others, until every command has changed a model and
every kind of input and motif has occurred. GM_SEEDS instead sets the number of programs in each format, from
GM_FIRST_SEED on. Each of those meets every command, and a summary lists the refusals.

The parts are in differential/: generator.py makes a program, trial.py exports it and runs gm, the commands are in
rewriting.py, cutting.py and editing.py, and expectation.py compares.
"""

import os
import unittest

import torch
from differential import cutting, editing, fusable, generator, inputs, plumbing, rewriting
from differential.coverage import Coverage
from differential.expectation import Mismatch
from differential.in_pytorch import TorchModel
from differential.program import Program
from differential.trial import Inapplicable, Refused, Trial, Unusable
from onnx_files import needs_onnx, onnx
from torch_case import TorchCase

if onnx:
    from differential.in_onnxruntime import OnnxModel

SEEDS = int(os.environ.get("GM_SEEDS", "0"))
FIRST_SEED = int(os.environ.get("GM_FIRST_SEED", "0"))

COMMANDS = rewriting.COMMANDS + cutting.COMMANDS + editing.COMMANDS
MAIN_COMMANDS = [rewriting.fuse, rewriting.lower, rewriting.parallel_linear, rewriting.simplify, rewriting.onnx_sets]
OTHER_COMMANDS_PER_PROGRAM = 4
LEAST_PROGRAMS, MOST_PROGRAMS = 12, 40
# Some rule whose name starts so must apply.
RULES = ["gelu", "silu", "hardswish", "layer_norm", "rms_norm", "attention", "join_", "lower_", "drop_", "two_"]


class DifferentialCase(TorchCase):
    def setUp(self):
        super().setUp()
        self.addCleanup(torch.set_num_threads, torch.get_num_threads())
        torch.set_num_threads(1)
        self.coverage = Coverage()

    def trials(self, runtime, seeds):
        for seed in seeds:
            folder = self.folder / f"{runtime.__name__}{seed}"
            folder.mkdir()
            try:
                trial = Trial(generator.generate(seed, runtime.is_onnx), runtime, folder)
            except Unusable as reason:
                self.coverage.unusable.append(f"seed {seed}: {reason}")
                continue
            self.coverage.add_program(trial)
            yield trial

    def try_command(self, trial, command):
        """Returns whether the program had anything for the command."""
        name, seed = command.__name__, trial.program.seed
        trial.begin(name)
        with self.subTest(seed=seed, command=name):
            try:
                command(trial)
                self.coverage.add_result(name, trial)
            except Inapplicable:
                return False
            except Refused as reason:
                self.coverage.refusals.append(f"{name}, seed {seed}: {reason}")
            except Exception as error:
                again = f"GM_FIRST_SEED={seed} GM_SEEDS=1"
                raise AssertionError(f"{error}\n\nRun it again with {again}.\n\n{trial.description()}") from error
        return True

    def try_every_command(self, runtime, commands):
        for trial in self.trials(runtime, range(FIRST_SEED, FIRST_SEED + SEEDS)):
            for command in commands:
                self.try_command(trial, command)
        print(f"\n{self.coverage.summary()}")

    def try_until_covered(self, runtime, commands, motifs, rules):
        """Beside the main commands, each program gets those that have been of least use so far."""
        main = [command for command in commands if command in MAIN_COMMANDS]
        others = [command for command in commands if command not in MAIN_COMMANDS]
        traits = [each.__name__ for each in [*inputs.KINDS, *motifs, fusable.half_precision]]
        goals = ([command.__name__ for command in commands], [*traits, "size_of_one", "second_size"], rules)
        coverage = self.coverage
        for trial in self.trials(runtime, range(MOST_PROGRAMS)):
            for command in main:
                self.try_command(trial, command)
            tried = 0
            for command in sorted(others, key=lambda command: coverage.uses(command.__name__)):
                if tried < OTHER_COMMANDS_PER_PROGRAM:
                    tried += self.try_command(trial, command)
            if coverage.programs >= LEAST_PROGRAMS and not coverage.gaps(*goals):
                break
        self.assertEqual(coverage.gaps(*goals), [])
        self.assertLess(len(coverage.unusable), coverage.programs / 3, coverage.summary())
        self.assertLess(len(coverage.refusals), coverage.compared.total() / 10, coverage.summary())

    def check(self, runtime, commands, motifs, rules):
        if SEEDS:
            self.try_every_command(runtime, commands)
        else:
            self.try_until_covered(runtime, commands, motifs, rules)


class RandomPrograms(DifferentialCase):
    # An interpreter without ONNX is a second one, with an older PyTorch. It takes part only on request.
    @unittest.skipUnless(onnx or SEEDS, "needs ONNX Runtime or GM_SEEDS")
    def test_in_pytorch(self):
        motifs = [motif for motif in generator.MOTIFS if motif is not fusable.quantised]
        self.check(TorchModel, COMMANDS, motifs, [*RULES, "fold_(conv|transposed|matrix)"])

    @needs_onnx
    def test_in_onnx_runtime(self):
        motifs = [motif for motif in generator.MOTIFS if motif is not plumbing.state]
        self.check(OnnxModel, COMMANDS + rewriting.ONNX_COMMANDS, motifs, [*RULES, "rope", "qdq_", "ort_"])


@needs_onnx
class PlantedRules(DifferentialCase):
    """Rules that are wrong on purpose must be caught."""

    def apply(self, rule, trial):
        trial.check(trial.edit("rewrite", "--pattern", trial.text(rule)))

    def apply_to(self, rule, shape, x, *statements):
        """The statements read `x` and set `y`."""
        program = Program(0, shape, {"x": x}, body=list(statements), outputs=["y"])
        self.apply(rule, Trial(program, TorchModel, self.folder))

    def test_the_random_programs_show_an_error_of_a_thousandth(self):
        rules = {
            TorchModel: "graph(%x): return (sigmoid(%x))\nreplace: return (div(add(tanh(mul(%x, 0.501)), 1), 2))",
            OnnxModel: "graph(%x): return (Sigmoid(%x))\nreplace: return (Div(Add(Tanh(Mul(%x, 0.501)), 1), 2))",
        }
        for runtime, rule in rules.items():
            seeds = (seed for seed in range(20) if "silu" in generator.generate(seed, runtime.is_onnx).traits)
            with self.subTest(runtime.suffix), self.assertRaisesRegex(Mismatch, "not close"):
                for trial in self.trials(runtime, seeds):
                    self.apply(rule, trial)

    def test_a_rule_that_is_wrong_only_at_a_large_mean(self):
        rule = """graph(%x): return (var(%x, [-1], unbiased=false))
                  replace: return (sub(mean(square(%x), [-1]), square(mean(%x, [-1]))))"""
        variance = "y = x.var([-1], unbiased=False)"
        self.apply_to(rule, [4, 8], "torch.randn(4, 8)", variance)
        with self.assertRaisesRegex(Mismatch, "output 0"):
            self.apply_to(rule, [4, 8], "torch.randn(4, 8) + 1000", variance)

    def test_a_rule_that_is_wrong_only_at_another_size(self):
        rule = "graph(%x): return (mean(%x, [0]))\nreplace: return (div(sum(%x, [0]), 3))"
        with self.assertRaisesRegex(Mismatch, r"output 0 after run 0, at \(n, m\) = \(7, 2\)"):
            self.apply_to(rule, ["n", 4], "torch.randn(n, 4)", "y = x.mean([0])")

    def test_a_rule_that_is_wrong_only_in_what_it_leaves_in_an_input(self):
        rule = "graph(%x): return (neg_(%x))\nreplace: return (abs_(%x))"
        with self.assertRaisesRegex(Mismatch, "input 0 after run 0"):
            self.apply_to(rule, [4, 8], "torch.randn(4, 8)", "y = x.neg_().cos()")


if __name__ == "__main__":
    unittest.main()
