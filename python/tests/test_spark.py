"""On real Spark, with executors in processes of their own."""

import os
import shutil
import signal

import pandas as pd
import pytest
from pyspark import TaskContext

import tallygram
from tallygram import Classifier, LanguageModel, spark
from tallygram.spark import _language_model, _parts

pytestmark = pytest.mark.skipif(not shutil.which("java"), reason="Spark needs Java 17")


@pytest.fixture(scope="module")
def frame(session, tickets):
    rows = [(text, label, len(label), len(text) % 3 + 1) for text, label in zip(*tickets, strict=True)]
    return (
        session.createDataFrame(
            [*rows, (None, "billing", 7, 1)], "Text string, label string, number long, weight long"
        )
        .repartition(4)
        .cache()
    )


def failing_once(frame, folder):
    """The same rows, but in every job one task fails half-way at its first attempt."""

    def rows(batches):
        context = TaskContext.get()
        for batch in batches:
            yield batch
            if (context.partitionId(), context.attemptNumber()) == (1, 0):
                (folder / f"failed-{context.stageId()}").touch()
                raise RuntimeError("a planned failure")

    return frame.mapInArrow(rows, frame.schema)


def test_a_language_model_has_the_bytes_of_one_machine(frame, tickets, saved, tmp_path, monkeypatch):
    monkeypatch.setattr(_language_model, "PARTITION_NGRAMS", 4000)
    model = spark.train_language_model(failing_once(frame, tmp_path), order=4, memory="1M")
    assert saved(model) == saved(LanguageModel.train(tickets[0], order=4))
    assert len(list(tmp_path.glob("failed-*"))) >= 2
    (tmp_path / "words").write_text("my order never")
    keywords = {
        "order": 2,
        "no_boundaries": True,
        "smoothing": "katz",
        "vocabulary": tmp_path / "words",
        "case": "lower",
    }
    assert saved(spark.train_language_model(frame, **keywords)) == saved(
        LanguageModel.train(tickets[0], **keywords)
    )


def test_executors_estimate_the_same_bytes_though_tasks_are_killed(
    frame, tickets, saved, tmp_path, monkeypatch
):
    shared, marks = tmp_path / "shared", tmp_path / "marks"
    shared.mkdir()
    marks.mkdir()

    def killed_once(name):
        step = getattr(_parts, name)

        def run(*arguments):
            for batch in step(*arguments):
                if not (marks / name).exists():
                    (marks / name).touch()
                    os.kill(os.getpid(), signal.SIGKILL)
                yield batch

        return run

    received = []
    iterate = type(frame).toLocalIterator

    def recording(self):
        for row in iterate(self):
            received.append(sum(len(cell) if hasattr(cell, "__len__") else 8 for cell in row))
            yield row

    monkeypatch.setattr(_parts, "PART_TOKENS", 1)
    for name in ("write_parts", "estimate_parts"):
        monkeypatch.setattr(_parts, name, killed_once(name))
    monkeypatch.setattr(type(frame), "toLocalIterator", recording)
    model = spark.train_language_model(frame, order=4, prune=[0, 0, 0, 1], shared_dir=shared)
    assert saved(model) == saved(LanguageModel.train(tickets[0], order=4, prune=[0, 0, 0, 1]))
    assert len(list(marks.iterdir())) == 2
    assert not list(shared.iterdir())
    # A word comes with its count, and has two sums with their places. Each order has eight sums more.
    words = model.words()
    assert sum(received) <= sum(map(len, words)) + (8 + 2 * 16) * len(words) + 4 * 8 * 16


def test_a_shared_folder_serves_a_size_and_phrases_too(frame, tickets, saved, tmp_path):
    keywords = {"order": 3, "max_ngrams": 3000, "phrases": ["zorvex plus"]}
    model = spark.train_language_model(frame, shared_dir=tmp_path, **keywords)
    assert "zorvex" in model
    assert saved(model) == saved(LanguageModel.train(tickets[0], **keywords))
    with pytest.raises(tallygram.SettingError, match="shared_dir"):
        spark.train_language_model(frame.limit(1), shared_dir=tmp_path / "absent")


def test_a_classifier_has_the_bytes_of_one_machine(frame, tickets, saved, tmp_path):
    texts, labels = tickets
    model = spark.train_classifier(failing_once(frame, tmp_path), ngrams="1-2")
    assert saved(model) == saved(Classifier("multinomial", ngrams="1-2").fit(texts, labels))
    assert list(tmp_path.glob("failed-*"))
    model = spark.train_classifier(
        frame.dropna(), label="number", method="complement", weight="weight", category="label"
    )
    rows = pd.DataFrame({"text": texts, "label": labels})
    assert model.classes_.tolist() == sorted(set(map(len, labels)))
    weights = [len(text) % 3 + 1 for text in texts]
    local = Classifier("complement", text="text", category="label").fit(rows, list(map(len, labels)), weights)
    assert model.predict(rows).tolist() == local.predict(rows).tolist()
    assert (model.predict_proba(rows) == local.predict_proba(rows)).all()
    with pytest.raises(tallygram.SettingError, match="count-based"):
        spark.train_classifier(frame, method="auto")


def test_a_stored_threshold_and_a_none_label_hold(session, saved, tmp_path):
    texts, labels = ["x", "y", "z"], ["a", "b", "other"]
    # Each row has a partition of its own.
    rows = session.createDataFrame(list(zip(texts, labels, strict=True)), "text string, label string")
    rows = rows.repartitionByRange(3, "text")
    model = spark.train_classifier(rows, none_label="other")
    assert saved(model) == saved(Classifier("multinomial", none_label="other").fit(texts, labels))
    with pytest.raises(tallygram.DataError, match="no row has the label 'Other'"):
        spark.train_classifier(rows, none_label="Other")

    # A word gives its own class 1/2, and twice the word gives it 2/3.
    model.adjust(min_probability=0.6, rename={"a": "first"}).save(tmp_path / "router.tgm")
    new = session.createDataFrame([("x",), ("x x",), ("z z",)], "text string")
    scored = spark.score(spark.score(new, model), tmp_path / "router.tgm").collect()
    assert [row.predicted_label for row in scored] == ["a", "a", None]
    assert [row.predicted_label_2 for row in scored] == [None, "first", None]


def test_scores_are_those_of_one_machine(frame, tickets, tmp_path):
    classifier, model = (
        Classifier(min_probability=0.4).fit(*tickets),
        LanguageModel.train(tickets[0][:99]),
    )
    model.save(tmp_path / "m.bin", "kenlm")
    tagger = Classifier("multinomial").fit(tickets[0], [[len(label), 0] for label in tickets[1]])
    scored = spark.score(spark.score(spark.score(frame, classifier), tmp_path / "m.bin"), tagger)
    rows = spark.score(scored, classifier).collect()
    texts = [row.Text or "" for row in rows]
    assert (
        [row.predicted_label for row in rows]
        == [row.predicted_label_2 for row in rows]
        == classifier.predict(texts).tolist()
    )
    assert [row.perplexity for row in rows] == pytest.approx(model.perplexity_batch(texts))
    assert [row.predicted_labels for row in rows] == tagger.predict(texts)
