"""Opens a model of any kind."""

from collections.abc import Iterable
from typing import Any

from tallygram import _inputs, _native
from tallygram._classifier import Classifier
from tallygram._files import Handle
from tallygram._index import Index
from tallygram._inputs import Path
from tallygram._language_model import LanguageModel


def wrapped(handle: Handle) -> Classifier | LanguageModel:
    if isinstance(handle.native, _native.Classifier):
        return Classifier._of(handle)
    return LanguageModel(handle)


def load(
    path: Path,
    *,
    tokenizer: Path | None = None,
    case: str | None = None,
    normalize: str | None = None,
    split_sentences: bool = False,
    alphabet: Path | Iterable[str] | None = None,
    encoding: str | None = None,
    load: str | None = None,
    memory: int | str | None = None,
    temp_dir: Path | None = None,
) -> Any:
    """A `Classifier`, `LanguageModel` or `Index`, from a native, ARPA, KenLM or fastText file.

    ARPA, KenLM and fastText files do not say how their text was prepared, so the keywords do.
    `load` is `"memory"` or `"map"`; by default, files of up to 64 MB are read into memory.
    An ARPA file is read within `memory`, and what does not fit goes to `temp_dir`.
    """
    keywords: dict[str, Any] = {
        "tokenizer": tokenizer,
        "case": case,
        "normalize": normalize,
        "split_sentences": split_sentences,
        "alphabet": _inputs.alphabet(alphabet),
        "encoding": encoding,
        "load": load,
    }
    if memory is not None or temp_dir is not None:
        keywords |= {"memory": memory, "temp_dir": temp_dir}
    handle = Handle.open(path, keywords)
    return Index(handle) if isinstance(handle.native, _native.Index) else wrapped(handle)
