"""Runs gm, and lets TensorFlow's own interpreter judge what it writes."""

import sys
import warnings
import zlib
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parents[3]
FIXTURES = ROOT / "tests" / "fixtures" / "tflite"
DETECTOR = ROOT / "docs" / "examples" / "detector" / "ssd.tflite"
sys.path += [str(FIXTURES), str(ROOT / "tests" / "interop")]

from arrays_case import ArraysCase  # noqa: E402
from building import tf  # noqa: E402

RESOLVERS = tf.lite.experimental.OpResolverType


def interpreter_of(path, resolver=RESOLVERS.BUILTIN_WITHOUT_DEFAULT_DELEGATES, **settings):
    """Given as bytes, the file is verified."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return tf.lite.Interpreter(model_content=path.read_bytes(), experimental_op_resolver_type=resolver, **settings)


def drawn(name, tensor, turn=0):
    """Numbers for an input. An open size is 3."""
    random = np.random.default_rng([zlib.crc32(name.encode()), turn])
    sizes = [3 if size < 0 else size for size in tensor["shape_signature"]]
    spread = 2 if np.dtype(tensor["dtype"]).kind == "f" else 40
    return random.normal(0, spread, sizes).astype(tensor["dtype"])


def invoke(interpreter, feeds):
    """`feeds` maps the names of the input tensors to arrays. The results go by their positions."""
    for tensor in interpreter.get_input_details():
        if tensor["shape"].tolist() != list(feeds[tensor["name"]].shape):
            interpreter.resize_tensor_input(tensor["index"], feeds[tensor["name"]].shape, strict=True)
    interpreter.allocate_tensors()
    for tensor in interpreter.get_input_details():
        interpreter.set_tensor(tensor["index"], feeds[tensor["name"]])
    interpreter.invoke()
    return {
        place: interpreter.get_tensor(tensor["index"]) for place, tensor in enumerate(interpreter.get_output_details())
    }


def feeds_for(interpreter, turn=0):
    return {tensor["name"]: drawn(tensor["name"], tensor, turn) for tensor in interpreter.get_input_details()}


def results_of(path, **settings):
    """Of three calls of each signature, or of the first subgraph, so that state shows."""
    interpreter, results = interpreter_of(path, **settings), {}
    for turn in range(3):
        for key in sorted(interpreter.get_signature_list()):
            run = interpreter.get_signature_runner(key)
            feeds = {name: drawn(name, tensor, turn) for name, tensor in run.get_input_details().items()}
            results |= {(turn, key, name): array for name, array in run(**feeds).items()}
        if not interpreter.get_signature_list():
            results |= {
                (turn, name): array for name, array in invoke(interpreter, feeds_for(interpreter, turn)).items()
            }
    return results


def runs_with_delegate(path):
    try:
        results_of(path, resolver=RESOLVERS.AUTO)
    except RuntimeError:
        return False
    return True


def by_name(results, model):
    """The results of `invoke`, under the names that the parsed `model` gives them."""
    graph = model.subgraphs[0]
    return {graph.tensors[index].name.decode(): results[place] for place, index in enumerate(graph.outputs)}


class Case(ArraysCase):
    def save(self, data, name="in.tflite"):
        path = self.folder / name
        path.write_bytes(data if isinstance(data, bytes) else data.encode())
        return path

    def edited(self, command, source, *flags):
        """Always writes out.tflite, where a test finds the result of `check` too."""
        self.gm(command, source, *flags, "-o", self.folder / "out.tflite")
        return self.folder / "out.tflite"

    def check(self, command, source, *flags, tolerance=None):
        """The edited model must give the same results, and run under XNNPACK if its source does. Counts its calls."""
        target = self.edited(command, source, *flags)
        self.assert_same(results_of(target), results_of(source), tolerance)
        if runs_with_delegate(source):
            results_of(target, resolver=RESOLVERS.AUTO)
        return self.operators_of(target)
