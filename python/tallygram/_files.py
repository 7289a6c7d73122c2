"""Where a model came from, and how it travels in a pickle."""

import os
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tallygram import _native
from tallygram.errors import ModelError

#: A model from a larger file pickles as its path, so that workers share its pages.
LARGE = 32 << 20


@dataclass(frozen=True)
class Origin:
    path: Path
    keywords: dict[str, Any]
    size: int
    modified: int
    format: str

    def is_unchanged(self) -> bool:
        found = self.path.stat() if self.path.is_file() else None
        return found is not None and (found.st_size, found.st_mtime_ns) == (
            self.size,
            self.modified,
        )


def of_bytes(content: bytes, keywords: dict[str, Any]) -> "Handle":
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        path = Path(folder, "model")
        path.write_bytes(content)
        native, format = _native.open(path, keywords)
    return Handle(native, content=None if format == "tallygram" else (content, keywords))


def of_origin(origin: Origin) -> "Handle":
    handle = Handle.open(origin.path, origin.keywords)
    if origin.path.stat().st_size != origin.size:
        raise ModelError(f"{origin.path} has changed since the model was pickled; load it again")
    return handle


@dataclass
class Handle:
    """A native model that can be pickled."""

    native: Any
    origin: Origin | None = None
    #: A foreign file that came in a pickle, with the keywords that open it.
    content: tuple[bytes, dict[str, Any]] | None = None

    @classmethod
    def open(cls, path: str | os.PathLike[str], keywords: dict[str, Any]) -> "Handle":
        native, format = _native.open(path, keywords)
        found = os.stat(path)
        return cls(
            native,
            Origin(Path(path).absolute(), keywords, found.st_size, found.st_mtime_ns, format),
        )

    def write(self, path: Path) -> dict[str, Any]:
        """Puts the model at `path`, and returns the keywords that open it."""
        origin = self.origin
        if self.content:
            path.write_bytes(self.content[0])
            return self.content[1]
        if origin and origin.format not in ("tallygram", "arpa"):
            if not origin.is_unchanged():
                raise ModelError(f"{origin.path} has changed or gone since it was loaded; load it again")
            shutil.copyfile(origin.path, path)
            return origin.keywords
        self.native.save(path, *([{}] if isinstance(self.native, _native.LanguageModel) else []))
        return {}

    def __reduce__(self) -> tuple[Any, ...]:
        if self.origin and self.origin.size > LARGE and self.origin.is_unchanged():
            return of_origin, (self.origin,)
        with tempfile.TemporaryDirectory() as folder:
            keywords = self.write(Path(folder, "model"))
            return of_bytes, (Path(folder, "model").read_bytes(), keywords)

    def __deepcopy__(self, _: object) -> "Handle":
        return self
