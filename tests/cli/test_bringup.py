"""The flags and exit statuses of the jobs in docs/bringup.md, mostly those of gm check, partition, edit and diff."""

import json
import unittest

from harness import ROOT, GmTest

ONE_OF_EACH_FRAMEWORK = [
    ROOT / "docs/examples/model.pt2",
    ROOT / "docs/examples/detector/detector.onnx",
    ROOT / "docs/examples/classifier/deploy.prototxt",
    ROOT / "tests/fixtures/tflite/dynamic.tflite",
    ROOT / "tests/fixtures/tensorflow/graphs/typed.pbtxt",
]


class BringupTest(GmTest):
    def chip_without_one(self, model):
        """Writes chip.txt with all operators of the model but its most frequent. Returns that one and its count."""
        (missing, *others) = dict(json.loads(self.gm("info", "--json", model))["operators"]).items()
        self.write("chip.txt", "\n".join(op for op, _ in others).encode())
        return missing

    def test_check_and_partition_agree(self):
        for model in ONE_OF_EACH_FRAMEWORK:
            with self.subTest(model.name):
                op, count = self.chip_without_one(model)
                done = self.run_gm("check", model, "--supported", "chip.txt", "--json", "-o", "view.json")
                misses = [(miss["op"], miss["count"]) for miss in json.loads(done.stdout)["unsupported"]]
                self.assertEqual((done.returncode, misses), (1, [(op, count)]))
                folder, result = f"parts{model.suffix}", f"regions{model.suffix}"
                flags = ["--supported", "chip.txt", "--parts", folder, "--json", "-o", result]
                regions = json.loads(self.gm("partition", model, *flags))["regions"]
                self.gm("diff", model, result, "--run")
                parts = json.loads(self.read(f"{folder}/manifest.json"))["parts"]
                self.assertEqual(sum(part["supported"] for part in parts), len(regions))
                for part in parts:
                    done = self.run_gm("check", f"{folder}/{part['file']}", "--supported", "chip.txt")
                    self.assertEqual(done.returncode, 0 if part["supported"] else 1)

    def test_a_part_does_not_replace_the_input(self):
        self.write("part_0.pt2", self.read("model.pt2"))
        self.write("chip.txt", b"linear")
        self.assert_refused(["partition", "-q", "part_0.pt2", "--supported", "chip.txt", "--parts", "."], "is an input")

    def test_the_parts_say_which_signatures_they_leave_out(self):
        self.write("chip.txt", b"SIN")
        model = ROOT / "tests/fixtures/tflite/stateful.tflite"
        done = self.run_gm("partition", model, "--supported", "chip.txt", "--parts", "parts")
        self.assertIn(b"the parts leave out scaled", done.stderr)

    def test_weights_come_back_as_they_went(self):
        for model in ONE_OF_EACH_FRAMEWORK:
            with self.subTest(model.name):
                self.gm("convert", model, "-o", "weights.npz")
                self.gm("edit", model, "--weights", "weights.npz", "-o", f"again{model.suffix}")
                self.assertEqual(self.gm("diff", model, f"again{model.suffix}"), b"no differences\n")

    def test_a_dry_run_writes_nothing(self):
        self.chip_without_one("model.pt2")
        before = sorted(self.folder.iterdir())
        listing = self.gm(
            "partition", "model.pt2", "--supported", "chip.txt", "--parts", "p", "-o", "r.pt2", "--dry-run"
        )
        self.assertIn(b"region 1: ", listing)
        self.gm("edit", "model.pt2", "--bypass", "relu", "-o", "r.pt2", "--dry-run")
        self.assertEqual(sorted(self.folder.iterdir()), before)

    def test_edits_go_in_the_order_given(self):
        text = self.gm(
            "edit", "model.txt", "--rename", "y=a\\,b", "--add-output", "x", "--rename", "x=y", "--drop-output", "a\\,b"
        )
        self.assertEqual(text, b"graph(%y):\n    return (%y)\n")

    def test_diff_links_both_views(self):
        self.gm("edit", "model.pt2", "--bypass", "relu_1", "-o", "new.pt2")
        done = self.run_gm("diff", "model.pt2", "new.pt2", "--json", "-o", "views")
        found = [(each["kind"], each["first"], each["second"]) for each in json.loads(done.stdout)["differences"]]
        self.assertEqual((done.returncode, found), (1, [("removed", "relu_1", None), ("changed", "add", "add")]))
        entries = json.loads(self.read("views/mapping.json"))["mappingEntries"]
        self.assertIn({"leftNodeIds": ["relu_1"], "rightNodeIds": []}, entries)

    def test_bad_input(self):
        self.write("chip.txt", b"relu")
        out = ["-o", "out.pt2"]
        for words, message in [
            (["edit", "model.pt2", *out], "needs something to do"),
            (["edit", "model.pt2", "--bypass", "relu", "--bypass", "batch_nrm", *out], "did you mean 'batch_norm'?"),
            (["edit", "model.pt2", "--set", "conv2d=1", *out], "expected NODE:ARG=VALUE"),
            (["edit", "model.pt2", "--rename", "image=class", *out], "such as 'class_1'"),
            (["edit", "model.pt2", "--add-output", "mean=f32[1,", *out], "--add-output: in 'f32[1,'"),
            (["convert", "model.pt2", "--weights", "head.*", "-o", "w.json"], "needs -o FILE.npz"),
            (["partition", "model.pt2", "--supported", "chip.txt", "-q", "-o", "chip.txt", "--to", "txt"], "chip.txt"),
            (["check", "model.pt2", "--supported", "chip.txt", *out], "writes a view"),
            (["rewrite", "model.pt2", "--rules", "all", "--then"], "--then goes between"),
            (["rewrite", "model.pt2", "--rules", "all", "--at", "relu"], "--explain"),
            (["extract", "model.pt2", "--module", "stem", "--end", "relu"], "--module names the whole region"),
            (["diff", "model.pt2", "model.pt2", "--seed", "1"], "needs --run"),
        ]:
            with self.subTest(words):
                self.assert_refused(words, message)


if __name__ == "__main__":
    unittest.main()
