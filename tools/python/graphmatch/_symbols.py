"""Compiled plugins link nothing, so they must find the library in the process."""

import os

from . import _native


def share_symbols() -> None:
    """Python keeps a module's symbols private. This makes them visible to libraries that are loaded later."""
    import ctypes

    ctypes.CDLL(_native.__file__, os.RTLD_GLOBAL | os.RTLD_NOLOAD)
