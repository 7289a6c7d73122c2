"""Language models of a given size: against our other ways of pruning, and against KenLM's tries."""

import statistics
from functools import partial
from pathlib import Path

from harness.timing import Cost, in_turn, race, require, run, table_head, table_row, warm
from harness.workbench import DATA, PEERS, TALLYGRAM, WORK, Argument, tallygram
from speed.lm import BIG, TRAIN, build_corpus

#: Cut-offs, and how many n-grams they leave of Penn Treebank at order 3.
PTB_SIZES = {"0,0,1": 356_296, "0,1,1": 179_788, "0,3,3": 68_045, "0,10,10": 25_525}
KENLM_CUTOFFS = ["0 1 1", "0 3 3", "0 10 10"]
OUR_TRIE, KENLM_ARPA, KENLM_TRIE = (
    WORK / f"sized-{name}" for name in ("ours.bin", "kenlm.arpa", "kenlm.bin")
)


def ptb_perplexity(*command: Argument) -> float:
    """On the test text, of the model that an `lm` command makes."""
    model = WORK / "sized.tgm"
    tallygram("lm", *command, "-o", model)
    return float(tallygram("lm", "eval", model, DATA / "lm/ptb/test.txt.gz")["perplexity"])


def ptb_training(order: int) -> list[Argument]:
    return ["train", DATA / "lm/ptb/train.txt.gz", "--order", order]


def by_ngrams(_repeats: int) -> None:
    whole = WORK / "unsized.tgm"
    tallygram("lm", *ptb_training(3), "-o", whole)
    table_head("N-grams", "`--prune`", "`lm prune`", "`--max-ngrams`", "the same at order 5")
    for cutoffs, size in PTB_SIZES.items():
        perplexities = [
            ptb_perplexity(*ptb_training(3), "--prune", cutoffs),
            ptb_perplexity("prune", whole, "--max-ngrams", size),
            ptb_perplexity(*ptb_training(3), "--max-ngrams", size),
            ptb_perplexity(*ptb_training(5), "--max-ngrams", size),
        ]
        table_row(f"{size:,}", *(f"{perplexity:.1f}" for perplexity in perplexities))


def kenlm_trie(cutoffs: str) -> Cost:
    warm(TRAIN)
    pruning = ["--prune", *cutoffs.split()]
    estimating = run(
        PEERS / "lmplz", "-o", 3, "-S", "4G", "-T", WORK, *pruning, stdin=TRAIN, stdout=KENLM_ARPA
    )
    packing: list[Argument] = ["-T", WORK, "-S", "4G", "-q", 8, "-b", 8, "-a", 22, "trie"]
    return in_turn(estimating, run(PEERS / "build_binary", *packing, KENLM_ARPA, KENLM_TRIE))


def our_trie() -> Cost:
    """Of the size of KenLM's latest."""
    warm(TRAIN)
    form: list[Argument] = ["--max-size", KENLM_TRIE.stat().st_size, "--to", "kenlm-trie", "--compact"]
    return run(TALLYGRAM, "lm", "train", TRAIN, "--order", 3, *form, "-o", OUR_TRIE)


def big_perplexities(model: Path) -> list[float]:
    found = tallygram("lm", "eval", model, BIG / "test.txt")
    return [found["perplexity"], found["perplexity_excluding_oovs"]]


def by_bytes(repeats: int) -> None:
    build_corpus()
    figures = ["Perplexity", "KenLM's", "Without unknown words", "KenLM's"]
    table_head("KenLM's `--prune`", "Its bytes", "Ours", *figures, "Our time", "KenLM's", "Ratio")
    changes = []
    for cutoffs in KENLM_CUTOFFS:
        peer_cost, our_cost = race(partial(kenlm_trie, cutoffs), our_trie, repeats)
        limit = KENLM_TRIE.stat().st_size
        share = OUR_TRIE.stat().st_size / limit
        require(share <= 1, "a file that is no larger")
        word_counts = {tallygram("info", model)["ngrams"][0] for model in (OUR_TRIE, KENLM_TRIE)}
        require(len(word_counts) == 1, "the same words")
        pairs = list(zip(big_perplexities(OUR_TRIE), big_perplexities(KENLM_TRIE), strict=True))
        changes.append([ours / theirs - 1 for ours, theirs in pairs])
        perplexities = [f"{perplexity:.1f}" for pair in pairs for perplexity in pair]
        times = [f"{cost.seconds:.3g} s" for cost in (our_cost, peer_cost)]
        ratio = f"{peer_cost.seconds / our_cost.seconds:.1f}"
        table_row(cutoffs, f"{limit:,}", f"{share:.1%}", *perplexities, *times, ratio)
    overall, known = (statistics.mean(column) for column in zip(*changes, strict=True))
    print(
        f"\nOn average the perplexity differs by {overall:+.1%}, and by {known:+.1%} without unknown words."
    )
