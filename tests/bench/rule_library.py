"""A back end's file of 100 rules, of which 10 fire on a Llama. Each merges a call and the producer of an operand."""

import itertools
from pathlib import Path

# Each pair is a producer and its reader.
FIRING = [
    ("pow", "mean"),
    ("add", "rsqrt"),
    ("silu", "mul"),
    ("neg", "cat"),
    ("matmul", "mul"),
    ("add", "softmax"),
    ("linear", "view"),
    ("transpose", "contiguous"),
    ("expand", "reshape"),
    ("mul", "add"),
]
ABSENT = ["relu", "gelu", "sigmoid", "tanh", "hardswish", "conv2d", "batch_norm", "layer_norm", "max_pool2d", "erf"]
# A third of the others end in an operator that a Llama lacks, and a third start with one. The last third has only
# operators that it is full of, in an order in which it does not use them, so those are tried at thousands of places.
IDLE = [
    *itertools.product(["linear", "add", "mul"], ABSENT),
    *itertools.product(ABSENT, ["linear", "add", "mul"]),
    *itertools.product(
        ["softmax", "mean", "neg", "pow", "expand"], ["linear", "mul", "transpose", "slice", "view", "silu"]
    ),
]


def rule(producer: str, reader: str) -> str:
    inputs, operand = "%x", f"{producer}(%x, ...first)"
    if reader == "cat":
        inputs, operand = "%x, %other", f"[{operand}, %other]"
    return f"rule {producer}_{reader}\ngraph({inputs}):\n    return ({reader}({operand}, ...second))\n\n"


def write(pairs: list[tuple[str, str]], path: Path) -> Path:
    path.write_text("".join(rule(*pair) for pair in pairs))
    return path


def write_both(scratch: Path) -> tuple[Path, Path]:
    """The whole file, in which every tenth rule fires, and a file of only those."""
    mixed = [pair for i, firing in enumerate(FIRING) for pair in (*IDLE[i::10], firing)]
    return write(mixed, scratch / "hundred.txt"), write(FIRING, scratch / "ten.txt")
