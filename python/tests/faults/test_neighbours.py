"""What scikit-learn, pickle, the terminal and users of KenLM and fastText expect."""

import importlib.metadata
import importlib.util
import math
import os
import pickle
import signal
import struct
import subprocess
import sys
import threading

import numpy as np
import pytest
import sklearn
from sklearn.base import clone
from sklearn.pipeline import make_pipeline

import tallygram
from tallygram import Classifier, LanguageModel, TallygramWarning, _files
from tallygram.compat import fasttext, kenlm


def test_metadata_routing():
    with sklearn.config_context(enable_metadata_routing=True):
        model = Classifier("multinomial")
        assert make_pipeline(model).fit(["a", "b"], [0, 1]).score(["a", "b"], [0, 0]) == 0.5
        model.set_fit_request(sample_weight=True).set_score_request(sample_weight=True)
        pipeline = clone(make_pipeline(model)).fit(["a", "a"], [0, 1], sample_weight=[1, 3])
        assert pipeline.score(["a", "a"], [0, 1], sample_weight=[1, 4]) == 0.8


def test_not_fitted_is_scikit_learns_error_too():
    with pytest.raises(sklearn.exceptions.NotFittedError) as caught:
        Classifier().predict(["a"])
    assert type(pickle.loads(pickle.dumps(caught.value))) is tallygram.NotFittedError
    script = """
import sys, tallygram
tallygram.Classifier("multinomial").fit(["a", "b"], [0, 1]).predict(["a"])
assert "sklearn" not in sys.modules
sys.modules["sklearn"] = None
assert issubclass(tallygram.NotFittedError, ValueError)
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_numpy_scalars_are_settings(saved):
    settings = {"ngrams": 2, "char_ngrams": 3, "seed": 1, "threads": 1, "max_size": 10**6, "binary": True}
    scalars = {name: np.array(value)[()] for name, value in settings.items()}
    rows = ["red fox", "old hen"], [0, 1]
    assert saved(Classifier("multinomial", **scalars).fit(*rows)) == saved(
        Classifier("multinomial", **settings).fit(*rows)
    )
    assert saved(LanguageModel.train(rows[0], np.int8(2), prune=np.array([0, 1]))) == saved(
        LanguageModel.train(rows[0], 2, prune=[0, 1])
    )


def test_a_pickle_without_the_newer_settings_works():
    model = Classifier("multinomial").fit(["a", "b"], [0, 1])
    del model.encoding, model._typing.columns
    assert pickle.loads(pickle.dumps(model)).predict(["b"]).tolist() == [1]


@pytest.mark.parametrize("opener", [tallygram.load, kenlm.Model])
@pytest.mark.parametrize("format", ["native", "arpa", "kenlm"])
@pytest.mark.parametrize("keeps_time", [False, True])
def test_a_model_retrained_to_the_same_size_is_noticed(opener, format, keeps_time, tmp_path, monkeypatch):
    monkeypatch.setattr(_files, "LARGE", 0)
    path = tmp_path / "model"
    LanguageModel.train(["red fox"], 2).save(path, format)
    before = path.stat()
    pickled = pickle.dumps(opener(path))
    assert pickle.loads(pickled).order == 2
    LanguageModel.train(["old hen"], 2).save(path, format)
    if keeps_time:
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert path.stat().st_size == before.st_size
    with pytest.raises(tallygram.ModelError, match="has changed"):
        pickle.loads(pickled)


def test_a_model_in_memory_keeps_its_answers(tmp_path):
    path = tmp_path / "model"
    LanguageModel.train(["a", "a", "a", "b"], 2, smoothing="mle").save(path)
    model = tallygram.load(path, load="memory")
    path.write_bytes(b"")
    assert 10 ** model.score("a") == pytest.approx(0.75)
    with pytest.raises(tallygram.SettingError, match="map"):
        tallygram.load(path, load="lazy")


@pytest.mark.parametrize("keywords", [{"count": 10**9}, {"max_tokens": 10**9}])
@pytest.mark.skipif(sys.platform == "win32", reason="it sends a POSIX signal")
def test_ctrl_c_interrupts_generating(keywords):
    words = " ".join(map(str, range(2000)))
    endless = LanguageModel.train([words], 1, smoothing="mle", no_boundaries=True)
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            threading.Timer(0.2, os.kill, [os.getpid(), signal.SIGINT]).start()
            endless.generate(**keywords)
    finally:
        signal.signal(signal.SIGINT, handler)


def test_kenlm_takes_any_flag_and_tells_of_bytes_that_are_not_utf8(tmp_path):
    LanguageModel.train(["café noir"], 2).save(tmp_path / "m.bin", "kenlm")
    model = kenlm.Model(tmp_path / "m.bin")
    assert model.score("noir", bos=0, eos=None) == model.score("noir", False, False) != model.score("noir")
    assert [step[2] for step in model.full_scores("café x".encode(), 1, 0)] == [False, True]
    with pytest.warns(TallygramWarning, match="not UTF-8"):
        assert model.score(b"caf\xe9 noir") == model.score("unknown noir")
    with pytest.warns(TallygramWarning, match="not UTF-8"):
        model.BaseScore(kenlm.State(), b"caf\xe9", kenlm.State())
    with pytest.raises(tallygram.DataError, match="lone surrogate"):
        model.score("\ud800")


def test_fasttexts_lower_level_counts_a_line_end_only_if_it_is_there(tmp_path):
    # One dimension: "up" has the row 4 and </s> has 0; the labels have 1 and 0.
    content = struct.pack("<14id3i2q", 793712314, 12, 1, 5, 5, 1, 5, 1, 3, 3, 0, 0, 0, 100, 0, 4, 2, 2, 9, -1)
    for entry, count in [(b"</s>", 9), (b"up", 2), (b"__label__a", 5), (b"__label__b", 3)]:
        content += entry + struct.pack("<xq?", count, entry.startswith(b"_"))
    (tmp_path / "m.bin").write_bytes(content + struct.pack("<x2q2fx2q2f", 2, 1, 0, 4, 2, 1, 1, 0))
    model = fasttext.load_model(tmp_path / "m.bin")
    for text, mean in [("up", 4), ("up\n", 2), ("up\nup up", 2)]:
        probability = pytest.approx(1 / (1 + math.exp(-mean)) + 1e-5, abs=1e-6)
        assert model.f.predict(text, 1, 0.0, "strict") == [(probability, "__label__a")]
    assert model.f.predict("unknown", 1, 0.0, "strict") == []

    lowered = tallygram.load(tmp_path / "m.bin", case="lower")
    assert lowered.predict_proba(["UP"])[0, 0] == pytest.approx(1 / (1 + math.exp(-2)), abs=1e-6)


def test_the_packages_count_as_installed(monkeypatch):
    for name in ("kenlm", "fasttext", "fasttext.FastText"):
        monkeypatch.setitem(sys.modules, name, None)
    monkeypatch.setattr(sys, "meta_path", list(sys.meta_path))
    tallygram.compat.install()
    from fasttext import train_supervised

    with pytest.raises(tallygram.NotSupportedError, match="tallygram.Classifier"):
        train_supervised(input="rows.txt")
    names = {distribution.metadata["Name"] for distribution in importlib.metadata.distributions()}
    assert {"kenlm", "fasttext-numpy2-wheel", "numpy"} <= names
    assert importlib.util.find_spec("kenlm") and importlib.metadata.version("fasttext_wheel")
