"""Opens every format that graphmatch reads in Model Explorer."""

import json
from dataclasses import dataclass
from typing import Any

from model_explorer import Adapter, AdapterMetadata

import graphmatch


@dataclass
class GraphCollection:
    """The server takes only dataclasses, but their fields may hold plain JSON."""

    label: str
    graphs: list[dict[str, Any]]


class GraphmatchAdapter(Adapter):  # type: ignore[misc, unused-ignore]
    metadata = AdapterMetadata(
        id="graphmatch",
        name="graphmatch",
        description="Opens models of PyTorch, ONNX, TFLite, TensorFlow, Caffe and TNN without their frameworks.",
        source_repo="",
        fileExts=["pt2", "onnx", "tflite", "pb", "pbtxt", "prototxt", "tnnproto", "txt"],
    )

    def convert(self, model_path: str, settings: dict[str, Any]) -> dict[str, list[GraphCollection]]:
        limit = settings.get("const_element_count_limit")
        view = json.loads(graphmatch.load(model_path).to_bytes("json", const_element_count_limit=limit))
        return {"graphCollections": [GraphCollection(view["label"], view["graphs"])]}


def _become_default() -> None:
    """The viewer opens a file with the first adapter that takes it, and the server's own for .pt2 needs PyTorch.

    The server has no setting for the order, so this reorders its registry. Without one, users pick ours from the list.
    """
    registry = getattr(Adapter, "extension_registry", {})
    for name in [name for name in registry if not name.startswith(__name__)]:
        registry[name] = registry.pop(name)


_become_default()
