"""To and from real PyTorch and ONNX."""

import gc

import graphmatch
import numpy as np
import onnx
import onnxruntime
import torch
from support import DETECTOR, MODEL, Case


class Net(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.block = torch.nn.Sequential(torch.nn.Linear(4, 3), torch.nn.ReLU())
        self.register_buffer("strided", torch.randn(5, 4).t()[1:, ::2])
        self.register_buffer("narrow", torch.randn(3).bfloat16())

    def forward(self, x):
        return self.block(x) @ self.strided + self.narrow


class TorchTest(Case):
    @classmethod
    def setUpClass(cls):
        torch.manual_seed(0)
        cls.net = Net().eval()
        cls.x = torch.randn(2, 4)
        cls.model = graphmatch.load(torch.export.export(cls.net, (cls.x,)))

    def test_weights_are_those_of_the_module(self):
        weights = self.model.weights()
        self.assertEqual(weights.keys(), self.net.state_dict().keys())
        for name, tensor in self.net.state_dict().items():
            np.testing.assert_array_equal(weights[name], tensor.float().numpy(), strict=True)
            self.assertFalse(weights[name].flags.writeable)

    def test_a_large_weight_is_not_copied(self):
        model = graphmatch.load(torch.export.export(torch.nn.Linear(4, 8192), (self.x,)))
        self.assertTrue(np.shares_memory(model.weights()["weight"], model.weights()["weight"]))

    def test_tensors_serve_as_arrays(self):
        (result,) = self.model.run(self.x).values()
        torch.testing.assert_close(torch.from_numpy(result), self.net(self.x))
        model = self.model.clone()
        model.set_weights({"narrow": -self.net.narrow, "block.0.bias": self.net.block[0].bias * 2})
        state = model.to_torch().state_dict
        torch.testing.assert_close(state["narrow"], -self.net.narrow)
        torch.testing.assert_close(state["block.0.bias"], self.net.block[0].bias * 2)

    def test_merged_operators_are_registered(self):
        model = self.model.clone()
        model.merge(module="block", op="Block")
        for _ in range(2):
            program = model.to_torch()
            gc.collect()
            self.assertIn("graphmatch.Block", str(program.graph))
            torch.testing.assert_close(program.module()(self.x), self.net(self.x))

    def test_a_graph_that_was_edited_by_hand_runs(self):
        model = self.model.clone()
        (old,) = model.graph.outputs
        new = model.graph.insert("aten.mul.Tensor", [old, 3], types=[old.type])
        model.graph.outputs = new.results
        torch.testing.assert_close(model.to_torch().module()(self.x), self.net(self.x) * 3)


class Counter(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.register_buffer("count", torch.zeros(1))

    def forward(self, x):
        self.count.add_(1)
        return {"y": torch.nn.functional.gelu(x) + self.count}


class TorchEditsTest(Case):
    x = torch.zeros(1)

    @classmethod
    def setUpClass(cls):
        cls.original = graphmatch.load(torch.export.export(Counter(), (cls.x,)).run_decompositions({}))

    def setUp(self):
        self.model = self.original.clone()

    def test_new_outputs_keep_the_state_and_the_keys(self):
        graph = self.model.graph
        (old,) = graph.outputs
        graph.outputs = graph.insert("aten.neg.default", [old], types=[old.type]).results
        module = self.model.to_torch().module()
        self.assertEqual([module(self.x)["y"].item() for _ in range(3)], [-1, -2, -3])

    def test_a_node_goes_behind_another(self):
        gelu = self.model.node("gelu").results[0]
        cosine = self.model.graph.insert("aten.cos.default", [gelu], types=[gelu.type], before=gelu.users[0])
        gelu.replace_uses(cosine.results[0])
        self.assertEqual(self.model.to_torch().module()(self.x)["y"].item(), 2)

    def test_a_misspelt_argument_is_not_saved(self):
        self.model.node("gelu").set_argument("aproximate", "tanh")
        with self.refuses("aten.gelu.default has no argument 'aproximate'"):
            self.model.to_torch()

    def test_bodies_survive_a_visit_to_pytorch(self):
        self.model.merge(start=self.model.node("gelu"), end={"gelu"}, op="Soft")
        again = graphmatch.load(self.model.to_torch())
        bodies = [graph for node in again.graph.nodes for graph in node.subgraphs]
        self.assertEqual([node.op for body in bodies for node in body.nodes], ["aten.gelu.default"])


class OnnxTest(Case):
    def test_a_merged_model_gives_the_same_numbers(self):
        original = onnx.load(DETECTOR)
        model = graphmatch.load(original)
        model.simplify()
        model.partition("Conv, Relu\n")
        result = model.to_onnx()
        self.assertTrue(result.functions)
        port = model.graph.inputs[0]
        feed = {port.name: np.random.default_rng(0).random(port.type.shape, dtype=np.float32)}
        expected, found = (
            onnxruntime.InferenceSession(m.SerializeToString()).run(None, feed) for m in (original, result)
        )
        for first, second in zip(expected, found, strict=True):
            np.testing.assert_allclose(first, second, rtol=1e-5)

    def test_external_data_comes_along(self):
        onnx.save(onnx.load(DETECTOR), self.folder / "m.onnx", save_as_external_data=True, location="m.data")
        self.assertTrue((self.folder / "m.data").exists())
        found = graphmatch.load(self.folder / "m.onnx").to_onnx().graph.initializer
        for first, second in zip(onnx.load(DETECTOR).graph.initializer, found, strict=True):
            np.testing.assert_array_equal(onnx.numpy_helper.to_array(first), onnx.numpy_helper.to_array(second))

    def test_a_data_file_that_changes_is_an_error_and_spares_arrays(self):
        onnx.save(onnx.load(DETECTOR), self.folder / "m.onnx", save_as_external_data=True, location="m.data")
        model = graphmatch.load(self.folder / "m.onnx")
        weights = model.weights()
        (self.folder / "m.data").write_bytes(b"")
        for name, expected in graphmatch.load(DETECTOR).weights().items():
            np.testing.assert_array_equal(weights[name], expected)
        for use in (model.weights, model.run, model.to_onnx):
            with self.refuses("m.data: the file has been overwritten"):
                use()

    def test_there_is_no_translation(self):
        with self.refuses("is pt2, not onnx"):
            graphmatch.load(MODEL).to_onnx()
        with self.refuses("is onnx, not pt2"):
            graphmatch.load(DETECTOR).to_torch()
