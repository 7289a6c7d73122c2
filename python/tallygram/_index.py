"""A corpus that can be searched for phrases of any length."""

import json
import math
from collections.abc import Iterable
from typing import TYPE_CHECKING, overload

import numpy as np
from numpy.typing import NDArray

from tallygram import _inputs, _native
from tallygram._files import Handle
from tallygram._inputs import Path, Texts
from tallygram._inputs.reading import Reading, checked, native_form
from tallygram._results.index import (
    CountedChain,
    CountedFactor,
    Found,
    Match,
    NextCount,
    NextCounts,
    Overlap,
)

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Index:
    """A searchable corpus, made by `build` or `tallygram.load`. It never changes, and threads can share it.

    >>> index = Index.build(["red fox runs", "red hen sits", "red fox sits"])
    >>> index.count("red fox")
    2
    >>> index.search("sits").matches[1].before
    'red fox'

    No match crosses a row's end. A call that takes a file also takes the keywords of `Reading`.
    """

    #: How many rows and tokens the corpus has, and into how many shards it is cut.
    rows: int
    tokens: int
    shards: int

    def __init__(self, handle: Handle) -> None:
        facts = json.loads(handle.native.facts())
        self._handle = handle
        self.rows = facts["rows"]
        self.tokens = facts["tokens"]
        self.shards = facts["shards"]

    @property
    def _index(self) -> _native.Index:
        native: _native.Index = self._handle.native
        return native

    @property
    def id(self) -> str:
        """A hash of its content, as `tallygram info` shows it."""
        return self._index.id()

    def __repr__(self) -> str:
        return f"<Index of {self.tokens:,} tokens in {self.rows:,} rows>"

    @classmethod
    def build(
        cls,
        texts: Texts,
        *,
        tokenizer: Path = "whitespace",
        case: str = "keep",
        normalize: str | None = None,
        alphabet: Path | Iterable[str] | None = None,
        shard_tokens: int | None = None,
        memory: int | str | None = None,
        temp_dir: Path | None = None,
        threads: int | None = None,
        **reading: "Unpack[Reading]",
    ) -> "Index":
        """Indexes texts. The keywords are the flags of `tallygram index`.

        An iterable is held in memory; give a large corpus as a `pathlib.Path`, which streams.
        """
        keywords = native_form(checked(reading)) | {
            "tokenizer": tokenizer,
            "case": case,
            "normalize": normalize,
            "alphabet": _inputs.alphabet(alphabet),
            "shard_tokens": shard_tokens,
            "memory": memory,
            "temp_dir": temp_dir,
            "threads": threads,
        }
        return cls(Handle(_native.Index.build(_inputs.source(texts), keywords)))

    def save(self, path: Path) -> None:
        """Writes its file, whole or not at all."""
        self._index.save(path)

    def verify(self) -> None:
        """Raises `ModelError` unless every byte of its file is as it was written."""
        self._index.verify()

    def words(self) -> list[str]:
        """The corpus's different words, the commonest first."""
        return self._index.words()

    def count(self, phrase: str) -> int:
        """How often a phrase occurs. `<s>` before it and `</s>` after it tie it to the ends of a row."""
        return self._index.count(phrase)

    def count_batch(
        self, phrases: Texts, *, threads: int | None = None, **reading: "Unpack[Reading]"
    ) -> NDArray[np.int64]:
        """The `count` of each phrase, several times faster than one by one."""
        keywords = native_form(checked(reading)) | {"threads": threads}
        return np.frombuffer(self._index.count_batch(_inputs.source(phrases), keywords), dtype=np.int64)

    def search(self, phrase: str, top: int = 10, *, context: int = 8) -> Found:
        """The `count` of a phrase, and its `top` earliest places with `context` tokens on each side."""
        found = json.loads(self._index.search(phrase, {"top": top, "context": context}))
        return Found(found["count"], [Match(**fields) for fields in found["matches"]])

    def overlap(
        self, texts: Texts, order: int = 8, *, threads: int | None = None, **reading: "Unpack[Reading]"
    ) -> list[Overlap]:
        """How much of each text is in the corpus. `covered` counts runs of at least `order` tokens."""
        keywords = native_form(checked(reading)) | {"order": order, "threads": threads}
        return [Overlap(**fields) for fields in self._index.overlap(_inputs.source(texts), keywords)]

    def explain(self, text: str, *, order: int | None = None, no_boundaries: bool = False) -> CountedChain:
        """Each word's factor, with the longest history that occurs, or at most `order` - 1 tokens."""
        factors = []
        keywords = {"order": order, "boundaries": not no_boundaries}
        for fields in json.loads(self._index.explain(text, keywords)):
            # JSON has null for the logarithm of zero.
            for name, value in fields.items():
                if value is None:
                    fields[name] = -math.inf
            factors.append(CountedFactor(**fields))
        return CountedChain(factors)

    def next_words(
        self, text: str = "", top: int | None = 10, *, order: int | None = None, prefix: str | None = None
    ) -> NextCounts:
        """The commonest words after the start of a row, or all of them if `top` is `None`.

        With `prefix`, only those that start so.
        """
        counts = json.loads(self._index.next_words(text, {"top": top, "order": order, "prefix": prefix}))
        next_counts = [NextCount(**fields) for fields in counts["next"]]
        return NextCounts(counts["history"], counts["history_count"], next_counts)

    @overload
    def generate(
        self,
        prompt: str = "",
        *,
        count: None = None,
        order: int | None = ...,
        temperature: float = ...,
        top_k: int | None = ...,
        top_p: float = ...,
        max_tokens: int = ...,
        seed: int = ...,
    ) -> str: ...

    @overload
    def generate(
        self,
        prompt: str = "",
        *,
        count: int,
        order: int | None = ...,
        temperature: float = ...,
        top_k: int | None = ...,
        top_p: float = ...,
        max_tokens: int = ...,
        seed: int = ...,
    ) -> list[str]: ...

    def generate(
        self,
        prompt: str = "",
        *,
        count: int | None = None,
        order: int | None = None,
        temperature: float = 1.0,
        top_k: int | None = None,
        top_p: float = 1.0,
        max_tokens: int = 100,
        seed: int = 0,
    ) -> str | list[str]:
        """A random sentence that starts with `prompt`, or a list of `count`. The seed decides which."""
        keywords = {
            "order": order,
            "temperature": temperature,
            "top_k": top_k,
            "top_p": top_p,
            "max_tokens": max_tokens,
            "seed": seed,
        }
        sentences = self._index.generate(prompt, 1 if count is None else count, keywords)
        return sentences[0] if count is None else sentences
