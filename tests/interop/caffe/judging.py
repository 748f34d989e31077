"""Runs gm, and lets OpenCV judge what it writes. If CAFFE_PYTHON names an interpreter with Caffe, that judges too."""

from __future__ import annotations

import collections
import json
import os
import subprocess
import sys
import unittest
import zlib
from pathlib import Path
from typing import Any

import cv2
import numpy as np

ROOT = Path(__file__).resolve().parents[3]
FIXTURES = ROOT / "tests" / "fixtures" / "caffe"
CLASSIFIER = ROOT / "docs" / "examples" / "classifier" / "deploy.prototxt"
CAFFE_PYTHON = os.environ.get("CAFFE_PYTHON")
sys.path += [str(FIXTURES), str(ROOT / "tests" / "interop")]

from arrays_case import ArraysCase  # noqa: E402

needs_caffe = unittest.skipUnless(CAFFE_PYTHON, "only Caffe itself can judge this; set CAFFE_PYTHON")

Arrays = dict[str, Any]

# Caffe aborts on a file that it does not like, and needs an older Python.
IN_CAFFE = """
import os, sys, caffe, numpy
text, phase, feeds, results = sys.argv[1:]
weights = text.replace(".prototxt", ".caffemodel")
net = caffe.Net(text, getattr(caffe, phase), **({"weights": weights} if os.path.exists(weights) else {}))
feeds = numpy.load(feeds)
numpy.savez(results, **net.forward(**{name: feeds[name] for name in net.inputs}))
"""


class Case(ArraysCase):
    default_tolerance = 1e-4

    def edited(self, command: str, model: Path, *flags: str | Path, name: str = "out") -> Path:
        target = self.folder / f"{name}.prototxt"
        self.gm(command, model, *flags, "-o", target)
        return target

    def feeds_for(self, model: Path) -> Arrays:
        def drawn(port: Any) -> Any:
            shape = json.loads(port["type"].removeprefix("f32"))
            return np.random.default_rng(zlib.crc32(port["name"].encode())).normal(0, 1, shape).astype(np.float32)

        return {port["name"]: drawn(port) for port in self.info(model)["inputs"]}

    def in_opencv(self, model: Path, feeds: Arrays) -> Arrays:
        """OpenCV names a result after its layer, which an edit may change, so results go by their order."""
        net = cv2.dnn.readNetFromCaffe(str(model), str(model.with_suffix(".caffemodel")))
        net.enableFusion(False)
        for name, array in feeds.items():
            net.setInput(array, name)
        return {str(place): array for place, array in enumerate(net.forward(net.getUnconnectedOutLayersNames()))}

    def in_caffe(self, model: Path, feeds: Arrays, phase: str = "TEST") -> Arrays:
        np.savez(self.folder / "feeds.npz", **feeds)
        words = [str(CAFFE_PYTHON), "-c", IN_CAFFE, model, phase, self.folder / "feeds.npz", self.folder / "caffe.npz"]
        quiet = os.environ | {"GLOG_minloglevel": "2"}
        done = subprocess.run(list(map(str, words)), capture_output=True, text=True, check=False, env=quiet)
        self.assertEqual(done.returncode, 0, done.stderr[:500])
        return dict(np.load(self.folder / "caffe.npz"))

    def in_gm(self, model: Path, feeds: Arrays) -> Arrays:
        np.savez(self.folder / "feeds.npz", **feeds)
        self.gm("run", model, "--inputs", self.folder / "feeds.npz", "-o", self.folder / "gm.npz")
        return dict(np.load(self.folder / "gm.npz"))

    def check(self, command: str, model: Path, *flags: str | Path, opencv: bool = True) -> collections.Counter[str]:
        """The edited model must give the same results. Counts its layers."""
        target, feeds = self.edited(command, model, *flags), self.feeds_for(model)
        self.assertTrue(opencv or CAFFE_PYTHON, "a test that OpenCV cannot judge needs Caffe")
        if opencv:
            self.assert_same(self.in_opencv(target, feeds), self.in_opencv(model, feeds))
        if CAFFE_PYTHON:
            self.assert_same(self.in_caffe(target, feeds), self.in_caffe(model, feeds))
        return self.operators_of(target)
