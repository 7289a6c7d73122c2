"""A classifier's results, from the native module's forms to those that users get."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tallygram._labels import Label
from tallygram._results import ClassScore, Share


class Predictions(NamedTuple):
    """The labels of many rows, in flat arrays."""

    #: How many labels each row has.
    counts: NDArray[np.int64]
    #: All rows' labels, one row after another, as places in `classes_`.
    places: NDArray[np.intp]
    probabilities: NDArray[np.float64]

    def by_row(self, values: NDArray[Any]) -> list[list[Any]]:
        """`values`, of which there is one for each label, as a list for each row."""
        return [row.tolist() for row in np.split(values, self.counts.cumsum())[:-1]]

    def as_matrix(self, values: Any, classes: int) -> NDArray[Any]:
        """A row for each text and a column for each class, with `values` at its labels and 0 elsewhere."""
        matrix = np.zeros((len(self.counts), classes), np.asarray(values).dtype)
        rows = np.repeat(np.arange(len(self.counts)), self.counts)
        matrix[rows, self.places] = values
        return matrix


def keep_best_highest(probabilities: NDArray[np.float64], best: NDArray[np.intp]) -> None:
    """Makes each row's argmax its `best`, where a lower score has been rounded to the same probability."""
    for row in np.flatnonzero(probabilities.argmax(axis=1) != best):
        earlier = probabilities[row, : best[row]]
        np.minimum(earlier, np.nextafter(probabilities[row, best[row]], 0), out=earlier)


def class_score(label: Label, fields: dict[str, Any]) -> ClassScore:
    """One class of the library's explanation."""
    shares = []
    for part in fields["features"]:
        shares.append(
            Share(part["feature"], part["occurrences"], part["share"], part.get("count"), part.get("total"))
        )
    return ClassScore(label, fields["probability"], fields["score"], fields["prior"], shares)
