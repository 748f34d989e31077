"""What the tests of the Python package share. They run against the installed package: see tools/check-wheel.sh."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import graphmatch

ROOT = Path(__file__).resolve().parents[2]
FIXTURES = ROOT / "tests/fixtures"
EXAMPLES = ROOT / "docs/examples"
MODEL = EXAMPLES / "model.pt2"
DETECTOR = EXAMPLES / "detector/detector.onnx"
GM = Path(sys.executable).with_name("gm")

RELU = "relu@act\n"
CHAIN = b"""graph(%x : f32[2, 3]):
    %a : f32[2, 3] = First(%x)
    %b : f32[2, 3] = Second(%a, alpha=0.5)
    %c : f32[2, 3] = Third(%b, %a)
    return (%c)
"""


def ops(model):
    return [node.op for node in model.graph.nodes]


def python(code, *arguments):
    """Runs `code` in an interpreter of its own."""
    return subprocess.run([sys.executable, "-c", code, *arguments], capture_output=True, text=True, check=False)


class Case(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def refuses(self, pattern, kind=graphmatch.Error):
        return self.assertRaisesRegex(kind, pattern)
