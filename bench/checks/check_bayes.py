"""Naive Bayes and the metrics on real text, against scikit-learn."""

import tempfile
import unittest
from pathlib import Path
from typing import Any

import numpy as np
from sklearn import metrics
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import BernoulliNB, ComplementNB, MultinomialNB

from harness.words import words
from harness.workbench import DATA, labelled, tallygram, tallygram_rows


def posteriors(model: Path, test: Path, classes: list[str]) -> Any:
    rows = tallygram_rows("predict", model, test, "--top", len(classes))
    by_label = ({top["label"]: top["probability"] for top in row["top"]} for row in rows)
    return np.array([[row[label] for label in classes] for row in by_label])


class NaiveBayes(unittest.TestCase):
    def assert_same_metrics(self, found: Any, truth: list[str], predicted: list[str]) -> None:
        labels, names = found["confusion"]["labels"], ("precision", "recall", "f1", "support")
        matrix = metrics.confusion_matrix(truth, predicted, labels=labels)
        self.assertEqual(found["confusion"]["rows"], matrix.tolist())
        self.assertAlmostEqual(found["accuracy"], metrics.accuracy_score(truth, predicted), 12)
        figures = metrics.precision_recall_fscore_support(truth, predicted, labels=labels, zero_division=0)
        ours = [[found["labels"][label][name] for label in labels] for name in names]
        np.testing.assert_allclose(ours, figures, atol=1e-12)
        for average in ("micro", "macro"):
            figures = metrics.precision_recall_fscore_support(
                truth, predicted, average=average, zero_division=0
            )
            ours = [found[average][name] for name in names[:3]]
            np.testing.assert_allclose(ours, figures[:3], atol=1e-12)

    def test_posteriors_and_metrics(self) -> None:
        model = Path(self.enterContext(tempfile.TemporaryDirectory())) / "model.tgm"
        for name in ("20newsgroups", "imdb"):
            with self.subTest(name=name):
                train, test = (DATA / f"classify/{name}/{s}.jsonl.gz" for s in ("train", "test"))
                (texts, labels), (test_texts, truth) = (
                    labelled(name, "train"),
                    labelled(name, "test"),
                )
                vectorizer = CountVectorizer(analyzer=words)
                counts, test_counts = (
                    vectorizer.fit_transform(texts),
                    vectorizer.transform(test_texts),
                )
                peer = MultinomialNB().fit(counts, labels)
                tallygram("train", train, "--method", "multinomial", "-o", model)
                ours = posteriors(model, test, list(peer.classes_))
                np.testing.assert_allclose(ours, peer.predict_proba(test_counts), atol=1e-4, rtol=0)
                found = tallygram("eval", model, test)
                self.assert_same_metrics(found, truth, peer.predict(test_counts))
                known = test_counts.getnnz(axis=1) > 0
                for method, variant in [("complement", ComplementNB), ("bernoulli", BernoulliNB)]:
                    tallygram("train", train, "--method", method, "-o", model)
                    ours = posteriors(model, test, list(peer.classes_))
                    theirs = variant().fit(counts, labels).predict_proba(test_counts)
                    np.testing.assert_allclose(ours[known], theirs[known], atol=1e-4, rtol=0)
