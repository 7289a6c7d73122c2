"""N-gram language models and text classifiers.

>>> import tallygram
>>> classifier = tallygram.Classifier().fit(["great film", "awful film"], ["good", "bad"])
>>> classifier.predict(["great"]).tolist()
['good']
>>> model = tallygram.LanguageModel.train(["hot tea"] * 3 + ["hot soup"], order=2)
>>> model.next_words("hot", top=1)[0].word
'tea'

Notes go to the logger `tallygram`, and warnings are of the class `TallygramWarning`.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from tallygram._native import VERSION as __version__
from tallygram.errors import (
    DataError,
    FileError,
    MissingFileError,
    ModelError,
    NotSupportedError,
    SettingError,
    TallygramError,
    TallygramWarning,
)

if TYPE_CHECKING:
    from tallygram._classifier import Classifier
    from tallygram._language_model import LanguageModel, NextWord
    from tallygram._load import load
    from tallygram._not_fitted import NotFittedError
    from tallygram._results import ChainRule, Evaluation, Explanation, evaluate

__all__ = [
    "ChainRule",
    "Classifier",
    "DataError",
    "Evaluation",
    "Explanation",
    "FileError",
    "LanguageModel",
    "MissingFileError",
    "ModelError",
    "NextWord",
    "NotFittedError",
    "NotSupportedError",
    "SettingError",
    "TallygramError",
    "TallygramWarning",
    "__version__",
    "evaluate",
    "load",
]

#: The modules that have the rest of `__all__`. Each imports only from those before it.
_LAZY_MODULES = ("_results", "_language_model", "_classifier", "_load", "_not_fitted")


def __getattr__(name: str) -> Any:
    # Importing on first use spares the command the time that NumPy takes to load.
    if name in __all__:
        for module_name in _LAZY_MODULES:
            module = import_module(f"tallygram.{module_name}")
            if hasattr(module, name):
                globals()[name] = getattr(module, name)
                return globals()[name]
    raise AttributeError(f"module 'tallygram' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
