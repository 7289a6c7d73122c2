"""Texts and labels in the forms that Python's libraries give them."""

import json
import pickle
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from sklearn.utils.multiclass import type_of_target

import tallygram
from tallygram import Classifier, DataError, LanguageModel

TEXTS = ["red round", "red", "round", "plain"] * 3
MATRIX = [[1, 1], [1, 0], [0, 1], [0, 0]] * 3
HALF = "a \ud83d"


def bayes(**keywords):
    return Classifier("multinomial", **keywords)


def unchecked(cells, string_type):
    bytes_type = {"string": pa.binary(), "large_string": pa.large_binary(), "string_view": pa.binary_view()}
    return pa.array(cells, bytes_type[string_type]).view(getattr(pa, string_type)())


@pytest.mark.parametrize("string_type", ["string", "large_string", "string_view"])
@pytest.mark.parametrize("bad", [[b"caf\xe9"], [b"a long text that is cut \xc3", b"\xa9"]])
def test_invalid_utf8_in_arrow_is_named(string_type, bad):
    texts = pa.chunked_array([unchecked([b"a"], string_type), unchecked([b"b", *bad], string_type)])
    labels = ["x"] * len(texts)
    model = LanguageModel.train(["a b"], 2)
    for call in (
        lambda: model.score_batch(texts),
        lambda: LanguageModel.train(texts),
        lambda: bayes().fit(texts, labels),
        lambda: bayes().fit(labels, texts),
        lambda: bayes().fit(pa.table({"text": texts, "other": labels}), labels),
    ):
        with pytest.raises(DataError, match="position 2 is not valid UTF-8"):
            call()
    assert model.score_batch(texts[:2]).tolist() == model.score_batch(["a", "b"]).tolist()


def test_invalid_utf8_in_pandas_is_named():
    texts = pd.Series(pd.arrays.ArrowExtensionArray(unchecked([b"a", b"\xff"], "large_string")))
    for rows in (texts, texts.astype("string[pyarrow]"), pd.DataFrame({"text": texts, "other": [1, 2]})):
        with pytest.raises(DataError, match="position 1 is not valid UTF-8"):
            bayes().fit(rows, ["x", "y"])


def test_broken_arrow_arrays_are_refused():
    model = LanguageModel.train(["a b"], 2)
    offsets = pa.py_buffer(np.array([0, 2**30, 2], np.int32))
    with pytest.raises(DataError, match="cannot be read"):
        model.score_batch(pa.Array.from_buffers(pa.string(), 2, [None, offsets, pa.py_buffer(b"ab")]))

    class GivesTheSameCapsules:
        capsules = pa.array(["a"]).__arrow_c_array__()

        def __arrow_c_array__(self):
            return self.capsules

    assert len(model.score_batch(GivesTheSameCapsules())) == 1
    with pytest.raises(DataError, match="used up"):
        model.score_batch(GivesTheSameCapsules())


def test_a_list_that_holds_itself_is_refused():
    endless = []
    endless.append(endless)
    frame = pd.DataFrame({"text": ["a"], "kind": pd.Series([None], dtype=object)})
    frame["kind"] = pd.Series({0: [endless]}, dtype=object)
    with pytest.raises(DataError, match="nested"):
        bayes(category="kind").fit(frame, ["x"])


def test_a_lone_surrogate_is_a_data_error_everywhere():
    model = LanguageModel.train(["a b"], 2)
    classifier = bayes().fit(["a", "b"], ["x", "y"])
    for call in (
        lambda: model.score(HALF),
        lambda: model.explain(HALF),
        lambda: model.next_words(HALF),
        lambda: model.generate(HALF),
        lambda: model.perplexity(HALF),
        lambda: classifier.explain(HALF),
        lambda: classifier.explain("a", columns={"kind": HALF}),
        lambda: bayes().fit(["a", "b"], ["x", HALF]),
        lambda: bayes().fit(["a", "b"], [["x"], [HALF]]),
        lambda: tallygram.evaluate(["x"], [HALF]),
    ):
        with pytest.raises(DataError, match="lone surrogate"):
            call()


@pytest.mark.parametrize(
    "y",
    [
        MATRIX,
        tuple(map(tuple, MATRIX)),
        list(np.array(MATRIX, bool)),
        np.array(MATRIX, float).tolist(),
        2 * np.array(MATRIX) - 1,
        (np.array(MATRIX) + 1).tolist(),
        pd.DataFrame(MATRIX),
        pd.DataFrame(MATRIX, dtype="Int64"),
    ],
)
def test_an_indicator_matrix_is_what_scikit_learn_calls_one(y, tmp_path):
    assert type_of_target(y) == "multilabel-indicator"
    bayes().fit(TEXTS, y).save(tmp_path / "m.tgm")
    model = tallygram.load(tmp_path / "m.tgm")
    assert model.predict(TEXTS).tolist() == np.asarray(y).tolist()
    assert model.score(TEXTS, y) == tallygram.evaluate(y, model.predict(TEXTS)).accuracy == 1


def test_a_frames_column_names_are_the_labels(tmp_path):
    y = pd.DataFrame(MATRIX, columns=["red", "circle"])
    bayes().fit(TEXTS, y).save(tmp_path / "m.tgm")
    model = tallygram.load(tmp_path / "m.tgm")
    assert model.classes_.tolist() == ["red", "circle"] and model.predict(TEXTS).tolist() == MATRIX
    assert model.score(TEXTS, MATRIX) == model.score(TEXTS, y[["circle", "red"]]) == 1
    for pair in ((y, MATRIX), (MATRIX, y)):
        evaluation = tallygram.evaluate(*pair)
        assert evaluation.accuracy == 1 and set(evaluation.labels) == {"red", "circle"}
    assert model.partial_fit(TEXTS, MATRIX).predict(TEXTS).tolist() == MATRIX
    # Release 0.1.0 fails on any other field there.
    assert set(json.loads(model._typing.remark())["python"]) == {
        "kind",
        "is_quoted",
        "is_indicator",
        "unseen",
    }


def test_a_few_sets_of_labels_are_not_taken_for_a_matrix():
    model = bayes().fit(TEXTS, [[0, 1], [0], [1], []] * 3)
    assert model.score(["red round"], [[0, 1]]) == 1
    assert model.partial_fit(["red round"], [[0, 1]]).predict(["red"]) == [[0]]
    assert model.partial_fit(["plain"], [[]]).predict(["red"]) == [[0]]
    assert tallygram.evaluate([[0, 1], [1]], [[0, 1], [0, 1]]).accuracy == 0.5
    assert tallygram.evaluate([[0, 1], [0, 1]], [[0, 1], [1]]).accuracy == 0.5


def test_numpy_scalars_in_an_object_column_are_their_values(saved):
    def fitted(text, kind, size):
        frame = pd.DataFrame({"text": text, "kind": kind, "size": size}, dtype=object)
        return saved(bayes(category="kind", number="size").fit(frame, ["x", "y", "y"]))

    assert fitted(
        [np.str_("a"), np.int8(7), b"caf\xc3\xa9"],
        [np.int64(3), np.True_, np.datetime64("NaT", "s")],
        [np.float32(1.5), np.uint8(200), np.float64("nan")],
    ) == fitted(["a", 7, "café"], [3, True, None], [1.5, 200, None])


def test_decimal_labels_are_numbers_and_a_missing_weight_is_named():
    assert repr(bayes().fit(["a", "b"], [Decimal(10), Decimal(2)]).classes_.tolist()) == "[2, 10]"
    assert bayes().fit(["a", "b"], [Decimal("1.5"), Decimal("2.0")]).classes_.tolist() == [1.5, 2.0]
    with pytest.raises(DataError, match="weight at position 1"):
        bayes().fit(["a", "b"], [0, 1], sample_weight=[1, None])


@pytest.mark.parametrize("labels", [[2, 10, 100], [-1, -2, 0], [10.5, 9.5, 11.0], ["b", "a", "c"]])
def test_a_tie_goes_to_the_argmax(labels):
    model = bayes().fit(["a", "b", "c"], labels)
    texts = ["unknown", "a b", "b c", "a c", "a b c"]
    expected = [min(labels), min(labels[:2]), min(labels[1:]), min(labels[::2]), min(labels)]
    assert model.predict(texts).tolist() == expected
    assert model.classes_[model.predict_proba(texts).argmax(axis=1)].tolist() == expected
    assert model.explain("a b").classes[0].label == expected[1]


@pytest.mark.parametrize("missing", [None, np.nan, pd.NA])
def test_an_abstention_counts_as_wrong(missing):
    evaluation = tallygram.evaluate(["a", "a", "b", "b"], ["a", missing, "b", "a"])
    assert (evaluation.accuracy, evaluation.confusion.rows) == (0.5, [[1, 0], [1, 1]])
    assert (evaluation.labels["a"].recall, evaluation.labels["a"].precision) == (0.5, 0.5)
    assert tallygram.evaluate([1, 2], [missing, missing]).accuracy == 0


def test_our_own_abstentions_can_be_evaluated():
    model = pickle.loads(pickle.dumps(bayes(min_probability=0.6).fit(["a", "b"], [1, 2])))
    assert tallygram.evaluate([1, 2], model.predict(["a", "unknown"])).accuracy == 0.5


@pytest.mark.parametrize(
    ("settings", "folds"),
    [
        ({}, True),
        ({"method": "svm", "case": "keep"}, True),
        ({"tokenizer": "words"}, False),
        ({"method": "multinomial"}, False),
        ({"method": "multinomial", "tokenizer": "folded"}, True),
    ],
)
def test_the_default_tokenizer_depends_on_the_method(settings, folds):
    model = Classifier(**settings).fit(["I can't pay", "my parcel is late"], ["billing", "delivery"])
    clean, typeset = model.predict_proba(["can't pay", "can\u2019t \uff50a\u00ady"]).tolist()
    assert (clean == typeset) == folds
