"""The ONNX reader and writer against the onnx package and ONNX Runtime.

GM_ONNX_MODELS may name a folder of further models to round-trip. GM_LARGE=1 adds a test that writes 5 GB.
"""

import os
import unittest
from pathlib import Path

import numpy as np
from gm_case import ROOT
from onnx_case import (
    SHIPPED,
    B,
    OnnxCase,
    TensorProto,
    W,
    X,
    branches,
    helper,
    numpy_helper,
    onnx,
    onnxruntime,
    parse,
    with_function,
)
from onnx_tool import describe, tool

FIXTURES = ROOT / "tests" / "fixtures" / "onnx"


def dense_layer(ir=8, opset=16):
    text = "layer (float[N, 32] x) => (float[N, 32] y) { m = MatMul(x, w)  a = Add(m, b)  y = Relu(a) }"
    return onnx.shape_inference.infer_shapes(parse(text, ir, opset, w=W, b=B))


def leaky(values, slope):
    return np.where(values < 0, values * slope, values)


class Case(OnnxCase):
    def assert_computes(self, path, expected, **feeds):
        onnx.checker.check_model(path, full_check=True)
        session = onnxruntime.InferenceSession(path, providers=["CPUExecutionProvider"])
        np.testing.assert_allclose(session.run(None, feeds or {"x": X})[0], expected, rtol=1e-4, atol=1e-4)


class RoundTrip(Case):
    def round_trip(self, command):
        paths = sorted(SHIPPED.rglob("*.onnx")) + sorted(FIXTURES.glob("*.onnx"))
        if "GM_ONNX_MODELS" in os.environ:
            paths += sorted(Path(os.environ["GM_ONNX_MODELS"]).rglob("*.onnx"))
        self.assertGreater(len(paths), 1000)
        pairs = [(path, self.folder / f"{index}.onnx") for index, path in enumerate(paths)]
        tool(command, *(path for pair in pairs for path in pair))
        return pairs

    def test_untouched_models_come_back_byte_for_byte(self):
        self.assertEqual([old for old, new in self.round_trip("copy") if old.read_bytes() != new.read_bytes()], [])

    def test_reencoded_models_are_equal_as_parsed(self):
        self.assertEqual([old for old, new in self.round_trip("reencode") if onnx.load(old) != onnx.load(new)], [])

    def test_typed_fields_decode_to_the_bytes_of_raw_data(self):
        model = parse("empty () => () {}")
        for name, code in TensorProto.DataType.items():
            if code not in (TensorProto.UNDEFINED, TensorProto.STRING):
                values = np.array([1, -2, 1, 1, 0.5]).astype(helper.tensor_dtype_to_np_dtype(code))
                model.graph.initializer.append(helper.make_tensor(name, code, [5], values))
        values = describe(self.save(model))[0]
        for tensor in model.graph.initializer:
            self.assertFalse(tensor.raw_data)
            raw = numpy_helper.from_array(numpy_helper.to_array(tensor)).raw_data
            self.assertEqual(values[tensor.name][2], raw.hex(), tensor.name)


class Edits(Case):
    def edit(self, name, model):
        out = self.folder / "out.onnx"
        tool("edit", name, self.save(model), out)
        edited = onnx.load(out)
        if name != "extract":
            self.assertEqual(edited.graph.output, model.graph.output)
        return out, edited

    def test_node_replaced(self):
        out, _ = self.edit("relu_to_leaky", dense_layer())
        self.assert_computes(out, leaky(X @ W + B, 2))

    def test_new_domain_is_imported(self):
        out, edited = self.edit("relu_to_gelu", dense_layer())
        self.assertIn(helper.make_opsetid("com.microsoft", 1), edited.opset_import)
        reference = self.save(parse("g (float[N, 32] x) => (float[N, 32] y) { y = Gelu(x) }", 9, 20), "gelu.onnx")
        self.assert_computes(out, onnxruntime.InferenceSession(reference).run(None, {"x": X @ W + B})[0])

    def test_weight_added(self):
        for ir, opset, inputs in ((8, 16, ["x"]), (3, 8, ["x", "w", "b", "scale"])):
            out, edited = self.edit("relu_to_scale", dense_layer(ir, opset))
            self.assertEqual([value.name for value in edited.graph.input], inputs)
            self.assert_computes(out, (X @ W + B) * 3)

    def test_weight_removed(self):
        for ir, opset, inputs in ((8, 16, ["x"]), (3, 8, ["x", "w"])):
            out, edited = self.edit("drop_add", dense_layer(ir, opset))
            self.assertEqual([value.name for value in edited.graph.input], inputs)
            self.assertEqual([tensor.name for tensor in edited.graph.initializer], ["w"])
            self.assertEqual([value.name for value in edited.graph.value_info], ["m"])
            self.assert_computes(out, np.maximum(X @ W, 0))

    def test_output_that_becomes_an_input_keeps_its_name(self):
        out, _ = self.edit("drop_relu", parse("g (float[N, 32] x) => (float[N, 32] y) { y = Relu(x) }"))
        self.assert_computes(out, X)

    def test_edits_in_branches(self):
        for name, expected in (("drop_relu", -X), ("relu_to_scale", -3 * X), ("name_alike", np.maximum(-X, 0))):
            out, _ = self.edit(name, branches())
            self.assert_computes(out, expected, x=X, flag=np.array(True))
            self.assert_computes(out, X + B + X, x=X, flag=np.array(False))

    def test_weight_added_in_a_function(self):
        out, _ = self.edit("relu_to_scale", with_function())
        self.assert_computes(out, -3 * leaky(X, 0.25))

    def test_equal_bodies_share_a_function_and_others_do_not(self):
        text = """g (float[N, 32] x) => (float[N, 32] y) {
                    p = LeakyRelu <alpha = 0.5> (x)  q = LeakyRelu <alpha = 0.5> (p)
                    r = LeakyRelu <alpha = 3.0> (q)  y = Add(r, b) }"""
        out, edited = self.edit("merge", parse(text, b=B))
        self.assertEqual([node.op_type for node in edited.graph.node], ["Block"] * 4)
        self.assertEqual([list(function.attribute) for function in edited.functions], [["threshold"]] * 3)
        self.assert_computes(out, leaky(X, 0.75) + B)

    def test_merging_raises_the_ir_version_and_keeps_weights_constant(self):
        out, edited = self.edit("merge", parse("g (float[N, 32] x) => (float[N, 32] y) { y = Add(x, b) }", 3, 8, b=B))
        self.assertEqual((edited.ir_version, [value.name for value in edited.graph.input]), (8, ["x"]))
        self.assert_computes(out, X + B)

    def test_merging_in_branches_and_functions(self):
        self.assert_computes(self.edit("merge", branches())[0], X + B + X, x=X, flag=np.array(False))
        self.assert_computes(self.edit("merge", with_function())[0], np.maximum(-leaky(X, 0.25), 0))

    def test_changed_interface_gets_inferred_types(self):
        text = "g (float[N, 32] x) => (float[N, 32] y) { m = MatMul(x, w)  r = Relu(m)  y = Neg(r) }"
        out, edited = self.edit("extract", parse(text, w=W))
        self.assertEqual(list(edited.graph.input), [helper.make_tensor_value_info("m", TensorProto.FLOAT, ["N", 32])])
        self.assertEqual((edited.graph.output[0].name, len(edited.graph.initializer)), ("r", 0))
        self.assert_computes(out, np.maximum(X, 0), m=X)

    def test_interface_without_types_is_refused(self):
        model = parse("g (float[N, 32] x) => (float[N, 32] y) { m = local.Mystery(x)  r = Relu(m)  y = Neg(r) }")
        with self.assertRaisesRegex(RuntimeError, "needs an element type and a rank, but 'm'"):
            self.edit("extract", model)
        self.assertFalse((self.folder / "out.onnx").exists())


class ExternalData(Case):
    EXPECTED = np.maximum(X @ W + B, 0)

    def setUp(self):
        super().setUp()
        options = {"save_as_external_data": True, "location": "weights.bin", "size_threshold": 0}
        self.model = self.save(dense_layer(), "in/model.onnx", **options)
        self.out = self.folder / "out" / "model.onnx"
        self.out.parent.mkdir()

    def files(self, model):
        return sorted(path.name for path in model.parent.iterdir())

    def assert_runs(self, model):
        """In ONNX Runtime alone, since the onnx package refuses a data file that is a link."""
        (result,) = onnxruntime.InferenceSession(model).run(None, {"x": X})
        np.testing.assert_allclose(result, self.EXPECTED, atol=1e-4)

    def test_data_follows_the_model_to_another_folder(self):
        for _ in range(2):
            tool("copy", self.model, self.out)
            self.assertEqual(self.files(self.out), ["model.onnx", "weights.bin"])
        self.assertEqual(self.out.read_bytes(), self.model.read_bytes())
        self.assert_computes(self.out, self.EXPECTED)

    def test_other_files_are_never_overwritten(self):
        for name in ("weights.bin", "model.onnx.data"):
            (self.out.parent / name).write_text("another model's")
        for command in ("copy", "reencode"):
            tool(command, self.model, self.out)
            self.assertEqual(
                self.files(self.out), ["model.onnx", "model.onnx.1.data", "model.onnx.data", "weights.bin"]
            )
            self.assertEqual((self.out.parent / "weights.bin").read_text(), "another model's")
            self.assert_computes(self.out, self.EXPECTED)

    def test_editing_in_place_repacks(self):
        for factor in (2, 4):
            tool("edit", "double_weights", self.model, self.model)
            self.assert_computes(self.model, np.maximum(X @ W * factor + B, 0))
        self.assertLess(self.model.stat().st_size, W.nbytes)
        self.assertEqual((self.model.parent / "model.onnx.data").stat().st_size, W.nbytes + B.nbytes)

    def test_a_cache_of_links_is_read_as_the_runtime_reads_it(self):
        snapshot = self.folder / "snapshot"
        snapshot.mkdir()
        for name, blob in (("model.onnx", "0"), ("weights.bin", "1")):
            (self.model.parent / name).rename(self.model.parent / blob)
            (snapshot / name).symlink_to(f"../in/{blob}")
        for output in (self.out, snapshot / "beside.onnx", snapshot / "model.onnx"):
            tool("copy", snapshot / "model.onnx", output)
            self.assert_runs(output)
        (self.model.parent / "1").rename(self.folder / "outside")
        (self.model.parent / "1").symlink_to("../outside")
        with self.assertRaisesRegex(Exception, "escapes"):
            self.assert_runs(snapshot / "model.onnx")
        with self.assertRaisesRegex(RuntimeError, "is not inside the model's folder"):
            tool("copy", snapshot / "model.onnx", self.out)

    def test_an_output_that_is_a_link_runs_by_either_name(self):
        link = self.folder / "latest.onnx"
        link.symlink_to(self.out)
        tool("copy", self.model, link)
        self.assert_runs(link)
        self.assert_computes(self.out, self.EXPECTED)

    @unittest.skipUnless(os.environ.get("GM_LARGE"), "set GM_LARGE=1")
    def test_more_than_two_gigabytes(self):
        huge = self.folder / "huge.onnx"
        tool("edit", "add_huge_weights", self.save(dense_layer()), huge)
        self.assertGreater((self.folder / "huge.onnx.data").stat().st_size, 2**31)
        tool("copy", huge, self.out)
        self.assert_computes(self.out, np.maximum(X @ W + B + 3 * np.frombuffer(b"\x40" * 4, np.float32), 0))


if __name__ == "__main__":
    unittest.main()
