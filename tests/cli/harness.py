"""What the tests of the gm command share."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
GM = Path(os.environ.get("GM_BUILD", ROOT / "build")).resolve() / "gm"


def field(number, content):
    """One short length-delimited field of a protobuf message."""
    assert len(content) < 128
    return bytes([number << 3 | 2, len(content)]) + content


def relu_onnx():
    node = field(1, b"x") + field(2, b"y") + field(4, b"Relu")
    graph = field(1, node) + field(2, b"g") + field(11, field(1, b"x")) + field(12, field(1, b"y"))
    return b"\x08\x08" + field(7, graph) + field(8, b"\x10\x11")


MODELS = {
    ".pt2": (ROOT / "docs/examples/model.pt2").read_bytes(),
    ".onnx": relu_onnx(),
    ".tnnproto": (ROOT / "tests/fixtures/tnn/first_version.tnnproto").read_bytes(),
    ".txt": b"graph(%x):\n    %y = Scale(%x, 0.5)\n    return (%y)\n",
}


class GmTest(unittest.TestCase):
    """Runs gm in a new folder that holds one `model` of each format."""

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        for extension, content in MODELS.items():
            self.write(f"model{extension}", content)

    def write(self, name, content):
        (self.folder / name).write_bytes(content)
        return name

    def read(self, name):
        return (self.folder / name).read_bytes()

    def files(self):
        return {path.name: path.read_bytes() for path in self.folder.iterdir() if path.is_file()}

    def run_gm(self, *words, env=None, **options):
        if "stdin" not in options:
            options.setdefault("input", b"")
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
        return subprocess.run([GM, *words], cwd=self.folder, env={**os.environ, **(env or {})}, check=False, **options)

    def gm(self, *words, **options):
        """The standard output of a command that must succeed."""
        done = self.run_gm(*words, **options)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout

    def assert_refused(self, words, message, **options):
        """The command exits with 2, says one line that holds `message`, and changes no file."""
        before = self.files()
        done = self.run_gm(*words, **options)
        self.assertEqual(done.returncode, 2, done.stderr)
        self.assertFalse(done.stdout)
        self.assertEqual(done.stderr.count(b"\n"), 1, done.stderr)
        self.assertIn(message, done.stderr.decode())
        self.assertEqual(self.files(), before)
