"""Classifiers of the twelve sets. Each is trained once in a run, however many figures need it."""

import functools
import tempfile
from pathlib import Path
from typing import NamedTuple

from harness.timing import run
from harness.workbench import DATA, TALLYGRAM, WORK, Argument

#: It is removed when the run ends.
FOLDER = tempfile.TemporaryDirectory(dir=WORK)


class Trained(NamedTuple):
    model: Path
    peak_bytes: int | None


def split(name: str, part: str) -> Path:
    return DATA / f"classify/{name}/{part}.jsonl.gz"


@functools.cache
def trained(name: str, *more: Argument) -> Trained:
    model = Path(tempfile.mkdtemp(dir=FOLDER.name)) / f"{name}.tgm"
    cost = run(TALLYGRAM, "train", split(name, "train"), *more, "-o", model)
    return Trained(model, cost.peak_bytes)
