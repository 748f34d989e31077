"""Exports a program as a .pt2, and runs such files in PyTorch."""

import copy
import logging
import operator

import torch
from torch_case import load_program

from .model import Call, Model

# They warn of each unused symbol, and of what an exception then says too.
for logger in ("torch._export.serde.serialize", "torch.fx.experimental.symbolic_shapes"):
    logging.getLogger(logger).setLevel(logging.ERROR)


class Recorder(torch.fx.Interpreter):
    """Copies each value before a later call can write to it. A deep copy keeps the strides."""

    def __init__(self, module):
        super().__init__(module)
        self.values = {}

    def run_node(self, node):
        value = super().run_node(node)
        if isinstance(value, torch.Tensor):
            self.values[node.name] = copy.deepcopy(value.detach())
        elif isinstance(value, int):
            self.values[node.name] = value
        return value


class TorchModel(Model):
    suffix = ".pt2"
    is_onnx = False
    # An argument of an operator, and another value for it that keeps the types.
    other_arguments = {"aten.softmax": ("dim", 0), "aten._softmax": ("dim", 0), "aten.add": ("alpha", 2)}

    @staticmethod
    def export(program, inputs, path, rng):
        """Returns words for the form that it chose."""
        axes = dict.fromkeys(program.dynamic_axes(), torch.export.Dim.AUTO)
        form = rng.choice(["as exported"] * 4 + ["without writes", "in Core ATen"])
        with torch.no_grad():
            sizes = [axes] * len(inputs) if axes else None
            exported = torch.export.export(program.net(), tuple(inputs), dynamic_shapes=sizes, strict=False)
            if form != "as exported":
                exported = exported.run_decompositions(None if form == "in Core ATen" else {})
        torch.export.save(exported, path)
        return form

    def __init__(self, path):
        self.program = load_program(path)
        self.module = self.program.module()
        self.inputs = list(self.program.graph_signature.user_inputs)
        self.outputs = list(self.program.graph_signature.user_outputs)
        self.tensors = self.program.state_dict | self.program.constants
        self.stored = {name: tensor.detach().clone() for name, tensor in self.tensors.items()}

    def calls(self):
        calls = []
        for node in self.program.graph.nodes:
            if node.op == "call_function" and isinstance(node.meta.get("val"), torch.Tensor):
                source = node.args[0] if node.target is operator.getitem else node
                name = f"{source.target.namespace}.{source.target.__name__.split('.')[0]}"
                calls.append(Call(node.name, name, [each.name for each in source.all_input_nodes], node.name))
        return calls

    @torch.no_grad()
    def run(self, inputs):
        results = self.module(*inputs)
        return list(results) if isinstance(results, (tuple, list)) else [results]

    @torch.no_grad()
    def inner_values(self, inputs):
        self.reset()
        given = dict(zip(self.inputs, inputs, strict=True))
        specs = self.program.graph_signature.input_specs
        recorder = Recorder(self.program.graph_module)
        results = recorder.run(*(self.tensors[spec.target] if spec.target else given[spec.arg.name] for spec in specs))
        returned = zip(self.program.graph_signature.output_specs, results, strict=True)
        return recorder.values | {spec.arg.name: result.detach().clone() for spec, result in returned}

    def weights(self):
        return {name: tensor for name, tensor in self.stored.items() if tensor.dtype == torch.float32}

    def replace_weight(self, name, tensor):
        self.stored[name] = tensor

    def bypass(self, call):
        node = self._node(call)
        node.replace_all_uses_with(node.all_input_nodes[0])
        self.module.graph.erase_node(node)
        self.module.recompile()

    def set_argument(self, call, name, value):
        node = self._node(call)
        position = [argument.name for argument in node.target._schema.arguments].index(name)
        if position < len(node.args):
            node.update_arg(position, value)
        else:
            node.update_kwarg(name, value)
        self.module.recompile()

    @torch.no_grad()
    def reset(self):
        for name, tensor in self._changed().items():
            tensor.copy_(self.stored[name])

    def written_buffers(self):
        return {name: tensor.detach() for name, tensor in self._changed().items()}

    def _changed(self):
        return {name: tensor for name, tensor in self.tensors.items() if not torch.equal(tensor, self.stored[name])}

    def _node(self, call):
        return next(node for node in self.module.graph.nodes if node.name == call.name)
