"""The sets `lower` and `qdq`, judged by PyTorch and ONNX Runtime."""

import collections
import math

import numpy as np
import torch
from many_functions import Many
from onnx_files import needs_onnx, onnx, op_types, unoptimised_session
from rule_case import RuleCase, run_with_audit
from torch import nn
from torch.nn import functional as F
from torch_case import RELEASE, operator_counts

attend = F.scaled_dot_product_attention
FUSED = {
    "gelu": [lambda m, x: F.gelu(x), lambda m, x: F.gelu(x, approximate="tanh")],
    "silu": [lambda m, x: F.silu(x, inplace=True)],
    "hardswish": [lambda m, x: F.hardswish(x * 3)],
    "layer_norm": [
        lambda m, x: F.layer_norm(x * 300, [8], m.w, m.b),
        lambda m, x: F.layer_norm(x.transpose(1, 2), [4, 8]).view(-1),
    ],
    "rms_norm": [lambda m, x: F.rms_norm(x * 300, [8], m.w, 1e-3)],
    "scaled_dot_product_attention": [
        lambda m, x: attend(x[:, :, :5], x.sin(), x.cos(), is_causal=True),
        lambda m, x: attend(x, x.sin(), x.cos(), m.mask, scale=0.7),
        lambda m, x: attend(x, x.sin(), x.cos(), m.future if RELEASE >= (2, 5) else ~m.future),
        lambda m, x: attend(*[x.transpose(1, 2)] * 3).transpose(1, 2).view(-1, 32),
        lambda m, x: attend(x, x[:, :2], x[:, 2:], enable_gqa=True) if RELEASE >= (2, 5) else attend(x, x, x),
    ],
}
OTHERS = {
    "hardsigmoid": lambda m, x: F.hardsigmoid(x * 3),
    "mish": lambda m, x: F.mish(x * 50),
    "leaky_relu": lambda m, x: F.leaky_relu(x, 1.5),
    "relu6": lambda m, x: F.relu6(x * 5),
    "batch_norm": lambda m, x: m.parts["norm"](x),
    "group_norm": lambda m, x: F.group_norm(x, 2, m.w[:4], m.b[:4]),
    "instance_norm": lambda m, x: F.instance_norm(x, weight=m.w[:4], bias=m.b[:4]),
    "linear": lambda m, x: F.linear(x, m.mask, m.b if x.dtype == torch.float32 else None),
    "softmax": lambda m, x: (x * 100).softmax(1),
}
FUSED_FUNCTIONS = [function for functions in FUSED.values() for function in functions]
EVERY_FUNCTION = [*FUSED_FUNCTIONS, *OTHERS.values()]


class PyTorchTest(RuleCase):
    def exported(self, functions, dtype=torch.float32, length=None):
        """Returns the file, an input, and the results for it. `length` makes the second last size dynamic."""
        model, x = Many(functions, dtype, norm=nn.BatchNorm2d(4)), torch.randn(2, 4, 8, 8).to(dtype)
        program = torch.export.export(model, (x,), dynamic_shapes=({2: length} if length else None,))
        torch.export.save(program, self.folder / "model.pt2")
        x = torch.cat([x, -x], 2) if length else x
        return self.folder / "model.pt2", x, model(x)

    def check(self, source, x, wanted, rules):
        """Returns the operator counts of the rewritten program. An in-place call counts as its plain form."""
        loaded = torch.export.load(self.rewritten(source, rules))
        got = run_with_audit(loaded, x)
        tolerance = 2e-5 if x.dtype == torch.float32 else 4e-3
        torch.testing.assert_close(tuple(got), wanted, rtol=tolerance, atol=tolerance)
        return collections.Counter(op.rstrip("_") for op in operator_counts(loaded).elements())

    def test_every_operator_is_lowered(self):
        for dtype in (torch.float32, torch.float16):
            with self.subTest(dtype=dtype):
                counts = self.check(*self.exported(EVERY_FUNCTION, dtype), "lower,lower_softmax")
                self.assertFalse(counts.keys() & {*FUSED, *OTHERS})

    def test_a_dynamic_length(self):
        functions = [lambda m, x: F.group_norm(attend(x, x, x, is_causal=True), 2)]
        counts = self.check(*self.exported(functions, length=torch.export.Dim("length", min=3, max=64)), "lower")
        self.assertFalse(counts.keys() & {"group_norm", *FUSED})

    def test_the_fusions_undo_it(self):
        source, x, wanted = self.exported(FUSED_FUNCTIONS)
        counts = self.check(self.rewritten(source, "lower"), x, wanted, "all")
        self.assertEqual({op: counts[op] for op in FUSED}, {op: len(some) for op, some in FUSED.items()})

    def test_idle_pairs(self):
        import torch.ao.quantization.fx._decomposed  # noqa: F401

        def requantised(x, *tops):
            for top in tops:
                x = torch.ops.quantized_decomposed.quantize_per_tensor(x, 0.01, 3, -127, top, torch.int8)
                x = torch.ops.quantized_decomposed.dequantize_per_tensor(x, 0.01, 3, -127, top, torch.int8)
            return x

        counts = self.check(*self.exported([lambda m, x: requantised(x, 127, 127, 127, 63)]), "qdq")
        self.assertEqual(counts["quantize_per_tensor"], 2)


@needs_onnx
class OnnxRuleCase(RuleCase):
    def save(self, calls, inputs, weights, opset):
        """`calls` has a line of ONNX's text for each node. Results that nothing reads are the outputs."""
        nodes = [onnx.parser.parse_node(call) for call in calls]
        read = {name for node in nodes for name in node.input}
        helper = onnx.helper
        graph = helper.make_graph(
            nodes,
            "test",
            [
                helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(x.dtype), ["n", *x.shape[1:]])
                for name, x in inputs.items()
            ],
            [onnx.ValueInfoProto(name=node.output[0]) for node in nodes if node.output[0] not in read],
            [onnx.numpy_helper.from_array(array, name) for name, array in weights.items() if name in read],
        )
        opsets = [helper.make_opsetid("", opset), helper.make_opsetid("com.microsoft", 1)]
        model = onnx.shape_inference.infer_shapes(helper.make_model(graph, opset_imports=opsets, ir_version=10))
        onnx.save(model, self.folder / "model.onnx")
        return self.folder / "model.onnx"

    def results(self, path, inputs):
        session = unoptimised_session(path)
        return dict(zip((output.name for output in session.get_outputs()), session.run(None, inputs)))

    def check(self, source, rules, inputs, rtol, atol):
        """Returns the rewritten file and its operator counts."""
        wanted, target = self.results(source, inputs), self.rewritten(source, rules)
        results = self.results(target, inputs)
        self.assertEqual(list(results), list(wanted))
        for name, got in results.items():
            self.assertEqual((got.dtype, got.shape), (wanted[name].dtype, wanted[name].shape), name)
            np.testing.assert_allclose(got.astype(float), wanted[name].astype(float), rtol, atol, err_msg=name)
        return target, collections.Counter(op_types(target))


ONNX_CALLS = [
    "Gelu(x)",
    'Gelu<approximate="tanh">(x)',
    "com.microsoft.Gelu(x)",
    "com.microsoft.FastGelu(x, w)",
    "com.microsoft.BiasGelu(x, w)",
    "com.microsoft.QuickGelu(x)",
    "Swish<alpha=1.5>(x)",
    "HardSwish(x)",
    "HardSigmoid(x)",
    "Mish(x)",
    "LeakyRelu<alpha=1.5>(x)",
    "Softmax<axis=1>(x)",
    "LayerNormalization(x, w, w)",
    "LayerNormalization<axis=2>(kv, square)",
    "RMSNormalization<epsilon=0.1>(x, w)",
    "BatchNormalization(x, c, c, c, positive)",
    "GroupNormalization<num_groups=2>(x, c, c)",
    "InstanceNormalization(x, c, c)",
    "Attention(x, x, x)",
    "Attention<is_causal=1>(x, kv, kv)",
    "Attention<is_causal=1, scale=0.2>(x, kv, kv, mask)",
    "Attention(x, kv, kv, shown)",
    "Attention<is_causal=1>(x, kv, kv, blind)",
    "Attention(x, kv, kv, infinite)",
    "Attention<q_num_heads=4, kv_num_heads=2>(flat, narrow, narrow)",
    "RotaryEmbedding(x, cos, sin, positions)",
    "RotaryEmbedding<interleaved=1, num_heads=4>(flat, cos, sin, positions)",
    "RotaryEmbedding<rotary_embedding_dim=4>(x, angles, angles)",
]
F32_CALLS = [
    "Gemm<alpha=0.5, beta=2.0, transB=1>(rows, square, w)",
    "Gemm<transA=1>(rows, rows)",
    'com.microsoft.FusedConv<activation="Relu", pads=[1, 1, 1, 1]>(x, filter, c, x)',
    'com.microsoft.FusedConv<activation="Clip", activation_params=[-1.0, 2.0]>(x, filter)',
    'com.microsoft.FusedConv<activation="HardSigmoid", activation_params=[0.3, 0.4]>(x, filter)',
]


class OnnxLoweringTest(OnnxRuleCase):
    def test_every_operator_is_lowered(self):
        random = np.random.default_rng(0)
        for dtype, calls, tolerance in ((np.float32, ONNX_CALLS + F32_CALLS, 2e-5), (np.float16, ONNX_CALLS, 1e-2)):

            def drawn(dtype=dtype, **shapes):
                return {name: random.normal(0, 1.5, shape).astype(dtype) for name, shape in shapes.items()}

            inputs = drawn(x=(3, 4, 5, 8), kv=(3, 2, 8, 8), flat=(3, 5, 32), narrow=(3, 7, 16), angles=(3, 5, 2))
            inputs |= drawn(rows=(3, 8)) | {"positions": random.integers(0, 9, (3, 5))}
            weights = drawn(w=8, c=4, square=(8, 8), mask=(5, 8), cos=(9, 4), sin=(9, 4), filter=(4, 4, 3, 3))
            weights |= {"positive": abs(weights["c"]), "shown": np.tri(5, 8, 1, bool), "blind": np.tri(5, 8, -1, bool)}
            weights["infinite"] = np.where(weights["blind"], 0, -math.inf).astype(dtype)
            source = self.save([f"y{n} = {call}" for n, call in enumerate(calls)], inputs, weights, 24)
            with self.subTest(dtype=dtype):
                before = set(op_types(source))
                _, counts = self.check(source, "lower,lower_softmax", inputs, tolerance, tolerance)
                self.assertFalse(before & counts.keys())


QUANTISED_CALLS = [
    ("Conv<pads=[1, 1, 1, 1]>(x, filter, bias)", "sy"),
    ("Conv<strides=[2, 2]>(x, coarse)", "sy"),
    ("MatMul(x, columns)", "sy"),
    ("MatMul(x, row)", "sy"),
    ("Gemm(rows, columns, bias)", "sy"),
    ("Add(x, row)", "sy"),
    ("Mul(x, row)", "sy"),
    ("Mul(x, x)", "sy"),
    ("Sigmoid(x)", "sy"),
    ("LeakyRelu<alpha=0.3>(x)", "sy"),
    ("GlobalAveragePool(x)", "sx"),
    ("MaxPool<kernel_shape=[2, 2], pads=[1, 1, 0, 0]>(x)", "sx"),
    ("Resize(x, , twice)", "sx"),
    ("Transpose<perm=[0, 2, 3, 1]>(x)", "sx"),
    ("Concat<axis=1>(x, other)", "sx"),
    ("Flatten(x)", "sx"),
    ("Relu(x)", "sx"),
    ("Identity(x)", "sx"),
]


class OnnxQuantisedTest(OnnxRuleCase):
    def test_to_integers_and_back(self):
        random = np.random.default_rng(0)
        for dtype, zero, opset in ((np.uint8, 120, 13), (np.int8, -8, 21)):

            def drawn(*shape, dtype=dtype, middle=zero):  # Of 7 bits: without VNNI, larger pairs of products saturate.
                return (random.integers(-60, 60, shape) + middle).astype(dtype)

            inputs = {"qx": drawn(3, 4, 6, 6), "qother": drawn(3, 1, 6, 6), "qrows": drawn(3, 6)}
            scales = np.float32([0.011, 0.007, 0.013, 0.005])
            weights = {"sx": np.float32(0.031), "sy": np.float32(0.053), "z": dtype(zero), "qrow": drawn(6)}
            weights |= {"sw": scales, "sb": scales * weights["sx"], "qb": drawn(4, dtype=np.int32) * 20}
            weights |= {"qf": drawn(4, 4, 3, 3, dtype=np.int8, middle=0), "qc": drawn(6, 4, dtype=np.int8, middle=0)}
            weights |= {"twice": np.float32([1, 1, 2, 2]), "one": scales[0]}
            calls = [f"{name} = DequantizeLinear(q{name}, sx, z)" for name in ("x", "other", "rows", "row")]
            calls += ["filter = DequantizeLinear<axis=0>(qf, sw)", "coarse = DequantizeLinear(qf, one)"]
            calls += ["columns = DequantizeLinear(qc, sw)", "bias = DequantizeLinear<axis=0>(qb, sb)"]
            for n, (call, scale) in enumerate(QUANTISED_CALLS):
                calls += [f"f{n} = {call}", f"y{n} = QuantizeLinear(f{n}, {scale}, z)"]
            with self.subTest(dtype=dtype):
                target, counts = self.check(self.save(calls, inputs, weights, opset), "qdq", inputs, 0, 1)
                self.assertFalse(counts.keys() & {"QuantizeLinear", "DequantizeLinear"})
                _, counts = self.check(target, "lower", inputs, 0, 1)
                self.assertEqual([op for op in counts if op.startswith("Q")], ["QuantizeLinear"])
