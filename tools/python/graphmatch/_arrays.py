"""Tensors as NumPy arrays, and back. NumPy is slow to import, so that waits for the first array."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Any, TypeAlias

from . import _native

if TYPE_CHECKING:
    import numpy

Array: TypeAlias = "numpy.ndarray[Any, Any]"

# The dtypes that NumPy has too.
NUMPY_NAMES = {
    "bool": "bool",
    **{f"i{bits}": f"int{bits}" for bits in (8, 16, 32, 64)},
    **{f"u{bits}": f"uint{bits}" for bits in (8, 16, 32, 64)},
    **{f"f{bits}": f"float{bits}" for bits in (16, 32, 64)},
    **{f"c{bits}": f"complex{bits}" for bits in (64, 128)},
}
# What holds the others exactly, by the first letter of their names.
_WIDER_NAMES = {"i": "int8", "u": "uint8", "b": "float32", "f": "float32", "c": "complex64"}


def array_of(tensor: _native.Tensor) -> Array:
    """A read-only view, or a wider copy if NumPy lacks the dtype."""
    import numpy

    if tensor.dtype not in NUMPY_NAMES:
        return _widened(tensor)
    dtype = numpy.dtype(NUMPY_NAMES[tensor.dtype])
    if 0 in tensor.dims:
        return numpy.ndarray(tensor.dims, dtype, b"")
    strides = [stride * dtype.itemsize for stride in tensor.strides]
    storage = memoryview(tensor.storage())
    return numpy.ndarray(tensor.dims, dtype, storage, tensor.offset * dtype.itemsize, strides or None)


def _widened(tensor: _native.Tensor) -> Array:
    import numpy

    if tensor.dtype[0] not in _WIDER_NAMES:
        raise _native.Error(f"a tensor of {tensor.dtype} holds no numbers")
    doubles = numpy.frombuffer(memoryview(tensor.doubles()), "complex128" if tensor.dtype[0] == "c" else "float64")
    array: Array = doubles.astype(_WIDER_NAMES[tensor.dtype[0]]).reshape(tensor.dims)
    array.flags.writeable = False
    return array


def array_or_none(tensor: _native.Tensor | None) -> Array | None:
    """None too for a tensor that has no data, or holds strings."""
    if tensor is None or not tensor.has_data or tensor.dtype in ("string", "?"):
        return None
    return array_of(tensor)


def is_array(item: object) -> bool:
    """Whether it offers itself to NumPy as an array, as a tensor of PyTorch does."""
    return hasattr(item, "__array__")


def tensor_of(item: Any) -> _native.Tensor:
    """A copy of anything that NumPy can make an array of."""
    import numpy

    torch = sys.modules.get("torch")
    if torch and isinstance(item, torch.Tensor):
        if item.dtype == torch.bfloat16:
            bits = item.detach().view(torch.int16).numpy(force=True)
            return _native.make_tensor("bf16", bits.shape, bits.tobytes())
        item = item.numpy(force=True)
    array = numpy.asarray(item)
    if array.dtype.kind in "OSU":
        raise TypeError(f"expected an array of numbers, found {type(item).__name__} with the dtype {array.dtype}")
    if array.dtype.byteorder == ">":
        array = array.astype(array.dtype.newbyteorder("<"))
    return _native.make_tensor(array.dtype.name, array.shape, array.tobytes())
