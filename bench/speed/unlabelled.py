"""What `--unlabelled` and `--use-label-names` gain on a few hundred labels. `minilm` is the peer."""

import statistics
from pathlib import Path
from typing import NamedTuple

from harness.few_labels import AIRLINE, AIRLINE_FILE, SEEDS, SETS, Split
from harness.timing import Cost, median, megabytes, run, table_head, table_row
from harness.workbench import TALLYGRAM, Argument, tallygram

TIMED = ("banking77", "clinc150", "imdb")


class Figures(NamedTuple):
    """Accuracies in percent, and the calibration error with unlabelled rows."""

    labelled_only: float
    with_unlabelled: float
    with_names_too: float
    calibration_error: float

    def gain(self) -> float:
        return self.with_unlabelled - self.labelled_only


def model_of(split: Split) -> Path:
    return split.folder / "unlabelled.tgm"


def train(split: Split, *flags: Argument) -> Cost:
    return run(TALLYGRAM, "train", split.labelled_file, *flags, "-o", model_of(split))


def evaluate(split: Split, *flags: Argument) -> tuple[float, float]:
    """The accuracy in percent, and the calibration error."""
    train(split, *flags)
    found = tallygram("eval", model_of(split), split.test_file)
    return 100 * found["accuracy"], found["calibration_error"]


def measure(split: Split) -> Figures:
    labelled_only, _ = evaluate(split)
    with_unlabelled, error = evaluate(split, "--unlabelled", split.pool_file)
    with_names_too, _ = evaluate(split, "--unlabelled", split.pool_file, "--use-label-names")
    return Figures(labelled_only, with_unlabelled, with_names_too, error)


def show(name: str, runs: list[Figures]) -> None:
    mean = Figures(*(statistics.mean(column) for column in zip(*runs, strict=True)))
    table_row(
        name,
        f"{mean.labelled_only:.1f}",
        f"{mean.with_unlabelled:.1f}",
        f"{mean.gain():+.1f}",
        f"{min(figures.gain() for figures in runs):+.1f}",
        f"{mean.calibration_error:.3f}",
        f"{mean.with_names_too:.1f}",
    )


def main(repeats: int) -> None:
    columns = (
        "Labelled rows only",
        "With `--unlabelled`",
        "Gain",
        "Least gain of a run",
        "Calibration error",
    )
    table_head("Set", *columns, "With `--use-label-names` too")
    all_runs = []
    for name in SETS:
        runs = [measure(Split(name, seed)) for seed in SEEDS]
        show(name, runs)
        all_runs += runs
    show("mean", all_runs)
    if AIRLINE_FILE.exists():
        show("airline tweets", [measure(Split(AIRLINE, seed)) for seed in SEEDS])


def time_training(repeats: int) -> None:
    table_head("Training with `--unlabelled`", "Labelled rows", "Unlabelled rows", "Time", "Memory")
    for name in TIMED:
        split = Split(name, SEEDS[0])
        cost = median([train(split, "--unlabelled", split.pool_file) for _ in range(repeats)])
        rows = (f"{len(split.labelled):,}", f"{len(split.pool):,}")
        table_row(name, *rows, f"{cost.seconds:.2g} s", megabytes(cost.peak_bytes))
