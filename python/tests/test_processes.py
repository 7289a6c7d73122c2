"""Pickles, forks, threads and Ctrl-C."""

import multiprocessing
import os
import pickle
import signal
import subprocess
import sys
import threading
import time

import pytest

import tallygram
from tallygram import Classifier, LanguageModel, _files


def use(classifier, model, texts):
    again = LanguageModel.train(texts, order=2)
    return (
        classifier.predict(texts).tolist(),
        model.score_batch(texts).tolist(),
        again.score(texts[0]),
    )


@pytest.mark.parametrize("method", sorted({"fork", "spawn"} & set(multiprocessing.get_all_start_methods())))
def test_models_work_in_other_processes(method, tickets):
    arguments = Classifier().fit(*tickets), LanguageModel.train(tickets[0]), tickets[0] * 10
    expected = use(*arguments)
    with multiprocessing.get_context(method).Pool(2) as pool:
        assert pool.starmap_async(use, [arguments] * 2).get(60) == [expected] * 2


@pytest.mark.parametrize("format", ["native", "arpa", "kenlm"])
def test_a_small_model_pickles_whole_and_a_large_one_by_its_path(format, tickets, tmp_path, monkeypatch):
    path = tmp_path / "model"
    LanguageModel.train(tickets[0]).save(path, format)
    model = tallygram.load(path)
    whole = pickle.dumps(model)
    monkeypatch.setattr(_files, "LARGE", 1000)
    by_path = pickle.dumps(model)
    assert len(by_path) < 1000 and pickle.loads(by_path).score("my order") == model.score("my order")
    LanguageModel.train(["other"]).save(path)
    with pytest.raises(tallygram.ModelError, match="changed"):
        pickle.loads(by_path)
    assert pickle.loads(pickle.dumps(pickle.loads(whole))).score("my order") == model.score("my order")


@pytest.mark.parametrize(
    "call", ["model.score_batch(texts * 3000)", "model.perplexity(path)", "Classifier().fit(path)"]
)
@pytest.mark.skipif(sys.platform == "win32", reason="it sends a POSIX signal")
def test_ctrl_c_interrupts_a_call_while_other_threads_run(call, tickets, tmp_path):
    """Each call would go on for long, and only another thread can send the signal."""
    model, texts, path = (
        LanguageModel.train(tickets[0]),
        [" ".join(tickets[0]) * 5] * 100,
        tmp_path / "endless.jsonl",
    )
    os.mkfifo(path)
    feed = 'exec yes \'{"text": "' + "word " * 200 + '", "label": "x"}\' >"$0"'
    # A job in the background starts with the signal ignored.
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    with subprocess.Popen(["sh", "-c", feed, path]) as feeder:
        start = time.monotonic()
        threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT]).start()
        (deadline := threading.Timer(30, feeder.kill)).start()
        try:
            with pytest.raises(KeyboardInterrupt):
                eval(call, {"model": model, "texts": texts, "path": path, "Classifier": Classifier})
        finally:
            feeder.kill()
            deadline.cancel()
            signal.signal(signal.SIGINT, handler)
    assert time.monotonic() - start < 30
    assert model.score_batch(texts).shape == (100,)
