"""Spark's frames as they come: with odd names, gaps and several texts."""

import shutil
from decimal import Decimal

import pandas as pd
import pytest

from tallygram import Classifier, DataError, LanguageModel, TallygramWarning, spark
from tallygram.spark import _collecting, _score

pytestmark = pytest.mark.skipif(not shutil.which("java"), reason="Spark needs Java 17")


def bayes(**keywords):
    return Classifier("multinomial", **keywords)


def test_a_model_reads_all_its_columns_whatever_they_are_called(session, saved):
    rows = [
        ("fox", "hi", ("ann",), 1.0, "a"),
        (None, "hen", ("ann",), 1.0, "b"),
        ("hi", "hi", ("bot",), 1.0, "c"),
        ("hi", "hi", ("ann",), 900.0, "d"),
    ] * 2
    schema = "`Sub.ject` string, text string, mail struct<sender: string>, `si``ze` double, label string"
    frame = session.createDataFrame(rows, schema).coalesce(2)
    columns = {"text": ["Sub.ject", "text"], "category": "mail.sender", "number": "si`ze"}
    table = pd.DataFrame(rows, columns=["Sub.ject", "text", "mail.sender", "si`ze", "label"])
    table["mail.sender"] = [sender for (sender,) in table["mail.sender"]]
    model = bayes(**columns).fit(table, table.label)
    assert saved(spark.train_classifier(frame, **columns)) == saved(model)

    scored = spark.score(frame, model)
    assert scored.columns == [*frame.columns, "predicted_label", "predicted_probability"]
    results = scored.collect()
    assert [row.predicted_label for row in results] == list("abcdabcd")
    assert [row.predicted_probability for row in results] == model.predict_proba(table).max(axis=1).tolist()
    with pytest.raises(DataError, match="no column 'sub.ject'"):
        spark.score(frame.toDF("other", *frame.columns[1:]), model)
    with pytest.warns(TallygramWarning, match="mail.sender"):
        spark.score(frame.toDF(*frame.columns[:2], "other", *frame.columns[3:]), model)

    expected = LanguageModel.train(["fox\nhi", "hen", "hi\nhi", "hi\nhi"] * 2, 2)
    assert saved(spark.train_language_model(frame, columns["text"], 2)) == saved(expected)


def test_gaps_in_labels_and_weights(session, saved):
    rows = [("a", 1.0, Decimal("1.5"), 1.0), ("b", 2.0, Decimal("2.0"), None), ("c", float("nan"), None, 1.0)]
    rows.append((" ", 1.0, Decimal("1.5"), 1.0))
    spread = session.sparkContext.parallelize(rows, 4)
    frame = session.createDataFrame(spread, "text string, label double, exact decimal(3, 1), w double")
    assert saved(spark.train_classifier(frame)) == saved(bayes().fit(["a", "b"], [1.0, 2.0]))
    assert spark.train_classifier(frame, label="exact").classes_.tolist() == [1.5, 2.0]
    with pytest.raises(DataError, match="'w' lacks a weight"):
        spark.train_classifier(frame, weight="w")
    with pytest.raises(DataError, match="type date"):
        spark.train_classifier(frame.selectExpr("text", "current_date() as label"))


@pytest.mark.parametrize("labels", [[[0, 1], [1], []], [[1, 1], [0, 1], [0, 0]]])
def test_lists_of_labels_mean_the_same_in_every_partition(session, saved, labels):
    texts = ["red round", "round", "plain"]
    spread = session.sparkContext.parallelize(list(zip(texts, labels, strict=True)), 3)
    frame = session.createDataFrame(spread, "text string, label array<int>")
    assert saved(spark.train_classifier(frame)) == saved(bayes().fit(texts, labels))


def test_invalid_utf8_is_named(session):
    frame = session.sql("select cast(X'636166E9' as string) as text, 'x' as label")
    for train in (spark.train_classifier, spark.train_language_model):
        with pytest.raises(DataError, match="not valid UTF-8"):
            train(frame)


def test_a_path_is_shipped_once_for_each_content(session, tmp_path):
    frame = session.createDataFrame([("a",)], "text string").coalesce(1)
    sent = _score.SENT.setdefault(session.sparkContext, {})
    for labels in (["x", "y"], ["y", "x"]):
        bayes().fit(["a", "b"], labels).save(tmp_path / "m.tgm")
        before = len(sent)
        spark.score(frame, tmp_path / "m.tgm")
        assert spark.score(frame, str(tmp_path / "m.tgm")).first().predicted_label == labels[0]
        assert len(sent) == before + 1


def test_a_value_may_exceed_the_drivers_limit_for_a_result(session):
    assert session.conf.get("spark.driver.maxResultSize") == "2m"
    parts = session.sparkContext.parallelize(range(3), 3).map(lambda part: bytes([part]) * 900_000)
    total = _collecting.only_value(_collecting.merged(parts, lambda first, second: first + second))
    assert [total.count(part) for part in range(3)] == [900_000] * 3
