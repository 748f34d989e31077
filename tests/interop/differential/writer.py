"""Writes a program statement by statement, and runs each at once to learn its sizes or that it cannot run."""

import copy
import dataclasses

import torch

from .program import SIZES


class Unfit(Exception):
    """A motif does not suit the values at hand."""


@dataclasses.dataclass
class Value:
    name: str
    shape: list  # A dynamic size is None.

    def __str__(self):
        return self.name

    @property
    def rank(self):
        return len(self.shape)


def require(condition):
    if not condition:
        raise Unfit


class Writer:
    """What a motif writes with. `is_onnx` tells it to keep to what PyTorch can export to ONNX."""

    def __init__(self, program, rng, is_onnx):
        self.program, self.rng, self.is_onnx = program, rng, is_onnx
        self.values, self.is_disturbed = [], False
        self._replay()
        self.values = [self._value(name) for name in program.inputs]

    def attempt(self, motif, x):
        """Adds the motif on `x` and returns its result. If it is unfit, adds nothing and returns None."""
        before = copy.deepcopy((self.program, self.values))
        self.is_disturbed = self.chance(0.5)
        try:
            result = motif(self, x)
            for scope in self.scopes:
                tensor = scope[result.name]
                require(tensor.dtype == torch.float32 and 1 <= tensor.dim() <= 5 and 0 < tensor.numel() < 5000)
                require(tensor.abs().max() < 1e4)
        except Unfit:
            self.program, self.values = before
            self._replay()
            return None
        self.program.traits.add(motif.__name__)
        return result

    def finish(self):
        """Returns the program, less the last sizes if a value is empty there: that can crash ONNX Runtime."""
        try:
            self._replay(SIZES[-1:])
            require(all(value.numel() > 0 for value in self.scopes[0].values() if torch.is_tensor(value)))
        except Unfit:
            self.program.unfit_sizes.append(SIZES[-1])
        return self.program

    def one_of(self, *choices):
        return self.rng.choice(choices)

    def chance(self, probability):
        return self.rng.random() < probability

    def disturbs(self, probability):
        """Half of all motifs get no near misses and no writes, or few of the longer ones would ever be fused."""
        return self.is_disturbed and self.chance(probability)

    def usually(self, fitting, *near_misses):
        """What a rule looks for, or now and then something that it must not take for that."""
        return self.rng.choice(near_misses) if self.disturbs(0.15) else fitting

    def like(self, x):
        """Any value with the shape of `x`."""
        return self.rng.choice([value for value in self.values if value.shape == x.shape] or [x])

    def member(self, prefix, expression):
        name = f"self.{prefix}{len(self.program.members)}"
        self.program.members.append(f"{name} = {expression}")
        self._run(self.program.members[-1])
        return name

    def weight(self, *shape):
        return self.member("w", f"nn.Parameter(torch.randn({list(shape)}) / 2)")

    def layer(self, expression):
        return self.member("layer", f"randomised({expression})")

    def buffer(self, expression):
        name = f"buffer{len(self.program.members)}"
        self.program.members.append(f"self.register_buffer('{name}', {expression})")
        self._run(self.program.members[-1])
        return f"self.{name}"

    def do(self, statement):
        self.program.body.append(statement)
        self._run(statement)

    def let(self, expression):
        """Names the expression. Now and then a write comes first, and so lands in the middle of a motif."""
        if self.disturbs(0.06):
            self.do(f"{self.rng.choice(self.values[-4:])}.mul_(0.75)")
        name = f"v{len(self.program.body)}"
        self.do(f"{name} = {expression}")
        value = self._value(name)
        if self.scopes[0][name].dtype == torch.float32 and value.rank > 0:
            self.values.append(value)
        return value

    def call(self, x, method, *arguments):
        """A method of `x` that has an in-place form, which it sometimes takes."""
        suffix = "_" if self.disturbs(0.3) else ""
        return self.let(f"{x}.{method}{suffix}({', '.join(map(str, arguments))})")

    def _value(self, name):
        shapes = [scope[name].shape for scope in self.scopes]
        require(len({len(shape) for shape in shapes}) == 1)
        return Value(name, [sizes[0] if len(set(sizes)) == 1 else None for sizes in zip(*shapes)])

    def _run(self, statement):
        try:
            with torch.no_grad():
                for scope in self.scopes:
                    exec(statement, scope)
        except (RuntimeError, TypeError, ValueError, IndexError) as error:
            raise Unfit from error

    def _replay(self, pairs=SIZES[:-1]):
        """Makes one scope for each pair of sizes. A program need not run at the last pair."""
        definitions = self.program.definitions()
        self.scopes = []
        for sizes in pairs if self.program.dynamic_axes() else SIZES[:1]:
            torch.manual_seed(self.program.seed)
            inputs = dict(zip(self.program.inputs, definitions["inputs"](*sizes)))
            self.scopes.append(definitions | inputs | {"self": definitions["Net"]()})
        self._run("\n".join(self.program.body))
