"""A text's n-grams with their counts."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, NamedTuple, overload

from tallygram import _inputs, _native
from tallygram._inputs import Path, Texts
from tallygram._inputs.counted import Column, source_with
from tallygram._inputs.reading import Reading, checked, native_form

if TYPE_CHECKING:
    from typing_extensions import Unpack

#: How many n-grams are spelled at a time.
BLOCK = 4096


class CountedNgram(NamedTuple):
    #: Its tokens, with a space between them.
    ngram: str
    count: int  # type: ignore[assignment]
    #: What collocations and the n-grams of groups are ranked by.
    score: float | None = None
    group: str | None = None


class NgramCounts:
    """What `count` found, in order. It can be indexed, sliced and iterated over, as by `pandas.DataFrame`."""

    def __init__(self, native: _native.NgramCounts) -> None:
        self._native = native

    def __len__(self) -> int:
        return len(self._native)

    def __repr__(self) -> str:
        return f"<NgramCounts of {len(self):,} n-grams>"

    def __iter__(self) -> Iterator[CountedNgram]:
        for start in range(0, len(self), BLOCK):
            yield from map(CountedNgram._make, self._native.between(start, start + BLOCK))

    @overload
    def __getitem__(self, index: int) -> CountedNgram: ...
    @overload
    def __getitem__(self, index: slice) -> list[CountedNgram]: ...
    def __getitem__(self, index: int | slice) -> CountedNgram | list[CountedNgram]:
        if isinstance(index, slice):
            return [self[place] for place in range(len(self))[index]]
        place = range(len(self))[index]
        return CountedNgram._make(self._native.between(place, place + 1)[0])

    def save(self, path: Path, *, no_escape: bool = False) -> None:
        """Writes a table if `path` has a table's extension, and otherwise lines with tabs."""
        self._native.save(path, not no_escape)


def count(
    texts: Texts,
    orders: str | int | tuple[int, int] | None = None,
    *,
    min_count: int = 1,
    top: int | None = None,
    no_boundaries: bool = False,
    rank: str | None = None,
    by: Column = None,
    weight: Column = None,
    tokenizer: Path = "whitespace",
    case: str = "keep",
    normalize: str | None = None,
    split_sentences: bool = False,
    alphabet: Path | Iterable[str] | None = None,
    memory: int | str | None = None,
    temp_dir: Path | None = None,
    threads: int | None = None,
    **reading: "Unpack[Reading]",
) -> NgramCounts:
    """Lists n-grams, the commonest first. The keywords are the flags of `tallygram count`.

    `by` and `weight` name a column of a file or a frame, or give a value for each text.

    >>> count(["red fox runs", "red fox sits"], 2, no_boundaries=True)[0]
    CountedNgram(ngram='red fox', count=2, score=None, group=None)
    """
    given = {name: value for name, value in locals().items() if name not in ("texts", "reading")}
    source, columns = source_with(texts, checked(reading), by=by, weight=weight)
    keywords = native_form(given | checked(reading) | columns)
    keywords |= {"orders": _inputs.lengths("orders", orders), "boundaries": not no_boundaries}
    keywords["alphabet"] = _inputs.alphabet(alphabet)
    return NgramCounts(_native.NgramCounts(source, keywords))
