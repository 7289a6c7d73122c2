"""The default classifier's accuracy beside the peers'. It times nothing."""

import statistics
from typing import Any

from sklearn.metrics import roc_auc_score

from harness.peers import SETS, Task
from harness.timing import megabytes, table_head, table_row
from harness.trained import split, trained
from harness.workbench import Argument, tallygram, tallygram_rows


def ours(name: str, *flags: Argument) -> Any:
    """The test set's evaluation, with the merit, the model's size and the memory of training."""
    model, peak_bytes = trained(name, *flags)
    found = tallygram("eval", model, split(name, "test"))
    return found | {
        "merit": 100 * found["micro"]["f1"],
        "bytes": model.stat().st_size,
        "memory": peak_bytes,
    }


def out_of_scope_auroc() -> float:
    """How well the top probability tells clinc150's queries from those that fit no class."""
    model = trained("clinc150").model
    inside, outside = (
        [row["probability"] for row in tallygram_rows("predict", model, split("clinc150", part))]
        for part in ("test", "out-of-scope")
    )
    return float(roc_auc_score([1] * len(inside) + [0] * len(outside), inside + outside))


def main(_repeats: int) -> None:
    peers = ("scikit-learn naive Bayes", "fastText, tuned", "scikit-learn, best")
    table_head("Set", *peers, "tallygram", "Calibration error", "Model", "Memory")
    merits = []
    for name in SETS:
        task, found = Task(name), ours(name)
        theirs = [task.naive_bayes(), task.fasttext(), max(task.tuned_scikit_learn())]
        merits.append([100 * merit for merit in theirs] + [found["merit"]])
        error = "-" if task.is_multi else f"{found['calibration_error']:.3f}"
        table_row(
            name,
            *(f"{merit:.1f}" for merit in merits[-1]),
            error,
            megabytes(found["bytes"]),
            megabytes(found["memory"]),
        )
    table_row(
        "mean",
        *(f"{statistics.mean(column):.1f}" for column in zip(*merits, strict=True)),
        "",
        "",
        "",
    )
    table_head("Also", "Result")
    table_row("imdb with `--max-size 1M`", f"{ours('imdb', '--max-size', '1M')['merit']:.1f}")
    if "langid-lingua" in SETS:
        flags = "--method lm --tokenizer chars --order 4"
        table_row(f"langid-lingua with `{flags}`", f"{ours('langid-lingua', *flags.split())['merit']:.1f}")
    if "clinc150" in SETS:
        table_row("AUROC of clinc150's out-of-scope queries", f"{out_of_scope_auroc():.3f}")
