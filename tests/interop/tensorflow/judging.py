"""Runs gm, and lets TensorFlow judge what it writes."""

import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
FIXTURES = ROOT / "tests" / "fixtures" / "tensorflow"
sys.path += [str(FIXTURES), str(ROOT / "tests" / "interop")]

from arrays_case import ArraysCase  # noqa: E402
from building import numbers, tf, v1  # noqa: E402

from google.protobuf import text_format  # noqa: E402  # isort: skip

GRAPHS = sorted((FIXTURES / "graphs").iterdir())


def parsed(path):
    if path.suffix == ".pbtxt":
        return text_format.Parse(path.read_text(), v1.GraphDef())
    return v1.GraphDef.FromString(path.read_bytes())


def session_of(path, optimises=False):
    """By default without the optimiser, so that the graph runs as it is written."""
    config = v1.ConfigProto(operation_timeout_in_ms=30_000)
    config.graph_options.rewrite_options.disable_meta_optimizer = not optimises
    with tf.Graph().as_default() as graph:
        if path.is_file():
            tf.import_graph_def(parsed(path), name="")
    return v1.Session(graph=graph, config=config)


def input_for(shape, turn):
    """An open size is 3. The second turn has the opposite signs."""
    return numbers(*[size or 3 for size in shape]) * (-1) ** turn


def results_of_graph(path):
    with session_of(path) as session:
        x = session.graph.get_tensor_by_name("x:0")
        calls = [op for op in session.graph.get_operations() if op.type != "Const"]
        fetches = {op.name: op.outputs[0] for op in calls if op.name.split("_")[0] == "y"}
        runs = [session.run(fetches, {x: input_for(x.shape, turn)}) for turn in range(2)]
    return {(turn, name): array for turn, run in enumerate(runs) for name, array in run.items()}


def results_of_folder(path):
    """By a session, and by the object graph if there is one. Later turns see what earlier ones have written."""
    results = {}
    with session_of(path) as session, session.graph.as_default():
        meta = v1.saved_model.load(session, ["serve"], str(path))
        calls = [(turn, key) for turn in range(2) for key in sorted(meta.signature_def) if not key.startswith("__")]
        for turn, key in calls:
            ((x,), (y,)) = meta.signature_def[key].inputs.values(), meta.signature_def[key].outputs.values()
            results["session", turn, key] = session.run(y.name, {x.name: input_for([None, 4], turn)})
    if meta.HasField("object_graph_def"):
        loaded = tf.saved_model.load(str(path))
        for turn, key in calls:
            x = tf.constant(input_for([None, 4], turn))
            (results["loaded", turn, key],) = loaded.signatures[key](x).values()
            for function in getattr(loaded, "hidden", []):
                function(x)
    return results


def results_of(path):
    return results_of_folder(path) if path.is_dir() else results_of_graph(path)


class Case(ArraysCase):
    def save(self, content, name="in.pb"):
        path = self.folder / name
        path.write_bytes(content.encode() if isinstance(content, str) else content.SerializeToString())
        return path

    def rule(self, pattern, replacement):
        return self.save(f"graph(%x):\n return ({pattern})\nreplace:\n return ({replacement})", "rule.txt")

    def check(self, command, source, *flags, tolerance=None):
        """The edited model must give the same results. Counts its calls."""
        target = self.edited(command, source, *flags)
        self.assert_same(results_of(target), results_of(source), tolerance)
        return self.operators_of(target)
