"""Naive Bayes against scikit-learn, whose start-up and file reading are not counted."""

from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline

from harness.timing import call, race, ratio_head, ratio_row, require, run
from harness.workbench import TALLYGRAM, WORK, labelled, unpacked

PEER = "CountVectorizer, MultinomialNB"


def main(repeats: int) -> None:
    train, test = (unpacked(f"classify/imdb/{split}.jsonl") for split in ("train", "test"))
    (texts, labels), (test_texts, _) = labelled("imdb", "train"), labelled("imdb", "test")
    model, predictions = WORK / "bayes.tgm", WORK / "predictions.tsv"
    peer = make_pipeline(CountVectorizer(), MultinomialNB())
    ratio_head()
    costs = race(
        lambda: run(TALLYGRAM, "train", train, "--method", "multinomial", "-o", model),
        lambda: call(lambda: peer.fit(texts, labels)),
        3 * repeats,
    )
    ratio_row("naive Bayes on imdb, train", PEER, *costs)
    costs = race(
        lambda: run(TALLYGRAM, "predict", model, test, stdout=predictions),
        lambda: call(lambda: peer.predict(test_texts)),
        3 * repeats,
    )
    # scikit-learn's default tokens leave out punctuation and one-letter words. `bench/check`
    # gives it ours, and then the posteriors are the same.
    ours = [line.split("\t")[0] for line in predictions.read_text().splitlines()]
    same = sum(a == b for a, b in zip(ours, peer.predict(test_texts), strict=True)) / len(ours)
    require(same > 0.95, f"the same label for over 95% of the rows, not {same:.1%}")
    ratio_row("naive Bayes on imdb, predict", PEER, *costs)
