"""Exports a program to ONNX, and runs such files in ONNX Runtime."""

import copy
import unittest.mock

import onnx
import torch
from onnx import helper, numpy_helper
from onnx_files import unoptimised_session

from .model import Call, Model


def restore_inputs(path, program):
    """The exporter leaves out an input that nothing reads."""
    proto = onnx.load(path)
    for index, name in enumerate(program.inputs):
        if all(value.name != name for value in proto.graph.input):
            proto.graph.input.insert(index, helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, program.shape))
    onnx.save(proto, path)


def widen_layer_norms(nodes):
    """ONNX Runtime's kernel loses its precision at a large mean, as docs/rules.md says. In f64 it has enough left."""
    widened = []
    for node in nodes:
        if node.op_type != "LayerNormalization":
            widened.append(node)
            continue
        x, result = node.input[0], node.output[0]
        for index, operand in enumerate(node.input):
            node.input[index] = f"{result} operand {index}"
            widened.append(helper.make_node("Cast", [operand], [node.input[index]], to=onnx.TensorProto.DOUBLE))
        node.output[0] = f"{result} wide"
        widened += [node, helper.make_node("CastLike", [node.output[0], x], [result])]
    del nodes[:]
    nodes.extend(widened)


def session_of(proto):
    proto = copy.deepcopy(proto)
    for graph in (proto.graph, *proto.functions):
        widen_layer_norms(graph.node)
    return unoptimised_session(proto.SerializeToString())


class OnnxModel(Model):
    suffix = ".onnx"
    is_onnx = True
    # An attribute of an operator, and another value for it that keeps the types.
    other_arguments = {"Softmax": ("axis", 0), "HardSigmoid": ("beta", 0.25), "BatchNormalization": ("epsilon", 0.5)}

    @staticmethod
    def export(program, inputs, path, rng):
        """Returns words for the form that it chose."""
        options = {"opset_version": rng.choice([14, 17, 18, 20]), "do_constant_folding": rng.random() < 0.4}
        options["keep_initializers_as_inputs"] = rng.random() < 0.15
        axes = dict.fromkeys(program.inputs, program.dynamic_axes())
        # A failed export would log its whole graph.
        with torch.no_grad(), unittest.mock.patch("torch._C._jit_onnx_log"):
            torch.onnx.export(program.net(), tuple(inputs), path, input_names=list(program.inputs), dynamic_axes=axes,
                              dynamo=False, **options)  # fmt: skip
        restore_inputs(path, program)
        return f"with {options}"

    def __init__(self, path):
        self.proto = onnx.load(path)
        onnx.checker.check_model(self.proto, full_check=True)
        self.session, self.inner_session = session_of(self.proto), None
        self.inputs = [value.name for value in self.session.get_inputs()]
        self.outputs = [value.name for value in self.session.get_outputs()]

    def calls(self):
        nodes = [node for node in self.proto.graph.node if node.op_type != "Constant"]
        return [Call(node.name, node.op_type, list(node.input), node.output[0]) for node in nodes]

    def run(self, inputs):
        return self._results(self.session, inputs)

    def inner_values(self, inputs):
        names = self.outputs + [name for node in self.proto.graph.node for name in node.output]
        names = list(dict.fromkeys(names))
        if not self.inner_session:
            opened = copy.deepcopy(self.proto)
            del opened.graph.output[:]
            opened.graph.output.extend(onnx.ValueInfoProto(name=name) for name in names)
            self.inner_session = session_of(opened)
        return dict(zip(self.inputs + names, inputs + self._results(self.inner_session, inputs), strict=True))

    def weights(self):
        floats = [each for each in self.proto.graph.initializer if each.data_type == onnx.TensorProto.FLOAT]
        return {each.name: torch.tensor(numpy_helper.to_array(each)) for each in floats}

    def replace_weight(self, name, tensor):
        weight = next(each for each in self.proto.graph.initializer if each.name == name)
        weight.CopyFrom(numpy_helper.from_array(tensor.numpy(), name))
        self.session = session_of(self.proto)

    def bypass(self, call):
        self._node(call).CopyFrom(helper.make_node("Identity", call.operands[:1], [call.result]))
        self.session = session_of(self.proto)

    def set_argument(self, call, name, value):
        node = self._node(call)
        others = [attribute for attribute in node.attribute if attribute.name != name]
        del node.attribute[:]
        node.attribute.extend([*others, helper.make_attribute(name, value)])
        self.session = session_of(self.proto)

    def reset(self):
        """An ONNX model has no state."""

    def written_buffers(self):
        return {}

    def _node(self, call):
        return next(node for node in self.proto.graph.node if node.name == call.name)

    def _results(self, session, inputs):
        arrays = {name: tensor.contiguous().numpy() for name, tensor in zip(self.inputs, inputs, strict=True)}
        return [torch.tensor(result) for result in session.run(None, arrays)]
