"""The parts of the benchmarks that need the ONNX tools, each as a process of its own.

with_onnx.py simplify PEER IN OUT  runs onnxslim, onnxruntime or onnxscript, and prints its CPU time without imports
with_onnx.py count FILE            prints the number of operators, without Constant
"""

import importlib
import json
import sys
import time

import onnx


def with_onnxslim(onnxslim, source, target):
    onnx.save(onnxslim.slim(source), target)


def with_onnxscript(onnxscript, source, target):
    onnx.save(onnxscript.optimizer.optimize(onnx.load(source)), target)


def with_onnxruntime(onnxruntime, source, target):
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
    options.optimized_model_filepath = target
    options.intra_op_num_threads = 1
    onnxruntime.InferenceSession(source, options)


def simplify(peer, source, target):
    job = {"onnxslim": with_onnxslim, "onnxscript": with_onnxscript, "onnxruntime": with_onnxruntime}[peer]
    module = importlib.import_module(peer)
    start = time.process_time()
    job(module, source, target)
    print(json.dumps({"cpu_s": time.process_time() - start}))


def count(path):
    print(sum(node.op_type != "Constant" for node in onnx.load(path).graph.node))


if __name__ == "__main__":
    {"simplify": simplify, "count": count}[sys.argv[1]](*sys.argv[2:])
