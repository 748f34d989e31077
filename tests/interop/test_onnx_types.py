"""ONNX type inference against the tensors that really come out."""

import unittest
import warnings

import numpy as np
from onnx_case import SHIPPED, OnnxCase, numpy_helper, onnx, parse
from onnx_files import unoptimised_session
from onnx_tool import describe

DTYPES = {"float": "f", "bfloat": "bf", "uint": "u", "int": "i", "complex": "c", "object": "string"}


def dtype_name(array):
    name = array.dtype.name.replace("_", "").replace("e2m1fn", "e2m1").replace("e8m0fnu", "e8m0")
    return next((name.replace(long, short) for long, short in DTYPES.items() if name.startswith(long)), name)


def read_tensor(path):
    return numpy_helper.to_array(onnx.load_tensor(path))


def without_declarations(model):
    del model.graph.value_info[:]
    for output in model.graph.output:
        output.ClearField("type")
    return model


def every_value(model, feeds):
    """Runs the model with each result as an output."""
    probe = onnx.ModelProto()
    probe.CopyFrom(model)
    names = [name for node in probe.graph.node for name in node.output if name]
    del probe.graph.output[:]
    probe.graph.output.extend(onnx.ValueInfoProto(name=name) for name in names)
    values = unoptimised_session(probe.SerializeToString()).run(None, feeds)
    return {name: value for name, value in zip(names, values) if isinstance(value, np.ndarray)}


class Inference(OnnxCase):
    def assert_true_of(self, inferred, arrays, where):
        """Checks each claim, symbols included, and returns the names whose dtype and rank are known."""
        symbols = {}
        known = []
        for name, array in arrays.items():
            dtype, shape, _ = inferred[name]
            context = f"{where}: {name} is {array.dtype}{list(array.shape)}, not {dtype}{shape}"
            self.assertIn(dtype, ("?", dtype_name(array)), context)
            if shape is None:
                continue
            self.assertEqual(len(shape), array.ndim, context)
            for text, size in zip(shape, array.shape):
                if text != "?":
                    self.assertEqual(int(text) if text.isdigit() else symbols.setdefault(text, size), size, context)
            if dtype != "?":
                known.append(name)
        return known

    def check_shipped_models(self, prepare):
        """Returns how many outputs there are, and how many of them get a dtype and a static shape."""
        cases = []
        for path in sorted(SHIPPED.glob("*/*/model.onnx")):
            model, data = onnx.load(path), path.parent / "test_data_set_0"
            outputs = {
                output.name: read_tensor(data / f"output_{index}.pb")
                for index, output in enumerate(model.graph.output)
                if output.type.HasField("tensor_type")
            }
            prepare(model, data)
            cases.append((self.save(without_declarations(model), f"{len(cases)}.onnx"), outputs, path.parent.name))
        self.assertGreater(len(cases), 1000)
        total = exact = 0
        for inferred, (_, outputs, name) in zip(describe(*(case[0] for case in cases)), cases, strict=True):
            with self.subTest(name):
                known = self.assert_true_of(inferred, outputs, name)
                total += len(outputs)
                exact += sum(all(size.isdigit() for size in inferred[output][1]) for output in known)
        return total, exact

    @staticmethod
    def free_inputs(model):
        weights = {tensor.name for tensor in model.graph.initializer}
        return [value for value in model.graph.input if value.name not in weights]

    def test_shipped_models_with_constant_inputs(self):
        def freeze(model, data):
            for index, value in enumerate(self.free_inputs(model)):
                if value.type.HasField("tensor_type") and model.ir_version >= 4:
                    model.graph.initializer.append(onnx.load_tensor(data / f"input_{index}.pb"))
                    model.graph.initializer[-1].name = value.name
                    model.graph.input.remove(value)

        total, exact = self.check_shipped_models(freeze)
        self.assertGreater(exact, 0.92 * total, (exact, total))

    def test_shipped_models_as_they_are(self):
        total, exact = self.check_shipped_models(lambda model, data: None)
        self.assertGreater(exact, 0.8 * total, (exact, total))

    def test_shipped_models_with_symbolic_inputs(self):
        def name_sizes(model, _):
            for value in self.free_inputs(model):
                for dim in value.type.tensor_type.shape.dim:
                    if dim.HasField("dim_value"):
                        dim.dim_param = f"is{dim.dim_value}"

        self.check_shipped_models(name_sizes)

    def check_text(self, text, feeds, **weights):
        """Returns the inferred shapes, which must be true."""
        model = without_declarations(parse(text, opset=17, **weights))
        model.opset_import.add(domain="com.microsoft", version=1)
        inferred = describe(self.save(model))[0]
        arrays = every_value(model, feeds)
        self.assertEqual(self.assert_true_of(inferred, arrays, text), list(arrays))
        return {name: inferred[name][1] for name in arrays}

    def test_a_loop_keeps_only_the_sizes_that_last(self):
        text = """g (float[2, 3] x) => (float y) {
                    y, z, all = Loop(two, "", x, x) <body = b (int64[1] i, bool c, u, v) => (d, s, t, each) {
                      d = Identity(c)  s = Concat <axis = 0> (u, x)  t = Neg(v)  each = Abs(v) }> }"""
        shapes = self.check_text(text, {"x": np.ones((2, 3), "f4")}, two=np.array([2]))
        self.assertEqual((shapes["y"][1], shapes["z"], shapes["all"][1:]), ("3", ["2", "3"], ["2", "3"]))

    def test_operators_of_onnx_runtime(self):
        text = """g (float[2, 5, 16] x, float[2, 5, 32] packed, int32[2, 5] ids) => (float y) {
                    y = com.microsoft.Attention <num_heads = 2> (x, w, b)
                    m = com.microsoft.MultiHeadAttention <num_heads = 2> (x, x, packed)
                    n, , , sum = com.microsoft.SkipLayerNormalization(x, x, ones)
                    e, index = com.microsoft.EmbedLayerNormalization(ids, , table, table, , ones, ones)
                    q = com.microsoft.MatMulNBits <K = 16, N = 3, block_size = 16> (x, bits, scales) }"""
        weights = {"w": (16, 24), "b": (24,), "ones": (16,), "table": (9, 16), "scales": (3,)}
        weights = {name: np.ones(shape, "f4") for name, shape in weights.items()}
        feeds = {"x": np.ones((2, 5, 16), "f4"), "packed": np.ones((2, 5, 32), "f4"), "ids": np.ones((2, 5), "i4")}
        shapes = self.check_text(text, feeds, bits=np.ones((3, 1, 8), "u1"), **weights)
        self.assertEqual([shapes[name][2] for name in ("y", "m", "sum", "e", "q")], ["8", "32", "16", "16", "3"])

    def test_exported_model_with_dynamic_axes(self):
        try:
            import torch
        except ImportError:
            self.skipTest("needs PyTorch")

        class Net(torch.nn.Module):
            def __init__(self):
                super().__init__()
                self.stem = torch.nn.Conv2d(3, 8, 3, stride=2, padding=1)
                self.qkv = torch.nn.Linear(8, 24)

            def forward(self, image):
                x = torch.nn.functional.pad(self.stem(image), (1, 0, 0, 1))
                x = torch.nn.functional.interpolate(x, scale_factor=2.0).flatten(2).transpose(1, 2)
                batch, length, _ = x.shape
                q, k, v = (part.view(batch, length, -1, 4).transpose(1, 2) for part in self.qkv(x).split(8, -1))
                steps = torch.arange(length)
                mask = (steps[:, None] < steps[None, :]).expand(batch, 1, -1, -1)
                weights = (q @ k.transpose(-1, -2)).masked_fill(mask, -1e9).softmax(-1)
                return (weights @ v).transpose(1, 2).reshape(batch, length, -1)[:, 1:].mean(1)

        path = self.folder / "net.onnx"
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            axes = {"image": {0: "batch", 2: "height", 3: "width"}}
            torch.onnx.export(
                Net(), (torch.ones(2, 3, 8, 8),), path, input_names=["image"], dynamic_axes=axes, dynamo=False
            )
        model, inferred = onnx.load(path), describe(path)[0]
        for shape in ((1, 3, 1, 1), (3, 3, 7, 10)):
            arrays = every_value(model, {"image": np.ones(shape, np.float32)})
            self.assertEqual(self.assert_true_of(inferred, arrays, shape), list(arrays))
        softmax = next(node for node in model.graph.node if node.op_type == "Softmax")
        batch, heads, rows, columns = inferred[softmax.output[0]][1]
        self.assertEqual((batch, heads, rows), ("batch", "2", columns))


if __name__ == "__main__":
    unittest.main()
