#!/usr/bin/env python3
"""Writes a tiny classifier as a SavedModel beside this file."""

import importlib
from pathlib import Path
from typing import Any

tf = importlib.import_module("tensorflow")

tf.random.set_seed(0)
model = tf.Module()
model.kernel = tf.Variable(tf.random.normal([3, 3, 3, 4]), name="kernel")
model.norm = [tf.Variable(tf.random.uniform([4], 0.5, 1), name=name) for name in ("gamma", "beta", "mean", "variance")]


def classify(image: Any) -> dict[str, Any]:
    with tf.name_scope("stem"):
        features = tf.nn.conv2d(image, model.kernel, 2, "SAME")
        features = tf.compat.v1.nn.fused_batch_norm(features, *model.norm, is_training=False)[0]
        features = tf.nn.relu6(features)
    with tf.name_scope("head"):
        return {"scores": tf.nn.softmax(tf.reduce_mean(features, [1, 2]))}


traced = tf.function(classify).get_concrete_function(tf.TensorSpec([None, 8, 8, 3], name="image"))
tf.saved_model.save(model, str(Path(__file__).with_name("saved")), traced)
