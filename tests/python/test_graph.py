"""Walking and editing graphs."""

import copy
import gc

import graphmatch
import numpy as np
from graphmatch import Enum, StaleError, Type
from support import CHAIN, DETECTOR, FIXTURES, MODEL, Case, ops


class WalkingTest(Case):
    def test_the_outputs_have_the_loss_but_no_gradient(self):
        model = graphmatch.load(b"""dialect aten
graph(%x: f32[2]):
    %loss = aten.sum.default(%x)
    %slope = aten.ones_like.default(%x)
    return (loss_output=%loss, "gradient_to_user_input:x"=%slope)
""")
        self.assertEqual([value.name for value in model.graph.outputs], ["loss"])

    def test_nodes_and_values(self):
        model = graphmatch.load(CHAIN)
        first, second, third = model.graph.nodes
        (a,) = first.results
        self.assertEqual((a.name, a.role, a.producer, a.array), ("a", "result", first, None))
        self.assertEqual(set(a.users), {second, third})
        self.assertEqual(second.arguments, {0: a, "alpha": 0.5})
        self.assertEqual(third.results, model.graph.outputs)
        self.assertEqual((third.results[0].users, third.graph, model.node("b")), ((), model.graph, second))
        self.assertIsNone(model.graph.inputs[0].producer)
        self.assertNotEqual(first, model.clone().graph.nodes[0])

    def test_types(self):
        type = Type('f16[1, "n", ?]')
        self.assertEqual((type.kind, type.dtype, type.shape), ("tensor", "f16", (1, "n", None)))
        self.assertEqual((Type("f32[*]").shape, Type("?").dtype, Type("int").kind), (None, None, "int"))
        self.assertEqual({type}, {Type(str(type))})
        self.assertNotEqual(type, "f16")
        with self.refuses("f99"):
            Type("f99[1]")

    def test_nested_graphs(self):
        model = graphmatch.load(FIXTURES / "examples/control_flow.pt2")
        owner = next(node for node in model.graph.nodes if node.subgraphs)
        self.assertLessEqual(set(owner.subgraphs), set(model.graphs))
        self.assertIn(owner.subgraphs[0], owner.arguments.values())
        self.assertEqual(owner.subgraphs[0].nodes[0].graph, owner.subgraphs[0])

    def test_weights_are_read_only_views(self):
        model = graphmatch.load(DETECTOR)
        weight = model.graph.nodes[0].operands[1]
        array = weight.array
        self.assertTrue(np.shares_memory(array, weight.array))
        self.assertTrue(np.shares_memory(array, model.clone().weights()[weight.name]))
        with self.assertRaises(ValueError):
            array[0] = 0
        with self.assertRaises(ValueError):
            array.flags.writeable = True

    def test_parts_outlive_the_model(self):
        expected = graphmatch.load(MODEL).graph.nodes[0].operands[1].array.copy()
        node = graphmatch.load(MODEL).graph.nodes[0]
        gc.collect()
        array = node.operands[1].array
        del node
        gc.collect()
        np.testing.assert_array_equal(array, expected)

    def test_a_name_need_not_be_utf8(self):
        model = graphmatch.load(DETECTOR.read_bytes().replace(b"backbone/stem/Conv", b"backbone/stem/\xffonv"))
        node = model.graph.nodes[0]
        self.assertEqual(node.name, "backbone/stem/\udcffonv")
        self.assertEqual(model.node(node.name), node)


class EditingTest(Case):
    def setUp(self):
        self.model = graphmatch.load(CHAIN)
        self.graph = self.model.graph
        self.first, self.second, self.third = self.graph.nodes

    def test_edits_show_in_the_text(self):
        (x,) = self.graph.inputs
        bias = self.graph.add_weight("bias", np.arange(3, dtype=np.int32))
        new = self.graph.insert("Split", [x, bias], {"axis": 1}, types=["f32[2, 1]", "f32[2, 2]"], before=self.third)
        new.move_before(self.first)
        new.results[0].name = "left"
        new.results[1].name = "right"
        self.third.set_operand(-1, new.results[1])
        self.second.set_argument("alpha", 2)
        self.second.set_argument("mode", "fast")
        self.first.results[0].replace_uses(new.results[0])
        self.first.erase()
        x.type = "f32[2, ?]"
        self.graph.outputs = [*self.graph.outputs, new.results[0]]

        again = graphmatch.load(str(self.graph).encode())
        self.assertEqual(ops(again), ["Split", "Second", "Third"])
        self.assertEqual([value.name for value in again.node("c").operands], ["b", "right"])
        self.assertEqual(again.node("b").arguments, {0: again.graph.outputs[1], "alpha": 2, "mode": "fast"})
        self.assertEqual(again.graph.inputs[0].type.shape, (2, None))
        self.assertEqual(bias.array.tolist(), [0, 1, 2])

    def test_arguments_come_back_as_they_went_in(self):
        value = self.first.results[0]
        for argument in (None, True, -(2**63), 0.25, "é", [1, [value]], {"k": 1}, 1 + 2j, Enum("dtype", "f16")):
            self.second.set_argument("new", argument)
            self.assertEqual(repr(self.second.arguments["new"]), repr(argument))
        self.second.set_argument("new", (np.int64(3), np.float32(0.5)))
        self.assertEqual(repr(self.second.arguments["new"]), "[3, 0.5]")
        for array in (np.eye(2), np.array(7), np.zeros((0, 3), np.uint8)):
            self.second.set_argument("new", array)
            np.testing.assert_array_equal(self.second.arguments["new"], array, strict=True)

    def test_misuse_raises_and_changes_nothing(self):
        before = str(self.graph)
        foreign = graphmatch.load(CHAIN).graph.inputs[0]
        deep = []
        for _ in range(250):
            deep = [deep]
        misuses = [
            (graphmatch.Error, "'a'", self.first.erase),
            (graphmatch.Error, "'x'", self.graph.inputs[0].erase),
            (graphmatch.Error, "is no input", self.third.results[0].erase),
            (graphmatch.Error, "before it is defined", lambda: self.first.set_operand(0, self.third.results[0])),
            (graphmatch.Error, "before it is defined", lambda: self.third.move_before(self.first)),
            (graphmatch.Error, "another model", lambda: self.first.set_operand(0, foreign)),
            (graphmatch.Error, "another model", lambda: self.graph.call("New", [foreign])),
            (graphmatch.Error, "needs an operator", lambda: self.graph.call("")),
            (graphmatch.Error, "needs a result", lambda: self.graph.insert("New", types=[])),
            (graphmatch.Error, "nested too deep", lambda: self.graph.call("New", deep)),
            (graphmatch.Error, "no kind of enum", lambda: self.graph.call("New", Enum("colour", "red"))),
            (IndexError, "range", lambda: self.first.set_operand(1, self.graph.inputs[0])),
            (IndexError, "no argument", lambda: self.first.set_argument(1, 0)),
            (OverflowError, "int", lambda: self.first.set_argument("big", 2**63)),
            (TypeError, "cannot be an argument", lambda: self.first.set_argument("odd", object())),
            (TypeError, "expected a Value", lambda: self.first.set_operand(0, self.second)),
            (TypeError, "expected a str", lambda: setattr(self.first, "name", 3)),
            (TypeError, "comes from a Graph", graphmatch.Node),
        ]
        for kind, message, misuse in misuses:
            with self.subTest(message), self.refuses(message, kind):
                misuse()
        self.assertEqual(str(self.graph), before)

    def test_what_was_removed_is_stale(self):
        value = self.second.results[0]
        self.model.merge(start="b", end="c", op="Both")
        for use in (lambda: self.second.op, self.third.erase, lambda: value.type, lambda: self.graph.call("N", value)):
            with self.refuses("no longer in the model", StaleError):
                use()
        self.assertEqual((repr(self.second), self.first.op), ("<stale Node>", "First"))

    def test_the_graphs_of_a_removed_node_are_stale(self):
        self.model.merge(start="b", end="c", op="Both")
        merged = self.graph.nodes[1]
        inner = merged.subgraphs[0].nodes[0]
        self.graph.outputs = self.first.results
        merged.erase()
        with self.assertRaises(StaleError):
            inner.erase()

    def test_a_meaningless_edit_is_an_error_when_it_runs(self):
        model = graphmatch.load(FIXTURES / "tflite/quantised.tflite")
        next(node for node in model.graph.nodes if node.op == "DEQUANTIZE").set_argument(0, 1)
        name = next(node.results[0].name for node in model.graph.nodes if not node.operands)
        with self.refuses("on a literal"):
            model.run(np.zeros((1, 4, 4, 2), np.float32), outputs=[name])

    def test_a_copy_is_edited_alone(self):
        for twin in (self.model.clone(), copy.copy(self.model), copy.deepcopy(self.model)):
            twin.merge(start="a", end="c", op="All")
            self.assertEqual((ops(twin), len(ops(self.model))), (["All"], 3))

    def test_set_weights(self):
        model = graphmatch.load(MODEL)
        old = model.weights()["stem.conv.weight"]
        model.set_weights({"stem.conv.weight": old * 2})
        np.testing.assert_array_equal(graphmatch.load(model.to_bytes()).weights()["stem.conv.weight"], old * 2)
        with self.refuses("stem.conv.weight"):
            model.set_weights({"stem.conv.weight": old[:1]})
