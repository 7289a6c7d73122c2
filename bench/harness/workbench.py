"""Where the programs and the data are. `bench/run` and `bench/check` set the variables."""

import gzip
import json
import os
import subprocess
from pathlib import Path
from typing import Any

DATA = Path(os.environ["BENCH_DATA"])
WORK = Path(os.environ["BENCH_WORK"])
TALLYGRAM = Path(os.environ["TALLYGRAM"])
PEERS = WORK / "peers" / "bin"

Argument = str | int | float | Path


def output_of(*command: Argument, stdin: Path | None = None) -> str:
    with open(stdin or os.devnull, "rb") as source:
        done = subprocess.run(list(map(str, command)), stdin=source, capture_output=True)
    if done.returncode != 0:
        raise RuntimeError(f"{command} failed: {done.stderr.decode(errors='replace')}")
    return done.stdout.decode()


def json_lines(text: str) -> list[Any]:
    return [json.loads(line) for line in text.split("\n") if line]


def tallygram_rows(*arguments: Argument) -> list[Any]:
    return json_lines(output_of(TALLYGRAM, *arguments, "--json"))


def tallygram(*arguments: Argument) -> Any:
    [only] = tallygram_rows(*arguments)
    return only


def unpacked(name: str) -> Path:
    """An uncompressed copy of DATA/name.gz."""
    path = WORK / "data" / name
    path.parent.mkdir(parents=True, exist_ok=True)
    content = gzip.decompress((DATA / f"{name}.gz").read_bytes())
    if not path.exists() or path.read_bytes() != content:
        # Two runs of the checks may share the folder.
        partial = path.with_name(f"{path.name}.{os.getpid()}")
        partial.write_bytes(content)
        partial.replace(path)
    return path


def labelled(name: str, split: str) -> tuple[list[str], list[Any]]:
    """A set's texts, and their labels or lists of labels."""
    rows = json_lines(gzip.decompress((DATA / f"classify/{name}/{split}.jsonl.gz").read_bytes()).decode())
    return [row["text"] for row in rows], [row.get("label", row.get("labels")) for row in rows]


def kenlm_lines(path: Path) -> str:
    """A file's text as KenLM can take it: without blank lines, and with <unk> renamed."""
    lines = path.read_text(encoding="utf-8").replace("<unk>", "_unk_").split("\n")
    return "".join(line + "\n" for line in lines if line.strip())


def query_summary(output: str) -> dict[str, float]:
    """The figures that KenLM's `query -v summary` prints, under the names of `lm eval`."""
    found = dict(line.split(":\t") for line in output.splitlines() if ":\t" in line)
    names = {"perplexity": "Perplexity including OOVs", "tokens": "Tokens", "oovs": "OOVs"}
    return {ours: float(found[theirs]) for ours, theirs in names.items()}
