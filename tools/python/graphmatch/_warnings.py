"""The library's warnings as Python's."""

import sys
import warnings
from types import FrameType


class ModelWarning(UserWarning):
    """What gm would print as a warning."""


def warn(message: str) -> None:
    """Blames the first caller outside this package."""
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame and frame.f_globals.get("__package__") == __package__:
        frame = frame.f_back
        level += 1
    warnings.warn(message, ModelWarning, stacklevel=level)
