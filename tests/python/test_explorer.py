"""The adapter keeps the contract of Model Explorer's server, for which a few lines stand in here."""

import dataclasses
import importlib
import json
import sys
import types
from unittest import mock

import graphmatch
from support import DETECTOR, EXAMPLES, FIXTURES, MODEL, Case


@dataclasses.dataclass
class AdapterMetadata:
    id: str
    name: str
    description: str
    source_repo: str
    fileExts: list[str]


class Adapter:
    extension_registry = {"model_explorer.Builtin": None}

    def __init_subclass__(cls):
        Adapter.extension_registry[f"{cls.__module__}.{cls.__name__}"] = cls


class ExplorerTest(Case):
    @classmethod
    def setUpClass(cls):
        server = types.SimpleNamespace(Adapter=Adapter, AdapterMetadata=AdapterMetadata)
        with mock.patch.dict(sys.modules, model_explorer=server):
            importlib.import_module("graphmatch.explorer.main")
        (cls.adapter,) = Adapter.__subclasses__()

    def convert(self, path, **settings):
        """What the server sends to the browser."""
        (collection,) = self.adapter().convert(str(path), settings)["graphCollections"]
        return json.loads(json.dumps(dataclasses.asdict(collection), allow_nan=False))

    def test_it_comes_before_the_built_in_adapters(self):
        self.assertEqual(list(Adapter.extension_registry.values()), [self.adapter, None])

    def test_each_extension_opens(self):
        paths = [
            MODEL,
            DETECTOR,
            EXAMPLES / "detector/ssd.tflite",
            EXAMPLES / "classifier/saved/saved_model.pb",
            EXAMPLES / "classifier/deploy.prototxt",
            min(FIXTURES.glob("tensorflow/graphs/*.pbtxt")),
            FIXTURES / "tnn/first_version.tnnproto",
            FIXTURES / "text/nested.txt",
        ]
        self.assertEqual({path.suffix[1:] for path in paths}, set(self.adapter.metadata.fileExts))
        for path in paths:
            with self.subTest(path.name):
                collection = self.convert(path, const_element_count_limit=16)
                self.assertTrue(collection["graphs"][0]["nodes"])
                self.assertEqual(collection, json.loads(graphmatch.load(path).to_bytes("json")))

    def test_the_limit_on_constants_is_passed_on(self):
        none, some, every = (len(str(self.convert(MODEL, const_element_count_limit=limit))) for limit in (0, 16, -1))
        self.assertLess(none, some)
        self.assertLess(some, every)

    def test_an_error_names_its_cause(self):
        (self.folder / "cut.pt2").write_bytes(MODEL.read_bytes()[:5000])
        with self.refuses("cut.pt2: "):
            self.convert(self.folder / "cut.pt2")
