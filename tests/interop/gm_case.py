"""What the tests of TFLite, TensorFlow and Caffe share."""

import collections
import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

GM = Path(os.environ["GM_BUILD"]) / "gm"


class GmCase(unittest.TestCase):
    """Runs gm, and has a new `folder` for each test."""

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def attempt(self, *words):
        return subprocess.run([GM, *words], capture_output=True, text=True, check=False)

    def gm(self, *words, status=0):
        done = self.attempt(*words)
        self.assertEqual(done.returncode, status, done.stderr)
        return done

    def info(self, path):
        return json.loads(self.gm("info", "--json", path).stdout)

    def operators_of(self, path):
        return collections.Counter(self.info(path)["operators"])
