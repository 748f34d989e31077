"""Motifs that an edit must keep its hands off, or see through: views, copies, writes, state and branches."""

import random_moves

from .writer import require


def moves(w, x):
    for _ in range(w.one_of(1, 2, 3)):
        x = w.let(f"random_moves.{w.rng.choice(random_moves.MOVES).__name__}({x}, Random({w.rng.randrange(1000)}))")
    return x


def idle_call(w, x):
    """It gives the same numbers, but may give other strides or storage."""
    choices = [f"{x}.clone()", f"{x}.contiguous()", f"{x}.detach()", f"F.dropout({x}, 0.5, False)", f"{x}.float()"]
    choices += [f"{x} * 1", f"{x} + 0", f"{x}.double().float()", f"torch.cat([{x}], -1)", f"{x}.reshape({x}.shape)"]
    choices += [f"{x}.repeat({[1] * x.rank})", f"F.pad({x}, [0, 0])", f"{x}.neg().neg()", f"{x}.flatten().view_as({x})"]
    y = w.let(w.one_of(*choices))
    next_motif = w.one_of(view, write, None)
    return next_motif(w, y) if next_motif else y


def view(w, x):
    """Some of these run only if `x` has the strides that it had in the export."""
    choices = [f"{x}.view(-1)", f"{x}.view(-1, {x}.shape[-1])", f"{x}.transpose(0, -1).view(-1)", f"{x}.flatten(-2)"]
    choices += [f"{x}.transpose(0, -1)", f"{x}[0]", f"{x}[..., 1:]", f"{x}.chunk(2, -1)[1]", f"{x}.unbind(-1)[0]"]
    choices += [f"{x}.squeeze()", f"{x}[None].expand({[2] + [-1] * x.rank})", f"{x}.movedim(1, -1).view(-1)"]
    if not w.is_onnx:
        choices += [f"{x}.as_strided([2, 2], [1, 2]).clone()", f"{x}.unfold(-1, 2, 1)", f"{x}.diagonal(0, 0, -1)"]
    return w.let(w.one_of(*choices))


def write(w, x):
    """Changes `x` between two equal calls, often through a view that nothing else reads."""
    before = w.let(f"{x}.sin()")
    choices = [f"{x}.add_(1)", f"{x}.relu_()", f"{x}[..., :1] *= 2", f"{x}[0] = 0.5", f"{x}.copy_({before})"]
    choices += [f"{x}.transpose(0, -1)[0].neg_()", f"{x}.reshape(-1).mul_(0.5)", f"{x}.contiguous().sub_(1)"]
    w.do(w.one_of(*choices))
    return w.let(f"{before} + {x}.sin() * {w.like(x)}.cos()")


def state(w, x):
    """Reads a buffer before or after it is updated."""
    require(not w.is_onnx)
    buffer = w.buffer(f"torch.randn({x.shape[-1]})")
    row = f"{x}.reshape(-1, {x.shape[-1]})[0].tanh()"
    update = w.one_of(f"{buffer}.add_({row})", f"{buffer}.copy_({row})", f"{buffer}[:1] += 1", f"{buffer}.mul_(0.5)")
    factor = w.let(w.one_of(f"{buffer} * 2", f"{buffer}.clone()", f"{buffer}.view(1, -1)"))
    w.do(update)
    return w.let(f"{x} * {factor} + {w.one_of(buffer, f'{buffer} * 2')}")


def constants(w, x):
    """Work on weights and sizes alone, which can be folded unless it is written to."""
    width = x.shape[-1]
    require(width is not None)
    choices = [f"{w.weight(width)}.exp()", f"{w.weight(width, 2)}.t()[1] * 2", f"torch.ones({width})"]
    choices += [f"torch.arange({x}.shape[-1]) / {x}.shape[0]", f"torch.zeros_like({x})"]
    choices.append(f"{w.buffer(f'torch.randn(2, {width}).t()')}.sum(1)")
    known = w.let(w.one_of(*choices))
    return w.call(known, "add", x) if w.chance(0.5) else w.call(x, w.one_of("mul", "add"), known)


def large_weight(w, x):
    """It is large enough for --strip-weights."""
    table = w.weight(20, 16)
    return w.call(x, "add", w.one_of(f"{table}[3, 5]", f"{table}.t()[1].sum()", f"{table}.mean()"))


def joined(w, x):
    other = w.like(x)
    return w.let(w.one_of(f"{x} + {other}", f"{x} * {other}.tanh()", f"torch.cat([{x}, {other}], -1)"))


def branch(w, x):
    """Nested graphs, with something to fuse and something to drop."""
    condition = f"{w.values[0]}.flatten()[0] > 0.1"
    first, second = "y * y.sigmoid()", "y.cos() * 1"
    if w.is_onnx:
        script = f"def f(c, y):\n  if bool(c):\n    z = {first}\n  else:\n    z = {second}\n  return z\n"
        return w.let(f"{w.member('branch', f'torch.jit.CompilationUnit({script!r})')}.f({condition}, {x})")
    branches = f"lambda y: ({first},), lambda y: ({second},)"
    return w.let(f"torch.ops.higher_order.cond({condition}, {branches}, ({x}.contiguous(),))[0]")


MOTIFS = [moves, idle_call, view, write, state, constants, large_weight, joined, branch]
