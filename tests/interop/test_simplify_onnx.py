"""gm simplify on ONNX models, judged by ONNX Runtime.

GM_SEEDS sets the number of random programs. GM_EVERY=1 takes all of ONNX's own test models, not one in eight.
"""

import collections
import os
import unittest
import warnings

import numpy as np
from onnx_case import SHIPPED, OnnxCase, W, X, branches, numpy_helper, onnx, parse, with_function
from onnx_files import op_types, unoptimised_session

SEEDS = int(os.environ.get("GM_SEEDS", "120"))
EVERY = int(os.environ.get("GM_EVERY", "8"))


def results_of(path, feeds):
    session = unoptimised_session(path)
    return session.run(None, {value.name: feeds[value.name] for value in session.get_inputs()})


class SimplifyCase(OnnxCase):
    def try_to_simplify(self, source, *flags):
        return self.attempt("simplify", source, *flags, "-o", self.folder / "out.onnx")

    def simplified(self, source, *flags):
        """Writes out.onnx, and checks that a second run changes nothing."""
        target, again = self.folder / "out.onnx", self.folder / "again.onnx"
        self.gm("simplify", source, *flags, "-o", target)
        self.gm("simplify", target, "-o", again)
        self.assertTrue(target.read_bytes() == again.read_bytes(), "a second run changes it")
        return target

    def assert_same(self, got, wanted, tolerance=1e-4):
        self.assertEqual(len(got), len(wanted))
        for index, (ours, theirs) in enumerate(zip(got, wanted)):
            if not isinstance(theirs, np.ndarray):
                np.testing.assert_equal(ours, theirs)
            elif theirs.dtype.kind == "f":
                limit = max(tolerance, 4 * float(np.finfo(theirs.dtype).eps))
                np.testing.assert_allclose(ours, theirs, limit, limit, err_msg=f"output {index}", strict=True)
            else:
                np.testing.assert_array_equal(ours, theirs, err_msg=f"output {index}", strict=True)

    def check(self, model, *flags, feeds=({"x": X},)):
        """Returns the operators that are left."""
        source = self.save(model)
        target = self.simplified(source, *flags)
        onnx.checker.check_model(target, full_check=True)
        for each in feeds:
            self.assert_same(results_of(target, each), results_of(source, each))
        return collections.Counter(op_types(target))


class RandomPrograms(SimplifyCase):
    def test_numbers_stay_at_every_size(self):
        import torch
        from random_moves import Chains

        path = self.folder / "chains.onnx"
        for first in range(0, SEEDS, 30):
            opset = (11, 13, 17, 20)[first // 30 % 4]
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                torch.onnx.export(Chains(range(first, first + 30)), (torch.randn(2, 4, 5, 6),), path, dynamo=False,
                                  opset_version=opset, input_names=["x"], do_constant_folding=False,
                                  dynamic_axes={"x": {0: "batch", 2: "length"}})  # fmt: skip
            feeds = [{"x": torch.randn(batch, 4, length, 6).numpy()} for batch, length in ((2, 5), (1, 1), (3, 9))]
            model = onnx.load(path)
            with self.subTest(first=first):
                self.assertLess(self.check(model, feeds=feeds).total(), len(model.graph.node) / 2)
                self.check(model, "--opset", "21", "--verify", feeds=feeds)
                left = self.check(model, "--dim", "batch=2", "--dim", "length=5", feeds=feeds[:1])
                self.assertEqual(left["Shape"], 0)


class ShippedModels(SimplifyCase):
    @staticmethod
    def runnable():
        """The models whose recorded outputs ONNX Runtime gives, with their inputs."""
        for path in sorted(SHIPPED.glob("*/*/model.onnx"))[::EVERY]:
            model = onnx.load(path)
            weights = {tensor.name for tensor in model.graph.initializer}
            inputs = [value for value in model.graph.input if value.name not in weights]
            if any(word in path.parent.name for word in ("dropout", "bernoulli")):
                continue
            try:
                tensors = [onnx.load_tensor(path.parent / f"test_data_set_0/input_{i}.pb") for i in range(len(inputs))]
                feeds = {value.name: numpy_helper.to_array(tensor) for value, tensor in zip(inputs, tensors)}
                wanted = results_of(path, feeds)
                for index, array in enumerate(wanted):
                    recorded = onnx.load_tensor(path.parent / f"test_data_set_0/output_{index}.pb")
                    np.testing.assert_allclose(array, numpy_helper.to_array(recorded), rtol=1e-2, atol=1e-3)
            except Exception:  # An input is no tensor, or ONNX Runtime refuses the model or gives other numbers.
                continue
            yield path, model, feeds, wanted

    def test_outputs_stay(self):
        count = refused = folded = 0
        for path, model, feeds, wanted in self.runnable():
            count += 1
            with self.subTest(path.parent.name):
                self.assert_same(results_of(self.simplified(path, "--inline"), feeds), wanted)
                if self.try_to_simplify(path, "--opset", "23").returncode == 0:
                    self.assert_same(results_of(self.folder / "out.onnx", feeds), wanted)
                elif 7 <= max(entry.version for entry in model.opset_import) <= 23:
                    refused += 1
                model.graph.initializer.extend(numpy_helper.from_array(array, name) for name, array in feeds.items())
                target = self.simplified(self.save(model), "--freeze")
                self.assert_same(results_of(target, feeds), wanted, tolerance=1e-3)
                folded += set(op_types(target)) <= {"Identity"}
        self.assertGreater(count, 1000 / EVERY)
        self.assertLess(refused, count / 50)
        self.assertGreater(folded, count * 0.7)


class Passes(SimplifyCase):
    def test_a_known_branch_is_taken(self):
        model = branches()
        model.graph.initializer.append(numpy_helper.from_array(np.array(False), "flag"))
        self.assertEqual(self.check(model)["If"], 1)
        self.assertEqual(self.check(model, "--freeze"), {"Neg": 1, "Add": 1, "Sub": 1})

    def test_functions_are_simplified_or_inlined(self):
        model = with_function()
        model.functions[0].node.append(onnx.helper.make_node("Sin", ["v"], ["unused"]))
        self.check(model)
        self.assertEqual(len(onnx.load(self.folder / "out.onnx").functions[0].node), 3)
        self.assertEqual(self.check(model, "--inline"), {"LeakyRelu": 1, "Neg": 1, "Relu": 1})
        self.assertEqual(len(onnx.load(self.folder / "out.onnx").functions), 0)

    def test_inlining_imports_the_domains_of_the_function(self):
        model = parse("""g (float[N, 32] x) => (float[N, 32] y) { y = local.F (x) }
                         <domain: "local", opset_import: ["" : 16, "com.microsoft" : 1]>
                         F (v) => (r) { r = com.microsoft.Gelu(v) }""")
        self.assertEqual(self.check(model, "--inline"), {"Gelu": 1})

    def test_draws_are_neither_folded_nor_shared(self):
        model = parse("""g (float[N, 32] x) => (float[N, 32] y) {
                           a = RandomNormal <shape = [32]> ()  b = RandomNormal <shape = [32]> ()
                           d = Sub(a, b)  y = Add(x, d) }""")
        self.assertEqual(op_types(self.simplified(self.save(model))).count("RandomNormal"), 2)

    def test_sizes_that_an_output_states_are_not_trusted(self):
        text = """g (float[N, 32] x, int64[1] end) => (float[N, 32] y) { y = Slice(x, zero, end) }"""
        feeds = [{"x": X, "end": np.array([1])}]
        self.assertEqual(self.check(parse(text, zero=np.array([0])), feeds=feeds), {"Slice": 1})

    def test_stale_inner_sizes_are_not_trusted(self):
        text = """g (float[2, 32] x) => (float[?, 32] y) {
                    a = Slice(x, one, far)  b = Slice(a, zero, three)  y = Neg(b) }"""
        bounds = {name: np.array([bound]) for name, bound in {"zero": 0, "one": 1, "three": 3, "far": 99}.items()}
        model = onnx.shape_inference.infer_shapes(parse(text, **bounds))
        model.graph.input[0].type.tensor_type.shape.dim[0].dim_param = "N"
        model.graph.output[0].type.tensor_type.shape.dim[0].dim_param = "M"
        self.check(model, feeds=[{"x": W}])

    def test_the_sizes_of_a_first_iteration_are_not_trusted(self):
        text = """g (float[1] x) => (float[?] y) {
                    y = Loop(five, "", x) <body = b (int64 i, bool c, float[1] v) => (bool d, float[?] w) {
                      d = Identity(c)  both = Concat <axis = 0> (v, v)  w = Slice(both, zero, three) }> }"""
        model = parse(text, five=np.array(5), zero=np.array([0]), three=np.array([3]))
        self.check(model, feeds=[{"x": np.ones(1, np.float32)}])

    def test_fixed_sizes_reach_an_output_that_a_rule_replaced(self):
        text = "g (float[N, 32] x) => (float[A, 32] y) { s = Sigmoid(x)  y = Mul(x, s) }"
        self.check(parse(text), "--dim", "N=2", "--opset", "24", "--rules", "silu")
        self.assertEqual(onnx.load(self.folder / "out.onnx").graph.output[0].type.tensor_type.shape.dim[0].dim_value, 2)

    def test_sizes_without_a_real_name_are_not_equal(self):
        text = """g (float[A, A] x) => (float[?, ?] y) { s = Shape(x)  r = Gather(s, order)  y = Reshape(x, r) }"""
        for name in ("?", "-1", "None", ""):
            model = parse(text, order=np.array([1, 0]))
            for size in model.graph.input[0].type.tensor_type.shape.dim:
                size.dim_param = name
            with self.subTest(name):
                self.check(model)

    def test_parts_of_a_sequence_become_a_split(self):
        text = """g (float[N, 32] x) => (float[N, 16] y) {
                    parts = SplitToSequence <axis = 1> (x, size)
                    a = SequenceAt(parts, zero)  b = SequenceAt(parts, one)  y = Sub(a, b) }"""
        for size in (np.array(16), np.array([16, 16])):
            model = parse(text, size=size, zero=np.array(0), one=np.array(1))
            self.assertEqual(self.check(model), {"Split": 1, "Sub": 1})

    def test_equal_weights_are_stored_once(self):
        text = "g (float[N, 32] x) => (float[N, 32] y) { a = MatMul(x, u)  b = MatMul(a, v)  y = MatMul(b, w) }"
        other = W.copy()
        other[-1, -1] += 1
        self.check(parse(text, u=W, v=W, w=other))
        self.assertEqual(len(onnx.load(self.folder / "out.onnx").graph.initializer), 2)

    def test_a_loop_keeps_its_numbers(self):
        text = """g (float[N, 32] x) => (float[?, 32] y, float[?, ?] sizes) {
                    y, sizes = Loop(three, "", x) <body = b (int64 i, bool c, float[?, 32] v)
                                                            => (bool d, float[?, 32] w, float[2] t) {
                      d = Identity(c)  s = Shape(v)  t = Cast <to = 1> (s)  w = Concat <axis = 0> (v, x) }> }"""
        self.check(parse(text, three=np.array(3)), "--dim", "N=2")

    def test_fixed_sizes_reach_the_outputs(self):
        self.check(branches(), "--shape", "x=2,32", feeds=[{"x": X, "flag": np.array(True)}])
        (output,) = onnx.load(self.folder / "out.onnx").graph.output
        self.assertEqual([size.dim_value for size in output.type.tensor_type.shape.dim], [2, 32])

    @unittest.skipUnless(os.environ.get("GM_LARGE"), "writes 5 GB")
    def test_weights_above_two_gigabytes_are_kept(self):
        text = "g (int64[N] x) => (float[N, 32] y) { i = Identity(x)  y = Gather(table, i) }"
        model = parse(text)
        rows = 20_000_000
        table = model.graph.initializer.add(name="table", dims=[rows, 32], data_type=1, data_location=1)
        table.external_data.add(key="location", value="table.bin")
        with (self.folder / "table.bin").open("wb") as file:
            file.seek((rows - 32) * 32 * 4)
            file.write(W.tobytes())
        self.assertEqual(self.try_to_simplify(self.save(model)).returncode, 0)
        self.assert_same(results_of(self.folder / "out.onnx", {"x": np.array([rows - 1])}), [W[-1:]])


class Opsets(SimplifyCase):
    CALLS = (
        (7, "y = Upsample <scales = [1.0, 1.0, 2.0, 3.0]> (x)"),
        (7, "y = BatchNormalization <spatial = 1> (x, four, four, four, four)"),
        (9, 'y = Upsample <mode = "linear"> (x, up)'),
        (9, "y = Slice <starts = [1], ends = [-1], axes = [2]> (x)"),
        (9, "y, i = TopK <k = 2> (x)"),
        (10, "y = Resize (x, up)"),
        (10, "y = Resize (x, down)"),
        (10, 'y = Resize <mode = "linear"> (x, down)'),
        (10, "y = Clip <min = -0.5> (x)"),
        (10, "y = Clip <max = 0.5> (x)"),
        (10, "y = Pad <pads = [0, 0, 1, 2, 0, 0, 3, 0], value = 1.5> (x)"),
        (10, 'y = Pad <pads = [0, 0, 1, 2, 0, 0, 3, 0], mode = "reflect"> (x)'),
        (11, "y = Softmax (x)"),
        (11, "y = LogSoftmax <axis = 2> (x)"),
        (11, "y = Hardmax <axis = 1> (x)"),
        (11, "y = Softmax <axis = 3> (x)"),
        (11, "y = Dropout <ratio = 0.3> (x)"),
        (11, "s = ReduceSum <axes = [1]> (x)  t = Squeeze <axes = [1]> (s)  y = Unsqueeze <axes = [3]> (t)"),
        (11, "a, y = Split <axis = 1, split = [1, 3]> (x)"),
        (13, "a, y = Split <axis = 1> (x)"),
        (17, "m = ReduceMean <axes = [-1]> (x)  y = ReduceMax (m)"),
    )

    def test_each_changed_operator_keeps_its_meaning(self):
        numbers = {"four": [1, 1, 1, 1], "up": [1, 1, 1.5, 2], "down": [1, 1, 0.6, 0.5]}
        weights = {name: np.array(each, np.float32) for name, each in numbers.items()}
        feeds = [{"x": np.random.default_rng(0).standard_normal((2, 4, 5, 6), dtype=np.float32)}]
        header = "g (float[N, 4, 5, 6] x) => (float[?, ?, ?, ?] y)"
        for opset, call in self.CALLS:
            for raised in (13, 23):
                if raised >= opset:
                    with self.subTest(call, raised=raised):
                        model = parse(f"{header} {{ {call} }}", opset=opset, **weights)
                        self.check(model, "--opset", str(raised), feeds=feeds)
                        self.assertEqual(onnx.load(self.folder / "out.onnx").opset_import[0].version, raised)

    def test_functions_are_raised_too(self):
        text = """g (float[N, 32] x) => (float[N, 1] y) { y = local.F (x) }
                  <domain: "local", opset_import: ["" : 11]>
                  F (v) => (r) { c = Softmax <axis = 0> (v)  r = ReduceSum <axes = [1]> (c) }"""
        self.assertEqual(self.check(parse(text, opset=11), "--opset", "18"), {"F": 1})

    def test_weights_of_an_old_file_stay_constant(self):
        model = parse("g (float[N, 32] x) => (float[N, 32] y) { y = MatMul(x, w) }", ir=3, opset=7, w=W)
        self.check(model, "--opset", "17")
        self.assertEqual([value.name for value in onnx.load(self.folder / "out.onnx").graph.input], ["x"])

    def test_what_cannot_be_converted_is_named(self):
        model = parse("g (float[N, 32] x, float[2] s) => (float[?, ?] y) { y = Resize(x, s) }", opset=10)
        model.graph.node[0].name = "enlarge"
        done = self.try_to_simplify(self.save(model), "--opset", "13")
        self.assertEqual(done.returncode, 2)
        self.assertIn("cannot raise Resize 'enlarge' to opset 13: how it rounds depends on its scales", done.stderr)


if __name__ == "__main__":
    unittest.main()
