"""Language models against KenLM, on the big corpus."""

import json
import math
import re
from pathlib import Path

import big_corpus
from timing import Cost, in_turn, megabytes, race, ratio_head, ratio_row, require, run, warm
from workbench import PEERS, TALLYGRAM, WORK, kenlm_lines, query_summary, tallygram, unpacked

BIG = WORK / "big"
TRAIN = BIG / "train.txt"
MODEL, KENLM_ARPA, KENLM_BINARY = WORK / "big.tgm", WORK / "kenlm.arpa", WORK / "kenlm.bin"


def scoring_text() -> Path:
    """3.6M tokens, none of them from the training text."""
    parts = [BIG / "valid.txt", BIG / "test.txt"]
    parts += [unpacked(f"lm/{name}/train.txt") for name in ("wikitext2", "ptb")]
    path = WORK / "scoring.txt"
    path.write_text("".join(map(kenlm_lines, parts)), encoding="utf-8")
    return path


def train_ours() -> Cost:
    MODEL.unlink(missing_ok=True)
    warm(TRAIN)
    return run(TALLYGRAM, "lm", "train", TRAIN, "--order", 5, "-o", MODEL)


def train_kenlm() -> Cost:
    KENLM_ARPA.unlink(missing_ok=True)
    KENLM_BINARY.unlink(missing_ok=True)
    warm(TRAIN)
    estimate = run(PEERS / "lmplz", "-o", 5, "-S", "4G", "-T", WORK, stdin=TRAIN, stdout=KENLM_ARPA)
    return in_turn(estimate, run(PEERS / "build_binary", KENLM_ARPA, KENLM_BINARY))


def training(repeats: int) -> None:
    costs = race(train_ours, train_kenlm, repeats)
    with KENLM_ARPA.open("rb") as arpa:
        counts = [int(count) for count in re.findall(rb"ngram \d+=(\d+)", arpa.read(200))]
    require(tallygram("info", MODEL)["ngrams"] == counts, f"the n-gram counts {counts}")
    ratio_row("train order 5 to a model that can be queried", "lmplz -S 4G, build_binary", *costs)


def scoring(repeats: int) -> None:
    text, ours, theirs = scoring_text(), WORK / "ours.json", WORK / "theirs.txt"

    def score_ours() -> Cost:
        warm(MODEL, text)
        return run(TALLYGRAM, "lm", "eval", MODEL, text, "--threads", 1, "--json", stdout=ours)

    def score_kenlm() -> Cost:
        warm(KENLM_BINARY, text)
        return run(PEERS / "query", "-v", "summary", KENLM_BINARY, stdin=text, stdout=theirs)

    costs = race(score_ours, score_kenlm, 3 * repeats)
    found = json.loads(ours.read_text())
    for name, expected in query_summary(theirs.read_text()).items():
        require(math.isclose(found[name], expected, rel_tol=1e-5), f"{name} {expected}")
    ratio_row("score 3.6M tokens, one thread", "query -v summary, probing", *costs)


def main(repeats: int) -> None:
    if not (BIG / "SOURCES.tsv").exists():
        big_corpus.build(BIG)
    ratio_head()
    training(repeats)
    scoring(repeats)
    ours, theirs = (megabytes(path.stat().st_size) for path in (MODEL, KENLM_BINARY))
    print(f"\nThe model takes {ours}, and KenLM's probing file {theirs}.")
