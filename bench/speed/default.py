"""The default classifier against tuned fastText, which gets its text ready tokenised."""

import os
import statistics
from functools import partial

from harness.peers import FASTTEXT_MODEL, SETS, Task
from harness.timing import Cost, race, ratio_head, ratio_row, require, run, warm
from harness.workbench import TALLYGRAM, WORK, unpacked

MODEL = WORK / "default.tgm"
PREDICTED = ("imdb", "20newsgroups", "zh-shopping-category", "langid-lingua")


def prediction(task: Task, repeats: int) -> tuple[Cost, Cost]:
    test, lines = unpacked(f"classify/{task.name}/test.jsonl"), task.fasttext_file("test")
    ours, theirs = WORK / "ours.tsv", WORK / "theirs.txt"
    warm(MODEL, FASTTEXT_MODEL)

    def fasttext() -> Cost:
        """Timed from its first answer on, which leaves out loading the model."""
        return run("fasttext", "predict", FASTTEXT_MODEL, lines, stdout=theirs, from_first_output=True)

    costs = race(
        partial(run, TALLYGRAM, "predict", MODEL, test, "--threads", 1, stdout=ours),
        fasttext,
        repeats,
    )
    our_labels = [line.split("\t")[0] for line in ours.read_text().splitlines()]
    their_labels = [
        task.classes[int(line.removeprefix("__label__"))] for line in theirs.read_text().splitlines()
    ]
    our_right, their_right = (
        sum(a == b for a, b in zip(labels, task.truth, strict=True)) for labels in (our_labels, their_labels)
    )
    require(
        our_right >= their_right > len(task.truth) / 2,
        "both to be mostly right, and us no less often",
    )
    return costs


def main(repeats: int) -> None:
    ratio_head()
    ratios = []
    for name in SETS:
        task, train = Task(name), unpacked(f"classify/{name}/train.jsonl")
        ours, peer = race(
            partial(run, TALLYGRAM, "train", train, "-o", MODEL),
            partial(run, *task.fasttext_training()),
            repeats,
        )
        ratios.append(peer.seconds / ours.seconds)
        ratio_row(f"train on {name}, {os.cpu_count()} threads", "tuned fastText", ours, peer)
        if name in PREDICTED:
            ratio_row(
                f"predict {name}, one thread",
                "the same, without loading",
                *prediction(task, 5 * repeats),
            )
    print(f"\nThe geometric mean of the training ratios is {statistics.geometric_mean(ratios):.1f}.")
