"""The .pt2 reader and writer against PyTorch: what the library writes must load, and give the expected numbers."""

import copy
import functools
import itertools
import json
import subprocess
import tempfile
import unittest
import zipfile
from pathlib import Path

import torch
from gm_case import BUILD
from torch.utils import _pytree as pytree
from torch_case import FIXTURE_SCRIPT, RELEASE, TorchCase, load_program

MODELS = list(FIXTURE_SCRIPT["programs"]())
FOLDER = tempfile.TemporaryDirectory()  # For all tests, so that each model is exported once.
NUMBERS = itertools.count()


def tearDownModule():
    FOLDER.cleanup()


def fresh_path():
    return Path(FOLDER.name) / f"model{next(NUMBERS)}.pt2"


@functools.cache
def exported(name):
    torch.manual_seed(0)
    export, path = FIXTURE_SCRIPT["programs"]()[name], fresh_path()
    FIXTURE_SCRIPT["save"](export(), path)
    return path


def edited(source, *edit):
    """Edits through the library, with the program of pt2_edit.cpp."""
    path = fresh_path()
    subprocess.run([BUILD / "tests" / "pt2_edit", source, path, *map(str, edit)], check=True)
    return path


def results(program, inputs=None):
    """The outputs of two calls, of which the second sees mutated buffers."""
    args, kwargs = copy.deepcopy(inputs or program.example_inputs)
    module = program.module()
    return [copy.deepcopy(pytree.tree_map(detached, module(*args, **kwargs))) for _ in range(2)]


def detached(value):
    return value.detach() if isinstance(value, torch.Tensor) else value


def entries(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def graph_of(path):
    content = next(data for name, data in entries(path).items() if name.endswith(("model.json", "program.json")))
    return json.loads(content)["graph_module"]["graph"]


def values_of(path):
    """Runs the program once, and gives what each name held when it was defined."""
    program = load_program(path)
    stored = {**program.constants, **program.state_dict}
    given = iter(pytree.tree_leaves(program.example_inputs))
    specs = program.graph_signature.input_specs
    values = {}

    class Recorder(torch.fx.Interpreter):
        def run_node(self, node):
            value = super().run_node(node)
            values[node.name] = copy.deepcopy(pytree.tree_map(detached, value)) if node.op != "get_attr" else None
            return value

    inputs = [next(given) if spec.kind.name == "USER_INPUT" else stored[spec.target] for spec in specs]
    with torch.no_grad():
        Recorder(program.graph_module).run(*inputs, enable_io_processing=False)
    return values


def merged_calls(program):
    return [node for node in program.graph.nodes if str(node.target).startswith("graphmatch.")]


class Tagged(torch.Tensor):
    """It is not local to its test, since pickle finds a class by its name."""


class Pt2Test(TorchCase):
    def assert_close(self, actual, expected):
        self.assertEqual(pytree.tree_structure(actual), pytree.tree_structure(expected))
        torch.testing.assert_close(pytree.tree_leaves(actual), pytree.tree_leaves(expected))

    def assert_same_numbers(self, path, original):
        self.assert_close(results(load_program(path)), results(load_program(original)))

    def test_an_untouched_model_comes_back_entry_by_entry(self):
        for name in MODELS:
            with self.subTest(name):
                path = fresh_path()
                self.gm("convert", exported(name), "-o", path)
                self.assertEqual(entries(path), entries(exported(name)))
                self.assert_same_numbers(path, exported(name))

    def test_a_reencoded_model_is_equal_as_parsed(self):
        for name in MODELS:
            with self.subTest(name):
                path = edited(exported(name), "reencode")
                self.assertEqual(graph_of(path), graph_of(exported(name)))
                self.assert_same_numbers(path, exported(name))

    def test_a_rezipped_model_is_repaired(self):
        with zipfile.ZipFile(source := fresh_path(), "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("download/", "")
            archive.writestr("__MACOSX/download/._model", "")
            for name, data in entries(exported("weights")).items():
                with archive.open(f"download/{name}", "w", force_zip64=True) as entry:
                    entry.write(data)
        self.assert_same_numbers(edited(source, "misname"), exported("weights"))

    def test_a_node_is_replaced(self):
        for name in ("classifier", "dynamic", "branching", "preserved"):
            with self.subTest(name):
                expected = load_program(exported(name))
                for module in expected.graph_module.modules():
                    for node in module.graph.nodes:
                        if node.target is torch.ops.aten.relu.default:
                            node.target, node.args = torch.ops.aten.clamp_max.default, (*node.args, 0.25)
                    module.recompile()
                program = load_program(edited(exported(name), "clamp"))
                self.assert_close(results(program), results(expected))
                self.assertFalse(torch.equal(results(program)[0], results(load_program(exported(name)))[0]))

    def test_a_new_node_records_its_rule_and_its_module(self):
        program = load_program(edited(exported("preserved"), "clamp"))
        clamp = next(node for node in program.graph.nodes if node.target is torch.ops.aten.clamp.default)
        self.assertEqual(list(clamp.meta["nn_module_stack"].values())[-1][0], "stem.relu")
        if RELEASE >= (2, 5):
            self.assertEqual(clamp.meta["custom"], {"graphmatch_rule": 'by "hand"'})
        self.assert_close(torch.export.unflatten(program)(*program.example_inputs[0]), results(program)[0])

    def test_weights_are_added(self):
        for name in ("classifier", "weights"):
            with self.subTest(name):
                path = edited(exported(name), "add_weights")
                expected = [result * 30 for result in results(load_program(exported(name)))]
                self.assert_close(results(load_program(path)), expected)
                self.assert_close(results(load_program(path).run_decompositions()), expected)

    def test_a_weight_is_removed(self):
        expected = load_program(exported("classifier"))
        expected.state_dict["head.bias"].data.zero_()
        program = load_program(edited(exported("classifier"), "remove_biases"))
        self.assertEqual(set(expected.state_dict) - set(program.state_dict), {"head.bias"})
        self.assert_close(results(program), results(expected))

    def test_any_names_are_made_legal(self):
        for name in MODELS:
            with self.subTest(name):
                self.assert_same_numbers(edited(exported(name), "misname"), exported(name))

    def test_an_output_may_be_an_input_a_weight_or_a_duplicate(self):
        original = load_program(exported("classifier"))
        output, (image,) = results(original)[0], original.example_inputs[0]
        expected = (output, output, image, original.state_dict["stem.conv.weight"])
        self.assert_close(results(load_program(edited(exported("classifier"), "return_inputs")))[0], expected)

    def runs(self, name):
        """Some runs of nodes that together start and end everywhere, as (first, count)."""
        nodes = graph_of(exported(name))["nodes"]
        runs = [(0, len(nodes))]
        for first in range(0, len(nodes), 1 + len(nodes) // 8):
            last = min(first + 2, len(nodes) - 1)
            while any("as_sym_bool" in output for output in nodes[last]["outputs"]):
                last += 1  # A condition stays with its assertion.
            runs.append((first, last + 1 - first))
        return runs

    def test_merged_operators_compute_the_same(self):
        for name in MODELS:
            for run in self.runs(name):
                with self.subTest(name, run=run):
                    program = load_program(edited(exported(name), "merge", *run))
                    (call,) = merged_calls(program)
                    self.assertEqual(call.kwargs, {"limit": 0.5, "sizes": [8, 16], "mode": "'''\"\\\n"})
                    self.assert_close(results(program), results(load_program(exported(name))))

    def test_merged_operators_can_be_merged_rewritten_and_decomposed(self):
        twice = edited(edited(exported("classifier"), "merge", 1, 3), "merge", 0, 3)
        self.assert_same_numbers(twice, exported("classifier"))
        self.assert_same_numbers(edited(twice, "clamp"), edited(exported("classifier"), "clamp"))
        self.assert_close(
            results(load_program(twice).run_decompositions()), results(load_program(exported("classifier")))
        )

    @unittest.skipIf(RELEASE < (2, 6), "earlier releases export no in-place operators")
    def test_a_merged_operator_declares_what_it_writes(self):
        path = edited(exported("in_place"), "merge", 2, 2)
        (call,) = merged_calls(load_program(path))
        self.assertTrue(call.target._schema.arguments[0].alias_info.is_write)
        self.assert_close(results(load_program(path).run_decompositions()), results(load_program(exported("in_place"))))
        (call,) = merged_calls(load_program(edited(exported("in_place"), "merge", 0, 100)))
        self.assertFalse(call.target._schema.is_mutable)

    def test_an_extracted_part_runs_by_itself(self):
        cases = {"classifier": (2, 3), "preserved": (3, 100), "dynamic": (-3, 2), "selective": (-2, 1)}
        for name, (first, count) in cases.items():
            with self.subTest(name):
                first %= len(graph_of(exported(name))["nodes"])
                program = load_program(edited(exported(name), "extract", first, count))
                values, signature = values_of(exported(name)), program.graph_signature
                inputs = tuple(values[name] for name in signature.user_inputs)
                outputs = pytree.tree_leaves(results(program, (inputs, {}))[0])
                self.assert_close(outputs, [values[name] for name in signature.user_outputs])
                self.assertEqual(set(program.state_dict), {*signature.parameters, *signature.buffers})
                if name != "selective":
                    shapes = [output.shape for output in pytree.tree_leaves(results(program)[0])]
                    self.assertEqual(shapes, [output.shape for output in outputs])

    def test_fake_meta_and_subclass_tensors_have_no_value(self):
        with torch._subclasses.FakeTensorMode():
            fake = torch.empty(4)
        for weight in (fake, torch.empty(4, device="meta"), torch.ones(4).as_subclass(Tagged)):
            with self.subTest(type(weight).__name__):
                program = load_program(exported("classifier"))
                program.state_dict["stem.bn.running_var"] = weight
                torch.export.save(program, str(path := fresh_path()))
                view = self.gm("convert", path).stdout
                attrs = [
                    {a["key"]: a["value"] for a in n.get("attrs", [])} for n in json.loads(view)["graphs"][0]["nodes"]
                ]
                shown = {node["target"]: "__value" in node for node in attrs if "target" in node}
                self.assertEqual((shown["stem.bn.running_var"], shown["head.bias"]), (False, True))

    @unittest.skipIf(RELEASE < (2, 8), "earlier releases store one program")
    def test_other_programs_are_kept(self):
        from torch.export.pt2_archive._package import load_pt2, package_pt2

        programs = {"model": load_program(exported("classifier")), "other": load_program(exported("weights"))}
        package_pt2(str(source := fresh_path()), exported_programs=programs)
        loaded = load_pt2(str(edited(source, "add_weights"))).exported_programs
        self.assert_close(results(loaded["model"]), [result * 30 for result in results(programs["model"])])
        self.assert_close(results(loaded["other"]), results(programs["other"]))

    def test_other_files_of_pytorch_are_named(self):
        module = torch.nn.Linear(2, 2)
        savers = [
            ("torch.save checkpoint", lambda path: torch.save(module.state_dict(), path)),
            ("torch.save checkpoint", lambda path: torch.save({}, path, _use_new_zipfile_serialization=False)),
            ("TorchScript", lambda path: torch.jit.trace(module, torch.ones(2)).save(path)),
        ]
        for kind, save in savers:
            with self.subTest(kind):
                save(str(path := fresh_path()))
                done = self.attempt("convert", path)
                self.assertEqual((done.returncode, done.stdout), (2, ""))
                self.assertRegex(done.stderr, rf"\A[^\n]*{kind}[^\n]*torch\.export\.save[^\n]*\n\Z")


if __name__ == "__main__":
    unittest.main()
