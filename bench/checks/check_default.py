"""The accuracy that the manual promises. Nothing may be tuned on these test sets."""

import statistics
import unittest

from harness.peers import SETS
from speed.accuracy import ours, out_of_scope_auroc


@unittest.skipUnless(len(SETS) == 12, "the data folder lacks some of the twelve sets")
class Accuracy(unittest.TestCase):
    def test_the_default_classifier(self) -> None:
        results = [ours(name) for name in SETS]
        self.assertGreaterEqual(statistics.mean(found["merit"] for found in results), 87.3)
        errors = [found["calibration_error"] for found in results if "confusion" in found]
        self.assertLessEqual(statistics.mean(errors), 0.03)
        self.assertLessEqual(max(found["bytes"] for found in results), 60e6)

    def test_out_of_scope_queries_get_low_probabilities(self) -> None:
        self.assertGreaterEqual(out_of_scope_auroc(), 0.94)

    def test_a_small_model(self) -> None:
        # The seed alone moves one model's accuracy by half a point.
        results = [ours("imdb", "--max-size", "1M", "--seed", seed) for seed in range(3)]
        self.assertLessEqual(max(found["bytes"] for found in results), 1 << 20)
        self.assertGreaterEqual(statistics.mean(found["merit"] for found in results), 90.4)

    def test_a_character_model_for_each_language(self) -> None:
        found = ours("langid-lingua", "--method", "lm", "--tokenizer", "chars", "--order", 4)
        self.assertGreaterEqual(found["merit"], 97.8)
