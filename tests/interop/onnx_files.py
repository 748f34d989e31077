"""Opens ONNX files. With an interpreter that lacks either package, `onnx` and `onnxruntime` are None."""

import unittest

try:
    import onnx
    import onnxruntime
except ImportError:
    onnx = onnxruntime = None

WITHOUT_ONNX = "needs onnx and onnxruntime"
needs_onnx = unittest.skipUnless(onnx, WITHOUT_ONNX)


def unoptimised_session(model):
    """Runs the graph as it is written. `model` is a path or bytes. Errors are raised, and not logged as well."""
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.log_severity_level = 4
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(model, options)


def op_types(path):
    """Those of the main graph, in order."""
    return [node.op_type for node in onnx.load(path, load_external_data=False).graph.node]
