"""Partitioned and edited GraphDefs, in a session."""

import random

import numpy as np
from judging import GRAPHS, Case, numbers, session_of, tf

from building import graph_def  # isort: skip


class Bringup(Case):
    def test_regions_keep_to_branches_loops_and_side_effects(self):
        for source in GRAPHS:
            for seed in range(2):
                dice = random.Random(seed)
                chip = self.save("\n".join(op for op in self.operators_of(source) if dice.random() < 0.8), "chip.txt")
                with self.subTest(source.name, seed=seed):
                    self.assertGreater(self.check("partition", source, "--supported", chip)["Region"], 0)

    def test_edits(self):
        weight, x = numbers(4, 128), np.ones([1, 4], "f")
        source = self.save(graph_def(lambda x: tf.sin(tf.nn.leaky_relu(tf.matmul(x, weight)))))
        flags = ["--rename", "x=x_in", "--set", "LeakyRelu:alpha=0.5", "--bypass", "Sin"]
        with session_of(self.edited("edit", source, *flags)) as session:
            np.testing.assert_allclose(
                session.run("y:0", {"x_in:0": x}), np.maximum(x @ weight, x @ weight / 2), atol=1e-5
            )
        stripped = self.edited("edit", source, "--strip-weights")
        self.assertLess(stripped.stat().st_size, weight.nbytes)
        with session_of(stripped) as session:
            np.testing.assert_array_equal(session.run("y:0", {"x:0": x}), np.zeros([1, 128]))

    def test_a_kept_body_states_its_constants(self):
        source = self.save(graph_def(lambda x: tf.sin(x * 3.0)))
        self.assertEqual(
            self.check("rewrite", source, "--pattern", self.rule("Sin(Mul(%x, 3))", "Wave(%x)"), "--keep-body")["Wave"],
            1,
        )
