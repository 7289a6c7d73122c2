"""Runs the commands and the Python that the README and the guides show, page by page."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
#: What installs, tests or times the project is run by other steps.
ELSEWHERE = re.compile(r"^(cargo install|pip install|\./test|bench/).*", re.MULTILINE)


def blocks(page, language):
    return "".join(
        re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.MULTILINE | re.DOTALL)
    )


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_page_works_as_written(page, examples, tmp_path):
    shutil.copytree(examples, tmp_path / "examples")
    script = ELSEWHERE.sub("", blocks(page, "sh")).replace("cargo run --release --", "tallygram")
    path = os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])
    for command in (
        ["bash", "-euo", "pipefail", "-c", script],
        [sys.executable, "-c", blocks(page, "python")],
    ):
        done = subprocess.run(
            command, cwd=tmp_path, env=os.environ | {"PATH": path}, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
    for target in re.findall(r"\]\(([^)#]+)", page.read_text("utf-8")):
        assert (page.parent / target).exists(), target
