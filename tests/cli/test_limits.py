"""Small inputs that ask for too much. Each is refused, or answered, without the work that it asks for."""

import unittest

from harness import GmTest, field


def doubling_functions(depth):
    """An ONNX model in which each function calls the one below it twice."""

    def call(level, operand, result):
        operator = field(4, b"F%d" % level) + field(7, b"f") if level >= 0 else field(4, b"Sin")
        return field(1, operand) + field(2, result) + operator

    def declaration(name):
        return field(1, name) + field(2, field(1, b"\x08\x01" + field(2, b"")))

    opsets = [b"\x10\x11", field(1, b"f") + b"\x10\x01"]
    graph = field(1, call(depth, b"x", b"y")) + field(11, declaration(b"x")) + field(12, declaration(b"y"))
    model = b"\x08\x08" + field(7, graph) + b"".join(field(8, opset) for opset in opsets)
    for level in range(depth + 1):
        function = field(1, b"F%d" % level) + field(4, b"a") + field(5, b"b") + field(10, b"f")
        function += field(7, call(level - 1, b"a", b"t")) + field(7, call(level - 1, b"t", b"b"))
        function += b"".join(field(9, opset) for opset in opsets)
        model += b"\xca\x01" + bytes([len(function)]) + function
    return model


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

    def test_one_array_cannot_hold_two_outputs_whatever_the_run_would_give(self):
        self.write("two.txt", b"graph(%x: f32[2]):\n %a: f32[2] = Odd(%x)\n return (%a, %x)")
        self.assert_refused(["run", "two.txt", "-o", "out.npy"], "a .npy holds one array, not 2")
        self.assert_refused(["run", "two.txt", "--outputs", "a,x", "-o", "out.npy"], "a .npy holds one array, not 2")
        self.assert_refused(["run", "two.txt", "--outputs", "a", "-o", "out.npy"], "does not know this operator")


if __name__ == "__main__":
    unittest.main()
