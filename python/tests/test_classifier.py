import json

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn.base import clone, is_classifier
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import tallygram
from tallygram import Classifier, DataError

CHINA = [
    "Chinese Beijing Chinese",
    "Chinese Chinese Shanghai",
    "Chinese Macao",
    "Tokyo Japan Chinese",
]
TEST = "Chinese Chinese Chinese Tokyo Japan"
CONTAINERS = [
    list,
    tuple,
    iter,
    lambda texts: np.array(texts, object),
    lambda texts: np.array(texts, object)[:, None],
    lambda texts: pd.Series(texts, index=range(len(texts), 0, -1), dtype=object),
    lambda texts: pd.Series(texts, dtype="string[pyarrow]"),
    lambda texts: pd.Series(texts, dtype="category"),
    lambda texts: pd.DataFrame({"body": texts}),
    pl.Series,
    lambda texts: pl.DataFrame({"body": texts}),
    lambda texts: pa.array(["skipped", *texts])[1:],
    lambda texts: pa.array(texts).dictionary_encode(),
    lambda texts: pa.chunked_array([texts[:1], texts[1:]], pa.string_view()),
]


def bayes(**keywords):
    return Classifier("multinomial", **keywords)


@pytest.mark.parametrize("container", CONTAINERS)
def test_any_container_gives_the_textbook_posterior(container):
    model = bayes().fit(container(CHINA), pd.Series(list("cccj"), index=[3, 2, 1, 0]))
    assert model.predict_proba(container([TEST, ""])) == pytest.approx(
        np.array([[0.68976, 0.31024], [0.75, 0.25]]), abs=1e-5
    )
    with pytest.raises(DataError, match="position 2"):
        model.predict(container(["a", "b", None]))


def test_mistakes_are_named():
    for texts, labels, message in [
        (["a", float("nan")], "xy", "one str"),
        (["a", float("nan")], ["x", "y"], "position 1 is nan"),
        (["a", "b"], ["x", None], "label at position 1"),
        (["a", "b"], ["x"], "2 texts and 1 labels"),
        (["a", "b"], ["x", 1], "several types"),
        ("data.csv", ["x"], "pathlib.Path"),
    ]:
        with pytest.raises(DataError, match=message):
            bayes().fit(texts, labels)
    for keywords in [
        {"alpha": "big"},
        {"ngrams": "1-2-3"},
        {"balance": "fair"},
        {"max_size": "huge"},
    ]:
        with pytest.raises(tallygram.SettingError, match=next(iter(keywords))):
            bayes(**keywords).fit(["a", "b"], [0, 1])
    with pytest.raises(tallygram.NotFittedError):
        bayes().predict(["a"])
    with pytest.warns(tallygram.TallygramWarning, match="missing text") as caught:
        bayes().fit(["a", "b", " "], [0, 1, 1])
    assert caught[0].filename == __file__


@pytest.mark.parametrize(
    "labels",
    [
        [10, 2],
        [True, False],
        [2.5, 1.0],
        ["b", "a"],
        ["1.0", "1"],
        ["[]", " x"],
        np.array([7, 3], np.uint8),
    ],
)
def test_labels_keep_their_type_through_a_file(labels, tmp_path):
    bayes().fit(["first", "second"], labels).save(tmp_path / "m.tgm")
    model, labels = tallygram.load(tmp_path / "m.tgm"), np.array(labels).tolist()
    assert json.dumps([model.classes_.tolist(), model.predict(["first", "second"]).tolist()]) == json.dumps(
        [sorted(labels), labels]
    )
    assert model.explain("first").classes[0].label == labels[0]
    assert model.get_params()["method"] == "multinomial"


def test_multi_label_targets_come_back_in_their_form():
    texts = ["red round", "red", "round", "plain"] * 3
    model = bayes().fit(texts, [["r", "o"], {"r"}, ("o",), []] * 3)
    assert [sorted(row) for row in model.predict(texts[:4])] == [["o", "r"], ["r"], ["o"], []]
    matrix = np.array([[1, 0, 1], [1, 0, 0], [0, 0, 1], [0, 0, 0]] * 3)
    model = bayes().fit(texts, matrix)
    assert (model.predict(texts) == matrix).all() and model.score(texts, matrix) == 1
    assert model.predict_proba(texts).shape == (12, 3)
    assert tallygram.evaluate(matrix, model.predict(texts)).micro.f1 == 1


def test_weights_and_partial_fits_are_exact(saved):
    labels = [0, 0, 0, 1]
    weighted = bayes().fit(CHINA, labels, sample_weight=np.array([1, 1, 1, 3]))
    assert weighted.predict_proba([TEST]) == pytest.approx(
        bayes().fit(CHINA + CHINA[3:] * 2, labels + [1, 1]).predict_proba([TEST])
    )
    with pytest.warns(tallygram.TallygramWarning):
        model = bayes().partial_fit(CHINA[:2], labels[:2], classes=[0, 1])
    assert model.predict_proba([TEST]).tolist() == [[1, 0]]
    assert saved(model.partial_fit(CHINA[2:], labels[2:])) == saved(bayes().fit(CHINA, labels))
    with pytest.raises(tallygram.SettingError, match="count-based"):
        Classifier().partial_fit(CHINA, labels)


def test_it_works_inside_scikit_learn(tickets):
    texts, labels = tickets
    model = Classifier(ngrams=(1, 2), dictionary={"money": ["refund"]})
    assert is_classifier(model) and clone(model).get_params() == model.get_params()
    pipeline = make_pipeline(FunctionTransformer(lambda rows: [row.upper() for row in rows]), model)
    assert cross_val_score(pipeline, texts, labels, cv=3).min() > 0.5
    assert (
        cross_val_score(bayes(), texts, [label == "billing" for label in labels], scoring="roc_auc").mean()
        > 0.7
    )
    search = GridSearchCV(bayes(), {"alpha": [0.3, 1000]}, scoring="neg_log_loss", cv=3).fit(texts, labels)
    assert (
        search.best_params_["alpha"] in (0.3, 1000)
        and np.isfinite(search.cv_results_["mean_test_score"]).all()
    )


def test_files_and_the_command_agree(examples, tickets, saved, command, tmp_path):
    command("train", examples / "tickets-train.csv", "-o", tmp_path / "m.tgm")
    model = Classifier().fit(*tickets)
    assert (
        saved(model)
        == saved(Classifier().fit(examples / "tickets-train.csv"))
        == (tmp_path / "m.tgm").read_bytes()
    )
    lines = command("predict", tmp_path / "m.tgm", examples / "tickets-test.csv").splitlines()
    assert model.predict(examples / "tickets-test.csv").tolist() == [line.split("\t")[0] for line in lines]
    assert (model.predict(tickets[0] * 20) == np.tile(model.predict(tickets[0]), 20)).all()
    assert model.set_params(min_probability=0.5).predict(["ᚠ", tickets[0][0]]).tolist() == [
        None,
        tickets[1][0],
    ]


@pytest.mark.parametrize("kind", [pd.DataFrame, pl.DataFrame, pa.table])
def test_a_frame_brings_further_columns(kind):
    frame = kind({"Body": ["hi", "hi", "hi"], "sender": ["ann", "bot", None], "sent": [200.0, 1.0, 210.0]})
    model = bayes(text="body", category="sender", number="sent").fit(frame, [0, 1, 0])
    assert model.predict(frame).tolist() == [0, 1, 0]
    assert model.explain("hi", columns={"sender": "bot", "sent": 1}).classes[0].label == 1


def test_results_draw_themselves_and_keep_text_as_text():
    evaluation = tallygram.evaluate(["<a>", "<a>", "b", "b"], ["<a>", "b", "b", "b"])
    assert evaluation.confusion.rows == [[1, 1], [0, 2]] and evaluation.labels["b"]["f1"] == 0.8
    explanation = bayes(tokenizer="whitespace").fit(["<a> x", "y"], ["<a>", "b"]).explain("<a> x")
    best = explanation.classes[0]
    assert best.score == pytest.approx(best.prior + sum(part.share for part in best.features))
    for page in (evaluation._repr_html_(), explanation._repr_html_()):
        assert "<table" in page and "&lt;a&gt;" in page and "<a>" not in page
