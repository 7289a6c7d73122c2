"""Text as a language model sees it."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from tallygram import _inputs, _native
from tallygram._inputs import Path, Texts
from tallygram._inputs.reading import Reading, checked, native_form
from tallygram._language_model import LanguageModel
from tallygram.errors import SettingError

if TYPE_CHECKING:
    from typing_extensions import Unpack


def prepare(
    texts: Texts,
    *,
    as_model: LanguageModel | None = None,
    split_sentences: bool = False,
    alphabet: Path | Iterable[str] | None = None,
    tokenizer: Path | None = None,
    case: str | None = None,
    normalize: str | None = None,
    threads: int | None = None,
    **reading: "Unpack[Reading]",
) -> list[str]:
    """The sentences of `texts`, each as its tokens with spaces between them.

    The keywords are the flags of `tallygram prepare`. `alphabet` is a file, or a decoder's labels.

    >>> prepare(["Dr. Fox is out. Call at 5."], split_sentences=True)
    ['Dr. Fox is out.', 'Call at 5.']
    """
    preparation = {
        "split_sentences": split_sentences,
        "alphabet": _inputs.alphabet(alphabet),
        "tokenizer": tokenizer,
        "case": case,
        "normalize": normalize,
    }
    if as_model is not None and any(preparation.values()):
        raise SettingError("give as_model or the keywords that prepare text, not both")
    keywords = native_form(checked(reading)) | preparation | {"threads": threads}
    model = None if as_model is None else as_model._model
    return _native.prepare(_inputs.source(texts), model, keywords)
