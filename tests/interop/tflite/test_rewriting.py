"""Rewritten and simplified models, in the interpreter."""

import json

import numpy as np
from judging import DETECTOR, FIXTURES, Case, invoke, results_of, tf

import make  # isort: skip
from building import Subgraph, converted, normal, packed, parsed, schema, table, to_int8  # isort: skip

ACTIVATION = schema.ActivationFunctionType


def unfused_layers(activation):
    """Each operator that the set `tflite` fuses into, with `activation` after it."""
    graph = Subgraph()
    x, volume = graph.input("x", [1, 4, 4, 2]), graph.input("volume", [1, 2, 2, 2, 2])
    window, bias = {"strideW": 1, "strideH": 1}, graph.weight("bias", normal(2))
    pool, cube = (
        table("Pool2DOptions", filterWidth=2, filterHeight=2, **window),
        table("Conv3DOptions", strideD=1, **window),
    )
    filters, cubes = graph.weight("filters", normal(2, 3, 3, 2) * 4), graph.weight("cubes", normal(1, 1, 1, 2, 2) * 8)
    calls = {
        **{op: ([x, graph.weight(op, normal(2) * 8)], None) for op in ("ADD", "SUB", "MUL", "DIV")},
        **{op: ([x], pool) for op in ("AVERAGE_POOL_2D", "MAX_POOL_2D", "L2_POOL_2D")},
        "CONV_2D": ([x, filters, bias], table("Conv2DOptions", **window)),
        "DEPTHWISE_CONV_2D": (
            [x, graph.weight("slices", normal(1, 3, 3, 2) * 4), bias],
            table("DepthwiseConv2DOptions", depthMultiplier=1, **window),
        ),
        "TRANSPOSE_CONV": (
            [graph.weight("sizes", np.int32([1, 4, 4, 2])), filters, x],
            table("TransposeConvOptions", **window),
        ),
        "FULLY_CONNECTED": (
            [x, graph.weight("matrix", normal(2, 2) * 8), -1],
            table("FullyConnectedOptions", keepNumDims=True),
        ),
        "CONV_3D": ([volume, cubes], cube),
        "CONV_3D_TRANSPOSE": ([graph.weight("cube_sizes", np.int32([1, 2, 2, 2, 2])), cubes, volume], cube),
    }
    outputs = []
    for op, (operands, options) in calls.items():
        shape = [1, 2, 2, 2, 2] if "3D" in op else [1, 4, 4, 2]
        y = graph.call(op, operands, graph.tensor(f"{op}/result", shape), options)
        outputs.append(graph.call(activation, [y], graph.tensor(f"{op}/activated", shape)))
    return packed(graph.returning(*outputs))


def gelu_of(x):
    return 0.5 * x * (1 + tf.tanh(0.7978845608 * (x + 0.044715 * x * x * x)))


class Rewriting(Case):
    def test_activations_fuse_where_they_are_honoured(self):
        for activation in ("RELU", "RELU6", "RELU_N1_TO_1", "TANH"):
            with self.subTest(activation):
                left = self.check(
                    "rewrite", self.save(unfused_layers(activation)), "--rules", "tflite", "--verify", tolerance=0
                )
                self.assertEqual(left[activation], 13 if activation == "TANH" else 0)

    def test_a_batch_normalisation_folds_into_each_layer(self):
        model = parsed(unfused_layers("MUL"))
        graph = Subgraph(model)
        model.subgraphs.pop()
        graph.table = model.subgraphs[0]
        for op in graph.table.operators[1::2]:
            op.inputs = [op.inputs[0], graph.weight("scale", normal(2, seed=1))]
        relu = table("AddOptions", fusedActivationFunction=ACTIVATION.RELU)
        shifted = [
            graph.call(
                "ADD",
                [y, graph.weight("shift", normal(2, seed=2))],
                graph.tensor(f"shifted_{y}", graph.table.tensors[y].shape),
                relu,
            )
            for y in graph.table.outputs
        ]
        left = self.check(
            "rewrite",
            self.save(packed(graph.returning(*shifted))),
            "--rules",
            "fold_batch_norm",
            "--verify",
            tolerance=1e-4,
        )
        kept = 1 + 13 - 4  # One is among the 13 layers itself, and 4 of those take the scale and the shift in.
        self.assertEqual((left["MUL"], left["ADD"]), (kept, kept))

    def test_gelu_and_hardswish_fuse_in_floats_only(self):
        def activations(x):
            return [gelu_of(x), tf.minimum(tf.nn.relu(3 + x), 6.0) / 6 * x]

        signature = {"main": (activations, tf.TensorSpec([2, 8], name="x"))}
        self.assertEqual(
            self.check("rewrite", self.save(converted(signature)), "--rules", "all", "--verify"),
            {"GELU": 1, "HARD_SWISH": 1},
        )
        quantised = self.save(converted(signature, to_int8([2, 8])))
        self.assertTrue(
            self.edited("rewrite", quantised, "--rules", "all,algebra,tflite").read_bytes() == quantised.read_bytes()
        )

    def test_gelu_fuses_around_a_flex_operator(self):
        def allow_flex(converter):
            converter.target_spec.supported_ops = [tf.lite.OpsSet.TFLITE_BUILTINS, tf.lite.OpsSet.SELECT_TF_OPS]

        function = {"main": (lambda x: x * ((tf.math.erf(x / 2**0.5) + 1) / 2), tf.TensorSpec([None, 8], name="x"))}
        source = self.save(converted(function, allow_flex))
        self.assertEqual(self.operators_of(source)["FlexErf"], 1)
        self.assertEqual(self.check("rewrite", source, "--rules", "gelu"), {"GELU": 1})

    def test_a_rule_can_call_a_custom_kernel_of_the_interpreter(self):
        rule = """graph(%boxes, %scores, %anchors):
            %a, %b, %c, %d = TFLite_Detection_PostProcess(%boxes, %scores, %anchors, ...options)
            return (%a, %b, %c, %d)
        replace:
            %a, %b, %c, %d = TFLite_Detection_PostProcess(%boxes, %scores, %anchors, ...options, max_detections=2)
            return (%a, %b, %c, %d)"""
        target = self.edited("rewrite", DETECTOR, "--pattern", self.save(rule, "fewer.txt"))
        self.assertIn((1, 2, 4), [array.shape for array in results_of(target).values()])

    def test_a_rule_quantises_a_weight(self):
        rule = """graph(%x):
            return (FULLY_CONNECTED(%x, $w, $b?, ...options))
        replace:
            $scale = max(abs($w), [1]) / 127
            $q: like($w, i8){scale=$scale, axis=0} = cast(round($w / reshape($scale, [-1, 1])), i8)
            return (FULLY_CONNECTED(%x, $q, $b, ...options))"""
        self.check(
            "rewrite", FIXTURES / "payloads.tflite", "--pattern", self.save(rule, "quantise.txt"), tolerance=0.05
        )
        model = parsed((self.folder / "out.tflite").read_bytes())
        self.assertIn(schema.TensorType.INT8, [tensor.type for tensor in model.subgraphs[0].tensors])
        self.assertEqual(max(code.version for code in model.operatorCodes), 12)

    def test_each_quantised_call_can_be_made_anew(self):
        ops = "{QUANTIZE, CONV_2D, MEAN, FULLY_CONNECTED, SOFTMAX, DEQUANTIZE}"
        rule = f"graph(%all):\n return ({ops}@call(%all..., ...rest))\nreplace:\n return (@call(%all..., ...rest))"
        source = FIXTURES / "quantised.tflite"
        self.check("rewrite", source, "--pattern", self.save(rule, "anew.txt"), "--expect", "anew=7", tolerance=0)
        before, after = (
            {(code.builtinCode, code.version) for code in parsed(path.read_bytes()).operatorCodes}
            for path in (source, self.folder / "out.tflite")
        )
        self.assertEqual(after, before)

    def test_the_placeholders_of_an_old_converter_are_no_sizes(self):
        def masked_mean(x):
            return tf.reduce_mean(tf.boolean_mask(x, x > 0)) * tf.cast(tf.shape(tf.where(x > 0))[0], tf.float32)

        def growing(x):
            invariants = (tf.TensorShape([]), tf.TensorShape([None]))
            grown = tf.while_loop(
                lambda n, _: n < 2, lambda n, y: (n + 1, tf.concat([y, x], 0)), (0, x[:1]), invariants
            )
            return x * tf.cast(tf.shape(grown[1])[0], tf.float32)

        for function, has_rank in [(masked_mean, False), (masked_mean, True), (growing, False)]:
            model = parsed(converted({"f": (function, tf.TensorSpec([16]))}))
            for tensor in (tensor for graph in model.subgraphs for tensor in graph.tensors):
                tensor.shapeSignature, tensor.hasRank = None, has_rank
            self.assertIn("SHAPE", self.check("simplify", self.save(packed(model))))

    def test_freezing_takes_the_variables_that_nothing_updates(self):
        module = tf.Module()
        module.gain, module.total = tf.Variable(normal(3), name="gain"), tf.Variable(normal(3, seed=1), name="total")
        spec = tf.TensorSpec([3], name="x")
        functions = {
            "add": (lambda x: {"y": module.total.assign_add(x * module.gain)}, spec),
            "set": (lambda x: {"y": module.gain.assign(x) + 0}, spec),
        }
        both = self.save(converted(functions, module=module), "both.tflite")
        self.assertEqual(self.check("simplify", both, "--freeze")["ASSIGN_VARIABLE"], 4)
        (output,) = json.loads(self.gm("info", both, "--json").stdout)["outputs"]
        one = self.edited("extract", both, "--end", output["name"]).rename(self.folder / "one.tflite")
        self.assertEqual(self.check("simplify", one, "--freeze")["ASSIGN_VARIABLE"], 2)

    def test_fields_of_a_newer_schema_survive_an_edit(self):
        source = self.save(make.newer(with_new_operator=False))
        rule = self.save("graph(%x):\n return (SIN(%x))\nreplace:\n return (COS(SUB(%x, pi / 2)))", "cos.txt")
        self.assertEqual(self.check("rewrite", source, "--pattern", rule)["COS"], 1)
        model = schema.Model.GetRootAs((self.folder / "out.tflite").read_bytes())
        options = model.Subgraphs(0).Operators(2).BuiltinOptions()
        self.assertEqual(options.String(options.Pos + options.Offset(4 + 2 * 23)), b"from the future")


class LargeModels(Case):
    def test_a_model_beyond_two_gigabytes_is_edited(self):
        """Its table is a hole in the file, but for the last row."""
        rows, start = 2**27 + 1, 4096
        graph = Subgraph()
        graph.model.buffers.append(table("Buffer", offset=start, size=rows * 16))
        found = graph.call(
            "GATHER",
            [graph.tensor("table", [rows, 4], buffer=1), graph.input("rows", [2], "INT32")],
            graph.tensor("found", [2, 4]),
        )
        source = self.save(packed(graph.returning(graph.call("NEG", [found], graph.tensor("y", [2, 4])))))
        with source.open("r+b") as file:
            file.seek(start + (rows - 1) * 16)
            file.write(np.float32([1, 2, 3, 4]).tobytes())
        rule = self.save("graph(%x):\n return (NEG(%x))\nreplace:\n return (MUL(%x, -2.0))", "double.txt")
        got = invoke(
            tf.lite.Interpreter(str(self.edited("rewrite", source, "--pattern", rule))),
            {"rows": np.int32([0, rows - 1])},
        )
        self.assert_same(got, {0: np.float32([[0, 0, 0, 0], [-2, -4, -6, -8]])})
