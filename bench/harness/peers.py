"""The peers' classifiers, set up as an expert would, and the figure that they are compared by."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import ComplementNB, MultinomialNB
from sklearn.preprocessing import MultiLabelBinarizer, normalize
from sklearn.svm import LinearSVC

from harness.words import words
from harness.workbench import DATA, WORK, Argument, labelled, output_of

NAMES = "20newsgroups imdb sst2 tweeteval-emotion sms-spam trec6 banking77 clinc150"
NAMES += " zh-shopping-category langid-lingua reuters cooking"
SETS = [name for name in NAMES.split() if (DATA / "classify" / name).is_dir()]
FASTTEXT_MODEL = WORK / "fasttext.bin"


class Task:
    def __init__(self, name: str) -> None:
        self.name = name
        self.texts, self.labels = labelled(name, "train")
        self.test_texts, self.truth = labelled(name, "test")
        self.is_multi = isinstance(self.labels[0], list)
        self.classes = sorted({label for row in self.as_lists(self.labels) for label in row})

    def as_lists(self, labels: list[Any]) -> list[list[str]]:
        return labels if self.is_multi else [[label] for label in labels]

    def merit(self, scores: Any) -> float:
        """Accuracy; for multi-label sets, micro-F1 at the cut-off that is best on the test set."""
        truth = self.as_lists(self.truth)
        hits = np.array([[label in row for label in self.classes] for row in truth])
        if not self.is_multi:
            return float(hits[np.arange(len(hits)), scores.argmax(axis=1)].mean())
        right = hits.ravel()[np.argsort(-scores.ravel(), kind="stable")].cumsum()
        return float((2 * right / (np.arange(1, hits.size + 1) + sum(map(len, truth)))).max())

    def scikit_learn(self, model: Any, train: Any, test: Any) -> float:
        targets = self.labels
        if self.is_multi:
            model = OneVsRestClassifier(model)
            targets = MultiLabelBinarizer(classes=self.classes).fit_transform(targets)
        model.fit(train, targets)
        scores = (model.decision_function if hasattr(model, "decision_function") else model.predict_proba)(
            test
        )
        return self.merit(np.c_[-scores, scores] if scores.ndim == 1 else scores)

    def vectors(self, vectorizer: Any) -> tuple[Any, Any]:
        return vectorizer.fit_transform(self.texts), vectorizer.transform(self.test_texts)

    def naive_bayes(self) -> float:
        return self.scikit_learn(MultinomialNB(), *self.vectors(CountVectorizer()))

    def tuned_scikit_learn(self) -> Iterator[float]:
        phrases = self.vectors(
            TfidfVectorizer(tokenizer=words, token_pattern=None, ngram_range=(1, 2), sublinear_tf=True)
        )
        characters = self.vectors(
            TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), min_df=2, sublinear_tf=True)
        )
        both = [
            normalize(sparse.hstack(pair, format="csr")) for pair in zip(phrases, characters, strict=True)
        ]
        yield self.scikit_learn(LinearSVC(), *phrases)
        yield self.scikit_learn(LinearSVC(), *both)
        if not self.is_multi:
            yield self.scikit_learn(ComplementNB(alpha=0.3), *phrases)
            yield self.scikit_learn(MultinomialNB(alpha=0.01), *both)

    def fasttext_file(self, split: str) -> Path:
        """A split in fastText's format, lower-cased and with its punctuation split off."""
        texts = self.texts if split == "train" else self.test_texts
        numbers = {label: number for number, label in enumerate(self.classes)}
        tags = [[f"__label__{numbers[label]}" for label in row] for row in self.as_lists(self.labels)]
        lines = [
            " ".join((tags[row] if split == "train" else []) + words(text)) + "\n"
            for row, text in enumerate(texts)
        ]
        if split == "train":  # fastText never shuffles, and some sets are sorted by class.
            np.random.default_rng(0).shuffle(lines)
        path = WORK / f"fasttext-{split}.txt"
        path.write_text("".join(lines), encoding="utf-8")
        return path

    def fasttext_training(self) -> list[Argument]:
        flags = "-minn 2 -maxn 4 -dim 16" if self.name.startswith("langid") else "-wordNgrams 2"
        flags += f" -epoch 25 -lr 0.5 -thread {os.cpu_count()} -verbose 0" + " -loss ova" * self.is_multi
        files: list[Argument] = [
            "-input",
            self.fasttext_file("train"),
            "-output",
            FASTTEXT_MODEL.with_suffix(""),
        ]
        return ["fasttext", "supervised", *files, *flags.split()]

    def fasttext(self) -> float:
        output_of(*self.fasttext_training())
        lines = output_of("fasttext", "predict-prob", FASTTEXT_MODEL, self.fasttext_file("test"), 20)
        scores = np.zeros((len(self.truth), len(self.classes)))
        for row, line in zip(scores, lines.splitlines(), strict=True):
            fields = line.replace("__label__", "").split()
            row[[int(label) for label in fields[::2]]] = [float(value) for value in fields[1::2]]
        return self.merit(scores)
