"""The benchmark's .tflite and its peer: with_tflite.py export|load MODEL."""

import json
import sys
import time
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "fixtures" / "tflite"))

from building import Subgraph, np, packed, tf  # noqa: E402

LAYERS, WIDTH = 480, 2048


def export(path):
    """As the converter lays it out: each weight beside its table, with a scale for each row."""
    graph = Subgraph()
    x = graph.input("x", [1, WIDTH])
    for layer in range(LAYERS):
        scales = np.linspace(1, 2 + layer, WIDTH, dtype=np.float32) * 1e-6
        weight = graph.weight(f"layer_{layer}/weight", np.full([WIDTH, WIDTH], layer % 127, np.int8), scale=scales)
        x = graph.call("FULLY_CONNECTED", [x, weight, -1], graph.tensor(f"layer_{layer}/product", [1, WIDTH]))
        x = graph.call("RELU", [x], graph.tensor(f"layer_{layer}/relu", [1, WIDTH]))
    path.write_bytes(packed(graph.returning(x)))


def load(path):
    start = time.process_time()
    tf.lite.experimental.Analyzer.analyze(model_path=str(path))
    print(json.dumps({"cpu_s": time.process_time() - start}))


if __name__ == "__main__":
    {"export": export, "load": load}[sys.argv[1]](Path(sys.argv[2]))
