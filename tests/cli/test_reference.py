"""The manual names every flag of the commands, and every function and tag of the rule language."""

import re
import subprocess
import unittest

from harness import GM, PAGES, ROOT, commands

FLAG = re.compile(r"--[a-z][a-z-]*")


def section_of_reference(heading):
    text = (ROOT / "docs/patterns.md").read_text()
    return text.partition(f"\n## {heading}\n")[2].partition("\n## ")[0]


class ReferenceTest(unittest.TestCase):
    def test_every_flag_is_named(self):
        manual = "".join(page.read_text() for page in PAGES)
        for command in commands():
            with self.subTest(command):
                self.assertIn(f"| `gm {command} ", (ROOT / "docs/cli.md").read_text())
                flags = set(FLAG.findall(subprocess.check_output([GM, command, "--help"], text=True)))
                self.assertEqual(flags - set(FLAG.findall(manual)), set())

    def test_every_function_is_in_the_reference(self):
        sources = "".join(path.read_text() for path in (ROOT / "src/pattern").glob("*.cpp"))
        # A row of a table of functions starts with the name and the least number of arguments.
        functions = set(re.findall(r'\{"(\w+)", \d, ', sources))
        listed = set(re.findall(r"`(\w+)\(", section_of_reference("Functions")))
        self.assertIn("dtype", functions)
        self.assertEqual(functions - listed, set())

    def test_every_tag_is_in_the_reference(self):
        tags = set(re.findall(r'\{"(\w+)", &Signature::', (ROOT / "src/dialect/signature_parser.cpp").read_text()))
        listed = set(re.findall(r"`@(\w+)", section_of_reference("Operator signatures")))
        self.assertIn("pointwise", tags)
        self.assertEqual(tags - listed, set())


if __name__ == "__main__":
    unittest.main()
