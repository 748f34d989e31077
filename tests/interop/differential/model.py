"""What the commands ask of a model in its real runtime."""

import abc
import dataclasses

import torch

from .expectation import SHARING


def sharing(tensors):
    """For each two tensors, whether they have the same storage."""
    addresses = torch.tensor([tensor.untyped_storage().data_ptr() for tensor in tensors])
    return (addresses[:, None] == addresses) & (addresses != 0)


@dataclasses.dataclass
class Call:
    """A call of the main graph, with its first result."""

    name: str
    operator: str
    operands: list
    result: str


class Model(abc.ABC):
    """A loaded file. `inputs` and `outputs` are lists of names, and all data is held in PyTorch's tensors."""

    @abc.abstractmethod
    def calls(self):
        """The calls that give a tensor, in running order."""

    @abc.abstractmethod
    def run(self, inputs):
        """Takes a list, and returns one."""

    @abc.abstractmethod
    def inner_values(self, inputs):
        """Each value of a first run by name, as its call gave it. An output of the model is as the caller gets it."""

    @abc.abstractmethod
    def weights(self):
        """The f32 weights by name."""

    @abc.abstractmethod
    def replace_weight(self, name, tensor):
        pass

    @abc.abstractmethod
    def bypass(self, call):
        pass

    @abc.abstractmethod
    def set_argument(self, call, name, value):
        pass

    @abc.abstractmethod
    def reset(self):
        """Undoes what earlier runs have written to the buffers."""

    @abc.abstractmethod
    def written_buffers(self):
        """Those that differ from the file's, by name."""

    def behaviour(self, feed):
        """What a caller sees of two runs in a row: outputs, inputs afterwards, shared storage, and buffers."""
        self.reset()
        seen = {}
        for run in range(2):
            inputs = list(feed(run).values())
            outputs = self.run(inputs)
            for kind, tensors in (("output", outputs), ("input", inputs)):
                seen |= {f"{kind} {index} after run {run}": tensor.clone() for index, tensor in enumerate(tensors)}
            seen[f"{SHARING} in run {run}"] = sharing(inputs + outputs)
        return seen | {name: tensor.clone() for name, tensor in self.written_buffers().items()}
