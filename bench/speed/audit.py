"""How many wrong labels `audit` puts first, and how fast, beside cleanlab.

Some of a set's training rows get another label at random. Each side ranks all rows, and is scored by the
share of the changed ones that are among its first as many.
"""

import hashlib
import inspect
import json
import random
import statistics
from functools import partial
from importlib.metadata import version

from cleanlab.rank import get_label_quality_scores
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict
from sklearn.preprocessing import LabelEncoder

from harness.few_labels import SEEDS, SETS, Row, Split, rows_of, shuffled
from harness.timing import call, median, ratio_head, ratio_row, run, table_head, table_row
from harness.workbench import TALLYGRAM, Argument, tallygram_rows

ROWS = 5000
CHANGED_SHARE = 0.08


class NoisyRows:
    def __init__(self, name: str, seed: int) -> None:
        self.rows = shuffled(rows_of(name, "train"), seed)[:ROWS]
        labels = sorted({row.label for row in self.rows})
        chance = random.Random(seed)
        self.changed = set(chance.sample(range(len(self.rows)), round(CHANGED_SHARE * len(self.rows))))
        for place in sorted(self.changed):
            text, label = self.rows[place]
            self.rows[place] = Row(text, chance.choice([other for other in labels if other != label]))
        self.file = Split(name, seed).with_labels("noisy", self.rows)

    def percent_found(self, ranking: list[int]) -> float:
        first = ranking[: len(self.changed)]
        return 100 * len(self.changed.intersection(first)) / len(self.changed)

    def audit_arguments(self) -> list[Argument]:
        return ["audit", self.file, "--top", len(self.changed)]


def our_ranking(noisy: NoisyRows) -> list[int]:
    return [row["row"] - 1 for row in tallygram_rows(*noisy.audit_arguments())]


def peer_ranking(rows: list[Row]) -> list[int]:
    vectorizer = TfidfVectorizer(ngram_range=(1, 2), min_df=2, sublinear_tf=True)
    features = vectorizer.fit_transform(row.text for row in rows)
    labels = LabelEncoder().fit_transform([row.label for row in rows])
    # With scikit-learn's default of C = 1 it hardly fits tf-idf features.
    model = LogisticRegression(C=10, max_iter=1000)
    probabilities = cross_val_predict(model, features, labels, cv=5, method="predict_proba")
    return [int(place) for place in get_label_quality_scores(labels, probabilities).argsort(kind="stable")]


def kept_peer_ranking(noisy: NoisyRows) -> list[int]:
    """The peer takes minutes, so its ranking is kept until the rows, its code or its versions change."""
    causes = [noisy.rows, inspect.getsource(peer_ranking), version("cleanlab"), version("scikit-learn")]
    digest = hashlib.sha256(json.dumps(causes).encode()).hexdigest()
    path = noisy.file.with_name(f"cleanlab-{digest[:16]}.json")
    if not path.exists():
        path.write_text(json.dumps(peer_ranking(noisy.rows)))
    return list(json.loads(path.read_text()))


def main(repeats: int) -> None:
    table_head("Set", "cleanlab finds", "`audit` finds")
    for name in SETS:
        draws = [NoisyRows(name, seed) for seed in SEEDS]
        by_peer = statistics.mean(noisy.percent_found(kept_peer_ranking(noisy)) for noisy in draws)
        by_us = statistics.mean(noisy.percent_found(our_ranking(noisy)) for noisy in draws)
        table_row(name, f"{by_peer:.1f}%", f"{by_us:.1f}%")


def timing(repeats: int) -> None:
    """Our whole process, against one call of the peer on rows that it has in memory."""
    ratio_head()
    ratios = []
    for name in SETS:
        noisy = NoisyRows(name, SEEDS[0])
        ours = median([run(TALLYGRAM, *noisy.audit_arguments(), "--json") for _ in range(repeats)])
        peer = call(partial(peer_ranking, noisy.rows))
        ratio_row(f"`audit`, {name}", "cleanlab", ours, peer)
        ratios.append(peer.seconds / ours.seconds)
    table_row("geometric mean", "cleanlab", f"{statistics.geometric_mean(ratios):.1f}", "", "", "", "")
