"""The sets `lower` and `qdq`, in the interpreter."""

import numpy as np
from judging import Case, results_of

from building import Subgraph, normal, packed, schema, table  # isort: skip

ACTIVATION = schema.ActivationFunctionType
IMAGE = (1, 6, 6, 4)
WINDOW = {"strideW": 1, "strideH": 1}


class Lowering(Case):
    def test_floats(self):
        graph = Subgraph()
        x, kernel = graph.input("x", IMAGE), graph.weight("w", normal(4, 3, 3, 4))
        clamped = table("Conv2DOptions", **WINDOW, fusedActivationFunction=ACTIVATION.RELU6)
        calls = [
            ("GELU", [x], table("GeluOptions")),
            ("GELU", [x], table("GeluOptions", approximate=True)),
            ("HARD_SWISH", [x], None),
            ("LEAKY_RELU", [x], table("LeakyReluOptions", alpha=1.5)),
            ("SOFTMAX", [x], table("SoftmaxOptions", beta=2.0)),
            ("CONV_2D", [x, kernel, graph.weight("b", normal(4))], clamped),
            ("ADD", [x, x], table("AddOptions", fusedActivationFunction=ACTIVATION.RELU_N1_TO_1)),
        ]
        results = [
            graph.call(op, operands, graph.tensor(f"y{n}", IMAGE), options)
            for n, (op, operands, options) in enumerate(calls)
        ]
        source = self.save(packed(graph.returning(*results)))
        left = self.check("rewrite", source, "--rules", "lower,lower_softmax", "--verify", tolerance=1e-6)
        self.assertFalse(left.keys() & {"GELU", "HARD_SWISH", "LEAKY_RELU", "SOFTMAX", "RELU6"})
        self.assertEqual(left["RELU_N1_TO_1"], 1)

    def test_integers(self):
        graph = Subgraph()

        def dequantised(q, shape):
            return graph.call("DEQUANTIZE", [q], graph.tensor(f"float{q}", shape))

        def kernel(*shape, scale, axis=0):
            q = graph.weight(f"w{shape}", (normal(*shape) * 60).astype(np.int8), scale=scale)
            graph.table.tensors[q].quantization.quantizedDimension = axis
            return dequantised(q, shape)

        x = dequantised(graph.input("x", IMAGE, "INT8", 0.031, -3), IMAGE)
        other = dequantised(graph.input("other", IMAGE, "INT8", 0.017, 5), IMAGE)
        bias, scales = graph.weight("b", normal(4)), [0.003, 0.002, 0.005, 0.001]
        clamped = table("Conv2DOptions", **WINDOW, fusedActivationFunction=ACTIVATION.RELU)
        depthwise = table("DepthwiseConv2DOptions", **WINDOW, depthMultiplier=1)
        dense = table("FullyConnectedOptions", keepNumDims=True)
        pool = table("Pool2DOptions", **WINDOW, filterWidth=3, filterHeight=3)
        calls = [
            ("CONV_2D", [x, kernel(4, 3, 3, 4, scale=scales), bias], clamped, 0.02, 7),
            ("DEPTHWISE_CONV_2D", [x, kernel(1, 3, 3, 4, scale=scales, axis=3), bias], depthwise, 0.02, 7),
            ("FULLY_CONNECTED", [x, kernel(4, 4, scale=0.004), -1], dense, 0.02, 7),
            ("ADD", [x, other], table("AddOptions"), 0.04, 0),
            ("SUB", [x, other], table("SubOptions"), 0.04, 0),
            ("MUL", [x, other], table("MulOptions"), 0.04, 0),
            ("MAX_POOL_2D", [x], pool, 0.031, -3),
            ("AVERAGE_POOL_2D", [x], pool, 0.031, -3),
            ("TRANSPOSE", [x, graph.weight("order", np.int32([0, 2, 1, 3]))], None, 0.031, -3),
            ("LOGISTIC", [x], None, 1 / 256, -128),
            ("TANH", [x], None, 1 / 128, 0),
        ]
        results = []
        for n, (op, operands, options, scale, zero) in enumerate(calls):
            real = graph.call(op, operands, graph.tensor(f"real{n}", IMAGE), options)
            results.append(graph.call("QUANTIZE", [real], graph.tensor(f"y{n}", IMAGE, "INT8", scale, zero)))
        source = self.save(packed(graph.returning(*results)))
        target = self.edited("rewrite", source, "--rules", "qdq")
        self.assertFalse(self.operators_of(target).keys() & {"QUANTIZE", "DEQUANTIZE"})
        got = results_of(target)
        for key, wanted in results_of(source).items():
            np.testing.assert_allclose(got[key].astype(int), wanted, atol=1, err_msg=str(key))
