"""Records what a release of gm writes and prints: record.py GM FOLDER

Run it once for each release, with that release's gm and a new folder beside this file. The folder is never edited
afterwards, since it stands for what users have stored. test_stored_files.py and ../interop/test_compat.py read it.
"""

import json
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

# Models that give the built-in rules something to do. gm prints them again, in its own spelling.
TEXTS = {
    "aten": """dialect aten(torch=213)
graph(%x: f32[2, 4], const %w: f32[2, 4] = [1, 2, 3, 4, 5, 6, 7, 8], const %gain: f32[4] = [1, 2, 3, 4],
      const %mean: f32[2] = [1, 2], const %var: f32[2] = [3, 15], %q: f32[1, 2, 3, 4]):
    %kept: f32[2, 4] = aten.dropout.default(%x, 0.5, false)
    %square: f32[2, 4] = aten.pow.Tensor_Scalar(%kept, 2)
    %power: f32[2, 1] = aten.mean.dim(%square, [-1], true)
    %padded: f32[2, 1] = aten.add.Tensor(%power, 1e-6)
    %scale: f32[2, 1] = aten.rsqrt.default(%padded)
    %unit: f32[2, 4] = aten.mul.Tensor(%kept, %scale)
    %normed: f32[2, 4] = aten.mul.Tensor(%gain, %unit)
    %linear: f32[2, 2] = aten.linear.default(%normed, %w)
    %bn: f32[2, 2] = aten.batch_norm.default(%linear, none, none, %mean, %var, false, 0.1, 1.0, false)
    %gate: f32[2, 2] = aten.sigmoid.default(%bn)
    %silu: f32[2, 2] = aten.mul.Tensor(%bn, %gate)
    %keys: f32[1, 2, 4, 3] = aten.transpose.int(%q, -2, -1)
    %scores: f32[1, 2, 3, 3] = aten.matmul.default(%q, %keys)
    %scaled: f32[1, 2, 3, 3] = aten.mul.Tensor(%scores, 0.25)
    %weights: f32[1, 2, 3, 3] = aten.softmax.int(%scaled, -1)
    %attended: f32[1, 2, 3, 4] = aten.matmul.default(%weights, %q)
    return (%silu, %attended)
""",
    "onnx": """dialect onnx(20)
graph(%x: f32["n", 1, 2, 2], const %w: f32[1, 1, 1, 1] = [2], const %root: f32[] = [1.4142135],
      const %one: f32[] = [1], const %half: f32[] = [0.5]):
    %same: f32["n", 1, 2, 2] = Identity(%x)
    %conv: f32["n", 1, 2, 2] = Conv(%same, %w, kernel_shape=[1, 1])
    %"block/relu": f32["n", 1, 2, 2] = Relu(%conv)
    %scaled: f32["n", 1, 2, 2] = Div(%"block/relu", %root)
    %erf: f32["n", 1, 2, 2] = Erf(%scaled)
    %gate: f32["n", 1, 2, 2] = Add(%erf, %one)
    %gated: f32["n", 1, 2, 2] = Mul(%"block/relu", %gate)
    %y: f32["n", 1, 2, 2] = Mul(%gated, %half)
    return (%y)
""",
    "generic": """graph(%x, %y: i64[?, 3]):
    %a, %b = Split(%x, [1, 2], mode="even", exact=true, fill=none)
    %c = Scale(%a, 0.5)
    return (Add(%c, %y), %b)
""",
}

# Files with nested graphs, functions, symbolic sizes and every kind of argument, which are stored as text.
PRINTED = {
    "aten_arguments": "tests/fixtures/pt2/raw/arguments.pt2",
    "aten_branching": "tests/fixtures/pt2/raw/branching.pt2",
    "aten_dynamic": "tests/fixtures/pt2/raw/dynamic.pt2",
    "onnx_nested": "tests/fixtures/onnx/nested.onnx",
    "tnn": "tests/fixtures/tnn/first_version.tnnproto",
}

# Between them, these have every field of a plugin file.
PLUGINS = [
    {
        "op_type": "Decode",
        "start_nodes": ["head/*/Sigmoid"],
        "end_nodes": ["boxes", "scores", "labels"],
        "params": {"axis": 1, "batch": 1, "iou": 0.5, "sorted": True, "strides": [8, 16], "names": ["cat", "dog"]},
        "nchw_to_nhwc": {"axis": 3},
        "multi_batch_transform": ["batch"],
    },
    {"op_type": "Act", "alias": ["Relu"], "layout": "NHWC", "priority": 1, "multi_batch_transform": []},
    {
        "op_type": "acme.ConvAct",
        "pattern_nodes": [["conv", "Conv"], ["act", "Act"]],
        "pattern_edges": [["conv", "act", {"src_out_port": 0, "dst_in_port": 0}]],
        "multi_batch_transform": [],
    },
]

# The set `all` holds the text of every other set but these two.
RULE_SETS = ["all", "onnxruntime", "tnn"]

WRITES = [
    "merge model.pt2 --module stem --op Stem --layout nhwc -o merged.pt2",
    "merge model.onnx --plugin plugins.json --layout nhwc --batch 2 -o merged.onnx",
    "merge generic.txt --start a --end c --op Front -o merged.txt",
]

# What these print goes into the file `transcript`.
READS = [
    "rewrite aten.txt --pattern all.rules",
    "rewrite onnx.txt --pattern all.rules",
    "rewrite onnx.txt --pattern onnxruntime.rules",
    "rewrite tnn.txt --pattern tnn.rules",
    "rewrite merged.pt2 --pattern all.rules",
    "merge model.onnx --plugin plugins.json --layout nhwc --batch 2",
    "convert merged.pt2 --to txt",
    "convert merged.onnx --to txt",
]


def record(program: Path, folder: Path) -> None:
    def gm(*words: str | Path, text: str = "") -> str:
        command = [program, *words]
        return subprocess.run(command, cwd=folder, input=text, stdout=subprocess.PIPE, text=True, check=True).stdout

    folder.mkdir(exist_ok=True)
    shutil.copy(ROOT / "docs/examples/model.pt2", folder / "model.pt2")
    shutil.copy(ROOT / "docs/examples/detector/detector.onnx", folder / "model.onnx")
    (folder / "plugins.json").write_text(json.dumps(PLUGINS) + "\n")
    for name in RULE_SETS:
        (folder / f"{name}.rules").write_text(gm("rules", name))
    for name, text in TEXTS.items():
        gm("convert", "-o", f"{name}.txt", text=text)
    for name, path in PRINTED.items():
        gm("convert", ROOT / path, "-o", f"{name}.txt")
    for line in WRITES:
        gm(*shlex.split(line))
    reads = READS + [f"convert {path.name} --to txt" for path in sorted(folder.glob("*.txt"))]
    (folder / "transcript").write_text("".join(f"$ gm {line}\n{gm(*shlex.split(line))}" for line in reads))


if __name__ == "__main__":
    record(Path(sys.argv[1]).resolve(), Path(sys.argv[2]))
