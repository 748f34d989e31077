"""Outside src/frameworks, nothing names a framework, its enumerator or one of its operators. Rule files may."""

import re
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
FRAMEWORKS = ROOT / "src" / "frameworks"
ENUMS = (ROOT / "include" / "graphmatch" / "ir" / "model.h").read_text()
STRING = re.compile(r'"((?:\\.|[^"\\\n])*)"')

# These enumerators belong to no framework.
SHARED = {"Generic", "Text", "Explorer", "Dot", "Svg"}
# Frameworks' words beyond the names of their folders, dialects and formats.
OTHER_WORDS = {"pytorch", "torchscript", "fx", "c10", "tnnproto"}
# Words of signatures and of TextGraphs, which some framework also has as operators.
OWN_WORDS = {"Any", "DeviceIndex", "Placeholder"}


def enumerators(enum):
    return set(re.findall(r"\w+", re.search(rf"enum class {enum} : \w+ {{(.*?)}}", ENUMS, re.DOTALL)[1])) - SHARED


def framework_words():
    folders = {folder.name for folder in FRAMEWORKS.iterdir() if folder.is_dir()} - {"generic"}
    return folders | OTHER_WORDS | {name.lower() for name in enumerators("Dialect") | enumerators("Format")}


def operator_names():
    """Those that no English text or expression function is likely to spell by chance."""
    lines = [line for table in FRAMEWORKS.glob("*/dialect/*.txt") for line in table.read_text().splitlines()]
    names = {line.partition("(")[0] for line in lines if not line.startswith("#")}
    names = {name for name in names if not re.fullmatch("[a-z]+", name)} - OWN_WORDS
    bases = {name.split(".")[1] for name in names if name.count(".") == 2}
    return names | {base for base in bases if "_" in base.strip("_") and not base.startswith("is_")}


def lines_of(*folders):
    paths = [path for folder in folders for path in folder.rglob("*") if path.suffix in (".h", ".cpp")]
    for path in sorted(path for path in paths if FRAMEWORKS not in path.parents):
        for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
            yield f"{path.relative_to(ROOT)}:{number}", line


def words_of(line):
    """Also the parts of names such as readOnnxModel and kAtenPrefix."""
    return {word.lower() for word in re.findall(r"[A-Za-z0-9]+", line) + re.findall(r"[A-Z]?[a-z0-9]+|[A-Z]+", line)}


class FrameworksTest(unittest.TestCase):
    def test_no_shared_source_names_a_framework(self):
        forbidden = framework_words()
        self.assertLessEqual({"torch", "aten", "pt2", "onnx", "tnn", "tflite", "tensorflow", "caffe"}, forbidden)
        strays = [f"{place}: {line}" for place, line in lines_of(ROOT / "src") if words_of(line) & forbidden]
        self.assertEqual(strays, [])

    def test_no_shared_source_names_an_operator(self):
        operators = operator_names()
        self.assertLessEqual({"Identity", "as_strided", "aten.add.Tensor"}, operators)
        strays = [
            f"{place}: {text}"
            for place, line in lines_of(ROOT / "src", ROOT / "tools" / "gm")
            for text in STRING.findall(line)
            if set(text.split()) <= operators and text.strip()
        ]
        self.assertEqual(strays, [])

    def test_gm_treats_all_frameworks_alike(self):
        names = "|".join(enumerators("Dialect") | enumerators("Format"))
        enumerator = re.compile(rf"\b(Dialect|Format)::({names})\b")
        self.assertEqual([place for place, line in lines_of(ROOT / "tools" / "gm") if enumerator.search(line)], [])


if __name__ == "__main__":
    unittest.main()
