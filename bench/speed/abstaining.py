"""Whether a threshold that `adjust --precision` finds holds on new rows, and what its caution costs.

It times nothing."""

import json
import random
import statistics
from pathlib import Path
from typing import NamedTuple

from harness.peers import SETS
from harness.timing import table_head, table_row
from harness.trained import split, trained
from harness.workbench import WORK, labelled, tallygram, tallygram_rows

NAMES = ("banking77", "clinc150", "20newsgroups")
PRECISION = 0.95
HALVINGS = 100
ADJUSTED = WORK / "abstaining-adjusted.tgm"
HALF = WORK / "abstaining-half.jsonl"


class Row(NamedTuple):
    #: As JSON.
    line: str
    #: Of the likeliest label. It is negative if no threshold lets the row be answered.
    probability: float
    is_right: bool


class Outcome(NamedTuple):
    coverage: float
    precision: float


def predicted_rows(name: str) -> list[Row]:
    answers = tallygram_rows("predict", trained(name).model, split(name, "test"), "--min-probability", 0)
    rows = []
    for text, label, answer in zip(*labelled(name, "test"), answers, strict=True):
        line = json.dumps({"text": text, "label": label}) + "\n"
        probability = -1 if answer["label"] is None else answer["probability"]
        rows.append(Row(line, probability, answer["label"] == str(label)))
    return rows


def written(rows: list[Row]) -> Path:
    HALF.write_text("".join(row.line for row in rows))
    return HALF


def outcome_at(threshold: float, rows: list[Row]) -> Outcome:
    answers = [row.is_right for row in rows if row.probability >= threshold]
    return Outcome(len(answers) / len(rows), sum(answers) / len(answers))


def best_threshold(rows: list[Row]) -> float:
    """The lowest at which these very rows reach the precision."""
    answerable = [row for row in rows if row.probability >= 0]
    # Among equal probabilities mistakes come first, so that a part of a tie seldom passes for all of it.
    ranked = sorted(answerable, key=lambda row: (-row.probability, row.is_right))
    best = 1.0
    right = 0
    for answered, row in enumerate(ranked, start=1):
        right += row.is_right
        if right >= PRECISION * answered:
            best = row.probability
    return best


def check_with_eval(outcome: Outcome, rows: list[Row]) -> None:
    """The other halves are judged from one run of `predict`, which must agree with the stored threshold."""
    found = tallygram("eval", ADJUSTED, written(rows))
    if Outcome(found["answered"], found["accuracy_when_answered"]) != outcome:
        raise RuntimeError(f"eval does not give {outcome}")


def measure(name: str) -> None:
    rows = predicted_rows(name)
    ours, unguarded, hindsight = [], [], []
    for halving in range(HALVINGS):
        random.Random(halving).shuffle(rows)
        valid, new = rows[: len(rows) // 2], rows[len(rows) // 2 :]
        facts = tallygram(
            "adjust", trained(name).model, "--precision", PRECISION, "--valid", written(valid), "-o", ADJUSTED
        )
        ours.append(outcome_at(facts["min_probability"], new))
        unguarded.append(outcome_at(best_threshold(valid), new))
        hindsight.append(outcome_at(best_threshold(new), new))
        if halving == 0:
            check_with_eval(ours[0], new)
    held = [sum(outcome.precision >= PRECISION for outcome in outcomes) for outcomes in (ours, unguarded)]
    coverages = [statistics.mean(outcome.coverage for outcome in outcomes) for outcomes in (ours, hindsight)]
    table_row(name, *held, *(f"{coverage:.1%}" for coverage in coverages))


def main(_repeats: int) -> None:
    holds = f"`--precision {PRECISION}` holds, of {HALVINGS}"
    table_head("Set", holds, "The same without a margin", "Rows answered", "The most in hindsight")
    for name in NAMES:
        if name in SETS:
            measure(name)
