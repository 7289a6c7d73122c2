"""The package's exceptions, which `tallygram` exports."""

import logging
import sys
import warnings
from types import FrameType
from typing import Any


class TallygramError(Exception):
    """The base of all our errors."""


class DataError(TallygramError, ValueError):
    """The data is malformed, or does not allow what was asked."""


class NoDataError(DataError):
    """There is nothing to learn from. Users know it as a `DataError`; Spark's tasks tell it apart."""


class SettingError(TallygramError, ValueError):
    """An argument is out of range, or contradicts another."""


class ModelError(TallygramError, ValueError):
    """A model's file is damaged, has changed, or needs a newer tallygram."""


class FileError(TallygramError, OSError):
    """A file cannot be read or written."""


class MissingFileError(FileError, FileNotFoundError):
    """A file or its folder does not exist."""


class NotSupportedError(TallygramError, NotImplementedError, AttributeError):
    """A drop-in module lacks this part of the package that it stands in for."""


class TallygramWarning(UserWarning):
    """Something in the data deserves a look."""


def __getattr__(name: str) -> Any:
    # It is defined on first use, since that imports scikit-learn.
    if name == "NotFittedError":
        from tallygram._not_fitted import NotFittedError

        return NotFittedError
    raise AttributeError(f"module 'tallygram.errors' has no attribute {name!r}")


def _tell(is_warning: bool, text: str) -> None:
    """Passes on a message of the library's, as coming from the user's own line."""
    if not is_warning:
        logging.getLogger("tallygram").info(text)
        return
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame and frame.f_globals.get("__name__", "").startswith("tallygram."):
        frame = frame.f_back
        level += 1
    warnings.warn(text, TallygramWarning, stacklevel=level)
