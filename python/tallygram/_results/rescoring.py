"""What rescoring gives, with the fields that the command's `--json` has."""

import json
import math
from dataclasses import dataclass
from typing import Any, NamedTuple


class BestCandidate(NamedTuple):
    """The best of one group. `row` counts from 1 within `file`."""

    group: Any
    text: str
    file: str
    row: int
    log10_probability: float
    total_score: float


@dataclass(frozen=True)
class Rescoring:
    """Each group's best, and the weights that chose it. The rest is `None` without a truth."""

    best: list[BestCandidate]
    lm_weight: float
    word_bonus: float
    word_error_rate: float | None = None
    word_error_rate_before: float | None = None
    oracle_word_error_rate: float | None = None
    words: int | None = None


def rescoring_of(serialized: str) -> Rescoring:
    fields = json.loads(serialized)
    best = []
    for candidate in fields.pop("best"):
        # JSON has null for the logarithm of zero.
        impossible = {name: -math.inf for name, value in candidate.items() if value is None}
        best.append(BestCandidate(**(candidate | impossible)))
    return Rescoring(best, **fields)
