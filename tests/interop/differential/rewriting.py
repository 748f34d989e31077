"""Commands that rewrite a whole model, which must then behave as before. Each takes a Trial."""

import json
import re

# Only from these opsets on does ONNX have attention, RMS norms, rotary embeddings and Swish.
NEW_OPSETS = [23, 24]


def enabling_flags(trial):
    """Flags without which many rules could not fire in ONNX."""
    return ["--opset", str(trial.pick(NEW_OPSETS)), "--freeze"] if trial.runtime.is_onnx else []


def supported_list(trial):
    """A back end that has about two thirds of the model's operators."""
    operators = sorted({call.operator for call in trial.original.calls()})
    return trial.text(", ".join(trial.rng.sample(operators, (2 * len(operators) + 2) // 3)))


def convert(trial):
    trial.check(trial.edit("convert"))


def fuse(trial):
    trial.check(trial.edit("rewrite", "--rules", "all", *enabling_flags(trial)))


def lower(trial):
    trial.check(trial.edit("rewrite", "--rules", "lower,lower_softmax"))


def algebra(trial):
    trial.check(trial.edit("rewrite", "--rules", "algebra"))


def parallel_linear(trial):
    trial.check(trial.edit("rewrite", "--rules", "parallel_linear"))


def onnx_sets(trial):
    trial.check(trial.edit("simplify", "--rules", "rope,qdq,onnxruntime", *enabling_flags(trial)))


def fuse_then_lower(trial):
    rules = "all,rope,onnxruntime" if trial.runtime.is_onnx else "all"
    fused = trial.edit("simplify", "--rules", rules, *enabling_flags(trial))
    trial.check(trial.edit("rewrite", "--rules", "lower", source=fused))


def lower_then_fuse(trial):
    flags = ["--supported", supported_list(trial)] if trial.rng.random() < 0.3 else []
    trial.check(trial.edit("rewrite", "--rules", "lower", "--then", "--rules", "all", "--verify", *flags))


def simplify(trial):
    trial.check(trial.edit("simplify"))


def simplify_and_fuse(trial):
    trial.check(trial.edit("simplify", "--rules", "all,parallel_linear", *enabling_flags(trial)))


def raise_opset(trial):
    trial.check(trial.edit("simplify", "--opset", str(trial.rng.randint(20, 26))))


def other_size(trial):
    """What the original gives at a size that it was not exported at."""
    return trial.pick(trial.expectations[1:])


def fix_shape(trial):
    expectation = other_size(trial)
    flags = []
    for name, tensor in expectation.feed().items():
        flags += ["--shape", f"{name}={','.join(map(str, tensor.shape))}"]
    trial.check_model(trial.runtime(trial.edit("simplify", *flags)), [expectation])


def fix_symbol(trial):
    expectation = other_size(trial)
    port = trial.pick(json.loads(trial.gm("info", "--json", trial.source).stdout)["inputs"])
    stated = port["type"].removeprefix("f32[").removesuffix("]").replace('"', "").split(", ")
    sizes = zip(stated, expectation.feed()[port["name"]].shape, strict=True)
    symbol, size = trial.pick((symbol, size) for symbol, size in sizes if symbol.isidentifier())
    trial.check_model(trial.runtime(trial.edit("simplify", "--dim", f"{symbol}={size}")), [expectation])


def keep_body(trial):
    """Makes a custom operator of two calls in a row, wherever they occur."""
    calls = trial.original.calls()
    first, second = trial.pick((a, b) for a in calls for b in calls if a.result in b.operands)
    pattern = trial.gm("extract", trial.source, "--start", first.result, "--end", second.result, "--as-pattern").stdout
    operands = re.search(r"graph\((.*)\):", pattern)[1]
    results = re.search(r"return \((.*)\)", pattern)[1]
    trial.require("," not in results)
    rule = trial.text(f"{pattern}replace:\n    return (npu.fused({operands}))\n")
    trial.check(trial.edit("rewrite", "--pattern", rule, "--keep-body"))


COMMANDS = [convert, fuse, lower, algebra, parallel_linear, fuse_then_lower, lower_then_fuse, simplify]
COMMANDS += [simplify_and_fuse, fix_shape, fix_symbol, keep_body]
ONNX_COMMANDS = [onnx_sets, raise_opset]
