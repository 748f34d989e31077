"""The methods do what the commands do."""

import json
import os
import shutil
import subprocess
import warnings
from unittest import mock

import graphmatch
import numpy as np
from support import CHAIN, DETECTOR, EXAMPLES, FIXTURES, GM, MODEL, Case, ops, python

WRONG_RULE = """rule wrong
graph(%x):
    return (aten.relu(%x))
replace:
    return (aten.tanh(%x))
"""


def gm(*words):
    return subprocess.run([GM, *words], capture_output=True, text=True, check=False)


class LoadingTest(Case):
    def test_each_format_opens(self):
        formats = {
            MODEL: "pt2",
            DETECTOR: "onnx",
            EXAMPLES / "detector/ssd.tflite": "tflite",
            EXAMPLES / "classifier/deploy.prototxt": "prototxt",
            EXAMPLES / "classifier/saved": "saved_model",
            FIXTURES / "tnn/first_version.tnnproto": "tnnproto",
        }
        for path, name in formats.items():
            with self.subTest(name):
                model = graphmatch.load(path)
                self.assertEqual(model.format, name)
                self.assertEqual(model.info(), json.loads(gm("info", path, "--json").stdout))

    def test_bytes_go_in_and_come_out_unchanged(self):
        content = DETECTOR.read_bytes()
        for source in (content, bytearray(content), memoryview(content)):
            self.assertEqual(graphmatch.load(source).to_bytes(), content)

    def test_bad_sources(self):
        with self.refuses("absent.pt2: cannot read"):
            graphmatch.load(self.folder / "absent.pt2")
        with self.refuses("<memory>"):
            graphmatch.load(MODEL.read_bytes()[:5000])
        with self.refuses("no program 'other'"):
            graphmatch.load(DETECTOR, model="other")
        with self.refuses("no file can be called"):
            graphmatch.load(f"{MODEL}\0")
        with self.refuses("expected a path, bytes.*found int", TypeError):
            graphmatch.load(3)

    def test_a_small_file_may_be_overwritten(self):
        path = shutil.copy(DETECTOR, self.folder)
        model = graphmatch.load(path)
        os.truncate(path, 0)
        self.assertEqual(model.to_bytes(), DETECTOR.read_bytes())

    def test_a_mapped_file_that_is_overwritten_is_an_error(self):
        # Field 100, which ONNX does not define, holds 512 MB. The file is sparse.
        path = self.folder / "large.onnx"
        path.write_bytes(DETECTOR.read_bytes() + b"\xa2\x06\x80\x80\x80\x80\x02")
        os.truncate(path, path.stat().st_size + (512 << 20))
        node = graphmatch.load(path).graph.nodes[0]
        self.assertEqual(node.op, "Conv")
        os.truncate(path, 0)
        with self.refuses("has been overwritten"):
            _ = node.name

    def test_no_framework_is_imported(self):
        code = "import sys, graphmatch; graphmatch.load(sys.argv[1]).rewrite('all'); print(*sys.modules)"
        modules = python(code, MODEL).stdout.split()
        self.assertIn("graphmatch._native", modules)
        self.assertEqual({"torch", "onnx", "numpy"} & set(modules), set())


class CommandsTest(Case):
    def test_edits_give_the_files_of_gm(self):
        chip = self.folder / "chip.txt"
        chip.write_text("Conv, Relu\n")
        jobs = [
            (MODEL, "rewrite", {"rules": ["all"], "verify": True}, "--rules all --verify"),
            (DETECTOR, "simplify", {"opset": 21, "skip": ["algebra"]}, "--opset 21 --skip algebra"),
            (DETECTOR, "partition", {"supported": chip, "min_nodes": 2}, f"--supported {chip} --min-nodes 2"),
            (MODEL, "merge", {"module": "stem", "op": "Stem"}, "--module stem --op Stem"),
            (DETECTOR, "extract", {"end": ["p3", "p4"]}, "--end p3,p4"),
            (DETECTOR, "edit", {"rename": {"p3": "a,b=c"}}, r"--rename p3=a\,b\=c"),
        ]
        for source, command, options, flags in jobs:
            with self.subTest(command):
                theirs = self.folder / source.name
                self.assertEqual(gm(command, source, *flags.split(), "-o", theirs).returncode, 0)
                expected = theirs.read_bytes()
                self.assertNotEqual(expected, source.read_bytes())
                model = graphmatch.load(source)
                getattr(model, command)(**options)
                theirs.unlink()
                model.save(theirs)
                self.assertEqual(theirs.read_bytes(), expected)

    def test_nothing_is_printed(self):
        code = (
            "import sys, graphmatch; model = graphmatch.load(sys.argv[1]); model.rewrite('all', explain=True);"
            "model.merge(module='stem', dry_run=True); model.match('relu\\n'); model.partition('relu\\n')"
        )
        done = python(code, MODEL)
        self.assertEqual((done.returncode, done.stdout, done.stderr), (0, "", ""))

    def test_reports(self):
        model = graphmatch.load(CHAIN)
        self.assertEqual(model.match("First\nSecond\n")["matches"][0]["rule"], "pattern")
        self.assertEqual(model.match("Absent\n")["count"], 0)
        self.assertEqual([group["op"] for group in model.check("First, Third\n")["unsupported"]], ["Second"])
        self.assertIn("Second(", model.extract(start="b", end="c", as_pattern=True)["pattern"])
        region = {"nodes": ["b", "c"], "inputs": ["a"], "outputs": ["c"]}
        self.assertEqual(model.clone().extract(start="b", end="c")["region"], region)
        merged = {"regions": [{**region, "op": "Both"}], "nodes": {"before": 3, "after": 2}}
        self.assertEqual(model.merge(start="b", end="c", op="Both"), merged)
        self.assertEqual(ops(model), ["First", "Both"])

    def test_a_report_is_that_of_gm(self):
        report = graphmatch.load(DETECTOR).rewrite("all", explain=True)
        done = gm("rewrite", DETECTOR, "--rules", "all", "--explain", "--dry-run", "--report", "-")
        self.assertEqual({**report, "seconds": 0}, {**json.loads(done.stdout), "seconds": 0})

    def test_a_dry_run_changes_nothing(self):
        model = graphmatch.load(MODEL)
        nodes = model.graph.nodes
        before = model.to_bytes()
        counts = model.rewrite("all", dry_run=True)["nodes"]
        self.assertLess(counts["after"], counts["before"])
        self.assertEqual(model.to_bytes(), before)
        self.assertEqual(model.graph.nodes, nodes)
        self.assertFalse(any("stale" in repr(node) for node in nodes))

    def test_a_miss_raises_and_changes_nothing(self):
        model = graphmatch.load(MODEL)
        before = model.to_bytes()
        with self.refuses("expected fold_batch_norm=7, but it applied 2", graphmatch.MissedError):
            model.rewrite("all", expect={"fold_batch_norm": 7})
        with self.refuses("wrong", graphmatch.MissedError):
            model.rewrite(pattern=WRONG_RULE, verify=True)
        with self.refuses("absent"):
            model.edit(rename={"relu": "first", "absent": "second"})
        self.assertEqual(model.to_bytes(), before)

    def test_keywords_take_what_python_has_at_hand(self):
        model = graphmatch.load(MODEL)
        model.edit(set={"conv2d:bias": None, "conv2d:stride": np.array([2, 2])})
        self.assertEqual(model.node("conv2d").arguments["stride"], [2, 2])
        self.assertIsNone(model.node("conv2d").arguments.get("bias"))

    def test_flags_for_loading_or_printing_are_refused(self):
        model = graphmatch.load(MODEL)
        for options in ({"model": "other"}, {"to": "json"}, {"output": "-"}):
            with self.assertRaises(TypeError):
                model.simplify(**options)

    def test_bad_options(self):
        model = graphmatch.load(MODEL)
        with self.refuses("unknown flag '--verfy'.*--verify"):
            model.rewrite("all", verfy=True)
        with self.refuses("--max-rounds"):
            model.rewrite("all", max_rounds="many")
        with self.refuses("op cannot be ''"):
            model.merge(module="stem", op="")
        with self.refuses(r"^pattern\.txt:2:"):
            model.match("graph(%x):\n    return (\n")

    def test_run(self):
        model = graphmatch.load(DETECTOR)
        port = model.graph.inputs[0]
        image = np.random.default_rng(1).random(port.type.shape, dtype=np.float32)
        np.save(self.folder / "in.npy", image)
        flags = ["--input", f"{port.name}={self.folder}/in.npy", "--outputs", "p3", "-o", self.folder / "o.npz"]
        self.assertEqual(gm("run", DETECTOR, *flags).returncode, 0)
        with np.load(self.folder / "o.npz") as archive:
            for given in (image, {port.name: image}, np.asfortranarray(image), image.astype(">f4")):
                np.testing.assert_array_equal(model.run(given, outputs=["p3"])["p3"], archive["p3"])
        with self.refuses(port.name):
            model.run(image[:, :1])
        with self.refuses("array of numbers", TypeError):
            model.run("image.npy")
        with self.assertWarnsRegex(graphmatch.ModelWarning, "random values"):
            model.run(outputs=["p3"])

    def test_a_warning_blames_the_caller(self):
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            graphmatch.load(b"graph(%x):\n    %y = Add(%x, %undefined)\n    return (%y)\n")
        self.assertEqual([(item.category, item.filename) for item in caught], [(graphmatch.ModelWarning, __file__)])

    def test_a_view_cannot_replace_the_model(self):
        path = shutil.copy(DETECTOR, self.folder)
        with self.refuses("detector.onnx"):
            graphmatch.load(path).save(path, to="json")
        self.assertEqual(graphmatch.load(path).format, "onnx")

    def test_a_notebook_gets_a_picture_or_the_summary(self):
        model = graphmatch.load(MODEL)
        self.assertIn("conv2d", model._repr_mimebundle_(include=None, exclude=None)["image/svg+xml"])
        with mock.patch.dict(os.environ, PATH=str(self.folder)):
            bundle = model._repr_mimebundle_()
        self.assertEqual(list(bundle), ["text/plain"])
        self.assertRegex(bundle["text/plain"], "(?s)conv2d.*Graphviz")

    def test_the_gm_command(self):
        self.assertEqual(gm("--version").stdout, f"gm {graphmatch.__version__}\n")
        done = gm("info", self.folder / "absent")
        self.assertEqual(done.returncode, 2)
        self.assertIn("gm: error:", done.stderr)
