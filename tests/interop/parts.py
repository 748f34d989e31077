"""Runs the parts that gm partition writes."""

import json


def run_parts(folder, run, *inputs):
    """Follows the manifest in `folder`. `run` takes the path of a part and its inputs, and returns its results."""
    manifest = json.loads((folder / "manifest.json").read_text())
    values = dict(zip(manifest["inputs"], inputs, strict=True))
    for part in manifest["parts"]:
        results = run(folder / part["file"], *(values[name] for name in part["inputs"]))
        values |= zip(part["outputs"], results, strict=True)
    return [values[name] for name in manifest["outputs"]]
