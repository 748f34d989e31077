"""Every dtype, size, stride and offset that the library infers for an ATen call must be the one that PyTorch gives."""

import collections
import math
import os
import unittest

import torch
from aten_questions import DTYPES, ask, question
from aten_random_calls import ALL_DTYPES, FLOATS, OTHERS, VIEWS, calls, pointwise_arguments
from probing import call, overloads, silenced

aten = torch.ops.aten
TRIALS = int(os.environ.get("GM_TRIALS", 60))


def run(op, arguments):
    """In-place operators get an alias of their operand, so that the question still sees its old shape."""
    defaults = {item.name: item.default_value for item in op._schema.arguments}
    if "memory_format" in defaults and defaults["memory_format"] is not None:
        defaults["memory_format"] = torch.contiguous_format
    own = {name: value.detach() if isinstance(value, torch.Tensor) else value for name, value in arguments.items()}
    return call(op, defaults | own)


def differences(inferred, real, symbols):
    def number(size):
        return eval(size, {"min": min}, symbols) if isinstance(size, str) else size

    if inferred["dtype"] not in ("?", DTYPES[real.dtype]):
        yield "dtype"
    shape = inferred["shape"]
    if shape is not None and (len(shape) != real.dim() or any(
            number(ours) not in (None, theirs) for ours, theirs in zip(shape, real.shape, strict=True))):
        yield "shape"
    elif real.numel() > 0:
        strides = zip(inferred["strides"] or real.stride(), real.stride(), real.shape, strict=True)
        if any(number(ours) != theirs and size != 1 for ours, theirs, size in strides):
            yield "strides"
        if number(inferred["offset"]) not in (None, real.storage_offset()):
            yield "offset"


def is_exact(inferred):
    return inferred["dtype"] != "?" and all(
        inferred[part] is not None and None not in inferred[part] for part in ("shape", "strides"))


class AtenTypesTest(unittest.TestCase):
    def compare(self, cases, symbolic=False):
        """Returns, for each operator, how many of its valid calls there were and how many were inferred in full."""
        symbols = {f"s{size}": size for size in (3, 4, 6)} if symbolic else {}

        def described(tensor):
            sizes = [f"s{size}" if f"s{size}" in symbols else size for size in tensor.shape]
            order = sorted(range(tensor.dim()), key=lambda axis: (tensor.stride(axis), tensor.size(axis) != 1))
            inner = {axis: order[:place] for place, axis in enumerate(order)}
            is_dense = all(tensor.stride(a) == math.prod(tensor.size(i) for i in inner[a]) for a in order)
            if not symbolic or not is_dense:
                return sizes, tensor.stride()
            return sizes, ["*".join(["1", *(str(sizes[i]) for i in inner[axis])]) for axis in range(tensor.dim())]

        with silenced():
            valid = [(op, arguments, results) for op, arguments in cases if (results := run(op, arguments))]
        self.assertTrue(valid)
        questions = []
        for op, arguments, results in valid:
            stated = [f"{DTYPES[result.dtype]}{list(result.shape)}" for result in results]
            for types in ([None] * len(results), stated):
                questions.append(question(op, arguments, types, described) | {"symbols": list(symbols)})
        answers = ask(questions)
        self.assertEqual(len(answers), len(questions))
        faults, counts, exact = {}, collections.Counter(), collections.Counter()
        for number, answer in enumerate(answers):
            op, _, results = valid[number // 2]
            wrong = [answer[key] for key in ("error", "rejected") if key in answer]
            for inferred, real in zip(answer.get("types", []), results, strict=False):
                wrong += differences(inferred, real, symbols)
            if wrong:
                real = [(result.dtype, result.shape, result.stride(), result.storage_offset()) for result in results]
                faults.setdefault(str(op), f"{op}: {wrong}: {questions[number]}: {answer.get('types')} is {real}")
            elif number % 2 == 0:
                counts[str(op)] += 1
                exact[str(op)] += all(map(is_exact, answer["types"]))
        self.assertEqual(len(faults), 0, "\n" + "\n".join(faults.values()))
        return counts, exact

    def test_views_are_exact(self):
        cases = calls(VIEWS, TRIALS, ranks=(1, 2, 2, 3, 3, 4, 4, 5), dtypes=[*FLOATS, torch.complex64])
        counts, exact = self.compare(cases)
        self.assertGreater(len(counts), 70)
        # Joining complex and real parts is not worked out, and releases differ on the strides that can be complex.
        partly_known = ("aten.cat.", "aten.concat", "aten.view_as_complex", "aten.view.dtype")
        self.assertEqual({op: count - exact[op] for op, count in counts.items()
                          if count > exact[op] and not op.startswith(partly_known)}, {})

    def test_views_of_any_tensor(self):
        self.compare(calls(VIEWS, TRIALS // 2))

    def test_other_operators(self):
        counts, exact = self.compare(calls(OTHERS, TRIALS, dtypes=[*FLOATS, torch.int64]))
        self.assertGreater(len(counts), 60)
        self.assertGreater(exact.total(), counts.total() // 3)

    def test_other_operators_on_any_dtype(self):
        self.compare(calls(OTHERS, TRIALS // 2))

    def test_pointwise_operators(self):
        ops = [op for op in overloads() if torch.Tag.pointwise in op.tags]
        table = {str(op).removeprefix("aten."): lambda m, op=op: pointwise_arguments(op, m) for op in ops}
        counts, exact = self.compare(calls(table, TRIALS // 2))
        self.assertGreater(len(counts), 250)
        self.assertGreater(exact.total(), counts.total() // 2)

    def test_symbolic_sizes(self):
        arithmetic = {"add.Tensor mul.Tensor": lambda m: [m.x, m.other()], "silu": lambda m: [m.x]}
        counts, exact = self.compare(calls(VIEWS | OTHERS | arithmetic, TRIALS // 3, dtypes=FLOATS), symbolic=True)
        self.assertGreater(exact.total(), counts.total() // 2)

    def test_a_view_is_allowed_exactly_where_pytorch_allows_it(self):
        table = {"view": lambda m: [m.x, m.regrouped()], "view_as_complex": lambda m: [m.tensor([*m.shape, 2])],
                 "view.dtype": lambda m: [m.x, m.pick(*ALL_DTYPES)]}
        cases = list(calls(table, 5 * TRIALS, dtypes=[torch.float32]))
        answers = ask([question(op, arguments, [None]) for op, arguments in cases])
        refused = [run(op, arguments) is None for op, arguments in cases]
        self.assertEqual(set(refused), {False, True})
        for (op, arguments), answer, raises in zip(cases, answers, refused, strict=True):
            if raises or op is aten.view.default:
                self.assertEqual(answer["may_not_be_viewable"], raises, question(op, arguments, [None]))
