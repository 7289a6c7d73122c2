"""KenLM's Python API, for ARPA files, KenLM binaries and tallygram's own models.

Sums have double precision, one `State` may be both input and output, and states can be pickled.
"""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from typing import Any, NamedTuple

from tallygram import _native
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
    """Accepted, and not needed: binary files are always mapped, and nothing is printed."""

    load_method: int = LoadMethod.POPULATE_OR_READ
    show_progress: bool = True
    arpa_complain: int = ARPALoadComplain.ALL


class FullScoreReturn(NamedTuple):
    log_prob: float
    ngram_length: int
    oov: bool


class Model(_native.KenlmModel):
    """A language model. It pickles as its path."""

    order: int
    #: Absolute.
    path: bytes

    def __new__(cls, path: Path, config: Config | None = None) -> "Model":
        try:
            native, _ = _native.open(os.fsdecode(path), {})
        except (DataError, ModelError) as error:
            raise FileError(str(error)) from None  # KenLM raises an OSError.
        if not isinstance(native, _native.LanguageModel):
            raise FileError(f"{os.fsdecode(path)} is a classifier, not a language model")
        model = super().__new__(cls, native)
        model.order = native.order()
        model.path = os.path.abspath(os.fsencode(path))
        return model

    def __init__(self, path: Path, config: Config | None = None) -> None:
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
        return type(self), (self.path,)

    def __repr__(self) -> str:
        return f"<Model from {os.path.basename(self.path)!r}>"

    def __getattr__(self, name: str) -> Any:
        refuse("kenlm", name, "LanguageModel")


LanguageModel = Model


def __getattr__(name: str) -> Any:
    refuse("kenlm", name, "LanguageModel")
