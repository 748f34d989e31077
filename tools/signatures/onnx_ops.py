#!/usr/bin/env python3
"""Writes the ONNX signature table from the `onnx` package, and ONNX Runtime's operators from `onnxruntime`.

    tools/signatures/onnx_ops.py > src/frameworks/onnx/dialect/onnx.txt
"""

from __future__ import annotations

import importlib
import json
from collections import defaultdict
from typing import Any

onnx = importlib.import_module("onnx")
onnxruntime = importlib.import_module("onnxruntime")

# Schemas say none of these.
POINTWISE = {
    "Abs", "Acos", "Acosh", "Add", "And", "Asin", "Asinh", "Atan", "Atanh", "BitShift", "BitwiseAnd", "BitwiseNot",
    "BitwiseOr", "BitwiseXor", "Cast", "Ceil", "Celu", "Clip", "Cos", "Cosh", "Div", "Elu", "Equal", "Erf", "Exp",
    "Floor", "Gelu", "Greater", "GreaterOrEqual", "HardSigmoid", "HardSwish", "Identity", "IsInf", "IsNaN", "LeakyRelu",
    "Less", "LessOrEqual", "Log", "Max", "Mean", "Min", "Mish", "Mod", "Mul", "Neg", "Not", "Or", "Pow", "PRelu",
    "Reciprocal", "Relu", "Round", "Selu", "Shrink", "Sigmoid", "Sign", "Sin", "Sinh", "Softplus", "Softsign", "Sqrt",
    "Sub", "Sum", "Swish", "Tan", "Tanh", "ThresholdedRelu", "Where", "Xor", "com.microsoft.BiasGelu",
    "com.microsoft.FastGelu", "com.microsoft.Gelu", "com.microsoft.QuickGelu",
}
RANDOM = {
    "Bernoulli", "Dropout", "Multinomial", "RandomNormal", "RandomNormalLike", "RandomUniform", "RandomUniformLike",
    "com.microsoft.BiasDropout", "com.microsoft.BitmaskBiasDropout", "com.microsoft.BitmaskDropout",
    "com.microsoft.Sampling",
}

COMMUTING = {"Add", "And", "Equal", "Max", "Min", "Mul", "Or", "Sum", "Xor"}
COPIES = {"Identity"}
CASTS = {"Cast", "CastLike"}
TAGGED = {"pointwise": POINTWISE, "commutes": COMMUTING, "copy": COPIES, "cast": CASTS, "random": RANDOM}

# An axis counts those of the first input, apart from these.
AXES_OF_RESULT = {"Concat", "ConcatFromSequence", "OneHot", "Unsqueeze", "com.microsoft.ExpandDims",
                  "com.microsoft.QLinearConcat"}

# Attributes that took another name when they became inputs.
LATER_NAMES = {("Pad", "value"): "constant_value", ("Pad", "paddings"): "pads", ("TopK", "k"): "K"}

ATTRIBUTE_TYPES = {
    "FLOAT": "float", "INT": "int", "STRING": "str", "TENSOR": "Tensor", "GRAPH": "Graph",
    "FLOATS": "float[]", "INTS": "int[]", "STRINGS": "str[]", "TENSORS": "Tensor[]", "GRAPHS": "Graph[]",
}
DTYPES = {
    "bool": "bool", "uint8": "u8", "int8": "i8", "uint16": "u16", "int16": "i16", "uint32": "u32", "int32": "i32",
    "uint64": "u64", "int64": "i64", "float16": "f16", "bfloat16": "bf16", "float": "f32", "double": "f64",
    "string": "string",
}


def name_of(schema: Any) -> str:
    return f"{schema.domain}.{schema.name}" if schema.domain else str(schema.name)


def formal_type(formal: Any) -> str:
    # The two packages bind the same C++ class, under different names.
    if hasattr(formal, "type_str"):
        variable, homogeneous = formal.type_str, formal.is_homogeneous
    else:
        variable, homogeneous = formal.typeStr, formal.isHomogeneous
    dtypes = [name[len("tensor("):-1] for name in formal.types if name.startswith("tensor(")]
    if not dtypes:
        return "Any"
    if len(formal.types) == 1 and dtypes[0] in DTYPES:
        return f"Tensor<{DTYPES[dtypes[0]]}>"
    return f"Tensor<{variable}>" if homogeneous and variable.isidentifier() else "Tensor"


def input_text(formal: Any) -> str:
    spelling = {"Single": "{} {}", "Optional": "{}? {}=None", "Variadic": "{}... {}"}[formal.option.name]
    return spelling.format(formal_type(formal), formal.name.replace(" ", "_"))


def result_text(formal: Any) -> str:
    return formal_type(formal) + {"Single": "", "Optional": "?", "Variadic": "[]"}[formal.option.name]


def literal(value: Any) -> str:
    """A float is the exact value of the 32 bits, as it is when read from a model."""
    if isinstance(value, list):
        return f"[{', '.join(map(literal, value))}]"
    return json.dumps(value.decode()) if isinstance(value, bytes) else repr(value)


def attribute_text(attribute: Any) -> str:
    kind = ATTRIBUTE_TYPES.get(attribute.type.name, "Any")
    default = onnx.AttributeProto.FromString(attribute._default_value)
    if attribute.required:
        return f"{kind} {attribute.name}"
    if default.type == onnx.AttributeProto.UNDEFINED:
        return f"{kind}? {attribute.name}=None"
    return f"{kind} {attribute.name}={literal(onnx.helper.get_attribute_value(default))}"


def attribute_order(history: list[Any]) -> list[str]:
    """First the attributes that became inputs, in that order; then those that remain, oldest first; then the rest."""
    newest = [schema for schema in history if not schema.deprecated][-1]
    inputs = [formal.name for formal in newest.inputs]

    def rank(name: str) -> tuple[int, bool]:
        later = LATER_NAMES.get((newest.name, name), name)
        return inputs.index(later) if later in inputs else len(inputs), name not in newest.attributes

    return sorted(dict.fromkeys(name for schema in history for name in sorted(schema.attributes)), key=rank)


def signature_text(schema: Any, order: list[str]) -> str:
    op = name_of(schema)
    legacy_broadcast = "broadcast" in schema.attributes or (op == "PRelu" and schema.since_version < 7)

    def axis_tag(name: str) -> str:
        if name not in ("axis", "axes", "perm") or legacy_broadcast:
            return ""
        return f" @axis({'result' if op in AXES_OF_RESULT else schema.inputs[0].name})"

    inputs = ", ".join(input_text(formal) + axis_tag(formal.name) for formal in schema.inputs)
    names = set(schema.attributes) - {formal.name for formal in schema.inputs}  # The first Split has `split` as both.
    attributes = ", ".join(attribute_text(schema.attributes[name]) + axis_tag(name) for name in order if name in names)
    results = ", ".join(map(result_text, schema.outputs))
    if len(schema.outputs) != 1:
        results = f"({results})"
    tags = [f"@{tag}" for tag, ops in TAGGED.items() if op in ops and not (tag == "pointwise" and legacy_broadcast)]
    parameters = f"{inputs}; {attributes}" if attributes else inputs
    return " ".join([f"{op}({parameters}) -> {results}", *tags])


def lines_of(history: list[Any]) -> list[str]:
    """One line for each run of opsets in which the operator is spelt the same."""
    if all(schema.deprecated for schema in history):
        return []
    order = attribute_order(history)
    changes: list[tuple[int, str]] = []
    for schema in history:
        text = "" if schema.deprecated else signature_text(schema, order)
        if not changes or changes[-1][1] != text:
            changes.append((schema.since_version, text))
    ends = [f" @until({since - 1})" for since, _ in changes[1:]] + [""]
    return [text + (f" @since({since})" if since > 1 else "") + end
            for (since, text), end in zip(changes, ends, strict=True) if text]


def main() -> None:
    contributed = importlib.import_module("onnxruntime.capi._pybind_state").get_all_operator_schema()
    histories = defaultdict(list)
    for schema in onnx.defs.get_all_schemas_with_history() + [s for s in contributed if s.domain == "com.microsoft"]:
        histories[name_of(schema)].append(schema)
    print(f"# Generated by tools/signatures/onnx_ops.py from ONNX {onnx.__version__} "
          f"and ONNX Runtime {onnxruntime.__version__}")
    for op in sorted(histories):
        for line in lines_of(sorted(histories[op], key=lambda schema: schema.since_version)):
            print(line)


if __name__ == "__main__":
    main()
