"""The manual's commands run, and print what it shows.

Each page runs in a folder of its own, in which `docs` is the manual. A block with `title=NAME` is a file. An `sh`
block in which a line starts with `gm` or `c++` must succeed, and a `console` block must print what follows each `$`
line.
"""

import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

from harness import GM, PAGES, ROOT

COMMAND = re.compile(r"^(gm|c\+\+) ", re.MULTILINE)
BLOCK = re.compile(r"^```(\w+)(?: title=(\S+))?\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def shell(script, folder):
    environment = {**os.environ, "PATH": f"{GM.parent}{os.pathsep}{os.environ['PATH']}"}
    return subprocess.run(
        ["bash", "-e", "-o", "pipefail", "-c", script],
        cwd=folder,
        env=environment,
        text=True,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        check=False,
    )


class ManualTest(unittest.TestCase):
    def run_block(self, language, text, folder):
        """Returns the number of commands that it ran."""
        if language == "sh" and COMMAND.search(text):
            done = shell(text, folder)
            self.assertEqual(done.returncode, 0, text + done.stdout)
            return 1
        sessions = re.split(r"^\$ ", text, flags=re.MULTILINE)[1:] if language == "console" else []
        for session in sessions:
            command, _, shown = session.partition("\n")
            self.assertEqual(shell(command, folder).stdout, shown, command)
        return len(sessions)

    def test_commands(self):
        count = 0
        for page in PAGES:
            with self.subTest(page.name), tempfile.TemporaryDirectory() as name:
                folder = Path(name)
                (folder / "docs").symlink_to(ROOT / "docs")
                (folder / "include").symlink_to(ROOT / "include")
                (folder / "build").symlink_to(GM.parent)
                for language, title, text in BLOCK.findall(page.read_text()):
                    if title:
                        (folder / title).write_text(text)
                    count += self.run_block(language, text, folder)
        self.assertGreater(count, 5)

    def test_programs(self):
        """The build makes a program of each `cpp` block that has a `main`."""
        blocks = [text for page in PAGES for language, _, text in BLOCK.findall(page.read_text()) if language == "cpp"]
        count = sum("int main" in text for text in blocks)
        programs = [GM.parent / "tests" / f"manual_{index}" for index in range(count)]
        self.assertTrue(programs)
        for program in programs:
            with self.subTest(program.name), tempfile.TemporaryDirectory() as name:
                (Path(name) / "docs").symlink_to(ROOT / "docs")
                done = subprocess.run([program], cwd=name, capture_output=True, text=True, check=False)
                self.assertEqual(done.returncode, 0, done.stderr)


if __name__ == "__main__":
    unittest.main()
