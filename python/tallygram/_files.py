"""Where a model came from, and how it travels in a pickle.

Pickles name `of_bytes`, `of_origin` and `Origin`, so these keep their names and their arguments.
"""

import hashlib
import os
import shutil
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from tallygram import _native
from tallygram.errors import ModelError

#: A model from a file of more bytes pickles as its path, so that workers share its pages.
LARGE = 32 << 20
#: A model from a file of these formats has the native form, which says itself how text is prepared.
#: Any other keeps its file's form, and needs the keywords that it was opened with.
NATIVE_FORMATS = ("tallygram", "arpa")
#: A file's fingerprint is of so many pieces, of so many bytes, from its start to its end.
SAMPLES = 16
SAMPLE_BYTES = 16 << 10


def fingerprint(path: Path, size: int) -> bytes:
    """Tells a retrained model from the old one even at the same size and time, without reading it all."""
    digest = hashlib.sha256()
    with open(path, "rb") as file:
        for sample in range(SAMPLES):
            file.seek(max(size - SAMPLE_BYTES, 0) * sample // (SAMPLES - 1))
            digest.update(file.read(SAMPLE_BYTES))
    return digest.digest()


@dataclass(frozen=True)
class Origin:
    """The file that a model was loaded from, as it was then."""

    path: Path
    keywords: dict[str, Any]
    size: int
    #: In nanoseconds.
    modified: int
    format: str
    #: A pickle of release 0.1.0 has none.
    fingerprint: bytes | None = None

    @classmethod
    def of(cls, path: Path, keywords: dict[str, Any]) -> "Origin | None":
        """The file as it is now, without its format. A pipe has no origin."""
        try:
            if not path.is_file():
                return None
            found = path.stat()
            return cls(path, keywords, found.st_size, found.st_mtime_ns, "", fingerprint(path, found.st_size))
        except OSError:
            return None

    def is_unchanged(self) -> bool:
        now = Origin.of(self.path, self.keywords)
        if now is None or (now.size, now.modified) != (self.size, self.modified):
            return False
        return self.fingerprint in (None, now.fingerprint)

    def check(self) -> None:
        if not self.is_unchanged():
            raise ModelError(f"{self.path} has changed or gone since the model was loaded; load it again")


@dataclass
class Handle:
    """A model of the native module's that can be pickled."""

    native: Any
    origin: Origin | None = None
    #: If the model has another program's form, the keywords that open its bytes.
    foreign_keywords: dict[str, Any] | None = None

    @classmethod
    def open(cls, path: str | os.PathLike[str], keywords: dict[str, Any]) -> "Handle":
        # If it were noted afterwards, a file that is replaced meanwhile would pass for the model's own.
        origin = Origin.of(Path(path).absolute(), keywords)
        native, format = _native.open(path, keywords)
        if origin:
            origin = replace(origin, format=format)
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
        if self.foreign_keywords is not None and self.origin:
            self.origin.check()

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
    origin.check()
    return handle
