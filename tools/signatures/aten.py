#!/usr/bin/env python3
"""Writes the ATen signature table from the schemas that several PyTorch releases register.

    tools/signatures/aten.py PYTHON... > src/frameworks/torch/dialect/aten.txt

Each PYTHON is an interpreter with one release of PyTorch. The table covers exactly those releases.
"""

from __future__ import annotations

import importlib
import json
import re
import subprocess
import sys
from dataclasses import asdict, dataclass, field
from typing import Any

from aten_facts import add_facts

NAMESPACES = ("aten", "prims", "quantized", "quantized_decomposed")
TAGS = {"pointwise": "pointwise", "nondeterministic_seeded": "random", "maybe_aliasing_or_mutating": "may_alias"}
KNOWN_TYPES = {"Tensor", "Scalar", "int", "float", "bool", "str", "ScalarType", "Layout", "MemoryFormat", "Device"}
SAME_TYPES = {"SymInt": "int", "SymBool": "bool", "DeviceIndex": "int"}

# Schemas give enum defaults as c10's integers.
C10_ENUMS = {"ScalarType": {4: "i64"}, "MemoryFormat": {0: "contiguous_format"}}

QUOTED = re.compile(r'"(?:\\.|[^"\\])*"')
ALIAS = r"\([\w|*!> -]*\)"
TYPE = re.compile(rf"(?P<base>[\w.]+)(?P<alias>{ALIAS})?(?P<suffixes>(?:\?|\[\d*\])*)(?P<outer>{ALIAS})?")


@dataclass
class Schema:
    """One overload in one release. A parameter is its text in the table, or the `*` before the keyword-only ones."""

    op: str
    parameters: list[str]
    results: str
    tags: list[str]


@dataclass
class Line:
    """One overload over a run of releases, in which it at most gained parameters."""

    schema: Schema
    since: int
    until: int
    parameters_since: dict[str, int] = field(default_factory=dict)


def split_outside_brackets(text: str) -> list[str]:
    parts = [""]
    depth = 0
    for character in text:
        if character in "([":
            depth += 1
        elif character in ")]":
            depth -= 1
        if character == "," and depth == 0:
            parts.append("")
        else:
            parts[-1] += character
    return [part.strip() for part in parts if part.strip()]


def type_text(declaration: str) -> str:
    """The type that a declaration starts with. Only the text of a schema tells the alias sets of a list's items."""
    match = TYPE.match(declaration)
    if not match or declaration[match.end():][:1] not in ("", " ", "?"):
        return "Any"
    base = SAME_TYPES.get(match["base"], match["base"])
    return (base if base in KNOWN_TYPES else "Any") + (match["alias"] or match["outer"] or "") + match["suffixes"]


def default_text(type_name: str, value: Any) -> str:
    enum = C10_ENUMS.get(type_name.rstrip("?"))
    if enum and value is not None:
        return enum[value]
    if isinstance(value, str):
        return '"' + re.sub(r'[^ -~]|["\\]', lambda match: f"\\x{ord(match[0]):02x}", value) + '"'
    return repr(value)


def describe(torch: Any, schema: Any) -> Schema:
    namespace, name = schema.name.split("::")
    overload = schema.overload_name or "default"
    inputs, outputs = QUOTED.sub('""', str(schema)).partition("(")[2].rsplit(") -> ", 1)
    declarations = split_outside_brackets(inputs)

    parameters = []
    arguments = iter(schema.arguments)
    for declaration in declarations:
        if declaration in ("*", "..."):
            parameters.append("*" if declaration == "*" else "Any... rest")
            continue
        argument = next(arguments)
        kind = type_text(declaration)
        default = "=" + default_text(kind, argument.default_value) if argument.has_default_value() else ""
        parameters.append(f"{kind} {argument.name}{default}")

    is_tuple = outputs.startswith("(") and outputs.endswith(")")
    results = [type_text(result) for result in split_outside_brackets(outputs[1:-1] if is_tuple else outputs)]

    if torch._C._dispatch_has_kernel(schema.name + ("." + schema.overload_name if schema.overload_name else "")):
        found = torch._C._get_operation_overload(schema.name, schema.overload_name)[-1]
        tags = [TAGS[tag.name] for tag in found if tag.name in TAGS]
    else:
        tags = ["script_only"]
    if not results or not all(result.startswith("Tensor") for result in results):
        tags = [tag for tag in tags if tag != "pointwise"]  # PyTorch tags `equal`, which returns one bool.
    results_text = results[0] if len(results) == 1 else f"({', '.join(results)})"
    return Schema(f"{namespace}.{name}.{overload}", parameters, results_text, tags)


def dump_own_release() -> None:
    """Prints this interpreter's release and schemas, with each operator's overloads in their order of resolution."""
    torch = importlib.import_module("torch")
    importlib.import_module("torch._prims")
    importlib.import_module("torch.ao.quantization.fx._decomposed")
    schemas = {(s.name, s.overload_name): s for s in torch._C._jit_get_all_schemas()}
    names = sorted({name for name, _ in schemas if name.split("::")[0] in NAMESPACES})
    ordered = [schemas[name, overload] for name in names for overload in torch._C._jit_get_operation(name)[1]]
    major, minor = torch.__version__.split(".")[:2]
    json.dump([100 * int(major) + int(minor), [asdict(describe(torch, schema)) for schema in ordered]], sys.stdout)


def read_release(python: str) -> tuple[int, dict[str, Schema]]:
    """The release of that interpreter, such as 213 for 2.13, and its schemas by overload."""
    version, schemas = json.loads(subprocess.check_output([python, __file__, "--dump"]))
    return version, {schema["op"]: Schema(**schema) for schema in schemas}


def gained_parameters(old: Schema, new: Schema) -> list[str] | None:
    """What `new` adds to `old`, or None unless every call of `old` means the same under `new`."""
    def positional(schema: Schema) -> list[str]:
        return schema.parameters[:schema.parameters.index("*")] if "*" in schema.parameters else schema.parameters

    gained = [parameter for parameter in new.parameters if parameter not in old.parameters and parameter != "*"]
    kept = [parameter for parameter in new.parameters if parameter in old.parameters]
    compatible = (old.results == new.results and kept == old.parameters and all("=" in item for item in gained)
                  and positional(new)[:len(positional(old))] == positional(old))
    return gained if compatible else None


def history_of(op: str, releases: list[tuple[int, dict[str, Schema]]]) -> list[Line]:
    """The lines of one overload, oldest first. `releases` are in that order too."""
    lines: list[Line] = []
    previous = None
    for version, schemas in releases:
        schema = schemas.get(op)
        gained = gained_parameters(previous, schema) if previous and schema else None
        if schema and gained is not None:
            lines[-1].schema = schema
            lines[-1].until = version
            lines[-1].parameters_since.update(dict.fromkeys(gained, version))
        elif schema:
            if previous:
                lines[-1].until = version - 1  # It also exists in any release between two that we have.
            lines.append(Line(schema, version, version))
        previous = schema
    return lines


def render(line: Line, oldest: int, newest: int) -> str:
    since = line.parameters_since
    tagged, tags = add_facts(line.schema.op, line.schema.parameters, line.schema.tags)
    parameters = [text + (f" @since({since[item]})" if item in since else "")
                  for item, text in zip(line.schema.parameters, tagged, strict=True)]
    if line.since > oldest:
        tags.append(f"since({line.since})")
    if line.until < newest:
        tags.append(f"until({line.until})")
    return f"{line.schema.op}({', '.join(parameters)}) -> {line.schema.results}" + "".join(f" @{tag}" for tag in tags)


def main(pythons: list[str]) -> None:
    releases = sorted(map(read_release, pythons), key=lambda release: release[0])
    versions = [version for version, _ in releases]
    print("# Generated by tools/signatures/aten.py from PyTorch", ", ".join(f"{v // 100}.{v % 100}" for v in versions))
    ops = dict.fromkeys(op for _, schemas in reversed(releases) for op in schemas)
    for op in sorted(ops, key=lambda op: op.rpartition(".")[0]):
        for line in history_of(op, releases):
            print(render(line, versions[0], versions[-1]))


if __name__ == "__main__":
    if sys.argv[1:] == ["--dump"]:
        dump_own_release()
    elif len(sys.argv) > 1:
        main(sys.argv[1:])
    else:
        sys.exit(__doc__)
