"""Motifs that the built-in rule sets fuse, lower or join, in several spellings and with near misses.

A motif takes a Writer and a value, and returns its result.
"""

from .writer import require


def gelu(w, x):
    if w.chance(0.5):
        t = w.let(f"torch.erf({x} {w.usually(w.one_of('/ 2 ** 0.5', '* 0.5 ** 0.5'), '* 0.7', '* 2 ** 0.5')})")
    else:
        cube = w.usually(w.one_of(f"{x} ** 3", f"{x} * {x} * {x}"), f"{x} ** 2", f"{w.like(x)} ** 3")
        t = w.let(f"torch.tanh(0.7978845608028654 * ({x} + {w.usually(0.044715, 0.05)} * ({cube})))")
    gate = w.call(t, "add", w.usually(1, 2, "1, alpha=2"))
    return w.let(w.one_of(f"0.5 * {x} * {gate}", f"{x} * ({gate} / 2)", f"{gate} * {x} * 0.5"))


def silu(w, x):
    gate = w.call(w.usually(x, w.like(x)), "sigmoid")
    return w.call(x, "mul", gate) if w.chance(0.7) else w.let(f"{gate} * {x}")


def hardswish(w, x):
    shifted = w.call(x, "add", w.usually(3, 2))
    gate = w.let(w.usually(w.one_of(f"F.relu6({shifted})", f"{shifted}.clamp(0, 6)"), f"{shifted}.clamp(0, 5)"))
    return w.let(w.one_of(f"{x} * {gate} / 6", f"{x} * ({gate} / 6)", f"{x} * F.hardsigmoid({x})"))


def normalised(w, x, numerator, variance, axes):
    padded = w.call(variance, "add", w.one_of(1e-5, 1e-3))
    y = w.let(w.one_of(f"{numerator} / {padded}.sqrt()", f"{numerator} * {padded}.rsqrt()"))
    sizes = x.shape[-len(axes) :]
    for method in ("mul", "add"):
        if None not in sizes and w.chance(0.6):
            y = w.call(y, method, w.weight(*w.usually(sizes, [1], sizes[-1:], [1, *sizes])))
    return y


def norm_axes(w, x):
    return w.usually(w.one_of([-1], [-1], [x.rank - 1], [-2, -1]), [0], [-2])


def layer_norm(w, x):
    axes = norm_axes(w, x)
    mean = w.let(f"{x}.mean({axes}, keepdim=True)")
    centred = w.call(x, "sub", mean)
    spellings = [f"{centred}.pow(2).mean({axes}, True)", f"({centred} * {centred}).mean({axes}, True)"]
    if not w.is_onnx:
        spellings.append(f"{x}.var({axes}, unbiased={w.usually(False, True)}, keepdim=True)")
    return normalised(w, x, centred, w.let(w.one_of(*spellings)), axes)


def rms_norm(w, x):
    axes = norm_axes(w, x)
    square = w.let(w.usually(w.one_of(f"{x}.pow(2)", f"{x} * {x}"), f"{x}.abs()"))
    return normalised(w, x, x, w.let(f"{square}.{w.usually('mean', 'sum')}({axes}, keepdim=True)"), axes)


def masked(w, scores, keys):
    causal = f"torch.ones({scores}.shape[-2], {scores}.shape[-1]).triu(1) > 0"
    padding = f"{keys}[..., 0].unsqueeze(-2) > 0.5"
    choices = [f"{scores}.masked_fill({causal}, float('-inf'))", f"torch.where({causal}, -1e9, {scores})"]
    choices.append(f"{scores}.masked_fill({padding}, {w.usually(-1e9, -3.0)})")
    choices.append(f"{scores} + {keys}[..., 0].unsqueeze(-2).sin()")
    choices.append(f"{scores} + ({causal}) * -1e4")
    return w.let(w.one_of(*choices))


def heads(w, x):
    """Queries, keys and values. The last two may have fewer heads, or be shared by the batch."""
    if x.rank == 2:
        x = w.let(f"{x}.unsqueeze(0)")
    require(x.rank in (3, 4))
    keys, values = w.like(x), w.like(x)
    if x.rank == 4 and x.shape[1] in (2, 4) and w.chance(0.4):
        return x, *(w.let(f"{each}[:, ::2].repeat_interleave(2, 1)") for each in (keys, values))
    if w.chance(0.2):
        index = w.one_of(":1", ":, :1", "..., :1, :")
        return x, *(w.let(f"{each}[{index}]") for each in (keys, values))
    return x, keys, values


def attention(w, x):
    q, k, v = heads(w, x)
    scores = w.let(f"{q} @ {k}.transpose(-2, -1)")
    if w.chance(0.8):
        scores = w.call(scores, w.one_of("mul", "div"), w.usually(w.one_of(0.25, 2.0), -0.5))
    if w.chance(0.6):
        scores = masked(w, scores, k)
    weights = w.let(f"{scores}.softmax({w.usually(-1, -2)})")
    y = w.let(f"{w.one_of(weights, f'F.dropout({weights}, 0.1, False)')} @ {v}")
    return w.let(f"{y}.transpose(1, 2).flatten(-2)") if w.chance(0.3) else y


def fused_attention(w, x):
    q, k, v = heads(w, x)
    row = f"{k}[..., 0].unsqueeze(-2)"
    option = w.one_of("", ", is_causal=True", ", scale=0.2", f", {row}.sin()", f", {row} > -1")
    return w.let(f"F.scaled_dot_product_attention({q}, {k}, {v}{option})")


def fused_activation(w, x):
    name = w.one_of("gelu", "gelu", "silu", "hardswish", "hardsigmoid", "mish", "leaky_relu", "relu6", "softmax")
    if name == "gelu":
        return w.let(f"F.gelu({x}, approximate='{w.one_of('none', 'tanh')}')")
    if name == "softmax":
        return w.let(f"{x}.softmax({w.rng.randrange(-x.rank, x.rank)})")
    return w.let(f"F.{name}({x}, inplace={w.chance(0.3)})")


def fused_norm(w, x):
    require(x.rank >= 2)
    affine, channels, sizes = w.chance(0.7), x.shape[1], x.shape[-w.one_of(1, 1, 2) :]
    layers = [f"nn.LayerNorm({sizes}, elementwise_affine={affine})"]
    layers.append(f"nn.BatchNorm{max(x.rank - 2, 1)}d({channels}, affine={affine})")
    if x.rank >= 3 and channels is not None:
        layers.append(f"nn.GroupNorm({w.one_of(1, 2)}, {channels}, affine={affine})")
        layers.append(f"nn.InstanceNorm{x.rank - 2}d({channels}, affine={affine})")
    if not w.is_onnx:
        layers.append(f"nn.RMSNorm({sizes}, 1e-5, elementwise_affine={affine})")
    return w.let(f"{w.layer(w.one_of(*layers))}({x})")


def scaled_and_shifted(w, y, fitting_shape):
    for _ in range(w.one_of(0, 1, 2)):
        shape = w.usually(w.one_of(fitting_shape, fitting_shape, []), y.shape[-1:], [1] * (y.rank + 1))
        y = w.call(y, w.one_of("mul", "add"), w.weight(*shape))
    return y


def convolution(w, x):
    if x.rank == 2 or x.shape[1:2] == [None]:
        x = w.let(f"{x}.unsqueeze(1)")
    require(x.rank in (3, 4))
    if w.chance(0.3):
        x = w.let(f"F.pad({x}, {w.one_of([1, 1], [1, 1, 2, 2], [0, 1])}, value={w.usually(0.0, 1.0)})")
    kind, spatial = w.one_of("Conv", "Conv", "ConvTranspose"), x.rank - 2
    groups = w.one_of(1, 2) if x.shape[1] in (2, 4) else 1
    options = f"stride={w.one_of(1, 1, 2)}, padding={w.one_of(0, 1)}, groups={groups}, bias={w.chance(0.5)}"
    layers = [f"nn.{kind}{spatial}d({x.shape[1]}, 4, {w.one_of(1, 2, 3)}, {options})"]
    if not w.disturbs(0.5):
        layers.append(f"nn.BatchNorm{spatial}d(4, affine={w.chance(0.7)})")
    if w.chance(0.5):
        layers.append(f"nn.ReLU(inplace={w.chance(0.5)})")
    block = w.layer(f"nn.Sequential({', '.join(layers)})")
    return scaled_and_shifted(w, w.let(f"{block}({x})"), [4] + [1] * spatial)


def linear(w, x):
    width = w.one_of(1, 4, 6)
    layer = w.layer(f"nn.Linear({x.shape[-1]}, {width}, bias={w.chance(0.5)})")
    y = w.let(f"{layer}({x})")
    if y.rank in (2, 3) and w.chance(0.4):
        y = w.let(f"{w.layer(f'nn.BatchNorm1d({y.shape[1]})')}({y})")
    y = scaled_and_shifted(w, y, [width])
    return w.let(f"{y} + {layer}({w.like(x)})") if w.chance(0.15) else y


def parallel_linear(w, x):
    parts = []
    for _ in range(w.one_of(2, 3, 4)):
        layer = w.layer(f"nn.Linear({x.shape[-1]}, 4, bias={w.chance(0.6)})")
        parts.append(w.let(w.usually(f"{layer}({x})", f"{x} @ {w.weight(x.shape[-1], 4)}")))
    first, second, *rest = parts
    gate = w.one_of(first, f"{first}.view(-1).view({first}.shape)")
    return w.let(" + ".join([f"{gate}.tanh() * {w.call(second, 'relu')}", *map(str, rest)]))


def rope(w, x):
    if x.rank == 2:
        x = w.let(f"{x}.unsqueeze(0)")
    require(x.rank in (3, 4) and x.shape[-1] in (4, 6, 8))
    half = x.shape[-1] // 2
    angles = w.let(f"torch.arange({x}.shape[-2]).float()[:, None] * {w.buffer(f'torch.rand({half})')}")
    if w.chance(0.5):
        table = w.let(f"torch.cat([{angles}, {w.usually(angles, f'{angles} * 2')}], -1)")
        turned = w.let(f"torch.cat([{w.usually('-', '')}{x}[..., {half}:], {x}[..., :{half}]], -1)")
        return w.let(f"{x} * {table}.cos() + {turned} * {table}.sin()")
    cos, sin = w.let(f"{angles}.cos()"), w.let(f"{angles}.sin()")
    is_woven = w.chance(0.5)
    u, v = (w.let(f"{x}[..., {index}]") for index in (("::2", "1::2") if is_woven else (f":{half}", f"{half}:")))
    pair = f"[{u} * {cos} - {v} * {sin}, {v} * {cos} {w.usually('+', '-')} {u} * {sin}]"
    return w.let(f"torch.stack({pair}, -1).flatten(-2)" if is_woven else f"torch.cat({pair}, -1)")


def quantised(w, x):
    """Starts from an input, since another rounding of an earlier motif could move a number by a whole step."""

    def rounded(value, scale, zero, low=0):
        return w.let(f"torch.fake_quantize_per_tensor_affine({value}, {scale}, {zero}, {low}, {low + 255})")

    require(w.is_onnx)
    x = rounded(w.values[0], 0.0317, 120)
    weight = rounded(w.weight(x.shape[-1], 4), 0.0313, 0, low=-128)
    result = w.one_of(f"{x} @ {weight}", f"{x}.transpose(0, -1)", f"{x}.relu()", f"{x}.sigmoid()", f"{x} * {x}", x)
    return rounded(result, w.usually(0.0317, 0.0571), w.usually(120, 0))


def half_precision(w, x):
    """Another motif in f16, or between casts to f32 and back. Its numbers are small, since an overflow may differ."""
    narrow = w.let(f"({x}.sin() * 3).half()")
    motif = w.one_of(gelu, silu, hardswish, layer_norm, rms_norm, fused_activation, attention, fused_attention)
    if w.chance(0.5):
        return w.let(f"{motif(w, narrow)}.float()")
    wide = w.let(f"{narrow}.float()")
    return w.let(f"{motif(w, wide)}.half().float()")


MOTIFS = [gelu, silu, hardswish, layer_norm, rms_norm, attention, fused_attention, fused_activation, fused_norm]
MOTIFS += [convolution, linear, parallel_linear, rope, quantised]
