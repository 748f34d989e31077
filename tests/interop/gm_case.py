"""The base of the test cases that run gm. GM_BUILD names the build folder."""

import collections
import itertools
import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ["GM_BUILD"]).resolve()
GM = BUILD / "gm"


class GmCase(unittest.TestCase):
    """Runs gm, and has a new `folder` for each test."""

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self._file_numbers = itertools.count()

    def new_path(self, suffix):
        return self.folder / f"file{next(self._file_numbers)}{suffix}"

    def text_file(self, text, suffix=".txt"):
        path = self.new_path(suffix)
        path.write_text(text)
        return path

    def attempt(self, *words):
        return subprocess.run([GM, *words], capture_output=True, text=True, check=False)

    def gm(self, *words, status=0):
        done = self.attempt(*words)
        self.assertEqual(done.returncode, status, done.stderr)
        return done

    def edited(self, command, source, *flags, suffix=None):
        """Returns a new file with the result, by default in the source's format. `stderr` then holds gm's messages."""
        target = self.new_path(source.suffix if suffix is None else suffix)
        self.stderr = self.gm(command, source, *flags, "-o", target).stderr
        return target

    def info(self, path):
        return json.loads(self.gm("info", "--json", path).stdout)

    def operators_of(self, path):
        return collections.Counter(self.info(path)["operators"])
