"""What PyTorch's schemas do not say about single operators, as tags for the ATen signature table.

tests/interop/test_aten_facts.py probes real PyTorch for the aliases, writes, lazy views and axes that are listed here.
A name without an overload stands for all overloads.
"""

from __future__ import annotations

import re

TAGGED = {
    # Views on every run, unlike reshape, contiguous or to, which copy when they must.
    "view": """view view_as permute transpose t select slice squeeze unsqueeze expand expand_as alias detach narrow
        split split_with_sizes chunk unbind as_strided diagonal unfold movedim swapaxes _unsafe_view moveaxis swapdims
        mT numpy_T broadcast_to unflatten tensor_split hsplit vsplit dsplit linalg_diagonal view_as_real
        view_as_complex real imag _conj conj _neg_view mH adjoint matrix_H""",
    "copy": "lift_fresh_copy lift_fresh detach detach_ alias clone contiguous",
    "cast": "to _to_copy",
    "reads_storage": "as_strided as_strided_ as_strided_copy as_strided_scatter",
    "shares": """einsum unsafe_split unsafe_split_with_sizes unsafe_chunk atleast_1d atleast_2d atleast_3d
        broadcast_tensors meshgrid cartesian_prod sum_to_size to_dense to_sparse to_sparse_csr to_sparse_csc
        to_sparse_bsr to_sparse_bsc conj_physical dequantize lift data set set_ set_data flatten_dense_tensors
        unflatten_dense_tensors nonzero_numpy where.default _to_cpu _remove_batch_dim _add_batch_dim
        _saturate_weight_to_fp16 _cast_Byte _cast_Char _cast_Double _cast_Float _cast_Half _cast_Int _cast_Long
        _cast_Short cumprod_backward to_dense_backward to_mkldnn_backward _nested_compute_contiguous_strides_offsets
        align_as align_tensors""",
    "may_alias": "cov corrcoef",
    "reshapes": "t_ transpose_ swapaxes_ swapdims_ squeeze_ unsqueeze_ as_strided_ resize_ resize_as_ set_",
    "lazy": """conj _conj _neg_view mH adjoint matrix_H fft_ifft fft_ifft2 fft_ifftn fft_ihfft fft_ihfft2 fft_ihfftn svd
        linalg_solve linalg_solve_ex _linalg_solve_ex linalg_lu_solve""",
    "asserts": """_assert_async _assert_scalar _assert_tensor_metadata sym_constrain_range sym_constrain_range_for_size
        _functional_assert_async _functional_assert_scalar _functional_sym_constrain_range
        _functional_sym_constrain_range_for_size""",
    "commutes": """add add_ mul mul_ multiply multiply_ maximum minimum eq eq_ ne ne_ logical_and logical_and_
        logical_or logical_or_ bitwise_and bitwise_and_ bitwise_or bitwise_or_""",
    "commutes(dim0, dim1)": "transpose",
}

# PyTorch says that these may alias or write. What they do depends on their arguments, which the library looks at.
CONDITIONAL = "dropout alpha_dropout feature_dropout feature_alpha_dropout batch_norm _batch_norm_impl_index"

AXIS = re.compile(r"int(\[\d*\])?\?? (dim|dims|dim[012]|start_dim|end_dim|dimension|axis[01]|source|destination)(=|$)")
AXES_OF_RESULT = """unsqueeze unsqueeze_ unsqueeze_copy stack _stack cat concat concatenate diag_embed select_backward
    slice_backward diagonal_backward linalg_cross"""
# Their parameters are named like axes, but are none, count those of a broadcast, or give -1 a meaning of its own.
NO_AXES = """tile cosine_similarity linalg_vecdot trapezoid trapz cumulative_trapezoid norm_except_dim
    linalg_tensorsolve take_along_dim cross unique_consecutive unique_dim unique_dim_consecutive"""
PRIVATE_WITH_AXES = "_softmax _log_softmax _safe_softmax _logcumsumexp _aminmax"


def is_among(op: str, names: str) -> bool:
    overload = op.removeprefix("aten.")
    return op.startswith("aten.") and bool({overload, overload.partition(".")[0]} & set(names.split()))


def counted_tensor(op: str, parameters: list[str]) -> str | None:
    """The parameter whose axes those of `op` count, or `result`."""
    if is_among(op, AXES_OF_RESULT):
        return "result"
    is_obscure = op.startswith("aten._") or "_backward" in op or "_jvp" in op
    if not op.startswith("aten.") or is_among(op, NO_AXES) or (is_obscure and not is_among(op, PRIVATE_WITH_AXES)):
        return None
    first = re.fullmatch(r"Tensor(\(.*\))? (\w+)", parameters[0]) if parameters else None
    return first[2] if first else None


def add_facts(op: str, parameters: list[str], tags: list[str]) -> tuple[list[str], list[str]]:
    """Returns the parameters and the tags of one overload, with what is known here."""
    if "script_only" in tags:
        return parameters, sorted(tags)
    writes_out = any(re.search(r"!\) out\d*$", parameter) for parameter in parameters)
    known = {tag for tag, names in TAGGED.items() if is_among(op, names) and not writes_out}
    if not any(parameter.startswith("int dim0") for parameter in parameters):
        known.discard("commutes(dim0, dim1)")
    if "shares" in known or is_among(op, CONDITIONAL):
        tags = [tag for tag in tags if tag != "may_alias"]
    if is_among(op, CONDITIONAL) and "dropout" in op:
        known.add("shares")
    counted = counted_tensor(op, parameters)
    tagged = [f"{text} @axis({counted})" if counted and AXIS.match(text) else text for text in parameters]
    return tagged, sorted(known.union(tags))
