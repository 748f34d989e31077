"""gm convert and gm info: the choice of formats, bad input, and failed writes."""

import gzip
import json
import random
import resource
import unittest

from harness import MODELS, GmTest


class FormatTest(GmTest):
    def test_every_format_has_every_view(self):
        for extension in MODELS:
            with self.subTest(extension):
                name = f"model{extension}"
                self.assertEqual(json.loads(self.gm("convert", name))["label"], name)
                self.assertIn(b"digraph", self.gm("convert", name, "--to", "dot"))
                self.assertIn(b"return", self.gm("convert", name, "--to", "txt"))
                self.gm("convert", name, "-o", "view.tnnproto")
                counts = [json.loads(self.gm("info", path, "--json"))["nodes"] for path in (name, "view.tnnproto")]
                self.assertEqual(counts[0], counts[1])

    def test_the_extension_chooses_unless_told_otherwise(self):
        self.gm("convert", "model.onnx", "-o", "a.DOT")
        self.gm("convert", "model.onnx", "-o", "b.json", "--to", "dot")
        self.gm("convert", "model.onnx", "-o", "c")
        self.assertIn(b"digraph", self.read("a.DOT"))
        self.assertEqual(self.read("b.json"), self.read("a.DOT"))
        self.assertEqual(self.read("c"), MODELS[".onnx"])

    def test_the_output_may_be_the_input(self):
        for extension in MODELS:
            with self.subTest(extension):
                name = f"model{extension}"
                before = self.gm("convert", name)
                self.gm("convert", name, "-o", name)
                self.assertEqual(self.gm("convert", name), before)

    def test_nothing_is_translated_or_guessed(self):
        self.assert_refused(["convert", "model.pt2", "-o", "model.onnx"], "translating operators between frameworks")
        self.assert_refused(["convert", "model.txt", "--to", "pt2"], "translating operators between frameworks")
        self.assert_refused(["convert", "model.pt2", "-o", "graph.png"], "graph.png: cannot tell the format")

    def test_info(self):
        summary = json.loads(self.gm("info", "model.tnnproto", "--json"))
        self.assertEqual(summary["inputs"], [{"name": "image", "type": "f32[1, 3, 32, 32]"}])
        self.assertEqual(summary["operators"]["Convolution"], 2)
        self.assertRegex(self.gm("info", "model.pt2"), rb"(?s)PyTorch 2\..*Inputs.*Outputs.*Weights.*Operators")


class FailureTest(GmTest):
    def test_files_that_are_no_model(self):
        for content, message in [
            (b"", "an empty file"),
            (b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 12\n", "git lfs pull"),
            (b"<!DOCTYPE html>\n<html></html>", "a web page"),
            (gzip.compress(MODELS[".onnx"]), "unpack it first"),
            (b"Entry not found", "plain text"),
            (b"\0" * 1000, "binary data"),
            (random.Random(1).randbytes(1000), "binary data"),
        ]:
            for name in ("bad.pt2", "bad.onnx", "bad.tnnproto"):
                with self.subTest(name=name, message=message):
                    self.assert_refused(["convert", self.write(name, content), "-o", "out.json"], message)

    def test_truncated_models(self):
        for extension in (".pt2", ".onnx", ".tnnproto"):
            with self.subTest(extension):
                name = self.write(f"cut{extension}", MODELS[extension][: len(MODELS[extension]) // 2])
                self.assert_refused(["convert", name, "-o", "out.json"], f"{name}:")

    def test_paths_that_do_not_work(self):
        self.assert_refused(["convert", "missing.pt2"], "missing.pt2: cannot read: No such file")
        self.assert_refused(["convert", "."], "Is a directory")
        self.assert_refused(["convert", "model.pt2", "-o", "no/graph.json"], "no/graph.json: cannot write")
        self.assert_refused(
            ["info", "model.onnx", "--model", "other"], "only a .pt2, .tflite or SavedModel can hold several"
        )

    def test_a_write_that_runs_out_of_room_harms_nothing(self):
        def limit():
            resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

        self.assert_refused(["convert", "model.pt2", "-o", "model.pt2"], "model.pt2: cannot write", preexec_fn=limit)


if __name__ == "__main__":
    unittest.main()
