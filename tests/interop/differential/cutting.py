"""Commands that merge regions of a model or cut them out. Each takes a Trial."""

import copy
import json
import re

from .rewriting import supported_list
from .trial import Refused


def region(trial):
    """Flags for the calls on the paths from one call to a later one."""
    calls = trial.original.calls()
    start = end = trial.pick(calls)
    for _ in range(trial.rng.randint(1, 6)):
        end = trial.pick([call for call in calls if end.result in call.operands] or [end])
    return ["--start", start.result, "--end", end.result]


def module(trial):
    return ["--module", trial.pick(re.findall(r"layer\d+", "\n".join(trial.program.body)))]


def merge_region(trial):
    trial.check(trial.edit("merge", *region(trial), "--op", "Block"))


def merge_module(trial):
    trial.check(trial.edit("merge", *module(trial), "--op", "Layer"))


def merge_channels_last(trial):
    _, start, _, end = region(trial)
    plugin = trial.text(json.dumps({"op_type": "Turned", "start_nodes": [start], "end_nodes": [end]}), ".json")
    trial.check(trial.edit("merge", "--plugin", plugin, "--layout", "nhwc"))


def merge_pattern(trial):
    pattern = trial.gm("extract", trial.source, *region(trial), "--as-pattern").stdout
    trial.check(trial.edit("merge", "--pattern", trial.text(pattern), "--op", "Match"))


def partition(trial):
    trial.check(trial.edit("partition", "--supported", supported_list(trial), "--min-nodes", trial.pick("123")))


def partition_then_simplify(trial):
    """Rules then meet merged operators, or their bodies."""
    regions = trial.edit("partition", "--supported", supported_list(trial))
    trial.check(trial.edit("simplify", "--rules", "all", *trial.pick([[], ["--inline"]]), source=regions))


def parts_in_turn(trial):
    folder = trial.path("")
    trial.edit("partition", "--supported", supported_list(trial), "--parts", folder)
    manifest = json.loads((folder / "manifest.json").read_text())
    models = [trial.runtime(folder / part["file"]) for part in manifest["parts"]]
    for expectation in trial.expectations:
        for model in models:
            model.reset()
        for run in range(2):
            values = expectation.feed(run)
            for part, model in zip(manifest["parts"], models):
                results = model.run([values[name] for name in part["inputs"]])
                values |= zip(part["outputs"], [copy.deepcopy(result) for result in results], strict=True)
            outputs = enumerate(manifest["outputs"][: len(trial.original.outputs)])
            expectation.check({f"output {index} after run {run}": values[name] for index, name in outputs})


def loaded_unless_warned(trial, path):
    """A warning says that a new input or output is not as in the whole model, or has no known rank."""
    if trial.warnings:
        raise Refused(trial.warnings[0])
    return trial.runtime(path)


def check_extracted(trial, *flags):
    """Gives the part the original's values of its inputs, and expects those of its outputs."""
    part = loaded_unless_warned(trial, trial.edit("extract", *flags))
    for expectation in trial.inner_expectations:
        part.reset()
        given = expectation.feed()
        inputs = [given[name] if name in given else copy.deepcopy(expectation.wanted[name]) for name in part.inputs]
        results = part.run(inputs)
        expectation.check(dict(zip(part.outputs, results, strict=True)))


def inner_value(trial):
    return trial.pick(call.result for call in trial.original.calls() if call.result not in trial.original.outputs)


def extract_head(trial):
    check_extracted(trial, "--end", inner_value(trial))


def extract_tail(trial):
    check_extracted(trial, "--inputs", inner_value(trial))


def extract_region(trial):
    check_extracted(trial, *region(trial))


def extract_module(trial):
    check_extracted(trial, *module(trial))


COMMANDS = [merge_region, merge_module, merge_channels_last, merge_pattern, partition, partition_then_simplify]
COMMANDS += [parts_in_turn, extract_head, extract_tail, extract_region, extract_module]
