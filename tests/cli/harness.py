"""What the tests of the gm command share."""

import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

from onnx_bytes import model, node, untyped

ROOT = Path(__file__).resolve().parents[2]
GM = Path(os.environ.get("GM_BUILD", ROOT / "build")).resolve() / "gm"
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]

MODELS = {
    ".pt2": (ROOT / "docs/examples/model.pt2").read_bytes(),
    ".onnx": model([node("Relu", ["x"], "y")], inputs=[untyped("x")], outputs=[untyped("y")]),
    ".tnnproto": (ROOT / "tests/fixtures/tnn/first_version.tnnproto").read_bytes(),
    ".txt": b"graph(%x):\n    %y = Scale(%x, 0.5)\n    return (%y)\n",
}


def commands():
    """The commands that `gm --help` lists."""
    overview = subprocess.check_output([GM, "--help"], text=True)
    listing = overview.partition("Commands:\n")[2].partition("\n\n")[0]
    names = re.findall(r"^  (\w+) ", listing, re.MULTILINE)
    assert {"convert", "info", "match", "rewrite", "rules", "merge", "extract"} <= set(names), overview
    return names


class GmTest(unittest.TestCase):
    """Runs gm in a new folder that holds one `model` of each format."""

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        for extension, content in MODELS.items():
            self.write(f"model{extension}", content)

    def write(self, name, content):
        """Returns the name, for use in a command."""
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
