"""The sizes and the numbers of each stock layer."""

from __future__ import annotations

import json
from collections.abc import Callable
from pathlib import Path

from judging import FIXTURES, Arrays, Case, needs_caffe

from building import Layer, Shape, layer, save, source  # isort: skip

MESSAGES = {"Deconvolution": "convolution", "InnerProduct": "inner_product", "BatchNorm": "batch_norm"}


def call(kind: str, params: str = "", *blobs: Shape, bottoms: str = "x", tops: str = "y") -> list[Layer]:
    rest = f"{MESSAGES.get(kind, kind.lower())}_param {{ {params} }}" if params else ""
    return [layer("tested", kind, bottoms, tops, rest, blobs)]


POSITIVE = [layer("positive", "Sigmoid", "x")]
SMALL = [layer("small", "Pooling", "x", rest="pooling_param { kernel_size: 3 }")]
# The input is [2, 4, 7, 6].
IN_BOTH = [
    *(call(kind) for kind in ["AbsVal", "BNLL", "Dropout", "ELU", "Flatten", "ReLU", "Sigmoid", "Softmax", "TanH"]),
    call("BatchNorm", "eps: 0.01", [4], [4], [1]),
    call("Concat", "axis: -1", bottoms="x x"),
    call("Convolution", "num_output: 6 kernel_size: 3 stride: 2 pad: 1 group: 2", [6, 2, 3, 3], [6]),
    call("Convolution", "num_output: 2 kernel_h: 1 kernel_w: 3 pad_h: 0 pad_w: 2 dilation: 2", [2, 4, 1, 3], [2]),
    SMALL + call("Crop", "offset: 1 offset: 2", bottoms="x small"),
    call("Deconvolution", "num_output: 6 kernel_size: 4 stride: 2 pad: 1 group: 2", [4, 3, 4, 4], [6]),
    POSITIVE + call("Eltwise", "coeff: 2 coeff: -0.5", bottoms="x positive"),
    POSITIVE + call("Eltwise", "operation: MAX", bottoms="x positive"),
    call("Exp", "base: 2 scale: 0.5 shift: 1"),
    call("InnerProduct", "num_output: 3", [3, 168], [3]),
    call("LRN", "local_size: 3 alpha: 0.5"),
    call("MVN", "across_channels: true"),
    call("PReLU", "", [4]),
    call("Pooling", "kernel_size: 3 stride: 2"),
    call("Pooling", "pool: AVE kernel_size: 3 stride: 2 pad: 1"),
    call("Pooling", "pool: AVE kernel_size: 2 stride: 2 pad: 1"),
    call("Pooling", "pool: AVE global_pooling: true"),
    POSITIVE + call("Power", "power: 1.5 scale: 2 shift: 1", bottoms="positive"),
    call("ReLU", "negative_slope: 0.1"),
    call("Reshape", "shape { dim: 0 dim: -1 dim: 3 }"),
    call("Scale", "bias_term: true", [4], [4]),
]
IN_CAFFE_ALONE = [
    call("ArgMax", "top_k: 2 out_max_val: true"),
    call("ArgMax", "top_k: 2 axis: 2"),
    call("BatchNorm", "use_global_stats: false", [4], [4], [1]),
    call("Bias", "axis: 2 num_axes: -1", [7, 6]),
    call("Concat", "concat_dim: 0", bottoms="x x"),
    call("Convolution", "num_output: 2 kernel_size: 3 axis: 2", [2, 7, 3], [2]),
    [layer("index", "Threshold", "x"), *call("Embed", "input_dim: 2 num_output: 3", [2, 3], [3], bottoms="index")],
    call("Flatten", "axis: 0 end_axis: -2"),
    call("InnerProduct", "num_output: 3 axis: 2 transpose: true bias_term: false", [42, 3]),
    call("LRN", "k: 2"),
    call("LRN", "k: 2 local_size: 3 norm_region: WITHIN_CHANNEL"),
    POSITIVE + call("Log", "base: 10 scale: 2", bottoms="positive"),
    call("MVN", "eps: 0.5"),
    call("PReLU", "channel_shared: true", []),
    call("Pooling", "kernel_h: 2 kernel_w: 3 stride_h: 2 stride_w: 2 pad_h: 1 pad_w: 0", tops="y z"),
    *(call("Reduction", f"operation: {kind} axis: 2 coeff: 2") for kind in ["SUM", "ASUM", "SUMSQ", "MEAN"]),
    call("Reshape", "axis: -3 num_axes: 1 shape { dim: 1 dim: -1 }"),
    call("Scale", "axis: 0 bias_term: true", [2, 4, 7, 6], bottoms="x x"),
    call("Scale", "num_axes: 0", []),
    call("Slice", "axis: 2 slice_point: 3", tops="y z"),
    call("Slice", "slice_dim: 3", tops="y z"),
    call("Softmax", "axis: 2"),
    call("Split", tops="y z"),
    call("Tile", "axis: 2 tiles: 2"),
]


class Layers(Case):
    def compare(self, cases: list[list[Layer]], judge: Callable[[Path, Arrays], Arrays]) -> None:
        for layers in cases:
            with self.subTest(" ".join(layers[-1].text.split())):
                model = save(self.folder / "in.prototxt", [source("x", 2, 4, 7, 6), *layers])
                feeds = self.feeds_for(model)
                wanted = dict(zip("yz", judge(model, feeds).values(), strict=False))
                self.assert_same(self.in_gm(model, feeds), wanted)
                inferred = [json.loads(port["type"].removeprefix("f32")) for port in self.info(model)["outputs"]]
                self.assertEqual(inferred, [list(array.shape) for array in wanted.values()])

    def test_in_opencv(self) -> None:
        self.compare(IN_BOTH, self.in_opencv)

    @needs_caffe
    def test_in_caffe(self) -> None:
        self.compare(IN_BOTH + IN_CAFFE_ALONE, lambda model, feeds: dict(sorted(self.in_caffe(model, feeds).items())))

    @needs_caffe
    def test_aliases_and_shared_weights(self) -> None:
        for name in ["aliases", "residual", "legacy", "phases"]:
            with self.subTest(name):
                model = FIXTURES / f"{name}.prototxt"
                self.assert_same(self.in_gm(model, self.feeds_for(model)), self.in_caffe(model, self.feeds_for(model)))
