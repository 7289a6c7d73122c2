"""KenLM's Python API, for ARPA files, KenLM binaries and tallygram's own models.

Sums have double precision, one `State` may be both input and output, and states can be pickled.
"""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from typing import Any, NamedTuple

from tallygram import _native
from tallygram._files import Handle, Origin
from tallygram._native import State
from tallygram.compat._missing import refuse
from tallygram.errors import DataError, FileError, ModelError

__all__ = [
    "ARPALoadComplain",
    "Config",
    "FullScoreReturn",
    "LanguageModel",
    "LoadMethod",
    "Model",
    "State",
]

Path = str | bytes | os.PathLike[str]


class LoadMethod(IntEnum):
    LAZY = 0
    POPULATE_OR_LAZY = 1
    POPULATE_OR_READ = 2
    READ = 3
    PARALLEL_READ = 4


class ARPALoadComplain(IntEnum):
    ALL = 0
    EXPENSIVE = 1
    NONE = 2


@dataclass
class Config:
    """`READ` and `PARALLEL_READ` read a file into memory, and `LAZY` maps it. Nothing is printed."""

    load_method: int = LoadMethod.POPULATE_OR_READ
    show_progress: bool = True
    arpa_complain: int = ARPALoadComplain.ALL


#: With any other method, the file's size decides.
LOADING: dict[int, str] = {
    LoadMethod.LAZY: "map",
    LoadMethod.READ: "memory",
    LoadMethod.PARALLEL_READ: "memory",
}


class FullScoreReturn(NamedTuple):
    log_prob: float
    ngram_length: int
    oov: bool


class Model(_native.KenlmModel):
    """A language model. It pickles as its path. `encoding` is that of an ARPA file that is not UTF-8."""

    order: int
    #: Absolute.
    path: bytes
    _origin: Origin | None

    def __new__(cls, path: Path, config: Config | None = None, *, encoding: str | None = None) -> "Model":
        keywords = {"encoding": encoding, "load": LOADING.get(config.load_method) if config else None}
        try:
            handle = Handle.open(os.fsdecode(path), keywords)
        except (DataError, ModelError) as error:
            raise FileError(str(error)) from None  # KenLM raises an OSError.
        native = handle.native
        if not isinstance(native, _native.LanguageModel):
            raise FileError(f"{os.fsdecode(path)} is a classifier, not a language model")
        model = super().__new__(cls, native)
        model.order = native.order()
        model.path = os.path.abspath(os.fsencode(path))
        model._origin = handle.origin
        return model

    def __init__(self, path: Path, config: Config | None = None, *, encoding: str | None = None) -> None:
        pass

    def perplexity(self, sentence: str | bytes) -> float:
        """Over the sentence's words and its end."""
        steps = self._steps(sentence, True, True)
        log10_total = sum(log10_probability for log10_probability, _, _ in steps)
        return float(10 ** (-log10_total / len(steps)))

    def full_scores(
        self, sentence: str | bytes, bos: bool = True, eos: bool = True
    ) -> Iterator[tuple[float, int, bool]]:
        """Each word's log10 probability, the length of its match, and whether it is unknown."""
        yield from self._steps(sentence, bos, eos)

    def BaseFullScore(self, in_state: State, word: str | bytes, out_state: State) -> FullScoreReturn:
        """`BaseScore`, with the length of the match and whether the word is unknown."""
        return FullScoreReturn(*self._full_step(in_state, word, out_state))

    def __reduce__(self) -> tuple[Any, ...]:
        if self._origin is None:
            return type(self), (self.path,)
        return reopen, (type(self), self._origin)

    def __repr__(self) -> str:
        return f"<Model from {os.path.basename(self.path)!r}>"

    def __getattr__(self, name: str) -> Any:
        refuse("kenlm", name, "LanguageModel")


def reopen(model_class: type[Model], origin: Origin) -> Model:
    """Pickles name this, so it keeps its name and its arguments."""
    # A subclass may take only KenLM's own arguments.
    encoding = origin.keywords["encoding"]
    model = model_class(origin.path, encoding=encoding) if encoding else model_class(origin.path)
    origin.check()
    return model


LanguageModel = Model


def __getattr__(name: str) -> Any:
    refuse("kenlm", name, "LanguageModel")
