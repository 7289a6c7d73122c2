import csv
import subprocess
import sys
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture(scope="session")
def examples():
    return EXAMPLES


@pytest.fixture(scope="session")
def tickets():
    with open(EXAMPLES / "tickets-train.csv", encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    return [row["text"] for row in rows], [row["label"] for row in rows]


@pytest.fixture
def saved(tmp_path):
    """A model's bytes."""

    def content(model):
        model.save(tmp_path / "saved.tgm")
        return (tmp_path / "saved.tgm").read_bytes()

    return content


@pytest.fixture
def command():
    def run(*arguments):
        program = Path(sys.executable).with_name("tallygram")
        return subprocess.run([program, *arguments], capture_output=True, text=True, check=True).stdout

    return run
