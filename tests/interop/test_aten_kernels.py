"""Each ATen operator that the evaluator knows must give PyTorch's numbers, write where it writes, and share storage
where it does."""

import collections
import importlib
import itertools
import json
import os
import re
import unittest

import torch
from aten_questions import DTYPES, HEADER, ask, spelt
from aten_samples import calls_by_operator, completed, copied, storage_of
from gm_case import ROOT
from probing import overload_named, silenced, tensors_in
from torch_case import RELEASE

KERNELS = ROOT / "src" / "frameworks" / "torch" / "dialect" / "kernels"
TRIALS = int(os.environ.get("GM_TRIALS", 12))
SEED = int(os.environ.get("GM_SEED", 0))
DTYPE_NAMED = {name: dtype for dtype, name in DTYPES.items()}
# PyTorch rounds after each step, and the evaluator once. Relative to the largest number of a call.
TOLERANCES = {torch.float64: 1e-6, torch.float32: 2e-5, torch.float16: 5e-3, torch.bfloat16: 4e-2}
UNDEFINED_CONTENT = re.compile(r"aten\.(empty|new_empty|resize_)")
SCRATCH_RESULTS = re.compile(r"aten\._?embedding_bag")


def rows():
    """The operators of each row of the kernel tables."""
    for path in sorted(KERNELS.glob("*.cpp")):
        for literals in re.findall(r'^    \{((?:"[^"]*"\s*)+),', path.read_text(), re.MULTILINE):
            yield "".join(re.findall(r'"([^"]*)"', literals)).split()


def is_python(name):
    return name.startswith(("_operator.", "math.", "torch.", "higher_order."))


def in_place_name(name):
    packet, dot, variant = name.partition(".")
    irregular = {"pow.Tensor_Tensor": "pow_.Tensor", "transpose.int": "transpose_"}
    return irregular.get(name) or (f"__i{name[2:]}" if name.startswith("__") else f"{packet}_{dot}{variant}")


def families():
    for names in rows():
        if not is_python(names[0]):
            twins = [overload_named(in_place_name(name)) for name in names]
            yield [*map(overload_named, names), *filter(None, twins)]


def bytes_of(tensor):
    return tensor.contiguous().flatten().view(torch.uint8).numpy().tobytes()


def tensor_of(result):
    dtype = DTYPE_NAMED[result["dtype"]]
    flat = torch.frombuffer(bytearray.fromhex(result["hex"]), dtype=dtype) if result["hex"] else torch.empty(0)
    return flat.to(dtype).reshape(result["dims"])


def as_tensor(result):
    return torch.as_tensor(result, dtype=torch.float64 if isinstance(result, float) else None)


def has_open_ties(op, arguments):
    """Whether the indices that the call gives are one choice of several."""
    return op is torch.ops.aten.topk.default and arguments["self"].unique().numel() < arguments["self"].numel()


class Case:
    """One call. It gives its results, its operands' storages, and its results again once those storages are zeroed."""

    def __init__(self, op, arguments):
        self.op = op
        self.arguments = arguments
        arguments = copied(arguments)
        operands = []
        self.call = f"{op}({', '.join(f'{name}={spelt(value, operands)}' for name, value in arguments.items())})"
        self.operands = operands
        storages = [storage_of(tensor) for tensor in operands]
        self.inputs = [bytes_of(storage).hex() for storage in storages]
        self.preamble = self.preamble_for(operands, storages)
        self.scale = max((largest_in(tensor) for tensor in operands if tensor.is_floating_point()), default=0)

        given = completed(op, arguments)
        result = op(
            *(given[item.name] for item in op._schema.arguments if not item.kwarg_only),
            **{
                item.name: arguments[item.name]
                for item in op._schema.arguments
                if item.kwarg_only and item.name in arguments
            },
        )
        self.results = list(result) if isinstance(result, (list, tuple)) else [result] * len(op._schema.returns)
        self.compared = [i for i, item in enumerate(self.results) if item is not None]
        if SCRATCH_RESULTS.match(str(op)) or has_open_ties(op, given):
            self.compared = [0]
        self.expected = [as_tensor(self.results[i]).clone() for i in self.compared]
        self.expected += [storage_of(tensor).clone() for tensor in operands]
        for storage in storages:
            storage.zero_()
        self.expected += [as_tensor(self.results[i]) for i in self.compared]

    @staticmethod
    def preamble_for(operands, storages):
        inputs = ", ".join(f"%s{i}: {DTYPES[flat.dtype]}[{len(flat)}]" for i, flat in enumerate(storages))
        views = [
            f"%t{i} = aten.as_strided(%s{i}, {list(t.shape)}, {list(t.stride())}, {t.storage_offset()})"
            for i, t in enumerate(operands)
        ]
        return [f"graph({inputs}):", *views]

    def question(self):
        names = [f"%r{i}" for i in range(len(self.results))]
        lines = [*self.preamble, f"{', '.join(names)} = {self.call}" if names else self.call]
        first = []
        for i in self.compared:
            if isinstance(self.results[i], torch.Tensor):
                lines.append(f"%c{i} = aten.clone(%r{i})")
                first.append(f"%c{i}")
            else:
                first.append(f"%r{i}")
        slots = range(len(self.operands))
        lines += [f"%k{i} = aten.clone(%s{i})" for i in slots] + [f"%z{i} = aten.zero_(%s{i})" for i in slots]
        lines.append(f"return ({', '.join([*first, *(f'%k{i}' for i in slots), *(names[i] for i in self.compared)])})")
        return {"graph": f"{HEADER}\n" + "\n ".join(lines) + "\n", "inputs": self.inputs}

    def complaint(self, results):
        if len(results) != len(self.expected):
            return f"{len(results)} results, not {len(self.expected)}"
        for position, (actual, expected) in enumerate(zip(map(tensor_of, results), self.expected, strict=True)):
            if UNDEFINED_CONTENT.match(str(self.op)) and position == len(self.compared):
                return None
            if (actual.dtype, actual.shape) != (expected.dtype, expected.shape):
                return f"result {position} is {actual.dtype}{list(actual.shape)}, not {expected.dtype}{expected.shape}"
            if not UNDEFINED_CONTENT.match(str(self.op)) and not self.is_close(actual, expected):
                return f"result {position} is {actual.flatten()[:8].tolist()}, not {expected.flatten()[:8].tolist()}"
        return None

    def is_close(self, actual, expected):
        if not expected.is_floating_point():
            return torch.equal(actual, expected)
        coarsest = max(TOLERANCES.get(tensor.dtype, 0) for tensor in [expected, *self.operands])
        slack = coarsest * max(self.scale, largest_in(expected))
        return torch.allclose(actual.double(), expected.double(), rtol=0, atol=slack, equal_nan=True)

    def __str__(self):
        types = [f"{DTYPES[t.dtype]}{list(t.shape)}@{list(t.stride())}" for t in tensors_in([*self.arguments.values()])]
        return f"{self.call} of {', '.join(types)}"


def largest_in(tensor):
    return tensor.double().nan_to_num(0, 0, 0).abs().max().item() if tensor.numel() else 0


def value_of(function, operands):
    """None if Python refuses the call, or gives what no graph holds."""
    if function.__name__ == "pow" and abs(operands[-1]) > 64:
        return None
    if function in (torch.sym_min, torch.sym_max) and bool in map(type, operands):
        return None
    try:
        result = function(*operands)
    except (ArithmeticError, AssertionError, TypeError, ValueError):
        return None
    return result if isinstance(result, (int, float)) and abs(result) < 2**63 else None


@unittest.skipIf(RELEASE < (2, 13), "the tables name the operators of 2.13")
class AtenKernelsTest(unittest.TestCase):
    def test_each_operator_does_what_pytorch_does(self):
        with silenced():
            calls = calls_by_operator(list(families()), SEED, TRIALS)
            with torch.inference_mode():
                cases = [Case(op, arguments) for op in calls for arguments in calls[op]]
        agreed = collections.Counter()
        refusals = collections.Counter()
        faults = collections.defaultdict(list)
        for case, answer in zip(cases, ask((case.question() for case in cases), "run_tool"), strict=True):
            if answer.get("is_refusal"):
                refusals[answer["error"]] += 1
            elif complaint := answer.get("error") or case.complaint(answer["results"]):
                faults[case.op].append(f"{case}: {complaint}")
            else:
                agreed[case.op] += 1
        print(f"{agreed.total()} calls of {len(agreed)} operators agree, and {refusals.total()} are refused")
        if os.environ.get("GM_VERBOSE"):
            print(*refusals.most_common(), sep="\n")
        self.assertFalse(faults, "\n" + "\n".join(f"{len(lines)} like {lines[0]}" for lines in faults.values()))
        self.assertEqual([str(op) for op in calls if not agreed[op]], [])
        self.assertLess(refusals.total(), len(cases) / 20)

    def test_each_function_of_numbers_does_what_python_does(self):
        numbers = [7, -7, 2, 0, 2**40 + 1, 2.5, -0.75, True, False]
        names = [name for row in rows() for name in row if is_python(name) and not name.startswith("higher_order.")]
        cases = []
        for name in names:
            module, _, attribute = name.partition(".")
            function = getattr(importlib.import_module(module), attribute)
            operands = [
                *itertools.product(numbers),
                *itertools.product(numbers, numbers),
                *itertools.product([True, False], [3], [5]),
            ]
            cases += [(name, given, result) for given in operands if (result := value_of(function, given)) is not None]
        questions = [
            {
                "graph": f"{HEADER}\ngraph():\n %r = {name}({spelt(given, [])[1:-1]})\n return (%r)\n",
                "inputs": [],
            }
            for name, given, _ in cases
        ]
        agreed = set()
        for (name, given, expected), answer in zip(cases, ask(questions, "run_tool"), strict=True):
            if not answer.get("is_refusal"):
                with self.subTest(name=name, given=given):
                    self.assertNotIn("error", answer, json.dumps(answer))
                    torch.testing.assert_close(tensor_of(answer["results"][0]), as_tensor(expected), rtol=1e-15, atol=0)
                agreed.add(name)
        self.assertEqual(agreed, set(names))
