"""Language models of a given size, on real text."""

import unittest

from speed import sizes

#: The best test perplexities of cut-offs, of pruning by entropy, and of Siivola and others' method.
BEST_KNOWN = [153.2, 163.8, 186.2, 237.3]


class Sizes(unittest.TestCase):
    def test_penn_treebank_at_four_sizes(self) -> None:
        for size, best in zip(sizes.PTB_SIZES.values(), BEST_KNOWN, strict=True):
            found = sizes.ptb_perplexity(*sizes.ptb_training(3), "--max-ngrams", size)
            self.assertLess(found, 1.005 * best, size)
