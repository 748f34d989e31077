"""Small models and a base for the tests that need ONNX. Importing this skips a test file if ONNX is missing."""

import unittest
from pathlib import Path

import numpy as np
from gm_case import GmCase
from onnx_files import WITHOUT_ONNX

try:
    import onnx
    import onnxruntime
    from onnx import TensorProto, helper, numpy_helper
except ImportError as error:
    raise unittest.SkipTest(f"{WITHOUT_ONNX}: {error}") from error

SHIPPED = Path(onnx.__file__).parent / "backend" / "test" / "data"  # The test models that come with the package.
RANDOM = np.random.default_rng(0)
X = RANDOM.standard_normal((2, 32), dtype=np.float32)
W = RANDOM.standard_normal((32, 32), dtype=np.float32)
B = RANDOM.standard_normal((32,), dtype=np.float32)
onnxruntime.set_default_logger_severity(3)


def parse(text, ir=8, opset=16, **weights):
    model = onnx.parser.parse_model(f'<ir_version: {ir}, opset_import: ["" : {opset}, "local" : 1]>\n{text}')
    model.graph.initializer.extend(numpy_helper.from_array(array, name) for name, array in weights.items())
    if ir < 4:
        model.graph.input.extend(
            helper.make_tensor_value_info(name, TensorProto.FLOAT, array.shape) for name, array in weights.items()
        )
    return model


def branches():
    return parse(
        """branches (float[N, 32] x, bool flag) => (float[N, 32] y) {
             n = Neg(x)
             y = If(flag) <then_branch = yes () => (float[N, 32] t) { t = Relu(n) },
                           else_branch = no () => (float[N, 32] t) { u = Add(x, b)  t = Sub(u, n) }>
           }""",
        b=B,
    )


def with_function():
    return parse(
        """calls (float[N, 32] x) => (float[N, 32] y) { y = local.Act <slope = 0.25> (x) }
           <domain: "local", opset_import: ["" : 16]>
           Act <slope> (v) => (r) { l = LeakyRelu <alpha: float = @slope> (v)  n = Neg(l)  r = Relu(n) }"""
    )


class OnnxCase(GmCase):
    def save(self, model, name="in.onnx", **options):
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        onnx.save(model, path, **options)
        return path
