"""Tells `importlib.metadata` of the packages that the drop-in modules stand in for.

datatrove and Dolma ask it whether they are installed, before they import them.
"""

import re
from collections.abc import Iterator
from importlib.metadata import Distribution, DistributionFinder
from pathlib import Path
from typing import Any

#: Each name under which they are published, with the version whose API we follow.
VERSIONS = {
    "kenlm": "0.3.0",
    "fasttext": "0.9.3",
    "fasttext-wheel": "0.9.2",
    "fasttext-numpy2-wheel": "0.9.2",
}


class StandIn(Distribution):
    def __init__(self, name: str) -> None:
        self._metadata = f"Metadata-Version: 2.1\nName: {name}\nVersion: {VERSIONS[name]}+tallygram\n"

    def read_text(self, filename: str) -> str | None:
        return self._metadata if filename == "METADATA" else None

    def locate_file(self, path: Any) -> Path:
        return Path(__file__).parent / str(path)


class StandInFinder(DistributionFinder):
    def find_spec(self, *_: object, **__: object) -> None:
        """The modules themselves are in `sys.modules`."""

    def find_distributions(self, context: DistributionFinder.Context | None = None) -> Iterator[Distribution]:
        wanted = context.name if context else None
        for name in VERSIONS:
            if wanted is None or re.sub(r"[-_.]+", "-", wanted).lower() == name:
                yield StandIn(name)


FINDER = StandInFinder()
