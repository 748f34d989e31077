"""Small inputs that ask for too much. Each is refused, or answered, without the work that it asks for."""

import unittest

import onnx_bytes as onnx
from harness import GmTest


def doubling_functions(depth):
    """An ONNX model in which each function calls the one below it twice."""

    def call(level, operand, result):
        if level < 0:
            return onnx.node("Sin", [operand], result)
        return onnx.node(f"F{level}", [operand], result, domain="f")

    own_opset = onnx.opset(1, "f")
    functions = []
    for level in range(depth + 1):
        body = [call(level - 1, "a", "t"), call(level - 1, "t", "b")]
        functions.append(onnx.function(f"F{level}", "f", "a", "b", body, [onnx.opset(17), own_opset]))
    return onnx.model(
        [call(depth, "x", "y")],
        inputs=[onnx.scalar("x")],
        outputs=[onnx.scalar("y")],
        opsets=[own_opset],
        functions=functions,
    )


def repeating(number):
    """A TensorFlow graph whose constant of 4 TB is one number over and over."""
    return f"""
        node {{ name: "c" op: "Const" attr {{ key: "dtype" value {{ type: DT_FLOAT }} }}
               attr {{ key: "value" value {{ tensor {{
                 dtype: DT_FLOAT tensor_shape {{ dim {{ size: 1000000 }} dim {{ size: 1000000 }} }} float_val: {number}
               }} }} }} }}
        node {{ name: "y" op: "Relu" input: "c" attr {{ key: "T" value {{ type: DT_FLOAT }} }} }}
    """.encode()


class LimitsTest(GmTest):
    def test_functions_that_double_at_each_level(self):
        self.write("few.onnx", doubling_functions(3))
        self.assertEqual(self.gm("simplify", "few.onnx", "--inline").count(b"Sin("), 16)
        self.write("many.onnx", doubling_functions(40))
        self.assert_refused(["simplify", "many.onnx", "--inline"], "would make more than 4000000 nodes")
        self.assert_refused(["run", "many.onnx"], "--max-steps raises it")

    def test_a_constant_that_repeats_one_number_is_never_expanded(self):
        self.write("ones.pbtxt", repeating(1))
        self.write("twos.pbtxt", repeating(2))
        self.assertEqual(self.gm("diff", "ones.pbtxt", "ones.pbtxt"), b"no differences\n")
        self.assertIn(b"has other numbers", self.run_gm("diff", "ones.pbtxt", "twos.pbtxt").stdout)
        self.assert_refused(["convert", "ones.pbtxt", "-o", "weights.npz"], "would expand to more than 256 MB")
        done = self.run_gm("simplify", "ones.pbtxt", "--explain")
        self.assertIn(b"would grow the weights by more than 1 MB", done.stderr)

    def test_a_npy_for_two_outputs_is_refused_before_the_run(self):
        self.write("two.txt", b"graph(%x: f32[2]):\n %a: f32[2] = Odd(%x)\n return (%a, %x)")
        self.assert_refused(["run", "two.txt", "-o", "out.npy"], "a .npy holds one array, not 2")
        self.assert_refused(["run", "two.txt", "--outputs", "a,x", "-o", "out.npy"], "a .npy holds one array, not 2")
        self.assert_refused(["run", "two.txt", "--outputs", "a", "-o", "out.npy"], "does not know this operator")


if __name__ == "__main__":
    unittest.main()
