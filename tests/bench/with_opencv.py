"""The benchmark's Caffe model and its peer: with_opencv.py export|load MODEL."""

import json
import sys
import time
from pathlib import Path

import cv2
import numpy as np

sys.path.append(str(Path(__file__).resolve().parents[1] / "fixtures" / "caffe"))

from building import entry, field, layer, normalisation, source  # noqa: E402

LAYERS, WIDTH = 120, 1024


def export(path):
    """Each layer is a product and a batch norm, which the rules fold into it."""
    layers = [source("x0", 1, WIDTH)]
    with path.with_suffix(".caffemodel").open("wb") as weights:
        for i in range(1, LAYERS + 1):
            name = f"x{i}"
            params = f"inner_product_param {{ num_output: {WIDTH} bias_term: false }}"
            norms = normalisation(name, WIDTH)
            layers += [layer(name, "InnerProduct", f"x{i - 1}", rest=params), *norms]
            numbers = np.random.default_rng(i).standard_normal([WIDTH, WIDTH], np.float32)
            blob = field(5, numbers.tobytes()) + field(7, 2 * field(1, WIDTH))
            weights.write(field(100, field(1, name.encode()) + field(7, blob)))
            weights.writelines(entry(norm, is_v1=False) for norm in norms)
    path.write_text("".join(each.text for each in layers))


def load(path):
    start = time.process_time()
    cv2.dnn.readNetFromCaffe(str(path), str(path.with_suffix(".caffemodel")))
    print(json.dumps({"cpu_s": time.process_time() - start}))


if __name__ == "__main__":
    {"export": export, "load": load}[sys.argv[1]](Path(sys.argv[2]))
