"""The tries that we write, in KenLM's own `query` and Python module, and beside its `build_binary`."""

import re
import tempfile
import unittest
from pathlib import Path

import kenlm
import numpy as np

from checks.check_kenlm import tokens
from harness.workbench import (
    PEERS,
    TALLYGRAM,
    Argument,
    kenlm_lines,
    output_of,
    query_summary,
    tallygram,
    tallygram_rows,
    unpacked,
)

EXACT_KINDS = ["", "-a 255", "-v -a 3"]
NARROW_KIND = "-q 7 -b 5 -a 22"
QUANTISED_KINDS = ["-q 8", "-a 255 -q 8 -v", NARROW_KIND]

# KenLM sums a sentence in single precision.
TOLERANCE = 2e-4


class Tries(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.train, self.other, self.test, self.arpa, self.ours, self.theirs = (
            self.folder / name for name in ("train", "other", "test", "m.arpa", "ours.bin", "theirs.bin")
        )
        lines = kenlm_lines(unpacked("lm/ptb/valid.txt")).splitlines(keepends=True)
        self.train.write_text("".join(lines[:600]))
        self.other.write_text("".join(lines[500:900]))
        self.test.write_text("".join(lines[550:1000]))

    def build_both(self, kind: str) -> None:
        flags: list[Argument] = [*kind.split(), "trie", self.arpa]
        output_of(PEERS / "build_binary", "-S", "20M", *flags, self.theirs)
        output_of(TALLYGRAM, "kenlm", "build_binary", *flags, self.ours)

    def query(self, model: Path) -> str:
        return output_of(PEERS / "query", model, stdin=self.test)

    def assert_kenlm_scores(self, trie: Path, model: Path) -> None:
        """Both of KenLM's readers give `trie` the scores that we give `model`."""
        expected = [row["log10_probability"] for row in tallygram_rows("lm", "score", model, self.test)]
        totals = [float(total) for total in re.findall(r"Total: (\S+)", self.query(trie))]
        np.testing.assert_allclose(totals, expected, atol=TOLERANCE, rtol=1e-6)
        config = kenlm.Config()
        config.show_progress = False
        loaded = kenlm.Model(str(trie), config)
        scores = [loaded.score(line) for line in self.test.read_text().splitlines()]
        np.testing.assert_allclose(scores, expected, atol=TOLERANCE, rtol=1e-6)

    def assert_tries_serve(self, *making: Argument) -> None:
        """Writes the model that `lm` makes with these arguments as a plain and as a compact trie."""
        model = self.folder / "made.tgm"
        tallygram("lm", *making, "-o", model)
        tallygram("lm", "convert", model, "--to", "kenlm-trie", "-o", self.ours)
        self.assert_kenlm_scores(self.ours, model)
        tallygram("lm", "convert", model, "--to", "kenlm-trie", "--compact", "-o", self.ours)
        self.assert_kenlm_scores(self.ours, self.ours)
        exact, rounded = (tallygram("lm", "eval", path, self.test) for path in (model, self.ours))
        self.assertAlmostEqual(rounded["perplexity"] / exact["perplexity"], 1, delta=0.002)

    def test_every_kind_at_every_order_matches_build_binary(self) -> None:
        for order in range(2, 7):
            tallygram("lm", "train", self.train, "--order", order, "-o", self.arpa)
            exact = query_summary(self.query(self.arpa))["perplexity"]
            for kind in EXACT_KINDS:
                with self.subTest(order=order, kind=kind):
                    self.build_both(kind)
                    self.assertTrue(self.ours.read_bytes() == self.theirs.read_bytes())
            for kind in QUANTISED_KINDS:
                with self.subTest(order=order, kind=kind):
                    self.build_both(kind)
                    self.assertEqual(self.ours.stat().st_size, self.theirs.stat().st_size)
                    ours, theirs = self.query(self.ours), self.query(self.theirs)
                    self.assertEqual(tokens(ours)[0], tokens(theirs)[0])
                    # At so few bits, KenLM's rounding puts the perplexity below that of the model itself.
                    bound = exact if kind == NARROW_KIND else query_summary(theirs)["perplexity"]
                    self.assertLess(query_summary(ours)["perplexity"], 1.002 * bound)
                    self.assert_kenlm_scores(self.ours, self.ours)

    def test_pruned_and_mixed_models(self) -> None:
        first, second = self.folder / "first.tgm", self.folder / "second.tgm"
        tallygram("lm", "train", self.other, "--order", 3, "--smoothing", "katz", "-o", second)
        for order in range(2, 7):
            tallygram("lm", "train", self.train, "--order", order, "-o", first)
            makings: list[list[Argument]] = [
                ["train", self.train, "--order", order, "--prune", "0,1"],
                ["prune", first, "--max-ngrams", 5000],
                ["mix", first, second, "--weights", "0.6,0.4"],
            ]
            for making in makings:
                with self.subTest(order=order, making=making[0]):
                    self.assert_tries_serve(*making)

    def test_a_model_whose_highest_orders_are_empty(self) -> None:
        self.assert_tries_serve("train", self.train, "--order", 5, "--prune", "0,0,1,900")

    def test_ngrams_that_lack_their_suffixes_and_contexts(self) -> None:
        tallygram("lm", "train", self.train, "--order", 5, "-o", self.arpa)
        lines = self.arpa.read_text().split("\n")
        # Every third n-gram of the orders between the first and the last is dropped.
        kept = [
            line for number, line in enumerate(lines) if number % 3 or line.count("\t") < 2 or " " not in line
        ]
        self.arpa.write_text("\n".join(kept))
        self.assert_tries_serve("convert", self.arpa)
