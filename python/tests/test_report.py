"""The report as a real browser sees it."""

import html
import json
import os
import re
import shutil
import subprocess

import pytest

CHROMIUM = shutil.which("chromium")
FLAGS = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking"
FLAGS += " --disable-component-update --disable-sync --dump-dom"
HOSTILE = "</title></svg><img src=x onerror=document.body.remove()><script>document.body.remove()</script>"


@pytest.mark.skipif(not CHROMIUM, reason="it needs Chromium")
@pytest.mark.parametrize("classes", [2, 150])
def test_every_part_is_there_and_text_stays_text(classes, command, tmp_path):
    for name, shift in [("train", 0), ("test", 1)]:
        rows = (
            {"text": f"word{n} {HOSTILE}", "label": f"{(n + shift) % classes} {HOSTILE}"}
            for n in range(classes)
        )
        (tmp_path / f"{name}.jsonl").write_text("".join(2 * (json.dumps(row) + "\n") for row in rows))
    model, page = tmp_path / "m.tgm", tmp_path / "report.html"
    command("train", tmp_path / "train.jsonl", "--method", "multinomial", "-o", model)
    command("eval", model, tmp_path / "test.jsonl", "--report", page)
    as_root = ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    arguments = [*FLAGS.split(), *as_root, f"--user-data-dir={tmp_path / 'profile'}", page.as_uri()]
    dom = subprocess.run([CHROMIUM, *arguments], capture_output=True, text=True, timeout=120).stdout
    assert (dom.count("<svg"), dom.count("<article>")) == (3, min(20, 2 * classes))
    assert not re.search("<(script|img|link|iframe)", dom)
    assert html.unescape(re.sub("<[^>]*>", "", dom)).count(f"1 {HOSTILE}") > 0
