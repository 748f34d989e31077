"""The edits of gm edit. Where one changes the numbers, the runtime's own tools make the same edit for comparison."""

import numpy as np
import torch

from .cutting import inner_value, loaded_unless_warned
from .expectation import Mismatch

STRIPPED_ABOVE_BYTES = 1024


def rename(trial):
    original = trial.original
    names = {trial.pick(original.inputs): "given", inner_value(trial): "between"}
    names[trial.pick(name for name in original.outputs if name not in original.inputs)] = "taken"
    flags = [word for old, new in names.items() for word in ("--rename", f"{old}={new}")]
    model = trial.runtime(trial.edit("edit", *flags))
    trial.check_model(model, trial.expectations)
    if model.inputs + model.outputs != [names.get(name, name) for name in original.inputs + original.outputs]:
        raise Mismatch(f"the inputs are {model.inputs}, and the outputs {model.outputs}")


def add_output(trial):
    name = inner_value(trial)
    model = loaded_unless_warned(trial, trial.edit("edit", "--add-output", name))
    for expectation in trial.inner_expectations:
        model.reset()
        results = model.run(list(expectation.feed().values()))
        expectation.check(dict(zip([*trial.original.outputs, name], results, strict=True)))


def drop_output(trial):
    outputs = trial.original.outputs
    trial.require(len(set(outputs)) > 1)
    name = trial.pick(outputs)
    kept = [index for index, each in enumerate(outputs) if each != name]

    def drop(reference):
        run = reference.run
        reference.run = lambda inputs: [result for index, result in enumerate(run(inputs)) if index in kept]

    trial.check_against(trial.edit("edit", "--drop-output", name), drop)


def set_argument(trial):
    others = trial.runtime.other_arguments
    call = trial.pick(call for call in trial.original.calls() if call.operator in others)
    name, value = others[call.operator]
    edited = trial.edit("edit", "--set", f"{call.result}:{name}={value}")
    trial.check_against(edited, lambda reference: reference.set_argument(call, name, value))


def bypass(trial):
    """Of a call whose result is like its first operand, so that the rest can still run."""

    def keeps_type(call):
        first = [each.wanted.get(call.operands[0]) for each in trial.inner_expectations]
        results = [each.wanted[call.result] for each in trial.inner_expectations]
        return all(torch.is_tensor(a) and (a.shape, a.dtype) == (b.shape, b.dtype) for a, b in zip(first, results))

    call = trial.pick(call for call in trial.original.calls() if len(call.operands) == 1 and keeps_type(call))
    trial.check_against(trial.edit("edit", "--bypass", call.result), lambda reference: reference.bypass(call))


def replace_weights(reference, weights):
    for name, tensor in weights.items():
        reference.replace_weight(name, tensor)


def replace_one_weight(trial):
    name, tensor = trial.pick(trial.original.weights().items())
    weights, path = {name: tensor * 0.5 + 0.25}, trial.path(".npy")
    np.save(path, weights[name].numpy())
    edited = trial.edit("edit", "--weight", f"{name}={path}")
    trial.check_against(edited, lambda reference: replace_weights(reference, weights))


def replace_all_weights(trial):
    """Through gm's own .npz, so that a wrong number in that shows too."""
    trial.require(trial.original.weights())
    stored, halved = trial.path(".npz"), trial.path(".npz")
    trial.gm("convert", trial.source, "-o", stored)
    weights = {name: tensor / 2 for name, tensor in trial.original.weights().items()}
    with np.load(stored) as arrays:
        np.savez(halved, **{name: arrays[name] / 2 for name in weights})
    edited = trial.edit("edit", "--weights", halved)
    trial.check_against(edited, lambda reference: replace_weights(reference, weights))


def strip_weights(trial):
    weights = trial.original.weights().items()
    zeros = {name: torch.zeros_like(tensor) for name, tensor in weights if tensor.nbytes > STRIPPED_ABOVE_BYTES}
    trial.require(zeros)
    trial.check_against(trial.edit("edit", "--strip-weights"), lambda reference: replace_weights(reference, zeros))


COMMANDS = [rename, add_output, drop_output, set_argument, bypass, replace_one_weight, replace_all_weights]
COMMANDS += [strip_weights]
