"""Asks the library, through aten_tool, what it believes about calls of ATen operators."""

import json
import subprocess

import torch
from gm_case import BUILD
from torch_case import RELEASE

HEADER = f"dialect aten({100 * RELEASE[0] + RELEASE[1]})"
DTYPES = {torch.bool: "bool", torch.uint8: "u8", torch.int8: "i8", torch.int16: "i16", torch.int32: "i32",
          torch.int64: "i64", torch.float16: "f16", torch.bfloat16: "bf16", torch.float32: "f32", torch.float64: "f64",
          torch.complex32: "c32", torch.complex64: "c64", torch.complex128: "c128"}


def spelt(value, tensors):
    """`value` as SSA text. Each tensor in it is appended to `tensors`, and is called %tN after its position there."""
    if isinstance(value, torch.Tensor):
        tensors.append(value)
        return f"%t{len(tensors) - 1}"
    if isinstance(value, (list, tuple)):
        return f"[{', '.join(spelt(item, tensors) for item in value)}]"
    if isinstance(value, torch.device):
        return f'device("{value}")'
    if isinstance(value, complex):
        return f"complex({value.real}, {value.imag})"
    return json.dumps(value) if isinstance(value, str) else str(value)


def question(op, arguments, stated, describe=lambda tensor: (list(tensor.shape), tensor.stride())):
    """A call by name. `stated` has a type or None for each result; `describe` gives a tensor's sizes and strides."""
    tensors = []
    call = ", ".join(f"{name}={spelt(value, tensors)}" for name, value in arguments.items())
    inputs = ", ".join(f"%t{i}: {DTYPES[t.dtype]}{json.dumps(describe(t)[0])}" for i, t in enumerate(tensors))
    results = ", ".join(f"%r{i}" + (f": {text}" if text else "") for i, text in enumerate(stated))
    statement = f"{results} = {op}({call})" if stated else f"{op}({call})"
    return {"graph": f"{HEADER}\ngraph({inputs}):\n {statement}\n return ()\n",
            "placements": [{"strides": describe(t)[1], "offset": t.storage_offset()} for t in tensors]}


def ask(questions, name="aten_tool"):
    tool = BUILD / "tests" / name
    lines = "".join(json.dumps(item) + "\n" for item in questions)
    done = subprocess.run([tool], input=lines, stdout=subprocess.PIPE, text=True, check=True)
    return [json.loads(line) for line in done.stdout.splitlines()]
