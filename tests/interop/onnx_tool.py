"""Calls the program of onnx_tool.cpp, which reads, edits and writes through the library."""

import json
import subprocess

from gm_case import BUILD

TOOL = BUILD / "tests" / "onnx_tool"


def tool(*words):
    done = subprocess.run([TOOL, *words], capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise RuntimeError(done.stderr or f"exit {done.returncode}")
    return done.stdout


def describe(*paths):
    """For each model, the dtype, the shape and the constant bytes that the library finds for each value, by name."""
    return [json.loads(line) for line in tool("describe", *paths).splitlines()]
