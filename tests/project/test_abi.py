"""The binary boundary: what gm and the shared libraries export, and the version that names it."""

import hashlib
import os
import re
import subprocess
import unittest
from pathlib import Path

PUBLIC = Path(__file__).resolve().parents[2] / "include" / "graphmatch"
BUILD = Path(os.environ["GM_BUILD"])
VERSION_LINE = re.compile(r"#define GRAPHMATCH_ABI_VERSION (\d+)  // (\w+)")
STRING_OR_COMMENT = re.compile(r'("(?:\\.|[^"\\\n])*")|//[^\n]*|/\*.*?\*/', re.DOTALL)


def code_of(header):
    return STRING_OR_COMMENT.sub(lambda found: found[1] or " ", VERSION_LINE.sub("", header.read_text()))


HEADERS = {path.relative_to(PUBLIC).as_posix(): code_of(path) for path in sorted(PUBLIC.rglob("*.h"))}
CODE = "\n".join(HEADERS.values())
CLASSES = set(re.findall(r"\b(?:class|struct) (\w+)[^;{()]*\{", CODE))
FUNCTIONS_AND_CONSTANTS = set(re.findall(r"(\w+)(?:\(| = |;)", CODE)) | {"operator"}


def exports(binary):
    """The demangled names of the symbols that it defines for others."""
    command = ["nm", "--dynamic", "--defined-only", "--demangle", binary]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    return [line.split(" ", 2)[2] for line in lines]


def is_public(symbol):
    """Whether it is a class that the public headers define, or one of their functions in such classes only."""
    found = re.match(r"(?:(vtable|typeinfo|typeinfo name) for |guard variable for )?graphmatch::([\w:~]+)", symbol)
    if not found:
        return False
    *scopes, name = found[2].replace("~", "").split("::")
    return set(scopes) <= CLASSES and name in (CLASSES if found[1] else CLASSES | FUNCTIONS_AND_CONSTANTS)


class AbiTest(unittest.TestCase):
    def test_the_version_is_that_of_these_headers(self):
        version, recorded = VERSION_LINE.search((PUBLIC / "base/abi.h").read_text()).groups()
        digest = hashlib.sha256(" ".join(re.findall(r"\w+|\S", CODE)).encode()).hexdigest()[:8]
        line = f"#define GRAPHMATCH_ABI_VERSION {int(version) + 1}  // {digest}"
        self.assertEqual(recorded, digest, f"The public headers have changed. In base/abi.h, write:\n{line}")

    def test_each_header_exports_its_declarations(self):
        block = re.compile(r"push\(default\)\nnamespace graphmatch \{.*\}\s*#pragma GCC visibility pop", re.DOTALL)
        without = [name for name, code in HEADERS.items() if not block.search(code)]
        self.assertEqual(without, ["base/abi.h", "base/limits.h", "graphmatch.h"])  # Only constants and includes.

    def test_only_the_public_api_is_exported(self):
        libraries = sorted(BUILD.glob("src/libgraphmatch*.so"))
        for binary in libraries or [BUILD / "gm"]:
            with self.subTest(binary.name):
                symbols = [symbol for symbol in exports(binary) if not symbol.startswith("absl::")]
                # A program also offers what its own shared libraries ask for, such as `stdout`.
                ours = [symbol for symbol in symbols if libraries or "graphmatch" in symbol]
                self.assertEqual([symbol for symbol in ours if not is_public(symbol)], [])
                self.assertIn("graphmatch::Graph::verify() const", ours)


if __name__ == "__main__":
    unittest.main()
