"""Whether `cv` and `auto` are misled by tickets that are made from templates."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from data.templates import STYLES, Style, Ticket, tickets
from harness.timing import table_head, table_row
from harness.workbench import WORK, tallygram, unpacked

SEEDS = (1, 2, 3)
#: Sets of short texts that are not made from templates.
ORDINARY = ("banking77", "clinc150", "trec6", "sms-spam")


class Estimates(NamedTuple):
    """In percent, but for the last."""

    plain: float
    on_new_texts: float
    on_unseen_templates: float
    calibration_error: float


def written(rows: Iterable[Ticket], name: str) -> Path:
    path = WORK / name
    path.write_text("".join(json.dumps(row._asdict()) + "\n" for row in rows))
    return path


def estimates(style: Style, method: str, seed: int) -> Estimates:
    export, unseen = tickets(style, seed)
    training, model = written(export, "templates.jsonl"), WORK / "templates.tgm"
    validated = tallygram("cv", training, "--method", method)
    tallygram("train", training, "--method", method, "-o", model)
    tested = tallygram("eval", model, written(unseen, "unseen-templates.jsonl"))
    return Estimates(
        plain=100 * validated["accuracy"],
        on_new_texts=100 * validated["accuracy_on_new_texts"],
        on_unseen_templates=100 * tested["accuracy"],
        calibration_error=tested["calibration_error"],
    )


def mean_estimates(style: Style, method: str) -> Estimates:
    runs = [estimates(style, method, seed) for seed in SEEDS]
    return Estimates(*(sum(figures) / len(runs) for figures in zip(*runs, strict=True)))


def share_of_new_texts(name: str) -> float:
    """The method makes no difference to it, so the fastest serves."""
    found = tallygram("cv", unpacked(f"classify/{name}/train.jsonl"), "--method", "multinomial")
    return float(found["new_texts"] / found["documents"])


def main(_: int) -> None:
    table_head("Tickets", "`cv`", "On new texts", "On unseen templates", "Calibration error there")
    for style in STYLES:
        *accuracies, error = mean_estimates(style, "auto")
        table_row(style.name, *(f"{figure:.1f}" for figure in accuracies), f"{error:.3f}")
    shares = ", ".join(f"{share_of_new_texts(name):.0%} of {name}" for name in ORDINARY)
    print(f"\nNew texts are {shares}.")
