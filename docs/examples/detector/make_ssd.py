"""Writes ssd.tflite beside this script: a tiny detector with TFLite's post-processing. Needs TensorFlow 2.19."""

from __future__ import annotations

import importlib
from pathlib import Path
from typing import Any

np = importlib.import_module("numpy")
tf = importlib.import_module("tensorflow")

CELLS = 4
OPTIONS = {
    "max_detections": 5,
    "max_classes_per_detection": 1,
    "num_classes": 3,
    "nms_score_threshold": 0.2,
    "nms_iou_threshold": 0.5,
    "y_scale": 10.0,
    "x_scale": 10.0,
    "h_scale": 5.0,
    "w_scale": 5.0,
    "use_regular_nms": False,
}
KINDS = {int: "i", float: "f", bool: "b"}
ATTRIBUTES = [f'attr {{ key: "{name}" value {{ {KINDS[type(value)]}: {value} }} }}' for name, value in OPTIONS.items()]
random = np.random.default_rng(1)


def layer(x: Any, channels: int, stride: int, name: str) -> Any:
    return tf.nn.conv2d(x, random.normal(0, 0.2, [3, 3, x.shape[-1], channels]).astype("f"), stride, "SAME", name=name)


def stand_in(_boxes: Any, _scores: Any, _anchors: Any) -> Any:
    """The converter puts its custom operator in the place of this function."""
    return [tf.constant(0.0) for _ in range(4)]


def detect(image: Any) -> Any:
    features = tf.nn.relu6(layer(image, 4, 4, "backbone/conv"), name="backbone/features")
    boxes = tf.reshape(layer(features, 4, 1, "head/boxes"), [1, -1, 4], name="post/boxes")
    logits = tf.reshape(layer(features, 4, 1, "head/classes"), [1, -1, 4], name="post/logits")
    centres = (np.indices([CELLS, CELLS]).reshape(2, -1).T + 0.5) / CELLS
    anchors = np.pad(centres, [(0, 0), (0, 2)], constant_values=1 / CELLS).astype("f")
    decode = tf.function(
        stand_in, experimental_implements=" ".join(['name: "TFLite_Detection_PostProcess"', *ATTRIBUTES])
    )
    return decode(boxes, tf.sigmoid(logits, name="post/scores"), tf.constant(anchors, name="post/anchors"))


if __name__ == "__main__":
    traced = tf.function(detect).get_concrete_function(tf.TensorSpec([1, 16, 16, 3], name="image"))
    converter = tf.lite.TFLiteConverter.from_concrete_functions([traced], tf.Module())
    converter.allow_custom_ops = True
    converter.exclude_conversion_metadata = True
    Path(__file__).with_name("ssd.tflite").write_bytes(converter.convert())
