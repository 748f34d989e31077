"""One fusion for MLIR and for gm: each product and sum in a chain of arithmetic becomes a fused multiply-add."""

from pathlib import Path

MLIR_OPT = ["mlir-opt-19", "--mlir-disable-threading", "--math-uplift-to-fma"]
TIMED_MLIR_OPT = [*MLIR_OPT, "--mlir-timing", "--mlir-output-format=json"]
RULE = """
rule fma
graph(%a, %b, %c):
    return (arith.addf(arith.mulf(%a, %b), %c))
replace:
    return (math.fma(%a, %b, %c))
"""


def chain(nodes: int) -> list[tuple[str, str, str, str]]:
    """The result, operator and operands of each call. The first two of every four can be fused."""
    calls = []
    last = "%x"
    for i in range(nodes // 4):
        calls += [
            (f"%a{i}", "mulf", last, "%w"),
            (f"%b{i}", "addf", f"%a{i}", last),
            (f"%c{i}", "subf", f"%b{i}", "%w"),
            (f"%d{i}", "divf", f"%c{i}", last),
        ]
        last = f"%d{i}"
    return calls


def write_for_mlir(nodes: int, path: Path) -> None:
    calls = chain(nodes)
    # The pattern applies only where both operators allow contraction.
    flags = {"mulf": " fastmath<contract>", "addf": " fastmath<contract>"}
    lines = [f"  {result} = arith.{op} {a}, {b}{flags.get(op, '')} : f32\n" for result, op, a, b in calls]
    path.write_text(
        f"func.func @chain(%x: f32, %w: f32) -> f32 {{\n{''.join(lines)}  return {calls[-1][0]} : f32\n}}\n"
    )


def write_for_gm(nodes: int, path: Path) -> None:
    calls = chain(nodes)
    lines = [f"    {result}: f32[] = arith.{op}({a}, {b})\n" for result, op, a, b in calls]
    path.write_text(f"graph(%x: f32[], %w: f32[]):\n{''.join(lines)}    return ({calls[-1][0]})\n")
