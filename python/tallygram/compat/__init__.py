"""Drop-in modules for code that was written for the `kenlm` and `fasttext` packages."""

import sys

from tallygram.compat import fasttext, kenlm

__all__ = ["fasttext", "install", "kenlm"]


def install() -> None:
    """From here on, `import kenlm` and `import fasttext` give these modules, and both count as installed."""
    from tallygram.compat._distributions import FINDER

    if FINDER not in sys.meta_path:
        sys.meta_path.append(FINDER)
    sys.modules.update({"kenlm": kenlm, "fasttext": fasttext, "fasttext.FastText": fasttext})
