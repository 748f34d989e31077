"""Today's gm opens what earlier releases wrote, and gets the same out of it. record.py made the folders."""

import os
import re
import shlex
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
GM = Path(os.environ["GM_BUILD"]).resolve() / "gm"
RELEASES = sorted(path.parent for path in HERE.glob("*/transcript"))


def transcript(release):
    """Each recorded command, with what it printed."""
    sessions = re.split(r"^\$ gm ", (release / "transcript").read_text(), flags=re.MULTILINE)[1:]
    return dict(session.split("\n", 1) for session in sessions)


class StoredFilesTest(unittest.TestCase):
    maxDiff = None

    def copy_of(self, release):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        return Path(shutil.copytree(release, Path(folder.name) / release.name))

    def gm(self, folder, line):
        done = subprocess.run([GM, *shlex.split(line)], cwd=folder, capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertNotIn("warning", done.stderr)
        return done.stdout

    def test_the_first_release_is_there(self):
        self.assertEqual(len(transcript(HERE / "0.1.0")), 17)

    def test_commands_print_what_they_did(self):
        for release in RELEASES:
            folder = self.copy_of(release)
            for line, printed in transcript(release).items():
                with self.subTest(release=release.name, command=line):
                    self.assertEqual(self.gm(folder, line), printed)

    def test_merged_models_keep_their_bodies_when_saved_again(self):
        for release in RELEASES:
            folder = self.copy_of(release)
            for name in ("merged.pt2", "merged.onnx"):
                printed = transcript(release)[f"convert {name} --to txt"]
                for output in (f"again_{name}", name):
                    with self.subTest(release=release.name, output=output):
                        self.gm(folder, f"convert {name} -o {output}")
                        self.assertEqual(self.gm(folder, f"convert {output} --to txt"), printed)
            self.assertTrue((folder / "again_merged_ops.py").is_file())


if __name__ == "__main__":
    unittest.main()
