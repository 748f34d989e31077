"""gm run, gm diff --run and gm rewrite --verify."""

import json
import struct
import unittest
import zipfile

from harness import GmTest

SQUARES = b"""dialect onnx(17)
graph(%x: f32["n"]):
    %negative = Neg(%x)
    %y = Mul(%negative, %negative)
    return (%y)
"""


def npy(*numbers):
    header = f"{{'descr': '<f4', 'fortran_order': False, 'shape': ({len(numbers)},), }}".encode()
    return b"\x93NUMPY\1\0" + struct.pack(f"<H{len(header)}s{len(numbers)}f", len(header), header, *numbers)


def numbers_in(content):
    data = content.partition(b"\n")[2]
    return struct.unpack(f"<{len(data) // 4}f", data)


class RunTest(GmTest):
    def setUp(self):
        super().setUp()
        self.write("squares.txt", SQUARES)
        self.write("x.npy", npy(1, -3))

    def test_arrays_go_in_and_out_by_name(self):
        self.gm("run", "squares.txt", "--input", "x=x.npy", "--outputs", "y,negative", "-o", "out.npz")
        with zipfile.ZipFile(self.folder / "out.npz") as archive:
            results = {name: numbers_in(archive.read(name)) for name in archive.namelist()}
        self.assertEqual(list(results.items()), [("y.npy", (1, 9)), ("negative.npy", (-1, 3))])

        with zipfile.ZipFile(self.folder / "in.npz", "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("x.npy", npy(2))
        self.gm("run", "squares.txt", "--inputs", "in.npz", "-o", "y.npy")
        self.assertEqual(numbers_in(self.read("y.npy")), (4,))

    def test_without_a_file_it_prints_statistics(self):
        self.assertRegex(self.gm("run", "squares.txt", "--input", "x=x.npy"), rb"^y\b.*f32\[2\].*1.*9.*5")
        self.assertEqual(
            json.loads(self.gm("run", "squares.txt", "--input", "x=x.npy", "--json")),
            {"outputs": [{"name": "y", "dtype": "f32", "shape": [2], "min": 1, "max": 9, "mean": 5, "nan": 0}]},
        )

    def test_it_says_where_an_input_came_from(self):
        self.assertIn(b"example", self.run_gm("run", "model.pt2").stderr)
        done = self.run_gm("run", "squares.txt", "--dim", "n=6", "--seed", "3")
        self.assertIn(b"random values are used, with --seed 3", done.stderr)
        self.assertIn(b"f32[6]", done.stdout)

    def test_bad_requests_are_refused(self):
        for words, message in [
            (["--input", "z=x.npy"], "no input 'z'"),
            (["--input", "x.npy"], "NAME="),
            (["--input", "x=missing.npy"], "missing.npy"),
            (["--inputs", "x.npy"], "--input NAME=FILE"),
            (["--input", "x=x.npy", "--dim", "n=3"], "cannot take f32[2]"),
            (["--dim", "m=3"], "'m'"),
            (["--outputs", "nothing"], "'nothing'"),
            (["-o", "out.json"], ".npz or .npy"),
            (["--input", "x=x.npy", "-o", "x.npy"], "x.npy"),
            (["--dim", "n=1000000000000"], "--max-memory"),
        ]:
            with self.subTest(words=words):
                self.assert_refused(["run", "squares.txt", *words], message)
        self.assert_refused(["run", "model.tnnproto"], "a .tnnproto holds no weights")

    def test_diff_compares_the_numbers(self):
        self.gm("rewrite", "model.pt2", "--rules", "all", "-o", "fused.pt2")
        self.gm("diff", "--run", "model.pt2", "fused.pt2")
        self.write("other.txt", SQUARES.replace(b"Neg", b"Relu"))
        done = self.run_gm("diff", "--run", "squares.txt", "other.txt", "--input", "x=x.npy", "--json")
        self.assertEqual(done.returncode, 1)
        report = json.loads(done.stdout)
        self.assertEqual((report["same"], report["outputs"][0]["largest_error"]), (False, 9))
        self.assertEqual(report["first_difference"]["name"], "negative")

    def test_diff_compares_what_is_left_in_an_input(self):
        model = b"dialect aten\ngraph(%x: f32[2], %state: f32[2]):\n %s = aten.add_(%state, 1)\n return (aten.neg(%x))"
        self.write("one.txt", model)
        self.write("two.txt", model.replace(b"1)", b"2)"))
        done = self.run_gm("diff", "--run", "one.txt", "two.txt", "--json")
        self.assertEqual([output["same"] for output in json.loads(done.stdout)["outputs"]], [True, False])

    def with_second_program(self, name, second):
        """Writes model.pt2 under `name`, with the graph of the file `second` as a further program."""
        with zipfile.ZipFile(self.folder / "model.pt2") as first, zipfile.ZipFile(self.folder / name, "w") as both:
            for entry in first.namelist():
                both.writestr(entry, first.read(entry))
            with zipfile.ZipFile(self.folder / second) as other:
                for entry in other.namelist():
                    folder, file = entry.rsplit("/", 1)
                    if file.startswith(("model.", "model_")):
                        both.writestr(f"{folder}/{file.replace('model', 'second', 1)}", other.read(entry))
        return name

    def test_diff_compares_every_program(self):
        self.gm("edit", "model.pt2", "--bypass", "relu", "-o", "changed.pt2")
        right = self.with_second_program("right.pt2", "model.pt2")
        wrong = self.with_second_program("wrong.pt2", "changed.pt2")
        self.gm("diff", "--run", right, right)
        done = self.run_gm("diff", "--run", right, wrong, "--json")
        outputs = json.loads(done.stdout)["outputs"]
        self.assertEqual(done.returncode, 1, done.stderr)
        self.assertEqual([output["same"] for output in outputs], [True, False])
        self.assertTrue(outputs[1]["name"].startswith("second/"))
        done = self.run_gm("diff", "--run", right, wrong, "--outputs", "relu_1")
        self.assertIn(b"'second' is left out", done.stderr)
        self.assertIn(b"'second' is left out", self.run_gm("diff", right, wrong).stderr)
        self.assertIn(b"only the second model has it", self.run_gm("diff", "--run", "model.pt2", right).stdout)

    def test_diff_warns_of_an_output_without_numbers(self):
        self.write("nan.txt", SQUARES.replace(b"Neg(%x)", b"Log(Neg(Exp(%x)))"))
        self.assertIn(b"'y' is all NaN", self.run_gm("diff", "--run", "nan.txt", "nan.txt").stderr)


class VerifyTest(GmTest):
    def rewrite_to(self, replacement):
        self.write("squares.txt", SQUARES)
        self.write(
            "rule.txt", b"rule square\ngraph(%x):\n %n = Neg(%x)\n return (Mul(%n, %n))\nreplace: return " + replacement
        )
        return self.run_gm(
            "rewrite", "squares.txt", "--pattern", "rule.txt", "--verify", "-o", "out.txt", "--report", "report.json"
        )

    def test_a_true_rule_is_counted(self):
        done = self.rewrite_to(b"(Mul(%x, %x))")
        self.assertEqual(done.returncode, 0)
        self.assertIn(b"verified: 1 of 1", done.stderr)
        self.assertEqual(
            json.loads(self.read("report.json"))["verification"], {"verified": 1, "trials": 1, "unverified": []}
        )

    def test_a_false_rule_gives_status_1_and_no_model(self):
        done = self.rewrite_to(b"(Abs(%x))")
        self.assertEqual(done.returncode, 1)
        self.assertRegex(done.stderr, rb"square.* is wrong at 'y'.*by up to")
        self.assertNotIn("out.txt", self.files())

    def test_what_cannot_be_evaluated_is_named(self):
        done = self.rewrite_to(b"(acme.Square(%x))")
        self.assertEqual(done.returncode, 0)
        self.assertIn(b"verified: 0 of 1", done.stderr)
        self.assertIn(b"acme.Square", done.stderr)
        self.assertEqual(json.loads(self.read("report.json"))["verification"]["unverified"][0]["node"], "y")


if __name__ == "__main__":
    unittest.main()
