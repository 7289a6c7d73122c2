"""`count` against awk, sort and uniq, and what training from counts and weights costs, on the big corpus."""

from pathlib import Path

from harness.timing import (
    Cost,
    megabytes,
    race,
    ratio_head,
    ratio_row,
    require,
    run,
    table_head,
    table_row,
    warm,
)
from harness.workbench import TALLYGRAM, WORK, Argument, tallygram
from speed.lm import BIG, TRAIN, build_corpus

OURS, THEIRS, WEIGHTED, MODEL = (
    WORK / name for name in ("counts.txt", "uniq.txt", "weighted.tsv", "counted.tgm")
)
#: Prints a line's n-grams of orders 1 to 3, with its boundaries.
AWK = """NF { $0 = "<s> " $0 " </s>"
  for (i = 1; i <= NF; i++) {
    print $i; if (i > 1) print $(i-1), $i; if (i > 2) print $(i-2), $(i-1), $i } }"""
PIPELINE = 'export LC_ALL=C; awk "$1" "$2" | sort -S 2G | uniq -c | sort -S 2G -rn'


def count(*flags: Argument) -> Cost:
    OURS.unlink(missing_ok=True)
    warm(TRAIN)
    return run(TALLYGRAM, "count", TRAIN, "--orders", "1-3", *flags, "-o", OURS)


def pipeline() -> Cost:
    seconds, _ = run("bash", "-o", "pipefail", "-c", PIPELINE, "bash", AWK, TRAIN, stdout=THEIRS)
    # Only the shell's own memory is watched.
    return Cost(seconds)


def same_counts() -> bool:
    """Compares sums of hashes, since the two order their ties differently."""
    with OURS.open("rb") as ours, THEIRS.open("rb") as theirs:
        our_sum = sum(hash(tuple(line[:-1].rsplit(b"\t", 1))) for line in ours)
        return our_sum == sum(hash(tuple(line[:-1].lstrip().split(b" ", 1)[::-1])) for line in theirs)


def train(job: str, data: Path, *flags: Argument) -> float:
    """Prints the cost of a model of order 3, and returns its perplexity."""
    MODEL.unlink(missing_ok=True)
    warm(data)
    cost = run(TALLYGRAM, "lm", "train", data, "--order", 3, *flags, "-o", MODEL)
    table_row(job, f"{cost.seconds:.3g} s", megabytes(cost.peak_bytes))
    return float(tallygram("lm", "eval", MODEL, BIG / "valid.txt")["perplexity"])


def main(repeats: int) -> None:
    build_corpus()
    ratio_head()
    # The pipeline takes a minute, so it gets two rounds at most.
    costs = race(count, pipeline, min(repeats, 2))
    require(same_counts(), "the same n-grams and counts")
    ratio_row("count --orders 1-3", "awk, sort, uniq", *costs)

    table_head("Job, at order 3", "Time", "Memory")
    bounded = count("--memory", "300M")
    table_row("count --orders 1-3 --memory 300M", f"{bounded.seconds:.3g} s", megabytes(bounded.peak_bytes))
    from_text = train("lm train", TRAIN)
    from_counts = train("lm train --counts", OURS, "--counts")
    require(abs(from_counts / from_text - 1) < 1e-5, "the same perplexity from the counts as from the text")
    with TRAIN.open("rb") as lines, WEIGHTED.open("wb") as table:
        table.write(b"text\tweight\n")
        table.writelines(b" ".join(line.split()) + b"\t3\n" for line in lines if line.strip())
    train("lm train --weight, with each weight 3", WEIGHTED, "--weight", "weight", "--quote", "none")
    for path in (OURS, THEIRS, WEIGHTED, MODEL):
        path.unlink()
