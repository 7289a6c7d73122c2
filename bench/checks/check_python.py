"""The drop-in modules, against the packages that they stand in for."""

import unittest

import fasttext
import kenlm
import numpy as np

from harness.workbench import PEERS, labelled, unpacked
from speed.package import decoded, decoder_model
from tallygram import compat


class DropIns(unittest.TestCase):
    def test_kenlm_and_pyctcdecode(self) -> None:
        path = decoder_model()
        ours, theirs = compat.kenlm.Model(str(path)), kenlm.Model(str(path))
        for line in unpacked("lm/wikitext2/test.txt").read_text("utf-8").split("\n")[:200]:
            for bos, eos in [(True, True), (False, False)]:
                self.assertEqual(
                    list(ours.full_scores(line, bos, eos)), list(theirs.full_scores(line, bos, eos))
                )
            self.assertAlmostEqual(ours.perplexity(line) / theirs.perplexity(line), 1, 4)
        self.assertEqual(
            decoded("tallygram", path, 8)["transcripts"], decoded("kenlm", path, 8)["transcripts"]
        )

    def test_fasttext(self) -> None:
        path = str(PEERS.parent / "lid.176.ftz")
        ours, theirs = compat.fasttext.load_model(path), fasttext.FastText._FastText(path)
        self.assertEqual(ours.labels, theirs.labels)
        for text in labelled("imdb", "test")[0][:300] + ["", "wer weiß", "ça va", "我"]:
            for keywords in ({}, {"k": -1}, {"k": 5, "threshold": 0.002}):
                found, expected = (
                    dict(zip(*model.predict(text[:80], **keywords), strict=True)) for model in (ours, theirs)
                )
                self.assertEqual(found.keys(), expected.keys())
                np.testing.assert_allclose(
                    [found[label] for label in expected], list(expected.values()), atol=2e-6
                )
