"""Mixing, pruning and generating, on Penn Treebank and WikiText-2. There is no peer for these."""

from pathlib import Path

from harness.timing import median, run, table_head, table_row
from harness.workbench import TALLYGRAM, WORK, Argument, tallygram, unpacked

FOLDER = WORK / "toolkit"


def texts(split: str, *names: str) -> list[Path]:
    return [unpacked(f"lm/{name}/{split}.txt") for name in names]


def made(name: str, *arguments: Argument) -> tuple[Path, int]:
    """The model that an `lm` command writes, and its number of n-grams."""
    FOLDER.mkdir(parents=True, exist_ok=True)
    return FOLDER / name, sum(tallygram("lm", *arguments, "-o", FOLDER / name)["ngrams"])


def perplexity(model: Path, *names: str) -> float:
    return float(tallygram("lm", "eval", model, *texts("test", *names))["perplexity"])


def mixing() -> list[float]:
    """The perplexities of the two models and of their mix, on the joined test text."""
    both, vocabulary = ("ptb", "wikitext2"), WORK / "vocabulary.txt"
    words = {word for path in texts("train", *both) for word in path.read_text("utf-8").split()}
    vocabulary.write_text("\n".join(sorted(words)), "utf-8")
    models = [
        made(name, "train", *texts("train", name), "--order", 3, "--vocabulary", vocabulary)[0]
        for name in both
    ]
    ptb_valid, wiki_valid = texts("valid", *both)
    mix, _ = made("mix", "mix", *models, "--valid", ptb_valid, "--valid", wiki_valid)
    return [perplexity(model, *both) for model in [*models, mix]]


def pruning(smoothing: str, cutoffs: str) -> tuple[int, float, float]:
    """The size that the cut-offs leave, and the perplexity by them and by entropy at that size."""
    training: list[Argument] = [
        "train",
        *texts("train", "ptb"),
        "--order",
        3,
        "--smoothing",
        smoothing,
    ]
    (whole, _), (cut, size) = made("whole", *training), made("cut", *training, "--prune", cutoffs)
    pruned, _ = made("pruned", "prune", whole, "--max-ngrams", size)
    return size, perplexity(cut, "ptb"), perplexity(pruned, "ptb")


def main(repeats: int) -> None:
    table_head("Model of order 3", "Perplexity on both test sets")
    for name, value in zip(("ptb", "wikitext2", "their mix"), mixing(), strict=True):
        table_row(name, f"{value:.1f}")
    table_head("Smoothing", "`--prune`", "N-grams", "Perplexity", "By entropy at that size")
    for smoothing in ("kneser-ney", "katz"):
        for cutoffs in ("0,0,1", "0,1,1", "0,3,3", "0,10,10"):
            size, by_counts, by_entropy = pruning(smoothing, cutoffs)
            table_row(smoothing, cutoffs, f"{size:,}", f"{by_counts:.1f}", f"{by_entropy:.1f}")
    (model, _), output = made("ptb", "train", *texts("train", "ptb")), FOLDER / "drawn.txt"
    cost = median(
        [run(TALLYGRAM, "lm", "generate", model, "--count", 1000, stdout=output) for _ in range(repeats)]
    )
    rate = len(output.read_text().split()) / cost.seconds
    print(f"\nOn ptb, `lm generate` draws {rate:,.0f} words a second.")
