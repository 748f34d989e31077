"""The links of the manual work, also where it is installed without the source tree."""

import re
import tempfile
import unittest
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote, urlsplit

ROOT = Path(__file__).resolve().parents[2]

# What cmake/Install.cmake puts in share/doc/graphmatch.
INSTALLED = ("README.md", "CHANGELOG.md", "LICENSE", "docs")

CODE_BLOCK = re.compile(r"^ *```.*?^ *```$", re.MULTILINE | re.DOTALL)
CODE_SPAN = re.compile(r"(`+).+?\1", re.DOTALL)
HEADING = re.compile(r"^#+ +(.*)$", re.MULTILINE)
LINKS = (
    re.compile(r"\]\(\s*([^)\s]+)[^)]*\)"),  # [text](target) and ![text](target "title")
    re.compile(r"^\[[^\]]+\]: +(\S+)", re.MULTILINE),  # [label]: target
    re.compile(r'<\w[^>]*\b(?:href|src)="([^"]+)"'),
)


def prose_of(page: Path) -> str:
    return CODE_BLOCK.sub("", page.read_text(encoding="utf-8"))


def links_of(page: Path) -> list[str]:
    text = CODE_SPAN.sub("code", prose_of(page))
    return [link for spelling in LINKS for link in spelling.findall(text)]


def anchors_of(page: Path) -> Iterator[str]:
    """As GitHub makes them from the headings. A repeated heading gets a number."""
    seen: Counter[str] = Counter()
    for heading in HEADING.findall(prose_of(page)):
        words = re.sub(r"\]\([^)]*\)", "", heading)
        anchor = re.sub(r"[^\w -]", "", words.lower()).replace(" ", "-")
        yield f"{anchor}-{seen[anchor]}" if seen[anchor] else anchor
        seen[anchor] += 1


def fault_of(link: str, page: Path, root: Path) -> str | None:
    address = urlsplit(link)
    if address.scheme:
        return None
    target = (page.parent / unquote(address.path)).resolve() if address.path else page
    if not any(target.is_relative_to(root / name) for name in INSTALLED):
        return "is not installed"
    if not target.exists():
        return "does not exist"
    if address.fragment and (target.suffix != ".md" or unquote(address.fragment) not in anchors_of(target)):
        return "names no heading"
    return None


def broken_links(root: Path) -> list[str]:
    pages = [root / "README.md", root / "CHANGELOG.md", *sorted((root / "docs").rglob("*.md"))]
    return [
        f"{page.relative_to(root)}: {link} {fault}"
        for page in pages
        for link in links_of(page)
        if (fault := fault_of(link, page, root))
    ]


class LinksTest(unittest.TestCase):
    maxDiff = None

    def test_every_link_works_in_the_installed_manual(self):
        self.assertTrue(links_of(ROOT / "README.md"))
        self.assertEqual(broken_links(ROOT), [])

    def test_the_install_rules_copy_what_links_may_reach(self):
        rules = (ROOT / "cmake" / "Install.cmake").read_text()
        copied = " ".join(re.findall(r"install\((?:FILES|DIRECTORY) ([^)]*?)\s+TYPE DOC", rules))
        self.assertLessEqual(set(INSTALLED), set(copied.split()))

    def test_each_kind_of_broken_link_is_found(self):
        files = {
            "README.md": "[a](docs/deep/page.md#gm-diff---run) [b](docs/deep/page.md#limits-1) [c](https://example.com)",
            "CHANGELOG.md": "# News\n[a](#news) `[b](span)`\n```\n[c](block)\n# Comment\n```\n[d\ne](#comment)",
            "docs/deep/page.md": "# `gm diff --run`\n## Limits\n## Limits\n![a](gone.svg) [b](../../src/main.cpp)",
            "src/main.cpp": "",
        }
        with tempfile.TemporaryDirectory() as folder:
            root = Path(folder).resolve()
            for name, text in files.items():
                (root / name).parent.mkdir(parents=True, exist_ok=True)
                (root / name).write_text(text)
            found = broken_links(root)
        expected = [
            "CHANGELOG.md: #comment names no heading",
            "docs/deep/page.md: gone.svg does not exist",
            "docs/deep/page.md: ../../src/main.cpp is not installed",
        ]
        self.assertEqual(found, expected)


if __name__ == "__main__":
    unittest.main()
