"""Python functions as replacements, and what they may do to the model meanwhile."""

import graphmatch
import numpy as np
from support import FIXTURES, MODEL, RELU, Case, ops


def replace_by(op, *arguments):
    def generator(match):
        graph = match.new_graph()
        graph.outputs = [graph.call(op, *graph.inputs, *arguments)]
        return graph

    return generator


class GeneratorTest(Case):
    def setUp(self):
        super().setUp()
        self.model = graphmatch.load(MODEL)
        self.before = self.model.to_bytes()
        self.relus = ops(self.model).count("aten.relu.default")

    def test_each_match_is_replaced(self):
        expected = self.model.run()
        report = self.model.rewrite(pattern=RELU, generator=replace_by("aten.clamp_min", 0), verify=True)
        self.assertEqual(report["verification"]["verified"], self.relus)
        self.assertEqual(ops(self.model).count("aten.clamp_min.default"), self.relus)
        np.testing.assert_equal(list(self.model.run().values()), list(expected.values()))

    def test_a_replacement_can_have_new_weights(self):
        def doubled(match):
            graph = match.new_graph()
            weight = graph.add_weight("doubled", match.other_inputs[0].array * 2)
            graph.outputs = [graph.call("aten.conv2d", graph.inputs[0], weight, padding=[1, 1])]
            return graph if match.nodes[0].module == "stem.conv" else None

        old = self.model.graph.nodes[0].operands[1].array
        (self.folder / "conv.txt").write_text("graph(%x):\n    %y = aten.conv2d(%x)\n    return (%y)\n")
        self.model.rewrite(pattern=self.folder / "conv.txt", generator=doubled)
        np.testing.assert_array_equal(self.model.graph.nodes[0].operands[1].array, old * 2)

    def test_a_graph_is_a_pattern(self):
        pattern = graphmatch.Graph()
        pattern.outputs = [pattern.call("aten.relu", pattern.add_input("x"))]
        report = self.model.rewrite(pattern=pattern, generator=replace_by("aten.tanh"), dry_run=True)
        self.assertEqual(report["rules"][0]["applied"], self.relus)
        self.assertEqual(self.model.to_bytes(), self.before)

    def test_an_exception_undoes_the_earlier_replacements(self):
        made = []

        def fails_second(match):
            made.extend(node for node in self.model.graph.nodes if node.op == "aten.tanh.default")
            if made:
                raise KeyboardInterrupt("stop")
            return replace_by("aten.tanh")(match)

        first = self.model.node("relu")
        with self.refuses("stop", KeyboardInterrupt):
            self.model.rewrite(pattern=RELU, generator=fails_second)
        self.assertEqual(self.model.to_bytes(), self.before)
        self.assertEqual(first.op, "aten.relu.default")

        # New nodes now take the ids of those that were undone.
        self.model.rewrite(pattern=RELU, generator=replace_by("aten.sigmoid"))
        with self.refuses("was undone", graphmatch.StaleError):
            _ = made[0].op

    def test_bad_generators(self):
        nested = graphmatch.load(FIXTURES / "examples/control_flow.pt2")
        generators = [
            (TypeError, "returns a Graph or None", lambda match: 3),
            (TypeError, "is a function", "text"),
            (graphmatch.Error, "returned 0 inputs", lambda match: graphmatch.Graph()),
            (graphmatch.Error, "cannot have nested graphs", lambda match: nested.graph),
            (graphmatch.Error, "cannot be a nested graph", lambda match: nested.graphs[1]),
            (graphmatch.Error, "may only look", lambda match: match.nodes[0].erase()),
            (graphmatch.Error, "may only look", lambda match: self.model.simplify()),
            (graphmatch.MissedError, "generator", replace_by("aten.tanh")),
        ]
        for kind, message, generator in generators:
            with self.subTest(message), self.refuses(message, kind):
                self.model.rewrite(pattern=RELU, generator=generator, verify=True)
        with self.refuses("rules does not go with a generator", TypeError):
            self.model.rewrite("all", pattern=RELU, generator=print)
        self.assertEqual(self.model.to_bytes(), self.before)

    def test_a_refused_replacement_is_a_warning(self):
        with self.assertWarnsRegex(graphmatch.ModelWarning, "left alone"):
            report = self.model.rewrite(pattern=RELU, generator=replace_by("aten.tanh", 1, 2))
        self.assertEqual(report["rules"], [{"name": "generator", "applied": 0, "refused": self.relus}])
