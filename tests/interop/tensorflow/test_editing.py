"""Rewritten, merged and extracted GraphDefs, in a session."""

import numpy as np
from judging import FIXTURES, GRAPHS, Case, input_for, numbers, parsed, results_of, session_of, tf, v1

from building import graph_def, old_control_flow, raw, statistics  # isort: skip

OLD = FIXTURES / "graphs" / "old_conditional_and_loop.pb"
IMAGE = [None, 4, 4, 2]


class Rewriting(Case):
    def test_a_new_weight_works_in_every_branch_loop_and_function(self):
        rule = self.rule("Sin(%x)", "Cos(Sub(%x, 1.5707963))")
        for source in GRAPHS:
            with self.subTest(source.name):
                self.assertEqual(self.check("rewrite", source, "--pattern", rule)["Sin"], 0)

    def test_a_constant_in_a_branch_stays_in_it(self):
        def build(x):
            with old_control_flow():
                return tf.cond(
                    tf.reduce_sum(x) > 0, lambda: tf.cast(tf.shape(-x)[1], tf.float32) * 2, lambda: tf.sin(1.0)
                )

        self.assertEqual(self.check("simplify", self.save(graph_def(build)))["Shape"], 0)

    def test_an_assertion_outlives_the_node_that_waited_for_it(self):
        def build(x):
            with tf.control_dependencies([raw.Assert(condition=tf.reduce_sum(x) > 0, data=["negative"])]):
                checked = tf.identity(x * 1.0)
            return tf.negative(-checked)

        with session_of(self.edited("simplify", self.save(graph_def(build)))) as session:
            session.run("y:0", {"x:0": np.ones([1, 4])})
            self.assertRaises(tf.errors.InvalidArgumentError, session.run, "y:0", {"x:0": -np.ones([1, 4])})

    def test_an_assertion_inside_a_call_is_still_waited_for(self):
        """The optimiser drops what a call does not list as its side effects, unless a result is read."""

        def build(x):
            with tf.control_dependencies([tf.debugging.assert_positive(x)]):
                return tf.nn.relu(x)

        source = self.save(graph_def(build))
        guard = next(node.name for node in parsed(source).node if node.op == "If")
        merging = ["--start", guard, "--end", f"{guard}/Identity", "--op", "Check"]
        for command, *flags in [["simplify", "--verify"], ["simplify", "--inline"], ["merge", *merging]]:
            with self.subTest(flags), session_of(self.edited(command, source, *flags), optimises=True) as session:
                session.run("y:0", {"x:0": np.ones([1, 4])})
                self.assertRaises(tf.errors.InvalidArgumentError, session.run, "y:0", {"x:0": -np.ones([1, 4])})

    def test_a_snapshot_of_an_old_variable_stays_one(self):
        def build(x):
            counter = v1.get_variable("counter", initializer=numbers(4), use_resource=False)
            with tf.control_dependencies([counter.initializer]):
                before = tf.identity(counter._ref()) + 0
            with tf.control_dependencies([before]):
                after = v1.assign_add(counter, x[0])
            with tf.control_dependencies([after]):
                return before * 3

        self.check("simplify", self.save(graph_def(build)))

    def test_folding_gives_what_tensorflow_computes(self):
        def build(x):
            rest = tf.reshape(x, [tf.shape(x)[0] - 4, 2])
            return [tf.shape(rest)[:1] + 0, tf.constant([1.0, 6.0]) // [0.1, 0.2], tf.argmax([1.0, np.nan, 2.0])]

        self.check("simplify", self.save(graph_def(build)))

    def test_batch_normalisation_folds_into_each_layer(self):
        def build(x):
            convolved = tf.nn.conv2d(x, numbers(3, 3, 2, 4), 1, "SAME")
            layers = [
                tf.nn.conv2d(x, numbers(2, 2, 2, 4), 2, "VALID"),
                tf.nn.bias_add(tf.nn.conv2d(x, numbers(1, 1, 1, 4), 1, "SAME"), numbers(4)),
                tf.nn.depthwise_conv2d(x, numbers(3, 3, 2, 2), [1] * 4, "SAME"),
                tf.nn.conv2d_transpose(x, numbers(3, 3, 4, 2), [3, 8, 8, 4], 2),
            ]
            dense = tf.nn.bias_add(tf.reshape(x, [-1, 32]) @ numbers(32, 4), numbers(4))
            depthwise = tf.nn.depthwise_conv2d(x, numbers(1, 1, 2, 2), [1] * 4, "SAME")
            return [
                *(v1.nn.fused_batch_norm(layer, *statistics(4), is_training=False)[0] for layer in layers),
                dense * numbers(4, seed=1) + numbers(4, seed=2),
                depthwise * numbers(1, 1, 4) * 3.0,
                v1.nn.fused_batch_norm(convolved, *statistics(4), is_training=True)[0],
            ]

        left = self.check("rewrite", self.save(graph_def(build, IMAGE)), "--rules", "fold_batch_norm", "--verify")
        self.assertEqual((left["FusedBatchNormV3"], left["Mul"], left["AddV2"]), (1, 0, 0))

    def test_a_rule_can_call_an_operator_with_lists(self):
        source = self.save(
            graph_def(lambda x: tf.nn.relu6(tf.nn.conv2d(x, numbers(1, 1, 2, 3), 1, "SAME") + numbers(3)), IMAGE)
        )
        fused = '_FusedConv2D(%x, $w, [$b], num_args=1, fused_ops=["BiasAdd", "Relu6"], ...rest)'
        rule = self.rule("Relu6(AddV2(Conv2D(%x, $w, ...rest), $b))", fused)
        self.assertEqual(self.check("rewrite", source, "--pattern", rule)["_FusedConv2D"], 1)

    def test_a_known_condition_leaves_one_branch(self):
        def build(x):
            return tf.cond(tf.shape(x)[1] > 3, lambda: tf.sin(x), lambda: tf.cos(x))

        left = self.check("simplify", self.save(graph_def(build)))
        self.assertEqual((left["StatelessIf"], left["Sin"], left["Cos"]), (0, 1, 0))

    def test_folded_constants_of_every_dtype_load(self):
        dtypes = [tf.half, tf.bfloat16, tf.double, tf.int8, tf.uint8, tf.int16, tf.uint32, tf.int64, tf.uint64, tf.bool]

        def build(x):
            folded = [tf.cast(tf.constant(values), dtype) for dtype in dtypes for values in (3.0, [0.0, 5.0, 2.0, 1.0])]
            return [tf.cast(tf.where(x > 0, constant, tf.zeros([], constant.dtype)), tf.float32) for constant in folded]

        left = self.check("simplify", self.save(graph_def(build)))
        self.assertEqual(left["Cast"], 2 * len(dtypes) + 1)  # Those of the results, and one that widens a weight.


class Merging(Case):
    def test_each_node_runs_as_a_function_or_is_refused(self):
        for source in GRAPHS:
            wanted, refused = results_of(source), set()
            for node in parsed(source).node:
                if not node.input:
                    continue
                with self.subTest(source.name, node=node.name):
                    target = self.folder / f"out{source.suffix}"
                    done = self.attempt(
                        "merge", source, "--start", node.name, "--end", node.name, "--op", "Block", "-o", target
                    )
                    if "cuts through" in done.stderr:
                        refused.add(node.op)
                        continue
                    self.assertEqual(done.returncode, 0, done.stderr)
                    self.assert_same(results_of(target), wanted, 0)
            steering = {"Switch", "Merge", "Enter", "Exit", "NextIteration", "LoopCond"}
            self.assertEqual(refused, steering if source == OLD else set())

    def test_a_whole_graph_runs_as_a_function_and_inlines_again(self):
        for source in GRAPHS:
            with self.subTest(source.name):
                starts = "x,while/Const" if source == OLD else "x"
                merged = self.edited("merge", source, "--start", starts, "--end", "y*", "--op", "acme.All")
                self.assert_same(results_of(merged), results_of(source), 0)
                self.assertEqual(
                    [node.op for node in parsed(merged).node if node.input and node.op != "Identity"], ["acme.All"]
                )
                left = self.check("simplify", merged, "--inline")
                self.assertEqual(left["acme.All"], 1 if source == OLD else 0)  # A function with an old loop stays.

    def test_equal_regions_share_a_function_with_their_params(self):
        def build(x):
            for stride in (1, 1, 2):
                x = tf.nn.relu(tf.nn.conv2d(x, numbers(1, 1, 2, 2, seed=len(x.graph.get_operations())), stride, "SAME"))
            return x

        source = self.save(graph_def(build, IMAGE))
        pattern = self.save("graph(%x):\n return (Relu(Conv2D(%x, ...)))", "pattern.txt")
        merged = self.edited("merge", source, "--pattern", pattern, "--op", "Block")
        self.assert_same(results_of(merged), results_of(source), 0)
        calls = [(node.op, node.attr["conv2d_strides"].list.i[1]) for node in parsed(merged).node if "Block" in node.op]
        self.assertEqual(calls, [("Block", 1), ("Block", 1), ("Block_1", 2)])


class Extracting(Case):
    def test_two_halves_give_the_whole(self):
        for source, cut in [
            (OLD, "cond/Merge"),
            (OLD.with_name("functions.pb"), "cond/Identity"),
            (OLD.with_name("layers.pb"), "concat"),
        ]:
            with self.subTest(source.name):
                first = self.edited("extract", source, "--end", cut)
                reader = next(node.name for node in parsed(source).node if cut in node.input)
                starts = f"{reader},while/Enter" if source == OLD else reader
                second = self.edited("extract", source, "--start", starts, "--end", "y")
                with session_of(first) as session:
                    x = session.graph.get_tensor_by_name("x:0")
                    between = session.run(f"{cut}:0", {x: input_for(x.shape, 0)})
                with session_of(second) as session:
                    np.testing.assert_array_equal(session.run("y:0", {f"{cut}:0": between}), results_of(source)[0, "y"])

    def test_the_body_of_a_loop_runs_alone(self):
        with session_of(self.edited("extract", OLD, "--start", "while/Sin", "--end", "while/Sin")) as session:
            self.assertAlmostEqual(session.run("while/Sin:0", {"while/Identity_1:0": 0.5}), np.sin(0.5), 6)
