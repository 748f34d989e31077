"""Writes detector.onnx: a tiny YOLO-style network with random weights, box decoding and non-maximum suppression."""

from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

SIZE = 64
CLASSES = 3
FIELDS = 5 + CLASSES  # x, y, width, height, objectness, and a score for each class.
ANCHORS = {"p3": [[10, 13], [16, 30]], "p4": [[30, 61], [62, 45]]}


class Builder:
    def __init__(self) -> None:
        self.nodes: list[Any] = []
        self.weights: list[Any] = []
        self.random = np.random.default_rng(0)

    def weight(self, name: str, values: Any, dtype: Any = np.float32) -> str:
        self.weights.append(numpy_helper.from_array(np.asarray(values, dtype), name))
        return name

    def call(self, name: str, *inputs: str, to: str = "", **attributes: Any) -> str:
        """Adds a node that is named `scope/Operator` or `scope/Operator_suffix`, and returns its result."""
        op = name.rsplit("/", 1)[1].split("_")[0]
        self.nodes.append(helper.make_node(op, inputs, [to or f"{name}_out"], name, **attributes))
        return to or f"{name}_out"

    def conv(self, scope: str, x: str, channels: tuple[int, int], stride: int, to: str = "") -> str:
        shape = (channels[1], channels[0], stride, stride)
        weight = self.weight(f"{scope}.weight", self.random.normal(0, 1.5 / stride / channels[0] ** 0.5, shape))
        return self.call(f"{scope}/Conv", x, weight, to=to, strides=[stride, stride])

    def decode(self, level: str, features: str, stride: int) -> tuple[str, str]:
        """The boxes, as centre and size, and the class scores of one feature map."""
        at, cells = f"head/{level}", SIZE // stride
        x = self.call(f"{at}/Sigmoid", features)
        x = self.call(f"{at}/Reshape", x, self.weight(f"{level}.shape", [1, 2, FIELDS, cells * cells], np.int64))
        x = self.call(f"{at}/Transpose", x, perm=[0, 1, 3, 2])
        xy, wh, objectness, classes = parts = [f"{at}/{part}" for part in ("xy", "wh", "objectness", "classes")]
        self.nodes.append(helper.make_node("Split", [x, "fields"], parts, f"{at}/Split", axis=3))
        grid = self.weight(f"{level}.grid", [(column, row) for row in range(cells) for column in range(cells)])
        xy = self.call(f"{at}/Mul_xy", self.call(f"{at}/Add", xy, grid), self.weight(f"{level}.stride", stride))
        wh = self.call(f"{at}/Mul_wh", wh, self.weight(f"{level}.anchors", np.reshape(ANCHORS[level], (2, 1, 2))))
        boxes = self.call(f"{at}/Reshape_boxes", self.call(f"{at}/Concat", xy, wh, axis=3), "box_rows")
        return boxes, self.call(
            f"{at}/Reshape_scores", self.call(f"{at}/Mul_scores", objectness, classes), "score_rows"
        )

    def suppress(self, boxes: str, scores: str) -> None:
        by_class = self.call("nms/Transpose", scores, perm=[0, 2, 1])
        limits = self.weight("most", [10], np.int64), self.weight("iou", [0.45]), self.weight("threshold", [0.3])
        chosen = self.call("nms/NonMaxSuppression", boxes, by_class, *limits, center_point_box=1)
        rows = self.call("nms/Gather_rows", chosen, self.weight("batch_and_box", [0, 2], np.int64), axis=1)
        self.call("nms/GatherND_boxes", boxes, rows, to="boxes")
        self.call("nms/GatherND_scores", by_class, chosen, to="scores")
        self.call("nms/Gather_labels", chosen, self.weight("class_column", 1, np.int64), to="labels", axis=1)


def detector() -> Any:
    net = Builder()
    net.weight("fields", [2, 2, 1, CLASSES], np.int64)
    net.weight("box_rows", [1, -1, 4], np.int64)
    net.weight("score_rows", [1, -1, CLASSES], np.int64)
    x = net.call("backbone/stem/Relu", net.conv("backbone/stem", "image", (3, 4), 4))
    c3 = net.call("backbone/c3/Relu", net.conv("backbone/c3", x, (4, 8), 2))
    c4 = net.call("backbone/c4/Relu", net.conv("backbone/c4", c3, (8, 8), 2))
    p3 = net.conv("neck/p3", c3, (8, 2 * FIELDS), 1, to="p3")
    p4 = net.conv("neck/p4", c4, (8, 2 * FIELDS), 1, to="p4")
    boxes, scores = zip(net.decode("p3", p3, 8), net.decode("p4", p4, 16), strict=True)
    net.suppress(net.call("head/Concat_boxes", *boxes, axis=1), net.call("head/Concat_scores", *scores, axis=1))
    outputs = [
        helper.make_tensor_value_info("boxes", TensorProto.FLOAT, ["found", 4]),
        helper.make_tensor_value_info("scores", TensorProto.FLOAT, ["found"]),
        helper.make_tensor_value_info("labels", TensorProto.INT64, ["found"]),
    ]
    image = helper.make_tensor_value_info("image", TensorProto.FLOAT, [1, 3, SIZE, SIZE])
    graph = helper.make_graph(net.nodes, "detector", [image], outputs, net.weights)
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)


if __name__ == "__main__":
    model = detector()
    onnx.checker.check_model(model, full_check=True)
    onnx.save(model, Path(__file__).with_name("detector.onnx"))
