"""docs/python.md runs: `python` blocks as they are, and `pycon` blocks as doctests, all in one namespace."""

import contextlib
import doctest
import re

from support import ROOT, Case

BLOCK = re.compile(r"^```(python|pycon)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


class ManualTest(Case):
    def run_page(self, page):
        """Returns the number of blocks."""
        namespace = {}
        blocks = BLOCK.findall(page.read_text())
        for language, text in blocks:
            if language == "python":
                exec(text, namespace)
                continue
            test = doctest.DocTestParser().get_doctest(text, namespace, page.name, None, 0)
            said = []
            failed, _ = doctest.DocTestRunner().run(test, out=said.append, clear_globs=False)
            self.assertEqual(failed, 0, "".join(said))
            namespace.update(test.globs)
        return len(blocks)

    def test_pages(self):
        (self.folder / "docs").symlink_to(ROOT / "docs")
        with contextlib.chdir(self.folder):
            self.assertGreater(self.run_page(ROOT / "docs/python.md"), 5)
            self.assertGreater(self.run_page(ROOT / "README.md"), 0)
