"""What the manual promises of a classifier in service. Nothing may be tuned on these test sets."""

import random
import unittest

from harness.peers import SETS
from harness.trained import trained
from harness.workbench import labelled
from speed.service import drift_note, memory_in_service, several_labels, strangers_turned_away

#: The sets whose test rows were drawn at random from all rows.
RANDOM_SPLITS = ("sms-spam", "zh-shopping-category", "langid-lingua")


@unittest.skipUnless(len(SETS) == 12, "the data folder lacks some of the twelve sets")
class Service(unittest.TestCase):
    def test_a_none_label_turns_strangers_away(self) -> None:
        self.assertGreaterEqual(strangers_turned_away(has_none_label=True), 0.9)

    def test_the_probabilities_of_several_labels(self) -> None:
        # The micro-F1 is that of a straight line and one cut-off for all labels.
        for name, least_f1 in [("reuters", 0.878), ("cooking", 0.581)]:
            found = several_labels(name)
            self.assertLessEqual(found["calibration_error_of_labels"], 0.05, name)
            self.assertLessEqual(found["calibration_error"], 0.05, name)
            self.assertGreaterEqual(found["micro"]["f1"], least_f1, name)

    def test_other_texts_get_a_note(self) -> None:
        model = trained("banking77").model
        usual, _ = labelled("banking77", "test")
        other, _ = labelled("sms-spam", "test")
        self.assertIsNone(drift_note(model, usual))
        self.assertIsNotNone(drift_note(model, other))
        self.assertIsNotNone(drift_note(model, other + random.Random(0).sample(usual, len(other))))

    def test_the_same_texts_get_none_in_a_batch_of_any_size(self) -> None:
        draw = random.Random(0)
        for name in RANDOM_SPLITS:
            model = trained(name).model
            texts, _ = labelled(name, "test")
            self.assertIsNone(drift_note(model, texts), name)
            for size in (20, 50, 200) * 10:
                self.assertIsNone(drift_note(model, draw.sample(texts, size)), name)

    def test_memory_is_flat_on_a_pipe(self) -> None:
        warm, last = memory_in_service(trained("sms-spam").model, labelled("sms-spam", "test")[0])
        self.assertLess(last - warm, 2 << 20)
