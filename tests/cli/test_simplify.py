"""gm simplify, and the flags that it shares with gm rewrite."""

import json
import struct
import unittest

import onnx_bytes as onnx
from harness import MODELS, GmTest
from onnx_bytes import field

NORM = b"""dialect onnx(13)
graph(%x: f32["n", 4], const %eps: f32[] = [0.5]):
    %y = Div(%x, Sqrt(Add(ReduceMean(Mul(%x, %x), axes=[-1]), %eps)))
    return (%y)
"""


def with_listed_weight():
    """y = x + -w, where the weight is also an input."""
    weight = field(2, onnx.FLOAT) + field(8, "w") + field(9, struct.pack("<f", 2))
    return onnx.model(
        [onnx.node("Neg", ["w"], "n"), onnx.node("Add", ["x", "n"], "y")],
        weights=[weight],
        inputs=[onnx.scalar("x"), onnx.scalar("w")],
        outputs=[onnx.scalar("y")],
    )


class SimplifyTest(GmTest):
    def summary(self, *words):
        done = self.run_gm(*words, "--dry-run")
        self.assertEqual(done.returncode, 0, done.stderr)
        return [" ".join(line.split()) for line in done.stderr.decode().splitlines()]

    def test_a_second_run_gives_the_same_bytes(self):
        for extension in MODELS:
            self.gm("simplify", f"model{extension}", "-o", f"once{extension}")
            self.gm("simplify", f"once{extension}", "-o", f"twice{extension}")
            self.assertEqual(self.read(f"once{extension}"), self.read(f"twice{extension}"), extension)

    def test_the_summary_says_what_freezing_would_do(self):
        self.write("listed.onnx", with_listed_weight())
        table = ["operator before after", "Add 1 1"]
        self.assertEqual(
            self.summary("simplify", "listed.onnx"), [*table, "Neg 1 1", "total 2 2", "1 more would go with --freeze"]
        )
        self.assertEqual(self.summary("simplify", "listed.onnx", "--freeze"), [*table, "Neg 1 0", "total 2 1"])

    def test_the_summary_says_what_a_later_opset_would_do(self):
        self.write("norm.txt", NORM)
        for command in ("simplify", "rewrite"):
            words = [command, "norm.txt", "--rules", "all"]
            self.assertIn("1 more would fuse with --opset 23", self.summary(*words, "--report", "report.json"))
            self.assertEqual(json.loads(self.read("report.json"))["unlocks"][0]["flag"], "--opset 23")
            self.assertIn(b"RMSNormalization", self.gm(*words, "--opset", "23"))

    def test_sizes_as_people_type_them(self):
        self.write("norm.txt", NORM)
        for flags in (["--shape", "x=3,4"], ["--shape", "x=[3, 4]"], ["--shape", "x=3x4"], ["--dim", "n=3"]):
            self.assertIn(b"%y: f32[3, 4]", self.gm("simplify", "norm.txt", *flags), flags)

    def test_bad_flags_are_named(self):
        self.write("norm.txt", NORM)
        for flags, message in (
            (["--shape", "x=3,5"], "exported for a size of 4"),
            (["--shape", "x=3,four"], "--shape"),
            (["--shape", "x=3,4", "--dim", "n=2"], "n would be 2, not 3"),
            (["--dim", "batch=2"], "they have 'n'"),
            (["--dim", "n=2", "--dim", "n=3"], "two values for n"),
            (["--opset", "12"], "cannot be lowered"),
            (["--skip", "size"], "did you mean 'sizes'?"),
        ):
            self.assert_refused(["simplify", "norm.txt", *flags, "-o", "out.txt"], message)


if __name__ == "__main__":
    unittest.main()
