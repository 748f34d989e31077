"""The parts of the benchmarks that need PyTorch, each as a process of its own.

with_torch.py export deep|heavy FILE    writes a Llama with 126 tiny layers, or one with 2.2 GB of weights
with_torch.py export resnet|dense FILE  writes a ResNet-50, or a linear layer of 268 MB before a batch norm
with_torch.py onnx KIND FILE            writes a Llama in ONNX: llama of 0.4 GB, or tiny with 32 or 320 layers
with_torch.py run FILE                  loads a model and calls it on its example
with_torch.py load FILE                 calls torch.export.load
with_torch.py torchscript NODES         times TorchScript's C++ rewriter on the job of rewrite_bench.cpp
"""

import json
import sys
import time

import torch

TINY = {
    "vocab_size": 64,
    "hidden_size": 32,
    "intermediate_size": 48,
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
}
FULL = {
    "vocab_size": 32000,
    "hidden_size": 2048,
    "intermediate_size": 5632,
    "num_attention_heads": 32,
    "num_key_value_heads": 4,
}
MEDIUM = {
    "vocab_size": 8000,
    "hidden_size": 512,
    "intermediate_size": 1408,
    "num_attention_heads": 8,
    "num_key_value_heads": 2,
}
LLAMAS = {
    "deep": (126, TINY, torch.float32),
    "heavy": (22, FULL, torch.bfloat16),
    "llama": (32, MEDIUM, torch.float32),
    "tiny32": (32, TINY, torch.float32),
    "tiny320": (320, TINY, torch.float32),
}


class HiddenStates(torch.nn.Module):
    def __init__(self, model):
        super().__init__()
        self.model = model

    def forward(self, tokens):
        return self.model(tokens, attention_mask=torch.ones_like(tokens))[0]


def llama(kind):
    import transformers  # Here, so that the timed processes do not pay for it.

    layers, sizes, dtype = LLAMAS[kind]
    config = transformers.LlamaConfig(num_hidden_layers=layers, use_cache=False, attn_implementation="eager", **sizes)
    return HiddenStates(transformers.LlamaForCausalLM(config).to(dtype)), torch.ones(1, 8, dtype=torch.int64)


def resnet(_):
    import torchvision

    return torchvision.models.resnet50(), torch.randn(1, 3, 224, 224)


def dense(_):
    return torch.nn.Sequential(torch.nn.Linear(8192, 8192), torch.nn.BatchNorm1d(8192)), torch.randn(2, 8192)


def export(kind, path):
    model, example = {"resnet": resnet, "dense": dense}.get(kind, llama)(kind)
    torch.export.save(torch.export.export(model.eval(), (example,)), path)


def export_onnx(kind, path):
    model, example = llama(kind)
    axes = {"x": {0: "batch", 1: "length"}}
    torch.onnx.export(
        model.eval(), (example,), path, dynamo=False, opset_version=17, input_names=["x"], dynamic_axes=axes
    )


def run(path):
    program = torch.export.load(path)
    with torch.no_grad():
        program.module()(*program.example_inputs[0])


def seconds_to_fuse(blocks):
    lines = ["graph(%s0):"]
    for i in range(blocks):
        lines += [
            f"%a{i} = b::Conv(%s{i})",
            f"%b{i} = b::Relu(%a{i})",
            f"%c{i} = b::Conv(%b{i})",
            f"%s{i + 1} = b::Add(%c{i}, %s{i})",
        ]
    graph = torch._C.parse_ir("\n  ".join([*lines, f"return (%s{blocks})\n"]))
    pattern = "graph(%x):\n  %c = b::Conv(%x)\n  %y = b::Relu(%c)\n  return (%y)\n"
    replacement = "graph(%x):\n  %y = b::ConvRelu(%x)\n  return (%y)\n"
    start = time.process_time()
    torch._C._jit_pass_custom_pattern_based_rewrite_graph(pattern, replacement, graph)
    seconds = time.process_time() - start
    assert sum(node.kind() == "b::ConvRelu" for node in graph.nodes()) == blocks
    return seconds


def torchscript(nodes):
    seconds_to_fuse(2)
    print(json.dumps({"cpu_s": seconds_to_fuse(int(nodes) // 4)}))


if __name__ == "__main__":
    jobs = {"export": export, "onnx": export_onnx, "load": torch.export.load, "run": run, "torchscript": torchscript}
    jobs[sys.argv[1]](*sys.argv[2:])
