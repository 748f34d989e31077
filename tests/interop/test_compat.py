"""Merged models that earlier releases wrote still run, also after today's gm has written them again."""

import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import numpy as np
from gm_case import GM, ROOT
from onnx_files import needs_onnx, onnxruntime
from torch_case import RELEASE

STORED_RELEASES = sorted(path.parent for path in (ROOT / "tests" / "compat").glob("*/transcript"))

# Each module gets a process of its own, so that one cannot stand in for another.
COMPARE = """
import runpy, sys, torch
operators = runpy.run_path(sys.argv[1])
image = torch.randn(1, 3, 4, 4, generator=torch.Generator().manual_seed(0))
expected = torch.export.load("model.pt2").module()(image)
for path in sys.argv[2:]:
    program = torch.export.load(path)
    assert any("graphmatch.Stem" in str(node.target) for node in program.graph.nodes), path
    torch.testing.assert_close(program.module()(image), expected, msg=lambda text: f"{path}: {text}")
"""


class StoredModelsTest(unittest.TestCase):
    def copies(self):
        self.assertTrue(STORED_RELEASES)
        for release in STORED_RELEASES:
            with tempfile.TemporaryDirectory() as name:
                yield Path(shutil.copytree(release, Path(name) / release.name))

    def write_again(self, folder, stored, *rules):
        """Returns the names of the stored model, of a copy and of a rewritten one."""
        saved, rewritten = (stem + Path(stored).suffix for stem in ("saved", "rewritten"))
        subprocess.run([GM, "convert", stored, "-q", "-o", saved], cwd=folder, check=True)
        subprocess.run([GM, "rewrite", stored, *rules, "-q", "-o", rewritten], cwd=folder, check=True)
        return [stored, saved, rewritten]

    @unittest.skipIf(RELEASE < (2, 13), "the stored archives are those of PyTorch 2.13")
    def test_a_pt2_runs_with_its_old_module_and_with_a_new_one(self):
        for folder in self.copies():
            models = self.write_again(folder, "merged.pt2", "--rules", "all", "--expect", "fold_batch_norm=1")
            for module in ("merged_ops.py", "rewritten_ops.py"):
                subprocess.run([sys.executable, "-c", COMPARE, module, *models], cwd=folder, check=True)

    @needs_onnx
    def test_an_onnx_model_runs(self):
        for folder in self.copies():
            (folder / "head.txt").write_text("Conv\n")
            models = self.write_again(folder, "merged.onnx", "--pattern", "head.txt", "--expect", "head=2")
            original = onnxruntime.InferenceSession(folder / "model.onnx")
            (image,) = original.get_inputs()
            feed = {image.name: np.random.default_rng(0).standard_normal(image.shape, np.float32)}
            expected = original.run(None, feed)
            self.assertGreater(len(expected[0]), 0)
            for name in models:
                results = onnxruntime.InferenceSession(folder / name).run(None, feed)
                for result, wanted in zip(results, expected, strict=True):
                    np.testing.assert_allclose(result, wanted, rtol=1e-5, atol=1e-5, err_msg=name)


if __name__ == "__main__":
    unittest.main()
