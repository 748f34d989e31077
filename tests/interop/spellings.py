"""Ways to spell each composite operator, as functions for `Many`.

A list such as GELU must fuse in every framework, one such as RMS_NORM_ATEN in a .pt2, and one such as NOT_GELU nowhere.
"""

import math

import torch
from torch.nn import functional as F

TANH_SCALE = math.sqrt(2 / math.pi)  # In the approximation of GELU.


def mean(x):
    return x.mean(-1, keepdim=True)


def rms(x):
    return x * torch.rsqrt(mean(x.pow(2)) + 1e-6)


def standardised(x):
    centred = x - mean(x)
    return centred / torch.sqrt(mean(centred * centred) + 1e-5)


def with_var_mean(m, x):
    var, average = torch.var_mean(x, -1, correction=0, keepdim=True)
    return (x - average) * torch.rsqrt(var + 1e-5) * m.w


def attend(x, adjust, axis=-1):
    return adjust(x.sin() @ x.cos().transpose(-1, -2)).softmax(axis) @ x


def attend_by_einsum(x, first="b h i d, b h j d -> b h i j", second="bnqk,bnkc->bnqc"):
    return torch.einsum(second, (torch.einsum(first, x.sin(), x.cos()) * 0.5).softmax(-1), x)


def attend_by_baddbmm(x, bias, beta):
    return torch.baddbmm(bias, x.sin(), x.cos().mT, beta=beta, alpha=0.3).softmax(-1).bmm(x)


def attend_regrouped(x, adjust):
    flat = x.flatten(0, 1)
    scores = (flat.sin() @ flat.cos().transpose(1, 2)).view(-1, 3, 8, 8)
    return adjust(scores).softmax(-1).view(-1, 8, 8) @ flat


def attend_grouped(x):
    def repeated(heads):
        return heads[:, :, None].expand(-1, 3, 2, 8, 8).reshape(-1, 6, 8, 8)

    return (torch.cat([x, x.tanh()], 1) @ repeated(x.sin()).transpose(2, 3)).softmax(-1) @ repeated(x.cos())


def standardised_over(x, axes):
    centred = x - x.mean(axes, keepdim=True)
    return centred / torch.sqrt((centred * centred).mean(axes[::-1], keepdim=True) + 1e-5)


def write_between(m, x):
    scale = torch.rsqrt(mean(x.pow(2)) + 1e-6)
    x[0].mul_(3)
    return m.w * (x * scale)


RMS_NORM = [
    lambda m, x: m.w * rms(x),
    lambda m, x: rms(x),
    lambda m, x: x / torch.sqrt(mean(x * x) + 1e-6) * m.w,
    lambda m, x: (1 + m.w) * (x * (1 / (1e-6 + mean(x**2)).sqrt())),
    lambda m, x: x * (x.pow(2).mean(2, keepdim=True) + 1e-6).pow(-0.5),
    lambda m, x: rms(x.float()).type_as(x) * m.w,
    lambda m, x: x * torch.rsqrt(x.pow(2).mean((1, 2), keepdim=True) + 1e-6) * m.mask[:4],
]
RMS_NORM_ATEN = [
    lambda m, x: m.w * x * torch.rsqrt(mean(x.square()) + 1e-6),
    lambda m, x: x * torch.rsqrt((x * x).sum(-1, keepdim=True) / 8 + 1e-6),
    lambda m, x: m.w * (x * torch.rsqrt(mean(x.float().pow(2)) + 1e-6)).to(x.dtype),
    lambda m, x: x * torch.rsqrt(mean(x.float().pow(2)) + 1e-6).to(x.dtype),
    lambda m, x: (rms(x.float()) * (1 + m.w.float())).to(x.dtype),
    lambda m, x: (m.w * rms(x.float())).to(x.dtype),
]
NOT_RMS_NORM = [
    lambda m, x: x * torch.rsqrt(x.pow(2).mean((0, 2), keepdim=True) + 1e-6),
    lambda m, x: x * torch.rsqrt(x.pow(2).mean(1, keepdim=True) + 1e-6),
    lambda m, x: x * torch.rsqrt(mean(x.pow(4)) + 1e-6),
    lambda m, x: x * torch.rsqrt(torch.add(mean(x.pow(2)), 0.5, alpha=2)),
    lambda m, x: x / (mean(x.pow(2)).sqrt() + 0.1),
    lambda m, x: x.sin() * torch.rsqrt(mean(x.pow(2)) + 1e-6),
    lambda m, x: x * torch.rsqrt(mean(x.pow(2)) + m.w.abs()),
    lambda m, x: x * torch.rsqrt((x * x).sum(-1, keepdim=True) / 7 + 1e-6),
]
LAYER_NORM = [
    lambda m, x: standardised(x) * m.w + m.b,
    lambda m, x: standardised(x),
    lambda m, x: m.b + (x - mean(x)) * torch.rsqrt(mean((x - mean(x)) ** 2) + 1e-5),
    lambda m, x: m.w * standardised(x.float()).to(x.dtype),
    lambda m, x: standardised_over(x, (1, -1)),
]
LAYER_NORM_ATEN = [
    lambda m, x: m.w * (x - mean(x)) / torch.sqrt(x.var(-1, unbiased=False, keepdim=True) + 1e-5) + m.b,
    with_var_mean,
]
NOT_LAYER_NORM = [
    lambda m, x: standardised_over(x, (0, 1)),
    lambda m, x: (x - mean(x)) / torch.sqrt((x - mean(x)).pow(2).mean((1, 2), keepdim=True) + 1e-5),
    lambda m, x: (x - mean(x)) / torch.sqrt(x.var(-1, keepdim=True) + 1e-5),
    lambda m, x: (x - mean(x)) / (x.std(-1, unbiased=False, keepdim=True) + 0.1),
    lambda m, x: (mean(x) - x) / torch.sqrt(x.var(-1, unbiased=False, keepdim=True) + 1e-5),
    lambda m, x: (x - x.mean(1, keepdim=True)) / torch.sqrt(x.var(-1, unbiased=False, keepdim=True) + 1e-5),
]
GELU = [
    lambda m, x: x * 0.5 * (1.0 + torch.erf(x / math.sqrt(2))),
    lambda m, x: x * (0.5 * (torch.erf(x * 0.70710678) + 1)),
    lambda m, x: (1 + torch.erf(x / 1.41421356)) * x / 2,
    lambda m, x: x * 0.5 * (1.0 + torch.erf(x / torch.sqrt(torch.tensor(2.0)))),
    lambda m, x: 0.5 * x * (1 + torch.tanh(TANH_SCALE * (x + 0.044715 * torch.pow(x, 3.0)))),
    lambda m, x: 0.5 * x * (1 + torch.tanh(x * 0.7978845608 * (1 + 0.044715 * x * x))),
    lambda m, x: x * (0.5 + 0.5 * torch.tanh((0.044715 * x * x * x + x) * TANH_SCALE)),
    lambda m, x: (torch.tanh(TANH_SCALE * (x * x * x * 0.044715 + x)) + 1) * x * 0.5,
]
NOT_GELU = [
    lambda m, x: x * 0.5 * (1.0 + torch.erf(x / 1.5)),
    lambda m, x: x * 0.5 * (1.0 - torch.erf(x / math.sqrt(2))),
    lambda m, x: x.sin() * 0.5 * (1.0 + torch.erf(x / math.sqrt(2))),
    lambda m, x: 0.5 * x * (1 + torch.tanh(TANH_SCALE * (x + 0.0448 * x**3))),
    lambda m, x: 0.5 * x * (1 + torch.tanh(TANH_SCALE * (x + 0.044715 * x**2))),
]
SILU = [lambda m, x: x * torch.sigmoid(x), lambda m, x: x.sigmoid() * x, lambda m, x: x / (1 + torch.exp(-x))]
NOT_SILU = [lambda m, x: x * torch.sigmoid(1.702 * x), lambda m, x: x.sin() * x.sigmoid()]
HARDSWISH = [
    lambda m, x: x * F.relu6(x + 3) / 6,
    lambda m, x: x * (F.relu6(x + 3.0, inplace=True) / 6),
    lambda m, x: F.hardsigmoid(x) * x,
    lambda m, x: x * (x + 3).clamp(0, 6) * (1 / 6),
]
NOT_HARDSWISH = [lambda m, x: x * F.relu6(x + 2) / 6, lambda m, x: x * (x + 3).clamp(0, 5) / 6]
ATTENTION = [
    lambda m, x: attend(x, lambda s: s),
    lambda m, x: attend(x, lambda s: s * 0.25),
    lambda m, x: attend(x, lambda s: s / math.sqrt(8) + m.mask),
    lambda m, x: (x @ x.permute(0, 1, 3, 2) + m.mask).softmax(3) @ x,
    lambda m, x: (x @ x.sin()).softmax(-1) @ x,
    lambda m, x: attend(x, lambda s: s + m.mask + m.mask.t()),
    lambda m, x: attend(x, lambda s: s + m.mask[:1]),
    lambda m, x: attend(x, lambda s: s + x[:, :1, :1]),
    lambda m, x: attend_regrouped(x, lambda s: s + x[:, :1]),
    lambda m, x: attend_regrouped(x, lambda s: s.masked_fill(x[:, :1] > 1, torch.finfo(s.dtype).min)),
    lambda m, x: attend_grouped(x),
    lambda m, x: attend(x, lambda s: (s / 2).masked_fill(m.future, float("-inf"))),
    lambda m, x: attend(x, lambda s: torch.where(~m.future, s, torch.finfo(s.dtype).min)),
    lambda m, x: attend(x, lambda s: (s + m.mask).masked_fill(m.future, float("-inf"))),
    lambda m, x: attend(x, lambda s: (s * 64).masked_fill(~m.future, -1e9) if s.dtype == torch.float32 else s),
    lambda m, x: attend(x[0], lambda s: s * 0.5 + m.mask),
    lambda m, x: attend(x[0], lambda s: s + x[1]),
    lambda m, x: (x.sin() @ x[:, :1].cos().transpose(2, 3)).softmax(-1) @ x[:, :1],
]
ATTENTION_ATEN = [
    lambda m, x: attend(x, lambda s: s * 0.5 / 3),
    lambda m, x: attend(x, lambda s: s.masked_fill(m.future.expand_as(s), float("-inf"))),
    lambda m, x: attend(x, lambda s: s + m.mask.bfloat16()),
    lambda m, x: attend_by_einsum(x),
    lambda m, x: attend_by_baddbmm(x[0], m.mask, beta=1),
    lambda m, x: attend_by_baddbmm(x[0], m.mask, beta=0),
    lambda m, x: (x.float() @ x.float().mT / 4).softmax(-1).to(x.dtype) @ x,
    lambda m, x: attend(x.transpose(1, 2)[:, :3], lambda s: s).view(-1),
    lambda m, x: F.softmax(x.sin() @ x.cos().mT, -1, dtype=torch.float32).to(x.dtype) @ x,
]
# An exporter decomposes these. The last row of the first mask hides every key.
FUSED_ATTENTION = [
    lambda m, x: F.scaled_dot_product_attention(x.sin(), x.cos(), x, m.future),
    lambda m, x: F.scaled_dot_product_attention(x.sin(), x.cos(), x, m.mask),
    lambda m, x: F.scaled_dot_product_attention(x.sin(), x.cos(), x, is_causal=True),
]
NOT_ATTENTION = [
    lambda m, x: attend(x, lambda s: s, axis=-2),
    lambda m, x: attend(x, lambda s: s * m.w),
    lambda m, x: attend(x, lambda s: (s + m.mask) * 0.5),
    lambda m, x: attend(x, lambda s: s + m.future),
    lambda m, x: attend(x, lambda s: torch.add(s, m.mask, alpha=2)),
    lambda m, x: attend(x, lambda s: s.masked_fill(m.future, -1.0)),
    lambda m, x: attend(x[:1], lambda s: s + x),
    lambda m, x: attend_by_einsum(x, first="bhid,bhjd->bhji"),
    lambda m, x: attend_by_einsum(x, second="bhji,bhjd->bhid"),
    lambda m, x: attend_by_baddbmm(x[0], m.mask, beta=2),
    lambda m, x: (x[:1, :, :0] @ x.mT).softmax(-1) @ x,
]
