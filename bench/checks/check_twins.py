"""`cv` sees through templates, and takes few ordinary texts for twins."""

import unittest

from data.templates import STYLES
from speed.twins import ORDINARY, mean_estimates, share_of_new_texts


class Twins(unittest.TestCase):
    def test_accuracy_on_new_texts_is_that_on_unseen_templates(self) -> None:
        for style in STYLES:
            with self.subTest(style.name):
                found = mean_estimates(style, "multinomial")
                self.assertGreater(found.plain, found.on_unseen_templates + 10)
                self.assertLess(found.on_new_texts, found.on_unseen_templates + 5)
                # Where a few templates make most rows, the luck of those few may make the figure too low.
                if not style.is_skewed:
                    self.assertGreater(found.on_new_texts, found.on_unseen_templates - 5)

    def test_most_ordinary_texts_have_no_twin(self) -> None:
        for name in ORDINARY:
            with self.subTest(name):
                self.assertGreater(share_of_new_texts(name), 0.8)
