"""Plugins in Python, starting with the two examples of the guide that defines ParserOp."""

import os
import subprocess
import unittest
from pathlib import Path

import graphmatch
import numpy as np
from graphmatch import ParserOp
from support import DETECTOR, EXAMPLES, GM, Case, ops

BRANCHES = b"""graph(%a : f32[1, 8, 8, 2], %b : f32[1, 8, 8, 3], %c : f32[1, 8, 8, 4]):
    %Conv0 = Conv(%a, group=1)
    %Deconv0 = Deconv(%b, group=3)
    %MaxPool0 = MaxPool(%c, kernel=[1, 1])
    %Concat0 = Concat(%Conv0, %Deconv0, %MaxPool0, axis=3)
    %y = Relu(%Concat0)
    return (%y)
"""
COMPILED = Path(os.environ.get("GM_BUILD", "build")) / "tests/decode_plugin.so"


# The guide's code differs where it cannot run: its op_type lacks quotes, it adds a number to a tuple, and its last line
# passes randn a dtype. Here the infos are also kept as params, so that the tests see them.
def infer_shape(self, input_tensors, *args):
    input0 = input_tensors[0]
    input1 = input_tensors[1]
    input2 = input_tensors[2]
    shape = list(input0.shape)
    shape[3] += input1.shape[3] + input2.shape[3]
    return np.random.randn(*shape).astype(np.float32)


class ByName(ParserOp):
    op_type = "MySubgraphPlugin"
    start_nodes = ["Conv0", "Deconv0", "MaxPool0"]
    end_nodes = ["Concat0"]

    def __init__(self, framework, op_infos):
        super().__init__(framework, op_infos)
        conv0_infos = op_infos["Conv0"]
        deconv0_infos = op_infos["Deconv0"]
        maxpool0_infos = op_infos["MaxPool0"]
        concat0_infos = op_infos["Concat0"]
        self.params.update(groups=[conv0_infos["group"], deconv0_infos["group"]], **maxpool0_infos, **concat0_infos)

    infer_shape = infer_shape


class ByPattern(ParserOp):
    op_type = "MySubgraphPlugin"
    pattern_nodes = [("n0", "Conv"), ("n1", "Deconv"), ("n2", "MaxPool"), ("n3", "Concat")]
    pattern_edges = [
        ("n0", "n3", {"src_out_port": 0, "dst_in_port": 0}),
        ("n1", "n3", {"src_out_port": 0, "dst_in_port": 1}),
        ("n2", "n3", {"src_out_port": 0, "dst_in_port": 2}),
    ]

    def __init__(self, framework, op_infos):
        super().__init__(framework, op_infos)
        conv0_infos = op_infos["n0"]
        deconv0_infos = op_infos["n1"]
        maxpool0_infos = op_infos["n2"]
        concat0_infos = op_infos["n3"]
        self.params.update(groups=[conv0_infos["group"], deconv0_infos["group"]], **maxpool0_infos, **concat0_infos)

    infer_shape = infer_shape


def variant(base=ByPattern, **members):
    return type("Variant", (base,), members)


class ParserOpTest(Case):
    def merged(self, plugin, **options):
        model = graphmatch.load(BRANCHES)
        model.merge(plugin=plugin, **options)
        return next(node for node in model.graph.nodes if node.subgraphs)

    def test_the_examples_of_the_guide(self):
        for plugin in (ByName, ByPattern):
            with self.subTest(plugin.__name__):
                node = self.merged(plugin)
                self.assertEqual([other.op for other in node.graph.nodes], ["MySubgraphPlugin", "Relu"])
                self.assertEqual([value.name for value in node.operands], ["a", "b", "c"])
                self.assertEqual(str(node.results[0].type), "f32[1, 8, 8, 9]")
                self.assertEqual([node.arguments[key] for key in ("groups", "kernel", "axis")], [[1, 3], [1, 1], 3])

    def test_a_pattern_has_indices_too(self):
        def by_index(op, framework, op_infos):
            ParserOp.__init__(op, framework, op_infos)
            op.params.update(framework=framework, axis=op_infos[3]["axis"])

        arguments = self.merged(variant(__init__=by_index)).arguments
        self.assertEqual((arguments["framework"], arguments["axis"]), ("Text", 3))

    def test_a_single_operator_gets_its_own_infos(self):
        class Pool(ParserOp):
            op_type = "Pool"
            alias = "MaxPool"

            def __init__(self, framework, op_infos):
                super().__init__(framework, op_infos)
                self.params.update(size=np.prod(op_infos["kernel"]), scales=(1, 0.5), names=["a"], on=True)
                self.constants["table"] = np.arange(3.0)

        arguments = self.merged(Pool).arguments
        self.assertEqual(
            repr([arguments[key] for key in ("size", "scales", "names", "on")]), "[1, [1.0, 0.5], ['a'], True]"
        )
        self.assertEqual(arguments["table"].tolist(), [0, 1, 2])

    def test_ways_to_give_a_type(self):
        shape = (1, "n", None, 9)
        for result in (shape, [shape], graphmatch.Type('f32[1, "n", ?, 9]')):
            node = self.merged(variant(infer_shape=lambda op, inputs, result=result: result))
            self.assertEqual(node.results[0].type.shape, shape)

    def test_the_batch_hook(self):
        plugin = variant(multi_batch_transform=lambda op, old, new: op.params.update(batches=[old, new]))
        self.assertEqual(self.merged(plugin, batch=4).arguments["batches"], [1, 4])
        with self.refuses("MySubgraphPlugin.*not implemented"):
            self.merged(ByPattern, batch=4)

    def test_an_exception_undoes_the_earlier_plugins(self):
        early = variant(ParserOp, op_type="Early", alias=["Relu"], priority=1)
        for hook in ("__init__", "infer_shape"):
            model = graphmatch.load(BRANCHES)
            with self.assertRaises(ZeroDivisionError):
                model.merge(plugin=[variant(**{hook: lambda *_: 1 / 0}), early])
            self.assertEqual(ops(model), ["Conv", "Deconv", "MaxPool", "Concat", "Relu"])

    def test_bad_plugins(self):
        def with_odd_param(op, inputs):
            op.params["odd"] = {}
            return [1]

        plugins = [
            (TypeError, "must derive", dict),
            (TypeError, "pass ParserOp itself", ParserOp("Text", {})),
            (graphmatch.Error, "must set op_type", ParserOp),
            (graphmatch.Error, "not both", variant(start_nodes=["Conv0"], end_nodes=["Concat0"])),
            (graphmatch.Error, "layout", variant(layout="CHW")),
            (graphmatch.Error, "an edge is", variant(pattern_edges=[("n0", "n3", {"port": 1})])),
            (TypeError, "a pattern cannot hold", variant(pattern_edges=[("n0", "n3", {"dst_in_port": -1})])),
            (TypeError, "a pattern cannot hold", variant(pattern_nodes=["Conv"])),
            (TypeError, "infer_shape must give", variant(infer_shape=lambda op, inputs: None)),
            (graphmatch.Error, "2 types for 1 output", variant(infer_shape=lambda op, inputs: inputs[:2])),
            (TypeError, "the param 'odd'", variant(infer_shape=with_odd_param)),
        ]
        for kind, message, plugin in plugins:
            with self.subTest(message), self.refuses(message, kind):
                self.merged(plugin)

    def test_classes_and_files_together(self):
        plugin = variant(ParserOp, op_type="Squash", alias=["Sigmoid"])
        report = graphmatch.load(DETECTOR).merge(plugin=[plugin, EXAMPLES / "detector/conv_relu.json"])
        self.assertEqual({region["op"] for region in report["regions"]}, {"ConvRelu", "Squash"})

    @unittest.skipUnless(COMPILED.exists(), "the tests of the C++ build make this plugin")
    def test_a_compiled_plugin(self):
        model = graphmatch.load(DETECTOR)
        model.merge(plugin=COMPILED, batch=4)
        self.assertEqual(model.graph.outputs[0].producer.arguments["batch"], 4)
        command = [GM, "merge", DETECTOR, "--plugin", COMPILED, "--batch", "4", "--to", "onnx", "-q"]
        self.assertEqual(subprocess.check_output(command), model.to_bytes())
