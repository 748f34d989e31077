"""Probes PyTorch for what its schemas hide: aliases, writes, lazy views and the rank that an axis counts in."""

import itertools
import re
import unittest

import torch
from aten_questions import DTYPES, ask, question
from gm_case import ROOT
from probing import TENSORS, call, calls_of, overloads, probe_all, tensors_in
from torch.utils._pytree import tree_map_only

TABLE = next(ROOT.glob("src/**/aten.txt")).read_text()


def storage_id(tensor):
    try:
        return tensor.untyped_storage()._cdata
    except (NotImplementedError, RuntimeError):  # Sparse and batched tensors show none.
        return id(tensor)


def cloned(arguments):
    return tree_map_only(torch.Tensor, torch.clone, arguments)


def observe(op, arguments):
    """What one call does to its tensors, which go by their names in the question. None if PyTorch refuses it."""
    operands = tensors_in(list(arguments.values()))
    before = [tensor.clone() for tensor in operands]
    results = call(op, arguments)
    if results is None:
        return None
    storages = {storage_id(result) for result in results}
    facts = {("aliased", f"t{i}") for i, tensor in enumerate(operands) if storage_id(tensor) in storages}
    facts |= {("written", f"t{i}") for i, (now, old) in enumerate(zip(operands, before, strict=True))
              if now.layout != old.layout or now.dtype != old.dtype or not torch.equal(now, old)}
    if any(result.is_conj() or result.is_neg() for result in results):
        facts.add(("lazy", None))
    if any(result.numel() and storage_id(result) != storage_id(operands[0]) for result in results if operands):
        facts.add(("allocates", None))
    return facts, [f"{DTYPES[result.dtype]}[*]" if result.dtype in DTYPES else None for result in results]


def effects_of(op):
    """One question for each distinct thing that the operator was seen to do; None if no call of it was valid."""
    witnesses = None
    for arguments in calls_of(op):
        untouched = cloned(arguments)
        if seen := observe(op, arguments):
            facts, types = seen
            witnesses = witnesses or {}
            asked = question(op, untouched, types)
            for fact in facts:
                witnesses.setdefault(fact, asked)
    return witnesses


def is_known(fact, answer):
    kind, name = fact
    if kind == "allocates":
        return not answer["surely_aliases"]
    return answer["lazy"] if kind == "lazy" else name in answer[kind]


def offset_of_new_storage(op):
    """A question about a call whose result lies in a new storage, but not at its beginning; or None."""
    for arguments in itertools.islice(calls_of(op), len(TENSORS) * 2):
        shifted = tree_map_only(torch.Tensor, lambda tensor: torch.stack([tensor, tensor])[1], arguments)
        old = {storage_id(tensor) for tensor in tensors_in(list(shifted.values()))}
        results = call(op, shifted) or []
        if any(r.layout == torch.strided and r.storage_offset() and storage_id(r) not in old for r in results):
            return question(op, shifted, [None] * len(results))
    return None


def axes_of(op):
    """The parameters that the table tags as axes, each with the tensor whose rank it counts in."""
    line = re.search(rf"^{re.escape(str(op))}\(.*$", TABLE, re.MULTILINE)
    return re.findall(r"(\w+)(?:=\[[^]]*\]|=[^ ]*)? @axis\((\w+)\)", line[0] if line else "")


def false_axes(op):
    """How many pairs of calls were compared, and the axes that mean something else when counted from the other end."""
    compared, wrong = 0, set()
    for arguments in calls_of(op):
        results = call(op, cloned(arguments))
        if not results:
            continue
        for name, counted in axes_of(op):
            rank = (results[0] if counted == "result" else arguments[counted]).dim()
            given = arguments.get(name)
            if given is None or rank == 0:
                continue
            axes = given if isinstance(given, list) else [given]
            flipped = [axis - rank if axis >= 0 else axis + rank for axis in axes]
            others = call(op, cloned(arguments) | {name: flipped if isinstance(given, list) else flipped[0]})
            if others is None:
                continue
            compared += 1
            if not all(map(same, results, others)):
                wrong.add(name)
    return compared, wrong


def same(a, b):
    return a.shape == b.shape and bool(((a == b) | (a != a)).all())


class AtenFactsTest(unittest.TestCase):
    def test_every_alias_write_and_lazy_view_is_known(self):
        found = {op: seen for op, seen in probe_all(effects_of, list(overloads())).items() if seen is not None}
        self.assertGreater(len(found), 1000)
        witnesses = [(op, fact, asked) for op, seen in found.items() for fact, asked in seen.items()]
        answers = ask([asked for _, _, asked in witnesses])
        self.assertIn(("aliased", "t0"), found[torch.ops.aten.flatten_dense_tensors.default])
        unknown = [f"{fact}: {answer.get('error') or asked['graph'].splitlines()[2]}"
                   for (_, fact, asked), answer in zip(witnesses, answers, strict=True)
                   if "error" in answer or not is_known(fact, answer)]
        self.assertEqual(len(unknown), 0, "\n" + "\n".join(unknown))

    def test_no_new_storage_is_wrongly_taken_to_start_at_its_beginning(self):
        found = {op: asked for op, asked in probe_all(offset_of_new_storage, list(overloads())).items() if asked}
        self.assertIn(torch.ops.aten.slice_scatter.default, found)
        answers = zip(found, ask(list(found.values())), strict=True)
        self.assertEqual([op for op, answer in answers if any(t["offset"] == 0 for t in answer["types"])], [])

    def test_every_axis_counts_in_the_stated_rank(self):
        found = probe_all(false_axes, [op for op in overloads() if axes_of(op)])
        self.assertGreater(sum(compared > 0 for compared, _ in found.values()), 150)
        self.assertEqual({str(op): wrong for op, (_, wrong) in found.items() if wrong}, {})
