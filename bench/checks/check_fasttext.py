"""Models that the real fastText trained, against its own predictions."""

import tempfile
import unittest
from pathlib import Path

import fasttext

from harness.workbench import DATA, PEERS, labelled, output_of, tallygram_rows

MODELS = [
    ("-loss softmax", ""),
    ("-loss hs -wordNgrams 3", "-qnorm"),
    ("-loss ova -wordNgrams 2 -minn 2 -maxn 5", "-cutoff 3000 -retrain -dsub 4"),
    ("-loss ns -minn 1 -maxn 2", ""),
    ("-loss softmax -minn 3 -maxn 3", "-cutoff 1000 -qnorm -qout"),
]


@unittest.skipUnless((DATA / "classify/langid-lingua").is_dir(), "the data folder lacks langid-lingua")
class FastTextFiles(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        texts, self.labels = labelled("langid-lingua", "test")
        self.texts = [text.replace("\n", " ") for text in texts]

    def assert_same_predictions(self, model: Path, texts: list[str]) -> None:
        texts = [*texts, "", "a </s> b", "__label__x und\tder"]
        (self.folder / "test.txt").write_text("".join(text + "\n" for text in texts), "utf-8")
        peer = fasttext.FastText._FastText(str(model))
        for text, row in zip(texts, tallygram_rows("predict", model, self.folder / "test.txt"), strict=True):
            labels, probabilities = peer.predict(text, k=-1)
            own = probabilities[labels.index("__label__" + row["label"])]
            self.assertAlmostEqual(own, probabilities[0], delta=1e-6, msg=text)
            # With ova and ns, rounding can move a score across a step of fastText's table.
            if abs(row["probability"] - own) > 2e-4:
                self.stepped += 1
                self.assertAlmostEqual(row["probability"], own, delta=0.008, msg=text)

    def test_every_loss_dense_and_quantised(self) -> None:
        train, model = self.folder / "train.txt", self.folder / "model"
        # Quantising the output needs 256 labels.
        rows = [
            f"__label__{label}{len(text) % 4} {text}\n"
            for text, label in zip(self.texts, self.labels, strict=True)
        ]
        train.write_text("".join(sorted(rows[::4], key=lambda row: row[::-1])), "utf-8")
        for flags, quantising in MODELS:
            with self.subTest(flags=flags):
                self.stepped = 0
                common = [
                    "-input",
                    str(train),
                    "-output",
                    str(model),
                    "-verbose",
                    "0",
                    "-thread",
                    "1",
                ]
                output_of(
                    "fasttext",
                    "supervised",
                    *common,
                    *f"{flags} -dim 10 -bucket 20000 -epoch 10 -lr 1 -minCount 2".split(),
                )
                self.assert_same_predictions(model.with_suffix(".bin"), self.texts[::14])
                if quantising:
                    output_of("fasttext", "quantize", *common, *quantising.split(), "-epoch", "1")
                    self.assert_same_predictions(model.with_suffix(".ftz"), self.texts[::14])
                self.assertLessEqual(self.stepped, 2 if "ova" in flags or "ns" in flags else 0)

    def test_the_published_language_identifier(self) -> None:
        self.stepped = 0
        self.assert_same_predictions(PEERS.parent / "lid.176.ftz", self.texts)
        self.assertEqual(self.stepped, 0)
