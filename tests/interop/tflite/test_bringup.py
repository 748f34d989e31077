"""Partitioned and edited models, in the interpreter."""

import json

import numpy as np
from judging import Case, feeds_for, interpreter_of, invoke, tf

from building import converted, normal, packed, parsed  # isort: skip

WEIGHT = normal(32, 32)


def network(x):
    return tf.tanh(tf.sin(tf.matmul(x, WEIGHT)) + x)


class Bringup(Case):
    def setUp(self):
        super().setUp()
        self.source = self.save(converted({"serve": (network, tf.TensorSpec([2, 32]))}))
        self.feeds = feeds_for(interpreter_of(self.source))
        (self.x,) = self.feeds.values()

    def test_regions_and_parts(self):
        chip = self.save("FULLY_CONNECTED, ADD, TANH", "chip.txt")
        self.check("partition", self.source, "--supported", chip, "--parts", self.folder / "parts")
        manifest, values = json.loads((self.folder / "parts/manifest.json").read_text()), dict(self.feeds)
        for part in manifest["parts"]:
            results = invoke(interpreter_of(self.folder / "parts" / part["file"]), values)
            values |= zip(part["outputs"], results.values(), strict=True)
        np.testing.assert_allclose(values[manifest["outputs"][0]], network(self.x), atol=1e-4)

    def test_edits(self):
        self.gm("convert", self.source, "-o", self.folder / "w.npz")
        np.savez(self.folder / "w.npz", **{name: 2 * w for name, w in np.load(self.folder / "w.npz").items()})
        graph = parsed(self.source.read_bytes()).subgraphs[0]
        product, sine = (graph.tensors[op.outputs[0]].name.decode() for op in graph.operators[:2])
        flags = [
            "--weights",
            self.folder / "w.npz",
            "--bypass",
            sine,
            "--set",
            f"{product}:fused_activation_function=RELU",
        ]
        (result,) = invoke(interpreter_of(self.edited("edit", self.source, *flags)), self.feeds).values()
        np.testing.assert_allclose(result, np.tanh(np.maximum(self.x @ (2 * WEIGHT), 0) + self.x), atol=1e-4)

    def test_diff_sees_which_graph_a_signature_runs(self):
        spec = tf.TensorSpec([2])
        content = converted({"first": (tf.sin, spec), "other": (tf.cos, spec)})
        model = parsed(content)
        first, other = model.signatureDefs
        first.signatureKey, other.signatureKey = other.signatureKey, first.signatureKey
        report = self.gm("diff", self.save(content, "a.tflite"), self.save(packed(model), "b.tflite"), status=1)
        self.assertIn("the signature 'first'", report.stdout)

    def test_a_stripped_model_loads(self):
        stripped = self.edited("edit", self.source, "--strip-weights")
        self.assertLess(stripped.stat().st_size, self.source.stat().st_size - WEIGHT.nbytes / 2)
        interpreter_of(stripped).allocate_tensors()
