"""The rules of the source tree: which layer may include which, and what is public."""

import re
import unittest
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PUBLIC = ROOT / "include" / "graphmatch"
SOURCE = ROOT / "src"
CODECS = [f"codecs/{folder.name}" for folder in (SOURCE / "codecs").iterdir()]
FRAMEWORKS = [f"frameworks/{folder.name}" for folder in (SOURCE / "frameworks").iterdir() if folder.is_dir()]

# A layer may include itself, the layers listed for it, and whatever those may.
USES = {
    "base": [],
    **{name: ["base"] for name in CODECS},
    "ir": ["base"],
    "dialect": ["ir"],
    "compute": ["dialect"],
    "analysis": ["compute"],
    "typing": ["analysis"],
    "run": ["analysis"],
    "pattern": ["analysis"],
    "text": ["pattern"],
    "match": ["pattern"],
    "rewrite": ["match", "run"],
    "passes": ["rewrite"],
    "rules": ["text", "rewrite"],
    "simplify": ["passes", "rules"],
    "subgraph": ["passes", "text"],
    "plugins": ["subgraph"],
    "formats": ["text"],
    "views": ["formats", "codecs/json"],
    **{f"{name}/dialect": ["typing"] for name in FRAMEWORKS},
    **{name: [f"{name}/dialect", "views", *CODECS] for name in FRAMEWORKS},
    "io": ["formats", "codecs/json", "codecs/zip"],
    "backend": ["subgraph", "io"],
    "edit": ["rewrite", "io"],
    "diff": ["views"],
}

# A public header keeps its path when its code moves.
MOVED_HEADERS = {"subgraph/plugin.h": "plugins"}

# The files directly in these folders bring the layers together, and may include any.
ABOVE_ALL_LAYERS = (".", "frameworks")


def within_reach(layer: str) -> set[str]:
    return {layer}.union(*map(within_reach, USES[layer]))


def layer_of(path: Path) -> str:
    """The innermost layer whose folder holds `path`, under src/ or include/graphmatch/; or else that folder."""
    relative = path.relative_to(PUBLIC if PUBLIC in path.parents else SOURCE)
    layers = [folder.as_posix() for folder in relative.parents if folder.as_posix() in USES]
    return MOVED_HEADERS.get(relative.as_posix()) or (layers[0] if layers else relative.parent.as_posix())


def sources(*folders: Path) -> list[Path]:
    found = sorted(path for folder in folders for path in folder.rglob("*") if path.suffix in (".h", ".cpp"))
    assert found, f"no sources in {folders}"
    return found


def includes(path: Path) -> Iterator[Path]:
    """The project's files that `path` includes, however it spells them."""
    for name in re.findall(r'^\s*#\s*include\s*["<](.+?)[">]', path.read_text(encoding="utf-8"), re.MULTILINE):
        candidates = [folder / name for folder in (path.parent, ROOT / "include", SOURCE)]
        existing = [candidate for candidate in candidates if candidate.is_file()]
        if existing:
            yield existing[0].resolve()


class LayoutTest(unittest.TestCase):
    def test_layers_include_only_what_is_below_them(self):
        strays = [
            f"{path.relative_to(ROOT)} includes {header.relative_to(ROOT)}"
            for path in sources(SOURCE, PUBLIC)
            if layer_of(path) not in ABOVE_ALL_LAYERS
            for header in includes(path)
            if layer_of(header) not in within_reach(layer_of(path))
        ]
        self.assertEqual(strays, [])

    def test_gm_examples_and_public_headers_see_public_headers_only(self):
        strays = [
            f"{path.relative_to(ROOT)} includes {header.relative_to(ROOT)}"
            for path in sources(ROOT / "tools", ROOT / "docs", PUBLIC)
            for header in includes(path)
            if PUBLIC not in header.parents and header.parent != path.parent
        ]
        self.assertEqual(strays, [])

    def test_protobuf_stays_out_of_the_core(self):
        mentions = re.compile(rb"#\s*include\s*.(google/protobuf|.*\.pb\.h)")
        layers = {layer_of(path) for path in sources(SOURCE, PUBLIC) if mentions.search(path.read_bytes())}
        self.assertEqual(layers, {"codecs/protowire", "frameworks/onnx"})

    def test_there_are_two_exception_types(self):
        code = [re.sub(r"//.*", "", path.read_text(encoding="utf-8")) for path in sources(SOURCE, PUBLIC)]
        thrown = {name for text in code for name in re.findall(r"\bthrow\s+([\w:]+)", text)}
        public = {"std::out_of_range"}  # The contract of OrderedDict::at.
        self.assertEqual(thrown - public, {"Failure", "SyntaxError"})

    def test_the_umbrella_header_includes_every_public_header(self):
        umbrella = PUBLIC / "graphmatch.h"
        self.assertEqual({umbrella, *includes(umbrella)}, set(sources(PUBLIC)))


if __name__ == "__main__":
    unittest.main()
