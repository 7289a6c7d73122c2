"""What an index answers, with the fields that the command's `--json` has."""

from dataclasses import dataclass
from typing import NamedTuple

from tallygram._results.tables import Row, shaded_cell, table


class Match(NamedTuple):
    """One occurrence of a phrase. `row` counts from 1 within `file`."""

    file: str
    row: int
    before: str
    match: str
    after: str


@dataclass(frozen=True)
class Found:
    """How often a phrase occurs, and its earliest places."""

    count: int
    matches: list[Match]

    def _repr_html_(self) -> str:
        rows: list[Row] = []
        for place in self.matches:
            cells = [shaded_cell(place.before, 0), shaded_cell(place.match, 0.5), shaded_cell(place.after, 0)]
            rows.append((f"{place.file}:{place.row}", cells))
        return table(f"{len(rows)} of {self.count}", ["", "before", "match", "after"], rows)


class Overlap(NamedTuple):
    """What one text shares with the corpus. The place is where its longest match first occurs."""

    tokens: int
    longest_match: int
    covered: float
    match_file: str | None
    match_row: int | None


@dataclass(frozen=True)
class NextCount:
    word: str
    probability: float
    count: int


@dataclass(frozen=True)
class NextCounts:
    """The commonest words after `history`, which is the longest end of a text that occurs."""

    history: list[str]
    history_count: int
    next: list[NextCount]


@dataclass(frozen=True)
class CountedFactor:
    """One word's count after its whole history, and after the `history_length` tokens that were used."""

    word: str
    oov: bool
    whole_count: int
    whole_history_count: int
    history_length: int
    count: int
    history_count: int
    probability: float
    log10_probability: float
    log10_product: float


@dataclass(frozen=True)
class CountedChain:
    """The factors whose product is a text's probability, each a count over a count."""

    factors: list[CountedFactor]

    def _repr_html_(self) -> str:
        header = ["word", "whole history", "tokens used", "counts", "probability"]
        return table("The chain rule", header, map(factor_row, self.factors))


def factor_row(factor: CountedFactor) -> Row:
    has_run_out = factor.whole_count == 0
    cells = [
        shaded_cell(f"{factor.whole_count}/{factor.whole_history_count}", has_run_out / 2, is_good=False),
        shaded_cell(factor.history_length, 0),
        shaded_cell(f"{factor.count}/{factor.history_count}", 0),
        shaded_cell(f"{factor.probability:.4g}", 0),
    ]
    return factor.word, cells
