"""The benchmark's GraphDef and its peer: with_tensorflow.py export|load MODEL."""

import json
import sys
import time
from pathlib import Path

import numpy as np
import tensorflow as tf

LAYERS, WIDTH = 120, 1024


def export(path):
    with tf.Graph().as_default() as graph:
        x = tf.compat.v1.placeholder(tf.float32, [1, WIDTH], "x")
        for layer in range(LAYERS):
            weight = np.random.default_rng(layer).standard_normal([WIDTH, WIDTH], np.float32)
            with tf.name_scope(f"layer_{layer}"):
                y = tf.nn.bias_add(tf.matmul(x, weight), weight[0])
                x = y * tf.sigmoid(y)
    path.write_bytes(graph.as_graph_def().SerializeToString())


def load(path):
    start = time.process_time()
    with tf.Graph().as_default():
        tf.import_graph_def(tf.compat.v1.GraphDef.FromString(path.read_bytes()))
    print(json.dumps({"cpu_s": time.process_time() - start}))


if __name__ == "__main__":
    {"export": export, "load": load}[sys.argv[1]](Path(sys.argv[2]))
