"""Beyond the usual sizes: a larger corpus, less memory, and many classes. There is no peer for these."""

import filecmp
from pathlib import Path

from data import spliced
from data.many_classes import Catalogue
from harness.timing import Cost, median, megabytes, require, run, table_head, table_row, warm
from harness.workbench import TALLYGRAM, WORK, Argument, labelled, tallygram, unpacked
from speed import lm

MODEL = WORK / "scale.tgm"


def cost_row(job: str, cost: Cost, *more: str) -> None:
    table_row(job, f"{cost.seconds:.3g} s", megabytes(cost.peak_bytes), *more)


def accuracy(test: Path) -> str:
    return f"{100 * tallygram('eval', MODEL, test, '--sparse-confusion')['accuracy']:.1f}"


def big_model() -> Path:
    lm.build_corpus()
    if not lm.MODEL.exists():
        lm.train(lm.MODEL)
    warm(lm.MODEL)
    return lm.MODEL


def tenfold(_: int) -> None:
    """One round, which takes 35 GB of disk."""
    lm.build_corpus()
    text = WORK / "tenfold.txt"
    if not text.exists():
        spliced.write_text(lm.TRAIN, 10 * lm.TRAIN.stat().st_size, text)
    table_head("`lm train --memory 2G`", "Time", "Memory", "Tokens", "N-grams")
    for name, source in [("the big corpus", lm.TRAIN), ("ten times as much", text)]:
        cost = lm.train(MODEL, "--memory", "2G", "--temp-dir", WORK, text=source)
        facts = tallygram("info", MODEL)
        cost_row(name, cost, f"{facts['tokens']:,}", f"{sum(facts['ngrams']):,}")
    MODEL.unlink()


def bounded(_: int) -> None:
    """One round of each."""
    model, other, unbounded = big_model(), WORK / "wikitext2.tgm", WORK / "unbounded.tgm"
    lm.train(other, text=unpacked("lm/wikitext2/train.txt"))
    jobs: list[tuple[str, list[Argument]]] = [
        ("mix the big model with wikitext2's", ["mix", model, other]),
        ("prune it to 10M n-grams", ["prune", model, "--max-ngrams", 10_000_000]),
    ]
    table_head("Job", "Time", "Memory")
    for title, arguments in jobs:
        cost_row(title, run(TALLYGRAM, "lm", *arguments, "-o", unbounded))
        limited = run(TALLYGRAM, "lm", *arguments, "--memory", "500M", "--temp-dir", WORK, "-o", MODEL)
        require(filecmp.cmp(MODEL, unbounded, shallow=False), "the same bytes within any memory")
        cost_row("the same with `--memory 500M`", limited)


def batches(_: int) -> None:
    """One round of each."""
    train, test = (unpacked(f"classify/imdb/{split}.jsonl") for split in ("train", "test"))
    rows = WORK / "gigabyte.jsonl"
    if not rows.exists():
        spliced.write_rows(*labelled("imdb", "train"), 1 << 30, rows)
    table_head("`train`", "Time", "Memory", "Accuracy")
    for title, source, memory in [
        ("imdb", train, "1G"),
        ("imdb", train, "200M"),
        ("1 GB spliced from it", rows, "1G"),
    ]:
        cost = run(TALLYGRAM, "train", source, "--memory", memory, "--temp-dir", WORK, "-o", MODEL)
        cost_row(f"{title}, `--memory {memory}`", cost, accuracy(test))


def many_classes(repeats: int) -> None:
    table_head("30,000 rows", "Time", "Memory", "Accuracy")
    for classes in (1000, 10_000):
        catalogue = Catalogue(classes, seed=1)
        train = catalogue.write(WORK / "classes.jsonl", 30_000)
        test = catalogue.write(WORK / "classes-test.jsonl", 10_000)
        cost = median([run(TALLYGRAM, "train", train, "-o", MODEL) for _ in range(repeats)])
        cost_row(f"{classes:,} classes", cost, accuracy(test))


def generating(repeats: int) -> None:
    model, output = big_model(), WORK / "drawn.txt"
    table_head("`lm generate --top-p 0.9`", "Time", "Memory", "Words a second")
    for count in (100, 20_000):
        arguments = (TALLYGRAM, "lm", "generate", model, "--top-p", 0.9, "--count", count)
        cost = median([run(*arguments, stdout=output) for _ in range(repeats)])
        cost_row(f"{count:,} sentences", cost, f"{len(output.read_bytes().split()) / cost.seconds:,.0f}")
