"""Merged and extracted models, in the interpreter."""

import json
import zipfile

import numpy as np
from judging import DETECTOR, FIXTURES, Case, by_name, feeds_for, interpreter_of, invoke

from building import Subgraph, flexbuffers, normal, packed, parsed, schema  # isort: skip

RUNNABLE = [FIXTURES / f"{name}.tflite" for name in ("dynamic", "quantised", "stateful", "weights", "payloads")]
RUNNABLE.append(DETECTOR)


def escaped(name):
    return name.decode().replace(",", "\\,")


def results_with_operands(path):
    """The first result of each operator of the first subgraph that has operands."""
    graph = parsed(path.read_bytes()).subgraphs[0]
    names = [graph.tensors[op.outputs[0]].name for op in graph.operators if len(op.inputs) and len(op.outputs)]
    assert names, path
    return names


def with_payloads_inside(model, source):
    for buffer in model.buffers:
        if buffer.offset > 1:
            buffer.data = list(source.read_bytes()[buffer.offset : buffer.offset + buffer.size])
            buffer.offset = buffer.size = 0
    return packed(model)


class Merging(Case):
    def test_each_operator_runs_as_a_composite(self):
        for source in RUNNABLE:
            for name in results_with_operands(source):
                with self.subTest(source.name, name=name):
                    left = self.check(
                        "merge", source, "--start", escaped(name), "--end", escaped(name), "--op", "Block", tolerance=0
                    )
                    self.assertEqual(left["Block"], 1)

    def test_composites_nest_and_can_be_inlined(self):
        pattern = self.save("graph(%x):\n return (AnyType(%x, ...))\nwhere is_tensor(%x)", "any.txt")
        for source in RUNNABLE:
            with self.subTest(source.name):
                self.assertIn("Inner", self.check("merge", source, "--pattern", pattern, "--op", "Inner", tolerance=0))
                once = (self.folder / "out.tflite").rename(self.folder / "once.tflite")
                self.assertIn("Outer", self.check("merge", once, "--pattern", pattern, "--op", "Outer", tolerance=0))
                twice = (self.folder / "out.tflite").rename(self.folder / "twice.tflite")
                left = self.check("simplify", twice, "--inline")
                self.assertEqual(left["Inner"] + left["Outer"], 0)

    def test_a_body_may_give_what_is_computed_only_once(self):
        graph = Subgraph()
        x = graph.input("x", [4])
        once = [
            graph.call("DEQUANTIZE", [graph.weight("halves", np.float16([1, 2, 3, 4]))], graph.tensor("widened", [4])),
            graph.call(
                "ADD", [graph.weight("a", normal(4)), graph.weight("b", normal(4, seed=1))], graph.tensor("sum", [4])
            ),
            graph.call("CAST", [graph.weight("whole", np.int32([5, 6, 7, 8]))], graph.tensor("cast", [4])),
        ]
        for step, factor in enumerate(once * 2):
            x = graph.call(
                "SIN",
                [graph.call("MUL", [x, factor], graph.tensor(f"product_{step}", [4]))],
                graph.tensor(f"sine_{step}", [4]),
            )
        pattern = self.save("graph():\n return ({DEQUANTIZE, ADD, CAST}(...))", "once.txt")
        self.assertEqual(
            self.check("merge", self.save(packed(graph.returning(x))), "--pattern", pattern, "--op", "Once")["Once"], 3
        )

    def test_a_bare_operator_has_its_params_in_a_flexbuffer(self):
        pattern = self.save("CONV_2D@conv", "conv.txt")
        target = self.edited(
            "merge", FIXTURES / "quantised.tflite", "--pattern", pattern, "--op", "npu_conv", "--no-body"
        )
        model = parsed(target.read_bytes())
        (call,) = [
            op for op in model.subgraphs[0].operators if model.operatorCodes[op.opcodeIndex].customCode == b"npu_conv"
        ]
        self.assertEqual(len(model.subgraphs), 1)
        self.assertEqual(
            flexbuffers.Loads(bytes(call.customOptions)),
            {"conv_stride_w": 2, "conv_stride_h": 2, "conv_fused_activation_function": "RELU6"},
        )
        with self.assertRaisesRegex(RuntimeError, "unresolved custom op: npu_conv"):
            interpreter_of(target).allocate_tensors()


class Extracting(Case):
    def test_each_part_gives_what_it_gave_inside(self):
        for source in RUNNABLE:
            model = parsed(source.read_bytes())
            graph = model.subgraphs[0]
            graph.outputs = [
                index
                for op in graph.operators
                for index in op.outputs
                if graph.tensors[index].type != schema.TensorType.RESOURCE
            ]
            whole = interpreter_of(self.save(with_payloads_inside(model, source)))
            inner = feeds_for(whole) | by_name(invoke(whole, feeds_for(whole)), model)
            for name in results_with_operands(source):
                for starts in ([], ["--start", escaped(name)]):
                    with self.subTest(source.name, name=name, starts=starts):
                        part = self.edited("extract", source, *starts, "--end", escaped(name))
                        got = by_name(invoke(interpreter_of(part), inner), parsed(part.read_bytes()))
                        self.assertIn(name.decode(), got)
                        self.assert_same(got, {key: inner[key] for key in got}, 0)

    def test_signatures_and_metadata_describe_the_part(self):
        source = FIXTURES / "quantised.tflite"
        convolution = results_with_operands(source)[1]
        target = self.edited("extract", source, "--end", escaped(convolution))
        self.assertEqual(
            interpreter_of(target).get_signature_list(),
            {"classify": {"inputs": ["image"], "outputs": [convolution.decode()]}},
        )
        self.assertEqual(zipfile.ZipFile(target).read("labels.txt"), b"ash\nbirch\ncedar\n")
        self.assertEqual(self.described_ports(source), [["picture"], ["first output", "second output"]])
        self.assertEqual(self.described_ports(target), [["picture"], [None]])
        self.assertLess(len(parsed(target.read_bytes()).buffers), 8)

    def described_ports(self, path):
        """The metadata's tables start with a name, as a TensorMap does, and have lists of tables, as a Model does."""
        model = parsed(path.read_bytes())
        (entry,) = [entry for entry in model.metadata if entry.name == b"TFLITE_METADATA"]
        data = bytearray(model.buffers[entry.buffer].data)

        def tables(owner, slot):
            offset = owner.Offset(4 + 2 * slot)
            return [
                type(owner)(data, owner.Indirect(owner.Vector(offset) + 4 * i)) for i in range(owner.VectorLen(offset))
            ]

        (subgraph,) = tables(schema.Model.GetRootAs(data)._tab, 3)
        return [
            [
                port.String(port.Pos + port.Offset(4)).decode() if port.Offset(4) else None
                for port in tables(subgraph, slot)
            ]
            for slot in (2, 3)
        ]

    def test_another_signature_can_be_cut(self):
        source = FIXTURES / "stateful.tflite"
        (output,) = json.loads(self.gm("info", source, "--model", "scaled", "--json").stdout)["outputs"]
        refusal = self.attempt("extract", source, "--end", output["name"], "-o", self.folder / "out.tflite").stderr
        self.assertIn("make its signature the main graph with --model", refusal)
        target = self.edited("extract", source, "--model", "scaled", "--end", "y")
        x = np.float32([1, 2, 3])
        self.assertEqual(list(interpreter_of(target).get_signature_list()), ["scaled"])
        self.assert_same(interpreter_of(target).get_signature_runner()(x=x), {"y": normal(3) * x})
