"""What rows from `suggest` gain on random ones, alone and with `--unlabelled`, and what it costs."""

import json
import random
import statistics
from pathlib import Path

from harness.few_labels import SEEDS, SETS, Row, Split, rows_of
from harness.timing import median, megabytes, run, table_head, table_row
from harness.workbench import TALLYGRAM, WORK, Argument, tallygram, tallygram_rows

ROUNDS = 4
LARGE_POOL_ROWS = 100_000
LARGE_POOL_LABELS = 300


def suggested_rows(split: Split) -> list[Row]:
    """As many rows of the pool as the protocol labels, chosen in rounds. Each gets its hidden label."""
    chosen: list[Row] = []
    count = len(split.labelled) // ROUNDS
    for _ in range(ROUNDS):
        so_far: list[Argument] = []
        if chosen:
            so_far = ["--labelled", split.with_labels("suggested", chosen)]
        offered = tallygram_rows("suggest", split.pool_file, *so_far, "--count", count)
        chosen += [split.pool[row["row"] - 1] for row in offered]
    return chosen


def accuracy(split: Split, labelled: Path, *flags: Argument) -> float:
    model = split.folder / "suggest.tgm"
    run(TALLYGRAM, "train", labelled, *flags, "-o", model)
    return 100 * float(tallygram("eval", model, split.test_file)["accuracy"])


def accuracies(split: Split) -> list[float]:
    """Of random and of suggested rows, and then of both with the pool as unlabelled rows."""
    files = [split.labelled_file, split.with_labels("suggested", suggested_rows(split))]
    alone = [accuracy(split, file) for file in files]
    return alone + [accuracy(split, file, "--unlabelled", split.pool_file) for file in files]


def large_pool(name: str) -> tuple[Path, Path]:
    """A pool, and a few labelled rows. No set has so many rows, so each joins the halves of two texts."""
    rows = rows_of(name, "train")
    chance = random.Random(0)
    pool, labelled = WORK / "suggest-pool.jsonl", WORK / "suggest-labelled.jsonl"
    with pool.open("w", encoding="utf-8") as file:
        for _ in range(LARGE_POOL_ROWS):
            first, second = (row.text.split() for row in chance.sample(rows, 2))
            words = first[: len(first) // 2] + second[len(second) // 2 :]
            print(json.dumps({"text": " ".join(words)}), file=file)
    sample = chance.sample(rows, LARGE_POOL_LABELS)
    labelled.write_text("".join(json.dumps(row._asdict()) + "\n" for row in sample), encoding="utf-8")
    return pool, labelled


def result_row(name: str, figures: list[float]) -> None:
    of_random, of_suggested, *with_unlabelled = figures
    gain = f"{of_suggested - of_random:+.1f}"
    table_row(name, f"{of_random:.1f}", f"{of_suggested:.1f}", gain, *(f"{x:.1f}" for x in with_unlabelled))


def means(rows: list[list[float]]) -> list[float]:
    return [statistics.mean(column) for column in zip(*rows, strict=True)]


def main(repeats: int) -> None:
    table_head("Set", "Random rows", "`suggest`", "Gain", "Random and `--unlabelled`", "Both")
    by_set = []
    for name in SETS:
        by_set.append(means([accuracies(Split(name, seed)) for seed in SEEDS]))
        result_row(name, by_set[-1])
    result_row("mean", means(by_set))


def timing(repeats: int) -> None:
    table_head(f"100 rows from {LARGE_POOL_ROWS:,}, made from", "Pool", "Time", "Memory")
    for name in ("banking77", "imdb"):
        pool, labelled = large_pool(name)
        command = ["suggest", pool, "--labelled", labelled, "--count", "100", "-o", WORK / "round.xlsx"]
        cost = median([run(TALLYGRAM, *map(str, command)) for _ in range(repeats)])
        table_row(name, megabytes(pool.stat().st_size), f"{cost.seconds:.1f} s", megabytes(cost.peak_bytes))
        pool.unlink()
