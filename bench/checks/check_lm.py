"""Language models on real text, against KenLM."""

import math
import re
import tempfile
import unittest
from concurrent.futures import ProcessPoolExecutor
from operator import itemgetter
from pathlib import Path
from typing import Any

import numpy as np

from harness.workbench import DATA, PEERS, kenlm_lines, output_of, query_summary, tallygram, unpacked
from speed import toolkit


def entries(arpa: bytes) -> tuple[list[bytes], Any]:
    """The n-grams in sorted order, and each one's log probability and backoff."""
    lines = sorted(re.findall(rb"^(\S+)\t([^\t\n]+)\t?(.*)", arpa, re.MULTILINE), key=itemgetter(1))
    return [line[1] for line in lines], np.array([[float(line[at] or 0) for line in lines] for at in (0, 2)])


def largest_gap(our_arpa: bytes, their_arpa: bytes) -> float:
    (our_ngrams, ours), (their_ngrams, theirs) = entries(our_arpa), entries(their_arpa)
    return float(np.abs(ours - theirs).max()) if our_ngrams == their_ngrams else math.inf


class LanguageModels(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def prepared(self, name: str, split: str) -> Path:
        path = self.folder / f"{split}.txt"
        path.write_text(kenlm_lines(unpacked(f"lm/{name}/{split}.txt")), encoding="utf-8")
        return path

    def test_penn_treebank_perplexity(self) -> None:
        model = self.folder / "ptb.tgm"
        for order, expected in [(3, 148.28), (5, 141.19)]:
            tallygram("lm", "train", DATA / "lm/ptb/train.txt.gz", "--order", order, "-o", model)
            found = tallygram("lm", "eval", model, DATA / "lm/ptb/test.txt.gz")
            self.assertAlmostEqual(found["perplexity"], expected, delta=0.02)
            self.assertEqual(found["tokens"], 82_430)

    def test_lmplz_estimates_and_query_scores_alike(self) -> None:
        arpa, gaps = self.folder / "ours.arpa", {}
        pool = self.enterContext(ProcessPoolExecutor())
        for name in ("ptb", "wikitext2"):
            train, test = self.prepared(name, "train"), self.prepared(name, "test")
            for order, cutoffs in [
                (2, "0"),
                (3, "0"),
                (4, "0"),
                (5, "0"),
                (3, "0,0,1"),
                (4, "1,1,2"),
            ]:
                tallygram("lm", "train", train, "--order", order, "--prune", cutoffs, "-o", arpa)
                theirs = output_of(
                    PEERS / "lmplz",
                    "-o",
                    order,
                    "-S",
                    "300M",
                    "--prune",
                    *cutoffs.split(","),
                    stdin=train,
                )
                gaps[name, order, cutoffs] = pool.submit(largest_gap, arpa.read_bytes(), theirs.encode())
                found = tallygram("lm", "eval", arpa, test)
                summary = output_of(PEERS / "query", "-v", "summary", arpa, stdin=test)
                for figure, expected in query_summary(summary).items():
                    self.assertAlmostEqual(found[figure], expected, delta=1e-3, msg=(name, order))
        for case, gap in gaps.items():
            # lmplz's discounts are slightly off, which moves its figures by up to 9e-4.
            self.assertLess(gap.result(), 2e-3, case)

    def test_a_mix_beats_both_models(self) -> None:
        *models, mix = toolkit.mixing()
        self.assertLess(mix, min(models))

    def test_entropy_pruning_is_near_count_cutoffs(self) -> None:
        _, by_counts, by_entropy = toolkit.pruning("kneser-ney", "0,0,1")
        self.assertLess(by_entropy, 1.07 * by_counts)
