"""The files beside a model, what an output may replace, and dry runs."""

import os
import re
import subprocess
import unittest

import onnx_bytes as onnx
from harness import GM, MODELS, GmTest
from onnx_bytes import field

RULE = b"graph(%x):\n    return (Relu(%x))\nreplace:\n    return (Abs(%x))\n"
REWRITE = ["rewrite", "big.onnx", "--pattern", "rule.txt"]


def with_data_file():
    """y = Relu(w), where w is one float in w.bin."""
    dims_and_dtype = field(1, 1) + field(2, onnx.FLOAT)
    location = field(13, field(1, "location") + field(2, "w.bin"))
    is_external = field(14, 1)
    weight = dims_and_dtype + field(8, "w") + location + is_external
    return onnx.model([onnx.node("Relu", ["w"], "y")], weights=[weight], outputs=[onnx.untyped("y")])


def merge(node, output):
    return ["merge", "model.pt2", "--start", node, "--end", node, "--op", "block", "-o", output]


class FilesTest(GmTest):
    def setUp(self):
        super().setUp()
        self.write("big.onnx", with_data_file())
        self.write("w.bin", b"\0\0\x80\x3f")
        self.write("rule.txt", RULE)

    def link(self, name, target):
        (self.folder / name).parent.mkdir(exist_ok=True)
        (self.folder / name).symlink_to(target)
        return name

    def tree(self):
        return {path: path.is_file() and path.read_bytes() for path in self.folder.rglob("*")}

    def assert_fails_cleanly(self, words, message, **options):
        """Like assert_refused, but it also watches the folders below, and allows other lines beside the error."""
        before = self.tree()
        done = self.run_gm(*words, **options)
        self.assertEqual(done.returncode, 2, done.stderr)
        self.assertIn(message, done.stderr.decode())
        self.assertEqual(self.tree(), before)


class Overwriting(FilesTest):
    def test_no_output_replaces_an_input(self):
        for name in ("big.onnx", "w.bin", "rule.txt"):
            os.link(self.folder / name, self.folder / f"{name}.hard")
            self.link(f"{name}.diff/after.json", f"../{name}")
            for path in (f"./{name}", self.link(f"{name}.link", name), f"{name}.hard"):
                self.assert_fails_cleanly([*REWRITE, "--report", path], "which is an input")
                self.assert_fails_cleanly([*REWRITE, "--to", "json", "-o", path], "which is an input")
            self.assert_fails_cleanly([*REWRITE, "--diff", f"{name}.diff"], "which is an input")

    def test_every_command_spares_its_inputs(self):
        self.write("pattern.txt", b"Relu\n")
        self.write("plugin.json", b'{"op_type": "Block", "start_nodes": ["y"], "end_nodes": ["y"]}')
        for words in (
            ["convert", "big.onnx", "--to", "onnx", "-o", "w.bin"],
            ["extract", "big.onnx", "--end", "y", "--to", "txt", "-o", "w.bin"],
            ["match", "big.onnx", "--pattern", "pattern.txt", "--to", "dot", "-o", "pattern.txt"],
            ["merge", "big.onnx", "--pattern", "pattern.txt", "-o", "pattern.txt"],
            ["merge", "big.onnx", "--plugin", "plugin.json", "-o", "plugin.json"],
            ["convert", "model.tnnproto", "--to", "tnnproto", "-o", self.write("model.tnnmodel", b"weights")],
        ):
            self.assert_fails_cleanly(words, "which is an input")

    def test_the_files_behind_standard_streams_count(self):
        with (self.folder / "model.onnx").open("rb") as model:
            words = ["rewrite", "--pattern", "rule.txt", "--report", "model.onnx"]
            self.assert_fails_cleanly(words, "which is an input", stdin=model)
        with (self.folder / "log").open("wb") as log:
            self.assert_fails_cleanly([*REWRITE, "--report", "log"], "which is another output", stdout=log)

    def test_the_data_of_a_model_on_standard_input_counts(self):
        with (self.folder / "big.onnx").open("rb") as model:
            self.assert_fails_cleanly(["convert", "--to", "txt", "-o", "w.bin"], "which is an input", stdin=model)

    def test_no_output_replaces_another(self):
        (self.folder / "out").mkdir()
        for flags in (
            ["--diff", "diff", "-o", "diff/after.json"],
            ["--diff", "diff", "--report", "diff/mapping.json"],
            ["--diff", "diff", "--report", "diff"],
            ["-o", "out/big.onnx", "--report", "out/w.bin"],
            ["-o", "fresh.onnx", "--report", self.link("dangling", "fresh.onnx")],
        ):
            self.assert_fails_cleanly([*REWRITE, *flags], "which is another output")

    def test_a_model_may_replace_its_input(self):
        self.gm(*REWRITE, "-o", self.link("latest.onnx", "big.onnx"), "--report", "report.json")
        self.assertIn(b"Abs", self.read("big.onnx"))
        self.assertEqual([name for name in self.files() if name.endswith(".data")], [])

    def test_a_failure_leaves_no_folder_behind(self):
        self.assert_fails_cleanly([*REWRITE, "--diff", "a/b", "--report", "a/r.json", "--to", "onnx"], "external data")


class DataFiles(FilesTest):
    def setUp(self):
        super().setUp()
        for folder in ("in", "out"):
            (self.folder / folder).mkdir()
        self.write("in/big.onnx", with_data_file())
        self.write("in/w.bin", b"mine")

    def test_a_file_on_standard_input_has_its_data_beside_it(self):
        with (self.folder / "in/big.onnx").open("rb") as model:
            self.gm("convert", "-o", "out/big.onnx", stdin=model)
        self.assertEqual(self.read("out/w.bin"), b"mine")

    def test_a_pipe_says_where_it_takes_its_data_from(self):
        done = self.run_gm("convert", "-o", "out/big.onnx", input=with_data_file())
        self.assertIn(b"data files are taken from the current one", done.stderr)
        self.assertEqual(self.read("out/w.bin"), self.read("w.bin"))

    def test_a_private_model_shares_no_readable_copy(self):
        for name, mode in [("public", 0o644), ("private", 0o600)]:
            (self.folder / self.write(f"out/{name}.onnx", b"")).chmod(mode)
            self.gm("convert", "in/big.onnx", "-o", f"out/{name}.onnx")
        self.assertIn(b"private.onnx.data", self.read("out/private.onnx"))
        self.assertEqual((self.folder / "out/private.onnx.data").stat().st_mode & 0o777, 0o600)
        self.assertEqual((self.folder / "out/w.bin").stat().st_mode & 0o777, 0o644)


class OperatorModules(FilesTest):
    def assert_paired(self, archive, module):
        (overload,) = set(re.findall(rb"block\.(body_[0-9a-f]+)", self.read(archive)))
        self.assertIn(overload, self.read(module))

    def test_archives_of_one_stem_share_a_module(self):
        self.gm(*merge("conv2d", "a.pt2"))
        self.gm(*merge("conv2d_1", "a.bin"), "--to", "pt2")
        self.assert_paired("a.pt2", "a_ops.py")
        self.assert_paired("a.bin", "a_ops.py")

    def test_a_module_keeps_nothing_of_the_archive_that_is_replaced(self):
        self.gm(*merge("conv2d", "a.pt2"))
        for output in ("a.pt2", "b.pt2"):
            self.gm(*merge("conv2d_1", output))
        self.assertEqual(self.read("a_ops.py"), self.read("b_ops.py"))

    def test_runs_at_once_leave_pairs(self):
        # Both write one archive, or each its own with one stem. Each race is run again over what it left.
        for stem, second_extension in (("a", "pt2"), ("b", "pt2"), ("c", "bin")):
            outputs = [f"{stem}.pt2", f"{stem}.{second_extension}"]
            commands = [[GM, *merge(*words), "--to", "pt2", "-q"] for words in zip(["conv2d", "conv2d_1"], outputs)]
            for _ in range(2):
                runs = [subprocess.Popen(command, cwd=self.folder) for command in commands]
                self.assertEqual([run.wait() for run in runs], [0, 0])
                for output in outputs:
                    self.assert_paired(output, f"{stem}_ops.py")

    def test_the_module_follows_a_link_and_is_as_private_as_the_archive(self):
        self.gm(*merge("conv2d", "real.pt2"))
        (self.folder / "real.pt2").chmod(0o600)
        self.gm(*merge("conv2d_1", self.link("links/latest.pt2", "../real.pt2")))
        for module in ("real_ops.py", "links/latest_ops.py"):
            self.assert_paired("real.pt2", module)
            self.assertEqual((self.folder / module).stat().st_mode & 0o777, 0o600)

    def test_the_module_of_the_input_survives(self):
        self.gm(*merge("conv2d", "a.pt2"))
        self.assert_fails_cleanly(["rewrite", "a.pt2", "--rules", "all", "--report", "a_ops.py"], "which is an input")
        self.link("b_ops.py", "a_ops.py")
        self.gm(*merge("conv2d_1", "b.pt2"))
        self.gm("convert", "a.pt2", "-o", "a.pt2")
        self.assert_paired("a.pt2", "a_ops.py")

    def test_a_module_that_cannot_be_written_stops_the_archive(self):
        (self.folder / "a_ops.py").mkdir()
        self.assert_fails_cleanly(merge("conv2d", "a.pt2"), "a_ops.py: cannot write")


class DryRuns(FilesTest):
    def assert_both_fail(self, words, message):
        for last in ([], ["--dry-run"]):
            self.assert_fails_cleanly([*words, *last], message)

    def test_fails_for_the_place_as_a_write_does(self):
        (self.folder / "folder.onnx").mkdir()
        for words in (
            REWRITE,
            ["merge", "big.onnx", "--start", "y", "--end", "y", "--op", "Block"],
            ["extract", "big.onnx", "--end", "y"],
        ):
            self.assert_both_fail([*words, "-o", "missing/out.txt"], "No such file")
            self.assert_both_fail([*words, "-o", "folder.onnx"], "Is a directory")
            self.assert_both_fail([*words, "-o", "w.bin", "--to", "txt"], "which is an input")

    def test_fails_for_the_files_beside_the_model(self):
        self.assert_both_fail([*REWRITE, "--to", "onnx"], "must be written to a file")
        (self.folder / "w.bin").unlink()
        (self.folder / "out").mkdir()
        self.assert_both_fail([*REWRITE, "-o", "out/big.onnx"], "'w.bin' is missing")
        self.gm(*REWRITE, "--dry-run")
        self.write("a_ops.py", b"# My own operators.\n")
        self.assert_both_fail(merge("conv2d", "a.pt2"), "holds something else")

    def test_tries_the_format_of_the_model_when_none_is_named(self):
        words = ["merge", "model.pt2", "--start", "conv2d", "--end", "conv2d", "--op", "aten.block"]
        self.assert_both_fail([*words, "-o", "out.pt2"], "PyTorch's own")
        self.assert_fails_cleanly([*words, "--dry-run"], "could not be written as pt2")
        self.gm(*words, "--dry-run", "--to", "txt")

    def test_writes_only_the_report_and_the_diff(self):
        (self.folder / "out").mkdir()
        before = self.tree()
        self.gm(*merge("conv2d", "out/a.pt2"), "--dry-run")
        for extension in MODELS:
            self.gm("rewrite", f"model{extension}", "--rules", "all", "--dry-run", "-o", f"out/a{extension}")
        self.gm(*REWRITE, "--dry-run", "-o", "out/a.onnx", "--report", "report.json", "--diff", "diff")
        written = {path.name for path in self.tree().keys() - before.keys()}
        self.assertEqual(written, {"report.json", "diff", "before.json", "after.json", "mapping.json"})


if __name__ == "__main__":
    unittest.main()
