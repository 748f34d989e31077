"""Edited and frozen SavedModels, with both of TensorFlow's loaders."""

import numpy as np
from judging import FIXTURES, Case, input_for, numbers, results_of, session_of, text_format, tf, v1

from building import save_module, save_with_session  # isort: skip
from tensorflow.core.protobuf import saved_model_pb2  # isort: skip

FOLDERS = [FIXTURES / "saved" / name for name in ("first", "second")]


class SavedModels(Case):
    def test_each_kind_of_edit_loads(self):
        pattern = self.save("graph(%x):\n return (MatMul(%x, _))", "pattern.txt")
        for source in FOLDERS:
            with self.subTest(source.name):
                rule = self.rule("Sin(%x)", "Cos(Sub(%x, 1.5707963))")
                self.assertEqual(self.check("rewrite", source, "--pattern", rule)["Sin"], 0)
                self.assertEqual(self.check("merge", source, "--pattern", pattern, "--op", "Block")["Block"], 1)
                self.check("simplify", source, "--freeze", "--inline")

    def test_text_loads_and_is_written_as_text(self):
        source = self.edited("convert", FOLDERS[0])
        message = saved_model_pb2.SavedModel.FromString((source / "saved_model.pb").read_bytes())
        (source / "saved_model.pbtxt").write_text(text_format.MessageToString(message))
        (source / "saved_model.pb").unlink()
        target = self.edited("simplify", source, "--freeze")
        self.assertEqual(sorted(path.name for path in target.iterdir()), ["saved_model.pbtxt", "variables"])
        self.assert_same(results_of(target), results_of(source))

    def assert_freezes(self, source, reads_gone):
        before = self.check("simplify", source)["ReadVariableOp"]
        self.assertEqual(before - self.check("simplify", source, "--freeze")["ReadVariableOp"], reads_gone)

    def test_a_variable_is_frozen_through_loops_and_branches_and_as_a_table(self):
        kernel, table = tf.Variable(numbers(4, 4)), tf.Variable(numbers(4, 2))

        def serve(x):
            h = tf.while_loop(lambda i, _: i < 2, lambda i, h: (i + 1, h @ kernel), (0, x))[1]
            h = tf.cond(tf.reduce_sum(x) > 0, lambda: h @ kernel, lambda: h)
            return tf.gather(table, tf.argmax(h, 1)) * h[:, :2]

        source = save_module([kernel, table], self.folder / "in", serving_default=serve)
        self.assert_freezes(source, 2)
        x, wanted = input_for([None, 4], 0), results_of(source)["session", 0, "serving_default"]
        with session_of(self.edited("convert", source, suffix=".pb")) as session:
            np.testing.assert_allclose(
                session.run("StatefulPartitionedCall:0", {"serving_default_x:0": x}), wanted, 1e-5
            )
        np.savez(self.folder / "in.npz", x=x)
        (got,) = np.load(self.edited("run", source, "--inputs", self.folder / "in.npz", suffix=".npz")).values()
        np.testing.assert_allclose(got, wanted, 1e-4)

    def test_a_layer_of_keras_freezes_merges_and_inlines(self):
        model = tf.keras.Sequential([tf.keras.Input([4]), tf.keras.layers.Dense(2, "relu", name="layer")])
        source = self.folder / "in"
        model.export(source, verbose=False)
        self.assert_freezes(source, 2)
        self.assertEqual(self.check("merge", source, "--module", "*/layer_1", "--op", "Block")["Block"], 1)
        frozen = self.edited("simplify", source, "--inline", suffix=".pb")
        self.assertEqual(self.operators_of(frozen)["ReadVariableOp"], 0)

    def test_a_captured_constant_stays(self):
        gain = tf.constant(numbers(4))
        self.check(
            "simplify", save_module([], self.folder / "in", serving_default=lambda x: x * (gain + 1)), "--inline"
        )

    def test_a_variable_that_only_a_saved_function_writes_is_not_frozen(self):
        gain = tf.Variable(2.0)
        source = save_module(
            [gain], self.folder / "in", [lambda _: gain.assign_add(1)], serving_default=lambda x: x * gain
        )
        self.assert_freezes(source, 0)

    def test_a_function_that_gets_several_variables_keeps_its_read(self):
        gains = [tf.Variable(2.0), tf.Variable(3.0)]

        def serve(x):
            read = tf.function(lambda handle: tf.raw_ops.ReadVariableOp(resource=handle, dtype=tf.float32))
            return x * read(gains[0].handle) + read(gains[1].handle)

        source = save_module(gains, self.folder / "in", serving_default=serve)
        self.assert_freezes(source, 0)
        self.assertIn("cannot hold the variable", self.attempt("convert", source, "-o", self.folder / "out.pb").stderr)

    def test_the_value_of_a_variable_is_that_which_the_saver_restores(self):
        def build(x):
            average = v1.get_variable("average", initializer=numbers(4), use_resource=False)
            v1.train.Saver({"gain": average}, name="other")
            return x * v1.get_variable("gain", initializer=numbers(4, seed=1), use_resource=False) + average

        source = save_with_session(build, self.folder / "in")
        with session_of(self.edited("convert", source, suffix=".pbtxt")) as session:
            got = session.run("y:0", {"x:0": input_for([None, 4], 0)})
        np.testing.assert_array_equal(got, results_of(source)["session", 0, "serving_default"])

    def test_assets_go_with_the_folder_and_keep_it_from_being_a_graph(self):
        words = self.save("a\nb\nc\nd\n", "words.txt")
        table = tf.lookup.StaticHashTable(tf.lookup.TextFileInitializer(str(words), tf.string, -2, tf.int64, -1), -1)
        source = save_module(
            [table],
            self.folder / "in",
            serving_default=lambda x: x * tf.cast(table.lookup(tf.constant("c")), tf.float32),
        )
        words.unlink()
        self.check("simplify", source, "--freeze", "--inline")
        self.assertIn("cannot hold the content", self.attempt("convert", source, "-o", self.folder / "out.pb").stderr)
