"""Language models on real text, against KenLM."""

import tempfile
import unittest
from pathlib import Path

from workbench import DATA, PEERS, kenlm_lines, output_of, query_summary, tallygram, unpacked


def entries(arpa: str) -> dict[str, list[str]]:
    """Each n-gram's fields: its log probability, its words and perhaps its backoff."""
    lines = (line.split("\t") for line in arpa.split("\n"))
    return {fields[1]: fields for fields in lines if len(fields) > 1}


class LanguageModels(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def prepared(self, name: str, split: str) -> Path:
        path = self.folder / f"{split}.txt"
        path.write_text(kenlm_lines(unpacked(f"lm/{name}/{split}.txt")), encoding="utf-8")
        return path

    def assert_same_entries(self, our_arpa: str, their_arpa: str) -> None:
        ours, theirs = entries(our_arpa), entries(their_arpa)
        self.assertEqual(len(ours.keys() ^ theirs.keys()), 0)
        # lmplz's discounts are slightly off, which moves its figures by up to 9e-4.
        gaps = (
            abs(float(a) - float(b))
            for ngram, fields in ours.items()
            for a, b in zip(fields[::2], theirs[ngram][::2], strict=True)
        )
        self.assertLess(max(gaps), 2e-3)

    def test_penn_treebank_perplexity(self) -> None:
        model = self.folder / "ptb.tgm"
        for order, expected in [(3, 148.28), (5, 141.19)]:
            tallygram("lm", "train", DATA / "lm/ptb/train.txt.gz", "--order", order, "-o", model)
            found = tallygram("lm", "eval", model, DATA / "lm/ptb/test.txt.gz")
            self.assertAlmostEqual(found["perplexity"], expected, delta=0.02)
            self.assertEqual(found["tokens"], 82_430)

    def test_lmplz_estimates_and_query_scores_alike(self) -> None:
        arpa = self.folder / "ours.arpa"
        for name in ("ptb", "wikitext2"):
            train, test = self.prepared(name, "train"), self.prepared(name, "test")
            for order in (2, 3, 4, 5):
                with self.subTest(name=name, order=order):
                    tallygram("lm", "train", train, "--order", order, "-o", arpa)
                    theirs = output_of(PEERS / "lmplz", "-o", order, "-S", "300M", stdin=train)
                    self.assert_same_entries(arpa.read_text(encoding="utf-8"), theirs)
                    found = tallygram("lm", "eval", arpa, test)
                    summary = output_of(PEERS / "query", "-v", "summary", arpa, stdin=test)
                    for figure, expected in query_summary(summary).items():
                        self.assertAlmostEqual(found[figure], expected, delta=1e-3)
