"""Counts of real text against a plain scan, their scores against NLTK's, and models made from them."""

import csv
import tempfile
import unittest
from collections import Counter
from itertools import pairwise
from pathlib import Path

from nltk.metrics import BigramAssocMeasures

from harness.workbench import TALLYGRAM, Argument, output_of, tallygram, tallygram_rows, unpacked


def sentences(path: Path) -> list[list[bytes]]:
    return [words for line in path.read_bytes().split(b"\n") if (words := line.split())]


class Counts(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.valid, self.test = (unpacked(f"lm/wikitext2/{split}.txt") for split in ("valid", "test"))

    def perplexity(self, data: Path, *flags: Argument) -> float:
        model = self.folder / "model.tgm"
        tallygram("lm", "train", data, "--order", 3, *flags, "-o", model)
        return float(tallygram("lm", "eval", model, self.test)["perplexity"])

    def test_counts_are_those_of_a_plain_scan(self) -> None:
        scan: Counter[tuple[bytes, ...]] = Counter()
        for words in sentences(self.valid):
            padded = [b"<s>", *words, b"</s>"]
            for order in (1, 2, 3):
                scan.update(zip(*(padded[start:] for start in range(order)), strict=False))
        in_order = sorted(sorted(scan), key=scan.__getitem__, reverse=True)
        expected = b"".join(b"%s\t%d\n" % (b" ".join(words), scan[words]) for words in in_order)
        counts = self.folder / "counts.txt"
        for flags in ([], ["--memory", "30M"]):
            output_of(TALLYGRAM, "count", self.valid, "--orders", "1-3", *flags, "-o", counts)
            self.assertTrue(counts.read_bytes() == expected, flags)

    def test_collocation_scores_are_nltks(self) -> None:
        pairs = Counter(pair for words in sentences(self.valid) for pair in pairwise(words))
        firsts: Counter[bytes] = Counter()
        seconds: Counter[bytes] = Counter()
        for (first, second), count in pairs.items():
            firsts[first] += count
            seconds[second] += count
        total = pairs.total()
        for rank, measure in [
            ("pmi", BigramAssocMeasures.pmi),
            ("llr", BigramAssocMeasures.likelihood_ratio),
        ]:
            rows = tallygram_rows("count", self.valid, "--rank", rank)
            self.assertEqual(len(rows), len(pairs))
            gaps = []
            for row in rows:
                first, second = row["ngram"].encode().split(b" ")
                expected = measure(pairs[first, second], (firsts[first], seconds[second]), total)
                gaps.append(abs(row["score"] - expected))
            self.assertLess(max(gaps), 1e-8, rank)
            scores = [row["score"] for row in rows]
            self.assertTrue(scores == sorted(scores, reverse=True))

    def test_a_model_from_counts_scores_as_one_from_text(self) -> None:
        for name, smoothing in [("counts.txt", "kneser-ney"), ("counts.tsv", "katz")]:
            counts = self.folder / name
            output_of(TALLYGRAM, "count", self.valid, "--orders", "1-3", "-o", counts)
            found = self.perplexity(counts, "--counts", "--smoothing", smoothing)
            self.assertAlmostEqual(found, self.perplexity(self.valid, "--smoothing", smoothing), delta=1e-3)

    def test_a_weight_of_three_scores_as_three_copies(self) -> None:
        rows = [(b" ".join(words).decode(), 1 + at % 3) for at, words in enumerate(sentences(self.valid))]
        table, copies = self.folder / "weighted.csv", self.folder / "copies.txt"
        with table.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([("text", "times"), *rows])
        copies.write_text("".join(f"{text}\n" * times for text, times in rows), encoding="utf-8")
        self.assertEqual(self.perplexity(table, "--weight", "times"), self.perplexity(copies))
