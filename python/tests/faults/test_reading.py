"""Advice works as printed, in the call that gave it."""

import re
import warnings

import pytest

import tallygram
from tallygram import Classifier, DataError, LanguageModel, SettingError, TallygramWarning
from tallygram.compat import kenlm


def model():
    return LanguageModel.train(["café noir", "thé vert", "thé vert", "thé noir"], 2, smoothing="mle")


def classifier():
    return Classifier("multinomial").fit(["café", "thé"], ["coffee", "tea"])


#: Each reads texts from a file, and gives something that can be compared.
CALLS = {
    "train": lambda rows, **how: LanguageModel.train(rows, 2, **how).words(),
    "mix": lambda rows, **how: (
        LanguageModel.mix(
            [LanguageModel.train([text]) for text in ("café", "thé")], valid=rows, **how
        ).weights
    ),
    "score_batch": lambda rows, **how: model().score_batch(rows, **how).tolist(),
    "perplexity": lambda rows, **how: model().perplexity(rows, **how),
    "perplexity_batch": lambda rows, **how: model().perplexity_batch(rows, **how).tolist(),
    "fit": lambda rows, **how: Classifier("multinomial").fit(rows, [0, 1], **how).predict(["thé"]).tolist(),
    "partial_fit": lambda rows, **how: classifier().partial_fit(rows, ["a", "b"], **how).classes_.tolist(),
    "predict": lambda rows, **how: classifier().predict(rows, **how).tolist(),
    "predict_proba": lambda rows, **how: classifier().predict_proba(rows, **how).tolist(),
    "predict_log_proba": lambda rows, **how: classifier().predict_log_proba(rows, **how).tolist(),
    "score": lambda rows, **how: classifier().score(rows, ["coffee", "tea"], **how),
}
TEXTS = ["café noir", "thé vert"]


def remedy(call):
    """The first keywords with values in the call's error."""
    with pytest.raises((DataError, OSError)) as caught:
        call()
    assert " --" not in str(caught.value)
    advice = re.findall(r"(?:\w+=(?:True|False|'[^']*'|\[[^]]*\])(?:, )?)+", str(caught.value))
    return eval(f"dict({advice[0]})")


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("latin.txt", "café noir\nthé vert\n".encode("windows-1252")),
        ("wide.txt", "café noir\nthé vert\n".encode("utf-16le")),
        ("bad.jsonl", '{"text": "café noir"}\n{"text": [1]}\n{"text": "thé vert"}\n'.encode()),
    ],
)
def test_every_call_takes_its_own_advice(call, name, content, tmp_path):
    path = tmp_path / name
    path.write_bytes(content)
    advice = remedy(lambda: call(path))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", TallygramWarning)
        assert call(path, **advice) == call(TEXTS)


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
def test_every_call_takes_a_tables_dialect(call, tmp_path):
    path = tmp_path / "rows.dat"
    path.write_text("a:~café noir~\nb:thé vert\n", "utf-8")
    assert call(path, format="csv", separator=":", quote="~", header=False, text=2) == call(TEXTS)
    with pytest.raises(TypeError, match="encodng"):
        call(path, encodng="gbk")


def test_a_labelled_file_takes_advice_in_the_call_or_in_the_estimator(tmp_path):
    path = tmp_path / "rows.dat"
    path.write_text("one two\tthree\ngood\tgood\n")
    with pytest.raises(SettingError, match="separator"):
        Classifier().fit(path, separator="ab")
    path.write_text("good film\tyes\nbad film\tno\n")
    how = {"format": "tsv", "header": "no", "text": 1, "label": 2, "quote": "none", "separator": "tab"}
    for fitted in (Classifier("multinomial").fit(path, **how), Classifier("multinomial", **how).fit(path)):
        assert fitted.predict(["bad", "good"]).tolist() == ["no", "yes"]


@pytest.mark.parametrize("opener", [tallygram.load, kenlm.Model])
def test_a_models_encoding_can_be_given(opener, tmp_path):
    path = tmp_path / "model.arpa"
    model().save(path)
    path.write_bytes(path.read_text("utf-8").encode("windows-1252"))
    assert 10 ** opener(path, **remedy(lambda: opener(path))).score("thé vert") == pytest.approx(0.5, 1e-4)


def test_advice_may_name_several_columns(tmp_path):
    path = tmp_path / "rows.tsv"
    path.write_text("text\tred\tcircle\n" + "a red ball\t1\t1\na red box\t1\t0\na blue ball\t0\t1\n" * 3)
    advice = remedy(lambda: Classifier("multinomial").fit(path))
    assert advice == {"label": ["red", "circle"]}
    assert Classifier("multinomial").fit(path, **advice).predict(["red box"]) == [["red"]]


def test_saving_takes_its_own_advice(tmp_path):
    with pytest.warns(TallygramWarning, match="to='arpa'"):
        model().save(tmp_path / "en.lm")
    model().save(tmp_path / "en.lm", to="arpa")
    assert "\\data\\" in (tmp_path / "en.lm").read_text("utf-8")
