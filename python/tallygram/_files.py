"""Where a model came from, and how it travels in a pickle.

Pickles name `of_bytes`, `of_origin` and `Origin`, so these keep their names and their arguments.
"""

import os
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tallygram import _native
from tallygram.errors import ModelError

#: A model from a file of more bytes pickles as its path, so that workers share its pages.
LARGE = 32 << 20
#: A model from a file of these formats has the native form, which says itself how text is prepared.
#: Any other keeps its file's form, and needs the keywords that it was opened with.
NATIVE_FORMATS = ("tallygram", "arpa")


@dataclass(frozen=True)
class Origin:
    """The file that a model was loaded from, as it was then."""

    path: Path
    keywords: dict[str, Any]
    size: int
    #: In nanoseconds.
    modified: int
    format: str

    def is_unchanged(self) -> bool:
        if not self.path.is_file():
            return False
        found = self.path.stat()
        return found.st_size == self.size and found.st_mtime_ns == self.modified


@dataclass
class Handle:
    """A model of the native module's that can be pickled."""

    native: Any
    origin: Origin | None = None
    #: If the model has another program's form, the keywords that open its bytes.
    foreign_keywords: dict[str, Any] | None = None

    @classmethod
    def open(cls, path: str | os.PathLike[str], keywords: dict[str, Any]) -> "Handle":
        native, format = _native.open(path, keywords)
        found = os.stat(path)
        origin = Origin(Path(path).absolute(), keywords, found.st_size, found.st_mtime_ns, format)
        return cls(native, origin, None if format in NATIVE_FORMATS else keywords)

    def write(self, path: Path) -> dict[str, Any]:
        """Puts the model at `path`, and returns the keywords that open it."""
        if self.foreign_keywords is None:
            if isinstance(self.native, _native.LanguageModel):
                self.native.save(path, {})
            else:
                self.native.save(path)
            return {}
        self._check_foreign_file()
        if self.origin:
            shutil.copyfile(self.origin.path, path)
        else:
            path.write_bytes(self.native.to_bytes())
        return self.foreign_keywords

    def _check_foreign_file(self) -> None:
        """Other programs' formats have no checksums, so a change to a mapped file would go unseen."""
        if self.foreign_keywords is not None and self.origin and not self.origin.is_unchanged():
            raise ModelError(f"{self.origin.path} has changed or gone since it was loaded; load it again")

    def __reduce__(self) -> tuple[Any, ...]:
        if self.origin and self.origin.size > LARGE and self.origin.is_unchanged():
            return of_origin, (self.origin,)
        self._check_foreign_file()
        return of_bytes, (self.native.to_bytes(), self.foreign_keywords or {})

    def __deepcopy__(self, _: object) -> "Handle":
        # A model never changes.
        return self


def of_bytes(content: bytes, keywords: dict[str, Any]) -> Handle:
    native, format = _native.from_bytes(content, keywords)
    return Handle(native, foreign_keywords=None if format in NATIVE_FORMATS else keywords)


def of_origin(origin: Origin) -> Handle:
    handle = Handle.open(origin.path, origin.keywords)
    if origin.path.stat().st_size != origin.size:
        raise ModelError(f"{origin.path} has changed since the model was pickled; load it again")
    return handle
