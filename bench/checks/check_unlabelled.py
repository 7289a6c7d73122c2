"""What unlabelled rows gain, on one draw of three sets. `bench/run DATA unlabelled` has all of them."""

import functools
import statistics
import unittest

from harness.few_labels import SEEDS, Split
from speed.unlabelled import evaluate


@functools.cache
def gain_and_calibration_error(name: str) -> tuple[float, float]:
    split = Split(name, SEEDS[0])
    labelled_only, _ = evaluate(split)
    with_unlabelled, error = evaluate(split, "--unlabelled", split.pool_file)
    return with_unlabelled - labelled_only, error


class Unlabelled(unittest.TestCase):
    def test_topics_gain(self) -> None:
        gain, _ = gain_and_calibration_error("banking77")
        self.assertGreaterEqual(gain, 5)

    def test_probabilities_stay_calibrated(self) -> None:
        errors = [gain_and_calibration_error(name)[1] for name in ("banking77", "trec6", "sst2")]
        self.assertLessEqual(statistics.mean(errors), 0.06)

    def test_labels_that_are_not_topics_lose_little(self) -> None:
        for name in ("trec6", "sst2"):
            gain, _ = gain_and_calibration_error(name)
            self.assertGreaterEqual(gain, -3, name)
